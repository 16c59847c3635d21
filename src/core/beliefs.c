#include "core/beliefs.h"

static void tell_policy(const struct core *core, const struct balancer *balancer, server_id server,
                        enum news news)
{
    const struct policy *policy = core->settings.policy;
    if (policy->server_changed)
        policy->server_changed(&balancer->choice, server, news);
}

void beliefs_set_count(const struct core *core, struct balancer *balancer, server_id server,
                       uint32_t count)
{
    struct view *view = &balancer->view;
    const bool live = core->settings.stale == 0;
    view->of[server].count = count;
    view_update(view, server);
    if (live)
        view_refresh(view, server);
    else
        view_postpone_refresh(view, server);
    tell_policy(core, balancer, server, live ? NEWS_OF_LOAD : NEWS_OF_ROOM);
}

void beliefs_refresh(struct core *core)
{
    for (balancer_id id = 0; id < core->balancer_count; id++) {
        struct view *view = &core->balancers[id].view;
        for (uint32_t i = 0; i < view->unrefreshed_count; i++) {
            view->of[view->unrefreshed[i]].awaits_refresh = false;
            view_refresh(view, view->unrefreshed[i]);
            tell_policy(core, &core->balancers[id], view->unrefreshed[i], NEWS_OF_LOAD);
        }
        view->unrefreshed_count = 0;
    }
}

static void set_bars(const struct core *core, struct balancer *balancer, server_id server,
                     uint32_t bars)
{
    const struct belief *belief = &balancer->view.of[server];
    const bool served = belief_in_service(belief);
    view_set_bars(&balancer->view, server, bars);
    tell_policy(core, balancer, server,
                served != belief_in_service(belief) ? NEWS_OF_SERVICE : NEWS_OF_ROOM);
}

void beliefs_bar(const struct core *core, struct balancer *balancer, server_id server, enum bar bar,
                 bool barred)
{
    set_bars(core, balancer, server,
             (balancer->view.of[server].bars & ~(uint32_t)bar) | (barred ? bar : 0));
}

static void follow(const struct core *core, struct balancer *balancer, server_id server)
{
    static const uint32_t bars_of[] = {[SERVER_DRAINING] = BAR_DRAINING, [SERVER_DOWN] = BAR_DOWN};
    const struct server *truth = &core->pool.servers[server];
    if (server == balancer->view.count)
        view_add(&balancer->view);
    struct belief *belief = &balancer->view.of[server];
    const bool reweighted = belief->weight != truth->weight;
    belief->capacity = truth->capacity;
    belief->weight = truth->weight;
    set_bars(core, balancer, server,
             (belief->bars & ~(uint32_t)(BAR_DOWN | BAR_DRAINING)) | bars_of[truth->state]);
    if (reweighted)
        tell_policy(core, balancer, server, NEWS_OF_WEIGHT);
}

void beliefs_follow_pool(struct core *core, server_id server)
{
    for (balancer_id id = 0; id < core->balancer_count; id++)
        follow(core, &core->balancers[id], server);
}

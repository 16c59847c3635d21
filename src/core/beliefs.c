#include "core/beliefs.h"

#include "core/queue.h"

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

static void set_bars(struct core *core, struct balancer *balancer, server_id server, uint32_t bars)
{
    const struct belief *belief = &balancer->view.of[server];
    const bool was_member = belief_is_member(belief);
    const uint32_t changed = belief->bars ^ bars;
    const bool sets_up = core->next_serial == 0 && changed & BAR_STANDBY;
    view_set_bars(&balancer->view, server, bars);
    tell_policy(core, balancer, server,
                was_member == belief_is_member(belief) ? NEWS_OF_ROOM
                : sets_up                              ? NEWS_OF_SET_UP
                                                       : NEWS_OF_SERVICE);
    if (!core->terms.own_queues || changed == 0 || changed & ~(uint32_t)(BAR_STANDBY | BAR_TRIED))
        queue_wake(core, balancer, server);
}

void beliefs_bar(struct core *core, struct balancer *balancer, server_id server, enum bar bar,
                 bool barred)
{
    set_bars(core, balancer, server,
             (balancer->view.of[server].bars & ~(uint32_t)bar) | (barred ? bar : 0));
}

static uint32_t lasting_bars(const struct core *core, const struct balancer *balancer,
                             server_id server, const struct health *health)
{
    static const uint32_t bars_of[] = {[SERVER_DRAINING] = BAR_DRAINING, [SERVER_DOWN] = BAR_DOWN};
    const uint32_t doubts =
        (health->down ? BAR_UNHEALTHY : 0U) | (health->ejected ? BAR_EJECTED : 0U);
    const bool is_used = balancer->uses_backups &&
                         (balancer->sole_backup == NO_SERVER || balancer->sole_backup == server);
    const bool stands_by = !is_used && bitset_has(&core->pool.backups.bits, server);
    return bars_of[core->pool.servers[server].state] | (balancer->panics ? 0 : doubts) |
           (stands_by ? BAR_STANDBY : 0U);
}

void beliefs_follow(struct core *core, struct balancer *balancer, server_id server)
{
    static const struct health unknown;
    const struct server *truth = &core->pool.servers[server];
    const struct health *health = balancer->health ? &balancer->health[server] : &unknown;
    const uint32_t warmth = WHOLE_WEIGHT - health->cold;
    const uint32_t weight =
        truth->weight * (core->settings.policy->has_table ? WHOLE_WEIGHT : warmth);
    const bool is_new = server == balancer->view.count;
    if (is_new)
        view_add(&balancer->view);
    struct belief *belief = &balancer->view.of[server];
    const bool reweighted = belief->weight != weight;
    belief->capacity =
        truth->capacity == UNLIMITED
            ? UNLIMITED
            : (uint32_t)(((uint64_t)truth->capacity * warmth + WHOLE_WEIGHT - 1) / WHOLE_WEIGHT);
    belief->weight = (uint16_t)weight;
    if (reweighted && !is_new)
        tell_policy(core, balancer, server,
                    core->next_serial > 0 ? NEWS_OF_WEIGHT : NEWS_OF_SET_UP);
    set_bars(core, balancer, server,
             (belief->bars & BARS_THAT_PASS) | lasting_bars(core, balancer, server, health));
}

void beliefs_follow_pool(struct core *core, server_id server)
{
    for (balancer_id id = 0; id < core->balancer_count; id++)
        beliefs_follow(core, &core->balancers[id], server);
}

static uint32_t count_backups(const struct core *core, const struct balancer *balancer,
                              bool (*counts)(const struct belief *))
{
    const struct bitset *backups = &core->pool.backups.bits;
    uint32_t count = 0;
    for (server_id server = bitset_next(backups, 0); balancer->uses_backups && server != NO_SERVER;
         server = bitset_next(backups, server + 1))
        count += counts(&balancer->view.of[server]);
    return count;
}

uint32_t beliefs_count_actives(const struct core *core, const struct balancer *balancer)
{
    return balancer->view.usable - count_backups(core, balancer, belief_is_usable);
}

static server_id first_backup_up(const struct core *core, const struct balancer *balancer)
{
    const struct bitset *backups = &core->pool.backups.bits;
    server_id server = bitset_next(backups, 0);
    while (server != NO_SERVER && balancer->view.of[server].bars & ~(BAR_STANDBY | BAR_TRIED))
        server = bitset_next(backups, server + 1);
    return server;
}

void beliefs_review_backups(struct core *core, struct balancer *balancer)
{
    const struct bitset *backups = &core->pool.backups.bits;
    const enum backup_rule rule = core->terms.backups;
    const bool needed =
        rule == BACKUPS_WHEN_NO_ROOM
            ? balancer->view.open.count == count_backups(core, balancer, belief_has_room)
            : beliefs_count_actives(core, balancer) == 0;
    const server_id sole =
        needed && rule == FIRST_BACKUP_WHEN_NONE_UP ? first_backup_up(core, balancer) : NO_SERVER;
    if (balancer->uses_backups == needed && balancer->sole_backup == sole)
        return;
    balancer->uses_backups = needed;
    balancer->sole_backup = sole;
    for (server_id server = bitset_next(backups, 0); server != NO_SERVER;
         server = bitset_next(backups, server + 1))
        beliefs_follow(core, balancer, server);
    core->effort.steps += core->pool.backups.count;
}

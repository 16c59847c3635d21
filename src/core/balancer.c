#include "core/balancer.h"

#include "core/beliefs.h"
#include "core/server.h"

void balancers_link(struct core *core)
{
    for (balancer_id id = 0; id < core->balancer_count; id++) {
        struct balancer *balancer = &core->balancers[id];
        balancer->choice = (struct choice){&core->settings, &balancer->view, &core->pool,
                                           &balancer->policy, &core->effort};
    }
}

RARE static bool rebuild_index(struct core *core, struct balancer *balancer)
{
    const struct policy *policy = core->settings.policy;
    policy_state_drop_index(&balancer->policy);
    balancer->policy.ready =
        !policy->rebuild || policy->rebuild(&balancer->choice, core->connections.capacity);
    return balancer->policy.ready || (!core->effort.failed && OP_FAIL_MEMORY(core));
}

bool balancer_prepare(struct core *core, struct balancer *balancer)
{
    return balancer->policy.ready || rebuild_index(core, balancer);
}

bool balancers_prepare(struct core *core)
{
    for (balancer_id id = 0; id < core->balancer_count; id++)
        if (!balancer_prepare(core, &core->balancers[id]))
            return false;
    return true;
}

void balancer_decide(struct core *core, struct balancer *balancer, struct decision *decision,
                     object_id object)
{
    const struct view *view = &balancer->view;
    const struct policy *policy = core->settings.policy;
    struct reason *reason = &decision->reason;
    reason->noted_count = 0;
    if (object != NO_OBJECT && core->connections.objects[object].pins > 0) {
        /* Not belief_has_room: a draining server still takes what is pinned to it. */
        const server_id pinned = core->connections.objects[object].server;
        const bool fits = view->of[pinned].count < view->of[pinned].capacity;
        reason->rule = fits ? RULE_PIN : RULE_PIN_FULL;
        reason_note(reason, pinned);
        decision->server = fits ? pinned : NO_SERVER;
    } else if (view->open.count == 0) {
        reason->rule = RULE_NO_ROOM;
        decision->server = NO_SERVER;
    } else {
        reason->rule = RULE_POLICY;
        decision->server = policy->pick(&balancer->choice, &decision->who, reason);
        if (decision->server == NO_SERVER && core->effort.failed)
            return;
        if (view->open.count == 1 && policy->spread != SPREAD_BY_KEY)
            reason->rule = RULE_ONLY_ROOM;
    }
    core->last_decided = decision->who.serial;
    if (core->sink->decided)
        core->sink->decided(core->sink, core, decision);
}

void balancer_send(struct core *core, struct balancer *balancer, connection_id connection,
                   server_id server)
{
    struct connection *record = &core->connections.records[connection];
    record->holds_pin = core->settings.sticky && record->object != NO_OBJECT;
    if (record->holds_pin) {
        core->connections.objects[record->object].pins++;
        core->connections.objects[record->object].server = server;
        core->pinned++;
    }
    beliefs_set_count(core, balancer, server, balancer->view.of[server].count + 1);
    server_accept(core, server, connection);
}

static void release_pin(struct core *core, struct connection *record)
{
    if (!record->holds_pin)
        return;
    record->holds_pin = false;
    core->connections.objects[record->object].pins--;
    core->pinned--;
}

void balancer_withdraw(struct core *core, connection_id connection)
{
    server_release(core, connection);
    release_pin(core, &core->connections.records[connection]);
}

void balancer_vacated(struct core *core, struct balancer *balancer, server_id server,
                      uint32_t count)
{
    beliefs_set_count(core, balancer, server, balancer->view.of[server].count - count);
    server_resume(core, server);
}

void balancer_hear_of_end(const struct core *core, const struct balancer *balancer,
                          connection_id connection, bool succeeded)
{
    const struct policy *policy = core->settings.policy;
    if (policy->finished)
        policy->finished(
            &balancer->choice, core->connections.records[connection].server,
            state_is_timed(core) ? core->now - core->connections.timings[connection].placed : 0,
            succeeded);
}

void balancers_clear_pins(struct core *core)
{
    for (connection_id connection = 0; core->pinned > 0; connection++)
        release_pin(core, &core->connections.records[connection]);
}

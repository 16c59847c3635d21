#include "core/balancer.h"

#include "base/memory.h"
#include "core/beliefs.h"
#include "core/health.h"
#include "core/pins.h"
#include "core/queue.h"
#include "core/server.h"

/* A token is counted in billionths, so that ten shares of 10% make a whole one. */
static const int64_t token = 1000000000;
enum { BUCKET_TOKENS = 10 };

RARE static bool update_index(struct core *core, struct balancer *balancer)
{
    const struct policy *policy = core->settings.policy;
    const uint32_t room = balancer->active < balancer->room
                              ? balancer->room
                              : (uint32_t)memory_grown(balancer->room, 1);
    bool updated = false;
    if (balancer->policy.ready) {
        updated = !policy->reserve || policy->reserve(&balancer->choice, room);
    } else {
        if (balancer->policy.covered == 0)
            policy_state_drop_index(&balancer->policy);
        updated = balancer->policy.ready =
            !policy->rebuild || policy->rebuild(&balancer->choice, room);
    }
    balancer->room = updated ? room : balancer->room;
    return updated || (!core->effort.failed && OP_FAIL_MEMORY(core));
}

bool balancer_prepare(struct core *core, struct balancer *balancer)
{
    return (balancer->policy.ready && balancer->active < balancer->room) ||
           update_index(core, balancer);
}

bool balancers_prepare(struct core *core)
{
    for (balancer_id id = 0; id < core->balancer_count; id++)
        if (!balancer_prepare(core, &core->balancers[id]))
            return false;
    return true;
}

void balancer_announce(struct core *core, const struct decision *decision)
{
    core->last_decided = decision->who.serial;
    if (core->sink->decided)
        core->sink->decided(core->sink, core, decision);
}

APART static bool announce_no_server(struct core *core, const struct balancer *balancer,
                                     const struct decision *decision)
{
    const bool lacks_room = decision->reason.rule != RULE_POLICY || core->settings.policy->insists;
    const bool waits = balancer->queued < core->settings.queue &&
                       balancer->view.in_service.count > 0 && lacks_room;
    if (core->effort.failed)
        return false;
    core->last_decided = decision->who.serial;
    if (!waits)
        balancer_announce(core, decision);
    else if (core->sink->queued)
        core->sink->queued(core->sink, core, decision);
    return waits;
}

bool balancer_decide(struct core *core, struct balancer *balancer, struct decision *decision,
                     object_id object)
{
    const struct view *view = &balancer->view;
    const struct policy *policy = core->settings.policy;
    const server_id pinned = connections_pinned_to(&core->connections, object);
    struct reason *reason = &decision->reason;
    reason->noted_count = 0;
    decision->server = NO_SERVER;
    if (core->pool.backups.count > 0) {
        beliefs_review_backups(core, balancer);
        if (!balancer_prepare(core, balancer))
            return false;
    }
    if (pinned != NO_SERVER) {
        const bool fits = queue_pinned_fits(&view->of[pinned]);
        reason->rule = fits ? RULE_PIN : RULE_PIN_FULL;
        reason_note(reason, pinned);
        decision->server = fits ? pinned : NO_SERVER;
    } else if (view->open.count == 0) {
        reason->rule = RULE_NO_ROOM;
        if (policy->pick_in_vain && view->in_service.count > 0 &&
            balancer->open_lane == NO_CONNECTION)
            policy->pick_in_vain(&balancer->choice);
    } else {
        reason->rule = RULE_POLICY;
        decision->server = policy->pick(&balancer->choice, &decision->who, reason);
        if (view->open.count == 1 && policy->spread != SPREAD_BY_KEY &&
            decision->server != NO_SERVER)
            reason->rule = RULE_ONLY_ROOM;
    }
    if (decision->server == NO_SERVER)
        return announce_no_server(core, balancer, decision);
    balancer_announce(core, decision);
    return false;
}

server_id balancer_wanted(const struct core *core, const struct balancer *balancer,
                          const struct identity *who)
{
    const struct policy *policy = core->settings.policy;
    struct numeral spare;
    return policy->insists ? policy->owner(&balancer->choice, choice_key(who, &spare)) : NO_SERVER;
}

bool balancer_send(struct core *core, struct balancer *balancer, connection_id connection,
                   server_id server)
{
    balancer->active++;
    beliefs_set_count(core, balancer, server, balancer->view.of[server].count + 1);
    if (!server_accept(core, server, connection)) {
        balancer_vacated(core, balancer, server, 1);
        return false;
    }
    pins_take(core, connection, server);
    return true;
}

void balancer_vacated(struct core *core, struct balancer *balancer, server_id server,
                      uint32_t count)
{
    balancer->active -= count;
    beliefs_set_count(core, balancer, server, balancer->view.of[server].count - count);
    if (balancer->queued > 0)
        queue_wake(core, balancer, server);
}

void balancer_tell_policy(struct core *core, connection_id connection, bool succeeded)
{
    const struct policy *policy = core->settings.policy;
    if (policy->finished)
        policy->finished(
            &core->balancers[state_balancer_of(core, connection)].choice,
            core->connections.records[connection].server,
            state_is_timed(core) ? core->now - core->connections.timings[connection].placed : 0,
            succeeded);
}

void balancer_hear_of_end(struct core *core, struct balancer *balancer, connection_id connection,
                          enum try_outcome outcome)
{
    balancer_tell_policy(core, connection, outcome == OUTCOME_SUCCESS);
    if (core->settings.eject > 0)
        health_hear_try(core, balancer, core->connections.records[connection].server, outcome);
}

void balancer_earn(const struct core *core, struct balancer *balancer)
{
    if (balancer->budget_spent > 0 && core->settings.retry_budget != SHARE_OFF) {
        const int64_t share = (int64_t)(core->settings.retry_budget * (double)token + 0.5);
        balancer->budget_spent -= LESSER(share, balancer->budget_spent);
    }
}

bool balancer_spend(const struct core *core, struct balancer *balancer)
{
    if (core->settings.retry_budget == SHARE_OFF)
        return true;
    if (balancer->budget_spent + token > BUCKET_TOKENS * token)
        return false;
    balancer->budget_spent += token;
    return true;
}

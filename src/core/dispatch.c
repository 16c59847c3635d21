#include "core/dispatch.h"

#include "core/balancer.h"
#include "core/beliefs.h"
#include "core/checks.h"
#include "core/outcome.h"
#include "core/pins.h"
#include "core/queue.h"
#include "core/tries.h"

static void count_placement(struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    if (cause_is_eviction(record->cause)) {
        core->tally.rerouted++;
    } else if (!core->path) {
        core->tally.placed++;
    } else {
        struct request_record *request = tries_request(core, connection);
        core->tally.placed += !request->placed && record->serial >= core->tally.first_serial;
        request->placed = true;
    }
}

static void place(struct core *core, connection_id connection, const struct decision *decision)
{
    count_placement(core, connection);
    if (balancer_send(core, &core->balancers[decision->balancer], connection, decision->server))
        tries_set_age(core, connection);
    else
        outcome_fail(core, connection, OUTCOME_REFUSAL);
    if (core->settings.health_uses_worker)
        checks_follow_load(core, decision->server);
}

APART static void enqueue(struct core *core, connection_id connection,
                          const struct decision *decision)
{
    struct request_record *request = tries_request(core, connection);
    queue_join(core, connection,
               balancer_wanted(core, &core->balancers[decision->balancer], &decision->who));
    tries_arm(core, connection, DUE_QUEUE_TIMEOUT, core->settings.queue_timeout);
    core->tally.queued += !request->queued;
    request->queued = true;
    core->tally.peak_queue = GREATER(core->tally.peak_queue, core->path->queued);
}

void dispatch_act(struct core *core, connection_id connection, const struct decision *decision,
                  bool waits)
{
    if (decision->server != NO_SERVER)
        place(core, connection, decision);
    else if (waits)
        enqueue(core, connection, decision);
    else
        outcome_fail(core, connection, OUTCOME_REJECTION);
}

static void begin_decision(const struct core *core, connection_id connection,
                           struct decision *decision)
{
    const struct connection *record = &core->connections.records[connection];
    decision->who = tries_identity(core, connection);
    decision->cause = (enum cause)record->cause;
    decision->balancer = state_balancer_of(core, connection);
    decision->from = cause_is_eviction(record->cause) ? record->server : NO_SERVER;
    decision->server = NO_SERVER;
}

bool dispatch_review_pin(struct core *core, const struct balancer *balancer, object_id object)
{
    const server_id server = connections_pinned_to(&core->connections, object);
    const bool lapses = server != NO_SERVER && pins_is_kept(core, object) &&
                        balancer->view.of[server].bars & BARS_OF_DOUBT;
    if (lapses)
        pins_lapse(core, object);
    return lapses;
}

static void bar_tried(struct core *core, struct balancer *balancer, connection_id connection,
                      bool barred)
{
    const struct request_path *path = core->path;
    const connection_id partner = path->tries[connection].partner;
    if (partner != NO_CONNECTION &&
        connection_is_on_server(core->connections.records[partner].state))
        beliefs_bar(core, balancer, core->connections.records[partner].server, BAR_TRIED, barred);
    for (uint32_t visit = tries_request(core, connection)->visits; visit != NO_VISIT;
         visit = path->visits[visit].next) {
        beliefs_bar(core, balancer, path->visits[visit].server, BAR_TRIED, barred);
        core->effort.steps++;
    }
}

/* Bars the servers that the request has tried, if another has room. */
APART static bool avoid_tried(struct core *core, struct balancer *balancer,
                              connection_id connection)
{
    const object_id object = state_pin_object(core, connection);
    dispatch_review_pin(core, balancer, object);
    if (core->settings.retry_elsewhere != ELSEWHERE_ON ||
        connections_pinned_to(&core->connections, object) != NO_SERVER)
        return false;
    bar_tried(core, balancer, connection, true);
    if (core->pool.backups.count > 0)
        beliefs_review_backups(core, balancer);
    if (balancer->view.open.count > 0)
        return true;
    bar_tried(core, balancer, connection, false);
    return false;
}

/* Decides for a retry that keeps to its last server, if it does. */
static bool goes_back(struct core *core, connection_id connection, struct decision *decision)
{
    if (decision->cause != CAUSE_RETRY || core->settings.retry_elsewhere != ELSEWHERE_NEVER ||
        connections_pinned_to(&core->connections, state_pin_object(core, connection)) != NO_SERVER)
        return false;
    const uint32_t last = tries_request(core, connection)->visits;
    if (last == NO_VISIT ||
        !belief_has_room(
            &core->balancers[decision->balancer].view.of[core->path->visits[last].server]))
        return false;
    decision->server = core->path->visits[last].server;
    decision->reason = (struct reason){.rule = RULE_SAME_SERVER};
    balancer_announce(core, decision);
    return true;
}

void dispatch_try(struct core *core, connection_id connection)
{
    struct decision decision;
    begin_decision(core, connection, &decision);
    struct balancer *balancer = &core->balancers[decision.balancer];
    const bool avoids = core->path && avoid_tried(core, balancer, connection);
    const bool waits =
        balancer_prepare(core, balancer) && !goes_back(core, connection, &decision) &&
        balancer_decide(core, balancer, &decision, state_pin_object(core, connection));
    if (avoids)
        bar_tried(core, balancer, connection, false);
    dispatch_act(core, connection, &decision, waits);
}

/* False if the server takes no waiter. */
static bool admit_one(struct core *core, struct balancer *balancer, server_id server)
{
    if (core->pool.backups.count > 0)
        beliefs_review_backups(core, balancer);
    server = server != NO_SERVER ? server : view_next_open(&balancer->view, 0);
    const connection_id waiter =
        server != NO_SERVER ? queue_next_for(core, balancer, server) : NO_CONNECTION;
    if (waiter == NO_CONNECTION || !effort_spend(&core->effort, 1) ||
        !balancer_prepare(core, balancer))
        return false;
    struct decision decision;
    begin_decision(core, waiter, &decision);
    decision.server = server;
    decision.reason = (struct reason){.rule = RULE_QUEUE,
                                      .figures = {core->now - core->path->places[waiter].since}};
    balancer_announce(core, &decision);
    queue_leave(core, waiter);
    tries_disarm(core, waiter, DUE_BIT(DUE_QUEUE_TIMEOUT));
    place(core, waiter, &decision);
    return true;
}

APART static void admit_all(struct core *core)
{
    struct request_path *path = core->path;
    for (size_t i = 0; i < path->woken_count; i++) {
        const struct lane_id lane = path->woken[i];
        struct balancer *balancer = &core->balancers[lane.balancer];
        while (balancer->queued > 0 && admit_one(core, balancer, lane.server))
            continue;
    }
    path->woken_count = 0;
}

void dispatch_waiters(struct core *core)
{
    if (core->path && core->path->woken_count > 0)
        admit_all(core);
}

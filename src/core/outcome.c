#include "core/outcome.h"

#include "core/balancer.h"
#include "core/beliefs.h"
#include "core/pins.h"
#include "core/queue.h"
#include "core/server.h"
#include "core/silence.h"
#include "core/source.h"
#include "core/tries.h"

static void announce_leaving(struct core *core, connection_id connection, enum departure departure)
{
    if (core->sink->leaving)
        core->sink->leaving(core->sink, core, connection, departure);
}

static void leave_server(struct core *core, connection_id connection, bool succeeded)
{
    const server_id server = core->connections.records[connection].server;
    tries_cancel_age(core, connection);
    server_release(core, connection);
    balancer_release(core, connection);
    pins_release(core, connection, succeeded);
    server_resume(core, server);
}

void outcome_evict(struct core *core, connection_id connection, enum cause cause)
{
    struct connection *record = &core->connections.records[connection];
    record->cause = (uint8_t)cause;
    announce_leaving(core, connection, DEPARTURE_EVICTED);
    balancer_tell_policy(core, connection, false);
    tries_cancel_age(core, connection);
    server_release(core, connection);
    pins_release(core, connection, false);
    if (core->terms.knows_streams)
        tries_disarm(core, connection, DUE_BIT(DUE_TIMEOUT));
    record->evictions++;
    EACH_TALLY (tally, core, connection)
        tally_eviction(tally, record->evictions);
}

void outcome_drop_abandoned(struct core *core, connection_id connection)
{
    announce_leaving(core, connection, DEPARTURE_UNWANTED);
    core->path->conditions[core->connections.records[connection].server].abandoned--;
    server_release(core, connection);
    connections_remove(&core->connections, connection, NULL);
    core->path->abandoned--;
}

static bool is_connecting(const struct core *core, connection_id connection)
{
    return core->terms.knows_streams && core->path->tries[connection].is_connecting &&
           connection_is_on_server(core->connections.records[connection].state);
}

/* Whether its server would go on with it, if nobody waited any more. */
static bool would_stay(const struct core *core, connection_id connection)
{
    const enum connection_state state = core->connections.records[connection].state;
    const enum abandoned rule = core->settings.abandoned;
    return core->connections.timings[connection].work != FOREVER &&
           !is_connecting(core, connection) &&
           (state == CONNECTION_WORKING ? rule != ABANDONED_CANCEL
                                        : state == CONNECTION_WAITING && rule == ABANDONED_FINISH);
}

/* The client and the balancer let go of a try that has not succeeded. If it `stays`, its server
 * does not. */
static void let_go(struct core *core, connection_id connection, bool stays,
                   enum departure departure)
{
    struct connection *record = &core->connections.records[connection];
    if (core->path)
        tries_disarm(core, connection, UINT32_MAX);
    if (core->path && core->path->tries[connection].slot == SLOT_KEPT)
        balancer_free_slot(core, connection);
    if (stays) {
        tries_cancel_age(core, connection);
        balancer_release(core, connection);
        pins_release(core, connection, false);
        state_notice(core, (struct notice){.kind = NOTICE_ABANDONED,
                                           .server = record->server,
                                           .connection = connection});
        return;
    }
    if (connection_is_on_server(record->state)) {
        announce_leaving(core, connection, departure);
        leave_server(core, connection, false);
    } else if (record->state == CONNECTION_QUEUED) {
        queue_leave(core, connection);
    } else if (record->state != CONNECTION_LOOSE) {
        agenda_cancel(&core->agenda, record->state == CONNECTION_AWAY ? DUE_RETURN : DUE_RETRY,
                      connection);
    }
    record->state = CONNECTION_LOOSE;
}

/* After let_go, once its request has moved on or ended. */
static void discard(struct core *core, connection_id connection, bool stays)
{
    if (!stays) {
        connections_remove(&core->connections, connection, NULL);
        return;
    }
    connections_strip(&core->connections, connection);
    server_waste(core, connection);
    core->path->abandoned++;
    core->path->conditions[core->connections.records[connection].server].abandoned++;
}

/* Of a request's two tries, this one is over, and the other goes on alone. */
static void leave_to_partner(struct core *core, connection_id connection, bool stays,
                             enum departure departure)
{
    struct try_record *tries = core->path->tries;
    const connection_id partner = tries[connection].partner;
    let_go(core, connection, stays, departure);
    if (tries[connection].leads)
        tries_pass_request(core, connection, partner);
    tries[connection].partner = tries[partner].partner = NO_CONNECTION;
    core->path->hedges--;
    discard(core, connection, stays);
}

APART static void close_request(struct core *core, connection_id connection, bool succeeded)
{
    struct request_record *request = &core->path->tries[connection].request;
    struct balancer *balancer = state_balancer(core, connection);
    balancer->requests--;
    if (balancer->outside > 0)
        queue_wake(core, balancer, AT_DOOR);
    path_drop_visits(core->path, &request->visits);
    if (recovery_is_watched(&core->path->recovery))
        recovery_request_ends(&core->path->recovery, core->now, succeeded, state_backlog(core));
    if (request->source != NO_SOURCE)
        source_hear_of_end(core, request, core->connections.records[connection].serial);
}

static struct failure failure_of(const struct core *core, connection_id connection,
                                 enum try_outcome outcome)
{
    const struct connection *record = &core->connections.records[connection];
    const bool reached_server =
        connection_is_on_server(record->state) || outcome == OUTCOME_REFUSAL;
    const bool is_status = outcome == OUTCOME_ERROR &&
                           core->path->conditions[record->server].fault.kind != FAULT_CRASH;
    return (struct failure){.connection = connection,
                            .status = is_status ? core->path->tries[connection].status : 0,
                            .state = record->state,
                            .cause = record->cause,
                            .outcome = outcome,
                            .server = reached_server ? record->server : NO_SERVER};
}

static void announce_failure(struct core *core, struct failure *failure)
{
    if (!core->sink->failed)
        return;
    failure->who = tries_identity(core, failure->connection);
    core->sink->failed(core->sink, core, failure);
}

static void give_up(struct core *core, const struct failure *failure, bool stays)
{
    const connection_id connection = failure->connection;
    const bool is_counted =
        core->connections.records[connection].serial >= core->tally.first_serial;
    const bool never_placed = core->path && !core->path->tries[connection].request.placed;
    const bool has_left = failure->sequel == SEQUEL_LEFT;
    EACH_TALLY (tally, core, connection) {
        tally->failed++;
        tally->last_failed = core->connections.records[connection].serial;
        tally->failed_earlier += !is_counted;
        tally->lost += !has_left && failure_is_stranded(failure);
        tally->rejected +=
            !has_left && failure->outcome == OUTCOME_REJECTION && never_placed && is_counted;
    }
    let_go(core, connection, stays, DEPARTURE_FAILED);
    if (core->path)
        close_request(core, connection, false);
    discard(core, connection, stays);
}

static bool is_unserved(const struct core *core, connection_id connection)
{
    const enum connection_state state = core->connections.records[connection].state;
    return state == CONNECTION_QUEUED || state == CONNECTION_BACKING_OFF;
}

/* A client that disconnects while its first try is queued may have been served by its hedge. */
static connection_id try_that_counts(const struct core *core, connection_id connection)
{
    const connection_id partner = core->path->tries[connection].partner;
    return partner != NO_CONNECTION && is_unserved(core, connection) && !is_unserved(core, partner)
               ? partner
               : connection;
}

/* True if that was the end of it, as it was not being served. */
APART static bool finish_on_path(struct core *core, connection_id connection,
                                 enum departure departure)
{
    const connection_id partner = core->path->tries[connection].partner;
    if (partner != NO_CONNECTION &&
        connection_is_on_server(core->connections.records[partner].state))
        balancer_tell_policy(core, partner, false);
    if (partner != NO_CONNECTION)
        leave_to_partner(core, partner,
                         departure == DEPARTURE_FINISHED && would_stay(core, partner),
                         DEPARTURE_UNWANTED);
    if (is_unserved(core, connection)) {
        struct failure failure = failure_of(core, connection, OUTCOME_REJECTION);
        failure.sequel = SEQUEL_LEFT;
        announce_failure(core, &failure);
        give_up(core, &failure, false);
        return true;
    }
    tries_disarm(core, connection, UINT32_MAX);
    close_request(core, connection, true);
    return false;
}

void outcome_finish(struct core *core, connection_id connection, enum departure departure,
                    const struct key *id)
{
    connection = core->path ? try_that_counts(core, connection) : connection;
    const struct connection *record = &core->connections.records[connection];
    if (core->path && finish_on_path(core, connection, departure))
        return;
    announce_leaving(core, connection, departure);
    if (record->state == CONNECTION_AWAY) {
        agenda_cancel(&core->agenda, DUE_RETURN, connection);
    } else {
        balancer_hear_of_end(core, state_balancer(core, connection), connection, NULL);
        leave_server(core, connection, true);
    }
    EACH_TALLY (tally, core, connection) {
        if (state_is_timed(core)) {
            const struct timing *timing = &core->connections.timings[connection];
            tally_finish(tally, record->serial, core->now - timing->arrived, timing->waited);
        }
        tally->succeeded++;
    }
    connections_remove(&core->connections, connection, id);
}

static struct try_end end_of(struct core *core, const struct failure *failure)
{
    const struct request_record *request = tries_request(core, failure->connection);
    const struct balancer *balancer = state_balancer(core, failure->connection);
    const bool reached_server = failure->server != NO_SERVER;
    return (struct try_end){
        .outcome = failure->outcome,
        .kinds = failure_kinds(failure->outcome, failure->status),
        .now = core->now,
        .servers = core->pool.up,
        .is_alone = core->pool.count == 1,
        .reached_server = reached_server,
        .was_sent =
            connection_is_on_server(failure->state) && !is_connecting(core, failure->connection),
        .answer_had_begun = silence_answer_has_begun(core, failure->connection),
        .is_post = request->kind.is_post,
        .server_is_doubted =
            reached_server && balancer->view.of[failure->server].bars & (BARS_OF_DOUBT | BAR_DOWN),
        .retries = request->retries,
        .actives = beliefs_count_actives(core, balancer),
    };
}

/* Returns where a retry goes. */
static enum retry_place choose_sequel(struct core *core, struct failure *failure,
                                      const struct try_end *end)
{
    const struct retry_plan plan = proxy_of(&core->settings)->plan_retry(&core->settings, end);
    failure->words = plan.words;
    if (core->path->tries[failure->connection].partner != NO_CONNECTION) {
        failure->sequel = SEQUEL_WAITS_ON;
    } else if (plan.place == RETRY_NOT) {
        failure->sequel = SEQUEL_GIVES_UP;
    } else if (!balancer_spend(core, state_balancer(core, failure->connection))) {
        failure->sequel = SEQUEL_NO_BUDGET;
    } else {
        failure->sequel = SEQUEL_RETRIES;
        failure->backoff =
            plan.jitters && plan.wait > 0
                ? micros_round((double)plan.wait * random_unit(&core->streams.backoffs))
                : plan.wait;
    }
    return plan.place;
}

/* What the balancer and the request learn of the server. */
static void blame_server(struct core *core, const struct failure *failure,
                         const struct try_end *end)
{
    const connection_id connection = failure->connection;
    const object_id object = state_pin_object(core, connection);
    core->path->conditions[failure->server].failed++;
    balancer_hear_of_end(core, state_balancer(core, connection), connection, end);
    tries_request(core, connection)->last_tried = failure->server;
    if (connections_pinned_to(&core->connections, object) == failure->server &&
        pins_is_kept(core, object))
        pins_lapse(core, object);
    if (!failure_is_final(failure) &&
        !path_add_visit(core->path, &tries_request(core, connection)->visits, failure->server))
        (void)OP_FAIL_MEMORY(core);
}

static void back_off(struct core *core, const struct failure *failure, bool stays,
                     enum retry_place place)
{
    connection_id connection = failure->connection;
    const bool had_slot = core->path->tries[connection].slot == SLOT_USUAL;
    let_go(core, connection, stays, DEPARTURE_FAILED);
    if (stays) {
        const connection_id left = connection;
        struct timing *timings = core->connections.timings;
        connection = tries_add_sibling(core, left);
        timings[connection].waited =
            timings[left].waited + (failure->state == CONNECTION_WAITING ? core->now : 0);
        tries_pass_request(core, left, connection);
        discard(core, left, true);
    }
    struct connection *record = &core->connections.records[connection];
    record->state = CONNECTION_BACKING_OFF;
    record->cause = failure_is_stranded(failure) ? record->cause : CAUSE_RETRY;
    core->path->tries[connection].role = TRY_REGULAR;
    core->path->tries[connection].slot = place == RETRY_AFRESH ? SLOT_USUAL : SLOT_GIVEN_UP;
    if (place != RETRY_AFRESH) /* it is not done with its server, so no waiter moves up */
        queue_unwake(core, state_balancer(core, connection), failure->server);
    if (place == RETRY_IN_SLOT && had_slot)
        balancer_keep_slot(core, connection);
    agenda_set(&core->agenda, DUE_RETRY, connection, core->now + failure->backoff);
}

APART void outcome_fail(struct core *core, connection_id connection, enum try_outcome outcome)
{
    struct failure failure = failure_of(core, connection, outcome);
    if (!core->path) {
        give_up(core, &failure, false);
        return;
    }
    const bool stays = outcome == OUTCOME_TIMEOUT && would_stay(core, connection);
    EACH_TALLY (tally, core, connection)
        tally->timeouts += outcome == OUTCOME_TIMEOUT;
    struct try_end end = end_of(core, &failure);
    const enum retry_place place = choose_sequel(core, &failure, &end);
    end.is_retried = place != RETRY_NOT;
    announce_failure(core, &failure);
    if (failure.server != NO_SERVER)
        blame_server(core, &failure, &end);
    if (failure.sequel == SEQUEL_WAITS_ON)
        leave_to_partner(core, connection, stays, DEPARTURE_FAILED);
    else if (failure.sequel == SEQUEL_RETRIES)
        back_off(core, &failure, stays, place);
    else
        give_up(core, &failure, stays);
}

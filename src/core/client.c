#include "core/client.h"

#include "core/balancer.h"
#include "core/dispatch.h"
#include "core/outcome.h"
#include "core/queue.h"
#include "core/server.h"
#include "core/silence.h"
#include "core/state/allocation.h"
#include "core/state/server_names.h"
#include "core/tries.h"

void clients_set_ages(struct core *core)
{
    agenda_cancel_all(&core->agenda, DUE_AGE);
    for (server_id server = 0; core->ages && server < core->pool.count; server++)
        for (connection_id connection = core->pool.servers[server].first;
             connection != NO_CONNECTION; connection = core->connections.records[connection].next)
            if (state_role(core, connection) != TRY_ABANDONED)
                tries_set_age(core, connection);
}

APART static bool prepare_class(struct core *core, const struct arrival *arrival)
{
    if (!room_for_path(core))
        return false;
    if (arrival->priority != 0)
        queue_begin_priorities(core);
    return arrival->class_name.length == 0 ||
           classes_add(&core->path->classes, arrival->class_name, &core->tally,
                       core->next_serial - core->tally.first_serial, core->effort.error) ||
           effort_fail(&core->effort);
}

bool client_prepare(struct core *core, const struct arrival *arrival)
{
    return ((arrival->class_name.length == 0 && arrival->priority == 0) ||
            prepare_class(core, arrival)) &&
           room_for_connection(core) &&
           (connections_reserve_names(&core->connections, arrival->id.text, arrival->user,
                                      arrival->object.text) ||
            OP_FAIL_MEMORY(core)) &&
           (!core->path || room_for_objects(core)) && balancer_prepare(core, core->balancers) &&
           (arrival->duration == FOREVER || room_for_time(core));
}

/* A try leaves its client. */
static void start_timers(struct core *core, connection_id connection)
{
    tries_arm(core, connection, DUE_TIMEOUT, core->terms.try_timeout);
    if (!tries_request(core, connection)->hedged)
        tries_arm(core, connection, DUE_HEDGE, core->settings.hedge);
}

/* Returns the arrival's object, which is gone if only a pin that has now lapsed held it. */
APART static object_id meet_balancer(struct core *core, const struct arrival *arrival,
                                     object_id object, struct decision *decision)
{
    balancer_id *id = &decision->balancer;
    struct classes *classes = &core->path->classes;
    if (classes->count > 0) {
        decision->class = classes_find(classes, arrival->class_name);
        classes->of[decision->class].requests++;
    }
    *id = core->settings.balancers > 1
              ? random_below(&core->streams.balancers, core->settings.balancers)
              : 0;
    balancer_earn(core, &core->balancers[*id]);
    return dispatch_review_pin(core, &core->balancers[*id], object)
               ? connections_find_object(&core->connections, &arrival->object)
               : object;
}

APART static void open_request(struct core *core, connection_id connection,
                               const struct decision *decision, const struct provenance *from)
{
    const balancer_id balancer = decision->balancer;
    struct try_record *this_try = &core->path->tries[connection];
    path_begin_request(this_try, balancer, core->connections.timings[connection].work);
    this_try->class = (uint8_t)decision->class;
    this_try->priority = (int16_t)decision->priority;
    if (from) {
        this_try->request.law = from->law;
        this_try->request.source = from->source;
        this_try->request.client = from->client;
        this_try->request.kind = from->kind;
    }
    core->balancers[balancer].requests++;
    start_timers(core, connection);
}

/* The decision comes before the record, so that a plain rejection never needs one. */
void client_arrive(struct core *core, const struct arrival *arrival, const struct provenance *from)
{
    struct connections *connections = &core->connections;
    const bool has_object = arrival->object.text.length > 0;
    object_id object =
        has_object ? connections_find_object(connections, &arrival->object) : NO_OBJECT;
    struct decision decision;
    decision.who = (struct identity){core->next_serial,    arrival->id.text,   arrival->user,
                                     arrival->object.text, arrival->generated, 0};
    decision.cause = CAUSE_ARRIVAL;
    decision.balancer = decision.class = 0;
    decision.priority = arrival->priority;
    decision.from = decision.server = NO_SERVER;
    if (core->path)
        object = meet_balancer(core, arrival, object, &decision);
    struct balancer *balancer = &core->balancers[decision.balancer];
    const bool has_token = core->settings.rate_limit == 0 || balancer_take_token(core, &decision);
    bool waits = has_token && core->path && balancer_is_closed(core, balancer);
    if (waits)
        balancer_keep_outside(core, &decision);
    else if (has_token)
        waits = (decision.balancer == 0 || balancer_prepare(core, balancer)) &&
                balancer_decide(core, balancer, &decision, object);
    core->next_serial++;
    if (arrival->duration != FOREVER || arrival->generated)
        tally_offer(&core->tally, core->now, arrival->duration);
    if (decision.server == NO_SERVER && !core->path) {
        core->tally.rejected++;
        core->tally.failed++;
        core->tally.last_failed = decision.who.serial;
        return;
    }

    if (has_object && object == NO_OBJECT)
        object = connections_add_object(connections, &arrival->object);
    const connection_id connection =
        connections_add(connections, &arrival->id, arrival->user, object);
    connections->records[connection].serial = decision.who.serial;
    connections->records[connection].generated = arrival->generated;
    if (state_is_timed(core))
        connections->timings[connection] =
            (struct timing){.arrived = core->now, .work = arrival->duration};
    if (core->path)
        open_request(core, connection, &decision, from);
    dispatch_act(core, connection, &decision, waits);
}

/* What was meant for a server that is gone is shared out in turn; NO_SERVER if none is up. */
static server_id find_host(struct core *core, struct text name)
{
    server_id server = server_logged_as(&core->pool, name);
    if (core->pool.up == 0)
        return NO_SERVER;
    while (server == NO_SERVER || core->pool.servers[server].state != SERVER_UP) {
        server = core->path->next_host++ % core->pool.count;
        core->effort.steps++;
    }
    return server;
}

void client_arrive_foreign(struct core *core, const struct arrival *arrival,
                           struct text server_name)
{
    const server_id server = find_host(core, server_name);
    if (server == NO_SERVER)
        return;
    const connection_id connection =
        connections_add(&core->connections, &(struct key){0}, TEXT(""), NO_OBJECT);
    core->connections.records[connection].serial = FOREIGN_SERIAL;
    core->connections.records[connection].generated = true;
    core->connections.timings[connection] =
        (struct timing){.arrived = core->now, .work = arrival->duration};
    core->path->tries[connection] = (struct try_record){.request.last_tried = NO_SERVER,
                                                        .partner = NO_CONNECTION,
                                                        .role = TRY_ABANDONED,
                                                        .is_foreign = true};
    if (!server_accept(core, server, connection)) {
        connections_remove(&core->connections, connection, NULL);
        return;
    }
    core->path->abandoned++;
    core->path->conditions[server].abandoned++;
}

void client_come_back(struct core *core, connection_id connection)
{
    const micros delay = sampler_draw(&core->streams.reconnects, &core->settings.reconnect, 1);
    if (delay == 0) {
        dispatch_try(core, connection);
        return;
    }
    core->connections.records[connection].state = CONNECTION_AWAY;
    agenda_set(&core->agenda, DUE_RETURN, connection, LESSER(core->now + delay, MICROS_MAX));
}

void client_reach_age(struct core *core, connection_id connection)
{
    struct balancer *balancer = state_balancer(core, connection);
    const server_id server = core->connections.records[connection].server;
    if (!balancer_prepare(core, balancer))
        return;
    outcome_evict(core, connection, CAUSE_AGE);
    balancer_release(core, connection);
    server_resume(core, server);
    dispatch_waiters(core);
    client_come_back(core, connection);
}

void client_return(struct core *core, connection_id connection)
{
    if (!balancer_prepare(core, state_balancer(core, connection)))
        return;
    agenda_cancel(&core->agenda, DUE_RETURN, connection);
    core->connections.records[connection].state = CONNECTION_LOOSE;
    dispatch_try(core, connection);
}

void client_time_out(struct core *core, connection_id connection)
{
    if (!silence_is_broken(core, connection) && room_for_connection(core))
        outcome_fail(core, connection, OUTCOME_TIMEOUT);
}

static void send_further_try(struct core *core, connection_id connection)
{
    const struct request_record *request = tries_request(core, connection);
    /* One that was only rejected after an eviction keeps the work that it had left. */
    if (!cause_is_eviction(core->connections.records[connection].cause))
        core->connections.timings[connection].work =
            core->settings.retry_resample && request->law != NO_LAW
                ? sampler_draw(&core->streams.resamples, &core->path->laws[request->law], 1)
                : request->duration;
    core->path->tries[connection].earlier_tries = (uint16_t)(request->retries + request->hedged);
    core->connections.records[connection].state = CONNECTION_LOOSE;
    EACH_TALLY (tally, core, connection)
        tally->further_tries++;
    start_timers(core, connection);
    dispatch_further_try(core, connection);
}

void client_retry(struct core *core, connection_id connection)
{
    agenda_cancel(&core->agenda, DUE_RETRY, connection);
    tries_request(core, connection)->retries++;
    send_further_try(core, connection);
}

void client_hedge(struct core *core, connection_id connection)
{
    if (!room_for_connection(core))
        return;
    tries_disarm(core, connection, DUE_BIT(DUE_HEDGE));
    if (!balancer_spend(core, state_balancer(core, connection))) {
        state_notice(core, (struct notice){.kind = NOTICE_NO_HEDGE, .connection = connection});
        return;
    }
    const connection_id hedge = tries_add_sibling(core, connection);
    struct try_record *tries = core->path->tries;
    tries[connection].request.hedged = true;
    tries[connection].partner = hedge;
    tries[hedge].partner = connection;
    tries[hedge].role = TRY_HEDGE;
    core->connections.records[hedge].cause = CAUSE_HEDGE;
    core->path->hedges++;
    send_further_try(core, hedge);
}

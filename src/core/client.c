#include "core/client.h"

#include "core/balancer.h"
#include "core/room.h"

struct identity client_identity(const struct core *core, connection_id connection)
{
    const struct connections *connections = &core->connections;
    const struct connection *record = &connections->records[connection];
    return (struct identity){
        .serial = record->serial,
        .id = connection_id_text(connections, connection),
        .user = connection_user(connections, connection),
        .object = object_name(connections, record->object),
        .generated = record->generated,
    };
}

static void set_age(struct core *core, connection_id connection)
{
    const micros due = core->connections.timings[connection].placed + core->settings.max_age;
    agenda_set(&core->agenda, DUE_AGE, connection, GREATER(due, core->now));
}

void clients_set_ages(struct core *core)
{
    agenda_cancel_all(&core->agenda, DUE_AGE);
    for (server_id server = 0; core->settings.max_age > 0 && server < core->pool.count; server++)
        for (connection_id connection = core->pool.servers[server].first;
             connection != NO_CONNECTION; connection = core->connections.records[connection].next)
            set_age(core, connection);
}

static void place(struct core *core, connection_id connection, server_id server)
{
    balancer_send(core, core->balancers, connection, server);
    if (core->settings.max_age > 0)
        set_age(core, connection);
}

static void take_off(struct core *core, connection_id connection)
{
    if (core->settings.max_age > 0)
        agenda_cancel(&core->agenda, DUE_AGE, connection);
    balancer_withdraw(core, connection);
}

static void announce_leaving(struct core *core, connection_id connection, enum departure departure)
{
    if (core->sink->leaving)
        core->sink->leaving(core->sink, core, connection, departure);
}

bool client_prepare(struct core *core, const struct arrival *arrival)
{
    return room_for_connection(core) &&
           (connections_reserve_names(&core->connections, arrival->id.text, arrival->user,
                                      arrival->object.text) ||
            OP_FAIL_MEMORY(core)) &&
           balancer_prepare(core, core->balancers) &&
           (arrival->duration == FOREVER || room_for_time(core));
}

void client_arrive(struct core *core, const struct arrival *arrival)
{
    struct connections *connections = &core->connections;
    const bool has_object = arrival->object.text.length > 0;
    object_id object =
        has_object ? connections_find_object(connections, &arrival->object) : NO_OBJECT;
    struct decision decision;
    decision.who = (struct identity){core->next_serial, arrival->id.text, arrival->user,
                                     arrival->object.text, arrival->generated};
    decision.cause = CAUSE_ARRIVAL;
    decision.balancer = 0;
    decision.from = NO_SERVER;
    balancer_decide(core, core->balancers, &decision, object);
    core->next_serial++;
    if (arrival->duration != FOREVER || arrival->generated)
        tally_offer(&core->tally, core->now, arrival->duration);
    if (decision.server == NO_SERVER) {
        core->tally.rejected++;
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
    core->tally.placed++;
    place(core, connection, decision.server);
}

void client_end(struct core *core, connection_id connection, enum departure departure,
                const struct key *id)
{
    const struct connection *record = &core->connections.records[connection];
    announce_leaving(core, connection, departure);
    if (record->state == CONNECTION_AWAY) {
        agenda_cancel(&core->agenda, DUE_RETURN, connection);
    } else {
        balancer_hear_of_end(core, core->balancers, connection, true);
        take_off(core, connection);
        balancer_vacated(core, core->balancers, record->server, 1);
    }
    if (state_is_timed(core) && record->serial >= core->tally.first_serial) {
        const struct timing *timing = &core->connections.timings[connection];
        tally_finish(&core->tally, core->now - timing->arrived, timing->waited);
    }
    core->tally.ended++;
    connections_remove(&core->connections, connection, id);
}

void client_throw_off(struct core *core, connection_id connection, enum cause cause)
{
    struct connection *record = &core->connections.records[connection];
    record->cause = (uint8_t)cause;
    announce_leaving(core, connection, DEPARTURE_EVICTED);
    take_off(core, connection);
    tally_eviction(&core->tally, ++record->evictions);
}

void client_lose(struct core *core, connection_id connection)
{
    core->tally.lost++;
    connections_remove(&core->connections, connection, NULL);
}

static void reconnect(struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    struct decision decision;
    decision.who = client_identity(core, connection);
    decision.cause = (enum cause)record->cause;
    decision.balancer = 0;
    decision.from = record->server;
    balancer_decide(core, core->balancers, &decision, record->object);
    if (decision.server == NO_SERVER) {
        client_lose(core, connection);
    } else {
        core->tally.rerouted++;
        place(core, connection, decision.server);
    }
}

void client_come_back(struct core *core, connection_id connection)
{
    const micros delay = sampler_draw(&core->reconnect_delays, &core->settings.reconnect, 1);
    if (delay == 0)
        reconnect(core, connection);
    else
        agenda_set(&core->agenda, DUE_RETURN, connection, LESSER(core->now + delay, MICROS_MAX));
}

bool client_reach_age(struct core *core, connection_id connection)
{
    if (!balancer_prepare(core, core->balancers))
        return false;
    client_throw_off(core, connection, CAUSE_AGE);
    balancer_vacated(core, core->balancers, core->connections.records[connection].server, 1);
    client_come_back(core, connection);
    return true;
}

bool client_return(struct core *core, connection_id connection)
{
    if (!balancer_prepare(core, core->balancers))
        return false;
    agenda_cancel(&core->agenda, DUE_RETURN, connection);
    reconnect(core, connection);
    return true;
}

/* Where a connection goes: on arrival, and again after an eviction. */
#include "core/internal.h"

#include "base/escape.h"
#include "base/memory.h"

#include <inttypes.h>

/* Fills in the server and the reason, and announces them. */
static void decide(struct core *core, struct decision *decision, object_id object)
{
    const struct pool *pool = &core->pool;
    const struct policy *policy = core->settings.policy;
    struct reason *reason = &decision->reason;
    reason->noted_count = 0;
    if (object != NO_OBJECT && core->connections.objects[object].pins > 0) {
        /* Not server_has_room: a draining server still takes what is pinned to it. */
        const server_id pinned = core->connections.objects[object].server;
        const bool fits = pool->servers[pinned].load < pool->servers[pinned].capacity;
        reason->rule = fits ? RULE_PIN : RULE_PIN_FULL;
        reason_note(reason, pinned);
        decision->server = fits ? pinned : NO_SERVER;
    } else if (pool->open.count == 0) {
        reason->rule = RULE_NO_ROOM;
        decision->server = NO_SERVER;
    } else {
        const struct choice choice = {pool, &core->settings, &core->policy, &decision->who};
        reason->rule = RULE_POLICY;
        decision->server = policy->pick(&choice, reason);
        if (pool->open.count == 1 && !policy->owner)
            reason->rule = RULE_ONLY_ROOM;
    }
    core->last_decided = decision->who.serial;
    if (core->sink->decided)
        core->sink->decided(core->sink, core, decision);
}

static void place(struct core *core, connection_id connection, server_id server)
{
    struct connection *records = core->connections.records;
    struct connection *record = &records[connection];
    struct server *host = &core->pool.servers[server];
    record->state = CONNECTION_WORKING;
    record->server = server;
    record->previous = host->last;
    record->next = NO_CONNECTION;
    *(host->last == NO_CONNECTION ? &host->first : &records[host->last].next) = connection;
    host->last = connection;

    record->holds_pin = core->settings.sticky && record->object != NO_OBJECT;
    if (record->holds_pin) {
        core->connections.objects[record->object].pins++;
        core->connections.objects[record->object].server = server;
        core->pinned++;
    }
    loads_set(core, server, host->load + 1);
    host->placed++;
    host->peak_load = GREATER(host->peak_load, host->load);
    core->active++;
    core->tally.peak_active = GREATER(core->tally.peak_active, core->active);
    if (core_uses_time(core))
        work_join(core, connection);
}

static void release_pin(struct core *core, struct connection *record)
{
    if (!record->holds_pin)
        return;
    record->holds_pin = false;
    core->connections.objects[record->object].pins--;
    core->pinned--;
}

/* Takes a connection off its server's list. The caller then calls `vacated`. */
static void take_off(struct core *core, connection_id connection)
{
    struct connection *records = core->connections.records;
    struct connection *record = &records[connection];
    struct server *host = &core->pool.servers[record->server];
    if (core_uses_time(core))
        work_leave(core, connection);
    *(record->previous == NO_CONNECTION ? &host->first : &records[record->previous].next) =
        record->next;
    *(record->next == NO_CONNECTION ? &host->last : &records[record->next].previous) =
        record->previous;
    release_pin(core, record);
    record->state = CONNECTION_AWAY;
    core->active--;
}

static void vacated(struct core *core, server_id server, uint32_t count)
{
    loads_set(core, server, core->pool.servers[server].load - count);
    if (core_uses_time(core))
        work_start_waiting(core, server);
}

static void announce_leaving(struct core *core, connection_id connection, enum departure departure)
{
    if (core->sink->leaving)
        core->sink->leaving(core->sink, core, connection, departure);
}

bool core_prepare_connect(struct core *core, const struct arrival *arrival, struct error *error)
{
    const bool timed = arrival->duration != FOREVER;
    if (timed && arrival->duration > MICROS_MAX - core->now)
        return FAIL(error, "it would end after the clock's limit of %" PRId64 " seconds",
                    MICROS_MAX / SECOND);
    if (!core_reserve_connection(core) ||
        !connections_reserve_names(&core->connections, arrival->id.text, arrival->user,
                                   arrival->object.text))
        return FAIL_MEMORY(error);
    /* Time comes last: unlike the rest, its start shows in STATS. */
    return core_prepare_policy(core, error) &&
           (!timed || work_reserve_time(core) || FAIL_MEMORY(error));
}

RARE static bool meet_duplicate(struct core *core, connection_id existing, struct text id,
                                struct error *error)
{
    const struct connection *record = &core->connections.records[existing];
    const bool away = record->state == CONNECTION_AWAY;
    if (core->settings.duplicate_id == DUPLICATE_ERROR && away)
        return FAIL_AT(error, id,
                       "%s is already active, and waiting to reconnect; DISCONNECT it first",
                       show(id).text);
    if (core->settings.duplicate_id == DUPLICATE_ERROR)
        return FAIL_AT(error, id,
                       "%s is already active, on server %" PRIu32
                       "; DISCONNECT it first, or see HELP duplicate-id",
                       show(id).text, core_number(core, record->server));
    if (core->settings.duplicate_id == DUPLICATE_REPEAT && !away && core->sink->decided) {
        const struct decision again = {.who = core_identity(core, existing),
                                       .cause = CAUSE_REPEAT,
                                       .from = NO_SERVER,
                                       .server = record->server};
        core->sink->decided(core->sink, core, &again);
    }
    return true;
}

bool core_connect(struct core *core, const struct arrival *arrival, struct error *error)
{
    struct connections *connections = &core->connections;
    if (arrival->id.text.length > 0) {
        const connection_id existing = connections_find(connections, &arrival->id);
        if (existing != NO_CONNECTION)
            return meet_duplicate(core, existing, arrival->id.text, error);
    }
    if (!core_prepare_connect(core, arrival, error))
        return false;

    const bool has_object = arrival->object.text.length > 0;
    object_id object =
        has_object ? connections_find_object(connections, &arrival->object) : NO_OBJECT;
    struct decision decision;
    decision.who = (struct identity){core->next_serial, arrival->id.text, arrival->user,
                                     arrival->object.text, arrival->generated};
    decision.cause = CAUSE_ARRIVAL;
    decision.from = NO_SERVER;
    decide(core, &decision, object);
    core->next_serial++;
    if (decision.server == NO_SERVER) {
        core->tally.rejected++;
        return true;
    }

    if (has_object && object == NO_OBJECT)
        object = connections_add_object(connections, &arrival->object);
    const connection_id connection =
        connections_add(connections, &arrival->id, arrival->user, object);
    connections->records[connection].serial = decision.who.serial;
    connections->records[connection].generated = arrival->generated;
    if (core_uses_time(core))
        connections->timings[connection] =
            (struct timing){.arrived = core->now, .work = arrival->duration};
    core->tally.placed++;
    place(core, connection, decision.server);
    if (core_uses_time(core))
        clock_settle(core);
    return true;
}

void routing_end(struct core *core, connection_id connection, enum departure departure,
                 const struct key *id)
{
    const struct connection *record = &core->connections.records[connection];
    announce_leaving(core, connection, departure);
    if (record->state == CONNECTION_AWAY) {
        timers_cancel(&core->returns, connection);
    } else {
        take_off(core, connection);
        vacated(core, record->server, 1);
    }
    if (core_uses_time(core) && record->serial >= core->tally.first_serial) {
        const struct timing *timing = &core->connections.timings[connection];
        tally_finish(&core->tally, core->now - timing->arrived, timing->waited);
    }
    core->tally.ended++;
    connections_remove(&core->connections, connection, id);
}

void core_disconnect(struct core *core, const struct key *id)
{
    const connection_id connection = connections_find(&core->connections, id);
    if (connection == NO_CONNECTION)
        return;
    routing_end(core, connection, DEPARTURE_DISCONNECTED, id);
    if (core_uses_time(core))
        clock_settle(core);
}

void routing_clear_pins(struct core *core)
{
    for (connection_id connection = 0; core->pinned > 0; connection++)
        release_pin(core, &core->connections.records[connection]);
}

void routing_reconnect(struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    struct decision decision;
    decision.who = core_identity(core, connection);
    decision.cause = (enum cause)record->cause;
    decision.from = record->server;
    decide(core, &decision, record->object);
    if (decision.server == NO_SERVER) {
        core->tally.lost++;
        connections_remove(&core->connections, connection, NULL);
    } else {
        core->tally.rerouted++;
        place(core, connection, decision.server);
    }
}

static void throw_off(struct core *core, connection_id connection, enum cause cause)
{
    struct connection *record = &core->connections.records[connection];
    record->cause = (uint8_t)cause;
    announce_leaving(core, connection, DEPARTURE_EVICTED);
    take_off(core, connection);
    tally_eviction(&core->tally, ++record->evictions);
}

static void reconnect_after_delay(struct core *core, connection_id connection)
{
    const micros delay = sampler_draw(&core->reconnect_delays, &core->settings.reconnect, 1);
    if (delay == 0)
        routing_reconnect(core, connection);
    else
        timers_set(&core->returns, connection, LESSER(core->now + delay, MICROS_MAX));
}

void routing_evict_aged(struct core *core, connection_id connection)
{
    throw_off(core, connection, CAUSE_AGE);
    vacated(core, core->connections.records[connection].server, 1);
    reconnect_after_delay(core, connection);
}

struct evictee {
    uint64_t start; /* the first bytes of its id, as a number that sorts as they do */
    struct text id;
    uint64_t serial;
    connection_id connection;
};

static struct evictee evictee_of(const struct connections *connections, connection_id connection)
{
    struct evictee evictee = {0, connection_id_text(connections, connection),
                              connections->records[connection].serial, connection};
    for (size_t i = 0; i < sizeof evictee.start; i++)
        evictee.start =
            evictee.start << 8 | (i < evictee.id.length ? (uint8_t)evictee.id.bytes[i] : 0);
    evictee.start = evictee.id.length > 0 ? evictee.start : UINT64_MAX;
    return evictee;
}

/* By id, bytewise; those without one come last, by serial number. */
static int compare_evictees(const void *left, const void *right)
{
    const struct evictee *a = left;
    const struct evictee *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->id.length > 0 && b->id.length > 0)
        return text_compare(a->id, b->id);
    if (a->id.length > 0 || b->id.length > 0)
        return a->id.length > 0 ? -1 : 1;
    return a->serial < b->serial ? -1 : 1;
}

bool routing_reserve_eviction(struct core *core, server_id first, uint32_t count,
                              struct error *error)
{
    size_t total = 0;
    for (server_id server = first; server < first + count; server++)
        total += core->pool.servers[server].load;
    if (!RESERVE(core->evictees, core->evictee_capacity, total))
        return FAIL_MEMORY(error);
    return total == 0 || core_prepare_policy(core, error);
}

/* Everything is evicted before anything is rerouted, so no pin to these servers is left. */
HOT_PATH void routing_evict_servers(struct core *core, server_id first, uint32_t count,
                                    enum cause cause)
{
    const struct connections *connections = &core->connections;
    size_t total = 0;
    for (server_id server = first; server < first + count; server++) {
        const struct server *host = &core->pool.servers[server];
        for (connection_id connection; (connection = host->first) != NO_CONNECTION;) {
            core->evictees[total++] = evictee_of(connections, connection);
            throw_off(core, connection, cause);
        }
        if (host->load > 0)
            vacated(core, server, host->load);
    }
    if (core->settings.reroute_order == REROUTE_BY_ID && total > 1)
        qsort(core->evictees, total, sizeof *core->evictees, compare_evictees);
    for (size_t i = 0; i < total; i++)
        reconnect_after_delay(core, core->evictees[i].connection);
}

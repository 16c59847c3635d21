/* A server's list is in order of arrival and service is first come
 * first served, so the working connections are the list's start and the waiting ones its rest. */
#include "core/server.h"

/* Until now the clock has stood at 0 and nothing has had a duration or had to wait. */
void servers_begin_time(struct core *core, struct time_tally *timed)
{
    core->tally.timed = timed;
    for (connection_id connection = 0; connection < core->connections.used; connection++)
        core->connections.timings[connection] = (struct timing){.work = FOREVER, .speed = 1};
    for (server_id server = 0; server < core->pool.count; server++) {
        const struct server *record = &core->pool.servers[server];
        core->pool.details[server].working = record->load;
        core->pool.details[server].placed_in_second = record->placed;
        timed->peak_rate = GREATER(timed->peak_rate, record->placed);
    }
}

/* The share of its slots in use; a server without any limit is simply busy or idle. */
static double busy_share(const struct core *core, server_id server)
{
    const uint32_t working = core->pool.details[server].working;
    const uint32_t slots = LESSER(core->settings.workers, core->pool.servers[server].capacity);
    if (slots == UNLIMITED || slots <= 1)
        return LESSER(working, 1U);
    return (double)LESSER(working, slots) / slots;
}

double server_busy_time(const struct core *core, server_id server)
{
    const struct server_detail *detail = &core->pool.details[server];
    return detail->busy + busy_share(core, server) * (double)(core->now - detail->busy_until);
}

void server_settle_busy(struct core *core, server_id server)
{
    core->pool.details[server].busy = server_busy_time(core, server);
    core->pool.details[server].busy_until = core->now;
}

/* At speed 1 the time does not pass through a double, which holds only 53 bits. */
static micros scaled(micros time, double factor)
{
    return factor == 1 ? time : micros_round((double)time * factor);
}

APART HOT_PATH static void start_waiting(struct core *core, server_id server)
{
    struct server_detail *detail = &core->pool.details[server];
    while (detail->first_waiting != NO_CONNECTION && detail->working < core->settings.workers) {
        const connection_id connection = detail->first_waiting;
        struct connection *record = &core->connections.records[connection];
        struct timing *timing = &core->connections.timings[connection];
        server_settle_busy(core, server);
        detail->working++;
        detail->first_waiting = record->next;
        record->state = CONNECTION_WORKING;
        timing->waited += core->now - timing->placed;
        timing->speed = detail->speed;
        if (timing->work != FOREVER) {
            const micros end = core->now + scaled(timing->work, 1 / detail->speed);
            agenda_set(&core->agenda, DUE_END, connection, LESSER(end, MICROS_MAX));
        }
    }
}

static void count_placement(struct core *core, struct server_detail *detail)
{
    const int64_t second = core->now / SECOND;
    detail->placed_in_second = detail->second == second ? detail->placed_in_second + 1 : 1;
    detail->second = second;
    core->tally.timed->peak_rate = GREATER(core->tally.timed->peak_rate, detail->placed_in_second);
}

APART HOT_PATH static void join(struct core *core, connection_id connection)
{
    struct connection *record = &core->connections.records[connection];
    struct server_detail *detail = &core->pool.details[record->server];
    record->state = CONNECTION_WAITING;
    core->connections.timings[connection].placed = core->now;
    if (detail->first_waiting == NO_CONNECTION)
        detail->first_waiting = connection;

    count_placement(core, detail);
    start_waiting(core, record->server);
}

APART HOT_PATH static void leave(struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    struct server_detail *detail = &core->pool.details[record->server];
    struct timing *timing = &core->connections.timings[connection];

    if (record->state == CONNECTION_WAITING) {
        timing->waited += core->now - timing->placed;
        if (detail->first_waiting == connection)
            detail->first_waiting = record->next;
        return;
    }
    server_settle_busy(core, record->server);
    detail->working--;
    if (timing->work != FOREVER) {
        timing->work =
            scaled(timers_due(&core->agenda.of[DUE_END], connection) - core->now, timing->speed);
        agenda_cancel(&core->agenda, DUE_END, connection);
    }
}

void server_accept(struct core *core, server_id server, connection_id connection)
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
    host->load++;
    host->placed++;
    host->peak_load = GREATER(host->peak_load, host->load);
    core->active++;
    core->tally.peak_active = GREATER(core->tally.peak_active, core->active);
    if (state_is_timed(core))
        join(core, connection);
    if (core->sink->joined)
        core->sink->joined(core->sink, core, connection);
}

void server_release(struct core *core, connection_id connection)
{
    struct connection *records = core->connections.records;
    struct connection *record = &records[connection];
    struct server *host = &core->pool.servers[record->server];
    if (state_is_timed(core))
        leave(core, connection);
    *(record->previous == NO_CONNECTION ? &host->first : &records[record->previous].next) =
        record->next;
    *(record->next == NO_CONNECTION ? &host->last : &records[record->next].previous) =
        record->previous;
    record->state = CONNECTION_AWAY;
    host->load--;
    core->active--;
}

void server_resume(struct core *core, server_id server)
{
    if (state_is_timed(core) && core->pool.details[server].first_waiting != NO_CONNECTION)
        start_waiting(core, server);
}

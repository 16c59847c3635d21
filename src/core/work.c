/* What happens on a server over time. Its list is in order of arrival and service is first come
 * first served, so the working connections are the list's start and the waiting ones its rest. */
#include "core/internal.h"

#include "base/memory.h"

/* Until now the clock has stood at 0 and nothing has had a duration or had to wait. */
static void begin_time(struct core *core, struct time_tally *timed)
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

bool work_reserve_time(struct core *core)
{
    if (core_uses_time(core))
        return true;
    const uint32_t room = core->connections.capacity;
    if (!pool_need_details(&core->pool) || !RESIZE(core->connections.timings, room) ||
        !timers_reserve(&core->ends, room) || !timers_reserve(&core->returns, room) ||
        !timers_reserve(&core->ages, room))
        return false;
    struct time_tally *timed = memory_new(1, sizeof *timed);
    if (timed)
        begin_time(core, timed);
    return timed != NULL;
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

double core_busy_time(const struct core *core, server_id server)
{
    const struct server_detail *detail = &core->pool.details[server];
    return detail->busy + busy_share(core, server) * (double)(core->now - detail->busy_until);
}

void work_settle_busy(struct core *core, server_id server)
{
    core->pool.details[server].busy = core_busy_time(core, server);
    core->pool.details[server].busy_until = core->now;
}

/* At speed 1 the time does not pass through a double, which holds only 53 bits. */
static micros scaled(micros time, double factor)
{
    return factor == 1 ? time : micros_round((double)time * factor);
}

HOT_PATH void work_start_waiting(struct core *core, server_id server)
{
    struct server_detail *detail = &core->pool.details[server];
    while (detail->first_waiting != NO_CONNECTION && detail->working < core->settings.workers) {
        const connection_id connection = detail->first_waiting;
        struct connection *record = &core->connections.records[connection];
        struct timing *timing = &core->connections.timings[connection];
        work_settle_busy(core, server);
        detail->working++;
        detail->first_waiting = record->next;
        record->state = CONNECTION_WORKING;
        timing->waited += core->now - timing->placed;
        timing->speed = detail->speed;
        if (timing->work != FOREVER) {
            const micros end = core->now + scaled(timing->work, 1 / detail->speed);
            timers_set(&core->ends, connection, LESSER(end, MICROS_MAX));
        }
    }
}

void work_set_age_timer(struct core *core, connection_id connection)
{
    const micros due = core->connections.timings[connection].placed + core->settings.max_age;
    timers_set(&core->ages, connection, GREATER(due, core->now));
}

static void count_placement(struct core *core, struct server_detail *detail)
{
    const int64_t second = core->now / SECOND;
    detail->placed_in_second = detail->second == second ? detail->placed_in_second + 1 : 1;
    detail->second = second;
    core->tally.timed->peak_rate = GREATER(core->tally.timed->peak_rate, detail->placed_in_second);
}

HOT_PATH void work_join(struct core *core, connection_id connection)
{
    struct connection *record = &core->connections.records[connection];
    struct server_detail *detail = &core->pool.details[record->server];
    record->state = CONNECTION_WAITING;
    core->connections.timings[connection].placed = core->now;
    if (detail->first_waiting == NO_CONNECTION)
        detail->first_waiting = connection;
    if (core->settings.max_age > 0)
        work_set_age_timer(core, connection);
    count_placement(core, detail);
    work_start_waiting(core, record->server);
}

HOT_PATH void work_leave(struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    struct server_detail *detail = &core->pool.details[record->server];
    struct timing *timing = &core->connections.timings[connection];
    if (core->settings.max_age > 0)
        timers_cancel(&core->ages, connection);
    if (record->state == CONNECTION_WAITING) {
        timing->waited += core->now - timing->placed;
        if (detail->first_waiting == connection)
            detail->first_waiting = record->next;
        return;
    }
    work_settle_busy(core, record->server);
    detail->working--;
    if (timing->work != FOREVER) {
        timing->work = scaled(timers_due(&core->ends, connection) - core->now, timing->speed);
        timers_cancel(&core->ends, connection);
    }
}

micros core_end_of(const struct core *core, connection_id connection)
{
    const bool running = core_uses_time(core) &&
                         core->connections.records[connection].state == CONNECTION_WORKING &&
                         core->connections.timings[connection].work != FOREVER;
    return running ? timers_due(&core->ends, connection) : FOREVER;
}

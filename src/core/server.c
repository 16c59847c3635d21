#include "core/server.h"

#include "core/state/sharing.h"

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

uint32_t server_workers(const struct core *core, server_id server)
{
    const uint32_t own = core->pool.details[server].workers;
    return own > 0 ? own : core->settings.workers;
}

static bool shares(const struct core *core)
{
    return core->settings.discipline == DISCIPLINE_SHARING;
}

/* How many times as long work takes; infinite on a hung server. */
static double stretch_of(const struct core *core, server_id server)
{
    const struct fault *fault = core->path ? &core->path->conditions[server].fault : NULL;
    return !fault                      ? 1
           : fault->kind == FAULT_HANG ? INFINITY
           : fault->kind == FAULT_SLOW ? fault->degree
                                       : 1;
}

/* NULL once it is warm. */
static const struct cold_start *cold_start_of(const struct core *core, server_id server)
{
    const struct cold_start *start = core->path ? &core->path->conditions[server].cold : NULL;
    return start && start->until > core->now ? start : NULL;
}

/* The time that a warm server would need for what this one does until `end`. */
static micros warm_time_until(const struct core *core, server_id server, micros end)
{
    const struct cold_start *start = cold_start_of(core, server);
    return start ? micros_round(warmth_passed(*start, core->now, end)) : end - core->now;
}

/* Under sharing, the rate at which each try advances. */
static double shared_rate(const struct core *core, server_id server)
{
    const double each =
        (double)server_workers(core, server) / GREATER(core->pool.details[server].working, 1U);
    return fmin(each, 1) / stretch_of(core, server);
}

bool server_is_occupied(const struct core *core, server_id server)
{
    return core->pool.details[server].working >= server_workers(core, server) && !shares(core);
}

bool server_refuses(const struct core *core, server_id server)
{
    return fault_refuses(core->path->conditions[server].fault.kind) ||
           (core->pool.details[server].waiting >= core->settings.server_queue &&
            server_is_occupied(core, server));
}

/* The share of its slots in use; a server without any limit is simply busy or idle. */
static double busy_share(const struct core *core, server_id server)
{
    const uint32_t working = core->pool.details[server].working;
    const uint32_t slots =
        LESSER(server_workers(core, server), core->pool.servers[server].capacity);
    if (slots == UNLIMITED || slots <= 1)
        return LESSER(working, 1U);
    return (double)LESSER(working, slots) / slots;
}

static double billed_so_far(const struct core *core, server_id server)
{
    const struct server_detail *detail = &core->pool.details[server];
    const bool is_billed =
        core->pool.servers[server].state == SERVER_UP || detail->boots || detail->working > 0;
    return detail->billed + (is_billed ? (double)(core->now - detail->billed_until) : 0);
}

void server_bill(struct core *core, server_id server)
{
    core->pool.details[server].billed = billed_so_far(core, server);
    core->pool.details[server].billed_until = core->now;
}

struct server_account server_account(const struct core *core, server_id server)
{
    const struct server_detail *detail = &core->pool.details[server];
    const double passed = (double)(core->now - detail->busy_until);
    struct server_account account = {.billed = billed_so_far(core, server),
                                     .busy = detail->busy + busy_share(core, server) * passed,
                                     .worked = detail->worked + detail->working * passed};
    if (!core->path)
        return account;
    const struct condition *condition = &core->path->conditions[server];
    const double rate = shares(core) ? shared_rate(core, server) : 0;
    const double each = condition->fault.kind == FAULT_HANG ? 0
                        : shares(core)                      ? rate * stretch_of(core, server)
                                                            : 1;
    account.worked = detail->worked + each * detail->working * passed;
    account.wasted = condition->wasted + each * condition->abandoned_working * passed;
    account.progress = condition->progress;
    if (rate > 0)
        account.progress += rate * warmth_passed(condition->cold, detail->busy_until, core->now);
    return account;
}

void server_settle(struct core *core, server_id server)
{
    struct server_detail *detail = &core->pool.details[server];
    if (detail->busy_until == core->now)
        return;
    const struct server_account account = server_account(core, server);
    detail->busy = account.busy;
    detail->worked = account.worked;
    detail->billed = account.billed;
    detail->busy_until = detail->billed_until = core->now;
    if (core->path) {
        core->path->conditions[server].wasted = account.wasted;
        core->path->conditions[server].progress = account.progress;
    }
}

/* At speed 1 the time does not pass through a double, which holds only 53 bits. */
static micros scaled(micros time, double factor)
{
    return factor == 1 ? time : micros_round((double)time * factor);
}

static void set_end(struct core *core, connection_id connection, micros after)
{
    agenda_set(&core->agenda, DUE_END, connection, LESSER(core->now + after, MICROS_MAX));
}

static void run_work(struct core *core, server_id server, connection_id connection)
{
    const struct timing *timing = &core->connections.timings[connection];
    const double stretch = stretch_of(core, server);
    if (timing->work == FOREVER)
        return;
    if (shares(core)) {
        sharing_add(core, server, connection);
    } else if (stretch < INFINITY) {
        const struct cold_start *start = cold_start_of(core, server);
        const micros warm = scaled(timing->work, stretch / timing->speed);
        set_end(core, connection,
                start ? micros_round(warmth_takes(*start, core->now, (double)warm)) : warm);
    }
}

static void pause_work(struct core *core, server_id server, connection_id connection)
{
    struct timing *timing = &core->connections.timings[connection];
    const double stretch = stretch_of(core, server);
    if (timing->work == FOREVER)
        return;
    if (shares(core)) {
        sharing_remove(core, server, connection);
    } else if (stretch < INFINITY) {
        timing->work =
            scaled(warm_time_until(core, server, timers_due(&core->agenda.of[DUE_END], connection)),
                   timing->speed / stretch);
        agenda_cancel(&core->agenda, DUE_END, connection);
    }
}

micros server_end_of(const struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    const bool runs = record->state == CONNECTION_WORKING &&
                      core->connections.timings[connection].work != FOREVER &&
                      stretch_of(core, record->server) < INFINITY;
    if (runs && shares(core))
        return sharing_end(core, connection, server_account(core, record->server).progress,
                           shared_rate(core, record->server));
    return runs || record->state == CONNECTION_ERRING
               ? timers_due(&core->agenda.of[DUE_END], connection)
               : FOREVER;
}

micros server_work_left(const struct core *core, connection_id connection)
{
    const server_id server = core->connections.records[connection].server;
    const double rate = shares(core) ? shared_rate(core, server) : 1 / stretch_of(core, server);
    return scaled(warm_time_until(core, server, server_end_of(core, connection)),
                  rate * core->connections.timings[connection].speed);
}

static void start(struct core *core, server_id server, connection_id connection)
{
    server_settle(core, server);
    core->pool.details[server].working++;
    if (state_is_waste(core, connection))
        core->path->conditions[server].abandoned_working++;
    core->connections.records[connection].state = CONNECTION_WORKING;
    core->connections.timings[connection].speed = core->pool.details[server].speed;
    run_work(core, server, connection);
}

static void stop(struct core *core, server_id server, connection_id connection)
{
    server_settle(core, server);
    core->pool.details[server].working--;
    if (state_is_waste(core, connection))
        core->path->conditions[server].abandoned_working--;
    pause_work(core, server, connection);
}

/* Between those two, either of which may be NO_CONNECTION. */
static void begin_waiting(struct core *core, server_id server, connection_id connection,
                          connection_id older, connection_id newer)
{
    struct server_detail *detail = &core->pool.details[server];
    struct timing *timings = core->connections.timings;
    core->connections.records[connection].state = CONNECTION_WAITING;
    timings[connection].waited -= core->now;
    timings[connection].older = older;
    timings[connection].newer = newer;
    *(older == NO_CONNECTION ? &detail->oldest_waiting : &timings[older].newer) = connection;
    *(newer == NO_CONNECTION ? &detail->newest_waiting : &timings[newer].older) = connection;
    detail->waiting += state_role(core, connection) != TRY_CHECK;
    core->waiting += state_role(core, connection) < TRY_ABANDONED;
}

static void end_waiting(struct core *core, server_id server, connection_id connection)
{
    struct server_detail *detail = &core->pool.details[server];
    struct timing *timings = core->connections.timings;
    struct timing *timing = &timings[connection];
    timing->waited += core->now;
    *(timing->older == NO_CONNECTION ? &detail->oldest_waiting : &timings[timing->older].newer) =
        timing->newer;
    *(timing->newer == NO_CONNECTION ? &detail->newest_waiting : &timings[timing->newer].older) =
        timing->older;
    detail->waiting -= state_role(core, connection) != TRY_CHECK;
    core->waiting -= state_role(core, connection) < TRY_ABANDONED;
}

static void announce_start(const struct core *core, connection_id connection)
{
    if (core->sink->started)
        core->sink->started(core->sink, core, connection);
}

APART HOT_PATH static void start_waiting(struct core *core, server_id server)
{
    const struct server_detail *detail = &core->pool.details[server];
    while (detail->oldest_waiting != NO_CONNECTION && !server_is_occupied(core, server)) {
        const connection_id next = core->settings.discipline == DISCIPLINE_LIFO
                                       ? detail->newest_waiting
                                       : detail->oldest_waiting;
        end_waiting(core, server, next);
        if (state_role(core, next) == TRY_CHECK) {
            core->connections.records[next].state = CONNECTION_WORKING;
            set_end(core, next, 0);
        } else {
            start(core, server, next);
            announce_start(core, next);
        }
    }
}

void server_resume(struct core *core, server_id server)
{
    if (!state_is_timed(core) ||
        (core->path && core->path->conditions[server].fault.kind == FAULT_CRASH))
        return;
    if (core->pool.details[server].oldest_waiting != NO_CONNECTION)
        start_waiting(core, server);
    if (shares(core)) {
        server_settle(core, server);
        sharing_set_timer(core, server, shared_rate(core, server));
    }
}

static void count_placement(struct core *core, struct server_detail *detail)
{
    const int64_t second = core->now / SECOND;
    detail->placed_in_second = detail->second == second ? detail->placed_in_second + 1 : 1;
    detail->second = second;
    core->tally.timed->peak_rate = GREATER(core->tally.timed->peak_rate, detail->placed_in_second);
}

APART HOT_PATH static void join(struct core *core, server_id server, connection_id connection)
{
    struct server_detail *detail = &core->pool.details[server];
    const struct fault *fault = core->path ? &core->path->conditions[server].fault : NULL;
    count_placement(core, detail);
    if (fault && fault->kind == FAULT_ERRORS && !core->path->tries[connection].is_foreign &&
        random_unit(&core->streams.errors) < fault->degree) {
        core->connections.records[connection].state = CONNECTION_ERRING;
        core->path->tries[connection].status =
            (uint16_t)(fault->status > 0 ? fault->status : USUAL_STATUS);
        set_end(core, connection, fault->after);
    } else if (server_is_occupied(core, server)) {
        begin_waiting(core, server, connection, detail->newest_waiting, NO_CONNECTION);
    } else {
        start(core, server, connection);
        if (shares(core))
            sharing_set_timer(core, server, shared_rate(core, server));
    }
}

APART HOT_PATH static void leave(struct core *core, server_id server, connection_id connection)
{
    const enum connection_state state = core->connections.records[connection].state;
    if (state == CONNECTION_WORKING)
        stop(core, server, connection);
    else if (state == CONNECTION_WAITING)
        end_waiting(core, server, connection);
    else
        agenda_cancel(&core->agenda, DUE_END, connection);
}

bool server_accept(struct core *core, server_id server, connection_id connection)
{
    struct connection *records = core->connections.records;
    struct connection *record = &records[connection];
    struct server *host = &core->pool.servers[server];
    record->server = server;
    if (state_is_timed(core)) {
        core->connections.timings[connection].placed = core->now;
        if (core->path && server_refuses(core, server)) {
            core->path->conditions[server].refused += !core->path->tries[connection].is_foreign;
            return false;
        }
        join(core, server, connection);
    } else {
        record->state = CONNECTION_WORKING;
    }
    record->previous = host->last;
    record->next = NO_CONNECTION;
    *(host->last == NO_CONNECTION ? &host->first : &records[host->last].next) = connection;
    host->last = connection;
    host->load++;
    host->placed += state_role(core, connection) != TRY_ABANDONED;
    host->peak_load = GREATER(host->peak_load, host->load);
    core->tally.peak_load = GREATER(core->tally.peak_load, host->load);
    core->active++;
    core->tally.peak_active = GREATER(core->tally.peak_active, core->active);
    if (core->sink->joined)
        core->sink->joined(core->sink, core, connection);
    return true;
}

void server_release(struct core *core, connection_id connection)
{
    struct connection *records = core->connections.records;
    struct connection *record = &records[connection];
    struct server *host = &core->pool.servers[record->server];
    if (state_is_timed(core))
        leave(core, record->server, connection);
    *(record->previous == NO_CONNECTION ? &host->first : &records[record->previous].next) =
        record->next;
    *(record->next == NO_CONNECTION ? &host->last : &records[record->next].previous) =
        record->previous;
    record->state = CONNECTION_LOOSE;
    host->load--;
    core->active--;
}

void server_halt(struct core *core, server_id server)
{
    const struct connection *records = core->connections.records;
    for (connection_id at = core->pool.servers[server].last; at != NO_CONNECTION;
         at = records[at].previous) {
        if (records[at].state == CONNECTION_WORKING) {
            stop(core, server, at);
            begin_waiting(core, server, at, NO_CONNECTION,
                          core->pool.details[server].oldest_waiting);
        }
    }
}

static void each_working(struct core *core, server_id server,
                         void (*act)(struct core *, server_id, connection_id))
{
    const struct connection *records = core->connections.records;
    for (connection_id at = core->pool.servers[server].first; at != NO_CONNECTION;
         at = records[at].next)
        if (records[at].state == CONNECTION_WORKING)
            act(core, server, at);
    core->effort.steps += core->pool.servers[server].load;
}

void server_set_fault(struct core *core, server_id server, const struct fault *fault)
{
    struct condition *condition = &core->path->conditions[server];
    const bool retimes = !shares(core) && (stretch_of(core, server) != 1 ||
                                           fault->kind == FAULT_HANG || fault->kind == FAULT_SLOW);
    server_settle(core, server);
    if (retimes)
        each_working(core, server, pause_work);
    condition->fault = *fault;
    condition->fault_since = core->now;
    if (retimes)
        each_working(core, server, run_work);
    server_resume(core, server);
}

void server_start_cold(struct core *core, server_id server)
{
    if (core->settings.cold_start == 0)
        return;
    server_settle(core, server);
    each_working(core, server, pause_work);
    core->path->conditions[server].cold =
        (struct cold_start){core->now, core->now + core->settings.cold_start};
    each_working(core, server, run_work);
    server_resume(core, server);
}

void server_waste(struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    server_settle(core, record->server);
    core->path->conditions[record->server].abandoned_working += record->state == CONNECTION_WORKING;
    core->waiting -= record->state == CONNECTION_WAITING;
    core->path->tries[connection].role = TRY_ABANDONED;
}

void server_add_check(struct core *core, server_id server, connection_id check)
{
    core->connections.records[check].server = server;
    begin_waiting(core, server, check, core->pool.details[server].newest_waiting, NO_CONNECTION);
}

void server_remove_check(struct core *core, connection_id check)
{
    const struct connection *record = &core->connections.records[check];
    if (record->state == CONNECTION_WAITING)
        end_waiting(core, record->server, check);
    else
        agenda_cancel(&core->agenda, DUE_END, check);
}

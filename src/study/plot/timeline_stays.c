#include "study/plot/timeline_stays.h"

#include "base/escape.h"
#include "base/memory.h"

#include <stdio.h>

struct stay_follower {
    struct sink sink;
    struct stays *stays;
    micros steps;         /* the clock, where the real one stands still */
    uint64_t next_serial; /* of the first request that has not been counted */
    size_t open;          /* stays */
    bool failed;
};

static struct stay_follower *follower_of(struct sink *sink)
{
    return CONTAINER_OF(sink, struct stay_follower, sink);
}

static micros time_of(const struct stay_follower *follower, const struct core *core)
{
    const struct stays *stays = follower->stays;
    return GREATER(stays->timed ? core_now(core) : follower->steps, stays->period.since);
}

static double x_of(const struct stay_follower *follower, const struct core *core)
{
    return micros_to_seconds(time_of(follower, core));
}

static int compare_serials(const void *a, const void *b)
{
    const uint64_t first = *(const uint64_t *)a;
    const uint64_t second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

/* NULL unless that request is followed. */
static struct followed *find_request(const struct stay_follower *follower, const struct core *core,
                                     uint64_t serial)
{
    const struct stays *stays = follower->stays;
    _Static_assert(offsetof(struct followed, serial) == 0, "a request compares as its serial");
    return time_of(follower, core) > stays->period.until
               ? NULL
               : bsearch(&serial, stays->requests, stays->request_count, sizeof *stays->requests,
                         compare_serials);
}

static void count_request(struct stay_follower *follower, uint64_t serial, micros now)
{
    struct stays *stays = follower->stays;
    if (stays->total++ < STAYS_MAX_REQUESTS)
        stays->requests[stays->request_count++] =
            (struct followed){.serial = serial, .first_seen = now};
}

/* NULL if it is not followed, or there is no room. */
static struct stay *open_stay(struct stay_follower *follower, const struct core *core,
                              const struct identity *who, enum cause cause, enum whereabouts where)
{
    struct stays *stays = follower->stays;
    struct followed *request = find_request(follower, core, who->serial);
    if (!request)
        return NULL;
    if (stays->count == STAYS_MAX) {
        stays->cut_short = true;
        stays->period.until = time_of(follower, core);
    }
    follower->failed = follower->failed || !RESERVE(stays->each, stays->capacity, stays->count + 1);
    if (stays->cut_short || follower->failed)
        return NULL;
    if (who->id.length > 0 && request->id[0] == '\0') {
        const struct shown id = show(who->id);
        const int kept = (int)display_prefix(text_of(id.text), sizeof request->id / 2).length;
        snprintf(request->id, sizeof request->id, "%.*s%s", kept, id.text,
                 id.text[kept] ? "..." : "");
    }
    struct stay *stay = &stays->each[stays->count++];
    *stay = (struct stay){.request = (uint32_t)(request - stays->requests),
                          .where = where,
                          .server = NO_SERVER,
                          .connection = NO_CONNECTION,
                          .earlier_tries = who->earlier_tries,
                          .is_hedge = cause == CAUSE_HEDGE,
                          .start = time_of(follower, core),
                          .served = FOREVER,
                          .abandoned = FOREVER,
                          .end = FOREVER,
                          .next_open = request->first_open};
    request->first_open = (uint32_t)stays->count;
    follower->open++;
    return stay;
}

/* `stay` may be NULL. An ending that it has been given stands. */
static void close_stay(struct stay_follower *follower, const struct core *core, struct stay *stay,
                       enum sign ending)
{
    if (!stay)
        return;
    struct stays *stays = follower->stays;
    uint32_t *link = &stays->requests[stay->request].first_open;
    while (&stays->each[*link - 1] != stay)
        link = &stays->each[*link - 1].next_open;
    *link = stay->next_open;
    stay->end = time_of(follower, core);
    stay->ending = stay->ending ? stay->ending : ending;
    follower->open--;
}

#define ANY_TRY UINT32_MAX

/* The open stay of a request there: on a server by its connection, and elsewhere by its try. */
static struct stay *find_stay(const struct stay_follower *follower, const struct core *core,
                              uint64_t serial, enum whereabouts where, uint32_t key)
{
    const struct followed *request = find_request(follower, core, serial);
    for (uint32_t at = request ? request->first_open : 0; at > 0;) {
        struct stay *stay = &follower->stays->each[at - 1];
        if (stay->where == where &&
            (key == ANY_TRY ||
             key == (where == ON_SERVER ? stay->connection : stay->earlier_tries)))
            return stay;
        at = stay->next_open;
    }
    return NULL;
}

static struct stay *stay_on_server(const struct stay_follower *follower, const struct core *core,
                                   connection_id connection)
{
    return find_stay(follower, core, core_connection(core, connection).who.serial, ON_SERVER,
                     connection);
}

static enum whereabouts whereabouts_of(enum connection_state state)
{
    if (connection_is_on_server(state))
        return ON_SERVER;
    return state == CONNECTION_QUEUED ? AT_BALANCER : WITH_CLIENT;
}

static void open_as_it_is(struct stay_follower *follower, const struct core *core,
                          connection_id connection)
{
    const struct connection_facts facts = core_connection(core, connection);
    const enum whereabouts where = whereabouts_of(facts.state);
    struct stay *stay = open_stay(follower, core, &facts.who, facts.cause, where);
    if (!stay || where != ON_SERVER)
        return;
    stay->server = facts.server;
    stay->connection = connection;
    stay->served = facts.state == CONNECTION_WAITING ? FOREVER : stay->start;
    stay->abandoned = facts.abandoned ? stay->start : FOREVER;
}

/* Lists the tries that last into the period, where `tries` is not NULL, and counts them. */
static size_t list_tries(const struct core *core, micros since, connection_id *tries)
{
    size_t count = 0;
    for (server_id server = 0; server < core_servers(core); server++) {
        for (connection_id at = core_first_on(core, server); at != NO_CONNECTION;
             at = core_next_on(core, at)) {
            if (tries)
                tries[count] = at;
            count += core_connection(core, at).end > since;
        }
    }
    for (connection_id at = core_live_from(core, 0); at != NO_CONNECTION;
         at = core_live_from(core, at + 1)) {
        if (tries)
            tries[count] = at;
        count += !connection_is_on_server(core_connection(core, at).state);
    }
    return count;
}

/* The period begins with what is under way. */
static void begin(struct stay_follower *follower, const struct core *core)
{
    struct stays *stays = follower->stays;
    const size_t count = list_tries(core, stays->period.since, NULL);
    connection_id *tries = memory_new(count + 1, sizeof *tries);
    uint64_t *serials = memory_new(count, sizeof *serials);
    incidents_begin(&stays->incidents, core, x_of(follower, core));
    follower->next_serial = core_census(core).requests;
    if (tries && serials) {
        list_tries(core, stays->period.since, tries);
        for (size_t i = 0; i < count; i++)
            serials[i] = core_connection(core, tries[i]).who.serial;
        qsort(serials, count, sizeof *serials, compare_serials);
        for (size_t i = 0; i < count; i++)
            if (i == 0 || serials[i] != serials[i - 1])
                count_request(follower, serials[i], stays->period.since);
        for (size_t i = 0; i < count; i++)
            open_as_it_is(follower, core, tries[i]);
    } else {
        follower->failed = true;
    }
    free(tries);
    free(serials);
}

static void on_clock_moving(struct sink *sink, const struct core *core, micros to)
{
    struct stay_follower *follower = follower_of(sink);
    if (!follower->stays->incidents.begun && to >= follower->stays->period.since)
        begin(follower, core);
}

/* A try comes before a balancer. */
static struct stay_follower *receive(struct sink *sink, const struct core *core,
                                     const struct decision *decision)
{
    struct stay_follower *follower = follower_of(sink);
    const micros now = time_of(follower, core);
    const uint64_t serial = decision->who.serial;
    if (follower->stays->incidents.begun && serial >= follower->next_serial &&
        now <= follower->stays->period.until) {
        follower->next_serial = serial + 1;
        count_request(follower, serial, now);
    }
    if (decision->cause != CAUSE_HEDGE)
        close_stay(follower, core, find_stay(follower, core, serial, WITH_CLIENT, ANY_TRY),
                   SIGN_NONE);
    return follower;
}

static void on_queued(struct sink *sink, const struct core *core, const struct decision *decision)
{
    open_stay(receive(sink, core, decision), core, &decision->who, decision->cause, AT_BALANCER);
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    if (decision->cause == CAUSE_REPEAT)
        return;
    struct stay_follower *follower = receive(sink, core, decision);
    const struct identity *who = &decision->who;
    if (decision->server == NO_SERVER)
        close_stay(follower, core, open_stay(follower, core, who, decision->cause, AT_BALANCER),
                   SIGN_REJECTED);
    else if (decision->reason.rule == RULE_QUEUE)
        close_stay(follower, core,
                   find_stay(follower, core, who->serial, AT_BALANCER, who->earlier_tries),
                   SIGN_NONE);
}

static void on_joined(struct sink *sink, const struct core *core, connection_id connection)
{
    open_as_it_is(follower_of(sink), core, connection);
}

static void on_started(struct sink *sink, const struct core *core, connection_id connection)
{
    struct stay *stay = stay_on_server(follower_of(sink), core, connection);
    if (stay && stay->served == FOREVER)
        stay->served = time_of(follower_of(sink), core);
}

static void on_failed(struct sink *sink, const struct core *core, const struct failure *failure)
{
    static const enum sign signs[] = {[OUTCOME_REJECTION] = SIGN_DROPPED,
                                      [OUTCOME_REFUSAL] = SIGN_REFUSED,
                                      [OUTCOME_ERROR] = SIGN_ERROR,
                                      [OUTCOME_TIMEOUT] = SIGN_TIMED_OUT};
    struct stay_follower *follower = follower_of(sink);
    const struct identity *who = &failure->who;
    const enum sign sign = signs[failure->outcome];
    if (failure->outcome == OUTCOME_REFUSAL) {
        struct stay *stay = open_stay(follower, core, who, failure->cause, ON_SERVER);
        if (stay)
            stay->server = failure->server;
        close_stay(follower, core, stay, sign);
    } else if (connection_is_on_server(failure->state)) {
        struct stay *stay = stay_on_server(follower, core, failure->connection);
        if (stay)
            stay->ending = sign;
    } else if (failure->state != CONNECTION_LOOSE) {
        close_stay(follower, core,
                   failure->state == CONNECTION_QUEUED
                       ? find_stay(follower, core, who->serial, AT_BALANCER, who->earlier_tries)
                       : find_stay(follower, core, who->serial, WITH_CLIENT, ANY_TRY),
                   sign);
    }
    if (failure->sequel == SEQUEL_RETRIES && failure->backoff > 0)
        open_stay(follower, core, who, CAUSE_RETRY, WITH_CLIENT);
}

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    struct stay_follower *follower = follower_of(sink);
    const struct connection_facts facts = core_connection(core, connection);
    const bool dropped = departure == DEPARTURE_UNWANTED && facts.end != core_now(core);
    const enum sign ending = dropped ? SIGN_DROPPED : SIGN_NONE;
    close_stay(follower, core, stay_on_server(follower, core, connection),
               departure == DEPARTURE_EVICTED ? SIGN_EVICTED : ending);
    if (departure == DEPARTURE_EVICTED)
        open_stay(follower, core, &facts.who, facts.cause, WITH_CLIENT);
    /* A success ends the other try without a word, if that is on no server. */
    for (enum whereabouts where = 0; departure_is_success(departure) && where < ON_SERVER; where++)
        for (struct stay *stay;
             (stay = find_stay(follower, core, facts.who.serial, where, ANY_TRY));)
            close_stay(follower, core, stay, SIGN_DROPPED);
}

static void on_noticed(struct sink *sink, const struct core *core, const struct notice *notice)
{
    struct stay_follower *follower = follower_of(sink);
    incidents_hear_notice(&follower->stays->incidents, core, notice, x_of(follower, core));
    struct stay *stay = notice->kind == NOTICE_ABANDONED
                            ? stay_on_server(follower, core, notice->connection)
                            : NULL;
    if (stay) {
        stay->abandoned = time_of(follower, core);
        stay->parting = stay->ending;
        stay->ending = SIGN_NONE;
    }
}

static void on_pool_changing(struct sink *sink, const struct core *core,
                             const struct pool_change *change)
{
    struct stay_follower *follower = follower_of(sink);
    incidents_hear_change(&follower->stays->incidents, core, change, x_of(follower, core));
}

static void on_firing(struct sink *sink, const struct core *core, const struct scheduled *scheduled)
{
    struct stay_follower *follower = follower_of(sink);
    incidents_hear_firing(&follower->stays->incidents, core, scheduled, x_of(follower, core));
}

static void visit(struct sink *sink, const struct simulation *simulation, const struct entry *entry)
{
    struct stay_follower *follower = follower_of(sink);
    struct stays *stays = follower->stays;
    if (!entry)
        return;
    if (!stays->timed && entry_is_step(entry))
        follower->steps += SECOND;
    on_clock_moving(sink, simulation->core, follower->steps);
    incidents_hear_entry(&stays->incidents, simulation->core, entry,
                         x_of(follower, simulation->core));
}

static bool has_durations(struct text entries)
{
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; (entry = entry_read(&reader));)
        if (entry->kind == ENTRY_CONNECT
                ? entry->connect.duration != FOREVER
                : entry->kind == ENTRY_REQUEST || entry_acts_now(entry, ENTRY_TRAFFIC) ||
                      entry->kind == ENTRY_TRACE)
            return true;
    return false;
}

/* The core's run-out ends with the last request, but abandoned work goes on. Health checks never
 * run out, so only so many further events are waited for. */
static bool run_out(struct stay_follower *follower, struct core *core, struct progress *progress,
                    struct error *error)
{
    enum { MOST_EVENTS = 1000000 };
    const micros until = follower->stays->period.until;
    core_listen(core, &follower->sink);
    if (core_now(core) <= until && !core_run_out(core, progress, error))
        return false;
    for (uint32_t events = 0; events < MOST_EVENTS && follower->open > 0; events++) {
        const micros next = core_next_due(core);
        if (core_census(core).abandoned == 0 || next > LESSER(until, MICROS_MAX))
            break;
        if (!core_advance(core, next, progress, error))
            return false;
    }
    return true;
}

bool stays_record(struct stays *stays, const struct core *live, const struct replay *scenario,
                  struct period period, struct error *error)
{
    if (period.since < 0)
        period.since = period.until > core_tally(live)->since ? core_tally(live)->since : 0;
    *stays = (struct stays){.timed = core_now(live) > 0 || has_durations(scenario->entries),
                            .period = period,
                            .requests = memory_new(STAYS_MAX_REQUESTS, sizeof *stays->requests),
                            .incidents.with_downs = true};
    struct stay_follower follower = {.sink = {.decided = on_decided,
                                              .queued = on_queued,
                                              .started = on_started,
                                              .failed = on_failed,
                                              .noticed = on_noticed,
                                              .firing = on_firing,
                                              .joined = on_joined,
                                              .leaving = on_leaving,
                                              .pool_changing = on_pool_changing,
                                              .clock_moving = on_clock_moving},
                                     .stays = stays};
    struct replay replay = *scenario;
    struct simulation simulation;
    replay.sink = &follower.sink;
    replay.visit = visit;
    if (!stays->requests)
        return FAIL_MEMORY(error);
    if (!replay_run(&replay, &simulation, error))
        return false;
    stays->now = stays->timed ? core_now(live) : follower.steps;
    const bool ran = !stays->timed || !core_uses_time(simulation.core) ||
                     run_out(&follower, simulation.core, scenario->progress, error);
    simulation_free(&simulation);
    return ran && (!(follower.failed || stays->incidents.failed) || FAIL_MEMORY(error));
}

void stays_free(struct stays *stays)
{
    free(stays->requests);
    free(stays->each);
    incidents_free(&stays->incidents);
    *stays = (struct stays){0};
}

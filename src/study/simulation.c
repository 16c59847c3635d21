#include "study/simulation.h"

#include <inttypes.h>
#include <math.h>

enum { REQUESTS_PER_REPORT = 1024 };

bool simulation_start(struct simulation *simulation, const struct start *start, uint32_t run,
                      uint64_t hash_seed, struct error *error)
{
    *simulation = (struct simulation){.streams = traffic_streams_start(start->settings.seed, run),
                                      .own = start->own};
    return core_init(&simulation->core, &start->settings, &start->plan, run, hash_seed, error);
}

bool simulation_copy(struct simulation *copy, const struct simulation *simulation,
                     struct error *error)
{
    *copy = *simulation;
    copy->schedule = (struct schedule){0};
    if (!core_copy(&copy->core, &simulation->core, error))
        return false;
    if (schedule_copy(&copy->schedule, &simulation->schedule))
        return true;
    simulation_free(copy);
    return FAIL_MEMORY(error);
}

void simulation_free(struct simulation *simulation)
{
    core_free(&simulation->core);
    schedule_free(&simulation->schedule);
}

bool pool_change_lasts(const struct pool_change *change, const struct settings *settings)
{
    return change->action != POOL_SHUTDOWN || settings->shutdown == SHUTDOWN_PERMANENT;
}

static void disturb(struct simulation *simulation)
{
    if (simulation->purity == PURITY_ONE_STREAM)
        simulation->purity = PURITY_MIXED;
}

APART static bool change_pool(struct simulation *simulation, const struct pool_change *change,
                              struct error *error)
{
    if (!core_change_pool(&simulation->core, change, error))
        return false;
    simulation->pool_changes += pool_change_lasts(change, &simulation->core.settings);
    disturb(simulation);
    return true;
}

static bool fail_clock_limit(struct error *error)
{
    return FAIL(error, "that is past the clock's limit of %" PRId64 " seconds",
                MICROS_MAX / SECOND);
}

static bool check_time(const struct simulation *simulation, micros time, struct error *error)
{
    if (time < simulation->core.now)
        return FAIL(error, "time cannot go back: the clock is at %s, past %s; RESET starts it over",
                    micros_text(simulation->core.now).text, micros_text(time).text);
    return time <= MICROS_MAX || fail_clock_limit(error);
}

/* Moves the clock, and makes each scheduled change on the way. */
static bool advance(struct simulation *simulation, micros until, struct progress *progress,
                    struct error *error)
{
    const struct origin origin = simulation->origin;
    while (schedule_next(&simulation->schedule) <= until) {
        const struct scheduled next = schedule_take(&simulation->schedule);
        if (!core_advance(&simulation->core, next.due, progress, error) ||
            !progress_report(progress, -1, error))
            return false;
        simulation->origin = next.origin;
        simulation->on_schedule = true;
        const bool applied = change_pool(simulation, &next.change, error);
        simulation->on_schedule = false;
        simulation->origin = origin;
        if (!applied && error->kind != ERROR_INPUT)
            return false;
        simulation->skipped += !applied;
    }
    return core_advance(&simulation->core, until, progress, error);
}

static void count_offered(struct simulation *simulation, micros duration)
{
    struct offered *offered = &simulation->offered;
    if (offered->count++ == 0)
        offered->first_arrival = simulation->core.now;
    offered->last_arrival = simulation->core.now;
    offered->work += duration == FOREVER ? INFINITY : (double)duration;
}

static bool arrive(struct simulation *simulation, micros time, const struct arrival *arrival,
                   struct progress *progress, struct error *error)
{
    if (!check_time(simulation, time, error))
        return false;
    if (arrival->duration != FOREVER && arrival->duration > MICROS_MAX - time)
        return fail_clock_limit(error);
    if (!core_prepare_connect(&simulation->core, arrival, error) ||
        !advance(simulation, time, progress, error) ||
        !core_connect(&simulation->core, arrival, error))
        return false;
    count_offered(simulation, arrival->duration);
    return true;
}

APART HOT_PATH static bool arrive_timed(struct simulation *simulation, micros time, micros duration,
                                        struct text object, bool generated,
                                        struct progress *progress, struct error *error)
{
    struct arrival arrival = {.duration = duration, .generated = generated};
    if (object.length > 0)
        arrival.object = connections_key(&simulation->core.connections, object);
    return arrive(simulation, time, &arrival, progress, error);
}

static void note_stream(struct simulation *simulation, const struct traffic *traffic)
{
    struct traffic stream = *traffic;
    stream.rate = stream.rate > 0 && simulation->rate > 0 ? simulation->rate : stream.rate;
    const struct traffic *before = &simulation->stream;
    const bool same = stream.rate == before->rate && stream.objects == before->objects &&
                      distribution_equal(&stream.gap, &before->gap) &&
                      distribution_equal(&stream.duration, &before->duration);
    if (simulation->purity == PURITY_NO_REQUESTS)
        simulation->purity = PURITY_ONE_STREAM;
    else if (!same || simulation->stream_paused)
        simulation->purity = PURITY_MIXED;
    simulation->stream = stream;
    simulation->has_generated = true;
}

APART HOT_PATH static bool run_traffic(struct simulation *simulation, const struct traffic *traffic,
                                       struct progress *progress, struct error *error)
{
    const micros start = simulation->core.now;
    struct generator generator;
    if (!check_time(simulation, start + traffic->span, error) ||
        !generator_start(&generator, traffic, simulation->rate, &simulation->streams, error))
        return false;
    note_stream(simulation, traffic);
    bool going = true;
    for (uint64_t made = 0; going && (traffic->count == 0 || made < traffic->count); made++) {
        const micros time = simulation->core.now + generator_gap(&generator);
        if (traffic->count == 0 && time > start + traffic->span)
            break;
        const micros duration = generator_duration(&generator);
        going = arrive_timed(simulation, time, duration, generator_object(&generator), true,
                             progress, error);
        if (going && made % REQUESTS_PER_REPORT == 0)
            going =
                progress_report(progress,
                                traffic->count > 0 ? (double)made / (double)traffic->count
                                                   : (double)(time - start) / (double)traffic->span,
                                error);
    }
    generator_free(&generator);
    return going;
}

APART static bool run_trace(struct simulation *simulation, const struct trace *trace, double faster,
                            struct progress *progress, struct error *error)
{
    const micros start = simulation->core.now;
    const micros span = trace->requests[trace->count - 1].start;
    if (simulation->rate > 0 && span > 0)
        faster = simulation->rate * micros_to_seconds(span) / (double)trace->count;
    simulation->purity = PURITY_MIXED;
    simulation->stream = (struct traffic){0};
    simulation->has_generated = true;
    for (size_t i = 0; i < trace->count; i++) {
        const struct trace_request *request = &trace->requests[i];
        const micros offset =
            faster == 1 ? request->start : micros_round((double)request->start / faster);
        const struct text object =
            request->object == TRACE_NO_OBJECT ? TEXT("") : trace_object(trace, request->object);
        if (!arrive_timed(simulation, start + offset, request->duration, object, true, progress,
                          error) ||
            (i % REQUESTS_PER_REPORT == 0 &&
             !progress_report(progress, (double)i / (double)trace->count, error)))
            return false;
    }
    return true;
}

static micros time_of(const struct simulation *simulation, struct moment moment)
{
    return moment.time + (moment.from_now ? simulation->core.now : 0);
}

/* Lets what is due at this very moment happen. */
static bool catch_up(struct simulation *simulation, struct progress *progress, struct error *error)
{
    const struct core *core = &simulation->core;
    const bool due =
        schedule_next(&simulation->schedule) == core->now || timers_next(&core->ages) == core->now;
    return !due || advance(simulation, core->now, progress, error);
}

APART static bool run_scheduling(struct simulation *simulation, const struct entry *entry,
                                 struct progress *progress, struct error *error)
{
    struct schedule *schedule = &simulation->schedule;
    const micros time =
        time_of(simulation, entry->kind == ENTRY_AT ? entry->pool.at : entry->rollout->at);
    if (!check_time(simulation, time, error))
        return false;
    const bool added =
        entry->kind == ENTRY_AT
            ? schedule_add(schedule, time, &entry->pool.change, entry->origin, error)
            : schedule_add_rollout(schedule, entry->rollout, time, simulation->core.pool.count,
                                   entry->origin, error);
    return added && catch_up(simulation, progress, error);
}

APART static bool run_set(struct simulation *simulation, const struct setting_change *change,
                          struct progress *progress, struct error *error)
{
    if (!core_change_settings(&simulation->core, change, error))
        return false;
    settings_apply(&simulation->own.settings, change);
    simulation->own.rules_named = simulation->own.rules_named || change->picks_rules;
    if (change->given.has[SETTING_SEED])
        simulation->streams = traffic_streams_start(change->values.seed, simulation->core.run);
    const struct setting_set idle = {{[SETTING_SEED] = true, [SETTING_FIRST_SERVER] = true}};
    if (settings_any(settings_without(change->given, idle)))
        disturb(simulation);
    return catch_up(simulation, progress, error);
}

static bool advance_is_long(const struct simulation *simulation, micros until)
{
    const struct core *core = &simulation->core;
    return timers_many_due(&simulation->schedule.timers, until) ||
           (core->settings.max_age > 0 && (until - core->now) / 2 > core->settings.max_age);
}

bool simulation_is_long(const struct simulation *simulation, const struct entry *entry)
{
    switch (entry->kind) {
    case ENTRY_TRAFFIC:
    case ENTRY_TRACE:
        return true;
    case ENTRY_REQUEST:
        return advance_is_long(simulation, entry->request.arrival);
    case ENTRY_WAIT:
        return advance_is_long(simulation, simulation->core.now + entry->wait);
    case ENTRY_ROLLOUT:
        return time_of(simulation, entry->rollout->at) == simulation->core.now;
    case ENTRY_SET:
        return entry->set->given.has[SETTING_MAX_AGE];
    default:
        return false;
    }
}

bool simulation_run(struct simulation *simulation, const struct entry *entry,
                    struct progress *progress, struct error *error)
{
    struct core *core = &simulation->core;
    switch (entry->kind) {
    case ENTRY_CONNECT:
        if (!core_connect(core, &entry->connect, error))
            return false;
        simulation->purity = PURITY_MIXED;
        if (entry->connect.duration != FOREVER)
            count_offered(simulation, entry->connect.duration);
        break;
    case ENTRY_DISCONNECT:
        core_disconnect(core, &entry->disconnect);
        break;
    case ENTRY_REQUEST:
        if (!arrive_timed(simulation, entry->request.arrival, entry->request.duration, TEXT(""),
                          false, progress, error))
            return false;
        simulation->purity = PURITY_MIXED;
        break;
    case ENTRY_POOL:
        return change_pool(simulation, &entry->pool.change, error);
    case ENTRY_WAIT:
        if (!check_time(simulation, core->now + entry->wait, error) ||
            !advance(simulation, core->now + entry->wait, progress, error))
            return false;
        simulation->stream_paused = simulation->purity != PURITY_NO_REQUESTS;
        break;
    case ENTRY_AT:
    case ENTRY_ROLLOUT:
        return run_scheduling(simulation, entry, progress, error);
    case ENTRY_SET:
        return run_set(simulation, entry->set, progress, error);
    case ENTRY_TRAFFIC:
        return run_traffic(simulation, entry->traffic, progress, error);
    case ENTRY_TRACE:
        return run_trace(simulation, &entry->trace.held->trace, entry->trace.faster, progress,
                         error);
    case ENTRY_CLEAR:
        core_clear_tally(core);
        simulation->offered = (struct offered){0};
        break;
    case ENTRY_START:
    case ENTRY_MARK:
        break;
    }
    return true;
}

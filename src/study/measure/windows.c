#include "study/measure/windows.h"

#include "base/memory.h"
#include "study/measure/window_times.h"

/* The placements on one server within one second of the clock. */
struct placements_in_second {
    int64_t second;
    uint32_t count;
};

/* The highest values of the window under way. */
struct peaks {
    uint32_t active;
    uint32_t load;
    uint32_t queue;
    uint32_t ready;
    uint32_t rate;
    bool has_first_loads;
};

/* The class of one of the listed figures. */
struct followed {
    class_id class; /* 0 until it has had a request */
    struct figures totals;
    struct window_times window;
};

struct windower {
    struct sink sink;
    struct windows *windows;
    micros width;
    micros start; /* of the window under way */
    uint64_t clears_ahead;
    bool stopped; /* by a limit, or for want of memory */
    bool failed;

    const struct class_figures *listed;
    struct followed *followed; /* by listed figure */
    struct window_times whole;
    struct peaks peaks;
    struct placements_in_second *rates; /* by server */
    size_t rate_capacity;

    /* The servers' times grow evenly between events, so those at a window's end are known once the
     * clock has reached the next event. */
    size_t settled; /* how many windows have theirs */
    micros last_event;
    struct server_times last_times;
};

static struct windower *windower_of(struct sink *sink)
{
    return CONTAINER_OF(sink, struct windower, sink);
}

static bool is_listening(const struct windower *windower)
{
    return windower->windows->incidents.begun && !windower->stopped;
}

static struct server_times sum_times(const struct core *core)
{
    struct server_times sum = {0};
    for (server_id server = 0; core_uses_time(core) && server < core_servers(core); server++) {
        const struct server_times times = core_server_times(core, server);
        sum = (struct server_times){sum.busy + times.busy, sum.worked + times.worked,
                                    sum.wasted + times.wasted, sum.billed + times.billed};
    }
    return sum;
}

static void settle_times(struct windower *windower, const struct core *core)
{
    struct windows *windows = windower->windows;
    if (windower->settled == windows->count)
        return;
    const struct server_times from = windower->last_times;
    const struct server_times to = sum_times(core);
    const micros between = core_now(core) - windower->last_event;
    for (; windower->settled < windows->count; windower->settled++) {
        struct window *window = &windows->each[windower->settled];
        const struct server_times before =
            windower->settled > 0 ? window[-1].times : (struct server_times){0};
        const double passed = (double)(window->start + window->length - windower->last_event);
        const double share = between > 0 ? passed / (double)between : 0;
        double *values = window->figures.values;
        window->times = (struct server_times){from.busy + (to.busy - from.busy) * share,
                                              from.worked + (to.worked - from.worked) * share,
                                              from.wasted + (to.wasted - from.wasted) * share,
                                              from.billed + (to.billed - from.billed) * share};
        const double billed = round(window->times.billed - before.billed);
        const struct census census = {.servers = (uint32_t)values[FIGURE_SERVERS],
                                      .had_autoscaler = core_census(core).had_autoscaler};
        values[FIGURE_SERVER_TIME] = billed / (double)SECOND;
        values[FIGURE_BUSY] = figure_ratio(fmax(window->times.busy - before.busy, 0),
                                           figures_busy_base(&census, window->length, billed));
        values[FIGURE_WASTED] = figure_ratio(fmax(window->times.wasted - before.wasted, 0),
                                             round(window->times.worked - before.worked));
    }
}

/* NULL until the class has had a request. */
static const struct time_tally *times_of_class(struct windower *windower, const struct core *core,
                                               size_t index)
{
    const struct classes *classes = core_classes(core);
    class_id *class = &windower->followed[index].class;
    if (*class == 0) {
        const class_id found = classes_find(classes, text_of(windower->listed->of[index].class));
        *class = found < classes->count ? found : 0;
    }
    return *class > 0 ? classes->of[*class].tally.timed : NULL;
}

static void catch_up(struct windower *windower, const struct core *core)
{
    window_times_catch_up(&windower->whole, core_tally(core)->timed);
    for (size_t i = 0; i < windower->listed->count; i++)
        window_times_catch_up(&windower->followed[i].window, times_of_class(windower, core, i));
}

/* Gives those of the whole, and keeps those of the classes. */
static struct figures take_totals(struct windower *windower, const struct core *core)
{
    struct figures_by_class classes;
    if (windower->listed->count > 0)
        figures_of_class_counts(core, &classes);
    for (size_t i = 0; i < windower->listed->count; i++) {
        const struct figures *own = figures_of_class(&classes, windower->listed->of[i].class);
        if (own)
            windower->followed[i].totals = *own;
    }
    return figures_of_counts(core);
}

/* The peaks of the window under way. The servers' times come later, from settle_times. */
static struct readings read_peaks(const struct windower *windower, micros length)
{
    const struct peaks *peaks = &windower->peaks;
    return (struct readings){
        .length = length,
        .tally = {.peak_active = peaks->active,
                  .peak_load = peaks->load,
                  .peak_queue = peaks->queue,
                  .peak_ready = peaks->ready},
        .pool = {.peak_rate = windower->width >= SECOND ? (double)peaks->rate : NAN}};
}

/* Lets the present state count towards the peaks. The loads are read only once a window, as after
 * that only a joining can raise one. */
static void note_standing(struct windower *windower, const struct core *core)
{
    struct peaks *peaks = &windower->peaks;
    peaks->ready = GREATER(peaks->ready, core_ready(core));
    if (peaks->has_first_loads)
        return;
    const struct census census = core_census(core);
    peaks->active = GREATER(peaks->active, census.active);
    peaks->queue = GREATER(peaks->queue, census.queued);
    for (server_id server = 0; server < census.servers; server++) {
        const uint32_t load = core_server(core, server).load;
        peaks->load = GREATER(peaks->load, load);
    }
    peaks->has_first_loads = true;
}

static void end_window(struct windower *windower, const struct core *core,
                       const struct figures *totals, micros length)
{
    struct windows *windows = windower->windows;
    windower->failed = !RESERVE(windows->each, windows->capacity, windows->count + 1);
    windower->stopped = windower->failed;
    if (windower->stopped)
        return;
    const struct readings peaks = read_peaks(windower, length);
    struct figures figures =
        window_times_end(&windower->whole, core_tally(core)->timed, totals, peaks);
    for (size_t i = 0; i < windower->listed->count; i++) {
        struct followed *followed = &windower->followed[i];
        const struct figures own = window_times_end(
            &followed->window, times_of_class(windower, core, i), &followed->totals, peaks);
        figures.values[FIGURE_COUNT + i] = own.values[windower->listed->of[i].base];
    }
    windows->each[windows->count++] =
        (struct window){.start = windower->start, .length = length, .figures = figures};
    windower->peaks = (struct peaks){0};
    windower->start += length;
}

static bool is_within_limits(micros span, micros width, uint32_t servers)
{
    const micros count = (span + width - 1) / width;
    return count <= WINDOWS_MAX && count * servers <= WINDOWS_MAX_READINGS;
}

static void on_clock_moving(struct sink *sink, const struct core *core, micros to)
{
    struct windower *windower = windower_of(sink);
    if (!is_listening(windower))
        return;
    catch_up(windower, core);
    settle_times(windower, core);
    note_standing(windower, core);
    if (to < windower->start + windower->width)
        return;
    windower->stopped =
        !is_within_limits(to - core_tally(core)->since, windower->width, core_servers(core));
    const struct figures totals = take_totals(windower, core);
    windower->last_event = core_now(core);
    windower->last_times = sum_times(core);
    while (!windower->stopped && to >= windower->start + windower->width) {
        end_window(windower, core, &totals, windower->width);
        if (to > windower->start)
            note_standing(windower, core);
    }
}

static void count_placement(struct windower *windower, server_id server, int64_t second)
{
    if (!RESERVE_ZEROED(windower->rates, windower->rate_capacity, (size_t)server + 1)) {
        windower->failed = windower->stopped = true;
        return;
    }
    struct placements_in_second *rate = &windower->rates[server];
    *rate = (struct placements_in_second){second, rate->second == second ? rate->count + 1 : 1};
    windower->peaks.rate = GREATER(windower->peaks.rate, rate->count);
}

static void on_joined(struct sink *sink, const struct core *core, connection_id connection)
{
    struct windower *windower = windower_of(sink);
    if (!is_listening(windower))
        return;
    const server_id server = core_connection(core, connection).server;
    const uint32_t load = core_server(core, server).load;
    const uint32_t active = core_census(core).active;
    windower->peaks.load = GREATER(windower->peaks.load, load);
    windower->peaks.active = GREATER(windower->peaks.active, active);
    count_placement(windower, server, core_now(core) / SECOND);
}

static void on_queued(struct sink *sink, const struct core *core, const struct decision *decision)
{
    (void)decision;
    struct windower *windower = windower_of(sink);
    const uint32_t queued = core_census(core).queued + 1;
    if (is_listening(windower))
        windower->peaks.queue = GREATER(windower->peaks.queue, queued);
}

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    struct windower *windower = windower_of(sink);
    if (!is_listening(windower) || !departure_is_success(departure) || !core_uses_time(core))
        return;
    catch_up(windower, core);
    const struct connection_facts facts = core_connection(core, connection);
    histogram_add(&windower->whole.times, core_now(core) - facts.arrived);
    for (size_t i = 0; facts.class > 0 && i < windower->listed->count; i++)
        if (windower->followed[i].class == facts.class)
            histogram_add(&windower->followed[i].window.times, core_now(core) - facts.arrived);
}

static double x_of(const struct core *core)
{
    return micros_to_seconds(core_now(core));
}

static void on_noticed(struct sink *sink, const struct core *core, const struct notice *notice)
{
    incidents_hear_notice(&windower_of(sink)->windows->incidents, core, notice, x_of(core));
}

static void on_pool_changing(struct sink *sink, const struct core *core,
                             const struct pool_change *change)
{
    incidents_hear_change(&windower_of(sink)->windows->incidents, core, change, x_of(core));
}

static void on_firing(struct sink *sink, const struct core *core, const struct scheduled *scheduled)
{
    incidents_hear_firing(&windower_of(sink)->windows->incidents, core, scheduled, x_of(core));
}

static bool has_counted(const struct windower *windower, const struct figures *totals)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_windowed(id) == WINDOWED_COUNT &&
            totals->values[id] != windower->whole.before.values[id])
            return true;
    return false;
}

static void end_last_window(struct windower *windower, const struct core *core)
{
    const struct figures totals = take_totals(windower, core);
    catch_up(windower, core);
    settle_times(windower, core);
    note_standing(windower, core);
    windower->last_event = core_now(core);
    windower->last_times = sum_times(core);
    if (core_now(core) > windower->start || has_counted(windower, &totals) ||
        windower->windows->count == 0)
        end_window(windower, core, &totals, core_now(core) - windower->start);
    settle_times(windower, core);
}

static void visit(struct sink *sink, const struct simulation *simulation, const struct entry *entry)
{
    struct windower *windower = windower_of(sink);
    struct incidents *incidents = &windower->windows->incidents;
    const struct core *core = simulation->core;
    if (!incidents->begun && windower->clears_ahead == 0) {
        windower->start = core_now(core);
        incidents_begin(incidents, core, x_of(core));
        note_standing(windower, core);
        windower->peaks.has_first_loads = false;
    }
    if (entry) {
        windower->clears_ahead -= entry->kind == ENTRY_CLEAR;
        incidents_hear_entry(incidents, core, entry, x_of(core));
    } else if (is_listening(windower)) {
        end_last_window(windower, core);
    }
}

static micros round_width(micros least)
{
    static const micros digits[] = {1, 2, 5};
    static const micros rounds[] = {15 * SECOND, 30 * SECOND, MINUTE,      2 * MINUTE,
                                    5 * MINUTE,  10 * MINUTE, 15 * MINUTE, 30 * MINUTE};
    for (size_t i = 0; least > 10 * SECOND && i < COUNT_OF(rounds); i++)
        if (rounds[i] >= least)
            return rounds[i];
    for (micros power = least > 10 * SECOND ? HOUR : 1;; power *= 10)
        for (size_t i = 0; i < COUNT_OF(digits); i++)
            if (digits[i] * power >= least)
                return digits[i] * power;
}

bool windows_check(micros span, micros width, uint32_t servers, struct error *error)
{
    if (is_within_limits(span, width, servers))
        return true;
    const uint32_t most = LESSER((uint32_t)WINDOWS_MAX, WINDOWS_MAX_READINGS / servers);
    return FAIL(error, "that makes more than the limit of %u windows%s; use window=%s or more",
                most, most < WINDOWS_MAX ? " for this many servers" : "",
                micros_text(round_width((span + most - 1) / most)).text);
}

micros windows_usual_width(micros span, uint64_t requests)
{
    enum { FEWEST = 12, MOST = 100, REQUESTS_EACH = 20 };
    const micros count =
        (micros)LESSER(GREATER(requests / REQUESTS_EACH, (uint64_t)FEWEST), (uint64_t)MOST);
    return round_width((span + count - 1) / count);
}

bool windows_record(struct windows *windows, const struct replay *scenario,
                    const struct class_figures *listed, micros width, struct error *error)
{
    struct windower *windower = memory_new(1, sizeof *windower);
    struct followed *followed = memory_new(listed->count, sizeof *followed);
    if (!windower || !followed) {
        free(windower);
        free(followed);
        return FAIL_MEMORY(error);
    }
    windower->followed = followed;
    windower->listed = listed;
    windower->sink = (struct sink){.queued = on_queued,
                                   .noticed = on_noticed,
                                   .firing = on_firing,
                                   .joined = on_joined,
                                   .leaving = on_leaving,
                                   .pool_changing = on_pool_changing,
                                   .clock_moving = on_clock_moving};
    windower->windows = windows;
    windower->width = width;
    struct variant_reader reader = variant_reader_of(scenario->variant, scenario->entries);
    for (const struct entry *entry; (entry = variant_read(&reader));)
        windower->clears_ahead += entry->kind == ENTRY_CLEAR;
    struct replay replay = *scenario;
    struct simulation simulation;
    replay.sink = &windower->sink;
    replay.visit = visit;
    bool recorded = replay_run(&replay, &simulation, error);
    if (recorded) {
        const struct core *core = simulation.core;
        recorded = (!(windower->failed || windows->incidents.failed) || FAIL_MEMORY(error)) &&
                   windows_check(core_now(core) - core_tally(core)->since, width,
                                 core_servers(core), error);
        simulation_free(&simulation);
    }
    free(windower->followed);
    free(windower->rates);
    free(windower);
    return recorded;
}

void windows_free(struct windows *windows)
{
    free(windows->each);
    incidents_free(&windows->incidents);
    *windows = (struct windows){0};
}

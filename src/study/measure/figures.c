#include "study/measure/figures.h"

#include "base/suggest.h"
#include "study/measure/columns.h"

bool figure_is_for_classes(enum figure_id id)
{
    const column_id *column = class_columns;
    while (*column != COLUMNS_END && *column != id)
        column++;
    return *column == id;
}

bool figure_parse(struct text name, enum figure_id *id, struct error *error)
{
    const char *names[FIGURE_COUNT + 1] = {NULL};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        names[i] = figure_table[i].name;
    size_t index = 0;
    if (text_is(name, "moved"))
        return FAIL_AT(error, name,
                       "moved is a figure of the whole run's sample keys; KEYS shows it, and so "
                       "does COMPARE policy=modulo,ring show=moved");
    if (text_ends_with(name, "_theory"))
        return FAIL_AT(error, name,
                       "only STATS shows theory, beside each figure that it solves; for other "
                       "settings, RERUN with them first");
    if (!keyword_parse(name, "figure", names, &index, error))
        return false;
    *id = (enum figure_id)index;
    return true;
}

bool figure_parse_value(enum cell_kind kind, struct text text, double *value, struct error *error)
{
    if (kind == CELL_SECONDS && text.length > 0 && is_letter(text.bytes[text.length - 1])) {
        micros time = 0;
        if (!micros_parse(text, "the value", &time, error))
            return false;
        *value = micros_to_seconds(time);
        return true;
    }
    return kind == CELL_SHARE ? share_parse(text, value, error)
                              : number_parse_real(text, "the value", 0, 1e18, value, error);
}

struct cell figure_cell(enum figure_id id, double value)
{
    return cell_number(figure_table[id].kind, value);
}

struct cell cell_capacity(uint32_t capacity)
{
    return capacity == UNLIMITED ? cell_null("unlimited") : cell_int(capacity);
}

double figures_busy(const struct core *core, server_id server)
{
    return core_uses_time(core) ? figure_ratio(core_server_times(core, server).busy,
                                               (double)(core_now(core) - core_tally(core)->since))
                                : NAN;
}

/* Means of counts may differ by a rounding. */
bool figures_fail_otherwise(const struct figures *figures)
{
    const double *values = figures->values;
    return values[FIGURE_FAILED] > (values[FIGURE_REJECTED] + values[FIGURE_LOST]) * (1 + 1e-12);
}

static bool could_fail(const struct core *core, const struct figures *figures)
{
    const struct settings *settings = core_settings(core);
    return figures_fail_otherwise(figures) || core_tally(core)->further_tries > 0 ||
           core_recovery(core).state != RECOVERY_NO_FAULT || settings->timeout > 0 ||
           core_terms(core)->queue_timeout > 0 || settings->server_queue != UNLIMITED;
}

static bool could_wait(const struct core *core, const struct figures *figures)
{
    const struct settings *settings = core_settings(core);
    const bool has_workers = settings->workers != UNLIMITED || core_census(core).had_own_workers;
    return figures->values[FIGURE_WAIT_RATE] > 0 || settings->queue > 0 ||
           (has_workers && settings->discipline != DISCIPLINE_SHARING);
}

bool figure_is_in_play(const struct simulation *simulation, const struct figures *figures,
                       enum figure_id id)
{
    const struct core *core = simulation->core;
    const double *values = figures->values;
    const bool defined = !isnan(values[id]);
    const bool fails = could_fail(core, figures);
    const bool trouble = fails || values[FIGURE_QUEUED] > 0;
    switch (figure_table[id].shown) {
    case SHOWN_ALWAYS:
        break;
    case SHOWN_IF_ANY:
        return values[id] > 0;
    case SHOWN_IF_EVICTED: /* which may have been before the clearing */
        return values[FIGURE_EVICTED] + values[FIGURE_REROUTED] + values[FIGURE_LOST] > 0;
    case SHOWN_IF_TIMED:
        return core_now(core) > 0 || core_tally(core)->offered.count > 0;
    case SHOWN_IF_DEFINED:
        return defined;
    case SHOWN_IF_WAITS:
        return defined && could_wait(core, figures);
    case SHOWN_IF_FAILS:
        return fails;
    case SHOWN_IF_BEYOND_DROPS:
        return fails || figures_fail_beyond_drops(figures);
    case SHOWN_IF_BRAKED:
        return defined && (fails || simulation->stream.clients > 0);
    case SHOWN_IF_TROUBLE:
        return defined && trouble;
    case SHOWN_IF_TROUBLE_AND_WAITS:
        return defined && trouble && could_wait(core, figures);
    case SHOWN_IF_RETRIED:
        return core_tally(core)->further_tries > 0;
    case SHOWN_IF_SCALED:
        return core_census(core).had_autoscaler;
    case SHOWN_IF_FAULTED:
        return core_recovery(core).state > RECOVERY_FAULT_LASTS;
    }
    return true;
}

double figure_measure(enum figure_id id, const struct readings *readings)
{
    const struct figure *figure = &figure_table[id];
    const void *count = (const char *)readings + figure->offset;
    if (figure->measure)
        return figure->measure(readings);
    if (figure->permille > 0)
        return readings->times
                   ? micros_to_seconds(histogram_quantile(readings->times, 0, figure->permille))
                   : NAN;
    return figure->size == sizeof(uint32_t) ? *(const uint32_t *)count
                                            : (double)*(const uint64_t *)count;
}

struct figures figures_undefined(void)
{
    struct figures figures;
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++)
        figures.values[id] = NAN;
    return figures;
}

/* Where the workers may be any number, the share in use may be next to none. */
static bool may_have_any_slots(const struct server_facts *facts)
{
    return facts->most_workers == UNLIMITED && LESSER(facts->workers, facts->capacity) == UNLIMITED;
}

static struct pool_readings read_pool(const struct core *core)
{
    const bool timed = core_uses_time(core);
    const double length = (double)(core_now(core) - core_tally(core)->since);
    struct pool_readings pool = {.lowest = UINT32_MAX};
    uint64_t most_placed = 0;
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        const struct server_times times =
            timed ? core_server_times(core, server) : (struct server_times){0};
        most_placed = GREATER(most_placed, facts.placed);
        pool.busy += figure_ratio(may_have_any_slots(&facts) ? 0 : times.busy, length);
        pool.worked += times.worked;
        pool.wasted += times.wasted;
        pool.billed += times.billed;
        if (facts.state == SERVER_DOWN)
            continue;
        pool.not_down++;
        pool.highest = GREATER(pool.highest, facts.load);
        pool.lowest = LESSER(pool.lowest, facts.load);
    }
    pool.peak_rate = (double)(timed ? core_tally(core)->timed->peak_rate : most_placed);
    return pool;
}

/* Of the requests that have arrived since the clearing, once nothing more can become of them. */
static double share_failed(const struct tally *tally, uint64_t requests, uint32_t stuck)
{
    return figure_ratio((double)(tally->failed - tally->failed_earlier + stuck), (double)requests);
}

/* All but those of the pool, and those that need running out. */
static struct readings read_tally(const struct core *core, const struct tally *tally,
                                  struct census census)
{
    const bool timed = core_uses_time(core);
    return (struct readings){
        .length = core_now(core) - core_tally(core)->since,
        .tally = *tally,
        .census = census,
        .recovery = core_recovery(core),
        .stuck = timed ? NAN : 0,
        .fail_rate = timed ? NAN : share_failed(tally, census.requests - tally->first_serial, 0),
        .figures = figures_undefined()};
}

static struct readings read_counts(const struct core *core)
{
    return read_tally(core, core_tally(core), core_census(core));
}

/* Returns how many classes there are. */
static uint32_t read_class_counts(const struct core *core, struct readings *readings)
{
    const struct classes *classes = core_classes(core);
    if (classes->count == 0)
        return 0;
    for (class_id id = 0; id < classes->count; id++) {
        const struct request_class *class = &classes->of[id];
        readings[id] =
            read_tally(core, &class->tally,
                       (struct census){.requests = class->tally.first_serial + class->requests});
    }
    for (connection_id at = core_try_from(core, 0); at != NO_CONNECTION;
         at = core_try_from(core, at + 1)) {
        const struct connection_facts facts = core_connection(core, at);
        struct census *census = &readings[facts.class].census;
        census->active += connection_is_on_server(facts.state);
        census->queued += facts.state == CONNECTION_QUEUED;
        census->away += facts.state == CONNECTION_AWAY;
    }
    return classes->count;
}

static struct figures measure_all(struct readings *readings)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        readings->figures.values[id] = figure_measure(id, readings);
    return readings->figures;
}

struct figures figures_of_counts(const struct core *core)
{
    struct readings readings = read_counts(core);
    readings.pool = read_pool(core);
    return measure_all(&readings);
}

static void measure_classes(const struct core *core, struct readings *readings,
                            struct figures_by_class *classes)
{
    for (class_id i = 0; i < classes->count; i++) {
        memcpy(classes->of[i].name, core_classes(core)->of[i].name, sizeof classes->of[i].name);
        for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
            if (figure_is_for_classes(id))
                readings[i].figures.values[id] = figure_measure(id, &readings[i]);
        classes->of[i].figures = readings[i].figures;
    }
}

void figures_of_class_counts(const struct core *core, struct figures_by_class *classes)
{
    struct readings readings[MAX_CLASSES + 1];
    classes->count = read_class_counts(core, readings);
    measure_classes(core, readings, classes);
}

/* False unless the load levels have every server, at its true load. */
static bool read_levels(const struct core *core, struct pool_readings *pool)
{
    const struct settings *settings = core_settings(core);
    const struct census census = core_census(core);
    if (!settings->policy->keeps_levels || settings->stale > 0 || core_uses_path(core) ||
        core_balancer(core, 0).with_room < census.servers)
        return false;
    const struct levels *levels = core_levels(core, 0);
    pool->not_down = census.servers;
    pool->lowest = levels->minimum;
    for (uint32_t load = levels->minimum; load != NO_LEVEL; load = levels_above(levels, load))
        pool->highest = load;
    return true;
}

bool figure_at_a_glance(const struct core *core, enum figure_id id, double *value)
{
    struct readings readings = read_counts(core);
    if (figure_is(id, FIGURE_OF_SERVERS) ||
        (figure_is(id, FIGURE_RUNS_OUT) && core_uses_time(core)) ||
        (figure_is(id, FIGURE_OF_LOADS) && !read_levels(core, &readings.pool)))
        return false;
    *value = measure_all(&readings).values[id];
    return true;
}

/* The requests that are left after the run-out. One without a duration is not meant to end. */
struct stuck {
    uint32_t all;
    uint32_t counted; /* they arrived since the clearing */
};

static struct stuck count_stuck(const struct core *core, struct stuck *by_class)
{
    struct stuck whole = {0};
    for (connection_id at = core_live_from(core, 0); at != NO_CONNECTION;
         at = core_live_from(core, at + 1)) {
        const struct connection_facts facts = core_connection(core, at);
        const bool counts = !facts.endless && facts.who.serial >= core_tally(core)->first_serial;
        whole.all += !facts.endless;
        whole.counted += counts;
        by_class[facts.class].all += !facts.endless;
        by_class[facts.class].counted += counts;
    }
    return whole;
}

/* `tally` is as the run-out has left it. */
static void read_ends(const struct tally *tally, struct stuck stuck, struct readings *readings)
{
    const uint64_t requests = readings->census.requests - readings->tally.first_serial;
    readings->stuck = stuck.all;
    readings->fail_rate = share_failed(tally, requests, stuck.counted);
    readings->times = tally->timed->times.count > 0 ? &tally->timed->times : NULL;
    readings->waits = &tally->timed->waits;
    readings->waits_known = tally->timed->times.count;
}

bool figures_finish_by_class(struct core *core, struct figures *figures,
                             struct figures_by_class *classes, struct progress *progress,
                             struct error *error)
{
    struct readings of_classes[MAX_CLASSES + 1];
    struct readings readings = read_counts(core);
    readings.pool = read_pool(core);
    const uint32_t count = read_class_counts(core, of_classes);
    if (core_uses_time(core)) {
        struct stuck stuck[MAX_CLASSES + 1] = {0};
        if (!core_run_out(core, progress, error))
            return false;
        read_ends(core_tally(core), count_stuck(core, stuck), &readings);
        for (class_id id = 0; id < count; id++)
            read_ends(&core_classes(core)->of[id].tally, stuck[id], &of_classes[id]);
    }
    *figures = measure_all(&readings);
    classes->count = count;
    measure_classes(core, of_classes, classes);
    return true;
}

bool figures_finish(struct core *core, struct figures *figures, struct progress *progress,
                    struct error *error)
{
    struct figures_by_class classes;
    return figures_finish_by_class(core, figures, &classes, progress, error);
}

bool figures_measure(const struct core *core, struct figures *figures,
                     struct figures_by_class *classes, struct progress *progress,
                     struct error *error)
{
    if (!core_uses_time(core)) {
        *figures = figures_of_counts(core);
        figures_of_class_counts(core, classes);
        return true;
    }
    struct core *copy = core_copy(core, error);
    const bool measured = copy && figures_finish_by_class(copy, figures, classes, progress, error);
    core_free(copy);
    return measured;
}

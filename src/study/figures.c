#include "study/figures.h"

#include "base/suggest.h"

#include <math.h>

const struct figure figure_table[FIGURE_COUNT] = {
    [FIGURE_SERVERS] = {"servers", "in the pool", CELL_INT, FIGURE_NOT_FOR_SIZE},
    [FIGURE_REQUESTS] = {"requests", "that have arrived", CELL_INT, FIGURE_NOT_FOR_SIZE},
    [FIGURE_PLACED] = {"placed", "on arrival", CELL_INT, FIGURE_NOT_FOR_SIZE},
    [FIGURE_REJECTED] = {"rejected", "on arrival", CELL_INT, FIGURE_COUNTS_DROPS},
    [FIGURE_DROP_RATE] = {"drop_rate", "rejected over requests", CELL_SHARE, FIGURE_COUNTS_DROPS},
    [FIGURE_REROUTED] = {"rerouted", "placements after an eviction", CELL_INT, 0},
    [FIGURE_LOST] = {"lost", "evicted, then refused", CELL_INT, FIGURE_COUNTS_DROPS},
    [FIGURE_SUCCEEDED] = {"succeeded", "requests that have ended well", CELL_INT,
                          FIGURE_IS_LATE | FIGURE_NOT_FOR_SIZE | FIGURE_IF_PATH},
    [FIGURE_FAILED] = {"failed", "those that have ended any other way", CELL_INT,
                       FIGURE_IS_LATE | FIGURE_COUNTS_DROPS | FIGURE_IF_PATH},
    [FIGURE_FAIL_RATE] = {"fail_rate", "failed over those that have ended", CELL_SHARE,
                          FIGURE_IS_LATE | FIGURE_COUNTS_DROPS | FIGURE_IF_PATH},
    [FIGURE_TIMEOUTS] = {"timeouts", "tries that have timed out", CELL_INT,
                         FIGURE_IS_LATE | FIGURE_IF_ANY},
    [FIGURE_GOODPUT] = {"goodput", "successes a second", CELL_REAL,
                        FIGURE_IS_LATE | FIGURE_NOT_FOR_SIZE | FIGURE_IF_PATH},
    [FIGURE_TRIES] = {"tries", "sent by clients, with retries and hedges", CELL_INT,
                      FIGURE_IS_LATE | FIGURE_IF_RETRIED},
    [FIGURE_AMPLIFICATION] = {"amplification", "tries over requests", CELL_REAL,
                              FIGURE_IS_LATE | FIGURE_IF_RETRIED},
    [FIGURE_WASTED] = {"wasted", "the share of work that nobody waited for", CELL_SHARE,
                       FIGURE_IS_LATE | FIGURE_IF_ANY},
    [FIGURE_RECOVERY] = {"recovery", "from the last fault's end to a good second", CELL_SECONDS,
                         FIGURE_IS_LATE | FIGURE_IF_FAULTED},
    [FIGURE_STUCK] = {"stuck", "requests whose work can never end", CELL_INT,
                      FIGURE_IS_LATE | FIGURE_RUNS_OUT | FIGURE_IF_ANY},
    [FIGURE_QUEUED] = {"queued", "requests that had to wait at a balancer", CELL_INT,
                       FIGURE_IS_LATE | FIGURE_IF_ANY},
    [FIGURE_IN_QUEUE] = {"in_queue", "waiting there now", CELL_INT, FIGURE_IS_LATE | FIGURE_IF_ANY},
    [FIGURE_PEAK_QUEUE] = {"peak_queue", "the most that waited there at once", CELL_INT,
                           FIGURE_IS_LATE | FIGURE_IF_ANY},
    [FIGURE_PROBES] = {"probes", "true loads that the policy asked for", CELL_INT,
                       FIGURE_IS_LATE | FIGURE_NOT_FOR_SIZE | FIGURE_IF_ANY},
    [FIGURE_ACTIVE] = {"active", "on a server now", CELL_INT, FIGURE_NOT_FOR_SIZE},
    [FIGURE_PEAK_ACTIVE] = {"peak_active", "the most at once", CELL_INT, FIGURE_NOT_FOR_SIZE},
    [FIGURE_PEAK_LOAD] = {"peak_load", "the highest load that any server reached", CELL_INT,
                          FIGURE_IS_LATE},
    [FIGURE_MAX_LOAD] = {"max_load", "the highest load now", CELL_INT, 0},
    [FIGURE_MIN_LOAD] = {"min_load", "the lowest now, down servers aside", CELL_INT, 0},
    [FIGURE_IMBALANCE] = {"imbalance", "highest load over mean load", CELL_REAL, 0},
    [FIGURE_EVICTED] = {"evicted", "thrown off at least once", CELL_INT, FIGURE_IF_EVICTED},
    [FIGURE_EVICTED_TWICE] = {"evicted_twice", "thrown off twice or more", CELL_INT,
                              FIGURE_IF_EVICTED},
    [FIGURE_MOST_EVICTIONS] = {"most_evictions", "of one connection", CELL_INT, FIGURE_IF_EVICTED},
    [FIGURE_AWAY] = {"away", "waiting to reconnect", CELL_INT, FIGURE_IF_ANY},
    [FIGURE_PEAK_RATE] = {"peak_rate", "most placed on one server in a second", CELL_INT,
                          FIGURE_IF_TIMED},
    [FIGURE_BUSY] = {"busy", "the servers' mean busy share", CELL_SHARE, FIGURE_IF_TIMED},
    [FIGURE_MEAN_TIME] = {"mean_time", "of a success, from arrival to end", CELL_SECONDS,
                          FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
    [FIGURE_P50] = {"p50", "half take no longer", CELL_SECONDS,
                    FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_TIMED},
    [FIGURE_P90] = {"p90", "9 in 10 take no longer", CELL_SECONDS,
                    FIGURE_IS_LATE | FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_PATH},
    [FIGURE_P95] = {"p95", "95 in 100 take no longer", CELL_SECONDS,
                    FIGURE_IS_LATE | FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_PATH},
    [FIGURE_P99] = {"p99", "99 in 100 take no longer", CELL_SECONDS,
                    FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_TIMED},
    [FIGURE_P999] = {"p999", "999 in 1000 take no longer", CELL_SECONDS,
                     FIGURE_IS_LATE | FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_PATH},
    [FIGURE_MAX_TIME] = {"max_time", "the longest", CELL_SECONDS,
                         FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
    [FIGURE_MEAN_WAIT] = {"mean_wait", "for a worker, or in a queue", CELL_SECONDS,
                          FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
    [FIGURE_P99_WAIT] = {"p99_wait", "99 in 100 wait no longer", CELL_SECONDS,
                         FIGURE_IS_LATE | FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_PATH},
    [FIGURE_WAIT_RATE] = {"wait_rate", "the share that had to wait", CELL_SHARE,
                          FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
};

bool figure_parse(struct text name, enum figure_id *id, struct error *error)
{
    const char *names[FIGURE_COUNT + 1] = {NULL};
    for (size_t i = 0; i < FIGURE_COUNT; i++)
        names[i] = figure_table[i].name;
    size_t index = 0;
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

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

double figures_busy(const struct core *core, server_id server)
{
    return core_uses_time(core) ? ratio(core_server_times(core, server).busy,
                                        (double)(core_now(core) - core_tally(core)->since))
                                : NAN;
}

static void measure_servers(const struct core *core, double *values)
{
    uint32_t peak = 0;
    uint32_t highest = 0;
    uint32_t lowest = UINT32_MAX;
    uint32_t not_down = 0;
    uint64_t most_placed = 0;
    struct server_times sum = {0};
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        peak = GREATER(peak, facts.peak_load);
        most_placed = GREATER(most_placed, facts.placed);
        const struct server_times times =
            core_uses_time(core) ? core_server_times(core, server) : (struct server_times){0};
        sum.busy += ratio(times.busy, (double)(core_now(core) - core_tally(core)->since));
        sum.worked += times.worked;
        sum.wasted += times.wasted;
        if (facts.state == SERVER_DOWN)
            continue;
        not_down++;
        highest = GREATER(highest, facts.load);
        lowest = LESSER(lowest, facts.load);
    }
    values[FIGURE_PEAK_LOAD] = peak;
    values[FIGURE_MAX_LOAD] = highest;
    values[FIGURE_MIN_LOAD] = not_down > 0 ? (double)lowest : NAN;
    values[FIGURE_IMBALANCE] = ratio((double)highest * not_down, core_census(core).active);
    values[FIGURE_BUSY] = sum.busy / core_servers(core);
    values[FIGURE_WASTED] = ratio(sum.wasted, sum.worked);
    values[FIGURE_PEAK_RATE] =
        (double)(core_uses_time(core) ? core_tally(core)->timed->peak_rate : most_placed);
}

bool figure_is_in_play(const struct core *core, const struct figures *figures, enum figure_id id)
{
    if (figure_is(id, FIGURE_IF_ANY))
        return figures->values[id] > 0;
    if (figure_is(id, FIGURE_IF_EVICTED))
        return figures->values[FIGURE_EVICTED] > 0;
    if (figure_is(id, FIGURE_IF_RETRIED))
        return core_tally(core)->further_tries > 0;
    if (figure_is(id, FIGURE_IF_FAULTED))
        return core_recovery(core).state > RECOVERY_FAULT_LASTS;
    if (figure_is(id, FIGURE_IF_PATH))
        return core_uses_path(core);
    return !figure_is(id, FIGURE_IF_TIMED) || core_uses_time(core);
}

static void measure_ends(const struct core *core, double *values)
{
    const struct tally *tally = core_tally(core);
    const struct recovery_facts recovery = core_recovery(core);
    values[FIGURE_SUCCEEDED] = (double)tally->succeeded;
    values[FIGURE_FAILED] = (double)tally->failed;
    values[FIGURE_FAIL_RATE] =
        ratio((double)tally->failed, (double)(tally->failed + tally->succeeded));
    values[FIGURE_TIMEOUTS] = (double)tally->timeouts;
    values[FIGURE_GOODPUT] =
        ratio((double)tally->succeeded, micros_to_seconds(core_now(core) - tally->since));
    values[FIGURE_TRIES] = values[FIGURE_REQUESTS] + (double)tally->further_tries;
    values[FIGURE_AMPLIFICATION] = ratio(values[FIGURE_TRIES], values[FIGURE_REQUESTS]);
    values[FIGURE_RECOVERY] =
        recovery.state == RECOVERY_DONE ? micros_to_seconds(recovery.time) : NAN;
    values[FIGURE_QUEUED] = (double)tally->queued;
    values[FIGURE_IN_QUEUE] = core_census(core).queued;
    values[FIGURE_PEAK_QUEUE] = tally->peak_queue;
}

struct figures figures_undefined(void)
{
    struct figures figures;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        figures.values[id] = NAN;
    return figures;
}

struct figures figures_of_counts(const struct core *core)
{
    const struct tally *tally = core_tally(core);
    const struct census census = core_census(core);
    struct figures figures = figures_undefined();
    double *values = figures.values;
    values[FIGURE_SERVERS] = census.servers;
    values[FIGURE_REQUESTS] = (double)(census.requests - tally->first_serial);
    values[FIGURE_PLACED] = (double)tally->placed;
    values[FIGURE_REJECTED] = (double)tally->rejected;
    values[FIGURE_DROP_RATE] = ratio(values[FIGURE_REJECTED], values[FIGURE_REQUESTS]);
    values[FIGURE_REROUTED] = (double)tally->rerouted;
    values[FIGURE_LOST] = (double)tally->lost;
    values[FIGURE_ACTIVE] = census.active;
    values[FIGURE_PEAK_ACTIVE] = tally->peak_active;
    values[FIGURE_EVICTED] = (double)tally->evicted;
    values[FIGURE_EVICTED_TWICE] = (double)tally->evicted_twice;
    values[FIGURE_MOST_EVICTIONS] = tally->most_evictions;
    values[FIGURE_PROBES] = (double)census.probes;
    values[FIGURE_AWAY] = census.away;
    values[FIGURE_STUCK] = core_uses_time(core) ? NAN : 0;
    measure_servers(core, values);
    measure_ends(core, values);
    return figures;
}

static void measure_times(const struct time_tally *timed, double *values)
{
    static const uint32_t permilles[FIGURE_COUNT] = {[FIGURE_P50] = 500,
                                                     [FIGURE_P90] = 900,
                                                     [FIGURE_P95] = 950,
                                                     [FIGURE_P99] = 990,
                                                     [FIGURE_P999] = 999};
    const double count = (double)timed->times.count;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (permilles[id] > 0)
            values[id] = micros_to_seconds(histogram_quantile(&timed->times, 0, permilles[id]));
    values[FIGURE_MEAN_TIME] = timed->times.sum / count / (double)SECOND;
    values[FIGURE_MAX_TIME] = micros_to_seconds(timed->times.most);
    values[FIGURE_MEAN_WAIT] = timed->waits.sum / count / (double)SECOND;
    values[FIGURE_P99_WAIT] = micros_to_seconds(
        histogram_quantile(&timed->waits, timed->times.count - timed->waits.count, 990));
    values[FIGURE_WAIT_RATE] = (double)timed->waits.count / count;
}

/* After the run-out. One without a duration is not meant to end. */
static uint32_t count_stuck(const struct core *core)
{
    uint32_t stuck = 0;
    for (connection_id at = core_live_from(core, 0); at != NO_CONNECTION;
         at = core_live_from(core, at + 1))
        stuck += !core_connection(core, at).endless;
    return stuck;
}

bool figures_finish(struct core *core, struct figures *figures, struct progress *progress,
                    struct error *error)
{
    *figures = figures_of_counts(core);
    if (!core_uses_time(core))
        return true;
    if (!core_run_out(core, progress, error))
        return false;
    figures->values[FIGURE_STUCK] = count_stuck(core);
    if (core_tally(core)->timed->times.count > 0)
        measure_times(core_tally(core)->timed, figures->values);
    return true;
}

bool figures_measure(const struct core *core, struct figures *figures, struct progress *progress,
                     struct error *error)
{
    if (!core_uses_time(core)) {
        *figures = figures_of_counts(core);
        return true;
    }
    struct core *copy = core_copy(core, error);
    const bool measured = copy && figures_finish(copy, figures, progress, error);
    core_free(copy);
    return measured;
}

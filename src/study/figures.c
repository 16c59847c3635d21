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
    [FIGURE_MEAN_TIME] = {"mean_time", "in the system, from arrival to end", CELL_SECONDS,
                          FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
    [FIGURE_P50] = {"p50", "half take no longer", CELL_SECONDS,
                    FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_TIMED},
    [FIGURE_P99] = {"p99", "99 in 100 take no longer", CELL_SECONDS,
                    FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE | FIGURE_IF_TIMED},
    [FIGURE_MAX_TIME] = {"max_time", "the longest", CELL_SECONDS,
                         FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
    [FIGURE_MEAN_WAIT] = {"mean_wait", "for a worker", CELL_SECONDS,
                          FIGURE_RUNS_OUT | FIGURE_IF_TIMED},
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
    const bool per_cent = kind == CELL_SHARE && text_ends_with(text, "%");
    text.length -= per_cent;
    if (kind != CELL_SHARE)
        return number_parse_real(text, "the value", 0, 1e18, value, error);
    if (!number_parse_real(text, per_cent ? "a share in per cent" : "a share without a % sign", 0,
                           per_cent ? 100 : 1, value, error))
        return false;
    /* Scaled as a decimal, so that 12.3% is the very double that 0.123 is. */
    int64_t billionths = 0;
    if (per_cent)
        *value = number_scan(text, 10000000, &billionths) == NUMBER_EXACT ? (double)billionths / 1e9
                                                                          : *value / 100;
    return true;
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
    return core_uses_time(core) ? ratio(core_busy_time(core, server),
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
    double busy = 0;
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        peak = GREATER(peak, facts.peak_load);
        most_placed = GREATER(most_placed, facts.placed);
        busy += figures_busy(core, server);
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
    values[FIGURE_BUSY] = busy / core_servers(core);
    values[FIGURE_PEAK_RATE] =
        (double)(core_uses_time(core) ? core_tally(core)->timed->peak_rate : most_placed);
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
    values[FIGURE_AWAY] = census.away;
    measure_servers(core, values);
    return figures;
}

bool figures_finish(struct core *core, struct figures *figures, struct progress *progress,
                    struct error *error)
{
    *figures = figures_of_counts(core);
    if (!core_uses_time(core))
        return true;
    if (!core_run_out(core, progress, error))
        return false;
    const struct time_tally *timed = core_tally(core)->timed;
    const double count = (double)timed->times.count;
    if (timed->times.count == 0)
        return true;
    figures->values[FIGURE_MEAN_TIME] = timed->times.sum / count / (double)SECOND;
    figures->values[FIGURE_P50] = micros_to_seconds(histogram_percentile(&timed->times, 50));
    figures->values[FIGURE_P99] = micros_to_seconds(histogram_percentile(&timed->times, 99));
    figures->values[FIGURE_MAX_TIME] = micros_to_seconds(timed->times.most);
    figures->values[FIGURE_MEAN_WAIT] = timed->wait_sum / count / (double)SECOND;
    figures->values[FIGURE_WAIT_RATE] = (double)timed->waiters / count;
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

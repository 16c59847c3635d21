/* Every figure: what it is, when it is shown, and how it is measured. */
#include "study/measure/figures.h"

static double requests(const struct readings *readings)
{
    return (double)(readings->census.requests - readings->tally.first_serial);
}

static double drop_rate(const struct readings *readings)
{
    return figure_ratio(readings->figures.values[FIGURE_REJECTED],
                        readings->figures.values[FIGURE_REQUESTS]);
}

static double fail_rate(const struct readings *readings)
{
    return readings->fail_rate;
}

static double goodput(const struct readings *readings)
{
    return figure_ratio(readings->figures.values[FIGURE_SUCCEEDED],
                        micros_to_seconds(readings->length));
}

static double tries(const struct readings *readings)
{
    return readings->figures.values[FIGURE_REQUESTS] + (double)readings->tally.further_tries;
}

static double amplification(const struct readings *readings)
{
    return figure_ratio(readings->figures.values[FIGURE_TRIES],
                        readings->figures.values[FIGURE_REQUESTS]);
}

static double wasted(const struct readings *readings)
{
    return figure_ratio(readings->pool.wasted, readings->pool.worked);
}

static double recovery(const struct readings *readings)
{
    return readings->recovery.state == RECOVERY_DONE ? micros_to_seconds(readings->recovery.time)
                                                     : NAN;
}

static double fit_error(const struct readings *readings)
{
    return readings->census.fit_error;
}

static double stuck(const struct readings *readings)
{
    return readings->stuck;
}

static double min_load(const struct readings *readings)
{
    return readings->pool.not_down > 0 ? (double)readings->pool.lowest : NAN;
}

static double imbalance(const struct readings *readings)
{
    return figure_ratio(readings->figures.values[FIGURE_MAX_LOAD] * readings->pool.not_down,
                        readings->figures.values[FIGURE_ACTIVE]);
}

static double peak_rate(const struct readings *readings)
{
    return readings->pool.peak_rate;
}

static double busy(const struct readings *readings)
{
    const double length = (double)readings->length;
    return readings->pool.busy /
           (figures_busy_base(&readings->census, readings->length, readings->pool.billed) / length);
}

static double server_time(const struct readings *readings)
{
    return readings->pool.billed / (double)SECOND;
}

static double mean_time(const struct readings *readings)
{
    return readings->times ? readings->times->sum / (double)readings->times->count / (double)SECOND
                           : NAN;
}

static double max_time(const struct readings *readings)
{
    return readings->times ? micros_to_seconds(readings->times->most) : NAN;
}

static double mean_wait(const struct readings *readings)
{
    return readings->waits_known > 0
               ? readings->waits->sum / (double)readings->waits_known / (double)SECOND
               : NAN;
}

static double p99_wait(const struct readings *readings)
{
    return readings->waits_known > 0
               ? micros_to_seconds(histogram_quantile(
                     readings->waits, readings->waits_known - readings->waits->count, 990))
               : NAN;
}

static double wait_rate(const struct readings *readings)
{
    return readings->waits_known > 0
               ? (double)readings->waits->count / (double)readings->waits_known
               : NAN;
}

#define READING(field)                                                                             \
    .offset = offsetof(struct readings, field), .size = sizeof((struct readings){0}.field)

const struct figure figure_table[FIGURE_MOVED + 1] = {
    [FIGURE_SERVERS] = {"servers", "in the pool", CELL_INT, SHOWN_ALWAYS, WINDOWED_AT_END,
                        FIGURE_NOT_FOR_SIZE, READING(census.servers)},
    [FIGURE_READY] = {"ready", "in service now", CELL_INT, SHOWN_IF_SCALED, WINDOWED_AT_END,
                      FIGURE_NOT_FOR_SIZE, READING(census.ready),
                      .definition = "servers that are not down, booting or draining now"},
    [FIGURE_PEAK_READY] = {"peak_ready", "the most in service at once", CELL_INT, SHOWN_IF_SCALED,
                           WINDOWED_WITHIN, FIGURE_NOT_FOR_SIZE, READING(tally.peak_ready)},
    [FIGURE_SERVER_TIME] =
        {"server_time", "the bill: booting, in service or draining", CELL_SECONDS, SHOWN_IF_SCALED,
         WINDOWED_WITHIN, FIGURE_NOT_FOR_SIZE | FIGURE_OF_SERVERS, .measure = server_time,
         .definition =
             "the time that servers have been booting, in service, or draining with work left"},
    [FIGURE_REQUESTS] = {"requests", "that have arrived", CELL_INT, SHOWN_ALWAYS, WINDOWED_COUNT,
                         FIGURE_NOT_FOR_SIZE, .measure = requests},
    [FIGURE_PLACED] = {"placed", "on arrival", CELL_INT, SHOWN_ALWAYS, WINDOWED_COUNT,
                       FIGURE_NOT_FOR_SIZE | FIGURE_IS_GOOD, READING(tally.placed),
                       .definition = "requests that have reached a server"},
    [FIGURE_REJECTED] = {"rejected", "on arrival", CELL_INT, SHOWN_ALWAYS, WINDOWED_COUNT,
                         FIGURE_COUNTS_DROPS, READING(tally.rejected),
                         .definition = "requests that ended in a rejection and never reached one"},
    [FIGURE_DROP_RATE] = {"drop_rate", "rejected over requests", CELL_SHARE, SHOWN_ALWAYS,
                          WINDOWED_WITHIN, FIGURE_COUNTS_DROPS, .measure = drop_rate},
    [FIGURE_REROUTED] = {"rerouted", "placements after an eviction", CELL_INT, SHOWN_IF_EVICTED,
                         WINDOWED_COUNT, 0, READING(tally.rerouted)},
    [FIGURE_LOST] = {"lost", "evicted, and then taken by no server", CELL_INT, SHOWN_IF_EVICTED,
                     WINDOWED_COUNT, FIGURE_COUNTS_DROPS, READING(tally.lost)},
    [FIGURE_SUCCEEDED] = {"succeeded", "requests that have ended well so far", CELL_INT,
                          SHOWN_IF_FAILS, WINDOWED_COUNT, FIGURE_NOT_FOR_SIZE | FIGURE_IS_GOOD,
                          READING(tally.succeeded),
                          .definition = "requests that have finished, or been disconnected"},
    [FIGURE_FAILED] = {"failed", "those that have ended any other way", CELL_INT, SHOWN_IF_FAILS,
                       WINDOWED_COUNT, FIGURE_COUNTS_DROPS, READING(tally.failed)},
    [FIGURE_FAIL_RATE] = {"fail_rate", "the share that failed, will fail or is stuck", CELL_SHARE,
                          SHOWN_IF_BEYOND_DROPS, WINDOWED_WITHIN,
                          FIGURE_COUNTS_DROPS | FIGURE_RUNS_OUT, .measure = fail_rate,
                          .definition =
                              "the share of requests that have failed, will fail or are stuck"},
    [FIGURE_TIMEOUTS] = {"timeouts", "tries that have timed out", CELL_INT, SHOWN_IF_ANY,
                         WINDOWED_COUNT, 0, READING(tally.timeouts),
                         .definition = "tries that have timed out, in a queue too"},
    [FIGURE_GOODPUT] = {"goodput", "successes a second", CELL_REAL, SHOWN_IF_BRAKED,
                        WINDOWED_WITHIN, FIGURE_NOT_FOR_SIZE | FIGURE_IS_GOOD, .measure = goodput},
    [FIGURE_TRIES] = {"tries", "sent by clients, with retries and hedges", CELL_INT,
                      SHOWN_IF_RETRIED, WINDOWED_COUNT, 0, .measure = tries,
                      .definition = "sent by clients: requests, retries and hedges"},
    [FIGURE_AMPLIFICATION] = {"amplification", "tries over requests", CELL_REAL, SHOWN_IF_RETRIED,
                              WINDOWED_WITHIN, 0, .measure = amplification},
    [FIGURE_WASTED] = {"wasted", "the share of work that nobody waited for", CELL_SHARE,
                       SHOWN_IF_ANY, WINDOWED_WITHIN, FIGURE_OF_SERVERS, .measure = wasted},
    [FIGURE_RECOVERY] = {"recovery", "from the last fault's end until all is well", CELL_SECONDS,
                         SHOWN_IF_FAULTED, WINDOWED_NOT, 0, .measure = recovery},
    [FIGURE_STUCK] = {"stuck", "requests whose work can never end", CELL_INT, SHOWN_IF_ANY,
                      WINDOWED_NOT, FIGURE_RUNS_OUT, .measure = stuck},
    [FIGURE_QUEUED] = {"queued", "requests that had to wait at a balancer", CELL_INT, SHOWN_IF_ANY,
                       WINDOWED_COUNT, 0, READING(tally.queued)},
    [FIGURE_IN_QUEUE] = {"in_queue", "waiting there now", CELL_INT, SHOWN_IF_ANY, WINDOWED_AT_END,
                         0, READING(census.queued),
                         .definition = "tries that wait at a balancer now"},
    [FIGURE_PEAK_QUEUE] = {"peak_queue", "the most that waited there at once", CELL_INT,
                           SHOWN_IF_ANY, WINDOWED_WITHIN, 0, READING(tally.peak_queue),
                           .definition = "the most that have waited at a balancer at once"},
    [FIGURE_PROBES] = {"probes", "true loads that the policy asked for", CELL_INT, SHOWN_IF_ANY,
                       WINDOWED_COUNT, FIGURE_NOT_FOR_SIZE, READING(census.probes),
                       .definition = "true loads that a policy in Lua has asked for"},
    [FIGURE_ACTIVE] = {"active", "on a server now", CELL_INT, SHOWN_ALWAYS, WINDOWED_AT_END,
                       FIGURE_NOT_FOR_SIZE, READING(census.active)},
    [FIGURE_PEAK_ACTIVE] = {"peak_active", "the most at once", CELL_INT, SHOWN_ALWAYS,
                            WINDOWED_WITHIN, FIGURE_NOT_FOR_SIZE, READING(tally.peak_active),
                            .definition = "the most active at any one time"},
    [FIGURE_PEAK_LOAD] = {"peak_load", "the highest load that any server reached", CELL_INT,
                          SHOWN_ALWAYS, WINDOWED_WITHIN, 0, READING(tally.peak_load)},
    [FIGURE_MAX_LOAD] = {"max_load", "the highest load now", CELL_INT, SHOWN_ALWAYS,
                         WINDOWED_AT_END, FIGURE_OF_LOADS, READING(pool.highest)},
    [FIGURE_MIN_LOAD] = {"min_load", "the lowest now, down servers aside", CELL_INT, SHOWN_ALWAYS,
                         WINDOWED_AT_END, FIGURE_OF_LOADS, .measure = min_load,
                         .definition = "the lowest load now, down servers aside"},
    [FIGURE_IMBALANCE] = {"imbalance", "highest load over mean load", CELL_REAL, SHOWN_ALWAYS,
                          WINDOWED_AT_END, FIGURE_OF_LOADS, .measure = imbalance,
                          .definition = "highest over mean load now, down servers aside"},
    [FIGURE_EVICTED] = {"evicted", "thrown off at least once", CELL_INT, SHOWN_IF_EVICTED,
                        WINDOWED_COUNT, 0, READING(tally.evicted),
                        .definition = "connections thrown off at least once"},
    [FIGURE_EVICTED_TWICE] = {"evicted_twice", "thrown off twice or more", CELL_INT,
                              SHOWN_IF_EVICTED, WINDOWED_COUNT, 0, READING(tally.evicted_twice),
                              .definition = "connections thrown off twice or more"},
    [FIGURE_MOST_EVICTIONS] = {"most_evictions", "of one connection", CELL_INT, SHOWN_IF_EVICTED,
                               WINDOWED_NOT, 0, READING(tally.most_evictions)},
    [FIGURE_AWAY] = {"away", "waiting to reconnect", CELL_INT, SHOWN_IF_ANY, WINDOWED_AT_END, 0,
                     READING(census.away), .definition = "waiting to reconnect now"},
    [FIGURE_PEAK_RATE] = {"peak_rate", "most placed on one server in a second", CELL_INT,
                          SHOWN_IF_TIMED, WINDOWED_WITHIN, FIGURE_OF_SERVERS, .measure = peak_rate,
                          .definition = "most placed on one server in a whole clock second"},
    [FIGURE_BUSY] = {"busy", "the servers' mean busy share", CELL_SHARE, SHOWN_IF_DEFINED,
                     WINDOWED_WITHIN, FIGURE_OF_SERVERS, .measure = busy,
                     .definition = "the mean share of the servers' slots in use"},
    [FIGURE_MEAN_TIME] = {"mean_time", "arrival to end, of those that succeed or will",
                          CELL_SECONDS, SHOWN_IF_DEFINED, WINDOWED_WITHIN, FIGURE_RUNS_OUT,
                          .measure = mean_time,
                          .definition =
                              "from arrival to end, of those that have succeeded or will"},
    [FIGURE_P50] = {"p50", "half take no longer", CELL_SECONDS, SHOWN_IF_DEFINED, WINDOWED_WITHIN,
                    FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE, .permille = 500,
                    .definition = "the time that half do not exceed, within 1%"},
    [FIGURE_P90] = {"p90", "9 in 10 take no longer", CELL_SECONDS, SHOWN_IF_TROUBLE,
                    WINDOWED_WITHIN, FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE, .permille = 900,
                    .definition = "the time that 9 in 10 do not exceed, within 1%"},
    [FIGURE_P95] = {"p95", "95 in 100 take no longer", CELL_SECONDS, SHOWN_IF_TROUBLE,
                    WINDOWED_WITHIN, FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE, .permille = 950,
                    .definition = "the time that 95 in 100 do not exceed, within 1%"},
    [FIGURE_P99] = {"p99", "99 in 100 take no longer", CELL_SECONDS, SHOWN_IF_DEFINED,
                    WINDOWED_WITHIN, FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE, .permille = 990,
                    .definition = "the time that 99 in 100 do not exceed, within 1%"},
    [FIGURE_P999] = {"p999", "999 in 1000 take no longer", CELL_SECONDS, SHOWN_IF_TROUBLE,
                     WINDOWED_WITHIN, FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE, .permille = 999,
                     .definition = "the time that 999 in 1000 do not exceed, within 1%"},
    [FIGURE_MAX_TIME] = {"max_time", "the longest", CELL_SECONDS, SHOWN_IF_DEFINED, WINDOWED_WITHIN,
                         FIGURE_RUNS_OUT, .measure = max_time, .definition = "the longest time"},
    [FIGURE_MEAN_WAIT] = {"mean_wait", "for a worker, or in a queue", CELL_SECONDS, SHOWN_IF_WAITS,
                          WINDOWED_WITHIN, FIGURE_RUNS_OUT, .measure = mean_wait,
                          .definition = "for a worker, or in a balancer's queue"},
    [FIGURE_P99_WAIT] = {"p99_wait", "99 in 100 wait no longer", CELL_SECONDS,
                         SHOWN_IF_TROUBLE_AND_WAITS, WINDOWED_WITHIN,
                         FIGURE_RUNS_OUT | FIGURE_IS_QUANTILE, .measure = p99_wait,
                         .definition = "the wait that 99 in 100 do not exceed, within 1%"},
    [FIGURE_WAIT_RATE] = {"wait_rate", "the share that had to wait", CELL_SHARE, SHOWN_IF_WAITS,
                          WINDOWED_WITHIN, FIGURE_RUNS_OUT, .measure = wait_rate,
                          .definition = "the share of successes that had to wait"},
    [FIGURE_FIT_ERROR] =
        {"fit_error", "how far FIT's simulation was from its log", CELL_SHARE, SHOWN_IF_DEFINED,
         WINDOWED_NOT, FIGURE_NOT_FOR_SIZE, .measure = fit_error,
         .definition = "the largest relative difference between a log and FIT's simulation of it"},
    [FIGURE_MOVED] = {"moved", "the share of keys that the last change moved", CELL_SHARE,
                      SHOWN_IF_DEFINED, .windowed = WINDOWED_NOT},
};

#include "study/measure/columns.h"

#define POOL_FIGURES                                                                               \
    FIGURE_SERVERS, FIGURE_REQUESTS, FIGURE_PLACED, FIGURE_REJECTED, FIGURE_DROP_RATE,             \
        FIGURE_REROUTED, FIGURE_LOST, FIGURE_ACTIVE, FIGURE_PEAK_ACTIVE, FIGURE_MAX_LOAD,          \
        FIGURE_MIN_LOAD, FIGURE_IMBALANCE, FIGURE_EVICTED, FIGURE_EVICTED_TWICE,                   \
        FIGURE_MOST_EVICTIONS, FIGURE_AWAY, FIGURE_PEAK_RATE, FIGURE_BUSY, FIGURE_MEAN_TIME,       \
        FIGURE_P50, FIGURE_P99, FIGURE_MAX_TIME, FIGURE_MEAN_WAIT, FIGURE_WAIT_RATE

#define PATH_FIGURES                                                                               \
    FIGURE_SUCCEEDED, FIGURE_FAILED, FIGURE_FAIL_RATE, FIGURE_TIMEOUTS, FIGURE_GOODPUT,            \
        FIGURE_TRIES, FIGURE_AMPLIFICATION, FIGURE_WASTED, FIGURE_RECOVERY, FIGURE_STUCK,          \
        FIGURE_QUEUED, FIGURE_IN_QUEUE, FIGURE_PEAK_QUEUE, FIGURE_PROBES, FIGURE_PEAK_LOAD,        \
        FIGURE_P90, FIGURE_P95, FIGURE_P999, FIGURE_P99_WAIT

#define SCALING_FIGURES FIGURE_READY, FIGURE_PEAK_READY, FIGURE_SERVER_TIME
#define LATER_FIGURES SCALING_FIGURES, FIGURE_FIT_ERROR

const column_id stats_columns[] = {POOL_FIGURES,  COLUMN_THEORY, COLUMN_MODEL,    PATH_FIGURES,
                                   COLUMN_THEORY, LATER_FIGURES, COLUMN_FINDINGS, COLUMNS_END};

const column_id window_columns[] = {POOL_FIGURES, PATH_FIGURES, LATER_FIGURES, COLUMN_FINDINGS,
                                    COLUMNS_END};

const column_id compare_columns[] = {POOL_FIGURES,  COLUMN_SKIPPED,  PATH_FIGURES, COLUMN_ERROR,
                                     LATER_FIGURES, COLUMN_FINDINGS, COLUMNS_END};

const column_id size_columns[] = {POOL_FIGURES,  COLUMN_MEETS,    COLUMN_POOL, PATH_FIGURES,
                                  LATER_FIGURES, COLUMN_FINDINGS, COLUMNS_END};

/* MAX counts on servers being the first. */
const column_id max_columns[] = {FIGURE_SERVERS,   FIGURE_REQUESTS,      FIGURE_PLACED,
                                 FIGURE_REJECTED,  FIGURE_DROP_RATE,     FIGURE_REROUTED,
                                 FIGURE_LOST,      FIGURE_SUCCEEDED,     FIGURE_FAILED,
                                 FIGURE_FAIL_RATE, FIGURE_TIMEOUTS,      FIGURE_GOODPUT,
                                 FIGURE_TRIES,     FIGURE_AMPLIFICATION, FIGURE_WASTED,
                                 FIGURE_RECOVERY,  FIGURE_STUCK,         FIGURE_QUEUED,
                                 FIGURE_IN_QUEUE,  FIGURE_PEAK_QUEUE,    FIGURE_PROBES,
                                 FIGURE_ACTIVE,    FIGURE_PEAK_ACTIVE,   FIGURE_PEAK_LOAD,
                                 FIGURE_MAX_LOAD,  FIGURE_MIN_LOAD,      FIGURE_IMBALANCE,
                                 FIGURE_EVICTED,   FIGURE_EVICTED_TWICE, FIGURE_MOST_EVICTIONS,
                                 FIGURE_AWAY,      FIGURE_PEAK_RATE,     FIGURE_BUSY,
                                 FIGURE_MEAN_TIME, FIGURE_P50,           FIGURE_P90,
                                 FIGURE_P95,       FIGURE_P99,           FIGURE_P999,
                                 FIGURE_MAX_TIME,  FIGURE_MEAN_WAIT,     FIGURE_P99_WAIT,
                                 FIGURE_WAIT_RATE, COLUMN_MEETS,         LATER_FIGURES,
                                 COLUMN_FINDINGS,  COLUMNS_END};

const column_id class_columns[] = {
    FIGURE_REQUESTS,      FIGURE_PLACED,    FIGURE_REJECTED,      FIGURE_DROP_RATE,
    FIGURE_REROUTED,      FIGURE_LOST,      FIGURE_SUCCEEDED,     FIGURE_FAILED,
    FIGURE_FAIL_RATE,     FIGURE_TIMEOUTS,  FIGURE_GOODPUT,       FIGURE_TRIES,
    FIGURE_AMPLIFICATION, FIGURE_STUCK,     FIGURE_QUEUED,        FIGURE_IN_QUEUE,
    FIGURE_ACTIVE,        FIGURE_EVICTED,   FIGURE_EVICTED_TWICE, FIGURE_MOST_EVICTIONS,
    FIGURE_AWAY,          FIGURE_MEAN_TIME, FIGURE_P50,           FIGURE_P90,
    FIGURE_P95,           FIGURE_P99,       FIGURE_P999,          FIGURE_MAX_TIME,
    FIGURE_MEAN_WAIT,     FIGURE_P99_WAIT,  FIGURE_WAIT_RATE,     COLUMN_FINDINGS,
    COLUMNS_END};

struct columns columns_with(const column_id *list, const struct class_figures *listed)
{
    struct columns columns;
    column_id *out = columns.of;
    for (; *list != COLUMNS_END; list++) {
        if (*list == COLUMN_FINDINGS)
            for (size_t i = 0; i < listed->count; i++)
                *out++ = (column_id)(FIGURE_COUNT + i);
        *out++ = *list;
    }
    *out = COLUMNS_END;
    return columns;
}

const char *column_name(const struct class_figures *listed, column_id column)
{
    static const char *const names[] = {
        [COLUMN_MODEL] = "theory", [COLUMN_SKIPPED] = "skipped", [COLUMN_ERROR] = "error",
        [COLUMN_MEETS] = "meets",  [COLUMN_POOL] = "pool",       [COLUMN_FINDINGS] = "findings"};
    return column_is_figure(column) ? figure_name(listed, column) : names[column];
}

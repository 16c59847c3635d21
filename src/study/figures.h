/* The figures of STATS, which EXPECT tests, COMPARE tabulates and SIZE bounds. */
#ifndef LBSH_STUDY_FIGURES_H
#define LBSH_STUDY_FIGURES_H

#include "report/table.h"
#include "study/simulation.h"

enum figure_id {
    FIGURE_SERVERS,
    FIGURE_REQUESTS,
    FIGURE_PLACED,
    FIGURE_REJECTED,
    FIGURE_DROP_RATE,
    FIGURE_REROUTED,
    FIGURE_LOST,
    FIGURE_SUCCEEDED,
    FIGURE_FAILED,
    FIGURE_FAIL_RATE,
    FIGURE_TIMEOUTS,
    FIGURE_GOODPUT,
    FIGURE_TRIES,
    FIGURE_AMPLIFICATION,
    FIGURE_WASTED,
    FIGURE_RECOVERY,
    FIGURE_STUCK,
    FIGURE_QUEUED,
    FIGURE_IN_QUEUE,
    FIGURE_PEAK_QUEUE,
    FIGURE_PROBES,
    FIGURE_ACTIVE,
    FIGURE_PEAK_ACTIVE,
    FIGURE_PEAK_LOAD,
    FIGURE_MAX_LOAD,
    FIGURE_MIN_LOAD,
    FIGURE_IMBALANCE,
    FIGURE_EVICTED,
    FIGURE_EVICTED_TWICE,
    FIGURE_MOST_EVICTIONS,
    FIGURE_AWAY,
    FIGURE_PEAK_RATE,
    FIGURE_BUSY,
    FIGURE_MEAN_TIME,
    FIGURE_P50,
    FIGURE_P90,
    FIGURE_P95,
    FIGURE_P99,
    FIGURE_P999,
    FIGURE_MAX_TIME,
    FIGURE_MEAN_WAIT,
    FIGURE_P99_WAIT,
    FIGURE_WAIT_RATE,
    FIGURE_COUNT
};

enum figure_flag {
    FIGURE_RUNS_OUT = 1 << 0, /* the work in flight has to be run to its end for it */
    FIGURE_IS_QUANTILE = 1 << 1,
    FIGURE_COUNTS_DROPS = 1 << 2,
    FIGURE_NOT_FOR_SIZE = 1 << 3, /* more servers do not lower it */
    FIGURE_IS_LATE = 1 << 4, /* newer than 0.1, so in CSV it follows all of that one's columns */

    /* When it is worth a line of text; with none of these, always. */
    FIGURE_IF_ANY = 1 << 5,
    FIGURE_IF_EVICTED = 1 << 6,
    FIGURE_IF_TIMED = 1 << 7,
    FIGURE_IF_PATH = 1 << 8, /* queues, faults, time-outs or the like are in use */
    FIGURE_IF_RETRIED = 1 << 9,
    FIGURE_IF_FAULTED = 1 << 10,
};

struct figure {
    const char *name;
    const char *meaning;
    enum cell_kind kind;
    uint32_t flags;
};

extern const struct figure figure_table[FIGURE_COUNT];

static inline bool figure_is(enum figure_id id, enum figure_flag flag)
{
    return (figure_table[id].flags & flag) != 0;
}

/* Times are in seconds; an undefined figure is NAN. */
struct figures {
    double values[FIGURE_COUNT];
};

bool figure_parse(struct text name, enum figure_id *id, struct error *error);

/* Reads a value of this kind of figure: 12% or 0.12, 250ms or 0.25. */
bool figure_parse_value(enum cell_kind kind, struct text text, double *value, struct error *error);

struct cell figure_cell(enum figure_id id, double value);

/* A capacity in a table: null where there is no limit. */
struct cell cell_capacity(uint32_t capacity);

/* In text, the figures of what has not come into play would only be clutter. */
bool figure_is_in_play(const struct core *core, const struct figures *figures, enum figure_id id);

/* All NAN. */
struct figures figures_undefined(void);

/* Those that need no running out; the rest are NAN. */
struct figures figures_of_counts(const struct core *core);

/* All of them. This runs the work in flight to its end, so the core is of no further use. */
bool figures_finish(struct core *core, struct figures *figures, struct progress *progress,
                    struct error *error);

/* All of them, through a copy. */
bool figures_measure(const struct core *core, struct figures *figures, struct progress *progress,
                     struct error *error);

/* The share of a server's slots in use since the counts were cleared, or NAN. */
double figures_busy(const struct core *core, server_id server);

#endif

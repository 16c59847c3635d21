/* The figures of STATS, which EXPECT tests, COMPARE tabulates and SIZE bounds. */
#ifndef LBSH_STUDY_MEASURE_FIGURES_H
#define LBSH_STUDY_MEASURE_FIGURES_H

#include "report/table.h"
#include "scenario/simulation.h"

#include <math.h>

enum figure_id {
    FIGURE_SERVERS,
    FIGURE_READY,
    FIGURE_PEAK_READY,
    FIGURE_SERVER_TIME,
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
    FIGURE_FIT_ERROR,
    FIGURE_COUNT,

    /* The ids from FIGURE_COUNT on are those that a command gives to figures of classes; see
     * class_figures.h. They have no row in the table. */
    FIGURE_SLOTS = FIGURE_COUNT + 16,
    /* The share of KEYS that the last change to the pool moved. It is measured only on request, so
     * it gets its id as a figure of a class does. This is only its row, the last of the table. */
    FIGURE_MOVED = FIGURE_COUNT
};

enum figure_flag {
    FIGURE_RUNS_OUT = 1 << 0,   /* the work in flight has to be run to its end for it */
    FIGURE_OF_LOADS = 1 << 1,   /* it needs the highest or the lowest load */
    FIGURE_OF_SERVERS = 1 << 2, /* it needs more than that of every server */
    FIGURE_IS_QUANTILE = 1 << 3,
    FIGURE_COUNTS_DROPS = 1 << 4,
    FIGURE_NOT_FOR_SIZE = 1 << 5, /* more servers do not lower it */
    FIGURE_IS_GOOD = 1 << 6,      /* more of it is no harm, so it takes no bound */

};

/* When a figure is worth a line of text. */
enum shown_if {
    SHOWN_ALWAYS,
    SHOWN_IF_ANY, /* it is above 0 */
    SHOWN_IF_EVICTED,
    SHOWN_IF_TIMED,
    SHOWN_IF_DEFINED,
    SHOWN_IF_WAITS,        /* something could make a request wait */
    SHOWN_IF_FAILS,        /* something could fail one, beside a want of room */
    SHOWN_IF_BEYOND_DROPS, /* that, or some fail that were not rejected */
    SHOWN_IF_BRAKED,       /* failures or a closed loop set it apart from the rate of arrivals */
    SHOWN_IF_TROUBLE,      /* something could fail one, or some have been queued */
    SHOWN_IF_TROUBLE_AND_WAITS,
    SHOWN_IF_RETRIED,
    SHOWN_IF_SCALED,
    SHOWN_IF_FAULTED, /* and the faults are over */
};

/* What a figure is to a window of time. */
enum windowed {
    WINDOWED_NOT,    /* it has no meaning there */
    WINDOWED_COUNT,  /* of what happened in it */
    WINDOWED_AT_END, /* as things stood when it ended */
    WINDOWED_WITHIN, /* a peak, a share or a time: measured from the window's own readings */
};

/* Times are in seconds; an undefined figure is NAN. */
struct figures {
    double values[FIGURE_SLOTS];
};

/* The figures of each class, by its id. Those that a class does not have are NAN. */
struct figures_by_class {
    uint32_t count;
    struct {
        char name[MAX_CLASS_BYTES + 1];
        struct figures figures;
    } of[MAX_CLASSES + 1];
};

/* What a pass over the servers finds. */
struct pool_readings {
    uint32_t not_down;
    uint32_t highest; /* the highest and lowest load of those servers */
    uint32_t lowest;
    double peak_rate;
    double busy; /* the sum of their shares */
    double worked;
    double wasted;
    double billed;
};

/* What figures are measured from, over the time since the clearing or over one window. */
struct readings {
    micros length;
    struct tally tally;
    struct census census;
    struct recovery_facts recovery;
    struct pool_readings pool;
    double stuck;
    double fail_rate;
    const struct histogram *times; /* of the successes; NULL unless there are some */
    const struct histogram *waits; /* those above 0 */
    uint64_t waits_known;          /* those of 0 included */
    struct figures figures;        /* as far as they have been measured, in order */
};

struct figure {
    const char *name;
    const char *meaning;
    enum cell_kind kind;
    enum shown_if shown;
    enum windowed windowed;
    uint32_t flags;

    /* One of three ways to measure it: a count at this place in struct readings, a quantile of the
     * times, or a function. */
    size_t offset;
    size_t size;
    uint32_t permille;
    double (*measure)(const struct readings *readings);

    /* For HELP and the manual, where the few words of `meaning` are not enough. */
    const char *definition;
};

extern const struct figure figure_table[FIGURE_MOVED + 1];

static inline const char *figure_definition(enum figure_id id)
{
    return figure_table[id].definition ? figure_table[id].definition : figure_table[id].meaning;
}

static inline enum windowed figure_windowed(enum figure_id id)
{
    return figure_table[id].windowed;
}

static inline bool figure_is(enum figure_id id, enum figure_flag flag)
{
    return (figure_table[id].flags & flag) != 0;
}

static inline bool figure_is_of_times(enum figure_id id)
{
    return figure_is(id, FIGURE_RUNS_OUT) && !figure_is(id, FIGURE_COUNTS_DROPS);
}

/* Whether the highest value of a figure wins, and not the lowest. */
static inline bool figure_is_best_high(enum figure_id id)
{
    return figure_is(id, FIGURE_IS_GOOD) || id == FIGURE_MIN_LOAD;
}

/* Whether it has a meaning for a class of requests. */
bool figure_is_for_classes(enum figure_id id);

/* Reads the name of a figure of the whole pool, without a class. */
bool figure_parse(struct text name, enum figure_id *id, struct error *error);

/* Reads a value of this kind of figure: 12% or 0.12, 250ms or 0.25. */
bool figure_parse_value(enum cell_kind kind, struct text text, double *value, struct error *error);

struct cell figure_cell(enum figure_id id, double value);

/* A capacity in a table: null where there is no limit. */
struct cell cell_capacity(uint32_t capacity);

/* In text, the figures of what has not come into play would only be clutter. */
bool figure_is_in_play(const struct simulation *simulation, const struct figures *figures,
                       enum figure_id id);

/* Whether any failed beside the rejected and the lost. */
bool figures_fail_otherwise(const struct figures *figures);

/* Whether drop_rate falls short of fail_rate, and so tells only a part. */
static inline bool figures_fail_beyond_drops(const struct figures *figures)
{
    return figures->values[FIGURE_FAIL_RATE] > figures->values[FIGURE_DROP_RATE] * (1 + 1e-9);
}

/* NAN where there is no whole. */
static inline double figure_ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* A figure may be made from those with lower ids, so readings->figures must have those. */
double figure_measure(enum figure_id id, const struct readings *readings);

/* All NAN. */
struct figures figures_undefined(void);

/* Those that need no running out; the rest are NAN. */
struct figures figures_of_counts(const struct core *core);

void figures_of_class_counts(const struct core *core, struct figures_by_class *classes);

/* One figure, if it can be had without a pass over the servers. A policy that keeps the levels has
 * been prepared. */
bool figure_at_a_glance(const struct core *core, enum figure_id id, double *value);

/* All of them. This runs the work in flight to its end, so the core is of no further use. */
bool figures_finish(struct core *core, struct figures *figures, struct progress *progress,
                    struct error *error);

/* The same, and those of the classes too. */
bool figures_finish_by_class(struct core *core, struct figures *figures,
                             struct figures_by_class *classes, struct progress *progress,
                             struct error *error);

/* All of them, through a copy. */
bool figures_measure(const struct core *core, struct figures *figures,
                     struct figures_by_class *classes, struct progress *progress,
                     struct error *error);

/* The server time of which `busy` is a share. Under an autoscaler, only billed time counts. */
static inline double figures_busy_base(const struct census *census, micros length, double billed)
{
    return census->had_autoscaler ? billed : (double)length * census->servers;
}

/* The share of a server's slots in use since the counts were cleared, or NAN. */
double figures_busy(const struct core *core, server_id server);

#endif

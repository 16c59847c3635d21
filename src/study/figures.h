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
    FIGURE_ACTIVE,
    FIGURE_PEAK_ACTIVE,
    FIGURE_MAX_LOAD,
    FIGURE_MIN_LOAD,
    FIGURE_IMBALANCE,
    FIGURE_EVICTED,
    FIGURE_EVICTED_TWICE,
    FIGURE_MOST_EVICTIONS,
    FIGURE_AWAY,
    FIGURE_PEAK_RATE,
    FIGURE_BUSY,
    FIGURE_MEAN_TIME, /* from here on, the work in flight has to be run to its end */
    FIGURE_P50,
    FIGURE_P99,
    FIGURE_MAX_TIME,
    FIGURE_MEAN_WAIT,
    FIGURE_WAIT_RATE,
    FIGURE_COUNT
};

struct figure {
    const char *name;
    const char *meaning;
    enum cell_kind kind;
};

extern const struct figure figure_table[FIGURE_COUNT];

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

/* The figures before FIGURE_MEAN_TIME; the rest are NAN. */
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

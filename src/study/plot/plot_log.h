/* PLOT log: requests, failures and p99 by window and by server, as logged and as simulated. A
 * request counts in the window in which it began, and for the last server that it tried. */
#ifndef LBSH_STUDY_PLOT_PLOT_LOG_H
#define LBSH_STUDY_PLOT_PLOT_LOG_H

#include "base/escape.h"
#include "report/chart/grid.h"
#include "report/table.h"
#include "study/measure/log_samples.h"

enum { LOG_PLOT_MOST_DRAWN = 6 /* servers */ };

struct log_cell {
    uint64_t requests;
    uint64_t failed;
    double p99; /* of the successes, in seconds; or NAN */
};

/* A zeroed plot is empty; free it in any case. */
struct log_plot {
    struct log_samples samples;
    micros since;           /* after the log's first request */
    uint32_t servers;       /* those with requests; "no server" counts as one */
    uint32_t lanes;         /* the first is for the whole pool */
    uint32_t *server_of;    /* by lane */
    struct log_cell *cells; /* by side, window and lane */
    double *values;         /* the grid's */
    struct shown names[LOG_PLOT_MOST_DRAWN + 1];
    struct buffer subtitle;
    struct grid grid;
    struct chart chart;
};

/* Sums up the samples from `since` to just before `until`, and leaves them in another order. A
 * `width` of 0 chooses one. A picture has only the servers with the most trouble. */
bool log_plot_measure(struct log_plot *plot, micros since, micros until, micros width,
                      bool is_picture, struct progress *progress, struct error *error);

/* Once it is measured, these make `chart`, or a table with a row for each window and lane. */
bool log_plot_draw(struct log_plot *plot, struct error *error);
void log_plot_tabulate(const struct log_plot *plot, struct table *table);

void log_plot_free(struct log_plot *plot);

#endif

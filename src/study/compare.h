/* Replays a scenario once for each combination of a sweep and each run, on all cores. */
#ifndef LBSH_STUDY_COMPARE_H
#define LBSH_STUDY_COMPARE_H

#include "study/figures.h"
#include "study/sweep.h"
#include "study/why.h"

enum { COMPARE_MAX_RUNS = 10000, COMPARE_MAX_REPLAYS = 1000000 };

struct compared {
    struct figures means;
    struct figures margins; /* half the width of the 95% interval; NAN with one run */
    double skipped;
    bool grows; /* its queues grow without bound */
};

/* A zeroed comparison is empty. */
struct comparison {
    struct sweep sweep;
    uint32_t runs;
    struct like_servers like;
    struct compared *rows;
};

void comparison_free(struct comparison *comparison);

/* Fills in the rows for the sweep and the runs. Run 0 has the scenario's own random numbers. */
bool comparison_run(struct comparison *comparison, const struct replay *scenario,
                    struct error *error);

struct variant comparison_variant(const struct comparison *comparison, size_t row);

/* Appends a line that names the first decision on which the rows part, or says that they do not. */
bool comparison_write_parting(const struct comparison *comparison, const struct replay *scenario,
                              const struct file_names *files, struct buffer *out,
                              struct error *error);

#endif

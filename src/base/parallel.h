/* Runs independent jobs on all cores. Each job writes only its own result, so the results do not
 * depend on how many cores there are. */
#ifndef LBSH_BASE_PARALLEL_H
#define LBSH_BASE_PARALLEL_H

#include "base/progress.h"

struct jobs {
    size_t count;
    /* Called from several threads. It passes `progress` on to its long work. */
    bool (*run)(struct jobs *jobs, size_t index, struct progress *progress, struct error *error);
};

size_t parallel_cores(void);

/* Stops at a failure, and gives that of the first job that failed. `progress`, which may be NULL,
 * is called only on the calling thread. */
bool parallel_run(struct jobs *jobs, struct progress *progress, struct error *error);

#endif

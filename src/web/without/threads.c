/* In place of base/parallel.c and input/read_ahead.c. A page that is opened as a file can share no
 * memory. */
#include "base/parallel.h"
#include "input/read_ahead.h"

#include <stdlib.h>

struct turn {
    struct progress progress;
    struct progress *outer;
    size_t job;
    size_t count;
};

size_t parallel_cores(void)
{
    return 1;
}

static bool report_whole(struct progress *progress, double share)
{
    const struct turn *turn = CONTAINER_OF(progress, struct turn, progress);
    const double done = (double)turn->job + (share > 0 ? share : 0);
    return !turn->outer || turn->outer->report(turn->outer, done / (double)turn->count);
}

bool parallel_run(struct jobs *jobs, struct progress *progress, struct error *error)
{
    struct turn turn = {.progress = {report_whole}, .outer = progress, .count = jobs->count};
    for (; turn.job < jobs->count; turn.job++)
        if (!progress_report(&turn.progress, 0, error) ||
            !jobs->run(jobs, turn.job, &turn.progress, error))
            return false;
    return true;
}

struct read_ahead *read_ahead_start(struct lines *lines, struct preparer *preparer)
{
    (void)lines, (void)preparer;
    return NULL;
}

void read_ahead_stop(struct read_ahead *ahead)
{
    (void)ahead;
}

/* As none is ever started, nothing reaches these. */

enum line_status read_ahead_next(struct read_ahead *ahead, const struct batch **batch,
                                 struct error *error)
{
    (void)ahead, (void)batch, (void)error;
    abort();
}

bool read_ahead_is_ready(struct read_ahead *ahead)
{
    (void)ahead;
    abort();
}

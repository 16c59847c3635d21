/* How long work tells its caller where it stands, and learns that it should stop. */
#ifndef LBSH_BASE_PROGRESS_H
#define LBSH_BASE_PROGRESS_H

#include "base/error.h"

struct progress {
    /* `share` is 0 to 1, or negative when unknown. Returns false to stop the work. Cheap enough
     * to call every few thousand steps. */
    bool (*report)(struct progress *progress, double share);
};

/* True to go on; otherwise the error says "interrupted". `progress` may be NULL. */
static inline bool progress_report(struct progress *progress, double share, struct error *error)
{
    return !progress || progress->report(progress, share) || FAIL_INTERRUPTED(error);
}

#endif

/* The loads of a scenario at even steps, for PLOT and PLAY. The steps are of time, from when the
 * counts were cleared; in a scenario whose clock stands still, they are of requests. */
#ifndef LBSH_STUDY_TIMELINE_H
#define LBSH_STUDY_TIMELINE_H

#include "base/buffer.h"
#include "study/replay.h"

enum { TIMELINE_SERVERS = 64, TIMELINE_MAX_MARKS = 1000 };

struct sample {
    double x; /* seconds, or the number of requests so far */
    uint32_t active;
    uint32_t servers;
    uint32_t not_down; /* those that these two, and the mean, are taken over */
    uint32_t highest;
    uint32_t lowest;
    uint32_t loads[TIMELINE_SERVERS]; /* of the first servers */
    uint8_t states[TIMELINE_SERVERS];
};

struct timeline_mark {
    double x;
    char label[32];
};

struct timeline {
    bool timed;
    struct sample *samples;
    size_t count;
    struct timeline_mark *marks; /* the first changes to the pool */
    size_t mark_count;
};

/* Takes up to `steps` + 1 samples. `live` is the scenario as it stands. Free it in any case. */
bool timeline_record(struct timeline *timeline, const struct core *live,
                     const struct replay *scenario, uint32_t steps, struct error *error);
void timeline_free(struct timeline *timeline);

#endif

/* Changes to the pool that wait for their time, earliest first and in the order given among
 * equals. A zeroed schedule is empty. */
#ifndef LBSH_STUDY_SCHEDULE_H
#define LBSH_STUDY_SCHEDULE_H

#include "base/buffer.h"
#include "study/entry.h"

enum { SCHEDULE_MAX_CHANGES = 3 * MAX_SERVERS };

struct scheduled {
    micros due;
    struct pool_change change; /* its name lies in the schedule */
    struct origin origin;
    size_t name_start;
};

struct schedule {
    struct scheduled *changes; /* each keeps its place, which is its timer's id */
    size_t count;
    size_t capacity;
    struct timers timers;
    struct buffer names;
    uint64_t pending_adds; /* servers that will be added */
};

bool schedule_copy(struct schedule *copy, const struct schedule *schedule);
void schedule_free(struct schedule *schedule);

bool schedule_add(struct schedule *schedule, micros due, const struct pool_change *change,
                  struct origin origin, struct error *error);

/* Adds a restart of each of `servers` servers, from `start` on: all of it, or nothing. */
bool schedule_add_rollout(struct schedule *schedule, const struct rollout *rollout, micros start,
                          uint32_t servers, struct origin origin, struct error *error);

static inline micros schedule_next(const struct schedule *schedule)
{
    return timers_next(&schedule->timers);
}

/* Removes the first change; its name is valid until the next is added. */
struct scheduled schedule_take(struct schedule *schedule);

#endif

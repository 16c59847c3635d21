/* A queue of timers, earliest first, and first set first among equals. Any timer can be cancelled
 * by its id. A zeroed queue is empty.
 *
 * It is a tournament: each timer has a leaf of a binary tree, and each other node holds the earlier
 * of its two children. A change plays the matches again from its leaf to the root. Unlike a heap's,
 * that way is known beforehand, so the processor has nothing to guess and nothing to wait for. */
#ifndef LBSH_BASE_TIMERS_H
#define LBSH_BASE_TIMERS_H

#include "base/micros.h"

struct timer {
    micros due;     /* FOREVER at a vacant leaf */
    uint32_t order; /* counts up, and may wrap */
    uint32_t id;    /* at a vacant leaf, the next such leaf */
};

struct timers {
    struct timer *tree; /* the root is at 1, and the children of n are at 2n and 2n + 1 */
    uint32_t *leaf_of;  /* by id; meaningful only while that timer is set */
    uint32_t count;
    uint32_t width; /* the number of leaves, and the place of the first: 0 or a power of two */
    uint32_t vacant_leaf;
    uint32_t capacity;
    uint32_t next_order;
};

/* Makes room for the ids below `capacity`. */
bool timers_reserve(struct timers *timers, uint32_t capacity);
bool timers_copy(struct timers *copy, const struct timers *timers);
void timers_free(struct timers *timers);

/* `id` has no timer yet, and `due` is before FOREVER. */
void timers_set(struct timers *timers, uint32_t id, micros due);

/* The same, for a queue in which the lowest id, below 2^31, is to come first among equals. */
void timers_set_by_id(struct timers *timers, uint32_t id, micros due);

/* `id` has a timer. */
void timers_cancel(struct timers *timers, uint32_t id);

static inline void timers_cancel_all(struct timers *timers)
{
    timers->count = timers->width = 0;
}

/* The same as cancelling the first timer and setting it again. */
void timers_postpone_first(struct timers *timers, micros due);

/* For ids that stand for a row and a column: the rows grow from `columns` to `wider`, for which
 * there is room. */
void timers_widen(struct timers *timers, uint32_t columns, uint32_t wider);

/* Whether more than TIMERS_FEW are due by `until`. */
enum { TIMERS_FEW = 256 };
bool timers_many_due(const struct timers *timers, micros until);

/* There is at least one. */
static inline struct timer timers_first(const struct timers *timers)
{
    return timers->tree[1];
}

/* When the first timer is due; FOREVER if there is none. */
static inline micros timers_next(const struct timers *timers)
{
    return timers->count > 0 ? timers_first(timers).due : FOREVER;
}

static inline micros timers_due(const struct timers *timers, uint32_t id)
{
    return timers->tree[timers->leaf_of[id]].due;
}

#endif

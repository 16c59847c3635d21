/* A queue of timers, earliest first, and first set first among equals: a binary heap in which any
 * timer can be cancelled by its id. A zeroed queue is empty. */
#ifndef LBSH_BASE_TIMERS_H
#define LBSH_BASE_TIMERS_H

#include "base/micros.h"

struct timer {
    micros due;
    uint32_t order; /* counts up, and may wrap */
    uint32_t id;
};

struct timers {
    struct timer *heap;
    uint32_t *positions; /* by id; meaningful only while that timer is set */
    uint32_t count;
    uint32_t capacity;
    uint32_t next_order;
};

/* Makes room for the ids below `capacity`. */
bool timers_reserve(struct timers *timers, uint32_t capacity);
bool timers_copy(struct timers *copy, const struct timers *timers);
void timers_free(struct timers *timers);

/* `id` has no timer yet. */
void timers_set(struct timers *timers, uint32_t id, micros due);

/* The same, for a queue in which the lowest id, below 2^31, is to come first among equals. */
void timers_set_by_id(struct timers *timers, uint32_t id, micros due);

/* `id` has a timer. */
void timers_cancel(struct timers *timers, uint32_t id);

/* The same as cancelling the first timer and setting it again. */
void timers_postpone_first(struct timers *timers, micros due);

/* For ids that stand for a row and a column: the rows grow from `columns` to `wider`, for which
 * there is room. */
void timers_widen(struct timers *timers, uint32_t columns, uint32_t wider);

/* Whether more than TIMERS_FEW are due by `until`. */
enum { TIMERS_FEW = 256 };
bool timers_many_due(const struct timers *timers, micros until);

/* When the first timer, heap[0], is due; FOREVER if there is none. */
static inline micros timers_next(const struct timers *timers)
{
    return timers->count > 0 ? timers->heap[0].due : FOREVER;
}

static inline micros timers_due(const struct timers *timers, uint32_t id)
{
    return timers->heap[timers->positions[id]].due;
}

#endif

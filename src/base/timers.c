#include "base/timers.h"

#include "base/memory.h"

bool timers_reserve(struct timers *timers, uint32_t capacity)
{
    if (capacity <= timers->capacity)
        return true;
    if (!RESIZE(timers->heap, capacity) || !RESIZE(timers->positions, capacity))
        return false;
    timers->capacity = capacity;
    return true;
}

/* The queue goes by value here and below, or each store would make the compiler read it again. */
static void put(struct timers timers, uint32_t position, struct timer timer)
{
    timers.heap[position] = timer;
    timers.positions[timer.id] = position;
}

bool timers_copy(struct timers *copy, const struct timers *timers)
{
    *copy = (struct timers){.count = timers->count, .next_order = timers->next_order};
    if (timers->capacity == 0)
        return true;
    if (!timers_reserve(copy, timers->capacity))
        return false;
    for (uint32_t position = 0; position < timers->count; position++)
        put(*copy, position, timers->heap[position]);
    return true;
}

void timers_free(struct timers *timers)
{
    free(timers->heap);
    free(timers->positions);
    *timers = (struct timers){0};
}

static bool is_before(const struct timer *a, const struct timer *b)
{
    /* Without a branch: on a tie, an earlier order borrows one. */
    return a->due - (micros)((a->order - b->order) >> 31) < b->due;
}

static void sift_up(struct timers timers, uint32_t hole, struct timer timer)
{
    for (; hole > 0 && is_before(&timer, &timers.heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        put(timers, hole, timers.heap[(hole - 1) / 2]);
    put(timers, hole, timer);
}

void timers_set(struct timers *timers, uint32_t id, micros due)
{
    const struct timer timer = {due, timers->next_order++, id};
    const uint32_t hole = timers->count++;
    sift_up(*timers, hole, timer);
}

void timers_set_by_id(struct timers *timers, uint32_t id, micros due)
{
    timers->next_order = id;
    timers_set(timers, id, due);
}

/* The hole sinks to a leaf, and the timer rises from there: it nearly always belongs low. */
static void fill_hole(struct timers queue, size_t hole, struct timer timer)
{
    size_t child = 2 * hole + 1;
    for (; child + 1 < queue.count; hole = child, child = 2 * hole + 1) {
        child += is_before(&queue.heap[child + 1], &queue.heap[child]);
        put(queue, (uint32_t)hole, queue.heap[child]);
    }
    if (child < queue.count) {
        put(queue, (uint32_t)hole, queue.heap[child]);
        hole = child;
    }
    sift_up(queue, (uint32_t)hole, timer);
}

void timers_cancel(struct timers *timers, uint32_t id)
{
    timers->count--;
    if (timers->positions[id] != timers->count)
        fill_hole(*timers, timers->positions[id], timers->heap[timers->count]);
}

void timers_postpone_first(struct timers *timers, micros due)
{
    if (timers->count == 1)
        timers->heap[0].due = due;
    else
        fill_hole(*timers, 0, (struct timer){due, timers->next_order++, timers->heap[0].id});
}

void timers_widen(struct timers *timers, uint32_t columns, uint32_t wider)
{
    for (uint32_t position = 0; position < timers->count; position++) {
        struct timer timer = timers->heap[position];
        timer.id = timer.id / columns * wider + timer.id % columns;
        put(*timers, position, timer);
    }
}

/* Those that are due form the top of the heap. */
bool timers_many_due(const struct timers *timers, micros until)
{
    uint32_t due[TIMERS_FEW + 2];
    uint32_t count = timers_next(timers) <= until;
    due[0] = 0;
    for (uint32_t i = 0; i < count && count <= TIMERS_FEW; i++)
        for (uint32_t child = 2 * due[i] + 1; child <= 2 * due[i] + 2; child++)
            if (child < timers->count && timers->heap[child].due <= until)
                due[count++] = child;
    return count > TIMERS_FEW;
}

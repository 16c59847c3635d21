#include "base/timers.h"

#include "base/memory.h"

enum { MOST_LEVELS = 31 };

bool timers_reserve(struct timers *timers, uint32_t capacity)
{
    if (capacity <= timers->capacity)
        return true;
    if (capacity > UINT32_C(1) << (MOST_LEVELS - 1))
        return false;
    uint32_t widest = 1;
    while (widest < capacity)
        widest *= 2;
    if (!RESIZE(timers->tree, 2 * (size_t)widest) || !RESIZE(timers->leaf_of, widest))
        return false;
    timers->capacity = widest;
    return true;
}

static void note_leaves(struct timers *timers)
{
    for (uint32_t leaf = timers->width; leaf < 2 * timers->width; leaf++)
        if (timers->tree[leaf].due != FOREVER)
            timers->leaf_of[timers->tree[leaf].id] = leaf;
}

bool timers_copy(struct timers *copy, const struct timers *timers)
{
    *copy = (struct timers){.next_order = timers->next_order};
    if (!timers_reserve(copy, timers->capacity))
        return false;
    if (timers->count == 0)
        return true;
    copy->count = timers->count;
    copy->width = timers->width;
    copy->vacant_leaf = timers->vacant_leaf;
    memcpy(copy->tree + 1, timers->tree + 1, (2 * (size_t)timers->width - 1) * sizeof *copy->tree);
    note_leaves(copy);
    return true;
}

void timers_free(struct timers *timers)
{
    free(timers->tree);
    free(timers->leaf_of);
    *timers = (struct timers){0};
}

/* It picks with a mask, as a branch here would be guessed wrongly half of the time. */
static struct timer earlier_of(struct timer a, struct timer b)
{
    const micros lead = (b.order - a.order) >> 31; /* which decides a tie */
    const int64_t takes_b = -(int64_t)(b.due - lead < a.due);
    return (struct timer){a.due ^ ((a.due ^ b.due) & takes_b),
                          a.order ^ ((a.order ^ b.order) & (uint32_t)takes_b),
                          a.id ^ ((a.id ^ b.id) & (uint32_t)takes_b)};
}

static void play_from(struct timer *tree, size_t node, struct timer timer)
{
    for (; node > 1; node /= 2) {
        tree[node] = timer;
        timer = earlier_of(timer, tree[node ^ 1]);
    }
    tree[1] = timer;
}

static void play_all(struct timers *timers)
{
    note_leaves(timers);
    for (size_t node = timers->width; node-- > 1;)
        timers->tree[node] = earlier_of(timers->tree[2 * node], timers->tree[2 * node + 1]);
}

/* No leaf is vacant. */
RARE static void add_level(struct timers *timers)
{
    const uint32_t width = GREATER(2 * timers->width, 1U);
    memcpy(timers->tree + width, timers->tree + timers->width,
           timers->width * sizeof *timers->tree);
    timers->vacant_leaf = width + timers->width;
    timers->width = width;
    for (uint32_t leaf = timers->vacant_leaf; leaf < 2 * width; leaf++)
        timers->tree[leaf] = (struct timer){.due = FOREVER, .id = leaf + 1};
    play_all(timers);
}

void timers_set(struct timers *timers, uint32_t id, micros due)
{
    if (timers->count++ == timers->width)
        add_level(timers);
    const uint32_t leaf = timers->vacant_leaf;
    timers->vacant_leaf = timers->tree[leaf].id;
    timers->leaf_of[id] = leaf;
    play_from(timers->tree, leaf, (struct timer){due, timers->next_order++, id});
}

void timers_set_by_id(struct timers *timers, uint32_t id, micros due)
{
    timers->next_order = id;
    timers_set(timers, id, due);
}

void timers_cancel(struct timers *timers, uint32_t id)
{
    const struct timer vacancy = {.due = FOREVER, .id = timers->vacant_leaf};
    timers->count--;
    timers->vacant_leaf = timers->leaf_of[id];
    play_from(timers->tree, timers->vacant_leaf, vacancy);
}

void timers_postpone_first(struct timers *timers, micros due)
{
    const uint32_t id = timers_first(timers).id;
    play_from(timers->tree, timers->leaf_of[id], (struct timer){due, timers->next_order++, id});
}

void timers_widen(struct timers *timers, uint32_t columns, uint32_t wider)
{
    for (uint32_t leaf = timers->width; leaf < 2 * timers->width; leaf++) {
        struct timer *timer = &timers->tree[leaf];
        if (timer->due != FOREVER)
            timer->id = timer->id / columns * wider + timer->id % columns;
    }
    play_all(timers);
}

/* Below a node that is not due, nothing is. */
bool timers_many_due(const struct timers *timers, micros until)
{
    uint32_t unvisited[MOST_LEVELS] = {1};
    uint32_t due = 0;
    for (size_t left = timers->count > TIMERS_FEW; left > 0 && due <= TIMERS_FEW;) {
        const uint32_t node = unvisited[--left];
        if (timers->tree[node].due > LESSER(until, FOREVER - 1))
            continue;
        if (node >= timers->width) {
            due++;
        } else {
            unvisited[left++] = 2 * node;
            unvisited[left++] = 2 * node + 1;
        }
    }
    return due > TIMERS_FEW;
}

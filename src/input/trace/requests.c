#include "input/trace/requests.h"

#include "base/memory.h"
#include "base/sort.h"
#include "base/timers.h"

enum { FIRST_CAPACITY = 256 };

bool requests_add(struct requests *requests, struct trace_request request, const micros *queued)
{
    if (requests->count == requests->capacity) {
        /* A quarter more, not double: this array is nearly all that a large log costs. */
        const size_t capacity = requests->capacity + requests->capacity / 4 + FIRST_CAPACITY;
        if (!RESIZE(requests->items, capacity) || (queued && !RESIZE(requests->queued, capacity)))
            return false;
        requests->capacity = capacity;
    }
    if (queued)
        requests->queued[requests->count] = *queued;
    requests->items[requests->count++] = request;
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    const struct trace_request *a = left;
    const struct trace_request *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* A request takes over the timer of one that has ended, so their number grows to just the peak. */
static bool take_place(struct timers *ends, micros start, micros end)
{
    uint32_t id = ends->count;
    if (ends->count > 0 && timers_next(ends) <= start) {
        id = ends->heap[0].id;
        timers_cancel(ends, id);
    } else if (id == ends->capacity &&
               (id > UINT32_MAX / 4 || !timers_reserve(ends, (uint32_t)memory_grown(id, id + 1)))) {
        return false;
    }
    timers_set(ends, id, end);
    return true;
}

static bool measure(struct requests *requests, struct request_figures *figures)
{
    const micros first = requests->items[0].start;
    struct timers ends = {0};
    bool enough_memory = true;
    *figures = (struct request_figures){0};
    for (size_t i = 0; i < requests->count && enough_memory; i++) {
        struct trace_request *request = &requests->items[i];
        request->start -= first;
        const micros end = request->start + request->duration;
        enough_memory = take_place(&ends, request->start, end);
        figures->widest_gap = GREATER(figures->widest_gap, request->start - figures->span);
        figures->span = request->start;
        figures->last_end = GREATER(figures->last_end, end);
        figures->longest = GREATER(figures->longest, request->duration);
    }
    figures->peak = ends.count;
    timers_free(&ends);
    return enough_memory;
}

bool requests_finish(struct requests *requests, struct request_figures *figures,
                     struct progress *progress, struct error *error)
{
    if (!RESIZE(requests->items, requests->count))
        return FAIL_MEMORY(error);
    requests->capacity = requests->count;
    const size_t count = requests->count;
    struct trace_request *spare =
        memory_resize(NULL, requests->queued ? 2 * count : count, sizeof *spare);
    if (!spare)
        return FAIL_MEMORY(error);
    struct effort effort = {0};
    effort_begin(&effort, progress, error);
    /* The sort is stable, so it puts the times in the queue in the same order as their requests. */
    struct trace_request *waits = spare + count;
    for (size_t i = 0; i < count && requests->queued; i++)
        waits[i] = (struct trace_request){.start = requests->items[i].start,
                                          .duration = requests->queued[i]};
    const bool sorted =
        sort_items(requests->items, spare, count, sizeof *spare, compare_starts, &effort) &&
        (!requests->queued ||
         sort_items(waits, spare, count, sizeof *spare, compare_starts, &effort));
    for (size_t i = 0; i < count && requests->queued; i++)
        requests->queued[i] = waits[i].duration;
    free(spare);
    return sorted && (measure(requests, figures) || FAIL_MEMORY(error));
}

#include "input/trace/requests.h"

#include "base/memory.h"
#include "base/timers.h"

enum { FIRST_CAPACITY = 256, SHORT_RUN = 32, STEPS_PER_REPORT = 1 << 16 };

bool requests_add(struct requests *requests, struct trace_request request)
{
    if (requests->count == requests->capacity) {
        /* A quarter more, not double: this array is nearly all that a large log costs. */
        const size_t capacity = requests->capacity + requests->capacity / 4 + FIRST_CAPACITY;
        if (!RESIZE(requests->items, capacity))
            return false;
        requests->capacity = capacity;
    }
    requests->items[requests->count++] = request;
    return true;
}

static void insertion_sort(struct trace_request *items, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const struct trace_request item = items[i];
        size_t place = i;
        for (; place > 0 && items[place - 1].start > item.start; place--)
            items[place] = items[place - 1];
        items[place] = item;
    }
}

/* Moves only the stretch in which the two sorted halves overlap. A log is nearly in order, so that
 * is short, and most of `spare` is never touched. */
static void merge(struct trace_request *items, size_t half, size_t count,
                  struct trace_request *spare)
{
    size_t out = half;
    while (out > 0 && items[out - 1].start > items[half].start)
        out--;
    const size_t moved = half - out;
    memcpy(spare, items + out, moved * sizeof *spare);
    for (size_t left = 0, right = half; left < moved;) {
        const bool from_right = right < count && items[right].start < spare[left].start;
        items[out++] = from_right ? items[right++] : spare[left++];
    }
}

/* qsort is not stable, cannot be interrupted, and with glibc's second array makes a large log cost
 * two fifths more memory. */
static bool sort(struct trace_request *items, size_t count, struct trace_request *spare,
                 struct progress *progress, struct error *error)
{
    if (count <= SHORT_RUN) {
        insertion_sort(items, count);
        return true;
    }
    const size_t half = count / 2;
    if (!sort(items, half, spare, progress, error) ||
        !sort(items + half, count - half, spare, progress, error))
        return false;
    merge(items, half, count, spare);
    return count < STEPS_PER_REPORT || progress_report(progress, -1, error);
}

/* A request takes over the timer of one that has ended, so their number grows to just the peak. */
static bool take_place(struct timers *ends, micros start, micros end)
{
    uint32_t id = ends->count;
    if (timers_next(ends) <= start) {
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
    struct trace_request *spare = memory_resize(NULL, requests->count / 2, sizeof *spare);
    if (!spare)
        return FAIL_MEMORY(error);
    const bool sorted = sort(requests->items, requests->count, spare, progress, error);
    free(spare);
    return sorted && (measure(requests, figures) || FAIL_MEMORY(error));
}

/* Puts the requests in order of start, and measures them. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/sort.h"
#include "base/timers.h"
#include "import/log/reading.h"

enum { MOST_STRETCHES = 4 };

static int compare_starts(const void *left, const void *right)
{
    const struct trace_request *a = left;
    const struct trace_request *b = right;
    return a->start < b->start ? -1 : a->start > b->start;
}

/* A request takes over the timer of one that has ended, so their number grows to just the peak. */
static bool take_place(struct timers *ends, micros start, micros end)
{
    const uint32_t id = ends->count;
    if (timers_next(ends) <= start)
        timers_postpone_first(ends, end);
    else if (timers_reserve(ends, id + 1))
        timers_set(ends, id, end);
    else
        return false;
    return true;
}

/* A long log is sorted and measured in stretches, each on a core of its own. */
struct stretches {
    struct jobs jobs;
    struct trace_request *requests;
    struct trace_request *spare; /* as many */
    size_t count;
    uint32_t peaks[MOST_STRETCHES];
};

static size_t start_of(const struct stretches *stretches, size_t index)
{
    return (size_t)((uint64_t)stretches->count * index / stretches->jobs.count);
}

static struct stretches stretches_of(struct trace_request *requests, size_t count)
{
    enum { LEAST_LENGTH = 1 << 14 };
    const size_t most = LESSER(1 + count / LEAST_LENGTH, (size_t)MOST_STRETCHES);
    const size_t cores = parallel_cores();
    return (struct stretches){
        .jobs.count = LESSER(cores, most), .requests = requests, .count = count};
}

HOT_PATH static bool sort_stretch(struct jobs *jobs, size_t index, struct progress *progress,
                                  struct error *error)
{
    const struct stretches *stretches = CONTAINER_OF(jobs, struct stretches, jobs);
    const size_t start = start_of(stretches, index);
    struct effort effort = {0};
    effort_begin(&effort, progress, error);
    return sort_items(stretches->requests + start, stretches->spare + start,
                      start_of(stretches, index + 1) - start, sizeof *stretches->spare,
                      compare_starts, &effort);
}

static bool sort_requests(struct trace_request *requests, size_t count, struct progress *progress,
                          struct error *error)
{
    struct stretches stretches = stretches_of(requests, count);
    stretches.jobs.run = sort_stretch;
    stretches.spare = memory_resize(NULL, count, sizeof *requests);
    const bool sorted =
        stretches.spare ? parallel_run(&stretches.jobs, progress, error) : FAIL_MEMORY(error);
    for (size_t i = 1; sorted && i < stretches.jobs.count; i++)
        sort_merge((char *)requests, (char *)(requests + start_of(&stretches, i)),
                   (char *)(requests + start_of(&stretches, i + 1)), (char *)stretches.spare,
                   sizeof *requests, compare_starts);
    free(stretches.spare);
    return sorted;
}

/* Of the earlier requests, only those count that last into the stretch. */
HOT_PATH static bool find_peak(struct jobs *jobs, size_t index, struct progress *progress,
                               struct error *error)
{
    (void)progress;
    struct stretches *stretches = CONTAINER_OF(jobs, struct stretches, jobs);
    const struct trace_request *first = stretches->requests + start_of(stretches, index);
    const struct trace_request *past = stretches->requests + start_of(stretches, index + 1);
    struct timers ends = {0};
    bool has_room = true;
    for (const struct trace_request *request = stretches->requests; request < past && has_room;
         request++) {
        const micros end = request->start + request->duration;
        if (!request->foreign && (request >= first || end > first->start))
            has_room = take_place(&ends, request->start, end);
    }
    stretches->peaks[index] = ends.count;
    timers_free(&ends);
    return has_room || FAIL_MEMORY(error);
}

static bool measure(struct reading *reading, struct progress *progress)
{
    struct trace *trace = &reading->trace;
    const micros first = trace->requests[0].start;
    const enum time_form form = reading->times.form;
    trace->clock = (struct trace_clock){form == FORM_DATE || form == FORM_EPOCH ? CLOCK_DATED
                                        : form == FORM_CLOCK                    ? CLOCK_TIME_OF_DAY
                                                                                : CLOCK_NONE,
                                        first + reading->times.east};
    for (size_t i = 0; i < trace->count; i++) {
        struct trace_request *request = &trace->requests[i];
        request->start -= first;
        reading->widest_gap = GREATER(reading->widest_gap, request->start - reading->span);
        reading->span = request->start;
        reading->latest_end = GREATER(reading->latest_end, request->start + request->duration);
        reading->longest = GREATER(reading->longest, request->duration);
    }

    struct stretches stretches = stretches_of(trace->requests, trace->count);
    stretches.jobs.run = find_peak;
    const bool measured = parallel_run(&stretches.jobs, progress, reading->error);
    for (size_t i = 0; i < stretches.jobs.count; i++)
        trace->peak = GREATER(trace->peak, stretches.peaks[i]);
    return measured;
}

/* The sort is stable, so the same starts put the evidence in the same order as its requests. */
static bool sort_evidence(struct trace *trace, struct progress *progress, struct error *error)
{
    struct trace_request *places = memory_resize(NULL, trace->count, sizeof *places);
    struct request_evidence *evidence = trace->evidence.of;
    if (!places)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < trace->count; i++)
        places[i] =
            (struct trace_request){.start = trace->requests[i].start, .duration = (micros)i};
    const bool sorted = sort_requests(places, trace->count, progress, error);
    /* Each cycle of the permutation is followed once. */
    for (size_t first = 0; sorted && first < trace->count; first++) {
        const struct request_evidence displaced = evidence[first];
        for (size_t to = first; places[to].duration >= 0;) {
            const size_t from = (size_t)places[to].duration;
            evidence[to] = from == first ? displaced : evidence[from];
            places[to].duration = -1;
            to = from;
        }
    }
    free(places);
    return sorted;
}

bool reading_sort(struct reading *reading, struct progress *progress)
{
    struct trace *trace = &reading->trace;
    struct error *error = reading->error;
    return (RESIZE(trace->requests, trace->count) || FAIL_MEMORY(error)) &&
           (!trace->evidence.of || sort_evidence(trace, progress, error)) &&
           sort_requests(trace->requests, trace->count, progress, error) &&
           measure(reading, progress);
}

/* The gaps between a server's answers, and what happened to its other tries meanwhile. */
#include <math.h>
#include <stdlib.h>

#include "base/histogram.h"
#include "base/memory.h"
#include "base/sort.h"
#include "import/fit/estimate/estimate.h"

enum {
    MANY_TRIES = 12,   /* a server that is in service does not miss so many by chance */
    LONG_STAY = 10,    /* times the typical work */
    ANSWERS_SEEN = 32, /* after a silence, for the tries that it held */
    SILENCES_SEEN = 256,
};

/* A try, for putting them in order of their ends. */
struct ended {
    micros end;
    const struct logged_try *logged;
};

static int compare_ends(const void *left, const void *right)
{
    const micros a = ((const struct ended *)left)->end;
    const micros b = ((const struct ended *)right)->end;
    return (a > b) - (a < b);
}

static size_t requests_before(const struct trace *trace, micros time)
{
    size_t low = 0;
    for (size_t high = trace->count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (trace->requests[middle].start < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool silences_is_long(const struct estimate *estimate, uint32_t server, micros from, micros until)
{
    const struct tries *tries = &estimate->fit->tries;
    const double share = fmax((double)tries->by_server[server].count / (double)tries->count,
                              0.5 / estimate->fit->count);
    return until > from && share * (double)(requests_before(estimate->trace, until) -
                                            requests_before(estimate->trace, from)) >=
                               MANY_TRIES;
}

const struct health_notice *notice_from(const struct estimate *estimate, uint32_t server,
                                        micros time)
{
    size_t low = 0;
    for (size_t high = estimate->notice_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const struct health_notice *notice = &estimate->notices[middle];
        if (notice->server < server || (notice->server == server && notice->time < time))
            low = middle + 1;
        else
            high = middle;
    }
    return low < estimate->notice_count && estimate->notices[low].server == server
               ? &estimate->notices[low]
               : NULL;
}

static void add_failure(const struct estimate *estimate, struct silence *silence,
                        const struct logged_try *try)
{
    const bool is_cut = try->ending == ENDING_CUT;
    if (is_cut || try->ending == ENDING_REFUSAL) {
        silence->refusals++;
        silence->first_refusal = LESSER(silence->first_refusal, is_cut ? try->end : try->sent);
        silence->last_refusal = GREATER(silence->last_refusal, try->end);
    } else if (try->ending != ENDING_CLIENT_LEFT ||
               (double)(try->end - try->sent) >= LONG_STAY * typical_work(estimate, try)) {
        silence->timeouts++;
        silence->unreached += try->ending == ENDING_UNREACHED;
        silence->first_stuck = LESSER(silence->first_stuck, try->sent);
        silence->last_timeout = GREATER(silence->last_timeout, try->end);
    }
}

/* Twice a work so great that all of a server's workers would not have one at once by chance. */
static double rare_work(const struct estimate *estimate, const struct histogram *works,
                        uint32_t workers)
{
    double above = fmax((double)works->count * exp(-estimate->surprise / workers), 2.0 * workers);
    uint32_t bucket = HISTOGRAM_BUCKETS - 1;
    while (bucket > 0 && (above -= (double)works->buckets[bucket]) >= 0)
        bucket--;
    return 2 * (double)histogram_bucket_start(bucket);
}

/* Cheap requests wait long behind dear ones, so the dearest of them sets the bar. */
static void count_held(const struct estimate *estimate, struct silence *silence,
                       const struct ended *next, const struct ended *end, double bar)
{
    end = next + LESSER(end - next, ANSWERS_SEEN);
    for (const struct ended *one = next; one < end; one++)
        if (one->logged->sent < silence->until - SECOND)
            bar = fmax(bar, LONG_STAY * typical_work(estimate, one->logged));
    for (const struct ended *one = next; one < end; one++) {
        if ((double)(silence->until - GREATER(one->logged->sent, silence->from)) >=
            fmax(bar, SECOND)) {
            silence->held++;
            silence->first_stuck = LESSER(silence->first_stuck, one->logged->sent);
        }
    }
}

static struct silence silence_from(uint32_t server, micros from)
{
    return (struct silence){
        .server = server, .from = from, .first_refusal = FOREVER, .first_stuck = FOREVER};
}

static bool is_answer(const struct logged_try *try)
{
    return try->ending == ENDING_ANSWER || try->ending == ENDING_ERROR;
}

static bool find_on_server(struct estimate *estimate, uint32_t server, const struct ended *ends,
                           double rare)
{
    const size_t count = estimate->fit->tries.by_server[server].count;
    const micros usual_gap = estimate->fit->tries.end / (micros)(count + 1);
    struct silence silence = silence_from(server, 0);
    micros last_times[2] = {0}; /* how long two recent answers took */
    for (size_t i = 0; i <= count; i++) {
        const struct logged_try *try = i < count ? ends[i].logged : NULL;
        if (try && !is_answer(try)) {
            add_failure(estimate, &silence, try);
            if (try->ending == ENDING_TIMEOUT)
                silence.follows_backlog = last_times[0] + last_times[1] >= try->end - try->sent;
            continue;
        }
        silence.until = try ? try->end : estimate->fit->tries.end;
        silence.next = try;
        const micros length = silence.until - silence.from;
        silence.is_long = (!try || length > 3 * usual_gap || length > SECOND) &&
                          silences_is_long(estimate, server, silence.from, silence.until);
        if (try && length > SECOND && silence.until - try->sent > SECOND)
            count_held(estimate, &silence, ends + i, ends + count, rare);
        if (silence.is_long || silence.refusals + silence.timeouts + silence.held > 0) {
            if (!RESERVE(estimate->silences, estimate->silence_capacity,
                         estimate->silence_count + 1))
                return FAIL_MEMORY(estimate->effort->error);
            estimate->silences[estimate->silence_count++] = silence;
        }
        silence = silence_from(server, silence.until);
        last_times[i % 2] = try ? try->end - try->sent : 0;
    }
    return true;
}

/* A long silence, for putting those of all servers in order of time. */
struct suspect {
    struct silence *silence;
};

static int compare_starts(const void *left, const void *right)
{
    const struct silence *a = ((const struct suspect *)left)->silence;
    const struct silence *b = ((const struct suspect *)right)->silence;
    return a->from != b->from ? (a->from < b->from ? -1 : 1) : (a > b) - (a < b);
}

/* HAProxy does not say which server it redispatched from. Of those that were long silent, it was
 * the last to fall silent, as the others would have been out of service by then. */
static bool place_redispatches(struct estimate *estimate)
{
    struct suspect *suspects = memory_new(estimate->silence_count, sizeof *suspects);
    size_t count = 0;
    size_t begun = 0;
    if (!suspects)
        return FAIL_MEMORY(estimate->effort->error);
    for (size_t i = 0; i < estimate->silence_count; i++)
        if (estimate->silences[i].is_long &&
            estimate->fit->servers[estimate->silences[i].server].is_seen)
            suspects[count++].silence = &estimate->silences[i];
    qsort(suspects, count, sizeof *suspects, compare_starts);
    EACH_TRY (try, estimate->fit->tries.unplaced) {
        const micros time = try->ending == ENDING_TIMEOUT ? try->end : try->sent;
        while (begun < count && suspects[begun].silence->from <= time)
            begun++;
        for (size_t i = begun; i > 0 && begun - i < SILENCES_SEEN; i--) {
            struct silence *silence = suspects[i - 1].silence;
            if (silence->from <= time && time <= silence->until &&
                silence->server != estimate->trace->requests[try->request].server) {
                add_failure(estimate, silence, try);
                break;
            }
        }
    }
    free(suspects);
    return true;
}

bool silences_find(struct estimate *estimate)
{
    const struct fit *fit = estimate->fit;
    const size_t room = fit->tries.ends.capacity;
    struct ended *ends = memory_resize(NULL, 2 * room, sizeof *ends);
    struct histogram *works = memory_new(1, sizeof *works);
    bool found = (ends && works) || FAIL_MEMORY(estimate->effort->error);
    for (size_t i = 0; found && i < fit->tries.count; i++)
        if (try_is_clean(&fit->tries.all[i]))
            histogram_add(works, fit->tries.all[i].work);
    for (uint32_t server = 0; found && server < fit->count; server++) {
        const struct try_list list = fit->tries.by_server[server];
        for (size_t i = 0; i < list.count; i++)
            ends[i] = (struct ended){list.of[i].end, &list.of[i]};
        const double rare = list.count < 3
                                ? INFINITY
                                : rare_work(estimate, works, fit->servers[server].workers.least);
        found = sort_items(ends, ends + room, list.count, sizeof *ends, compare_ends,
                           estimate->effort) &&
                find_on_server(estimate, server, ends, rare);
    }
    free(ends);
    free(works);
    return found && place_redispatches(estimate);
}

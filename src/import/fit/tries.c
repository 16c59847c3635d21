#include "import/fit/tries.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/sort.h"

enum { FEW_OF_A_KIND = 8 };

void tries_free(struct tries *tries)
{
    free(tries->all);
    free(tries->by_server);
    free(tries->answers);
    free(tries->first_answer);
    timers_free(&tries->ends);
    *tries = (struct tries){0};
}

static bool number_kinds(struct tries *tries, struct trace *trace)
{
    struct request_evidence *const evidence = trace->evidence.of;
    struct name_set hashes = {0};
    bool numbered = true;
    for (size_t i = 0; numbered && i < trace->count; i++) {
        const uint32_t hash = evidence[i].kind;
        numbered = name_set_add(&hashes, (struct text){(const char *)&hash, sizeof hash},
                                &evidence[i].kind);
    }
    uint32_t *ids = numbered ? memory_new(hashes.count, sizeof *ids) : NULL; /* at first, counts */
    for (size_t i = 0; ids && i < trace->count; i++)
        ids[evidence[i].kind] += evidence[i].ending == ENDING_ANSWER;
    tries->kind_count = 1;
    for (uint32_t i = 0; ids && i < hashes.count; i++)
        ids[i] = ids[i] < FEW_OF_A_KIND ? 0 : tries->kind_count++;
    for (size_t i = 0; ids && i < trace->count; i++)
        evidence[i].kind = ids[evidence[i].kind];
    numbered = ids != NULL;
    free(ids);
    name_set_free(&hashes);
    return numbered;
}

/* The tries are added twice. The first time their lists have no memory, and only count them. */
static void add(struct tries *tries, uint32_t server, struct logged_try try)
{
    struct try_list *list =
        server == TRACE_NO_SERVER ? &tries->unplaced : &tries->by_server[server];
    if (list->of)
        list->of[list->count] = try;
    list->count++;
    tries->end = GREATER(tries->end, try.end);
}

static void add_all(struct tries *tries, const struct trace *trace)
{
    for (uint32_t i = 0; i < trace->count; i++) {
        const struct trace_request *request = &trace->requests[i];
        const struct request_evidence *own = &trace->evidence.of[i];
        const micros end = request->start + request->duration;
        for (size_t k = own->first_earlier; k < (size_t)own->first_earlier + own->earlier_count;
             k++) {
            const struct earlier_try *earlier = &trace->evidence.earlier_tries[k];
            add(tries, earlier->server,
                (struct logged_try){.sent = LESSER(request->start + earlier->sent, end),
                                    .end = LESSER(request->start + earlier->end, end),
                                    .request = i,
                                    .kind = own->kind,
                                    .status = earlier->status,
                                    .ending = earlier->ending});
        }
        if (own->ending != ENDING_UNSENT && request->server != TRACE_NO_SERVER)
            add(tries, request->server,
                (struct logged_try){.sent = LESSER(request->start + own->sent, end),
                                    .end = end,
                                    .request = i,
                                    .kind = own->kind,
                                    .status = own->status,
                                    .ending = own->ending,
                                    .is_last = true});
    }
}

static int compare_sendings(const void *left, const void *right)
{
    const micros a = ((const struct logged_try *)left)->sent;
    const micros b = ((const struct logged_try *)right)->sent;
    return (a > b) - (a < b);
}

static bool list_by_server(struct tries *tries, const struct trace *trace, struct effort *effort)
{
    const uint32_t servers = trace->servers.count;
    size_t longest = 0;
    add_all(tries, trace);
    tries->count = tries->unplaced.count;
    for (uint32_t i = 0; i < servers; i++) {
        tries->count += tries->by_server[i].count;
        longest = GREATER(longest, tries->by_server[i].count);
    }
    if (GREATER(tries->count, trace->count) > INT32_MAX)
        return FAIL(effort->error, "FIT takes at most %d tries; since= and until= pick a part",
                    INT32_MAX);
    if (!RESIZE(tries->all, tries->count + 1) ||
        !timers_reserve(&tries->ends, (uint32_t)longest + 1))
        return FAIL_MEMORY(effort->error);
    struct logged_try *next = tries->all;
    for (uint32_t i = 0; i <= servers; i++) {
        struct try_list *list = i < servers ? &tries->by_server[i] : &tries->unplaced;
        list->of = next;
        next += list->count;
        list->count = 0;
    }
    add_all(tries, trace);
    struct logged_try *spare = memory_resize(NULL, longest + 1, sizeof *spare);
    bool sorted = spare || FAIL_MEMORY(effort->error);
    for (uint32_t i = 0; sorted && i < servers; i++)
        sorted = sort_items(tries->by_server[i].of, spare, tries->by_server[i].count, sizeof *spare,
                            compare_sendings, effort);
    free(spare);
    return sorted;
}

/* A counting sort. Each kind's start is first kept one place too far up, where it serves as that
 * kind's cursor; filling the kind in moves it on to the start of the next. */
static bool list_by_kind(struct tries *tries)
{
    size_t *first = tries->first_answer = memory_new((size_t)tries->kind_count + 2, sizeof *first);
    if (!first || !RESIZE(tries->answers, tries->count + 1))
        return false;
    for (size_t i = 0; i < tries->count; i++)
        first[tries->all[i].kind + 2] += tries->all[i].ending == ENDING_ANSWER;
    for (kind_id kind = 0; kind < tries->kind_count; kind++)
        first[kind + 2] += first[kind + 1];
    for (uint32_t i = 0; i < tries->count; i++)
        if (tries->all[i].ending == ENDING_ANSWER)
            tries->answers[first[tries->all[i].kind + 1]++] = i;
    return true;
}

bool tries_list(struct tries *tries, struct trace *trace, struct effort *effort)
{
    tries->by_server = memory_new(trace->servers.count, sizeof *tries->by_server);
    if (!tries->by_server || !number_kinds(tries, trace))
        return FAIL_MEMORY(effort->error);
    if (!list_by_server(tries, trace, effort))
        return false;
    return list_by_kind(tries) || FAIL_MEMORY(effort->error);
}

struct answer_range tries_answers_of(const struct tries *tries, kind_id kind)
{
    const size_t *first = tries->first_answer;
    return first[kind + 1] > first[kind]
               ? (struct answer_range){first[kind], first[kind + 1] - first[kind]}
               : (struct answer_range){0, first[tries->kind_count]};
}

/* An abandoned try is taken to hold its worker for as long again. */
static micros end_of_stay(const struct logged_try *try)
{
    return try_was_abandoned(try) ? 2 * try->end - try->sent : try->end;
}

/* An error may or may not have had a worker, so it is not taken to be in anybody's way. */
static bool stays(const struct logged_try *try)
{
    return try->ending == ENDING_ANSWER || try_was_abandoned(try);
}

static void measure_in_turn(struct try_list list, uint32_t workers, struct timers *ends)
{
    micros unseen_until = 0;
    EACH_TRY (try, list) {
        const micros free_at = ends->count == workers ? timers_next(ends) : 0;
        try->begun = LESSER(GREATER(try->sent, free_at), try->end);
        if (free_at > try->end + LOG_GRAIN && !try_was_abandoned(try))
            try->begun = try->sent; /* it needed no worker */
        try->work = try->end - try->begun;
        try->is_doubtful = free_at > try->sent && unseen_until > try->sent;
        if (stays(try) && workers < list.count)
            keep_latest(ends, workers, end_of_stay(try));
        if (try_was_abandoned(try))
            unseen_until = GREATER(unseen_until, end_of_stay(try));
    }
}

/* How much work a try that had always been on a sharing server would have got done. */
struct shared_clock {
    micros now;
    double done;
};

static void advance(struct shared_clock *clock, micros to, uint32_t present, uint32_t cores)
{
    clock->done += (double)(to - clock->now) * (present > cores ? (double)cores / present : 1);
    clock->now = to;
}

/* While a try is on the server, its `work` holds the clock's reading at its arrival. */
static void measure_shared(struct try_list list, uint32_t cores, struct timers *ends)
{
    struct shared_clock clock = {0};
    micros unseen_until = 0;
    for (uint32_t i = 0; i <= list.count; i++) {
        const micros next = i < list.count ? list.of[i].sent : FOREVER - 1;
        while (timers_next(ends) <= next) {
            const uint32_t id = timers_first(ends).id;
            advance(&clock, list.of[id].end, ends->count, cores);
            list.of[id].work = micros_round(clock.done) - list.of[id].work;
            timers_cancel(ends, id);
        }
        if (i == list.count)
            break;
        struct logged_try *try = &list.of[i];
        advance(&clock, next, ends->count, cores);
        try->begun = try->sent;
        try->work = stays(try) ? micros_round(clock.done) : try->end - try->sent;
        try->is_doubtful = unseen_until > try->sent && ends->count >= cores;
        if (stays(try))
            timers_set(ends, i, try->end);
        if (try_was_abandoned(try))
            unseen_until = GREATER(unseen_until, end_of_stay(try));
    }
}

bool tries_measure(struct tries *tries, struct try_list list, uint32_t workers, bool shares,
                   struct effort *effort)
{
    timers_cancel_all(&tries->ends);
    if (shares)
        measure_shared(list, workers, &tries->ends);
    else
        measure_in_turn(list, workers, &tries->ends);
    return effort_spend(effort, 1 + list.count);
}

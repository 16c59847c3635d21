#include "teach/check/shrink.h"

#include <time.h>

/* A larger case has too many objects and servers to try one by one. */
enum { MOST_SEARCHED_BY_OBJECT = 300 };

struct shrinker {
    struct judge *judge;
    struct trial *best;
    uint32_t last_run;
    micros deadline; /* by time_spent */
    uint32_t gains;
    bool cut_short;
    bool failed;
    struct error *error;
};

micros shrink_most_time(const struct check_request *request)
{
    return GREATER(5 * SECOND, request->time_limit / 2);
}

/* The program's time and our own work, so that a busy machine shrinks a case as far. */
static micros time_spent(const struct judge *judge)
{
    struct timespec own = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    return judge->spent + own.tv_sec * SECOND + own.tv_nsec / 1000;
}

/* To be asked only when there is more to try. */
static bool may_go_on(struct shrinker *shrinker)
{
    shrinker->cut_short = shrinker->judge->runs >= shrinker->last_run ||
                          time_spent(shrinker->judge) >= shrinker->deadline;
    return !shrinker->failed && !shrinker->cut_short;
}

/* Changes a copy of the best case at `first`, by `amount`. False if that gives nothing to try. */
typedef bool edit(struct exercise *exercise, size_t first, size_t amount);

/* True if the edited case still fails, and is now the best. */
static bool attempt(struct shrinker *shrinker, edit *change, size_t first, size_t amount)
{
    struct judge *judge = shrinker->judge;
    if (!may_go_on(shrinker))
        return false;
    struct trial trial = {0};
    exercise_copy(&trial.exercise, &shrinker->best->exercise);
    bool kept = false;
    if (trial.exercise.failed || change(&trial.exercise, first, amount)) {
        shrinker->failed = !trial_prepare(&trial, &judge->oracle, shrinker->error) ||
                           (trial.answer.valid &&
                            !trial_run(&trial, judge, judge_patience(judge), shrinker->error));
        kept = !shrinker->failed && trial.verdict == shrinker->best->verdict;
    }
    trial_free(kept ? shrinker->best : &trial);
    if (kept)
        *shrinker->best = trial;
    shrinker->gains += kept;
    return kept;
}

/* The edits. */

static bool drop_requests(struct exercise *exercise, size_t first, size_t count)
{
    if (count >= exercise->count)
        return false;
    exercise->count -= count;
    memmove(exercise->requests + first, exercise->requests + first + count,
            (exercise->count - first) * sizeof *exercise->requests);
    return true;
}

static bool are_same(const struct exercise *exercise, struct word a, struct word b)
{
    return text_equal(exercise_text(exercise, a), exercise_text(exercise, b));
}

/* Whether the request is a CONNECT to the object, or the DISCONNECT of one. */
static bool is_about(const struct exercise *exercise, size_t index, struct word object)
{
    const struct case_request *request = &exercise->requests[index];
    for (size_t i = index + 1; request->verb != VERB_SHUTDOWN && i-- > 0;)
        if (exercise->requests[i].verb == VERB_CONNECT &&
            are_same(exercise, exercise->requests[i].id, request->id))
            return are_same(exercise, exercise->requests[i].object, object);
    return false;
}

/* All that concerns the object of the request `first`, if that is its first CONNECT. Its requests
 * often cancel out only together. */
static bool drop_object(struct exercise *exercise, size_t first, size_t unused)
{
    (void)unused;
    const struct case_request request = exercise->requests[first];
    const size_t count = exercise->count;
    if (request.verb != VERB_CONNECT || request.object.length == 0)
        return false;
    for (size_t i = 0; i < first; i++)
        if (exercise->requests[i].verb == VERB_CONNECT &&
            are_same(exercise, exercise->requests[i].object, request.object))
            return false;
    for (size_t i = count; i-- > first;)
        if (is_about(exercise, i, request.object) && !drop_requests(exercise, i, 1))
            return false;
    return exercise->count + 1 < count; /* single requests get their own turn */
}

/* The SHUTDOWNs of those servers go to the next one that is left. */
static bool drop_servers(struct exercise *exercise, size_t first, size_t count)
{
    if (count >= exercise->servers)
        return false;
    exercise->servers -= (uint32_t)count;
    memmove(exercise->capacities + first, exercise->capacities + first + count,
            (exercise->servers - first) * sizeof *exercise->capacities);
    for (size_t i = 0; i < exercise->count; i++) {
        server_id *server = &exercise->requests[i].server;
        if (*server >= first)
            *server -= (uint32_t)LESSER(count, *server - first);
        *server = LESSER(*server, exercise->servers - 1);
    }
    return true;
}

static bool limit_capacities(struct exercise *exercise, size_t first, size_t most)
{
    bool changed = false;
    for (size_t server = first; server < exercise->servers; server++) {
        changed = changed || exercise->capacities[server] > most;
        exercise->capacities[server] = (uint32_t)LESSER(exercise->capacities[server], most);
    }
    return changed;
}

/* Starts the clock at the request `first`, and divides all times, keeping whole seconds. */
static bool scale_times(struct exercise *exercise, size_t first, size_t divisor)
{
    const micros start = exercise->requests[first].arrival;
    const micros unit = (micros)divisor * SECOND;
    bool changed = false;
    for (size_t i = 0; i < exercise->count; i++) {
        struct case_request *request = &exercise->requests[i];
        if (request->arrival < start)
            return false;
        const micros arrival = (request->arrival - start) / unit * SECOND;
        const micros end = (request->arrival + request->duration - start) / unit * SECOND;
        const micros duration = GREATER(end - arrival, SECOND);
        changed = changed || arrival != request->arrival || duration != request->duration;
        request->arrival = arrival;
        request->duration = duration;
    }
    return changed;
}

/* The search. */

static size_t size_for(const struct shrinker *shrinker, edit *drop)
{
    const struct exercise *exercise = &shrinker->best->exercise;
    return drop == drop_servers ? exercise->servers : exercise->count;
}

/* Nothing after the first wrong answer is needed, and the core tells where that is without a run.
 * False if the case has to be searched for its end instead. */
static bool cut_after_difference(struct shrinker *shrinker)
{
    const struct trial *best = shrinker->best;
    const struct first_difference difference =
        answer_compare(buffer_text(&best->answer.log), buffer_text(&best->printed));
    size_t needed = 0;
    if (best->verdict != VERDICT_WRONG || shrinker->failed)
        return false;
    shrinker->failed = !answer_locate(&shrinker->judge->oracle, &best->exercise, &difference,
                                      &needed, shrinker->error);
    return needed == best->exercise.count ||
           (needed > 0 && attempt(shrinker, drop_requests, needed, best->exercise.count - needed));
}

/* Tries to drop each stretch of this length, from the end: what comes late matters least. */
static void sweep(struct shrinker *shrinker, edit *drop, size_t length)
{
    for (size_t end = size_for(shrinker, drop); end > 0 && may_go_on(shrinker);) {
        const size_t count = LESSER(length, end);
        end -= count;
        attempt(shrinker, drop, end, count);
    }
}

/* Finds by halving how much can go from the end, which takes few runs even for a large case. */
static void cut_end(struct shrinker *shrinker, edit *drop)
{
    for (size_t length = size_for(shrinker, drop); length > 1 && may_go_on(shrinker);) {
        const size_t size = size_for(shrinker, drop);
        const size_t count = LESSER(length / 2, size - 1);
        length = attempt(shrinker, drop, size - count, count) ? length - count : count;
    }
}

static void simplify_numbers(struct shrinker *shrinker)
{
    static const size_t divisors[] = {1000, 10, 2};
    static const size_t capacities[] = {1, 2, 9};
    if (shrinker->best->exercise.form == FORM_DISPATCH) {
        for (size_t i = 0; i < COUNT_OF(divisors); i++)
            while (attempt(shrinker, scale_times, 0, divisors[i]))
                continue;
        attempt(shrinker, scale_times, 0, 1);
        return;
    }
    /* A capacity that starts to matter would blur what the case shows. */
    const size_t first =
        shrinker->best->answer.part >= PART_CAPACITY ? 0 : COUNT_OF(capacities) - 1;
    for (size_t i = first; i < COUNT_OF(capacities); i++)
        if (attempt(shrinker, limit_capacities, 0, capacities[i]))
            break;
}

/* What gains most for a run comes first, so that a budget that ends early has been spent well. */
bool shrink(struct judge *judge, struct trial *trial, bool *cut_short, struct error *error)
{
    struct shrinker shrinker = {.judge = judge,
                                .best = trial,
                                .last_run = judge->runs + SHRINK_MOST_RUNS,
                                .deadline = time_spent(judge) + shrink_most_time(judge->request),
                                .error = error};
    if (trial->exercise.count == 0)
        return true;
    if (!cut_after_difference(&shrinker))
        cut_end(&shrinker, drop_requests);
    /* With fewer servers, fewer requests fill them. */
    cut_end(&shrinker, drop_servers);
    cut_after_difference(&shrinker);
    for (uint32_t before = UINT32_MAX; shrinker.gains != before && may_go_on(&shrinker);) {
        before = shrinker.gains;
        if (trial->exercise.count <= MOST_SEARCHED_BY_OBJECT) {
            sweep(&shrinker, drop_servers, 1);
            sweep(&shrinker, drop_object, 1);
            cut_after_difference(&shrinker);
        }
        for (size_t length = trial->exercise.count / 2; length > 0; length /= 2)
            sweep(&shrinker, drop_requests, length);
        for (size_t length = trial->exercise.servers / 2; length > 0; length /= 2)
            sweep(&shrinker, drop_servers, length);
        simplify_numbers(&shrinker);
    }
    *cut_short = shrinker.cut_short;
    return !shrinker.failed;
}

/* How many workers a server has. A try's own work cannot depend on the load that it met. With too
 * many workers some waiting is taken for work, which then grows with the load; with too few, it
 * shrinks, or tries would have ended before they began. */
#include <math.h>

#include "import/fit/estimate/estimate.h"

enum {
    ODD_ONE_IN = 2000, /* may have been answered without a worker, as from a cache */
    FEW_TRIES = 20,
};

/* In standard errors. */
static const double refutes_most = 3;
static const double shows_slowing = 5;

/* In a long log, even the time that is spent on the wire would be significant. */
static const double trifle = 0.02;

/* How many tries would have ended before they began, with so many workers; it stops at `enough`. */
static size_t count_overtakers(struct estimate *estimate, struct try_list list, uint32_t workers,
                               size_t enough)
{
    struct timers *ends = &estimate->fit->tries.ends;
    const struct logged_try *earlier = list.of;
    size_t count = 0;
    timers_cancel_all(ends);
    (void)effort_spend(estimate->effort, list.count); /* the step's end sees a failure */
    EACH_TRY (try, list) {
        for (; earlier->sent < try->sent - LOG_GRAIN; earlier++)
            if (earlier->ending == ENDING_ANSWER)
                keep_latest(ends, workers, earlier->end);
        if (try->ending == ENDING_ANSWER && ends->count == workers &&
            timers_next(ends) > try->end + LOG_GRAIN && ++count == enough)
            break;
    }
    return count;
}

static bool is_overtaken(struct estimate *estimate, struct try_list list, uint32_t workers)
{
    const size_t enough = list.count / ODD_ONE_IN + 1;
    return count_overtakers(estimate, list, workers, enough) == enough;
}

/* How the work of tries that met many others differs from the rest's, stretch by stretch. */
struct contrast {
    double weighted; /* the differences of the mean residuals, times their weights */
    double weight;   /* one over their variance, in units of the spread */
    double squares;  /* of the residuals, about their stretches' means */
};

static double difference_of(struct contrast contrast)
{
    return contrast.weight > 0 ? contrast.weighted / contrast.weight : 0;
}

static double score_of(const struct estimate *estimate, struct contrast contrast)
{
    return difference_of(contrast) * sqrt(contrast.weight) / estimate->spread;
}

static void mark_those_who_met(struct estimate *estimate, struct try_list list, uint32_t many)
{
    struct timers *ends = &estimate->fit->tries.ends;
    timers_cancel_all(ends);
    EACH_TRY (try, list) {
        try->met_many = ends->count == many && timers_next(ends) > try->sent;
        if (try->ending == ENDING_ANSWER && many < list.count)
            keep_latest(ends, many, try->end);
    }
}

static void add_stretch(const struct estimate *estimate, struct try_list stretch,
                        struct contrast *contrast)
{
    double sums[2] = {0};
    double counts[2] = {0};
    EACH_TRY (try, stretch) {
        if (try->was_clean) {
            const double residual = level_of(try->work) - estimate->kinds[try->kind].level;
            sums[try->met_many] += residual;
            counts[try->met_many]++;
            contrast->squares += residual * residual;
        }
    }
    const double count = fmax(counts[0] + counts[1], 1);
    contrast->squares -= pow(sums[0] + sums[1], 2) / count;
    contrast->weighted += (sums[1] * counts[0] - sums[0] * counts[1]) / count;
    contrast->weight += counts[0] * counts[1] / count;
}

/* If the server had so many workers. The tries' levels stay as they were. */
static struct contrast contrast_of(struct estimate *estimate, struct try_list list,
                                   uint32_t workers)
{
    struct contrast contrast = {0};
    if (tries_measure(&estimate->fit->tries, list, workers, estimate->fit->shares,
                      estimate->effort))
        for (size_t first = 0; first < list.count; first += stretch_from(list, first).count)
            add_stretch(estimate, stretch_from(list, first), &contrast);
    return contrast;
}

/* The least load that is above the mean. */
static uint32_t high_load(const struct estimate *estimate, struct try_list list)
{
    double stays = 0;
    EACH_TRY (try, list)
        stays += try->was_clean ? (double)(try->end - try->sent) : 0;
    return (uint32_t)fmin(stays / (double)GREATER(estimate->fit->tries.end, 1) + 1, INT32_MAX);
}

static bool is_steadier_with_more(struct estimate *estimate, struct try_list list, uint32_t workers)
{
    const double squares = contrast_of(estimate, list, workers).squares;
    return contrast_of(estimate, list, workers + 1).squares < 0.999 * squares;
}

static bool grows(const struct estimate *estimate, struct contrast contrast, double score)
{
    return score_of(estimate, contrast) >= score && difference_of(contrast) > trifle;
}

typedef bool too_few_test(struct estimate *estimate, struct try_list list, uint32_t workers);

/* The least count from `low` on that is not too few. */
static uint32_t least_from(struct estimate *estimate, struct try_list list, uint32_t low,
                           too_few_test *too_few)
{
    uint32_t high = low;
    for (uint32_t step = 1; high < list.count && too_few(estimate, list, high); step *= 2) {
        low = high + 1;
        high += step;
    }
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (too_few(estimate, list, middle))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool workers_from_overtaking(struct estimate *estimate)
{
    struct fit *fit = estimate->fit;
    const uint32_t given = estimate->given_workers;
    for (uint32_t i = 0; i < fit->count; i++) {
        const uint32_t least =
            fit->shares ? 1 : least_from(estimate, fit->tries.by_server[i], 1, is_overtaken);
        fit->servers[i].workers = given > 0 ? (struct worker_range){given, given}
                                            : (struct worker_range){least, UNLIMITED};
        estimate->own_workers[i] = fit->servers[i].workers.least;
        fit->servers[i].overtakes = given > 0 && least > given;
    }
    return !estimate->effort->failed;
}

/* Where the work hardly varies, nothing overtakes; but too few workers then make it vary wildly. */
bool workers_from_steadiness(struct estimate *estimate)
{
    const double much_steadier = 0.25;
    struct fit *fit = estimate->fit;
    for (uint32_t i = 0; i < fit->count && estimate->given_workers == 0; i++) {
        const struct try_list list = fit->tries.by_server[i];
        const uint32_t low = fit->servers[i].workers.least;
        const uint32_t high =
            list.count < FEW_TRIES ? low : least_from(estimate, list, low, is_steadier_with_more);
        if (high > low &&
            (fit->shares || contrast_of(estimate, list, high).squares <
                                much_steadier * contrast_of(estimate, list, low).squares))
            estimate->own_workers[i] = high;
    }
    return !estimate->effort->failed;
}

bool workers_find_slowing(struct estimate *estimate)
{
    const double much = 0.15;
    struct fit *fit = estimate->fit;
    for (uint32_t i = 0; i < fit->count; i++) {
        const struct try_list list = fit->tries.by_server[i];
        mark_those_who_met(estimate, list, high_load(estimate, list));
        const struct contrast contrast = contrast_of(estimate, list, fit->servers[i].workers.least);
        fit->servers[i].slows =
            grows(estimate, contrast, shows_slowing) && difference_of(contrast) > much;
    }
    return !estimate->effort->failed;
}

/* Servers that are judged together: all from `first` to before `end`, or only the like ones. */
struct group {
    uint32_t first, end;
    bool only_like;
};

/* A like server has speed 1, and its most workers are not known yet. */
static bool is_in(const struct fit *fit, struct group group, uint32_t server)
{
    return !group.only_like ||
           (fit->servers[server].speed == 1 && fit->servers[server].workers.most == 0);
}

static bool is_refuted(struct estimate *estimate, struct group group, uint32_t workers)
{
    struct contrast all = {0};
    for (uint32_t i = group.first; i < group.end; i++) {
        if (!is_in(estimate->fit, group, i))
            continue;
        const struct contrast own =
            contrast_of(estimate, estimate->fit->tries.by_server[i], workers);
        all.weighted += own.weighted;
        all.weight += own.weight;
    }
    return grows(estimate, all, refutes_most);
}

/* Many tries met twice the count, as in a slow spell, and none left more behind than it allows.
 * With twice the workers, some would have. */
static bool is_below_twice(struct estimate *estimate, struct try_list list, uint32_t workers)
{
    enum { MANY = 40, SOME = 3 };
    size_t met_twice = 0;
    mark_those_who_met(estimate, list, 2 * workers);
    EACH_TRY (try, list)
        met_twice += try->met_many && try->ending == ENDING_ANSWER;
    return !estimate->fit->shares && workers > 1 && met_twice >= MANY &&
           count_overtakers(estimate, list, workers - 1, SOME) == SOME;
}

static struct worker_range settle(struct estimate *estimate, struct group group, uint32_t least)
{
    struct fit *fit = estimate->fit;
    struct worker_range range = {least, UNLIMITED};
    for (uint32_t i = group.first; i < group.end; i++)
        if (is_in(fit, group, i))
            mark_those_who_met(estimate, fit->tries.by_server[i], least);
    if (is_refuted(estimate, group, UNLIMITED)) {
        uint32_t step = 1;
        for (range.most = least; step < INT32_MAX / 2 && !estimate->effort->failed &&
                                 !is_refuted(estimate, group, range.most + step);
             step *= 2)
            range.most += step;
        while ((step /= 2) > 0)
            range.most += is_refuted(estimate, group, range.most + step) ? 0 : step;
        range.most = LESSER(range.most, (uint32_t)MAX_CAPACITY);
    }
    for (uint32_t i = group.first; i < group.end && range.most >= 2 * least; i++)
        if (is_in(fit, group, i) && is_below_twice(estimate, fit->tries.by_server[i], least))
            range.most = 2 * least - 1;
    for (uint32_t i = group.first; i < group.end; i++)
        if (is_in(fit, group, i))
            fit->servers[i].workers = range;
    return range;
}

/* Many tries left all behind that they could with its own count. Had it had more workers, some of
 * those that met more would have left more. This tells even where nearly every try had to wait. */
static bool has_sharp_edge(struct estimate *estimate, struct try_list list, uint32_t own)
{
    const double many = 15;
    const double least_share = 0.01; /* well above that of the odd ones */
    double met_more = 0;
    EACH_TRY (try, list)
        met_more += try->met_many;
    const size_t at_edge = own > 1 ? count_overtakers(estimate, list, own - 1, list.count) : 0;
    return (double)at_edge * met_more >= many * (double)list.count &&
           (double)at_edge > least_share * (double)list.count;
}

/* Whether a server's own tries rule out that it has so many workers. */
static bool stands_apart(struct estimate *estimate, uint32_t server, uint32_t workers)
{
    const struct try_list list = estimate->fit->tries.by_server[server];
    const uint32_t own = estimate->own_workers[server];
    if (own >= workers || list.count == 0)
        return false;
    mark_those_who_met(estimate, list, own);
    return (!estimate->fit->shares && has_sharp_edge(estimate, list, own)) ||
           grows(estimate, contrast_of(estimate, list, workers),
                 sqrt(2 * log(300.0 * estimate->fit->count)));
}

/* Among the servers of speed 1. */
static uint32_t most_shown(const struct estimate *estimate)
{
    uint32_t most = 1;
    for (uint32_t i = 0; i < estimate->fit->count; i++)
        most =
            estimate->fit->servers[i].speed == 1 ? GREATER(most, estimate->own_workers[i]) : most;
    return most;
}

bool workers_pool(struct estimate *estimate)
{
    const uint32_t shown = most_shown(estimate);
    bool changed = false;
    for (uint32_t i = 0; i < estimate->fit->count; i++) {
        const uint32_t least = stands_apart(estimate, i, shown) ? estimate->own_workers[i] : shown;
        changed = changed || least != estimate->fit->servers[i].workers.least;
        estimate->fit->servers[i].workers.least = least;
    }
    return !estimate->effort->failed && (!changed || levels_learn(estimate));
}

bool workers_settle(struct estimate *estimate)
{
    struct fit *fit = estimate->fit;
    const uint32_t shown = most_shown(estimate);
    fit->usual_workers = fit->servers[0].workers;
    if (estimate->given_workers > 0)
        return true;
    for (uint32_t i = 0; i < fit->count; i++) {
        fit->servers[i].workers.most = 0;
        if (fit->servers[i].speed != 1 || stands_apart(estimate, i, shown))
            settle(estimate, (struct group){i, i + 1, false}, estimate->own_workers[i]);
    }
    fit->usual_workers = settle(estimate, (struct group){0, fit->count, true}, shown);
    return !estimate->effort->failed;
}

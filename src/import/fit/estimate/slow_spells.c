/* A slow spell is a run of a server's tries whose work stands out from that of its calm times. */
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sf_erf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

#include "import/fit/estimate/estimate.h"
#include "import/fit/estimate/runs.h"

enum {
    SAMPLE = 1 << 12,
    BLOCKS = 64,
    LEAST_BLOCK = 16,
    LEAST_TRIES = 5,
    EDGE = 50,
    MOST_NESTED = 4
};

static const double least_rise = 0.405; /* half as slow again */

struct slow_search {
    struct run_search runs;
    struct estimate *estimate;
    uint32_t server;
    size_t count;         /* of its series */
    const double *sample; /* of that; ascending */
    size_t sample_count;
    uint32_t nesting;
};

/* A try that timed out was worked on for at least that long, which is evidence too. */
static size_t take_series(const struct estimate *estimate, uint32_t server)
{
    const struct try_list list = estimate->fit->tries.by_server[server];
    size_t count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        const struct logged_try *try = &list.of[i];
        if (try->is_doubtful || (try->ending != ENDING_ANSWER &&
                                 (try->ending != ENDING_TIMEOUT || try->begun > try->sent)))
            continue;
        estimate->values[count] = (float)residual_of(estimate, try);
        estimate->places[count++] = i;
    }
    return count;
}

static double first_rise(const struct estimate *estimate)
{
    return fmax(log(1.4), fmin(estimate->spread, 2) / 2);
}

/* The mean of the stretches that are not far above the lower ones. */
static double calm_level(const struct estimate *estimate, struct run run)
{
    const size_t blocks = GREATER(LESSER(run_length(run) / LEAST_BLOCK, (size_t)BLOCKS), 1U);
    double means[BLOCKS];
    double sum = 0;
    size_t calm = 0;
    for (size_t i = 0; i < blocks; i++)
        means[i] = run_mean(estimate->values,
                            (struct run){run.first + run_length(run) * i / blocks,
                                         run.first + run_length(run) * (i + 1) / blocks});
    gsl_sort(means, 1, blocks);
    for (; calm < blocks && means[calm] <= means[blocks / 8] + first_rise(estimate); calm++)
        sum += means[calm];
    return sum / (double)calm;
}

static size_t count_below(const struct slow_search *search, double value)
{
    size_t low = 0;
    for (size_t high = search->sample_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (search->sample[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* In standard errors. It goes by ranks, so it holds however the work is distributed: a few dear
 * requests in a row are no spell. */
static double score_of(const struct slow_search *search, struct run run)
{
    const double tie = 1e-4;
    const size_t drawn = LESSER(run_length(run), (size_t)SAMPLE);
    double sum = 0;
    for (size_t i = 0; i < drawn; i++) {
        const double value = search->runs.values[run.first + run_length(run) * i / drawn];
        const double rank =
            (double)(count_below(search, value - tie) + count_below(search, value + tie)) / 2;
        sum += gsl_cdf_ugaussian_Pinv((rank + 0.5) / (double)(search->sample_count + 1));
    }
    const double rest = 1 - (double)run_length(run) / (double)(search->count + 1);
    return sum / sqrt((double)drawn * rest);
}

/* A fault comes or goes at once. Work that swells with the time of day does neither. */
static bool has_edge(const struct slow_search *search, struct run run, double rise)
{
    const float *values = search->runs.values;
    const size_t inside = LESSER(run_length(run), GREATER((size_t)EDGE, run_length(run) / 16));
    const struct run before = {run.first - LESSER(run.first, inside), run.first};
    const struct run after = {run.end, LESSER(run.end + inside, search->count)};
    const double step = fmin(0.7 * rise, log(2));
    return (run_length(before) >= LEAST_TRIES &&
            run_mean(values, (struct run){run.first, run.first + inside}) -
                    run_mean(values, before) >=
                step) ||
           (run_length(after) >= LEAST_TRIES &&
            run_mean(values, (struct run){run.end - inside, run.end}) - run_mean(values, after) >=
                step);
}

/* Whether most tries just after the run timed out. There was a fault for sure then, though few
 * tries could show that it was a slow spell. */
static bool ends_in_timeouts(const struct slow_search *search, struct run run)
{
    enum { NEXT_TRIES = 16 };
    const struct try_list list = search->estimate->fit->tries.by_server[search->server];
    const size_t last = search->estimate->places[run.end - 1];
    size_t timeouts = 0;
    for (size_t i = last; i < list.count && i < last + NEXT_TRIES; i++)
        timeouts += list.of[i].ending == ENDING_TIMEOUT;
    return 2 * timeouts > NEXT_TRIES;
}

/* A try that timed out would have gone on, so it is given the work that is to be expected of it. */
static double whole_rise(const struct slow_search *search, struct run run, double rise)
{
    enum { ROUNDS = 8 };
    const struct estimate *estimate = search->estimate;
    const struct logged_try *tries = estimate->fit->tries.by_server[search->server].of;
    const double spread = fmin(estimate->spread, 1);
    const double seen = rise;
    for (int round = 0; round < ROUNDS; round++) {
        double unseen = 0;
        for (size_t i = run.first; i < run.end; i++) {
            const double cut =
                fmax(fmin((search->runs.values[i] - search->runs.base - rise) / spread, 8), -8);
            if (tries[estimate->places[i]].ending == ENDING_TIMEOUT)
                unseen += spread * (gsl_sf_hazard(cut) - cut);
        }
        rise = seen + unseen / (double)run_length(run);
    }
    return rise;
}

/* A try that it began or ended with was slowed for only a part of its work. */
static struct spell spell_of(const struct slow_search *search, struct run run, double rise)
{
    const struct estimate *estimate = search->estimate;
    const struct logged_try *tries = estimate->fit->tries.by_server[search->server].of;
    const struct logged_try *first = &tries[estimate->places[run.first]];
    struct spell spell = {
        .server = search->server,
        .fault = {.kind = FAULT_SLOW, .degree = exp(rise)},
        .from = run.first == 0
                    ? first->begun
                    : first->begun +
                          LESSER(micros_round(typical_work(estimate, first) / 2), first->work / 2),
        .outlasts_log = run.end == search->count,
        .noticed = FOREVER};
    for (size_t i = run.first; i < run.end; i++) {
        const struct logged_try *try = &tries[estimate->places[i]];
        spell.earliest_end =
            GREATER(spell.earliest_end, try->end - micros_round(typical_work(estimate, try) / 2));
    }
    spell.latest_end =
        GREATER(spell.earliest_end, spell.outlasts_log ? estimate->fit->tries.end
                                                       : tries[estimate->places[run.end]].begun);
    return spell;
}

static bool search_within(struct slow_search search, struct run within);

static bool take(struct run_search *runs, struct run run)
{
    const struct slow_search *search = CONTAINER_OF(runs, struct slow_search, runs);
    const double rise = run_mean(runs->values, run) - runs->base;
    const double score = score_of(search, run);
    const bool is_cut_short = score >= 3 && rise >= log(3) && ends_in_timeouts(search, run);
    if (!is_cut_short && (run_length(run) < LEAST_TRIES || score < sqrt(2 * runs->surprise)))
        return false;
    if (is_cut_short || (rise >= least_rise && has_edge(search, run, rise)))
        return fit_add_spell(search->estimate->fit,
                             spell_of(search, run, whole_rise(search, run, rise)),
                             runs->effort->error) ||
               effort_fail(runs->effort);
    /* A gentle swell may have a spell within it. */
    return search->nesting < MOST_NESTED && search_within(*search, run);
}

static bool search_within(struct slow_search search, struct run within)
{
    const double base = calm_level(search.estimate, within);
    const double rise = first_rise(search.estimate);
    search.nesting++;
    search.runs = (struct run_search){
        .values = search.estimate->values,
        .base = base,
        .first_bars = {base + rise, base + 3 * rise},
        .surprise = search.estimate->surprise,
        .effort = search.estimate->effort,
        .take = take,
    };
    return runs_find(&search.runs, within);
}

bool slow_spells_find(struct estimate *estimate)
{
    double sample[SAMPLE];
    struct slow_search search = {.estimate = estimate, .sample = sample};
    bool found = true;
    for (; found && search.server < estimate->fit->count; search.server++) {
        search.count = take_series(estimate, search.server);
        search.sample_count = LESSER(search.count, (size_t)SAMPLE);
        for (size_t i = 0; i < search.sample_count; i++)
            sample[i] = estimate->values[search.count * i / search.sample_count];
        gsl_sort(sample, 1, search.sample_count);
        found = search.count == 0 || search_within(search, (struct run){0, search.count});
    }
    fit_order_spells(estimate->fit);
    return found;
}

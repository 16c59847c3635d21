/* A spell of errors is a run of a server's tries of which far more failed than is usual. */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "import/fit/estimate/estimate.h"
#include "import/fit/estimate/runs.h"
#include "import/fit/work.h"

enum { LEAST_ERRORS = 5, TIMES_USUAL = 3 };

struct error_search {
    struct run_search runs;
    struct estimate *estimate;
    uint32_t server;
    size_t count; /* of its series */
};

/* 1 for an error and 0 for an answer. Returns the errors. */
static double take_series(struct error_search *search)
{
    const struct estimate *estimate = search->estimate;
    const struct try_list list = estimate->fit->tries.by_server[search->server];
    double errors = 0;
    search->count = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        const struct logged_try *try = &list.of[i];
        const bool erred =
            (try->ending == ENDING_ERROR || try->ending == ENDING_CUT) && !try->is_in_spell;
        if (!erred && try->ending != ENDING_ANSWER)
            continue;
        errors += erred;
        estimate->values[search->count] = erred;
        estimate->places[search->count++] = i;
    }
    return errors;
}

static const struct logged_try *try_at(const struct error_search *search, size_t place)
{
    return &search->estimate->fit->tries.by_server[search->server]
                .of[search->estimate->places[place]];
}

enum trait { TRAIT_KIND, TRAIT_PATH, TRAIT_STATUS };

static uint32_t trait_of(const struct error_search *search, size_t place, enum trait trait)
{
    const struct logged_try *try = try_at(search, place);
    if (trait == TRAIT_PATH)
        return search->estimate->trace->evidence.of[try->request].path;
    return trait == TRAIT_KIND ? try->kind : try->status;
}

/* That of most of the errors, if there is one such: the majority vote of Boyer and Moore. */
static uint32_t commonest(const struct error_search *search, struct run run, enum trait trait)
{
    uint32_t leader = 0;
    size_t lead = 0;
    for (size_t i = run.first; i < run.end; i++) {
        if (search->runs.values[i] == 0)
            continue;
        leader = lead == 0 ? trait_of(search, i, trait) : leader;
        lead = leader == trait_of(search, i, trait) ? lead + 1 : lead - 1;
    }
    return leader;
}

/* Whether one path or kind has the errors while the others are answered: the server is fine. */
static bool goes_with_requests(const struct error_search *search, struct run run, enum trait trait)
{
    const uint32_t suspect = commonest(search, run, trait);
    double all[2] = {0}; /* the answers, and the errors */
    double its[2] = {0};
    for (size_t i = run.first; i < run.end; i++) {
        all[search->runs.values[i] > 0]++;
        its[search->runs.values[i] > 0] += trait_of(search, i, trait) == suspect;
    }
    return all[0] >= LEAST_ERRORS && its[1] >= 0.9 * all[1] && its[0] <= 0.3 * all[0];
}

/* How many answers in a row a spell of this share lets through with this chance. */
static size_t answers_in_a_row(const struct error_search *search, double share, double chance)
{
    return share < 1 ? (size_t)fmin(log(chance) / log1p(-share), (double)search->count) : 0;
}

/* It began a likely number of answers before its first error, and is over after an unlikely one. */
static struct spell spell_of(const struct error_search *search, struct run run, double share)
{
    const size_t lead = answers_in_a_row(search, share, 0.5);
    const size_t proof = run.end + answers_in_a_row(search, share, 0.05);
    const uint32_t status = commonest(search, run, TRAIT_STATUS);
    double time = 0;
    for (size_t i = run.first; i < run.end; i++)
        time += search->runs.values[i] * (double)(try_at(search, i)->end - try_at(search, i)->sent);
    return (struct spell){
        .server = search->server,
        .fault = {.kind = FAULT_ERRORS,
                  .degree = share,
                  .status = status > USUAL_STATUS && status < 600 ? (http_status)status : 0,
                  .after = micros_round(time / (share * (double)run_length(run)) / MILLISECOND) *
                           MILLISECOND},
        .from = try_at(search, run.first - LESSER(lead, run.first))->sent - MILLISECOND,
        .earliest_end = try_at(search, run.end - 1)->sent,
        .latest_end = proof < search->count ? try_at(search, proof)->sent - MILLISECOND
                                            : search->estimate->fit->tries.end,
        .outlasts_log = proof >= search->count,
        .noticed = FOREVER};
}

static bool take(struct run_search *runs, struct run run)
{
    const struct error_search *search = CONTAINER_OF(runs, struct error_search, runs);
    const double count = (double)run_length(run);
    const double share = run_mean(runs->values, run);
    const double log_odds =
        count * (share * log(share / runs->base) +
                 (share < 1 ? (1 - share) * log((1 - share) / (1 - runs->base)) : 0));
    if (round(share * count) < LEAST_ERRORS || share < fmin(TIMES_USUAL * runs->base, 0.9) ||
        log_odds < runs->surprise)
        return false;
    return goes_with_requests(search, run, TRAIT_KIND) ||
           goes_with_requests(search, run, TRAIT_PATH) ||
           fit_add_spell(search->estimate->fit, spell_of(search, run, share),
                         runs->effort->error) ||
           effort_fail(runs->effort);
}

/* That of the servers whose share is not far above the middle one's. */
static bool find_usual_share(struct error_search *search, double *usual)
{
    const uint32_t servers = search->estimate->fit->count;
    double *shares = memory_new(servers, sizeof *shares);
    size_t known = 0;
    if (!shares)
        return FAIL_MEMORY(search->estimate->effort->error);
    for (search->server = 0; search->server < servers; search->server++) {
        const double errors = take_series(search);
        if (search->count > 0)
            shares[known++] = errors / (double)search->count;
    }
    const double middle = gsl_stats_select(shares, 1, known, (known - 1) / 2);
    double all_errors = 1;
    double all = 2;
    free(shares);
    for (search->server = 0; search->server < servers; search->server++) {
        const double errors = take_series(search);
        if (errors < TIMES_USUAL * middle * (double)search->count + LEAST_ERRORS) {
            all_errors += errors;
            all += (double)search->count;
        }
    }
    *usual = all_errors / all;
    return true;
}

bool error_spells_find(struct estimate *estimate)
{
    struct error_search search = {.estimate = estimate};
    double usual = 0;
    if (estimate->fit->logged.failed + estimate->trace->foreign +
            estimate->trace->evidence.earlier_count <
        LEAST_ERRORS)
        return true;
    if (!work_measure(estimate->fit, estimate->effort) || !find_usual_share(&search, &usual))
        return false;
    search.runs = (struct run_search){
        .values = estimate->values,
        .base = usual,
        .first_bars = {fmin(2 * usual, (1 + usual) / 2), 0.3 + 0.7 * usual},
        .surprise = estimate->surprise,
        .effort = estimate->effort,
        .take = take,
    };
    bool found = true;
    for (search.server = 0; found && search.server < estimate->fit->count; search.server++)
        found = take_series(&search) < LEAST_ERRORS ||
                runs_find(&search.runs, (struct run){0, search.count});
    fit_order_spells(estimate->fit);
    return found;
}

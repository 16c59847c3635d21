#include "study/compare.h"

#include "base/hash.h"
#include "base/memory.h"
#include "study/parallel.h"
#include "study/placements.h"
#include "study/steadiness.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

struct run_result {
    struct figures figures;
    uint64_t skipped;
    uint32_t pending;
    bool grows;
    bool collapses;
    struct digest digest;
};

struct trials {
    struct jobs jobs;
    const struct comparison *comparison;
    const struct replay *scenario;
    struct run_result *outcomes; /* row by row, run by run */
};

void comparison_free(struct comparison *comparison)
{
    sweep_free(&comparison->sweep);
    free(comparison->rows);
    *comparison = (struct comparison){0};
}

struct scenario_print scenario_print_of(struct text entries, uint64_t position)
{
    struct scenario_print print = {.position = position};
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; (entry = entry_read(&reader)); entries = reader.bytes) {
        if (entry->kind != ENTRY_MARK)
            print.all = hash_text(text_between(entries.bytes, reader.bytes.bytes), print.all);
        if (entry->kind == ENTRY_START)
            print.start = print.all;
    }
    return print;
}

struct variant comparison_variant(const struct comparison *comparison, size_t row)
{
    struct variant variant = sweep_variant(&comparison->sweep, row);
    variant.like = comparison->like;
    return variant;
}

struct replay comparison_replay(const struct comparison *comparison, size_t row,
                                const struct replay *scenario, struct variant *variant)
{
    *variant = comparison_variant(comparison, row);
    return (struct replay){.entries = scenario->entries,
                           .variant = variant,
                           .progress = scenario->progress,
                           .hash_seed = scenario->hash_seed};
}

static bool run_trial(struct jobs *jobs, size_t index, struct progress *progress,
                      struct error *error)
{
    const struct trials *trials = CONTAINER_OF(jobs, struct trials, jobs);
    struct variant variant;
    struct replay replay = comparison_replay(trials->comparison, index / trials->comparison->runs,
                                             trials->scenario, &variant);
    variant.run = (uint32_t)(index % trials->comparison->runs);
    struct run_result *outcome = &trials->outcomes[index];
    struct digest digest = digest_start();
    replay.sink = &digest.sink;
    replay.progress = progress;
    struct simulation simulation;
    if (!replay_run(&replay, &simulation, error))
        return false;
    outcome->digest = digest;
    outcome->skipped = simulation_skipped(&simulation);
    outcome->pending = core_census(simulation.core).scheduled;
    outcome->grows = steadiness_of(&simulation) == GROWING_WITHOUT_BOUND;
    outcome->collapses = core_recovery(simulation.core).state == RECOVERY_COLLAPSED;
    const bool measured = figures_finish(simulation.core, &outcome->figures, progress, error);
    simulation_free(&simulation);
    return measured;
}

/* Welford's method, over the runs in which the figure is defined. Runs that agree give exactly
 * their value and a margin of exactly 0. */
static void summarise_figure(const struct run_result *outcomes, uint32_t runs, enum figure_id id,
                             struct compared *row)
{
    double count = 0;
    double mean = 0;
    double squares = 0;
    for (uint32_t run = 0; run < runs; run++) {
        const double value = outcomes[run].figures.values[id];
        if (isnan(value))
            continue;
        const double deviation = value - mean;
        mean += deviation / ++count;
        squares += deviation * (value - mean);
    }
    row->means.values[id] = count > 0 ? mean : NAN;
    row->margins.values[id] =
        count > 1 ? gsl_cdf_tdist_Pinv(0.975, count - 1) * sqrt(squares / (count - 1) / count)
                  : NAN;
}

static void summarise(const struct run_result *outcomes, uint32_t runs, struct compared *row)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        summarise_figure(outcomes, runs, id, row);
    /* Runs that differ can share a quantile's bucket, which does not make it exact. */
    double *margins = row->margins.values;
    for (enum figure_id id = 0; margins[FIGURE_MEAN_TIME] > 0 && id < FIGURE_COUNT; id++)
        if (figure_is(id, FIGURE_IS_QUANTILE))
            margins[id] = fmax(margins[id], row->means.values[id] / (2 * HISTOGRAM_STEPS));
    for (uint32_t run = 0; run < runs; run++) {
        row->skipped += (double)outcomes[run].skipped;
        row->collapses += outcomes[run].collapses;
        row->digest += outcomes[run].digest.sum;
        row->grows = row->grows || outcomes[run].grows;
    }
    row->skipped /= runs;
    row->grows = row->grows && row->collapses == 0; /* which says more */
    /* The mean of the runs that did recover would make light of those that did not. */
    if (row->collapses > 0)
        row->means.values[FIGURE_RECOVERY] = margins[FIGURE_RECOVERY] = NAN;
}

/* A compared capacity goes to every server, so their own may differ. */
bool comparison_prepare(struct comparison *comparison, const struct replay *scenario,
                        struct error *error)
{
    if (!sweep_has(&comparison->sweep, SWEEP_SERVERS))
        return true;
    const struct variant first = sweep_variant(&comparison->sweep, 0);
    const struct variant held = {.held = first.held};
    struct replay opening = *scenario;
    opening.variant = held.held.resizes_pool ? &held : NULL;
    return replay_find_like_servers(&opening, &comparison->like, error);
}

bool comparison_run(struct comparison *comparison, const struct replay *scenario,
                    struct error *error)
{
    const size_t rows = sweep_rows(&comparison->sweep);
    if (rows * comparison->runs > COMPARE_MAX_REPLAYS)
        return FAIL(error, "that makes more than the limit of %d replays; use fewer values or runs",
                    COMPARE_MAX_REPLAYS);
    if (!comparison_prepare(comparison, scenario, error))
        return false;
    struct trials trials = {{rows * comparison->runs, run_trial}, comparison, scenario, NULL};
    trials.outcomes = memory_new(trials.jobs.count, sizeof *trials.outcomes);
    comparison->rows = memory_new(rows, sizeof *comparison->rows);
    const bool ran = trials.outcomes && comparison->rows
                         ? parallel_run(&trials.jobs, scenario->progress, error)
                         : FAIL_MEMORY(error);
    for (size_t row = 0; ran && row < rows; row++)
        summarise(&trials.outcomes[row * comparison->runs], comparison->runs,
                  &comparison->rows[row]);
    for (size_t job = 0; ran && job < trials.jobs.count; job++) {
        comparison->read = settings_either(comparison->read, trials.outcomes[job].digest.read);
        comparison->most_pending = GREATER(comparison->most_pending, trials.outcomes[job].pending);
    }
    free(trials.outcomes);
    return ran;
}

static bool rows_agree(const struct compared *a, const struct compared *b)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (a->means.values[id] != b->means.values[id] &&
            !(isnan(a->means.values[id]) && isnan(b->means.values[id])))
            return false;
    return a->digest == b->digest && a->skipped == b->skipped;
}

bool comparison_key_is_idle(const struct comparison *comparison, size_t key)
{
    const struct sweep *sweep = &comparison->sweep;
    bool varies = false;
    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        const size_t first = row - sweep_value_index(sweep, row, key) * sweep_stride(sweep, key);
        if (!rows_agree(&comparison->rows[first], &comparison->rows[row]))
            return false;
        varies = varies || strcmp(sweep_value(sweep, first, key)->text.text,
                                  sweep_value(sweep, row, key)->text.text) != 0;
    }
    return varies;
}

#include "study/search/trials.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "study/measure/keys.h"
#include "study/measure/means.h"
#include "study/search/placements.h"

#include <inttypes.h>
#include <math.h>

struct run_result {
    struct figures figures;
    uint64_t skipped;
    uint32_t pending;
    finding_set findings;
    doubt_set doubts;
    bool has_ranges;
    bool repeats_work;
    bool has_generated;
    bool has_clients;
    struct digest digest;
    bool met[NEEDY_COUNT];
    char *error;
};

/* What a row needs from one end to the next. */
struct row_ends {
    bool is_due; /* at the end that is being run */
    doubt_set doubts;
    struct figures means[END_BETWEEN];
};

struct trials {
    struct jobs jobs;
    const struct comparison *comparison;
    const struct replay *scenario;
    enum scenario_end end;
    struct run_result *outcomes; /* row by row, run by run */
    struct settings *settings;   /* of the first replay */
    struct row_ends *ends;       /* by row */
};

/* It stays undefined under a policy that does not hash. */
static bool measure_moved(const struct comparison *comparison, struct simulation *simulation,
                          const struct replay *replay, double *moved, struct error *error)
{
    struct key_shares shares = {0};
    if (!core_settings(simulation->core)->policy->owner)
        return true;
    const bool sampled = keys_sample(simulation, replay, comparison->sample_keys, &shares, error);
    free(shares.counts);
    *moved = shares.moved;
    return sampled;
}

static bool measure_trial(const struct trials *trials, size_t index, struct progress *progress,
                          struct error *error)
{
    struct variant variant;
    struct replay replay = comparison_replay(trials->comparison, index / trials->comparison->runs,
                                             trials->scenario, &variant);
    variant = variant_at_end(variant, trials->end);
    variant.run = (uint32_t)(index % trials->comparison->runs);
    struct run_result *outcome = &trials->outcomes[index];
    struct digest digest = digest_start();
    replay.sink = &digest.sink;
    replay.progress = progress;
    struct simulation simulation;
    if (!replay_run(&replay, &simulation, error))
        return false;
    const struct settings settings = needs_settings_of(simulation.core);
    for (needy_id id = 0; id < NEEDY_COUNT; id++)
        outcome->met[id] = need_is_met(id, &settings);
    if (index == 0 && trials->end == END_AS_IT_STANDS)
        *trials->settings = settings;
    outcome->has_generated = simulation.has_generated;
    outcome->has_clients = simulation.stream.clients > 0;
    outcome->doubts = simulation.doubts;
    outcome->has_ranges = simulation_has_ranges(&simulation);
    outcome->digest = digest;
    outcome->skipped = simulation_skipped(&simulation);
    outcome->pending = core_census(simulation.core).scheduled;
    outcome->findings = findings_of_run(&simulation);
    outcome->repeats_work = settings.hedge > 0 && !settings.retry_resample &&
                            simulation.stream.duration.law != LAW_CONST &&
                            simulation.stream.duration.law != LAW_FOREVER;

    struct figures_by_class classes;
    const enum figure_id of_keys = class_figures_find(&trials->comparison->listed, &moved_figure);
    double moved = NAN;
    const bool measured =
        (of_keys == FIGURE_SLOTS ||
         measure_moved(trials->comparison, &simulation, &replay, &moved, error)) &&
        figures_finish_by_class(simulation.core, &outcome->figures, &classes, progress, error);
    if (measured)
        class_figures_fill(&trials->comparison->listed, &classes, &outcome->figures);
    if (of_keys != FIGURE_SLOTS)
        outcome->figures.values[of_keys] = moved;
    simulation_free(&simulation);
    return measured;
}

static bool run_trial(struct jobs *jobs, size_t index, struct progress *progress,
                      struct error *error)
{
    const struct trials *trials = CONTAINER_OF(jobs, struct trials, jobs);
    if (!trials->ends[index / trials->comparison->runs].is_due ||
        measure_trial(trials, index, progress, error))
        return true;
    if (error->kind != ERROR_HALTED)
        return false;
    if (index % trials->comparison->runs > 0) /* RERUN would not show it */
        error_append(error, " (in run %zu of %" PRIu32 ")", index % trials->comparison->runs + 1,
                     trials->comparison->runs);
    if (trials->end != END_AS_IT_STANDS)
        error_append(error, " (with most-workers= or at-least=)");
    trials->outcomes[index].error = memory_string(text_of(error->message));
    return trials->outcomes[index].error || FAIL_MEMORY(error);
}

static void summarise(const struct comparison *comparison, struct run_result *outcomes,
                      struct compared *row)
{
    const uint32_t runs = comparison->runs;
    struct means means = {0};
    struct finding_votes votes = {0};
    for (uint32_t run = 0; run < runs; run++) {
        if (outcomes[run].error) {
            *row = (struct compared){.means = figures_undefined(),
                                     .margins = figures_undefined(),
                                     .skipped = NAN,
                                     .findings = finding_bit(FINDING_HALTED),
                                     .error = outcomes[run].error};
            outcomes[run].error = NULL;
            return;
        }
        means_add(&means, &outcomes[run].figures);
    }
    means_finish(&means, &comparison->listed, &row->means, &row->margins);
    row->repeats = margins_are_zero(&row->margins);
    for (uint32_t run = 0; run < runs; run++) {
        row->repeats = row->repeats && outcomes[run].digest.sum == outcomes[0].digest.sum;
        row->skipped += (double)outcomes[run].skipped;
        row->digest += outcomes[run].digest.sum;
        findings_vote(&votes, outcomes[run].findings | findings_of_figures(&outcomes[run].figures));
    }
    row->skipped /= runs;
    row->findings = findings_elected(&votes);
    row->collapses = votes.with[FINDING_COLLAPSED];
    /* The mean of the runs that did recover would make light of those that did not. */
    if (row->collapses > 0 || votes.with[FINDING_BACKED_UP] > 0)
        row->means.values[FIGURE_RECOVERY] = row->margins.values[FIGURE_RECOVERY] = NAN;
}

static void note_outcome(struct comparison *comparison, const struct run_result *outcome)
{
    comparison->read = settings_either(comparison->read, outcome->digest.read);
    comparison->most_pending = GREATER(comparison->most_pending, outcome->pending);
    comparison->has_generated = comparison->has_generated || outcome->has_generated;
    comparison->hasher = comparison->hasher ? comparison->hasher : outcome->digest.hasher;
    comparison->repeats_work = comparison->repeats_work || outcome->repeats_work;
    comparison->has_ranges = comparison->has_ranges || outcome->has_ranges;
    comparison->has_clients = comparison->has_clients || outcome->has_clients;
    for (needy_id id = 0; id < NEEDY_COUNT; id++)
        comparison->met[id] = comparison->met[id] || outcome->met[id];
}

static void join_hopeful(const struct class_figures *listed, doubt_set doubts, struct compared *row,
                         const struct compared *hopeful)
{
    row->ranges =
        ranges_join(listed, doubts, &row->means, &row->margins, &hopeful->means, &hopeful->margins);
    row->skipped = fmax(row->skipped, hopeful->skipped);
    row->findings = findings_of_either(row->findings, hopeful->findings);
    row->collapses = GREATER(row->collapses, hopeful->collapses);
    row->repeats = row->repeats && hopeful->repeats;
    row->digest += hopeful->digest;
}

/* Takes a row's runs at one end into the row, and finds whether it needs the next. */
static void take_end(struct comparison *comparison, const struct trials *trials, size_t index)
{
    struct run_result *outcomes = &trials->outcomes[index * comparison->runs];
    struct row_ends *ends = &trials->ends[index];
    struct compared *row = &comparison->rows[index];
    struct compared end = {0};
    summarise(comparison, outcomes, &end);
    ends->doubts |= outcomes[0].doubts;
    if (end.error || trials->end == END_AS_IT_STANDS)
        *row = end;
    else if (trials->end == END_HOPEFUL)
        join_hopeful(&comparison->listed, ends->doubts, row, &end);
    else
        ranges_blame(&row->ranges, &comparison->listed, &ends->means[END_AS_IT_STANDS], &end.means,
                     &ends->means[END_HOPEFUL]);
    if (trials->end != END_BETWEEN)
        ends->means[trials->end] = end.means;

    ends->is_due = !end.error &&
                   (trials->end == END_AS_IT_STANDS ? ends->doubts != 0
                                                    : ranges_need_blame(&row->ranges, UINT64_MAX));
}

/* Sets `goes_on` if some row needs the next end. */
static bool run_end(struct comparison *comparison, struct trials *trials, bool *goes_on,
                    struct error *error)
{
    const bool ran = parallel_run(&trials->jobs, trials->scenario->progress, error);
    *goes_on = false;
    for (size_t row = 0; ran && row < sweep_rows(&comparison->sweep); row++) {
        if (trials->ends[row].is_due)
            take_end(comparison, trials, row);
        *goes_on = *goes_on || trials->ends[row].is_due;
    }
    for (size_t job = 0; job < trials->jobs.count; job++) {
        note_outcome(comparison, &trials->outcomes[job]);
        free(trials->outcomes[job].error);
        trials->outcomes[job] = (struct run_result){0};
    }
    return ran;
}

bool trials_run(struct comparison *comparison, const struct replay *scenario, struct error *error)
{
    const size_t rows = sweep_rows(&comparison->sweep);
    struct trials trials = {.jobs = {rows * comparison->runs, run_trial},
                            .comparison = comparison,
                            .scenario = scenario,
                            .settings = &comparison->settings};
    trials.outcomes = memory_new(trials.jobs.count, sizeof *trials.outcomes);
    trials.ends = memory_new(rows, sizeof *trials.ends);
    bool ran = (trials.outcomes && trials.ends) || FAIL_MEMORY(error);
    for (size_t row = 0; ran && row < rows; row++)
        trials.ends[row].is_due = true;
    for (bool goes_on = true; ran && goes_on && trials.end <= END_BETWEEN; trials.end++)
        ran = run_end(comparison, &trials, &goes_on, error);
    free(trials.outcomes);
    free(trials.ends);
    return ran;
}

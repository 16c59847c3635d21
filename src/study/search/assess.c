/* Replays a variant for SIZE and MAX; see bounds.h. */
#include "study/search/bounds.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "study/measure/means.h"
#include "study/search/foresight.h"

#include <math.h>

static void recount_drops(struct figures *figures, const struct figures *at_last)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if ((figure_is(id, FIGURE_COUNTS_DROPS) && id != FIGURE_FAIL_RATE) ||
            id == FIGURE_SUCCEEDED)
            figures->values[id] = at_last->values[id];
}

/* A client that is away when the scenario ends may yet be lost. */
static bool measure(struct core *core, const struct class_figures *listed, struct assessment *run,
                    struct progress *progress, struct error *error)
{
    struct figures_by_class classes;
    struct figures_by_class classes_at_last;
    if (!figures_finish_by_class(core, &run->figures, &classes, progress, error))
        return false;
    const struct figures at_last = figures_of_counts(core);
    recount_drops(&run->figures, &at_last);
    figures_of_class_counts(core, &classes_at_last);
    for (class_id id = 0; id < classes.count; id++)
        recount_drops(&classes.of[id].figures, &classes_at_last.of[id].figures);
    class_figures_fill(listed, &classes, &run->figures);
    for (size_t i = 0; i < listed->count; i++) {
        const struct figures *own = figures_of_class(&classes, listed->of[i].class);
        if (own)
            run->drops[i] =
                (struct drops){own->values[FIGURE_REJECTED], own->values[FIGURE_LOST],
                               figures_drops(own), fmax(own->values[FIGURE_FAIL_RATE], 0)};
    }
    return true;
}

bool assess_simulation(struct simulation *simulation, const struct class_figures *listed,
                       struct assessment *run, struct progress *progress, struct error *error)
{
    const struct recovery_facts recovery = core_recovery(simulation->core);
    *run = (struct assessment){.doubts = simulation->doubts,
                               .skipped = simulation_skipped(simulation),
                               .pending = core_census(simulation->core).scheduled,
                               .findings = findings_of_run(simulation),
                               .recovery = recovery.state,
                               .ails = recovery.share_before < 0.9,
                               .clock = core_now(simulation->core)};
    return measure(simulation->core, listed, run, progress, error);
}

struct repeats {
    struct jobs jobs;
    const struct replay *replay;
    const struct bounds *bounds;
    struct assessment *runs;
};

/* Stops a replay that is sure to miss. */
struct umpire {
    struct progress progress;
    struct progress *outer;
    const struct bounds *bounds;
    const struct simulation *simulation;
    uint64_t sure_misses;
};

static bool let_go_on(struct progress *progress, double share)
{
    struct umpire *umpire = CONTAINER_OF(progress, struct umpire, progress);
    umpire->sure_misses = foresight_sure_misses(umpire->bounds, umpire->simulation->core);
    return !umpire->sure_misses && umpire->outer->report(umpire->outer, share);
}

static bool run_once(struct jobs *jobs, size_t index, struct progress *progress,
                     struct error *error)
{
    const struct repeats *repeats = CONTAINER_OF(jobs, struct repeats, jobs);
    struct assessment *run = &repeats->runs[index];
    struct replay replay = *repeats->replay;
    struct variant variant = *replay.variant;

    struct simulation simulation;
    struct umpire umpire = {{let_go_on}, progress, repeats->bounds, &simulation, 0};
    variant.run = (uint32_t)index;
    replay.variant = &variant;
    replay.progress = &umpire.progress;
    if (!replay_run(&replay, &simulation, error)) {
        run->sure_misses = umpire.sure_misses;
        if (run->sure_misses)
            error_set(error, ERROR_HALTED, NULL, "it is sure to miss");
        return false;
    }
    const bool measured =
        assess_simulation(&simulation, &repeats->bounds->listed, run, progress, error);
    simulation_free(&simulation);
    return measured;
}

/* Moves a mean to take in its `nth` value. */
static void add_drops(struct drops *mean, const struct drops *run, double nth)
{
    mean->rejected += (run->rejected - mean->rejected) / nth;
    mean->lost += (run->lost - mean->lost) / nth;
    mean->all += (run->all - mean->all) / nth;
    mean->share += (run->share - mean->share) / nth;
}

static void sum_up(const struct assessment *runs, uint32_t count,
                   const struct class_figures *listed, struct assessment *assessment)
{
    struct means means = {0};
    struct finding_votes votes = {0};
    *assessment = runs[0];
    for (const struct assessment *run = runs; run < runs + count; run++) {
        means_add(&means, &run->figures);
        for (size_t i = 0; i < listed->count; i++)
            add_drops(&assessment->drops[i], &run->drops[i], (double)(run - runs + 1));
        findings_vote(&votes, run->findings | findings_of_figures(&run->figures));
        assessment->recovery =
            assessment->recovery == RECOVERY_DONE ? run->recovery : assessment->recovery;
        assessment->ails = assessment->ails || run->ails;

        assessment->skipped = GREATER(assessment->skipped, run->skipped);
        assessment->pending = GREATER(assessment->pending, run->pending);
    }
    assessment->findings = findings_elected(&votes);
    means_finish(&means, listed, &assessment->figures, &assessment->margins);
    if (assessment->recovery != RECOVERY_DONE)
        assessment->figures.values[FIGURE_RECOVERY] = assessment->margins.values[FIGURE_RECOVERY] =
            NAN;
}

struct assessment assessment_halted(const struct error *why)
{
    return (struct assessment){.figures = figures_undefined(),
                               .margins = figures_undefined(),
                               .findings = finding_bit(FINDING_HALTED),
                               .halted = true,
                               .halt = *why};
}

static bool assess_end(struct replay replay, enum scenario_end end, const struct bounds *bounds,
                       uint32_t runs, struct assessment *assessment, struct error *error)
{
    const struct variant variant = variant_at_end(*replay.variant, end);
    replay.variant = &variant;
    struct repeats repeats = {
        {runs, run_once}, &replay, bounds, memory_new(runs, sizeof *repeats.runs)};
    if (!repeats.runs)
        return FAIL_MEMORY(error);
    const bool ran = parallel_run(&repeats.jobs, replay.progress, error);
    const bool halted = !ran && error->kind == ERROR_HALTED;
    if (ran) {
        sum_up(repeats.runs, runs, &bounds->listed, assessment);
    } else if (halted) {
        *assessment = assessment_halted(error);
        assessment->sure_misses = repeats.runs[0].sure_misses;
    }
    free(repeats.runs);
    return ran || halted;
}

struct assessment assessment_worse_of(const struct class_figures *listed,
                                      const struct assessment *own,
                                      const struct assessment *hopeful)
{
    struct assessment worse = *own;
    worse.ranges = ranges_join(listed, own->doubts, &worse.figures, &worse.margins,
                               &hopeful->figures, &hopeful->margins);
    for (size_t i = 0; i < listed->count; i++) {
        const struct drops *a = &own->drops[i];
        const struct drops *b = &hopeful->drops[i];
        worse.drops[i] = (struct drops){fmax(a->rejected, b->rejected), fmax(a->lost, b->lost),
                                        fmax(a->all, b->all), fmax(a->share, b->share)};
    }
    worse.recovery = own->recovery == RECOVERY_DONE ? hopeful->recovery : own->recovery;
    worse.ails = own->ails || hopeful->ails;
    worse.findings = findings_of_either(own->findings, hopeful->findings);
    worse.skipped = GREATER(own->skipped, hopeful->skipped);
    worse.pending = GREATER(own->pending, hopeful->pending);
    return worse;
}

bool assess(const struct replay *replay, const struct bounds *bounds, uint32_t runs,
            struct assessment *assessment, struct error *error)
{
    const struct class_figures *listed = &bounds->listed;
    struct assessment hopeful;
    struct assessment between;
    if (!assess_end(*replay, END_AS_IT_STANDS, bounds, runs, assessment, error))
        return false;
    /* A replay that was cut short has not told whether it has doubts. */
    const bool has_other_end =
        assessment->doubts || (assessment->sure_misses && bounds->one_end_will_do);
    if (!has_other_end || (bounds->one_end_will_do && bounds_are_met(bounds, assessment)))
        return true;
    const struct assessment own = *assessment;
    if (!assess_end(*replay, END_HOPEFUL, bounds, runs, &hopeful, error))
        return false;
    if (bounds->one_end_will_do || hopeful.halted) {
        *assessment = hopeful;
        return true;
    }
    const bool own_meets = bounds_are_met(bounds, &own);
    *assessment = assessment_worse_of(listed, &own, &hopeful);
    assessment->misses_at_one_end = own_meets != bounds_are_met(bounds, &hopeful);
    /* One end's drops of a kind that is allowed can hide the other's of a kind that is not. */
    if (bounds_are_met(bounds, assessment) && !(own_meets && bounds_are_met(bounds, &hopeful)))
        *assessment = own_meets ? hopeful : own;

    const figure_set bounded = bounds_figures(bounds);
    if (ranges_need_blame(&assessment->ranges, bounded)) {
        if (!assess_end(*replay, END_BETWEEN, bounds, runs, &between, error))
            return false;
        ranges_blame(&assessment->ranges, listed, &own.figures, &between.figures, &hopeful.figures);
    }
    assessment->findings =
        findings_with_doubts(assessment->findings, ranges_causes(&assessment->ranges, bounded));
    return true;
}

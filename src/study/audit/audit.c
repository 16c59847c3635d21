#include "study/audit/audit.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/parallel.h"

/* In units of harm. */
static const double trifle = 0.15;
static const double much_worse = 0.5;
static const double cost_of_a_miss = 1;

/* One trouble under one set of cures, at each end. */
struct trial {
    cure_set cures;
    size_t trouble;
    struct text entries;
    struct outcome *outcome;
};

struct trials {
    struct jobs jobs;
    const struct audit *audit;
    struct trial *of;
};

static bool assess_end(const struct audit *audit, const struct trial *trial, size_t end,
                       struct assessment *assessment, struct progress *progress,
                       struct error *error)
{
    const struct treatment treatment = treatment_of(trial->cures, &audit->symptoms);
    struct buffer cure = {0};
    struct player player;
    treatment_write(&treatment, audit->patient.ends[end].player.simulation.core, &cure);
    bool ran = (!cure.failed || FAIL_MEMORY(error)) &&
               patient_run(&audit->patient, end, buffer_text(&cure), trial->entries, &player,
                           progress, error);
    buffer_free(&cure);
    if (ran) {
        ran = assess_simulation(&player.simulation, &audit->bounds.listed, assessment, progress,
                                error);
        player_free(&player);
    }
    if (ran) {
        assessment->findings |= findings_of_figures(&assessment->figures);
        assessment->figures.values[FIGURE_FAILED] = figures_drops(&assessment->figures);
        assessment->figures.values[FIGURE_STUCK] = 0;
        return true;
    }
    *assessment = assessment_halted(error);
    return error->kind == ERROR_HALTED || error->kind == ERROR_INPUT;
}

static bool run_trial(struct jobs *jobs, size_t index, struct progress *progress,
                      struct error *error)
{
    const struct trials *trials = CONTAINER_OF(jobs, struct trials, jobs);
    const struct trial *trial = &trials->of[index];
    struct assessment *own = &trial->outcome->assessment;
    struct assessment hopeful;
    if (!assess_end(trials->audit, trial, 0, own, progress, error))
        return false;
    if (trials->audit->patient.end_count == 1 || own->halted)
        return true;
    if (!assess_end(trials->audit, trial, 1, &hopeful, progress, error))
        return false;
    *own = hopeful.halted ? hopeful
                          : assessment_worse_of(&trials->audit->bounds.listed, own, &hopeful);
    return true;
}

static double value_of(const struct outcome *outcome, enum figure_id id)
{
    return outcome->assessment.figures.values[id];
}

/* Only what was bounded is judged. A server that is lost for good has no recovery to bound. */
static struct bounds bounds_for(const struct audit *audit, size_t trouble)
{
    struct bounds bounds = audit->bounds;
    bounds.values[FIGURE_FAIL_RATE] = fmin(bounds.values[FIGURE_FAIL_RATE], 1);
    if (troubles[trouble].never_ends)
        bounds.values[FIGURE_RECOVERY] = NAN;
    return bounds;
}

struct miss_text audit_describe_miss(const struct audit *audit, size_t trouble)
{
    const struct bounds bounds = bounds_for(audit, trouble);
    return bounds_describe_miss(&bounds, &audit->untreated.of[trouble].assessment);
}

static void judge(const struct audit *audit, const struct trial *trial)
{
    struct outcome *outcome = trial->outcome;
    const double calm_p99 = fmax(value_of(&audit->untreated.of[TROUBLE_NONE], FIGURE_P99), 1e-6);
    const double share =
        value_of(outcome, FIGURE_FAILED) / fmax(value_of(outcome, FIGURE_REQUESTS), 1);
    const double stretch = fmax(value_of(outcome, FIGURE_P99) / calm_p99, 1); /* 1 without a p99 */
    /* The tail counts for little until it nears its bound. */
    outcome->harm = outcome->assessment.halted
                        ? INFINITY
                        : log1p(share / AUDIT_FAIL_RATE) + log1p(pow(stretch - 1, 2)) / 2;
    const struct bounds bounds = bounds_for(audit, trial->trouble);
    outcome->meets = audit->has_bounds ? bounds_are_met(&bounds, &outcome->assessment)
                                       : share < AUDIT_FAIL_RATE && stretch <= AUDIT_P99_FACTOR;
}

static bool run_trials(const struct audit *audit, struct trial *list, size_t count,
                       struct progress *progress, struct error *error)
{
    struct trials trials = {{count, run_trial}, audit, list};
    if (count > 0 && !parallel_run(&trials.jobs, progress, error))
        return false;
    for (size_t i = 0; i < count; i++)
        judge(audit, &list[i]);
    return true;
}

static size_t list_trials(const struct audit *audit, struct regimen *regimen, struct trial *list)
{
    for (size_t i = 0; i < TROUBLE_COUNT; i++)
        list[i] =
            (struct trial){regimen->cures, i, buffer_text(&audit->entries[i]), &regimen->of[i]};
    return TROUBLE_COUNT;
}

static bool try_regimen(const struct audit *audit, struct regimen *regimen, cure_set set,
                        struct progress *progress, struct error *error)
{
    struct trial list[TROUBLE_COUNT];
    regimen->cures = set;
    return run_trials(audit, list, list_trials(audit, regimen, list), progress, error);
}

static double cost_of(const struct outcome *outcome)
{
    return outcome->harm + (outcome->meets ? 0 : cost_of_a_miss);
}

static bool look_at_calm(struct audit *audit, struct progress *progress, struct error *error)
{
    struct player calm;
    struct trial trial = {.trouble = TROUBLE_NONE,
                          .entries = TEXT(""),
                          .outcome = &audit->untreated.of[TROUBLE_NONE]};
    if (!patient_run(&audit->patient, 0, TEXT(""), TEXT(""), &calm, progress, error))
        return false;
    audit->symptoms = symptoms_of(patient_core(&audit->patient), calm.simulation.core,
                                  audit->patient.longest_time);
    audit->symptoms.may_resend = audit->symptoms.settings.proxy == PROXY_OFF
                                     ? !audit->patient.has_posts
                                     : !audit->resending_is_fixed;
    audit->symptoms.may_check =
        audit->symptoms.settings.proxy != PROXY_NGINX && !audit->checks_are_fixed;
    audit->victims = victims_of(patient_core(&audit->patient), calm.simulation.core);
    player_free(&calm);
    return (audit->victims.count > 0 ||
            FAIL(error,
                 "no server is in service when the traffic begins, so there is none to trouble")) &&
           run_trials(audit, &trial, 1, progress, error) &&
           bounds_check_defined(&audit->bounds, &trial.outcome->assessment, true, error);
}

static bool find_worst_cases(struct audit *audit, struct progress *progress, struct error *error)
{
    enum { MOST_CASES = TROUBLE_COUNT * MOST_VICTIMS };
    struct outcome *outcomes = memory_new(MOST_CASES, sizeof *outcomes);
    struct buffer entries[MOST_CASES] = {{0}};
    struct trial list[MOST_CASES];
    size_t count = 0;
    bool found = outcomes != NULL;
    for (size_t i = TROUBLE_NONE + 1; found && i < TROUBLE_COUNT; i++) {
        for (size_t k = 0; found && k < (troubles[i].strikes_one ? audit->victims.count : 1);
             k++, count++) {
            troubles[i].write(&troubles[i], &audit->patient, audit->victims.of[k], &entries[count]);
            list[count] = (struct trial){0, i, buffer_text(&entries[count]), &outcomes[count]};
            found = !entries[count].failed;
        }
    }
    found = (found || FAIL_MEMORY(error)) && run_trials(audit, list, count, progress, error);
    for (size_t i = 0; i < count; i++) {
        struct buffer *kept = &audit->entries[list[i].trouble];
        struct outcome *worst = &audit->untreated.of[list[i].trouble];
        if (found && (kept->length == 0 || cost_of(&outcomes[i]) > cost_of(worst))) {
            *worst = outcomes[i];
            buffer_free(kept);
            *kept = entries[i];
        } else {
            buffer_free(&entries[i]);
        }
    }
    free(outcomes);
    return found;
}

bool outcome_is_harmful(const struct outcome *outcome)
{
    return !outcome->meets || outcome->harm > 2 * trifle;
}

static bool harms_calm(const struct audit *audit, const struct regimen *regimen)
{
    const double slightly = 1.1;
    const struct outcome *before = &audit->untreated.of[TROUBLE_NONE];
    const struct outcome *after = &regimen->of[TROUBLE_NONE];
    return after->assessment.halted || (before->meets && !after->meets) ||
           value_of(after, FIGURE_FAILED) > value_of(before, FIGURE_FAILED) * 1.01 ||
           value_of(after, FIGURE_P99) > value_of(before, FIGURE_P99) * slightly ||
           value_of(after, FIGURE_MEAN_TIME) > value_of(before, FIGURE_MEAN_TIME) * slightly;
}

/* How many things it makes worse: the calm run at all, or a trouble much. */
static size_t side_effects(const struct audit *audit, const struct regimen *regimen)
{
    size_t count = harms_calm(audit, regimen);
    for (size_t i = TROUBLE_NONE + 1; i < TROUBLE_COUNT; i++) {
        const struct outcome *before = &audit->untreated.of[i];
        count += regimen->of[i].harm > before->harm + much_worse ||
                 (before->meets && !regimen->of[i].meets);
    }
    return count;
}

/* Of two that do about as well, the earlier is the milder. Servers cost money, so they come last.
 */
static const struct regimen *best_for(const struct audit *audit, size_t trouble)
{
    const struct regimen *best = NULL;
    double cost = cost_of(&audit->untreated.of[trouble]);
    for (size_t i = 0; i < CURE_COUNT && outcome_is_harmful(&audit->untreated.of[trouble]); i++) {
        const struct regimen *single = &audit->singles[i];
        const double margin = best && i >= FIRST_CURE_BY_SERVERS ? much_worse : trifle;
        if (single->cures && side_effects(audit, single) == 0 &&
            cost_of(&single->of[trouble]) < cost - margin) {
            best = single;
            cost = cost_of(&single->of[trouble]);
        }
    }
    return best;
}

static bool try_singles(struct audit *audit, struct progress *progress, struct error *error)
{
    struct trial list[CURE_COUNT * TROUBLE_COUNT];
    size_t count = 0;
    bool any_harm = false;
    for (size_t i = 0; i < TROUBLE_COUNT; i++)
        any_harm = any_harm || outcome_is_harmful(&audit->untreated.of[i]);
    audit->singles = memory_new(CURE_COUNT, sizeof *audit->singles);
    if (!audit->singles)
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < CURE_COUNT && any_harm; i++) {
        const struct treatment treatment = treatment_of(1U << i, &audit->symptoms);
        audit->singles[i].cures = treatment_is_empty(&treatment) ? 0 : 1U << i;
        count += audit->singles[i].cures ? list_trials(audit, &audit->singles[i], list + count) : 0;
    }
    if (!run_trials(audit, list, count, progress, error))
        return false;
    for (size_t i = 0; i < TROUBLE_COUNT; i++)
        audit->best[i] = best_for(audit, i);
    return true;
}

bool audit_helps_together(const struct audit *audit, size_t trouble)
{
    return cost_of(&audit->together.of[trouble]) < cost_of(&audit->untreated.of[trouble]) - trifle;
}

size_t regimen_meets(const struct regimen *regimen)
{
    size_t count = 0;
    for (size_t i = TROUBLE_NONE + 1; i < TROUBLE_COUNT; i++)
        count += regimen->of[i].meets;
    return count;
}

static double total_cost(const struct audit *audit, const struct regimen *regimen)
{
    const double forbidding = 1000;
    double cost = forbidding * (double)side_effects(audit, regimen);
    for (size_t i = 0; i < TROUBLE_COUNT; i++)
        cost += fmin(cost_of(&regimen->of[i]), forbidding);
    for (cure_set rest = regimen->cures; rest; rest &= rest - 1)
        cost += 2 * trifle; /* each change has to earn its place */
    return cost;
}

/* Some cures work only together, so the search starts with all, and drops those that can be spared.
 */
static bool combine(struct audit *audit, struct regimen *trial, struct progress *progress,
                    struct error *error)
{
    struct regimen *best = &audit->together;
    cure_set all = 0;
    for (size_t i = 0; i < FIRST_CURE_BY_SERVERS; i++)
        all |= audit->singles[i].cures;
    *best = audit->untreated;
    if (all && !try_regimen(audit, best, all, progress, error))
        return false;
    for (size_t i = FIRST_CURE_BY_SERVERS, kept = 0; kept < FIRST_CURE_BY_SERVERS; kept++) {
        i = (i + FIRST_CURE_BY_SERVERS - 1) % FIRST_CURE_BY_SERVERS;
        if (!(best->cures >> i & 1))
            continue;
        if (!try_regimen(audit, trial, best->cures & ~(1U << i), progress, error))
            return false;
        if (total_cost(audit, trial) < total_cost(audit, best)) {
            *best = *trial;
            kept = 0;
        }
    }
    for (size_t i = 0; i < FIRST_CURE_BY_SERVERS; i++)
        if (audit->singles[i].cures &&
            total_cost(audit, &audit->singles[i]) < total_cost(audit, best))
            *best = audit->singles[i];
    if (total_cost(audit, &audit->untreated) < total_cost(audit, best))
        *best = audit->untreated;
    return true;
}

static bool enlarge(struct audit *audit, struct regimen *trial, struct progress *progress,
                    struct error *error)
{
    size_t met = regimen_meets(&audit->together);
    for (size_t i = FIRST_CURE_BY_SERVERS; i < CURE_COUNT && met < TROUBLE_COUNT - 1; i++) {
        if (!try_regimen(audit, trial, audit->together.cures | 1U << i, progress, error))
            return false;
        if (regimen_meets(trial) > met && side_effects(audit, trial) == 0) {
            met = regimen_meets(trial);
            audit->enlarged = *trial;
        }
    }
    return true;
}

bool audit_run(struct audit *audit, const struct replay *scenario, struct error *error)
{
    struct progress *progress = scenario->progress;
    struct regimen *trial = memory_new(1, sizeof *trial);
    const bool ran =
        (trial || FAIL_MEMORY(error)) && patient_admit(&audit->patient, scenario, error) &&
        look_at_calm(audit, progress, error) && find_worst_cases(audit, progress, error) &&
        try_singles(audit, progress, error) && combine(audit, trial, progress, error) &&
        enlarge(audit, trial, progress, error);
    free(trial);
    error->midway = false;
    return ran;
}

void audit_free(struct audit *audit)
{
    patient_free(&audit->patient);
    for (size_t i = 0; i < TROUBLE_COUNT; i++)
        buffer_free(&audit->entries[i]);
    free(audit->singles);
}

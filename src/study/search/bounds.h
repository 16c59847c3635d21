/* Whether a variant keeps its figures within bounds, as SIZE and MAX judge it. A kind of drop that
 * no bound covers is not allowed at all, or dropping everything would be fast. Work that can never
 * end counts as failed. A recovery that never comes misses its bound; one that is bounded covers
 * the drops from the first fault on.
 *
 * A class that a bound names is judged by that rule on its own. The other requests are only if a
 * figure of the whole is bounded, so a class can be shed to keep another within its bounds.
 *
 * A variant that has doubts must keep the bounds at both ends. */
#ifndef LBSH_STUDY_SEARCH_BOUNDS_H
#define LBSH_STUDY_SEARCH_BOUNDS_H

#include "scenario/replay.h"
#include "study/findings/findings.h"
#include "study/measure/class_figures.h"
#include "study/measure/figure_ranges.h"
#include "study/measure/figures.h"

/* What is known of every replay beforehand; see foresight.h. Zeroed, nothing is. */
struct foresight {
    uint64_t requests;
    uint64_t clearings; /* by STATS clear */
};

struct bounds {
    double values[FIGURE_SLOTS]; /* NAN where there is none */
    struct class_figures listed;
    bool one_end_will_do; /* for finding what the doubts cost */
    struct foresight foresight;
};

/* What became of the requests of a class that did not succeed. */
struct drops {
    double rejected;
    double lost;
    double all;   /* the failed and the stuck */
    double share; /* fail_rate */
};

static inline double figures_drops(const struct figures *figures)
{
    return figures->values[FIGURE_FAILED] + figures->values[FIGURE_STUCK];
}

/* A variant, replayed once or more. */
struct assessment {
    struct figures figures; /* means, with the drops counted once the work in flight has run out */
    struct figures margins;
    struct figure_ranges ranges; /* where there are doubts, all here is of the cautious ends */
    doubt_set doubts;
    bool misses_at_one_end;                /* and keeps the bounds at the other */
    struct drops drops[MAX_CLASS_FIGURES]; /* means, of each listed figure's class */
    enum recovery_state recovery;          /* RECOVERY_DONE only if it is in every run */
    bool ails; /* over a tenth of the requests failed before the first fault */

    finding_set findings;
    uint64_t skipped;     /* entries that it could not apply */
    uint32_t pending;     /* scheduled changes that had not fired at the end */
    micros clock;         /* at the end of the first run */
    bool halted;          /* then it has no figures, and `halt` says why */
    uint64_t sure_misses; /* if not 0, it was cut short for these; see foresight.h */
    struct error halt;
};

static inline bool assessment_grows(const struct assessment *assessment)
{
    return findings_have(assessment->findings, FINDING_QUEUES_GROW);
}

struct assessment assessment_halted(const struct error *why);

/* A replay that halts is an assessment that misses, and no failure. The replay has a variant. */
bool assess(const struct replay *replay, const struct bounds *bounds, uint32_t runs,
            struct assessment *assessment, struct error *error);

/* Of one run, which is of no further use. */
bool assess_simulation(struct simulation *simulation, const struct class_figures *listed,
                       struct assessment *run, struct progress *progress, struct error *error);

/* Each figure at its cautious end. */
struct assessment assessment_worse_of(const struct class_figures *listed,
                                      const struct assessment *own,
                                      const struct assessment *hopeful);

/* Those that have a bound, and fail_rate, which matters in any case. */
figure_set bounds_figures(const struct bounds *bounds);

/* The first figure that misses, or FIGURE_SLOTS. */
enum figure_id bounds_first_miss(const struct bounds *bounds, const struct assessment *assessment);

/* The figure of the whole that says what kind of miss that is, or FIGURE_SLOTS. */
enum figure_id bounds_kind_missed(const struct bounds *bounds, const struct assessment *assessment);

static inline bool bounds_are_met(const struct bounds *bounds, const struct assessment *assessment)
{
    return !assessment->halted && bounds_first_miss(bounds, assessment) == FIGURE_SLOTS;
}

/* A bit for each figure that misses, by its id; all of them if the replay halted by itself. */
uint64_t bounds_misses(const struct bounds *bounds, const struct assessment *assessment);

/* Whether `one` is further from keeping the bounds than `other`, or keeps them by less. */
bool bounds_is_worse(const struct bounds *bounds, const struct assessment *one,
                     const struct assessment *other);

/* For one that misses, a clause: "p99 is 2.1s". */
struct miss_text {
    char text[768];
};
struct miss_text bounds_describe_miss(const struct bounds *bounds,
                                      const struct assessment *assessment);

/* Fails if a bound is on a figure of which the scenario, as assessed, has nothing to say. */
bool bounds_check_defined(const struct bounds *bounds, const struct assessment *assessment,
                          bool may_all_fail, struct error *error);

#endif

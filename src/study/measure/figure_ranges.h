/* Figures of a scenario that has doubts. It is run at both ends. Where those agree within a margin,
 * a figure is one number, and otherwise a range. Either way its value is the cautious end, which is
 * the worse one, whichever run that came from. */
#ifndef LBSH_STUDY_MEASURE_FIGURE_RANGES_H
#define LBSH_STUDY_MEASURE_FIGURE_RANGES_H

#include "scenario/doubts.h"
#include "scenario/variant.h"
#include "study/measure/class_figures.h"

/* The runs that there may be. The last only tells which of two doubts matters. */
enum scenario_end { END_AS_IT_STANDS, END_HOPEFUL, END_BETWEEN };

static inline struct variant variant_at_end(struct variant variant, enum scenario_end end)
{
    variant.is_hopeful = end == END_HOPEFUL;
    variant.ends_early = end == END_BETWEEN;
    return variant;
}

/* Two means agree if the greater is within this share of the lesser. So do two answers of MAX. */
#define MARGIN_OF_MEANS 0.1

/* A bit for each id. */
typedef uint64_t figure_set;

static inline figure_set figure_bit(enum figure_id id)
{
    return UINT64_C(1) << id;
}

/* Those by which a result is judged when no figure has been asked for. */
#define HEADLINE_FIGURES                                                                           \
    (figure_bit(FIGURE_FAILED) | figure_bit(FIGURE_FAIL_RATE) | figure_bit(FIGURE_MEAN_TIME) |     \
     figure_bit(FIGURE_P99))

/* Goes with the figures that hold the cautious ends. Zeroed, all ends agree. */
struct figure_ranges {
    doubt_set causes[FIGURE_SLOTS]; /* 0 where the ends agree */
    struct figures better;          /* the other ends, where they do not */
};

/* Makes `figures`, which are those of the scenario as it stands, the cautious ends. `margins` and
 * `hopeful_margins` may both be NULL. `listed` is NULL if all the figures are of one class. */
struct figure_ranges ranges_join(const struct class_figures *listed, doubt_set doubts,
                                 struct figures *figures, struct figures *margins,
                                 const struct figures *hopeful,
                                 const struct figures *hopeful_margins);

/* The doubts that any of these figures hangs on. */
doubt_set ranges_causes(const struct figure_ranges *ranges, figure_set figures);

/* Whether a run at END_BETWEEN could narrow the causes of one of them. */
bool ranges_need_blame(const struct figure_ranges *ranges, figure_set figures);

/* Narrows the causes, given the figures of each run. */
void ranges_blame(struct figure_ranges *ranges, const struct class_figures *listed,
                  const struct figures *as_it_stands, const struct figures *between,
                  const struct figures *hopeful);

/* The two are equal where the ends agree. `high` is NAN for a recovery that may not come. */
struct figure_range {
    double low;
    double high;
};

struct figure_range ranges_of(const struct figure_ranges *ranges, const struct figures *figures,
                              enum figure_id id);

#endif

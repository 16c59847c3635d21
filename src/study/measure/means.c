#include "study/measure/means.h"

#include "study/measure/student.h"

#include <math.h>

void means_add(struct means *means, const struct figures *run)
{
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++) {
        const double value = run->values[id];
        if (isnan(value))
            continue;
        const double deviation = value - means->means.values[id];
        means->means.values[id] += deviation / ++means->counts.values[id];
        means->squares.values[id] += deviation * (value - means->means.values[id]);
    }
}

void means_finish(const struct means *means, const struct class_figures *listed,
                  struct figures *values, struct figures *margins)
{
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++) {
        const double count = means->counts.values[id];
        values->values[id] = count > 0 ? means->means.values[id] : NAN;
        margins->values[id] = count > 1 ? student_t95((uint32_t)count) *
                                              sqrt(means->squares.values[id] / (count - 1) / count)
                                        : NAN;
    }
    /* Runs that differ can share a quantile's bucket, which does not make it exact. */
    const bool runs_differ = margins->values[FIGURE_MEAN_TIME] > 0;
    for (enum figure_id id = 0; id < class_figures_end(listed); id++)
        if (runs_differ && figure_is(figure_base(listed, id), FIGURE_IS_QUANTILE))
            margins->values[id] =
                fmax(margins->values[id], values->values[id] / (2 * HISTOGRAM_STEPS));
}

bool margins_are_zero(const struct figures *margins)
{
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++)
        if (margins->values[id] > 0)
            return false;
    return margins->values[FIGURE_REQUESTS] == 0;
}

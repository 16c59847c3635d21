/* The figures of STATS as the model has them, by their definitions in lbsh(1). */
#ifndef LBSH_TESTS_UNIT_CORE_MODEL_FIGURES_H
#define LBSH_TESTS_UNIT_CORE_MODEL_FIGURES_H

#include "unit/core/model.h"

enum { MOST_EXPECTATIONS = 48 };

struct expectation {
    const char *name; /* NULL after the last */
    double value;     /* NAN if undefined */
    double tolerance; /* as a share of the value */
};

struct expectations {
    struct expectation items[MOST_EXPECTATIONS];
};

struct expectations model_counts(const struct model *model);

/* Of a model that has been run out. */
struct expectations model_times(const struct model *model);

#endif

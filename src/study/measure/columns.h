/* The order of each report's columns in CSV and JSON, after its keys. Programs may count on it, so
 * a list only grows at its end. Each has every figure once. */
#ifndef LBSH_STUDY_MEASURE_COLUMNS_H
#define LBSH_STUDY_MEASURE_COLUMNS_H

#include "study/measure/class_figures.h"

/* A figure's id, or one of these. */
typedef uint8_t column_id;
enum {
    /* It stands for theory's exact values of the figures just before it, where there are any. */
    COLUMN_THEORY = FIGURE_SLOTS,
    COLUMN_MODEL,
    COLUMN_SKIPPED,
    COLUMN_ERROR,
    COLUMN_MEETS,
    COLUMN_POOL,
    COLUMN_FINDINGS,
    COLUMNS_END
};

extern const column_id stats_columns[];
extern const column_id window_columns[];
extern const column_id compare_columns[];
extern const column_id size_columns[];
extern const column_id max_columns[];

/* This one has only the figures that a class has. */
extern const column_id class_columns[];

/* One of those lists, with the figures of classes just before the findings. */
struct columns {
    column_id of[COLUMNS_END + 1];
};
struct columns columns_with(const column_id *list, const struct class_figures *listed);

static inline bool column_is_figure(column_id column)
{
    return column < FIGURE_SLOTS;
}

/* Of any but COLUMN_THEORY. `listed` may be NULL unless the column is of a class. */
const char *column_name(const struct class_figures *listed, column_id column);

#endif

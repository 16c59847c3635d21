/* A chart's words, made safe to show and cut to fit. Nothing here allocates. */
#ifndef LBSH_REPORT_CHART_LABEL_H
#define LBSH_REPORT_CHART_LABEL_H

#include "base/escape.h"
#include "report/chart/scale.h"

struct label {
    struct shown shown;
    int32_t width; /* in terminal columns */
};

/* Escapes `string` (NULL is empty), and ends it in an ellipsis if it exceeds `columns`. Without
 * `unicode`, all that is not ASCII is escaped too. */
struct label label_fit(const char *string, int32_t columns, bool unicode);

/* The axis's label and unit, as in "time (min)". The label is cut, and the unit kept. */
struct label label_axis(const struct chart_axis *axis, const struct axis_scale *scale,
                        int32_t columns, bool unicode);

/* Says what the marks are, without their numbers: "24 events: DOWN, UP". */
struct label label_marks(const struct chart *chart);

/* The columns that the widest category takes. */
int32_t label_category_width(const struct chart *chart, bool unicode);

#endif

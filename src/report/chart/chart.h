/* A picture of lines or bars, and its two renderings. A chart owns nothing that it points to, and
 * all of its text may be users' text: the renderers escape it. */
#ifndef LBSH_REPORT_CHART_CHART_H
#define LBSH_REPORT_CHART_CHART_H

#include "base/buffer.h"
#include "report/style.h"

#include <stddef.h>

enum chart_kind { CHART_LINES, CHART_BARS };

/* Decides how an axis writes its ticks, and the unit that it adds to its label. */
enum chart_unit {
    CHART_COUNT, /* whole numbers */
    CHART_NUMBER,
    CHART_SECONDS, /* shown in us, ms, s, min or h, whichever suits the range */
    CHART_SHARE,   /* 0 to 1, shown in per cent */
};

struct chart_axis {
    const char *label; /* without the unit */
    enum chart_unit unit;
};

struct chart_point {
    double x;      /* ascending within a series */
    double y;      /* not negative; NAN leaves a gap */
    double margin; /* half the width of its interval, or 0 */
};

struct chart_series {
    const char *name; /* for the legend; a lone series may have NULL */
    const struct chart_point *points;
    size_t count;
};

/* Something that happened at one x, such as "DOWN 3". */
struct chart_mark {
    double x;
    const char *label;
};

enum { CHART_MAX_SERIES = 8 };

struct chart {
    enum chart_kind kind;
    const char *title;
    const char *subtitle; /* or NULL */
    struct chart_axis x;
    struct chart_axis y;
    const struct chart_series *series;
    size_t series_count;

    /* Lines only. */
    bool steps;                     /* a value holds until the next point, as a load does */
    const struct chart_mark *marks; /* ascending in x; there may be hundreds */
    size_t mark_count;

    /* Bars only. With `categories`, point i of every series belongs to categories[i] and x is
     * unused. Without, there is one series, a histogram: x is the middle of bins of equal width. */
    const char *const *categories;
};

/* Both append to `out`, and set out->failed if memory runs out. */
void chart_draw_terminal(const struct chart *chart, const struct style *style, struct buffer *out);
void chart_draw_svg(const struct chart *chart, struct buffer *out);

#endif

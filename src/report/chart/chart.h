/* A picture of lines, bars, lanes, a grid or a circle, and its two renderings. A chart owns nothing
 * that it points to, and all of its text may be users' text: the renderers escape it. */
#ifndef LBSH_REPORT_CHART_CHART_H
#define LBSH_REPORT_CHART_CHART_H

#include "base/buffer.h"
#include "report/style.h"

#include <stddef.h>

enum chart_kind { CHART_LINES, CHART_BARS, CHART_LANES, CHART_GRID, CHART_CIRCLE };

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
    bool of_series; /* it concerns only `series`, and not all of them */
    uint8_t series;
};

/* A stretch of x that is shaded, such as a fault. */
struct chart_band {
    double from;
    double to;
    const char *label;
    uint8_t spared; /* a bit for each series that it does not concern, whose strip stays clear */
};

/* A value to hold the data against. */
struct chart_level {
    double y;
    const char *label; /* NULL if there is none */
};

enum { CHART_MAX_SERIES = 8, CHART_HUES = 16 };

_Static_assert(CHART_MAX_SERIES <= 8, "a band has a bit for each series");

struct circle;
struct grid;
struct lanes;

struct chart {
    const char *title;
    const char *subtitle; /* or NULL */
    const char *footnote; /* lines that each end in LF; or NULL */
    struct chart_axis x;
    struct chart_axis y;
    const struct chart_series *series;
    size_t series_count;
    struct chart_level level;

    /* A colour below CHART_HUES for each series; NULL gives them in turn. On a slide, lines of one
     * colour differ in their dashes. */
    const uint8_t *hues;

    enum chart_kind kind;
    bool hues_by_category; /* and not by series */
    bool logarithmic;      /* the y axis; 0 is then drawn at its foot */

    /* Wherever x is a number. */
    bool more_marks;                /* there were more than `marks` has */
    const struct chart_mark *marks; /* ascending in x; there may be hundreds */
    size_t mark_count;
    const struct chart_band *bands; /* ascending in their starts */
    size_t band_count;

    /* Lines only. */
    bool steps; /* a value holds until the next point, as a load does */
    bool apart; /* steps that get a strip each in any case */
    /* For each series, its exact mean from each point to the next; or NULL. With these, lines that
     * would be a tangle are drawn apart. */
    const struct chart_series *means;

    /* Bars only. With `categories`, point i of every series belongs to categories[i] and x is
     * unused. Without, there is one series, a histogram: x is the middle of bins of equal width. */
    const char *const *categories;

    const struct lanes *lanes;   /* in place of series */
    const struct grid *grid;     /* likewise, and of the axes */
    const struct circle *circle; /* likewise */
};

/* These append to `out`, and set out->failed if memory runs out. */
void chart_draw_terminal(const struct chart *chart, const struct style *style, struct buffer *out);
void chart_draw_svg(const struct chart *chart, struct buffer *out);

/* The <svg> element alone. It has no ids, so any number can stand in one page. */
void chart_draw_svg_element(const struct chart *chart, struct buffer *out);

/* Whether lanes would be legible on one screen of that style, or with NULL on a slide. Sets
 * scratch->failed if memory runs out. */
bool chart_lanes_fit(const struct chart *chart, const struct style *style, struct buffer *scratch);

#endif

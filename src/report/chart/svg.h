/* The parts of the SVG renderer. Lengths are pixels of a 1280 by 720 slide, and y grows down. */
#ifndef LBSH_REPORT_CHART_SVG_H
#define LBSH_REPORT_CHART_SVG_H

#include "report/chart/label.h"

enum { SVG_WIDTH = 1280, SVG_HEIGHT = 720, SVG_MARGIN = 40 };

#define SVG_INK "#222222"
#define SVG_GREY "#666666"
#define SVG_ALARM "#B3261E"

enum svg_font {
    FONT_TITLE,
    FONT_LONG_TITLE,
    FONT_SUBTITLE,
    FONT_LABEL,
    FONT_TICK,
    FONT_NOTE,
    FONT_SMALL
};

struct slide {
    const struct chart *chart;
    struct buffer *out;
    double left, right, top, bottom; /* the plot's edges, which close in as things take room */
    struct axis_scale x;
    struct axis_scale y;
    enum svg_font bar_font; /* of lanes */
    bool crowded;           /* its lanes are too low to be read */
};

static inline double slide_x(const struct slide *slide, double value)
{
    return slide->left + scale_share(&slide->x, value) * (slide->right - slide->left);
}

static inline double slide_y(const struct slide *slide, double value)
{
    return slide->bottom - scale_share(&slide->y, value) * (slide->bottom - slide->top);
}

/* svg.c */

/* The legend's entries flow like words, on the baseline `slide->top`. */
struct svg_legend {
    struct slide *slide;
    double x;
};

/* Writes a name, and returns the middle of the space before it, where its key belongs. */
double svg_legend_add(struct svg_legend *legend, const char *string);

/* svg_shapes.c */

enum svg_anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END };

struct svg_text {
    double x, y; /* of the anchor, on the baseline */
    enum svg_font font;
    enum svg_anchor anchor;
    int32_t angle;   /* clockwise, in degrees */
    const char *ink; /* NULL for SVG_INK */
};

/* The viewer picks the typeface, so these are estimates, made for a wide one. */
double svg_text_width(enum svg_font font, int32_t columns);
int32_t svg_columns(enum svg_font font, double width);

/* A label as the content of an element. */
void svg_content(struct buffer *out, const struct label *label);

void svg_text(struct buffer *out, struct svg_text where, const struct label *label);

/* The same for a string, which is escaped and cut to `columns`. */
void svg_words(struct buffer *out, struct svg_text where, const char *words, int32_t columns);

void svg_line(struct buffer *out, double x1, double y1, double x2, double y2, const char *colour,
              double width);
void svg_box(struct buffer *out, double x, double y, double width, double height,
             const char *colour);
void svg_marker(const struct slide *slide, double x, double y, size_t series);

/* Ends a path whose data is written, as a series' line. */
void svg_end_line(const struct slide *slide, size_t series, double width);

/* The sign of a mark: a small triangle that points down at (x, y). */
void svg_pointer(struct buffer *out, double x, double y, const char *colour);

/* The point's interval, if it has one, with caps that reach `cap` to each side. */
void svg_interval(const struct slide *slide, double x, const struct chart_point *point, double cap,
                  const char *colour);

const char *svg_colour(size_t hue);

static inline const char *slide_colour(const struct slide *slide, size_t series)
{
    return svg_colour(chart_hue(slide->chart, series));
}

/* svg_marks.c */

/* Moves `top` below the labels of marks and bands. */
void slide_make_room_for_marks(struct slide *slide);

/* The marks and the bands, once the axes are set. */
void slide_marks(const struct slide *slide);
/* The same where the series have a strip each, `gap` apart, which only its own bands shade. */
void slide_marks_on_strips(const struct slide *slide, double gap);
void slide_shade(const struct slide *slide, const struct chart_band *band, struct range down);

/* The chart's level, if it has one; and the line that stands for it. */
void slide_level(const struct slide *slide);
void svg_level(struct buffer *out, struct range across, double y);

/* svg_axes.c */

/* Sets `y` and `left`, once `top` and `bottom` are settled, and draws the axis and the grid. */
void slide_y_axis(struct slide *slide);

/* Its label alone, down the whole plot. */
void slide_y_label(const struct slide *slide);

/* Its ticks and the grid alone. */
void slide_y_ticks(const struct slide *slide);

/* Sets `y`, in at most so many steps, and `left`. */
void slide_y_scale(struct slide *slide, int32_t most_steps);

/* Sets `x` to end `padding` inside the grid on each side, and draws its ticks and label. */
void slide_x_axis(struct slide *slide, double padding);

/* A slanted label falls by half its length. */
void slide_x_tick(const struct slide *slide, double x, const struct label *label, bool slanted);
void slide_x_label(const struct slide *slide);

/* The kinds of picture, each with its axes. */

void slide_lines(struct slide *slide);
void slide_bars(struct slide *slide);
void slide_histogram(struct slide *slide);
void slide_lines_apart(struct slide *slide);
void slide_strips(struct slide *slide);
void slide_lanes(struct slide *slide);
void slide_grid(struct slide *slide);
void slide_circle(struct slide *slide);

/* These two have keys of their own. */
void slide_strips_legend(struct svg_legend *legend);
void slide_lanes_legend(struct svg_legend *legend);

#endif

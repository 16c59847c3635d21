/* A slide of lines, with their intervals, markers and marks. */
#include "report/chart/svg.h"

#include <math.h>

enum { MARK_BAND = 26, POINTER_HEIGHT = 10 };

/* Every mark gets a pointer, and those whose label finds room get a line too. */
static void draw_marks(const struct slide *slide)
{
    enum { LONGEST_LABEL = 24, GAP = 10 };
    double free_from = 0;
    double last_x = 0;
    for (size_t i = 0; i < chart_mark_count(slide->chart); i++) {
        const struct chart_mark *mark = &slide->chart->marks[i];
        const double x = slide_x(slide, mark->x);
        if (x - last_x >= 1) {
            svg_pointer(slide->out, x, slide->top);
            last_x = x;
        }
        const struct label label = label_fit(mark->label, LONGEST_LABEL, true);
        const double half = svg_text_width(FONT_NOTE, label.width) / 2;
        const double middle = fmax(fmin(x, SVG_WIDTH - GAP - half), GAP + half);
        if (middle - half < free_from)
            continue;
        free_from = middle + half + GAP;
        buffer_format(slide->out,
                      "<path d='M%.1f %.1fV%.1f' stroke='#999999' stroke-width='1.5' "
                      "stroke-dasharray='5 5'/>\n",
                      x, slide->top, slide->bottom);
        svg_text(slide->out,
                 (struct svg_text){.x = middle,
                                   .y = slide->top - POINTER_HEIGHT - 6,
                                   .font = FONT_NOTE,
                                   .anchor = ANCHOR_MIDDLE,
                                   .grey = true},
                 &label);
    }
}

static double stroke_width(const struct chart *chart)
{
    enum { MANY_SERIES = 4, MANY_POINTS = 100 };
    return chart_series_count(chart) >= MANY_SERIES && chart_length(chart) > MANY_POINTS ? 2 : 3;
}

/* Small whole numbers often coincide, so their lines run side by side, like tracks: but only
 * while the bundle is too narrow to be mistaken for another number. */
static double track_offset(const struct slide *slide, size_t series)
{
    const struct chart *chart = slide->chart;
    const double count = (double)chart_series_count(chart);
    const double unit_height = (slide->bottom - slide->top) / slide->y.range.high;
    if (!chart->steps || chart->y.unit != CHART_COUNT)
        return 0;
    return ((double)series - (count - 1) / 2) * fmin(stroke_width(chart), unit_height / 2 / count);
}

static void draw_line(const struct slide *slide, size_t series)
{
    const struct chart *chart = slide->chart;
    const struct chart_series *line = &chart->series[series];
    const double offset = track_offset(slide, series);
    bool pen_down = false;
    buffer_add_string(slide->out, "<path d='");
    for (size_t i = 0; i < line->count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        const double x = slide_x(slide, line->points[i].x) + offset;
        const double y = slide_y(slide, line->points[i].y) + offset;
        if (pen_down && chart->steps)
            buffer_format(slide->out, "H%.1f", x);
        if (point && pen_down && chart->steps)
            buffer_format(slide->out, "V%.1f", y);
        else if (point)
            buffer_format(slide->out, "%c%.1f %.1f", pen_down ? 'L' : 'M', x, y);
        pen_down = point != NULL;
    }
    buffer_format(slide->out, "' stroke='%s' stroke-width='%g'/>\n", svg_colour(series),
                  stroke_width(chart));
}

static void draw_points(const struct slide *slide, size_t series)
{
    const struct chart *chart = slide->chart;
    const double offset = track_offset(slide, series);
    for (size_t i = 0; i < chart->series[series].count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        if (!point)
            continue;
        const double x = slide_x(slide, point->x);
        svg_interval(slide, x, point, 7, svg_colour(series));
        if (chart_has_marker(chart, series, i))
            svg_marker(slide->out, x + offset, slide_y(slide, point->y) + offset, series);
    }
}

void slide_lines(struct slide *slide)
{
    const struct chart *chart = slide->chart;
    if (chart_mark_count(chart) > 0)
        slide->top += MARK_BAND;
    slide_y_axis(slide);
    slide_x_axis(slide, chart_is_sparse(chart) ? 24 : 12);
    draw_marks(slide);
    for (size_t s = 0; s < chart_series_count(chart); s++)
        draw_line(slide, s);
    for (size_t s = 0; s < chart_series_count(chart); s++)
        draw_points(slide, s);
}

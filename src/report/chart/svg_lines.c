/* A figure of lines, with their intervals, markers and marks. */
#include "report/chart/svg.h"

#include <math.h>

enum { MARK_BAND = 26, POINTER_HEIGHT = 10 };

/* Every mark gets a pointer, and those whose label finds room get a line too. */
static void draw_marks(const struct figure *figure)
{
    enum { LONGEST_LABEL = 24, GAP = 10 };
    double free_from = 0;
    double last_x = 0;
    for (size_t i = 0; i < chart_mark_count(figure->chart); i++) {
        const struct chart_mark *mark = &figure->chart->marks[i];
        const double x = figure_x(figure, mark->x);
        if (x - last_x >= 1) {
            svg_pointer(figure->out, x, figure->top);
            last_x = x;
        }
        const struct label label = label_fit(mark->label, LONGEST_LABEL, true);
        const double half = svg_text_width(FONT_NOTE, label.width) / 2;
        const double middle = fmax(fmin(x, SVG_WIDTH - GAP - half), GAP + half);
        if (middle - half < free_from)
            continue;
        free_from = middle + half + GAP;
        buffer_format(figure->out,
                      "<path d='M%.1f %.1fV%.1f' stroke='#999999' stroke-width='1.5' "
                      "stroke-dasharray='5 5'/>\n",
                      x, figure->top, figure->bottom);
        svg_text(figure->out,
                 (struct svg_text){.x = middle,
                                   .y = figure->top - POINTER_HEIGHT - 6,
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
static double track_offset(const struct figure *figure, size_t series)
{
    const struct chart *chart = figure->chart;
    const double count = (double)chart_series_count(chart);
    const double unit_height = (figure->bottom - figure->top) / figure->y.range.high;
    if (!chart->steps || chart->y.unit != CHART_COUNT)
        return 0;
    return ((double)series - (count - 1) / 2) * fmin(stroke_width(chart), unit_height / 2 / count);
}

static void draw_line(const struct figure *figure, size_t series)
{
    const struct chart *chart = figure->chart;
    const struct chart_series *line = &chart->series[series];
    const double offset = track_offset(figure, series);
    bool pen_down = false;
    buffer_add_string(figure->out, "<path d='");
    for (size_t i = 0; i < line->count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        const double x = figure_x(figure, line->points[i].x) + offset;
        const double y = figure_y(figure, line->points[i].y) + offset;
        if (pen_down && chart->steps)
            buffer_format(figure->out, "H%.1f", x);
        if (point && pen_down && chart->steps)
            buffer_format(figure->out, "V%.1f", y);
        else if (point)
            buffer_format(figure->out, "%c%.1f %.1f", pen_down ? 'L' : 'M', x, y);
        pen_down = point != NULL;
    }
    buffer_format(figure->out, "' stroke='%s' stroke-width='%g'/>\n", svg_colour(series),
                  stroke_width(chart));
}

static void draw_points(const struct figure *figure, size_t series)
{
    const struct chart *chart = figure->chart;
    const double offset = track_offset(figure, series);
    for (size_t i = 0; i < chart->series[series].count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        if (!point)
            continue;
        const double x = figure_x(figure, point->x);
        svg_interval(figure, x, point, 7, svg_colour(series));
        if (chart_has_marker(chart, series, i))
            svg_marker(figure->out, x + offset, figure_y(figure, point->y) + offset, series);
    }
}

void figure_lines(struct figure *figure)
{
    const struct chart *chart = figure->chart;
    if (chart_mark_count(chart) > 0)
        figure->top += MARK_BAND;
    figure_y_axis(figure);
    figure_x_axis(figure, chart_is_sparse(chart) ? 24 : 12);
    draw_marks(figure);
    for (size_t s = 0; s < chart_series_count(chart); s++)
        draw_line(figure, s);
    for (size_t s = 0; s < chart_series_count(chart); s++)
        draw_points(figure, s);
}

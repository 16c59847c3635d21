/* Step lines as filled strips, one above another, that share the x axis and the y scale. */
#include "report/chart/terminal.h"

#include <math.h>

enum { MOST_STRIP_ROWS = 4 };

/* A column shows the highest value that held during its time. */
static void fill_strip(struct plot *plot, size_t series, int32_t bottom, int32_t rows)
{
    const struct chart_series *line = &plot->chart->series[series];
    size_t next = 0;
    double held = 0;
    for (int32_t column = plot->left; column < plot->left + plot->width && next < line->count;
         column++) {
        double peak = held;
        for (; next < line->count && plot_column(plot, line->points[next].x) <= column; next++) {
            held = chart_point_at(plot->chart, series, next) ? line->points[next].y : 0;
            peak = fmax(peak, held);
        }
        const double share = scale_share(&plot->y, peak);
        plot_pillar(plot, bottom, rows, column, series, (struct range){share, share});
    }
}

static int32_t name_width(const struct plot *plot)
{
    int32_t widest = 0;
    for (size_t s = 0; s < chart_series_count(plot->chart); s++) {
        const struct label name =
            label_fit(plot->chart->series[s].name, plot->canvas.columns / 2 - 1, plot->unicode);
        widest = GREATER(widest, name.width);
    }
    return widest;
}

/* The name, and the y axis with the value at the strip's top. */
static void label_strip(struct plot *plot, size_t series, int32_t top, int32_t rows, int32_t width)
{
    struct canvas *canvas = &plot->canvas;
    const int32_t axis = plot->left - 1;
    const struct label name = label_fit(plot->chart->series[series].name, width, plot->unicode);
    const struct numeral peak = scale_tick_text(&plot->y, plot->y.tick_count - 1);
    canvas_write(canvas, top, 0, plot_colour(series), name.shown.text);
    canvas_write(canvas, top, axis - 1 - (int32_t)strlen(peak.text), COLOUR_NONE, peak.text);
    canvas_write(canvas, top, axis, COLOUR_DIM, plot_glyph(plot, "┤", "+"));
    for (int32_t row = 1; row < rows; row++)
        canvas_write(canvas, top + row, axis, COLOUR_DIM, plot_glyph(plot, "│", "|"));
    if (rows > 1)
        canvas_write(canvas, top + rows - 1, axis - 2, COLOUR_NONE, "0");
}

bool plot_strips(struct plot *plot)
{
    enum { FINE_STEPS = 20, LEAST_WIDTH = 6 };
    const struct chart *chart = plot->chart;
    const int32_t count = (int32_t)chart_series_count(chart);
    const int32_t names = name_width(plot);
    plot->y = scale_from_zero(chart->y.unit, chart_y_peak(chart), FINE_STEPS);
    plot->left = names + 2 + scale_tick_width(&plot->y) + 2;
    plot->width = plot->canvas.columns - plot->left;
    /* The marks' legend may need a row of its own. */
    const int32_t heading_rows = 1 + (chart_mark_count(chart) > 0 ? 1 : 0) + plot_mark_rows(plot);
    if (plot->top + heading_rows + count + X_AXIS_ROWS > plot->canvas.rows ||
        plot->width < LEAST_WIDTH)
        return false;

    plot_heading(plot, NULL, false);
    plot->top += plot_mark_rows(plot);
    const int32_t spare = plot->canvas.rows - plot->top - X_AXIS_ROWS;
    const int32_t rows = LESSER(spare / count, MOST_STRIP_ROWS);
    plot->height = rows * count;
    plot_x_axis(plot);
    for (int32_t s = 0; s < count; s++) {
        label_strip(plot, (size_t)s, plot->top + s * rows, rows, names);
        fill_strip(plot, (size_t)s, plot->top + (s + 1) * rows - 1, rows);
    }
    plot_marks(plot);
    return true;
}

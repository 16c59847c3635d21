/* Step lines as filled strips, one above another, that share the x axis and the y scale. */
#include "report/chart/terminal.h"

#include <math.h>

enum { MOST_STRIP_ROWS = 4 };

/* A column shows the highest value that held during its time. */
static void fill_strip(struct panel *panel, size_t series, int32_t bottom, int32_t rows)
{
    const struct chart_series *line = &panel->chart->series[series];
    size_t next = 0;
    double held = 0;
    for (int32_t column = panel->left; column < panel->left + panel->width && next < line->count;
         column++) {
        double peak = held;
        for (; next < line->count && panel_column(panel, line->points[next].x) <= column; next++) {
            held = chart_point_at(panel->chart, series, next) ? line->points[next].y : 0;
            peak = fmax(peak, held);
        }
        const double share = scale_share(&panel->y, peak);
        panel_pillar(panel, bottom, rows, column, series, (struct range){share, share});
    }
}

static int32_t name_width(const struct panel *panel)
{
    int32_t widest = 0;
    for (size_t s = 0; s < chart_series_count(panel->chart); s++) {
        const struct label name =
            label_fit(panel->chart->series[s].name, panel->canvas.columns / 2 - 1, panel->unicode);
        widest = GREATER(widest, name.width);
    }
    return widest;
}

/* The name, and the y axis with the value at the strip's top. */
static void label_strip(struct panel *panel, size_t series, int32_t top, int32_t rows,
                        int32_t width)
{
    struct canvas *canvas = &panel->canvas;
    const int32_t axis = panel->left - 1;
    const struct label name = label_fit(panel->chart->series[series].name, width, panel->unicode);
    const struct numeral peak = scale_tick_text(&panel->y, panel->y.tick_count - 1);
    canvas_write(canvas, top, 0, panel_colour(series), name.shown.text);
    canvas_write(canvas, top, axis - 1 - (int32_t)strlen(peak.text), COLOUR_NONE, peak.text);
    canvas_write(canvas, top, axis, COLOUR_DIM, panel_glyph(panel, "┤", "+"));
    for (int32_t row = 1; row < rows; row++)
        canvas_write(canvas, top + row, axis, COLOUR_DIM, panel_glyph(panel, "│", "|"));
    if (rows > 1)
        canvas_write(canvas, top + rows - 1, axis - 2, COLOUR_NONE, "0");
}

bool panel_strips(struct panel *panel)
{
    enum { FINE_STEPS = 20, LEAST_WIDTH = 6 };
    const struct chart *chart = panel->chart;
    const int32_t count = (int32_t)chart_series_count(chart);
    const int32_t names = name_width(panel);
    panel->y = scale_from_zero(chart->y.unit, chart_y_peak(chart), FINE_STEPS);
    panel->left = names + 2 + scale_tick_width(&panel->y) + 2;
    panel->width = panel->canvas.columns - panel->left;
    /* The marks' legend may need a row of its own. */
    const int32_t heading_rows = 1 + (chart_mark_count(chart) > 0 ? 1 : 0) + panel_mark_rows(panel);
    if (panel->top + heading_rows + count + X_AXIS_ROWS > panel->canvas.rows ||
        panel->width < LEAST_WIDTH)
        return false;

    panel_heading(panel, NULL, false);
    panel->top += panel_mark_rows(panel);
    const int32_t spare = panel->canvas.rows - panel->top - X_AXIS_ROWS;
    const int32_t rows = LESSER(spare / count, MOST_STRIP_ROWS);
    panel->height = rows * count;
    panel_x_axis(panel);
    for (int32_t s = 0; s < count; s++) {
        label_strip(panel, (size_t)s, panel->top + s * rows, rows, names);
        fill_strip(panel, (size_t)s, panel->top + (s + 1) * rows - 1, rows);
    }
    panel_marks(panel);
    return true;
}

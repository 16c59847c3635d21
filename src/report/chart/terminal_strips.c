/* Step lines as filled strips, one above another, that share the x axis and the y scale. */
#include "report/chart/terminal.h"

#include <math.h>

enum { MOST_STRIP_ROWS = 4 };

/* Reads a line column by column. */
struct scan {
    size_t series;
    size_t next;
    double held;
};

/* The lowest and highest value that held during a column's time. */
static struct range scan_column(const struct panel *panel, struct scan *scan, int32_t column)
{
    const struct chart_series *line = &panel->chart->series[scan->series];
    struct range range = {scan->next > 0 ? scan->held : INFINITY, scan->held};
    for (; scan->next < line->count && panel_column(panel, line->points[scan->next].x) <= column;
         scan->next++) {
        const struct chart_point *point = chart_point_at(panel->chart, scan->series, scan->next);
        scan->held = point ? point->y : 0;
        range = (struct range){fmin(range.low, scan->held), fmax(range.high, scan->held)};
    }
    return range;
}

/* A column shows its highest value. It is shaded down to its lowest where that is a dip which no
 * neighbour shows, and deep enough to be seen: a row. Returns whether any column is. */
static bool fill_strip(struct panel *panel, size_t series, int32_t bottom, int32_t rows)
{
    const size_t count = panel->chart->series[series].count;
    struct scan scan = {.series = series};
    struct range here = scan_column(panel, &scan, panel->left);
    double before = here.high;
    bool shaded = false;
    for (int32_t column = panel->left; count > 0 && column < panel->left + panel->width; column++) {
        const bool last = scan.next == count;
        const struct range after = last ? here : scan_column(panel, &scan, column + 1);
        const double low = scale_share(&panel->y, here.low);
        const double high = scale_share(&panel->y, here.high);
        const double around = scale_share(&panel->y, fmin(fmin(before, after.high), here.high));
        const bool dips = ceil(low * rows) < ceil(around * rows);
        panel_pillar(panel, bottom, rows, column, series, (struct range){dips ? low : high, high});
        shaded = shaded || dips;
        if (last)
            break;
        before = here.high;
        here = after;
    }
    return shaded;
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
    bool shaded = false;
    for (int32_t s = 0; s < count; s++) {
        label_strip(panel, (size_t)s, panel->top + s * rows, rows, names);
        shaded = fill_strip(panel, (size_t)s, panel->top + (s + 1) * rows - 1, rows) || shaded;
    }
    if (shaded)
        panel_explain_shade(panel);
    panel_marks(panel);
    return true;
}

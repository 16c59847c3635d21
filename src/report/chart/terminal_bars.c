/* Bars that lie down, a row each, between their category and their value. */
#include "report/chart/terminal.h"

#include <math.h>
#include <stdio.h>

/* "12.5 ± 0.31", or "-" for a gap. */
static struct label value_label(const struct panel *panel, const struct chart_point *point,
                                bool with_margin)
{
    char text[2 * sizeof(struct numeral)] = "-";
    if (point && with_margin && chart_margin(point) > 0) {
        const double margin = chart_margin(point) / panel->y.unit;
        snprintf(text, sizeof text, margin >= 10 && margin < 1e9 ? "%s %s %.0f" : "%s %s %.2g",
                 scale_value_text(&panel->y, point->y).text, panel_glyph(panel, "±", "+-"), margin);
    } else if (point) {
        snprintf(text, sizeof text, "%s", scale_value_text(&panel->y, point->y).text);
    }
    return label_fit(text, INT32_MAX, panel->unicode);
}

static int32_t value_width(const struct panel *panel, bool with_margins)
{
    int32_t widest = 0;
    for (size_t s = 0; s < chart_series_count(panel->chart); s++) {
        for (size_t i = 0; i < chart_length(panel->chart); i++) {
            const struct chart_point *point = chart_point_at(panel->chart, s, i);
            const int32_t width = value_label(panel, point, with_margins).width;
            widest = GREATER(widest, width);
        }
    }
    return widest;
}

/* Returns the column after the bar. Any value above 0 shows. */
static int32_t draw_bar(struct panel *panel, int32_t row, size_t series, size_t index, double value)
{
    const int32_t parts = panel->unicode && chart_series_count(panel->chart) == 1 ? 8 : 1;
    const double exact = scale_share(&panel->y, value) * panel->width * parts;
    const int32_t length = value > 0 ? (int32_t)fmax(round(exact), 1) : 0;
    const enum colour colour = panel_bar_colour(panel, series, index);
    int32_t column = panel->left;
    for (int32_t i = 0; i < length / parts; i++)
        column = canvas_write(&panel->canvas, row, column, colour, panel_symbol(panel, series));
    return canvas_write(&panel->canvas, row, column, colour, style_eighths[length % parts]);
}

static void draw_category(struct panel *panel, size_t index, bool with_margins)
{
    const struct chart *chart = panel->chart;
    const int32_t axis = panel->left - 1;
    const struct label name = label_fit(chart->categories[index], axis - 1, panel->unicode);
    canvas_write(&panel->canvas, panel->top, axis - 1 - name.width, COLOUR_NONE, name.shown.text);
    for (size_t s = 0; s < chart_series_count(chart); s++, panel->top++) {
        const struct chart_point *point = chart_point_at(chart, s, index);
        canvas_write(&panel->canvas, panel->top, axis, COLOUR_DIM,
                     s == 0 ? panel_glyph(panel, "┤", "+") : panel_glyph(panel, "│", "|"));
        const int32_t end = draw_bar(panel, panel->top, s, index, point ? point->y : 0);
        const int32_t level =
            panel->left + (int32_t)(scale_share(&panel->y, chart->level.y) * panel->width);
        const struct label value = value_label(panel, point, with_margins);
        const bool in_the_way =
            chart->level.label && level >= end && level <= end + 1 + value.width;
        if (chart->level.label)
            canvas_write(&panel->canvas, panel->top, level, COLOUR_NONE,
                         panel_glyph(panel, "╎", "!"));
        canvas_write(&panel->canvas, panel->top, (in_the_way ? level : end) + 1, COLOUR_NONE,
                     value.shown.text);
    }
}

/* The heading's height is known only once it is written; this takes it back. */
static void erase_from(struct panel *panel, int32_t top)
{
    for (int32_t row = top; row < panel->top; row++)
        for (int32_t column = 0; column < panel->canvas.columns; column++)
            canvas_write(&panel->canvas, row, column, COLOUR_NONE, " ");
    panel->top = top;
}

bool panel_bars(struct panel *panel)
{
    enum { FINE_STEPS = 20, LEAST_WIDTH = 4 };
    const struct chart *chart = panel->chart;
    const int32_t columns = panel->canvas.columns;
    const size_t length = chart_length(chart);
    const size_t bars = length * chart_series_count(chart);
    const int32_t top = panel->top;
    panel->y = scale_of_y(chart, FINE_STEPS);
    panel_heading(panel, chart->x.label, chart_series_count(chart) > 1);
    const size_t spare = (size_t)(panel->canvas.rows - panel->top);
    if (bars > spare) {
        erase_from(panel, top);
        return false;
    }

    const int32_t widest = label_category_width(chart, panel->unicode);
    panel->left = LESSER(widest, columns * 2 / 5) + 2;
    const bool with_margins = panel->left + LEAST_WIDTH + 1 + value_width(panel, true) <= columns;
    const int32_t values = value_width(panel, with_margins);
    panel->width = GREATER(columns - panel->left - 1 - values, 0);
    const bool spaced = bars > length && bars + length - 1 <= spare;
    for (size_t i = 0; i < length; i++) {
        if (spaced && i > 0)
            canvas_write(&panel->canvas, panel->top++, panel->left - 1, COLOUR_DIM,
                         panel_glyph(panel, "│", "|"));
        draw_category(panel, i, with_margins);
    }
    return true;
}

/* Bars that lie down, a row each, between their category and their value. */
#include "report/chart/terminal.h"

#include <math.h>
#include <stdio.h>

/* "12.5 ± 0.31", or "-" for a gap. */
static struct label value_label(const struct plot *plot, const struct chart_point *point,
                                bool with_margin)
{
    char text[2 * sizeof(struct numeral)] = "-";
    if (point && with_margin && chart_margin(point) > 0) {
        const double margin = chart_margin(point) / plot->y.unit;
        snprintf(text, sizeof text, margin >= 10 && margin < 1e9 ? "%s %s %.0f" : "%s %s %.2g",
                 scale_value_text(&plot->y, point->y).text, plot_glyph(plot, "±", "+-"), margin);
    } else if (point) {
        snprintf(text, sizeof text, "%s", scale_value_text(&plot->y, point->y).text);
    }
    return label_fit(text, INT32_MAX, plot->unicode);
}

static int32_t value_width(const struct plot *plot, bool with_margins)
{
    int32_t widest = 0;
    for (size_t s = 0; s < chart_series_count(plot->chart); s++) {
        for (size_t i = 0; i < chart_length(plot->chart); i++) {
            const struct chart_point *point = chart_point_at(plot->chart, s, i);
            const int32_t width = value_label(plot, point, with_margins).width;
            widest = GREATER(widest, width);
        }
    }
    return widest;
}

/* Returns the column after the bar. Any value above 0 shows. */
static int32_t draw_bar(struct plot *plot, int32_t row, size_t series, double value)
{
    static const char *const eighths[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const int32_t parts = plot->unicode && chart_series_count(plot->chart) == 1 ? 8 : 1;
    const double exact = scale_share(&plot->y, value) * plot->width * parts;
    const int32_t length = value > 0 ? (int32_t)fmax(round(exact), 1) : 0;
    const enum colour colour = plot_colour(series);
    int32_t column = plot->left;
    for (int32_t i = 0; i < length / parts; i++)
        column = canvas_write(&plot->canvas, row, column, colour, plot_symbol(plot, series));
    return canvas_write(&plot->canvas, row, column, colour, eighths[length % parts]);
}

static void draw_category(struct plot *plot, size_t index, bool with_margins)
{
    const struct chart *chart = plot->chart;
    const int32_t axis = plot->left - 1;
    const struct label name = label_fit(chart->categories[index], axis - 1, plot->unicode);
    canvas_write(&plot->canvas, plot->top, axis - 1 - name.width, COLOUR_NONE, name.shown.text);
    for (size_t s = 0; s < chart_series_count(chart); s++, plot->top++) {
        const struct chart_point *point = chart_point_at(chart, s, index);
        canvas_write(&plot->canvas, plot->top, axis, COLOUR_DIM,
                     s == 0 ? plot_glyph(plot, "┤", "+") : plot_glyph(plot, "│", "|"));
        const int32_t end = draw_bar(plot, plot->top, s, point ? point->y : 0);
        canvas_write(&plot->canvas, plot->top, end + 1, COLOUR_NONE,
                     value_label(plot, point, with_margins).shown.text);
    }
}

/* The heading's height is known only once it is written; this takes it back. */
static void erase_from(struct plot *plot, int32_t top)
{
    for (int32_t row = top; row < plot->top; row++)
        for (int32_t column = 0; column < plot->canvas.columns; column++)
            canvas_write(&plot->canvas, row, column, COLOUR_NONE, " ");
    plot->top = top;
}

bool plot_bars(struct plot *plot)
{
    enum { FINE_STEPS = 20, LEAST_WIDTH = 4 };
    const struct chart *chart = plot->chart;
    const int32_t columns = plot->canvas.columns;
    const size_t length = chart_length(chart);
    const size_t bars = length * chart_series_count(chart);
    const int32_t top = plot->top;
    plot->y = scale_from_zero(chart->y.unit, chart_y_peak(chart), FINE_STEPS);
    plot_heading(plot, chart->x.label, chart_series_count(chart) > 1);
    const size_t spare = (size_t)(plot->canvas.rows - plot->top);
    if (bars > spare) {
        erase_from(plot, top);
        return false;
    }

    const int32_t widest = label_category_width(chart, plot->unicode);
    plot->left = LESSER(widest, columns * 2 / 5) + 2;
    const bool with_margins = plot->left + LEAST_WIDTH + 1 + value_width(plot, true) <= columns;
    const int32_t values = value_width(plot, with_margins);
    plot->width = GREATER(columns - plot->left - 1 - values, 0);
    const bool spaced = bars > length && bars + length - 1 <= spare;
    for (size_t i = 0; i < length; i++) {
        if (spaced && i > 0)
            canvas_write(&plot->canvas, plot->top++, plot->left - 1, COLOUR_DIM,
                         plot_glyph(plot, "│", "|"));
        draw_category(plot, i, with_margins);
    }
    return true;
}

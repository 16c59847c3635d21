/* Lines on shared axes: braille dots that carry their series' symbol now and then, or in ASCII
 * the symbols alone. Where lines coincide they take turns, column by column, so none is hidden. */
#include "report/chart/terminal.h"

#include <math.h>
#include <stdlib.h>

/* A place on the canvas, counted in braille dots. */
struct dot {
    int32_t down;
    int32_t across;
};

struct pen {
    struct plot *plot;
    size_t series;
    bool sparse;
    int32_t signed_column; /* the last one that got the series' symbol */
};

static struct dot dot_at(const struct plot *plot, double x, double y)
{
    /* The ends of both scales lie in the middle of cells, where the ticks are. */
    const double down = (1 - scale_share(&plot->y, y)) * (plot->height - 1) * DOTS_DOWN;
    const double across = scale_share(&plot->x, x) * (plot->width - 1) * DOTS_ACROSS;
    return (struct dot){plot->top * DOTS_DOWN + (int32_t)(down + 1.999),
                        plot->left * DOTS_ACROSS + (int32_t)(across + 1.001)};
}

static void draw_dot(struct pen *pen, struct dot dot, bool upright)
{
    enum { SYMBOL_SPACING = 4 };
    struct plot *plot = pen->plot;
    const int32_t row = dot.down / DOTS_DOWN;
    const int32_t column = dot.across / DOTS_ACROSS;
    const int32_t count = (int32_t)chart_series_count(plot->chart);
    const int32_t series = (int32_t)pen->series;
    const enum colour colour = plot_colour(pen->series);
    const char *symbol = plot_symbol(plot, pen->series);
    struct cell *cell = canvas_cell(&plot->canvas, row, column);
    if (!cell)
        return;
    const bool blank = canvas_is_blank(&plot->canvas, row, column);
    const bool my_turn = blank || column % count == series;

    if (!plot->unicode) {
        if (upright ? blank : my_turn || cell->glyph[0] == '|')
            canvas_write(&plot->canvas, row, column, colour,
                         pen->sparse ? "."
                         : upright   ? "|"
                                     : symbol);
        return;
    }
    canvas_dot(&plot->canvas, dot.down, dot.across);
    if (my_turn && cell->glyph[0] == '\0')
        cell->colour = colour;
    if (count > 1 && !pen->sparse && !upright && column != pen->signed_column &&
        (column - plot->left) % (count * SYMBOL_SPACING) == series * SYMBOL_SPACING) {
        canvas_write(&plot->canvas, row, column, colour, symbol);
        pen->signed_column = column;
    }
}

static void draw_segment(struct pen *pen, struct dot from, struct dot to)
{
    const int32_t down = to.down - from.down;
    const int32_t across = to.across - from.across;
    const int32_t length = GREATER(abs(down), abs(across));
    for (int32_t i = 1; i <= length; i++) {
        const double share = (double)i / length;
        const struct dot dot = {from.down + (int32_t)lround(down * share),
                                from.across + (int32_t)lround(across * share)};
        draw_dot(pen, dot, across == 0 && i < length);
    }
}

static void draw_line(struct plot *plot, size_t series)
{
    const struct chart *chart = plot->chart;
    const struct chart_series *line = &chart->series[series];
    struct pen pen = {.plot = plot, .series = series, .sparse = chart_is_sparse(chart)};
    for (size_t i = 0; i < line->count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        if (!point)
            continue;
        struct dot from = dot_at(plot, point->x, point->y);
        draw_dot(&pen, from, false);
        if (chart->steps && i + 1 < line->count) {
            const struct dot corner = dot_at(plot, line->points[i + 1].x, point->y);
            draw_segment(&pen, from, corner);
            from = corner;
        }
        const struct chart_point *next = chart_point_at(chart, series, i + 1);
        if (next)
            draw_segment(&pen, from, dot_at(plot, next->x, next->y));
    }
}

static int32_t row_of(const struct plot *plot, double y)
{
    return dot_at(plot, 0, y).down / DOTS_DOWN;
}

static void draw_interval(struct plot *plot, size_t series, size_t index)
{
    const struct chart_point *point = chart_point_at(plot->chart, series, index);
    if (!point)
        return;
    const int32_t top = row_of(plot, point->y + chart_margin(point));
    const int32_t bottom = row_of(plot, point->y - chart_margin(point));
    /* One that is narrower than a row would look far wider than it is. */
    if (scale_share(&plot->y, 2 * chart_margin(point)) * (plot->height - 1) < 1)
        return;
    for (int32_t row = top; row <= bottom; row++) {
        const char *stroke = row == top ? "┬" : row == bottom ? "┴" : "│";
        canvas_write(&plot->canvas, row, plot_column(plot, point->x), plot_colour(series),
                     plot_glyph(plot, stroke, "|"));
    }
}

static bool has_other_marker(struct plot *plot, size_t series, int32_t row, int32_t column)
{
    const struct cell *cell = canvas_cell(&plot->canvas, row, column);
    for (size_t other = 0; cell && other < series; other++)
        if (strcmp(cell->glyph, plot_symbol(plot, other)) == 0)
            return true;
    return false;
}

/* Markers that would share a cell stand side by side, towards the middle of the plot. */
static void draw_marker(struct plot *plot, size_t series, size_t index)
{
    if (!chart_has_marker(plot->chart, series, index))
        return;
    const struct chart_point *point = chart_point_at(plot->chart, series, index);
    const int32_t row = row_of(plot, point->y);
    int32_t column = plot_column(plot, point->x);
    const int32_t direction = column - plot->left < plot->width / 2 ? 1 : -1;
    for (size_t i = 0; i < series && has_other_marker(plot, series, row, column); i++)
        column += direction;
    if (column >= plot->left)
        canvas_write(&plot->canvas, row, column, plot_colour(series), plot_symbol(plot, series));
}

static void for_each_point(struct plot *plot, void (*draw)(struct plot *, size_t, size_t))
{
    for (size_t s = 0; s < chart_series_count(plot->chart); s++)
        for (size_t i = 0; i < plot->chart->series[s].count; i++)
            draw(plot, s, i);
}

void plot_lines(struct plot *plot)
{
    plot_y_axis(plot);
    plot_x_axis(plot);
    for (size_t s = 0; s < chart_series_count(plot->chart); s++)
        draw_line(plot, s);
    for_each_point(plot, draw_interval);
    for_each_point(plot, draw_marker);
    plot_marks(plot);
}

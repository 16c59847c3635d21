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
    struct panel *panel;
    size_t series;
    bool sparse;
    int32_t signed_column; /* the last one that got the series' symbol */
};

static struct dot dot_at(const struct panel *panel, double x, double y)
{
    /* The ends of both scales lie in the middle of cells, where the ticks are. */
    const double down = (1 - scale_share(&panel->y, y)) * (panel->height - 1) * DOTS_DOWN;
    const double across = scale_share(&panel->x, x) * (panel->width - 1) * DOTS_ACROSS;
    return (struct dot){panel->top * DOTS_DOWN + (int32_t)(down + 1.999),
                        panel->left * DOTS_ACROSS + (int32_t)(across + 1.001)};
}

static void draw_dot(struct pen *pen, struct dot dot, bool upright)
{
    enum { SYMBOL_SPACING = 4 };
    struct panel *panel = pen->panel;
    const int32_t row = dot.down / DOTS_DOWN;
    const int32_t column = dot.across / DOTS_ACROSS;
    const int32_t count = (int32_t)chart_series_count(panel->chart);
    const int32_t series = (int32_t)pen->series;
    const enum colour colour = panel_colour(panel, pen->series);
    const char *symbol = panel_symbol(panel, pen->series);
    struct canvas_cell *cell = canvas_cell(&panel->canvas, row, column);
    if (!cell)
        return;
    const bool blank = canvas_is_blank(&panel->canvas, row, column);
    const bool my_turn = blank || column % count == series;

    if (!panel->unicode) {
        const char *stroke = upright ? "|" : symbol;
        if (upright ? blank : my_turn || cell->glyph[0] == '|')
            canvas_write(&panel->canvas, row, column, colour, pen->sparse ? "." : stroke);
        return;
    }
    canvas_dot(&panel->canvas, dot.down, dot.across);
    if (my_turn && cell->glyph[0] == '\0')
        cell->colour = colour;
    if (count > 1 && !pen->sparse && !upright && column != pen->signed_column &&
        (column - panel->left) % (count * SYMBOL_SPACING) == series * SYMBOL_SPACING) {
        canvas_write(&panel->canvas, row, column, colour, symbol);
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

static void draw_line(struct panel *panel, size_t series)
{
    const struct chart *chart = panel->chart;
    const struct chart_series *line = &chart->series[series];
    struct pen pen = {.panel = panel, .series = series, .sparse = chart_is_sparse(chart)};
    for (size_t i = 0; i < line->count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        if (!point)
            continue;
        struct dot from = dot_at(panel, point->x, point->y);
        draw_dot(&pen, from, false);
        if (chart->steps && i + 1 < line->count) {
            const struct dot corner = dot_at(panel, line->points[i + 1].x, point->y);
            draw_segment(&pen, from, corner);
            from = corner;
        }
        const struct chart_point *next = chart_point_at(chart, series, i + 1);
        if (next)
            draw_segment(&pen, from, dot_at(panel, next->x, next->y));
    }
}

static int32_t row_of(const struct panel *panel, double y)
{
    return dot_at(panel, 0, y).down / DOTS_DOWN;
}

static void draw_interval(struct panel *panel, size_t series, size_t index)
{
    const struct chart_point *point = chart_point_at(panel->chart, series, index);
    if (!point)
        return;
    const int32_t top = row_of(panel, point->y + chart_margin(point));
    const int32_t bottom = row_of(panel, point->y - chart_margin(point));
    /* One that is narrower than a row would look far wider than it is. */
    if (scale_share(&panel->y, 2 * chart_margin(point)) * (panel->height - 1) < 1)
        return;
    for (int32_t row = top; row <= bottom; row++) {
        const char *cap = row == top ? "┬" : "┴";
        const char *stroke = row == top || row == bottom ? cap : "│";
        canvas_write(&panel->canvas, row, panel_column(panel, point->x),
                     panel_colour(panel, series), panel_glyph(panel, stroke, "|"));
    }
}

static bool has_other_marker(struct panel *panel, size_t series, int32_t row, int32_t column)
{
    const struct canvas_cell *cell = canvas_cell(&panel->canvas, row, column);
    for (size_t other = 0; cell && other < series; other++)
        if (strcmp(cell->glyph, panel_symbol(panel, other)) == 0)
            return true;
    return false;
}

/* Markers that would share a cell stand side by side, towards the middle of the plot. */
static void draw_marker(struct panel *panel, size_t series, size_t index)
{
    if (!chart_has_marker(panel->chart, series, index))
        return;
    const struct chart_point *point = chart_point_at(panel->chart, series, index);
    const int32_t row = row_of(panel, point->y);
    int32_t column = panel_column(panel, point->x);
    const int32_t direction = column - panel->left < panel->width / 2 ? 1 : -1;
    for (size_t i = 0; i < series && has_other_marker(panel, series, row, column); i++)
        column += direction;
    if (column >= panel->left)
        canvas_write(&panel->canvas, row, column, panel_colour(panel, series),
                     panel_symbol(panel, series));
}

static void for_each_point(struct panel *panel, void (*draw)(struct panel *, size_t, size_t))
{
    for (size_t s = 0; s < chart_series_count(panel->chart); s++)
        for (size_t i = 0; i < panel->chart->series[s].count; i++)
            draw(panel, s, i);
}

void panel_lines(struct panel *panel)
{
    panel_y_axis(panel);
    panel_x_axis(panel);
    for (size_t s = 0; s < chart_series_count(panel->chart); s++)
        draw_line(panel, s);
    for_each_point(panel, draw_interval);
    for_each_point(panel, draw_marker);
    panel_level(panel, row_of(panel, panel->chart->level.y));
    panel_marks(panel);
}

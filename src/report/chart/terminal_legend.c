/* How series look in a terminal, and the legend that explains it. */
#include "report/chart/terminal.h"

enum { GAP = 2, KEY_WIDTH = 2, SHORTEST_NAME = 4 };

struct legend {
    struct {
        const char *key;
        enum colour colour;
        const char *name;
    } entries[CHART_MAX_SERIES + 1];
    size_t count;
    int32_t name_limit; /* in columns */
};

enum colour plot_colour(size_t series)
{
    static const enum colour colours[CHART_MAX_SERIES] = {
        COLOUR_CYAN, COLOUR_YELLOW, COLOUR_MAGENTA, COLOUR_GREEN,
        COLOUR_BLUE, COLOUR_RED,    COLOUR_NONE,    COLOUR_BOLD,
    };
    return colours[series];
}

const char *plot_symbol(const struct plot *plot, size_t series)
{
    static const char *const lines[CHART_MAX_SERIES] = {"*", "o", "x", "+", "#", "@", "%", "="};
    static const char *const bars[CHART_MAX_SERIES] = {"#", "=", "o", "x", "*", "@", "%", "+"};
    static const char *const blocks[CHART_MAX_SERIES] = {"█", "▒", "▚", "▓", "▤", "▥", "▦", "▧"};
    if (plot->chart->kind == CHART_LINES)
        return lines[series];
    return plot_glyph(plot, blocks[series], bars[series]);
}

static void add(struct legend *legend, const char *key, enum colour colour, const char *name)
{
    legend->entries[legend->count].key = key;
    legend->entries[legend->count].colour = colour;
    legend->entries[legend->count++].name = name;
}

struct place {
    int32_t row;
    int32_t column;
};

/* Lays the entries out like words from `at` on, within `rows`, and returns where they end. With
 * 0 rows it only measures. */
static struct place flow(struct plot *plot, const struct legend *legend, struct place at,
                         int32_t rows)
{
    const int32_t end_row = at.row + rows;
    for (size_t i = 0; i < legend->count; i++) {
        const struct label name =
            label_fit(legend->entries[i].name, legend->name_limit, plot->unicode);
        at.column += i > 0 ? GAP : 0;
        if (at.column + KEY_WIDTH + name.width > plot->canvas.columns)
            at = (struct place){at.row + 1, 0};
        if (at.row < end_row) {
            canvas_write(&plot->canvas, at.row, at.column, legend->entries[i].colour,
                         legend->entries[i].key);
            canvas_write(&plot->canvas, at.row, at.column + KEY_WIDTH, COLOUR_NONE,
                         name.shown.text);
        }
        at.column += KEY_WIDTH + name.width;
    }
    return at;
}

/* Beside the y label if there is room. Otherwise it may take half the rows that the plot can
 * spare, and names are cut until it fits. */
static void write_legend(struct plot *plot, struct legend *legend, int32_t label_width)
{
    const int32_t columns = plot->canvas.columns;
    const struct place start = {0, 0};
    const struct place end = flow(plot, legend, start, 0);
    if (end.row == 0 && label_width + 2 * GAP + end.column <= columns) {
        flow(plot, legend, (struct place){plot->top - 1, columns - end.column}, 1);
        return;
    }
    const int32_t rows = (plot->canvas.rows - plot->top - X_AXIS_ROWS - 1) / 2;
    while (legend->name_limit > SHORTEST_NAME && flow(plot, legend, start, 0).row >= rows)
        legend->name_limit--;
    const int32_t last_row = flow(plot, legend, (struct place){plot->top, 0}, rows).row;
    plot->top = LESSER(last_row + 1, plot->top + rows);
}

void plot_heading(struct plot *plot, const char *by, bool name_series)
{
    const struct chart *chart = plot->chart;
    const int32_t columns = plot->canvas.columns;
    const struct label label = label_axis(&chart->y, &plot->y, columns, plot->unicode);
    int32_t end = canvas_write(&plot->canvas, plot->top, 0, COLOUR_NONE, label.shown.text);
    const struct label key = label_fit(by, columns - end - (int32_t)strlen(" by "), plot->unicode);
    if (key.width > 0) {
        end = canvas_write(&plot->canvas, plot->top, end, COLOUR_NONE, " by ");
        end = canvas_write(&plot->canvas, plot->top, end, COLOUR_NONE, key.shown.text);
    }
    plot->top++;

    struct legend legend = {.name_limit = columns - KEY_WIDTH};
    for (size_t s = 0; name_series && s < chart_series_count(chart); s++)
        if (chart->series[s].name)
            add(&legend, plot_symbol(plot, s), plot_colour(s), chart->series[s].name);
    const struct label marks = label_marks(chart);
    if (chart_mark_count(chart) > 0)
        add(&legend, plot_glyph(plot, "▲", "^"), COLOUR_NONE, marks.shown.text);
    write_legend(plot, &legend, end);
}

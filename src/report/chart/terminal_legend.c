/* How series look in a terminal, and the legend that explains it. */
#include "report/chart/terminal.h"

enum { GAP = 2, KEY_WIDTH = 2, SHORTEST_NAME = 4 };

struct legend {
    struct {
        const char *key;
        enum colour colour;
        const char *name;
    } entries[CHART_MAX_SERIES + 2];
    size_t count;
    int32_t name_limit; /* in columns */
};

/* The first hues have a colour of their own. Others, and repeated ones, take what is left over.
 * With more bars than colours none has one, as it would suggest that some belong together. */
void panel_choose_colours(struct panel *panel)
{
    enum { OWN_COLOURS = 6 };
    static const enum colour palette[CHART_MAX_SERIES] = {
        COLOUR_CYAN, COLOUR_YELLOW, COLOUR_MAGENTA, COLOUR_GREEN,
        COLOUR_BLUE, COLOUR_RED,    COLOUR_NONE,    COLOUR_BOLD,
    };
    const struct chart *chart = panel->chart;
    const size_t count = chart->hues_by_category ? chart_length(chart) : chart_series_count(chart);
    bool taken[COUNT_OF(palette)] = {false};
    bool served[COUNT_OF(palette)] = {false};
    if (count > COUNT_OF(palette))
        return;
    for (size_t i = 0; i < count; i++) {
        const size_t hue = chart->hues ? chart->hues[i] : i;
        if (hue < OWN_COLOURS && !taken[hue]) {
            panel->colours[i] = palette[hue];
            served[i] = taken[hue] = true;
        }
    }
    for (size_t i = 0, spare = 0; i < count; i++) {
        if (served[i])
            continue;
        while (taken[spare])
            spare++;
        panel->colours[i] = palette[spare++];
    }
}

enum colour panel_colour(const struct panel *panel, size_t series)
{
    return panel->chart->hues_by_category ? COLOUR_NONE : panel->colours[series];
}

enum colour panel_bar_colour(const struct panel *panel, size_t series, size_t category)
{
    return panel->colours[panel->chart->hues_by_category ? category : series];
}

const char *panel_symbol(const struct panel *panel, size_t series)
{
    static const char *const lines[CHART_MAX_SERIES] = {"*", "o", "x", "+", "#", "@", "%", "="};
    static const char *const bars[CHART_MAX_SERIES] = {"#", "=", "o", "x", "*", "@", "%", "+"};
    static const char *const blocks[CHART_MAX_SERIES] = {"█", "▒", "▚", "▓", "▤", "▥", "▦", "▧"};
    if (panel->chart->kind == CHART_LINES)
        return lines[series];
    return panel_glyph(panel, blocks[series], bars[series]);
}

static void add(struct legend *legend, const char *key, enum colour colour, const char *name)
{
    legend->entries[legend->count].key = key;
    legend->entries[legend->count].colour = colour;
    legend->entries[legend->count++].name = name;
}

struct legend_place {
    int32_t row;
    int32_t column;
};

/* Lays the entries out like words from `at` on, within `rows`, and returns where they end. With
 * 0 rows it only measures. */
static struct legend_place flow(struct panel *panel, const struct legend *legend,
                                struct legend_place at, int32_t rows)
{
    const int32_t end_row = at.row + rows;
    for (size_t i = 0; i < legend->count; i++) {
        const struct label name =
            label_fit(legend->entries[i].name, legend->name_limit, panel->unicode);
        at.column += i > 0 ? GAP : 0;
        if (at.column + KEY_WIDTH + name.width > panel->canvas.columns)
            at = (struct legend_place){at.row + 1, 0};
        if (at.row < end_row) {
            canvas_write(&panel->canvas, at.row, at.column, legend->entries[i].colour,
                         legend->entries[i].key);
            canvas_write(&panel->canvas, at.row, at.column + KEY_WIDTH, COLOUR_NONE,
                         name.shown.text);
        }
        at.column += KEY_WIDTH + name.width;
    }
    return at;
}

/* Beside the y label if there is room. Otherwise it may take half the rows that the plot can
 * spare, and names are cut until it fits. */
static void write_legend(struct panel *panel, struct legend *legend, int32_t label_width)
{
    const int32_t columns = panel->canvas.columns;
    const struct legend_place start = {0, 0};
    const struct legend_place end = flow(panel, legend, start, 0);
    if (end.row == 0 && label_width + 2 * GAP + end.column <= columns) {
        flow(panel, legend, (struct legend_place){panel->top - 1, columns - end.column}, 1);
        return;
    }
    const int32_t rows = (panel->canvas.rows - panel->top - X_AXIS_ROWS - 1) / 2;
    while (legend->name_limit > SHORTEST_NAME && flow(panel, legend, start, 0).row >= rows)
        legend->name_limit--;
    const int32_t last_row = flow(panel, legend, (struct legend_place){panel->top, 0}, rows).row;
    panel->top = LESSER(last_row + 1, panel->top + rows);
}

void panel_heading(struct panel *panel, const char *by, bool name_series)
{
    const struct chart *chart = panel->chart;
    const int32_t columns = panel->canvas.columns;
    const struct label label = label_axis(&chart->y, &panel->y, columns, panel->unicode);
    int32_t end = canvas_write(&panel->canvas, panel->top, 0, COLOUR_NONE, label.shown.text);
    const struct label key = label_fit(by, columns - end - (int32_t)strlen(" by "), panel->unicode);
    if (key.width > 0) {
        end = canvas_write(&panel->canvas, panel->top, end, COLOUR_NONE, " by ");
        end = canvas_write(&panel->canvas, panel->top, end, COLOUR_NONE, key.shown.text);
    }
    panel->top++;

    struct legend legend = {.name_limit = columns - KEY_WIDTH};
    for (size_t s = 0; name_series && s < chart_series_count(chart); s++)
        if (chart->series[s].name)
            add(&legend, panel_symbol(panel, s), panel_colour(panel, s), chart->series[s].name);
    const struct label marks = label_marks(chart);
    if (chart->level.label)
        add(&legend, by ? panel_glyph(panel, "╎", "!") : panel_glyph(panel, "╌", "-"), COLOUR_NONE,
            chart->level.label);
    if (chart_explains_marks(chart))
        add(&legend, panel_glyph(panel, "▲", "^"), COLOUR_NONE, marks.shown.text);
    write_legend(panel, &legend, end);
}

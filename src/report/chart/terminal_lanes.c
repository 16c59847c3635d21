/* Lanes of bars, such as [2......=====], each on the first row of its lane that has room. */
#include "report/chart/lanes.h"
#include "report/chart/terminal.h"

#include <math.h>

enum { LONGEST_NAME = 14 };

/* A bar in columns. Each phase runs up to the edge of the next. */
struct bar_cells {
    int32_t edges[PHASE_COUNT + 1];
    struct label name;
    int32_t name_column;
    struct range extent; /* with the name */
};

static const enum colour phase_colours[PHASE_COUNT] = {COLOUR_YELLOW, COLOUR_CYAN, COLOUR_DIM};

static const char *phase_glyph(const struct panel *panel, enum phase phase)
{
    static const char *const blocks[PHASE_COUNT] = {"·", "▆", "─"};
    static const char *const ascii[PHASE_COUNT] = {".", "=", "-"};
    return panel_glyph(panel, blocks[phase], ascii[phase]);
}

static enum colour sign_colour(enum sign sign)
{
    return sign > SIGN_GOES_ON ? COLOUR_RED : COLOUR_NONE;
}

/* The name goes within the first phase that would still show, or else beside the bar. */
static struct bar_cells measure(const struct panel *panel, const struct lane_bar *bar)
{
    struct bar_cells cells = {.name = label_fit(bar->short_name, LONGEST_NAME, panel->unicode)};
    const int32_t first = panel_column(panel, bar->start);
    const int32_t end = GREATER(panel_column(panel, bar->end), first + 1);
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        cells.edges[phase] = panel_column(panel, bar_phase(bar, phase).low);
    cells.edges[PHASE_COUNT] = end;
    cells.extent = (struct range){first, end};
    const int32_t parting = bar->parting ? panel_column(panel, bar->abandoned) : 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++) {
        cells.name_column = GREATER(cells.edges[phase], first + 1);
        if (parting >= cells.name_column && parting <= cells.name_column + cells.name.width)
            continue;
        if (cells.name_column + cells.name.width < LESSER(cells.edges[phase + 1], end - 1))
            return cells;
    }
    if (end + cells.name.width <= panel->canvas.columns) {
        cells.name_column = end;
        cells.extent.high = end + cells.name.width + 1;
    } else {
        cells.name_column = GREATER(first - cells.name.width, panel->left);
        cells.extent.low = cells.name_column - 1;
    }
    return cells;
}

static void draw_bar(struct panel *panel, int32_t row, const struct lane_bar *bar,
                     const struct bar_cells *cells)
{
    struct canvas *canvas = &panel->canvas;
    const int32_t first = cells->edges[0];
    const int32_t last = cells->edges[PHASE_COUNT] - 1;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        for (int32_t column = cells->edges[phase]; column < cells->edges[phase + 1]; column++)
            canvas_write(canvas, row, column, phase_colours[phase], phase_glyph(panel, phase));
    canvas_write(canvas, row, first, COLOUR_NONE, "[");
    canvas_write(canvas, row, last, sign_colour(bar->ending),
                 first == last && !bar->ending ? "|" : sign_letters[bar->ending]);
    if (bar->parting)
        canvas_write(canvas, row, LESSER(panel_column(panel, bar->abandoned), last), COLOUR_RED,
                     sign_letters[bar->parting]);
    canvas_write(canvas, row, cells->name_column, COLOUR_BOLD, cells->name.shown.text);
}

/* A row of their own, as bars could hide them. */
static void draw_bands(struct panel *panel, int32_t row, const struct lane *lane)
{
    for (size_t i = 0; i < lane->band_count; i++)
        panel_shade(panel, row, &lane->bands[i]);
    for (size_t i = 0; i < lane->band_count; i++) {
        const struct chart_band *band = &lane->bands[i];
        const int32_t from = panel_column(panel, band->from);
        const int32_t to = panel_column(panel, band->to);
        const struct label name = label_fit(band->label, panel->width, panel->unicode);
        const int32_t start = name.width + 2 <= to - from ? from + 1 : GREATER(to, from + 1);
        bool room = true;
        for (int32_t column = start; start >= to && column <= start + name.width; column++)
            room = room && canvas_is_blank(&panel->canvas, row, column);
        if (room)
            canvas_write(&panel->canvas, row, start, COLOUR_RED, name.shown.text);
    }
}

/* Returns the rows that it took. */
static int32_t draw_lane(struct panel *panel, int32_t top, const struct lane *lane)
{
    const int32_t band_rows = lane->band_count > 0;
    const struct label name = label_fit(lane->name, panel->left - 2, panel->unicode);
    struct stacking stacking = {0};
    draw_bands(panel, top, lane);
    for (size_t i = 0; i < lane->bar_count; i++) {
        const struct bar_cells cells = measure(panel, &lane->bars[i]);
        draw_bar(panel, top + band_rows + stacking_place(&stacking, cells.extent), &lane->bars[i],
                 &cells);
    }
    const int32_t rows = GREATER(band_rows + stacking.rows, 1);
    canvas_write(&panel->canvas, top, 0, COLOUR_NONE, name.shown.text);
    for (int32_t row = 0; row < rows; row++)
        canvas_write(&panel->canvas, top + row, panel->left - 1, COLOUR_DIM,
                     row == 0 ? panel_glyph(panel, "┤", "+") : panel_glyph(panel, "│", "|"));
    return rows;
}

static void explain(struct panel *panel, int32_t *column, enum colour colour, const char *key,
                    const char *words)
{
    const struct label label = label_fit(words, panel->canvas.columns, panel->unicode);
    if (*column > 0 && *column + 2 + label.width > panel->canvas.columns) {
        panel->top++;
        *column = 0;
    }
    if (key)
        *column = canvas_write(&panel->canvas, panel->top, *column, colour, key) + 1;
    *column = canvas_write(&panel->canvas, panel->top, *column, COLOUR_NONE, label.shown.text) + 2;
}

static void write_legend(struct panel *panel)
{
    const struct lanes_usage usage = lanes_usage(panel->chart->lanes);
    int32_t column = 0;
    for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
        if (usage.phases[phase])
            explain(panel, &column, phase_colours[phase], phase_glyph(panel, phase),
                    phase_words[phase]);
    for (enum sign sign = 0; sign < SIGN_COUNT; sign++)
        if (usage.signs[sign])
            explain(panel, &column, sign_colour(sign), sign_letters[sign], sign_words[sign]);
    if (panel->chart->lanes->key)
        explain(panel, &column, COLOUR_NONE, NULL, panel->chart->lanes->key);
    panel->top++;
}

int32_t panel_lanes_rows(const struct lanes *lanes)
{
    enum { MOST_OTHER_ROWS = 24 };
    size_t rows = MOST_OTHER_ROWS;
    for (size_t i = 0; i < lanes->count; i++)
        rows += 1 + LESSER(lanes->each[i].bar_count, (size_t)LANE_MOST_ROWS);
    return (int32_t)rows;
}

void panel_lanes(struct panel *panel)
{
    const struct chart *chart = panel->chart;
    const int32_t columns = panel->canvas.columns;
    write_legend(panel);
    panel->top += panel_mark_rows(panel);
    panel->left = lanes_name_width(chart->lanes, columns / 4, panel->unicode) + 2;
    panel->width = columns - panel->left;
    panel->x = scale_across(chart->x.unit, chart_x_range(chart), panel->width - 1);
    for (size_t i = 0; i < chart->lanes->count; i++)
        panel->height += draw_lane(panel, panel->top + panel->height, &chart->lanes->each[i]);
    panel_x_axis(panel);
    panel_marks(panel);
}

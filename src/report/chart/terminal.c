/* Sizes a terminal picture, writes its title and picks its kind. */
#include "report/chart/terminal.h"

#include "report/chart/grid.h"

enum {
    LEAST_COLUMNS = 20,
    MOST_COLUMNS = 160,
    LEAST_ROWS = 7,
    MOST_ROWS = 20,
    MOST_ROWS_OF_STRIPS = 22, /* two for each of eight series */
};

static int32_t within(uint32_t value, uint32_t least, uint32_t most)
{
    return (int32_t)(value < least ? least : LESSER(value, most));
}

/* More step lines than three hide one another at a terminal's resolution. */
static bool wants_strips(const struct chart *chart)
{
    return chart->kind == CHART_LINES && chart->steps &&
           (chart_series_count(chart) > 3 || chart->apart || chart_is_tangled(chart));
}

static void write_title(struct panel *panel)
{
    enum { ROWS_FOR_SUBTITLE = 14, GAP = 2 };
    struct canvas *canvas = &panel->canvas;
    const struct label title = label_fit(panel->chart->title, canvas->columns, panel->unicode);
    const struct label subtitle =
        label_fit(panel->chart->subtitle, canvas->columns, panel->unicode);
    canvas_write(canvas, panel->top++, 0, COLOUR_BOLD, title.shown.text);
    if (title.width + GAP + subtitle.width <= canvas->columns)
        canvas_write(canvas, 0, canvas->columns - subtitle.width, COLOUR_DIM, subtitle.shown.text);
    else if (subtitle.width > 0 && canvas->rows >= ROWS_FOR_SUBTITLE)
        canvas_write(canvas, panel->top++, 0, COLOUR_DIM, subtitle.shown.text);
}

static void draw(struct panel *panel)
{
    const struct chart *chart = panel->chart;
    if (chart_is_empty(chart)) {
        canvas_write(&panel->canvas, panel->top, 0, COLOUR_NONE, "(no data)");
    } else if (chart->circle) {
        panel_circle(panel);
    } else if (chart->grid) {
        panel_grid(panel);
    } else if (chart->lanes) {
        panel_lanes(panel);
    } else if (chart->kind == CHART_LINES) {
        if (!wants_strips(chart) || !panel_strips(panel))
            panel_lines(panel);
    } else if (!chart->categories) {
        panel_histogram(panel);
    } else if (!panel_bars(panel)) {
        panel_columns(panel);
    }
}

/* Lines and bars are held to the screen, with a row left free for the prompt. */
static int32_t rows_for(const struct chart *chart, const struct style *style)
{
    if (chart->circle)
        return MOST_ROWS_OF_STRIPS;
    if (chart->grid)
        return 2 * GRID_MAX_ROWS + MOST_ROWS;
    if (chart->lanes)
        return panel_lanes_rows(chart->lanes);
    const uint32_t most = wants_strips(chart) ? MOST_ROWS_OF_STRIPS : MOST_ROWS;
    return within(style->rows - (chart->footnote != NULL), LEAST_ROWS + 1, most + 1) - 1;
}

void chart_draw_terminal(const struct chart *chart, const struct style *style, struct buffer *out)
{
    /* A column stays free, because some terminals wrap a full line. */
    const int32_t columns = within(style->columns, LEAST_COLUMNS, MOST_COLUMNS) - 1;
    struct panel panel = {.chart = chart, .unicode = style->unicode};
    if (!canvas_init(&panel.canvas, rows_for(chart, style), columns)) {
        out->failed = true;
        return;
    }
    panel_choose_colours(&panel);
    write_title(&panel);
    draw(&panel);
    canvas_print(&panel.canvas, style, out);
    canvas_free(&panel.canvas);
    if (chart->footnote)
        style_paint(style, out, COLOUR_DIM, text_of(chart->footnote));
}

/* Sizes a terminal picture, writes its title and picks its kind. */
#include "report/chart/terminal.h"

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
    return chart->kind == CHART_LINES && chart->steps && chart_series_count(chart) > 3;
}

static void write_title(struct plot *plot)
{
    enum { ROWS_FOR_SUBTITLE = 14, GAP = 2 };
    struct canvas *canvas = &plot->canvas;
    const struct label title = label_fit(plot->chart->title, canvas->columns, plot->unicode);
    const struct label subtitle = label_fit(plot->chart->subtitle, canvas->columns, plot->unicode);
    canvas_write(canvas, plot->top++, 0, COLOUR_BOLD, title.shown.text);
    if (title.width + GAP + subtitle.width <= canvas->columns)
        canvas_write(canvas, 0, canvas->columns - subtitle.width, COLOUR_DIM, subtitle.shown.text);
    else if (subtitle.width > 0 && canvas->rows >= ROWS_FOR_SUBTITLE)
        canvas_write(canvas, plot->top++, 0, COLOUR_DIM, subtitle.shown.text);
}

static void draw(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    if (chart_is_empty(chart)) {
        canvas_write(&plot->canvas, plot->top, 0, COLOUR_NONE, "(no data)");
    } else if (chart->kind == CHART_LINES) {
        if (!wants_strips(chart) || !plot_strips(plot))
            plot_lines(plot);
    } else if (!chart->categories) {
        plot_histogram(plot);
    } else if (!plot_bars(plot)) {
        plot_columns(plot);
    }
}

void chart_draw_terminal(const struct chart *chart, const struct style *style, struct buffer *out)
{
    /* A row stays free for the prompt, and a column because some terminals wrap a full line. */
    const uint32_t most_rows = wants_strips(chart) ? MOST_ROWS_OF_STRIPS : MOST_ROWS;
    const int32_t rows = within(style->rows, LEAST_ROWS + 1, most_rows + 1) - 1;
    const int32_t columns = within(style->columns, LEAST_COLUMNS, MOST_COLUMNS) - 1;
    struct plot plot = {.chart = chart, .unicode = style->unicode};
    if (!canvas_init(&plot.canvas, rows, columns)) {
        out->failed = true;
        return;
    }
    write_title(&plot);
    draw(&plot);
    canvas_print(&plot.canvas, style, out);
    canvas_free(&plot.canvas);
}

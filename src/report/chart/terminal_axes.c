/* The axes around a terminal plot, and the marks along the x axis. */
#include "report/chart/terminal.h"

#include <math.h>

static int32_t rows_per_step(const struct scale *scale, int32_t rows)
{
    enum { MOST_ROWS = 6 };
    return LESSER(rows / (scale->tick_count - 1), MOST_ROWS);
}

/* Ticks must fall on rows, so a scale uses only a multiple of its steps. This finds the one that
 * leaves the data the most of `rows`. */
static struct scale fit_y_scale(const struct chart *chart, int32_t rows)
{
    enum { MOST_STEPS = 7 };
    const double peak = chart_y_peak(chart);
    struct scale best = scale_from_zero(chart->y.unit, peak, 1);
    double best_score = 0;
    for (int32_t most = 2; most <= MOST_STEPS && most <= rows; most++) {
        const struct scale scale = scale_from_zero(chart->y.unit, peak, most);
        const int32_t steps = scale.tick_count - 1;
        /* A further tick is worth most of a row. */
        const double score =
            steps * (scale_share(&scale, peak) * rows_per_step(&scale, rows) + 0.8);
        if (peak > 0 && score > best_score) {
            best = scale;
            best_score = score;
        }
    }
    return best;
}

void plot_y_axis(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    struct canvas *canvas = &plot->canvas;
    /* The heading needs only the unit, which is the same for any number of steps. */
    plot->y = scale_from_zero(chart->y.unit, chart_y_peak(chart), 1);
    plot_heading(plot, NULL, true);
    plot->top += plot_mark_rows(plot);

    const int32_t zero_row = chart->kind == CHART_LINES ? 1 : 0;
    const int32_t rows = GREATER(canvas->rows - plot->top - X_AXIS_ROWS - zero_row, 1);
    plot->y = fit_y_scale(chart, rows);
    const int32_t steps = plot->y.tick_count - 1;
    const int32_t step_rows = rows_per_step(&plot->y, rows);
    plot->height = steps * step_rows + zero_row;

    const int32_t axis = scale_tick_width(&plot->y) + 1;
    for (int32_t row = 0; row < plot->height; row++)
        canvas_write(canvas, plot->top + row, axis, COLOUR_DIM,
                     row % step_rows == 0 ? plot_glyph(plot, "┤", "+")
                                          : plot_glyph(plot, "│", "|"));
    for (int32_t i = 0; i <= steps; i++) {
        const struct numeral tick = scale_tick_text(&plot->y, i);
        canvas_write(canvas, plot->top + (steps - i) * step_rows,
                     axis - 1 - (int32_t)strlen(tick.text), COLOUR_NONE, tick.text);
    }
    plot->left = axis + 1;
    plot->width = canvas->columns - plot->left;
}

void plot_baseline(struct plot *plot)
{
    const int32_t row = plot->top + plot->height;
    canvas_write(&plot->canvas, row, plot->left - 1, COLOUR_DIM, plot_glyph(plot, "└", "+"));
    for (int32_t i = 0; i < plot->width; i++)
        canvas_write(&plot->canvas, row, plot->left + i, COLOUR_DIM, plot_glyph(plot, "─", "-"));
}

/* Where a label starts that is centred on `column`, as far as the canvas allows. */
static int32_t centred(const struct plot *plot, int32_t column, const struct label *label)
{
    const int32_t start = LESSER(column - label->width / 2, plot->canvas.columns - label->width);
    return GREATER(start, 0);
}

/* Writes a label unless it would come within `gap` columns of another. */
static bool write_if_free(struct plot *plot, int32_t row, int32_t column, const struct label *label,
                          int32_t gap)
{
    const int32_t start = centred(plot, column, label);
    for (int32_t i = GREATER(start - gap, 0); i < plot->canvas.columns; i++)
        if (!canvas_is_blank(&plot->canvas, row, i))
            return false;
    canvas_write(&plot->canvas, row, start, COLOUR_NONE, label->shown.text);
    return true;
}

void plot_x_tick(struct plot *plot, int32_t column, const struct label *label)
{
    const int32_t row = plot->top + plot->height;
    if (write_if_free(plot, row + 1, column, label, 1))
        canvas_write(&plot->canvas, row, column, COLOUR_DIM, plot_glyph(plot, "┬", "+"));
}

void plot_x_label(struct plot *plot, const struct label *label)
{
    write_if_free(plot, plot->top + plot->height + 2, plot->left + plot->width / 2, label, 0);
}

int32_t plot_column(const struct plot *plot, double x)
{
    return plot->left + (int32_t)lround(scale_share(&plot->x, x) * (plot->width - 1));
}

void plot_x_axis(struct plot *plot)
{
    const struct chart *chart = plot->chart;
    const int32_t columns = plot->canvas.columns;
    plot->x = scale_across(chart->x.unit, chart_x_range(chart), plot->width - 1);
    plot_baseline(plot);
    for (int32_t i = 0; i < plot->x.tick_count; i++) {
        const struct label tick = label_fit(scale_tick_text(&plot->x, i).text, columns, false);
        plot_x_tick(plot, plot_column(plot, scale_tick(&plot->x, i)), &tick);
    }
    const struct label label = label_axis(&chart->x, &plot->x, columns, plot->unicode);
    plot_x_label(plot, &label);
}

int32_t plot_mark_rows(const struct plot *plot)
{
    enum { ROWS_FOR_LABELS = 12 };
    return chart_mark_count(plot->chart) > 0 && plot->canvas.rows >= ROWS_FOR_LABELS ? 1 : 0;
}

void plot_marks(struct plot *plot)
{
    enum { LONGEST_LABEL = 16, GAP = 2 };
    const int32_t baseline = plot->top + plot->height;
    for (size_t i = 0; i < chart_mark_count(plot->chart); i++) {
        const struct chart_mark *mark = &plot->chart->marks[i];
        const int32_t column = plot_column(plot, mark->x);
        const struct label label = label_fit(mark->label, LONGEST_LABEL, plot->unicode);
        canvas_write(&plot->canvas, baseline, column, COLOUR_NONE, plot_glyph(plot, "▲", "^"));
        if (plot_mark_rows(plot) == 0 || !write_if_free(plot, plot->top - 1, column, &label, GAP))
            continue;
        for (int32_t row = plot->top; row < baseline; row++)
            if (canvas_is_blank(&plot->canvas, row, column))
                canvas_write(&plot->canvas, row, column, COLOUR_DIM, plot_glyph(plot, "┊", ":"));
    }
}

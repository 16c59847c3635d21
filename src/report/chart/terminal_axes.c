/* The axes around a terminal plot. */
#include "report/chart/terminal.h"

#include <math.h>

static int32_t rows_per_step(const struct axis_scale *scale, int32_t rows)
{
    enum { MOST_ROWS = 6 };
    return LESSER(rows / (scale->tick_count - 1), MOST_ROWS);
}

/* Ticks must fall on rows, so a scale uses only a multiple of its steps. This finds the one that
 * leaves the data the most of `rows`. */
static struct axis_scale fit_y_scale(const struct chart *chart, int32_t rows)
{
    enum { MOST_STEPS = 7 };
    const double peak = chart_y_peak(chart);
    struct axis_scale best = scale_of_y(chart, 1);
    double best_score = 0;
    for (int32_t most = 2; most <= MOST_STEPS && most <= rows; most++) {
        const struct axis_scale scale = scale_of_y(chart, most);
        const int32_t steps = scale.tick_count - 1;
        /* A further tick is worth most of a row. */
        const double foot = scale.logarithmic ? scale_share(&scale, chart_y_floor(chart)) : 0;
        const double score =
            steps * ((scale_share(&scale, peak) - foot) * rows_per_step(&scale, rows) + 0.8);
        if (peak > 0 && score > best_score) {
            best = scale;
            best_score = score;
        }
    }
    return best;
}

void panel_y_axis(struct panel *panel)
{
    const struct chart *chart = panel->chart;
    struct canvas *canvas = &panel->canvas;
    /* The heading needs only the unit, which is the same for any number of steps. */
    panel->y = scale_of_y(chart, 1);
    panel_heading(panel, NULL, true);
    panel->top += panel_mark_rows(panel);

    const int32_t zero_row = chart->kind == CHART_LINES ? 1 : 0;
    const int32_t rows = GREATER(canvas->rows - panel->top - X_AXIS_ROWS - zero_row, 1);
    panel->y = fit_y_scale(chart, rows);
    const int32_t steps = panel->y.tick_count - 1;
    const int32_t step_rows = rows_per_step(&panel->y, rows);
    panel->height = steps * step_rows + zero_row;

    const int32_t axis = scale_tick_width(&panel->y) + 1;
    for (int32_t row = 0; row < panel->height; row++)
        canvas_write(canvas, panel->top + row, axis, COLOUR_DIM,
                     row % step_rows == 0 ? panel_glyph(panel, "┤", "+")
                                          : panel_glyph(panel, "│", "|"));
    for (int32_t i = 0; i <= steps; i++) {
        const struct numeral tick = scale_tick_text(&panel->y, i);
        canvas_write(canvas, panel->top + (steps - i) * step_rows,
                     axis - 1 - (int32_t)strlen(tick.text), COLOUR_NONE, tick.text);
    }
    panel->left = axis + 1;
    panel->width = canvas->columns - panel->left;
}

void panel_baseline(struct panel *panel)
{
    const int32_t row = panel->top + panel->height;
    canvas_write(&panel->canvas, row, panel->left - 1, COLOUR_DIM, panel_glyph(panel, "└", "+"));
    for (int32_t i = 0; i < panel->width; i++)
        canvas_write(&panel->canvas, row, panel->left + i, COLOUR_DIM,
                     panel_glyph(panel, "─", "-"));
}

/* Where a label starts that is centred on `column`, as far as the canvas allows. */
static int32_t centred(const struct panel *panel, int32_t column, const struct label *label)
{
    const int32_t start = LESSER(column - label->width / 2, panel->canvas.columns - label->width);
    return GREATER(start, 0);
}

bool panel_write_if_free(struct panel *panel, int32_t row, int32_t column,
                         const struct label *label, int32_t gap, enum colour colour)
{
    const int32_t start = centred(panel, column, label);
    for (int32_t i = GREATER(start - gap, 0);
         i < LESSER(start + label->width + gap, panel->canvas.columns); i++)
        if (!canvas_is_blank(&panel->canvas, row, i))
            return false;
    canvas_write(&panel->canvas, row, start, colour, label->shown.text);
    return true;
}

void panel_x_tick(struct panel *panel, int32_t column, const struct label *label)
{
    const int32_t row = panel->top + panel->height;
    if (panel_write_if_free(panel, row + 1, column, label, 1, COLOUR_NONE))
        canvas_write(&panel->canvas, row, column, COLOUR_DIM, panel_glyph(panel, "┬", "+"));
}

void panel_x_label(struct panel *panel, const struct label *label)
{
    panel_write_if_free(panel, panel->top + panel->height + 2, panel->left + panel->width / 2,
                        label, 0, COLOUR_NONE);
}

int32_t panel_column(const struct panel *panel, double x)
{
    return panel->left + (int32_t)lround(scale_share(&panel->x, x) * (panel->width - 1));
}

void panel_x_axis(struct panel *panel)
{
    const struct chart *chart = panel->chart;
    const int32_t columns = panel->canvas.columns;
    panel->x = scale_across(chart->x.unit, chart_x_range(chart), panel->width - 1);
    panel_baseline(panel);
    for (int32_t i = 0; i < panel->x.tick_count; i++) {
        const struct label tick = label_fit(scale_tick_text(&panel->x, i).text, columns, false);
        panel_x_tick(panel, panel_column(panel, scale_tick(&panel->x, i)), &tick);
    }
    const struct label label = label_axis(&chart->x, &panel->x, columns, panel->unicode);
    panel_x_label(panel, &label);
}

/* The axes and the grid of a figure. */
#include "report/chart/svg.h"

enum { TICK_LENGTH = 7, TICK_GAP = 12, Y_LABEL_WIDTH = 40 };

void figure_y_axis(struct figure *figure)
{
    enum { MOST_STEPS = 8 };
    const struct chart *chart = figure->chart;
    const double peak = chart_y_peak(chart);
    figure->y = scale_from_zero(chart->y.unit, peak, MOST_STEPS);
    figure->left = SVG_MARGIN + Y_LABEL_WIDTH + TICK_GAP +
                   svg_text_width(FONT_TICK, scale_tick_width(&figure->y));
    for (int32_t i = 0; i < figure->y.tick_count; i++) {
        const double y = figure_y(figure, scale_tick(&figure->y, i));
        const struct label tick = label_fit(scale_tick_text(&figure->y, i).text, INT32_MAX, true);
        svg_line(figure->out, figure->left, y, figure->right, y, i == 0 ? SVG_GREY : "#E2E2E2",
                 1.5);
        svg_text(
            figure->out,
            (struct svg_text){
                .x = figure->left - TICK_GAP, .y = y + 7, .font = FONT_TICK, .anchor = ANCHOR_END},
            &tick);
    }
    const int32_t columns = svg_columns(FONT_LABEL, figure->bottom - figure->top + SVG_MARGIN);
    const struct label label = label_axis(&chart->y, &figure->y, columns, true);
    svg_text(figure->out,
             (struct svg_text){.x = SVG_MARGIN + 18,
                               .y = (figure->top + figure->bottom) / 2,
                               .font = FONT_LABEL,
                               .anchor = ANCHOR_MIDDLE,
                               .angle = -90},
             &label);
}

void figure_x_tick(const struct figure *figure, double x, const struct label *label, bool slanted)
{
    const double overhang = slanted ? 0 : svg_text_width(FONT_TICK, label->width) / 2;
    svg_line(figure->out, x, figure->bottom, x, figure->bottom + TICK_LENGTH, SVG_GREY, 1.5);
    svg_text(figure->out,
             (struct svg_text){.x = slanted ? x + 6 : LESSER(x, SVG_WIDTH - overhang),
                               .y = figure->bottom + (slanted ? 26 : 32),
                               .font = FONT_TICK,
                               .anchor = slanted ? ANCHOR_END : ANCHOR_MIDDLE,
                               .angle = slanted ? -30 : 0},
             label);
}

void figure_x_label(const struct figure *figure)
{
    const int32_t columns = svg_columns(FONT_LABEL, figure->right - figure->left);
    const struct label label = label_axis(&figure->chart->x, &figure->x, columns, true);
    svg_text(figure->out,
             (struct svg_text){.x = (figure->left + figure->right) / 2,
                               .y = SVG_HEIGHT - 30,
                               .font = FONT_LABEL,
                               .anchor = ANCHOR_MIDDLE},
             &label);
}

void figure_x_axis(struct figure *figure, double padding)
{
    const struct chart *chart = figure->chart;
    figure->left += padding;
    figure->right -= padding;
    figure->x = scale_across(chart->x.unit, chart_x_range(chart),
                             svg_columns(FONT_TICK, figure->right - figure->left));
    for (int32_t i = 0; i < figure->x.tick_count; i++) {
        const struct label tick = label_fit(scale_tick_text(&figure->x, i).text, INT32_MAX, true);
        figure_x_tick(figure, figure_x(figure, scale_tick(&figure->x, i)), &tick, false);
    }
    figure_x_label(figure);
}

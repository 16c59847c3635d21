/* The axes and the grid of a figure. */
#include "report/chart/svg.h"

enum { TICK_LENGTH = 7, TICK_GAP = 12, Y_LABEL_WIDTH = 40 };

void slide_y_scale(struct slide *slide, int32_t most_steps)
{
    slide->y = scale_of_y(slide->chart, most_steps);
    slide->left = SVG_MARGIN + Y_LABEL_WIDTH + TICK_GAP +
                  svg_text_width(FONT_TICK, scale_tick_width(&slide->y));
}

void slide_y_ticks(const struct slide *slide)
{
    for (int32_t i = 0; i < slide->y.tick_count; i++) {
        const double y = slide_y(slide, scale_tick(&slide->y, i));
        const struct svg_text where = {
            .x = slide->left - TICK_GAP, .y = y + 7, .font = FONT_TICK, .anchor = ANCHOR_END};
        svg_line(slide->out, slide->left, y, slide->right, y, i == 0 ? SVG_GREY : "#E2E2E2", 1.5);
        svg_words(slide->out, where, scale_tick_text(&slide->y, i).text, INT32_MAX);
    }
}

void slide_y_label(const struct slide *slide)
{
    const int32_t columns = svg_columns(FONT_LABEL, slide->bottom - slide->top + SVG_MARGIN);
    const struct label label = label_axis(&slide->chart->y, &slide->y, columns, true);
    svg_text(slide->out,
             (struct svg_text){.x = SVG_MARGIN + 18,
                               .y = (slide->top + slide->bottom) / 2,
                               .font = FONT_LABEL,
                               .anchor = ANCHOR_MIDDLE,
                               .angle = -90},
             &label);
}

void slide_y_axis(struct slide *slide)
{
    enum { MOST_STEPS = 8 };
    slide_y_scale(slide, MOST_STEPS);
    slide_y_ticks(slide);
    slide_y_label(slide);
}

void slide_x_tick(const struct slide *slide, double x, const struct label *label, bool slanted)
{
    const double overhang = slanted ? 0 : svg_text_width(FONT_TICK, label->width) / 2;
    svg_line(slide->out, x, slide->bottom, x, slide->bottom + TICK_LENGTH, SVG_GREY, 1.5);
    svg_text(slide->out,
             (struct svg_text){.x = slanted ? x + 6 : LESSER(x, SVG_WIDTH - overhang),
                               .y = slide->bottom + (slanted ? 26 : 32),
                               .font = FONT_TICK,
                               .anchor = slanted ? ANCHOR_END : ANCHOR_MIDDLE,
                               .angle = slanted ? -30 : 0},
             label);
}

void slide_x_label(const struct slide *slide)
{
    const int32_t columns = svg_columns(FONT_LABEL, slide->right - slide->left);
    const struct label label = label_axis(&slide->chart->x, &slide->x, columns, true);
    svg_text(slide->out,
             (struct svg_text){.x = (slide->left + slide->right) / 2,
                               .y = SVG_HEIGHT - 30,
                               .font = FONT_LABEL,
                               .anchor = ANCHOR_MIDDLE},
             &label);
}

void slide_x_axis(struct slide *slide, double padding)
{
    const struct chart *chart = slide->chart;
    slide->left += padding;
    slide->right -= padding;
    slide->x = scale_across(chart->x.unit, chart_x_range(chart),
                            svg_columns(FONT_TICK, slide->right - slide->left));
    for (int32_t i = 0; i < slide->x.tick_count; i++) {
        const struct label tick = label_fit(scale_tick_text(&slide->x, i).text, INT32_MAX, true);
        slide_x_tick(slide, slide_x(slide, scale_tick(&slide->x, i)), &tick, false);
    }
    slide_x_label(slide);
}

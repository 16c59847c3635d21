/* A figure of upright bars: by category, or a histogram. */
#include "report/chart/svg.h"

#include <math.h>

enum { WIDEST_BAR = 150, SHORT_NAME = 6, LONGEST_SLANTED = 20 };

static void draw_bar(const struct figure *figure, double middle, double width, size_t series,
                     const struct chart_point *point)
{
    /* Any value above 0 shows. */
    const double height = fmax(figure->bottom - figure_y(figure, point->y), 1.5);
    if (point->y > 0)
        svg_box(figure->out, middle - width / 2, figure->bottom - height, width, height, series);
    svg_interval(figure, middle, point, fmin(width / 4, 10), SVG_INK);
}

void figure_histogram(struct figure *figure)
{
    figure_y_axis(figure);
    figure_x_axis(figure, 0);
    const size_t bins = chart_length(figure->chart);
    const double pitch = bins > 1 ? (figure->right - figure->left) / (double)bins : SVG_MARGIN;
    for (size_t i = 0; i < bins; i++) {
        const struct chart_point *point = chart_point_at(figure->chart, 0, i);
        if (point)
            draw_bar(figure, figure_x(figure, point->x), fmax(pitch - 2, pitch * 0.9), 0, point);
    }
}

static struct label value_label(const struct figure *figure, const struct chart_point *point)
{
    return label_fit(point ? scale_value_text(&figure->y, point->y).text : "", INT32_MAX, true);
}

static bool values_fit(const struct figure *figure, double room)
{
    for (size_t s = 0; s < chart_series_count(figure->chart); s++) {
        for (size_t i = 0; i < chart_length(figure->chart); i++) {
            const struct label value = value_label(figure, chart_point_at(figure->chart, s, i));
            if (svg_text_width(FONT_NOTE, value.width) > room)
                return false;
        }
    }
    return true;
}

static void draw_groups(const struct figure *figure, double pitch)
{
    const struct chart *chart = figure->chart;
    const double count = (double)chart_series_count(chart);
    const double width = fmin(pitch * 0.8 / count, WIDEST_BAR);
    const bool with_values = values_fit(figure, count > 1 ? width : pitch - 4);
    for (size_t s = 0; s < chart_series_count(chart); s++) {
        for (size_t i = 0; i < chart->series[s].count; i++) {
            const struct chart_point *point = chart_point_at(chart, s, i);
            if (!point)
                continue;
            const double x =
                figure->left + ((double)i + 0.5) * pitch + ((double)s - (count - 1) / 2) * width;
            const double y = figure_y(figure, point->y + chart_margin(point)) - 8;
            const struct label value = value_label(figure, with_values ? point : NULL);
            draw_bar(figure, x, width, s, point);
            svg_text(figure->out,
                     (struct svg_text){.x = x, .y = y, .font = FONT_NOTE, .anchor = ANCHOR_MIDDLE},
                     &value);
        }
    }
}

/* Short names, such as numbers, stay level, and only every so many are written. Longer ones are
 * slanted if neighbours would touch. This is settled before the y axis takes its room. */
static bool needs_slant(const struct chart *chart, int32_t widest)
{
    enum { USUAL_PLOT_WIDTH = 1080 };
    const int32_t room = svg_columns(FONT_TICK, USUAL_PLOT_WIDTH / (double)chart_length(chart));
    int32_t before = 0;
    for (size_t i = 0; widest > SHORT_NAME && i < chart_length(chart); i++) {
        const int32_t width = label_fit(chart->categories[i], INT32_MAX, true).width;
        if (before + width >= 2 * room || width > room + SHORT_NAME)
            return true;
        before = width;
    }
    return false;
}

static void name_groups(const struct figure *figure, double pitch, int32_t widest, bool slanted)
{
    enum { SLANTED_PITCH = 44 };
    const double level_pitch = svg_text_width(FONT_TICK, LESSER(widest, SHORT_NAME) + 1);
    const double needed = slanted ? SLANTED_PITCH : level_pitch;
    const size_t stride = (size_t)scale_round_up(fmax(needed / pitch, 1));
    for (size_t i = 0; i < chart_length(figure->chart); i += stride) {
        const double x = figure->left + ((double)i + 0.5) * pitch;
        /* A slanted name runs to the left, and must end before the slide does. */
        const int32_t room = svg_columns(FONT_TICK, x * 1.25);
        const int32_t columns = slanted ? LESSER(room, LONGEST_SLANTED) : widest;
        const struct label name = label_fit(figure->chart->categories[i], columns, true);
        figure_x_tick(figure, x, &name, slanted);
    }
    figure_x_label(figure);
}

void figure_bars(struct figure *figure)
{
    const int32_t widest = label_category_width(figure->chart, true);
    const bool slanted = needs_slant(figure->chart, widest);
    if (slanted)
        figure->bottom -= svg_text_width(FONT_TICK, LESSER(widest, LONGEST_SLANTED)) / 2 - 16;
    figure->top += 8; /* for the value above a bar of full height */
    figure_y_axis(figure);
    const double pitch = (figure->right - figure->left) / (double)chart_length(figure->chart);
    name_groups(figure, pitch, widest, slanted);
    draw_groups(figure, pitch);
}

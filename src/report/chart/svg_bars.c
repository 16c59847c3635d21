/* A slide of upright bars: by category, or a histogram. */
#include "report/chart/svg.h"

#include <math.h>
#include <stdio.h>

enum { NARROWEST_BAR = 3, WIDEST_BAR = 150, SHORT_NAME = 6, LONGEST_SLANTED = 20 };

static void draw_bar(const struct slide *slide, double middle, double width, size_t hue,
                     const struct chart_point *point)
{
    /* Any value above 0 shows. */
    const double height = fmax(slide->bottom - slide_y(slide, point->y), 1.5);
    if (point->y > 0)
        svg_box(slide->out, middle - width / 2, slide->bottom - height, width, height,
                svg_colour(hue));
    svg_interval(slide, middle, point, fmin(width / 4, 10), SVG_INK);
}

/* A bin narrower than a pixel would fade from sight, however tall. So neighbours share a bar,
 * which is solid up to the lowest of them and pale up to the highest. */
static void draw_merged_bins(const struct slide *slide, double pitch)
{
    const size_t bins = chart_length(slide->chart);
    const size_t merged = (size_t)ceil(NARROWEST_BAR / pitch);
    const size_t bars = GREATER(bins / merged, 1); /* the bins left over are spread among them */
    for (int32_t layer = 0; layer < 2; layer++) {
        const bool pale = layer == 0;
        buffer_format(slide->out, "<g shape-rendering='crispEdges' opacity='%g'>\n",
                      pale ? 0.45 : 1);
        for (size_t bar = 0; bar < bars; bar++) {
            const size_t first = bar * bins / bars;
            const size_t count = (bar + 1) * bins / bars - first;
            const struct range range = chart_y_range(slide->chart, 0, first, count);
            if (range.low <= range.high)
                draw_bar(slide, slide->left + ((double)first + (double)count / 2) * pitch,
                         (double)count * pitch, chart_hue(slide->chart, 0),
                         &(struct chart_point){.y = pale ? range.high : range.low});
        }
        buffer_add_string(slide->out, "</g>\n");
    }
    char text[80];
    snprintf(text, sizeof text, "%s%zu to a bar; pale from lowest to highest",
             bins % bars == 0 ? "" : "about ", bins / bars);
    const struct svg_text where = {.x = slide->right,
                                   .y = slide->top - 8,
                                   .font = FONT_NOTE,
                                   .anchor = ANCHOR_END,
                                   .ink = SVG_GREY};
    svg_words(slide->out, where, text, INT32_MAX);
}

void slide_histogram(struct slide *slide)
{
    slide_make_room_for_marks(slide);
    slide_y_axis(slide);
    slide_x_axis(slide, 0);
    slide_marks(slide);
    const size_t bins = chart_length(slide->chart);
    const double pitch = bins > 1 ? (slide->right - slide->left) / (double)bins : SVG_MARGIN;
    if (pitch < NARROWEST_BAR) {
        draw_merged_bins(slide, pitch);
        slide_level(slide);
        return;
    }
    for (size_t i = 0; i < bins; i++) {
        const struct chart_point *point = chart_point_at(slide->chart, 0, i);
        if (point)
            draw_bar(slide, slide_x(slide, point->x), fmax(pitch - 2, pitch * 0.9),
                     chart_hue(slide->chart, 0), point);
    }
    slide_level(slide);
}

static struct label value_label(const struct slide *slide, const struct chart_point *point)
{
    return label_fit(point ? scale_value_text(&slide->y, point->y).text : "", INT32_MAX, true);
}

static bool values_fit(const struct slide *slide, double room)
{
    for (size_t s = 0; s < chart_series_count(slide->chart); s++) {
        for (size_t i = 0; i < chart_length(slide->chart); i++) {
            const struct label value = value_label(slide, chart_point_at(slide->chart, s, i));
            if (svg_text_width(FONT_NOTE, value.width) > room)
                return false;
        }
    }
    return true;
}

static void draw_groups(const struct slide *slide, double pitch)
{
    const struct chart *chart = slide->chart;
    const double count = (double)chart_series_count(chart);
    const double width = fmin(pitch * 0.8 / count, WIDEST_BAR);
    const bool with_values = values_fit(slide, count > 1 ? width : pitch - 4);
    for (size_t s = 0; s < chart_series_count(chart); s++) {
        for (size_t i = 0; i < chart->series[s].count; i++) {
            const struct chart_point *point = chart_point_at(chart, s, i);
            if (!point)
                continue;
            const double x =
                slide->left + ((double)i + 0.5) * pitch + ((double)s - (count - 1) / 2) * width;
            const double y = slide_y(slide, point->y + chart_margin(point)) - 8;
            const struct label value = value_label(slide, with_values ? point : NULL);
            draw_bar(slide, x, width, chart_bar_hue(chart, s, i), point);
            svg_text(slide->out,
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

static void name_groups(const struct slide *slide, double pitch, int32_t widest, bool slanted)
{
    enum { SLANTED_PITCH = 44 };
    const double level_pitch = svg_text_width(FONT_TICK, LESSER(widest, SHORT_NAME) + 1);
    const double needed = slanted ? SLANTED_PITCH : level_pitch;
    const size_t stride = (size_t)scale_round_up(fmax(needed / pitch, 1));
    for (size_t i = 0; i < chart_length(slide->chart); i += stride) {
        const double x = slide->left + ((double)i + 0.5) * pitch;
        /* A slanted name runs to the left, and must end before the slide does. */
        const int32_t room = svg_columns(FONT_TICK, x * 1.25);
        const int32_t columns = slanted ? LESSER(room, LONGEST_SLANTED) : widest;
        const struct label name = label_fit(slide->chart->categories[i], columns, true);
        slide_x_tick(slide, x, &name, slanted);
    }
    slide_x_label(slide);
}

void slide_bars(struct slide *slide)
{
    const int32_t widest = label_category_width(slide->chart, true);
    const bool slanted = needs_slant(slide->chart, widest);
    if (slanted)
        slide->bottom -= svg_text_width(FONT_TICK, LESSER(widest, LONGEST_SLANTED)) / 2 - 16;
    slide->top += 8; /* for the value above a bar of full height */
    slide_y_axis(slide);
    const double pitch = (slide->right - slide->left) / (double)chart_length(slide->chart);
    name_groups(slide, pitch, widest, slanted);
    draw_groups(slide, pitch);
    slide_level(slide);
}

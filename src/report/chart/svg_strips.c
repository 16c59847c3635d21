/* Lines that would be a tangle, each in a strip of its own: solid up to its mean, and pale up to
 * its highest. The strips share both scales. */
#include "report/chart/svg.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

enum { SLICES = 150, STRIP_GAP = 14, LONGEST_NAME = 14, TICK_GAP = 8 };

static void fill(const struct slide *strip, size_t series, bool pale)
{
    const double width = (strip->x.range.high - strip->x.range.low) / SLICES;
    buffer_format(strip->out, "<path d='M%.1f %.1f", strip->left, strip->bottom);
    for (int32_t i = 0; i < SLICES; i++) {
        const struct range slice = {strip->x.range.low + i * width,
                                    strip->x.range.low + (i + 1) * width};
        const double y = pale ? series_peak(&strip->chart->series[series], slice)
                              : series_mean(&strip->chart->means[series], slice);
        buffer_format(strip->out, "V%.1fH%.1f", slide_y(strip, y), slide_x(strip, slice.high));
    }
    buffer_format(strip->out, "V%.1fz' fill='%s' opacity='%g'/>\n", strip->bottom,
                  slide_colour(strip, series), pale ? 0.3 : 1);
}

static void write_beside(const struct slide *strip, struct svg_text where, const char *text)
{
    svg_words(strip->out, where, text, LONGEST_NAME);
}

static void draw_strip(const struct slide *strip, size_t series)
{
    const double middle = (strip->top + strip->bottom) / 2;
    struct svg_text tick = {
        .x = strip->left - TICK_GAP, .font = FONT_SMALL, .anchor = ANCHOR_END, .ink = SVG_GREY};
    char mean[64];
    const double value = fmin(series_mean(&strip->chart->means[series], strip->x.range), DBL_MAX);
    snprintf(mean, sizeof mean, value >= 100 && value < 1e9 ? "mean %.0f" : "mean %.3g", value);
    svg_line(strip->out, strip->left, strip->top, strip->right, strip->top, "#E2E2E2", 1);
    fill(strip, series, true);
    fill(strip, series, false);
    svg_line(strip->out, strip->left, strip->bottom, strip->right, strip->bottom, SVG_GREY, 1);
    slide_level(strip);
    write_beside(strip, (struct svg_text){.x = SVG_MARGIN, .y = middle, .font = FONT_TICK},
                 strip->chart->series[series].name);
    write_beside(
        strip,
        (struct svg_text){.x = SVG_MARGIN, .y = middle + 19, .font = FONT_SMALL, .ink = SVG_GREY},
        mean);
    tick.y = strip->top + 9;
    write_beside(strip, tick, scale_tick_text(&strip->y, strip->y.tick_count - 1).text);
    tick.y = strip->bottom;
    write_beside(strip, tick, scale_tick_text(&strip->y, 0).text);
}

void slide_strips_legend(struct svg_legend *legend)
{
    const struct slide *slide = legend->slide;
    for (int32_t pale = 0; pale <= 1; pale++) {
        char words[64];
        snprintf(words, sizeof words, "%s %.40s", pale ? "most" : "mean",
                 slide->chart->y.label ? slide->chart->y.label : "");
        const double x = svg_legend_add(legend, words);
        svg_box(slide->out, x - 8, slide->top - 17, 20, 20, pale ? "#D0D0D0" : SVG_GREY);
    }
}

void slide_strips(struct slide *slide)
{
    enum { FINE_STEPS = 20 };
    const struct chart *chart = slide->chart;
    const size_t count = chart_series_count(chart);
    int32_t names = (int32_t)strlen("mean 10");
    for (size_t s = 0; s < count; s++) {
        const int32_t width = label_fit(chart->series[s].name, LONGEST_NAME, true).width;
        names = GREATER(names, width);
    }
    slide_make_room_for_marks(slide);
    slide->y = scale_of_y(chart, FINE_STEPS);
    slide->left = SVG_MARGIN + svg_text_width(FONT_TICK, names) +
                  svg_text_width(FONT_SMALL, scale_tick_width(&slide->y)) + TICK_GAP;
    slide_x_axis(slide, 0);
    slide_marks_on_strips(slide, STRIP_GAP);
    const double pitch = (slide->bottom - slide->top + STRIP_GAP) / (double)count;
    for (size_t s = 0; s < count; s++) {
        struct slide strip = *slide;
        strip.top = slide->top + (double)s * pitch;
        strip.bottom = strip.top + pitch - STRIP_GAP;
        draw_strip(&strip, s);
    }
}

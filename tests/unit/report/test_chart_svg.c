#include "report/chart/chart.h"
#include "unit/check.h"

#include <math.h>
#include <stdlib.h>

static size_t count_of(const char *string, const char *part)
{
    size_t count = 0;
    for (const char *at = strstr(string, part); at; at = strstr(at + 1, part))
        count++;
    return count;
}

/* The number that follows the next `attribute`, which moves `at` past it. */
static double next_number(const char **at, const char *attribute)
{
    const char *found = strstr(*at, attribute);
    if (!found)
        return NAN;
    *at = found + strlen(attribute);
    return strtod(*at, NULL);
}

TEST(chart_svg, a_sweep_has_its_words_markers_and_intervals)
{
    const struct chart_point points[] = {{1, 0.1, 0.01}, {2, NAN, 0}, {3, 0.3, 0.02}};
    const struct chart_series series[] = {{"a<b", points, 3}, {"R&D", points, 1}};
    const struct chart chart = {.title = "Sweep",
                                .subtitle = "4 runs",
                                .x = {"rate", CHART_NUMBER},
                                .y = {"p99", CHART_SECONDS},
                                .series = series,
                                .series_count = 2};
    const char *const parts[] = {"viewBox='0 0 1280 720'",
                                 "<title>Sweep<",
                                 ">4 runs<",
                                 ">rate<",
                                 ">p99 (ms)<",
                                 ">a&lt;b<",
                                 ">R&amp;D<",
                                 ">0<",
                                 ">350<"};
    struct buffer out = {0};
    chart_draw_svg(&chart, &out);
    const char *svg = buffer_string(&out);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        CHECK_CONTAINS(svg, parts[i]);
    CHECK_INT(count_of(svg, "fill='#0072B2'"), 2 + 1); /* one is in the legend */
    CHECK_INT(count_of(svg, "fill='#D55E00'"), 1 + 1);
    CHECK_INT(count_of(svg, "stroke-width='2'"), 3);
    buffer_free(&out);
}

TEST(chart_svg, steps_hold_until_a_gap_and_resume_after_it)
{
    const struct chart_point points[] = {{0, 0, 0}, {1, 2, 0}, {2, NAN, 0}, {3, 1, 0}, {4, 1, 0}};
    const struct chart_series series = {NULL, points, COUNT_OF(points)};
    const struct chart chart = {.series = &series, .series_count = 1, .steps = true};
    struct buffer out = {0};
    chart_draw_svg(&chart, &out);
    CHECK_CONTAINS(buffer_string(&out),
                   "'M117.0 620.0H392.2V100.0H667.5M942.8 360.0H1218.0V360.0'");
    buffer_free(&out);
}

TEST(chart_svg, bars_are_as_high_as_their_values)
{
    const struct chart_point points[] = {{0, 10, 0}, {0, 40, 0}};
    const struct chart_series series = {NULL, points, 2};
    const char *const names[] = {"random", "two-choices"};
    const struct chart chart = {
        .kind = CHART_BARS, .series = &series, .series_count = 1, .categories = names};
    struct buffer out = {0};
    chart_draw_svg(&chart, &out);
    const char *at = buffer_string(&out);
    CHECK_CONTAINS(at, ">two-choices<");
    next_number(&at, "<rect x='");
    const double first = next_number(&at, "height='");
    CHECK_NEAR(next_number(&at, "height='") / first, 4, 0.01);
    buffer_free(&out);
}

TEST(chart_svg, every_mark_shows_and_some_are_labelled)
{
    struct chart_mark marks[200];
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        marks[i] = (struct chart_mark){.x = (double)i, .label = "DOWN 3"};
    const struct chart_point points[] = {{0, 1, 0}, {200, 1, 0}};
    const struct chart_series series = {NULL, points, 2};
    const struct chart chart = {
        .series = &series, .series_count = 1, .marks = marks, .mark_count = COUNT_OF(marks)};
    struct buffer out = {0};
    chart_draw_svg(&chart, &out);
    const char *svg = buffer_string(&out);
    CHECK_INT(count_of(svg, "l-5 -10h10z"), 200 + 1);
    CHECK_INT(count_of(svg, ">DOWN 3<"), 13);
    CHECK_CONTAINS(svg, ">200 events: DOWN<");
    buffer_free(&out);
}

TEST(chart_svg, one_bin_among_thousands_is_wide_enough_to_see)
{
    enum { BINS = 5000 };
    static struct chart_point bins[BINS];
    for (size_t i = 0; i < BINS; i++)
        bins[i] = (struct chart_point){.x = (double)i, .y = i == 1234 ? 7 : 0};
    const struct chart_series series = {NULL, bins, BINS};
    const struct chart chart = {.kind = CHART_BARS, .series = &series, .series_count = 1};
    struct buffer out = {0};
    chart_draw_svg(&chart, &out);
    const char *at = buffer_string(&out);
    CHECK(count_of(at, "<rect x=") == 1);
    next_number(&at, "<rect x='");
    CHECK(next_number(&at, "width='") >= 3);
    CHECK(next_number(&at, "height='") > 400);
    buffer_free(&out);
}

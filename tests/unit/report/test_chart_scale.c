#include "report/chart/label.h"
#include "unit/check.h"

#include <float.h>
#include <math.h>

static void check_ticks(struct axis_scale scale, const char *expected)
{
    struct buffer ticks = {0};
    for (int32_t i = 0; i < scale.tick_count; i++)
        buffer_format(&ticks, "%s%s", i > 0 ? " " : "", scale_tick_text(&scale, i).text);
    if (scale.unit_name)
        buffer_format(&ticks, " %s", scale.unit_name);
    CHECK_TEXT(buffer_text(&ticks), expected);
    buffer_free(&ticks);
}

TEST(chart_scale, ticks_from_zero_are_round_and_reach_the_peak)
{
    check_ticks(scale_from_zero(CHART_COUNT, 5400, 3), "0 2000 4000 6000");
    check_ticks(scale_from_zero(CHART_COUNT, 2, 8), "0 1 2");
    check_ticks(scale_from_zero(CHART_COUNT, 0, 8), "0 1");
    check_ticks(scale_from_zero(CHART_NUMBER, 0.1 + 0.2, 3), "0 0.1 0.2 0.3");
    check_ticks(scale_from_zero(CHART_SHARE, 0.93, 2), "0 50 100 %");
    check_ticks(scale_from_zero(CHART_NUMBER, 3e20, 3), "0 1e+20 2e+20 3e+20");
}

TEST(chart_scale, time_takes_the_unit_that_suits_it)
{
    check_ticks(scale_from_zero(CHART_SECONDS, 4e-5, 2), "0 20 40 us");
    check_ticks(scale_from_zero(CHART_SECONDS, 0.2, 2), "0 100 200 ms");
    check_ticks(scale_from_zero(CHART_SECONDS, 90, 2), "0 50 100 s");
    check_ticks(scale_from_zero(CHART_SECONDS, 600, 2), "0 5 10 min");
    check_ticks(scale_from_zero(CHART_SECONDS, 7 * 3600, 4), "0 2 4 6 8 h");
}

TEST(chart_scale, a_short_axis_gets_fewer_ticks)
{
    const struct range range = {48, 91};
    check_ticks(scale_across(CHART_NUMBER, range, 70), "50 55 60 65 70 75 80 85 90");
    check_ticks(scale_across(CHART_NUMBER, range, 14), "60 80");
    check_ticks(scale_across(CHART_COUNT, (struct range){1, 1}, 70), "0 1 2");
}

TEST(chart_scale, any_range_gives_a_usable_scale)
{
    const double values[] = {0, DBL_TRUE_MIN, 1e-150, 1e-9, 1, 1 + 1e-11, 4e12, 1e150, DBL_MAX};
    for (enum chart_unit unit = CHART_COUNT; unit <= CHART_SHARE; unit++) {
        for (size_t high = 0; high < COUNT_OF(values); high++) {
            const struct axis_scale y = scale_from_zero(unit, values[high], 5);
            CHECK(y.range.high > 0 && y.tick_count >= 2 && y.tick_count <= 6);
            for (size_t low = 0; low <= high; low++) {
                const struct axis_scale x =
                    scale_across(unit, (struct range){values[low], values[high]}, 70);
                CHECK(x.range.high > x.range.low && isfinite(x.range.high - x.range.low));
                CHECK(x.tick_count >= 0 && x.tick_count <= 13);
            }
        }
    }
}

TEST(chart_label, is_escaped_and_cut_by_columns)
{
    CHECK_STRING(label_fit("round-robin", 11, true).shown.text, "round-robin");
    CHECK_STRING(label_fit("round-robin", 8, true).shown.text, "round-r…");
    CHECK_STRING(label_fit("round-robin", 8, false).shown.text, "round...");
    CHECK_STRING(label_fit("round-robin", 0, true).shown.text, "");
    CHECK_STRING(label_fit("負荷分散", 6, true).shown.text, "負荷…");
    CHECK_STRING(label_fit("é\033", 20, false).shown.text, "\\xc3\\xa9\\x1b");
    CHECK_INT(label_fit(NULL, 8, true).width, 0);
}

TEST(chart_label, an_axis_keeps_its_unit)
{
    const struct chart_axis axis = {"time in the system", CHART_SECONDS};
    const struct axis_scale scale = scale_from_zero(axis.unit, 0.5, 5);
    CHECK_STRING(label_axis(&axis, &scale, 13, true).shown.text, "time in… (ms)");
}

TEST(chart_label, marks_are_named_by_kind)
{
    const struct chart_mark marks[] = {{.x = 0, .label = "DOWN 1"},
                                       {.x = 1, .label = "UP 1"},
                                       {.x = 2, .label = "DOWN 2"},
                                       {.x = 3, .label = NULL}};
    const struct chart chart = {.marks = marks, .mark_count = COUNT_OF(marks)};
    CHECK_STRING(label_marks(&chart).shown.text, "4 events: DOWN, UP");
}

TEST(chart_scale, a_logarithmic_axis_runs_between_powers_of_ten)
{
    const struct chart_point points[] = {{0, 0, 0}, {1, 0.01, 0}, {2, 400, 0}};
    const struct chart_series series = {NULL, points, COUNT_OF(points)};
    const struct chart chart = {
        .series = &series, .series_count = 1, .y.unit = CHART_SECONDS, .logarithmic = true};
    const struct axis_scale scale = scale_of_y(&chart, 3);
    CHECK_STRING(scale.unit_name, "s");
    CHECK_INT(scale.tick_count, 4);
    CHECK_STRING(scale_tick_text(&scale, 0).text, "0.001");
    CHECK_STRING(scale_tick_text(&scale, 3).text, "1000");
    CHECK_INT(lround(100 * scale_share(&scale, 1)), 50);
    CHECK_INT(lround(100 * scale_share(&scale, 0)), 0);
}

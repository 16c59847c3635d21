#include "report/chart/chart.h"
#include "unit/check.h"

#include <math.h>
#include <stdio.h>

static const struct style ascii = {.columns = 36, .rows = 12};
static const struct style unicode = {.unicode = true, .columns = 36, .rows = 12};

static void check_picture(const struct chart *chart, const struct style *style,
                          const char *expected)
{
    struct buffer out = {0};
    chart_draw_terminal(chart, style, &out);
    CHECK_TEXT(buffer_text(&out), expected);
    buffer_free(&out);
}

static const struct chart_point rising[] = {{0, 0, 0}, {1, 1, 0}, {2, 2, 0}, {4, 2, 0}};
static const struct chart_point falling[] = {{0, 2, 0}, {1, 1, 0}, {3, 0, 0}, {4, 0, 0}};
static const struct chart_series servers[] = {
    {"a", rising, 4}, {"b", falling, 4}, {"c", rising, 2}, {"d", falling, 4}};

static struct chart load_chart(size_t series_count)
{
    return (struct chart){.title = "Load",
                          .x = {"time", CHART_SECONDS},
                          .y = {"load", CHART_COUNT},
                          .series = servers,
                          .series_count = series_count,
                          .steps = true};
}

static struct chart bar_chart(const struct chart_series *series, const char *const *categories)
{
    return (struct chart){.kind = CHART_BARS,
                          .title = "Bars",
                          .x = {"key", CHART_NUMBER},
                          .y = {"p99", CHART_SECONDS},
                          .series = series,
                          .series_count = 1,
                          .categories = categories};
}

TEST(chart_terminal, lines_that_coincide_both_show)
{
    const struct chart chart = load_chart(2);
    check_picture(&chart, &ascii,
                  "Load\n"
                  "load                       * a  o b\n"
                  "2 +ooooooooo       ****************\n"
                  "  |        |       |\n"
                  "1 +        o*o*o*o*oooooooo\n"
                  "  |        |              |\n"
                  "0 +*********              ooooooooo\n"
                  "  ++-------+-------+------+-------+\n"
                  "   0       1       2      3       4\n"
                  "               time (s)\n");
    check_picture(&chart, &unicode,
                  "Load\n"
                  "load                       * a  o b\n"
                  "2 ┤⠐⠒⠒⠒o⠒⠒⠒⡆       ⡖⠒⠒⠒⠒⠒⠒⠒*⠒⠒⠒⠒⠒⠒⠒\n"
                  "  │        ⡇       ⡇\n"
                  "1 ┤        ⡗⠒⠒⠒o⠒⠒⠒*⠒⠒⠒o⠒⠒⢲\n"
                  "  │        ⡇              ⢸\n"
                  "0 ┤*⠒⠒⠒⠒⠒⠒⠒*              ⠘⠒⠒⠒⠒o⠒⠒⠒\n"
                  "  └┬───────┬───────┬──────┬───────┬\n"
                  "   0       1       2      3       4\n"
                  "               time (s)\n");
}

TEST(chart_terminal, many_step_lines_get_a_strip_each)
{
    const struct chart chart = load_chart(4);
    check_picture(&chart, &unicode,
                  "Load\n"
                  "load\n"
                  "a  2 ┤       ▄▄▄▄▄▄▄███████████████\n"
                  "b  2 ┤████████▄▄▄▄▄▄▄▄▄▄▄▄▄▄\n"
                  "c  2 ┤       ▄\n"
                  "d  2 ┤████████▄▄▄▄▄▄▄▄▄▄▄▄▄▄\n"
                  "     └┬──────┬──────┬──────┬──────┬\n"
                  "      0      1      2      3      4\n"
                  "                time (s)\n");
}

TEST(chart_terminal, marks_without_room_for_a_label_still_show)
{
    const struct chart_mark marks[] = {
        {.x = 1, .label = "DOWN 0"}, {.x = 1.25, .label = "UP 0"}, {.x = 3, .label = "DOWN 1"}};
    struct chart chart = load_chart(1);
    chart.marks = marks;
    chart.mark_count = COUNT_OF(marks);
    check_picture(&chart, &(struct style){.columns = 40, .rows = 13},
                  "Load\n"
                  "load          * a  ^ 3 events: DOWN, UP\n"
                  "         DOWN 0           DOWN 1\n"
                  "2 +         :        ******************\n"
                  "  |         :        |       :\n"
                  "1 +         **********       :\n"
                  "  |         |                :\n"
                  "0 +**********                :\n"
                  "  ++--------^-^------+-------^--------+\n"
                  "   0        1        2       3        4\n"
                  "                 time (s)\n");
}

TEST(chart_terminal, a_sweep_has_markers_intervals_and_gaps)
{
    const struct chart_point points[] = {{1, 1, 0}, {2, 3, 1}, {3, NAN, 0}, {4, 2, 0}};
    const struct chart_series series = {NULL, points, COUNT_OF(points)};
    struct chart chart = bar_chart(&series, NULL);
    chart.kind = CHART_LINES;
    chart.title = "Sweep";
    check_picture(&chart, &ascii,
                  "Sweep\n"
                  "p99 (s)\n"
                  "4 +          |\n"
                  "3 +       ...*\n"
                  "2 +  ......  |                    *\n"
                  "1 +*..\n"
                  "0 +\n"
                  "  ++---------+----------+---------+\n"
                  "   1         2          3         4\n"
                  "                  key\n");
}

TEST(chart_terminal, few_bars_lie_down_beside_their_values)
{
    const struct chart_point points[] = {{0, 0.4, 0.025}, {0, 0.1, 0}, {0, NAN, 0}};
    const char *const names[] = {"random", "負荷", "hash"};
    const struct chart_series series = {NULL, points, COUNT_OF(points)};
    const struct chart chart = bar_chart(&series, names);
    check_picture(&chart, &unicode,
                  "Bars\n"
                  "p99 (ms) by key\n"
                  "random ┤████████████████ 400 ± 25\n"
                  "  負荷 ┤████ 100\n"
                  "  hash ┤ -\n");
}

TEST(chart_terminal, merged_columns_do_not_hide_an_empty_one)
{
    struct chart_point points[60];
    const char *names[COUNT_OF(points)];
    for (size_t i = 0; i < COUNT_OF(points); i++) {
        points[i] = (struct chart_point){.y = i == 5 ? 0 : 2};
        names[i] = "n";
    }
    const struct chart_series series = {NULL, points, COUNT_OF(points)};
    const struct chart chart = bar_chart(&series, names);
    check_picture(&chart, &(struct style){.columns = 50, .rows = 8},
                  "Bars\n"
                  "p99 (s)\n"
                  "2 +##:###########################\n"
                  "1 +##:###########################\n"
                  "0 ++-+-+-+-+-+-+-+-+-+-+-+-+-+-+-\n"
                  "   n n n n n n n n n n n n n n n\n"
                  "key (2 to a bar; : spans lowest to highest)\n");
}

TEST(chart_terminal, a_histogram_spans_its_bins)
{
    const struct chart_point bins[] = {{0.5, 2, 0}, {1.5, 4, 0}, {2.5, 0, 0}, {3.5, 0.01, 0}};
    const struct chart_series series = {NULL, bins, COUNT_OF(bins)};
    const struct chart chart = bar_chart(&series, NULL);
    check_picture(&chart, &unicode,
                  "Bars\n"
                  "p99 (s)\n"
                  "4 ┤        ████████\n"
                  "  │        ████████\n"
                  "  │        ████████\n"
                  "2 ┤████████████████\n"
                  "  │████████████████\n"
                  "  │████████████████        ▁▁▁▁▁▁▁▁\n"
                  "0 └┬───────┬───────┬──────┬───────┬\n"
                  "   0       1       2      3       4\n"
                  "                  key\n");
}

TEST(chart_terminal, an_empty_chart_says_so)
{
    const struct chart chart = load_chart(0);
    check_picture(&chart, &ascii, "Load\n(no data)\n");
}

/* The escape code that colours the first `key` of a picture. */
static struct text colour_of_key(const char *picture, const char *key)
{
    char coloured[8];
    snprintf(coloured, sizeof coloured, "m%s", key);
    const char *end = strstr(picture, coloured);
    const char *start = end;
    while (start && *start != '\033')
        start--;
    return end ? text_between(start, end) : TEXT("");
}

TEST(chart_terminal, no_two_lines_share_a_colour)
{
    static const struct style colourful = {.colour = true, .columns = 80, .rows = 24};
    static const char *const keys[] = {"*", "o", "x"};
    struct buffer out = {0};
    for (uint32_t choice = 0; choice < CHART_HUES * CHART_HUES; choice++) {
        const uint8_t hues[] = {(uint8_t)(choice / CHART_HUES), (uint8_t)(choice % CHART_HUES), 2};
        struct chart chart = load_chart(COUNT_OF(hues));
        struct text colours[COUNT_OF(hues)];
        chart.hues = hues;
        buffer_clear(&out);
        chart_draw_terminal(&chart, &colourful, &out);
        for (size_t i = 0; i < COUNT_OF(keys); i++) {
            colours[i] = colour_of_key(buffer_string(&out), keys[i]);
            CHECK(text_starts_with(colours[i], "\033[3"));
            for (size_t other = 0; other < i; other++)
                CHECK(!text_equal(colours[i], colours[other]));
        }
        if (hues[0] != 2 && hues[1] != 2)
            CHECK_TEXT(colours[2], "\033[35");
    }
    buffer_free(&out);
}

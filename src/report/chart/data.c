#include "report/chart/data.h"

#include <math.h>

enum { FEW_POINTS = 30 };

size_t chart_series_count(const struct chart *chart)
{
    return LESSER(chart->series_count, (size_t)CHART_MAX_SERIES);
}

size_t chart_length(const struct chart *chart)
{
    size_t length = 0;
    for (size_t s = 0; s < chart_series_count(chart); s++)
        length = GREATER(length, chart->series[s].count);
    return length;
}

const struct chart_point *chart_point_at(const struct chart *chart, size_t series, size_t index)
{
    if (index >= chart->series[series].count)
        return NULL;
    const struct chart_point *point = &chart->series[series].points[index];
    return isfinite(point->y) && (chart->kind == CHART_BARS || isfinite(point->x)) ? point : NULL;
}

/* The greatest measure of any point, or -INFINITY without points. */
static double greatest(const struct chart *chart, double (*measure)(const struct chart_point *))
{
    double most = -INFINITY;
    for (size_t s = 0; s < chart_series_count(chart); s++) {
        for (size_t i = 0; i < chart->series[s].count; i++) {
            const struct chart_point *point = chart_point_at(chart, s, i);
            if (point)
                most = fmax(most, measure(point));
        }
    }
    return most;
}

double chart_margin(const struct chart_point *point)
{
    return isfinite(point->margin) && point->margin > 0 ? point->margin : 0;
}

static double top_of(const struct chart_point *point)
{
    return point->y + chart_margin(point);
}

bool chart_is_empty(const struct chart *chart)
{
    return greatest(chart, chart_margin) < 0;
}

double chart_y_peak(const struct chart *chart)
{
    return fmax(greatest(chart, top_of), 0);
}

bool chart_is_sparse(const struct chart *chart)
{
    return chart->kind == CHART_LINES && !chart->steps && chart_length(chart) <= FEW_POINTS;
}

bool chart_has_marker(const struct chart *chart, size_t series, size_t index)
{
    if (!chart_point_at(chart, series, index))
        return false;
    if (chart_is_sparse(chart))
        return true;
    const struct chart_series *line = &chart->series[series];
    if (line->points[0].x == line->points[line->count - 1].x)
        return true;
    return !chart_point_at(chart, series, index + 1) &&
           (index == 0 || !chart_point_at(chart, series, index - 1));
}

size_t chart_mark_count(const struct chart *chart)
{
    return chart->kind == CHART_LINES ? chart->mark_count : 0;
}

static void include(struct range *range, double value)
{
    if (isfinite(value))
        *range = (struct range){fmin(range->low, value), fmax(range->high, value)};
}

struct range chart_y_range(const struct chart *chart, size_t series, size_t first, size_t count)
{
    struct range range = {INFINITY, -INFINITY};
    for (size_t i = first; i < first + count; i++) {
        const struct chart_point *point = chart_point_at(chart, series, i);
        if (point)
            include(&range, point->y);
    }
    return range;
}

struct range chart_x_range(const struct chart *chart)
{
    struct range range = {INFINITY, -INFINITY};
    for (size_t s = 0; s < chart_series_count(chart); s++)
        for (size_t i = 0; i < chart->series[s].count; i++)
            include(&range, chart->series[s].points[i].x);
    for (size_t i = 0; i < chart_mark_count(chart); i++)
        include(&range, chart->marks[i].x);
    if (range.low > range.high)
        return (struct range){0, 0};
    const size_t bins = chart->kind == CHART_BARS ? chart_length(chart) : 0;
    const double half_bin = bins > 1 ? (range.high - range.low) / (double)(bins - 1) / 2 : 0;
    return (struct range){range.low - half_bin, range.high + half_bin};
}

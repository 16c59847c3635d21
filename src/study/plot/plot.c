#include "study/plot/plot.h"

#include "base/escape.h"
#include "base/memory.h"
#include "report/chart/data.h"
#include "study/measure/range_cells.h"
#include "study/plot/credits.h"
#include "study/plot/plot_parts.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    TIME_STEPS = 600,
    MOST_LABELLED_SERVERS = 100,
    BINS = 40,
    SPARE_LABELS = CHART_MAX_SERIES + 4
};

void plot_free(struct plot *plot)
{
    free(plot->points);
    free(plot->ranges);
    free(plot->marks);
    free(plot->bands);
    free(plot->band_labels);
    for (size_t row = 0; row < COUNT_OF(plot->windows); row++)
        windows_free(&plot->windows[row]);
    free(plot->categories);
    free(plot->labels);
    buffer_free(&plot->subtitle);
    loads_free(&plot->loads);
    *plot = (struct plot){0};
}

bool plot_allocate(struct plot *plot, size_t series, size_t length, bool named, struct error *error)
{
    plot->points = memory_new(series * length, sizeof *plot->points);
    plot->labels = memory_new(SPARE_LABELS + (named ? length : 0), sizeof *plot->labels);
    plot->categories = named ? memory_new(length, sizeof *plot->categories) : NULL;
    if (!plot->points || !plot->labels || (named && !plot->categories))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < series; i++)
        plot->series[i] =
            (struct chart_series){.points = plot->points + i * length, .count = length};
    plot->chart.series = plot->series;
    plot->chart.series_count = series;
    plot->chart.categories = plot->categories;
    return true;
}

bool plot_check_lines(size_t lines, const char *advice, struct error *error)
{
    return lines <= CHART_MAX_SERIES ||
           FAIL(error, "that would be %zu lines, and %d can be told apart; %s", lines,
                CHART_MAX_SERIES, advice);
}

const char *plot_label(struct plot *plot, const char *format, ...)
{
    char *text = plot->labels[plot->label_count++];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof *plot->labels, format, arguments);
    va_end(arguments);
    return text;
}

struct shown plot_server_name(const struct core *core, server_id server, const char *prefix)
{
    struct default_name spare;
    if (core_server(core, server).named)
        return show(core_server_name(core, server, &spare));
    struct shown name;
    snprintf(name.text, sizeof name.text, "%s%" PRIu32, prefix, core_number(core, server));
    return name;
}

bool plot_finish_titles(struct plot *plot, const char *title, struct error *error)
{
    plot->chart.title = title;
    plot->chart.subtitle = buffer_string(&plot->subtitle);
    return !plot->subtitle.failed || FAIL_MEMORY(error);
}

/* Tries that time out fail too, but they are worked on for as long as any. */
static bool has_short_tries(const struct core *live, server_id suspect)
{
    double worked = 0;
    double tries = 0;
    if (!core_uses_time(live))
        return true;
    for (server_id server = 0; server < core_servers(live); server++) {
        worked += server == suspect ? 0 : core_server_times(live, server).worked;
        tries += server == suspect ? 0 : (double)core_server(live, server).tries;
    }
    return core_server_times(live, suspect).worked * tries <=
           0.75 * worked * (double)core_server(live, suspect).tries;
}

/* A server that fails fast has next to no load, however many tries it takes. */
static void mention_failing(struct plot *plot, const struct core *live)
{
    server_id worst = 0;
    uint64_t tries = 0;
    for (server_id server = 0; server < core_servers(live); server++) {
        tries += core_server(live, server).tries;
        if (core_server(live, server).failed > core_server(live, worst).failed)
            worst = server;
    }
    const struct server_facts facts = core_server(live, worst);
    plot->hides_tries = facts.failed > facts.tries / 2 &&
                        facts.tries > tries / core_servers(live) && has_short_tries(live, worst);
    if (plot->hides_tries)
        buffer_format(&plot->subtitle,
                      "; server %" PRIu32 " took %.0f%% of the tries and failed most",
                      core_number(live, worst), 100 * (double)facts.tries / (double)tries);
}

static bool entitle(struct plot *plot, const char *title, const struct core *live,
                    const struct replay *scenario, enum credited subject, struct error *error)
{
    const uint32_t servers = core_servers(live);
    buffer_format(&plot->subtitle, "%" PRIu32 " server%s", servers, PLURAL(servers));
    if (!credits_write(&plot->subtitle, live, scenario, subject, error))
        return false;
    mention_failing(plot, live);
    return plot_finish_titles(plot, title, error);
}

/* Makes a series of each of `series` tracks from `first` on. */
static bool start_over_time(struct plot *plot, const struct core *live,
                            const struct replay *scenario, enum track_id first, size_t series,
                            struct error *error)
{
    const struct load_history *loads = &plot->loads;
    if (!loads_record(&plot->loads, live, scenario, TIME_STEPS, error) ||
        !plot_allocate(plot, series, 0, false, error))
        return false;
    const struct incidents *incidents = &loads->incidents;
    const struct track *active = &loads->tracks[TRACK_ACTIVE];
    if (!plot_show_incidents(plot, &incidents, 1, 1, active->points[active->count - 1].x, error))
        return false;
    for (size_t i = 0; i < series; i++) {
        const struct track *track = &loads->tracks[first + i];
        plot->series[i] = (struct chart_series){.points = track->points, .count = track->count};
        plot->means[i] = (struct chart_series){.points = track->means, .count = loads->steps};
    }
    plot->chart.means = plot->means;
    plot->chart.steps = true;
    plot->chart.x = loads->timed ? (struct chart_axis){"time", CHART_SECONDS}
                                 : (struct chart_axis){"commands", CHART_COUNT};
    plot->chart.y = (struct chart_axis){"connections", CHART_COUNT};
    return true;
}

bool plot_load(struct plot *plot, const struct core *live, const struct replay *scenario,
               struct error *error)
{
    static const char *const summaries[] = {"highest", "mean", "lowest"};
    const bool each = core_servers(live) <= CHART_MAX_SERIES;
    const size_t series = each ? core_servers(live) : COUNT_OF(summaries);
    plot->by_server = each;
    if (!start_over_time(plot, live, scenario, each ? TRACK_FIRST_SERVER : TRACK_HIGHEST, series,
                         error))
        return false;
    for (server_id line = 0; line < series; line++)
        plot->series[line].name =
            each ? plot_label(plot, "%s", plot_server_name(live, line, "server ").text)
                 : summaries[line];
    return entitle(plot, each ? "Load of each server" : "Load of the servers that are not down",
                   live, scenario, CREDIT_PERIOD, error);
}

bool plot_active(struct plot *plot, const struct core *live, const struct replay *scenario,
                 struct error *error)
{
    plot_colour_lone_line(plot, live, scenario, NULL);
    return start_over_time(plot, live, scenario, TRACK_ACTIVE, 1, error) &&
           entitle(plot, "Active connections", live, scenario, CREDIT_PERIOD, error);
}

bool plot_servers(struct plot *plot, const struct core *live, const struct replay *scenario,
                  struct error *error)
{
    const bool named = core_servers(live) <= MOST_LABELLED_SERVERS;
    if (!plot_allocate(plot, 1, core_servers(live), named, error))
        return false;
    plot->chart.kind = CHART_BARS;
    plot->chart.x = (struct chart_axis){"server", CHART_COUNT};
    plot->chart.y = (struct chart_axis){"connections", CHART_COUNT};
    for (server_id server = 0; server < core_servers(live); server++) {
        plot->points[server] = (struct chart_point){.x = core_number(live, server),
                                                    .y = core_server(live, server).load};
        if (named)
            plot->categories[server] =
                plot_label(plot, "%s", plot_server_name(live, server, "").text);
    }
    plot_colour_lone_line(plot, live, scenario, NULL);
    return entitle(plot, "Load of each server now", live, scenario, CREDIT_PRESENT, error);
}

/* Spreads each of the histogram's buckets evenly over the bins that it overlaps. */
static void fill_bins(struct chart_point *bins, const struct histogram *times, double width)
{
    for (uint32_t bucket = 0; bucket + 1 < HISTOGRAM_BUCKETS; bucket++) {
        if (times->buckets[bucket] == 0)
            continue;
        const double from = (double)GREATER(histogram_bucket_start(bucket), times->least);
        const double to = (double)LESSER(histogram_bucket_start(bucket + 1), times->most + 1);
        for (uint32_t bin = 0; bin < BINS; bin++) {
            const double overlap = fmin(to, (bin + 1) * width) - fmax(from, bin * width);
            bins[bin].y += fmax(overlap, 0) / (to - from) * (double)times->buckets[bucket] /
                           (double)times->count;
        }
    }
    for (uint32_t bin = 0; bin < BINS; bin++)
        bins[bin].x = (bin + 0.5) * width / (double)SECOND;
}

/* A long tail would squeeze the rest, but is what a logarithmic axis is for. */
micros plot_end_of_times(const struct plot *plot, const struct histogram *times)
{
    const micros p99 = histogram_quantile(times, 0, 990);
    return plot->chart.logarithmic ? times->most : LESSER(times->most, p99 + p99 / 4);
}

static bool draw_times(struct plot *plot, const struct core *drained, const struct replay *scenario,
                       struct error *error)
{
    if (!core_uses_time(drained) || core_tally(drained)->timed->times.count == 0)
        return FAIL(error,
                    "no request has a time yet; give some with durations first, as TRAFFIC does");
    if (!plot_allocate(plot, 1, BINS, false, error) ||
        !credits_write(&plot->subtitle, drained, scenario, CREDIT_TIMED, error))
        return false;
    const struct histogram *times = &core_tally(drained)->timed->times;
    const micros p99 = histogram_quantile(times, 0, 990);
    const micros end = plot_end_of_times(plot, times);
    plot_colour_lone_line(plot, drained, scenario, NULL);
    fill_bins(plot->points, times, (double)GREATER(end + 1, (micros)BINS) / BINS);
    plot->chart.kind = CHART_BARS;
    buffer_format(&plot->subtitle, "%sp50 %s, p99 %s, longest %s",
                  plot->subtitle.length > 0 ? ": " : "",
                  seconds_rounded_text(micros_to_seconds(histogram_quantile(times, 0, 500))).text,
                  seconds_rounded_text(micros_to_seconds(p99)).text,
                  seconds_rounded_text(micros_to_seconds(times->most)).text);
    plot->chart.x = (struct chart_axis){"time", CHART_SECONDS};
    plot->chart.y = (struct chart_axis){"requests", CHART_SHARE};
    return plot_finish_titles(plot, "Time in the system", error);
}

bool plot_times(struct plot *plot, const struct core *live, const struct replay *scenario,
                struct progress *progress, struct error *error)
{
    struct core *copy = core_copy(live, error);
    const bool drawn =
        copy && core_run_out(copy, progress, error) && draw_times(plot, copy, scenario, error);
    core_free(copy);
    return drawn;
}

bool plot_mark_time(struct plot *plot, double seconds, const char *label, struct error *error)
{
    const double end = chart_x_range(&plot->chart).high;
    if (seconds > end && plot->chart.kind == CHART_BARS)
        return FAIL(error, "line=%s is beyond the picture, which ends at %s%s", label,
                    seconds_rounded_text(end).text,
                    plot->chart.logarithmic ? "" : "; scale=log goes on to the longest time");
    plot->marks = memory_new(1, sizeof *plot->marks);
    if (!plot->marks)
        return FAIL_MEMORY(error);
    plot->marks[0] = (struct chart_mark){.x = seconds, .label = label};
    plot->chart.marks = plot->marks;
    plot->chart.mark_count = 1;
    return true;
}

void plot_tabulate(const struct plot *plot, struct table *table)
{
    static const char *const columns[] = {"series", "x", "y", "y_ci"};
    const struct chart *chart = &plot->chart;
    const char *lone_name = plot->lone_name ? plot->lone_name : chart->y.label;
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(table, columns[i], COLUMN_PLAIN);
    if (plot->ranges)
        range_add_named_columns(table, "y");
    for (const struct chart_series *series = chart->series;
         series < chart->series + chart->series_count; series++) {
        for (size_t i = 0; i + plot->closed < series->count; i++) {
            const struct chart_point *point = &series->points[i];
            table_add(table, cell_string(series->name ? series->name : lone_name));
            table_add(table, chart->categories ? cell_string(chart->categories[i])
                                               : cell_number(CELL_REAL, point->x));
            table_add(table, cell_number(CELL_REAL, point->y));
            table_add(table, cell_number(CELL_REAL, point->margin > 0 ? point->margin : NAN));
            if (!plot->ranges)
                continue;
            table_add(table, cell_number(CELL_REAL, plot->ranges[point - plot->points].low));
            table_add(table, cell_number(CELL_REAL, plot->ranges[point - plot->points].high));
        }
    }
}

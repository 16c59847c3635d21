/* Plots with a line for each row of a comparison: figures over time, and distributions. */
#include "base/memory.h"
#include "report/chart/data.h"
#include "study/credits.h"
#include "study/parallel.h"
#include "study/plot_parts.h"

#include <inttypes.h>

enum { CURVE_POINTS = 201 };

/* Figures can share an axis if they are of one measure. */
enum measure { MEASURE_RATE, MEASURE_NUMBER, MEASURE_RATIO, MEASURE_SHARE, MEASURE_TIME };

static const struct {
    const char *words;
    const char *label; /* of an axis that several share */
    enum chart_unit unit;
} measures[] = {
    [MEASURE_RATE] = {"a count a second", "per second", CHART_NUMBER},
    [MEASURE_NUMBER] = {"a number at one time", "number", CHART_COUNT},
    [MEASURE_RATIO] = {"a ratio", "ratio", CHART_NUMBER},
    [MEASURE_SHARE] = {"a share", "share", CHART_SHARE},
    [MEASURE_TIME] = {"a time", "time", CHART_SECONDS},
};

static enum measure measure_of(enum figure_id id)
{
    if (figure_windowed(id) == WINDOWED_COUNT || id == FIGURE_GOODPUT || id == FIGURE_PEAK_RATE)
        return MEASURE_RATE;
    const enum cell_kind kind = figure_table[id].kind;
    return kind == CELL_SECONDS ? MEASURE_TIME
           : kind == CELL_SHARE ? MEASURE_SHARE
           : kind == CELL_INT   ? MEASURE_NUMBER
                                : MEASURE_RATIO;
}

/* The replays of a comparison's rows, or of the scenario alone. */
struct row_jobs {
    struct jobs jobs;
    const struct comparison *comparison; /* or NULL */
    const struct replay *scenario;
    micros width;
    struct windows *windows;
    struct histogram *times;
};

static struct replay replay_of(const struct row_jobs *rows, size_t row, struct variant *variant,
                               struct progress *progress)
{
    struct replay replay = rows->comparison
                               ? comparison_replay(rows->comparison, row, rows->scenario, variant)
                               : *rows->scenario;
    replay.progress = progress;
    return replay;
}

static bool record_windows(struct jobs *jobs, size_t row, struct progress *progress,
                           struct error *error)
{
    const struct row_jobs *rows = CONTAINER_OF(jobs, struct row_jobs, jobs);
    struct variant variant;
    const struct replay replay = replay_of(rows, row, &variant, progress);
    windows_free(&rows->windows[row]);
    return windows_record(&rows->windows[row], &replay, rows->width, error);
}

static bool check_lines(size_t lines, bool of_figures, struct error *error)
{
    return lines <= CHART_MAX_SERIES ||
           FAIL(error, "that would be %zu lines, and %d can be told apart; %sCOMPARE fewer values",
                lines, CHART_MAX_SERIES, of_figures ? "PLOT fewer figures, or " : "");
}

static bool check_figures(const struct figure_list *figures, struct error *error)
{
    const enum figure_id first = figures->ids[0];
    for (size_t i = 0; i < figures->count; i++) {
        const enum figure_id id = figures->ids[i];
        if (figure_windowed(id) == WINDOWED_NOT)
            return FAIL(error, "%s is of a whole run, and has no value in a window; STATS shows it",
                        figure_table[id].name);
        if (measure_of(id) != measure_of(first))
            return FAIL(error,
                        "%s is %s and %s is %s, so they cannot share an axis; PLOT each alone",
                        figure_table[first].name, measures[measure_of(first)].words,
                        figure_table[id].name, measures[measure_of(id)].words);
    }
    return true;
}

static micros end_of(const struct windows *windows)
{
    const struct window *last = &windows->each[windows->count - 1];
    return last->start + last->length;
}

/* A row may run for longer than the live scenario, so its span has to be found first. */
static bool choose_width(struct row_jobs *rows, const struct core *live, struct error *error)
{
    micros span = core_now(live) - core_tally(live)->since;
    double requests = (double)(core_census(live).requests - core_tally(live)->first_serial);
    rows->width = MICROS_MAX;
    if (rows->comparison && !parallel_run(&rows->jobs, rows->scenario->progress, error))
        return false;
    for (size_t row = 0; rows->comparison && row < rows->jobs.count; row++) {
        const struct window *all = &rows->windows[row].each[0];
        span = row == 0 ? all->length : GREATER(span, all->length);
        requests = fmax(row == 0 ? 0 : requests, all->figures.values[FIGURE_REQUESTS]);
    }
    rows->width = windows_usual_width(span, (uint64_t)requests);
    return true;
}

/* Each value holds through its window, so a last point closes the line. A rate is left out of a
 * last window so short that it would be mere noise. */
static size_t fill_line(struct chart_point *points, const struct windows *windows, micros width,
                        enum figure_id id)
{
    size_t count = 0;
    for (; count < windows->count; count++) {
        const struct window *window = &windows->each[count];
        const double seconds = micros_to_seconds(window->length);
        if (count > 0 && measure_of(id) == MEASURE_RATE && window->length < width / 4)
            break;
        points[count] =
            (struct chart_point){.x = micros_to_seconds(window->start),
                                 .y = window->figures.values[id] /
                                      (figure_windowed(id) == WINDOWED_COUNT ? seconds : 1)};
        points[count + 1] =
            (struct chart_point){.x = points[count].x + seconds, .y = points[count].y};
    }
    return count + 1;
}

static bool name_line(struct plot *plot, size_t line, const struct comparison *comparison,
                      size_t row, const char *figure)
{
    struct buffer name = {0};
    buffer_format(&name, "%s%s", figure ? figure : "", figure && comparison ? ": " : "");
    const bool named =
        comparison ? plot_name_row(&name, &comparison->sweep, row, SIZE_MAX) : !name.failed;
    plot->series[line].name = name.length > 0 ? plot_label(plot, "%s", buffer_string(&name)) : NULL;
    buffer_free(&name);
    return named;
}

static void mention_runs(struct plot *plot, const struct comparison *comparison)
{
    if (comparison && comparison->runs > 1)
        buffer_format(&plot->subtitle, "; the first of %" PRIu32 " runs", comparison->runs);
}

static bool entitle_over_time(struct plot *plot, const struct row_jobs *rows,
                              const struct core *live, const struct figure_list *figures,
                              struct error *error)
{
    const enum measure measure = measure_of(figures->ids[0]);
    struct buffer names = {0};
    bool at_end = true;
    for (size_t i = 0; i < figures->count; i++) {
        buffer_format(&names, "%s%s", i > 0 ? ", " : "", figure_table[figures->ids[i]].name);
        at_end = at_end && figure_windowed(figures->ids[i]) == WINDOWED_AT_END;
    }
    plot->chart.x = (struct chart_axis){"time", CHART_SECONDS};
    plot->chart.y = (struct chart_axis){
        figures->count > 1 ? measures[measure].label
                           : plot_label(plot, "%s%s", buffer_string(&names),
                                        measure == MEASURE_RATE ? " (per second)" : ""),
        measures[measure].unit};
    const char *title = plot_label(plot, "%s over time", buffer_string(&names));
    const bool named = !names.failed;
    buffer_free(&names);
    if (!rows->comparison) {
        buffer_format(&plot->subtitle, "%" PRIu32 " server%s", core_servers(live),
                      PLURAL(core_servers(live)));
        if (!credits_write(&plot->subtitle, live, rows->scenario, CREDIT_PERIOD, error))
            return false;
        buffer_add_string(&plot->subtitle, "; ");
    }
    buffer_format(&plot->subtitle, "%swindows of %s", at_end ? "at the end of " : "",
                  micros_text(rows->width).text);
    mention_runs(plot, rows->comparison);
    return (named || FAIL_MEMORY(error)) && plot_finish_titles(plot, title, error);
}

static bool draw_over_time(struct plot *plot, const struct row_jobs *rows, const struct core *live,
                           const struct figure_list *figures, struct error *error)
{
    const struct comparison *comparison = rows->comparison;
    const struct policy *policy = credits_sole_policy(live, rows->scenario);
    const struct incidents *runs[CHART_MAX_SERIES];
    const size_t lines = rows->jobs.count * figures->count;
    size_t length = 0;
    micros end = 0;
    for (size_t row = 0; row < rows->jobs.count; row++) {
        runs[row] = &plot->windows[row].incidents;
        length = GREATER(length, plot->windows[row].count + 1);
        end = GREATER(end, end_of(&plot->windows[row]));
    }
    if (end == plot->windows[0].each[0].start)
        return FAIL(error, "no time has passed yet; WAIT, or give some TRAFFIC first");
    if (!plot_allocate(plot, lines, length, false, error))
        return false;
    for (size_t line = 0; line < lines; line++) {
        const size_t row = line / figures->count;
        const enum figure_id id = figures->ids[line % figures->count];
        plot->series[line].count =
            fill_line(plot->points + line * length, &plot->windows[row], rows->width, id);
        plot->hues[line] = comparison             ? plot_hue_of_row(&comparison->sweep, row, row)
                           : lines == 1 && policy ? plot_hue_of(policy)
                                                  : (uint8_t)line;
        if (!name_line(plot, line, comparison, row,
                       figures->count > 1 ? figure_table[id].name : NULL))
            return FAIL_MEMORY(error);
    }
    plot->chart.hues = plot->hues;
    plot->chart.steps = plot->closed = true;
    plot->chart.apart = lines > 2 && rows->jobs.count > 1 && !plot->chart.logarithmic &&
                        chart_hides_a_line(&plot->chart);
    plot->lone_name = figure_table[figures->ids[0]].name;
    return plot_show_incidents(plot, runs, rows->jobs.count, figures->count, micros_to_seconds(end),
                               error) &&
           entitle_over_time(plot, rows, live, figures, error);
}

bool plot_over_time(struct plot *plot, const struct core *live, const struct replay *scenario,
                    const struct comparison *comparison, const struct figure_list *figures,
                    micros width, struct error *error)
{
    struct row_jobs rows = {
        .jobs = {comparison ? sweep_rows(&comparison->sweep) : 1, record_windows},
        .comparison = comparison,
        .scenario = scenario,
        .width = width,
        .windows = plot->windows};
    if (!check_figures(figures, error) ||
        !check_lines(rows.jobs.count * figures->count, figures->count > 1, error))
        return false;
    if (width > 0 && !comparison &&
        !windows_check(core_now(live) - core_tally(live)->since, width, core_servers(live), error))
        return false;
    return (width > 0 || choose_width(&rows, live, error)) &&
           parallel_run(&rows.jobs, scenario->progress, error) &&
           draw_over_time(plot, &rows, live, figures, error);
}

static bool record_times(struct jobs *jobs, size_t row, struct progress *progress,
                         struct error *error)
{
    const struct row_jobs *rows = CONTAINER_OF(jobs, struct row_jobs, jobs);
    struct variant variant;
    struct simulation simulation;
    const struct replay replay = replay_of(rows, row, &variant, progress);
    if (!replay_run(&replay, &simulation, error))
        return false;
    const bool timed = core_uses_time(simulation.core);
    const bool ran = !timed || core_run_out(simulation.core, progress, error);
    if (ran && timed)
        rows->times[row] = core_tally(simulation.core)->timed->times;
    simulation_free(&simulation);
    return ran;
}

/* A bucket's times are taken to be spread evenly over it. */
static double share_longer(const struct histogram *times, double time)
{
    double longer = 0;
    for (uint32_t bucket = 0; bucket + 1 < HISTOGRAM_BUCKETS; bucket++) {
        if (times->buckets[bucket] == 0)
            continue;
        const double from = (double)GREATER(histogram_bucket_start(bucket), times->least);
        const double to = (double)LESSER(histogram_bucket_start(bucket + 1) - 1, times->most);
        longer += (double)times->buckets[bucket] * (time < from  ? 1
                                                    : time >= to ? 0
                                                                 : (to - time) / (to - from));
    }
    return times->count > 0 ? longer / (double)times->count : NAN;
}

static bool draw_distributions(struct plot *plot, const struct row_jobs *rows, struct error *error)
{
    const bool whole_tail = plot->chart.logarithmic;
    const size_t lines = rows->jobs.count;
    micros end = -1;
    for (const struct histogram *times = rows->times; times < rows->times + lines; times++) {
        if (times->count == 0)
            continue;
        const micros p99 = histogram_quantile(times, 0, 990);
        end = GREATER(end, whole_tail ? times->most : LESSER(times->most, p99 + p99 / 4));
    }
    if (end < 0)
        return FAIL(error, "no request has a time in any row; give some with durations, as TRAFFIC "
                           "does, and COMPARE again");
    if (!plot_allocate(plot, lines, CURVE_POINTS, false, error))
        return false;
    for (size_t row = 0; row < lines; row++) {
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            const double time = (double)GREATER(end, 1) * (double)i / (CURVE_POINTS - 1);
            const double share = share_longer(&rows->times[row], time);
            plot->points[row * CURVE_POINTS + i] = (struct chart_point){
                .x = time / (double)SECOND, .y = whole_tail && share == 0 ? NAN : share};
        }
        plot->hues[row] = plot_hue_of_row(&rows->comparison->sweep, row, row);
        if (!name_line(plot, row, rows->comparison, row, NULL))
            return FAIL_MEMORY(error);
    }
    plot->chart.hues = plot->hues;
    plot->chart.x = (struct chart_axis){"time", CHART_SECONDS};
    plot->chart.y = (struct chart_axis){"share that took longer", CHART_SHARE};
    buffer_add_string(&plot->subtitle, "of the requests that succeeded");
    mention_runs(plot, rows->comparison);
    return plot_finish_titles(plot, "Time in the system", error);
}

bool plot_times_over_rows(struct plot *plot, const struct replay *scenario,
                          const struct comparison *comparison, struct error *error)
{
    struct row_jobs rows = {.jobs = {sweep_rows(&comparison->sweep), record_times},
                            .comparison = comparison,
                            .scenario = scenario};
    if (!check_lines(rows.jobs.count, false, error))
        return false;
    rows.times = memory_new(rows.jobs.count, sizeof *rows.times);
    const bool drawn = (rows.times || FAIL_MEMORY(error)) &&
                       parallel_run(&rows.jobs, scenario->progress, error) &&
                       draw_distributions(plot, &rows, error);
    free(rows.times);
    return drawn;
}

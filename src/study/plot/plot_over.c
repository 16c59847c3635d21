/* Plots with a line for each row of a comparison: figures over time, and distributions. */
#include "base/memory.h"
#include "base/parallel.h"
#include "report/chart/data.h"
#include "study/plot/credits.h"
#include "study/plot/plot_parts.h"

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
    if (kind == CELL_SECONDS)
        return MEASURE_TIME;
    if (kind == CELL_SHARE)
        return MEASURE_SHARE;
    return kind == CELL_INT ? MEASURE_NUMBER : MEASURE_RATIO;
}

/* The replays of a comparison's rows, or of the scenario alone. */
struct row_jobs {
    struct jobs jobs;
    const struct comparison *comparison; /* or NULL */
    size_t row_of[CHART_MAX_SERIES];     /* by job */
    const struct replay *scenario;
    const struct class_figures *listed;
    micros width;
    struct windows *windows;
    struct histogram *times;
};

/* Makes a job of each row that has not halted, for `lines_each` lines. */
static bool choose_rows(struct row_jobs *rows, size_t lines_each, struct error *error)
{
    const struct comparison *comparison = rows->comparison;
    rows->jobs.count = comparison ? 0 : 1;
    for (size_t row = 0; comparison && row < sweep_rows(&comparison->sweep); row++) {
        if (comparison->rows[row].error)
            continue;
        if (rows->jobs.count < COUNT_OF(rows->row_of))
            rows->row_of[rows->jobs.count] = row;
        rows->jobs.count++;
    }

    return plot_check_lines(rows->jobs.count * lines_each,
                            lines_each > 1 ? "PLOT fewer figures, or COMPARE fewer values"
                                           : "COMPARE fewer values",
                            error);
}

static struct replay replay_of(const struct row_jobs *rows, size_t job, struct variant *variant,
                               struct progress *progress)
{
    struct replay replay = rows->comparison ? comparison_replay(rows->comparison, rows->row_of[job],
                                                                rows->scenario, variant)
                                            : *rows->scenario;
    replay.progress = progress;
    return replay;
}

static bool record_windows(struct jobs *jobs, size_t job, struct progress *progress,
                           struct error *error)
{
    const struct row_jobs *rows = CONTAINER_OF(jobs, struct row_jobs, jobs);
    struct variant variant;
    const struct replay replay = replay_of(rows, job, &variant, progress);
    windows_free(&rows->windows[job]);
    return windows_record(&rows->windows[job], &replay, rows->listed, rows->width, error);
}

static enum figure_id base_at(const struct figure_list *figures, size_t index)
{
    return figure_base(&figures->listed, figures->ids[index]);
}

static const char *name_at(const struct figure_list *figures, size_t index)
{
    return figure_name(&figures->listed, figures->ids[index]);
}

static bool check_figures(const struct figure_list *figures, struct error *error)
{
    const enum measure first = measure_of(base_at(figures, 0));
    for (size_t i = 0; i < figures->count; i++) {
        const enum measure measure = measure_of(base_at(figures, i));
        if (figure_windowed(base_at(figures, i)) == WINDOWED_NOT)
            return FAIL(error, "%s is of a whole run, and has no value in a window; STATS shows it",
                        name_at(figures, i));
        if (measure != first)
            return FAIL(error,
                        "%s is %s and %s is %s, so they cannot share an axis; PLOT each alone",
                        name_at(figures, 0), measures[first].words, name_at(figures, i),
                        measures[measure].words);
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
    if (!rows->comparison) {
        rows->width =
            windows_usual_width(core_now(live) - core_tally(live)->since,
                                core_census(live).requests - core_tally(live)->first_serial);
        return true;
    }
    micros span = 0;
    double requests = 0;
    rows->width = MICROS_MAX;
    if (!parallel_run(&rows->jobs, rows->scenario->progress, error))
        return false;
    for (size_t job = 0; job < rows->jobs.count; job++) {
        const struct window *all = &rows->windows[job].each[0];
        span = GREATER(span, all->length);
        requests = fmax(requests, all->figures.values[FIGURE_REQUESTS]);
    }
    rows->width = windows_usual_width(span, (uint64_t)requests);
    return true;
}

/* Each value holds through its window, so a last point closes the line. A rate is left out of a
 * last window so short that it would be mere noise. */
static size_t fill_line(struct chart_point *points, const struct windows *windows, micros width,
                        const struct figure_list *figures, size_t index)
{
    const enum figure_id id = base_at(figures, index);
    size_t count = 0;
    for (; count < windows->count; count++) {
        const struct window *window = &windows->each[count];
        const double seconds = micros_to_seconds(window->length);
        if (count > 0 && measure_of(id) == MEASURE_RATE && window->length < width / 4)
            break;
        points[count] =
            (struct chart_point){.x = micros_to_seconds(window->start),
                                 .y = window->figures.values[figures->ids[index]] /
                                      (figure_windowed(id) == WINDOWED_COUNT ? seconds : 1)};
        points[count + 1] =
            (struct chart_point){.x = points[count].x + seconds, .y = points[count].y};
    }
    return count + 1;
}

/* Names and colours one of a job's lines; `figure` is NULL if it is the only one. */
static bool dress_line(struct plot *plot, size_t line, const struct row_jobs *rows, size_t job,
                       const char *figure)
{
    if (!rows->comparison) {
        plot->series[line].name = figure;
        plot->hues[line] = (uint8_t)line;
        return true;
    }
    const struct sweep *sweep = &rows->comparison->sweep;
    plot->hues[line] = plot_hue_of_row(sweep, rows->row_of[job], job);
    return plot_name_line(plot, line, figure, sweep, rows->row_of[job], SIZE_MAX);
}

static void mention_comparison(struct plot *plot, const struct comparison *comparison)
{
    if (!comparison)
        return;
    if (comparison->runs > 1)
        buffer_format(&plot->subtitle, "; the first of %" PRIu32 " runs", comparison->runs);
    plot_mention_halted(plot, comparison);
}

static bool entitle_over_time(struct plot *plot, const struct row_jobs *rows,
                              const struct core *live, const struct figure_list *figures,
                              struct error *error)
{
    const enum measure measure = measure_of(base_at(figures, 0));
    struct buffer names = {0};
    /* Its rate is a count within one second. */
    const bool whole = figures->count == 1 && figures->ids[0] == FIGURE_PEAK_RATE;
    bool at_end = true;
    for (size_t i = 0; i < figures->count; i++) {
        buffer_format(&names, "%s%s", i > 0 ? ", " : "", name_at(figures, i));
        at_end = at_end && figure_windowed(base_at(figures, i)) == WINDOWED_AT_END;
    }
    plot->chart.x = (struct chart_axis){"time", CHART_SECONDS};
    plot->chart.y = (struct chart_axis){
        figures->count > 1 ? measures[measure].label
                           : plot_label(plot, "%s%s", buffer_string(&names),
                                        measure == MEASURE_RATE ? " (per second)" : ""),
        whole ? CHART_COUNT : measures[measure].unit};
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
    mention_comparison(plot, rows->comparison);
    return (named || FAIL_MEMORY(error)) && plot_finish_titles(plot, title, error);
}

static bool draw_over_time(struct plot *plot, const struct row_jobs *rows, const struct core *live,
                           const struct figure_list *figures, struct error *error)
{
    const struct incidents *runs[CHART_MAX_SERIES];
    const size_t lines = rows->jobs.count * figures->count;
    size_t length = 0;
    micros end = 0;
    for (size_t job = 0; job < rows->jobs.count; job++) {
        runs[job] = &plot->windows[job].incidents;
        length = GREATER(length, plot->windows[job].count + 1);
        end = GREATER(end, end_of(&plot->windows[job]));
    }
    if (end == plot->windows[0].each[0].start)
        return FAIL(error, "no time has passed yet; WAIT, or give some TRAFFIC first");
    if (!plot_allocate(plot, lines, length, false, error))
        return false;
    for (size_t line = 0; line < lines; line++) {
        const size_t job = line / figures->count;
        const size_t index = line % figures->count;
        plot->series[line].count = fill_line(plot->points + line * length, &plot->windows[job],
                                             rows->width, figures, index);
        if (!dress_line(plot, line, rows, job, figures->count > 1 ? name_at(figures, index) : NULL))
            return FAIL_MEMORY(error);
    }
    plot_colour_lone_line(plot, live, rows->scenario, rows->comparison);
    plot->chart.hues = plot->hues;
    plot->chart.steps = plot->closed = true;
    plot->chart.apart = lines > 2 && rows->jobs.count > 1 && !plot->chart.logarithmic &&
                        chart_hides_a_line(&plot->chart, HIDDEN_PARTLY);
    plot->lone_name = name_at(figures, 0);
    return plot_show_incidents(plot, runs, rows->jobs.count, figures->count, micros_to_seconds(end),
                               error) &&
           entitle_over_time(plot, rows, live, figures, error);
}

bool plot_over_time(struct plot *plot, const struct core *live, const struct replay *scenario,
                    const struct comparison *comparison, const struct figure_list *figures,
                    micros width, struct error *error)
{
    struct row_jobs rows = {.jobs.run = record_windows,
                            .comparison = comparison,
                            .scenario = scenario,
                            .listed = &figures->listed,
                            .width = width,
                            .windows = plot->windows};
    if (!check_figures(figures, error) || !choose_rows(&rows, figures->count, error))
        return false;
    if (width > 0 && !comparison &&
        !windows_check(core_now(live) - core_tally(live)->since, width, core_servers(live), error))
        return false;
    return (width > 0 || choose_width(&rows, live, error)) &&
           parallel_run(&rows.jobs, scenario->progress, error) &&
           draw_over_time(plot, &rows, live, figures, error);
}

static bool record_times(struct jobs *jobs, size_t job, struct progress *progress,
                         struct error *error)
{
    const struct row_jobs *rows = CONTAINER_OF(jobs, struct row_jobs, jobs);
    struct variant variant;
    struct simulation simulation;
    const struct replay replay = replay_of(rows, job, &variant, progress);
    if (!replay_run(&replay, &simulation, error))
        return false;
    const bool timed = core_uses_time(simulation.core);
    const bool ran = !timed || core_run_out(simulation.core, progress, error);
    if (ran && timed)
        rows->times[job] = core_tally(simulation.core)->timed->times;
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
        if (time < to)
            longer +=
                (double)times->buckets[bucket] * (time < from ? 1 : (to - time) / (to - from));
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
        const micros own = plot_end_of_times(plot, times);
        end = GREATER(end, own);
    }
    if (end < 0)
        return FAIL(error, "no request has a time in any row; give some with durations, as TRAFFIC "
                           "does, and COMPARE again");
    if (!plot_allocate(plot, lines, CURVE_POINTS, false, error))
        return false;
    for (size_t job = 0; job < lines; job++) {
        for (size_t i = 0; i < CURVE_POINTS; i++) {
            const double time = (double)GREATER(end, 1) * (double)i / (CURVE_POINTS - 1);
            const double share = share_longer(&rows->times[job], time);
            plot->points[job * CURVE_POINTS + i] = (struct chart_point){
                .x = time / (double)SECOND, .y = whole_tail && share == 0 ? NAN : share};
        }
        if (!dress_line(plot, job, rows, job, NULL))
            return FAIL_MEMORY(error);
    }
    plot->chart.hues = plot->hues;
    plot->chart.x = (struct chart_axis){"time", CHART_SECONDS};
    plot->chart.y = (struct chart_axis){"share that took longer", CHART_SHARE};
    buffer_add_string(&plot->subtitle, "of the requests that succeeded");
    mention_comparison(plot, rows->comparison);
    return plot_finish_titles(plot, "Time in the system", error);
}

bool plot_times_over_rows(struct plot *plot, const struct replay *scenario,
                          const struct comparison *comparison, struct error *error)
{
    struct row_jobs rows = {
        .jobs.run = record_times, .comparison = comparison, .scenario = scenario};
    if (!choose_rows(&rows, 1, error))
        return false;
    rows.times = memory_new(rows.jobs.count, sizeof *rows.times);
    const bool drawn = (rows.times || FAIL_MEMORY(error)) &&
                       parallel_run(&rows.jobs, scenario->progress, error) &&
                       draw_distributions(plot, &rows, error);
    free(rows.times);
    return drawn;
}

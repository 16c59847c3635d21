#include "study/plot/plot_log.h"

#include "base/histogram.h"
#include "base/memory.h"
#include "study/measure/windows.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_CELLS = 5000000, MEASURES = GRID_TIME + 1 };

_Static_assert((int)SIDE_COUNT == (int)GRID_SIDES &&
                   MEASURES * (LOG_PLOT_MOST_DRAWN + 1) <= GRID_MAX_ROWS,
               "the grid has room");

/* The samples of one side that are in the period. */
struct stretch {
    struct sample *first;
    struct sample *end;
};

struct candidate {
    uint32_t server;
    uint64_t requests[SIDE_COUNT];
    uint64_t failed; /* on either side */
    uint64_t slow;   /* in the log, beyond the p99 of all */
};

static struct stretch stretch_of(const struct log_samples *samples, enum side side, micros since,
                                 micros until)
{
    struct stretch stretch = {samples->of[side], samples->of[side]};
    for (size_t i = 0; i < samples->count[side]; i++) {
        stretch.first += samples->of[side][i].start < since;
        stretch.end += samples->of[side][i].start < until;
    }
    return stretch;
}

static void weigh(struct candidate *candidates, const struct stretch *stretches,
                  struct histogram *times)
{
    for (const struct sample *sample = stretches[SIDE_LOG].first; sample != stretches[SIDE_LOG].end;
         sample++)
        if (sample->time >= 0)
            histogram_add(times, sample->time);
    const micros p99 = times->count > 0 ? histogram_quantile(times, 0, 990) : 0;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (const struct sample *sample = stretches[side].first; sample != stretches[side].end;
             sample++) {
            struct candidate *candidate = &candidates[sample->server];
            candidate->server = sample->server;
            candidate->requests[side]++;
            candidate->failed += sample->failed;
            candidate->slow += side == SIDE_LOG && sample->time > p99;
        }
    }
}

/* One slow request in a hundred is to be expected, and so is no trouble. Of the servers without
 * trouble, those that are in the log come first. */
static uint64_t trouble_of(const struct candidate *candidate)
{
    const uint64_t logged = candidate->requests[SIDE_LOG];
    return candidate->failed + candidate->slow - LESSER(candidate->slow, logged / 100) +
           (logged > 0);
}

static int compare_servers(const void *left, const void *right)
{
    const uint32_t a = ((const struct candidate *)left)->server;
    const uint32_t b = ((const struct candidate *)right)->server;
    return (a > b) - (a < b);
}

static int compare_troubles(const void *left, const void *right)
{
    const uint64_t a = trouble_of(left);
    const uint64_t b = trouble_of(right);
    return a != b ? (a < b) - (a > b) : compare_servers(left, right);
}

/* A log that names no servers has only the whole. */
static bool choose_lanes(struct log_plot *plot, const struct stretch *stretches, bool is_picture)
{
    const uint32_t known = plot->samples.servers.count + 1;
    struct candidate *candidates = memory_new(known, sizeof *candidates);
    struct histogram *times = memory_new(1, sizeof *times);
    plot->server_of = memory_new(known + 1, sizeof *plot->server_of);
    const bool has_room = candidates && times && plot->server_of;
    if (has_room && plot->samples.held->trace.servers.count > 0) {
        weigh(candidates, stretches, times);
        for (uint32_t server = 0; server < known; server++) {
            const uint64_t *requests = candidates[server].requests;
            if (requests[SIDE_LOG] > 0 || requests[SIDE_SIMULATION] > 0)
                candidates[plot->servers++] = candidates[server];
        }
        plot->lanes =
            is_picture ? LESSER(plot->servers, (uint32_t)LOG_PLOT_MOST_DRAWN) : plot->servers;
        qsort(candidates, plot->servers, sizeof *candidates, compare_troubles);
        qsort(candidates, plot->lanes, sizeof *candidates, compare_servers);
        for (uint32_t i = 0; i < plot->lanes; i++)
            plot->server_of[i + 1] = candidates[i].server;
    }
    plot->lanes++;
    free(candidates);
    free(times);
    return has_room;
}

static struct log_cell *cells_of(const struct log_plot *plot, enum side side, size_t window)
{
    return &plot->cells[(side * plot->grid.windows + window) * plot->lanes];
}

/* The longest first. */
static int compare_times(const void *left, const void *right)
{
    const micros a = ((const struct sample *)left)->time;
    const micros b = ((const struct sample *)right)->time;
    return (a < b) - (a > b);
}

static void count_sample(struct log_cell *cell, uint64_t *successes, const struct sample *sample)
{
    cell->requests++;
    cell->failed += sample->failed;
    *successes += sample->time >= 0;
}

/* Successes come here longest first. The p99 is the one after the `above` longest. */
static void seek_p99(struct log_cell *cell, uint64_t *above, const struct sample *sample)
{
    if (*above > 0)
        (*above)--;
    else if (isnan(cell->p99))
        cell->p99 = micros_to_seconds(sample->time);
}

/* Each sample counts in lane 0, and in its server's lane. `lane_of` is by server, with 0 for one
 * that has no lane; `ranks` has room for each lane. */
static void sum_up(const struct log_plot *plot, struct log_cell *cells, struct stretch window,
                   const uint32_t *lane_of, uint64_t *ranks)
{
    memset(ranks, 0, plot->lanes * sizeof *ranks);
    for (const struct sample *sample = window.first; sample != window.end; sample++) {
        const uint32_t lane = lane_of[sample->server];
        count_sample(&cells[0], &ranks[0], sample);
        if (lane > 0)
            count_sample(&cells[lane], &ranks[lane], sample);
    }
    for (uint32_t lane = 0; lane < plot->lanes; lane++) {
        cells[lane].p99 = NAN;
        ranks[lane] /= 100;
    }
    if (window.first != window.end)
        qsort(window.first, (size_t)(window.end - window.first), sizeof *window.first,
              compare_times);
    for (const struct sample *sample = window.first; sample != window.end && sample->time >= 0;
         sample++) {
        const uint32_t lane = lane_of[sample->server];
        seek_p99(&cells[0], &ranks[0], sample);
        if (lane > 0)
            seek_p99(&cells[lane], &ranks[lane], sample);
    }
}

static bool fill_cells(struct log_plot *plot, const struct stretch *stretches,
                       struct progress *progress, struct error *error)
{
    const struct grid *grid = &plot->grid;
    uint32_t *lane_of = memory_new(plot->samples.servers.count + 1, sizeof *lane_of);
    uint64_t *ranks = memory_new(plot->lanes, sizeof *ranks);
    plot->cells = memory_new(SIDE_COUNT * grid->windows * plot->lanes, sizeof *plot->cells);
    bool filled = (lane_of && ranks && plot->cells) || FAIL_MEMORY(error);
    for (uint32_t lane = 1; filled && lane < plot->lanes; lane++)
        lane_of[plot->server_of[lane]] = lane;
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct stretch window = {stretches[side].first, stretches[side].first};
        for (size_t i = 0; filled && i < grid->windows; i++) {
            window.first = window.end;
            while (window.end != stretches[side].end &&
                   (i + 1 == grid->windows ||
                    (size_t)((window.end->start - plot->since) / grid->width) <= i))
                window.end++;
            sum_up(plot, cells_of(plot, side, i), window, lane_of, ranks);
            filled = progress_report(progress, -1, error);
        }
    }
    free(lane_of);
    free(ranks);
    return filled;
}

bool log_plot_measure(struct log_plot *plot, micros since, micros until, micros width,
                      bool is_picture, struct progress *progress, struct error *error)
{
    const struct trace *trace = &plot->samples.held->trace;
    const micros last = trace->requests[trace->count - 1].start;
    struct grid *grid = &plot->grid;
    const struct stretch stretches[] = {stretch_of(&plot->samples, SIDE_LOG, since, until),
                                        stretch_of(&plot->samples, SIDE_SIMULATION, since, until)};
    if (stretches[SIDE_LOG].first == stretches[SIDE_LOG].end)
        return FAIL(error, "the log has no request in that time; its last comes %s after its first",
                    micros_text(last).text);
    plot->since = since;
    grid->span = GREATER(LESSER(until, last) - since, 1);
    grid->width = width > 0
                      ? width
                      : windows_usual_width(grid->span, (uint64_t)(stretches[SIDE_LOG].end -
                                                                   stretches[SIDE_LOG].first));
    if (!windows_check(grid->span, grid->width, 1, error))
        return false;
    grid->windows = (size_t)((grid->span - 1) / grid->width + 1);
    if (!choose_lanes(plot, stretches, is_picture))
        return FAIL_MEMORY(error);
    if (grid->windows * plot->lanes > MOST_CELLS)
        return FAIL(error,
                    "that makes more than the limit of %d rows; use a longer window=", MOST_CELLS);
    return fill_cells(plot, stretches, progress, error);
}

static micros length_of(const struct grid *grid, size_t window)
{
    return LESSER(grid->width, grid->span - (micros)window * grid->width);
}

/* What the log's own clock showed so long after the first request; empty if it has none. */
static struct numeral clock_text(const struct trace_clock *clock, micros after, bool with_fraction)
{
    struct numeral text = {""};
    struct tm parts;
    const micros time = clock->first + after;
    const micros fraction = (time % SECOND + SECOND) % SECOND;
    const time_t seconds = (time_t)((time - fraction) / SECOND);
    if (clock->kind == CLOCK_NONE || !gmtime_r(&seconds, &parts))
        return text;
    const size_t length = clock->kind == CLOCK_DATED
                              ? strftime(text.text, sizeof text.text, "%Y-%m-%d %H:%M:%S", &parts)
                              : strftime(text.text, sizeof text.text, "%H:%M:%S", &parts);
    if (with_fraction)
        snprintf(text.text + length, sizeof text.text - length, ".%03d",
                 (int)(fraction / MILLISECOND));
    return text;
}

static struct text lane_name(const struct log_plot *plot, uint32_t lane)
{
    const uint32_t server = plot->server_of[lane];
    return server < plot->samples.servers.count ? name_set_get(&plot->samples.servers, server)
                                                : TEXT("no server");
}

/* A last window that is very short would give a rate that is mere noise. */
static double value_of(const struct log_plot *plot, enum grid_measure measure, enum side side,
                       size_t window, uint32_t lane)
{
    const struct log_cell *cell = &cells_of(plot, side, window)[lane];
    const micros length = length_of(&plot->grid, window);
    if (measure == GRID_TIME)
        return cell->p99;
    return (double)(measure == GRID_RATE ? cell->requests : cell->failed) /
           micros_to_seconds(window > 0 ? GREATER(length, plot->grid.width / 2) : length);
}

/* A server without failures needs no row to say so. */
static void add_row(struct log_plot *plot, enum grid_measure measure, uint32_t lane)
{
    static const char *const wholes[] = {
        [GRID_RATE] = "requests", [GRID_BAD_RATE] = "failures", [GRID_TIME] = "p99"};
    struct grid *grid = &plot->grid;
    double *values = &plot->values[grid->row_count * SIDE_COUNT * grid->windows];
    bool has_any = false;
    for (size_t i = 0; i < SIDE_COUNT * grid->windows; i++) {
        values[i] =
            value_of(plot, measure, (enum side)(i / grid->windows), i % grid->windows, lane);
        has_any = has_any || values[i] > 0;
    }
    if (has_any || lane == 0)
        grid->rows[grid->row_count++] =
            (struct grid_row){lane > 0 ? plot->names[lane].text : wholes[measure],
                              measure,
                              lane > 0,
                              {values, values + grid->windows}};
}

static void write_subtitle(struct log_plot *plot)
{
    const struct trace_clock *clock = &plot->samples.held->trace.clock;
    struct buffer *out = &plot->subtitle;
    if (clock->kind != CLOCK_NONE)
        buffer_format(out, "from %s; ", clock_text(clock, plot->since, false).text);
    buffer_format(out, "windows of %s", micros_text(plot->grid.width).text);
    if (plot->servers >= plot->lanes)
        buffer_format(out, "; the worst %" PRIu32 " of %" PRIu32 " servers", plot->lanes - 1,
                      plot->servers);
    if (plot->samples.pace != 1)
        buffer_format(out, "; simulated %s times as fast", real_text(plot->samples.pace).text);
}

bool log_plot_draw(struct log_plot *plot, struct error *error)
{
    const struct trace_clock *clock = &plot->samples.held->trace.clock;
    struct grid *grid = &plot->grid;
    plot->values =
        memory_new((size_t)GRID_MAX_ROWS * SIDE_COUNT * grid->windows, sizeof *plot->values);
    if (!plot->values)
        return FAIL_MEMORY(error);
    for (uint32_t lane = 1; lane < plot->lanes; lane++)
        plot->names[lane] = show(lane_name(plot, lane));
    for (enum grid_measure measure = 0; measure <= GRID_TIME; measure++)
        for (uint32_t lane = 0; lane < plot->lanes; lane++)
            add_row(plot, measure, lane);
    grid->sides[SIDE_LOG] = "log";
    grid->sides[SIDE_SIMULATION] = "simulation";
    grid->is_clock = clock->kind != CLOCK_NONE;
    grid->origin = plot->since + (grid->is_clock ? clock->first % (24 * HOUR) : 0);
    write_subtitle(plot);
    plot->chart = (struct chart){.title = "The log and its simulation",
                                 .subtitle = buffer_string(&plot->subtitle),
                                 .kind = CHART_GRID,
                                 .grid = grid};
    return !plot->subtitle.failed || FAIL_MEMORY(error);
}

void log_plot_tabulate(const struct log_plot *plot, struct table *table)
{
    static const char *const columns[] = {"start",
                                          "length",
                                          "clock",
                                          "server",
                                          "requests",
                                          "failed",
                                          "p99",
                                          "simulated_requests",
                                          "simulated_failed",
                                          "simulated_p99"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(table, columns[i], COLUMN_PLAIN);
    for (size_t window = 0; window < plot->grid.windows; window++) {
        const micros start = plot->since + (micros)window * plot->grid.width;
        const struct numeral clock = clock_text(&plot->samples.held->trace.clock, start, true);
        for (uint32_t lane = 0; lane < plot->lanes; lane++) {
            table_add(table, cell_time(start));
            table_add(table, cell_time(length_of(&plot->grid, window)));
            table_add(table, clock.text[0] ? cell_string(clock.text) : cell_null(""));
            table_add(table, lane > 0 ? cell_text(lane_name(plot, lane)) : cell_null(""));
            for (enum side side = 0; side < SIDE_COUNT; side++) {
                const struct log_cell *cell = &cells_of(plot, side, window)[lane];
                table_add(table, cell_count(cell->requests));
                table_add(table, cell_count(cell->failed));
                table_add(table, cell_number(CELL_SECONDS, cell->p99));
            }
        }
    }
}

void log_plot_free(struct log_plot *plot)
{
    log_samples_free(&plot->samples);
    free(plot->server_of);
    free(plot->cells);
    free(plot->values);
    buffer_free(&plot->subtitle);
}

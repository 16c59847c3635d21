/* PLOT. */

#include "study/plot/plot.h"

#include "base/memory.h"
#include "shell/commands/look/plot_log.h"
#include "shell/commands/look/plot_order.h"
#include "shell/commands/search/last_comparison.h"
#include "shell/telling.h"
#include "study/plot/plot_ring.h"
#include "study/plot/timeline.h"

#include <inttypes.h>
#include <stdio.h>

/* Whether a picture is wanted, and not its points. An SVG file counts as text. */
static bool is_picture(const struct shell *shell)
{
    return shell_shows_text(shell);
}

static bool make_figures(struct shell *shell, struct plot_order *order, struct plot *plot,
                         struct error *error)
{
    struct replay scenario;
    struct error unrecorded;
    enum figure_id id = order->figures.ids[0];
    order->rows = &shell->comparison;
    if (order->over != OVER_TIME) {
        if (!last_comparison_find_figure(shell, &order->figures.listed, &id, error))
            return false;
        order->of_rows = figure_bit(id);
        return plot_figure(plot, shell_core(shell),
                           shell_scenario(shell, &scenario, &unrecorded) ? &scenario : NULL,
                           &shell->comparison, id, is_picture(shell), error);
    }
    if (!shell_scenario(shell, &scenario, error))
        return false;
    const enum freshness freshness = last_comparison_freshness(shell, &scenario);
    if (freshness != COMPARED_AS_IT_IS || shell->comparison.sweep.key_count == 0)
        order->rows = NULL;
    if (!plot_over_time(plot, shell_core(shell), &scenario, order->rows, &order->figures,
                        order->window, error))
        return false;
    if (freshness == COMPARED_EARLIER && shell->told.old_comparison != shell->comparison.print.all)
        shell_note(shell, "the scenario has changed since the COMPARE, so this draws it alone; "
                          "COMPARE again for a line a row");
    shell->told.old_comparison = freshness == COMPARED_EARLIER ? shell->comparison.print.all : 0;
    return true;
}

static bool make_plot(struct shell *shell, struct plot_order *order, struct plot *plot,
                      struct error *error)
{
    const struct core *core = shell_core(shell);
    const enum picture picture = order->picture;
    struct replay scenario;
    if (picture == PLOT_FIGURES)
        return make_figures(shell, order, plot, error);
    if (picture == PLOT_LOAD)
        return shell_scenario(shell, &scenario, error) && plot_load(plot, core, &scenario, error);
    if (picture == PLOT_ACTIVE)
        return shell_scenario(shell, &scenario, error) && plot_active(plot, core, &scenario, error);
    order->rows = order->over == OVER_ROWS ? &shell->comparison : NULL;
    if (order->rows)
        return shell_scenario(shell, &scenario, error) &&
               (last_comparison_freshness(shell, &scenario) == COMPARED_AS_IT_IS ||
                FAIL(error, "over=rows needs a COMPARE of the scenario as it is now, so COMPARE "
                            "first, as in COMPARE policy=random,least-conn")) &&
               plot_times_over_rows(plot, &scenario, &shell->comparison, error);
    struct error unrecorded; /* these two can do without the journal */
    const struct replay *past = shell_scenario(shell, &scenario, &unrecorded) ? &scenario : NULL;
    return picture == PLOT_SERVERS ? plot_servers(plot, core, past, error)
                                   : plot_times(plot, core, past, &shell->host->progress, error);
}

/* The line is read in the unit of what is drawn; among times it is a time, and stands upright. */
static bool add_line(const struct plot_order *order, struct plot *plot, struct error *error)
{
    const enum chart_unit unit = order->picture == PLOT_TIMES ? CHART_SECONDS : plot->chart.y.unit;
    static const enum cell_kind kinds[] = {[CHART_COUNT] = CELL_REAL,
                                           [CHART_NUMBER] = CELL_REAL,
                                           [CHART_SECONDS] = CELL_SECONDS,
                                           [CHART_SHARE] = CELL_SHARE};
    double value = 0;
    if (order->line.length == 0)
        return true;
    if (!figure_parse_value(kinds[unit], order->line, &value, error))
        return false;
    if (order->picture == PLOT_TIMES)
        return plot_mark_time(plot, value, order->line_label.text, error);
    plot->chart.level = (struct chart_level){value, order->line_label.text};
    return true;
}

static bool draws(const struct plot_order *order, enum figure_id id)
{
    for (size_t i = 0; order->picture == PLOT_FIGURES && i < order->figures.count; i++)
        if (order->figures.ids[i] == id)
            return true;
    return false;
}

/* Those of what is drawn. The live scenario has been measured. */
static finding_set findings_of(struct shell *shell, const struct plot_order *order)
{
    const struct measured *live = &shell->measured;
    finding_set found = order->rows ? 0 : shell_findings(shell);
    bool fails_otherwise =
        !order->rows && live->extent == MEASURED_ALL && figures_fail_beyond_drops(&live->figures);
    for (size_t row = 0; order->rows && row < sweep_rows(&order->rows->sweep); row++) {
        found |= order->rows->rows[row].findings;
        fails_otherwise =
            fails_otherwise || figures_fail_beyond_drops(&order->rows->rows[row].means);
    }
    if (fails_otherwise && draws(order, FIGURE_DROP_RATE) && !draws(order, FIGURE_FAIL_RATE))
        found |= finding_bit(FINDING_OTHER_FAILURES);
    if (!order->rows)
        return found;
    return findings_with_doubts(
        found, comparison_causes(order->rows, order->of_rows ? order->of_rows : HEADLINE_FIGURES));
}

/* Names the findings. A bare file is read alone, so it gets their words too; elsewhere those are
 * said beside the picture. */
static void write_footnote(struct shell *shell, const struct plot_order *order, struct buffer *out)
{
    const finding_set found = shell->source->kind == SOURCE_LESSON || order->picture == PLOT_RING
                                  ? 0
                                  : findings_of(shell, order);
    if (found && !shell_writes_bare(shell))
        buffer_format(out, "findings: %s\n", findings_ids(found).text);
    for (enum finding_id id = 0; shell_writes_bare(shell) && id < FINDING_COUNT; id++) {
        if (!findings_have(found, id))
            continue;
        buffer_format(out, "%s: %s", finding_table[id].id, finding_table[id].words);
        if (order->rows)
            comparison_name_rows(order->rows, id, out);
        buffer_add_char(out, '\n');
    }
}

static bool send_chart(struct shell *shell, const struct plot_order *order, struct chart chart,
                       struct error *error)
{
    struct buffer footnote = {0};
    write_footnote(shell, order, &footnote);
    chart.title = order->title[0] ? order->title : chart.title;
    chart.footnote = footnote.length > 0 ? buffer_string(&footnote) : NULL;
    const bool sent =
        footnote.failed
            ? FAIL_MEMORY(error)
            : shell_deliver_item(shell, &(struct item){.kind = ITEM_CHART, .chart = &chart}, error);
    buffer_free(&footnote);
    return sent;
}

static bool send_plot(struct shell *shell, const struct plot_order *order, const struct plot *plot,
                      struct error *error)
{
    struct report report = {0};
    if (!is_picture(shell)) {
        plot_tabulate(plot, &report.table);
        return shell_add_report(shell, &report, error);
    }
    if (!send_chart(shell, order, plot->chart, error))
        return false;
    if (plot->hides_tries)
        tell(shell, FINDING_HIDDEN_TRIES,
             "a try that fails fast adds little load; STATS servers shows each server's tries");
    if (plot->more_faults)
        shell_note(shell, "only the first %zu faults are shaded", plot->chart.band_count);
    return true;
}

static bool send_timeline(struct shell *shell, const struct plot_order *order,
                          struct timeline *timeline, struct error *error)
{
    const struct core *core = shell_core(shell);

    struct report report = {0};
    struct style screen = shell->host->style;
    screen.rows -= shell_findings(shell) != 0; /* for the footnote */
    if (is_picture(shell))
        return timeline_draw(timeline, core, shell_draws_svg(shell) ? NULL : &screen, error) &&
               send_chart(shell, order, timeline->chart, error);
    timeline_tabulate(timeline, core, &report.table);
    return shell_add_report(shell, &report, error);
}

static bool plot_timeline(struct shell *shell, const struct call *call,
                          const struct plot_order *order, struct error *error)
{
    struct period period = {-1, FOREVER};
    struct text until;
    struct replay scenario;
    struct timeline timeline = {0};
    if (!call_option_time(call, "since", &period.since, error) ||
        !call_option_time(call, "until", &period.until, error))
        return false;
    if (call_option(call, "until", &until) && period.until <= GREATER(period.since, 0))
        return FAIL_AT(error, until, "until= must be later than %s",
                       period.since < 0 ? "0" : "since=");
    const bool sent = shell_scenario(shell, &scenario, error) &&
                      timeline_record(&timeline, shell_core(shell), &scenario, period, error) &&
                      send_timeline(shell, order, &timeline, error);
    if (sent && timeline.drawn < timeline.stays.total)
        shell_note(shell,
                   "these are the first %" PRIu32 " of %" PRIu64
                   " requests; since= and until= choose another part",
                   timeline.drawn, timeline.stays.total);
    if (sent && timeline.stays.cut_short)
        shell_note(
            shell,
            "this ends at %s, with the limit of %d tries and waits; since= goes on from there",
            micros_text(timeline.stays.period.until).text, STAYS_MAX);
    if (sent && timeline.chart.lanes &&
        timeline.lanes.range.high > micros_to_seconds(timeline.stays.now))
        tell_of_schedule(shell, "PLOT", 0);
    timeline_free(&timeline);
    return sent;
}

static bool plot_log(struct shell *shell, const struct call *call, const struct plot_order *order,
                     struct error *error)
{
    struct log_plot plot = {0};
    const bool sent = plot_log_make(shell, call, order->window, &plot, error) &&
                      (!is_picture(shell) || send_chart(shell, order, plot.chart, error));
    log_plot_free(&plot);
    return sent;
}

static bool send_ring(struct shell *shell, const struct plot_order *order, struct error *error)
{
    struct replay scenario;
    struct report report = {.table.progress = &shell->host->progress};
    struct ring_plot *plot = memory_new(1, sizeof *plot);
    const bool recorded = shell_scenario(shell, &scenario, error);
    if (!recorded && core_census(shell_core(shell)).lasting_changes > 0)
        shell_warn(shell, NULL, "what has moved is left out: %s", error->message);
    const bool made =
        (plot || FAIL_MEMORY(error)) &&
        plot_ring(plot, is_picture(shell) ? NULL : &report.table, shell->simulation.core,
                  recorded ? &scenario : NULL, &shell->host->progress, error);
    const bool sent = made && (is_picture(shell) ? send_chart(shell, order, plot->chart, error)
                                                 : shell_add_report(shell, &report, error));
    if (!made)
        report_free(&report);
    free(plot);
    return sent;
}

static bool warn_of_halted(struct shell *shell, const struct plot *plot, struct error *error)
{
    const struct comparison *comparison = &shell->comparison;
    struct buffer rows = {0};
    if (plot->halted == 0)
        return true;
    sweep_write_row(&rows, &comparison->sweep, plot->first_halted, SIZE_MAX);
    if (plot->halted > 1)
        buffer_format(&rows, ", nor for %zu more row%s", plot->halted - 1,
                      PLURAL(plot->halted - 1));
    const bool written = !rows.failed;
    if (written)
        tell(shell, FINDING_HALTED, "nothing is drawn for %s; %s halted: %s", buffer_string(&rows),
             plot->halted > 1 ? "the first" : "it", comparison->rows[plot->first_halted].error);
    buffer_free(&rows);
    return written || FAIL_MEMORY(error);
}

/* The pictures that are a `struct plot`: lines or bars against two axes. */
static bool plot_with_axes(struct shell *shell, struct plot_order *order, struct error *error)
{
    struct plot plot = {.chart.logarithmic = order->logarithmic};
    const bool sent = make_plot(shell, order, &plot, error) && add_line(order, &plot, error) &&
                      send_plot(shell, order, &plot, error) && warn_of_halted(shell, &plot, error);
    plot_free(&plot);
    return sent;
}

static bool run_plot(struct shell *shell, const struct call *call, struct error *error)
{
    struct plot_order order = {0};
    if (!plot_read_order(shell, call, &order, error))
        return false;
    if (order.picture == PLOT_RING) /* which no finding bears on */
        return send_ring(shell, &order, error);
    if (!shell_find_all(shell, error))
        return false;
    const bool sent = order.picture == PLOT_LOG        ? plot_log(shell, call, &order, error)
                      : order.picture == PLOT_TIMELINE ? plot_timeline(shell, call, &order, error)
                                                       : plot_with_axes(shell, &order, error);
    if (sent)
        tell_of_picture(shell, order.rows, findings_of(shell, &order), order.of_rows != 0);
    return sent;
}

static const struct command_option plot_options[] = {
    {.name = "over",
     .value = COMPLETE_KEYWORD,
     .keywords = plot_overs,
     .summary = "with time, a figure over time; with rows, the times of each row"},
    {.name = "window", .summary = "the length of a window, for over=time and for a log"},
    {.name = "since", .summary = "where a timeline or a log begins"},
    {.name = "until", .summary = "where it ends"},
    {.name = "title", .summary = "names the picture"},
    {.name = "scale",
     .value = COMPLETE_KEYWORD,
     .keywords = plot_scales,
     .summary = "with log, the heights are logarithmic, with 0 at the foot"},
    {.name = "line", .summary = "draws a line at this value, which among times is a time"},
    {0},
};

const struct command plot_command = {
    .name = NAME("PLOT"),
    .group = GROUP_LOOK,
    .usage = "timeline|load|active|servers|times|log|ring|figure [option=value...]",
    .summary = "draw a picture",
    .help =
        "Draws a picture. timeline has a lane for each server and a bar for each try. load is each "
        "server's load over time, or of more than 8 servers the highest, mean and lowest. active "
        "is the number of connections over time. servers is a bar for each server now. times is "
        "the distribution of the requests' times. log shows the requests, failures and p99 of the "
        "log that FIT or REPLAY has read, by its own clock and by server, beside the simulation's. "
        "ring is the circle of a consistent hash, with each server's arcs, the live objects, and "
        "what the last change to the pool moved.\n"
        "With over=time, a figure is drawn window by window, and counts become so many a second. "
        "Figures of one unit can share a picture, as in goodput,tries. After COMPARE, over=time "
        "draws a line for each row, and a figure alone is drawn against the key that varies.\n"
        "to=FILE.svg writes the picture for a slide, .html as a page, and .csv or .json its "
        "points.",
    .details = "A timeline shows waiting, work and abandoned work apart, and marks failures and "
               "evictions. The balancer's lane has its queue and its rejections. The clients' lane "
               "has the waits before a retry or a reconnection. Work in flight is drawn to its "
               "end. If there are more requests than are legible, PLOT draws the first ones and "
               "says so. If the clock has never moved and nothing has a duration, since= and "
               "until= count requests. In CSV and JSON each bar is a row, with the columns "
               "request, try, lane, start, served, abandoned, end and outcome.\n"
               "A ring ignores loads and capacities, as KEYS does. It shows the servers' points if "
               "there are at most 64, and up to 200 objects, by name if there are at most 12. In "
               "CSV and JSON each arc is a row. Its start and end are shares of the circle, "
               "clockwise from the top. An arc that crosses the top is cut in two. moved is the "
               "share of the circle that lies in the arc and has changed its server.\n"
               "Time starts at the last STATS clear. Faults are shaded, and changes are marked. "
               "Where lines of load would hide each other, each gets a strip of its own. Where "
               "servers or rows have a strip each, a fault shades only its own strip.\n"
               "After COMPARE, a row's line is that of its first run, and there are up to 8 lines. "
               "times over=rows draws the share of each row's successes that took longer than each "
               "time. A row whose replay could not finish is left out, and the picture says so.\n"
               "A built-in policy has the same colour in every SVG file. A terminal shares out its "
               "few colours anew for each picture.",
    .example = "TRAFFIC for=10m rate=5 duration=exp(30s)\nPLOT load\nPLOT p99 over=time line=2m\n"
               "PLOT times to=times.svg",
    .required = 1,
    .options = plot_options,
    .writes = WRITES_PICTURE,
    .completes = {COMPLETE_FIGURE},
    .keywords = plot_pictures,
    .is_onlooker = true,
    .run = run_plot,
};

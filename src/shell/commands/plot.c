/* PLOT and PLAY. */
#include "study/plot.h"
#include "shell/commands/compare.h"
#include "shell/files.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

enum { PLOT_LOAD, PLOT_ACTIVE, PLOT_SERVERS, PLOT_TIMES };
static const char *const pictures[] = {"load", "active", "servers", "times", NULL};

static bool make_plot(struct shell *shell, struct text what, struct plot *plot, struct error *error)
{
    const struct core *core = shell_core(shell);
    struct replay scenario;
    struct error not_a_figure;
    size_t picture = PLOT_LOAD;
    enum figure_id figure = FIGURE_SERVERS;
    if (!keyword_parse(what, "picture", pictures, &picture, error)) {
        if (figure_parse(what, &figure, &not_a_figure))
            return compare_check_current(shell, error) &&
                   plot_figure(plot, &shell->comparison, figure, error);
        error_append(error, " (after COMPARE, any figure of STATS too)");
        return false;
    }
    if (picture == PLOT_LOAD || picture == PLOT_ACTIVE)
        return shell_scenario(shell, &scenario, error) &&
               (picture == PLOT_LOAD ? plot_load : plot_active)(plot, core, &scenario, error);
    struct error unrecorded; /* these two can do without the journal */
    const struct replay *past = shell_scenario(shell, &scenario, &unrecorded) ? &scenario : NULL;
    return picture == PLOT_SERVERS ? plot_servers(plot, core, past, error)
                                   : plot_times(plot, core, past, &shell->console.progress, error);
}

static bool send_plot(struct shell *shell, const struct destination *destination,
                      const struct plot *plot, struct error *error)
{
    struct buffer picture = {0};
    struct report report = {0};
    if (destination->svg) {
        chart_draw_svg(&plot->chart, &picture);
        return files_write(shell, &destination->path, &picture, error);
    }
    if (destination_is_text(destination)) {
        chart_draw_terminal(&plot->chart, &shell->console.style, &picture);
        return console_print(&shell->console, &picture, error);
    }
    plot_tabulate(plot, &report.table);
    return report_send(shell, destination, &report, error);
}

static bool run_plot(struct shell *shell, const struct call *call, struct error *error)
{
    struct destination destination;
    struct plot plot = {0};
    const bool sent = destination_of(shell, call, true, &destination, error) &&
                      make_plot(shell, call->operands[0], &plot, error) &&
                      send_plot(shell, &destination, &plot, error);
    plot_free(&plot);
    return sent;
}

const struct command plot_command = {
    .name = NAME("PLOT"),
    .group = GROUP_LOOK,
    .usage = "load|active|servers|times|figure [to=file.svg]",
    .summary = "draw a picture",
    .help = "Draws each server's load over time (of more than 8: the highest, mean and lowest), "
            "the active connections, the servers now as bars, or the distribution of times. Time "
            "starts at the last STATS clear. After COMPARE, a figure such as p99 is drawn against "
            "the swept key. to=FILE.svg writes a figure for a slide, and .csv or .json its points.",
    .example = "TRAFFIC for=10m rate=5 duration=exp(30s)\nPLOT load\nPLOT times to=times.svg",
    .required = 1,
    .writes = true,
    .completes = {COMPLETE_FIGURE},
    .keywords = pictures,
    .run = run_plot,
};

enum { FRAMES_A_SECOND = 20, MOST_FRAMES = 2000 };

static void tabulate_frame(struct table *table, const struct core *core,
                           const struct sample *sample, uint32_t rows, uint32_t highest)
{
    table_column(table, "server", COLUMN_PLAIN);
    table_column(table, "load", COLUMN_PLAIN);
    table_column(table, "", COLUMN_TEXT_ONLY);
    table_column(table, "state", COLUMN_REMARK);
    for (server_id server = 0; server < rows; server++) {
        const bool exists = server < sample->servers;
        const uint8_t state = sample->states[server];
        table_add(table, cell_int(core_number(core, server)));
        table_add(table, exists ? cell_int(sample->loads[server]) : cell_null("-"));
        table_add(table,
                  cell_coloured(cell_number(CELL_BAR, (double)sample->loads[server] / highest),
                                state == SERVER_UP ? COLOUR_GREEN : COLOUR_DIM));
        table_add(table, cell_coloured(cell_string(state == SERVER_DOWN       ? "down"
                                                   : state == SERVER_DRAINING ? "draining"
                                                                              : ""),
                                       COLOUR_YELLOW));
    }
}

static void write_frame_heading(struct buffer *out, const struct timeline *timeline,
                                const struct sample *sample, uint32_t rows)
{
    buffer_format(out, "%s %s, %" PRIu32 " active", timeline->timed ? "clock" : "request",
                  timeline->timed ? seconds_rounded_text(sample->x).text
                                  : real_text(sample->x).text,
                  sample->active);
    if (sample->servers > rows)
        buffer_format(out, "; first %" PRIu32 " of %" PRIu32 " servers", rows, sample->servers);
    buffer_add_char(out, '\n');
}

/* Each frame is drawn over the last: up by its lines, and each line erased to its end. */
static void write_frame(struct buffer *out, struct text frame, uint32_t lines_above)
{
    if (lines_above > 0)
        buffer_format(out, "\r\033[%" PRIu32 "A", lines_above);
    for (struct text line; frame.length > 0;) {
        text_cut(frame, '\n', &line, &frame);
        buffer_format(out, "%.*s\033[K\n", TEXT_ARGS(line));
    }
}

/* What a full bar stands for. */
static uint32_t highest_load(const struct timeline *timeline)
{
    const struct track *track = &timeline->tracks[TRACK_HIGHEST];
    double highest = 1;
    for (size_t i = 0; i < track->count; i++)
        highest = fmax(highest, track->points[i].y);
    return (uint32_t)highest;
}

static bool play(struct shell *shell, const struct timeline *timeline, micros length,
                 struct error *error)
{
    struct console *console = &shell->console;
    const uint32_t rows =
        LESSER(LESSER(core_servers(shell_core(shell)), (uint32_t)TIMELINE_SERVERS),
               console->style.rows - 4);
    const bool moves = console->style.can_move && console->format == FORMAT_TEXT;
    const micros pause = length / (micros)timeline->count;
    const uint32_t highest = highest_load(timeline);
    for (size_t i = moves ? 0 : timeline->count - 1; i < timeline->count && !console_interrupted;
         i++) {
        struct report frame = {0};
        struct buffer screen = {0};
        write_frame_heading(&frame.before, timeline, &timeline->samples[i], rows);
        tabulate_frame(&frame.table, shell_core(shell), &timeline->samples[i], rows, highest);
        if (!moves)
            return report_send(shell, &(struct destination){.format = console->format}, &frame,
                               error);
        table_write_text(&frame.table, &console->style, &frame.before);
        screen.failed = frame.before.failed;
        write_frame(&screen, buffer_text(&frame.before), i > 0 ? rows + 2 : 0);
        report_free(&frame);
        if (!console_print(console, &screen, error))
            return false;
        output_flush(&console->out);
        if (i + 1 < timeline->count)
            nanosleep(&(struct timespec){(time_t)(pause / SECOND), (long)(pause % SECOND * 1000)},
                      NULL);
    }
    if (!console_interrupted || shell->source->kind != SOURCE_PROMPT)
        return true;
    /* At the prompt, Ctrl-C is just the way to stop watching. This wipes its echo. */
    struct buffer wipe = {0};
    console_interrupted = false;
    buffer_add_string(&wipe, moves ? "\r\033[K" : "");
    return console_print(console, &wipe, error);
}

static bool run_play(struct shell *shell, const struct call *call, struct error *error)
{
    micros length = 10 * SECOND;
    struct replay scenario;
    struct timeline timeline = {0};
    if (!call_option_time(call, "for", &length, error) || !shell_scenario(shell, &scenario, error))
        return false;
    const micros frames = LESSER(length / (SECOND / FRAMES_A_SECOND) + 1, MOST_FRAMES);
    const bool played =
        timeline_record(&timeline, shell_core(shell), &scenario, (uint32_t)frames, error) &&
        play(shell, &timeline, length, error);
    timeline_free(&timeline);
    return played;
}

const struct command play_command = {
    .name = NAME("PLAY"),
    .group = GROUP_LOOK,
    .usage = "[for=time]",
    .summary = "watch the scenario as moving bars",
    .help =
        "Replays the scenario as load bars that move in place, in 10 seconds or as long as for= "
        "says, until its end or Ctrl-C. Where the output is no terminal it prints the last frame.",
    .example = "TRAFFIC for=10m rate=5 duration=exp(30s)\nPLAY for=3s",
    .options = (const struct command_option[]){{.name = "for"}, {0}},
    .run = run_play,
};

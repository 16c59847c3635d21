/* STATS. */
#include "base/escape.h"
#include "shell/apply.h"
#include "shell/commands/look/stats_classes.h"
#include "shell/commands/look/stats_windows.h"
#include "shell/telling.h"
#include "study/measure/columns.h"
#include "study/measure/range_cells.h"
#include "study/measure/theory.h"

#include <math.h>
#include <stdio.h>

static figure_set figures_in_play(const struct shell *shell)
{
    figure_set in_play = 0;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_is_in_play(&shell->simulation, &shell->measured.figures, id))
            in_play |= figure_bit(id);
    return in_play;
}

/* As many as leave room on a screen for findings and the prompt. After the few that are always
 * wanted come those that say something, in this order, and last those that are 0. */
static figure_set figures_that_matter(figure_set in_play, const struct figures *figures)
{
    enum { MOST = 13, ALWAYS = 6 };
    static const enum figure_id order[] = {
        FIGURE_SERVERS,     FIGURE_REQUESTS,    FIGURE_FAIL_RATE, FIGURE_RECOVERY,
        FIGURE_MEAN_TIME,   FIGURE_P99,         FIGURE_FIT_ERROR, FIGURE_FAILED,
        FIGURE_STUCK,       FIGURE_DROP_RATE,   FIGURE_REJECTED,  FIGURE_LOST,
        FIGURE_PEAK_READY,  FIGURE_SERVER_TIME, FIGURE_GOODPUT,   FIGURE_AMPLIFICATION,
        FIGURE_BUSY,        FIGURE_EVICTED,     FIGURE_TIMEOUTS,  FIGURE_WASTED,
        FIGURE_PEAK_QUEUE,  FIGURE_MEAN_WAIT,   FIGURE_WAIT_RATE, FIGURE_P50,
        FIGURE_PLACED,      FIGURE_ACTIVE,      FIGURE_MAX_LOAD,  FIGURE_MIN_LOAD,
        FIGURE_REROUTED,    FIGURE_PEAK_RATE,   FIGURE_PEAK_LOAD, FIGURE_IMBALANCE,
        FIGURE_PEAK_ACTIVE, FIGURE_MAX_TIME};
    figure_set chosen = 0;
    uint32_t count = 0;
    for (uint32_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(order) && count < MOST; i++) {
            const figure_set bit = figure_bit(order[i]) & in_play & ~chosen;
            if (bit && (round > 0 || i < ALWAYS || figures->values[order[i]] != 0)) {
                chosen |= bit;
                count++;
            }
        }
    }
    /* If only one is left out, it can have the line that would say so. */
    return __builtin_popcountll(in_play & ~chosen) > 1 ? chosen : in_play;
}

static void tabulate_for_people(struct table *table, const struct shell *shell,
                                const struct theory *theory, figure_set shown)
{
    const struct figures *figures = &shell->measured.figures;
    table->headless = true;
    table_column(table, "figure", COLUMN_PLAIN);
    table_column(table, "value", COLUMN_PLAIN);
    table_column(table, "meaning", COLUMN_ELASTIC);
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        struct buffer aside = {0};
        if (!(shown & figure_bit(id)))
            continue;
        const bool solved = !isnan(theory->figures.values[id]);
        if (solved) {
            buffer_add_string(&aside, "theory: ");
            cell_write_text(figure_cell(id, theory->figures.values[id]), &plain_style, &aside);
            buffer_format(&aside, " (%s)", theory->model);
        }
        table_add(table, cell_string(figure_table[id].name));
        range_add_figure(table, NULL, id, figures, &shell->measured.ranges, true);
        table_add(table, solved ? cell_coloured(cell_text(buffer_text(&aside)), COLOUR_GREEN)
                                : cell_coloured(cell_string(figure_table[id].meaning), COLOUR_DIM));
        table->failed = table->failed || aside.failed;
        buffer_free(&aside);
    }
}

static void add_theory(struct table *table, const column_id *from, const column_id *to,
                       const struct theory *theory)
{
    for (const column_id *id = from; id < to; id++) {
        char name[sizeof table->columns[0].name];
        snprintf(name, sizeof name, "%s_theory", column_name(NULL, *id));
        if (!isnan(theory->figures.values[*id]))
            table_field(table, name, figure_cell(*id, theory->figures.values[*id]));
    }
}

static void tabulate_for_programs(struct table *table, struct shell *shell,
                                  const struct theory *theory)
{
    const struct figures *figures = &shell->measured.figures;
    const struct finding_ids ids = findings_ids(shell_findings(shell));
    for (const column_id *id = stats_columns, *stretch = id; *id != COLUMNS_END; id++) {
        if (column_is_figure(*id)) {
            table_field(table, column_name(NULL, *id), figure_cell(*id, figures->values[*id]));
            continue;
        }
        if (*id == COLUMN_FINDINGS && simulation_has_ranges(&shell->simulation)) {
            range_add_columns(table, NULL, stats_columns);
            range_add_cells(table, NULL, stats_columns, figures, &shell->measured.ranges);
        }
        if (*id == COLUMN_THEORY)
            add_theory(table, stretch, id, theory);
        else if (*id == COLUMN_FINDINGS || theory->model)
            table_field(table, column_name(NULL, *id),
                        cell_string(*id == COLUMN_MODEL ? theory->model : ids.text));
        stretch = id + 1;
    }
}

static bool show_figures(struct shell *shell, bool all, doubt_set *shown, struct error *error)
{
    struct theory theory = theory_of(&shell->simulation);
    struct report report = {0};
    if (!shell_measure(shell, true, error))
        return false;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) /* it knows only one end */
        if (shell->measured.ranges.causes[id])
            theory.figures.values[id] = NAN;
    if (!shell_shows_text(shell)) {
        tabulate_for_programs(&report.table, shell, &theory);
        return shell_add_report(shell, &report, error);
    }
    const figure_set in_play = figures_in_play(shell);
    const figure_set chosen =
        all ? in_play : figures_that_matter(in_play, &shell->measured.figures);
    *shown = ranges_causes(&shell->measured.ranges, chosen);
    tabulate_for_people(&report.table, shell, &theory, chosen);
    if (chosen != in_play)
        buffer_add_string(
            &report.after,
            core_classes(shell_core(shell))->count > 1
                ? "STATS all has the other figures, and STATS classes those of each class.\n"
                : "STATS all has the other figures.\n");
    return shell_add_report(shell, &report, error);
}

static enum column_role shown_if(bool is_in_play)
{
    return is_in_play ? COLUMN_PLAIN : COLUMN_DATA_ONLY;
}

static bool has_failed_tries(const struct core *core)
{
    for (server_id server = 0; server < core_servers(core); server++)
        if (core_server(core, server).failed > 0)
            return true;
    return false;
}

static bool show_servers(struct shell *shell, struct error *error)
{

    const struct core *core = shell_core(shell);
    struct report report = {.table.progress = &shell->host->progress};
    const bool fails = has_failed_tries(core);
    const struct finding_ids ids = findings_ids(shell_findings(shell));
    table_column(&report.table, "server", COLUMN_PLAIN);
    table_column(&report.table, "name", shown_if(core_census(core).named > 0));
    table_column(&report.table, "load", COLUMN_PLAIN);
    table_column(&report.table, "capacity", COLUMN_PLAIN);
    table_column(&report.table, "placed", COLUMN_PLAIN);
    table_column(&report.table, "peak_load", COLUMN_PLAIN);
    table_column(&report.table, "busy", shown_if(!isnan(figures_busy(core, 0))));
    table_column(&report.table, "tries", shown_if(fails));
    table_column(&report.table, "failed", shown_if(fails));
    table_column(&report.table, "findings", COLUMN_DATA_ONLY);
    for (server_id server = 0; server < core_servers(core) && !report.table.failed; server++) {
        const struct server_facts facts = core_server(core, server);
        struct default_name spare;
        table_add(&report.table, cell_int(core_number(core, server)));
        table_add(&report.table, cell_text(core_server_name(core, server, &spare)));
        table_add(&report.table, cell_int(facts.load));
        table_add(&report.table, cell_capacity(facts.capacity));
        table_add(&report.table, cell_count(facts.placed));
        table_add(&report.table, cell_int(facts.peak_load));
        table_add(&report.table, cell_number(CELL_SHARE, figures_busy(core, server)));
        table_add(&report.table, cell_count(facts.tries));
        table_add(&report.table, cell_count(facts.failed));
        table_add(&report.table, cell_string(ids.text));
    }
    return shell_add_report(shell, &report, error);
}

enum { STATS_SERVERS, STATS_CLASSES, STATS_CLEAR, STATS_ALL, STATS_FIGURES };
static const char *const stats_keywords[] = {"servers", "classes", "clear", "all", NULL};

static bool run_stats(struct shell *shell, const struct call *call, struct error *error)
{
    size_t what = STATS_FIGURES;
    if (call->count > 0 && !keyword_parse(call->operands[0], "word", stats_keywords, &what, error))
        return false;
    struct text width;
    const bool by_windows = call_option(call, "window", &width);
    if (by_windows && what != STATS_FIGURES)
        return FAIL_AT(error, width, "STATS %s has no windows; write STATS window=%s%s",
                       stats_keywords[what], show(width).text,
                       what == STATS_CLASSES ? " show=name.figure" : "");
    struct text names;
    if (!by_windows && call_option(call, "show", &names))
        return FAIL_AT(error, names, "show= picks the figures of windows, so it needs window=");
    if (what == STATS_CLEAR)
        return call->option_count == 0
                   ? apply_entry(shell, &(struct entry){.kind = ENTRY_CLEAR}, error)
                   : FAIL(error, "STATS clear has no report to write");
    if (shell->loading) /* where only the clearing counts */
        return true;
    doubt_set shown = 0; /* of the ranges in its text */
    if (!shell_find_all(shell, error) ||
        !(by_windows              ? stats_show_windows(shell, call, error)
          : what == STATS_SERVERS ? show_servers(shell, error)
          : what == STATS_CLASSES ? stats_show_classes(shell, &shown, error)
                                  : show_figures(shell, what == STATS_ALL, &shown, error)))
        return false;
    if (shell->source->kind == SOURCE_PROMPT)
        tell_afresh(shell);
    if (by_windows || what == STATS_SERVERS)
        tell_of_one_end(shell, shell_findings(shell), FOR_TABLE);
    else
        tell_findings(shell, shell_findings(shell), FOR_TABLE, "", "");
    tell_findings(shell, findings_of_doubts(shown) & ~shell_findings(shell), FOR_TABLE, "",
                  what >= STATS_ALL ? ", though failed, mean_time and p99 hold either way" : "");
    tell_of_live_late_set(shell);
    return true;
}

const struct command stats_command = {
    .name = NAME("STATS"),
    .group = GROUP_LOOK,
    .usage = "[all|servers|classes|clear] [window=time [show=figure,figure]]",
    .summary = "show the figures",
    .help = "Shows the scenario's figures, with the exact value beside any that queueing theory "
            "solves. Times count the work in flight as if it ran to its end. Text has the dozen or "
            "so that matter most, and STATS all has every one that applies. HELP figures says what "
            "each figure is.\n"
            "STATS servers has a row for each server, STATS classes for each class of request, and "
            "STATS window=10s for each ten seconds, with the figures that show= picks. STATS clear "
            "starts the counts afresh, which ends a warm-up.",
    .details = "The windows begin at the last STATS clear. A row has time, which is the window's "
               "start, and the figures. Text shows the figures that fit. What is counted belongs "
               "to the window in which it happened, so the counts add up to the totals. A "
               "request's time belongs to the window in which it ended. servers, active, in_queue, "
               "away, max_load, min_load and imbalance are as at the window's end. recovery, stuck "
               "and most_evictions are empty, and so is peak_rate in a window under a second.\n"
               "STATS classes has the column class and then the figures that a class has. Text "
               "shows those that apply and fit. Requests without a class have a row if there are "
               "any; its class is (none) in text, and empty in CSV and JSON. For a class window by "
               "window, write STATS window=10s show=checkout.p99.\n"
               "STATS says when a run is not steady yet, its queues grow without bound, the pool "
               "has collapsed, or work can never end; see FINDINGS.",
    .example = "SERVERS 10 1\nTRAFFIC 10000 rate=8 duration=exp(1)\nSTATS",
    .optional = 1,
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_KEYWORD},
    .keywords = stats_keywords,
    .options = (const struct command_option[]){{.name = "window"},
                                               {.name = "show", .value = COMPLETE_FIGURE},
                                               {0}},
    .run = run_stats,
};

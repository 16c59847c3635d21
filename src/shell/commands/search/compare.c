/* COMPARE. */
#include "shell/commands/search/compare.h"

#include "shell/commands/search/compare_table.h"
#include "shell/commands/search/compare_warnings.h"
#include "shell/commands/search/configs.h"
#include "shell/commands/search/leaderboard.h"
#include "shell/figure_names.h"
#include "shell/telling.h"

#include <inttypes.h>

bool compare_scenario(struct shell *shell, const struct sweep *sweep, const char *purpose,
                      struct replay *scenario, struct error *error)
{
    const bool recorded = shell_scenario(shell, scenario, error);
    return sweep_has(sweep, SWEEP_SCENARIO) ||
           (recorded &&
            (core_census(shell_core(shell)).requests > 0 ||
             FAIL(error, "there are no requests to %s; give some first, by hand or with TRAFFIC",
                  purpose)));
}

static bool read_sweep(struct shell *shell, const struct call *call, struct comparison *comparison,
                       struct error *error)
{
    int64_t runs = 1;
    if (!compare_read_keys(shell, call, false, &comparison->sweep, error) ||
        !call_option_number(call, "runs", 1, COMPARE_MAX_RUNS, &runs, error))
        return false;
    comparison->runs = (uint32_t)runs;
    return comparison->sweep.key_count > 0 || runs > 1 ||
           call_fail_missing(call, "what to compare", error);
}

static void write_remarks(struct buffer *out, const struct comparison *comparison, bool text)
{

    const size_t errors = comparison_errors(comparison);
    const size_t rows = sweep_rows(&comparison->sweep);
    if (text && errors > 0 && errors < rows)
        buffer_format(out, "%zu of %zu rows could not be run to the end, and %s no figures.\n",
                      errors, rows, errors == 1 ? "has" : "have");
    if (text && comparison->runs > 1 && errors < rows && !comparison_runs_are_idle(comparison))
        buffer_format(out, "Means of %" PRIu32 " runs, with 95%% intervals.\n", comparison->runs);
}

/* Whether the rows have the same typed requests, and number their servers alike. */
static bool decisions_compare(const struct comparison *comparison)
{
    const struct sweep *sweep = &comparison->sweep;
    for (size_t key = 0; key < sweep->key_count; key++)
        if (sweep->keys[key].kind >= SWEEP_WITHOUT && sweep->keys[key].kind <= SWEEP_CONFIG &&
            sweep->keys[key].count > 1)
            return false;
    return !comparison->has_generated && sweep_rows(sweep) > 1 &&
           comparison_errors(comparison) == 0;
}

static bool show_placements(struct shell *shell, const struct comparison *comparison,
                            const struct replay *scenario, struct error *error)
{
    struct buffer text = {0};
    if (!sweep_has(&comparison->sweep, SWEEP_SCENARIO) &&
        core_census(shell_core(shell)).requests > shell_style(shell)->rows)
        return true;
    if (comparison_write_placements(comparison, scenario, shell_style(shell), &text, error))
        return shell_add_print(shell, &text, error);
    buffer_free(&text);
    return false;
}

/* The rows need the figure of an open ASK best, shown or not. */
static bool list_contested(struct shell *shell, struct comparison *comparison, struct error *error)
{
    const struct named_figure *figure = &shell->pause.question.contested;
    enum figure_id id = FIGURE_SERVERS;
    if (!shell->pause.open || shell->pause.question.kind != QUESTION_BEST ||
        (figure_check_class(shell, &comparison->sweep, figure, NULL, error) &&
         class_figures_add(&comparison->listed, figure, &id, error)))
        return true;
    error_append(error, " (ASK best asks for %s)", figure->name);
    return false;
}

static bool read_view(struct shell *shell, const struct call *call, struct comparison *comparison,
                      struct compare_view *view, struct error *error)
{
    struct text shown;
    struct text ranked_by;
    const bool is_ranked = call_option(call, "rank", &ranked_by);
    view->is_chosen = call_option(call, "show", &shown);
    return selection_read(shell, &comparison->sweep, shown, &comparison->listed, &view->shown,
                          error) &&
           selection_read(shell, &comparison->sweep, ranked_by, &comparison->listed,
                          &view->ranked_by, error) &&
           (!is_ranked || view->ranked_by.count > 0 ||
            FAIL_AT(error, ranked_by,
                    "rank= takes the figures to sort by, as in rank=fail_rate,p99"));
}

static bool hashes_somewhere(const struct shell *shell, const struct sweep *sweep)
{
    for (size_t row = 0; !sweep_has(sweep, SWEEP_SCENARIO) && row < sweep_rows(sweep); row++) {
        const struct setting_change held = sweep_variant(sweep, row).held;
        const struct policy *policy = held.given.has[SETTING_POLICY]
                                          ? held.values.policy
                                          : core_settings(shell_core(shell))->policy;
        if (policy->owner)
            return true;
    }
    return false;
}

/* Without requests, all that there is to compare is what a change to the pool has moved. */
static bool find_scenario(struct shell *shell, struct comparison *comparison,
                          struct compare_view *view, struct replay *scenario, struct error *error)
{
    const struct census census = core_census(shell_core(shell));
    comparison->sample_keys = shell->key_count;
    if (!view->is_chosen && census.requests == 0 && census.lasting_changes > 0 &&
        hashes_somewhere(shell, &comparison->sweep)) {
        view->is_chosen = true;
        if (!selection_read(shell, &comparison->sweep, text_of(moved_figure.name),
                            &comparison->listed, &view->shown, error))
            return false;
    }
    if (class_figures_find(&comparison->listed, &moved_figure) == FIGURE_SLOTS ||
        sweep_has(&comparison->sweep, SWEEP_SCENARIO))
        return compare_scenario(shell, &comparison->sweep, "compare on", scenario, error);
    return shell_scenario(shell, scenario, error) &&
           (census.lasting_changes > 0 ||
            FAIL(error, "moved is what the last change to the pool moved, and there has been none; "
                        "give one first, such as ADD 2 or DOWN 1"));
}

static bool write_report(struct shell *shell, const struct comparison *comparison,
                         struct compare_view *view, struct report *report, struct error *error)
{
    const bool text = shell_shows_text(shell);
    if (view->ranked_by.count > 0 &&
        !standings_make(&view->standings, comparison, view->ranked_by.figures,
                        view->ranked_by.count, error))
        return false;
    if (view->standings.course) {
        leaderboard_tabulate(&report->table, comparison, &view->standings, &view->shown, text);
        if (text)
            leaderboard_explain(&report->after, comparison, &view->standings, &view->shown,
                                shell_style(shell));
    } else {
        compare_tabulate(&report->table, comparison, view, text, shell_style(shell));
        write_remarks(&report->after, comparison, text);
    }
    return true;
}

static bool has_column(const struct table *table, enum figure_id id)
{
    for (size_t i = 0; i < table->column_count; i++)
        if (strcmp(table->columns[i].name, figure_table[id].name) == 0)
            return true;
    return false;
}

/* Two findings only explain a figure, and are noise without it. */
static finding_set findings_wanted(const struct shell *shell, const struct compare_view *view,
                                   const struct table *table)
{
    finding_set wanted = UINT64_MAX;
    if (!selection_has(&view->shown, FIGURE_DROP_RATE) ||
        selection_has(&view->shown, FIGURE_FAIL_RATE) || shell_shows_text(shell))
        wanted &= ~finding_bit(FINDING_OTHER_FAILURES);
    if (!has_column(table, FIGURE_RECOVERY) && !selection_has(&view->ranked_by, FIGURE_RECOVERY))
        wanted &= ~finding_bit(FINDING_BACKED_UP);
    return wanted;
}

/* Fails if no row has figures. */
static bool tell_what_it_rests_on(struct shell *shell, const struct comparison *comparison,
                                  const struct compare_view *view, const struct replay *scenario,
                                  finding_set wanted, struct error *error)
{
    const struct sweep *sweep = &comparison->sweep;
    const bool is_ranked = view->ranked_by.count > 0;

    tell_afresh(shell);
    if (is_ranked)
        tell_ranked_rows(shell, comparison, &view->standings, wanted);
    else
        tell_rows(shell, comparison, wanted, FOR_TABLE);
    compare_warn_of_keys(shell, comparison, scenario);
    if (!compare_tell_of_errors(shell, comparison, is_ranked && shell_shows_text(shell), error))
        return false;
    if (comparison_errors(comparison) == sweep_rows(sweep))
        return FAIL(error, "no row could be run to the end, so there is nothing to compare");
    if (sweep_has(sweep, SWEEP_SCENARIO))
        tell_of_file_schedule(shell, "COMPARE", comparison->most_pending);
    else if (sweep_has(sweep, SWEEP_OPTION))
        tell_of_replay_schedule(shell, "COMPARE", comparison->most_pending);
    else
        tell_of_schedule(shell, "COMPARE", comparison->most_pending);
    return true;
}

static bool compare(struct shell *shell, const struct call *call, struct comparison *comparison,
                    struct compare_view *view, struct error *error)
{
    struct replay scenario;
    struct report report = {0};
    if (!read_sweep(shell, call, comparison, error) ||
        !read_view(shell, call, comparison, view, error) ||
        !list_contested(shell, comparison, error) ||
        !list_class_failures(&comparison->listed, error) ||
        !find_scenario(shell, comparison, view, &scenario, error) ||
        !configs_load(shell, &comparison->sweep, &scenario, NULL, error) ||
        !comparison_run(comparison, shell_core(shell), &scenario, error))
        return false;
    compare_mind_ranges(shell, comparison, view);
    if (!write_report(shell, comparison, view, &report, error))
        return false;
    const finding_set wanted = findings_wanted(shell, view, &report.table);
    const bool shows_decisions =
        decisions_compare(comparison) && (sweep_has(&comparison->sweep, SWEEP_SCENARIO) ||
                                          core_census(shell_core(shell)).requests > 0);
    if (shows_decisions &&
        !comparison_write_parting(comparison, &scenario, &shell->files, &report.after, error)) {
        report_free(&report);
        return false;
    }
    if (!shell_add_report(shell, &report, error) ||
        !configs_show(shell, &comparison->sweep, error) ||
        (shows_decisions && shell_shows_text(shell) && !shell_writes_bare(shell) &&
         !show_placements(shell, comparison, &scenario, error)))
        return false;
    comparison->print = scenario_print_of(scenario.entries, shell->journal.scenario);
    return tell_what_it_rests_on(shell, comparison, view, &scenario, wanted, error);
}

static bool run_compare(struct shell *shell, const struct call *call, struct error *error)
{
    struct comparison comparison = {0};
    struct compare_view view = {0};
    const bool compared = compare(shell, call, &comparison, &view, error);
    standings_free(&view.standings);
    comparison_free(compared ? &shell->comparison : &comparison);
    if (compared)
        shell->comparison = comparison;
    return compared && pause_judge_comparison(shell, error);
}

const struct command compare_command = {
    .name = NAME("COMPARE"),
    .group = GROUP_LOAD,
    .usage = "key=value,value... [runs=n] [show=figure,figure] [rank=figure,figure]",
    .summary = "replay the scenario under other settings",
    .help =
        "Replays the scenario once for each combination of values, and leaves the state alone. A "
        "key is any setting of the simulation, or rules, servers or rate. It holds for the whole "
        "replay, and overrides any SET or RULES in the scenario. 8..16 is a range of values, and "
        "10..90..20 is one with a step.\n"
        "A key such as rollout.batch or fault.for gives that option to every TRAFFIC, REPLAY, "
        "FAULT, ROLLOUT, SERVER or ADD that can take it. rate= sets the stream or log that starts "
        "first, and scales all others with it. without=none,4-5,big1+big2 leaves servers out. "
        "scenario=a.lb,course/*.lb runs each file in place of the scenario. config=a.cfg,b.cfg "
        "puts the same work and faults behind each configuration of HAProxy or nginx.\n"
        "show= picks the figures, those of a class such as checkout.p99 too. runs= repeats each "
        "row with other seeds, for 95% intervals. rank=fail_rate,p99 sorts the rows by those "
        "figures in turn, and with scenario= makes a leaderboard. A short typed scenario also gets "
        "its placements side by side. Afterwards PLOT p99, or any figure, draws the result, and "
        "RERUN makes one row the live scenario.",
    .details =
        "Because rate= scales the other streams, a burst stays a burst. To give each stream the "
        "same rate, use traffic.rate=. A TRAFFIC with a count, duration=forever and the default "
        "rate, 1, counts as the first stream only if there is no other.\n"
        "servers= needs a pool of identical servers. In a smaller pool, DOWN, DRAIN, SHUTDOWN, "
        "FAULT and a SERVER during the run still act on as many servers, or on all if there are "
        "too few. With 6 servers, DOWN 6-7 and UP 6-7 go to 4-5.\n"
        "A key of the form command.option reaches scheduled commands too. Every option is such a "
        "key, except name=, logged-as= and those of REPLAY other than faster=. traffic.count is "
        "TRAFFIC's count, and fit.faster is another name for replay.faster. Under that key, the "
        "faults that FIT found move with the log's requests, and other faults keep their times. A "
        "key that matches no command is an error.\n"
        "config= reads each file as IMPORT would; lbsh-import(7) has the details.\n"
        "without= removes the servers for the whole replay, along with whatever the scenario does "
        "to them. Give their present names or numbers; under scenario=, give those that they start "
        "with. The remaining servers are renumbered from the lowest number, and take the default "
        "names that go with their new numbers. They keep what the scenario does to them. RERUN "
        "prints the new numbers.\n"
        "scenario= runs each file in a new shell. Your SETs in the present shell do not reach "
        "those files; only a rule set that you have named does. To give them all a setting, make "
        "it a key, as in COMPARE scenario=*.lb retries=2. Commands in the files that report or "
        "write files are skipped. Warnings and errors are shown. A policy= that ends in .lua may "
        "be a pattern of file names too.\n"
        "show=moved gives the share of the sample keys of KEYS that the last change to the pool "
        "moved. It needs no requests, and without any it is what COMPARE shows. It is empty under "
        "a policy that does not hash.\n"
        "rank= puts the best row first and adds the column rank. The lowest value is best, except "
        "for placed, succeeded, goodput and min_load. Values that text shows alike are tied, and "
        "the next figure decides. Rows that still tie share a rank, as in 1, 2, 2, 4. If a figure "
        "is a range, such as 200ms to 6.2s, its worse end is ranked; see RANGES. An undefined "
        "figure loses to any value, and a row whose replay cannot finish comes last.\n"
        "With scenario= and other keys, rank= makes a leaderboard. Each combination of the other "
        "keys gets one row, and is ranked within each scenario. The rows are sorted by the mean of "
        "those ranks, mean_rank. The column ranks lists them; text shows it for up to 12 "
        "scenarios, with x for a replay that did not finish. The figures of show= are then means "
        "over the scenarios. Under rank=, a finding only counts its rows, and text gives only the "
        "first cause of a halt. CSV and JSON have each row's findings and error.\n"
        "A row may be unable to apply a command, such as a CONNECT whose id is now active. The "
        "column skipped counts those commands. A row whose replay cannot go on has no figures, and "
        "the other rows are as usual. In text that row shows halted, and the finding of that name "
        "gives the cause. In CSV and JSON the cause is in the column error. Only if no row has "
        "figures is that an error, with status 2.\n"
        "The replays use all cores. runs= defaults to 1. The first run has the live scenario's "
        "random numbers, and each further run has its own. With two or more, the figures are "
        "means. If all runs come out the same, a warning says so, and text has no intervals.\n"
        "For a typed scenario, COMPARE names the first request on which the rows differ, and shows "
        "up to a screenful of placements. Among the FINDINGS that it can make are idle-key, "
        "late-set, not-steady and hash-luck.",
    .example = "SERVERS 10\nSET workers=1\nTRAFFIC 20000 rate=9 duration=exp(1)\n"
               "COMPARE policy=random,two-choices runs=4",
    .remainder = REMAINDER_WORDS,
    .options = (const struct command_option[]){{.name = "runs"},
                                               {.name = "show", .value = COMPLETE_FIGURE},
                                               {.name = "rank", .value = COMPLETE_FIGURE},
                                               {0}},
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_SWEEP},
    .is_onlooker = true,
    .run = run_compare,
};

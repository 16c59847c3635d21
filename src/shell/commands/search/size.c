/* SIZE. */
#include "study/search/size.h"
#include "shell/commands/search/searches.h"
#include "shell/files.h"
#include "shell/telling.h"
#include "study/measure/columns.h"
#include "study/measure/range_cells.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool read_question(struct shell *shell, const struct call *call,
                          struct size_question *question, struct error *error)
{
    int64_t spare = 0;
    if (!search_read_bounds(shell, call, true, &question->bounds, error) ||
        !call_option_number(call, "spare", 0, MAX_SERVERS / 2, &spare, error))
        return false;
    question->spare = (uint32_t)spare;
    return true;
}

static bool is_shown(const struct size_question *question, const struct size_answer *answer,
                     enum figure_id id)
{
    return id == FIGURE_SERVERS ||
           search_shows(&question->bounds, &answer->fewest.assessment.figures,
                        &answer->one_fewer.assessment.figures, id);
}

/* How the rows are written. */
struct layout {
    const struct class_figures *listed;
    bool has_ranges;
    bool for_people;
};

static void add_columns(struct table *table, const struct size_question *question,
                        const struct size_answer *answer, const struct layout *layout)
{
    const struct columns columns = columns_with(size_columns, layout->listed);
    for (const column_id *id = columns.of; *id != COLUMNS_END; id++) {
        if (*id == COLUMN_FINDINGS && layout->has_ranges)
            range_add_columns(table, layout->listed, columns.of);
        table_column(table, column_name(layout->listed, *id),
                     column_is_figure(*id) && is_shown(question, answer, *id) ? COLUMN_PLAIN
                                                                              : COLUMN_DATA_ONLY);
    }
    table_column(table, "", COLUMN_TEXT_ONLY);
}

/* `at_best` is the lower end of its servers, or 0 if they have no range. */
static void add_trial(struct table *table, const struct layout *layout,
                      const struct size_trial *trial, uint32_t at_best, const char *pool,
                      const char *remark)
{
    if (trial->servers == 0)
        return;
    const struct columns columns = columns_with(size_columns, layout->listed);
    struct figures figures = trial->assessment.figures;
    struct figure_ranges ranges = trial->assessment.ranges;
    figures.values[FIGURE_SERVERS] = trial->servers;
    ranges.causes[FIGURE_SERVERS] = at_best > 0 && !layout->for_people ? DOUBT_BOTH : 0;
    ranges.better.values[FIGURE_SERVERS] = at_best;
    for (const column_id *id = columns.of; *id != COLUMNS_END; id++) {
        if (*id == COLUMN_FINDINGS && layout->has_ranges)
            range_add_cells(table, layout->listed, columns.of, &figures, &ranges);
        if (*id == COLUMN_FINDINGS)
            findings_add_cell(table, trial->assessment.findings);
        else if (!column_is_figure(*id))
            table_add(table, *id == COLUMN_MEETS ? cell_bool(trial->meets) : cell_string(pool));
        else
            range_add_figure(table, layout->listed, *id, &figures, &ranges, layout->for_people);
    }
    table_add(table,
              cell_coloured(cell_string(remark), trial->meets ? COLOUR_GREEN : COLOUR_YELLOW));
}

static void write_remarks(struct buffer *out, const struct size_question *question,
                          const struct size_answer *answer)
{
    const struct assessment *fewest = &answer->fewest.assessment;
    const struct assessment *one_fewer = &answer->one_fewer.assessment;
    const bool is_mixed = answer->which.length > 0;
    const enum figure_id missed = bounds_first_miss(&question->bounds, one_fewer);
    /* The table does not show why these miss. */
    const bool is_puzzling =
        missed < FIGURE_SLOTS && (missed == FIGURE_RECOVERY || missed >= FIGURE_COUNT ||
                                  isnan(question->bounds.values[missed]));
    if (one_fewer->halted || (answer->one_fewer.servers > 0 && is_puzzling))
        buffer_format(out, "With one fewer, %s.\n",
                      bounds_describe_miss(&question->bounds, one_fewer).text);
    if (!isnan(question->bounds.values[FIGURE_DROP_RATE]) &&
        (figures_fail_beyond_drops(&fewest->figures) ||
         figures_fail_beyond_drops(&one_fewer->figures)))
        buffer_add_string(out,
                          "The bound on drop_rate holds for all that fail, which is fail_rate.\n");

    if (question->spare > 0)
        buffer_format(out, "Each pool was tried with %" PRIu32 " of its servers down%s.\n",
                      question->spare, is_mixed ? ", whichever hurt most to lose" : "");
    if (answer->erlang.servers > 0)
        buffer_format(
            out, "Erlang B takes arrivals to be Poisson; at %s erlangs it expects %s%% drops.\n",
            rounded_text(answer->offered_load).text,
            rounded_text(100 * answer->erlang_drop_rate).text);
}

static void tell_what_it_rests_on(struct shell *shell, const struct size_answer *answer)
{
    const struct assessment *fewest = &answer->fewest.assessment;
    const struct assessment *one_fewer = &answer->one_fewer.assessment;
    const bool found = answer->keeps_up.servers > 0;
    char where[48];
    char keeps_up[64];
    snprintf(where, sizeof where, " with %" PRIu32 " server%s", answer->fewest.servers,
             PLURAL(answer->fewest.servers));
    snprintf(keeps_up, sizeof keeps_up, "; %s %" PRIu32 "%s",
             found ? "the fewest that keep up are" : "none up to",
             found ? answer->keeps_up.servers : answer->most_tried, found ? "" : " keep up");
    search_tell(shell, fewest, where, keeps_up, one_fewer);
    if (fewest->skipped > 0)
        tell(shell, FINDING_SKIPPED,
             "the answer leaves out %" PRIu64 " command%s that such a pool cannot take",
             fewest->skipped, PLURAL(fewest->skipped));
    if (fewest->recovery != RECOVERY_NO_FAULT &&
        answer->fewest.servers > core_servers(shell_core(shell)) &&
        figures_fail_otherwise(&one_fewer->figures))
        tell(shell, FINDING_THINNED_FAULT,
             "a fault strikes no more servers in a larger pool, which so thins it out, or by luck "
             "misses it; health=, eject= or retries= may do with fewer");
    tell_of_schedule(shell, "SIZE", fewest->pending);
}

/* The fewest that will do at either end; 0 if none is found. */
static bool search_at_best(struct shell *shell, const struct replay *scenario,
                           struct size_question question, uint32_t *servers, struct error *error)
{
    struct size_answer answer;
    struct error failure;
    question.bounds.one_end_will_do = true;
    const bool found = size_search(&shell->simulation, scenario, &question, &answer, &failure);
    buffer_free(&answer.which);
    *servers = found ? answer.fewest.servers : 0;
    if (found || failure.kind == ERROR_INPUT)
        return true;
    *error = failure;
    return false;
}

/* `at_best` is 0 unless the answer is a range. Free the answer in any case. */
static bool search(struct shell *shell, const struct replay *scenario,
                   const struct size_question *question, struct size_answer *answer,
                   uint32_t *at_best, struct error *error)
{
    *at_best = 0;
    if (!size_search(&shell->simulation, scenario, question, answer, error)) {
        char servers[32];
        if (!search_may_hope(shell, error) ||
            !search_at_best(shell, scenario, *question, at_best, error) || *at_best == 0)
            return false;
        snprintf(servers, sizeof servers, "%" PRIu32 " server%s", *at_best, PLURAL(*at_best));
        search_tell_hope(shell, servers, error);
        return false;
    }
    if (answer->one_fewer.assessment.misses_at_one_end &&
        !search_at_best(shell, scenario, *question, at_best, error))
        return false;
    *at_best = *at_best < answer->fewest.servers ? *at_best : 0;
    if (*at_best > 0)
        search_blame_answer(&answer->fewest.assessment, &answer->one_fewer.assessment);
    return true;
}

static bool run_size(struct shell *shell, const struct call *call, struct error *error)
{
    struct size_question question = {0};
    struct size_answer answer = {0};
    struct replay scenario;
    struct report report = {0};
    if (!read_question(shell, call, &question, error) || !shell_scenario(shell, &scenario, error))
        return false;
    search_note_held(shell, call, &scenario);
    search_note_logged_faults(shell, &scenario);
    const struct layout layout = {&question.bounds.listed,
                                  simulation_has_ranges(&shell->simulation),
                                  shell_shows_text(shell)};
    uint32_t at_best = 0;
    if (!search(shell, &scenario, &question, &answer, &at_best, error)) {
        buffer_free(&answer.which);
        return false;
    }
    report.after = answer.which;
    add_columns(&report.table, &question, &answer, &layout);
    add_trial(&report.table, &layout, &answer.fewest, at_best, "fewest", "the fewest that will do");
    add_trial(&report.table, &layout, &answer.one_fewer, 0, "one-fewer", "one fewer");
    add_trial(&report.table, &layout, &answer.erlang, 0, "erlang-b", "what Erlang B prescribes");
    if (at_best > 0)
        buffer_format(&report.after,
                      "It takes %" PRIu32 " to %" PRIu32
                      " servers; the table has the cautious answer.\n",
                      at_best, answer.fewest.servers);
    write_remarks(&report.after, &question, &answer);
    if (core_census(shell_core(shell)).had_autoscaler)
        buffer_add_string(&report.after, "These pools have a fixed size, without AUTOSCALE; "
                                         "COMPARE autoscale.max= tries its limit.\n");
    if (!shell_add_report(shell, &report, error))
        return false;
    tell_what_it_rests_on(shell, &answer);
    return true;
}

const struct command size_command = {
    .name = NAME("SIZE"),
    .group = GROUP_LOAD,
    .usage = "figure=bound... [spare=n]",
    .summary = "find how many servers are needed",
    .help = "Finds the fewest servers with which the scenario keeps each named figure at or under "
            "its bound. It replays the scenario on pools of different sizes. What was SET after "
            "the last request holds from the start.\n"
            "Here drop_rate= bounds every request that is rejected, is lost, fails otherwise or "
            "can never end. A failure that no bound covers is not allowed at all. With spare=, the "
            "bounds must still hold after losing that many servers, chosen to hurt most.\n"
            "The rows are the answer, one server fewer, and for a drop rate the pool that Erlang B "
            "prescribes. If the servers differ, SIZE keeps the fastest servers, adds ones like the "
            "last, and says which.",
    .details = "A bound on recovery allows requests to fail. It is missed if the pool never "
               "recovers. If drops have no bound, it is also missed when over a tenth of the "
               "requests fail before the fault.\n"
               "A bound may be on a figure of a class, as in checkout.fail_rate=1%. No request of "
               "a class that a bound names may fail in a way that no bound covers. The other "
               "requests may fail freely, unless a figure of the whole is bounded too.\n"
               "Faults and outages hit as many servers in a smaller pool, as with COMPARE's "
               "servers=. If the answer's queues grow without bound, a warning names the fewest "
               "servers that keep up. Where there is no answer, SIZE says why, and whether that is "
               "proved. For what the search assumes, see SIZING in lbsh(7).",
    .example = "SET capacity=1\nTRAFFIC 10000 rate=8 duration=exp(1)\nSIZE drop_rate=1%",
    .remainder = REMAINDER_WORDS,
    .options = (const struct command_option[]){{.name = "spare"}, {0}},
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_BOUND},
    .is_onlooker = true,
    .run = run_size,
};

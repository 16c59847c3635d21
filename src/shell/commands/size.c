/* SIZE. */
#include "shell/files.h"
#include "study/sizing.h"

#include <inttypes.h>
#include <math.h>

static bool read_question(const struct call *call, struct size_question *question,
                          struct error *error)
{
    int64_t spare = 0;
    bool bounded = false;
    struct text rest = call->remainder;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        question->bounds.values[id] = NAN;
    for (struct text word, name, value; call_take_word(call, &rest, &word); bounded = true) {
        enum figure_id id = FIGURE_SERVERS;
        if (!text_cut(word, '=', &name, &value))
            return FAIL_AT(error, word, "expected figure=bound with no spaces, not '%s'",
                           show(word).text);
        name.length -= text_ends_with(name, "<");
        if (!figure_parse(name, &id, error))
            return false;
        if (!isnan(question->bounds.values[id]))
            return FAIL_AT(error, name, "%s is given twice", figure_table[id].name);
        if (!figure_parse_value(figure_table[id].kind, value, &question->bounds.values[id], error))
            return false;
        if (id <= FIGURE_PLACED || id == FIGURE_ACTIVE || id == FIGURE_PEAK_ACTIVE)
            return FAIL_AT(error, name,
                           "more servers do not lower %s; bound drop_rate, lost, p99 or the like",
                           figure_table[id].name);
    }
    if (!bounded)
        return call_fail_missing(call, "a bound, such as drop_rate=1%,", error);
    if (!call_option_number(call, "spare", 0, MAX_SERVERS / 2, &spare, error))
        return false;
    question->spare = (uint32_t)spare;
    return true;
}

static void add_trial(struct table *table, const struct size_trial *trial, const char *row,
                      const char *remark)
{
    if (trial->servers == 0)
        return;
    table_add(table, cell_int(trial->servers));
    for (enum figure_id id = FIGURE_REQUESTS; id < FIGURE_COUNT; id++)
        table_add(table, figure_cell(id, trial->figures.values[id]));
    table_add(table, cell_bool(trial->meets));
    table_add(table, cell_string(row));
    table_add(table,
              cell_coloured(cell_string(remark), trial->meets ? COLOUR_GREEN : COLOUR_YELLOW));
}

static bool run_size(struct shell *shell, const struct call *call, struct error *error)
{
    struct size_question question = {0};
    struct size_answer answer;
    struct destination destination;
    struct replay scenario;
    struct report report = {0};
    if (!read_question(call, &question, error) || !shell_scenario(shell, &scenario, error) ||
        !destination_of(shell, call, false, &destination, error) ||
        !size_search(&shell->simulation, &scenario, &question, &answer, error))
        return false;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        const bool shown = id == FIGURE_SERVERS || id == FIGURE_REJECTED ||
                           id == FIGURE_DROP_RATE || !isnan(question.bounds.values[id]);
        table_column(&report.table, figure_table[id].name, shown ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    }
    table_column(&report.table, "meets", COLUMN_DATA_ONLY);
    table_column(&report.table, "pool", COLUMN_DATA_ONLY);
    table_column(&report.table, "", COLUMN_TEXT_ONLY);
    add_trial(&report.table, &answer.fewest, "fewest", "the fewest that will do");
    add_trial(&report.table, &answer.one_fewer, "one-fewer", "one fewer");
    add_trial(&report.table, &answer.erlang, "erlang-b", "what Erlang B prescribes");
    if (answer.fewest.skipped > 0)
        buffer_format(&report.after,
                      "The answer leaves out %" PRIu64
                      " command%s that so few servers cannot take.\n",
                      answer.fewest.skipped, PLURAL(answer.fewest.skipped));
    if (question.spare > 0)
        buffer_format(&report.after, "Each pool was tried with %" PRIu32 " of its servers down.\n",
                      question.spare);
    if (answer.erlang.servers > 0)
        buffer_format(
            &report.after,
            "Erlang B takes arrivals to be Poisson; at %s erlangs it expects %s%% drops.\n",
            rounded_text(answer.offered_load).text,
            rounded_text(100 * answer.erlang_drop_rate).text);
    return report_send(shell, &destination, &report, error);
}

const struct command size_command = {
    .name = NAME("SIZE"),
    .group = GROUP_LOAD,
    .usage = "figure=bound... [spare=n]",
    .summary = "find how many servers are needed",
    .help = "Finds the fewest like servers with which the scenario keeps each named figure at or "
            "under its bound, by replaying it. What was SET after the last request holds from the "
            "start. A bound on time alone implies no drops. spare=1 "
            "asks that it hold with one server down. The rows are the answer, one server fewer, "
            "and for a drop rate the pool that Erlang B prescribes.",
    .example = "SET capacity=1\nTRAFFIC 10000 rate=8 duration=exp(1)\nSIZE drop_rate=1%",
    .remainder = REMAINDER_WORDS,
    .options = (const struct command_option[]){{.name = "spare"}, {0}},
    .writes = true,
    .completes = {COMPLETE_BOUND},
    .run = run_size,
};

/* SIZE. */
#include "shell/commands/provisos.h"
#include "shell/files.h"
#include "study/sizing.h"

#include <inttypes.h>
#include <math.h>

static bool read_question(struct shell *shell, const struct call *call,
                          struct size_question *question, struct error *error)
{
    int64_t spare = 0;
    bool bounded = false;
    struct text rest = call->remainder;
    question->bounds = figures_undefined();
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
        if (figure_is(id, FIGURE_NOT_FOR_SIZE))
            return FAIL_AT(error, name,
                           "more servers do not lower %s; bound drop_rate, lost, p99 or the like",
                           figure_table[id].name);
        proviso_of_bare_one(shell, figure_table[id].kind, value, question->bounds.values[id]);
    }
    if (!bounded)
        return call_fail_missing(call, "a bound, such as drop_rate=1%,", error);
    if (!call_option_number(call, "spare", 0, MAX_SERVERS / 2, &spare, error))
        return false;
    question->spare = (uint32_t)spare;
    return true;
}

static bool fails_otherwise(const struct size_trial *trial)
{
    const double *values = trial->figures.values;
    return values[FIGURE_FAILED] > values[FIGURE_REJECTED] + values[FIGURE_LOST];
}

/* Failures are shown only once there are any beside the rejected and the lost. */
static bool is_shown(const struct size_question *question, const struct size_answer *answer,
                     enum figure_id id)
{
    return id == FIGURE_SERVERS ||
           (id == FIGURE_STUCK &&
            answer->fewest.figures.values[id] + answer->one_fewer.figures.values[id] > 0) ||
           !isnan(question->bounds.values[id]) ||
           (figure_is(id, FIGURE_COUNTS_DROPS) &&
            (!figure_is(id, FIGURE_IS_LATE) || fails_otherwise(&answer->fewest) ||
             fails_otherwise(&answer->one_fewer)));
}

static void add_columns(struct table *table, const struct size_question *question,
                        const struct size_answer *answer, bool late)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_is(id, FIGURE_IS_LATE) == late)
            table_column(table, figure_table[id].name,
                         is_shown(question, answer, id) ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
}

static void add_figures(struct table *table, const struct size_trial *trial, bool late)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_is(id, FIGURE_IS_LATE) == late)
            table_add(table, id == FIGURE_SERVERS ? cell_int(trial->servers)
                                                  : figure_cell(id, trial->figures.values[id]));
}

static void add_trial(struct table *table, const struct size_trial *trial, const char *row,
                      const char *remark)
{
    if (trial->servers == 0)
        return;
    add_figures(table, trial, false);
    table_add(table, cell_bool(trial->meets));
    table_add(table, cell_string(row));
    add_figures(table, trial, true);
    table_add(table,
              cell_coloured(cell_string(remark), trial->meets ? COLOUR_GREEN : COLOUR_YELLOW));
}

/* The column drop_rate is the figure of STATS, so it may be less than what was judged. */
static void write_drop_shares(struct buffer *out, const struct size_answer *answer)
{
    const struct size_trial *trials[] = {&answer->fewest, &answer->one_fewer, &answer->erlang};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(trials); i++) {
        const double share = size_drop_share(&trials[i]->figures);
        const bool repeats =
            trials[i] == &answer->erlang && (answer->erlang.servers == answer->fewest.servers ||
                                             answer->erlang.servers == answer->one_fewer.servers);
        if (trials[i]->servers == 0 || repeats ||
            !(share > trials[i]->figures.values[FIGURE_DROP_RATE]))
            continue;
        buffer_format(out, "%s%s%% with %" PRIu32 " server%s",
                      any ? ", "
                      : fails_otherwise(trials[i]) || trials[i]->figures.values[FIGURE_STUCK] > 0
                          ? "The bound is on all that fail or never end: "
                          : "The bound is on the rejected and the lost together: ",
                      rounded_text(100 * share).text, trials[i]->servers,
                      PLURAL(trials[i]->servers));
        any = true;
    }
    buffer_add_string(out, any ? ".\n" : "");
}

static void warn_of_growth(struct shell *shell, const struct size_answer *answer)
{
    const bool found = answer->keeps_up.servers > 0;
    if (answer->fewest.grows)
        proviso(shell, NULL,
                "with %" PRIu32
                " server%s the queues grow without bound, so that answer holds only for a "
                "burst of this length; %s %" PRIu32 "%s",
                answer->fewest.servers, PLURAL(answer->fewest.servers),
                found ? "the fewest that keep up are" : "none up to",
                found ? answer->keeps_up.servers : answer->most_tried, found ? "" : " keep up");
}

static bool run_size(struct shell *shell, const struct call *call, struct error *error)
{
    struct size_question question = {0};
    struct size_answer answer;
    struct destination destination;
    struct replay scenario;
    struct report report = {0};
    if (!read_question(shell, call, &question, error) || !shell_scenario(shell, &scenario, error) ||
        !destination_of(shell, call, false, &destination, error) ||
        !size_search(&shell->simulation, &scenario, &question, &answer, error))
        return false;
    add_columns(&report.table, &question, &answer, false);
    table_column(&report.table, "meets", COLUMN_DATA_ONLY);
    table_column(&report.table, "pool", COLUMN_DATA_ONLY);
    add_columns(&report.table, &question, &answer, true);
    table_column(&report.table, "", COLUMN_TEXT_ONLY);
    add_trial(&report.table, &answer.fewest, "fewest", "the fewest that will do");
    add_trial(&report.table, &answer.one_fewer, "one-fewer", "one fewer");
    add_trial(&report.table, &answer.erlang, "erlang-b", "what Erlang B prescribes");
    if (!isnan(question.bounds.values[FIGURE_DROP_RATE]))
        write_drop_shares(&report.after, &answer);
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
    if (!report_send(shell, &destination, &report, error))
        return false;
    warn_of_growth(shell, &answer);
    proviso_of_schedule(shell, "SIZE", answer.fewest.pending);
    return true;
}

const struct command size_command = {
    .name = NAME("SIZE"),
    .group = GROUP_LOAD,
    .usage = "figure=bound... [spare=n]",
    .summary = "find how many servers are needed",
    .help = "Finds the fewest like servers with which the scenario keeps each named figure at or "
            "under its bound, by replaying it. What was SET after the last request holds from the "
            "start. drop_rate= bounds the rejected, the lost and all else that fails together, and "
            "drops that no bound "
            "covers are not allowed. spare=1 "
            "asks that it hold with one server down. The rows are the answer, one server fewer, "
            "and for a drop rate the pool that Erlang B prescribes.",
    .example = "SET capacity=1\nTRAFFIC 10000 rate=8 duration=exp(1)\nSIZE drop_rate=1%",
    .remainder = REMAINDER_WORDS,
    .options = (const struct command_option[]){{.name = "spare"}, {0}},
    .writes = true,
    .completes = {COMPLETE_BOUND},
    .run = run_size,
};

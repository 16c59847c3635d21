/* COMPARE. */
#include "shell/files.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_COLUMNS = 80 };

struct selection {
    enum figure_id figures[FIGURE_COUNT];
    size_t count;
};

static void select_figure(struct selection *selection, enum figure_id id)
{
    for (size_t i = 0; i < selection->count; i++)
        if (selection->figures[i] == id)
            return;
    selection->figures[selection->count++] = id;
}

static bool read_selection(struct text names, struct selection *selection, struct error *error)
{
    for (struct text name; names.length > 0;) {
        enum figure_id id = FIGURE_SERVERS;
        text_cut(names, ',', &name, &names);
        if (text_is(name, "skipped"))
            continue; /* it is there whenever it is not 0 */
        if (!figure_parse(name, &id, error))
            return false;
        select_figure(selection, id);
    }
    return true;
}

static bool is_ever_above_zero(const struct comparison *comparison, enum figure_id id)
{
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        if (comparison->rows[row].means.values[id] > 0)
            return true;
    return false;
}

/* What people most likely came for, first: the figures of whatever is going on. */
static struct selection select_by_interest(const struct comparison *comparison, bool typed)
{
    static const struct {
        enum figure_id figure;
        enum figure_id if_above_zero;
    } order[] = {
        {FIGURE_DROP_RATE, FIGURE_REJECTED},  {FIGURE_LOST, FIGURE_LOST},
        {FIGURE_MEAN_TIME, FIGURE_MEAN_WAIT}, {FIGURE_P99, FIGURE_MEAN_WAIT},
        {FIGURE_EVICTED, FIGURE_EVICTED},     {FIGURE_EVICTED_TWICE, FIGURE_EVICTED},
        {FIGURE_PEAK_RATE, FIGURE_EVICTED},   {FIGURE_MIN_LOAD, FIGURE_EVICTED},
        {FIGURE_MAX_LOAD, FIGURE_SERVERS},    {FIGURE_IMBALANCE, FIGURE_ACTIVE},
        {FIGURE_MEAN_WAIT, FIGURE_MEAN_WAIT}, {FIGURE_DROP_RATE, FIGURE_SERVERS},
        {FIGURE_MEAN_TIME, FIGURE_MEAN_TIME}, {FIGURE_P99, FIGURE_MEAN_TIME},
        {FIGURE_BUSY, FIGURE_BUSY},           {FIGURE_PEAK_ACTIVE, FIGURE_SERVERS},
    };
    static const enum figure_id of_typed[] = {FIGURE_PLACED, FIGURE_REJECTED, FIGURE_REROUTED,
                                              FIGURE_LOST,   FIGURE_MAX_LOAD, FIGURE_IMBALANCE};
    struct selection selection = {0};
    for (size_t i = 0; typed && i < COUNT_OF(of_typed); i++)
        select_figure(&selection, of_typed[i]);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (is_ever_above_zero(comparison, order[i].if_above_zero))
            select_figure(&selection, order[i].figure);
    return selection;
}

static void tabulate(struct table *table, const struct comparison *comparison,
                     const struct selection *selection, bool for_people)
{
    const struct sweep *sweep = &comparison->sweep;
    const enum figure_id twice =
        sweep_has(sweep, SWEEP_SERVERS) ? FIGURE_SERVERS : FIGURE_COUNT; /* a key already */
    bool skips = false;
    for (size_t row = 0; row < sweep_rows(sweep); row++)
        skips = skips || comparison->rows[row].skipped > 0;
    for (size_t key = 0; key < sweep->key_count; key++)
        table_column(table, sweep->keys[key].name, COLUMN_PLAIN);
    for (size_t i = 0; i < selection->count; i++) {
        char margin[sizeof table->columns[0].name];
        if (selection->figures[i] == twice)
            continue;
        snprintf(margin, sizeof margin, "%s_ci", figure_table[selection->figures[i]].name);
        table_column(table, figure_table[selection->figures[i]].name, COLUMN_PLAIN);
        table_column(table, margin, COLUMN_MARGIN);
    }
    table_column(table, "skipped", skips ? COLUMN_PLAIN : COLUMN_DATA_ONLY);

    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        const struct compared *compared = &comparison->rows[row];
        for (size_t key = 0; key < sweep->key_count; key++)
            table_add(table, sweep_cell(sweep, row, key, for_people));
        for (size_t i = 0; i < selection->count; i++) {
            const enum figure_id id = selection->figures[i];
            if (id == twice)
                continue;
            table_add(table, figure_cell(id, compared->means.values[id]));
            table_add(table, figure_cell(id, compared->margins.values[id]));
        }
        table_add(table, cell_number(CELL_INT, compared->skipped));
    }
}

static void tabulate_to_fit(struct table *table, const struct comparison *comparison,
                            struct selection selection, const struct style *style)
{
    for (;; selection.count--) {
        tabulate(table, comparison, &selection, true);
        if (selection.count == 1 || table->failed ||
            table_text_width(table, style) < LESSER(style->columns, (uint32_t)MOST_COLUMNS))
            return;
        table_free(table);
    }
}

static bool read_sweep(const struct shell *shell, const struct call *call,
                       struct comparison *comparison, struct error *error)
{
    int64_t runs = 1;
    struct text rest = call->remainder;
    for (struct text word, key, values; call_take_word(call, &rest, &word);) {
        if (!text_cut(word, '=', &key, &values))
            return FAIL_AT(error, word, "expected key=value,value with no spaces, not '%s'",
                           show(word).text);
        if (!sweep_add(&comparison->sweep, key, values, error))
            return false;
        if (text_is(key, "rate") && !shell->simulation.has_generated)
            return FAIL_AT(error, key, "rate= needs TRAFFIC or REPLAY in the scenario");
    }
    if (!call_option_number(call, "runs", 1, COMPARE_MAX_RUNS, &runs, error))
        return false;
    comparison->runs = (uint32_t)runs;
    if (comparison->sweep.key_count == 0 && runs == 1)
        return call_fail_missing(call, "what to compare", error);
    return core_census(shell->simulation.core).requests > 0 ||
           FAIL(error,
                "there are no requests to compare on; give some first, by hand or with TRAFFIC");
}

static void write_remarks(struct buffer *out, const struct comparison *comparison, bool text)
{
    size_t growing = 0;
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++) {
        if (comparison->rows[row].grows && growing++ < 4) {
            buffer_add_string(out, growing == 1 ? "The queues grow without bound with " : "; ");
            sweep_write_row(out, &comparison->sweep, row, SIZE_MAX);
        }
    }
    buffer_add_string(out, growing > 4 ? "; and more.\n" : growing > 0 ? ".\n" : "");
    if (text && comparison->runs > 1)
        buffer_format(out, "Means of %" PRIu32 " runs, with 95%% intervals.\n", comparison->runs);
}

static bool compare(struct shell *shell, const struct call *call, struct comparison *comparison,
                    struct error *error)
{
    const bool typed = !shell->simulation.has_generated;
    struct selection selection = {0};
    struct destination destination;
    struct replay scenario;
    struct report report = {0};
    struct text shown;
    if (!read_sweep(shell, call, comparison, error) ||
        (call_option(call, "show", &shown) && !read_selection(shown, &selection, error)) ||
        !shell_scenario(shell, &scenario, error) ||
        !destination_of(shell, call, false, &destination, error) ||
        !comparison_run(comparison, &scenario, error))
        return false;
    for (enum figure_id id = 0; shown.length == 0 && id < FIGURE_COUNT; id++)
        select_figure(&selection, id);
    if (shown.length == 0 && destination_is_text(&destination))
        tabulate_to_fit(&report.table, comparison, select_by_interest(comparison, typed),
                        &shell->console.style);
    else
        tabulate(&report.table, comparison, &selection, destination_is_text(&destination));
    write_remarks(&report.after, comparison, destination_is_text(&destination));
    if (typed && sweep_rows(&comparison->sweep) > 1 &&
        !comparison_write_parting(comparison, &scenario, &shell->files, &report.after, error)) {
        report_free(&report);
        return false;
    }
    return report_send(shell, &destination, &report, error);
}

static bool run_compare(struct shell *shell, const struct call *call, struct error *error)
{
    struct comparison comparison = {0};
    const bool compared = compare(shell, call, &comparison, error);
    comparison_free(compared ? &shell->comparison : &comparison);
    if (compared)
        shell->comparison = comparison;
    return compared;
}

const struct command compare_command = {
    .name = NAME("COMPARE"),
    .group = GROUP_LOAD,
    .usage = "key=value,value... [runs=n] [show=figure,figure]",
    .summary = "replay the scenario under other settings",
    .help =
        "Replays the scenario once for each combination, and leaves the state alone. A key is any "
        "setting, rules, servers or rate, and holds for the whole replay; 8..16 and 10..90..20 are "
        "ranges. runs= repeats each with other seeds, for 95% intervals. What a variant cannot "
        "apply is counted as skipped. PLOT p99, or any figure, then draws the result.",
    .example = "SERVERS 10\nSET workers=1\nTRAFFIC 20000 rate=9 duration=exp(1)\nCOMPARE "
               "policy=random,two-choices runs=4",
    .remainder = REMAINDER_WORDS,
    .options =
        (const struct command_option[]){{.name = "runs"}, {"show", COMPLETE_FIGURE, NULL}, {0}},
    .writes = true,
    .completes = {COMPLETE_SWEEP},
    .run = run_compare,
};

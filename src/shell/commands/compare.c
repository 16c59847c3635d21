/* COMPARE. */
#include "shell/commands/compare.h"

#include "shell/commands/provisos.h"
#include "shell/files.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_COLUMNS = 80 };

_Static_assert(SWEEP_MAX_KEYS + 2 * FIGURE_COUNT + 1 <= TABLE_MAX_COLUMNS,
               "a row has every figure and its margin");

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

static bool fails_otherwise(const struct comparison *comparison)
{
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++) {
        const double *values = comparison->rows[row].means.values;
        if (values[FIGURE_FAILED] > (values[FIGURE_REJECTED] + values[FIGURE_LOST]) * (1 + 1e-9))
            return true;
    }
    return false;
}

static bool has_further_tries(const struct comparison *comparison)
{
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        if (comparison->rows[row].means.values[FIGURE_AMPLIFICATION] > 1)
            return true;
    return false;
}

static bool has_slow_recovery(const struct comparison *comparison)
{
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        if (comparison->rows[row].collapses > 0 ||
            comparison->rows[row].means.values[FIGURE_RECOVERY] >= 1)
            return true;
    return false;
}

/* No row may look good for having failed. */
static void select_trouble(struct selection *selection, const struct comparison *comparison)
{
    const struct {
        enum figure_id figure;
        bool matters;
    } order[] = {
        {FIGURE_FAIL_RATE, fails_otherwise(comparison)},
        {FIGURE_STUCK, is_ever_above_zero(comparison, FIGURE_STUCK)},
        {FIGURE_DROP_RATE, is_ever_above_zero(comparison, FIGURE_DROP_RATE)},
        {FIGURE_LOST, is_ever_above_zero(comparison, FIGURE_LOST)},
        {FIGURE_RECOVERY, has_slow_recovery(comparison)},
        {FIGURE_AMPLIFICATION, has_further_tries(comparison)},
    };
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (order[i].matters)
            select_figure(selection, order[i].figure);
}

/* What people most likely came for, first: the figures of whatever is going on. */
static struct selection select_by_interest(const struct comparison *comparison, bool typed)
{
    static const struct {
        enum figure_id figure;
        enum figure_id if_above_zero;
    } order[] = {
        {FIGURE_MEAN_TIME, FIGURE_MEAN_WAIT}, {FIGURE_P99, FIGURE_MEAN_WAIT},
        {FIGURE_WASTED, FIGURE_WASTED},       {FIGURE_PEAK_QUEUE, FIGURE_PEAK_QUEUE},
        {FIGURE_EVICTED, FIGURE_EVICTED},     {FIGURE_EVICTED_TWICE, FIGURE_EVICTED},
        {FIGURE_PEAK_RATE, FIGURE_EVICTED},   {FIGURE_MIN_LOAD, FIGURE_EVICTED},
        {FIGURE_PEAK_LOAD, FIGURE_SERVERS},   {FIGURE_MEAN_WAIT, FIGURE_MEAN_WAIT},
        {FIGURE_DROP_RATE, FIGURE_SERVERS},   {FIGURE_MEAN_TIME, FIGURE_MEAN_TIME},
        {FIGURE_P99, FIGURE_MEAN_TIME},       {FIGURE_BUSY, FIGURE_BUSY},
        {FIGURE_PEAK_ACTIVE, FIGURE_SERVERS},
    };
    static const enum figure_id of_typed[] = {FIGURE_PLACED, FIGURE_REJECTED, FIGURE_REROUTED,
                                              FIGURE_LOST, FIGURE_PEAK_LOAD};
    struct selection selection = {0};
    for (size_t i = 0; typed && i < COUNT_OF(of_typed); i++)
        select_figure(&selection, of_typed[i]);
    select_trouble(&selection, comparison);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (is_ever_above_zero(comparison, order[i].if_above_zero))
            select_figure(&selection, order[i].figure);
    return selection;
}

/* Those that go before the column skipped, or after it. Programs get the late ones last. */
static struct selection part_of(const struct selection *selection, const struct sweep *sweep,
                                bool for_people, bool after)
{
    struct selection part = {0};
    for (size_t i = 0; i < selection->count; i++) {
        const enum figure_id id = selection->figures[i];
        const bool is_key = id == FIGURE_SERVERS && sweep_has(sweep, SWEEP_SERVERS);
        if (!is_key && (!for_people && figure_is(id, FIGURE_IS_LATE)) == after)
            select_figure(&part, id);
    }
    return part;
}

static void add_columns(struct table *table, const struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++) {
        char margin[sizeof table->columns[0].name];
        snprintf(margin, sizeof margin, "%s_ci", figure_table[selection->figures[i]].name);
        table_column(table, figure_table[selection->figures[i]].name, COLUMN_PLAIN);
        table_column(table, margin, COLUMN_MARGIN);
    }
}

static void add_figures(struct table *table, const struct selection *selection,
                        const struct compared *row)
{
    for (size_t i = 0; i < selection->count; i++) {
        const enum figure_id id = selection->figures[i];
        table_add(table, figure_cell(id, row->means.values[id]));
        table_add(table, figure_cell(id, row->margins.values[id]));
    }
}

static void tabulate(struct table *table, const struct comparison *comparison,
                     const struct selection *selection, bool for_people)
{
    const struct sweep *sweep = &comparison->sweep;
    const struct selection before = part_of(selection, sweep, for_people, false);
    const struct selection after = part_of(selection, sweep, for_people, true);
    bool skips = false;
    for (size_t row = 0; row < sweep_rows(sweep); row++)
        skips = skips || comparison->rows[row].skipped > 0;
    for (size_t key = 0; key < sweep->key_count; key++)
        table_column(table, sweep->keys[key].name, COLUMN_PLAIN);
    add_columns(table, &before);
    table_column(table, "skipped", skips ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    add_columns(table, &after);

    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        for (size_t key = 0; key < sweep->key_count; key++)
            table_add(table, sweep_cell(sweep, row, key, for_people));
        add_figures(table, &before, &comparison->rows[row]);
        table_add(table, cell_number(CELL_INT, comparison->rows[row].skipped));
        add_figures(table, &after, &comparison->rows[row]);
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

/* Nobody writes 0 as 000, so in 1,000 the comma was meant to group digits. */
static void mind_thousands(struct shell *shell, struct text values)
{
    for (size_t i = 1; i + 3 < values.length; i++) {
        const char *comma = &values.bytes[i];
        if (is_digit(comma[-1]) && comma[0] == ',' && comma[1] == '0' && is_digit(comma[2]) &&
            is_digit(comma[3]) && (i + 4 == values.length || !is_digit(comma[4]))) {
            proviso(shell, comma,
                    "%s is ambiguous: the comma before %.3s separates two values here; write a "
                    "large number without commas",
                    show(values).text, comma + 1);
            return;
        }
    }
}

static bool check_not_an_option(const struct call *call, struct text key, struct error *error)
{
    for (const struct command *const *command = commands; *command && !sweep_is_key(key); command++)
        if (command_option(*command, key))
            return FAIL_AT(error, key,
                           "%s= is an option of %s, and no key of %s; the keys are the settings, "
                           "rules, servers and rate",
                           command_option(*command, key)->name, (*command)->name.bytes,
                           call->command->name.bytes);
    return true;
}

bool compare_read_keys(struct shell *shell, const struct call *call, bool single,
                       struct sweep *sweep, struct error *error)
{
    struct text rest = call->remainder;
    for (struct text word, key, values; call_take_word(call, &rest, &word);) {
        if (!text_cut(word, '=', &key, &values))
            return FAIL_AT(error, word, "expected key=value%s with no spaces, not '%s'",
                           single ? "" : ",value", show(word).text);
        mind_thousands(shell, values);
        if (!check_not_an_option(call, key, error) || !sweep_add(sweep, key, values, error))
            return false;
        if (single && sweep_rows(sweep) > 1)
            return FAIL_AT(error, values, "%s takes one value for each key; COMPARE takes several",
                           call->command->name.bytes);
        if (text_is(key, "rate") && !shell->simulation.has_generated)
            return FAIL_AT(error, key, "rate= needs TRAFFIC or REPLAY in the scenario");
    }
    return true;
}

static bool read_sweep(struct shell *shell, const struct call *call, struct comparison *comparison,
                       struct error *error)
{
    int64_t runs = 1;
    if (!compare_read_keys(shell, call, false, &comparison->sweep, error) ||
        !call_option_number(call, "runs", 1, COMPARE_MAX_RUNS, &runs, error))
        return false;
    comparison->runs = (uint32_t)runs;
    if (comparison->sweep.key_count == 0 && runs == 1)
        return call_fail_missing(call, "what to compare", error);
    return core_census(shell->simulation.core).requests > 0 ||
           FAIL(error,
                "there are no requests to compare on; give some first, by hand or with TRAFFIC");
}

static bool row_grows(const struct compared *row)
{
    return row->grows;
}

static bool row_collapses(const struct compared *row)
{
    return row->collapses > 0;
}

static void name_rows(struct buffer *out, const struct comparison *comparison,
                      bool (*is_named)(const struct compared *), const char *lead)
{
    size_t named = 0;
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++) {
        const struct compared *compared = &comparison->rows[row];
        if (!is_named(compared) || named++ >= 4)
            continue;
        buffer_format(out, "%s%s", named == 1 ? lead : ";",
                      comparison->sweep.key_count == 0 ? ""
                      : named == 1                     ? " with "
                                                       : " ");
        sweep_write_row(out, &comparison->sweep, row, SIZE_MAX);
        if (is_named == row_collapses && comparison->runs > 1)
            buffer_format(out, " (in %" PRIu32 " of %" PRIu32 " runs)", compared->collapses,
                          comparison->runs);
    }
    buffer_add_string(out, named > 4 ? "; and more.\n" : named > 0 ? ".\n" : "");
}

static void write_remarks(struct buffer *out, const struct comparison *comparison, bool text)
{
    name_rows(out, comparison, row_collapses, "The pool collapses");
    name_rows(out, comparison, row_grows, "The queues grow without bound");

    if (text && comparison->runs > 1)
        buffer_format(out, "Means of %" PRIu32 " runs, with 95%% intervals.\n", comparison->runs);
}

/* The policy that the user most likely meant, if only policies that never decided read the key. */
static const struct policy *missing_reader(const struct comparison *comparison,
                                           const struct sweep_key *key,
                                           const struct policy *present)
{
    if (key->kind != SWEEP_SETTING || comparison->read.has[key->setting])
        return NULL;
    if (present->reads.has[key->setting])
        return present;
    const struct policy *const *policy = policies;
    while (*policy && !(*policy)->reads.has[key->setting])
        policy++;
    return *policy;
}

static bool warn_of_idle_key(struct shell *shell, const struct comparison *comparison,
                             const struct replay *scenario, const struct sweep_key *key,
                             struct error *error)
{
    const struct policy *reader =
        missing_reader(comparison, key, core_settings(shell_core(shell))->policy);
    const struct setting_change closing = replay_closing_settings(scenario);
    const struct setting_set late =
        settings_without(closing.given, comparison_variant(comparison, 0).held.given);
    struct buffer way_out = {0};
    if (reader && late.has[SETTING_POLICY] && closing.values.policy == reader) {
        buffer_format(
            &way_out,
            "SET policy=%s came after the requests; give it before them, or compare with policy=%s",
            reader->name, reader->name);
    } else if (reader) {
        buffer_format(&way_out, "no policy in force reads it; compare with policy=%s, which does",
                      reader->name);
    } else if (settings_any(late) && !closing.picks_rules) {
        buffer_add_string(&way_out, "SET");
        settings_write(&way_out, late, &closing.values);
        buffer_add_string(&way_out,
                          " came after the requests; give it before them, or compare with it");
    } else {
        buffer_format(
            &way_out,
            "nothing in the scenario tells these values apart; try others, and see HELP %s",
            key->kind == SWEEP_SETTING ? key->name : "COMPARE");
    }
    const bool written = !way_out.failed;
    if (written)
        proviso(shell, NULL, "%s has no effect here, on any decision or figure: %s", key->name,
                buffer_string(&way_out));
    buffer_free(&way_out);
    return written || FAIL_MEMORY(error);
}

static bool show_placements(struct shell *shell, const struct comparison *comparison,
                            const struct replay *scenario, struct error *error)
{
    struct buffer text = {0};
    if (core_census(shell_core(shell)).requests > shell->console.style.rows)
        return true;
    if (comparison_write_placements(comparison, scenario, &shell->console.style, &text, error))
        return console_print(&shell->console, &text, error);
    buffer_free(&text);
    return false;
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
    const bool shows_decisions = typed && sweep_rows(&comparison->sweep) > 1;
    if (shows_decisions &&
        !comparison_write_parting(comparison, &scenario, &shell->files, &report.after, error)) {
        report_free(&report);
        return false;
    }
    if (!report_send(shell, &destination, &report, error) ||
        (shows_decisions && destination_is_text(&destination) && !destination.to_file &&
         !show_placements(shell, comparison, &scenario, error)))
        return false;
    for (size_t key = 0; key < comparison->sweep.key_count; key++)
        if (comparison_key_is_idle(comparison, key) &&
            !warn_of_idle_key(shell, comparison, &scenario, &comparison->sweep.keys[key], error))
            return false;
    proviso_of_schedule(shell, "COMPARE", comparison->most_pending);
    comparison->print = scenario_print_of(scenario.entries, shell->journal.scenario);
    return true;
}

bool compare_check_current(struct shell *shell, struct error *error)
{
    const struct scenario_print *then = &shell->comparison.print;
    struct replay scenario;
    if (!shell->comparison.rows)
        return true;
    if (!shell_scenario(shell, &scenario, error))
        return false;
    const struct scenario_print now = scenario_print_of(scenario.entries, shell->journal.scenario);
    if (now.position != then->position || now.start != then->start)
        return FAIL(error,
                    "the last COMPARE was of another scenario; COMPARE again, and then PLOT");
    if (now.all != then->all)
        proviso(shell, NULL,
                "the scenario has changed since the COMPARE that this draws; COMPARE again to see "
                "it as it is now");
    return true;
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
        "apply is counted as skipped. A short typed scenario also gets its placements side by "
        "side. PLOT p99, or any figure, then draws the result, and RERUN makes one row the live "
        "scenario.",
    .example = "SERVERS 10\nSET workers=1\nTRAFFIC 20000 rate=9 duration=exp(1)\nCOMPARE "
               "policy=random,two-choices runs=4",
    .remainder = REMAINDER_WORDS,
    .options =
        (const struct command_option[]){{.name = "runs"}, {"show", COMPLETE_FIGURE, NULL}, {0}},
    .writes = true,
    .completes = {COMPLETE_SWEEP},
    .run = run_compare,
};

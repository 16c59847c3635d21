#include "shell/commands/search/audit_report.h"

#include <inttypes.h>
#include <math.h>

#include "import/config/wishes.h"
#include "scenario/encoding.h"
#include "scenario/script.h"
#include "shell/shell.h"
#include "study/measure/range_cells.h"

#define INDENT "  "

struct layout {
    const struct audit *audit;
    const struct config *config;
    bool for_people;
    bool has_ranges;
    size_t order[TROUBLE_COUNT]; /* none, and then the worst first */
};

/* Returns how many there are. */
static size_t write_commands(const struct audit *audit, struct text entries, const char *separator,
                             size_t most, struct buffer *out)
{
    struct entry_reader reader = {.bytes = entries};
    size_t count = 0;
    for (const struct entry *entry; (entry = entry_read(&reader)); count++) {
        buffer_add_string(out, count > 0 && count < most ? separator : "");
        if (count < most)
            script_write_entry(out, entry, &audit->symptoms.settings);
    }
    return count;
}

void audit_write_changes(const struct audit *audit, cure_set set, const struct config *config,
                         const char *separator, struct buffer *out)
{
    const struct treatment treatment = treatment_of(set, &audit->symptoms);
    if (config) {
        const struct wishes wishes =
            wishes_of(config, &audit->symptoms.settings, &treatment.change, treatment.more_servers);
        wishes_write(&wishes, separator, separator[0] == '\n', out);
        return;
    }
    struct buffer entries = {0};
    treatment_write(&treatment, patient_core(&audit->patient), &entries);
    write_commands(audit, buffer_text(&entries), separator, SIZE_MAX, out);
    out->failed = out->failed || entries.failed;
    buffer_free(&entries);
}

static const char *separator_in_a_line(const struct layout *layout)
{
    return layout->config && layout->audit->symptoms.settings.proxy == PROXY_NGINX ? " " : "; ";
}

static bool is_worse(const struct outcome *a, const struct outcome *b)
{
    return a->meets != b->meets ? b->meets : a->harm > b->harm;
}

static void put_in_order(struct layout *layout)
{
    const struct outcome *outcomes = layout->audit->untreated.of;
    for (size_t i = 0; i < TROUBLE_COUNT; i++) {
        size_t place = i;
        for (; place > 1 && is_worse(&outcomes[i], &outcomes[layout->order[place - 1]]); place--)
            layout->order[place] = layout->order[place - 1];
        layout->order[place] = i;
    }
}

/* `outcome` may be NULL. */
static void add_figure(struct table *table, const struct layout *layout,
                       const struct outcome *outcome, enum figure_id id)
{
    if (outcome)
        range_add_figure(table, NULL, id, &outcome->assessment.figures, &outcome->assessment.ranges,
                         layout->for_people);
    else
        table_add(table, cell_null(""));
}

static void add_verdict(struct table *table, const struct outcome *outcome)
{
    table_add(table,
              cell_coloured(cell_bool(outcome->meets), outcome->meets ? COLOUR_GREEN : COLOUR_RED));
}

static void add_text(struct table *table, struct buffer *text)
{
    table_add(table, text->length > 0 ? cell_text(buffer_text(text)) : cell_null(""));
    table->failed = table->failed || text->failed;
    buffer_free(text);
}

static const struct cure *cure_of(const struct audit *audit, const struct regimen *single)
{
    return &cures[single - audit->singles];
}

static void add_cure(struct table *table, const struct layout *layout, size_t trouble)
{
    const struct audit *audit = layout->audit;
    const struct regimen *best = audit->best[trouble];
    struct buffer text = {0};
    if (best && layout->for_people)
        buffer_add_string(&text, cure_of(audit, best)->name);
    else if (best)
        audit_write_changes(audit, best->cures, layout->config, separator_in_a_line(layout), &text);
    else if (layout->for_people && !audit->untreated.of[trouble].meets)
        buffer_add_string(&text,
                          audit_helps_together(audit, trouble) ? "none alone" : "nothing helps");
    add_text(table, &text);
    add_figure(table, layout, best ? &best->of[trouble] : NULL, FIGURE_FAILED);
    add_figure(table, layout, best ? &best->of[trouble] : NULL, FIGURE_P99);
}

static const column_id ranged[] = {FIGURE_FAILED, FIGURE_P99, COLUMNS_END};

static void add_row(struct table *table, const struct layout *layout, size_t trouble)
{
    const struct audit *audit = layout->audit;
    const struct outcome *outcome = &audit->untreated.of[trouble];
    struct buffer command = {0};
    table_add(table, cell_string(troubles[trouble].name));
    if (write_commands(audit, buffer_text(&audit->entries[trouble]), "", 1, &command) > 1)
        command.length = 0;
    add_text(table, &command);
    add_figure(table, layout, outcome, FIGURE_FAILED);
    add_figure(table, layout, outcome, FIGURE_P99);
    add_figure(table, layout, outcome, FIGURE_RECOVERY);
    add_verdict(table, outcome);
    add_cure(table, layout, trouble);
    add_figure(table, layout, &audit->together.of[trouble], FIGURE_FAILED);
    add_figure(table, layout, &audit->together.of[trouble], FIGURE_P99);
    add_verdict(table, &audit->together.of[trouble]);
    if (layout->has_ranges)
        range_add_cells(table, NULL, ranged, &outcome->assessment.figures,
                        &outcome->assessment.ranges);
    findings_add_cell(
        table, findings_with_doubts(outcome->assessment.findings,
                                    ranges_causes(&outcome->assessment.ranges, HEADLINE_FIGURES)));
}

static void write_setting(struct buffer *out, const struct audit *audit)
{
    const struct patient *patient = &audit->patient;
    const double calm = audit->untreated.of[TROUBLE_NONE].assessment.figures.values[FIGURE_P99];
    if (!patient->is_whole)
        buffer_format(out, "These are the busiest five minutes, from %s. ",
                      micros_text(patient->from).text);
    buffer_format(out, "Each trouble begins at %s, and a fault lasts %s.",
                  micros_text(trouble_start(patient)).text,
                  micros_text(trouble_span(patient)).text);
    if (!audit->has_bounds)
        buffer_format(out, " It is met if under %g%% fail", 100 * AUDIT_FAIL_RATE);
    if (!audit->has_bounds && !isnan(calm))
        buffer_format(out, " and p99 stays within %s",
                      seconds_rounded_text(AUDIT_P99_FACTOR * calm).text);
    buffer_add_string(out, audit->has_bounds ? "\n" : ".\n");
}

static bool show_troubles(struct shell *shell, const struct layout *layout, struct error *error)
{
    static const char *const columns[] = {"failed", "p99",          "recovery", "meets",
                                          "cure",   "cured_failed", "cured_p99"};
    enum { RECOVERY_COLUMN = 4 }; /* the first to go where the table is too wide */
    static const char *const of_all_changes[] = {"patched_failed", "patched_p99", "patched_meets"};
    struct report report = {0};
    table_column(&report.table, "trouble", COLUMN_PLAIN);
    table_column(&report.table, "command", COLUMN_DATA_ONLY);
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(&report.table, columns[i], COLUMN_PLAIN);
    for (size_t i = 0; i < COUNT_OF(of_all_changes); i++)
        table_column(&report.table, of_all_changes[i], COLUMN_DATA_ONLY);
    if (layout->has_ranges)
        range_add_columns(&report.table, NULL, ranged);
    table_column(&report.table, "findings", COLUMN_DATA_ONLY);
    for (size_t i = 0; i < TROUBLE_COUNT; i++)
        add_row(&report.table, layout, layout->order[i]);
    if (layout->for_people &&
        table_text_width(&report.table, shell_style(shell)) >= shell_style(shell)->columns)
        report.table.columns[RECOVERY_COLUMN].role = COLUMN_DATA_ONLY;
    write_setting(&report.after, layout->audit);
    return shell_add_report(shell, &report, error);
}

static void write_legend(struct buffer *out, const struct layout *layout)
{
    const struct audit *audit = layout->audit;
    enum { MOST_LINES = 4 };
    cure_set told = 0;
    buffer_add_string(out, "\nTo see a trouble for yourself, type this before the traffic:\n");
    for (size_t i = 1; i < TROUBLE_COUNT; i++) {
        const size_t trouble = layout->order[i];
        buffer_format(out, INDENT "%-9s", troubles[trouble].name);
        const size_t count = write_commands(audit, buffer_text(&audit->entries[trouble]),
                                            "\n" INDENT "         ", MOST_LINES, out);
        buffer_add_string(out, count > MOST_LINES ? "  # and so on\n" : "\n");
    }
    for (size_t i = 0; i < TROUBLE_COUNT; i++) {
        const struct regimen *best = audit->best[layout->order[i]];
        if (!best || (told & best->cures))
            continue;
        buffer_format(out, "%s" INDENT "%-15s", told ? "" : "\nEach cure was tried alone:\n",
                      cure_of(audit, best)->name);
        audit_write_changes(audit, best->cures, layout->config, "\n" INDENT "               ", out);
        buffer_add_char(out, '\n');
        told |= best->cures;
    }
}

static void write_verdict(struct buffer *out, const struct audit *audit)
{
    const size_t before = regimen_meets(&audit->untreated);
    const size_t all = TROUBLE_COUNT - 1;
    if (audit->together.cures && before == all)
        buffer_add_string(out,
                          "Every trouble is met already. These changes would do further good:");
    else if (audit->together.cures)
        buffer_format(out,
                      "These changes together do the most good, and meet %zu of the %zu troubles:",
                      regimen_meets(&audit->together), all);
    else
        buffer_add_string(out, before == all
                                   ? "Every trouble is met, and there is nothing to change."
                                   : "No change to the settings helps.");
}

static void write_enlargement(struct buffer *out, const struct audit *audit)
{
    const uint32_t more = treatment_of(audit->enlarged.cures, &audit->symptoms).more_servers;
    const char *separator = " ";
    if (more == 0)
        return;
    buffer_format(out, "With %" PRIu32 " more server%s, it would also meet", more, PLURAL(more));
    for (size_t i = 1; i < TROUBLE_COUNT; i++) {
        if (audit->enlarged.of[i].meets && !audit->together.of[i].meets) {
            buffer_format(out, "%s%s", separator, troubles[i].name);
            separator = ", ";
        }
    }
    buffer_add_string(out, ".\n");
}

static bool show_with_all_changes(struct shell *shell, const struct layout *layout,
                                  struct error *error)
{
    static const char *const columns[] = {"with all changes", "failed", "p99", "meets"};
    struct report report = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(&report.table, columns[i], COLUMN_PLAIN);
    for (size_t i = 0; i < TROUBLE_COUNT; i++) {
        const struct outcome *outcome = &layout->audit->together.of[layout->order[i]];
        table_add(&report.table, cell_string(troubles[layout->order[i]].name));
        add_figure(&report.table, layout, outcome, FIGURE_FAILED);
        add_figure(&report.table, layout, outcome, FIGURE_P99);
        add_verdict(&report.table, outcome);
    }
    return shell_add_report(shell, &report, error);
}

/* The changes come last, to be copied. */
static bool show_together(struct shell *shell, const struct layout *layout, struct error *error)
{
    const struct audit *audit = layout->audit;
    const bool has_changes = audit->together.cures != 0;
    struct buffer legend = {0};
    struct buffer text = {0};
    write_legend(&legend, layout);
    buffer_add_char(&legend, '\n');
    if (!shell_add_print(shell, &legend, error) ||
        (has_changes && !show_with_all_changes(shell, layout, error)))
        return false;

    write_enlargement(&text, audit);
    buffer_add_string(&text, has_changes ? "\n" : "");
    write_verdict(&text, audit);
    buffer_add_string(&text, has_changes ? "\n" INDENT : "");
    audit_write_changes(audit, audit->together.cures, layout->config, "\n" INDENT, &text);
    buffer_add_char(&text, '\n');
    return shell_add_print(shell, &text, error);
}

static bool note_together(struct shell *shell, const struct layout *layout, struct error *error)
{
    struct buffer text = {0};
    write_verdict(&text, layout->audit);
    buffer_add_string(&text, layout->audit->together.cures ? " " : "");
    audit_write_changes(layout->audit, layout->audit->together.cures, layout->config,
                        separator_in_a_line(layout), &text);
    const bool written = !text.failed;
    if (written)
        shell_note(shell, "%.*s", TEXT_ARGS(buffer_text(&text)));
    buffer_free(&text);
    return written || FAIL_MEMORY(error);
}

bool audit_show(struct shell *shell, const struct audit *audit, const struct config *config,
                struct error *error)
{
    struct layout layout = {.audit = audit,
                            .config = config,
                            .for_people = shell_shows_text(shell),
                            .has_ranges = simulation_has_ranges(&shell->simulation)};
    put_in_order(&layout);
    if (!show_troubles(shell, &layout, error))
        return false;
    return layout.for_people && !shell_writes_bare(shell) ? show_together(shell, &layout, error)
                                                          : note_together(shell, &layout, error);
}

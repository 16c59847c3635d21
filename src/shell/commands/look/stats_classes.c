#include "shell/commands/look/stats_classes.h"

#include "study/measure/columns.h"
#include "study/measure/range_cells.h"

/* Requests without a class have no row unless they count for something. */
static class_id first_row(const struct figures_by_class *classes)
{
    for (enum figure_id id = 0; classes->count > 0 && id < FIGURE_COUNT; id++)
        if (classes->of[0].figures.values[id] > 0)
            return 0;
    return 1;
}

static bool is_in_play(const struct shell *shell, enum figure_id id)
{
    const struct figures_by_class *classes = &shell->measured.classes;
    for (class_id row = first_row(classes); row < classes->count; row++)
        if (figure_is_in_play(&shell->simulation, &classes->of[row].figures, id))
            return true;
    return false;
}

/* Those that are in play, the most telling first. */
static size_t choose_for_people(const struct shell *shell, enum figure_id *ids)
{
    static const enum figure_id telling[] = {
        FIGURE_REQUESTS, FIGURE_FAIL_RATE, FIGURE_DROP_RATE, FIGURE_STUCK,
        FIGURE_P99,      FIGURE_MEAN_TIME, FIGURE_MEAN_WAIT, FIGURE_AMPLIFICATION,
        FIGURE_TIMEOUTS, FIGURE_GOODPUT,   FIGURE_P50};
    bool is_chosen[FIGURE_COUNT] = {false};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(telling) + FIGURE_COUNT; i++) {
        const enum figure_id id =
            i < COUNT_OF(telling) ? telling[i] : (enum figure_id)(i - COUNT_OF(telling));
        if (!is_chosen[id] && figure_is_for_classes(id) && is_in_play(shell, id))
            ids[count++] = id;
        is_chosen[id] = true;
    }
    return count;
}

/* Text has the first `count` of `ids`. */
static void tabulate(struct table *table, struct shell *shell, const enum figure_id *ids,
                     size_t count)
{
    const struct figures_by_class *classes = &shell->measured.classes;
    bool is_shown[COLUMNS_END] = {false};
    for (size_t i = 0; i < count; i++)
        is_shown[ids[i]] = true;
    table_column(table, "class", COLUMN_PLAIN);
    const bool has_ranges = simulation_has_ranges(&shell->simulation);
    for (const column_id *id = class_columns; *id != COLUMNS_END; id++) {
        if (*id == COLUMN_FINDINGS && has_ranges)
            range_add_columns(table, NULL, class_columns);
        table_column(table, column_name(NULL, *id),
                     is_shown[*id] ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    }
    for (class_id row = first_row(classes); row < classes->count; row++) {
        table_add(table, row > 0 ? cell_string(classes->of[row].name) : cell_null("(none)"));
        const struct figures *figures = &classes->of[row].figures;
        const struct figure_ranges *ranges = &shell->measured.class_ranges[row];
        for (const column_id *id = class_columns; *id != COLUMNS_END; id++) {
            if (*id == COLUMN_FINDINGS && has_ranges)
                range_add_cells(table, NULL, class_columns, figures, ranges);
            if (column_is_figure(*id))
                range_add_figure(table, NULL, *id, figures, ranges, shell_shows_text(shell));
            else
                findings_add_cell(table, shell_findings(shell) | findings_of_doubts(ranges_causes(
                                                                     ranges, HEADLINE_FIGURES)));
        }
    }
}

bool stats_show_classes(struct shell *shell, doubt_set *shown, struct error *error)
{
    enum { FEWEST_FIGURES = 3 };
    const struct style *style = shell_style(shell);
    const bool for_people = shell_shows_text(shell);
    struct report report = {0};
    enum figure_id ids[FIGURE_COUNT];
    if (!shell_measure(shell, true, error))
        return false;
    if (shell->measured.classes.count == 0) {
        buffer_add_string(&report.after,
                          "No request has had a class; TRAFFIC and CONNECT take class=name.\n");
        if (for_people && !shell->destination.to_file)
            return shell_add_prose(shell, &report.after, error);
    }
    const size_t in_play = choose_for_people(shell, ids);
    size_t count = in_play;
    for (;; count--) {
        tabulate(&report.table, shell, ids, count);
        if (!for_people || count <= FEWEST_FIGURES ||
            table_text_width(&report.table, style) < style->columns || report.table.failed)
            break;
        table_free(&report.table);
    }
    figure_set judged = HEADLINE_FIGURES;
    for (size_t i = 0; for_people && i < count; i++)
        judged |= figure_bit(ids[i]);
    for (class_id row = 0; row < shell->measured.classes.count; row++)
        *shown |= ranges_causes(&shell->measured.class_ranges[row], judged);
    if (!shell_add_report(shell, &report, error))
        return false;
    if (count < in_play && style->interactive)
        shell_note(shell, "these are the figures that fit; to=FILE.csv has them all");
    return true;
}

#include "shell/commands/search/compare_table.h"

#include "shell/figure_names.h"
#include "shell/shell.h"
#include "study/measure/columns.h"
#include "study/measure/range_cells.h"
#include "study/search/bounds.h"

#include <stdio.h>

enum { MOST_COLUMNS = 80 };

_Static_assert(SWEEP_MAX_KEYS + 4 * FIGURE_SLOTS + 5 <= TABLE_MAX_COLUMNS,
               "a row has every figure, its margin and its ends");

bool selection_has(const struct selection *selection, enum figure_id id)
{
    for (size_t i = 0; i < selection->count; i++)
        if (selection->figures[i] == id)
            return true;
    return false;
}

static void select_figure(struct selection *selection, enum figure_id id)
{
    if (!selection_has(selection, id))
        selection->figures[selection->count++] = id;
}

static void select_all(struct selection *selection, const struct selection *others)
{
    for (size_t i = 0; i < others->count; i++)
        select_figure(selection, others->figures[i]);
}

bool selection_read(struct shell *shell, const struct sweep *sweep, struct text names,
                    struct class_figures *listed, struct selection *selection, struct error *error)
{
    for (struct text name; names.length > 0;) {
        enum figure_id id = FIGURE_SERVERS;
        text_cut(names, ',', &name, &names);
        if (text_is(name, "skipped"))
            continue; /* it is there whenever it is not 0 */
        if (!figure_read(shell, sweep, name, listed, &id, error))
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
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        if (figures_fail_beyond_drops(&comparison->rows[row].means))
            return true;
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
            findings_have(comparison->rows[row].findings, FINDING_BACKED_UP) ||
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
        {FIGURE_WASTED, is_ever_above_zero(comparison, FIGURE_WASTED)},
    };
    for (size_t i = 0; i < COUNT_OF(order); i++)
        if (order[i].matters)
            select_figure(selection, order[i].figure);
}

/* Ranges are wide, and those that the findings speak of must not be crowded out. */
static void select_ranges(struct selection *selection, const struct comparison *comparison)
{
    if (comparison_causes(comparison, figure_bit(FIGURE_FAILED)) &&
        !comparison_causes(comparison, figure_bit(FIGURE_FAIL_RATE)))
        select_figure(selection, FIGURE_FAILED);
    if (!comparison_causes(comparison, HEADLINE_FIGURES))
        return;
    if (is_ever_above_zero(comparison, FIGURE_FAIL_RATE))
        select_figure(selection, FIGURE_FAIL_RATE);
    select_figure(selection, FIGURE_MEAN_TIME);
    select_figure(selection, FIGURE_P99);
}

/* Drops the figures whose ranges come only of doubts that do not affect the headline figures.
 * Nobody has asked for those. */
static void drop_idle_ranges(struct selection *selection, const struct comparison *comparison)
{
    const doubt_set told = comparison_causes(comparison, HEADLINE_FIGURES);
    size_t kept = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const doubt_set causes = comparison_causes(comparison, figure_bit(selection->figures[i]));
        if (!causes || (causes & told))
            selection->figures[kept++] = selection->figures[i];
    }
    selection->count = kept;
}

/* What people most likely came for, first: the figures of whatever is going on. */
static struct selection select_by_interest(const struct comparison *comparison)
{
    struct interest {
        enum figure_id figure;
        enum figure_id if_above_zero;
    };
    static const struct interest of_typed[] = {
        {FIGURE_PLACED, FIGURE_SERVERS},    {FIGURE_REJECTED, FIGURE_SERVERS},
        {FIGURE_REROUTED, FIGURE_EVICTED},  {FIGURE_LOST, FIGURE_EVICTED},
        {FIGURE_PEAK_LOAD, FIGURE_SERVERS},
    };
    static const struct interest of_any[] = {
        {FIGURE_MEAN_TIME, FIGURE_MEAN_WAIT},
        {FIGURE_P99, FIGURE_MEAN_WAIT},
        {FIGURE_PEAK_QUEUE, FIGURE_PEAK_QUEUE},
        {FIGURE_PROBES, FIGURE_PROBES},
        {FIGURE_EVICTED, FIGURE_EVICTED},
        {FIGURE_EVICTED_TWICE, FIGURE_EVICTED},
        {FIGURE_PEAK_RATE, FIGURE_EVICTED},
        {FIGURE_MIN_LOAD, FIGURE_EVICTED},
        {FIGURE_PEAK_LOAD, FIGURE_SERVERS},
        {FIGURE_MEAN_WAIT, FIGURE_MEAN_WAIT},
        {FIGURE_MEAN_TIME, FIGURE_MEAN_TIME},
        {FIGURE_P99, FIGURE_MEAN_TIME},
        {FIGURE_BUSY, FIGURE_BUSY},
        {FIGURE_PEAK_ACTIVE, FIGURE_SERVERS},
    };
    struct selection selection = {0};
    for (size_t i = 0; !comparison->has_generated && i < COUNT_OF(of_typed); i++)
        if (is_ever_above_zero(comparison, of_typed[i].if_above_zero))
            select_figure(&selection, of_typed[i].figure);
    select_ranges(&selection, comparison);
    select_trouble(&selection, comparison);
    if (comparison->has_clients) /* whose rate is a result */
        select_figure(&selection, FIGURE_GOODPUT);
    for (size_t i = 0; i < COUNT_OF(of_any); i++)
        if (is_ever_above_zero(comparison, of_any[i].if_above_zero))
            select_figure(&selection, of_any[i].figure);
    drop_idle_ranges(&selection, comparison);
    return selection;
}

/* The columns after the keys. Between two of the list's other columns, the figures come in the
 * order in which they were selected; for people, all of them come first. */
static void order_columns(const struct selection *selection, const struct comparison *comparison,
                          bool for_people, column_id *out)
{
    const struct columns columns = columns_with(compare_columns, &comparison->listed);
    bool is_due[FIGURE_SLOTS];
    bool is_out[FIGURE_SLOTS] = {[FIGURE_SERVERS] = sweep_has(&comparison->sweep, SWEEP_SERVERS)};
    memset(is_due, for_people, sizeof is_due);
    for (const column_id *id = columns.of;; id++) {
        if (column_is_figure(*id)) {
            is_due[*id] = true;
            continue;
        }
        for (size_t i = 0; i < selection->count; i++) {
            const enum figure_id figure = selection->figures[i];
            if (is_due[figure] && !is_out[figure])
                *out++ = (column_id)figure;
            is_out[figure] = is_out[figure] || is_due[figure];
        }
        if ((*out++ = *id) == COLUMNS_END)
            return;
    }
}

void add_figure_columns(struct table *table, const char *name, bool shown, bool with_margin)
{
    char margin[sizeof table->columns[0].name];
    snprintf(margin, sizeof margin, "%s_ci", name);
    table_column(table, name, shown ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    table_column(table, margin, shown && with_margin ? COLUMN_MARGIN : COLUMN_DATA_ONLY);
}

/* In text a row only shows that it has halted, as a finding gives the cause. */
static void add_cells(struct table *table, const struct class_figures *listed, column_id id,
                      const struct compared *row, bool for_people)
{
    if (column_is_figure(id)) {
        range_add_figure(table, listed, id, &row->means, &row->ranges, for_people);
        range_add_margin(table, listed, id, &row->margins, &row->ranges, for_people);
    } else if (id == COLUMN_SKIPPED) {
        table_add(table, cell_number(CELL_INT, row->skipped));
    } else if (id == COLUMN_FINDINGS) {
        findings_add_cell(table, row->findings);
    } else {
        table_add(table, row->error ? cell_coloured(cell_string(for_people ? "halted" : row->error),
                                                    COLOUR_RED)
                                    : cell_null(""));
    }
}

static void tabulate(struct table *table, const struct comparison *comparison,
                     const struct selection *selection, const struct standings *standings,
                     bool for_people)
{
    const struct sweep *sweep = &comparison->sweep;
    const bool with_margins = !comparison_runs_are_idle(comparison);
    column_id columns[COLUMNS_END + 1];
    bool is_shown[COLUMNS_END] = {[COLUMN_ERROR] = comparison_errors(comparison) > 0};
    order_columns(selection, comparison, for_people, columns);
    for (size_t row = 0; row < sweep_rows(sweep); row++)
        is_shown[COLUMN_SKIPPED] = is_shown[COLUMN_SKIPPED] || comparison->rows[row].skipped > 0;

    /* People read the rank first, and programs get a new column last. */
    if (standings->of)
        table_column(table, "rank", COLUMN_TEXT_ONLY);
    for (size_t key = 0; key < sweep->key_count; key++)
        table_column(table, sweep->keys[key].name, COLUMN_PLAIN);
    for (const column_id *id = columns; *id != COLUMNS_END; id++) {
        if (*id == COLUMN_FINDINGS && comparison->has_ranges)
            range_add_columns(table, &comparison->listed, columns);
        if (column_is_figure(*id))
            add_figure_columns(table, column_name(&comparison->listed, *id), true, with_margins);
        else
            table_column(table, column_name(NULL, *id),
                         is_shown[*id] ? COLUMN_PLAIN : COLUMN_DATA_ONLY);
    }
    if (standings->of)
        table_column(table, "rank", COLUMN_DATA_ONLY);

    for (size_t place = 0; place < sweep_rows(sweep); place++) {
        const size_t row = standings->of ? standings->of[place].row : place;
        if (standings->of)
            table_add(table, cell_count(standings->of[place].rank));
        for (size_t key = 0; key < sweep->key_count; key++)
            table_add(table, sweep_cell(sweep, row, key, for_people));
        const struct compared *compared = &comparison->rows[row];
        for (const column_id *id = columns; *id != COLUMNS_END; id++) {
            if (*id == COLUMN_FINDINGS && comparison->has_ranges)
                range_add_cells(table, &comparison->listed, columns, &compared->means,
                                &compared->ranges);
            add_cells(table, &comparison->listed, *id, compared, for_people);
        }
        if (standings->of)
            table_add(table, cell_count(standings->of[place].rank));
    }
}

/* Drops figures from the end until the table fits the screen. False without memory. */
static bool fit(struct selection *selection, const struct comparison *comparison,
                const struct compare_view *view, const struct style *style)
{
    for (;; selection->count--) {
        struct table table = {0};
        tabulate(&table, comparison, selection, &view->standings, true);
        const size_t width = table_text_width(&table, style);
        const bool measured = !table.failed;
        table_free(&table);
        if (selection->count <= GREATER(view->ranked_by.count, (size_t)1) || !measured ||
            width < LESSER(style->columns, (uint32_t)MOST_COLUMNS))
            return measured;
    }
}

bool list_class_failures(struct class_figures *listed, struct error *error)
{
    for (enum figure_id id = FIGURE_COUNT;
         id < class_figures_end(listed) && listed->count < MAX_CLASS_FIGURES; id++) {
        const struct named_figure all = figure_beside(listed, id, FIGURE_FAIL_RATE);
        enum figure_id added = FIGURE_SERVERS;
        if (figure_base(listed, id) == FIGURE_DROP_RATE &&
            !class_figures_add(listed, &all, &added, error))
            return false;
    }
    return true;
}

/* FIGURE_SLOTS unless this is a class's drop_rate, and its fail_rate is listed. */
static enum figure_id fail_rate_beside(const struct class_figures *listed, enum figure_id id)
{
    const struct named_figure all = figure_beside(listed, id, FIGURE_FAIL_RATE);
    return id >= FIGURE_COUNT && figure_base(listed, id) == FIGURE_DROP_RATE
               ? class_figures_find(listed, &all)
               : FIGURE_SLOTS;
}

/* A class may not look good for having failed in other ways either. */
static void select_class_failures(struct selection *selection, const struct comparison *comparison)
{
    for (size_t i = 0; i < selection->count; i++) {
        const enum figure_id drops = selection->figures[i];
        const enum figure_id all = fail_rate_beside(&comparison->listed, drops);
        for (size_t row = 0; all < FIGURE_SLOTS && row < sweep_rows(&comparison->sweep); row++) {
            const double *values = comparison->rows[row].means.values;
            if (values[all] > values[drops] * (1 + 1e-9))
                select_figure(selection, all);
        }
    }
}

void compare_mind_ranges(const struct shell *shell, struct comparison *comparison,
                         const struct compare_view *view)
{
    struct selection selection = view->shown;
    figure_set shown = selection.count > 0 ? 0 : HEADLINE_FIGURES;
    select_all(&selection, &view->ranked_by);
    for (size_t i = 0; i < selection.count; i++)
        shown |= figure_bit(selection.figures[i]);
    if (selection_has(&selection, FIGURE_DROP_RATE)) /* text may add it */
        shown |= figure_bit(FIGURE_FAIL_RATE);
    comparison_judge_by(comparison, shown);
    /* A key that settles every doubt takes no columns away. */
    if (!sweep_has(&comparison->sweep, SWEEP_SCENARIO) && simulation_has_ranges(&shell->simulation))
        comparison->has_ranges = true;
}

void compare_tabulate(struct table *table, const struct comparison *comparison,
                      const struct compare_view *view, bool for_people, const struct style *style)
{
    struct selection own = view->shown;
    for (enum figure_id id = 0; !view->is_chosen && !for_people && id < FIGURE_COUNT; id++)
        select_figure(&own, id);
    select_all(&own, &view->ranked_by);
    if (for_people && selection_has(&own, FIGURE_DROP_RATE) && fails_otherwise(comparison))
        select_figure(&own, FIGURE_FAIL_RATE);
    if (for_people)
        select_class_failures(&own, comparison);
    if (!view->is_chosen && for_people) {
        const struct selection of_interest = select_by_interest(comparison);
        select_all(&own, &of_interest);
        table->failed = !fit(&own, comparison, view, style);
    }
    tabulate(table, comparison, &own, &view->standings, for_people);
}

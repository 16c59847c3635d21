#include "shell/commands/look/stats_windows.h"

#include "shell/commands/look/plot_order.h"
#include "shell/commands/search/compare_table.h"
#include "study/measure/columns.h"
#include "study/measure/windows.h"

#include <math.h>
#include <stdio.h>

/* Those that tell the story, the most telling first. */
static size_t choose_for_people(const struct simulation *simulation, const struct windows *windows,
                                column_id *ids)
{
    static const enum figure_id telling[] = {
        FIGURE_REQUESTS, FIGURE_TRIES,      FIGURE_REJECTED, FIGURE_SUCCEEDED, FIGURE_FAILED,
        FIGURE_ACTIVE,   FIGURE_PEAK_QUEUE, FIGURE_P50,      FIGURE_P99,       FIGURE_BUSY,
        FIGURE_EVICTED,  FIGURE_WASTED,     FIGURE_PEAK_LOAD};
    struct figures seen = figures_of_counts(simulation->core);
    for (size_t i = 0; i < windows->count; i++)
        for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
            seen.values[id] = fmax(seen.values[id], windows->each[i].figures.values[id]);

    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(telling); i++) {
        const enum figure_id id = telling[i];
        bool shown = figure_is_in_play(simulation, &seen, id);
        if (id == FIGURE_REJECTED) /* failed has them, where that is shown */
            shown = seen.values[id] > 0 && !figure_is_in_play(simulation, &seen, FIGURE_FAILED);
        if (shown || (id == FIGURE_SUCCEEDED && seen.values[id] > 0))
            ids[count++] = (column_id)id;
    }
    return count;
}

/* Each row has the findings of the whole run. */
static void tabulate_windows(struct table *table, const struct windows *windows,
                             const struct class_figures *listed, const column_id *ids,
                             finding_set findings, bool for_people)
{
    table_column(table, "time", COLUMN_PLAIN);
    for (const column_id *id = ids; *id != COLUMNS_END; id++)
        table_column(table, column_name(listed, *id), COLUMN_PLAIN);
    for (const struct window *window = windows->each; window < windows->each + windows->count;
         window++) {
        char seconds[sizeof(struct numeral) + 1]; /* one unit for all rows */
        snprintf(seconds, sizeof seconds, "%ss", micros_seconds_text(window->start).text);
        table_add(table, for_people ? cell_string(seconds) : cell_time(window->start));
        for (const column_id *id = ids; *id != COLUMNS_END; id++) {
            if (column_is_figure(*id))
                table_add(table, figure_cell_of(listed, *id, &window->figures));
            else
                findings_add_cell(table, findings);
        }
    }
}

/* Those that show= has picked. */
static bool send_picked(struct shell *shell, const struct windows *windows,
                        const struct class_figures *listed, const struct selection *picked,
                        struct error *error)
{
    const bool for_people = shell_shows_text(shell);
    struct report report = {0};
    column_id ids[FIGURE_SLOTS + 2];
    for (size_t i = 0; i < picked->count; i++)
        ids[i] = (column_id)picked->figures[i];
    ids[picked->count] = for_people ? COLUMNS_END : COLUMN_FINDINGS;
    ids[picked->count + 1] = COLUMNS_END;
    tabulate_windows(&report.table, windows, listed, ids, shell_findings(shell), for_people);
    return shell_add_report(shell, &report, error);
}

static bool send_windows(struct shell *shell, const struct windows *windows, struct error *error)
{
    enum { FEWEST_FIGURES = 3 };
    const struct style *style = shell_style(shell);
    const bool for_people = shell_shows_text(shell);
    struct report report = {0};
    column_id ids[FIGURE_COUNT];
    for (size_t count = choose_for_people(&shell->simulation, windows, ids);; count--) {
        ids[count] = COLUMNS_END;
        tabulate_windows(&report.table, windows, NULL, for_people ? ids : window_columns,
                         shell_findings(shell), for_people);
        if (!for_people || count <= FEWEST_FIGURES ||
            table_text_width(&report.table, style) < style->columns || report.table.failed)
            break;
        table_free(&report.table);
    }
    if (!shell_add_report(shell, &report, error))
        return false;
    if (for_people && style->interactive && !shell->told.of_windows)
        shell_note(shell, "to=FILE.csv has every figure; PLOT p99 over=time draws one");
    shell->told.of_windows = true;
    return true;
}

bool stats_show_windows(struct shell *shell, const struct call *call, struct error *error)
{
    const struct core *core = shell_core(shell);
    struct replay scenario;
    struct windows windows = {0};
    struct class_figures listed = {0};
    struct selection picked = {0};
    struct text names;
    micros width = 0;
    const bool shown =
        plot_read_window(call, &width, error) &&
        (!call_option(call, "show", &names) ||
         selection_read(shell, NULL, names, &listed, &picked, error)) &&
        windows_check(core_now(core) - core_tally(core)->since, width, core_servers(core), error) &&
        shell_scenario(shell, &scenario, error) &&
        windows_record(&windows, &scenario, &listed, width, error) &&
        (picked.count > 0 ? send_picked(shell, &windows, &listed, &picked, error)
                          : send_windows(shell, &windows, error));
    windows_free(&windows);
    return shown;
}

#include "shell/commands/search/last_comparison.h"

#include "shell/commands/search/compare.h"
#include "shell/telling.h"

enum freshness last_comparison_freshness(const struct shell *shell, const struct replay *scenario)
{
    const struct scenario_print *then = &shell->comparison.print;
    if (!shell->comparison.rows)
        return COMPARED_NEVER;
    const struct scenario_print now = scenario_print_of(scenario->entries, shell->journal.scenario);
    if (now.position != then->position || now.start != then->start)
        return COMPARED_NEVER;
    return now.all == then->all ? COMPARED_AS_IT_IS : COMPARED_EARLIER;
}

/* If the scenario has changed since, that is only a warning, unless the rows must be run again. */
static bool check_current(struct shell *shell, const struct named_figure *lacking,
                          struct error *error)
{
    struct replay scenario;
    if (!shell->comparison.rows || sweep_has(&shell->comparison.sweep, SWEEP_SCENARIO))
        return true;
    if (!shell_scenario(shell, &scenario, error))
        return false;
    const enum freshness freshness = last_comparison_freshness(shell, &scenario);
    if (freshness == COMPARED_NEVER)
        return FAIL(error,
                    "the last COMPARE was of another scenario; COMPARE again, and then PLOT");
    if (freshness == COMPARED_EARLIER && lacking)
        return FAIL(error,
                    "the last COMPARE did not show %s, and the scenario has changed since; COMPARE "
                    "again, and then PLOT",
                    lacking->name);
    if (freshness == COMPARED_EARLIER)
        tell(shell, FINDING_OLD_COMPARISON,
             "the scenario has changed since the COMPARE that this draws; COMPARE again to see "
             "it as it is now");
    return true;
}

bool last_comparison_find_figure(struct shell *shell, const struct class_figures *listed,
                                 enum figure_id *id, struct error *error)
{
    struct comparison *comparison = &shell->comparison;
    const struct named_figure figure = figure_named(listed, *id);
    struct class_figures more = comparison->listed;
    struct replay scenario;
    *id = class_figures_find(&more, &figure);
    if (!check_current(shell, *id == FIGURE_SLOTS ? &figure : NULL, error))
        return false;
    if (comparison->sweep.key_count == 0)
        return FAIL(error,
                    "%s is plotted against a swept key, so COMPARE first, as in COMPARE "
                    "servers=8..16; or write PLOT %s over=time",
                    figure.name, figure.name);
    if (*id != FIGURE_SLOTS)
        return true;
    if (more.count == MAX_CLASS_FIGURES)
        more.count--; /* the last one makes room */
    return class_figures_add(&more, &figure, id, error) &&
           compare_scenario(shell, &comparison->sweep, "compare on", &scenario, error) &&
           comparison_relist(comparison, &more, &scenario, error);
}

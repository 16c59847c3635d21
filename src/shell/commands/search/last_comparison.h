/* The last COMPARE, which the shell keeps for PLOT. */
#ifndef LBSH_SHELL_COMMANDS_SEARCH_LAST_COMPARISON_H
#define LBSH_SHELL_COMMANDS_SEARCH_LAST_COMPARISON_H

#include "shell/shell.h"

enum freshness {
    COMPARED_NEVER,   /* there was none, or it was of another scenario */
    COMPARED_EARLIER, /* the scenario has changed since */
    COMPARED_AS_IT_IS,
};

/* `scenario` is the live one. */
enum freshness last_comparison_freshness(const struct shell *shell, const struct replay *scenario);

/* Turns an id of `listed` into that of the same figure in the last COMPARE, which is run again for
 * a figure of a class that it lacks. Fails if that was of another scenario, and warns if this one
 * has changed since. */
bool last_comparison_find_figure(struct shell *shell, const struct class_figures *listed,
                                 enum figure_id *id, struct error *error);

#endif

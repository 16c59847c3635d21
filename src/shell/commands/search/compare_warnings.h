/* What COMPARE says below its table: keys that had no effect, and rows that have no figures. */
#ifndef LBSH_SHELL_COMMANDS_SEARCH_COMPARE_WARNINGS_H
#define LBSH_SHELL_COMMANDS_SEARCH_COMPARE_WARNINGS_H

#include "shell/shell.h"

/* Explains each key whose values all gave the same result, and runs= if all runs did. */
void compare_warn_of_keys(struct shell *shell, const struct comparison *comparison,
                          const struct replay *scenario);

/* Tells why rows halted: each cause once, with the first row that has it. `briefly` tells only the
 * first cause, and counts the other rows. */
bool compare_tell_of_errors(struct shell *shell, const struct comparison *comparison, bool briefly,
                            struct error *error);

#endif

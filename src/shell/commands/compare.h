/* What COMPARE shares with RERUN and PLOT. */
#ifndef LBSH_SHELL_COMMANDS_COMPARE_H
#define LBSH_SHELL_COMMANDS_COMPARE_H

#include "shell/shell.h"

/* Reads the call's key=value,value words. With `single`, a key takes one value. */
bool compare_read_keys(struct shell *shell, const struct call *call, bool single,
                       struct sweep *sweep, struct error *error);

/* Fails if the last COMPARE was of another scenario, and warns if this one has changed since. */
bool compare_check_current(struct shell *shell, struct error *error);

#endif

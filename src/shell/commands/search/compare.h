/* What COMPARE shares with RERUN, MAX and PLOT. */
#ifndef LBSH_SHELL_COMMANDS_SEARCH_COMPARE_H
#define LBSH_SHELL_COMMANDS_SEARCH_COMPARE_H

#include "shell/shell.h"

/* As sweep_find_key, with advice for the bare name of a command's option. */
bool compare_find_key(const struct call *call, struct text name, struct sweep_key *key,
                      struct error *error);

/* Reads the call's key=value,value words. With `single`, a key takes one value. */
bool compare_read_keys(struct shell *shell, const struct call *call, bool single,
                       struct sweep *sweep, struct error *error);

/* The live scenario. Unless the sweep brings scenarios of its own, it must have requests, and the
 * error says that there are none to `purpose`. */
bool compare_scenario(struct shell *shell, const struct sweep *sweep, const char *purpose,
                      struct replay *scenario, struct error *error);

#endif

/* STATS window=. */
#ifndef LBSH_SHELL_COMMANDS_LOOK_STATS_WINDOWS_H
#define LBSH_SHELL_COMMANDS_LOOK_STATS_WINDOWS_H

#include "shell/shell.h"

/* Replays the scenario, and adds a table with a row for each window of the call's length. */
bool stats_show_windows(struct shell *shell, const struct call *call, struct error *error);

#endif

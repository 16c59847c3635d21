/* Reading a table of rates for TRAFFIC and LIVE. */
#ifndef LBSH_SHELL_COMMANDS_IMPORT_RATES_INTAKE_H
#define LBSH_SHELL_COMMANDS_IMPORT_RATES_INTAKE_H

#include "shell/shell.h"

/* Gives the traffic the table of rates=, and its span unless for= is shorter, and says how the file
 * was read. The shell holds the table as it does a log. */
bool rates_take_in(struct shell *shell, const struct call *call, struct traffic *traffic,
                   struct error *error);

#endif

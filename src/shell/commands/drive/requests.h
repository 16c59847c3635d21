/* The requests that arrive and leave. */
#ifndef LBSH_SHELL_COMMANDS_DRIVE_REQUESTS_H
#define LBSH_SHELL_COMMANDS_DRIVE_REQUESTS_H

#include "scenario/entry.h"
#include "shell/call.h"

extern const struct command connect_command;
extern const struct command disconnect_command;

/* Makes the entry for a CONNECT or DISCONNECT in its usual form, which needs no more checks. False
 * for any other line, which then takes the way of all commands. */
bool request_read_usual(const struct core *core, const struct prepared *prepared,
                        struct entry *entry);

#endif

/* What other commands need of those that change the pool. */
#ifndef LBSH_SHELL_COMMANDS_POOL_H
#define LBSH_SHELL_COMMANDS_POOL_H

#include "shell/shell.h"

/* Reads a server's number or name. */
bool server_parse(const struct core *core, struct text word, server_id *server,
                  struct error *error);

bool command_changes_pool(const struct command *command);

/* Reads the call of such a command. Numbers may reach `to_come` servers beyond the pool. */
bool pool_change_parse(const struct core *core, const struct call *call, uint64_t to_come,
                       struct pool_change *change, struct error *error);

#endif

/* TRAFFIC: requests by the thousand, with one note for all. */
#ifndef LBSH_SHELL_COMMANDS_DRIVE_TRAFFIC_H
#define LBSH_SHELL_COMMANDS_DRIVE_TRAFFIC_H

#include "shell/shell.h"

extern const struct command traffic_command;

/* Applies an entry that brings many requests, and says what became of them. */
bool traffic_apply(struct shell *shell, struct entry *entry, struct error *error);

/* Reads a call that has TRAFFIC's options into an empty entry. The shell holds a table of rates
 * until apply_release_traces finds no entry that has it. If `shell` is NULL, no table is read. */
bool traffic_read(struct shell *shell, const struct call *call, struct entry *entry,
                  struct error *error);

/* Those for a table of rates, which LIVE takes too. */
extern const struct command_option rates_options[];

#endif

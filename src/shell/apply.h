/* The only ways in which commands change the simulation. Each keeps the journal in step, and
 * changes nothing if it fails. */
#ifndef LBSH_SHELL_APPLY_H
#define LBSH_SHELL_APPLY_H

#include "shell/shell.h"

/* Runs and records one entry, whose origin it fills in. */
bool apply_entry(struct shell *shell, struct entry *entry, struct error *error);

/* Replaces the simulation by the scenario in `entries`, which it frees. `label`, unless empty, is
 * what UNDO calls it. `sink` may be NULL. */
bool apply_scenario(struct shell *shell, struct text label, struct buffer *entries,
                    struct sink *sink, struct error *error);

/* Starts a scenario with a fresh pool; `borrowed` settings, if not NULL, stand in for the user's.
 */
bool apply_start(struct shell *shell, const struct settings *borrowed, struct pool_plan plan,
                 struct error *error);

/* Goes back or ahead to a position in the journal. */
bool apply_position(struct shell *shell, uint64_t position, struct error *error);

/* Records a step that changes nothing: a line of the OPEN file. */
bool apply_mark(struct shell *shell, struct error *error);

/* Frees the traces that the journal no longer points to. */
void apply_release_traces(struct shell *shell);

#endif

/* The one loop: takes lines from the innermost source and gives each its meaning. */
#ifndef LBSH_SHELL_LOOP_H
#define LBSH_SHELL_LOOP_H

#include "shell/shell.h"

/* Runs until the stack of sources is empty. Errors are reported as they happen. */
void loop_run(struct shell *shell);

/* Reports an error that no source is to blame for, and stops the run. */
void loop_fail(struct shell *shell, const struct error *error);

/* Pushes `text` as -c does, and runs it. */
void loop_run_text(struct shell *shell, struct text text, bool is_last_input);

#endif

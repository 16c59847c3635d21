/* The person at the terminal, through GNU readline. readline keeps its state in globals, so there
 * is one prompt in a process. */
#ifndef LBSH_SHELL_PROMPT_H
#define LBSH_SHELL_PROMPT_H

#include "shell/shell.h"

/* Makes the shell's person the one at standard input, which is a terminal. readline starts only
 * when something is first asked. */
void prompt_attach(struct shell *shell);

#endif

/* The files that a key's values name. A scenario's file runs in a shell of its own, which passes
 * over every command that only reports or writes, and prints nothing but warnings. */
#ifndef LBSH_SHELL_LOADING_H
#define LBSH_SHELL_LOADING_H

#include "study/search/sweep.h"

struct shell;

struct loading {
    struct sweep_files files;
    struct shell *shell; /* that asks */
};

struct loading loading_for(struct shell *shell);

#endif

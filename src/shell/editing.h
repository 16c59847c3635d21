/* EDIT. The edited text runs as a script on the stack of sources, and all of it is taken back if
 * it stops early. Its file is removed once it has run, and kept for as long as it has not. */
#ifndef LBSH_SHELL_EDITING_H
#define LBSH_SHELL_EDITING_H

#include "base/error.h"

#include <limits.h>
#include <stdint.h>

struct shell;

/* A zeroed one has no file. */
struct editing {
    char path[PATH_MAX];         /* empty if there is no text that has yet to run */
    const struct source *source; /* while it runs */
    uint64_t position;           /* in the journal, of the state that the text was made from */
    uint32_t checksum;           /* of the script of that state */
};

/* Runs the editor, and pushes what it saved. */
bool editing_begin(struct shell *shell, struct error *error);

/* The text's source has just been popped. */
void editing_end(struct shell *shell, bool failed);

#endif

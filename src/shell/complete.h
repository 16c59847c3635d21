/* What Tab offers at a place in a line. It knows nothing of readline. */
#ifndef LBSH_SHELL_COMPLETE_H
#define LBSH_SHELL_COMPLETE_H

#include "shell/shell.h"

struct completions {
    struct text word;    /* the end of the line, which a candidate replaces */
    struct buffer found; /* the candidates, each ending in NUL */
    size_t count;
    bool files;          /* offer file names as well */
    bool within_command; /* the word is one of several within the quotes of CHECK's program */
    bool in_fields;      /* commas separate the words, so no space should follow this one */
};

/* `line` is all before the cursor. The word starts after white space, or after an option's '='
 * or a list's ','. The caller frees `found`. */
void complete(struct shell *shell, struct text line, struct completions *completions);

#endif

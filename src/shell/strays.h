/* What to say about input that is no command. */
#ifndef LBSH_SHELL_STRAYS_H
#define LBSH_SHELL_STRAYS_H

#include "shell/shell.h"

/* What would be the verb, in a word such as CONECT,c1,o1. */
struct text stray_verb(struct text word);

/* The error for a line that starts with `word`. Returns false. */
RARE bool stray_fail(const struct shell *shell, struct text word, struct error *error);

/* Adds to the error of the problem reader what to paste instead, if its line is prose. */
RARE void stray_point_from_statement(const struct source *source, struct error *error);

/* Says the same of a statement in Markdown that has lost its line ends, and so is one comment. */
RARE void stray_note_comment(struct shell *shell);

/* After an error in the running line: if it has a ; before a command, says that a ; does not
 * separate commands. */
RARE void stray_note_semicolon(struct shell *shell);

/* After an error in the innermost source: points to REPLAY, once, if that source is a log. */
RARE void stray_note_log(struct shell *shell);

#endif

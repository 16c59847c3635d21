/* What EXPECT tests and ASK asks for: a figure of STATS, moved, `load s` or `server id`. */
#ifndef LBSH_SHELL_COMMANDS_EXPECT_H
#define LBSH_SHELL_COMMANDS_EXPECT_H

#include "shell/shell.h"

struct subject {
    struct text words; /* as typed */
    enum cell_kind kind;
    bool is_server;
    double value; /* NAN where it is undefined, or there is no server */
};

/* Whether a subject can start with this word. */
bool subject_starts(struct text word);

/* Takes a subject off `rest`, and measures it. */
bool subject_take(struct shell *shell, struct text *rest, struct subject *subject,
                  struct error *error);

/* Takes "+- 1%" off `rest`, if that comes next; a share in per cent of another kind of figure is
 * taken of `expected`. */
bool tolerance_take(struct text *rest, enum cell_kind kind, double expected, double *tolerance,
                    struct error *error);

extern const char *const subject_keywords[];

#endif

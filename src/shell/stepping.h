/* The OPEN file. STEP and RUN push it as a source for a while. A step is one line, or all the lines
 * of a problem's header or of a list. */
#ifndef LBSH_SHELL_STEPPING_H
#define LBSH_SHELL_STEPPING_H

#include "shell/source.h"

/* A zeroed struct has no file open. */
struct opened {
    char *name;
    struct buffer text; /* its lines, each with LF */
    uint32_t opening;   /* counts the files opened, to tell their steps apart in the journal */
    uint64_t line;      /* the lines that have run */
    size_t offset;      /* and their bytes */
    uint64_t floor;     /* the journal's end when it was opened */
    struct request_count requests;
    bool mid_script;
    bool has_undone;
    bool repeats; /* the last command was STEP, so an empty line is another */

    /* While it is on the stack. */
    bool running;
    bool in_step;
    bool shows_lines;
    uint64_t steps_left;
    uint64_t stop_line; /* the first that is not to run */
};

/* Takes over `text`. */
bool stepping_open(struct shell *shell, const char *name, struct buffer *text, struct error *error);
void stepping_close(struct opened *opened);

/* Runs up to `steps` steps, and no line from `stop_line` on. */
bool stepping_start(struct shell *shell, uint64_t steps, uint64_t stop_line, bool shows_lines,
                    struct error *error);

/* For the loop: before each line of a SOURCE_STEPPED, and when that is left. The first may show the
 * next line to the reader, which is then busy; that line is not to run yet. */
RARE bool stepping_before_line(struct shell *shell, bool *goes_on, struct error *error);
void stepping_leave(struct shell *shell);

/* Moves the position after UNDO or REDO has passed over these entries. */
void stepping_follow(struct opened *opened, struct text entries, bool undone);

#endif

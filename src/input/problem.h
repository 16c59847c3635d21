/* Reads problems in the forms that people have them: a state machine that is offered one line at
 * a time, and is then asked what to do until it says that the line is done. It sees only the lines
 * that are not plain commands, and any line while it is not idle. A zeroed reader is idle. */
#ifndef LBSH_INPUT_PROBLEM_H
#define LBSH_INPUT_PROBLEM_H

#include "base/buffer.h"
#include "input/layout.h"

/* What the shell makes of a line's first word. */
enum line_class {
    LINE_IS_BLANK,
    LINE_IS_COMMAND,
    LINE_IS_MISTYPED, /* nearly a command */
    LINE_IS_OTHER,
    LINE_IS_PAUSE, /* no line: a person has finished typing or pasting for now */
    LINE_IS_END,   /* no line: the input has ended */
};

struct problem_context {
    bool dispatch_rules;
    bool jupyter_dialect;
    bool at_prompt;
    bool between_problems; /* a title may stand here */
};

enum problem_step {
    STEP_DONE,
    STEP_PROBLEM, /* `problem` is ready; the caller frees it */
    STEP_COMMAND, /* run `command`, which is padded like a line */
    STEP_WARNING, /* the error holds its text */
    STEP_FAILED,
};

enum reader_state {
    READER_IDLE,
    READER_TITLE, /* has seen a line that is a title only if a problem follows */
    READER_HEADER,
    READER_REQUESTS, /* within a list of them */
    READER_ANSWER,   /* within the expected output that was pasted with a test case */
};

struct problem_reader {
    enum reader_state state;
    bool busy; /* the line is not done */
    struct problem problem;
    struct text command;
    struct place place; /* of the command, warning or fault; unless the error's `at` gives it */

    /* The rest is the reader's own. */
    struct text line;
    struct text rest;
    uint64_t line_number;
    enum line_class class;
    bool scanning; /* the line's tokens are being read */
    struct header header;
    enum role role; /* for the next row */
    bool row_open;
    bool list_open;
    bool dispatch_named;
    bool jupyter_named;
    bool named;
    bool answer_seen;
    uint32_t depth;
    struct place opened; /* of the title, or of the outermost open bracket */
    char title[64];
    struct buffer scratch;
};

void problem_reader_free(struct problem_reader *reader);

/* Forgets the problem being read. */
void problem_reader_abandon(struct problem_reader *reader);

void problem_offer(struct problem_reader *reader, struct text line, uint64_t number,
                   enum line_class class);
enum problem_step problem_next(struct problem_reader *reader, const struct problem_context *context,
                               struct error *error);

/* Reads ASSIGN's arguments. An error points into `arguments`. */
bool problem_read_call(struct text arguments, struct problem *problem, struct error *error);

#endif

/* Reads problems in the forms that people have them: a state machine that is offered one line at
 * a time, and is then asked what to do until it says that the line is done. It sees only the lines
 * that are not plain commands, and any line while it is not idle. A zeroed reader is idle.
 *
 * It splits a problem's lines into tokens (tokens.h) and gathers them (draft.h) until the header
 * is over (verdict.h); the numbers then get their meaning from their layout (layout.h). */
#ifndef LBSH_PROBLEM_READER_H
#define LBSH_PROBLEM_READER_H

#include "problem/backlog.h"
#include "problem/expected.h"
#include "problem/verdict.h"

/* What the shell makes of a line's first word. */
enum line_class {
    LINE_IS_BLANK,
    LINE_IS_COMMAND,
    LINE_IS_MISTYPED, /* nearly a command */
    LINE_IS_OTHER,
    LINE_IS_PAUSE, /* no line: a person has finished typing or pasting for now */
    LINE_IS_END,   /* no line: the input has ended */
};

enum problem_step {
    STEP_DONE,
    STEP_PROBLEM,  /* `problem` is ready; the caller frees it */
    STEP_COMMAND,  /* run `command`, which is padded like a line and may be from an earlier one */
    STEP_EXPECTED, /* `expected` is whole, and belongs to what has run */
    STEP_WARNING,  /* the error holds its text */
    STEP_FAILED,
};

enum reader_state {
    READER_IDLE,
    READER_TITLE, /* holds lines that are a title only if a problem follows them */
    READER_HEADER,
    READER_REQUESTS, /* within a list of them */
    READER_REMAINS,  /* within the rest of a header that had a fault */
    READER_ANSWER,   /* within the expected output that was pasted with a test case */
};

/* How far the expected output has been read. */
enum answer_part { ANSWER_AWAITED, ANSWER_LINES, ANSWER_AFTERWORD };

struct problem_reader {
    enum reader_state state;
    bool busy; /* the line is not done */
    struct problem problem;
    struct expected expected;
    struct text command;
    struct place place; /* of the command, warning or fault; unless the error's `at` gives it */

    /* The rest is the reader's own. */
    const struct problem_context *context; /* these two during problem_next */
    struct error *error;
    struct text line;
    struct text rest;
    uint64_t line_number;
    enum line_class class;
    bool scanning; /* the line's tokens are being read */
    struct draft draft;
    struct place start;  /* of the problem */
    struct backlog held; /* a title's lines, or requests that came before their header */
    bool releasing;      /* they are being handed out as commands */
    enum answer_part answer;
    bool answer_is_typed; /* line by line, so only an empty line ends it */
    bool answer_is_early; /* its problem is still to come */
    bool answer_is_given; /* to the caller, so it is done with */
    bool was_paused;      /* the last offer was a pause */
    struct buffer unescaped;
};

void problem_reader_free(struct problem_reader *reader);

/* Forgets the problem being read. */
void problem_reader_abandon(struct problem_reader *reader);

void problem_offer(struct problem_reader *reader, struct text line, uint64_t number,
                   enum line_class class);
enum problem_step problem_next(struct problem_reader *reader, const struct problem_context *context,
                               struct error *error);

/* ASSIGN's arguments: a dispatch problem on one line, in any spelling that its call can have. An
 * error points into `arguments`, and leaves nothing to free. */
bool assign_read(struct text arguments, struct problem *problem, struct error *error);

#endif

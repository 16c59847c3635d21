/* The output that a test case says a problem should give. It is compared word by word, so it may be
 * written as lines, on one line or as a list. A zeroed one is empty. */
#ifndef LBSH_PROBLEM_EXPECTED_H
#define LBSH_PROBLEM_EXPECTED_H

#include "base/buffer.h"
#include "problem/header.h"

struct expected {
    struct buffer text; /* with the line ends of its file */
    struct place place; /* of its start; line 0 while there is none */
    uint64_t last_line;
};

void expected_free(struct expected *expected);

/* Adds a line of it, or a token. */
void expected_add(struct expected *expected, struct text text, struct place place);

/* Whether the line holds only results, such as `c1 0` or `[1, -1]`, and no prose. */
bool expected_is_result(struct text line);

/* Whether a line is plainly the start of results, even without a label above it. A request such as
 * `SHUTDOWN 1` is not, nor a title such as `Part 2`. */
bool expected_starts_results(struct text line);

/* Whether a line of results continues them after a blank one, and is no title like `Part 2`:
 * they are double-spaced, or too few to tell. */
bool expected_is_continued(const struct expected *expected, struct text line);

/* Drops the prose that follows the results. False if nothing is left, not even a []. */
bool expected_trim(struct expected *expected);

struct difference {
    uint64_t output_line; /* from 1 */
    struct text actual;   /* that line; empty if the output has ended */
    struct text wanted;   /* as many words of the expected output; empty if that has ended */
    uint64_t wanted_line; /* in its file */
};

/* False if the lines of `output` are as expected. */
bool expected_differs(const struct expected *expected, struct text output,
                      struct difference *first);

#endif

/* The reader's own: the ways in which one of its steps can end. */
#ifndef LBSH_PROBLEM_READER_STEPS_H
#define LBSH_PROBLEM_READER_STEPS_H

#include "problem/reader.h"

/* Puts a warning's text into the error, and is STEP_WARNING. */
#define WARN(error, ...) (error_set(error, ERROR_INPUT, NULL, __VA_ARGS__), STEP_WARNING)

/* Where `text`, which is a part of the present line, stands in its file. */
struct place reader_place_of(const struct problem_reader *reader, struct text text);

/* Nothing is left to do with the present line. */
enum problem_step reader_done(struct problem_reader *reader);

/* The present line is no part of a problem, so the caller is to run it. */
enum problem_step reader_pass_line(struct problem_reader *reader);

/* Hands out the next of the lines that were held back, as a command. After the last of them the
 * reader is idle, and meets the present line again. */
enum problem_step reader_release(struct problem_reader *reader);

/* Makes the reader idle, but keeps the expected output. */
void reader_end_problem(struct problem_reader *reader);

/* Forgets the problem, and returns `step`. If a command showed up the fault, that is still handed
 * out, for a shell that goes on after errors. */
enum problem_step reader_give_up(struct problem_reader *reader, enum problem_step step);

#endif

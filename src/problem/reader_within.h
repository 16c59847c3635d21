/* The reader's own: its steps within a problem. reader.c has those between problems. */
#ifndef LBSH_PROBLEM_READER_WITHIN_H
#define LBSH_PROBLEM_READER_WITHIN_H

#include "problem/reader.h"

/* Decides whether the present line goes on with the problem, or ends it. In the first case it sets
 * `scanning`. */
enum problem_step reader_meet_in_problem(struct problem_reader *reader);

/* Takes the line's tokens until there is something to tell, or the line ends. */
enum problem_step reader_scan(struct problem_reader *reader);

#endif

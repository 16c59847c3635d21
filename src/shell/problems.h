/* Runs the problems that problem/reader.h reads, and counts their requests. */
#ifndef LBSH_SHELL_PROBLEMS_H
#define LBSH_SHELL_PROBLEMS_H

#include "shell/shell.h"

/* Starts the problem's scenario under the rules that it implies. */
bool problem_run(struct shell *shell, const struct problem *problem, struct error *error);

/* Answers a dispatch problem, under `settings`, or the user's own if that is NULL. */
bool problem_dispatch(struct shell *shell, const struct problem *problem,
                      const struct settings *settings, struct text label, struct error *error);

/* Ends the count of the innermost source's problem. Too few requests are an error, and too many get
 * a warning. */
bool problem_finish(struct shell *shell, struct place *place, struct error *error);

/* If the user has altered the rules that problems are judged by, says so in a line. */
void problem_note_alterations(struct shell *shell);

#endif

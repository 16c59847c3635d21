/* The cases that a program is tried on. Each keeps to its statement's constraints and is valid
 * under the settings. Each function fills in an exercise, whose `failed` the caller checks. */
#ifndef LBSH_TEACH_CHECK_CASES_H
#define LBSH_TEACH_CHECK_CASES_H

#include "teach/check/exercise.h"

/* The small cases are the edge cases and then the random ones. */
size_t small_case_count(const struct settings *settings);
void small_case_make(const struct settings *settings, uint64_t seed, size_t index,
                     struct exercise *exercise);

size_t edge_case_count(enum form form);
void edge_case_make(const struct settings *settings, size_t index, struct exercise *exercise);

/* The statement's limit, or a small pool where the policy itself has to scan it. */
uint32_t large_case_servers(const struct settings *settings);

/* A case that makes a scan of the servers or of the connections as long as it can be. Its answer
 * is at most a few lines a request. */
void large_case_make(const struct settings *settings, uint64_t seed, uint32_t servers,
                     uint32_t requests, struct exercise *exercise);

/* Reads the student's own case, in any form that the shell takes. What was skipped or is doubtful
 * is added to `notes`, a line each. Free the exercise in any case. */
bool own_case_read(const char *path, const struct settings *settings, struct exercise *exercise,
                   struct buffer *notes, struct error *error);

#endif

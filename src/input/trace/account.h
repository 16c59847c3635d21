/* Tells the user how a log was read, or why none of it could be. */
#ifndef LBSH_INPUT_TRACE_ACCOUNT_H
#define LBSH_INPUT_TRACE_ACCOUNT_H

#include "input/trace/reading.h"

/* Appends to the account of a finished reading. False if memory ran out, here or while the reader
 * wrote its part. */
bool account_write(struct trace_account *account, struct reading *reading, const char *name,
                   const struct request_figures *figures);

/* Fills in the error for a reading that has found no request. */
void account_explain_nothing(struct reading *reading, const char *duration_advice,
                             struct error *error);

#endif

/* Taking the requests of other pools' servers out of a log that has been read. */
#ifndef LBSH_SHELL_COMMANDS_IMPORT_LOG_SKIPS_H
#define LBSH_SHELL_COMMANDS_IMPORT_LOG_SKIPS_H

#include "import/config/config.h"
#include "import/log/trace.h"

/* Adds to `list`, which has commas between its names, the log's servers that the configuration has
 * only in other backends; but none if the log has no other servers. */
void log_skips_find(const struct trace *trace, const struct config *config, struct buffer *list);

/* Drops the requests of the servers in `list`, and notes that. Fails if none is left. */
bool log_skips_apply(struct trace *trace, struct text list, struct trace_account *account,
                     struct error *error);

#endif

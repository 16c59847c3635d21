/* Whether a log shows that a request's time depends on the server that it went to. */
#ifndef LBSH_IMPORT_FIT_UNLIKE_SERVERS_H
#define LBSH_IMPORT_FIT_UNLIKE_SERVERS_H

#include "import/log/trace.h"

/* The least and the greatest of the servers' mean times, in seconds. */
struct unlike_servers {
    double least;
    double most;
};

/* Both are 0 unless they differ by more than chance. False if memory runs out. */
bool unlike_servers_find(const struct trace *trace, struct unlike_servers *unlike);

#endif

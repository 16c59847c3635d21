/* What truly happens on a server: its list of connections, its workers and their speed. It calls
 * nothing above it: the end of a connection's work goes on the agenda. */
#ifndef LBSH_CORE_SERVER_H
#define LBSH_CORE_SERVER_H

#include "core/state.h"

/* From here on the scenario uses time. There is room for all that this keeps by connection. */
void servers_begin_time(struct core *core, struct time_tally *timed);

/* Puts a connection last on a server, where it starts at once if a worker is free. */
void server_accept(struct core *core, server_id server, connection_id connection);

/* Takes it off again, with the work that it has left. The caller then calls server_resume. */
void server_release(struct core *core, connection_id connection);

/* Gives free workers to those that wait. */
void server_resume(struct core *core, server_id server);

/* The rest need time. */

/* As core_busy_time. Settle it before anything changes the server's slots. */
double server_busy_time(const struct core *core, server_id server);
void server_settle_busy(struct core *core, server_id server);

#endif

/* What truly happens on a server: its list of connections, its workers, their speed and its fault.
 * It calls nothing above it: the end of a try's work goes on the agenda. */
#ifndef LBSH_CORE_SERVER_H
#define LBSH_CORE_SERVER_H

#include "core/state/state.h"

/* From here on the scenario uses time. There is room for all that this keeps by connection. */
void servers_begin_time(struct core *core, struct time_tally *timed);

/* Puts a connection last on a server, where it starts at once if a worker is free. False if the
 * server refuses it. */
bool server_accept(struct core *core, server_id server, connection_id connection);

/* Takes it off again, with the work that it has left. The caller then calls server_resume. */
void server_release(struct core *core, connection_id connection);

/* Gives free workers to those that wait. */
void server_resume(struct core *core, server_id server);

/* The rest need time. */

uint32_t server_workers(const struct core *core, server_id server);

/* Whether something that came now would have to wait for a worker; and whether it would be refused.
 */
bool server_is_occupied(const struct core *core, server_id server);
bool server_refuses(const struct core *core, server_id server);

/* When a try's work or its wait for an error ends, if nothing changes; or FOREVER. */
micros server_end_of(const struct core *core, connection_id connection);

/* Of a try that is being worked on, has a duration, and whose server does not hang; at speed 1. */
micros server_work_left(const struct core *core, connection_id connection);

/* What a server has done since the counts were cleared, summed over time. */
struct server_account {
    double busy;
    double worked;
    double wasted;
    double billed;
    double progress; /* under sharing */
};

struct server_account server_account(const struct core *core, server_id server);

/* Comes before anything changes the server's slots or its workers. */
void server_settle(struct core *core, server_id server);

/* Comes before its state changes. Settling there would round `busy` otherwise than saved scripts
 * have had it. */
void server_bill(struct core *core, server_id server);

/* Sends all that work back to wait, before a change of discipline. */
void server_halt(struct core *core, server_id server);

/* These need the path. */

/* Work in progress goes on at the new fault's pace. */
void server_set_fault(struct core *core, server_id server, const struct fault *fault);

/* The server has just started, so it is slow for as long as cold-start says. */
void server_start_cold(struct core *core, server_id server);

/* From here on, the work on this try is wasted. */
void server_waste(struct core *core, connection_id connection);

/* A check's record waits like a try. At its turn it takes no worker, and its end is due at once. */
void server_add_check(struct core *core, server_id server, connection_id check);
void server_remove_check(struct core *core, connection_id check);

#endif

/* A request's life, as its client has it: it arrives, may be thrown off and come back, and ends.
 * Those that return false have failed the op before they changed anything. */
#ifndef LBSH_CORE_CLIENT_H
#define LBSH_CORE_CLIENT_H

#include "core/state.h"

/* Reserves all that client_arrive needs. */
bool client_prepare(struct core *core, const struct arrival *arrival);

/* Its id, if it has one, is not active. */
void client_arrive(struct core *core, const struct arrival *arrival);

/* The one road by which a connection ends. `id` is its key, or NULL if unknown. */
void client_end(struct core *core, connection_id connection, enum departure departure,
                const struct key *id);

/* Takes a connection off its server. The caller calls balancer_vacated, and then one of the next
 * two. */
void client_throw_off(struct core *core, connection_id connection, enum cause cause);
void client_come_back(struct core *core, connection_id connection);
void client_lose(struct core *core, connection_id connection);

/* What the agenda holds for a connection. */
bool client_reach_age(struct core *core, connection_id connection);
bool client_return(struct core *core, connection_id connection);

/* After max-age has changed. */
void clients_set_ages(struct core *core);

struct identity client_identity(const struct core *core, connection_id connection);

#endif

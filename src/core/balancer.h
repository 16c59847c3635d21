/* A balancer: the pins, its policy, and its count of what it has sent where. */
#ifndef LBSH_CORE_BALANCER_H
#define LBSH_CORE_BALANCER_H

#include "core/state.h"

/* Points each balancer's choice at its parts, after they have moved. */
void balancers_link(struct core *core);

/* Builds the policy's index if it is not up to date. Whoever may call balancer_decide does first.
 */
bool balancer_prepare(struct core *core, struct balancer *balancer);
bool balancers_prepare(struct core *core);

/* Fills in the server and the reason, and announces them. If the policy fails, the server is
 * NO_SERVER and nothing is announced. */
void balancer_decide(struct core *core, struct balancer *balancer, struct decision *decision,
                     object_id object);

/* Sends a connection to the server that was decided on. */
void balancer_send(struct core *core, struct balancer *balancer, connection_id connection,
                   server_id server);

/* Takes a connection off its server. The caller then calls balancer_vacated, once for all. */
void balancer_withdraw(struct core *core, connection_id connection);
void balancer_vacated(struct core *core, struct balancer *balancer, server_id server,
                      uint32_t count);

/* Tells the policy how a try has ended, before it is withdrawn. */
void balancer_hear_of_end(const struct core *core, const struct balancer *balancer,
                          connection_id connection, bool succeeded);

void balancers_clear_pins(struct core *core);

#endif

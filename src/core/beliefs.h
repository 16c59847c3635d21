/* Every change to a balancer's view goes through here, so that its policy hears of it. With `stale`
 * set, a change of load waits for the next refresh; whether a server has room is known at once. */
#ifndef LBSH_CORE_BELIEFS_H
#define LBSH_CORE_BELIEFS_H

#include "core/state.h"

void beliefs_set_count(const struct core *core, struct balancer *balancer, server_id server,
                       uint32_t count);

/* Lets every policy see the counts. */
void beliefs_refresh(struct core *core);

/* Sets or lifts one of enum bar. */
void beliefs_bar(const struct core *core, struct balancer *balancer, server_id server, enum bar bar,
                 bool barred);

/* Tells every balancer what the operator has made of a server, which may be new. */
void beliefs_follow_pool(struct core *core, server_id server);

#endif

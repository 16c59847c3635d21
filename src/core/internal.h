/* What the core's own files share. None of these can fail; those named reserve come first. */
#ifndef LBSH_CORE_INTERNAL_H
#define LBSH_CORE_INTERNAL_H

#include "core/core.h"

/* loads.c: keeps the pool, the stale view and the policy in step. */
void loads_set(struct core *core, server_id server, uint32_t load);
void loads_server_changed(struct core *core, server_id server);
void loads_refresh(struct core *core);

/* routing.c */
bool routing_reserve_eviction(struct core *core, server_id first, uint32_t count,
                              struct error *error);
void routing_evict_servers(struct core *core, server_id first, uint32_t count, enum cause cause);
void routing_evict_aged(struct core *core, connection_id connection);
void routing_reconnect(struct core *core, connection_id connection);
void routing_end(struct core *core, connection_id connection, enum departure departure,
                 const struct key *id);
void routing_clear_pins(struct core *core);

/* work.c: workers, queues and speeds. All but the first need core_uses_time. */
bool work_reserve_time(struct core *core);
APART void work_join(struct core *core, connection_id connection);
APART void work_leave(struct core *core, connection_id connection);
APART void work_start_waiting(struct core *core, server_id server);
void work_settle_busy(struct core *core, server_id server);
void work_set_age_timer(struct core *core, connection_id connection);

/* clock.c: fires what is due now, such as the end of work of no length. */
void clock_settle(struct core *core);

/* core.c */
bool core_reserve_connection(struct core *core);

#endif

/* HAProxy's table of servers, which its static-rr and its map-based hash have as their index: an
 * array of server_id. Each server in service has as many entries as its weight, in lowest terms; S
 * in all. Entry t goes to the server that is owed most: floor(t * weight / S), less the entries
 * that it has; the lowest number on a tie. It is rebuilt when a server leaves or returns. */
#ifndef LBSH_CORE_POLICY_HAPROXY_TABLE_H
#define LBSH_CORE_POLICY_HAPROXY_TABLE_H

#include "core/policy/choice.h"

/* These two can be used directly as a policy's hooks. */
bool haproxy_table_check(const struct settings *settings, uint64_t total_weight,
                         struct error *error);
bool haproxy_table_rebuild(const struct choice *choice, uint32_t highest);

static inline size_t haproxy_table_entries(const struct choice *choice)
{
    return choice->state->index_bytes / sizeof(server_id);
}

#endif

/* HAProxy's map-based hash: the entry of its table of servers that the key's hash gives, modulo the
 * table's length. */
#include "core/policy/haproxy_hash.h"
#include "core/policy/haproxy_table.h"

#include <inttypes.h>

/* A server that SHUTDOWN has emptied stays in the table, and is stepped over. */
static server_id owner(const struct choice *choice, struct text key)
{
    const server_id *table = choice->state->index;
    if (choice->view->in_service.count == 0)
        return NO_SERVER;
    size_t entry = haproxy_hash_key(key) % haproxy_table_entries(choice);
    while (!belief_in_service(&choice->view->of[table[entry]]))
        entry = (entry + 1) % haproxy_table_entries(choice);
    return table[entry];
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    struct numeral spare;
    const server_id server = owner(choice, choice_key(who, &spare));
    reason_note(reason, server);
    return server;
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    struct numeral spare;
    const uint32_t hash = haproxy_hash_key(choice_key(&decision->who, &spare));
    choice_describe_key(&decision->who, out);
    buffer_format(out, " %" PRIu32 ", which modulo the map's %zu entries is entry %zu", hash,
                  haproxy_table_entries(choice), hash % haproxy_table_entries(choice));
}

const struct policy haproxy_map_policy = {
    .name = "haproxy-map",
    .summary = "HAProxy's map-based hash of the object",
    .details = "An object that is an IP address is hashed as under balance source, and any other "
               "as under balance uri. The hash picks an entry of haproxy-static-rr's table. A "
               "request whose server is full waits for it, and a retry does not avoid it.",
    .good_for = "keeping each client or path on one server of a pool that seldom changes",
    .fails = "when a server leaves or returns, nearly every key moves",
    .is_copy = true,
    .weighted = true,
    .spread = SPREAD_BY_KEY,
    .declines = true,
    .insists = true,
    .ignores_room = true,
    .ignores_tried = true,
    .has_table = true,
    .pick = pick,
    .describe = describe,
    .rebuild = haproxy_table_rebuild,
    .server_changed = policy_table_follow,
    .check = haproxy_table_check,
    .owner = owner,
};

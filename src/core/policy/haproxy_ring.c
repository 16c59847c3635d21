/* HAProxy's consistent hash: the server of the point nearest to the key, either way round. */
#include "core/policy/haproxy_hash.h"

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    struct numeral spare;
    const server_id server = haproxy_ring_owner(choice, choice_key(who, &spare));
    reason_note(reason, server);
    return server;
}

const struct policy haproxy_ring_policy = {
    .name = "haproxy-ring",
    .summary = "HAProxy's consistent hash of the object",
    .details = "Keys are hashed as under haproxy-map. A server has 16 points for each unit of its "
               "weight, made from its number. A request whose server is full waits for it.",
    .good_for = "caches: a change to the pool moves only the keys that it must",
    .fails = "with weights of 1 the shares are very uneven",
    .is_copy = true,
    .weighted = true,
    .spread = SPREAD_BY_KEY,
    .declines = true,
    .insists = true,
    .ignores_room = true,
    .has_table = true,
    .pick = pick,
    .describe = haproxy_ring_describe,
    .rebuild = haproxy_ring_rebuild,
    .check = haproxy_ring_check,
    .owner = haproxy_ring_owner,
    .ring = &haproxy_ring_geometry,
};

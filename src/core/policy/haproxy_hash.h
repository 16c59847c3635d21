/* What HAProxy's hashing policies share: the hash of a key, and the ring. */
#ifndef LBSH_CORE_POLICY_HAPROXY_HASH_H
#define LBSH_CORE_POLICY_HAPROXY_HASH_H

#include "core/policy/ring_points.h"

/* An address is hashed as under `balance source`, and any other key as under `balance uri`. */
uint32_t haproxy_hash_key(struct text key);

/* These two can be used directly as a policy's hooks. */
bool haproxy_ring_check(const struct settings *settings, uint64_t total_weight,
                        struct error *error);
bool haproxy_ring_rebuild(const struct choice *choice, uint32_t highest);

/* Where a key falls on the ring. */
uint32_t haproxy_ring_place(struct text key);

/* Starts at the point that is nearest to `place`, either way round, of the servers that are in
 * service or only avoided. Some server is in service. */
struct ring_walk haproxy_ring_nearest(const struct choice *choice, uint32_t place);

/* The first server in service from that point upwards. */
server_id haproxy_ring_server(const struct choice *choice, uint32_t place);

extern const struct ring_geometry haproxy_ring_geometry;

/* These two are hooks as well. */
server_id haproxy_ring_owner(const struct choice *choice, struct text key);
void haproxy_ring_describe(const struct choice *choice, const struct decision *decision,
                           struct buffer *out);

#endif

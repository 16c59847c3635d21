/* The points of a consistent hash, which the ring policies have as their index. Servers that
 * are out stay on it, so only names and weights shape it. */
#ifndef LBSH_CORE_POLICY_RING_POINTS_H
#define LBSH_CORE_POLICY_RING_POINTS_H

#include "core/policy/choice.h"
#include "core/policy/policy.h"

/* A walk round the ring, clockwise from a key. */
struct ring_walk {
    const struct ring_point *points;
    size_t count;
    size_t at;
    size_t passed;
    uint32_t key_hash;
};

/* How a program places a server's points. */
struct ring_design {
    uint32_t points;   /* for each unit of weight */
    uint64_t identity; /* tells its rings from those of other designs */
    void (*place)(const struct choice *choice, server_id server, struct ring_point *points,
                  uint32_t count);
};

bool ring_build(const struct choice *choice, struct ring_design design);

/* Starts at the first point at or after the hash. */
struct ring_walk ring_walk_at(const struct policy_state *state, uint32_t hash);

/* The rest is for nginx's design. These three can be used directly as a policy's hooks. */
bool ring_check(const struct settings *settings, uint64_t total_weight, struct error *error);
bool ring_rebuild(const struct choice *choice, uint32_t highest);
server_id ring_owner(const struct choice *choice, struct text key);

extern const struct ring_geometry nginx_ring_geometry;

/* Starts at the first point at or after the key's hash. */
struct ring_walk ring_walk_from(const struct policy_state *state, struct text key);

static inline server_id ring_walk_server(const struct ring_walk *walk)
{
    return walk->points[walk->at].server;
}

static inline void ring_walk_on(struct ring_walk *walk)
{
    walk->at = walk->at + 1 == walk->count ? 0 : walk->at + 1;
    walk->passed++;
}

/* Appends where the key of a decision falls, and whose point comes next. */
void ring_describe_start(const struct choice *choice, const struct decision *decision,
                         struct buffer *out);

#endif

/* The servers: what each is like, its real load, the load that policies see, and which have room.
 * Whoever changes a server's load, capacity or state calls pool_update after. */
#ifndef LBSH_CORE_POOL_H
#define LBSH_CORE_POOL_H

#include "base/hash_index.h"
#include "base/micros.h"
#include "base/names.h"
#include "base/random.h"
#include "base/rank_set.h"
#include "core/ids.h"

enum server_state { SERVER_UP, SERVER_DRAINING, SERVER_DOWN };

struct server {
    uint32_t load;
    uint32_t seen; /* the load as of the last refresh: all that a policy may go by */
    uint32_t capacity;
    connection_id first; /* its connections, in order of arrival here */
    connection_id last;
    uint32_t peak_load; /* these two since the counts were cleared */
    uint64_t placed;
    uint16_t weight;
    uint8_t state;      /* enum server_state */
    bool own_capacity;  /* if not, it follows the capacity setting */
    bool shutting_down; /* only while its evicted connections are rerouted */
    bool awaits_refresh;
};

/* What only names and time need. A pool without them is a third of the size. */
struct server_detail {
    struct name name; /* empty for the default name */
    double speed;
    uint32_t working; /* the first connections of its list; the rest wait */
    connection_id first_waiting;
    double busy; /* its busy share summed over time, up to busy_until */
    micros busy_until;
    int64_t second; /* of its last placement, and the placements within that second */
    uint64_t placed_in_second;
};

struct pool {
    struct server *servers;
    struct server_detail *details; /* NULL until pool_need_details */
    uint32_t count;
    uint32_t allocated;
    uint64_t total_weight;
    uint64_t seen_in_service;   /* the sum of `seen` over the servers in service */
    struct rank_set open;       /* the servers with room */
    struct rank_set in_service; /* up, and not shutting down */
    struct name_store names;
    struct hash_index by_name;
    uint64_t hash_seed;
};

/* Makes room for `count` servers in all. */
bool pool_reserve(struct pool *pool, uint32_t count);
bool pool_need_details(struct pool *pool);
bool pool_copy(struct pool *copy, const struct pool *pool);
void pool_free(struct pool *pool);

/* Adds an empty server of weight 1, for which there is room. */
server_id pool_add(struct pool *pool, uint32_t capacity, bool own_capacity);

static inline bool server_in_service(const struct server *server)
{
    return server->state == SERVER_UP && !server->shutting_down;
}

/* The one test of whether a policy may choose a server. */
static inline bool server_has_room(const struct server *server)
{
    return server->load < server->capacity && server_in_service(server);
}

static inline void pool_update(struct pool *pool, server_id server)
{
    rank_set_put(&pool->open, server, server_has_room(&pool->servers[server]));
}

void pool_set_state(struct pool *pool, server_id server, enum server_state state,
                    bool shutting_down);

/* Lets policies see the server's real load. */
void pool_refresh(struct pool *pool, server_id server);

/* Why a server takes no new object: "down", "draining", "shutting down", "full"; or NULL. */
const char *server_obstacle(const struct server *server);

static inline double pool_speed(const struct pool *pool, server_id server)
{
    return pool->details ? pool->details[server].speed : 1;
}

/* The first server with room from `from` on, or NO_SERVER. */
static inline server_id pool_next_open(const struct pool *pool, server_id from)
{
    return bitset_next(&pool->open.bits, from);
}

/* One of the servers with room, each as likely; there is at least one. */
server_id pool_draw_open(const struct pool *pool, struct random *random);

#endif

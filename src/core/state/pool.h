/* The servers as they truly are. What a balancer believes of them is in view.h. */
#ifndef LBSH_CORE_STATE_POOL_H
#define LBSH_CORE_STATE_POOL_H

#include "base/hash_index.h"
#include "base/micros.h"
#include "base/names.h"
#include "base/rank_set.h"
#include "core/ids.h"

struct server {
    uint32_t load;
    connection_id first; /* its connections, in order of arrival here */
    connection_id last;
    uint32_t peak_load; /* these two since the counts were cleared */
    uint64_t placed;
    uint32_t capacity;
    uint16_t weight;
    uint8_t state;     /* enum server_state */
    bool own_capacity; /* if not, it follows the capacity setting */
};

/* What only names and time need. A pool without them is a third of the size. */
struct server_detail {
    struct name name;      /* empty for the default name */
    struct name logged_as; /* empty if a log has its name */
    double speed;
    uint32_t workers;      /* 0: as the setting says */
    uint32_t most_workers; /* only kept, as in its attributes */
    bool unchecked;
    bool boots;     /* it is down, until its timer */
    bool scaled_in; /* the autoscaler has drained it */
    uint32_t working;
    uint32_t waiting;
    connection_id oldest_waiting;
    connection_id newest_waiting;
    double busy;   /* its busy share summed over time, up to busy_until */
    double worked; /* the time of its workers, likewise */
    micros busy_until;
    double billed; /* the time for which it has booted, been up, or worked while draining */
    micros billed_until;
    micros watched_since; /* by the autoscaler, which notes `busy` as it was then */
    double busy_before;
    int64_t second; /* of its last placement, and the placements within that second */
    uint64_t placed_in_second;
};

struct pool {
    struct server *servers;
    struct server_detail *details; /* NULL until pool_need_details */
    uint32_t count;
    uint32_t allocated;
    uint64_t total_weight;
    uint32_t up; /* neither down nor draining */
    struct rank_set backups;
    bool had_capacities; /* as in struct census */
    bool had_own_workers;
    struct name_store names;
    struct hash_index by_name;
    struct hash_index by_logged_name;
    uint64_t hash_seed;
};

/* The room that pool_reserve would leave. */
uint32_t pool_room_for(const struct pool *pool, uint32_t count);

/* Makes room for `count` servers in all. */
bool pool_reserve(struct pool *pool, uint32_t count);
bool pool_need_details(struct pool *pool);
bool pool_copy(struct pool *copy, const struct pool *pool);
void pool_free(struct pool *pool);

/* Adds an empty server of weight 1, for which there is room. */
server_id pool_add(struct pool *pool, uint32_t capacity, bool own_capacity);

static inline double pool_speed(const struct pool *pool, server_id server)
{
    return pool->details ? pool->details[server].speed : 1;
}

#endif

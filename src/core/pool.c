#include "core/pool.h"

#include "base/memory.h"

static const struct server_detail plain_detail = {.speed = 1, .first_waiting = NO_CONNECTION};

bool pool_reserve(struct pool *pool, uint32_t count)
{
    if (count <= pool->allocated)
        return true;
    const uint32_t room = GREATER(count, LESSER(2 * pool->allocated, (uint32_t)MAX_SERVERS));
    if (!RESIZE(pool->servers, room) || (pool->details && !RESIZE(pool->details, room)) ||
        !rank_set_grow(&pool->open, room) || !rank_set_grow(&pool->in_service, room))
        return false;
    pool->allocated = room;
    return true;
}

bool pool_need_details(struct pool *pool)
{
    if (pool->details)
        return true;
    if (!RESIZE(pool->details, pool->allocated))
        return false;
    for (server_id server = 0; server < pool->count; server++)
        pool->details[server] = plain_detail;
    return true;
}

bool pool_copy(struct pool *copy, const struct pool *pool)
{
    *copy = (struct pool){
        .count = pool->count,
        .allocated = pool->allocated,
        .total_weight = pool->total_weight,
        .seen_in_service = pool->seen_in_service,
        .hash_seed = pool->hash_seed,
    };
    return CLONE(copy->servers, pool->servers, pool->count, pool->allocated) &&
           CLONE(copy->details, pool->details, pool->count, pool->allocated) &&
           rank_set_copy(&copy->open, &pool->open) &&
           rank_set_copy(&copy->in_service, &pool->in_service) &&
           names_copy(&copy->names, &pool->names) &&
           hash_index_copy(&copy->by_name, &pool->by_name);
}

void pool_free(struct pool *pool)
{
    free(pool->servers);
    free(pool->details);
    rank_set_free(&pool->open);
    rank_set_free(&pool->in_service);
    names_free(&pool->names);
    hash_index_free(&pool->by_name);
    *pool = (struct pool){0};
}

server_id pool_add(struct pool *pool, uint32_t capacity, bool own_capacity)
{
    const server_id server = pool->count++;
    pool->servers[server] = (struct server){
        .capacity = capacity,
        .first = NO_CONNECTION,
        .last = NO_CONNECTION,
        .weight = 1,
        .state = SERVER_UP,
        .own_capacity = own_capacity,
    };
    if (pool->details)
        pool->details[server] = plain_detail;
    pool->total_weight++;
    rank_set_put(&pool->in_service, server, true);
    pool_update(pool, server);
    return server;
}

void pool_set_state(struct pool *pool, server_id server, enum server_state state,
                    bool shutting_down)
{
    struct server *record = &pool->servers[server];
    pool->seen_in_service -= server_in_service(record) ? record->seen : 0;
    record->state = (uint8_t)state;
    record->shutting_down = shutting_down;
    pool->seen_in_service += server_in_service(record) ? record->seen : 0;
    rank_set_put(&pool->in_service, server, server_in_service(record));
}

void pool_refresh(struct pool *pool, server_id server)
{
    struct server *record = &pool->servers[server];
    if (server_in_service(record))
        pool->seen_in_service += (uint64_t)record->load - record->seen;
    record->seen = record->load;
}

const char *server_obstacle(const struct server *server)
{
    if (server->state != SERVER_UP)
        return server->state == SERVER_DOWN ? "down" : "draining";
    if (server->shutting_down)
        return "shutting down";
    return server_has_room(server) ? NULL : "full";
}

server_id pool_draw_open(const struct pool *pool, struct random *random)
{
    const uint32_t rank = random_below(random, pool->open.count);
    return pool->open.count == pool->count ? rank : rank_set_select(&pool->open, rank);
}

#include "core/policy/nginx_slots.h"

#include "base/memory.h"

#include <inttypes.h>

bool nginx_slots_rebuild(const struct choice *choice, uint32_t highest)
{
    (void)highest;
    const struct pool *pool = choice->pool;
    uint32_t *ends = memory_new(pool->count, sizeof *ends);
    if (!ends)
        return false;
    uint32_t slots = 0;
    for (server_id server = 0; server < pool->count; server++) {
        if (!bitset_has(&pool->backups.bits, server))
            slots += pool->servers[server].weight;
        ends[server] = slots;
    }
    choice->state->index = ends;
    choice->state->index_bytes = pool->count * sizeof *ends;
    return true;
}

uint32_t nginx_slot_count(const struct choice *choice)
{
    const uint32_t *ends = choice->state->index;
    return ends[choice->pool->count - 1];
}

/* A binary search for the first server whose slots end after this one. */
server_id nginx_slot_server(const struct choice *choice, uint32_t slot)
{
    const uint32_t *ends = choice->state->index;
    server_id server = 0;
    for (uint32_t span = choice->pool->count; span > 1; span -= span / 2)
        server += ends[server + span / 2 - 1] <= slot ? span / 2 : 0;
    return server;
}

/* The first candidate that `fits`, or NO_SERVER. */
static server_id search(const struct choice *choice, struct text key, nginx_rehash *rehash,
                        bool (*fits)(const struct belief *), struct reason *reason)
{
    const uint32_t slots = nginx_slot_count(choice);
    uint32_t hash = 0;
    for (uint32_t miss = 0; slots > 0 && miss < NGINX_MOST_MISSES; miss++) {
        hash = rehash(key, miss, hash);
        const server_id server = nginx_slot_server(choice, hash % slots);
        reason->figures[NGINX_HASH] = hash;
        reason->figures[NGINX_MISSES] = miss;
        if (fits(&choice->view->of[server]))
            return server;
        reason_note(reason, server);
    }
    reason->figures[NGINX_MISSES] = NGINX_MOST_MISSES;
    return NO_SERVER;
}

server_id nginx_slots_pick(const struct choice *choice, const struct identity *who,
                           struct reason *reason, nginx_rehash *rehash)
{
    struct numeral spare;
    const server_id server =
        search(choice, choice_key(who, &spare), rehash, belief_has_room, reason);
    return server != NO_SERVER ? server : smooth_step(choice, NULL, reason);
}

server_id nginx_slots_owner(const struct choice *choice, struct text key, nginx_rehash *rehash)
{
    return search(choice, key, rehash, belief_in_service, &(struct reason){0});
}

void nginx_slots_describe(const struct choice *choice, const struct decision *decision,
                          struct buffer *out)
{
    const int64_t *figures = decision->reason.figures;
    if (figures[NGINX_MISSES] == NGINX_MOST_MISSES) {
        buffer_format(out, "%d candidates in a row could not be used, so turns are taken: ",
                      NGINX_MOST_MISSES);
        smooth_describe(choice, decision, out);
        return;
    }
    if (figures[NGINX_MISSES] > 0)
        buffer_format(out, "after %" PRId64 " candidate%s that could not be used, ",
                      figures[NGINX_MISSES], PLURAL(figures[NGINX_MISSES]));
    choice_describe_key(&decision->who, out);
    buffer_format(out, " %" PRId64 ", which modulo the total weight of %" PRIu32 " is %" PRId64,
                  figures[NGINX_HASH], nginx_slot_count(choice),
                  figures[NGINX_HASH] % nginx_slot_count(choice));
}

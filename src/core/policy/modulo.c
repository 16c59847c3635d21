/* Modulo: the server whose rank among those that are up is XXH3(key) mod their number. If that
 * one is full, the connection is rejected. */
#include "base/hash.h"
#include "core/policy/policy.h"

#include <inttypes.h>

enum { HASH, RANK };

static server_id locate(const struct pool *pool, struct text key, int64_t *figures)
{
    const uint32_t hash = (uint32_t)hash_text(key, 0);
    const uint32_t rank = hash % pool->in_service.count;
    figures[HASH] = hash;
    figures[RANK] = rank;
    return pool->in_service.count == pool->count ? rank : rank_set_select(&pool->in_service, rank);
}

static server_id owner(const struct pool *pool, const struct policy_state *state, struct text key)
{
    (void)state;
    int64_t figures[RANK + 1];
    return pool->in_service.count > 0 ? locate(pool, key, figures) : NO_SERVER;
}

static server_id pick(const struct choice *choice, struct reason *reason)
{
    struct numeral spare;
    const server_id server = locate(choice->pool, policy_key(choice->who, &spare), reason->figures);
    reason_note(reason, server);
    return server_has_room(&choice->pool->servers[server]) ? server : NO_SERVER;
}

static void describe(const struct verdict *verdict, struct buffer *out)
{
    const struct reason *reason = &verdict->decision->reason;
    verdict_describe_key(verdict, out);
    buffer_format(out,
                  " %" PRId64 ", and modulo the %" PRIu32 " up that is %" PRId64 ": server %" PRIu32
                  "%s",
                  reason->figures[HASH], verdict->pool->in_service.count, reason->figures[RANK],
                  verdict_number(verdict, reason->noted[0]),
                  verdict->decision->server == NO_SERVER ? ", which is full" : "");
}

const struct policy modulo_policy = {
    .name = "modulo",
    .summary = "the object's hash, modulo the servers that are up",
    .good_for = "keeping each object on one server of a pool that never changes",
    .fails = "one server more or fewer moves nearly every key, and a full server rejects",
    .pick = pick,
    .describe = describe,
    .owner = owner,
};

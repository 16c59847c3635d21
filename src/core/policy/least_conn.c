/* Least connections: the fewest among the servers with room; the lowest number wins a tie. The
 * load levels hold the answer at the head of the minimum's list. */
#include "core/policy/policy.h"

static server_id pick(const struct choice *choice, struct reason *reason)
{
    const struct levels *levels = &choice->state->levels;
    const server_id least = levels_least(levels);
    const server_id rival = levels->links[least].next;
    reason->rule = rival == NO_SERVER ? RULE_FEWEST : RULE_TIE;
    reason->noted[0] = rival;
    reason->noted_count = rival != NO_SERVER;
    return least;
}

static void file_server(struct levels *levels, const struct pool *pool, server_id server)
{
    const struct server *record = &pool->servers[server];
    levels_move(levels, server, server_has_room(record) ? record->seen : NO_LEVEL);
}

static bool reserve(struct policy_state *state, uint32_t highest)
{
    return levels_reserve(&state->levels, highest);
}

static bool rebuild(const struct choice *choice, uint32_t highest)
{
    struct levels *levels = &choice->state->levels;
    if (!levels_init(levels, choice->pool->allocated) || !levels_reserve(levels, highest))
        return false;
    for (server_id server = 0; server < choice->pool->count; server++)
        file_server(levels, choice->pool, server);
    return true;
}

HOT_PATH static void server_changed(struct policy_state *state, const struct pool *pool,
                                    server_id server, bool load_changed)
{
    (void)load_changed;
    if (state->ready)
        file_server(&state->levels, pool, server);
}

const struct policy least_conn_policy = {
    .name = "least-conn",
    .summary = "the fewest connections; the lowest number on a tie",
    .good_for = "long or uneven connections behind one balancer",
    .fails = "an empty server gets everything until it catches up, and stale loads make a herd",
    .pick = pick,
    .rebuild = rebuild,
    .reserve = reserve,
    .server_changed = server_changed,
};

/* HAProxy's random: look up `choices` random places on its ring, and take the server with the least
 * load for its weight; the later one on a tie. */
#include "core/policy/haproxy_hash.h"
#include "core/policy/smooth.h"

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    const struct belief *servers = choice->view->of;
    server_id best = NO_SERVER;
    for (uint32_t draw = 0; draw < choice->settings->choices; draw++) {
        const uint32_t place = (uint32_t)(random_unit(&choice->state->random) * 0x1p32);
        const server_id server = haproxy_ring_server(choice, place);
        reason_note(reason, server);
        if (best == NO_SERVER || smooth_compare_loads(&servers[server], &servers[best]) <= 0)
            best = server;
    }
    return best;
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    choice_describe_draws(choice, decision, out);
    if (decision->server == NO_SERVER)
        buffer_add_string(out, "; the least loaded of them is full");
}

const struct policy haproxy_random_policy = {
    .name = "haproxy-random",
    .summary = "HAProxy's random: the less loaded of two, by weight",
    .details = "It draws places on the ring of haproxy-ring, as many as choices says. The least "
               "load for its weight wins, and the later draw on a tie. If that server is full, the "
               "request waits in the backend's queue.",
    .good_for = "large pools, and several balancers in front of one pool",
    .fails = "with weights of 1 the ring gives equal servers uneven chances",
    .is_copy = true,
    .weighted = true,
    .spread = SPREAD_BY_LOAD,
    .reads_loads = true,
    .declines = true,
    .ignores_room = true,
    .has_table = true,
    .reads.has = {[SETTING_CHOICES] = true, [SETTING_SEED] = true},
    .pick = pick,
    .describe = describe,
    .rebuild = haproxy_ring_rebuild,
    .check = haproxy_ring_check,
};

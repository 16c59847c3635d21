/* nginx's `random`: draw slots until `choices` of them have had servers with room, none being the
 * best so far. The least load for its weight wins; the later one on a tie. */
#include "core/policy/nginx_slots.h"

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    const struct belief *servers = choice->view->of;
    const uint32_t slots = nginx_slot_count(choice);
    server_id best = NO_SERVER;
    uint32_t misses = slots > 0 ? 0 : NGINX_MOST_MISSES;
    while (reason->noted_count < choice->settings->choices && misses < NGINX_MOST_MISSES) {
        const server_id server =
            nginx_slot_server(choice, random_below(&choice->state->random, slots));
        if (server == best || !belief_has_room(&servers[server])) {
            misses++;
            continue;
        }
        reason_note(reason, server);
        if (best == NO_SERVER || smooth_compare_loads(&servers[server], &servers[best]) <= 0)
            best = server;
    }
    reason->figures[NGINX_MISSES] = misses;
    return misses < NGINX_MOST_MISSES ? best : smooth_step(choice, NULL, reason);
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    if (decision->reason.figures[NGINX_MISSES] == NGINX_MOST_MISSES)
        nginx_slots_describe(choice, decision, out);
    else
        choice_describe_draws(choice, decision, out);
}

const struct policy nginx_random_policy = {
    .name = "nginx-random",
    .summary = "nginx's random two: the less loaded of two, by weight",
    .details = "It draws different servers in proportion to their weights, as many as choices "
               "says. With choices=1 it is nginx's plain random.",
    .good_for = "several balancers in front of one pool",
    .fails = "with one balancer and few servers, nginx-least-conn does better",
    .is_copy = true,
    .weighted = true,
    .spread = SPREAD_BY_LOAD,
    .reads_loads = true,
    .has_table = true,
    .reads.has = {[SETTING_CHOICES] = true, [SETTING_SEED] = true},
    .bytes_per_server = sizeof(struct smooth_account),
    .pick = pick,
    .describe = describe,
    .rebuild = nginx_slots_rebuild,
};

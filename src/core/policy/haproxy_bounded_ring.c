/* HAProxy's consistent hash with hash-balance-factor. There are S = ceil((load + 1) * bound) slots
 * in all. With B the weight before it and W the whole, a server has S (B + w) / W - S B / W of
 * them, each quotient rounded down, but at least one. The walk passes over those that have none
 * free. */
#include "core/policy/haproxy_hash.h"

#include <inttypes.h>

enum { PASSED };

struct share {
    uint32_t weight_before;
    uint32_t load; /* as it is counted in the total */
};

struct shares {
    bool are_summed;
    uint32_t weight;
    uint64_t load;
    struct share of[];
};

static void sum_up(const struct choice *choice, struct shares *shares)
{
    *shares = (struct shares){.are_summed = true};
    for (server_id server = 0; server < choice->view->count; server++) {
        const struct belief *belief = &choice->view->of[server];
        shares->of[server] = (struct share){shares->weight, belief->load};
        shares->weight += belief_is_member(belief) ? belief->weight : 0;
        shares->load += belief->load;
    }
    choice->effort->steps += choice->view->count / SERVERS_SCANNED_IN_A_STEP;
}

static void server_changed(const struct choice *choice, server_id server, enum news news)
{
    struct shares *shares = choice->state->memory;
    shares->are_summed = shares->are_summed && (news == NEWS_OF_LOAD || news == NEWS_OF_ROOM);
    shares->load += (uint64_t)choice->view->of[server].load - shares->of[server].load;
    shares->of[server].load = choice->view->of[server].load;
}

static uint64_t slots_of(const struct choice *choice, server_id server)
{
    const struct shares *shares = choice->state->memory;
    const uint64_t all =
        ((shares->load + 1) * choice->settings->bound + FACTOR_ONE - 1) / FACTOR_ONE;
    const uint64_t before = shares->of[server].weight_before;
    const uint64_t weight = choice->view->of[server].weight;
    const uint64_t total = GREATER(shares->weight, 1U);
    const uint64_t rest = all % total;
    const uint64_t own =
        all / total * weight + rest * (before + weight) / total - rest * before / total;
    return GREATER(own, 1U);
}

static bool is_eligible(const struct choice *choice, server_id server)
{
    const struct belief *belief = &choice->view->of[server];
    return belief_in_service(belief) && belief->load < slots_of(choice, server);
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    struct numeral spare;
    struct shares *shares = choice->state->memory;
    if (!shares->are_summed)
        sum_up(choice, shares);
    struct ring_walk walk =
        haproxy_ring_nearest(choice, haproxy_ring_place(choice_key(who, &spare)));
    while (walk.passed < walk.count && !is_eligible(choice, ring_walk_server(&walk)))
        ring_walk_on(&walk);
    choice->effort->steps += walk.passed;
    reason->figures[PASSED] = (int64_t)walk.passed;
    if (walk.passed == walk.count) { /* HAProxy gives up at the top of the ring */
        walk.at = walk.count - 1;
        while (!belief_in_service(&choice->view->of[ring_walk_server(&walk)]))
            walk.at--;
    }
    reason_note(reason, ring_walk_server(&walk));
    return ring_walk_server(&walk);
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    haproxy_ring_describe(choice, decision, out);
    if (decision->reason.figures[PASSED] > 0)
        buffer_format(out, "; by hash-balance-factor it went on to server %" PRIu32,
                      choice_number(choice, decision->reason.noted[0]));
}

static bool figure(const struct choice *choice, const struct decision *decision, server_id server,
                   int64_t *value)
{
    (void)decision;
    const struct shares *shares = choice->state->memory;
    if (!shares->are_summed || !belief_in_service(&choice->view->of[server]))
        return false;
    *value = (int64_t)slots_of(choice, server);
    return true;
}

const struct policy haproxy_bounded_ring_policy = {
    .name = "haproxy-bounded-ring",
    .summary = "haproxy-ring with a hash-balance-factor",
    .details = "The setting bound is the factor, so 150 is bound=1.5. A key passes over a server "
               "whose load has reached bound times its fair share.",
    .good_for = "caches with a few very popular objects",
    .fails = "at a low load the bound is one request, so keys stray from their servers",
    .is_copy = true,
    .weighted = true,
    .spread = SPREAD_BY_KEY,
    .reads_loads = true,
    .declines = true,
    .insists = true,
    .ignores_room = true,
    .has_table = true,
    .reads.has[SETTING_BOUND] = true,
    .own_bytes = sizeof(struct shares),
    .bytes_per_server = sizeof(struct share),
    .pick = pick,
    .describe = describe,
    .figure_name = "slots",
    .figure = figure,
    .rebuild = haproxy_ring_rebuild,
    .server_changed = server_changed,
    .check = haproxy_ring_check,
    .owner = haproxy_ring_owner,
    .ring = &haproxy_ring_geometry,
};

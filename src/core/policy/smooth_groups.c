#include "core/policy/smooth_groups.h"

#include "base/memory.h"
#include "base/pairing.h"

/* The policy's index, which there is only while the weights are equal. */
struct groups {
    uint32_t weight;
    uint32_t allocated;
    uint32_t first_unused;
    struct pairing_node nodes[]; /* by server, and after them the roots */
};

/* By group. That of an unused group is the next unused one. */
static uint32_t *roots_of(struct groups *groups)
{
    return (uint32_t *)(groups->nodes + groups->allocated);
}

static void leave(const struct choice *choice, server_id server)
{
    struct groups *groups = choice->state->index;
    struct smooth_account *accounts = choice->state->memory;
    const uint32_t group = accounts[server].group_plus_one - 1;
    uint32_t *root = &roots_of(groups)[group];
    pairing_remove(groups->nodes, root, server);
    accounts[server].credit += accounts[group].raise;
    accounts[server].group_plus_one = 0;
    if (*root == PAIRING_EMPTY) {
        *root = groups->first_unused;
        groups->first_unused = group;
    }
}

static void add_to_heap(const struct choice *choice, server_id server)
{
    struct groups *groups = choice->state->index;
    const struct smooth_account *account = (struct smooth_account *)choice->state->memory + server;
    groups->nodes[server] = (struct pairing_node){.key = -(double)account->credit, .turn = server};
    pairing_add(groups->nodes, &roots_of(groups)[account->group_plus_one - 1], server);
}

/* The server is not on that level's list yet. */
static void join(const struct choice *choice, server_id server, uint32_t level)
{
    const struct levels *levels = &choice->state->levels;
    struct groups *groups = choice->state->index;
    struct smooth_account *accounts = choice->state->memory;
    uint32_t group = groups->first_unused;
    if (level < levels->reached && levels_at(levels, level)->count > 0) {
        group = accounts[levels_at(levels, level)->head].group_plus_one - 1;
    } else {
        groups->first_unused = roots_of(groups)[group];
        roots_of(groups)[group] = PAIRING_EMPTY;
        accounts[group].raise = 0;
    }
    accounts[server].group_plus_one = group + 1;
    accounts[server].credit -= accounts[group].raise;
    add_to_heap(choice, server);
}

static void file_server(const struct choice *choice, server_id server)
{
    struct levels *levels = &choice->state->levels;
    const struct belief *belief = &choice->view->of[server];
    const uint32_t level = !belief_has_room(belief)                ? NO_LEVEL
                           : choice->settings->policy->reads_loads ? belief->load
                                                                   : 0;
    if (level == levels->links[server].level)
        return;
    if (levels_hold_server(levels, server))
        leave(choice, server);
    if (level != NO_LEVEL)
        join(choice, server, level);
    levels_move(levels, server, level);
}

bool smooth_groups_reserve(const struct choice *choice, uint32_t highest)
{
    return !choice->state->index ||
           levels_reserve(&choice->state->levels,
                          choice->settings->policy->reads_loads ? highest : 1);
}

bool smooth_groups_rebuild(const struct choice *choice, uint32_t highest)
{
    const struct view *view = choice->view;
    struct policy_state *state = choice->state;
    struct smooth_account *accounts = state->memory;
    bool equal = true;
    for (server_id server = 0; server < view->count; server++) {
        accounts[server].credit = smooth_credit(accounts, server);
        accounts[server].group_plus_one = 0;
        equal = equal && view->of[server].weight == view->of[0].weight;
    }
    if (!equal)
        return true;
    state->index_bytes =
        sizeof(struct groups) + view->allocated * (sizeof(struct pairing_node) + sizeof(uint32_t));
    struct groups *groups = state->index = memory_new(1, state->index_bytes);
    if (!groups || !levels_init(&state->levels, view->allocated) ||
        !smooth_groups_reserve(choice, highest))
        return false;
    groups->weight = view->of[0].weight;
    groups->allocated = view->allocated;
    for (uint32_t group = 0; group < view->allocated; group++)
        roots_of(groups)[group] = group + 1;
    for (server_id server = 0; server < view->count; server++)
        file_server(choice, server);
    return true;
}

void smooth_groups_follow(const struct choice *choice, server_id server, enum news news)
{
    const struct groups *groups = choice->state->index;
    if (!choice->state->ready)
        return;
    if (groups ? choice->view->of[server].weight != groups->weight : news >= NEWS_OF_WEIGHT)
        choice->state->ready = false;
    else if (groups)
        file_server(choice, server);
}

uint32_t smooth_groups_candidates(const struct choice *choice)
{
    const struct levels *levels = &choice->state->levels;
    return choice->state->ready && choice->state->index ? levels_at(levels, levels->minimum)->count
                                                        : 0;
}

server_id smooth_groups_step(const struct choice *choice, struct reason *reason)
{
    struct groups *groups = choice->state->index;
    struct smooth_account *accounts = choice->state->memory;
    const uint32_t group = accounts[levels_least(&choice->state->levels)].group_plus_one - 1;
    const server_id best = roots_of(groups)[group];
    reason->figures[SMOOTH_PAID] = (int64_t)smooth_groups_candidates(choice) * groups->weight;
    pairing_remove(groups->nodes, &roots_of(groups)[group], best);
    accounts[group].raise += groups->weight;
    accounts[best].credit -= reason->figures[SMOOTH_PAID];
    add_to_heap(choice, best);
    return best;
}

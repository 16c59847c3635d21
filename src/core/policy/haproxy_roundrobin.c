/* HAProxy's roundrobin. A round has T places, T being the weight in service, and a server of weight
 * w is due every T / w places. It is fresh until its first turn of a round, then active, and
 * finished once it is due in the next round only. The active server that is due takes the turn, or
 * else the heaviest fresh one. A full server loses its turn, so a choice in vain changes the state
 * too.
 *
 * The three lists are heaps in the index. Two of them swap roles at the start of a round. */
#include "base/memory.h"
#include "base/pairing.h"
#include "core/policy/choice.h"

#include <inttypes.h>

enum list { LIST_EVEN, LIST_ODD, LIST_ACTIVE, LIST_NONE };

struct member {
    int64_t due;
    int64_t last_due;
    uint32_t carry;  /* what the division for `due` left over */
    uint32_t weight; /* as counted in the total; 0 while out of service */
    uint32_t turn;   /* of joining its list */
    server_id next_aside;
    enum list list;
};

struct rotation {
    bool started; /* until then, the rest is nothing but the view */
    enum list fresh;
    int64_t total;
    int64_t span; /* the total at the start of the round */
    int64_t clock;
    uint32_t turns;
    struct member members[];
};

struct lists {
    server_id roots[LIST_NONE];
    struct pairing_node nodes[];
};

enum { WAS_FRESH, PASSED };

static void enter_index(const struct choice *choice, server_id server)
{
    const struct rotation *rotation = choice->state->memory;
    const struct member *member = &rotation->members[server];
    struct lists *lists = choice->state->index;
    const int64_t lightness = MAX_WEIGHT * WHOLE_WEIGHT - (int64_t)member->weight;
    const int64_t key = member->list == LIST_ACTIVE
                            ? MAX_WEIGHT * member->due + (lightness + member->carry) / WHOLE_WEIGHT
                            : lightness;
    lists->nodes[server] = (struct pairing_node){.key = (double)key, .turn = member->turn};
    pairing_add(lists->nodes, &lists->roots[member->list], server);
}

static void join(const struct choice *choice, server_id server, enum list list)
{
    struct rotation *rotation = choice->state->memory;
    rotation->members[server].list = list;
    rotation->members[server].turn = rotation->turns++;
    if (choice->state->ready)
        enter_index(choice, server);
}

static void leave(const struct choice *choice, server_id server)
{
    struct rotation *rotation = choice->state->memory;
    struct lists *lists = choice->state->index;
    if (choice->state->ready)
        pairing_remove(lists->nodes, &lists->roots[rotation->members[server].list], server);
    rotation->members[server].list = LIST_NONE;
}

static enum list finished_list(const struct rotation *rotation)
{
    return rotation->fresh == LIST_EVEN ? LIST_ODD : LIST_EVEN;
}

static void requeue(const struct choice *choice, server_id server)
{
    const struct rotation *rotation = choice->state->memory;
    const bool finished =
        rotation->members[server].due >= rotation->span + LESSER(rotation->span, rotation->total);
    join(choice, server, finished ? finished_list(rotation) : LIST_ACTIVE);
}

/* All start fresh. `changed`, unless it is NO_SERVER, has just come into service or left it. */
static void start(const struct choice *choice, server_id changed)
{
    struct rotation *rotation = choice->state->memory;
    *rotation = (struct rotation){.started = true};
    choice->state->ready = false;
    for (server_id server = 0; server < choice->view->count; server++) {
        const struct belief *belief = &choice->view->of[server];
        const bool is_member = belief_is_member(belief) != (server == changed);
        rotation->members[server] = (struct member){.weight = is_member ? belief->weight : 0};
        rotation->total += rotation->members[server].weight;
        if (is_member)
            join(choice, server, rotation->fresh);
    }
    rotation->clock = rotation->span = rotation->total;
}

static bool rebuild(const struct choice *choice, uint32_t highest)
{
    (void)highest;
    const struct rotation *rotation = choice->state->memory;
    const size_t bytes =
        sizeof(struct lists) + choice->view->allocated * sizeof(struct pairing_node);
    struct lists *lists = memory_new(bytes, 1);
    if (!lists)
        return false;
    choice->state->index = lists;
    choice->state->index_bytes = bytes;
    for (enum list list = 0; list < LIST_NONE; list++)
        lists->roots[list] = NO_SERVER;
    if (!rotation->started)
        start(choice, NO_SERVER);
    for (server_id server = 0; server < choice->view->count; server++)
        if (rotation->members[server].weight > 0)
            enter_index(choice, server);
    return true;
}

/* One that has had a turn is due a new step after it, but no later than before, and not at once. */
static void reschedule(const struct rotation *rotation, struct member *member)
{
    const int64_t step = rotation->total / member->weight;
    member->due = LESSER(member->due, member->last_due + step);
    member->due = member->due < rotation->clock + 2 ? rotation->clock + step : member->due;
    member->carry = 0;
}

static void server_changed(const struct choice *choice, server_id server, enum news news)
{
    struct rotation *rotation = choice->state->memory;
    struct member *member = &rotation->members[server];
    const struct belief *belief = &choice->view->of[server];
    if (news == NEWS_OF_SET_UP)
        rotation->started = choice->state->ready = false;
    if (news == NEWS_OF_SERVICE && !rotation->started)
        start(choice, server);
    if (!rotation->started || (news != NEWS_OF_SERVICE && news != NEWS_OF_WEIGHT))
        return;
    const enum list list = member->weight > 0 ? member->list : LIST_NONE;
    if (list != LIST_NONE)
        leave(choice, server);
    rotation->total -= member->weight;
    member->weight = belief_is_member(belief) ? belief->weight : 0;
    rotation->total += member->weight;
    if (member->weight == 0)
        return;
    if (list == rotation->fresh) {
        join(choice, server, list);
        return;
    }
    if (list == LIST_NONE)
        member->due =
            rotation->clock + (rotation->total + rotation->span - rotation->clock) / member->weight;
    else
        reschedule(rotation, member);
    requeue(choice, server);
}

/* The server whose turn it is, off its list and due again; NO_SERVER at the end of a round. */
static server_id take_turn(const struct choice *choice, struct reason *reason)
{
    struct rotation *rotation = choice->state->memory;
    const struct lists *lists = choice->state->index;
    server_id server = lists->roots[LIST_ACTIVE];
    reason->figures[WAS_FRESH] =
        (server == NO_SERVER || rotation->members[server].due > rotation->clock) &&
        lists->roots[rotation->fresh] != NO_SERVER;
    if (reason->figures[WAS_FRESH]) {
        server = lists->roots[rotation->fresh];
        rotation->members[server].due = rotation->clock;
        rotation->members[server].carry = 0;
    }
    if (server == NO_SERVER)
        return NO_SERVER;
    struct member *member = &rotation->members[server];
    leave(choice, server);
    member->last_due = member->due;
    member->due += (rotation->total + member->carry) / member->weight;
    member->carry = (uint32_t)((rotation->total + member->carry) % member->weight);
    rotation->clock++;
    return server;
}

/* Full servers are set aside until the choice is made. At most one new round begins. */
static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    struct rotation *rotation = choice->state->memory;
    server_id aside = NO_SERVER;
    server_id server = NO_SERVER;
    bool restarted = false;
    reason->figures[PASSED] = 0;
    for (;;) {
        server = take_turn(choice, reason);
        if (server == NO_SERVER) {
            if (restarted)
                break;
            restarted = true;
            rotation->fresh = finished_list(rotation);
            rotation->clock = rotation->span = rotation->total;
        } else if (belief_has_room(&choice->view->of[server])) {
            break;
        } else {
            rotation->members[server].next_aside = aside;
            aside = server;
            reason_note(reason, server);
            reason->figures[PASSED]++;
        }
    }
    if (server != NO_SERVER)
        requeue(choice, server);
    for (; aside != NO_SERVER; aside = rotation->members[aside].next_aside) {
        if (restarted)
            join(choice, aside, rotation->fresh);
        else
            requeue(choice, aside);
    }
    choice->effort->steps += (uint64_t)reason->figures[PASSED];
    return server;
}

static void pick_in_vain(const struct choice *choice)
{
    pick(choice, NULL, &(struct reason){0});
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    (void)choice;
    const int64_t *figures = decision->reason.figures;
    buffer_add_string(out, figures[WAS_FRESH] ? "the heaviest that has had no turn in this round"
                                              : "the first that is due again, by its weight");
    if (figures[PASSED] > 0)
        buffer_format(out, "; %" PRId64 " without room lost a turn", figures[PASSED]);
}

const struct policy haproxy_roundrobin_policy = {
    .name = "haproxy-roundrobin",
    .summary = "HAProxy's roundrobin: turns by weight, which may change",
    .details = "A round has as many places as the weights in service add up to. Each server is due "
               "at even steps within it. A full server loses its turn, so even a rejection changes "
               "what comes next.",
    .good_for = "short requests on servers of different sizes, with slow start",
    .fails = "it never looks at loads, so a slow server still gets its full share",
    .weighted = true,
    .spread = SPREAD_IN_TURN,
    .own_bytes = sizeof(struct rotation),
    .bytes_per_server = sizeof(struct member),
    .pick = pick,
    .pick_in_vain = pick_in_vain,
    .describe = describe,
    .rebuild = rebuild,
    .server_changed = server_changed,
};

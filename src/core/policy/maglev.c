/* Envoy's Maglev: a key's hash picks one of 65537 slots. Each server has an order of its own in
 * which it wants the slots, made from its name, and they take turns, by weight, to claim their next
 * free one. So shares are nearly exact, and a change moves few keys. A full server's keys go on to
 * the next slot. */
#include "core/policy/maglev.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "core/state/server_names.h"

#include <inttypes.h>

enum { SLOTS = 65537 };
enum { SLOT, PASSED };

struct claimant {
    struct text name;
    server_id server;
    uint32_t next; /* the slot that it wants next */
    uint32_t skip;
    uint64_t target; /* it plays in a round whose number times its weight has reached this */
};

static int compare_names(const void *left, const void *right)
{
    return text_compare(((const struct claimant *)left)->name,
                        ((const struct claimant *)right)->name);
}

static uint32_t enrol(const struct choice *choice, uint32_t size, struct claimant *claimants,
                      struct default_name *spares)
{
    uint32_t count = 0;
    for (server_id server = 0; server < choice->view->count; server++) {
        if (!belief_is_member(&choice->view->of[server]))
            continue;
        const struct text name = server_name(choice->pool, server, &spares[server]);
        claimants[count++] = (struct claimant){name, server, (uint32_t)(hash_xxh64(name, 0) % size),
                                               (uint32_t)(hash_xxh64(name, 1) % (size - 1) + 1), 0};
    }
    return count;
}

static bool deal(const struct choice *choice, struct claimant *claimants, uint32_t count,
                 server_id *table, uint32_t size)
{
    const struct belief *beliefs = choice->view->of;
    uint32_t heaviest = 0;
    for (uint32_t i = 0; i < count; i++)
        heaviest = GREATER(heaviest, beliefs[claimants[i].server].weight);
    for (uint32_t slot = 0; slot < size; slot++)
        table[slot] = NO_SERVER;
    uint32_t left = count > 0 ? size : 0;
    for (uint64_t round = 1; left > 0 && effort_spend(choice->effort, count); round++) {
        for (struct claimant *claimant = claimants; left > 0 && claimant < claimants + count;
             claimant++) {
            if (round * beliefs[claimant->server].weight < claimant->target)
                continue;
            claimant->target += heaviest;
            while (table[claimant->next] != NO_SERVER)
                claimant->next = (claimant->next + claimant->skip) % size;
            table[claimant->next] = claimant->server;
            left--;
        }
    }
    return left == 0;
}

bool maglev_fill(const struct choice *choice, server_id *table, uint32_t size)
{
    const uint32_t servers = choice->view->count;
    struct claimant *claimants = memory_new(2 * (size_t)servers, sizeof *claimants);
    struct default_name *spares = memory_new(servers, sizeof *spares);
    const uint32_t count = claimants && spares ? enrol(choice, size, claimants, spares) : 0;
    const bool filled = claimants && spares &&
                        sort_items(claimants, claimants + count, count, sizeof *claimants,
                                   compare_names, choice->effort) &&
                        deal(choice, claimants, count, table, size);
    free(claimants);
    free(spares);
    return filled;
}

static bool rebuild(const struct choice *choice, uint32_t highest)
{
    (void)highest;
    if (choice->view->count > SLOTS) {
        choice_fail(choice, "its table has 65537 slots, too few for this many servers; use ring");
        return false;
    }
    choice->state->index = memory_new(SLOTS, sizeof(server_id));
    choice->state->index_bytes = SLOTS * sizeof(server_id);
    return choice->state->index && maglev_fill(choice, choice->state->index, SLOTS);
}

static server_id owner(const struct choice *choice, struct text key)
{
    return ((const server_id *)choice->state->index)[hash_xxh64(key, 0) % SLOTS];
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    const server_id *table = choice->state->index;
    struct numeral spare;
    const uint32_t first = (uint32_t)(hash_xxh64(choice_key(who, &spare), 0) % SLOTS);
    uint32_t passed = 0;
    for (; passed < SLOTS && !belief_has_room(&choice->view->of[table[(first + passed) % SLOTS]]);
         passed++)
        reason_note(reason, table[(first + passed) % SLOTS]);
    choice->effort->steps += passed / SERVERS_SCANNED_IN_A_STEP;
    reason->figures[SLOT] = first;
    reason->figures[PASSED] = passed;
    return table[(first + passed) % SLOTS]; /* every server in service has a slot */
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const int64_t *figures = decision->reason.figures;
    choice_describe_key(&decision->who, out);
    buffer_format(out, " slot %" PRId64 ", which is server %" PRIu32 "'s", figures[SLOT],
                  choice_number(choice, ((const server_id *)choice->state->index)[figures[SLOT]]));
    if (figures[PASSED] > 0)
        buffer_format(out, "; passed over %" PRId64 " slot%s without room", figures[PASSED],
                      PLURAL(figures[PASSED]));
}

static bool check(const struct settings *settings, uint64_t total_weight, struct error *error)
{
    (void)total_weight;
    return settings->balancers <= MAGLEV_MAX_TABLES ||
           FAIL(error, "each balancer builds a table under maglev, so there can be at most %d",
                MAGLEV_MAX_TABLES);
}

const struct policy maglev_policy = {
    .name = "maglev",
    .summary = "Envoy's Maglev: the object's hash, looked up in a table",
    .details = "The table has 65,537 slots. The servers claim them in turns, by weight, each in an "
               "order made from its name. A full server's keys go on to the next slot.",
    .good_for = "caches that want even shares, and a choice in constant time",
    .fails = "a change moves a few more keys than it must, and a popular object overloads its "
             "server",
    .weighted = true,
    .spread = SPREAD_BY_KEY,
    .has_table = true,
    .pick = pick,
    .describe = describe,
    .rebuild = rebuild,
    .server_changed = policy_table_follow,
    .check = check,
    .owner = owner,
};

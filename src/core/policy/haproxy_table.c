#include "core/policy/haproxy_table.h"

#include "base/memory.h"
#include "base/pairing.h"
#include "base/timers.h"

enum { MAX_ENTRIES = 20000000 };

/* What a server is owed changes only when it earns or takes an entry, so neither needs a scan. */
struct ledger {
    const struct view *view;
    uint32_t divisor;
    uint64_t entries;
    struct pairing_node *debts; /* the key is minus what it is owed */
    server_id most_owed;
    struct timers earnings; /* the entry at which each next earns one */
};

static uint32_t share_of(const struct ledger *ledger, server_id server)
{
    return belief_is_member(&ledger->view->of[server]) && ledger->divisor > 0
               ? ledger->view->of[server].weight / ledger->divisor
               : 0;
}

static void plan_earning(struct ledger *ledger, server_id server, uint64_t entry)
{
    const uint32_t share = share_of(ledger, server);
    const uint64_t earned = entry * share / ledger->entries;
    if (share > 0)
        timers_set(&ledger->earnings, server,
                   (micros)(((earned + 1) * ledger->entries + share - 1) / share));
}

static void owe(struct ledger *ledger, server_id server, double more)
{
    pairing_remove(ledger->debts, &ledger->most_owed, server);
    ledger->debts[server].key -= more;
    pairing_add(ledger->debts, &ledger->most_owed, server);
}

static bool deal(struct ledger *ledger, server_id *table, struct effort *effort)
{
    for (server_id server = 0; ledger->entries > 0 && server < ledger->view->count; server++) {
        if (share_of(ledger, server) > 0) {
            ledger->debts[server].turn = server;
            pairing_add(ledger->debts, &ledger->most_owed, server);
            plan_earning(ledger, server, 0);
        }
    }
    for (uint64_t entry = 1; entry <= ledger->entries && effort_spend(effort, 4); entry++) {
        while (timers_next(&ledger->earnings) <= (micros)entry) {
            const server_id server = timers_first(&ledger->earnings).id;
            timers_cancel(&ledger->earnings, server);
            plan_earning(ledger, server, entry);
            owe(ledger, server, 1);
        }
        table[entry - 1] = ledger->most_owed;
        owe(ledger, ledger->most_owed, -1);
    }
    return !effort->failed;
}

bool haproxy_table_rebuild(const struct choice *choice, uint32_t highest)
{
    (void)highest;
    const struct view *view = choice->view;
    struct ledger ledger = {.view = view, .divisor = view->of[0].weight, .most_owed = NO_SERVER};
    for (server_id server = 0; server < view->count; server++)
        ledger.divisor = greatest_common_divisor(ledger.divisor, view->of[server].weight);
    for (server_id server = 0; server < view->count; server++)
        ledger.entries += share_of(&ledger, server);
    const size_t entries = (size_t)LESSER(ledger.entries, SIZE_MAX); /* which may have 32 bits */
    choice->state->index = memory_new(entries, sizeof(server_id));
    choice->state->index_bytes = entries * sizeof(server_id);
    ledger.debts = memory_new(view->count, sizeof *ledger.debts);
    const bool built = choice->state->index && ledger.debts &&
                       timers_reserve(&ledger.earnings, view->count) &&
                       deal(&ledger, choice->state->index, choice->effort);
    free(ledger.debts);
    timers_free(&ledger.earnings);
    return built;
}

bool haproxy_table_check(const struct settings *settings, uint64_t total_weight,
                         struct error *error)
{
    return total_weight * settings->balancers <= MAX_ENTRIES ||
           FAIL(error,
                "the weights of all servers at all balancers add up to more than "
                "%s's limit of %d; use lower weights, or another policy",
                settings->policy->name, MAX_ENTRIES);
}

#include "core/eviction.h"

#include "base/memory.h"
#include "base/sort.h"
#include "core/balancer.h"
#include "core/client.h"
#include "core/dispatch.h"
#include "core/outcome.h"
#include "core/pins.h"
#include "core/server.h"
#include "core/tries.h"

struct evictee {
    uint64_t start; /* the first bytes of its id, as a number that sorts as they do */
    struct text id;
    uint64_t serial;
    connection_id connection;
};

/* A hedge goes by its request's id. */
static struct evictee evictee_of(const struct core *core, connection_id connection)
{
    const connection_id leader = core->path ? tries_leader(core, connection) : connection;
    struct evictee evictee = {0, connection_id_text(&core->connections, leader),
                              core->connections.records[connection].serial, connection};
    for (size_t i = 0; i < sizeof evictee.start; i++)
        evictee.start =
            evictee.start << 8 | (i < evictee.id.length ? (uint8_t)evictee.id.bytes[i] : 0);
    evictee.start = evictee.id.length > 0 ? evictee.start : UINT64_MAX;
    return evictee;
}

static int compare_ages(const void *left, const void *right)
{
    const struct evictee *a = left;
    const struct evictee *b = right;
    return (a->serial > b->serial) - (a->serial < b->serial);
}

/* By id, bytewise; those without one come last, by serial number. */
static int compare_ids(const void *left, const void *right)
{
    const struct evictee *a = left;
    const struct evictee *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->id.length > 0 && b->id.length > 0)
        return text_compare(a->id, b->id);
    if (a->id.length > 0 || b->id.length > 0)
        return a->id.length > 0 ? -1 : 1;
    return compare_ages(left, right);
}

bool eviction_prepare(struct core *core, server_id first, uint32_t count)
{
    size_t total = 0;
    for (server_id server = first; server < first + count; server++)
        total += core->pool.servers[server].load;
    if (!RESERVE(core->evictees, core->evictee_capacity, 2 * total + 1))
        return OP_FAIL_MEMORY(core);
    return total == 0 || balancers_prepare(core);
}

static bool has_odd_slots(const struct balancer *balancer, server_id server)
{
    return balancer->lanes &&
           balancer->lanes[server].slots_kept + balancer->lanes[server].slots_given_up > 0;
}

/* Returns how many it has added to the evictees. */
static size_t empty_server(struct core *core, server_id server, enum cause cause,
                           struct evictee *evictees)
{
    size_t count = 0;
    pins_lapse_on(core, server);
    for (connection_id connection;
         (connection = core->pool.servers[server].first) != NO_CONNECTION &&
         effort_spend(&core->effort, 1);) {
        if (state_role(core, connection) == TRY_ABANDONED) {
            outcome_drop_abandoned(core, connection);
        } else {
            evictees[count++].connection = connection;
            outcome_evict(core, connection, cause);
        }
    }
    /* Where it can, a balancer lets go of all its tries at once, so its policy hears of it once. */
    for (size_t i = 0; i < count; i++) {
        struct balancer *balancer = state_balancer(core, evictees[i].connection);
        if (core->pool.servers[server].load > 0 || has_odd_slots(balancer, server))
            balancer_release(core, evictees[i].connection);
        else if (balancer->view.of[server].count > 0)
            balancer_vacated(core, balancer, server, balancer->view.of[server].count);
    }
    server_resume(core, server);
    return count;
}

HOT_PATH void eviction_run(struct core *core, server_id first, uint32_t count, enum cause cause)
{
    struct evictee *evictees = core->evictees;
    size_t total = 0;
    for (server_id server = first; server < first + count; server++)
        total += empty_server(core, server, cause, evictees + total);
    dispatch_waiters(core);
    const enum reroute_order order = core->settings.reroute_order;
    if (order != REROUTE_BY_ARRIVAL && total > 1) {
        /* Only now, as a waiter that is refused may leave its id to an evictee. */
        for (size_t i = 0; i < total; i++)
            evictees[i] = evictee_of(core, evictees[i].connection);
        sort_items(evictees, evictees + total, total, sizeof *evictees,
                   order == REROUTE_BY_ID ? compare_ids : compare_ages, &core->effort);
    }
    for (size_t i = 0; i < total; i++) {
        if (effort_spend(&core->effort, 1))
            client_come_back(core, evictees[i].connection);
        else
            outcome_fail(core, evictees[i].connection, OUTCOME_REJECTION);
    }
}

#include "core/eviction.h"

#include "base/memory.h"
#include "base/sort.h"
#include "core/balancer.h"
#include "core/client.h"

struct evictee {
    uint64_t start; /* the first bytes of its id, as a number that sorts as they do */
    struct text id;
    uint64_t serial;
    connection_id connection;
};

static struct evictee evictee_of(const struct connections *connections, connection_id connection)
{
    struct evictee evictee = {0, connection_id_text(connections, connection),
                              connections->records[connection].serial, connection};
    for (size_t i = 0; i < sizeof evictee.start; i++)
        evictee.start =
            evictee.start << 8 | (i < evictee.id.length ? (uint8_t)evictee.id.bytes[i] : 0);
    evictee.start = evictee.id.length > 0 ? evictee.start : UINT64_MAX;
    return evictee;
}

/* By id, bytewise; those without one come last, by serial number. */
static int compare_evictees(const void *left, const void *right)
{
    const struct evictee *a = left;
    const struct evictee *b = right;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->id.length > 0 && b->id.length > 0)
        return text_compare(a->id, b->id);
    if (a->id.length > 0 || b->id.length > 0)
        return a->id.length > 0 ? -1 : 1;
    return a->serial < b->serial ? -1 : 1;
}

bool eviction_prepare(struct core *core, server_id first, uint32_t count)
{
    size_t total = 0;
    for (server_id server = first; server < first + count; server++)
        total += core->pool.servers[server].load;
    if (!RESERVE(core->evictees, core->evictee_capacity, 2 * total))
        return OP_FAIL_MEMORY(core);
    return total == 0 || balancers_prepare(core);
}

HOT_PATH void eviction_run(struct core *core, server_id first, uint32_t count, enum cause cause)
{
    struct evictee *evictees = core->evictees;
    size_t total = 0;
    for (server_id server = first; server < first + count; server++) {
        const struct server *host = &core->pool.servers[server];
        const uint32_t load = host->load;
        for (connection_id connection; (connection = host->first) != NO_CONNECTION;) {
            evictees[total++] = evictee_of(&core->connections, connection);
            client_throw_off(core, connection, cause);
        }
        if (load > 0)
            balancer_vacated(core, core->balancers, server, load);
    }
    if (core->settings.reroute_order == REROUTE_BY_ID && total > 1)
        sort_items(evictees, evictees + total, total, sizeof *evictees, compare_evictees,
                   &core->effort);
    for (size_t i = 0; i < total; i++) {
        if (effort_spend(&core->effort, 1))
            client_come_back(core, evictees[i].connection);
        else
            client_lose(core, evictees[i].connection);
    }
}

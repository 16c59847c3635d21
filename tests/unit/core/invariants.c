#include "unit/core/invariants.h"

#include "core/state.h"
#include "unit/check.h"

#include <stdlib.h>

/* Counts only failures, or the millions of checks would drown CUnit's totals. */
#define HOLDS(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return check_true(false, #condition, __FILE__, __LINE__);                              \
    } while (0)

bool levels_hold(const struct levels *levels, const uint32_t *expected, uint32_t servers)
{
    uint32_t minimum = NO_LEVEL;
    uint32_t listed = 0;
    for (uint32_t load = 0; load < levels->reached; load++) {
        const struct level *level = &levels->by_load[load];
        const struct bitset *members =
            level->index_plus_one ? &levels->indexes[level->index_plus_one - 1].members : NULL;
        server_id previous = NO_SERVER;
        uint32_t count = 0;
        for (server_id server = level->head; server != NO_SERVER;
             server = levels->links[server].next, count++) {
            HOLDS(expected[server] == load && levels->links[server].previous == previous);
            HOLDS(previous == NO_SERVER || previous < server);
            HOLDS(!members || bitset_next(members, previous + 1) == server);
            previous = server;
        }
        HOLDS(!members || bitset_next(members, previous + 1) == BITSET_NONE);
        HOLDS(level->tail == previous && level->count == count &&
              bitset_has(&levels->occupied, load) == (count > 0));
        minimum = count > 0 ? LESSER(minimum, load) : minimum;
        listed += count;
    }
    for (server_id server = 0; server < servers; server++) {
        HOLDS(levels->links[server].level == expected[server]);
        listed -= expected[server] != NO_LEVEL;
    }
    HOLDS(listed == 0 && levels->minimum == minimum);
    return true;
}

static bool server_holds(const struct core *core, server_id server)
{
    const struct server *record = &core->pool.servers[server];
    uint32_t load = 0;
    uint32_t working = 0;
    for (connection_id at = record->first; at != NO_CONNECTION;
         at = core->connections.records[at].next, load++) {
        const struct connection *connection = &core->connections.records[at];
        HOLDS(connection->server == server);
        HOLDS(!connection->holds_pin ||
              core->connections.objects[connection->object].server == server);
        HOLDS(connection->state == CONNECTION_WAITING ||
              (connection->state == CONNECTION_WORKING && working++ == load));
    }
    HOLDS(record->load == load && (record->state != SERVER_DOWN || load == 0));
    const struct view *view = &core->balancers->view;
    HOLDS(view->of[server].count == load && view->of[server].capacity == record->capacity);
    HOLDS(belief_in_service(&view->of[server]) == (record->state == SERVER_UP));
    HOLDS(view->of[server].load == load || core->settings.stale > 0);
    HOLDS(bitset_has(&view->open.bits, server) == belief_has_room(&view->of[server]));
    HOLDS(working >= LESSER(load, core->settings.workers));
    return true;
}

bool core_holds(const struct core *core)
{
    enum { MOST_SERVERS = 128 };
    const struct tally *tally = &core->tally;
    const struct balancer *balancer = core->balancers;
    uint32_t expected[MOST_SERVERS] = {0};
    uint64_t active = 0;
    uint64_t seen = 0;
    HOLDS(core->pool.count <= MOST_SERVERS);
    for (server_id server = 0; server < core->pool.count; server++) {
        const struct belief *belief = &balancer->view.of[server];
        if (!server_holds(core, server))
            return false;
        active += core->pool.servers[server].load;
        seen += belief_in_service(belief) ? belief->load : 0;
        expected[server] = belief_has_room(belief) ? belief->load : NO_LEVEL;
    }
    HOLDS(active == core->active && seen == balancer->view.load_in_service);
    HOLDS(tally->first_serial > 0 ||
          tally->placed == core->active + core_census(core).away + tally->succeeded + tally->lost);
    return !balancer->policy.levels.links || !balancer->policy.ready ||
           levels_hold(&balancer->policy.levels, expected, core->pool.count);
}

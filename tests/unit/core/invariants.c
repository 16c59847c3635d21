#include "unit/core/invariants.h"

#include "core/health.h"
#include "core/server.h"
#include "unit/core/step.h"

enum { MOST_RECORDS = 512 };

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

static bool has_timer(const struct core *core, enum due kind, uint32_t id)
{
    const struct timers *timers = &core->agenda.of[kind];
    for (uint32_t leaf = timers->width; leaf < 2 * timers->width; leaf++)
        if (timers->tree[leaf].due != FOREVER && timers->tree[leaf].id == id)
            return true;
    return false;
}

static struct condition condition_of(const struct core *core, server_id server)
{
    return core->path ? core->path->conditions[server] : path_good_condition();
}

static bool workers_hold(const struct core *core, server_id server, uint32_t working,
                         uint32_t waiting)
{
    const struct server_detail *detail = &core->pool.details[server];
    connection_id older = NO_CONNECTION;
    uint32_t listed = 0;
    for (connection_id at = detail->oldest_waiting; at != NO_CONNECTION;
         older = at, at = core->connections.timings[at].newer) {
        HOLDS(core->connections.records[at].state == CONNECTION_WAITING);
        HOLDS(core->connections.records[at].server == server);
        HOLDS(core->connections.timings[at].older == older);
        listed += state_role(core, at) != TRY_CHECK;
    }
    HOLDS(detail->newest_waiting == older);
    HOLDS(detail->working == working && detail->waiting == waiting && listed == waiting);
    HOLDS(older == NO_CONNECTION || (working >= server_workers(core, server) &&
                                     core->settings.discipline != DISCIPLINE_SHARING));
    return true;
}

static bool server_holds(const struct core *core, server_id server)
{
    const struct server *record = &core->pool.servers[server];
    const struct condition condition = condition_of(core, server);
    const bool shares = core->settings.discipline == DISCIPLINE_SHARING;
    uint32_t in_state[CONNECTION_BACKING_OFF + 1] = {0};
    uint32_t load = 0;
    uint32_t wasting = 0;
    bool can_end = false;
    for (connection_id at = record->first; at != NO_CONNECTION;
         at = core->connections.records[at].next, load++) {
        const struct connection *connection = &core->connections.records[at];
        const bool works = connection->state == CONNECTION_WORKING;
        const bool runs = works && state_is_timed(core) &&
                          core->connections.timings[at].work != FOREVER &&
                          condition.fault.kind != FAULT_HANG;
        HOLDS(connection->server == server && connection_is_on_server(connection->state));
        HOLDS(core->path || !works || core->settings.discipline != DISCIPLINE_FIFO ||
              in_state[CONNECTION_WORKING] == load);
        HOLDS(has_timer(core, DUE_END, at) == (connection->state == CONNECTION_ERRING ||
                                               (runs && (!shares || condition.marks == at))));
        HOLDS(!shares || !runs ||
              core->path->nodes[condition.marks].key <= core->path->nodes[at].key);
        in_state[connection->state]++;
        wasting += works && state_role(core, at) == TRY_ABANDONED;
        can_end = can_end || runs;
    }
    HOLDS(record->load == load && wasting == condition.abandoned_working);
    HOLDS(load == 0 || (record->state != SERVER_DOWN && condition.fault.kind != FAULT_CRASH));
    HOLDS(condition.timed == (shares && can_end ? condition.marks : NO_CONNECTION));
    HOLDS(has_timer(core, DUE_FAULT_END, server) ==
          (condition.fault.kind != FAULT_OFF && condition.fault.span != FOREVER));
    return !state_is_timed(core) ||
           workers_hold(core, server, in_state[CONNECTION_WORKING], in_state[CONNECTION_WAITING]);
}

static bool health_holds(const struct core *core, const struct balancer *balancer, server_id server)
{
    const struct health *health = &balancer->health[server];
    const struct settings *settings = &core->settings;
    const uint32_t id = health_timer_id(core, balancer, server);
    const bool is_down = core->pool.servers[server].state == SERVER_DOWN;
    HOLDS(has_timer(core, DUE_CHECK, id) == (health->check_state != CHECK_RESTS));
    HOLDS(has_timer(core, DUE_READMISSION, id) == health->ejected);
    HOLDS(health->ejected == (health->tries.rests_until > 0));
    HOLDS(has_timer(core, DUE_WARMING, id) == (health->cold > 0));
    HOLDS((settings->health > 0 && !is_down) ||
          (!health->down && health->check_state == CHECK_RESTS));
    HOLDS((settings->eject > 0 && !is_down) || !health->ejected);
    HOLDS(settings->slow_start > 0 || health->cold == 0);
    HOLDS(!health->check_waits ||
          (health->check_state == CHECK_RUNS && state_role(core, health->check) == TRY_CHECK &&
           core->connections.records[health->check].state == CONNECTION_WAITING));
    return true;
}

/* The balancer's tries that are on the server, or wait to go back there, with this kind of slot. */
static uint32_t true_count(const struct core *core, balancer_id id, server_id server,
                           enum slot slot)
{
    uint32_t count = 0;
    for (connection_id at = 0; at < core->connections.used; at++) {
        const struct connection *record = &core->connections.records[at];
        if (record->state == CONNECTION_FREE || state_balancer_of(core, at) != id ||
            state_role(core, at) >= TRY_ABANDONED ||
            (core->path ? core->path->tries[at].slot : SLOT_USUAL) != slot)
            continue;
        count += slot == SLOT_KEPT
                     ? core->path->tries[at].request.last_tried == server
                     : connection_is_on_server(record->state) && record->server == server;
    }
    return count;
}

static bool belief_holds(const struct core *core, balancer_id id, server_id server)
{
    const struct balancer *balancer = &core->balancers[id];
    const struct belief *belief = &balancer->view.of[server];
    const struct server *truth = &core->pool.servers[server];
    const struct health health = balancer->health ? balancer->health[server] : (struct health){0};
    const bool stands_by = bitset_has(&core->pool.backups.bits, server) &&
                           (!balancer->uses_backups || (balancer->sole_backup != NO_SERVER &&
                                                        balancer->sole_backup != server));
    const struct server_lanes lanes =
        balancer->lanes ? balancer->lanes[server] : (struct server_lanes){0};
    HOLDS(belief->count == true_count(core, id, server, SLOT_USUAL) + lanes.slots_kept);
    HOLDS(lanes.slots_kept == true_count(core, id, server, SLOT_KEPT));
    HOLDS(lanes.slots_given_up == true_count(core, id, server, SLOT_GIVEN_UP));
    HOLDS(belief->load == belief->count || core->settings.stale > 0);
    HOLDS(health.cold > 0 ? belief->capacity <= truth->capacity
                          : belief->capacity == truth->capacity &&
                                belief->weight == truth->weight * WHOLE_WEIGHT);
    HOLDS(belief_in_service(belief) == (truth->state == SERVER_UP && !stands_by &&
                                        (balancer->panics || !(health.down || health.ejected))));
    HOLDS(bitset_has(&balancer->view.open.bits, server) == belief_has_room(belief));
    HOLDS(bitset_has(&balancer->view.in_service.bits, server) == belief_in_service(belief));
    return !balancer->health || health_holds(core, balancer, server);
}

static bool balancer_holds(const struct core *core, balancer_id id)
{
    const struct balancer *balancer = &core->balancers[id];
    uint32_t expected[MOST_SERVERS] = {0};
    uint64_t seen = 0;
    uint32_t active = 0;
    uint32_t up = 0;
    uint32_t doubted = 0;
    for (server_id server = 0; server < core->pool.count; server++) {
        const struct belief *belief = &balancer->view.of[server];
        const struct health *health = balancer->health ? &balancer->health[server] : NULL;
        const bool is_up = core->pool.servers[server].state == SERVER_UP;
        if (!belief_holds(core, id, server))
            return false;
        active += belief->count;
        seen += belief_in_service(belief) ? belief->load : 0;
        up += is_up;
        doubted += is_up && health && (health->down || health->ejected);
        const uint32_t level = core->settings.policy->reads_loads ? belief->load : 0;
        expected[server] = belief_has_room(belief) ? level : NO_LEVEL;
    }
    HOLDS(active == balancer->active && seen == balancer->view.load_in_service);
    HOLDS(balancer->view.usable == balancer->view.in_service.count);
    HOLDS(up == core->pool.up && doubted == balancer->doubted);
    HOLDS(balancer->panics == (up - doubted < core->settings.panic * up));
    return !balancer->policy.levels.links || !balancer->policy.ready ||
           levels_hold(&balancer->policy.levels, expected, core->pool.count);
}

static bool attempt_holds(const struct core *core, connection_id connection)
{
    const struct try_record *this_try = &core->path->tries[connection];
    const struct connection *record = &core->connections.records[connection];
    static const enum due armable[] = {DUE_TIMEOUT, DUE_QUEUE_TIMEOUT, DUE_HEDGE};
    for (size_t i = 0; i < COUNT_OF(armable); i++)
        HOLDS(has_timer(core, armable[i], connection) == (this_try->armed >> armable[i] & 1));
    HOLDS(!(this_try->armed & DUE_BIT(DUE_QUEUE_TIMEOUT)) || record->state == CONNECTION_QUEUED);
    HOLDS(this_try->slot != SLOT_KEPT || record->state == CONNECTION_BACKING_OFF);
    if (this_try->role >= TRY_ABANDONED) {
        HOLDS(this_try->armed == 0 && this_try->partner == NO_CONNECTION);
        HOLDS(record->state == CONNECTION_WORKING || record->state == CONNECTION_WAITING);
        HOLDS(record->object == NO_OBJECT && record->id.length == 0);
    } else if (this_try->partner == NO_CONNECTION) {
        HOLDS(this_try->leads && (record->state != CONNECTION_BACKING_OFF || this_try->armed == 0));
    } else {
        const struct try_record *other = &core->path->tries[this_try->partner];
        HOLDS(other->partner == connection && other->balancer == this_try->balancer);
        HOLDS(other->leads != this_try->leads &&
              this_try->leads == (this_try->role == TRY_REGULAR));
        HOLDS(core->connections.records[this_try->partner].serial == record->serial);
        HOLDS(record->state != CONNECTION_BACKING_OFF && !(this_try->armed & DUE_BIT(DUE_HEDGE)));
    }
    return true;
}

static bool connections_hold(const struct core *core)
{
    uint32_t in_role[TRY_CHECK + 1] = {0};
    uint32_t live = 0;
    uint32_t active = 0;
    uint32_t waiting = 0;
    uint32_t paired = 0;
    for (connection_id at = 0; at < core->connections.used; at++) {
        const enum connection_state state = core->connections.records[at].state;
        if (state == CONNECTION_FREE)
            continue;
        const enum try_role role = state_role(core, at);
        const bool is_load = connection_is_on_server(state) && role != TRY_CHECK;
        HOLDS(state != CONNECTION_LOOSE && (is_load || !has_timer(core, DUE_END, at)));
        HOLDS(has_timer(core, DUE_RETURN, at) == (state == CONNECTION_AWAY));
        HOLDS(has_timer(core, DUE_RETRY, at) == (state == CONNECTION_BACKING_OFF));
        HOLDS(has_timer(core, DUE_AGE, at) == (core->ages && is_load && role != TRY_ABANDONED));
        if (core->path && !attempt_holds(core, at))
            return false;
        live++;
        in_role[role]++;
        active += is_load;
        waiting +=
            core->connections.records[at].state == CONNECTION_WAITING && role < TRY_ABANDONED;
        paired += core->path && core->path->tries[at].partner != NO_CONNECTION;
    }
    HOLDS(live == core->connections.count && active == core->active && waiting == core->waiting);
    HOLDS(!core->path ||
          (core->path->abandoned == in_role[TRY_ABANDONED] &&
           core->path->checks == in_role[TRY_CHECK] && 2 * core->path->hedges == paired));
    return true;
}

static bool agenda_holds(const struct core *core)
{
    const uint32_t by_connection = DUE_BIT(DUE_END) | DUE_BIT(DUE_TIMEOUT) |
                                   DUE_BIT(DUE_QUEUE_TIMEOUT) | DUE_BIT(DUE_AGE) |
                                   DUE_BIT(DUE_RETURN) | DUE_BIT(DUE_RETRY) | DUE_BIT(DUE_HEDGE);
    for (enum due kind = 0; kind < DUE_KINDS; kind++) {
        const struct timers *timers = &core->agenda.of[kind];
        uint32_t count = 0;
        for (uint32_t leaf = timers->width; leaf < 2 * timers->width; leaf++) {
            const struct timer timer = timers->tree[leaf];
            if (timer.due == FOREVER)
                continue;
            count++;
            HOLDS(timer.due > core->now && timers->leaf_of[timer.id] == leaf);
            HOLDS(!(by_connection >> kind & 1) ||
                  core->connections.records[timer.id].state != CONNECTION_FREE);
        }
        HOLDS(count == timers->count);
    }
    return true;
}

static bool is_listed_as_kept(const struct core *core, object_id object)
{
    object_id at = core->path->conditions[core->connections.objects[object].server].first_kept;
    while (at != NO_OBJECT && at != object)
        at = core->path->objects[at].next_kept;
    return at == object;
}

static bool pins_hold(const struct core *core)
{
    const struct connections *connections = &core->connections;
    uint32_t holders[MOST_RECORDS] = {0};
    uint32_t users[MOST_RECORDS] = {0};
    uint32_t pinned = 0;
    HOLDS(connections->objects_used <= MOST_RECORDS);
    for (connection_id at = 0; at < connections->used; at++) {
        const struct connection *record = &connections->records[at];
        if (record->state == CONNECTION_FREE || record->object == NO_OBJECT)
            continue;
        HOLDS(!record->holds_pin ||
              (core->settings.sticky && connection_is_on_server(record->state) &&
               connections->objects[record->object].server == record->server));
        users[record->object]++;
        holders[record->object] += record->holds_pin;
        pinned += record->holds_pin;
    }
    for (object_id object = 0; object < connections->objects_used; object++) {
        const struct object *record = &connections->objects[object];
        const bool kept = core->path && core->path->objects[object].kept;
        HOLDS(record->connections == users[object] + kept);
        HOLDS(record->pins == holders[object] + kept);
        HOLDS(has_timer(core, DUE_LAPSE, object) == kept);
        HOLDS(!kept || (holders[object] == 0 && core->settings.keepalive > 0 &&
                        core->pool.servers[record->server].state == SERVER_UP &&
                        is_listed_as_kept(core, object)));
    }
    HOLDS(pinned == core->pinned);
    return true;
}

/* Each client of a closed loop thinks, or waits for one request. */
static bool loop_holds(const struct core *core, uint32_t id)
{
    const struct arrival_source *source = &core->sources[id];
    uint32_t waiting = 0;
    for (connection_id at = 0; at < core->connections.used; at++) {
        const struct connection *record = &core->connections.records[at];
        const struct try_record *this_try = &core->path->tries[at];
        waiting += record->state != CONNECTION_FREE && this_try->role < TRY_ABANDONED &&
                   this_try->leads && this_try->request.source == id &&
                   record->serial >= source->first_serial;
    }
    HOLDS(source->thinking.count + waiting == source->generator.traffic.clients);
    return true;
}

static bool counts_hold(const struct core *core)
{
    const struct tally *tally = &core->tally;
    const struct census census = core_census(core);
    HOLDS(tally->placed + tally->rejected <= census.requests - tally->first_serial);
    HOLDS(tally->rejected <= tally->failed && tally->lost <= tally->failed);
    if (tally->first_serial == 0) {
        HOLDS(census.requests == tally->succeeded + tally->failed + census.open);
        HOLDS(core->path ||
              tally->placed == core->active + census.away + tally->succeeded + tally->lost);
    }
    return true;
}

bool core_holds(const struct core *core)
{
    HOLDS(core->pool.count <= MOST_SERVERS);
    bool holds = agenda_holds(core) && connections_hold(core) && pins_hold(core);
    for (server_id server = 0; holds && server < core->pool.count; server++)
        holds = server_holds(core, server);
    for (balancer_id id = 0; holds && id < core->balancer_count; id++)
        holds = balancer_holds(core, id);
    for (uint32_t id = 0; holds && id < core->source_count; id++)
        holds = core->sources[id].generator.traffic.clients == 0 || loop_holds(core, id);
    return holds && counts_hold(core) && (!core->path || queues_hold(core));
}

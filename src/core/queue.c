/* Each server has a lane for those that are pinned to it, and one for those that only want it; one
 * more, the open lane, is for those that may go anywhere. A lane is a heap of tickets. The waiters
 * of one object and priority at one balancer form a ring in order of arrival, and only their leader
 * is in a lane. So when a pin comes or goes, one record a balancer changes lanes, however many wait
 * behind it. */
#include "core/queue.h"

#include "base/memory.h"

static connection_id *lane_root(struct core *core, connection_id connection)
{
    struct balancer *balancer = state_balancer(core, connection);
    const struct place_in_queue *place = &core->path->places[connection];
    if (place->lane == NO_SERVER)
        return &balancer->open_lane;
    if (place->lane == AT_DOOR)
        return &balancer->door;
    struct server_lanes *lanes = &balancer->lanes[place->lane];
    return place->is_pinned ? &lanes->pinned : &lanes->wanting;
}

void queue_wake(struct core *core, const struct balancer *balancer, server_id server)
{
    struct request_path *path = core->path;
    if (balancer->queued == 0)
        return;
    if (RESERVE(path->woken, path->woken_capacity, path->woken_count + 1))
        path->woken[path->woken_count++] =
            (struct lane_id){(balancer_id)(balancer - core->balancers), server};
    else
        (void)OP_FAIL_MEMORY(core);
}

void queue_unwake(struct core *core, const struct balancer *balancer, server_id server)
{
    struct request_path *path = core->path;
    if (balancer->queued == 0 || path->woken_count == 0)
        return;
    const struct lane_id last = path->woken[path->woken_count - 1];
    path->woken_count -= last.server == server && &core->balancers[last.balancer] == balancer;
}

/* The object with whose other waiters it waits, or NO_OBJECT. */
static object_id shared_object(const struct core *core, connection_id connection)
{
    return core->path->places[connection].is_alone ? NO_OBJECT : state_pin_object(core, connection);
}

static void enter_lane(struct core *core, connection_id leader)
{
    struct place_in_queue *place = &core->path->places[leader];
    const server_id pinned = connections_pinned_to(&core->connections, shared_object(core, leader));
    place->is_pinned = pinned != NO_SERVER;
    place->lane = place->is_pinned ? pinned : place->wanted;
    pairing_add(core->path->nodes, lane_root(core, leader), leader);
}

static void wake_lane(struct core *core, connection_id leader)
{
    queue_wake(core, state_balancer(core, leader), core->path->places[leader].lane);
}

static void change_lane(struct core *core, connection_id leader)
{
    pairing_remove(core->path->nodes, lane_root(core, leader), leader);
    enter_lane(core, leader);
    wake_lane(core, leader);
}

/* The link that holds the leader of a try's object at its balancer, or that ends the list. */
static connection_id *leader_link(struct core *core, connection_id connection)
{
    connection_id *link = &core->path->objects[shared_object(core, connection)].first_leader;
    while (*link != NO_CONNECTION &&
           (state_balancer_of(core, *link) != state_balancer_of(core, connection) ||
            core->path->tries[*link].priority != core->path->tries[connection].priority))
        link = &core->path->places[*link].next_leader;
    return link;
}

/* A double holds both parts exactly, for 2^40 waiters. Nobody is preferred at the door. */
static double next_ticket(struct request_path *path, connection_id connection, server_id wanted)
{
    const int32_t priority = wanted == AT_DOOR ? 0 : path->tries[connection].priority;
    return (double)path->tickets++ + (double)(MAX_PRIORITY - priority) * 0x1p40;
}

static void rank_from_the_end(struct core *core, connection_id connection)
{
    struct request_path *path = core->path;
    if (!path->has_priorities || path->places[connection].wanted == AT_DOOR)
        return;
    path->last_nodes[connection] = (struct pairing_node){.key = -path->nodes[connection].key};
    pairing_add(path->last_nodes, &state_balancer(core, connection)->last_waiter, connection);
}

void queue_begin_priorities(struct core *core)
{
    if (core->path->has_priorities)
        return;
    core->path->has_priorities = true;
    for (connection_id at = 0; at < core->connections.used; at++)
        if (core->connections.records[at].state == CONNECTION_QUEUED)
            rank_from_the_end(core, at);
}

void queue_join(struct core *core, connection_id connection, server_id wanted)
{
    struct request_path *path = core->path;
    struct place_in_queue *place = &path->places[connection];
    connection_id nobody = NO_CONNECTION;
    /* Without pins, the tries of one object may well wait for different servers. */
    const bool is_alone = wanted == AT_DOOR || (core->terms.own_queues && !core->settings.sticky);
    place->is_alone = is_alone;
    connection_id *link =
        shared_object(core, connection) == NO_OBJECT ? &nobody : leader_link(core, connection);
    *place = (struct place_in_queue){.since = core->now,
                                     .ahead = connection,
                                     .behind = connection,
                                     .next_leader = NO_CONNECTION,
                                     .wanted = wanted,
                                     .is_leader = *link == NO_CONNECTION,
                                     .is_alone = is_alone};
    path->nodes[connection] = (struct pairing_node){.key = next_ticket(path, connection, wanted)};
    rank_from_the_end(core, connection);
    if (place->is_leader) {
        *link = connection;
        enter_lane(core, connection);
    } else {
        place->behind = *link;
        place->ahead = path->places[*link].ahead;
        path->places[place->ahead].behind = path->places[place->behind].ahead = connection;
    }
    core->connections.records[connection].state = CONNECTION_QUEUED;
    state_balancer(core, connection)->queued++;
    state_balancer(core, connection)->outside += wanted == AT_DOOR;
    path->queued++;
    /* A retry may have been refused a server that it avoided, and now want that very one. */
    if (place->is_leader && wanted != NO_SERVER)
        wake_lane(core, connection);
}

void queue_leave(struct core *core, connection_id connection)
{
    struct request_path *path = core->path;
    const struct place_in_queue place = path->places[connection];
    const connection_id heir = place.behind;
    if (path->has_priorities && place.wanted != AT_DOOR)
        pairing_remove(path->last_nodes, &state_balancer(core, connection)->last_waiter,
                       connection);
    path->places[place.ahead].behind = place.behind;
    path->places[place.behind].ahead = place.ahead;
    if (place.is_leader) {
        pairing_remove(path->nodes, lane_root(core, connection), connection);
        if (shared_object(core, connection) != NO_OBJECT)
            *leader_link(core, connection) = heir == connection ? place.next_leader : heir;
    }
    if (place.is_leader && heir != connection) {
        path->places[heir].is_leader = true;
        path->places[heir].next_leader = place.next_leader;
        enter_lane(core, heir);
        wake_lane(core, heir);
    }
    core->connections.records[connection].state = CONNECTION_LOOSE;
    core->connections.timings[connection].waited += core->now - place.since;
    state_balancer(core, connection)->queued--;
    state_balancer(core, connection)->outside -= place.wanted == AT_DOOR;
    path->queued--;
}

void queue_follow_pin(struct core *core, object_id object)
{
    for (connection_id leader = core->path->objects[object].first_leader; leader != NO_CONNECTION;
         leader = core->path->places[leader].next_leader)
        change_lane(core, leader);
}

/* Either may be NO_CONNECTION. */
static connection_id older_of(const struct request_path *path, connection_id a, connection_id b)
{
    return a == NO_CONNECTION || (b != NO_CONNECTION && path->nodes[b].key < path->nodes[a].key)
               ? b
               : a;
}

connection_id queue_next_for(struct core *core, struct balancer *balancer, server_id server)
{
    const struct belief *belief = &balancer->view.of[server];
    const struct server_lanes *lanes = &balancer->lanes[server];
    const bool serves_own = core->terms.own_queues && belief->count < belief->capacity &&
                            !(belief->bars & (BAR_DOWN | BAR_SHUTTING_DOWN));
    /* Whoever only wants a server that is out of service goes anywhere. */
    while (!core->terms.own_queues && !belief_in_service(belief) &&
           lanes->wanting != NO_CONNECTION) {
        core->path->places[lanes->wanting].wanted = NO_SERVER;
        change_lane(core, lanes->wanting);
    }
    const connection_id own =
        older_of(core->path, queue_pinned_fits(belief) ? lanes->pinned : NO_CONNECTION,
                 serves_own || belief_has_room(belief) ? lanes->wanting : NO_CONNECTION);
    return older_of(core->path, own, belief_has_room(belief) ? balancer->open_lane : NO_CONNECTION);
}

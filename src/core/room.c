#include "core/room.h"

#include "base/memory.h"
#include "core/server.h"

static bool reserve_timers(struct core *core, uint32_t connections)
{
    static const enum due by_connection[] = {DUE_END, DUE_AGE, DUE_RETURN};
    for (size_t i = 0; i < COUNT_OF(by_connection); i++)
        if (!timers_reserve(&core->agenda.of[by_connection[i]], connections))
            return false;
    return true;
}

/* Whatever is kept by connection or by load grows here, ahead of the records. No load can exceed
 * their number, so no later move of a connection needs memory. */
RARE static bool grow_connections(struct core *core)
{
    struct connections *connections = &core->connections;
    const struct policy *policy = core->settings.policy;
    if (connections->capacity > MAX_CAPACITY / 2)
        return false;
    const uint32_t room = (uint32_t)memory_grown(connections->capacity, 1);
    for (balancer_id id = 0; policy->reserve && id < core->balancer_count; id++)
        if (core->balancers[id].policy.ready && !policy->reserve(&core->balancers[id].choice, room))
            return false;
    return (!state_is_timed(core) || reserve_timers(core, room)) &&
           connections_grow(connections, room);
}

bool room_for_connection(struct core *core)
{
    return !connections_are_full(&core->connections) || grow_connections(core) ||
           OP_FAIL_MEMORY(core);
}

bool room_for_servers(struct core *core, const struct settings *settings, uint32_t count)
{
    const uint32_t room = pool_room_for(&core->pool, count);
    for (balancer_id id = 0; id < core->balancer_count; id++) {
        struct balancer *balancer = &core->balancers[id];
        if (room > balancer->view.allocated)
            balancer->policy.ready = false; /* an index has room for the allocated servers only */
        if (!view_reserve(&balancer->view, room) ||
            !policy_state_reserve(&balancer->policy, settings->policy, room))
            return OP_FAIL_MEMORY(core);
    }
    return pool_reserve(&core->pool, count) || OP_FAIL_MEMORY(core);
}

RARE static bool begin_time(struct core *core)
{
    const uint32_t room = core->connections.capacity;
    if (!pool_need_details(&core->pool) || !RESIZE(core->connections.timings, room) ||
        !reserve_timers(core, room))
        return false;
    struct time_tally *timed = memory_new(1, sizeof *timed);
    if (timed)
        servers_begin_time(core, timed);
    return timed != NULL;
}

bool room_for_time(struct core *core)
{
    return state_is_timed(core) || begin_time(core) || OP_FAIL_MEMORY(core);
}

/* A core's life: making, copying, growing and freeing it. */
#include "core/internal.h"

#include "base/escape.h"
#include "base/memory.h"

#include <inttypes.h>

struct sink *core_no_sink(void)
{
    static const struct sink deaf;
    return (struct sink *)&deaf; /* without hooks, nothing can write to it */
}

bool core_init(struct core *core, const struct settings *settings, const struct pool_plan *plan,
               uint32_t run, uint64_t hash_seed, struct error *error)
{
    *core = (struct core){.settings = *settings, .sink = core_no_sink(), .run = run};
    core->pool.hash_seed = hash_seed;
    connections_init(&core->connections, hash_seed);
    if (!policy_check(settings, plan->count, error))
        return false;
    /* The settings go in as a change, so that what each one needs is stated once. */
    struct setting_change all = {.given = settings_all(), .values = *settings};
    core->settings.policy = NULL;
    if (pool_reserve(&core->pool, plan->count) || FAIL_MEMORY(error)) {
        const bool given = plan->capacities.length > 0;
        for (server_id server = 0; server < plan->count; server++)
            pool_add(&core->pool, given ? pool_plan_capacity(plan, server) : settings->capacity,
                     given);
        if (core_change_settings(core, &all, error))
            return true;
    }
    core_free(core);
    return false;
}

bool core_copy(struct core *copy, const struct core *core, struct error *error)
{
    *copy = (struct core){
        .settings = core->settings,
        .tally = core->tally,
        .sink = core_no_sink(),
        .run = core->run,
        .next_serial = core->next_serial,
        .last_decided = core->last_decided,
        .active = core->active,
        .pinned = core->pinned,
        .now = core->now,
        .reconnect_delays = core->reconnect_delays,
        .next_refresh = core->next_refresh,
        .unrefreshed_count = core->unrefreshed_count,
        .unrefreshed_capacity = core->unrefreshed_capacity,
    };
    if (CLONE(copy->tally.timed, core->tally.timed, 1, 1) && pool_copy(&copy->pool, &core->pool) &&
        connections_copy(&copy->connections, &core->connections) &&
        policy_state_copy(&copy->policy, &core->policy) && timers_copy(&copy->ends, &core->ends) &&
        timers_copy(&copy->returns, &core->returns) && timers_copy(&copy->ages, &core->ages) &&
        CLONE(copy->unrefreshed, core->unrefreshed, core->unrefreshed_count,
              core->unrefreshed_capacity))
        return true;
    core_free(copy);
    return FAIL_MEMORY(error);
}

void core_free(struct core *core)
{
    free(core->tally.timed);
    pool_free(&core->pool);
    connections_free(&core->connections);
    policy_state_free(&core->policy);
    timers_free(&core->ends);
    timers_free(&core->returns);
    timers_free(&core->ages);
    free(core->unrefreshed);
    free(core->evictees);
    *core = (struct core){0};
}

/* Whatever is kept by connection or by load grows here, ahead of the records. No load can exceed
 * their number, so no later move of a connection needs memory. */
RARE static bool grow_connections(struct core *core)
{
    struct connections *connections = &core->connections;
    if (connections->capacity > MAX_CAPACITY / 2)
        return false;
    const uint32_t room = (uint32_t)memory_grown(connections->capacity, 1);
    const struct policy *policy = core->settings.policy;
    if (core->policy.ready && policy->reserve && !policy->reserve(&core->policy, room))
        return false;
    if (core_uses_time(core) &&
        !(timers_reserve(&core->ends, room) && timers_reserve(&core->returns, room) &&
          timers_reserve(&core->ages, room)))
        return false;
    return connections_grow(connections, room);
}

bool core_reserve_connection(struct core *core)
{
    return !connections_are_full(&core->connections) || grow_connections(core);
}

RARE static bool rebuild_policy(struct core *core, struct error *error)
{
    const struct policy *policy = core->settings.policy;
    const struct choice view = {
        .pool = &core->pool, .settings = &core->settings, .state = &core->policy};
    policy_state_drop_index(&core->policy);
    core->policy.ready = !policy->rebuild || policy->rebuild(&view, core->connections.capacity);
    return core->policy.ready || FAIL_MEMORY(error);
}

bool core_prepare_policy(struct core *core, struct error *error)
{
    return core->policy.ready || rebuild_policy(core, error);
}

void core_clear_tally(struct core *core)
{
    tally_clear(&core->tally, core->now, core->next_serial, core->active);
    for (server_id server = 0; server < core->pool.count; server++) {
        core->pool.servers[server].placed = 0;
        core->pool.servers[server].peak_load = core->pool.servers[server].load;
        if (core->pool.details) {
            struct server_detail *detail = &core->pool.details[server];
            detail->busy = 0;
            detail->busy_until = core->now;
            detail->placed_in_second = 0;
        }
    }
    for (connection_id connection = 0; connection < core->connections.used; connection++)
        core->connections.records[connection].evictions = 0;
}

bool core_no_such_server(const struct core *core, struct text typed, struct error *error)
{
    if (core->pool.count == 1)
        return FAIL_AT(error, typed, "no server %s; the only one is number %" PRIu32,
                       show(typed).text, core_number(core, 0));
    return FAIL_AT(error, typed, "no server %s; they are numbered %" PRIu32 " to %" PRIu32,
                   show(typed).text, core_number(core, 0), core_number(core, core->pool.count - 1));
}

struct identity core_identity(const struct core *core, connection_id connection)
{
    const struct connections *connections = &core->connections;
    const struct connection *record = &connections->records[connection];
    return (struct identity){
        .serial = record->serial,
        .id = connection_id_text(connections, connection),
        .user = connection_user(connections, connection),
        .object = object_name(connections, record->object),
        .generated = record->generated,
    };
}

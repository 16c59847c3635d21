/* The ops that change the pool and the settings. */
#include "core/internal.h"

#include "base/memory.h"
#include "core/server_names.h"

#include <inttypes.h>
#include <stdio.h>

static void set_state(struct core *core, const struct pool_change *change, enum server_state state)
{
    for (server_id server = change->first; server < change->first + change->count; server++) {
        const bool stays_down =
            state == SERVER_DRAINING && core->pool.servers[server].state == SERVER_DOWN;
        pool_set_state(&core->pool, server, stays_down ? SERVER_DOWN : state, false);
        loads_server_changed(core, server);
    }
}

static void set_shutting_down(struct core *core, const struct pool_change *change,
                              bool shutting_down)
{
    if (core->settings.reroute_to_self)
        return;
    for (server_id server = change->first; server < change->first + change->count; server++) {
        pool_set_state(&core->pool, server, core->pool.servers[server].state, shutting_down);
        loads_server_changed(core, server);
    }
}

static void set_capacity(struct core *core, server_id server, uint32_t capacity, bool own)
{
    if (core_uses_time(core))
        work_settle_busy(core, server);
    core->pool.servers[server].capacity = capacity;
    core->pool.servers[server].own_capacity = own;
}

static void describe_servers(struct core *core, server_id first, const struct pool_change *change)
{
    struct pool *pool = &core->pool;
    const bool reshaped =
        change->action == POOL_ADD || change->weight > 0 || change->name.length > 0;
    if (reshaped && !core->settings.policy->server_changed)
        core->policy.ready = false;
    for (server_id server = first; server < first + change->count; server++) {
        if (change->has_capacity)
            set_capacity(core, server, change->capacity, true);
        if (change->weight > 0) {
            pool->total_weight += (uint64_t)change->weight - pool->servers[server].weight;
            pool->servers[server].weight = (uint16_t)change->weight;
        }
        if (change->speed > 0)
            pool->details[server].speed = change->speed;
        if (change->name.length > 0)
            server_rename(pool, server, change->name);
        loads_server_changed(core, server);
    }
}

/* What the settings need for each of `servers` servers, beyond the pool itself. */
static bool reserve_by_server(struct core *core, const struct settings *settings, uint32_t servers)
{
    return (!settings->policy->uses_marks || policy_state_reserve_marks(&core->policy, servers)) &&
           (settings->stale == 0 ||
            RESERVE(core->unrefreshed, core->unrefreshed_capacity, servers));
}

static bool prepare_description(struct core *core, const struct pool_change *change,
                                struct error *error)
{
    struct pool *pool = &core->pool;
    const bool adds = change->action == POOL_ADD;
    if (adds && change->count > MAX_SERVERS - pool->count)
        return FAIL(error, "the pool would have more than the limit of %d servers", MAX_SERVERS);
    uint64_t total_weight = pool->total_weight;
    if (adds)
        total_weight += (uint64_t)change->count * GREATER(change->weight, 1);
    for (uint32_t i = 0; !adds && change->weight > 0 && i < change->count; i++)
        total_weight += (uint64_t)change->weight - pool->servers[change->first + i].weight;
    if (!policy_check(&core->settings, total_weight, error))
        return false;
    if (change->name.length > 0 &&
        !server_name_prepare(pool, adds ? pool->count : change->first, change->name, error))
        return false;
    if (adds && pool->count + change->count > pool->allocated)
        core->policy.ready = false; /* an index has room for the allocated servers only */
    return ((change->speed == 0 || pool_need_details(pool)) &&
            (!adds || (pool_reserve(pool, pool->count + change->count) &&
                       reserve_by_server(core, &core->settings, pool->allocated)))) ||
           FAIL_MEMORY(error);
}

static bool prepare_change(struct core *core, const struct pool_change *change, struct error *error)
{
    if (change->action != POOL_ADD && change->first + change->count > core->pool.count) {
        char number[NUMBER_MAX_DIGITS];
        snprintf(number, sizeof number, "%" PRIu32,
                 core_number(core, change->first + change->count - 1));
        core_no_such_server(core, text_of(number), error);
        error->at = NULL;
        return false;
    }
    if (change->action == POOL_ADD || change->action == POOL_SERVER)
        return prepare_description(core, change, error);
    const bool evicts = change->action == POOL_SHUTDOWN || change->action == POOL_DOWN;
    return !evicts || routing_reserve_eviction(core, change->first, change->count, error);
}

bool core_change_pool(struct core *core, const struct pool_change *change, struct error *error)
{
    if (!prepare_change(core, change, error))
        return false;
    if (core->sink->pool_changing)
        core->sink->pool_changing(core->sink, core, change);
    switch (change->action) {
    case POOL_SHUTDOWN:
        if (core->settings.shutdown == SHUTDOWN_PERMANENT)
            set_state(core, change, SERVER_DOWN);
        set_shutting_down(core, change, true);
        routing_evict_servers(core, change->first, change->count, CAUSE_SHUTDOWN);
        set_shutting_down(core, change, false);
        break;
    case POOL_DOWN:
        set_state(core, change, SERVER_DOWN);
        routing_evict_servers(core, change->first, change->count, CAUSE_DOWN);
        break;
    case POOL_UP:
        set_state(core, change, SERVER_UP);
        break;
    case POOL_DRAIN:
        set_state(core, change, SERVER_DRAINING);
        break;
    case POOL_ADD:
        for (uint32_t i = 0; i < change->count; i++)
            pool_add(&core->pool, core->settings.capacity, false);
        describe_servers(core, core->pool.count - change->count, change);
        break;
    case POOL_SERVER:
        describe_servers(core, change->first, change);
        break;
    }
    clock_settle(core);
    return true;
}

static void apply_capacity(struct core *core, bool to_all)
{
    for (server_id server = 0; server < core->pool.count; server++) {
        if (to_all || !core->pool.servers[server].own_capacity) {
            set_capacity(core, server, core->settings.capacity, to_all);
            loads_server_changed(core, server);
        }
    }
}

static void apply_max_age(struct core *core)
{
    core->ages.count = 0;
    for (server_id server = 0; core->settings.max_age > 0 && server < core->pool.count; server++)
        for (connection_id connection = core->pool.servers[server].first;
             connection != NO_CONNECTION; connection = core->connections.records[connection].next)
            work_set_age_timer(core, connection);
}

static bool needs_time(const struct settings *settings)
{
    return settings->workers != UNLIMITED || settings->max_age > 0 ||
           distribution_mean(&settings->reconnect) > 0;
}

bool core_change_settings(struct core *core, const struct setting_change *change,
                          struct error *error)
{
    const struct settings before = core->settings;
    struct settings after = before;
    settings_apply(&after, change);
    if (!policy_check(&after, core->pool.total_weight, error))
        return false;
    if (!reserve_by_server(core, &after, core->pool.allocated) ||
        (needs_time(&after) && !work_reserve_time(core)))
        return FAIL_MEMORY(error);

    const bool workers_change = after.workers != before.workers;
    for (server_id server = 0; workers_change && server < core->pool.count; server++)
        work_settle_busy(core, server);
    core->settings = after;
    if (after.policy != before.policy)
        policy_state_restart(&core->policy);
    if (after.points != before.points)
        core->policy.ready = false;
    if (change->given.has[SETTING_SEED]) {
        core->policy.random = random_start(after.seed, core->run, RANDOM_POLICY);
        core->reconnect_delays = sampler_start(after.seed, core->run, RANDOM_RECONNECT);
    }
    if (after.stale != before.stale || !before.policy) {
        loads_refresh(core);
        core->next_refresh =
            after.stale > 0 ? (core->now / after.stale + 1) * after.stale : FOREVER;
    }
    if (change->resizes_pool || after.capacity != before.capacity)
        apply_capacity(core, change->resizes_pool);
    if (!after.sticky)
        routing_clear_pins(core);
    if (after.max_age != before.max_age)
        apply_max_age(core);
    for (server_id server = 0; workers_change && server < core->pool.count; server++)
        work_start_waiting(core, server);
    clock_settle(core);
    return true;
}

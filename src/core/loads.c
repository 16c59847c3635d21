/* Tells the pool and the policy of every change to a server. With `stale` set, a change of load
 * waits for the next refresh; whether a server has room is always known at once. */
#include "core/internal.h"

static void tell_policy(struct core *core, server_id server, bool load_changed)
{
    const struct policy *policy = core->settings.policy;
    if (policy->server_changed)
        policy->server_changed(&core->policy, &core->pool, server, load_changed);
}

void loads_server_changed(struct core *core, server_id server)
{
    pool_update(&core->pool, server);
    tell_policy(core, server, false);
}

void loads_set(struct core *core, server_id server, uint32_t load)
{
    struct server *record = &core->pool.servers[server];
    const bool live = core->settings.stale == 0;
    record->load = load;
    pool_update(&core->pool, server);
    if (live) {
        pool_refresh(&core->pool, server);
    } else if (!record->awaits_refresh) {
        record->awaits_refresh = true;
        core->unrefreshed[core->unrefreshed_count++] = server;
    }
    tell_policy(core, server, live);
}

void loads_refresh(struct core *core)
{
    for (size_t i = 0; i < core->unrefreshed_count; i++) {
        const server_id server = core->unrefreshed[i];
        core->pool.servers[server].awaits_refresh = false;
        pool_refresh(&core->pool, server);
        tell_policy(core, server, true);
    }
    core->unrefreshed_count = 0;
}

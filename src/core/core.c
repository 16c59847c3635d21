/* A core's life: making, copying and freeing it. */
#include "core/core.h"

#include "base/memory.h"
#include "core/balancer.h"
#include "core/beliefs.h"
#include "core/changes.h"
#include "core/room.h"

void core_listen(struct core *core, struct sink *sink)
{
    static const struct sink deaf;
    core->sink = sink ? sink : (struct sink *)&deaf; /* without hooks, nothing can write to it */
}

void core_set_origin(struct core *core, struct origin origin)
{
    core->origin = origin;
}

static bool populate(struct core *core, const struct settings *settings,
                     const struct pool_plan *plan)
{
    const bool given = plan->capacities.length > 0;
    core->balancers = memory_new(1, sizeof *core->balancers);
    if (!core->balancers)
        return OP_FAIL_MEMORY(core);
    core->balancer_count = 1;
    balancers_link(core);
    if (!room_for_servers(core, settings, plan->count))
        return false;
    for (server_id server = 0; server < plan->count; server++) {
        pool_add(&core->pool, given ? pool_plan_capacity(plan, server) : settings->capacity, given);
        beliefs_follow_pool(core, server);
    }
    /* The settings go in as a change, so that what each one needs is stated once. */
    return changes_to_settings(core, &(struct setting_change){.given = settings_all(),
                                                              .picks_rules = true,
                                                              .values = *settings});
}

struct core *core_new(const struct settings *settings, const struct pool_plan *plan, uint32_t run,
                      uint64_t hash_seed, struct error *error)
{
    if (!policy_check(settings, plan->count, error))
        return NULL;
    struct core *core = memory_new(1, sizeof *core);
    if (!core) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    core->settings = settings_initial();
    core->settings.policy = settings->policy;
    core->settings.capacity = settings->capacity;
    core->next_refresh = FOREVER;
    core->run = run;
    core->pool.hash_seed = hash_seed;
    core_listen(core, NULL);
    connections_init(&core->connections, hash_seed);
    effort_begin(&core->effort, NULL, error);
    if (populate(core, settings, plan))
        return core;
    core_free(core);
    return NULL;
}

/* Leaves a bytewise copy of a core with only what it holds by value. */
static void disown(struct core *core)
{
    core->pool = (struct pool){0};
    core->connections = (struct connections){0};
    core->balancers = NULL;
    core->balancer_count = 0;
    core->agenda = (struct agenda){0};
    core->schedule = (struct schedule){0};
    core->source = (struct arrival_source){0};
    core->tally.timed = NULL;
    core->evictees = NULL;
    core->evictee_capacity = 0;
    core_listen(core, NULL);
}

static bool copy_balancers(struct core *copy, const struct core *core)
{
    copy->balancers = memory_new(core->balancer_count, sizeof *copy->balancers);
    if (!copy->balancers)
        return false;
    copy->balancer_count = core->balancer_count;
    balancers_link(copy);
    for (balancer_id id = 0; id < core->balancer_count; id++)
        if (!view_copy(&copy->balancers[id].view, &core->balancers[id].view) ||
            !policy_state_copy(&copy->balancers[id].policy, &core->balancers[id].policy))
            return false;
    return true;
}

struct core *core_copy(const struct core *core, struct error *error)
{
    struct core *copy = memory_clone(core, 1, 1, sizeof *core);
    if (copy) {
        disown(copy);
        if (CLONE(copy->tally.timed, core->tally.timed, 1, 1) &&
            pool_copy(&copy->pool, &core->pool) &&
            connections_copy(&copy->connections, &core->connections) &&
            copy_balancers(copy, core) && agenda_copy(&copy->agenda, &core->agenda) &&
            schedule_copy(&copy->schedule, &core->schedule)) {
            agenda_cancel_all(&copy->agenda, DUE_ARRIVAL); /* a source belongs to its op */
            return copy;
        }
    }
    core_free(copy);
    (void)FAIL_MEMORY(error);
    return NULL;
}

void core_free(struct core *core)
{
    if (!core)
        return;
    for (balancer_id id = 0; id < core->balancer_count; id++) {
        view_free(&core->balancers[id].view);
        policy_state_free(&core->balancers[id].policy);
    }
    free(core->balancers);
    free(core->tally.timed);
    pool_free(&core->pool);
    connections_free(&core->connections);
    agenda_free(&core->agenda);
    schedule_free(&core->schedule);
    free(core->evictees);
    free(core);
}

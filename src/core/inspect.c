#include "core/inspect.h"

#include "base/memory.h"
#include "core/changes.h"
#include "core/health.h"
#include "core/server.h"
#include "core/state/server_names.h"
#include "core/tries.h"

const struct settings *core_settings(const struct core *core)
{
    return &core->settings;
}

const struct proxy_terms *core_terms(const struct core *core)
{
    return &core->terms;
}

const struct tally *core_tally(const struct core *core)
{
    return &core->tally;
}

micros core_now(const struct core *core)
{
    return core->now;
}

bool core_uses_time(const struct core *core)
{
    return state_is_timed(core);
}

bool core_uses_path(const struct core *core)
{
    return core->path != NULL;
}

struct origin core_origin(const struct core *core)
{
    return core->origin;
}

bool core_is_on_schedule(const struct core *core)
{
    return core->on_schedule;
}

struct census core_census(const struct core *core)
{
    return (struct census){
        .servers = core->pool.count,
        .ready = core->pool.up,
        .booting = core->agenda.of[DUE_BOOT].count,
        .had_autoscaler = core->autoscaler.was_used,
        .had_priorities = core->path && core->path->has_priorities,
        .named = core->pool.by_name.count,
        .total_weight = core->pool.total_weight,
        .had_capacities = core->pool.had_capacities,
        .had_own_workers = core->pool.had_own_workers,
        .active = core->active,
        .away = core->agenda.of[DUE_RETURN].count,
        .queued = core->path ? core->path->queued : 0,
        .backing_off = core->agenda.of[DUE_RETRY].count,
        .abandoned = core->path ? core->path->abandoned : 0,
        .open = state_open_requests(core),
        .backlog = state_backlog(core),
        .had_demand = core->had_demand,
        .arrivals_so_far = core->sources[OWN_SOURCE].made,
        .kept = core->agenda.of[DUE_LAPSE].count,
        .balancers = core->balancer_count,
        .backups = core->pool.backups.count,
        .sources = core->agenda.of[DUE_ARRIVAL].count - core->sources[OWN_SOURCE].on_agenda,
        .stalls = core->stalls,
        .fit_error = core->fit_error,
        .probes = core->commons.probes,
        .pinned = core->pinned,
        .requests = core->next_serial,
        .last_decided = core->last_decided,
        .scheduled = core->agenda.of[DUE_CHANGE].count,
        .servers_to_come = core->schedule.servers_to_come,
        .skipped = core->skipped,
        .changes = core->changes,
        .lasting_changes = core->lasting_changes,
    };
}

uint32_t core_servers(const struct core *core)
{
    return core->pool.count;
}

uint32_t core_ready(const struct core *core)
{
    return core->pool.up;
}

struct server_facts core_server(const struct core *core, server_id server)
{
    const struct server *record = &core->pool.servers[server];
    const struct condition condition =
        core->path ? core->path->conditions[server] : path_good_condition();
    const bool timed = state_is_timed(core);
    return (struct server_facts){
        .state = (enum server_state)record->state,
        .capacity = record->capacity,
        .own_capacity = record->own_capacity,
        .weight = record->weight,
        .speed = pool_speed(&core->pool, server),
        .workers = timed ? server_workers(core, server) : UNLIMITED,
        .own_workers = timed && core->pool.details[server].workers > 0,
        .most_workers = timed ? core->pool.details[server].most_workers : 0,
        .backup = bitset_has(&core->pool.backups.bits, server),
        .unchecked = core->pool.details && core->pool.details[server].unchecked,
        .ready_at = timed && core->pool.details[server].boots
                        ? timers_due(&core->agenda.of[DUE_BOOT], server)
                        : 0,
        .warmth = warmth_at(condition.cold, core->now),
        .named = server_is_named(&core->pool, server),
        .load = record->load,
        .waiting = timed ? core->pool.details[server].waiting : 0,
        .abandoned = condition.abandoned,
        .abandoned_working = condition.abandoned_working,
        .peak_load = record->peak_load,
        .placed = record->placed,
        .tries = record->placed + condition.refused,
        .failed = condition.failed,
        .fault = condition.fault,
        .fault_since = condition.fault_since,
    };
}

struct server_attributes core_server_attributes(const struct core *core, server_id server)
{
    return changes_attributes(core, server);
}

const struct scaling *core_scaling(const struct core *core)
{
    return &core->autoscaler.last;
}

const struct classes *core_classes(const struct core *core)
{
    static const struct classes none;
    return core->path ? &core->path->classes : &none;
}

struct server_times core_server_times(const struct core *core, server_id server)
{
    const struct server_account account = server_account(core, server);
    return (struct server_times){account.busy, account.worked, account.wasted, account.billed};
}

struct recovery_facts core_recovery(const struct core *core)
{
    return recovery_at(core->path ? core->path->recovery : (struct recovery){0}, core->now);
}

uint32_t core_number(const struct core *core, server_id server)
{
    return server + core->settings.first_server;
}

struct text core_server_name(const struct core *core, server_id server, struct default_name *spare)
{
    return server_name(&core->pool, server, spare);
}

server_id core_server_named(const struct core *core, struct text name)
{
    return server_named(&core->pool, name);
}

server_id core_server_logged_as(const struct core *core, struct text name)
{
    return server_logged_as(&core->pool, name);
}

bool core_no_such_server(const struct core *core, struct text typed, struct error *error)
{
    return changes_no_such_server(core, typed, error);
}

struct belief_facts core_belief(const struct core *core, balancer_id balancer, server_id server)
{
    const struct balancer *believer = &core->balancers[balancer];
    const struct belief *belief = &believer->view.of[server];
    const struct health health = believer->health ? believer->health[server] : (struct health){0};
    return (struct belief_facts){
        .count = belief->count,
        .load = belief->load,
        .capacity = belief->capacity,
        .weight = (double)belief->weight / WHOLE_WEIGHT,
        .obstacle = belief_obstacle(belief),
        .down = health.down,
        .against = health.against,
        .ejected_until = health.ejected ? timers_due(&core->agenda.of[DUE_READMISSION],
                                                     health_timer_id(core, believer, server))
                                        : 0,
        .failures = health.tries.failures,
        .warmth = 1 - (double)health.cold / WHOLE_WEIGHT,
        .check_phase = health.check_start,
    };
}

struct balancer_facts core_balancer(const struct core *core, balancer_id balancer)
{
    const struct balancer *record = &core->balancers[balancer];
    return (struct balancer_facts){record->view.in_service.count, record->view.open.count,
                                   record->queued, record->outside, record->panics};
}

const struct levels *core_levels(const struct core *core, balancer_id balancer)
{
    return &core->balancers[balancer].policy.levels;
}

void core_describe_choice(const struct core *core, const struct decision *decision,
                          struct buffer *out)
{
    const struct policy *policy = core->settings.policy;
    if (policy->describe)
        policy->describe(&core->balancers[decision->balancer].choice, decision, out);
    else
        buffer_add_string(out, policy->summary);
}

bool core_choice_figure(const struct core *core, const struct decision *decision, server_id server,
                        int64_t *value)
{
    return core->settings.policy->figure(&core->balancers[decision->balancer].choice, decision,
                                         server, value);
}

struct connection_facts core_connection(const struct core *core, connection_id connection)
{
    const struct connection *record = &core->connections.records[connection];
    const bool timed = state_is_timed(core);

    return (struct connection_facts){
        .who = tries_identity(core, connection),
        .object = record->object,
        .state = (enum connection_state)record->state,
        .server = record->server,
        .cause = (enum cause)record->cause,
        .balancer = state_balancer_of(core, connection),
        .class = core->path ? core->path->tries[connection].class : 0,
        .priority = core->path ? core->path->tries[connection].priority : 0,
        .abandoned = state_role(core, connection) == TRY_ABANDONED,
        .endless = !timed || core->connections.timings[connection].work == FOREVER,
        .arrived = timed ? core->connections.timings[connection].arrived : 0,
        .ticket =
            record->state == CONNECTION_QUEUED ? (uint64_t)core->path->nodes[connection].key : 0,
        .end = timed ? server_end_of(core, connection) : FOREVER,
    };
}

struct key core_key(const struct core *core, struct text name)
{
    return connections_key(&core->connections, name);
}

connection_id core_find(const struct core *core, struct text id)
{
    const struct key key = core_key(core, id);
    return connections_find(&core->connections, &key);
}

connection_id core_first_on(const struct core *core, server_id server)
{
    return core->pool.servers[server].first;
}

connection_id core_next_on(const struct core *core, connection_id connection)
{
    return core->connections.records[connection].next;
}

connection_id core_try_from(const struct core *core, connection_id from)
{
    while (from < core->connections.used &&
           core->connections.records[from].state == CONNECTION_FREE)
        from++;
    return from < core->connections.used ? from : NO_CONNECTION;
}

connection_id core_live_from(const struct core *core, connection_id from)
{
    while (from < core->connections.used &&
           (core->connections.records[from].state == CONNECTION_FREE ||
            (core->path &&
             (!core->path->tries[from].leads || state_role(core, from) == TRY_ABANDONED))))
        from++;
    return from < core->connections.used ? from : NO_CONNECTION;
}

connection_id core_next_to_end(const struct core *core)
{
    const struct timers *ends = &core->agenda.of[DUE_END];
    return timers_next(ends) != FOREVER ? timers_first(ends).id : NO_CONNECTION;
}

bool core_next_object(const struct core *core, object_id *from, struct text *name)
{
    const struct connections *connections = &core->connections;
    while (*from < connections->objects_used && connections->objects[*from].connections == 0)
        (*from)++;
    if (*from == connections->objects_used)
        return false;
    *name = object_name(connections, (*from)++);
    return true;
}

micros core_next_due(const struct core *core)
{
    const micros next = agenda_next(&core->agenda).time;
    return next <= MICROS_MAX ? next : FOREVER;
}

struct scheduled *core_list_scheduled(const struct core *core, uint32_t most)
{
    struct timers left;
    struct scheduled *list = timers_copy(&left, &core->agenda.of[DUE_CHANGE])
                                 ? memory_new(LESSER(most, left.count), sizeof *list)
                                 : NULL;
    for (uint32_t i = 0; list && i < most && left.count > 0; i++) {
        list[i] = schedule_read(&core->schedule, timers_first(&left));
        timers_cancel(&left, timers_first(&left).id);
    }
    timers_free(&left);
    return list;
}

uint64_t core_steps(const struct core *core)
{
    return core->effort.steps;
}

uint64_t core_copy_steps(const struct core *core)
{
    enum { BYTES_A_STEP = 64 };
    const uint64_t of_a_balancer =
        (uint64_t)core->pool.count + core->balancers->policy.index_bytes / BYTES_A_STEP;
    uint64_t steps = (uint64_t)core->connections.used + core->connections.objects_used +
                     core->schedule.count + of_a_balancer * core->balancer_count;
    if (core->path)
        steps += core->path->buckets.capacity;
    for (uint32_t id = 0; id < core->source_count; id++) {
        const struct generator *generator = &core->sources[id].generator;
        steps += generator->traffic.clients;
        if (generator->popularity)
            steps += generator->traffic.objects * sizeof *generator->popularity / BYTES_A_STEP;
    }
    return steps;
}

uint64_t core_choice_steps(const struct core *core)
{
    return 1 + (core->settings.policy->scans ? core->pool.count / SERVERS_SCANNED_IN_A_STEP : 0);
}

bool core_has_much_due(const struct core *core, micros until)
{
    for (uint32_t kinds = core->agenda.kinds_used; kinds != 0; kinds &= kinds - 1)
        if (timers_many_due(&core->agenda.of[__builtin_ctz(kinds)], until))
            return true;
    return agenda_has_any(&core->agenda,
                          DUE_BIT(DUE_ARRIVAL) | DUE_BIT(DUE_CHECK) | DUE_BIT(DUE_SCALING)) ||
           (core->ages &&
            (double)(until - core->now) > 2 * distribution_mean(&core->settings.max_age));
}

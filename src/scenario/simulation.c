#include "scenario/simulation.h"

#include <math.h>

#include "core/settings/rules.h"
#include "import/fit/fit.h"
#include "import/log/kinds.h"
#include "scenario/waypoints.h"

enum { LONG_STEPS = 1 << 18 };

bool simulation_start(struct simulation *simulation, const struct start *start, uint32_t run,
                      uint64_t hash_seed, struct error *error)
{
    *simulation = (struct simulation){
        .core = core_new(&start->settings, &start->plan, run, hash_seed, error), .own = start->own};
    return simulation->core != NULL;
}

bool simulation_copy(struct simulation *copy, const struct simulation *simulation,
                     struct error *error)
{
    *copy = *simulation;
    copy->takes_waypoints = false;
    copy->waypoints = NULL;
    copy->core = core_copy(simulation->core, error);
    return copy->core != NULL;
}

void simulation_free(struct simulation *simulation)
{
    core_free(simulation->core);
    waypoints_free(simulation->waypoints);
    simulation->core = NULL;
    simulation->waypoints = NULL;
}

const struct settings *simulation_problem_settings(const struct simulation *simulation)
{
    return simulation->own.borrowed ? core_settings(simulation->core) : &simulation->own.settings;
}

bool simulation_is_one_stream(const struct simulation *simulation)
{
    return simulation->purity == PURITY_ONE_STREAM &&
           core_census(simulation->core).changes == simulation->changes_before;
}

uint64_t simulation_skipped(const struct simulation *simulation)
{
    return simulation->skipped_entries + core_census(simulation->core).skipped;
}

bool simulation_is_fitted(const struct simulation *simulation)
{
    return simulation->fit || !isnan(core_census(simulation->core).fit_error);
}

bool simulation_has_ranges(const struct simulation *simulation)
{
    return simulation->doubts || simulation_is_fitted(simulation);
}

static void note_stream(struct simulation *simulation, const struct traffic *stream,
                        uint64_t changes_before)
{
    const struct traffic *before = &simulation->stream;
    const bool same = traffic_rate(stream) == traffic_rate(before) &&
                      stream->objects == before->objects &&
                      distribution_equal(&stream->gap, &before->gap) &&
                      distribution_equal(&stream->duration, &before->duration);
    if (simulation->purity == PURITY_NO_REQUESTS) {
        simulation->purity = PURITY_ONE_STREAM;
        simulation->changes_before = changes_before;
    } else if (!same || simulation->stream_paused) {
        simulation->purity = PURITY_MIXED;
    }
    if (stream->rates) /* its load can only be measured, like a log's */
        simulation->purity = PURITY_MIXED;
    simulation->stream = *stream;
    simulation->has_generated = true;
}

APART static bool run_traffic(struct simulation *simulation, struct traffic traffic,
                              struct progress *progress, struct error *error)
{
    if (core_is_suspended(simulation->core))
        return core_resume(simulation->core, NULL, progress, error);
    const uint64_t changes = core_census(simulation->core).changes;
    const bool ran = core_generate(simulation->core, &traffic, progress, error);
    if (ran || error->midway)
        note_stream(simulation, &traffic, changes);
    return ran;
}

struct trace_feed {
    struct feed feed;
    const struct trace *trace;
    const struct fit *fit; /* or NULL */
    double faster;
    enum open_switch stream;
};

/* Field by field: a struct that is built and then copied would stall the processor. */
static void read_request(const struct feed *feed, uint64_t index, struct recorded_request *out)
{
    const struct trace_feed *log = CONTAINER_OF(feed, struct trace_feed, feed);
    const struct trace *trace = log->trace;
    const struct trace_request *request = &trace->requests[index];
    const struct trace_label label = trace_label_of(trace, request);
    const bool is_as_logged = log->stream == SWITCH_USUAL;
    out->offset =
        log->faster == 1 ? request->start : micros_round((double)request->start / log->faster);
    out->duration = request->duration;
    out->kind.streamed = is_as_logged ? (float)kinds_streamed(request->lead) : 0;
    out->kind.status = request->failed && log->fit ? (uint16_t)trace->logged[index].own_status : 0;
    out->kind.stream = (uint8_t)(is_as_logged && request->upgraded ? SWITCH_ON : log->stream);
    out->kind.is_post = request->is_post;
    out->foreign_server =
        request->foreign && log->fit ? text_of(log->fit->servers[request->server].name) : TEXT("");
    out->class_name =
        label.class == TRACE_NO_CLASS ? TEXT("") : name_set_get(&trace->classes, label.class);
    out->priority = label.priority;
    out->object =
        label.object == TRACE_NO_OBJECT ? TEXT("") : name_set_get(&trace->objects, label.object);
}

APART static bool run_trace(struct simulation *simulation, const struct entry *entry,
                            struct progress *progress, struct error *error)
{
    const struct held_trace *held = entry->trace.held;
    const uint64_t count = entry->trace.count > 0 ? entry->trace.count : held->trace.count;
    const struct trace_feed log = {{count, held->fit_error, read_request},
                                   &held->trace,
                                   held->fit,
                                   entry->trace.faster,
                                   entry->trace.stream};
    const bool ran = core_is_suspended(simulation->core)
                         ? core_resume(simulation->core, &log.feed, progress, error)
                         : core_feed(simulation->core, &log.feed, progress, error);
    if (ran || error->midway) {
        simulation->purity = PURITY_MIXED;
        simulation->stream = (struct traffic){0};
        simulation->has_generated = true;
        simulation->fit = held->fit ? held->fit : simulation->fit;
    }
    return ran;
}

bool simulation_run_stream(struct simulation *simulation, const struct entry *entry,
                           struct progress *progress, struct error *error)
{
    const bool ran = entry->kind == ENTRY_TRACE
                         ? run_trace(simulation, entry, progress, error)
                         : run_traffic(simulation, entry->traffic, progress, error);
    simulation->streams_run += ran && !core_is_suspended(simulation->core);
    return ran;
}

static void prefer(struct preferences *own, const struct entry *entry)
{
    rules_apply(&own->settings, entry->set);
    if (entry->set->picks_rules)
        own->rules_named = !entry->auto_rules;
}

APART static bool run_set(struct simulation *simulation, const struct entry *entry,
                          struct progress *progress, struct error *error)
{
    if (entry->scope == SCOPE_NEXT) {
        prefer(&simulation->own, entry);
        simulation->own.borrowed = false;
        return true;
    }
    const struct setting_set idle = {{[SETTING_SEED] = true, [SETTING_FIRST_SERVER] = true}};
    const struct setting_change change = rules_resolve(entry->set, core_settings(simulation->core));
    if (!core_change_settings(simulation->core, &change, progress, error))
        return false;
    if (entry->scope == SCOPE_BOTH)
        prefer(&simulation->own, entry);
    if (simulation->purity == PURITY_ONE_STREAM &&
        settings_any(settings_without(change.given, idle)))
        simulation->purity = PURITY_MIXED;
    return true;
}

/* For an entry that has run. Returns true. */
static bool note_doubts(struct simulation *simulation, const struct entry *entry)
{
    if (entry->kind == ENTRY_POOL)
        simulation->doubts |= doubts_of_change(&entry->change);
    return true;
}

static bool run_later(struct simulation *simulation, const struct entry *entry,
                      struct progress *progress, struct error *error)
{
    const struct order order = entry_order(entry);
    core_set_origin(simulation->core, entry->origin);
    if (!core_schedule(simulation->core, entry->at, &order, progress, error))
        return false;
    if (order.kind == ORDER_TRAFFIC) {
        simulation->purity = PURITY_MIXED;
        simulation->has_generated = simulation->has_scheduled_traffic = true;
    }
    return true;
}

APART static bool run_other(struct simulation *simulation, const struct entry *entry,
                            struct progress *progress, struct error *error)
{
    struct core *core = simulation->core;
    if (entry->is_scheduled)
        return run_later(simulation, entry, progress, error) && note_doubts(simulation, entry);
    switch (entry->kind) {
    case ENTRY_REQUEST:
        if (!core_request(core, entry->request.arrival, entry->request.duration, progress, error))
            return false;
        simulation->purity = PURITY_MIXED;
        return true;
    case ENTRY_POOL:
        return core_change_pool(core, &entry->change, progress, error) &&
               note_doubts(simulation, entry);
    case ENTRY_WAIT:
        if (!core_advance(core, core_now(core) + entry->wait, progress, error))
            return false;
        simulation->stream_paused = simulation->purity != PURITY_NO_REQUESTS;
        return true;

    case ENTRY_ROLLOUT:
        core_set_origin(core, entry->origin);
        return core_schedule_rollout(core, &entry->rollout, progress, error);
    case ENTRY_AUTOSCALE:
        return core_autoscale(core, &entry->autoscale, progress, error);
    case ENTRY_SET:
        return run_set(simulation, entry, progress, error);

    case ENTRY_TRAFFIC:
    case ENTRY_TRACE:
        return simulation->takes_waypoints
                   ? waypoints_run_stream(simulation, entry, progress, error)
                   : simulation_run_stream(simulation, entry, progress, error);
    case ENTRY_CLEAR:
        core_clear_tally(core);
        return true;
    default:
        return true;
    }
}

bool simulation_run(struct simulation *simulation, const struct entry *entry,
                    struct progress *progress, struct error *error)
{
    if (entry->kind == ENTRY_DISCONNECT)
        return core_disconnect(simulation->core, &entry->disconnect, progress, error);
    if (entry->kind != ENTRY_CONNECT)
        return run_other(simulation, entry, progress, error);
    if (!core_connect(simulation->core, &entry->connect, progress, error))
        return false;
    simulation->purity = PURITY_MIXED;
    return true;
}

void simulation_hash_keys(const struct simulation *simulation, struct entry *entry)
{
    const struct core *core = simulation->core;
    if (entry->kind == ENTRY_CONNECT) {
        entry->connect.id = core_key(core, entry->connect.id.text);
        entry->connect.object = core_key(core, entry->connect.object.text);
    } else if (entry->kind == ENTRY_DISCONNECT) {
        entry->disconnect = core_key(core, entry->disconnect.text);
    }
}

static bool evicts_many(const struct core *core, const struct pool_change *change)
{
    uint64_t evicted = 0;
    for (server_id server = change->first;
         change->action <= POOL_DOWN && server - change->first < change->count &&
         server < core_servers(core);
         server++)
        evicted += core_server(core, server).load;
    return evicted * core_choice_steps(core) > LONG_STEPS;
}

bool simulation_may_be_long(const struct simulation *simulation, const struct entry *entry)
{
    const struct core *core = simulation->core;
    const struct census census = core_census(core);
    const bool crowded = census.active * core_choice_steps(core) > LONG_STEPS;
    if (entry->is_scheduled)
        return crowded && entry->kind != ENTRY_TRAFFIC;
    switch (entry->kind) {
    case ENTRY_TRAFFIC:
    case ENTRY_TRACE:
        return true;
    case ENTRY_REQUEST:
    case ENTRY_WAIT:
        return (crowded || census.scheduled > 0 || core_uses_path(core) ||
                distribution_mean(&core_settings(core)->max_age) > 0) &&
               core_has_much_due(core, entry->kind == ENTRY_WAIT ? core_now(core) + entry->wait
                                                                 : entry->request.arrival);
    case ENTRY_POOL:
        return crowded && evicts_many(core, &entry->change);
    case ENTRY_ROLLOUT:
        return crowded;
    case ENTRY_SET:
        return crowded && entry->scope != SCOPE_NEXT;
    default:
        return false;
    }
}

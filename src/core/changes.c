#include "core/changes.h"

#include "base/escape.h"
#include "core/beliefs.h"
#include "core/checks.h"
#include "core/eviction.h"
#include "core/faults.h"
#include "core/health.h"
#include "core/pins.h"
#include "core/server.h"
#include "core/state/allocation.h"
#include "core/state/server_names.h"

#include <inttypes.h>
#include <stdio.h>

/* A server that is to boot is down until its timer. */
static void set_booting(struct core *core, server_id server, micros boot)
{
    if (!state_is_timed(core))
        return;
    struct server_detail *detail = &core->pool.details[server];
    server_bill(core, server);
    if (detail->boots)
        agenda_cancel(&core->agenda, DUE_BOOT, server);
    detail->boots = boot > 0;
    detail->scaled_in = false;
    if (core->pool.servers[server].state != SERVER_UP) { /* the autoscaler measures it from now */
        detail->watched_since = core->now;
        detail->busy_before = server_account(core, server).busy;
    }
    if (detail->boots)
        agenda_set(&core->agenda, DUE_BOOT, server, core->now + boot);
}

static void set_state(struct core *core, const struct pool_change *change, enum server_state state)
{
    for (server_id server = change->first; server < change->first + change->count; server++) {
        const enum server_state before = core->pool.servers[server].state;
        set_booting(core, server, change->boot);
        if (state == before || (state == SERVER_DRAINING && before == SERVER_DOWN))
            continue;
        core->pool.servers[server].state = (uint8_t)state;
        core->pool.up += (uint32_t)(state == SERVER_UP) - (before == SERVER_UP);
        if (before == SERVER_DOWN)
            server_start_cold(core, server);
        health_follow_state(core, server, before);
        if (state == SERVER_DOWN || before == SERVER_DOWN)
            checks_restart(core, server);
        pins_lapse_on(core, server);
    }
    health_review_panic(core);
}

static void set_shutting_down(struct core *core, const struct pool_change *change,
                              bool shutting_down)
{
    for (balancer_id id = 0; !core->settings.reroute_to_self && id < core->balancer_count; id++)
        for (server_id server = change->first; server < change->first + change->count; server++)
            beliefs_bar(core, &core->balancers[id], server, BAR_SHUTTING_DOWN, shutting_down);
}

void changes_set_capacity(struct core *core, server_id server, uint32_t capacity, bool own)
{
    if (state_is_timed(core))
        server_settle(core, server);
    core->pool.servers[server].capacity = capacity;
    core->pool.servers[server].own_capacity = own;
    core->pool.had_capacities |= own && capacity != UNLIMITED;
}

static void outdate_indexes_from(struct core *core, server_id first)
{
    for (balancer_id id = 0; id < core->balancer_count; id++) {
        struct policy_state *state = &core->balancers[id].policy;
        state->ready = false;
        state->covered = first < state->covered ? 0 : state->covered;
    }
}

void changes_outdate_indexes(struct core *core)
{
    outdate_indexes_from(core, 0);
}

static void set_workers(struct core *core, server_id server, uint32_t workers)
{
    server_settle(core, server);
    checks_wake(core, server);
    core->pool.details[server].workers = workers;
    core->pool.had_own_workers = true;
    server_resume(core, server);
}

static void set_checked(struct core *core, server_id server, bool checked)
{
    if (core->pool.details[server].unchecked != checked)
        return;
    core->pool.details[server].unchecked = !checked;
    health_forget_checks(core, server);
    checks_restart(core, server);
}

static void describe_servers(struct core *core, server_id first, const struct pool_change *change)
{
    struct pool *pool = &core->pool;
    const struct server_attributes *given = &change->attributes;
    const bool reshaped = change->action == POOL_ADD || given->weight > 0 ||
                          given->name.length > 0 || given->has_backup;
    if (reshaped && core->settings.policy->has_table)
        outdate_indexes_from(core, first);
    for (server_id server = first; server < first + change->count; server++) {
        if (given->has_capacity)
            changes_set_capacity(core, server, given->capacity, true);
        if (given->has_backup)
            rank_set_put(&pool->backups, server, given->backup);
        if (given->speed > 0)
            pool->details[server].speed = given->speed;
        if (given->workers > 0) /* those that start now have the new speed */
            set_workers(core, server, given->workers);
        if (given->workers > 0 || given->most_workers > 0)
            pool->details[server].most_workers = given->most_workers;
        if (given->weight > 0) {
            pool->total_weight += (uint64_t)given->weight - pool->servers[server].weight;
            pool->servers[server].weight = (uint16_t)given->weight;
        }
        if (given->name.length > 0)
            server_rename(pool, server, given->name);
        if (given->logged_as.length > 0 && server == first)
            server_set_logged_as(pool, server, given->logged_as);
        beliefs_follow_pool(core, server);
        if (given->checked != SWITCH_USUAL)
            set_checked(core, server, given->checked == SWITCH_ON);
    }
}

static bool prepare_description(struct core *core, const struct pool_change *change)
{
    struct pool *pool = &core->pool;
    const struct server_attributes *given = &change->attributes;
    struct error *error = core->effort.error;
    const bool adds = change->action == POOL_ADD;
    if (adds && change->count > MAX_SERVERS - pool->count)
        return OP_FAIL(core, "the pool would have more than the limit of %d servers", MAX_SERVERS);
    uint64_t total_weight = pool->total_weight;
    if (adds)
        total_weight += (uint64_t)change->count * GREATER(given->weight, 1);
    for (uint32_t i = 0; !adds && given->weight > 0 && i < change->count; i++)
        total_weight += (uint64_t)given->weight - pool->servers[change->first + i].weight;
    if (!policy_check(&core->settings, total_weight, error) ||
        (given->name.length > 0 &&
         !server_name_prepare(pool, adds ? pool->count : change->first, given->name, error)))
        return effort_fail(&core->effort);
    if (given->logged_as.length > 0 &&
        !server_logged_as_reserve(pool, given->logged_as.length + given->name.length))
        return OP_FAIL_MEMORY(core);
    return ((given->speed == 0 && given->checked == SWITCH_USUAL) || pool_need_details(pool) ||
            OP_FAIL_MEMORY(core)) &&
           (!adds || room_for_servers(core, &core->settings, pool->count + change->count)) &&
           ((given->workers == 0 && given->most_workers == 0) || room_for_time(core));
}

static void add_servers(struct core *core, const struct pool_change *change)
{
    const server_id first = core->pool.count;
    for (server_id server = first; server < first + change->count; server++) {
        pool_add(&core->pool, core->settings.capacity, false);
        if (core->path)
            core->path->conditions[server] = path_good_condition();
        if (state_is_timed(core)) {
            struct server_detail *detail = &core->pool.details[server];
            detail->busy_until = detail->billed_until = detail->watched_since = core->now;
        }
        server_start_cold(core, server);
        checks_restart(core, server);
    }
    describe_servers(core, first, change);
    for (server_id server = first; core->balancers->health && server < core->pool.count; server++)
        health_follow_state(core, server, SERVER_DOWN);
    health_review_panic(core);
    if (change->boot > 0)
        set_state(
            core,
            &(struct pool_change){.first = first, .count = change->count, .boot = change->boot},
            SERVER_DOWN);
}

bool changes_no_such_server(const struct core *core, struct text typed, struct error *error)
{
    const uint32_t first = core->settings.first_server;
    if (core->pool.count == 1)
        return FAIL_AT(error, typed, "no server %s; the only one is number %" PRIu32,
                       show(typed).text, first);
    return FAIL_AT(error, typed, "no server %s; they are numbered %" PRIu32 " to %" PRIu32,
                   show(typed).text, first, first + core->pool.count - 1);
}

static bool prepare_change(struct core *core, const struct pool_change *change)
{
    if (change->action != POOL_ADD && change->first + change->count > core->pool.count) {
        char number[NUMBER_MAX_DIGITS];
        snprintf(number, sizeof number, "%" PRIu32,
                 core->settings.first_server + change->first + change->count - 1);
        changes_no_such_server(core, text_of(number), core->effort.error);
        core->effort.error->at = NULL;
        return effort_fail(&core->effort);
    }
    if (change->action == POOL_ADD || change->action == POOL_SERVER)
        return prepare_description(core, change);
    if (change->action == POOL_FAULT)
        return room_for_path(core);
    const bool evicts = change->action == POOL_SHUTDOWN || change->action == POOL_DOWN;
    return !evicts || eviction_prepare(core, change->first, change->count);
}

bool changes_to_pool(struct core *core, const struct pool_change *change)
{
    if (!prepare_change(core, change))
        return false;
    if (core->sink->pool_changing)
        core->sink->pool_changing(core->sink, core, change);
    switch (change->action) {
    case POOL_SHUTDOWN:
        if (core->settings.shutdown == SHUTDOWN_PERMANENT)
            set_state(core, change, SERVER_DOWN);
        for (uint32_t i = 0; i < change->count; i++)
            server_start_cold(core, change->first + i);
        set_shutting_down(core, change, true);
        eviction_run(core, change->first, change->count, CAUSE_SHUTDOWN);
        set_shutting_down(core, change, false);
        break;
    case POOL_DOWN:
        set_state(core, change, SERVER_DOWN);
        eviction_run(core, change->first, change->count, CAUSE_DOWN);
        break;
    case POOL_UP:
        set_state(core, change, change->boot > 0 ? SERVER_DOWN : SERVER_UP);
        break;
    case POOL_DRAIN:
        set_state(core, change, SERVER_DRAINING);
        break;
    case POOL_ADD:
        add_servers(core, change);
        break;
    case POOL_FAULT:
        for (uint32_t i = 0; i < change->count; i++)
            faults_set(core, change->first + i, &change->fault);
        break;
    case POOL_SERVER:
        describe_servers(core, change->first, change);
        break;
    }
    core->tally.peak_ready = GREATER(core->tally.peak_ready, core->pool.up);
    core->changes++;
    core->lasting_changes += pool_change_lasts(change, &core->settings);
    core->effort.steps += change->count;
    return true;
}

struct server_attributes changes_attributes(const struct core *core, server_id server)
{
    const struct pool *pool = &core->pool;
    const struct server *record = &pool->servers[server];
    const struct server_detail detail =
        pool->details ? pool->details[server] : (struct server_detail){.speed = 1};
    const bool is_backup = bitset_has(&pool->backups.bits, server);
    struct default_name unused;
    return (struct server_attributes){
        .has_capacity = record->own_capacity,
        .has_backup = is_backup,
        .backup = is_backup,
        .capacity = record->capacity,
        .weight = record->weight == 1 ? 0 : record->weight,
        .workers = detail.workers,
        .most_workers = detail.most_workers,
        .checked = detail.unchecked ? SWITCH_OFF : SWITCH_USUAL,
        .speed = detail.speed == 1 ? 0 : detail.speed,
        .name = server_is_named(pool, server) ? server_name(pool, server, &unused) : TEXT(""),
    };
}

struct server_attributes changes_like(const struct core *core, server_id server)
{
    struct server_attributes attributes = changes_attributes(core, server);
    attributes.name = TEXT("");
    attributes.has_backup = attributes.backup = false;
    return attributes;
}

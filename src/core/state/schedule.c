#include "core/state/schedule.h"

#include "base/memory.h"

#include <inttypes.h>

bool schedule_copy(struct schedule *copy, const struct schedule *schedule)
{
    *copy = (struct schedule){.count = schedule->count,
                              .capacity = schedule->capacity,
                              .large_count = schedule->large_count,
                              .large_capacity = schedule->large_capacity,
                              .servers_to_come = schedule->servers_to_come,
                              .spare_count = schedule->spare_count,
                              .spare_capacity = schedule->spare_capacity,
                              .surges = schedule->surges};
    buffer_add(&copy->names, buffer_text(&schedule->names));
    return !copy->names.failed &&
           CLONE(copy->spares, schedule->spares, schedule->spare_count, schedule->spare_capacity) &&
           CLONE(copy->large, schedule->large, schedule->large_count, schedule->large_capacity) &&
           CLONE(copy->changes, schedule->changes, schedule->count, schedule->capacity);
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->changes);
    free(schedule->large);
    free(schedule->spares);
    buffer_free(&schedule->names);
    *schedule = (struct schedule){0};
}

static bool reserve(struct schedule *schedule, struct agenda *agenda, size_t more,
                    size_t name_bytes, struct error *error)
{
    if (agenda->of[DUE_CHANGE].count == 0)
        schedule->count = schedule->large_count = schedule->names.length = 0;
    schedule->names.failed = false;
    if (schedule->count + more > SCHEDULE_MAX_CHANGES)
        return FAIL(error, "more than the limit of %d changes would be scheduled",
                    SCHEDULE_MAX_CHANGES);
    return (RESERVE(schedule->changes, schedule->capacity, schedule->count + more) &&
            timers_reserve(&agenda->of[DUE_CHANGE], (uint32_t)schedule->capacity) &&
            buffer_reserve(&schedule->names, name_bytes)) ||
           FAIL_MEMORY(error);
}

static uint32_t servers_added_by(const struct order *order)
{
    return order->kind == ORDER_POOL && order->change.action == POOL_ADD ? order->change.count : 0;
}

/* Copies what the order points to, and returns its place. */
static size_t keep(struct schedule *schedule, const struct order *order)
{
    switch (order->kind) {
    case ORDER_POOL:
        buffer_add(&schedule->names, order->change.attributes.name);
        return schedule->names.length - order->change.attributes.name.length;
    case ORDER_AUTOSCALE:
        return 0;
    case ORDER_SET:
        schedule->large[schedule->large_count].settings = *order->set;
        break;
    case ORDER_TRAFFIC:
        schedule->large[schedule->large_count].traffic = *order->traffic;
        break;
    }
    return schedule->large_count++;
}

static void add(struct schedule *schedule, struct agenda *agenda, const struct scheduled *scheduled)
{
    const struct order *order = &scheduled->order;
    schedule->changes[schedule->count] = (struct pending_change){
        .order = *order, .origin = scheduled->origin, .place = (uint32_t)keep(schedule, order)};
    agenda_set(agenda, DUE_CHANGE, (uint32_t)schedule->count++, scheduled->due);
    schedule->servers_to_come += servers_added_by(order);
}

bool schedule_add(struct schedule *schedule, struct agenda *agenda,
                  const struct scheduled *scheduled, struct error *error)
{
    const struct order *order = &scheduled->order;
    const bool is_large = order->kind == ORDER_SET || order->kind == ORDER_TRAFFIC;
    if (!reserve(schedule, agenda, 1,
                 order->kind == ORDER_POOL ? order->change.attributes.name.length : 0, error))
        return false;
    if (is_large && !RESERVE(schedule->large, schedule->large_capacity, schedule->large_count + 1))
        return FAIL_MEMORY(error);
    add(schedule, agenda, scheduled);
    return true;
}

/* `step` says when the turn begins, and of which servers. */
static void add_turn(struct schedule *schedule, struct agenda *agenda,
                     const struct rollout *rollout, struct scheduled step)
{
    step.order.change.action = POOL_DRAIN;
    if (rollout->drain > 0)
        add(schedule, agenda, &step);
    step.due += rollout->drain;
    step.order.change.action = POOL_DOWN;
    add(schedule, agenda, &step);
    step.due += rollout->down;
    if (rollout->boot > 0) { /* before UP, which hands it what waits */
        struct scheduled boot = step;
        boot.order.change.action = POOL_FAULT;
        boot.order.change.fault = (struct fault){.kind = FAULT_CRASH, .span = rollout->boot};
        add(schedule, agenda, &boot);
    }
    step.order.change.action = POOL_UP;
    add(schedule, agenda, &step);
}

/* A batch with old spares in its middle takes its turn in several pieces. */
static void add_turns(struct schedule *schedule, struct agenda *agenda,
                      const struct rollout *rollout, struct scheduled step, uint32_t servers)
{
    const micros start = step.due;
    uint32_t restarted = 0;
    size_t spare = 0;
    for (server_id server = 0; server < servers;) {
        const server_id end =
            spare < schedule->spare_count ? schedule->spares[spare].first : servers;
        if (server >= end) {
            server = GREATER(server, end + schedule->spares[spare].count);
            spare++;
            continue;
        }
        step.due = start + restarted / rollout->batch * rollout->every;
        step.order.change.first = server;
        step.order.change.count = LESSER(rollout->batch - restarted % rollout->batch, end - server);
        add_turn(schedule, agenda, rollout, step);
        restarted += step.order.change.count;
        server += step.order.change.count;
    }
}

bool schedule_add_rollout(struct schedule *schedule, struct agenda *agenda,
                          const struct rollout *rollout, micros start, uint32_t servers,
                          const struct pool_change *spare, struct origin origin,
                          struct error *error)
{
    const uint64_t first_spare = servers + schedule->servers_to_come;
    uint32_t regulars = servers;
    for (size_t i = 0; i < schedule->spare_count; i++)
        regulars -= LESSER(schedule->spares[i].count, regulars - 1);
    const uint32_t batches = (regulars - 1) / rollout->batch + 1;
    if ((double)start + (double)(batches - 1) * (double)rollout->every + (double)rollout->drain +
            (double)rollout->down + (double)rollout->boot >
        (double)MICROS_MAX)
        return FAIL(error, "the rollout would end after the clock's limit of %" PRId64 " seconds",
                    MICROS_MAX / SECOND);
    if (rollout->surge > 0 && first_spare + rollout->surge > MAX_SERVERS)
        return FAIL(error, "the pool would have more than the limit of %d servers", MAX_SERVERS);
    if (!reserve(schedule, agenda,
                 (batches + schedule->spare_count) * (rollout->boot > 0 ? 4 : 3) +
                     (rollout->surge > 0 ? 2 : 0),
                 0, error))
        return false;
    if (rollout->surge > 0 &&
        !RESERVE(schedule->spares, schedule->spare_capacity, schedule->surges + 1))
        return FAIL_MEMORY(error);
    const size_t surge = schedule->count;
    if (rollout->surge > 0)
        add(schedule, agenda,
            &(struct scheduled){.due = start, .origin = origin, .order.change = *spare});
    add_turns(schedule, agenda, rollout, (struct scheduled){.due = start, .origin = origin},
              servers);
    if (rollout->surge == 0)
        return true;
    schedule->surges++;
    schedule->changes[surge].is_surge = true;
    schedule->changes[surge].place = (uint32_t)schedule->count;
    add(schedule, agenda,
        &(struct scheduled){.due = start + (batches - 1) * rollout->every + rollout->drain +
                                   rollout->down + rollout->boot,
                            .origin = origin,
                            .order.change = {.action = POOL_DRAIN,
                                             .first = (server_id)first_spare,
                                             .count = rollout->surge}});
    return true;
}

struct scheduled schedule_read(const struct schedule *schedule, struct timer timer)
{
    const struct pending_change *pending = &schedule->changes[timer.id];
    struct scheduled scheduled = {
        .due = timer.due, .origin = pending->origin, .order = pending->order};
    struct order *order = &scheduled.order;
    if (order->kind == ORDER_SET)
        order->set = &schedule->large[pending->place].settings;
    else if (order->kind == ORDER_TRAFFIC)
        order->traffic = &schedule->large[pending->place].traffic;
    else if (order->kind == ORDER_POOL && !pending->is_surge)
        order->change.attributes.name.bytes = buffer_text(&schedule->names).bytes + pending->place;
    return scheduled;
}

struct scheduled schedule_take(struct schedule *schedule, struct agenda *agenda, uint32_t servers)
{
    const struct timer timer = timers_first(&agenda->of[DUE_CHANGE]);
    const struct scheduled first = schedule_read(schedule, timer);
    const struct pending_change *pending = &schedule->changes[timer.id];
    if (pending->is_surge) { /* only now are the spares' numbers certain */
        schedule->changes[pending->place].order.change.first = servers;
        schedule->spares[schedule->spare_count++] =
            (struct server_range){servers, first.order.change.count};
    }
    agenda_cancel(agenda, DUE_CHANGE, timer.id);
    schedule->servers_to_come -= servers_added_by(&first.order);
    return first;
}

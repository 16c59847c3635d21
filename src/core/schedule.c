#include "core/schedule.h"

#include "base/memory.h"

#include <inttypes.h>

bool schedule_copy(struct schedule *copy, const struct schedule *schedule)
{
    *copy = (struct schedule){.count = schedule->count,
                              .capacity = schedule->capacity,
                              .large_count = schedule->large_count,
                              .large_capacity = schedule->large_capacity,
                              .servers_to_come = schedule->servers_to_come};
    buffer_add(&copy->names, buffer_text(&schedule->names));
    return !copy->names.failed &&
           CLONE(copy->large, schedule->large, schedule->large_count, schedule->large_capacity) &&
           CLONE(copy->changes, schedule->changes, schedule->count, schedule->capacity);
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->changes);
    free(schedule->large);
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

static void add(struct schedule *schedule, struct agenda *agenda, const struct scheduled *scheduled)
{
    const struct pool_change *change = &scheduled->change;
    struct pending_change *pending = &schedule->changes[schedule->count];
    *pending = (struct pending_change){*change, scheduled->origin, PENDING_CHANGE,
                                       (uint32_t)schedule->names.length};
    buffer_add(&schedule->names, change->name);
    if (scheduled->settings || scheduled->traffic) {
        pending->kind = scheduled->settings ? PENDING_SETTINGS : PENDING_TRAFFIC;
        pending->place = (uint32_t)schedule->large_count++;
        schedule->large[pending->place] =
            scheduled->settings ? (union large_order){.settings = *scheduled->settings}
                                : (union large_order){.traffic = *scheduled->traffic};
    }
    agenda_set(agenda, DUE_CHANGE, (uint32_t)schedule->count++, scheduled->due);
    schedule->servers_to_come += change->action == POOL_ADD ? change->count : 0;
}

bool schedule_add(struct schedule *schedule, struct agenda *agenda,
                  const struct scheduled *scheduled, struct error *error)
{
    if (!reserve(schedule, agenda, 1, scheduled->change.name.length, error))
        return false;
    if ((scheduled->settings || scheduled->traffic) &&
        !RESERVE(schedule->large, schedule->large_capacity, schedule->large_count + 1))
        return FAIL_MEMORY(error);
    add(schedule, agenda, scheduled);
    return true;
}

bool schedule_add_rollout(struct schedule *schedule, struct agenda *agenda,
                          const struct rollout *rollout, micros start, uint32_t servers,
                          struct origin origin, struct error *error)
{
    const uint32_t batches = (servers - 1) / rollout->batch + 1;
    if ((double)start + (double)(batches - 1) * (double)rollout->every + (double)rollout->drain +
            (double)rollout->down >
        (double)MICROS_MAX)
        return FAIL(error, "the rollout would end after the clock's limit of %" PRId64 " seconds",
                    MICROS_MAX / SECOND);
    if (!reserve(schedule, agenda, (size_t)batches * 3, 0, error))
        return false;
    for (uint32_t batch = 0; batch < batches; batch++) {
        const micros turn = start + batch * rollout->every;
        struct scheduled step = {.due = turn,
                                 .origin = origin,
                                 .change = {.action = POOL_DRAIN, .first = batch * rollout->batch}};
        step.change.count = LESSER(rollout->batch, servers - step.change.first);
        if (rollout->drain > 0)
            add(schedule, agenda, &step);
        step.due += rollout->drain;
        step.change.action = POOL_DOWN;
        add(schedule, agenda, &step);
        step.due += rollout->down;
        step.change.action = POOL_UP;
        add(schedule, agenda, &step);
    }
    return true;
}

struct scheduled schedule_read(const struct schedule *schedule, struct timer timer)
{
    const struct pending_change *pending = &schedule->changes[timer.id];
    struct scheduled scheduled = {
        .due = timer.due, .origin = pending->origin, .change = pending->change};
    if (pending->kind == PENDING_SETTINGS)
        scheduled.settings = &schedule->large[pending->place].settings;
    else if (pending->kind == PENDING_TRAFFIC)
        scheduled.traffic = &schedule->large[pending->place].traffic;
    else
        scheduled.change.name.bytes = buffer_text(&schedule->names).bytes + pending->place;
    return scheduled;
}

struct scheduled schedule_take(struct schedule *schedule, struct agenda *agenda)
{
    const struct timer timer = agenda->of[DUE_CHANGE].heap[0];
    const struct scheduled first = schedule_read(schedule, timer);
    agenda_cancel(agenda, DUE_CHANGE, timer.id);
    schedule->servers_to_come -= first.change.action == POOL_ADD ? first.change.count : 0;
    return first;
}

#include "study/schedule.h"

#include "base/memory.h"

#include <inttypes.h>

bool schedule_copy(struct schedule *copy, const struct schedule *schedule)
{
    *copy = (struct schedule){.count = schedule->count,
                              .capacity = schedule->capacity,
                              .pending_adds = schedule->pending_adds};
    buffer_add(&copy->names, buffer_text(&schedule->names));
    return !copy->names.failed && timers_copy(&copy->timers, &schedule->timers) &&
           CLONE(copy->changes, schedule->changes, schedule->count, schedule->capacity);
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->changes);
    timers_free(&schedule->timers);
    buffer_free(&schedule->names);
    *schedule = (struct schedule){0};
}

static bool reserve(struct schedule *schedule, size_t more, size_t name_bytes, struct error *error)
{
    if (schedule->timers.count == 0)
        schedule->count = schedule->names.length = 0;
    schedule->names.failed = false;
    if (schedule->count + more > SCHEDULE_MAX_CHANGES)
        return FAIL(error, "more than the limit of %d changes would be scheduled",
                    SCHEDULE_MAX_CHANGES);
    return (RESERVE(schedule->changes, schedule->capacity, schedule->count + more) &&
            timers_reserve(&schedule->timers, (uint32_t)schedule->capacity) &&
            buffer_reserve(&schedule->names, name_bytes)) ||
           FAIL_MEMORY(error);
}

static void add(struct schedule *schedule, micros due, const struct pool_change *change,
                struct origin origin)
{
    schedule->changes[schedule->count] =
        (struct scheduled){due, *change, origin, schedule->names.length};
    buffer_add(&schedule->names, change->name);
    timers_set(&schedule->timers, (uint32_t)schedule->count++, due);
    schedule->pending_adds += change->action == POOL_ADD ? change->count : 0;
}

bool schedule_add(struct schedule *schedule, micros due, const struct pool_change *change,
                  struct origin origin, struct error *error)
{
    if (!reserve(schedule, 1, change->name.length, error))
        return false;
    add(schedule, due, change, origin);
    return true;
}

bool schedule_add_rollout(struct schedule *schedule, const struct rollout *rollout, micros start,
                          uint32_t servers, struct origin origin, struct error *error)
{
    const uint32_t batches = (servers - 1) / rollout->batch + 1;
    if ((double)start + (double)(batches - 1) * (double)rollout->every + (double)rollout->drain +
            (double)rollout->down >
        (double)MICROS_MAX)
        return FAIL(error, "the rollout would end after the clock's limit of %" PRId64 " seconds",
                    MICROS_MAX / SECOND);
    if (!reserve(schedule, (size_t)batches * 3, 0, error))
        return false;
    for (uint32_t batch = 0; batch < batches; batch++) {
        const micros turn = start + batch * rollout->every;
        struct pool_change change = {.action = POOL_DRAIN, .first = batch * rollout->batch};
        change.count = LESSER(rollout->batch, servers - change.first);
        if (rollout->drain > 0)
            add(schedule, turn, &change, origin);
        change.action = POOL_DOWN;
        add(schedule, turn + rollout->drain, &change, origin);
        change.action = POOL_UP;
        add(schedule, turn + rollout->drain + rollout->down, &change, origin);
    }
    return true;
}

struct scheduled schedule_take(struct schedule *schedule)
{
    const uint32_t id = schedule->timers.heap[0].id;
    struct scheduled first = schedule->changes[id];
    first.change.name.bytes = buffer_text(&schedule->names).bytes + first.name_start;
    timers_cancel(&schedule->timers, id);
    schedule->pending_adds -= first.change.action == POOL_ADD ? first.change.count : 0;
    return first;
}

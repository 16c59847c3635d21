/* Moves the clock from one timer to the next. Within one instant, work ends first, then stale
 * loads are refreshed, then connections reach their max-age, then the evicted come back. */
#include "core/internal.h"

enum { TIMERS_PER_REPORT = 4096 };

static micros next_timer(const struct core *core)
{
    const micros moves = LESSER(timers_next(&core->ages), timers_next(&core->returns));
    return LESSER(timers_next(&core->ends), moves);
}

/* Nothing changes between two timers, so of the refreshes in between only one need be made. */
static void refresh_up_to(struct core *core, micros time)
{
    const micros period = core->settings.stale;
    if (period == 0 || core->next_refresh > time)
        return;
    loads_refresh(core);
    core->next_refresh = (time / period + 1) * period;
}

static void move_clock(struct core *core, micros to)
{
    if (to == core->now)
        return;
    if (core->sink->clock_moving)
        core->sink->clock_moving(core->sink, core, to);
    refresh_up_to(core, to - 1);
    tally_time_passes(&core->tally, core->now, to, core->active);
    core->now = to;
}

APART HOT_PATH static void fire_next(struct core *core)
{
    move_clock(core, next_timer(core));
    if (timers_next(&core->ends) == core->now) {
        routing_end(core, core->ends.heap[0].id, DEPARTURE_FINISHED, NULL);
        return;
    }
    refresh_up_to(core, core->now);
    if (timers_next(&core->ages) == core->now) {
        routing_evict_aged(core, core->ages.heap[0].id);
    } else {
        const connection_id connection = core->returns.heap[0].id;
        timers_cancel(&core->returns, connection);
        routing_reconnect(core, connection);
    }
}

void clock_settle(struct core *core)
{
    while (timers_next(&core->ends) == core->now)
        fire_next(core);
}

static bool fire_until(struct core *core, micros until, struct progress *progress,
                       struct error *error)
{
    const micros start = core->now;
    const bool may_place = core->ages.count > 0 || core->returns.count > 0;
    if (may_place && !core_prepare_policy(core, error))
        return false;
    for (uint32_t fired = 1; next_timer(core) <= until; fired++) {
        fire_next(core);
        if (fired % TIMERS_PER_REPORT == 0 &&
            !progress_report(progress, (double)(core->now - start) / (double)(until - start + 1),
                             error))
            return false;
    }
    return true;
}

bool core_advance(struct core *core, micros until, struct progress *progress, struct error *error)
{
    if (!work_reserve_time(core))
        return FAIL_MEMORY(error);
    if (!fire_until(core, until, progress, error))
        return false;
    move_clock(core, until);
    refresh_up_to(core, until);
    return true;
}

bool core_drain(struct core *core, struct progress *progress, struct error *error)
{
    core->settings.max_age = 0;
    core->ages.count = 0;
    return fire_until(core, MICROS_MAX, progress, error);
}

#include "core/clock.h"

#include "core/beliefs.h"
#include "core/changes.h"
#include "core/client.h"
#include "core/source.h"

/* Nothing changes between two events, so of the refreshes in between only one need be made. */
static void refresh_up_to(struct core *core, micros time)
{
    if (core->next_refresh > time)
        return;
    beliefs_refresh(core);
    core->next_refresh = (time / core->settings.stale + 1) * core->settings.stale;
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

/* A change that the pool cannot take is skipped, as the pool may differ from when it was given. */
RARE static void make_scheduled_change(struct core *core)
{
    const struct origin origin = core->origin;
    const struct scheduled next = schedule_take(&core->schedule, &core->agenda);
    core->origin = next.origin;
    core->on_schedule = true;
    if (!changes_to_pool(core, &next.change) && core->effort.error->kind == ERROR_INPUT) {
        core->effort.failed = false;
        core->skipped++;
    }
    core->on_schedule = false;
    core->origin = origin;
}

APART static void fire_rare(struct core *core, struct appointment next)
{
    if (next.kind == DUE_AGE)
        client_reach_age(core, next.id);
    else if (next.kind == DUE_RETURN)
        client_return(core, next.id);
    else
        make_scheduled_change(core);
}

static void fire(struct core *core, struct appointment next)
{
    move_clock(core, next.time);
    if (next.kind > DUE_REFRESH)
        refresh_up_to(core, core->now);
    if (next.kind == DUE_END)
        client_end(core, next.id, DEPARTURE_FINISHED, NULL);
    else if (next.kind == DUE_ARRIVAL)
        source_send(core);
    else
        fire_rare(core, next);
}

static double share_done(const struct core *core, micros start, micros until)
{
    if (core->source.attached)
        return source_share(core);
    return until == start || until == MICROS_MAX
               ? -1
               : (double)(core->now - start) / (double)(until - start);
}

/* Fires what is due by `until`, and while a source is attached, all that comes before its end. */
APART HOT_PATH static bool run(struct core *core, micros until)
{
    const micros start = core->now;
    for (;;) {
        if (effort_is_due(&core->effort, 1) &&
            !effort_report(&core->effort, share_done(core, start, until)))
            break;
        const struct appointment next = agenda_next(&core->agenda);
        if (next.time > GREATER(until, core->now) && !core->source.attached)
            return true;
        fire(core, next);
    }
    core->effort.error->midway = true;
    return false;
}

bool clock_advance(struct core *core, micros until)
{
    if (!run(core, until))
        return false;
    move_clock(core, until);
    refresh_up_to(core, until);
    return true;
}

bool clock_settle(struct core *core)
{
    const bool idle = !state_is_timed(core) || agenda_next(&core->agenda).time > core->now;
    return (idle && !core->effort.failed) || run(core, core->now);
}

bool clock_run_source(struct core *core)
{
    return run(core, core->now);
}

bool clock_run_out(struct core *core)
{
    return run(core, MICROS_MAX);
}

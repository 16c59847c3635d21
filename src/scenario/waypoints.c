#include "scenario/waypoints.h"

#include "base/memory.h"

enum {
    MOST_WAYPOINTS = 16,
    FIRST_STRIDE = 1 << 18, /* steps between two copies: some tens of milliseconds */
    LARGEST_COPY = 1 << 14, /* in steps too: a few megabytes */
};

/* When they are full, every other one is dropped and the stride doubles. */
struct waypoints {
    struct simulation copies[MOST_WAYPOINTS];
    uint32_t count;
    uint32_t thinnings;
};

void waypoints_free(struct waypoints *waypoints)
{
    for (uint32_t i = 0; waypoints && i < waypoints->count; i++)
        simulation_free(&waypoints->copies[i]);
    free(waypoints);
}

/* A policy in Lua may have any amount of memory. */
static bool is_due(const struct simulation *simulation)
{
    const struct waypoints *kept = simulation->waypoints;
    const struct core *core = simulation->core;
    const uint64_t last =
        kept && kept->count > 0 ? core_steps(kept->copies[kept->count - 1].core) : 0;
    return core_steps(core) - last >= (uint64_t)FIRST_STRIDE << (kept ? kept->thinnings : 0) &&
           core_copy_steps(core) <= LARGEST_COPY && core_settings(core)->policy->script.length == 0;
}

static void thin_out(struct waypoints *waypoints)
{
    waypoints->count /= 2;
    waypoints->thinnings++;
    for (size_t i = 0; i < waypoints->count; i++) {
        simulation_free(&waypoints->copies[2 * i]);
        waypoints->copies[i] = waypoints->copies[2 * i + 1];
    }
}

static void take_copy(struct simulation *simulation)
{
    struct error ignored;
    if (!simulation->waypoints)
        simulation->waypoints = memory_new(1, sizeof *simulation->waypoints);
    struct waypoints *kept = simulation->waypoints;
    if (!kept || !simulation_copy(&kept->copies[kept->count], simulation, &ignored))
        return;
    if (++kept->count == MOST_WAYPOINTS)
        thin_out(kept);
}

/* Hears of the core's progress, and has it stop at the end of the instant when a copy is due. */
struct pacer {
    struct progress progress;
    struct progress *outer;
    struct simulation *simulation;
};

static bool keep_pace(struct progress *progress, double share)
{
    const struct pacer *pacer = CONTAINER_OF(progress, struct pacer, progress);
    if (is_due(pacer->simulation))
        core_set_horizon(pacer->simulation->core, core_now(pacer->simulation->core));
    return !pacer->outer || pacer->outer->report(pacer->outer, share);
}

bool waypoints_run_stream(struct simulation *simulation, const struct entry *entry,
                          struct progress *progress, struct error *error)
{
    struct pacer pacer = {{keep_pace}, progress, simulation};
    for (;;) {
        const bool ran = simulation_run_stream(simulation, entry, &pacer.progress, error);
        core_set_horizon(simulation->core, FOREVER);
        if (!ran || !core_is_suspended(simulation->core))
            return ran;
        take_copy(simulation);
    }
}

const struct simulation *waypoints_find(const struct waypoints *waypoints, uint64_t requests,
                                        uint64_t streams)
{
    for (uint32_t i = waypoints ? waypoints->count : 0; i-- > 0;) {
        const struct simulation *copy = &waypoints->copies[i];
        /* A stream that was skipped is not counted, so the count would not lead to its entry. */
        if (core_census(copy->core).requests <= requests && copy->streams_run < streams &&
            copy->skipped_entries == 0)
            return copy;
    }
    return NULL;
}

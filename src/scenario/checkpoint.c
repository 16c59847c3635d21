#include "scenario/checkpoint.h"

#include "scenario/replay.h"

/* A way back of FEW_STEPS is never worth a copy, and one of MANY_STEPS always is. */
enum { FEW_STEPS = 1 << 16, MANY_STEPS = 1 << 21, JOURNAL_BYTES_A_STEP = 8 };

void checkpoint_drop(struct checkpoint *checkpoint)
{
    simulation_free(&checkpoint->simulation);
}

static bool is_recent(const struct checkpoint *checkpoint, const struct core *core,
                      const struct journal *journal)
{
    const struct core *held = checkpoint->simulation.core;
    const uint64_t way_back =
        core_steps(core) - (held ? core_steps(held) : 0) +
        (journal->end - (held ? checkpoint->position : journal->scenario)) / JOURNAL_BYTES_A_STEP;
    return way_back < FEW_STEPS || (way_back < MANY_STEPS && way_back < core_copy_steps(core));
}

bool checkpoint_renew(struct checkpoint *checkpoint, const struct simulation *simulation,
                      const struct journal *journal, struct error *error)
{
    if (journal->state == JOURNAL_RECORDING && is_recent(checkpoint, simulation->core, journal))
        return true;
    checkpoint_drop(checkpoint);
    checkpoint->position = journal->end;
    return simulation_copy(&checkpoint->simulation, simulation, error);
}

bool checkpoint_go_back(struct checkpoint *checkpoint, const struct journal *journal,
                        uint64_t hash_seed, struct simulation *restored)
{
    struct replay replay = {.hash_seed = hash_seed};
    struct error ignored;
    *restored = checkpoint->simulation;
    checkpoint->simulation.core = NULL;
    if (journal->state != JOURNAL_RECORDING)
        return restored->core != NULL;
    replay.entries = journal_between(
        journal, restored->core ? checkpoint->position : journal->scenario, journal->end);
    return restored->core ? replay_continue(&replay, restored, &ignored)
                          : replay_run(&replay, restored, &ignored);
}

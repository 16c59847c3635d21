#include "core/state/tally.h"

#include <math.h>

void tally_clear(struct tally *tally, micros now, uint64_t next_serial, uint32_t active,
                 uint32_t queued)
{
    struct time_tally *timed = tally->timed;
    *tally = (struct tally){.since = now,
                            .first_serial = next_serial,
                            .clearings = tally->clearings + 1,
                            .peak_active = active,
                            .peak_queue = queued,
                            .timed = timed};
    if (timed)
        memset(timed, 0, sizeof *timed);
}

void tally_offer(struct tally *tally, micros now, micros duration)
{
    struct offered *offered = &tally->offered;
    if (offered->count++ == 0)
        offered->first_arrival = now;
    offered->last_arrival = now;
    offered->work += duration == FOREVER ? INFINITY : (double)duration;
}

void tally_eviction(struct tally *tally, uint32_t nth)
{
    tally->evicted += nth == 1;
    tally->evicted_twice += nth == 2;
    tally->most_evictions = GREATER(tally->most_evictions, nth);
}

void tally_finish(struct tally *tally, uint64_t serial, micros in_system, micros waited)
{
    if (in_system > tally->timed->longest || tally->slowest_plus_one == 0) {
        tally->timed->longest = in_system;
        tally->slowest_plus_one = serial + 1;
    }
    if (serial < tally->first_serial)
        return;
    histogram_add(&tally->timed->times, in_system);
    if (waited > 0)
        histogram_add(&tally->timed->waits, waited);
}

APART static void pass_checkpoints(struct tally *tally, micros from, micros to, uint32_t active)
{
    struct time_tally *timed = tally->timed;
    timed->step = GREATER(timed->step, 1);
    for (micros at; (at = timed->next_checkpoint =
                         tally->since + (timed->checkpoint_count + 1) * timed->step) <= to;) {
        timed->checkpoints[timed->checkpoint_count++] = timed->area + (double)(at - from) * active;
        if (timed->checkpoint_count == TALLY_CHECKPOINTS) {
            timed->checkpoint_count /= 2;
            for (uint32_t i = 0; i < timed->checkpoint_count; i++)
                timed->checkpoints[i] = timed->checkpoints[2 * i + 1];
            timed->step *= 2;
        }
    }
}

void tally_time_passes(struct tally *tally, micros from, micros to, uint32_t active)
{
    if (to >= tally->timed->next_checkpoint)
        pass_checkpoints(tally, from, to, active);
    tally->timed->area += (double)(to - from) * active;
}

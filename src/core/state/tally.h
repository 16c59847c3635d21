/* The counts behind STATS, since the scenario began or they were last cleared. They live in the
 * core so that a copy of the core carries them along. */
#ifndef LBSH_CORE_STATE_TALLY_H
#define LBSH_CORE_STATE_TALLY_H

#include "base/histogram.h"
#include "base/micros.h"

enum { TALLY_CHECKPOINTS = 64 };

/* What needs time. Only requests that arrived since the clearing are counted. */
struct time_tally {
    struct histogram times; /* in the system, of those that have succeeded */
    struct histogram waits; /* of those among them that had to wait */
    uint64_t peak_rate;
    micros longest; /* of any request that has succeeded since, whenever it arrived */

    /* The active connections summed over time, and that sum at even steps since the clearing.
     * When the checkpoints run out, every other one is dropped and the step doubles. */
    double area;
    double checkpoints[TALLY_CHECKPOINTS];
    uint32_t checkpoint_count;
    micros step;
    micros next_checkpoint;
};

/* The timed work that has arrived. */
struct offered {
    double work;
    micros first_arrival;
    micros last_arrival;
    uint64_t count;
};

struct tally {
    micros since;
    uint64_t first_serial;
    uint64_t clearings;
    uint64_t placed;
    uint64_t rejected;
    uint64_t rerouted;
    uint64_t lost;
    uint64_t succeeded;
    uint64_t failed;
    uint64_t failed_earlier; /* those of them that arrived before the clearing */
    uint64_t further_tries;  /* retries and hedges */
    uint64_t timeouts;
    uint64_t queued;
    uint32_t peak_queue;
    uint64_t evicted;
    uint64_t evicted_twice;
    uint32_t most_evictions;
    uint32_t peak_ready;
    uint32_t peak_active;
    uint32_t peak_load; /* of any server */
    struct offered offered;
    uint64_t last_failed;      /* the serial of the last request to fail, if any has */
    uint64_t slowest_plus_one; /* the serial of the first to take `longest`; 0 for none */
    struct time_tally *timed;  /* NULL until the scenario uses time */
};

/* Starts afresh; keeps the memory of `timed`. */
void tally_clear(struct tally *tally, micros now, uint64_t next_serial, uint32_t active,
                 uint32_t queued);

/* Work of this duration, or FOREVER, arrives. */
void tally_offer(struct tally *tally, micros now, micros duration);

/* A connection has been thrown off for the `nth` time. */
void tally_eviction(struct tally *tally, uint32_t nth);

/* These two need `timed`. */
void tally_finish(struct tally *tally, uint64_t serial, micros in_system, micros waited);
void tally_time_passes(struct tally *tally, micros from, micros to, uint32_t active);

#endif

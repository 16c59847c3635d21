/* A scenario under way: the core, and what turns entries into its ops. The same code runs them
 * live and in every replay. */
#ifndef LBSH_STUDY_SIMULATION_H
#define LBSH_STUDY_SIMULATION_H

#include "base/progress.h"
#include "study/entry.h"
#include "study/schedule.h"

/* The timed work that has arrived since the counts were cleared. */
struct offered {
    double work;
    micros first_arrival;
    micros last_arrival;
    uint64_t count;
};

/* Whether the scenario is one stream of generated traffic on a pool that nothing else touches,
 * which is all that theory speaks of. */
enum purity { PURITY_NO_REQUESTS, PURITY_ONE_STREAM, PURITY_MIXED };

struct simulation {
    struct core core;
    struct schedule schedule;
    struct traffic_streams streams;
    struct preferences own;
    double rate; /* replaces that of all traffic, unless it is 0 */

    struct origin origin; /* in a replay: of the entry or scheduled change that is running */
    bool on_schedule;
    uint64_t skipped;      /* what could not be applied when its time came */
    uint64_t pool_changes; /* temporary SHUTDOWNs aside */
    bool has_generated;

    struct offered offered;
    enum purity purity;
    struct traffic stream; /* the one, with `rate` in place */
    bool stream_paused;    /* by a WAIT, so more of it would not be one stream */
};

/* After a failure of these two there is nothing to free. A copy has no sink. */
bool simulation_start(struct simulation *simulation, const struct start *start, uint32_t run,
                      uint64_t hash_seed, struct error *error);
bool simulation_copy(struct simulation *copy, const struct simulation *simulation,
                     struct error *error);
void simulation_free(struct simulation *simulation);

/* Whether the entry can take long. To be able to stop it and take it back, run it on a copy. Any
 * other entry changes nothing if it fails, unless memory runs out among the scheduled changes that
 * it fires: a copy for each of those would make a script quadratic. */
bool simulation_is_long(const struct simulation *simulation, const struct entry *entry);

/* Runs any entry but a start. Its keys have their hashes. `progress` may be NULL. */
bool simulation_run(struct simulation *simulation, const struct entry *entry,
                    struct progress *progress, struct error *error);

/* Whether a change outlasts its command. */
bool pool_change_lasts(const struct pool_change *change, const struct settings *settings);

#endif

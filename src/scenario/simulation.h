/* A scenario under way: the core, and what turns entries into its ops. The same code runs them
 * live and in every replay. */
#ifndef LBSH_SCENARIO_SIMULATION_H
#define LBSH_SCENARIO_SIMULATION_H

#include "scenario/doubts.h"
#include "scenario/entry.h"

/* Whether the scenario is one stream of generated traffic on a pool that nothing else touches,
 * which is all that theory speaks of. */
enum purity { PURITY_NO_REQUESTS, PURITY_ONE_STREAM, PURITY_MIXED };

struct simulation {
    struct core *core;
    struct preferences own;
    uint64_t skipped_entries;    /* in a replay: those that could not be applied */
    const struct fit *fit;       /* of the last log whose work was replayed; or NULL */
    doubt_set doubts;            /* of the entries that it has run */
    uint64_t streams_run;        /* to their ends */
    bool takes_waypoints;        /* see waypoints.h; a copy neither takes nor has any */
    struct waypoints *waypoints; /* NULL until it has taken one */

    bool has_generated;
    bool has_scheduled_traffic;

    enum purity purity;      /* changes to the pool aside; see simulation_is_one_stream */
    struct traffic stream;   /* the last */
    bool stream_paused;      /* by a WAIT, so more of it would not be one stream */
    uint64_t changes_before; /* to the pool, when the stream began */
};

/* After a failure of these two there is nothing to free. A copy has no sink. */
bool simulation_start(struct simulation *simulation, const struct start *start, uint32_t run,
                      uint64_t hash_seed, struct error *error);
bool simulation_copy(struct simulation *copy, const struct simulation *simulation,
                     struct error *error);
void simulation_free(struct simulation *simulation);

/* Runs any entry but a start, and fails as the core's ops do. Its keys have their hashes. Traffic
 * or a log that the core has suspended is run again to go on. */
bool simulation_run(struct simulation *simulation, const struct entry *entry,
                    struct progress *progress, struct error *error);

/* The same for an entry that is a stream, without taking waypoints. */
bool simulation_run_stream(struct simulation *simulation, const struct entry *entry,
                           struct progress *progress, struct error *error);

/* For an entry that has been read back from its bytes. */
void simulation_hash_keys(const struct simulation *simulation, struct entry *entry);

/* A guess at whether the entry takes long enough for somebody to want to stop it. */
bool simulation_may_be_long(const struct simulation *simulation, const struct entry *entry);

/* The settings under which CHECK, STARTER and QUIZ pose problems: the user's own, unless the
 * scenario is a problem that implies others. */
const struct settings *simulation_problem_settings(const struct simulation *simulation);

bool simulation_is_one_stream(const struct simulation *simulation);

/* The entries and the scheduled changes that could not be applied when their time came. */
uint64_t simulation_skipped(const struct simulation *simulation);

/* Whether it has replayed a log's work on a pool that FIT has learnt. */
bool simulation_is_fitted(const struct simulation *simulation);

/* Whether its figures come with ranges, be they empty: it has doubts, or has been fitted. */
bool simulation_has_ranges(const struct simulation *simulation);

#endif

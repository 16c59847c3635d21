/* Runs a scenario's entries into a fresh simulation, as they were or with something changed.
 * WHY, UNDO, COMPARE, PLOT and SIZE are all this, with another sink or another variant. */
#ifndef LBSH_STUDY_REPLAY_H
#define LBSH_STUDY_REPLAY_H

#include "study/encoding.h"
#include "study/simulation.h"

/* What each server of a pool of like servers is like. */
struct like_servers {
    struct pool_change description;
    size_t opening; /* the entries' bytes before the first request; they shape the pool */
};

/* What holds for a whole replay, over anything in the scenario. Zeroed, it changes nothing. */
struct variant {
    struct setting_change held;
    uint32_t servers; /* or 0; needs `like` */
    struct like_servers like;
    double rate; /* or 0 */
    uint32_t run;
    bool fixed_pool; /* leaves out every change to the pool after the opening */
};

struct replay {
    struct text entries;
    const struct variant *variant; /* each of these may be NULL */
    struct sink *sink;
    struct progress *progress;
    /* Called before each entry, and with NULL after the last. */
    void (*visit)(struct sink *sink, const struct simulation *simulation,
                  const struct entry *entry);
    uint64_t hash_seed;
};

/* An entry that cannot be applied is counted as skipped. The simulation is left without a sink;
 * after a failure there is nothing to free. */
bool replay_run(const struct replay *replay, struct simulation *simulation, struct error *error);

/* Runs entries that follow on from a simulation as it stands, with no start among them. After a
 * failure there is nothing to free. */
bool replay_continue(const struct replay *replay, struct simulation *simulation,
                     struct error *error);

/* The same as replay_run, for a sink that is all that matters. */
bool replay_listen(const struct replay *replay, struct error *error);

/* What was SET after the last request, and so has not touched any. */
struct setting_change replay_closing_settings(const struct replay *replay);

/* Fails unless the servers are alike when the first request comes. A variant may hold settings. */
bool replay_find_like_servers(const struct replay *replay, struct like_servers *like,
                              struct error *error);

#endif

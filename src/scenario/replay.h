/* Runs a scenario's entries into a fresh simulation, as they were or with something changed.
 * WHY, UNDO, COMPARE, RERUN, PLOT and SIZE are all this, with another sink or another variant. */
#ifndef LBSH_SCENARIO_REPLAY_H
#define LBSH_SCENARIO_REPLAY_H

#include "base/buffer.h"
#include "scenario/simulation.h"
#include "scenario/variant.h"

/* A variant as a scenario of its own. A zeroed rewriting is empty. */
struct rewriting {
    struct buffer entries; /* those that could be applied, without the marks */
    uint64_t left_out;
    struct buffer first_left_out; /* as a command */
};

struct replay {
    struct text entries;
    const struct variant *variant; /* each of these may be NULL */
    struct sink *sink;
    struct progress *progress;
    struct rewriting *rewriting; /* is added to, entry by entry */
    /* Called before each entry, and with NULL after the last. */
    void (*visit)(struct sink *sink, const struct simulation *simulation,
                  const struct entry *entry);
    const struct core *live; /* whose ring need not be built again; may be NULL */
    uint64_t hash_seed;
    struct origin origin; /* for the entries that have none */
    bool takes_waypoints;
    const struct simulation *waypoint; /* of these entries, to set out from; then no variant */
};

/* An entry that cannot be applied is counted as skipped. The simulation is left without a sink;
 * after a failure there is nothing to free. */
bool replay_run(const struct replay *replay, struct simulation *simulation, struct error *error);

/* Runs entries that follow on from a simulation as it stands, with no start among them. After a
 * failure there is nothing to free. */
bool replay_continue(const struct replay *replay, struct simulation *simulation,
                     struct error *error);

/* Unlike replay_run, fails at an entry that is refused. It takes no variant and no sink; free the
 * simulation in any case. */
bool replay_rehearse(const struct replay *replay, struct simulation *simulation,
                     struct error *error);

/* The same as replay_run, for a sink that is all that matters. */
bool replay_listen(const struct replay *replay, struct error *error);

/* What was SET after the last request, and so has not touched any. */
struct setting_change replay_closing_settings(const struct replay *replay);

/* The part of that which has changed a value, and has had no eviction or the like to act on since.
 * Settings that only say how commands are written are left out. */
struct setting_change replay_unused_settings(const struct replay *replay);

/* How the pool changes once the opening is over, scheduled changes included. */
enum pool_future { POOL_STAYS, POOL_IS_DISTURBED, POOL_IS_RESHAPED /* by SERVER or ADD */ };
enum pool_future replay_pool_future(const struct replay *replay);

/* As replay_run, but only up to the first request or WAIT. */
bool replay_open(const struct replay *replay, struct simulation *simulation, struct error *error);

/* What the servers are like by then. A variant may hold settings and options. */
bool replay_find_like_servers(const struct replay *replay, struct like_servers *like,
                              struct error *error);

/* Fails unless they are alike. */
bool like_servers_check(const struct like_servers *like, struct error *error);

#endif

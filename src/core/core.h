/* The simulation: one core for every rule set. It does no I/O and has no globals.
 *
 * The ops below are the only way to change it. An op reserves its memory first and then cannot
 * fail, so one that returns false has changed nothing. Anyone may read the fields. */
#ifndef LBSH_CORE_CORE_H
#define LBSH_CORE_CORE_H

#include "base/progress.h"
#include "base/timers.h"
#include "core/connections.h"
#include "core/events.h"
#include "core/policy/policy.h"
#include "core/pool.h"
#include "core/settings.h"
#include "core/tally.h"

struct core {
    struct settings settings;
    struct pool pool;
    struct connections connections;
    struct policy_state policy;
    struct tally tally;
    struct sink *sink; /* never NULL; the owner may change it between ops */
    uint32_t run;      /* picks the random streams, together with the seed */
    uint64_t next_serial;
    uint64_t last_decided; /* the serial number of the last decision, if next_serial > 0 */
    uint32_t active;       /* connections that are on a server */
    uint32_t pinned;       /* and those of them that hold a pin */

    micros now;
    struct timers ends; /* by connection: of its work, of its time away, of its max-age */
    struct timers returns;
    struct timers ages;
    struct sampler reconnect_delays;

    micros next_refresh;
    server_id *unrefreshed; /* the servers whose load has changed since the last one */
    size_t unrefreshed_count;
    size_t unrefreshed_capacity;

    struct evictee *evictees; /* working space */
    size_t evictee_capacity;
};

/* A sink that listens to nothing. */
struct sink *core_no_sink(void);

/* The servers that a scenario starts with. */
struct pool_plan {
    uint32_t count;
    /* None, one for all, or one each: 32-bit numbers that need not be aligned, so that they can
     * be used where they lie in the journal. */
    struct text capacities;
};

static inline struct pool_plan pool_plan_of(uint32_t count, const uint32_t *capacities,
                                            size_t capacity_count)
{
    return (struct pool_plan){count,
                              {(const char *)capacities, capacity_count * sizeof *capacities}};
}

/* The capacity that the plan gives a server; it gives some. */
static inline uint32_t pool_plan_capacity(const struct pool_plan *plan, server_id server)
{
    uint32_t capacity = 0;
    const bool shared = plan->capacities.length == sizeof capacity;
    memcpy(&capacity, plan->capacities.bytes + (shared ? 0 : server * sizeof capacity),
           sizeof capacity);
    return capacity;
}

/* Cores that share keys must share the `hash_seed`; no result depends on it. After a failure of
 * core_init or core_copy there is nothing to free. A copy has no sink. */
bool core_init(struct core *core, const struct settings *settings, const struct pool_plan *plan,
               uint32_t run, uint64_t hash_seed, struct error *error);
bool core_copy(struct core *copy, const struct core *core, struct error *error);
void core_free(struct core *core);

struct arrival {
    struct key id; /* empty for a timed request */
    struct text user;
    struct key object;
    micros duration; /* or FOREVER */
    bool generated;
};

/* Places or rejects a connection; a rejection is a result, not a failure. */
bool core_connect(struct core *core, const struct arrival *arrival, struct error *error);

/* Reserves all that core_connect needs, so that the clock can be moved in between. */
bool core_prepare_connect(struct core *core, const struct arrival *arrival, struct error *error);

/* An unknown id is ignored. */
void core_disconnect(struct core *core, const struct key *id);

/* Moves the clock to `until`, from now to MICROS_MAX, through all that falls due on the way. If
 * `progress` stops it, the core is sound but only part of the way there. */
bool core_advance(struct core *core, micros until, struct progress *progress, struct error *error);

/* Lets all work in flight run to its end, with no max-age; for use on a copy. */
bool core_drain(struct core *core, struct progress *progress, struct error *error);

enum pool_action { POOL_SHUTDOWN, POOL_DOWN, POOL_UP, POOL_DRAIN, POOL_ADD, POOL_SERVER };

struct pool_change {
    enum pool_action action;
    server_id first; /* not for ADD */
    uint32_t count;
    /* For ADD and SERVER; what is 0 or empty is left alone. */
    bool has_capacity;
    uint32_t capacity;
    uint32_t weight;
    double speed;
    struct text name;
};

bool core_change_pool(struct core *core, const struct pool_change *change, struct error *error);

/* Connections that a new max-age finds too old go at the next core_advance, even one to now. */
bool core_change_settings(struct core *core, const struct setting_change *change,
                          struct error *error);

void core_clear_tally(struct core *core);

/* Builds the policy's index if it is not up to date. Ops do so themselves. */
bool core_prepare_policy(struct core *core, struct error *error);

/* Reading. */

static inline bool core_uses_time(const struct core *core)
{
    return core->tally.timed != NULL;
}

/* The number that users know a server by. */
static inline uint32_t core_number(const struct core *core, server_id server)
{
    return server + core->settings.first_server;
}

/* The error for a server that does not exist, `typed` as the user gave it. Returns false. */
bool core_no_such_server(const struct core *core, struct text typed, struct error *error);

struct identity core_identity(const struct core *core, connection_id connection);

/* When its work ends, or FOREVER if it never does or has not started. */
micros core_end_of(const struct core *core, connection_id connection);

/* The server's busy share summed over the time since the counts were cleared. */
double core_busy_time(const struct core *core, server_id server);

#endif

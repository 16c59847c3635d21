/* All that a core holds. Only the core's own files see it. The modules that work on it have a
 * header each, and call only downwards, in the order that .ci/layers checks. */
#ifndef LBSH_CORE_STATE_H
#define LBSH_CORE_STATE_H

#include "core/agenda.h"
#include "core/connections.h"
#include "core/generator.h"
#include "core/policy/choice.h"
#include "core/schedule.h"
#include "core/tally.h"

struct balancer {
    struct view view;
    struct policy_state policy;
    struct choice choice; /* points to those two, and into the core */
};

/* Arrivals that are still to come. Only the next one's time is known, and is on the agenda. */
struct arrival_source {
    bool attached;
    const struct feed *feed; /* or NULL, and then the generator */
    struct recorded_request next_recorded;
    struct generator generator;
    micros start;
    uint64_t count; /* or 0, and then up to the generator's span */
    uint64_t made;
};

struct core {
    struct settings settings;
    struct pool pool;
    struct connections connections;
    struct balancer *balancers;
    uint32_t balancer_count;
    struct agenda agenda;
    struct schedule schedule;
    struct arrival_source source;
    struct tally tally;

    micros now;
    micros next_refresh; /* FOREVER unless loads are stale */
    uint32_t run;
    struct traffic_streams streams;
    struct sampler reconnect_delays;

    /* As in struct census. */
    uint64_t next_serial;
    uint64_t last_decided;
    uint32_t active;
    uint32_t pinned;
    uint64_t skipped;
    uint64_t changes;
    uint64_t lasting_changes;

    /* Of the op that is running. */
    struct sink *sink; /* never NULL */
    struct origin origin;
    bool on_schedule;
    struct effort effort;
    struct evictee *evictees; /* and as many again, for sorting them */
    size_t evictee_capacity;
};

static inline bool state_is_timed(const struct core *core)
{
    return core->tally.timed != NULL;
}

/* Each fails the op that is running, and is false. */
#define OP_FAIL(core, ...) (FAIL((core)->effort.error, __VA_ARGS__) || effort_fail(&(core)->effort))
#define OP_FAIL_MEMORY(core) (FAIL_MEMORY((core)->effort.error) || effort_fail(&(core)->effort))

#endif

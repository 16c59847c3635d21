/* All that a core holds. Only the core's own files see it. The modules that work on it have a
 * header each, and call only downwards, in the order that .ci/layers checks. */
#ifndef LBSH_CORE_STATE_STATE_H
#define LBSH_CORE_STATE_STATE_H

#include "core/policy/choice.h"
#include "core/proxy/proxy.h"
#include "core/state/agenda.h"
#include "core/state/connections.h"
#include "core/state/generator.h"
#include "core/state/path.h"
#include "core/state/scaling.h"
#include "core/state/schedule.h"
#include "core/state/tally.h"

enum check_state {
    CHECK_RESTS, /* no timer: none is made, or none could change the belief */
    CHECK_DUE,
    CHECK_RUNS, /* it waits for an answer, and its timer is its time-out */
};

/* What one balancer has found out about one server. Zeroed, that is nothing bad. */
struct health {
    micros check_start; /* of the one that runs or is due; at rest, of some earlier one */
    micros warming_since;
    connection_id check; /* its record, if `check_waits` */
    struct track_record tries;
    uint16_t against;    /* checks in a row that speak against the belief */
    uint8_t check_state; /* enum check_state */
    uint8_t cold;        /* the sixteenths that slow start still holds back */
    bool check_waits;    /* for a worker */
    bool down;
    bool ejected;
    bool doubted; /* one of those two, while the operator has it up */
};

struct balancer {
    struct view view;
    struct policy_state policy;
    struct choice choice; /* points to those two, and into the core */
    uint32_t active;      /* its tries on servers */
    uint32_t room;        /* the policy's index can take loads up to this */
    bool uses_backups;
    server_id sole_backup; /* the only one that it uses; or NO_SERVER */

    struct health *health; /* by server; NULL until checks, ejection or slow start are used */
    uint32_t doubted;
    uint32_t ejected;
    bool panics;

    struct server_lanes *lanes; /* by server; NULL until there may be a queue. See queue.c. */
    connection_id open_lane;
    connection_id door;        /* the lane of those that it has not let in */
    connection_id last_waiter; /* with priorities: the newest of the lowest inside */
    uint32_t queued;
    uint32_t outside;  /* those of them at the door */
    uint32_t requests; /* that have come to it and not ended; needs the path */
    int64_t budget_spent;
};

/* Arrivals that are still to come. Only the next one's time is on the agenda. */
struct arrival_source {
    bool attached;
    bool on_agenda;
    const struct feed *feed; /* or NULL, and then the generator */
    struct recorded_request next_recorded;
    struct generator generator;
    micros start;
    micros feed_passed; /* the offset of the feed that `start` stands for */
    uint64_t count;     /* or 0, and then up to the generator's span */
    uint64_t made;
    uint32_t branch; /* of the random streams: counts scheduled traffic from 1 */
    uint32_t law;    /* of its durations, as the path keeps it */
    uint32_t next_free;

    /* In a closed loop. */
    struct timers thinking; /* by client */
    uint64_t first_serial;
    micros last_instant;
    uint64_t made_before_it;
};

/* The first source is that of the op that is running; the others were scheduled. */
enum { OWN_SOURCE };

struct wish {
    micros at;
    uint32_t servers;
};

struct autoscaler {
    bool was_used;
    struct scaling last;
    struct wish *wishes; /* of the last `hold`, those that no later one is as high as */
    size_t wish_count;
    size_t wish_capacity;
};

/* Each use of chance has a stream of its own. The policies' are in their states. */
struct streams {
    struct traffic_streams traffic;
    struct sampler reconnects;
    struct sampler ages;
    struct sampler resamples;
    struct random balancers;
    struct random errors;
    struct random health;
    struct random backoffs;
};

struct core {
    struct settings settings;
    struct proxy_terms terms;
    struct pool pool;
    struct connections connections;
    struct request_path *path; /* NULL until it is needed; needs time */
    struct balancer *balancers;
    uint32_t balancer_count; /* the most so far, as one that is taken away keeps its tries */
    uint32_t balancers_allocated;
    struct policy_commons commons;
    struct agenda agenda;
    struct schedule schedule;
    struct autoscaler autoscaler;
    struct arrival_source *sources;
    uint32_t source_count;
    size_t source_capacity;
    uint32_t first_free_source; /* OWN_SOURCE for none */
    uint32_t branches;
    struct tally tally;

    micros now;
    micros next_refresh; /* FOREVER unless loads are stale */
    micros horizon;      /* the op's own source is suspended before anything later */
    micros quiet_since;  /* while it is; see clock.c */
    bool is_suspended;
    bool had_demand; /* other than 1 */
    bool ages;       /* max-age is on */
    uint32_t run;
    struct streams streams;

    /* As in struct census. */
    uint64_t next_serial;
    uint64_t last_decided;
    uint32_t active;
    uint32_t waiting; /* for a worker, abandoned tries aside */
    uint32_t pinned;
    uint64_t skipped;
    uint64_t changes;
    uint64_t lasting_changes;
    uint64_t stalls;
    double fit_error;

    /* Of the op that is running. */
    struct sink *sink; /* never NULL */
    struct origin origin;
    bool on_schedule;
    bool before_checks; /* what is firing comes no later than the checks of its instant */
    struct effort effort;
    struct evictee *evictees; /* and as many again, for sorting them */
    size_t evictee_capacity;
};

static inline bool state_is_timed(const struct core *core)
{
    return core->tally.timed != NULL;
}

static inline enum try_role state_role(const struct core *core, connection_id connection)
{
    return core->path ? (enum try_role)core->path->tries[connection].role : TRY_REGULAR;
}

static inline balancer_id state_balancer_of(const struct core *core, connection_id connection)
{
    return core->path ? core->path->tries[connection].balancer : 0;
}

static inline struct balancer *state_balancer(const struct core *core, connection_id connection)
{
    return &core->balancers[state_balancer_of(core, connection)];
}

static inline bool state_is_waste(const struct core *core, connection_id connection)
{
    return state_role(core, connection) == TRY_ABANDONED &&
           !core->path->tries[connection].is_foreign;
}

/* The tally of a try's class; NULL until there are classes. */
static inline struct tally *state_class_tally(const struct core *core, connection_id connection)
{
    const struct request_path *path = core->path;
    return path && path->classes.count > 0 ? &path->classes.of[path->tries[connection].class].tally
                                           : NULL;
}

/* Runs the statement that follows for the whole tally, and then for that of the try's class. */
#define EACH_TALLY(each, core, connection)                                                         \
    for (struct tally * (each) = &(core)->tally; (each);                                           \
         (each) = (each) == &(core)->tally ? state_class_tally(core, connection) : NULL)

/* The object whose pin counts for a try, or NO_OBJECT. */
static inline object_id state_pin_object(const struct core *core, connection_id connection)
{
    return state_role(core, connection) == TRY_HEDGE ? NO_OBJECT
                                                     : core->connections.records[connection].object;
}

/* The requests that have not ended. */
static inline uint32_t state_open_requests(const struct core *core)
{
    const struct request_path *path = core->path;
    return core->connections.count - (path ? path->hedges + path->abandoned + path->checks : 0);
}

/* The tries that somebody waits for and nobody works on. Under sharing, each holds up the others.
 */
static inline uint32_t state_backlog(const struct core *core)
{
    const struct request_path *path = core->path;
    const bool shares = core->settings.discipline == DISCIPLINE_SHARING;
    return (shares ? core->active - (path ? path->abandoned : 0) : core->waiting) +
           (path ? path->queued : 0) + core->agenda.of[DUE_RETRY].count +
           core->agenda.of[DUE_RETURN].count;
}

static inline void state_notice(const struct core *core, struct notice notice)
{
    if (core->sink->noticed)
        core->sink->noticed(core->sink, core, &notice);
}

/* Each fails the op that is running, and is false. */
#define OP_FAIL(core, ...) (FAIL((core)->effort.error, __VA_ARGS__) || effort_fail(&(core)->effort))
#define OP_FAIL_MEMORY(core) (FAIL_MEMORY((core)->effort.error) || effort_fail(&(core)->effort))
#define OP_HALT(core, ...)                                                                         \
    (error_set((core)->effort.error, ERROR_HALTED, NULL, __VA_ARGS__), effort_fail(&(core)->effort))

#endif

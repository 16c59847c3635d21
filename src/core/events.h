/* What the core tells its listener. The log, WHY, PLOT and the rest are all sinks. */
#ifndef LBSH_CORE_EVENTS_H
#define LBSH_CORE_EVENTS_H

#include "base/micros.h"
#include "base/text.h"
#include "core/orders.h"

struct core;

#define FOREIGN_SERIAL UINT64_MAX /* of every request of another pool; they count as abandoned */

/* Who a connection is. One without an id is called request:N, after its serial number. */
struct identity {
    uint64_t serial;
    struct text id; /* each of these is empty where there is none */
    struct text user;
    struct text object;
    bool generated; /* by TRAFFIC or REPLAY, so it is not logged */
    uint32_t earlier_tries;
};

/* Why a connection needs a server. */
enum cause {
    CAUSE_ARRIVAL,
    CAUSE_SHUTDOWN,
    CAUSE_DOWN,
    CAUSE_AGE,
    CAUSE_REPEAT, /* no new decision: duplicate-id=repeat logs the old one again */
    CAUSE_RETRY,
    CAUSE_HEDGE,
};

static inline bool cause_is_eviction(enum cause cause)
{
    return cause == CAUSE_SHUTDOWN || cause == CAUSE_DOWN || cause == CAUSE_AGE;
}

/* The rule that decided. */
enum rule {
    RULE_PIN,
    RULE_PIN_FULL,
    RULE_NO_ROOM,
    RULE_QUEUE,        /* a server with room took it from the queue; figures[0] is its wait */
    RULE_SAME_SERVER,  /* a retry goes back to where it failed */
    RULE_NO_TOKEN,     /* of the rate limit; figures[0] is the time until there is one */
    RULE_DISPLACED,    /* from a full queue; figures[0] is the priority that it made way for */
    RULE_OUTSIDE,      /* the front end lets no more in */
    RULE_BEHIND_QUEUE, /* others wait, so the policy is not asked */
    RULE_SOLE_BACKUP,  /* noted[0] */
    RULE_ONLY_ROOM,
    RULE_FEWEST,
    RULE_TIE,    /* with noted[0] */
    RULE_POLICY, /* in the policy's own terms; its `describe` reads the rest of the reason */
};

enum { REASON_MAX_NOTED = 8 };

/* Filled in by the code that decided, as it decides. */
struct reason {
    enum rule rule;
    uint32_t noted_count;              /* may exceed REASON_MAX_NOTED; the first ones are kept */
    server_id noted[REASON_MAX_NOTED]; /* the servers that mattered: rivals, draws */
    int64_t figures[4];                /* each policy names its own */
};

static inline void reason_note(struct reason *reason, server_id server)
{
    if (reason->noted_count < REASON_MAX_NOTED)
        reason->noted[reason->noted_count] = server;
    reason->noted_count++;
}

struct decision {
    struct identity who;
    enum cause cause;
    balancer_id balancer;
    class_id class;
    int32_t priority;
    server_id from;   /* the server it was evicted from, or NO_SERVER */
    server_id server; /* NO_SERVER: rejected, unless it waits */
    server_id wanted; /* if it waits for one server alone; or NO_SERVER */
    struct reason reason;
};

enum departure {
    DEPARTURE_DISCONNECTED,
    DEPARTURE_FINISHED,
    DEPARTURE_EVICTED,
    DEPARTURE_FAILED,
    DEPARTURE_UNWANTED, /* nobody waited for it: it is done, or dropped */
};

static inline bool departure_is_success(enum departure departure)
{
    return departure == DEPARTURE_DISCONNECTED || departure == DEPARTURE_FINISHED;
}

/* What a client does about a try that has failed. */
enum sequel {
    SEQUEL_GIVES_UP,
    SEQUEL_NO_BUDGET, /* it would have tried again */
    SEQUEL_RETRIES,
    SEQUEL_WAITS_ON, /* for its other try */
    SEQUEL_LEFT,     /* it was disconnected while it waited; that counts as a rejection */
};

struct failure {
    struct identity who;
    connection_id connection;
    enum connection_state state; /* that it was in */
    enum cause cause;            /* for which it last needed a server */
    enum try_outcome outcome;
    http_status status; /* of an error; 0 for a reset */
    server_id server;   /* NO_SERVER if it reached none */
    enum sequel sequel;
    micros backoff;
    const char *words; /* the proxy's for the sequel, or NULL */
};

/* Whether the request has failed with it. */
static inline bool failure_is_final(const struct failure *failure)
{
    return failure->sequel != SEQUEL_RETRIES && failure->sequel != SEQUEL_WAITS_ON;
}

/* Whether it was evicted, and has found no server since. */
static inline bool failure_is_stranded(const struct failure *failure)
{
    return failure->server == NO_SERVER && cause_is_eviction(failure->cause);
}

/* The lesser things that happen. */
enum notice_kind {
    NOTICE_FAULT_OVER, /* of `server` */

    NOTICE_CHECK_WAITS, /* of `balancer` and `server`; it has had no answer at once */
    NOTICE_CHECK_PASSED,
    NOTICE_CHECK_FAILED,
    NOTICE_BELIEVED_DOWN,
    NOTICE_BELIEVED_UP,
    NOTICE_EJECTED,
    NOTICE_READMITTED,
    NOTICE_WARMER, /* a step of slow start */

    NOTICE_PANIC, /* of `balancer` */
    NOTICE_CALM,

    NOTICE_ABANDONED, /* of `connection`, which stays on its server */
    NOTICE_NO_HEDGE,  /* of `connection`, as the budget is spent */

    NOTICE_PIN_LAPSED, /* of `object` and `server` */

    NOTICE_SCALING, /* the autoscaler has looked at the pool, and is about to act */
    NOTICE_BOOTED,  /* of `server`, which is about to come up */

    NOTICE_KINDS
};

struct notice {
    enum notice_kind kind;
    balancer_id balancer;
    server_id server;
    connection_id connection;
    struct text object;
};

/* Each hook may be NULL, and must not change the state. `joined`, `started` and `noticed` are
 * called after the state has changed, and the others before. A request may move from one
 * connection_id to another between its tries; its serial number stays. */
struct sink {
    void (*decided)(struct sink *sink, const struct core *core, const struct decision *decision);
    /* In place of `decided`, for one that will wait at its balancer. */
    void (*queued)(struct sink *sink, const struct core *core, const struct decision *decision);
    /* One that had to wait on its server has a worker now. */
    void (*started)(struct sink *sink, const struct core *core, connection_id connection);
    /* Only where there may be queues, faults or retries. A rejection has been `decided` too. */
    void (*failed)(struct sink *sink, const struct core *core, const struct failure *failure);
    void (*noticed)(struct sink *sink, const struct core *core, const struct notice *notice);
    void (*firing)(struct sink *sink, const struct core *core, const struct scheduled *scheduled);
    /* A policy in Lua has called `print`. */
    void (*printed)(struct sink *sink, struct text line);
    void (*joined)(struct sink *sink, const struct core *core, connection_id connection);
    void (*leaving)(struct sink *sink, const struct core *core, connection_id connection,
                    enum departure departure);
    void (*pool_changing)(struct sink *sink, const struct core *core,
                          const struct pool_change *change);
    void (*clock_moving)(struct sink *sink, const struct core *core, micros to);
};

#endif

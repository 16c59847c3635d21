/* What the core tells its listener. The log, WHY, PLOT and the rest are all sinks. */
#ifndef LBSH_CORE_EVENTS_H
#define LBSH_CORE_EVENTS_H

#include "base/micros.h"
#include "base/text.h"
#include "core/orders.h"

struct core;

/* Who a connection is. One without an id is called request:N, after its serial number. */
struct identity {
    uint64_t serial;
    struct text id; /* each of these is empty where there is none */
    struct text user;
    struct text object;
    bool generated; /* by TRAFFIC or REPLAY, so it is not logged */
};

/* Why a connection needs a server. */
enum cause {
    CAUSE_ARRIVAL,
    CAUSE_SHUTDOWN,
    CAUSE_DOWN,
    CAUSE_AGE,
    CAUSE_REPEAT, /* no new decision: duplicate-id=repeat logs the old one again */
};

/* The rule that decided. */
enum rule {
    RULE_PIN,
    RULE_PIN_FULL,
    RULE_NO_ROOM,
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
    server_id from;   /* the server it was evicted from, or NO_SERVER */
    server_id server; /* NO_SERVER: rejected, or lost if it was evicted */
    struct reason reason;
};

enum departure {
    DEPARTURE_DISCONNECTED,
    DEPARTURE_FINISHED,
    DEPARTURE_EVICTED,
};

/* Each hook may be NULL, and must not change the state. All but `joined` are called before the
 * state changes. */
struct sink {
    void (*decided)(struct sink *sink, const struct core *core, const struct decision *decision);
    void (*joined)(struct sink *sink, const struct core *core, connection_id connection);
    void (*leaving)(struct sink *sink, const struct core *core, connection_id connection,
                    enum departure departure);
    void (*pool_changing)(struct sink *sink, const struct core *core,
                          const struct pool_change *change);
    void (*clock_moving)(struct sink *sink, const struct core *core, micros to);
};

#endif

/* Reading the core. Nothing outside it knows its lists and arrays: these give facts by value.
 * A text is valid until the next op. */
#ifndef LBSH_CORE_INSPECT_H
#define LBSH_CORE_INSPECT_H

#include "base/buffer.h"
#include "core/events.h"
#include "core/policy/policy.h"
#include "core/proxy/proxy.h"
#include "core/state/classes.h"
#include "core/state/levels.h"
#include "core/state/recovery.h"
#include "core/state/scaling.h"
#include "core/state/tally.h"

const struct settings *core_settings(const struct core *core);
const struct proxy_terms *core_terms(const struct core *core);
const struct scaling *core_scaling(const struct core *core);
const struct classes *core_classes(const struct core *core);
const struct tally *core_tally(const struct core *core);
micros core_now(const struct core *core);

/* Whether anything has had a duration, or could wait, or the clock has been moved. */
bool core_uses_time(const struct core *core);

/* Whether there has been a queue, a fault, a time-out or anything else beyond the plain core. */
bool core_uses_path(const struct core *core);

/* Where the op, or the scheduled change, that is running was typed. */
struct origin core_origin(const struct core *core);
bool core_is_on_schedule(const struct core *core);

/* The counts that STATS clear leaves alone. */
struct census {
    uint32_t servers;
    uint32_t ready; /* neither down nor draining */
    uint32_t booting;
    double fit_error; /* the largest of the logs that have been fed; NAN if none was fitted */
    bool had_autoscaler;
    bool had_priorities;
    uint32_t named; /* servers that were given a name */
    uint64_t total_weight;
    bool had_capacities; /* some server has been given a limit of its own, or of workers */
    bool had_own_workers;
    bool had_demand;      /* other than 1 */
    uint32_t active;      /* connections that are on a server */
    uint32_t away;        /* those that wait to reconnect */
    uint32_t queued;      /* at the balancers */
    uint32_t backing_off; /* before a retry */
    uint32_t abandoned;   /* the part of `active` that nobody waits for */
    uint32_t open;        /* requests that have not ended */
    uint32_t backlog;     /* the tries of those that wait, wherever they do */
    uint32_t kept;        /* pins that only keepalive holds */
    uint32_t balancers;   /* that there have been */
    uint32_t backups;
    uint32_t sources;         /* scheduled traffic that is under way */
    uint64_t arrivals_so_far; /* of a source that is suspended */
    uint64_t stalls;       /* closed loops that ended early, as all their clients waited in vain */
    uint64_t probes;       /* by the policy; the only one that STATS clear does reset */
    uint32_t pinned;       /* those that hold a pin */
    uint64_t requests;     /* the next serial number */
    uint64_t last_decided; /* the serial number of the last decision, if there are requests */
    uint32_t scheduled;    /* changes that have not fired */
    uint64_t servers_to_come; /* by those */
    uint64_t skipped;         /* scheduled changes that the pool could not take */
    uint64_t changes;         /* to the pool */
    uint64_t lasting_changes; /* temporary SHUTDOWNs aside */
};

struct census core_census(const struct core *core);

/* Servers: what is true. */

uint32_t core_servers(const struct core *core);
uint32_t core_ready(const struct core *core); /* as in the census */

struct server_facts {
    enum server_state state;
    uint32_t capacity;
    bool own_capacity; /* if not, it follows the capacity setting */
    uint32_t weight;
    double speed;
    uint32_t workers;
    bool own_workers;      /* likewise */
    uint32_t most_workers; /* if `workers` was given as uncertain; or 0 */
    bool backup;
    micros ready_at; /* if it boots; or 0 */
    double warmth;   /* the share of its speed that a cold start leaves it */
    bool unchecked;
    bool named;
    uint32_t load;
    uint32_t waiting;   /* the part of its load that has no worker */
    uint32_t abandoned; /* the part that nobody waits for */
    uint32_t abandoned_working;
    uint32_t peak_load; /* these four since the counts were cleared */
    uint64_t placed;
    uint64_t tries; /* those, and the ones that it refused */
    uint64_t failed;
    struct fault fault;
    micros fault_since;
};

struct server_facts core_server(const struct core *core, server_id server);

/* What would make a new server into this one. Its name is valid until the pool changes. */
struct server_attributes core_server_attributes(const struct core *core, server_id server);

/* Summed over the time since the counts were cleared; needs time. */
struct server_times {
    double busy;   /* the share of its slots in use */
    double worked; /* its workers at work */
    double wasted; /* the part of that which went on abandoned tries */
    double billed; /* while it booted, was up, or worked as it drained */
};

struct server_times core_server_times(const struct core *core, server_id server);

struct recovery_facts core_recovery(const struct core *core);

/* The number that users know a server by. */
uint32_t core_number(const struct core *core, server_id server);

/* A default name is written to `spare`. */
struct text core_server_name(const struct core *core, server_id server, struct default_name *spare);

/* The server of that name, or NO_SERVER. */
server_id core_server_named(const struct core *core, struct text name);

/* The server that a log calls so: by its logged-as=, or else by its name. Or NO_SERVER. */
server_id core_server_logged_as(const struct core *core, struct text name);

/* The error for a server that does not exist, `typed` as the user gave it. Returns false. */
bool core_no_such_server(const struct core *core, struct text typed, struct error *error);

/* Balancers: what is believed. */

struct belief_facts {
    uint32_t count; /* of the balancer's own connections there */
    uint32_t load;  /* as the policy sees it, which may be stale */
    uint32_t capacity;
    double weight;
    const char *obstacle; /* why it gets no new object: "down", "full" and so on; or NULL */
    bool down;            /* by its checks */
    uint32_t against;     /* checks in a row that say otherwise */
    micros ejected_until; /* or 0 */
    uint32_t failures;    /* in a row, towards ejection */
    double warmth;        /* the share that slow start allows */
    micros check_phase;   /* the start of one of its checks */
};

struct belief_facts core_belief(const struct core *core, balancer_id balancer, server_id server);

struct balancer_facts {
    uint32_t in_service; /* servers */
    uint32_t with_room;
    uint32_t queued;
    uint32_t outside; /* those of the queued that it has not let in */
    bool panics;
};

struct balancer_facts core_balancer(const struct core *core, balancer_id balancer);

/* Needs core_prepare_policy, and a policy that keeps the levels. */
const struct levels *core_levels(const struct core *core, balancer_id balancer);

/* For a sink that is told of a decision by the policy: its reason as a clause, and the policy's
 * own figure for a server, where it has one. */
void core_describe_choice(const struct core *core, const struct decision *decision,
                          struct buffer *out);
bool core_choice_figure(const struct core *core, const struct decision *decision, server_id server,
                        int64_t *value);

/* Connections. */

struct connection_facts {
    struct identity who;
    object_id object; /* or NO_OBJECT */
    enum connection_state state;
    server_id server; /* while away, the one it left */
    enum cause cause; /* for which it last needed a server */
    balancer_id balancer;
    class_id class;
    int32_t priority;
    bool abandoned; /* then it has no names any more */
    bool endless;   /* it has no duration */
    micros arrived;
    uint64_t ticket; /* while it is queued: the lower, the longer */
    micros end;      /* of its work; FOREVER if that never ends or has not started */
};

struct connection_facts core_connection(const struct core *core, connection_id connection);

struct key core_key(const struct core *core, struct text name);

/* Each returns NO_CONNECTION where there is none. */
connection_id core_find(const struct core *core, struct text id);
connection_id core_next_to_end(const struct core *core);

/* A server's connections, in order of arrival there. */
connection_id core_first_on(const struct core *core, server_id server);
connection_id core_next_on(const struct core *core, connection_id connection);

/* The first record from `from` on that holds a request; they are in no order. */
connection_id core_live_from(const struct core *core, connection_id from);

/* The same for every try: hedges and abandoned ones too. */
connection_id core_try_from(const struct core *core, connection_id from);

/* The first object from `*from` on that has a connection; moves `from` past it. */
bool core_next_object(const struct core *core, object_id *from, struct text *name);

/* The schedule. */

/* When something is next due, or FOREVER. */
micros core_next_due(const struct core *core);

/* Up to `most` of what is scheduled, earliest first, as a list to be freed; or NULL. */
struct scheduled *core_list_scheduled(const struct core *core, uint32_t most);

/* Cost, in the steps of base/effort.h. */

/* Of all ops so far, and of a copy. */
uint64_t core_steps(const struct core *core);
uint64_t core_copy_steps(const struct core *core);

/* Of one choice by the policy. */
uint64_t core_choice_steps(const struct core *core);

/* Whether more than a few hundred events may be due by then. */
bool core_has_much_due(const struct core *core, micros until);

#endif

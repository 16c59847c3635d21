/* What the whole request path needs beyond the plain core: queues, faults, several balancers, kept
 * pins, time-outs and retries. It is made when the first of them is used, so that a scenario
 * without them touches none of it. This is storage only.
 *
 * Each try has a connection's record. A request lives in the record of its present try, and moves
 * to another when it leaves that one behind on a server, or when only its hedge is left. */
#ifndef LBSH_CORE_STATE_PATH_H
#define LBSH_CORE_STATE_PATH_H

#include "base/pairing.h"
#include "core/orders.h"
#include "core/state/buckets.h"
#include "core/state/classes.h"
#include "core/state/recovery.h"
#include "core/state/warmth.h"

#define NO_VISIT UINT32_MAX
#define NO_LAW UINT32_MAX
#define NO_SOURCE UINT32_MAX
#define AT_DOOR (NO_SERVER - 1) /* in place of a server whose lane it is */

/* What stays the same from one try to the next. */
struct request_record {
    micros duration;
    uint32_t law;    /* of which that was drawn, or NO_LAW */
    uint32_t visits; /* the list of the servers that it has tried */
    uint32_t source; /* in a closed loop, with its client there; or NO_SOURCE */
    uint32_t client;
    server_id last_tried; /* or NO_SERVER */
    struct request_kind kind;
    uint16_t retries;
    bool hedged;
    bool placed;
    bool queued;
};

enum try_role {
    TRY_REGULAR,
    TRY_HEDGE,     /* no pin decides for it, and it makes none */
    TRY_ABANDONED, /* its server works on it, and nobody else knows of it */
    TRY_CHECK,     /* a health check that waits for a worker; it is no part of the load */
};

/* How a try is in its balancer's count of a server's load. */
enum slot {
    SLOT_USUAL,    /* while it is on that server */
    SLOT_KEPT,     /* it waits to try the last server again, and is counted there meanwhile */
    SLOT_GIVEN_UP, /* it keeps to the last server, and is not counted even while it is there */
};

struct try_record {
    struct request_record request; /* while it leads */
    connection_id partner;         /* the request's other try, or NO_CONNECTION */
    uint16_t earlier_tries;
    uint16_t armed; /* a DUE_BIT for each of its time-outs and its hedge timer */
    uint16_t balancer;
    int16_t priority;
    uint8_t class;
    uint16_t status;    /* of the error that it waits for */
    uint8_t role;       /* enum try_role */
    uint8_t slot;       /* enum slot */
    bool is_foreign;    /* another pool's request: TRY_ABANDONED, but no waste */
    bool is_connecting; /* to a server that is unreachable */
    bool is_answered;   /* its answer is known to have begun; see silence.h */
    bool leads;         /* it holds the request, with its names */
};

/* A try's place in its balancer's queue; queue.c explains it. */
struct place_in_queue {
    micros since;
    connection_id ahead;
    connection_id behind;
    connection_id next_leader;
    server_id wanted; /* by a policy that takes no other, or NO_SERVER */
    server_id lane;
    bool is_pinned; /* to that server, or else it only wants it */
    bool is_leader;
    bool is_alone; /* it does not wait with the others of its object */
};

struct server_lanes {
    connection_id pinned;
    connection_id wanting;
    uint32_t slots_kept; /* the tries that have these kinds of slot there */
    uint32_t slots_given_up;
};

struct lane_id {
    balancer_id balancer;
    server_id server; /* NO_SERVER: the lane of those that may go anywhere */
};

struct visit {
    server_id server;
    uint32_t next;
};

/* More of what is true of a server. */
struct condition {
    struct fault fault;
    micros fault_since;
    struct cold_start cold;

    /* Under sharing; see sharing.h. */
    double progress;
    connection_id marks;
    connection_id timed;

    bool checks_awake; /* no balancer's checks of it are at rest */
    uint32_t abandoned;
    uint32_t abandoned_working;
    object_id first_kept; /* the pins to it that are only kept alive */
    double wasted;        /* these three since the counts were cleared */
    uint64_t refused;
    uint64_t failed;
};

struct object_detail {
    micros pin_ends; /* at its max-age; or FOREVER */
    object_id previous_kept;
    object_id next_kept;
    connection_id first_leader; /* of its waiters */
    bool kept;
};

struct request_path {
    struct try_record *tries; /* these four lie beside the connections' records */
    struct place_in_queue *places;
    struct pairing_node *nodes; /* in a lane while it is queued, or among the marks of sharing */
    struct pairing_node *last_nodes; /* with priorities: in its balancer's queue, last first */
    struct condition *conditions;    /* beside the servers */
    struct object_detail *objects;
    size_t object_capacity;

    struct visit *visits;
    size_t visit_count;
    size_t visit_capacity;
    uint32_t first_free_visit;

    struct distribution *laws;
    size_t law_count;
    size_t law_capacity;

    struct lane_id *woken; /* those whose first waiter may now find room; empty between events */
    size_t woken_count;
    size_t woken_capacity;

    uint64_t tickets; /* given out to waiters */
    uint64_t marks_made;
    server_id next_host; /* for a foreign request whose own server is not there */
    uint32_t queued;     /* at all balancers */
    uint32_t hedges;     /* requests that have two tries */
    uint32_t abandoned;
    uint32_t checks;
    bool has_priorities;
    struct recovery recovery;
    struct classes classes;
    struct buckets buckets;
};

/* How many of each thing there are, and how many there is room for. */
struct path_extent {
    uint32_t connections;
    uint32_t connection_room;
    uint32_t servers;
    uint32_t server_room;
};

/* Sets `copy` even if it fails, so that it can be freed. */
bool path_copy(struct request_path **copy, const struct request_path *path,
               struct path_extent extent);
void path_free(struct request_path *path);

/* Makes room for as many of each as `extent` has room for. */
bool path_reserve(struct request_path *path, struct path_extent extent);
bool path_reserve_objects(struct request_path *path, size_t count);

/* Lists of visits, with each server once. Adding fails only for lack of memory. */
bool path_add_visit(struct request_path *path, uint32_t *visits, server_id server);
void path_drop_visits(struct request_path *path, uint32_t *visits);

/* Keeps a law for as long as the scenario lasts. */
bool path_keep_law(struct request_path *path, const struct distribution *law, uint32_t *index);

static inline struct condition path_good_condition(void)
{
    return (struct condition){
        .marks = NO_CONNECTION, .timed = NO_CONNECTION, .first_kept = NO_OBJECT};
}

/* From a constant: a record built on the stack would stall the processor as it is copied. */
static inline void path_begin_request(struct try_record *this_try, balancer_id balancer,
                                      micros duration)
{
    static const struct try_record first = {.request = {.law = NO_LAW,
                                                        .visits = NO_VISIT,
                                                        .source = NO_SOURCE,
                                                        .last_tried = NO_SERVER},
                                            .partner = NO_CONNECTION,
                                            .leads = true};
    *this_try = first;
    this_try->request.duration = duration;
    this_try->balancer = (uint16_t)balancer;
}

#endif

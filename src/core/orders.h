/* What the core can be told: the arguments of its ops. None owns what it points to. */
#ifndef LBSH_CORE_ORDERS_H
#define LBSH_CORE_ORDERS_H

#include "base/distribution.h"
#include "core/ids.h"
#include "core/key.h"
#include "core/settings/settings.h"

#include <math.h>

/* Where something was typed. The shell keeps the files' names; file 0 is the prompt. */
struct origin {
    uint32_t file;
    uint32_t line;
};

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

struct server_range {
    server_id first;
    uint32_t count;
};

struct arrival {
    struct key id; /* empty for a timed request */
    struct text user;
    struct key object;
    micros duration;        /* or FOREVER */
    struct text class_name; /* empty for none; at most MAX_CLASS_BYTES */
    int32_t priority;
    bool generated;
};

/* What a real program can tell of a request. Zeroed, it can be repeated, and is answered in one
 * piece unless the pool is one of streams. */
struct request_kind {
    float streamed;  /* the share of its work that follows the first byte of its answer */
    uint16_t status; /* if not 0, its work ends in this error on any server */
    uint8_t stream;  /* enum open_switch */
    bool is_post;    /* or of another method that cannot be repeated */
};

enum fault_kind { FAULT_OFF, FAULT_CRASH, FAULT_HANG, FAULT_STOP, FAULT_SLOW, FAULT_ERRORS };

static inline bool fault_refuses(enum fault_kind kind)
{
    return kind == FAULT_CRASH || kind == FAULT_STOP;
}

enum { USUAL_STATUS = 500 };

/* What is wrong with a server. Zeroed, nothing is. */
struct fault {
    enum fault_kind kind;
    http_status status; /* of its errors; 0 for USUAL_STATUS */
    bool unreachable;   /* of a hang: it does not even accept connections */
    double degree;      /* how many times as slow; or the share of errors */
    micros after;       /* an error takes this long */
    micros span;        /* or FOREVER */
    micros least_span;  /* if not 0, the span is uncertain, and may be as short as this */
    bool passes_checks;
    bool is_logged; /* FIT found it in a log */
};

enum pool_action {
    POOL_SHUTDOWN,
    POOL_DOWN,
    POOL_UP,
    POOL_DRAIN,
    POOL_ADD,
    POOL_SERVER,
    POOL_FAULT
};

/* What a server can be given. Whatever is zero or empty is not given: a server then keeps what it
 * has, and a new one is plain and follows the settings. */
struct server_attributes {
    bool has_capacity; /* as 0 is a capacity too */
    bool has_backup;
    bool backup;
    uint32_t capacity;
    uint32_t weight;
    uint32_t workers;
    uint32_t most_workers; /* if given, `workers` is uncertain, and may be as many as this */
    enum open_switch checked;
    double speed;
    struct text name;
    struct text logged_as; /* of one server, and never scheduled: what a log calls it */
};

static inline bool attributes_equal(const struct server_attributes *a,
                                    const struct server_attributes *b)
{
    return a->has_capacity == b->has_capacity && (!a->has_capacity || a->capacity == b->capacity) &&
           a->has_backup == b->has_backup && a->backup == b->backup && a->weight == b->weight &&
           a->workers == b->workers && a->most_workers == b->most_workers &&
           a->checked == b->checked && a->speed == b->speed && a->name.length == b->name.length &&
           (b->name.length == 0 || text_equal(a->name, b->name)) &&
           a->logged_as.length == b->logged_as.length &&
           (b->logged_as.length == 0 || text_equal(a->logged_as, b->logged_as));
}

static inline bool attributes_any(const struct server_attributes *attributes)
{
    return !attributes_equal(attributes, &(struct server_attributes){0});
}

struct pool_change {
    enum pool_action action;
    server_id first; /* not for ADD */
    uint32_t count;
    bool is_automatic; /* the autoscaler makes it, and has said why */
    micros boot;       /* for the autoscaler's ADD and UP: the server is down for so long first */
    struct server_attributes attributes; /* for ADD and SERVER */
    struct fault fault;                  /* for FAULT */
};

/* Whether a change outlasts its command, as far as the balancers are told. */
static inline bool pool_change_lasts(const struct pool_change *change,
                                     const struct settings *settings)
{
    return change->action == POOL_SHUTDOWN ? settings->shutdown == SHUTDOWN_PERMANENT
                                           : change->action != POOL_FAULT;
}

struct rollout {
    struct moment at;
    micros down;
    micros every;
    micros drain;
    micros boot; /* for which a server refuses once it is up again */
    uint32_t batch;
    uint32_t surge; /* spare servers, for as long as it takes */
};

/* Zeroed, it is off. */
struct autoscale {
    double target; /* the busy share to keep to */
    uint32_t least;
    uint32_t most;
    micros every;
    micros boot;
    micros hold;
};

enum { TRAFFIC_MAX_OBJECTS = 10000000 };

struct rate_step {
    micros end; /* since the first step began; later than the end of the one before */
    double rate;
};

/* Arrivals a second, as they change with time. */
struct rate_table {
    struct rate_step *steps;
    size_t count; /* at least 1 */
    double mean;  /* above 0 */
};

static inline micros rate_table_span(const struct rate_table *table)
{
    return table->steps[table->count - 1].end;
}

/* A recipe for requests. */
struct traffic {
    uint64_t count; /* or 0, and then `span` */
    micros span;
    double rate; /* Poisson arrivals a second; or 0, and then `gap` */
    struct distribution gap;
    struct distribution duration;
    uint32_t objects; /* 0 for requests without one */
    double skew;
    double imposed_rate; /* scales the gaps, unless it is 0 */
    bool ramps;          /* the rate moves evenly to `final_rate` over `span`; either may be 0 */
    double final_rate;
    const struct rate_table *rates; /* in place of `rate` and `gap`; it outlives the core's use */
    uint32_t clients; /* if not 0, a closed loop, in which `gap` is the time that they think */
    enum open_switch stream;
    double posts; /* their share */
    int32_t priority;
    struct short_name class_name;
};

/* Over the whole of its table, which it has. */
static inline double traffic_table_rate(const struct traffic *traffic)
{
    return traffic->imposed_rate > 0 ? traffic->imposed_rate : traffic->rates->mean;
}

/* The mean number of arrivals a second; infinite if they all come at once, and NAN if there is no
 * one rate. */
static inline double traffic_rate(const struct traffic *traffic)
{
    if (traffic->ramps || traffic->rates || traffic->clients > 0)
        return NAN;
    const double own =
        traffic->rate > 0 ? traffic->rate : (double)SECOND / distribution_mean(&traffic->gap);
    return traffic->imposed_rate > 0 && isfinite(own) ? traffic->imposed_rate : own;
}

enum order_kind { ORDER_POOL, ORDER_SET, ORDER_TRAFFIC, ORDER_AUTOSCALE };

/* Anything that can be scheduled. */
struct order {
    enum order_kind kind;
    union {
        struct pool_change change;
        const struct setting_change *set;
        const struct traffic *traffic;
        struct autoscale autoscale;
    };
};

/* An order that waits for its time. */
struct scheduled {
    micros due;
    struct origin origin;
    struct order order;
};

struct recorded_request {
    micros offset; /* from the start of the feed */
    micros duration;
    struct text object;     /* empty for none */
    struct text class_name; /* likewise */
    int32_t priority;
    struct request_kind kind;
    /* If not empty, it is another pool's. It only takes a worker, on the server that the log calls
     * so. */
    struct text foreign_server;
};

/* Requests that are known beforehand, in order of time. */
struct feed {
    uint64_t count;   /* at least 1 */
    double fit_error; /* of the pool that was fitted to them; NAN if none was */
    void (*read)(const struct feed *feed, uint64_t index, struct recorded_request *request);
};

#endif

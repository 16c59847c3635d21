/* An entry is one thing that happened to a scenario, as the journal keeps it and as the
 * simulation runs it. It owns nothing that it points to. */
#ifndef LBSH_SCENARIO_ENTRY_H
#define LBSH_SCENARIO_ENTRY_H

#include "core/core.h"
#include "scenario/held_trace.h"

enum entry_kind {
    ENTRY_CONNECT,
    ENTRY_DISCONNECT,
    ENTRY_REQUEST,
    ENTRY_POOL,
    ENTRY_WAIT,

    ENTRY_ROLLOUT,
    ENTRY_AUTOSCALE,
    ENTRY_SET,

    ENTRY_TRAFFIC,
    ENTRY_TRACE,
    ENTRY_CLEAR,
    ENTRY_START, /* a new scenario */
    ENTRY_MARK,  /* changes nothing: names a step for UNDO */
};

/* The user's own settings, which the next scenario starts with. */
struct preferences {
    struct settings settings;
    bool borrowed;    /* the scenario is a problem whose form implies other rules */
    bool rules_named; /* by --rules or RULES */
    uint64_t import;  /* names the last IMPORT that led here, or is 0 */
};

struct start {
    struct settings settings;
    struct preferences own;
    struct pool_plan plan;
};

/* The lines of an OPEN file that a step ran. */
struct stepped {
    uint32_t opening; /* counts OPENs; 0 for a step that ran no such lines */
    uint64_t from_line;
    uint64_t to_line;
};

struct mark {
    struct text label;
    struct stepped stepped;
};

/* What a SET changes: the present scenario, the preferences that the next starts with, or both. */
enum scope { SCOPE_BOTH, SCOPE_NEXT, SCOPE_SCENARIO };

/* As `opens`: the entry belongs to the same command as the one before it. */
enum { ENTRY_CONTINUES = UINT8_MAX };

struct entry {
    enum entry_kind kind;
    uint8_t opens; /* how deep in scripts the command was given that this entry is the first of */
    bool is_scheduled; /* for `at`; only the kinds that entry_order takes can be */
    struct origin origin;
    struct moment at;
    union {
        struct arrival connect;
        struct key disconnect;
        struct {
            micros arrival;
            micros duration;
        } request;
        struct pool_change change;
        micros wait;
        struct rollout rollout;
        struct autoscale autoscale;
        struct {
            const struct setting_change *set;
            enum scope scope; /* unless it is scheduled: then it is the scenario */
            bool auto_rules;  /* the rules that it picks do not count as named */
        };
        struct traffic traffic;
        struct {
            struct held_trace *held;
            double faster;
            enum open_switch stream;
            uint64_t count; /* of its first requests; 0 for all */
        } trace;
        const struct start *start;
        const struct mark *mark;
    };
};

/* Whether it is of this kind, and takes effect in the scenario as soon as it is run. */
static inline bool entry_acts_now(const struct entry *entry, enum entry_kind kind)
{
    return entry->kind == kind && !entry->is_scheduled &&
           (kind != ENTRY_SET || entry->scope != SCOPE_NEXT);
}

/* A change to the pool, a SET, traffic or an autoscaler, as the core schedules it. It points into
 * the entry. */
static inline struct order entry_order(const struct entry *entry)
{
    if (entry->kind == ENTRY_SET)
        return (struct order){.kind = ORDER_SET, .set = entry->set};
    if (entry->kind == ENTRY_TRAFFIC)
        return (struct order){.kind = ORDER_TRAFFIC, .traffic = &entry->traffic};
    if (entry->kind == ENTRY_AUTOSCALE)
        return (struct order){.kind = ORDER_AUTOSCALE, .autoscale = entry->autoscale};
    return (struct order){.kind = ORDER_POOL, .change = entry->change};
}

/* Traffic or a log, which runs at once and may be suspended on its way. */
static inline bool entry_is_stream(const struct entry *entry)
{
    return entry_acts_now(entry, ENTRY_TRAFFIC) || entry->kind == ENTRY_TRACE;
}

static inline bool entry_brings_requests(const struct entry *entry)
{
    return entry->kind == ENTRY_CONNECT || entry->kind == ENTRY_REQUEST ||
           entry->kind == ENTRY_TRAFFIC || entry->kind == ENTRY_TRACE;
}

/* Whether it counts as a step of a scenario whose clock stands still. */
static inline bool entry_is_step(const struct entry *entry)
{
    return entry->kind == ENTRY_CONNECT || entry->kind == ENTRY_DISCONNECT ||
           entry->kind == ENTRY_REQUEST || entry_is_stream(entry) ||
           (entry_acts_now(entry, ENTRY_POOL) && entry->change.action <= POOL_DOWN);
}

/* The clock after an entry, in seconds, as far as that can be told without running it. */
static inline double entry_rough_end(const struct entry *entry, double clock)
{
    if (entry->kind == ENTRY_WAIT)
        return clock + micros_to_seconds(entry->wait);
    if (entry->kind == ENTRY_REQUEST)
        return micros_to_seconds(entry->request.arrival);
    if (entry->kind == ENTRY_TRACE) {
        const struct trace *trace = &entry->trace.held->trace;
        return clock +
               micros_to_seconds(trace->requests[trace->count - 1].start) / entry->trace.faster;
    }
    if (!entry_acts_now(entry, ENTRY_TRAFFIC))
        return clock;
    const double rate = traffic_rate(&entry->traffic);
    return clock + micros_to_seconds(entry->traffic.span) +
           (rate > 0 ? (double)entry->traffic.count / rate : 0);
}

/* When it takes effect, in seconds, if it is run at `clock`. */
static inline double entry_rough_start(const struct entry *entry, double clock)
{
    if (!entry->is_scheduled)
        return clock;
    return micros_to_seconds(entry->at.time) + (entry->at.from_now ? clock : 0);
}

#endif

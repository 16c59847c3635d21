/* A policy chooses a server for a connection that no pin decides. Each is one file that defines
 * one record, and one line in the list in policy.c. What its hooks work with is in choice.h. */
#ifndef LBSH_CORE_POLICY_POLICY_H
#define LBSH_CORE_POLICY_POLICY_H

#include "base/buffer.h"
#include "core/events.h"
#include "core/settings/settings.h"

struct choice;

/* What has changed about a server. */
enum news {
    NEWS_OF_ROOM,    /* perhaps whether it has any */
    NEWS_OF_LOAD,    /* as the policy sees it, and perhaps its room */
    NEWS_OF_SERVICE, /* it has come into service or left it */
    NEWS_OF_WEIGHT,
    NEWS_OF_SET_UP, /* its weight, or whether it is a backup, before the first request */
};

/* How a policy shares out requests among like servers, as far as theory and sizing care. */
enum spread {
    SPREAD_BY_LOAD,
    SPREAD_IN_TURN,
    SPREAD_AT_RANDOM,
    SPREAD_BY_DRAWS, /* by load among `choices` drawn, which is at random if there is one */
    SPREAD_BY_KEY,
    SPREAD_NONE, /* it fills one server before the next */
};

struct ring_point {
    uint32_t hash;
    server_id server;
};

/* The places from some start up to `last` belong to one server, or to NO_SERVER. */
struct ring_arc {
    server_id server;
    uint32_t last;
};

/* How a policy whose index is a ring of points shares out the places on it, as `owner` does. */
struct ring_geometry {
    uint32_t (*place)(struct text key);
    struct ring_arc (*arc_from)(const struct choice *choice, uint32_t place);
};

struct policy {
    const char *name;
    const char *summary;
    const char *details; /* what the manual adds to that, or NULL */
    const char *good_for;
    const char *fails;

    /* Traits. Nothing else infers anything from a policy's name or hooks. */
    enum spread spread;
    bool weighted;
    bool reads_loads;
    bool keeps_levels;
    bool scans;         /* a choice looks at every server */
    bool declines;      /* it may reject while another server has room */
    bool insists;       /* on `owner`'s server: with a queue, a try waits for that one */
    bool ignores_tried; /* a retry goes where the first try went */
    bool is_copy;       /* it is only of interest beside the real program that it copies */
    /* `pick` is called while any server is in service, and may return a full one. */
    bool ignores_room;
    /* It has a ring or a table, which is slow to build, limits the pool and keeps full weights. */
    bool has_table;
    /* Which of the settings for policies it reads. With seed, it draws random numbers. */
    struct setting_set reads;

    /* Of one written in Lua, of which nothing is known but what its traits allow; else empty. */
    struct text script;

    /* Memory of its own, at first zeroed, which the core grows and copies; so no pointers. */
    size_t own_bytes;
    size_t bytes_per_server; /* after those, as a flexible array member lies */

    /* At least one server has room. Returns one that has, NO_SERVER to reject, or choice_fail(). */
    server_id (*pick)(const struct choice *choice, const struct identity *who,
                      struct reason *reason);

    /* The hooks below are optional. */

    /* Called in place of `pick` when servers are in service but none has room. */
    void (*pick_in_vain)(const struct choice *choice);

    /* Puts a RULE_POLICY reason into words, as a clause without a full stop, just after `pick`. */
    void (*describe)(const struct choice *choice, const struct decision *decision,
                     struct buffer *out);

    /* One more column for WHY's table; false where a server has no such figure. */
    const char *figure_name;
    bool (*figure)(const struct choice *choice, const struct decision *decision, server_id server,
                   int64_t *value);

    /* Builds the index, with room for view->allocated servers and for loads up to `highest`. False
     * means a lack of memory, unless the effort has failed. It starts from none, unless it has set
     * `covered`. */
    bool (*rebuild)(const struct choice *choice, uint32_t highest);
    bool (*reserve)(const struct choice *choice, uint32_t highest);

    /* Also called while the index is not ready. A table is built again after a new server, name or
     * weight in any case. */
    void (*server_changed)(const struct choice *choice, server_id server, enum news news);

    /* A try that went to `server` has ended there or been taken off, `time` after it was sent. */
    void (*finished)(const struct choice *choice, server_id server, micros time, bool succeeded);

    /* Refuses a pool that is too large for the policy, before there is one. */
    bool (*check)(const struct settings *settings, uint64_t total_weight, struct error *error);

    /* For KEYS: where a key belongs, loads and capacities aside; or NO_SERVER. It may fail. */
    server_id (*owner)(const struct choice *choice, struct text key);

    /* For PLOT ring. */
    const struct ring_geometry *ring;
};

/* Ends with NULL. */
extern const struct policy *const policies[];

/* Whoever may read files lends this to the parsers of settings. */
struct policy_loader {
    bool (*load)(struct policy_loader *loader, struct text file, const struct policy **policy,
                 struct error *error);
};

static inline bool policy_is_file(struct text name)
{
    return text_ends_with(name, ".lua");
}

const struct policy *policy_find(struct text name);

/* The policy that people mean by another name, such as least-connections; or NULL. */
const struct policy *policy_known_as(struct text name);

/* Whether lists of policies to choose from include it. It can be set in any case. */
bool policy_is_offered(const struct policy *policy, const struct settings *settings);
bool policy_parse(struct text name, const struct policy **policy, struct error *error);
bool policy_check(const struct settings *settings, uint64_t total_weight, struct error *error);

/* The spread under these settings, which is never SPREAD_BY_DRAWS. */
enum spread policy_spread(const struct settings *settings);

#endif

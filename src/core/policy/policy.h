/* A policy chooses a server for a connection that no pin decides. Each is one file that defines
 * one record, and one line in the list in policy.c. */
#ifndef LBSH_CORE_POLICY_POLICY_H
#define LBSH_CORE_POLICY_POLICY_H

#include "base/buffer.h"
#include "base/random.h"
#include "core/events.h"
#include "core/levels.h"
#include "core/pool.h"
#include "core/settings.h"

/* What policies remember. It starts afresh when the policy changes, but for the random stream. */
struct policy_state {
    struct random random;
    server_id last; /* the server chosen last, for the policy that keeps it; or NO_SERVER */
    int64_t *marks; /* by server, from 0, if the policy uses_marks: a credit, a place in line */
    uint32_t mark_count;
    int64_t last_mark;

    /* What `rebuild` derives from the pool and the marks: the levels, or one block without
     * pointers whose type only the policy's file knows. Valid while `ready`. */
    bool ready;
    struct levels levels;
    void *index;
    size_t index_bytes;
};

/* All that a policy may look at. It reads a server's load as `seen`, which may be stale. */
struct choice {
    const struct pool *pool;
    const struct settings *settings;
    struct policy_state *state;
    const struct identity *who; /* NULL in `rebuild` */
};

/* The same, for explaining a decision: as things stand just after `pick`. */
struct verdict {
    const struct pool *pool;
    const struct settings *settings;
    const struct policy_state *state;
    const struct decision *decision;
};

struct policy {
    const char *name;
    const char *summary;
    const char *good_for;
    const char *fails;
    bool weighted;
    bool uses_marks;

    /* At least one server has room. Returns one that has, or NO_SERVER to reject. */
    server_id (*pick)(const struct choice *choice, struct reason *reason);

    /* The hooks below are optional. */

    /* Puts a RULE_POLICY reason into words, as a clause without a full stop. */
    void (*describe)(const struct verdict *verdict, struct buffer *out);

    /* One more column for WHY's table; false where a server has no such figure. */
    const char *figure_name;
    bool (*figure)(const struct verdict *verdict, server_id server, int64_t *value);

    /* Builds the index, with room for pool->allocated servers and for loads up to `highest`. */
    bool (*rebuild)(const struct choice *choice, uint32_t highest);
    bool (*reserve)(struct policy_state *state, uint32_t highest);

    /* A server is new, or its room, weight or seen load may have changed. Also called while the
     * index is not ready. Without this hook, a new server, name or weight causes a rebuild. */
    void (*server_changed)(struct policy_state *state, const struct pool *pool, server_id server,
                           bool load_changed);

    /* Refuses a pool that is too large for the policy. */
    bool (*check)(const struct settings *settings, uint64_t total_weight, struct error *error);

    /* Only a hashing policy: where a key belongs, loads and capacities aside; or NO_SERVER. */
    server_id (*owner)(const struct pool *pool, const struct policy_state *state, struct text key);
};

/* Ends with NULL. */
extern const struct policy *const policies[];

const struct policy *policy_find(struct text name);
bool policy_parse(struct text name, const struct policy **policy, struct error *error);
bool policy_check(const struct settings *settings, uint64_t total_weight, struct error *error);

bool policy_state_reserve_marks(struct policy_state *state, uint32_t servers);
void policy_state_restart(struct policy_state *state);
void policy_state_drop_index(struct policy_state *state);
bool policy_state_copy(struct policy_state *copy, const struct policy_state *state);
void policy_state_free(struct policy_state *state);

/* For the policies' files. */

/* What a connection hashes by: its object, or else its serial number, written to `spare`. */
struct text policy_key(const struct identity *who, struct numeral *spare);

/* Appends "o17 hashes to". */
void verdict_describe_key(const struct verdict *verdict, struct buffer *out);

static inline uint32_t verdict_number(const struct verdict *verdict, server_id server)
{
    return server + verdict->settings->first_server;
}

#endif

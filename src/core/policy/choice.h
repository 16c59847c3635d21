/* The one context of all of a policy's hooks, and what the policies' files share. */
#ifndef LBSH_CORE_POLICY_CHOICE_H
#define LBSH_CORE_POLICY_CHOICE_H

#include "base/effort.h"
#include "core/policy/policy.h"
#include "core/state/levels.h"
#include "core/state/pool.h"
#include "core/state/view.h"

/* What a policy remembers. It starts afresh when the policy changes, but for the random stream. */
struct policy_state {
    struct random random;
    void *memory; /* as its record asks; only the policy's file knows the type */
    size_t memory_bytes;

    /* What `rebuild` derives from the view and that memory: the levels, and one block without
     * pointers whose type only the policy's file knows. Valid while `ready`. */
    bool ready;
    struct levels levels;
    void *index;
    size_t index_bytes;
    uint32_t covered; /* if not 0, an index that is not ready lacks only the servers from here on */
    uint64_t recipe;  /* a hash of all that the covered part was made from */
};

bool policy_state_reserve(struct policy_state *state, const struct policy *policy,
                          uint32_t servers);
void policy_state_restart(struct policy_state *state);
void policy_state_drop_index(struct policy_state *state);
bool policy_state_copy(struct policy_state *copy, const struct policy_state *state);
void policy_state_free(struct policy_state *state);

enum { SERVERS_SCANNED_IN_A_STEP = 16 };

/* What the policies of all balancers share. */
struct policy_commons {
    struct machine *machine;  /* for a policy in Lua; NULL until it runs */
    uint64_t probes;          /* since the counts were cleared */
    struct text said;         /* the reason that it gave last */
    struct sink *const *sink; /* the core's, for its `print` */
    /* Another core's state, whose index may save building one; or NULL. */
    const struct policy_state *lent;
};

struct choice {
    const struct settings *settings;
    const struct view *view;
    const struct pool *pool; /* for names and given weights; its loads are not for policies */
    struct policy_state *state;
    struct effort *effort;
    const micros *now;
    balancer_id balancer;
    struct policy_commons *commons;
};

/* The `server_changed` hook of a policy whose table holds only the servers in service. */
void policy_table_follow(const struct choice *choice, server_id server, enum news news);

/* Stops the command with this message. Returns NO_SERVER. */
server_id choice_fail(const struct choice *choice, const char *message);

static inline uint32_t choice_number(const struct choice *choice, server_id server)
{
    return server + choice->settings->first_server;
}

/* Draws a server with room that is none of the `count` drawn before, of which there is one. `ranks`
 * holds those, and has room for one more. */
server_id choice_draw_another(const struct choice *choice, uint32_t *ranks, uint32_t count);

/* What a connection hashes by: its object, or else its serial number, written to `spare`. */
struct text choice_key(const struct identity *who, struct numeral *spare);

enum { IPV4_BYTES = 4, IPV6_BYTES = 16 };

/* If the key is an IPv4 or IPv6 address, gives its bytes and returns how many; otherwise 0. */
size_t choice_key_address(struct text key, uint8_t bytes[IPV6_BYTES]);

/* Appends "o17 hashes to". */
void choice_describe_key(const struct identity *who, struct buffer *out);

/* Appends "drew 1 (load 4) and 3 (load 2)", of the servers that the reason has noted. */
void choice_describe_draws(const struct choice *choice, const struct decision *decision,
                           struct buffer *out);

#endif

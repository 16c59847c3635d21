#include "core/policy/policy.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/suggest.h"

#include <inttypes.h>

#define EACH_POLICY(X)                                                                             \
    X(least_conn)                                                                                  \
    X(first)                                                                                       \
    X(round_robin)                                                                                 \
    X(random)                                                                                      \
    X(two_choices)                                                                                 \
    X(modulo)                                                                                      \
    X(ring)                                                                                        \
    X(bounded_ring)                                                                                \
    X(nginx_round_robin)                                                                           \
    X(nginx_least_conn)                                                                            \
    X(haproxy_leastconn)

#define DECLARE(name) extern const struct policy name##_policy;
#define ADDRESS(name) &name##_policy,

EACH_POLICY(DECLARE)

const struct policy *const policies[] = {EACH_POLICY(ADDRESS) NULL};

const struct policy *policy_find(struct text name)
{
    const struct policy *const *policy = policies;
    while (*policy && !text_is(name, (*policy)->name))
        policy++;
    return *policy;
}

bool policy_parse(struct text name, const struct policy **policy, struct error *error)
{
    const char *names[COUNT_OF(policies)] = {NULL};
    for (size_t i = 0; policies[i]; i++)
        names[i] = policies[i]->name;
    size_t index = 0;
    if (!keyword_parse(name, "policy", names, &index, error))
        return false;
    *policy = policies[index];
    return true;
}

bool policy_check(const struct settings *settings, uint64_t total_weight, struct error *error)
{
    return !settings->policy->check || settings->policy->check(settings, total_weight, error);
}

bool policy_state_reserve_marks(struct policy_state *state, uint32_t servers)
{
    if (servers > state->mark_count && !RESIZE(state->marks, servers))
        return false;
    while (state->mark_count < servers)
        state->marks[state->mark_count++] = 0;
    return true;
}

void policy_state_drop_index(struct policy_state *state)
{
    levels_free(&state->levels);
    free(state->index);
    state->index = NULL;
    state->index_bytes = 0;
    state->ready = false;
}

void policy_state_restart(struct policy_state *state)
{
    policy_state_drop_index(state);
    state->last = NO_SERVER;
    state->last_mark = 0;
    for (uint32_t i = 0; i < state->mark_count; i++)
        state->marks[i] = 0;
}

/* The levels are left out: building them again costs no more than copying would. */
bool policy_state_copy(struct policy_state *copy, const struct policy_state *state)
{
    *copy = (struct policy_state){
        .random = state->random,
        .last = state->last,
        .mark_count = state->mark_count,
        .last_mark = state->last_mark,
        .ready = state->ready && state->index,
    };
    if (copy->ready) {
        copy->index_bytes = state->index_bytes;
        copy->index = memory_clone(state->index, state->index_bytes, state->index_bytes, 1);
    }
    return (copy->index || !copy->ready) &&
           CLONE(copy->marks, state->marks, state->mark_count, state->mark_count);
}

void policy_state_free(struct policy_state *state)
{
    policy_state_drop_index(state);
    free(state->marks);
    *state = (struct policy_state){0};
}

struct text policy_key(const struct identity *who, struct numeral *spare)
{
    return who->object.length > 0
               ? who->object
               : text_between(spare->text, number_write(spare->text, who->serial));
}

void verdict_describe_key(const struct verdict *verdict, struct buffer *out)
{
    const struct identity *who = &verdict->decision->who;
    if (who->object.length > 0)
        buffer_format(out, "%s hashes to", show(who->object).text);
    else
        buffer_format(out, "its serial number, %" PRIu64 ", hashes to", who->serial);
}

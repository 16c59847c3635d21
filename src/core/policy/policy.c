#include "core/policy/policy.h"

#include "base/escape.h"
#include "base/suggest.h"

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
    X(haproxy_leastconn)                                                                           \
    X(haproxy_roundrobin)                                                                          \
    X(haproxy_static_rr)                                                                           \
    X(peak_ewma)                                                                                   \
    X(maglev)                                                                                      \
    X(haproxy_map)                                                                                 \
    X(haproxy_ring)                                                                                \
    X(haproxy_bounded_ring)                                                                        \
    X(haproxy_random)                                                                              \
    X(nginx_hash)                                                                                  \
    X(nginx_ip_hash)                                                                               \
    X(nginx_random)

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

const struct policy *policy_known_as(struct text name)
{
    static const struct {
        const char *name;
        const struct policy *policy;
    } others[] = {
        {"least-connection", &least_conn_policy},
        {"least-connections", &least_conn_policy},
        {"fewest-connections", &least_conn_policy},
        {"least-loaded", &least_conn_policy},
        {"rr", &round_robin_policy},
        {"weighted-round-robin", &nginx_round_robin_policy},
        {"weighted", &nginx_round_robin_policy},
        {"wrr", &nginx_round_robin_policy},
        {"weighted-least-connections", &nginx_least_conn_policy},
        {"ip-hash", &nginx_ip_hash_policy},
        {"consistent-hash", &ring_policy},
        {"consistent-hashing", &ring_policy},
        {"ketama", &ring_policy},
        {"power-of-two", &two_choices_policy},
        {"power-of-two-choices", &two_choices_policy},
        {"p2c", &two_choices_policy},
        {"least-response-time", &peak_ewma_policy},
        {"least-time", &peak_ewma_policy},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (same_but_for_joiners(name, text_of(others[i].name)))
            return others[i].policy;
    return NULL;
}

bool policy_is_offered(const struct policy *policy, const struct settings *settings)
{
    return !policy->is_copy || settings->proxy != PROXY_OFF;
}

bool policy_parse(struct text name, const struct policy **policy, struct error *error)
{
    const char *names[COUNT_OF(policies)] = {NULL};
    for (size_t i = 0; policies[i]; i++)
        names[i] = policies[i]->name;
    size_t index = 0;
    if (policy_known_as(name))
        return FAIL_AT(error, name, "unknown policy '%s'; did you mean %s?", show(name).text,
                       policy_known_as(name)->name);
    if (!keyword_parse(name, "policy", names, &index, error)) {
        if (text_contains(name, '.') || text_contains(name, '/'))
            error_append(error, "; the name of a Lua file ends in .lua");
        return false;
    }
    *policy = policies[index];
    return true;
}

bool policy_check(const struct settings *settings, uint64_t total_weight, struct error *error)
{
    return !settings->policy->check || settings->policy->check(settings, total_weight, error);
}

enum spread policy_spread(const struct settings *settings)
{
    const enum spread spread = settings->policy->spread;
    if (spread != SPREAD_BY_DRAWS)
        return spread;
    return settings->choices == 1 ? SPREAD_AT_RANDOM : SPREAD_BY_LOAD;
}

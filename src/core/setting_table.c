/* What each setting is called, takes and means. */
#include "core/settings.h"

#define FIELD(member, type) .offset = offsetof(struct settings, member), .size = sizeof(type)

const char *const switch_keywords[] = {"off", "on", NULL};
static const char *const unlimited[] = {"unlimited", NULL};
static const char *const off[] = {"off", NULL};

const struct setting setting_table[SETTING_COUNT] = {
    [SETTING_POLICY] =
        {
            .name = "policy",
            .summary = "how a server is chosen",
            .help = "How a server is chosen for a connection that no pin decides. It can be "
                    "changed with connections in place.",
            .initial = "least-conn",
            .example = "round-robin",
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_POLICY,
            FIELD(policy, const struct policy *),
        },
    [SETTING_REROUTE_ORDER] =
        {
            .name = "reroute-order",
            .summary = "the order in which the evicted are placed",
            .help = "The order in which evicted connections are placed again: id compares bytes, "
                    "so c10 comes before c2; arrival is the order in which they came to that "
                    "server, and a reroute is a new arrival.",
            .initial = "id",
            .example = "arrival",
            .keywords = (const char *const[]){"id", "arrival", NULL},
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_KEYWORD,
            FIELD(reroute_order, enum reroute_order),
        },
    [SETTING_REROUTE_TO_SELF] =
        {
            .name = "reroute-to-self",
            .summary = "whether SHUTDOWN's server takes them back",
            .help = "Whether the server that SHUTDOWN emptied is back in time to take its own "
                    "evicted connections.",
            .initial = "on",
            .example = "off",
            .keywords = switch_keywords,
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_KEYWORD,
            FIELD(reroute_to_self, bool),
        },
    [SETTING_FIRST_SERVER] =
        {
            .name = "first-server",
            .summary = "the number of the first server",
            .help = "Whether servers are numbered from 0 or from 1, in commands and in all output.",
            .initial = "0",
            .example = "1",
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_COUNT,
            .most = 1,
            FIELD(first_server, uint32_t),
        },
    [SETTING_CAPACITY] =
        {
            .name = "capacity",
            .summary = "of a server that is given none",
            .help =
                "Gives every server this capacity, and later ones too unless they are given their "
                "own. Capacity 0 takes nothing. A server above its new capacity keeps what it has.",
            .initial = "unlimited",
            .example = "2",
            .keywords = unlimited,
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_COUNT,
            .most = MAX_CAPACITY,
            FIELD(capacity, uint32_t),
        },
    [SETTING_STICKY] =
        {
            .name = "sticky",
            .summary = "whether an object's connections stay together",
            .help = "While on, an object with an active connection is pinned to that connection's "
                    "server. Turning it off clears the pins; only connections placed while it is "
                    "on hold one.",
            .initial = "on",
            .example = "off",
            .keywords = switch_keywords,
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_KEYWORD,
            FIELD(sticky, bool),
        },
    [SETTING_DIALECT] =
        {
            .name = "dialect",
            .summary = "how requests and the log are written",
            .help = "plain reads CONNECT id object and logs 'id server'. jupyter reads "
                    "CONNECT,id,user[,object] and logs 'id,user,server'.",
            .initial = "plain",
            .example = "jupyter",
            .keywords = (const char *const[]){"plain", "jupyter", NULL},
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_KEYWORD,
            FIELD(dialect, enum dialect),
        },
    [SETTING_DUPLICATE_ID] =
        {
            .name = "duplicate-id",
            .summary = "what CONNECT does with an active id",
            .help = "What CONNECT does with an id that is active: it is an error, it is ignored, "
                    "or the existing placement is logged again (repeat).",
            .initial = "error",
            .example = "repeat",
            .keywords = (const char *const[]){"error", "ignore", "repeat", NULL},
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_KEYWORD,
            FIELD(duplicate_id, enum duplicate_id),
        },
    [SETTING_SHUTDOWN] =
        {
            .name = "shutdown",
            .summary = "whether SHUTDOWN's server comes back",
            .help = "After a temporary SHUTDOWN the server is back at once. A permanent one is "
                    "DOWN: the server stays out until UP.",
            .initial = "temporary",
            .example = "permanent",
            .keywords = (const char *const[]){"temporary", "permanent", NULL},
            .group = SETTINGS_OF_RULES,
            .type = SETTING_IS_KEYWORD,
            FIELD(shutdown, enum shutdown_mode),
        },
    [SETTING_SEED] =
        {
            .name = "seed",
            .summary = "where the random numbers start",
            .help = "Restarts the random numbers of traffic, policies and reconnects. The same "
                    "input and seed always give the same output.",
            .initial = "1",
            .example = "7",
            .group = SETTINGS_OF_CHOICE,
            .type = SETTING_IS_SEED,
            FIELD(seed, uint64_t),
        },
    [SETTING_CHOICES] =
        {
            .name = "choices",
            .summary = "servers that two-choices draws",
            .help = "How many servers the two-choices policy draws, from 1 to 1000.",
            .initial = "2",
            .example = "3",
            .group = SETTINGS_OF_CHOICE,
            .type = SETTING_IS_COUNT,
            .least = 1,
            .most = 1000,
            FIELD(choices, uint32_t),
        },
    [SETTING_POINTS] =
        {
            .name = "points",
            .summary = "on the ring, for each unit of weight",
            .help = "How many points a server has on the ring for each unit of its weight. More "
                    "points give more even shares; nginx uses 160.",
            .initial = "160",
            .example = "1000",
            .group = SETTINGS_OF_CHOICE,
            .type = SETTING_IS_COUNT,
            .least = 1,
            .most = 1000000,
            FIELD(points, uint32_t),
        },
    [SETTING_BOUND] =
        {
            .name = "bound",
            .summary = "bounded-ring's limit, times the mean load",
            .help = "bounded-ring passes over a server whose load has reached this factor times "
                    "the mean load, rounded up, with the new connection counted.",
            .initial = "1.25",
            .example = "1.1",
            .group = SETTINGS_OF_CHOICE,
            .type = SETTING_IS_FACTOR,
            .least = BOUND_ONE,
            .most = 1000 * BOUND_ONE,
            FIELD(bound, uint32_t),
        },
    [SETTING_WORKERS] =
        {
            .name = "workers",
            .summary = "connections that a server works on at once",
            .help = "A server works on this many connections at once. The rest of its load waits "
                    "there, first come first served.",
            .initial = "unlimited",
            .example = "1",
            .keywords = unlimited,
            .group = SETTINGS_OF_TIME,
            .type = SETTING_IS_COUNT,
            .least = 1,
            .most = MAX_CAPACITY,
            FIELD(workers, uint32_t),
        },
    [SETTING_STALE] =
        {
            .name = "stale",
            .summary = "how often the policy learns the loads",
            .help = "The policy sees the loads as of the last refresh, which comes at each "
                    "multiple of this time. Capacity is still enforced.",
            .initial = "off",
            .example = "1s",
            .keywords = off,
            .group = SETTINGS_OF_TIME,
            .type = SETTING_IS_PERIOD,
            FIELD(stale, micros),
        },
    [SETTING_RECONNECT] =
        {
            .name = "reconnect",
            .summary = "the delay before the evicted come back",
            .help = "An evicted connection comes back after a delay drawn from this distribution; "
                    "off is at once. One that is then refused is lost, and one that is "
                    "disconnected while away stays away.",
            .initial = "off",
            .example = "uniform(0,30s)",
            .keywords = off,
            .group = SETTINGS_OF_TIME,
            .type = SETTING_IS_DELAY,
            FIELD(reconnect, struct distribution),
        },
    [SETTING_MAX_AGE] =
        {
            .name = "max-age",
            .summary = "the age at which a connection is evicted",
            .help = "A connection that has been on its server this long is evicted and reconnects, "
                    "which rebalances a pool. Pins hold, so an object with several connections "
                    "stays put.",
            .initial = "off",
            .example = "30m",
            .keywords = off,
            .group = SETTINGS_OF_TIME,
            .type = SETTING_IS_PERIOD,
            FIELD(max_age, micros),
        },
};

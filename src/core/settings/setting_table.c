/* What each setting is called, takes and means. */
#include "core/settings/failures.h"
#include "core/settings/settings.h"

#define SETTING(key, is, field, of)                                                                \
    PARAMETER(key, is, struct settings, field), .group = SETTINGS_OF_##of

const char *const setting_group_names[] = {"rule-set",  "choice",    "time",    "service",
                                           "balancing", "detection", "clients", "proxies",
                                           "overload",  NULL};
static const char *const unlimited[] = {"unlimited", NULL};

static const char *const unlimited_or_off[] = {"unlimited", "off", NULL};
static const char *const off[] = {"off", NULL};

/* clang-format off */
const struct parameter setting_table[SETTING_COUNT] = {
    [SETTING_POLICY] = {
        SETTING("policy", OPAQUE, policy, RULES),
        .initial = "least-conn", .example = "round-robin",
        .summary = "how a server is chosen",
        .help = "How a server is chosen for a connection that no pin decides. It can be changed "
                "with connections in place. A name that ends in .lua is a file with a policy of "
                "your own; see HELP LUA and lbsh-lua(7)."},
    [SETTING_REROUTE_ORDER] = {
        SETTING("reroute-order", KEYWORD, reroute_order, RULES),
        .initial = "id", .example = "arrival", .keywords = KEYWORDS("id", "arrival", "oldest"),
        .summary = "the order in which the evicted are placed",
        .help = "The order in which evicted connections are placed again. id compares bytes, so c10 comes before c2. arrival is the order in which they came to that server, and a reroute is a new arrival. oldest is the order in which they first connected, whatever moves came since."},
    [SETTING_REROUTE_TO_SELF] = {
        SETTING("reroute-to-self", KEYWORD, reroute_to_self, RULES),
        .initial = "on", .example = "off", .keywords = switch_keywords,
        .summary = "whether SHUTDOWN's server takes them back",
        .help = "Whether the server that SHUTDOWN emptied is back in time to take its own evicted "
                "connections."},
    [SETTING_FIRST_SERVER] = {
        SETTING("first-server", COUNT, first_server, RULES),
        .initial = "0", .example = "1", .most = 1,
        .summary = "the number of the first server",
        .help = "Whether servers are numbered from 0 or from 1, in commands and in all output."},
    [SETTING_CAPACITY] = {
        SETTING("capacity", COUNT, capacity, RULES),
        .initial = "unlimited", .example = "2", .most = MAX_CAPACITY, .keywords = unlimited,
        .summary = "of a server that is given none",
        .help = "Gives every server this capacity, and later ones too unless they are given their "
                "own. Capacity 0 takes nothing. A server above its new capacity keeps what it "
                "has."},
    [SETTING_STICKY] = {
        SETTING("sticky", KEYWORD, sticky, RULES),
        .initial = "on", .example = "off", .keywords = switch_keywords,
        .summary = "whether an object's connections stay together",
        .help = "While on, an object with an active connection is pinned to that connection's "
                "server. Turning it off clears the pins; only connections placed while it is on "
                "hold one."},
    [SETTING_DIALECT] = {
        SETTING("dialect", KEYWORD, dialect, RULES),
        .initial = "plain", .example = "jupyter", .keywords = KEYWORDS("plain", "jupyter"),
        .summary = "how requests and the log are written",
        .help = "plain reads CONNECT id object and logs 'id server'. jupyter reads "
                "CONNECT,id,user[,object] and logs 'id,user,server'."},
    [SETTING_DUPLICATE_ID] = {
        SETTING("duplicate-id", KEYWORD, duplicate_id, RULES),
        .initial = "error", .example = "repeat", .keywords = KEYWORDS("error", "ignore", "repeat"),
        .summary = "what CONNECT does with an active id",
        .help = "What CONNECT does with an id that is active: it is an error, it is ignored, or "
                "the existing placement is logged again (repeat)."},
    [SETTING_SHUTDOWN] = {
        SETTING("shutdown", KEYWORD, shutdown, RULES),
        .initial = "temporary", .example = "permanent",
        .keywords = KEYWORDS("temporary", "permanent"),
        .summary = "whether SHUTDOWN's server comes back",
        .help = "After a temporary SHUTDOWN the server is back at once. A permanent one is DOWN: "
                "the server stays out until UP."},
    [SETTING_SEED] = {
        SETTING("seed", SEED, seed, CHOICE),
        .initial = "1", .example = "7",
        .summary = "where the random numbers start",
        .help = "Restarts the random numbers of traffic, policies and reconnects. The same input "
                "and seed always give the same output."},
    [SETTING_CHOICES] = {
        SETTING("choices", COUNT, choices, CHOICE),
        .initial = "2", .example = "3", .least = 1, .most = MAX_CHOICES,
        .summary = "servers that two-choices draws",
        .help = "How many servers the two-choices policy draws, from 1 to 1000."},
    [SETTING_POINTS] = {
        SETTING("points", COUNT, points, CHOICE),
        .initial = "160", .example = "1000", .least = 1, .most = 1000000,
        .summary = "on the ring, for each unit of weight",
        .help = "How many points a server has on the ring for each unit of its weight. More "
                "points give more even shares; nginx uses 160."},
    [SETTING_BOUND] = {
        SETTING("bound", FACTOR, bound, CHOICE),
        .initial = "1.25", .example = "1.1", .least = 1, .most = 1000,
        .summary = "bounded-ring's limit, times the mean load",
        .help = "bounded-ring passes over a server whose load has reached this factor times the "
                "mean load, rounded up, with the new connection counted."},
    [SETTING_WORKERS] = {
        SETTING("workers", COUNT, workers, TIME),
        .initial = "unlimited", .example = "1", .least = 1, .most = MAX_CAPACITY,
        .keywords = unlimited,
        .summary = "connections that a server works on at once",
        .help = "A server works on this many connections at once, unless SERVER gives it its own "
                "number. The rest of its load waits there."},
    [SETTING_STALE] = {
        SETTING("stale", TIME, stale, TIME),
        .initial = "off", .example = "1s", .keywords = off,
        .summary = "how often the policy learns the loads",
        .help = "The policy sees the loads as of the last refresh, which comes at each multiple "
                "of this time. Capacity is still enforced."},
    [SETTING_RECONNECT] = {
        SETTING("reconnect", DISTRIBUTION, reconnect, TIME),
        .initial = "off", .example = "uniform(0,30s)", .keywords = off,
        .summary = "the delay before the evicted come back",
        .help = "An evicted connection comes back after a delay drawn from this distribution; off "
                "is at once. One that is then rejected is lost, and one that is disconnected "
                "while away stays away."},
    [SETTING_MAX_AGE] = {
        SETTING("max-age", LIFETIME, max_age, TIME),
        .initial = "off", .example = "30m", .keywords = off,
        .summary = "the age at which a connection is evicted",
        .help = "A connection that has been on its server this long is evicted and reconnects, which rebalances a pool. Pins hold, so an object with several connections stays put. It may be a distribution: with a fixed age, the same clients reconnect together every period."},
    [SETTING_DISCIPLINE] = {
        SETTING("discipline", KEYWORD, discipline, SERVERS),
        .initial = "fifo", .example = "lifo", .keywords = KEYWORDS("fifo", "lifo", "sharing"),
        .summary = "the order in which a server works",
        .help = "A free worker takes the oldest that waits on its server (fifo) or the newest "
                "(lifo). Under sharing nothing waits: all of the load runs at once, and shares as "
                "many cores as there are workers."},
    [SETTING_SERVER_QUEUE] = {
        SETTING("server-queue", COUNT, server_queue, SERVERS),
        .initial = "unlimited", .example = "50", .most = MAX_CAPACITY, .keywords = unlimited_or_off,
        .summary = "how many may wait on a server",
        .help = "A server refuses a try when this many already wait there for a worker. Unlike capacity, this limit is not known to the balancer."},
    [SETTING_QUEUE] = {
        SETTING("queue", COUNT, queue, BALANCERS),
        .initial = "0", .example = "unlimited", .most = MAX_CAPACITY, .keywords = unlimited_or_off,
        .summary = "how many may wait at a balancer",
        .help = "The length of each balancer's queue, where a request waits if no server has room. A server with room takes the oldest request that may go there. With no server believed up, an arrival is rejected. One that waits is logged when it is placed."},
    [SETTING_QUEUE_TIMEOUT] = {
        SETTING("queue-timeout", TIME, queue_timeout, BALANCERS),
        .initial = "off", .example = "2s", .least = 1, .keywords = off,
        .summary = "how long one may wait there",
        .help = "A try that has waited this long in the balancer's queue times out. A REQUEST "
                "then prints -1."},
    [SETTING_BALANCERS] = {
        SETTING("balancers", COUNT, balancers, BALANCERS),
        .initial = "1", .example = "10", .least = 1, .most = MAX_BALANCERS,
        .summary = "how many there are",
        .help = "Each arrival goes to one of this many balancers, at random. Each has its own "
                "counts, policy state, queue and beliefs, and applies capacity to its own "
                "connections; pins are shared. Balancers times servers can be up to 10000000. A "
                "balancer that is taken away keeps what it has."},
    [SETTING_TIES] = {
        SETTING("ties", KEYWORD, ties, BALANCERS),
        .initial = "lowest", .example = "random", .keywords = KEYWORDS("lowest", "random"),
        .summary = "how least-conn settles a tie",
        .help = "Of the servers with the fewest connections, least-conn takes the lowest number "
                "or one at random. With many balancers, lowest makes them all prefer the same "
                "server."},
    [SETTING_CHOICES_DISTINCT] = {
        SETTING("choices-distinct", KEYWORD, choices_distinct, BALANCERS),
        .initial = "off", .example = "on", .keywords = switch_keywords,
        .summary = "whether two-choices draws different servers",
        .help = "While on, two-choices draws without replacement, so it never compares a server "
                "with itself."},
    [SETTING_EWMA_DECAY] = {
        SETTING("ewma-decay", TIME, ewma_decay, BALANCERS),
        .initial = "10s", .example = "1s", .least = 1,
        .summary = "how long peak-ewma remembers a slow answer",
        .help = "In this time, peak-ewma's estimate of a server's response time falls to 1/e of "
                "what it was, unless new answers hold it up."},
    [SETTING_KEEPALIVE] = {
        SETTING("keepalive", TIME, keepalive, BALANCERS),
        .initial = "off", .example = "1m", .keywords = off,
        .summary = "how long a pin outlives its connections",
        .help = "A pin outlives its object's last connection by this long, as a kept-alive or "
                "gRPC connection does. It ends sooner if its server is drained, shut down, "
                "crashes, fails the connection or is believed down, or if it reaches max-age."},
    [SETTING_HEALTH] = {
        SETTING("health", TIME, health, HEALTH),
        .initial = "off", .example = "2s", .least = 1, .keywords = off,
        .summary = "the time between health checks",
        .help = "The time from the end of one health check to the next. Each balancer checks each server, and starts at a random time. A check fails on a crash, by the share of errors, or by timing out on a hang. A server believed down gets nothing new, and keeps what it has."},
    [SETTING_HEALTH_FALL] = {
        SETTING("health-fall", COUNT, health_fall, HEALTH),
        .initial = "3", .example = "2", .least = 1, .most = 10000,
        .summary = "failed checks that take a server out",
        .help = "A server is believed down after this many failed checks in a row."},
    [SETTING_HEALTH_RISE] = {
        SETTING("health-rise", COUNT, health_rise, HEALTH),
        .initial = "2", .example = "5", .least = 1, .most = 10000,
        .summary = "passed checks that bring it back",
        .help = "A server that is believed down is believed up again after this many passed "
                "checks in a row."},
    [SETTING_HEALTH_TIMEOUT] = {
        SETTING("health-timeout", TIME, health_timeout, HEALTH),
        .initial = "interval", .example = "500ms", .least = 1, .keywords = KEYWORDS("interval"),
        .summary = "how long a check may take",
        .help = "A check fails if it has no answer after this long; unless given, that is the "
                "interval between checks."},
    [SETTING_HEALTH_USES_WORKER] = {
        SETTING("health-uses-worker", KEYWORD, health_uses_worker, HEALTH),
        .initial = "off", .example = "on", .keywords = switch_keywords,
        .summary = "whether a check waits for a worker",
        .help = "While on, a check waits for a worker like a request of no work. An overloaded "
                "server then fails its checks, and its load falls on the others."},
    [SETTING_PANIC] = {
        SETTING("panic", SHARE, panic, HEALTH),
        .initial = "off", .example = "50%", .keywords = off,
        .summary = "below this share up, beliefs are ignored",
        .help = "While a balancer believes less than this share of the servers to be up, it "
                "ignores its checks and ejections. Servers that are down or draining by command "
                "do not count."},
    [SETTING_EJECT] = {
        SETTING("eject", COUNT, eject, HEALTH),
        .initial = "off", .example = "3", .most = MAX_CAPACITY, .keywords = off,
        .summary = "failures in a row that eject a server",
        .help = "After this many failures in a row, a balancer skips the server for eject-time. After that a single failure ejects it again, until it has had a success. Under proxy= it is nginx's max_fails, or HAProxy's error-limit, and is counted as they do."},
    [SETTING_EJECT_TIME] = {
        SETTING("eject-time", TIME, eject_time, HEALTH),
        .initial = "10s", .example = "30s", .least = 1,
        .summary = "how long it stays ejected",
        .help = "How long a balancer skips a server that it has ejected."},
    [SETTING_EJECT_ON] = {
        SETTING("eject-on", KEYWORD_SET, eject_on, HEALTH),
        .initial = "refusal+error+timeout", .example = "refusal+timeout", .least = OUTCOME_REFUSAL,
        .keywords = failure_names + OUTCOME_REFUSAL,
        .noun = "kind of failure",
        .summary = "the failures that count for that",
        .help = "The kinds of failure that count towards ejection, joined by +. The others neither count nor reset the count."},
    [SETTING_SLOW_START] = {
        SETTING("slow-start", TIME, slow_start, HEALTH),
        .initial = "off", .example = "30s", .keywords = off,
        .summary = "how long a server takes to warm up",
        .help = "After UP, ADD or a recovery, a server's weight and capacity rise in sixteenths "
                "over this time, the capacity rounded up. Policies that build a ring or a table "
                "keep the full weight."},
    [SETTING_TIMEOUT] = {
        SETTING("timeout", TIME, timeout, CLIENTS),
        .initial = "off", .example = "1s", .least = 1, .keywords = off,
        .summary = "how long a client waits for a try",
        .help = "A try fails after this long, queue included, even if it has no duration. The balancer stops counting it, and abandoned= says what the server does. Under proxy=, it bounds only a server's silence, and no wait in the balancer's queue."},
    [SETTING_ABANDONED] = {
        SETTING("abandoned", KEYWORD, abandoned, CLIENTS),
        .initial = "finish", .example = "cancel", .keywords = KEYWORDS("finish", "skip", "cancel"),
        .summary = "what becomes of a try that nobody waits for",
        .help = "A try that has timed out or lost to a hedge is still worked on (finish), dropped "
                "if it has not started (skip), or stopped at once (cancel). One without a "
                "duration always just closes."},
    [SETTING_RETRIES] = {
        SETTING("retries", COUNT, retries, CLIENTS),
        .initial = "0", .example = "3", .most = MAX_RETRIES, .keywords = KEYWORDS("all", "off"),
        .summary = "further tries after a failure",
        .help = "A request whose try fails gets up to this many more, through the same balancer. "
                "An evicted client that is rejected retries too. With all, it gets one for each "
                "other server that has not been taken down, up to 1000."},
    [SETTING_RETRY_ON] = {
        SETTING("retry-on", KEYWORD_SET, retry_on, CLIENTS),
        .initial = "rejection+refusal+error+timeout", .example = "refusal",
        .keywords = failure_names,
        .noun = "kind of failure",
        .summary = "the failures that are retried",
        .help = "The kinds of failure that are retried, joined by +: a rejection by the balancer, "
                "a refusal by the server, an error, a timeout. To retry only some errors, name "
                "those: a reset by a crash, or a status such as 503."},
    [SETTING_RETRY_ELSEWHERE] = {
        SETTING("retry-elsewhere", KEYWORD, retry_elsewhere, CLIENTS),
        .initial = "on", .example = "off", .keywords = KEYWORDS("off", "on", "never"),
        .summary = "whether a retry avoids the servers tried",
        .help = "While on, a retry or hedge avoids the servers that its request has tried, if "
                "another has room. While off, the policy is just asked again. With never, a retry "
                "goes back to the same server if that has room, as under HAProxy without "
                "redispatch."},
    [SETTING_RETRY_BACKOFF] = {
        SETTING("retry-backoff", TIME, retry_backoff, CLIENTS),
        .initial = "0", .example = "100ms", .keywords = off,
        .summary = "the wait before the first retry",
        .help = "The wait before the first retry. It doubles with each further one, up to 64 "
                "times this."},
    [SETTING_RETRY_JITTER] = {
        SETTING("retry-jitter", KEYWORD, retry_jitter, CLIENTS),
        .initial = "on", .example = "off", .keywords = switch_keywords,
        .summary = "whether that wait is drawn at random",
        .help = "While on, the wait before a retry is drawn evenly from zero to the back-off."},
    [SETTING_RETRY_BUDGET] = {
        SETTING("retry-budget", SHARE, retry_budget, CLIENTS),
        .initial = "off", .example = "10%", .keywords = off,
        .summary = "retries allowed, as a share of requests",
        .help = "Limits retries to a share of the requests. Each balancer has a bucket of 10 tokens, full at first. A new request adds this share of one, and a retry or hedge needs a whole one."},
    [SETTING_HEDGE] = {
        SETTING("hedge", TIME, hedge, CLIENTS),
        .initial = "off", .example = "300ms", .least = 1, .keywords = off,
        .summary = "the wait before a second try goes out",
        .help = "When a try has had no answer for this long, a second one, the hedge, is sent. A request gets one hedge at most. The first success wins, and the other is abandoned. A hedge ignores pins. It has the same work as the first try, unless retry-resample=on."},
    [SETTING_RETRY_RESAMPLE] = {
        SETTING("retry-resample", KEYWORD, retry_resample, CLIENTS),
        .initial = "off", .example = "on", .keywords = switch_keywords,
        .summary = "whether each try draws its own duration",
        .help = "While off, every try of a request has the same work. While on, each retry or "
                "hedge of one that TRAFFIC made draws its own duration."},
    [SETTING_DEMAND] = {
        SETTING("demand", REAL, demand, CLIENTS),
        .initial = "1", .example = "1.25", .least = 0.001, .most = 1000,
        .summary = "how many times as fast requests come",
        .help = "Makes all traffic and logs come this many times as fast, also those under way. "
                "So AT 1m SET demand=2 doubles the load from then on. In a closed loop it "
                "divides the time that the clients think. LIVE's keys + and - set it."},
    [SETTING_PROXY] = {
        SETTING("proxy", KEYWORD, proxy, PROXIES),
        .initial = "off", .example = "haproxy", .keywords = KEYWORDS("off", "haproxy", "nginx"),
        .summary = "the real program whose rules hold",
        .help = "Follows a real program's own rules for time-outs, retries, queues, backups and "
                "failed servers. IMPORT sets it. It changes no other setting, so by hand give the "
                "policy, queue, timeout and retries too. lbsh-proxies(7) has each program's rules."},
    [SETTING_STREAMS] = {
        SETTING("streams", KEYWORD, streams, PROXIES),
        .initial = "off", .example = "on", .keywords = switch_keywords,
        .summary = "whether requests are streams, unless they say",
        .help = "A stream sends data for as long as it lasts, so it times out only while its "
                "server is silent. IMPORT turns this on for a TCP or WebSocket pool. The option "
                "stream= of TRAFFIC and REPLAY overrides it."},
    [SETTING_STREAM_TIMEOUT] = {
        SETTING("stream-timeout", TIME, stream_timeout, PROXIES),
        .initial = "timeout", .example = "1h", .least = 1, .keywords = KEYWORDS("timeout"),
        .summary = "how long an open stream may be silent",
        .help = "A stream that has begun fails once its server has been silent for this long. "
                "Unless given, that is timeout. It is HAProxy's timeout tunnel."},
    [SETTING_RETRY_POSTS] = {
        SETTING("retry-posts", KEYWORD, retry_posts, PROXIES),
        .initial = "usual", .example = "on", .keywords = open_switch_keywords,
        .summary = "whether a POST that was sent is retried",
        .help = "Whether a request that cannot be repeated is retried after it has reached a "
                "server. HAProxy usually does so, and nginx does not. It is nginx's "
                "non_idempotent, and off is HAProxy's disable-l7-retry for POST."},
    [SETTING_CONNECT_TIMEOUT] = {
        SETTING("connect-timeout", TIME, connect_timeout, PROXIES),
        .initial = "off", .example = "500ms", .least = 1, .keywords = off,
        .summary = "how long a connection may take to open",
        .help = "A try on a server that is unreachable fails after this long; nginx's own default "
                "is a minute. After a refusal HAProxy waits a second before it tries again, or "
                "this long if that is less. There it also bounds the wait in a queue, unless "
                "queue-timeout is set."},
    [SETTING_REDISPATCH] = {
        SETTING("redispatch", COUNT, redispatch, PROXIES),
        .initial = "off", .example = "on", .most = MAX_RETRIES, .keywords = KEYWORDS("on", "off"),
        .summary = "HAProxy's option redispatch",
        .help = "While off, HAProxy retries on the same server. While on, it balances a retry "
                "afresh. Under a hash it does so only for the last retry, or if the server is "
                "believed down. With a number n, every n-th retry under a hash moves."},
    [SETTING_ALL_BACKUPS] = {
        SETTING("all-backups", KEYWORD, all_backups, PROXIES),
        .initial = "off", .example = "on", .keywords = switch_keywords,
        .summary = "HAProxy's option allbackups",
        .help = "When no other server is up, HAProxy uses the first backup that is. While this is "
                "on, it balances over all of them."},
    [SETTING_FRONT_MAXCONN] = {
        SETTING("front-maxconn", COUNT, front_maxconn, PROXIES),
        .initial = "unlimited", .example = "100", .least = 1, .most = MAX_CAPACITY,
        .keywords = unlimited_or_off,
        .summary = "HAProxy's maxconn of the front end",
        .help = "HAProxy lets in this many requests at once. The others wait outside, in order "
                "and without a time-out."},
    [SETTING_HEALTH_KIND] = {
        SETTING("health-kind", KEYWORD, health_kind, PROXIES),
        .initial = "http", .example = "tcp", .keywords = KEYWORDS("http", "tcp"),
        .summary = "whether a check asks, or only connects",
        .help = "An http check sends a request, as under HAProxy's option httpchk. A tcp check "
                "only connects, so it notices a crash, but no hang and no errors."},
    [SETTING_HEALTH_FAST] = {
        SETTING("health-fast", TIME, health_fast, PROXIES),
        .initial = "interval", .example = "200ms", .least = 1, .keywords = KEYWORDS("interval"),
        .summary = "HAProxy's fastinter",
        .help = "The time between checks while a server is on its way down or up."},
    [SETTING_HEALTH_DOWN] = {
        SETTING("health-down", TIME, health_down, PROXIES),
        .initial = "interval", .example = "10s", .least = 1, .keywords = KEYWORDS("interval"),
        .summary = "HAProxy's downinter",
        .help = "The time between checks while a server is believed down."},
    [SETTING_ON_ERROR] = {
        SETTING("on-error", KEYWORD, on_error, PROXIES),
        .initial = "fail-check", .example = "mark-down",
        .keywords = KEYWORDS("fail-check", "fastinter", "sudden-death", "mark-down"),
        .summary = "what HAProxy does at its error-limit",
        .help = "Under HAProxy, eject is the error-limit of observe. This says what that many failures in a row do. They count as one failed check (fail-check), hasten the next check (fastinter), leave the server one failed check from down (sudden-death), or mark it down. Only passed checks bring it back."},
    [SETTING_COLD_START] = {
        SETTING("cold-start", TIME, cold_start, OVERLOAD),
        .initial = "off", .example = "30s", .keywords = off,
        .summary = "how long a new server is truly slow",
        .help = "A server that is added or returns starts at a quarter of its speed, and rises evenly to all of it in this time. A server returns by UP after DOWN, after SHUTDOWN, and when a crash or a stop ends. The balancer does not know; slow-start is the cure."},
    [SETTING_EJECT_MAX] = {
        SETTING("eject-max", SHARE, eject_max, OVERLOAD),
        .initial = "off", .example = "10%", .keywords = off,
        .summary = "the share that may be ejected at once",
        .help = "A balancer ejects no more than this share of the servers at a time, rounded down "
                "but at least one. Servers that are down or draining by command do not count."},
    [SETTING_RATE_LIMIT] = {
        SETTING("rate-limit", RATE, rate_limit, OVERLOAD),
        .initial = "off", .example = "100", .least = 1e-9, .most = 1e9, .keywords = off,
        .summary = "tries a second that a balancer lets in",
        .help = "Each balancer has a bucket that gains this many tokens a second, and is full at "
                "first. A request, a retry or a hedge takes one, and is rejected if there is "
                "none, pinned or not. A real program's own retries need none. Changing the limit "
                "fills the buckets."},
    [SETTING_RATE_BURST] = {
        SETTING("rate-burst", COUNT, rate_burst, OVERLOAD),
        .initial = "second", .example = "20", .least = 1, .most = MAX_CAPACITY,
        .keywords = KEYWORDS("second"),
        .summary = "the tokens that the bucket holds",
        .help = "The size of rate-limit's bucket, which is how many tries can pass at once. Unless given, the bucket holds a second's worth, and at least one."},
    [SETTING_RATE_BY] = {
        SETTING("rate-by", KEYWORD, rate_by, OVERLOAD),
        .initial = "all", .example = "object", .keywords = KEYWORDS("all", "object", "class"),
        .summary = "who shares a bucket",
        .help = "There is one bucket for all, one for each object, or one for each class. "
                "Requests without an object are not limited by object. Those without a class "
                "share a bucket."},
};
/* clang-format on */

#include "shell/commands/teach/help_synonyms.h"

#include "base/suggest.h"
#include "core/policy/policy.h"
#include "core/settings/settings.h"

static const struct {
    const char *names;
    const char *others[10]; /* ends with NULL */
} synonyms[] = {
    {"policy", {"policies", "algorithm", "strategy", "balance"}},
    {"figures", {"figure", "latency", "latencies", "percentile", "metric", "statistic"}},
    {"busy", {"utilization", "utilisation"}},
    {"goodput", {"throughput"}},
    {"SET", {"setting", "default", "option"}},
    {"SERVER", {"weight", "speed", "name", "backup"}},
    {"TRAFFIC", {"distribution", "workload"}},
    {"REPLAY", {"log", "trace"}},
    {"sticky", {"pin", "stickiness", "affinity", "session", "sticky session", "session affinity"}},
    {"workers", {"concurrency"}},
    {"queue", {"queueing", "queuing"}},
    {"retries", {"retry"}},
    {"health", {"check", "healthcheck"}},
    {"FAULT", {"failure", "crash", "hang", "outage"}},
    {"ring", {"hash", "hashing", "consistent", "hash ring"}},
    {"COMPARE", {"key", "sweep", "leaderboard"}},
    {"eject", {"circuit breaker", "circuit breaking", "breaker", "outlier detection", "max_fails"}},
    {"points", {"virtual node", "vnode"}},
    {"stale reconnect retry-jitter", {"thundering herd", "herd", "stampede"}},
    {"rate-limit rate-burst",
     {"token bucket", "leaky bucket", "rate limiting", "throttling", "limit_req"}},
    {"queue queue-timeout rate-limit",
     {"load shedding", "shedding", "admission control", "backpressure"}},
    {"SERVER nginx-round-robin", {"weighted"}},
    {"capacity front-maxconn", {"maxconn", "max_conns", "connection limit"}},
    {"retry-budget", {"retry storm"}},
    {"retry-backoff retry-jitter", {"backoff", "exponential backoff", "jitter"}},
    {"AUTOSCALE", {"autoscaling", "autoscaler"}},
    {"QUIZ", {"homework", "handout", "worksheet", "exam", "answer key"}},
    {"LESSON", {"course", "tutorial", "lecture", "teaching"}},
    {"CHECK EXPECT", {"marking", "grading"}},
};

const char *help_names_for(struct text phrase)
{
    for (size_t i = 0; i < COUNT_OF(synonyms); i++)
        for (const char *const *other = synonyms[i].others; *other; other++)
            if (same_but_for_joiners(phrase, text_of(*other)))
                return synonyms[i].names;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        if (same_but_for_joiners(phrase, text_of(setting_table[id].name)))
            return setting_table[id].name;
    for (const struct policy *const *policy = policies; *policy; policy++)
        if (*policy == policy_known_as(phrase) ||
            same_but_for_joiners(phrase, text_of((*policy)->name)))
            return (*policy)->name;
    return NULL;
}

#include "scenario/needs.h"

#include "core/proxy/proxy.h"

#include <stdio.h>

struct need {
    needy_id id;
    enum setting_id setting;
    /* If NULL, the need is met when that setting is not at its default. */
    bool (*is_met)(needy_id id, const struct settings *settings);
    const char *value; /* that would meet it; NULL for the setting's example */
};

static bool policy_reads_it(needy_id id, const struct settings *settings)
{
    return settings->policy->reads.has[id];
}

static bool policy_reads_loads(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->policy->reads_loads;
}

static bool policy_weighs(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->policy->weighted;
}

static bool has_pins(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->sticky;
}

static bool lets_tries_wait(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->discipline != DISCIPLINE_SHARING;
}

static bool can_lack_room(needy_id id, const struct settings *settings)
{
    (void)id;
    /* A program that always queues has its queue, whether or not anything could fill it. */
    return settings->capacity != UNLIMITED || proxy_of(settings)->terms(settings).own_queues ||
           (settings->sticky && (settings->health > 0 || settings->eject > 0));
}

static bool can_warm_up(needy_id id, const struct settings *settings)
{
    (void)id;
    return settings->capacity != UNLIMITED ||
           (settings->policy->weighted && !settings->policy->has_table);
}

static bool checks_ask(needy_id id, const struct settings *settings)
{
    (void)id;
    return !proxy_of(settings)->terms(settings).checks_only_connect;
}

/* A proxy that ejects for no set time does so by way of its checks. */
static bool can_eject(needy_id id, const struct settings *settings)
{
    (void)id;
    return proxy_heeds(proxy_of(settings), SETTING_EJECT_TIME) || settings->health > 0;
}

/* The way out is found from the row: the policies that meet it, or a value of the other setting. */
static const struct need needs[] = {
    {SETTING_CHOICES, SETTING_POLICY, policy_reads_it, NULL},
    {SETTING_POINTS, SETTING_POLICY, policy_reads_it, NULL},
    {SETTING_BOUND, SETTING_POLICY, policy_reads_it, NULL},
    {SETTING_CHOICES_DISTINCT, SETTING_POLICY, policy_reads_it, NULL},
    {SETTING_EWMA_DECAY, SETTING_POLICY, policy_reads_it, NULL},
    {SETTING_TIES, SETTING_POLICY, policy_reads_it, NULL},
    {SETTING_STALE, SETTING_POLICY, policy_reads_loads, NULL},
    {NEEDY_WEIGHT, SETTING_POLICY, policy_weighs, NULL},
    {NEEDY_KINDS, SETTING_PROXY, NULL, "haproxy or nginx"},
    {NEEDY_PRIORITY, SETTING_QUEUE, NULL, NULL},
    {NEEDY_PRIORITY, SETTING_CAPACITY, can_lack_room, NULL},
    {SETTING_EJECT_MAX, SETTING_EJECT, NULL, NULL},
    {SETTING_RATE_BURST, SETTING_RATE_LIMIT, NULL, NULL},
    {SETTING_RATE_BY, SETTING_RATE_LIMIT, NULL, NULL},
    {SETTING_SLOW_START, SETTING_POLICY, can_warm_up, NULL},
    {SETTING_DISCIPLINE, SETTING_WORKERS, NULL, NULL},
    {SETTING_SERVER_QUEUE, SETTING_WORKERS, NULL, NULL},
    {SETTING_SERVER_QUEUE, SETTING_DISCIPLINE, lets_tries_wait, "fifo"},
    {SETTING_QUEUE, SETTING_CAPACITY, can_lack_room, NULL},
    {SETTING_QUEUE_TIMEOUT, SETTING_QUEUE, NULL, NULL},
    {SETTING_KEEPALIVE, SETTING_STICKY, has_pins, "on"},
    {SETTING_HEALTH_FALL, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_RISE, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_TIMEOUT, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_USES_WORKER, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_USES_WORKER, SETTING_WORKERS, NULL, NULL},
    {SETTING_HEALTH_USES_WORKER, SETTING_DISCIPLINE, lets_tries_wait, "fifo"},
    {SETTING_PANIC, SETTING_HEALTH, NULL, NULL},
    {SETTING_EJECT_TIME, SETTING_EJECT, NULL, NULL},
    {SETTING_EJECT_ON, SETTING_EJECT, NULL, NULL},
    {SETTING_ABANDONED, SETTING_TIMEOUT, NULL, NULL},
    {SETTING_RETRY_ON, SETTING_RETRIES, NULL, NULL},
    {SETTING_RETRY_BACKOFF, SETTING_RETRIES, NULL, NULL},
    {SETTING_RETRY_JITTER, SETTING_RETRY_BACKOFF, NULL, NULL},
    {SETTING_RETRY_ELSEWHERE, SETTING_RETRIES, NULL, NULL},
    {SETTING_RETRY_BUDGET, SETTING_RETRIES, NULL, NULL},
    {SETTING_RETRY_RESAMPLE, SETTING_RETRIES, NULL, NULL},
    {SETTING_RETRY_POSTS, SETTING_RETRIES, NULL, NULL},

    {SETTING_HEALTH_KIND, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_FAST, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_DOWN, SETTING_HEALTH, NULL, NULL},
    {SETTING_HEALTH_USES_WORKER, SETTING_HEALTH_KIND, checks_ask, "http"},
    {SETTING_ON_ERROR, SETTING_EJECT, NULL, NULL},
    {SETTING_EJECT, SETTING_HEALTH, can_eject, NULL},
};

/* What would do just as well as the row's setting; SETTING_COUNT if nothing. */
static enum setting_id alternative_of(const struct need *need)
{
    switch (need->id) {
    case SETTING_PANIC:
        return SETTING_EJECT;
    case SETTING_ABANDONED:
    case SETTING_RETRY_ELSEWHERE:
    case SETTING_RETRY_BUDGET:
    case SETTING_RETRY_RESAMPLE:
        return SETTING_HEDGE;
    default:
        return SETTING_COUNT;
    }
}

static bool is_set(enum setting_id id, const struct settings *settings)
{
    return id < SETTING_COUNT &&
           strcmp(setting_text(id, settings).text, setting_table[id].initial) != 0;
}

static const struct need *first_unmet(needy_id id, const struct settings *settings)
{
    for (const struct need *need = needs; need < needs + COUNT_OF(needs); need++)
        if (need->id == id && !is_set(alternative_of(need), settings) &&
            !(need->is_met ? need->is_met(id, settings) : is_set(need->setting, settings)))
            return need;
    return NULL;
}

static bool is_heeded(needy_id id, const struct settings *settings)
{
    return id >= SETTING_COUNT || proxy_heeds(proxy_of(settings), (enum setting_id)id);
}

bool need_is_met(needy_id id, const struct settings *settings)
{
    return is_heeded(id, settings) && !first_unmet(id, settings);
}

struct settings needs_settings_of(const struct core *core)
{
    struct settings settings = *core_settings(core);
    const struct census census = core_census(core);
    settings.capacity =
        settings.capacity == UNLIMITED && census.had_capacities ? MAX_CAPACITY : settings.capacity;
    settings.workers =
        settings.workers == UNLIMITED && census.had_own_workers ? MAX_CAPACITY : settings.workers;
    return settings;
}

static void append(struct need_text *out, const char *first, const char *second)
{
    const size_t length = strlen(out->text);
    snprintf(out->text + length, sizeof out->text - length, "%s%s", first, second);
}

static void append_setting(struct need_text *out, enum setting_id id,
                           const struct settings *settings)
{
    append(out, setting_table[id].name, "=");
    append(out, setting_text(id, settings).text, "");
}

static void append_policies(struct need_text *out, needy_id id, struct settings settings)
{
    const char *separator = "";
    const char *last = NULL;
    for (const struct policy *const *policy = policies; *policy; policy++) {
        settings.policy = *policy;
        if (!need_is_met(id, &settings) || !policy_is_offered(*policy, &settings))
            continue;
        if (last) {
            append(out, separator, last);
            separator = ", ";
        }
        last = (*policy)->name;
    }
    append(out, *separator ? " or " : "", last ? last : "");
}

static struct need_text explain_unheeded(enum setting_id id, const struct settings *settings)
{
    const struct proxy *proxy = proxy_of(settings);
    struct need_text out = {""};
    const char *separator = "; it counts after SET proxy=";
    append_setting(&out, id, settings);
    append(&out, " has no effect under ", "");
    append_setting(&out, SETTING_PROXY, settings);
    if (proxy->replaces.has[id])
        append(&out, ", as that follows the rules of ", proxy->title);
    for (enum proxy_id other = 0; other < PROXY_COUNT; other++) {
        if (proxy_heeds(proxies[other], id)) {
            append(&out, separator, setting_table[SETTING_PROXY].keywords[other]);
            separator = " or ";
        }
    }
    return out;
}

struct need_text need_explain(needy_id id, const struct settings *settings)
{
    if (!is_heeded(id, settings))
        return explain_unheeded((enum setting_id)id, settings);
    const struct need *need = first_unmet(id, settings);
    const struct parameter *needed = &setting_table[need->setting];
    const enum setting_id alternative = alternative_of(need);
    struct need_text out = {""};
    static const char *const others[NEEDY_COUNT] = {[NEEDY_WEIGHT] = "a server's weight",
                                                    [NEEDY_KINDS] = "a request's posts= or stream=",
                                                    [NEEDY_PRIORITY] = "a request's priority"};
    if (others[id])
        append(&out, others[id], "");
    else
        append_setting(&out, (enum setting_id)id, settings);
    append(&out, " has no effect under ", "");
    append_setting(&out, need->setting, settings);
    if (alternative < SETTING_COUNT) {
        append(&out, " and ", "");
        append_setting(&out, alternative, settings);
    }
    append(&out, "; it counts after SET ", needed->name);
    append(&out, "=", "");
    if (needed->type == PARAMETER_OPAQUE)
        append_policies(&out, id, *settings);
    else
        append(&out, need->value ? need->value : needed->example, "");
    if (alternative < SETTING_COUNT) {
        append(&out, " or ", setting_table[alternative].name);
        append(&out, "=", setting_table[alternative].example);
    }
    return out;
}

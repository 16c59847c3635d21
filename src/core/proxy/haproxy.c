/* HAProxy's rules, as measured on version 2.6.12. lbsh-proxies(7) has them in prose. */
#include "core/policy/policy.h"
#include "core/proxy/proxy.h"

static struct proxy_terms terms(const struct settings *settings)
{
    return (struct proxy_terms){
        .silence_timeout = settings->timeout,
        .stream_timeout =
            settings->stream_timeout > 0 ? settings->stream_timeout : settings->timeout,
        .connect_timeout = settings->connect_timeout,
        .knows_streams = true,
        .streams = settings->streams,
        .queue_timeout =
            settings->queue_timeout > 0 ? settings->queue_timeout : settings->connect_timeout,
        .front_limit = settings->front_maxconn,
        .own_queues = true,
        .empties_queue_of_doubted = settings->redispatch > 0,
        .backups = settings->all_backups ? BACKUPS_WHEN_NONE_UP : FIRST_BACKUP_WHEN_NONE_UP,
        .avoidance = AVOIDS_LAST,
        .checks_only_connect = settings->health_kind == HEALTH_TCP,
        .check_when_changing = settings->health_fast,
        .check_when_down = settings->health_down,
    };
}

/* To HAProxy a connection that timed out is one that failed, as a refused one is. */
static failure_set kinds_of(const struct try_end *end)
{
    return end->outcome == OUTCOME_TIMEOUT && !end->was_sent ? failure_kinds(OUTCOME_REFUSAL, 0)
                                                             : end->kinds;
}

/* NULL if there is none. */
static const char *obstacle_to_retry(const struct settings *settings, const struct try_end *end)
{
    if (!end->reached_server)
        return "HAProxy never retries that";
    if (end->answer_had_begun)
        return "its answer had begun, so it cannot be retried";
    if (!(settings->retry_on & kinds_of(end)))
        return "that is not in retry-on";
    if (end->is_post && end->was_sent && !switch_or(settings->retry_posts, true))
        return "a POST is not sent twice, by disable-l7-retry";
    return end->retries >= proxy_retries(settings, end) ? "its retries are used up" : NULL;
}

/* A hash would only give the same server again, so there it takes a reason to move. */
static bool redispatches(const struct settings *settings, const struct try_end *end)
{
    const uint32_t every =
        settings->redispatch == UNLIMITED ? proxy_retries(settings, end) : settings->redispatch;
    return every > 0 && (end->server_is_doubted || (end->retries + 1) % every == 0 ||
                         (settings->policy->spread != SPREAD_BY_KEY && end->actives > 1));
}

static struct retry_plan plan_retry(const struct settings *settings, const struct try_end *end)
{
    const char *obstacle = obstacle_to_retry(settings, end);
    if (obstacle)
        return (struct retry_plan){.words = obstacle};

    const micros pause =
        settings->connect_timeout > 0 ? LESSER(settings->connect_timeout, SECOND) : SECOND;
    const micros wait = end->outcome == OUTCOME_REFUSAL ? pause : 0;
    if (redispatches(settings, end))
        return (struct retry_plan){.place = RETRY_AFRESH,
                                   .wait = end->actives > 1 ? 0 : wait,
                                   .words = "it is redispatched, avoiding only the last server"};

    const bool lost_connection = end->was_sent && (end->outcome == OUTCOME_TIMEOUT ||
                                                   end->kinds == failure_kinds(OUTCOME_ERROR, 0));
    return (struct retry_plan){
        .place = lost_connection ? RETRY_WITHOUT_SLOT : RETRY_IN_SLOT,
        .wait = wait,
        .words = settings->redispatch == 0
                     ? "it is retried on the same server, without option redispatch"
                     : "it is retried on the same server, as no redispatch is due yet"};
}

/* `observe`: any answer that is not one of the errors ends a run of them. */
static struct check_penalty hear_of_end(const struct settings *settings, const struct try_end *end,
                                        struct track_record *record)
{
    if (end->is_retried && end->was_sent) /* it is retried before it is observed */
        return (struct check_penalty){0};
    const bool is_error = settings->eject_on & kinds_of(end) && !end->answer_had_begun;
    record->failures = is_error ? record->failures + 1 : 0;
    if (record->failures < settings->eject)
        return (struct check_penalty){0};
    record->failures = 0;
    switch (settings->on_error) {
    case ON_ERROR_FASTINTER:
        return (struct check_penalty){.hastens = true};
    case ON_ERROR_SUDDEN_DEATH:
        return (struct check_penalty){.hastens = true, .fails = 1, .leaving = 1};
    case ON_ERROR_MARK_DOWN:
        return (struct check_penalty){.hastens = true, .fails = settings->health_fall};
    case ON_ERROR_FAIL_CHECK:
        break;
    }
    return (struct check_penalty){.hastens = true, .fails = 1};
}

const struct proxy haproxy_proxy = {
    .title = "HAProxy",
    .failures_counted = "towards the error-limit",
    .reads.has = {[SETTING_STREAMS] = true,
                  [SETTING_STREAM_TIMEOUT] = true,
                  [SETTING_RETRY_POSTS] = true,
                  [SETTING_CONNECT_TIMEOUT] = true,
                  [SETTING_REDISPATCH] = true,
                  [SETTING_ALL_BACKUPS] = true,
                  [SETTING_FRONT_MAXCONN] = true,
                  [SETTING_HEALTH_KIND] = true,
                  [SETTING_HEALTH_FAST] = true,
                  [SETTING_HEALTH_DOWN] = true,
                  [SETTING_ON_ERROR] = true},
    .replaces.has = {[SETTING_RETRY_BACKOFF] = true,
                     [SETTING_RETRY_JITTER] = true,
                     [SETTING_RETRY_ELSEWHERE] = true,
                     [SETTING_EJECT_TIME] = true,
                     [SETTING_EJECT_MAX] = true},
    .terms = terms,
    .plan_retry = plan_retry,
    .hear_of_end = hear_of_end,
};

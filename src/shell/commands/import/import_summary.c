#include "shell/commands/import/import_summary.h"

#include "base/escape.h"
#include "core/policy/policy.h"
#include "core/proxy/proxy.h"
#include "import/log/objects.h"

#include <inttypes.h>

struct pool_tally {
    size_t backups, drained, down, unchecked, limited;
    uint32_t least_capacity, most_capacity, least_weight, most_weight;
};

static struct pool_tally tally_of(const struct config *config)
{
    struct pool_tally tally = {.least_capacity = UINT32_MAX, .least_weight = UINT32_MAX};
    for (size_t i = 0; i < config->server_count; i++) {
        const struct config_server *server = &config->servers[i];
        tally.backups += server->backup;
        tally.drained += server->state == CONFIG_DRAINED;
        tally.down += server->state == CONFIG_DOWN;
        tally.unchecked += server->unchecked;
        tally.limited += server->capacity > 0;
        if (server->capacity > 0)
            tally.least_capacity = LESSER(tally.least_capacity, server->capacity);
        tally.most_capacity = GREATER(tally.most_capacity, server->capacity);
        tally.least_weight = LESSER(tally.least_weight, server->weight);
        tally.most_weight = GREATER(tally.most_weight, server->weight);
    }
    return tally;
}

static void start_line(struct buffer *out, const char *label)
{
    buffer_format(out, "\n  %-11s", label);
}

static void write_servers(struct buffer *out, const struct config *config,
                          const struct pool_tally *tally)
{
    enum { MOST_NAMED = 3 };
    const size_t named = config->server_count > MOST_NAMED + 1 ? MOST_NAMED : config->server_count;
    start_line(out, "servers");
    for (size_t i = 0; i < named; i++)
        buffer_format(out, "%s%s", i > 0 ? ", " : "", config->servers[i].name);
    if (named < config->server_count)
        buffer_format(out, " and %zu more", config->server_count - named);
    if (tally->backups > 0)
        buffer_format(out, "; %zu as backup", tally->backups);
    if (tally->drained > 0)
        buffer_format(out, "; %zu drained", tally->drained);
    if (tally->down > 0)
        buffer_format(out, "; %zu down", tally->down);
}

static void write_algorithm(struct buffer *out, const struct config *config,
                            const struct settings *settings, const struct pool_tally *tally)
{
    const struct hashed_key key = hashed_key_named(text_of(config->key));
    start_line(out, "algorithm");
    buffer_add_string(out, settings->policy->name);
    if (key.name && !config->key_is_for_limit)
        buffer_format(out, " of %s", key.description);
    if (tally->least_weight < tally->most_weight)
        buffer_format(out, ", with weights from %" PRIu32 " to %" PRIu32, tally->least_weight,
                      tally->most_weight);
    if (settings->balancers > 1)
        buffer_format(out, ", in each of %" PRIu32 " processes", settings->balancers);
}

static void write_limits(struct buffer *out, const struct config *config,
                         const struct settings *settings, const struct pool_tally *tally)
{
    const struct proxy_terms terms = proxy_of(settings)->terms(settings);
    if (tally->limited == 0 && terms.front_limit == UNLIMITED)
        return;
    start_line(out, "limits");
    if (tally->limited > 0) {
        if (tally->least_capacity < tally->most_capacity)
            buffer_format(out, "%" PRIu32 " to ", tally->least_capacity);
        buffer_format(out, "%" PRIu32 " at once on ", tally->most_capacity);
        if (tally->limited < config->server_count)
            buffer_format(out, "%zu of the servers", tally->limited);
        else
            buffer_add_string(out, "each server");
        buffer_add_string(out, settings->queue > 0 ? ", with a queue" : ", with no queue");
    }
    if (terms.front_limit != UNLIMITED)
        buffer_format(out, "%s%" PRIu32 " at once in all", tally->limited > 0 ? "; " : "",
                      terms.front_limit);
}

static void write_rate(struct buffer *out, const struct settings *settings)
{
    if (settings->rate_limit == 0)
        return;
    start_line(out, "rate");
    buffer_format(out, "%s a second %s, and %" PRIu32 " at once%s",
                  rounded_text(settings->rate_limit).text,
                  settings->rate_by == RATE_BY_OBJECT ? "from each client" : "in all",
                  settings->rate_burst, settings->balancers > 1 ? ", in each process" : "");
}

static void write_checks(struct buffer *out, const struct config *config,
                         const struct settings *settings, const struct pool_tally *tally)
{
    start_line(out, "checks");
    if (settings->health > 0)
        buffer_format(
            out, "%s every %s; down after %" PRIu32 ", up after %" PRIu32,
            proxy_of(settings)->terms(settings).checks_only_connect ? "a connection" : "a request",
            micros_text(settings->health).text, settings->health_fall, settings->health_rise);
    else
        buffer_add_string(out, "none");
    if (tally->unchecked > 0)
        buffer_format(out, "; %zu not checked", tally->unchecked);
    if (settings->eject > 0 && !proxy_heeds(proxy_of(settings), SETTING_EJECT_TIME))
        buffer_add_string(out, "; failed requests count too");
    else if (settings->eject > 0 && config->server_count > 1)
        buffer_format(out, "; a server rests for %s after %" PRIu32 " failure%s",
                      micros_text(settings->eject_time).text, settings->eject,
                      PLURAL(settings->eject));
}

static void write_timeouts(struct buffer *out, const struct settings *settings,
                           const struct pool_tally *tally)
{
    const struct proxy_terms terms = proxy_of(settings)->terms(settings);
    start_line(out, "time-outs");
    if (terms.silence_timeout > 0)
        buffer_format(out, "%s of silence from a server", micros_text(terms.silence_timeout).text);
    else
        buffer_add_string(out, "none for a server");
    if (terms.stream_timeout != terms.silence_timeout)
        buffer_format(out, ", or %s in a stream", micros_text(terms.stream_timeout).text);
    if (tally->limited > 0 && settings->queue > 0 && terms.queue_timeout > 0)
        buffer_format(out, "; %s in the queue", micros_text(terms.queue_timeout).text);
}

static void write_retries(struct buffer *out, const struct config *config,
                          const struct settings *settings)
{
    const bool may_stay = proxy_heeds(proxy_of(settings), SETTING_REDISPATCH);
    start_line(out, "retries");
    if (settings->retries == 0 || (!may_stay && config->server_count == 1)) {
        buffer_add_string(out, "none");
        return;
    }
    if (settings->retries == UNLIMITED)
        buffer_add_string(out, "on each other server");
    else
        buffer_format(out, "up to %" PRIu32 ", %s", settings->retries,
                      !may_stay                  ? "on other servers"
                      : settings->redispatch > 0 ? "with redispatch"
                                                 : "on the same server");
    buffer_format(out, ", after %s", setting_text(SETTING_RETRY_ON, settings).text);
}

void import_summary_write(struct buffer *out, const struct config *config,
                          const struct settings *settings)
{
    const struct pool_tally tally = tally_of(config);
    buffer_format(
        out, "%s %s %s has %zu server%s%s.", config->importer->title, config->importer->pool_word,
        show(text_of(config->backend)).text, config->server_count, PLURAL(config->server_count),
        proxy_of(settings)->terms(settings).streams ? ", and its requests are streams" : "");
    write_servers(out, config, &tally);
    write_algorithm(out, config, settings, &tally);
    write_limits(out, config, settings, &tally);
    write_rate(out, settings);
    write_checks(out, config, settings, &tally);
    write_timeouts(out, settings, &tally);
    write_retries(out, config, settings);
    buffer_add_string(out, "\nLIST shows the commands that make this pool.\n");
}

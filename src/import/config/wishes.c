#include "import/config/wishes.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "core/settings/failures.h"

PRINTF_LIKE(4)
static struct wish *add(struct wishes *wishes, enum wish_place place, const char *rivals,
                        const char *format, ...)
{
    struct wish *wish = &wishes->of[wishes->count++];
    va_list arguments;
    *wish = (struct wish){.place = place, .rivals = rivals};
    va_start(arguments, format);
    vsnprintf(wish->text, sizeof wish->text, format, arguments);
    va_end(arguments);
    return wish;
}

/* Each program's word for a kind of failure. */
static const struct {
    const char *kind;
    const char *haproxy;
    const char *nginx;
} failure_words[] = {
    {"refusal", "conn-failure", "error"},
    {"reset", "empty-response", NULL},
    {"timeout", "response-timeout", "timeout"},
};

static void add_failures(struct wish *wish, const struct settings *settings)
{
    const bool is_nginx = settings->proxy == PROXY_NGINX;
    for (size_t bit = 0; failure_names[bit]; bit++) {
        const char *name = failure_names[bit];
        const char *word = is_digit(name[0]) ? name : NULL;
        for (size_t i = 0; i < COUNT_OF(failure_words); i++)
            if (strcmp(name, failure_words[i].kind) == 0)
                word = is_nginx ? failure_words[i].nginx : failure_words[i].haproxy;
        const size_t length = strlen(wish->text);
        if (word && settings->retry_on >> bit & 1)
            snprintf(wish->text + length, sizeof wish->text - length, " %s%s",
                     is_nginx && is_digit(word[0]) ? "http_" : "", word);
    }
}

static void wish_of_haproxys_checks(struct wishes *wishes, const bool *given,
                                    const struct settings *values, bool had_checks,
                                    bool has_request)
{
    if (values->health > 0 && values->health_kind == HEALTH_HTTP && !has_request &&
        (given[SETTING_HEALTH_KIND] || !had_checks))
        add(wishes, WISH_IN_POOL, "option httpchk|option tcp-check|tcp-check",
            "option httpchk GET /")
            ->comment = "TODO: replace / with a URL that fails whenever real requests would";
    if (values->health > 0 && !had_checks)
        add(wishes, WISH_ON_SERVERS, "no-check", "check");
    if (given[SETTING_HEALTH])
        add(wishes, WISH_ON_SERVERS, "", "inter %s", micros_text(values->health).text);
    if (given[SETTING_HEALTH_FALL])
        add(wishes, WISH_ON_SERVERS, "", "fall %" PRIu32, values->health_fall);
    if (given[SETTING_EJECT]) {
        add(wishes, WISH_ON_SERVERS, "", "observe %s", values->streams ? "layer4" : "layer7");
        add(wishes, WISH_ON_SERVERS, "", "error-limit %" PRIu32, values->eject);
        add(wishes, WISH_ON_SERVERS, "", "on-error mark-down");
    }
}

static void wish_of_haproxy(struct wishes *wishes, const bool *given, const struct settings *values,
                            const struct settings *before, const struct config *config)
{
    if (given[SETTING_POLICY])
        add(wishes, WISH_IN_POOL, "balance", "balance leastconn");
    if (given[SETTING_TIMEOUT])
        add(wishes, WISH_IN_POOL, "timeout server", "timeout server %s",
            micros_text(values->timeout).text);
    if (given[SETTING_RETRIES])
        add(wishes, WISH_IN_POOL, "retries", "retries %" PRIu32, values->retries);
    if (given[SETTING_REDISPATCH])
        add(wishes, WISH_IN_POOL, "option redispatch", "option redispatch");
    if (given[SETTING_RETRY_ON])
        add_failures(add(wishes, WISH_IN_POOL, "retry-on", "retry-on"), values);
    if (given[SETTING_RETRY_POSTS])
        add(wishes, WISH_AS_FIRST_RULE, "",
            "http-request disable-l7-retry if { method POST PATCH LOCK }");
    wish_of_haproxys_checks(wishes, given, values, before->health > 0, config->has_check_request);
    if (given[SETTING_CAPACITY])
        add(wishes, WISH_ON_SERVERS, "", "maxconn %" PRIu32, values->capacity);
    if (given[SETTING_SLOW_START])
        add(wishes, WISH_ON_SERVERS, "", "slowstart %s", micros_text(values->slow_start).text);
}

static void wish_of_nginx(struct wishes *wishes, const bool *given, const struct settings *values)
{
    if (given[SETTING_POLICY])
        add(wishes, WISH_IN_POOL, "random", "least_conn");
    if (given[SETTING_EJECT]) {
        add(wishes, WISH_ON_SERVERS, "", "max_fails=%" PRIu32, values->eject);
        add(wishes, WISH_ON_SERVERS, "", "fail_timeout=%s", micros_text(values->eject_time).text);
    }
    if (given[SETTING_TIMEOUT])
        add(wishes, WISH_IN_ROUTES, "read_timeout", "read_timeout %s",
            micros_text(values->timeout).text);
    if (given[SETTING_RETRY_ON] && values->streams)
        add(wishes, WISH_IN_ROUTES, "next_upstream", "next_upstream on");
    else if (given[SETTING_RETRY_ON] || given[SETTING_RETRY_POSTS])
        add_failures(add(wishes, WISH_IN_ROUTES, "next_upstream", "next_upstream"), values);
    if (given[SETTING_RETRIES])
        add(wishes, WISH_IN_ROUTES, "next_upstream_tries", "next_upstream_tries %" PRIu32,
            values->retries + 1);
}

struct wishes wishes_of(const struct config *config, const struct settings *before,
                        const struct setting_change *change, uint32_t more_servers)
{
    struct wishes wishes = {.proxy = before->proxy,
                            .module = config->module ? config->module : "proxy_",
                            .more_servers = more_servers};
    if (wishes.proxy == PROXY_NGINX)
        wish_of_nginx(&wishes, change->given.has, &change->values);
    else
        wish_of_haproxy(&wishes, change->given.has, &change->values, before, config);
    return wishes;
}

void wishes_write(const struct wishes *wishes, const char *separator, bool with_comments,
                  struct buffer *out)
{
    const bool is_nginx = wishes->proxy == PROXY_NGINX;
    const char *lead = "";
    for (const struct wish *wish = wishes->of; wish < wishes->of + wishes->count; wish++) {
        const bool opens = wish == wishes->of || wish[-1].place != WISH_ON_SERVERS;
        const bool closes =
            wish + 1 == wishes->of + wishes->count || wish[1].place != WISH_ON_SERVERS;
        if (wish->comment && with_comments) {
            buffer_format(out, "%s# %s", lead, wish->comment);
            lead = separator;
        }
        if (wish->place != WISH_ON_SERVERS) {
            buffer_format(out, "%s%s%s%s", lead,
                          wish->place == WISH_IN_ROUTES ? wishes->module : "", wish->text,
                          is_nginx ? ";" : "");
        } else { /* a run of the servers' options makes one directive */
            if (opens)
                buffer_format(out, "%s%s", lead, is_nginx ? "server ..." : "default-server");
            buffer_format(out, " %s%s", wish->text, is_nginx && closes ? ";" : "");
        }
        lead = separator;
    }
    if (wishes->more_servers > 0)
        buffer_format(out, "%s%" PRIu32 " more server%s", lead, wishes->more_servers,
                      PLURAL(wishes->more_servers));
}

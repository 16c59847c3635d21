/* A backend of HAProxy's in lbsh's terms. */
#include "base/cursor.h"
#include "core/settings/settings.h"
#include "import/config/haproxy.h"

#include <inttypes.h>
#include <stdio.h>

enum { MODE_HTTP = 1 };

struct translation {
    struct config_parser *parser;
    const struct proxy *backend;
    const struct rule_findings *rules;
    bool queues;
    bool checks;
};

static int64_t capacity_of(const struct server_line *line)
{
    return GREATER(line->options[OPTION_MAXCONN].number, line->options[OPTION_MINCONN].number);
}

directive_id proxy_first_with(const struct proxy *backend, enum server_option option)
{
    for (size_t i = 0; i < backend->line_count; i++)
        if (backend->lines[i].options[option].number > 0 &&
            backend->lines[i].options[option].from != NO_DIRECTIVE)
            return backend->lines[i].options[option].from;
    return NO_DIRECTIVE;
}

static enum config_state state_of(const struct server_line *line)
{
    if (line->options[OPTION_DISABLED].number)
        return CONFIG_DOWN;
    return line->options[OPTION_WEIGHT].number == 0 ? CONFIG_DRAINED : CONFIG_UP;
}

static bool add_line(struct translation *t, const struct server_line *line)
{
    const struct config_value *options = line->options;
    const struct text name = parser_word(t->parser, line->id, 1);
    const struct text address = parser_word(t->parser, line->id, line->is_template ? 3 : 2);
    const struct config_server server = {
        .weight = (uint32_t)GREATER(options[OPTION_WEIGHT].number, 1),
        .capacity = (uint32_t)capacity_of(line),
        .backup = options[OPTION_BACKUP].number,
        .unchecked = t->checks && !server_line_is_checked(line),
        .state = state_of(line),
    };
    for (int64_t number = line->first; number <= line->last; number++) {
        char numbered[CONFIG_MAX_NAME_BYTES + NUMBER_MAX_DIGITS + 1];
        snprintf(numbered, sizeof numbered, "%.*s%" PRId64,
                 (int)LESSER(name.length, CONFIG_MAX_NAME_BYTES), name.bytes, number);
        if (!describe_server(t->parser, line->id, line->is_template ? text_of(numbered) : name,
                             address, server))
            return false;
    }
    return true;
}

static bool add_servers(struct translation *t)
{
    const struct proxy *backend = t->backend;
    const struct config *config = t->parser->config;
    size_t repeated = 0;
    for (size_t i = 0; i < backend->line_count; i++)
        t->checks = t->checks || server_line_is_checked(&backend->lines[i]);
    for (size_t i = 0; i < backend->line_count; i++)
        if (!add_line(t, &backend->lines[i]))
            return false;
    if (!describe_names(t->parser, &repeated))
        return false;
    for (size_t i = 0, count = 0; i < backend->line_count && count <= repeated; i++) {
        count += (size_t)(backend->lines[i].last - backend->lines[i].first) + 1;
        if (count > repeated)
            parser_warn(t->parser, backend->lines[i].id,
                        "another server is called %s already, so this one is %s",
                        config->servers[repeated].written, config->servers[repeated].name);
    }
    for (size_t i = 0; i < config->server_count; i++)
        t->queues = t->queues || config->servers[i].capacity > 0;
    return true;
}

/* Each process has its own limits. */
static void set_queues(const struct translation *t, const struct proxy *global)
{
    const struct proxy *backend = t->backend;
    const int64_t front = t->rules->limit;
    const int64_t whole = global->maxconn.number;
    const int64_t limit = front > 0 && whole > 0 ? LESSER(front, whole) : GREATER(front, whole);
    if (limit > 0)
        describe_count(
            t->parser, "front-maxconn",
            LESSER(LESSER(limit, INT32_MAX) * GREATER(global->processes.number, 1), INT32_MAX));
    if (backend->all_backups.number)
        describe_word(t->parser, "all-backups", "on");
    describe_word(t->parser, "queue", "unlimited");
    if (backend->queue_timeout.number > 0)
        describe_time(t->parser, "queue-timeout", backend->queue_timeout.number);
}

struct config_value proxy_commonest(struct config_parser *parser, const struct proxy *backend,
                                    enum server_option option, bool of_checked, const char *what)
{
    struct ballot ballot = {0};
    for (size_t i = 0; i < backend->line_count; i++) {
        const struct server_line *line = &backend->lines[i];
        for (int64_t n = line->first;
             n <= line->last && (!of_checked || server_line_is_checked(line)); n++)
            ballot_add(parser, &ballot, line->options[option], line->id);
    }
    return ballot_settle(parser, &ballot, what);
}

/* As in ws, chat_ws or websocket-servers. */
static bool is_named_for_websockets(struct text name)
{
    while (name.length > 0) {
        if (text_among(cursor_take_letters(&name), "ws wss websocket websockets socketio"))
            return true;
        name = text_after(name, name.length > 0);
    }
    return false;
}

static bool has_websockets(const struct translation *t)
{
    const bool tunnels = t->backend->tunnel_timeout.number > 0;
    return t->rules->has_upgrade_rule
               ? tunnels || !t->rules->has_other_requests
               : tunnels && is_named_for_websockets(text_of(t->parser->config->backend));
}

/* A TCP connection is a tunnel from the start. */
static void set_timeouts(const struct translation *t)
{
    const struct proxy *backend = t->backend;
    const bool is_tcp = backend->http.number != MODE_HTTP;
    const bool streams = is_tcp || has_websockets(t);
    const micros server = backend->server_timeout.number;
    const micros tunnel =
        backend->tunnel_timeout.number > 0 ? backend->tunnel_timeout.number : server;
    const micros timeout = is_tcp ? tunnel : server;
    if (streams)
        describe_word(t->parser, "streams", "on");
    if (backend->connect_timeout.number > 0)
        describe_time(t->parser, "connect-timeout", backend->connect_timeout.number);
    if (timeout > 0)
        describe_time(t->parser, "timeout", timeout);
    if (tunnel != timeout)
        describe_time(t->parser, "stream-timeout", tunnel);
    describe_new_line(t->parser);
}

static void set_retries(const struct translation *t)
{
    const struct proxy *backend = t->backend;
    const int64_t retries = LESSER(backend->retries.number, MOST_RETRIES);
    const int64_t refusal = failures_named(TEXT("refusal"));
    /* Only over HTTP can a request be retried once it has been sent. */
    const bool resends = backend->http.number == MODE_HTTP && !t->rules->spares_all;
    const int64_t kinds = resends ? backend->retry_on.number : backend->retry_on.number & refusal;
    /* A negative argument counts back from the last retry. */
    const int64_t argument = backend->redispatch.number;
    const int64_t every =
        argument < 0 ? GREATER(retries + 1 + argument, 1) : LESSER(argument, MOST_RETRIES);
    t->parser->config->resending_is_fixed =
        t->rules->spares_all || t->rules->spares_some || t->rules->may_skip_sparing;
    if (argument == -1)
        describe_word(t->parser, "redispatch", "on");
    else if (argument != 0)
        describe_count(t->parser, "redispatch", every);
    if (retries == 0 || kinds == 0)
        return;
    describe_count(t->parser, "retries", retries);
    describe_failures(t->parser, "retry-on", kinds);
    if (kinds != refusal && t->rules->spares_posts)
        describe_word(t->parser, "retry-posts", "off");
    if (kinds != refusal)
        parser_warn(t->parser, t->rules->spares_some,
                    "this disable-l7-retry is left out: lbsh tells only POSTs from other requests");
    if (backend->retries.number > MOST_RETRIES)
        parser_warn(t->parser, backend->retries.from, "retries go up to %d in lbsh", MOST_RETRIES);
}

static void warn_of_the_rest(const struct translation *t)
{
    const struct proxy *backend = t->backend;
    describe_persistence(t->parser, backend->persistence);
    if (backend->prefers_last.number)
        parser_warn(t->parser, backend->prefers_last.from,
                    "prefer-last-server is left out, so each request is balanced afresh");
    if (backend->disabled.number)
        parser_warn(t->parser, backend->disabled.from, "this backend is disabled in HAProxy");
    parser_warn(t->parser, proxy_first_with(backend, OPTION_AGENT),
                "agent-check is left out: no agent changes a server's weight or state");
    parser_warn(t->parser, proxy_first_with(backend, OPTION_REDIR),
                "redir is left out: the server does the work itself");
    for (size_t i = 0; i < backend->line_count; i++) {
        const struct server_line *line = &backend->lines[i];
        const struct config_value least = line->options[OPTION_MINCONN];
        if (least.number > 0 && least.number < capacity_of(line))
            parser_warn(t->parser, least.from,
                        "minconn is left out: the limit is maxconn at any load");
        if (line->is_template && line->options[OPTION_RESOLVERS].number)
            parser_warn(t->parser, line->id,
                        "no name is resolved, so all of this template's servers are up; DOWN "
                        "those that DNS does not fill");
    }
}

bool haproxy_describe(struct config_parser *parser, directive_id section,
                      const struct proxy *backend, const struct proxy *global,
                      const struct rule_findings *rules)
{
    struct translation t = {.parser = parser, .backend = backend, .rules = rules};
    if (backend->line_count == 0)
        return FAIL_IN(parser, section, "this backend has no servers");
    if (!add_servers(&t))
        return false;
    haproxy_describe_policy(parser, section, backend, t.queues);
    if (global->processes.number > 1)
        describe_count(parser, "balancers", global->processes.number);
    if (parser->request->cores > 0)
        parser_note(parser, section, "cores= changes nothing, as HAProxy's threads balance as one");
    describe_new_line(parser);
    set_queues(&t, global);
    const micros slow_start =
        proxy_commonest(parser, backend, OPTION_SLOWSTART, false, "slowstart").number;
    if (slow_start > 0)
        describe_time(parser, "slow-start", slow_start);
    describe_new_line(parser);
    if (t.checks && !haproxy_describe_checks(parser, backend))
        return false;
    parser->config->checks_are_fixed = proxy_first_with(backend, OPTION_TRACK) != NO_DIRECTIVE;
    parser->config->has_check_request = check_script_asks(backend->checks);
    set_timeouts(&t);
    set_retries(&t);
    warn_of_the_rest(&t);

    if (global->rate_limit.number > 0)
        parser_warn(parser, global->rate_limit.from, "this limit on the rate is left out");
    return true;
}

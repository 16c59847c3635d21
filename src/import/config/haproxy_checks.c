/* HAProxy's health checks in lbsh's terms. */
#include "core/settings/settings.h"
#include "import/config/haproxy.h"

/* What Patroni and its like answer on one server only, and what Redis says of that server. */
static bool asks_for_role(struct text word)
{
    struct text query;
    text_cut(word, '?', &word, &query);
    word.length -= word.length > 1 && text_ends_with(word, "/");
    static const char *const roles[] = {"/primary",    "/master", "/leader",    "/standby-leader",
                                        "/read-write", "/writer", "role:master"};
    for (size_t i = 0; i < COUNT_OF(roles); i++)
        if (text_ends_with(word, roles[i]))
            return true;
    return false;
}

void check_script_take(const struct config_parser *parser, struct check_script *script,
                       directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);
    const bool is_off = word_is_among(keyword, "no default");
    const struct text name = parser_word(parser, id, is_off ? 2 : 1);
    const bool is_type = (is_off || word_is_among(keyword, "option type")) &&
                         (text_ends_with(name, "chk") || text_ends_with(name, "-check"));
    if (is_type) {
        script->follows_steps = !is_off && text_is(name, "tcp-check");
        script->has_protocol = !is_off && !script->follows_steps;
        /* What an earlier httpchk asked for is replaced, but the steps stay. */
        if (!text_ends_with(parser_word(parser, script->role, 0), "-check"))
            script->role = NO_DIRECTIVE;
    } else if (!word_is_among(keyword, "http-check tcp-check")) {
        return;
    }
    script->expects |= text_is(keyword, "tcp-check") && text_is(name, "expect");
    for (uint32_t i = 2; i < parser->directives[id].word_count; i++)
        if (asks_for_role(parser_word(parser, id, i)))
            script->role = id;
}

/* `server` is the directive that names a healthcheck section. */
static bool read_section(struct config_parser *parser, directive_id server,
                         struct check_script *script)
{
    uint32_t index = parser->directives[server].word_count - 1;
    while (index > 1 && !parser_word_is(parser, server, index - 1, "healthcheck"))
        index--;
    const struct text name = parser_word(parser, server, index);
    directive_id id = NO_DIRECTIVE + 1;
    while (id < parser->end &&
           (parser->directives[id].skipped || !parser_word_is(parser, id, 0, "healthcheck") ||
            !text_equal(parser_word(parser, id, 1), name)))
        id++;
    if (id == parser->end)
        return FAIL_IN(parser, server, "no healthcheck section is called '%s'", show(name).text);
    *script = (struct check_script){0};
    for (id++; id < parser->end && !haproxy_is_header(parser, id); id++)
        if (!parser->directives[id].skipped)
            check_script_take(parser, script, id);
    return true;
}

/* The first checked server's script stands for all. */
static bool find_script(struct config_parser *parser, const struct proxy *backend,
                        struct check_script *script)
{
    enum { MOST_COMPARED = 100 };
    bool is_first = true;
    for (size_t i = 0, compared = 0; i < backend->line_count && compared < MOST_COMPARED; i++) {
        const struct server_line *line = &backend->lines[i];
        const struct config_value section = line->options[OPTION_HEALTHCHECK];
        struct check_script own = backend->checks;
        if (!server_line_is_checked(line))
            continue;
        compared += section.number != 0;
        if (section.number && !read_section(parser, section.from, &own))
            return false;
        if (is_first)
            *script = own;
        else if (check_script_asks(own) != check_script_asks(*script))
            parser_warn(parser, line->id,
                        "the kind of check differs here, but lbsh has one for all; it takes the "
                        "first server's");
        is_first = false;
    }
    return true;
}

static int64_t commonest(struct config_parser *parser, const struct proxy *backend,
                         enum server_option option, const char *what)
{
    return proxy_commonest(parser, backend, option, true, what).number;
}

static void set_observing(struct config_parser *parser, const struct proxy *backend)
{
    const int64_t kinds = commonest(parser, backend, OPTION_OBSERVE, "observe");
    if (kinds == 0)
        return;
    describe_count(parser, "eject", commonest(parser, backend, OPTION_ERROR_LIMIT, "error-limit"));
    describe_failures(parser, "eject-on", kinds);
    describe_word(parser, "on-error",
                  setting_table[SETTING_ON_ERROR]
                      .keywords[commonest(parser, backend, OPTION_ON_ERROR, "on-error")]);
    describe_new_line(parser);
}

static void set_count(struct config_parser *parser, const struct proxy *backend,
                      enum server_option option, const char *what, const char *key)
{
    const struct config_value count = proxy_commonest(parser, backend, option, true, what);
    describe_count(parser, key, LESSER(count.number, MOST_CHECKS));
    if (count.number > MOST_CHECKS)
        parser_warn(parser, count.from, "fall and rise go up to %d in lbsh", MOST_CHECKS);
}

/* Unless check-ssl says, a check has its server's TLS only if it goes to the server's own port. */
static bool is_checked_over_tls(const struct server_line *line)
{
    const struct config_value *options = line->options;
    if (!options[OPTION_CHECK].number)
        return false;
    if (options[OPTION_CHECK_SSL].from != NO_DIRECTIVE)
        return options[OPTION_CHECK_SSL].number != 0;
    return options[OPTION_SSL].number && !options[OPTION_CHECK_PORT].number;
}

static void warn_of_checks(struct config_parser *parser, const struct proxy *backend,
                           struct check_script script)
{
    if (check_script_asks(script) && parser->config->server_count > 1)
        parser_warn(parser, script.role,
                    "this check asks for a role, so it passes on one server only, and that gets "
                    "all the requests; lbsh checks health alone, so DOWN the others");
    for (size_t i = 0; i < backend->line_count && !check_script_asks(script); i++)
        if (is_checked_over_tls(&backend->lines[i]))
            parser_note(parser, backend->lines[i].id,
                        "the check's TLS handshake is left out, so it notices no hung server; "
                        "after SET health-kind=http it does");
    parser_warn(parser, proxy_first_with(backend, OPTION_TRACK),
                "track is taken as a check of this server's own");
    parser_warn(parser, proxy_first_with(backend, OPTION_SHUTS_SESSIONS),
                "on-marked-down and on-marked-up are left out: a server keeps its connections");
    parser_warn(parser, proxy_first_with(backend, OPTION_INIT_STATE),
                "init-state is left out: a server starts in service, as with init-state up");
}

bool haproxy_describe_checks(struct config_parser *parser, const struct proxy *backend)
{
    struct check_script script = {0};
    if (!find_script(parser, backend, &script))
        return false;
    const micros fast = commonest(parser, backend, OPTION_FASTINTER, "fastinter");
    const micros down = commonest(parser, backend, OPTION_DOWNINTER, "downinter");
    describe_time(parser, "health", commonest(parser, backend, OPTION_INTER, "inter"));
    set_count(parser, backend, OPTION_FALL, "fall", "health-fall");
    set_count(parser, backend, OPTION_RISE, "rise", "health-rise");
    if (!check_script_asks(script))
        describe_word(parser, "health-kind", "tcp");
    else if (backend->check_timeout.number > 0)
        describe_time(parser, "health-timeout", backend->check_timeout.number);
    if (fast > 0)
        describe_time(parser, "health-fast", fast);
    if (down > 0)
        describe_time(parser, "health-down", down);
    describe_new_line(parser);
    set_observing(parser, backend);
    warn_of_checks(parser, backend, script);
    return true;
}

#include "import/config/nginx_scope.h"

#include "base/cursor.h"
#include "import/config/nginx.h"

const char *const nginx_prefixes[MODULE_COUNT] = {
    [MODULE_PROXY] = "proxy_", [MODULE_FASTCGI] = "fastcgi_", [MODULE_UWSGI] = "uwsgi_",
    [MODULE_SCGI] = "scgi_",   [MODULE_GRPC] = "grpc_",       [MODULE_MEMCACHED] = "memcached_"};

enum module nginx_take_module(struct text *keyword)
{
    enum module module = MODULE_PROXY;
    while (module < MODULE_COUNT && !cursor_take_keyword(keyword, nginx_prefixes[module]))
        module++;
    return module;
}

static bool check_one_value(struct config_parser *parser, directive_id id)
{
    return parser->directives[id].word_count == 2 ||
           FAIL_IN(parser, id, "%s needs one value, and then a ;",
                   show(parser_word(parser, id, 0)).text);
}

/* nginx's `error` is one of the connection, and no answer. */
static bool take_next_upstream(struct config_parser *parser, directive_id id,
                               struct config_value *value)
{
    bool is_off = false;
    *value = (struct config_value){0, id};
    for (uint32_t i = 1; i < GREATER(parser->directives[id].word_count, 2); i++) {
        const struct text word = parser_word(parser, id, i);
        if (text_is(word, "off"))
            is_off = true;
        else if (word_is_among(word, "error on"))
            value->number |= failures_named(TEXT("refusal reset"));
        else if (text_is(word, "timeout"))
            value->number |= failures_named(word);
        else if (word_is_among(word,
                               "http_403 http_404 http_429 http_500 http_502 http_503 http_504"))
            value->number |= failures_named(text_after(word, TEXT("http_").length));
        else if (text_is(word, "non_idempotent"))
            value->number |= NON_IDEMPOTENT;
        else if (!word_is_among(word, "invalid_header invalid_response not_found denied"))
            return FAIL_IN(parser, id, "%s needs failures such as error or http_500, not '%s'",
                           show(parser_word(parser, id, 0)).text, show(word).text);
    }
    value->number = is_off ? 0 : value->number;
    return true;
}

static bool take_of_module(struct config_parser *parser, directive_id id, struct text name,
                           struct module_scope *scope)
{
    const struct text keyword = parser_word(parser, id, 0);
    const struct text word = parser_word(parser, id, 1);
    struct config_value deadline = {0};
    if (text_is(name, "next_upstream"))
        return take_next_upstream(parser, id, &scope->values[ROUTE_RETRY_ON]);
    if (text_is(name, "next_upstream_tries"))
        return check_one_value(parser, id) &&
               value_read_count(parser, id, keyword, word, 0, INT32_MAX,
                                &scope->values[ROUTE_TRIES]);
    if (word_is_among(name, "read_timeout timeout"))
        return check_one_value(parser, id) &&
               value_read_time(
                   parser, id, keyword, word,
                   &scope->values[text_is(name, "timeout") ? ROUTE_TCP_TIMEOUT : ROUTE_TIMEOUT]);
    if (text_is(name, "cache"))
        scope->omitted[OMITS_CACHE] = text_is(word, "off") ? NO_DIRECTIVE : id;
    if (!word_is_among(name, "next_upstream_timeout connect_timeout send_timeout"))
        return !text_is(name, "pass") || check_one_value(parser, id);
    if (!check_one_value(parser, id) || !value_read_time(parser, id, keyword, word, &deadline))
        return false;
    if (text_is(name, "connect_timeout"))
        scope->values[ROUTE_CONNECT_TIMEOUT] = deadline;
    if (text_is(name, "next_upstream_timeout"))
        scope->omitted[OMITS_DEADLINE] = deadline.number > 0 ? id : NO_DIRECTIVE;
    return true;
}

/* A directive that lacks its semicolon swallows the next, and so may hide one that counts. */
static bool check_swallowed(struct config_parser *parser, directive_id id)
{
    for (uint32_t i = 1; i + 1 < parser->directives[id].word_count; i++) {
        struct text word = parser_word(parser, id, i);
        if (text_is(word, "worker_processes") ||
            (nginx_take_module(&word) < MODULE_COUNT &&
             word_is_among(word, "pass next_upstream next_upstream_tries read_timeout")))
            return FAIL_IN(parser, id, "a ; is missing before %s",
                           show(parser_word(parser, id, i)).text);
    }
    return true;
}

bool nginx_names_format(const struct config_parser *parser, directive_id access_log)
{
    const struct text format = parser_word(parser, access_log, 2);
    return format.length > 0 && !text_is(format, "combined");
}

/* Whether an error_page hands a failed request to another location. */
static bool is_fallback(const struct config_parser *parser, directive_id id)
{
    const uint32_t last = parser->directives[id].word_count - 1;
    bool takes_failures = false;
    for (uint32_t i = 1; i < last; i++)
        takes_failures |= word_is_among(parser_word(parser, id, i), "502 504");
    return takes_failures && text_starts_with(parser_word(parser, id, last), "@") &&
           text_starts_with(parser_word(parser, id, last - 1), "=");
}

/* Of those that hold for every module; or OMISSION_COUNT. */
static enum omission omission_of(const struct config_parser *parser, directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);

    if (text_is(keyword, "limit_conn"))
        return OMITS_CONNECTIONS;
    if (text_is(keyword, "error_page") && is_fallback(parser, id))
        return OMITS_FALLBACK;
    return text_is(keyword, "health_check") ? OMITS_CHECKS : OMISSION_COUNT;
}

/* Lays the block's own directives over what it has inherited. */
static bool take_directives(struct config_parser *parser, struct block_scope *scope)
{
    directive_id own_log = NO_DIRECTIVE;
    bool sets_limits = false;  /* and so inherits none */
    bool sets_headers = false; /* and so inherits none */
    for (directive_id id = scope->header + 1; id < scope->end; id = nginx_next(parser, id)) {
        struct text name = parser_word(parser, id, 0);
        const enum module module = nginx_take_module(&name);
        const enum omission omission = omission_of(parser, id);
        if (!check_swallowed(parser, id) ||
            (module < MODULE_COUNT && !take_of_module(parser, id, name, &scope->of[module])))
            return false;
        for (size_t i = 0; omission != OMISSION_COUNT && i < MODULE_COUNT; i++)
            scope->of[i].omitted[omission] = id;
        if (text_is(name, "limit_req") && !sets_limits) {
            scope->limits = (struct limits){id, scope->end};
            sets_limits = true;
        }
        if (text_is(name, "limit_req_dry_run"))
            scope->is_dry_run = parser_word_is(parser, id, 1, "on");
        if (text_is(name, "access_log") && !nginx_names_format(parser, own_log))
            scope->access_log = own_log = id;
        if (parser_word_is(parser, id, 0, "proxy_set_header")) {
            scope->upgrades = (sets_headers && scope->upgrades) ||
                              (text_is(parser_word(parser, id, 1), "upgrade") &&
                               parser_word(parser, id, 2).length > 0);
            sets_headers = true;
        }
    }
    return true;
}

bool nginx_scope_of_file(struct config_parser *parser, struct block_scope *scope)
{
    *scope = (struct block_scope){.end = parser->end};
    for (enum module module = 0; module < MODULE_COUNT; module++) {
        struct config_value *values = scope->of[module].values;
        values[ROUTE_RETRY_ON].number = failures_named(TEXT("refusal reset timeout"));
        values[ROUTE_TIMEOUT].number = MINUTE;
        values[ROUTE_TCP_TIMEOUT].number = 10 * MINUTE;
    }
    return take_directives(parser, scope);
}

bool nginx_scope_of_block(struct config_parser *parser, const struct block_scope *outer,
                          directive_id header, struct block_scope *scope)
{
    const struct text keyword = parser_word(parser, header, 0);
    *scope = *outer;
    scope->outer = outer->header;
    scope->header = header;
    scope->end = parser->directives[header].block_end;
    scope->is_stream = outer->is_stream || text_is(keyword, "stream");
    if (text_is(keyword, "location")) {
        const uint32_t path = parser_word_is(parser, header, 1, "^~") ? 2 : 1;
        scope->is_root = parser_word_is(parser, header, path, "/");
    }
    return take_directives(parser, scope);
}

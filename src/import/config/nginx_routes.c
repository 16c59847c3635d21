/* Finds the blocks that pass requests to an upstream, and what most of them agree on. */
#include "base/memory.h"
#include "import/config/nginx.h"
#include "import/config/nginx_scope.h"

#include <strings.h>

struct route_walk {
    struct config_parser *parser;
    struct text upstream;
    directive_id module_block; /* the http or stream that the upstream is in, if any */
    struct ballot retry_on, tries, connect_timeouts;
    struct ballot timeouts, stream_timeouts; /* of the routes without and with WebSockets or TCP */
    directive_id stream_route;
    size_t routes;
    struct limits limits; /* of the main route: that of location /, or else the first */
    bool has_root;
    struct ballot limited; /* a vote for each route's first limit_req, or for none */
    bool is_stream;
    directive_id access_log;
    directive_id by_variable; /* a route whose upstream cannot be told */
};

/* The http or stream block around a directive, or NO_DIRECTIVE. */
static directive_id module_block_of(const struct config_parser *parser, directive_id id)
{
    directive_id block = NO_DIRECTIVE + 1;
    while (nginx_next(parser, block) <= id)
        block = nginx_next(parser, block);
    return word_is_among(parser_word(parser, block, 0), "http stream") ? block : NO_DIRECTIVE;
}

void nginx_add_alias(struct config_parser *parser, struct text address, size_t owner)
{
    const enum alias_kind kind = owner == ALIAS_ELSEWHERE ? ALIAS_FOREIGN : ALIAS_ADDRESS;
    aliases_add(&parser->config->aliases, address, "", kind, owner);
    if (text_ends_with(address, "]") || !text_contains(address, ':'))
        aliases_add(&parser->config->aliases, address, CONFIG_DEFAULT_PORT, kind, owner);
}

/* Adds one to the parser's routes. Its `block` may still be an `if`, which is within `outer`. */
static void list_route(struct config_parser *parser, struct route route, directive_id outer)
{
    const bool is_inner = route.block != NO_DIRECTIVE &&
                          word_is_among(parser_word(parser, route.block, 0), "if limit_except");
    route.anchor = is_inner ? route.block : route.pass;
    route.block = is_inner ? outer : route.block;
    if (RESERVE(parser->routes, parser->route_capacity, parser->route_count + 1))
        parser->routes[parser->route_count++] = route;
    else
        parser->out_of_memory = true;
}

/* Marks the routes that differ from these values. */
static void compare_routes(struct config_parser *parser, int64_t retry_on, micros timeout)
{
    for (size_t i = 0; i < parser->route_count; i++) {
        parser->routes[i].retries_otherwise = parser->routes[i].retry_on != retry_on;
        parser->routes[i].waits_otherwise |= parser->routes[i].timeout != timeout;
    }
}

static struct text host_of(struct text target)
{
    struct text scheme;
    struct text rest;
    if (text_cut(target, ':', &scheme, &rest) && text_starts_with(rest, "//"))
        target = text_after(rest, 2);
    size_t length = 0;
    while (length < target.length && !strchr("/$?", target.bytes[length]))
        length++;
    return (struct text){target.bytes, length};
}

static void add_limits(struct route_walk *walk, const struct block_scope *scope, directive_id route)
{
    const struct limits limits = scope->is_dry_run ? (struct limits){0} : scope->limits;
    if (walk->limited.count == 0 || (scope->is_root && !walk->has_root))
        walk->limits = limits;
    walk->has_root |= scope->is_root;
    ballot_add(walk->parser, &walk->limited, (struct config_value){limits.first, limits.first},
               route);
}

static bool are_alike(const struct config_parser *parser, directive_id a, directive_id b)
{
    if (a == NO_DIRECTIVE || b == NO_DIRECTIVE)
        return a == b;
    for (uint32_t i = 1; i <= parser->directives[a].word_count; i++)
        if (!text_equal(parser_word(parser, a, i), parser_word(parser, b, i)))
            return false;
    return true;
}

/* lbsh has one limit for all requests, and that of a route such as /login must not become it. */
static void settle_limits(struct route_walk *walk, struct routing *routing)
{
    const struct config_value *votes = walk->limited.votes;
    for (size_t i = 0; i < walk->limited.count && !walk->has_root; i++)
        if (votes[i].number == NO_DIRECTIVE)
            walk->limits = (struct limits){0};
    for (size_t i = 0; i < walk->limited.count; i++)
        if (!are_alike(walk->parser, (directive_id)votes[i].number, walk->limits.first))
            parser_warn(
                walk->parser, votes[i].from, "%s",
                votes[i].number == NO_DIRECTIVE
                    ? "this route has no limit_req, but lbsh limits its requests like the others"
                    : "limit_req is left out: it is for some routes only, and lbsh has one limit "
                      "for all");
    free(walk->limited.votes);
    routing->limit = walk->limits.first;
    routing->limit_end = walk->limits.end;
}

static void add_route(struct route_walk *walk, const struct block_scope *scope, enum module module,
                      directive_id id)
{
    static const char *const consequences[] = {
        [OMITS_DEADLINE] = "retries go on however long the request has taken",
        [OMITS_CACHE] = "every request goes to a server",

        [OMITS_CONNECTIONS] = "no request is rejected for it",
        [OMITS_CHECKS] = "SET health=5s health-fall=1 health-rise=1 is like its defaults",
        [OMITS_FALLBACK] = "a request that fails here is answered nowhere else"};
    const struct module_scope *own = &scope->of[module];
    walk->routes++;
    add_limits(walk, scope, id);
    /* A part of a configuration may lack its stream block. A proxy_pass without a scheme can only
     * stand in one. */
    const struct text target = parser_word(walk->parser, id, 1);
    walk->is_stream = scope->is_stream || (walk->module_block == NO_DIRECTIVE &&
                                           parser_word_is(walk->parser, id, 0, "proxy_pass") &&
                                           !text_contains(target, ':'));
    const bool streams = walk->is_stream || (module == MODULE_PROXY && scope->upgrades);
    walk->stream_route = streams ? id : walk->stream_route;
    if (!nginx_names_format(walk->parser, walk->access_log))
        walk->access_log = scope->access_log;
    ballot_add(walk->parser, &walk->retry_on, own->values[ROUTE_RETRY_ON], id);
    ballot_add(walk->parser, &walk->connect_timeouts, own->values[ROUTE_CONNECT_TIMEOUT], id);
    ballot_add(walk->parser, &walk->tries, own->values[ROUTE_TRIES], id);
    ballot_add(walk->parser, streams ? &walk->stream_timeouts : &walk->timeouts,
               own->values[walk->is_stream ? ROUTE_TCP_TIMEOUT : ROUTE_TIMEOUT], id);
    for (enum omission omission = 0; omission < OMISSION_COUNT; omission++)
        parser_warn(walk->parser, own->omitted[omission], "%s is left out: %s",
                    show(parser_word(walk->parser, own->omitted[omission], 0)).text,
                    consequences[omission]);
}

/* Whether the block is of http where the upstream is of stream, or the other way round. */
static bool is_foreign(const struct route_walk *walk, const struct block_scope *scope)
{
    return walk->module_block != NO_DIRECTIVE && scope->header != NO_DIRECTIVE &&
           scope->is_stream != parser_word_is(walk->parser, walk->module_block, 0, "stream");
}

static void meet_route(struct route_walk *walk, const struct block_scope *scope, directive_id id)
{
    struct text name = parser_word(walk->parser, id, 0);
    const enum module module = nginx_take_module(&name);
    if (module == MODULE_COUNT || !text_is(name, "pass"))
        return;
    const struct text target = parser_word(walk->parser, id, 1);
    const struct text host = host_of(target);
    if (host.length == 0) {
        walk->by_variable = is_foreign(walk, scope) ? walk->by_variable : id;
    } else if (!is_foreign(walk, scope) && host.length == walk->upstream.length &&
               strncasecmp(host.bytes, walk->upstream.bytes, host.length) == 0) {
        struct config *config = walk->parser->config;
        config->module = config->module ? config->module : nginx_prefixes[module];
        config->resending_is_fixed |= module == MODULE_MEMCACHED;
        add_route(walk, scope, module, id);
        const struct config_value *own = scope->of[module].values;
        list_route(walk->parser,
                   (struct route){.pass = id,
                                  .block = scope->header,
                                  .retry_on = own[ROUTE_RETRY_ON].number,
                                  .timeout = own[ROUTE_TIMEOUT].number,
                                  .waits_otherwise = scope->upgrades},
                   scope->outer);
    } else {
        nginx_add_alias(walk->parser, text_starts_with(target, "unix:") ? target : host,
                        ALIAS_ELSEWHERE);
    }
}

/* Where no route is found, what holds around the upstream stands in for one. */
static void assume_route(struct route_walk *walk, const struct block_scope *around,
                         directive_id upstream)
{
    struct config_parser *parser = walk->parser;
    add_route(walk, around, MODULE_PROXY, upstream);
    describe_block(parser, NO_DIRECTIVE);
    describe_block(parser, around->header);
    parser_warn(parser, parser->unread_include, "cannot find %s; whatever it sets is left out",
                show(parser_word(parser, parser->unread_include, 1)).text);
    parser_warn(parser, walk->by_variable,
                "a variable names the upstream here, so this block's own time-outs and "
                "retries are left out");
}

/* `scopes` is room for a stack of the blocks that are open. */
static bool walk_blocks(struct route_walk *walk, directive_id upstream, struct block_scope *scopes)
{
    struct config_parser *parser = walk->parser;
    struct block_scope *scope = scopes;
    struct block_scope around_upstream = {0};
    if (!nginx_scope_of_file(parser, scope))
        return false;
    for (directive_id id = NO_DIRECTIVE + 1; id < parser->end; id++) {
        while (id >= scope->end)
            scope--;
        if (id == upstream)
            around_upstream = *scope;
        if (parser->directives[id].block_end == NO_DIRECTIVE) {
            const size_t routes = walk->routes;
            meet_route(walk, scope, id);
            for (size_t i = 0; walk->routes > routes && scopes + i <= scope; i++)
                describe_block(parser, scopes[i].header);
        } else if (word_is_among(parser_word(parser, id, 0),
                                 "http stream server location if limit_except")) {
            if (!nginx_scope_of_block(parser, scope, id, scope + 1))
                return false;
            scope++;
        } else {
            id = nginx_next(parser, id) - 1;
        }
    }
    if (walk->routes == 0)
        assume_route(walk, &around_upstream, upstream);
    return true;
}

/* http and stream each have their own formats. */
static bool find_log_format(struct config_parser *parser, directive_id module_block,
                            directive_id access_log)
{
    const struct text name = parser_word(parser, access_log, 2);
    for (directive_id id = module_block + 1; name.length > 0 && id < parser->end; id++) {
        if (!parser_word_is(parser, id, 0, "log_format") ||
            !text_equal(parser_word(parser, id, 1), name))
            continue;
        struct buffer format = {0};
        for (uint32_t i = text_starts_with(parser_word(parser, id, 2), "escape=") ? 3 : 2;
             i < parser->directives[id].word_count; i++)
            buffer_add(&format, parser_word(parser, id, i));
        parser->config->log_format = format.failed ? NULL : memory_string(buffer_text(&format));
        buffer_free(&format);
        return parser->config->log_format || FAIL_MEMORY(parser->error);
    }
    return true;
}

bool nginx_follow_routes(struct config_parser *parser, directive_id upstream,
                         struct routing *routing)
{
    struct route_walk walk = {.parser = parser,
                              .upstream = parser_word(parser, upstream, 1),
                              .module_block = module_block_of(parser, upstream)};
    struct block_scope *scopes = memory_new(CONFIG_MAX_NESTING + 1, sizeof *scopes);
    const bool walked = scopes ? walk_blocks(&walk, upstream, scopes) : FAIL_MEMORY(parser->error);
    free(scopes);
    settle_limits(&walk, routing);
    const int64_t retried = ballot_settle(parser, &walk.retry_on, "what is retried").number;
    routing->retry_on = retried & ~NON_IDEMPOTENT;
    if (walk.is_stream) /* it has no answers to wait for */
        routing->retry_on &= failures_named(TEXT("refusal"));
    routing->retries_posts =
        !walk.is_stream &&
        (retried & NON_IDEMPOTENT || parser_is_before(parser, PROGRAM_VERSION(1, 9, 13)));
    routing->tries = ballot_settle(parser, &walk.tries, "the number of tries").number;
    routing->connect_timeout =
        ballot_settle(parser, &walk.connect_timeouts, "the connect time-out").number;
    routing->has_streams = walk.timeouts.count == 0;
    const micros plain = ballot_settle(parser, &walk.timeouts, "the read time-out").number;
    const micros of_streams =
        ballot_settle(parser, &walk.stream_timeouts, "the read time-out").number;
    routing->timeout = routing->has_streams ? of_streams : plain;
    routing->stream_timeout = of_streams != routing->timeout ? of_streams : 0;
    compare_routes(parser, retried, plain);
    if (!routing->has_streams)
        parser_note(parser, walk.stream_route,
                    "only some routes carry WebSockets, so a request is a stream only with status "
                    "101 in a log, or with stream=on");
    return walked && find_log_format(parser, walk.module_block, walk.access_log);
}

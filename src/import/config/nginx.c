/* An upstream of nginx's in lbsh's terms. */
#include "import/config/nginx.h"

#include "base/cursor.h"
#include "base/memory.h"

enum server_option {
    OPTION_WEIGHT,
    OPTION_MAX_CONNS,
    OPTION_MAX_FAILS,
    OPTION_FAIL_TIMEOUT,
    OPTION_SLOW_START,
    OPTION_COUNT
};

static const char *const option_names[] = {"weight", "max_conns", "max_fails", "fail_timeout",
                                           "slow_start"};

struct upstream {
    bool is_chosen; /* the others are only checked */
    const char *policy;
    directive_id method;
    struct config_value heaviest, queue, queue_timeout;
    bool has_zone;
    directive_id script; /* that picks the servers */

    struct ballot ballots[OPTION_COUNT];
};

static bool take_parameter(struct config_parser *parser, directive_id id, struct text word,
                           struct config_value *values, struct config_server *server)
{
    struct text key;
    struct text value;
    text_cut(word, '=', &key, &value);
    for (enum server_option each = 0; each < OPTION_COUNT; each++) {
        if (!text_equal(key, text_of(option_names[each])))
            continue;
        if (each == OPTION_FAIL_TIMEOUT || each == OPTION_SLOW_START)
            return value_read_time(parser, id, key, value, &values[each]);
        const int64_t least = each == OPTION_WEIGHT ? 1 : 0;
        return value_read_count(parser, id, key, value, least, INT32_MAX, &values[each]);
    }
    if (text_is(word, "backup"))
        server->backup = true;
    else if (word_is_among(word, "down drain"))
        server->state = text_is(word, "down") ? CONFIG_DOWN : CONFIG_DRAINED;
    else if (word_is_among(key, "resolve service"))
        parser_warn(parser, id,
                    "no name is resolved, so this is one server; ADD more if DNS gives more");
    else if (word_is_among(word, "server keepalive zone least_conn ip_hash hash random"))
        return FAIL_IN(parser, id, "a ; is missing before %s", show(word).text);
    else if (!word_is_among(key, "route sid id"))
        return FAIL_IN(parser, id,
                       "unknown parameter '%s'; a server takes weight=, max_conns=, max_fails=, "
                       "fail_timeout=, backup and down",
                       show(word).text);
    return true;
}

static bool take_server(struct config_parser *parser, struct upstream *upstream, directive_id id)
{
    const struct text address = parser_word(parser, id, 1);
    struct config_server server = {0};
    struct config_value values[OPTION_COUNT] = {[OPTION_WEIGHT] = {.number = 1},
                                                [OPTION_MAX_FAILS] = {.number = 1},
                                                [OPTION_FAIL_TIMEOUT] = {.number = 10 * SECOND}};
    if (address.length == 0 || text_contains(address, '='))
        return FAIL_IN(parser, id, "server needs an address");
    for (uint32_t i = 2; i < parser->directives[id].word_count; i++)
        if (!take_parameter(parser, id, parser_word(parser, id, i), values, &server))
            return false;
    nginx_add_alias(parser, address,
                    upstream->is_chosen ? parser->config->server_count : ALIAS_ELSEWHERE);
    if (!upstream->is_chosen)
        return true;
    server.weight = (uint32_t)values[OPTION_WEIGHT].number;
    server.capacity = (uint32_t)values[OPTION_MAX_CONNS].number;
    if (server.weight > upstream->heaviest.number)
        upstream->heaviest = values[OPTION_WEIGHT];

    /* A backup, or a server that is not up, votes only with the values that its line gives. */
    for (enum server_option each = OPTION_MAX_FAILS; each < OPTION_COUNT; each++)
        if (values[each].from != NO_DIRECTIVE || parser->config->server_count == 0 ||
            (!server.backup && server.state == CONFIG_UP))
            ballot_add(parser, &upstream->ballots[each], values[each], id);
    return describe_server(parser, id, address, address, server);
}

static bool take_method(struct config_parser *parser, struct upstream *upstream, directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);
    const uint32_t count = parser->directives[id].word_count;
    upstream->method = id;
    if ((text_is(keyword, "least_conn") && count == 1) ||
        (word_is_among(keyword, "least_time fair") && count <= 3))
        upstream->policy = "nginx-least-conn";
    else if (text_is(keyword, "ip_hash") && count == 1)
        upstream->policy = "nginx-ip-hash";
    else if (text_is(keyword, "hash") && count == 2)
        upstream->policy = "nginx-hash";
    else if (text_is(keyword, "hash") && count == 3 && parser_word_is(parser, id, 2, "consistent"))
        upstream->policy = "ring";
    else if (text_is(keyword, "random") &&
             (count == 1 || (count <= 3 && parser_word_is(parser, id, 1, "two"))))
        upstream->policy = "nginx-random";
    else
        return FAIL_IN(parser, id, "%s does not take these values; is a ; missing?",
                       show(keyword).text);
    return true;
}

static bool take_queue(struct config_parser *parser, struct upstream *upstream, directive_id id)
{
    struct text key;
    struct text value;
    upstream->queue_timeout.number = MINUTE;
    return value_read_count(parser, id, TEXT("queue"), parser_word(parser, id, 1), 1, INT32_MAX,
                            &upstream->queue) &&
           (!text_cut(parser_word(parser, id, 2), '=', &key, &value) ||
            value_read_time(parser, id, key, value, &upstream->queue_timeout));
}

static bool take_member(struct config_parser *parser, struct upstream *upstream, directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);
    if (parser->directives[id].block_end != NO_DIRECTIVE)
        return FAIL_IN(parser, id, "an upstream holds no blocks; is a } missing above?");
    if (upstream->is_chosen)
        describe_directive(parser, id, NO_DIRECTIVE);
    if (text_is(keyword, "server"))
        return take_server(parser, upstream, id);
    for (uint32_t i = 1; i + 1 < parser->directives[id].word_count; i++)
        if (parser_word_is(parser, id, i, "server"))
            return FAIL_IN(parser, id, "a ; is missing before server");
    if (word_is_among(keyword, "least_conn ip_hash hash random least_time fair"))
        return take_method(parser, upstream, id);
    if (text_is(keyword, "queue"))
        return take_queue(parser, upstream, id);
    if (text_is(keyword, "zone"))
        upstream->has_zone = true;
    else if (word_is_among(keyword, "sticky ntlm"))
        describe_persistence(parser, id);
    else if (text_starts_with(keyword, "balancer_by_lua"))
        upstream->script = id;
    else if (!text_starts_with(keyword, "keepalive") && !text_starts_with(keyword, "check_") &&
             !word_is_among(keyword, "include resolver resolver_timeout"))
        return parser_meet_unknown(parser, id, keyword,
                                   "server zone least_conn ip_hash hash random keepalive");
    return true;
}

static bool take_upstream(struct config_parser *parser, struct upstream *upstream,
                          directive_id block)
{
    for (directive_id id = block + 1; id < nginx_next(parser, block); id++)
        if (!take_member(parser, upstream, id))
            return false;
    return true;
}

static const char *key_of(const struct config_parser *parser, directive_id method)
{
    const struct text key = parser_word(parser, method, 1);
    if (parser_word_is(parser, method, 0, "ip_hash") ||
        word_is_among(key, "$remote_addr ${remote_addr} $binary_remote_addr"))
        return "client";
    if (word_is_among(key, "$uri ${uri} $document_uri"))
        return "decoded-path";
    return word_is_among(key, "$request_uri ${request_uri}") ? "uri" : "";
}

static void set_policy(struct config_parser *parser, const struct upstream *upstream)
{
    const directive_id id = upstream->method;
    const struct text method = parser_word(parser, id, 0);
    describe_key(parser, key_of(parser, id));
    describe_policy(parser, upstream->policy, text_ends_with(method, "hash"),
                    upstream->heaviest.from);
    if (text_is(method, "hash") && !*parser->config->key)
        describe_other_key(parser, id);
    if (parser_word_is(parser, id, 1, "$binary_remote_addr"))
        parser_warn(
            parser, id,
            "the address is hashed as $remote_addr has it, so a given client gets another server");
    if (word_is_among(method, "least_time fair") ||
        text_starts_with(parser_word(parser, id, 2), "least_time"))
        parser_warn(parser, id, "response times are left out: policy=%s counts connections",
                    upstream->policy);
    if (text_is(method, "random") && !parser_word_is(parser, id, 1, "two"))
        describe_count(parser, "choices", 1);
}

static void warn_of_script(struct config_parser *parser, directive_id script)
{
    const char *first = parser->config->servers[0].written;
    const bool is_placeholder =
        parser->config->server_count == 1 &&
        (text_starts_with(text_of(first), "0.") || text_starts_with(text_of(first), "127.") ||
         strstr(first, "placeholder"));
    if (is_placeholder)
        parser_warn(parser, script,
                    "Lua picks the servers, and %s is none, but a placeholder; ADD the real ones, "
                    "DOWN this one, and SET the policy that the Lua follows",
                    first);
    else
        parser_warn(parser, script,
                    "Lua picks the servers, which need not be those that are listed; SET the "
                    "policy that it follows");
}

/* A hash or a single draw needs no turns and no counts. */
static enum worker_memory memory_of(const struct config_parser *parser,
                                    const struct upstream *upstream, bool ejects)
{
    const struct config *config = parser->config;
    if (upstream->has_zone)
        return WORKERS_ACT_AS_ONE;
    for (size_t i = 0; i < config->server_count; i++)
        if (config->servers[i].capacity > 0)
            return WORKERS_COUNT_CONNECTIONS;
    if (config->server_count == 1)
        return WORKERS_ACT_AS_ONE;
    if (strcmp(upstream->policy, "nginx-least-conn") == 0 ||
        (parser_word_is(parser, upstream->method, 0, "random") &&
         parser_word_is(parser, upstream->method, 1, "two")))
        return WORKERS_COUNT_CONNECTIONS;
    if (ejects)
        return WORKERS_COUNT_FAILURES;
    return upstream->method == NO_DIRECTIVE ? WORKERS_TAKE_TURNS : WORKERS_ACT_AS_ONE;
}

static int64_t commonest(struct config_parser *parser, struct upstream *upstream,
                         enum server_option parameter)
{
    return ballot_settle(parser, &upstream->ballots[parameter], option_names[parameter]).number;
}

static void set_ejection(struct config_parser *parser, struct upstream *upstream, int64_t fails)
{
    if (fails == 0)
        return;
    const micros time = commonest(parser, upstream, OPTION_FAIL_TIMEOUT);
    describe_count(parser, "eject", fails);
    /* nginx counts whole seconds, so fail_timeout=0 acts like any other time below a second. */
    describe_time(parser, "eject-time", GREATER(time, MILLISECOND));
}

static void set_clients(struct config_parser *parser, const struct routing *routing)
{
    parser->config->resending_is_fixed |= parser_is_before(parser, PROGRAM_VERSION(1, 9, 13));
    if (routing->has_streams)
        describe_word(parser, "streams", "on");
    if (routing->connect_timeout > 0)
        describe_time(parser, "connect-timeout", routing->connect_timeout);
    if (routing->timeout > 0)
        describe_time(parser, "timeout", routing->timeout);
    if (routing->stream_timeout > 0)
        describe_time(parser, "stream-timeout", routing->stream_timeout);
    describe_new_line(parser);
    if (routing->tries == 1 || routing->retry_on == 0)
        return;
    if (routing->tries == 0)
        describe_word(parser, "retries", "all");
    else
        describe_count(parser, "retries", LESSER(routing->tries - 1, MOST_RETRIES));
    describe_failures(parser, "retry-on", routing->retry_on);
    if (routing->retries_posts)
        describe_word(parser, "retry-posts", "on");
}

static bool describe_upstream(struct config_parser *parser, struct upstream *upstream,
                              directive_id block)
{
    struct routing routing = {0};
    size_t repeated = 0; /* nginx allows that */
    if (!take_upstream(parser, upstream, block) || !describe_names(parser, &repeated) ||
        !nginx_follow_routes(parser, block, &routing))
        return false;
    if (parser->config->server_count == 0)
        return FAIL_IN(parser, block, "this upstream has no servers");
    set_policy(parser, upstream);
    warn_of_script(parser, upstream->script);
    const int64_t fails = commonest(parser, upstream, OPTION_MAX_FAILS);
    const bool hashes = text_ends_with(parser_word(parser, upstream->method, 0), "hash");
    int64_t balancers = 1;
    if (!nginx_describe_workers(parser, block, memory_of(parser, upstream, fails > 0), &balancers))
        return false;
    describe_new_line(parser);
    if (!nginx_describe_limit(parser, &routing, hashes, balancers))
        return false;
    describe_new_line(parser);
    if (upstream->queue.number > 0)
        describe_count(parser, "queue", upstream->queue.number);
    if (upstream->queue.number > 0 && upstream->queue_timeout.number > 0)
        describe_time(parser, "queue-timeout", upstream->queue_timeout.number);
    const micros slow_start = commonest(parser, upstream, OPTION_SLOW_START);
    if (slow_start > 0 && parser->config->server_count > 1)
        describe_time(parser, "slow-start", slow_start);
    describe_new_line(parser);
    set_ejection(parser, upstream, fails);
    describe_new_line(parser);
    set_clients(parser, &routing);
    return true;
}

struct upstream_list {
    struct listed_pool *all;
    size_t count, capacity;
};

/* An upstream outside both blocks counts as http's. */
enum { MODULE_HTTP, MODULE_STREAM, MODULE_COUNT };

static bool survey(struct config_parser *parser, struct upstream_list *lists)
{
    directive_id stream_end = NO_DIRECTIVE;
    for (directive_id id = NO_DIRECTIVE + 1; id < parser->end;) {
        const struct directive *directive = &parser->directives[id];
        const struct text keyword = parser_word(parser, id, 0);
        if (directive->word_count > 1 && directive->block_end != NO_DIRECTIVE &&
            !text_is(keyword, "upstream") &&
            (parser_word_is(parser, id, directive->word_count - 2, "upstream") ||
             word_is_among(parser_word(parser, id, directive->word_count - 1),
                           "http stream events server")))
            return FAIL_IN(parser, id, "a ; is missing after %s", show(keyword).text);
        stream_end = text_is(keyword, "stream") ? nginx_next(parser, id) : stream_end;
        if (text_is(keyword, "upstream")) {
            struct upstream_list *list = &lists[id < stream_end ? MODULE_STREAM : MODULE_HTTP];
            if (directive->word_count != 2 || directive->block_end == NO_DIRECTIVE)
                return FAIL_IN(parser, id, "upstream needs a name, and then a block");
            if (!take_upstream(parser, &(struct upstream){0}, id))
                return false;
            if (!RESERVE(list->all, list->capacity, list->count + 1))
                return FAIL_MEMORY(parser->error);
            list->all[list->count++] = (struct listed_pool){parser_word(parser, id, 1), id, false};
        }
        id = word_is_among(keyword, "http stream") ? id + 1 : nginx_next(parser, id);
    }
    return true;
}

static int compare_names(const void *left, const void *right)
{
    return text_compare(((const struct listed_pool *)left)->name,
                        ((const struct listed_pool *)right)->name);
}

/* http and stream each have their own names. One that is in both means http's, unless backend= has
 * stream/ before it. */
static bool choose(struct config_parser *parser, struct upstream_list *lists,
                   struct listed_pool *chosen)
{
    struct upstream_list *http = &lists[MODULE_HTTP];
    struct upstream_list *stream = &lists[MODULE_STREAM];
    struct text wanted = parser->request->backend;
    if (cursor_take_keyword(&wanted, "http/"))
        return http->count > 0 ? parser_choose(parser, http->all, http->count, wanted, chosen)
                               : FAIL_IN(parser, NO_DIRECTIVE, "http has no upstream");
    if (cursor_take_keyword(&wanted, "stream/"))
        return stream->count > 0 ? parser_choose(parser, stream->all, stream->count, wanted, chosen)
                                 : FAIL_IN(parser, NO_DIRECTIVE, "stream has no upstream");
    const size_t own = http->count;
    if (own == 0 || stream->count == 0) {
        const struct upstream_list *only = own > 0 ? http : stream;
        return parser_choose(parser, only->all, only->count, wanted, chosen);
    }
    if (!RESERVE(http->all, http->capacity, own + stream->count))
        return FAIL_MEMORY(parser->error);
    qsort(http->all, own, sizeof *http->all, compare_names);
    for (size_t i = 0; i < stream->count; i++)
        if (!bsearch(&stream->all[i], http->all, own, sizeof *http->all, compare_names))
            http->all[http->count++] = stream->all[i];
    if (!parser_choose(parser, http->all, http->count, wanted, chosen))
        return false;
    for (size_t i = 0; i < stream->count; i++)
        if (stream->all[i].id != chosen->id && text_equal(stream->all[i].name, chosen->name))
            parser_note(parser, stream->all[i].id,
                        "http's upstream was taken; backend=stream/%s takes this one",
                        show(chosen->name).text);
    return true;
}

static bool read_config(struct config_parser *parser, struct text text)
{
    struct upstream_list lists[MODULE_COUNT] = {{0}};
    struct upstream upstream = {.is_chosen = true, .policy = "nginx-round-robin"};
    struct listed_pool chosen = {0};
    if (!nginx_split(parser, text))
        return false;
    parser->muted = true;
    bool read = survey(parser, lists);
    parser->muted = false;
    read =
        read && choose(parser, lists, &chosen) && describe_upstream(parser, &upstream, chosen.id);
    parser->pool = chosen.id;
    free(lists[MODULE_HTTP].all);
    free(lists[MODULE_STREAM].all);
    for (enum server_option each = 0; each < OPTION_COUNT; each++)
        free(upstream.ballots[each].votes);
    return read;
}

static bool is_sign(struct text line)
{
    return text_ends_with(line, ";") || text_ends_with(line, "{") ||
           (text_ends_with(line, "}") && text_contains(line, ';'));
}

const struct importer nginx_importer = {
    .title = "nginx",
    .proxy = "nginx",
    .pool_word = "upstream",
    .example_version = "1.22.1",
    .most_major = 1,
    .most_minor = 99,
    .bare_time = SECOND,
    .time_units = "ms s m h d w M y",
    .adds_times = true,
    .log_dialect = LOG_DIALECT_NGINX,
    .logs_pool_for_no_server = true,
    .is_sign = is_sign,
    .read = read_config,
};

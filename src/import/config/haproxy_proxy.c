/* What each directive of a proxy says. */
#include "base/memory.h"
#include "core/settings/settings.h"
#include "import/config/haproxy.h"

#define READ_KEYWORDS                                                                              \
    "server server-template default-server balance hash-type hash-balance-factor mode timeout "    \
    "contimeout srvtimeout retries retry-on redispatch option no default maxconn rate-limit "      \
    "cookie appsession stick persist use-server log-format disabled enabled default_backend "      \
    "use_backend clitimeout hash-preserve-affinity"

/* Those that do not change where a request goes or how long it takes, old ones included. */
#define OTHER_KEYWORDS                                                                             \
    "acl backlog bind-process block capture clitcpka-cnt clitcpka-idle clitcpka-intvl "            \
    "compression crt declare description dispatch dynamic-cookie-key email-alert "                 \
    "error-log-format errorfile errorfiles errorloc errorloc302 errorloc303 external-check "       \
    "filter force-persist fullconn grace guid http-after-response http-check http-error "          \
    "http-request http-response http-reuse http-send-name-header id ignore-persist "               \
    "load-server-state-from-file log log-format-sd log-steps log-tag max-keep-alive-queue "        \
    "max-session-srv-conns monitor monitor-net monitor-uri quic-initial redirect reqadd "          \
    "reqallow reqdel reqdeny reqiallow reqidel reqideny reqipass reqirep reqisetbe reqitarpit "    \
    "reqpass reqrep reqsetbe reqtarpit rspadd rspdel rspdeny rspidel rspideny rspirep rsprep "     \
    "server-state-file-name source srvtcpka-cnt srvtcpka-idle srvtcpka-intvl ssl-f-use stats "     \
    "stick-table tcp-check tcp-request tcp-response transparent unique-id-format "                 \
    "unique-id-header use-fcgi-app"

#define OTHER_SERVER_SWITCHES                                                                      \
    "allow-0rtt check-reuse-pool check-send-proxy check-sni-auto check-via-socks4 force-sslv3 "    \
    "force-tlsv10 force-tlsv11 force-tlsv12 force-tlsv13 non-stick renegotiate send-proxy "        \
    "send-proxy-v2 send-proxy-v2-ssl send-proxy-v2-ssl-cn sni-auto ssl-reuse stick "               \
    "strict-maxconn tfo tls-tickets"

#define OTHER_SERVER_VALUES                                                                        \
    "agent-addr agent-inter agent-port agent-send alpn ca-file cc check-alpn "                     \
    "check-pool-conn-name check-proto check-sni ciphers ciphersuites client-sigalgs cookie "       \
    "crl-file crt curves guid idle-ping init-addr interface ktls log-bufsize log-proto "           \
    "max-reuse namespace npn pool-conn-name pool-low-conn pool-max-conn pool-purge-delay "         \
    "proto proxy-v2-options resolve-net resolve-opts resolve-prefer shard sigalgs sni socks4 "     \
    "source ssl-max-ver ssl-min-ver tcp-md5sig tcp-ut usesrc verify verifyhost ws"

#define LAYER7_FAILURES "refusal timeout reset 500 502 503 504"

enum keyword_type { SWITCHES_ON, SWITCHES_OFF, TAKES_WORD, TAKES_COUNT, TAKES_TIME };

static const struct server_keyword {
    const char *name;
    enum server_option option;
    enum keyword_type type;
    int64_t least, most;
} server_keywords[] = {
    {"weight", OPTION_WEIGHT, TAKES_COUNT, 0, CONFIG_MAX_WEIGHT},
    {"maxconn", OPTION_MAXCONN, TAKES_COUNT, 0, INT32_MAX},
    {"minconn", OPTION_MINCONN, TAKES_COUNT, 0, INT32_MAX},
    {"maxqueue", OPTION_MAXQUEUE, TAKES_COUNT, 0, INT32_MAX},
    {"fall", OPTION_FALL, TAKES_COUNT, 1, INT32_MAX},
    {"rise", OPTION_RISE, TAKES_COUNT, 1, INT32_MAX},
    {"error-limit", OPTION_ERROR_LIMIT, TAKES_COUNT, 1, INT32_MAX},
    {"id", OPTION_ID, TAKES_COUNT, 1, INT32_MAX},
    {"inter", OPTION_INTER, TAKES_TIME, 1, 0},
    {"fastinter", OPTION_FASTINTER, TAKES_TIME, 1, 0},
    {"downinter", OPTION_DOWNINTER, TAKES_TIME, 1, 0},
    {"slowstart", OPTION_SLOWSTART, TAKES_TIME, 0, 0},
    {"backup", OPTION_BACKUP, SWITCHES_ON, 0, 0},
    {"no-backup", OPTION_BACKUP, SWITCHES_OFF, 0, 0},
    {"disabled", OPTION_DISABLED, SWITCHES_ON, 0, 0},
    {"enabled", OPTION_DISABLED, SWITCHES_OFF, 0, 0},
    {"check", OPTION_CHECK, SWITCHES_ON, 0, 0},
    {"no-check", OPTION_CHECK, SWITCHES_OFF, 0, 0},
    {"agent-check", OPTION_AGENT, SWITCHES_ON, 0, 0},
    {"no-agent-check", OPTION_AGENT, SWITCHES_OFF, 0, 0},
    {"track", OPTION_TRACK, TAKES_WORD, 0, 0},
    {"observe", OPTION_OBSERVE, TAKES_WORD, 0, 0},
    {"on-error", OPTION_ON_ERROR, TAKES_WORD, 0, 0},
    {"on-marked-down", OPTION_SHUTS_SESSIONS, TAKES_WORD, 0, 0},
    {"on-marked-up", OPTION_SHUTS_SESSIONS, TAKES_WORD, 0, 0},
    {"redir", OPTION_REDIR, TAKES_WORD, 0, 0},
    {"resolvers", OPTION_RESOLVERS, TAKES_WORD, 0, 0},
    {"hash-key", OPTION_HASH_KEY, TAKES_WORD, 0, 0},
    {"init-state", OPTION_INIT_STATE, TAKES_WORD, 0, 0},
    {"healthcheck", OPTION_HEALTHCHECK, TAKES_WORD, 0, 0},
    {"ssl", OPTION_SSL, SWITCHES_ON, 0, 0},
    {"no-ssl", OPTION_SSL, SWITCHES_OFF, 0, 0},
    {"check-ssl", OPTION_CHECK_SSL, SWITCHES_ON, 0, 0},
    {"no-check-ssl", OPTION_CHECK_SSL, SWITCHES_OFF, 0, 0},
    {"port", OPTION_CHECK_PORT, TAKES_WORD, 0, 0},
    {"addr", OPTION_CHECK_PORT, TAKES_WORD, 0, 0},
};

struct proxy proxy_initial(void)
{
    return (struct proxy){
        .algorithm = {.number = BALANCE_DEFAULT},
        .draws = {.number = 2},
        .retries = {.number = 3},
        .retry_on = {.number = failures_named(TEXT("refusal"))},
        .default_server.options = {[OPTION_WEIGHT] = {.number = 1},
                                   [OPTION_INTER] = {.number = 2 * SECOND},
                                   [OPTION_FALL] = {.number = 3},
                                   [OPTION_RISE] = {.number = 2},
                                   [OPTION_ERROR_LIMIT] = {.number = 10}},
    };
}

/* The number that stands for an option's word; see enum server_option. */
static int64_t meaning_of(enum server_option option, struct text word)
{
    struct setting_change change = {0};
    struct error unknown; /* HAProxy's default then holds */
    switch (option) {
    case OPTION_ON_ERROR:
        return setting_parse(SETTING_ON_ERROR, word, &change, &unknown) ? change.values.on_error
                                                                        : 0;
    case OPTION_OBSERVE:
        if (text_is(word, "none"))
            return 0;
        return failures_named(text_is(word, "layer7") ? TEXT(LAYER7_FAILURES) : TEXT("refusal"));
    case OPTION_HASH_KEY:
        return !text_is(word, "id");
    case OPTION_INIT_STATE:
        return !text_is(word, "up");
    default:
        return !text_is(word, "none");
    }
}

static bool take_server_value(struct config_parser *parser, directive_id id,
                              const struct server_keyword *keyword, struct text word,
                              struct config_value *value)
{
    const struct text name = text_of(keyword->name);
    if (keyword->type == TAKES_COUNT)
        return value_read_count(parser, id, name, word, keyword->least, keyword->most, value);
    if (keyword->type == TAKES_TIME)
        return value_read_time(parser, id, name, word, value) &&
               (value->from != id || value->number >= keyword->least ||
                FAIL_IN(parser, id, "%s must be above 0", keyword->name));
    *value = (struct config_value){meaning_of(keyword->option, word), id};
    return true;
}

static bool take_server_options(struct config_parser *parser, directive_id id, uint32_t index,
                                struct config_value *options)
{
    const uint32_t count = parser->directives[id].word_count;
    for (bool after_unknown = false; index < count;) {
        const struct text word = parser_word(parser, id, index++);
        const struct server_keyword *keyword = NULL;
        for (size_t i = 0; i < COUNT_OF(server_keywords); i++)
            if (text_equal(word, text_of(server_keywords[i].name)))
                keyword = &server_keywords[i];
        const bool may_be_value = after_unknown;
        after_unknown = false;
        if (keyword && keyword->type <= SWITCHES_OFF) {
            options[keyword->option] = (struct config_value){keyword->type == SWITCHES_ON, id};
        } else if (keyword || word_is_among(word, OTHER_SERVER_VALUES)) {
            if (index == count)
                return FAIL_IN(parser, id, "%s needs a value", show(word).text);
            const struct text value = parser_word(parser, id, index++);
            if (keyword &&
                !take_server_value(parser, id, keyword, value, &options[keyword->option]))
                return false;
        } else if (!may_be_value && !word_is_among(word, OTHER_SERVER_SWITCHES) &&
                   !text_starts_with(word, "no-")) {
            if (!parser_meet_unknown(parser, id, word,
                                     "weight maxconn minconn maxqueue backup disabled check inter "
                                     "fastinter downinter fall rise slowstart"))
                return false;
            after_unknown = true;
        }
    }
    return true;
}

static bool take_template_range(struct config_parser *parser, struct server_line *line)
{
    struct text from;
    struct text to;
    struct config_value first = {.number = 1};
    struct config_value last = {0};
    const struct text range = parser_word(parser, line->id, 2);
    const struct text keyword = TEXT("server-template");
    if (text_contains(range, '$') || !text_cut(range, '-', &from, &to)) {
        from = TEXT("1");
        to = range;
    }
    if (!value_read_count(parser, line->id, keyword, from, 0, INT32_MAX, &first) ||
        !value_read_count(parser, line->id, keyword, to, first.number, INT32_MAX, &last))
        return false;
    line->first = first.number;
    line->last = GREATER(last.number, first.number);
    return last.from != NO_DIRECTIVE || parser->muted ||
           FAIL_IN(parser, line->id, "variables are not looked up; write the number for %s",
                   show(range).text);
}

static bool take_server(struct config_parser *parser, struct proxy *proxy, directive_id id)
{
    struct server_line line = proxy->default_server;
    line.id = id;
    line.is_template = parser_word_is(parser, id, 0, "server-template");
    const uint32_t first_option = line.is_template ? 4 : 3;
    if (parser->directives[id].word_count < first_option)
        return FAIL_IN(parser, id, "%s",
                       line.is_template ? "server-template needs a prefix, a number and an address"
                                        : "server needs a name and an address");
    if ((line.is_template && !take_template_range(parser, &line)) ||
        !take_server_options(parser, id, first_option, line.options))
        return false;
    proxy->server_count += (size_t)(line.last - line.first) + 1;
    if (parser->muted)
        return true;
    if (proxy->server_count > CONFIG_MAX_SERVERS)
        return FAIL_IN(parser, id, "a backend can have at most %d servers", CONFIG_MAX_SERVERS);
    if (!RESERVE(proxy->lines, proxy->line_capacity, proxy->line_count + 1))
        return FAIL_MEMORY(parser->error);
    proxy->lines[proxy->line_count++] = line;
    return true;
}

/* Sets `value` to the place in `choices` of the directive's first argument, up to a parenthesis. */
static bool take_choice(struct config_parser *parser, directive_id id, const char *choices,
                        struct config_value *value, struct text *argument)
{
    struct text word;
    text_cut(parser_word(parser, id, 1), '(', &word, argument);
    int64_t index = 0;
    for (struct text rest = text_of(choices), choice; rest.length > 0; index++) {
        text_cut(rest, ' ', &choice, &rest);
        if (text_equal(word, choice)) {
            *value = (struct config_value){index, id};
            return true;
        }
    }
    if (!text_contains(word, '$'))
        return FAIL_IN(parser, id, "%s cannot be '%s'; it is one of: %s",
                       show(parser_word(parser, id, 0)).text, show(word).text, choices);
    parser_warn(parser, id, "%s is a variable, and those are not looked up; it is left out",
                show(word).text);
    return true;
}

static bool take_uri_limits(struct config_parser *parser, struct proxy *proxy, directive_id id)
{
    for (uint32_t i = 2; i < parser->directives[id].word_count; i++) {
        const struct text word = parser_word(parser, id, i);
        if (word_is_among(word, "len depth") &&
            !value_read_count(parser, id, word, parser_word(parser, id, i + 1), 1, INT32_MAX,
                              text_is(word, "len") ? &proxy->uri_length : &proxy->uri_depth))
            return false;
    }
    return true;
}

static bool take_balance(struct config_parser *parser, struct proxy *proxy, directive_id id)
{
    struct text draws = TEXT("");
    proxy->algorithm = (struct config_value){BALANCE_DEFAULT, id};
    proxy->draws = proxy_initial().draws;
    proxy->uri_length = proxy->uri_depth = (struct config_value){0};
    if (parser->directives[id].word_count > 1 &&
        !take_choice(parser, id,
                     "roundrobin static-rr leastconn first random source uri url_param hdr "
                     "rdp-cookie hash log-hash sticky",
                     &proxy->algorithm, &draws))
        return false;
    proxy->algorithm.number = LESSER(proxy->algorithm.number, BALANCE_OTHER_HASH);
    if (proxy->algorithm.number == BALANCE_URI)
        return take_uri_limits(parser, proxy, id);
    if (proxy->algorithm.number != BALANCE_RANDOM || draws.length <= 1)
        return true;
    draws.length -= text_ends_with(draws, ")");
    return value_read_count(parser, id, TEXT("random"), draws, 1, MOST_DRAWS, &proxy->draws);
}

/* NULL for one that lbsh has no use for. */
static struct config_value *timeout_named(struct proxy *proxy, struct text name)
{
    if (word_is_among(name, "connect contimeout"))
        return &proxy->connect_timeout;
    if (word_is_among(name, "server srvtimeout"))
        return &proxy->server_timeout;
    if (text_is(name, "queue"))
        return &proxy->queue_timeout;
    if (text_is(name, "tunnel"))
        return &proxy->tunnel_timeout;
    return text_is(name, "check") ? &proxy->check_timeout : NULL;
}

/* `index` is that of the time-out's name. */
static bool take_timeout(struct config_parser *parser, struct proxy *proxy, directive_id id,
                         uint32_t index)
{
    const struct text name = parser_word(parser, id, index);
    struct config_value unused = {0};
    struct config_value *value = timeout_named(proxy, name);
    if (!value && !word_is_among(name, "client client-fin client-hs clitimeout "
                                       "http-keep-alive http-request server-fin tarpit"))
        return parser_meet_unknown(parser, id, name, "connect server queue tunnel check client");
    return value_read_time(parser, id, name, parser_word(parser, id, index + 1),
                           value ? value : &unused);
}

static bool take_retry_on(struct config_parser *parser, struct proxy *proxy, directive_id id)
{
    proxy->retry_on = (struct config_value){0, id};
    for (uint32_t i = 1; i < GREATER(parser->directives[id].word_count, 2); i++) {
        const struct text word = parser_word(parser, id, i);
        struct text kinds = word; /* a status goes by its own name */
        if (text_is(word, "all-retryable-errors"))
            kinds = TEXT(LAYER7_FAILURES);
        else if (text_is(word, "conn-failure"))
            kinds = TEXT("refusal");
        else if (text_is(word, "response-timeout"))
            kinds = TEXT("timeout");
        else if (text_is(word, "empty-response"))
            kinds = TEXT("reset");
        else if (!word_is_among(word, "none junk-response 0rtt-rejected 401 403 404 408 421 425 "
                                      "429 500 501 502 503 504"))
            return FAIL_IN(parser, id, "retry-on needs failures such as conn-failure, not '%s'",
                           show(word).text);
        proxy->retry_on.number |= failures_named(kinds);
    }
    return true;
}

/* `index` is that of the option's name. */
static void take_option(struct config_parser *parser, struct proxy *proxy, directive_id id,
                        uint32_t index, bool on)
{
    const struct text name = parser_word(parser, id, index);
    const struct config_value value = {on, id};
    int64_t every = -1;
    if (text_is(name, "redispatch") && parser_word(parser, id, index + 1).length > 0)
        number_scan(parser_word(parser, id, index + 1), 1, &every);
    if (text_is(name, "redispatch"))
        proxy->redispatch = (struct config_value){on ? every : 0, id};
    else if (text_is(name, "allbackups"))
        proxy->all_backups = value;
    else if (text_is(name, "prefer-last-server"))
        proxy->prefers_last = value;

    else if (word_is_among(name, "httplog httpslog tcplog"))
        proxy->log_format = NO_DIRECTIVE;
}

static bool take_count(struct config_parser *parser, directive_id id, uint32_t index,
                       struct config_value *value)
{
    return value_read_count(parser, id, parser_word(parser, id, 0), parser_word(parser, id, index),
                            0, INT32_MAX, value);
}

static bool take_bind(struct config_parser *parser, struct bind_limits *binds, directive_id id)
{
    struct config_value limit = {0};
    for (uint32_t i = 2; i < parser->directives[id].word_count; i++)
        if (parser_word_is(parser, id, i, "maxconn") &&
            !value_read_count(parser, id, TEXT("maxconn"), parser_word(parser, id, i + 1), 0,
                              INT32_MAX, &limit))
            return false;
    binds->any_unlimited = binds->any_unlimited || limit.number == 0;
    binds->total = (struct config_value){binds->total.number + limit.number, id};
    return true;
}

static bool take_known(struct config_parser *parser, struct proxy *proxy, directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);
    struct text unused;
    if (word_is_among(keyword, "server server-template"))
        return take_server(parser, proxy, id);
    if (text_is(keyword, "default-server"))
        return take_server_options(parser, id, 1, proxy->default_server.options);
    if (text_is(keyword, "balance"))
        return take_balance(parser, proxy, id);
    if (text_is(keyword, "hash-type"))
        return take_choice(parser, id, "map-based consistent", &proxy->consistent, &unused);
    if (text_is(keyword, "hash-preserve-affinity"))
        return take_choice(parser, id, "always maxconn maxqueue", &proxy->leaves_full_server,
                           &unused);
    if (text_is(keyword, "mode"))
        return take_choice(parser, id, "tcp http health log spop", &proxy->http, &unused);
    if (word_is_among(keyword, "timeout contimeout srvtimeout clitimeout"))
        return take_timeout(parser, proxy, id, text_is(keyword, "timeout") ? 1 : 0);
    if (text_is(keyword, "retry-on"))
        return take_retry_on(parser, proxy, id);
    if (text_is(keyword, "hash-balance-factor"))
        return take_count(parser, id, 1, &proxy->balance_factor);
    if (text_is(keyword, "retries"))
        return take_count(parser, id, 1, &proxy->retries);
    if (text_is(keyword, "maxconn"))
        return take_count(parser, id, 1, &proxy->maxconn);
    if (text_is(keyword, "rate-limit"))
        return take_count(parser, id, 2, &proxy->rate_limit);
    if (word_is_among(keyword, "option redispatch"))
        take_option(parser, proxy, id, text_is(keyword, "option") ? 1 : 0, true);
    else if (word_is_among(keyword, "no default") && parser_word_is(parser, id, 1, "option"))
        take_option(parser, proxy, id, 2, false);
    else if (word_is_among(keyword, "cookie appsession stick persist"))
        proxy->persistence = id;
    else if (word_is_among(keyword, "disabled enabled"))
        proxy->disabled = (struct config_value){text_is(keyword, "disabled"), id};
    else if (text_is(keyword, "log-format"))
        proxy->log_format = id;
    else if (text_is(keyword, "use-server"))
        parser_warn(parser, id, "use-server is left out: the algorithm places every request");
    return true;
}

static void warn_of_condition(struct config_parser *parser, directive_id id)
{
    const struct text condition = parser_word(parser, parser->directives[id].condition, 1);
    parser_warn(parser, parser->directives[id].condition,
                "only HAProxy can decide this condition (%s); it is taken to hold%s",
                show(condition).text,
                parser->version == 0 && text_mentions(condition, "version_")
                    ? ", unless version= settles it"
                    : "");
}

bool proxy_take(struct config_parser *parser, struct proxy *proxy, directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);

    const bool is_read = word_is_among(keyword, READ_KEYWORDS);
    if (is_read)
        warn_of_condition(parser, id);
    if (parser->directives[id].skipped)
        return true;
    check_script_take(parser, &proxy->checks, id);
    if (is_read)
        return take_known(parser, proxy, id);
    if (text_is(keyword, "bind"))
        return take_bind(parser, &proxy->binds, id);

    return word_is_among(keyword, OTHER_KEYWORDS) ||
           parser_meet_unknown(parser, id, keyword,
                               READ_KEYWORDS " global defaults frontend backend listen");
}

bool proxy_take_global(struct config_parser *parser, struct proxy *global, directive_id id)
{
    const struct text keyword = parser_word(parser, id, 0);
    if (parser->directives[id].skipped)
        return true;
    if (word_is_among(keyword, "server server-template balance"))
        return FAIL_IN(parser, id, "%s belongs in a backend or listen section, not in global",
                       show(keyword).text);
    if (text_is(keyword, "nbproc"))
        return value_read_count(parser, id, keyword, parser_word(parser, id, 1), 1, MOST_BALANCERS,
                                &global->processes);
    if (word_is_among(keyword, "maxconnrate maxsessrate"))
        return take_count(parser, id, 1, &global->rate_limit);
    return !text_is(keyword, "maxconn") || take_count(parser, id, 1, &global->maxconn);
}

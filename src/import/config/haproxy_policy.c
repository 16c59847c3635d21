/* HAProxy's `balance` in lbsh's terms. */
#include "import/config/haproxy.h"

#include <inttypes.h>
#include <stdio.h>

static int64_t algorithm_of(struct config_parser *parser, directive_id section,
                            const struct proxy *backend)
{
    if (backend->algorithm.number != BALANCE_DEFAULT)
        return backend->algorithm.number;
    size_t backups = 0;
    for (size_t i = 0; i < parser->config->server_count; i++)
        backups += parser->config->servers[i].backup;
    const size_t actives = parser->config->server_count - backups;
    if (parser->version == 0 && (actives > 1 || (backups > 1 && backend->all_backups.number)))
        parser_note(parser, section,
                    "no algorithm is named, so it is taken to be roundrobin, the default up to "
                    "HAProxy 3.2; from 3.3 on it is random, and version= says which you run");
    return parser->version >= PROGRAM_VERSION(3, 3, 0) ? BALANCE_RANDOM : BALANCE_ROUNDROBIN;
}

/* `balance uri` hashes the scheme and the host too, where a request has them, as in HTTP/2. */
static const char *key_of_uri(const struct config_parser *parser, directive_id balance)
{
    bool whole = false;
    bool path_only = false;
    for (uint32_t i = 2; i < parser->directives[balance].word_count; i++) {
        whole |= parser_word_is(parser, balance, i, "whole");
        path_only |= parser_word_is(parser, balance, i, "path-only");
    }
    if (path_only)
        return whole ? "uri" : "path";
    return whole ? "whole-target" : "target";
}

static void set_key(struct config_parser *parser, const struct proxy *backend)
{
    const struct config_value algorithm = backend->algorithm;
    static const char *const samples[][2] = {
        {"src", "client"}, {"path", "path"}, {"pathq", "uri"}, {"url", "whole-target"}};
    const directive_id id = algorithm.from;
    const char *key = algorithm.number == BALANCE_SOURCE ? "client"
                      : algorithm.number == BALANCE_URI  ? key_of_uri(parser, id)
                                                         : "";
    for (size_t i = 0; i < COUNT_OF(samples) && parser_word_is(parser, id, 1, "hash"); i++)
        key = parser_word_is(parser, id, 2, samples[i][0]) ? samples[i][1] : key;
    describe_key(parser, key);
    if (backend->uri_length.number > 0 || backend->uri_depth.number > 0)
        snprintf(parser->config->key, sizeof parser->config->key, "%s/%" PRId64 "/%" PRId64, key,
                 backend->uri_length.number, backend->uri_depth.number);
    if (!*key)
        describe_other_key(parser, id);
    else if (parser_word_is(parser, id, 2, "src"))
        parser_warn(
            parser, id,
            "the address is hashed as under balance source, so a given client gets another server");
}

/* lbsh has sdbm, which is followed by the avalanche on the ring and not on the map. An address
 * needs no function. */
static void warn_of_hashing(struct config_parser *parser, const struct proxy *backend, bool queues)
{
    const directive_id type = backend->consistent.from;
    const struct text function = parser_word(parser, type, 2);
    const bool avalanches = parser_word_is(parser, type, 3, "avalanche");
    if (function.length > 0 &&
        (avalanches != (backend->consistent.number != 0) ||
         (!text_is(function, "sdbm") && backend->algorithm.number != BALANCE_SOURCE)))
        parser_warn(parser, type,
                    "this hash function is left out: with HAProxy's default one, a given key gets "
                    "another server");
    if (queues && backend->leaves_full_server.number)
        parser_warn(parser, backend->leaves_full_server.from,
                    "hash-preserve-affinity is left out: a request waits for its own server, as "
                    "with 'always'");
    if (!backend->consistent.number)
        return;
    parser_warn(
        parser, proxy_first_with(backend, OPTION_HASH_KEY),
        "hash-key is left out: the servers' places on the ring come from their order in the file");
}

/* Servers count from 1 unless they say otherwise. */
static void warn_of_ids(struct config_parser *parser, const struct proxy *backend, bool has_ring)
{
    int64_t place = 1;
    int64_t last = 0;
    for (size_t i = 0; i < backend->line_count; i++) {
        const struct server_line *line = &backend->lines[i];
        const int64_t id =
            line->options[OPTION_ID].number > 0 ? line->options[OPTION_ID].number : place;
        if (has_ring ? id != place : id < last)
            parser_warn(parser, line->id, "id is left out: %s",
                        has_ring
                            ? "the servers' places on the ring come from their order in the file"
                            : "the servers are filled in the file's order");
        place += line->last - line->first + 1;
        last = id;
    }
}

void haproxy_describe_policy(struct config_parser *parser, directive_id section,
                             const struct proxy *backend, bool queues)
{
    static const char *const policies[] = {
        [BALANCE_ROUNDROBIN] = "haproxy-roundrobin", [BALANCE_STATIC_RR] = "haproxy-static-rr",
        [BALANCE_LEASTCONN] = "haproxy-leastconn",   [BALANCE_FIRST] = "first",
        [BALANCE_RANDOM] = "haproxy-random",         [BALANCE_SOURCE] = "haproxy-map",
    };
    /* All that hash share one policy, and differ only in their key. */
    const int64_t algorithm = LESSER(algorithm_of(parser, section, backend), BALANCE_SOURCE);
    const int64_t factor = backend->balance_factor.number;
    const bool hashes = algorithm == BALANCE_SOURCE;
    const bool has_ring = hashes && backend->consistent.number;
    const char *ring = factor > 0 ? "haproxy-bounded-ring" : "haproxy-ring";
    for (size_t i = 0; algorithm == BALANCE_FIRST && i < parser->config->server_count; i++)
        parser->config->servers[i].weight = 1; /* it ignores them */
    describe_policy(parser, has_ring ? ring : policies[algorithm], hashes,
                    proxy_first_with(backend, OPTION_WEIGHT));
    if (algorithm == BALANCE_RANDOM)
        describe_count(parser, "choices", backend->draws.number);
    if (has_ring && factor > 0)
        describe_word(parser, "bound",
                      real_text((double)LESSER(GREATER(factor, 100), 100000) / 100).text);
    if (algorithm == BALANCE_RANDOM && factor > 0)
        parser_warn(parser, backend->balance_factor.from,
                    "hash-balance-factor is left out: no draw is passed over for it");
    if (hashes) {
        set_key(parser, backend);
        warn_of_hashing(parser, backend, queues);
    }
    if (has_ring || algorithm == BALANCE_FIRST)
        warn_of_ids(parser, backend, has_ring);
    if (queues &&
        (hashes || algorithm == BALANCE_LEASTCONN || backend->persistence != NO_DIRECTIVE))
        parser_warn(parser, proxy_first_with(backend, OPTION_MAXQUEUE),
                    "maxqueue is left out: a server's queue has no limit");
}

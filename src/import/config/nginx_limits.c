/* nginx's limit_req. Its leaky bucket turns away the same requests as a token bucket that holds one
 * more than the burst. */
#include "import/config/nginx.h"

#include "base/cursor.h"
#include "base/escape.h"
#include "import/config/description.h"
#include "import/config/values.h"

#include <inttypes.h>
#include <stdio.h>

struct limit {
    struct text zone;
    struct config_value burst;
    struct config_value undelayed; /* of the burst */
    struct text key;               /* empty if the zone is not found */
    struct config_value rate;
    bool per_minute;
};

static bool read_limit(struct config_parser *parser, directive_id id, struct limit *limit)
{
    for (uint32_t i = 1; i < parser->directives[id].word_count; i++) {
        struct text key;
        struct text value;
        text_cut(parser_word(parser, id, i), '=', &key, &value);
        if (text_is(key, "zone"))
            limit->zone = value;
        else if (text_is(key, "nodelay"))
            limit->undelayed.number = INT32_MAX;
        else if (!word_is_among(key, "burst delay"))
            return FAIL_IN(
                parser, id,
                "limit_req takes zone=, burst=, nodelay and delay=, not '%s'; is a ; missing?",
                show(key).text);
        else if (!value_read_count(parser, id, key, value, 0, INT32_MAX - 1,
                                   text_is(key, "burst") ? &limit->burst : &limit->undelayed))
            return false;
    }
    return limit->zone.length > 0 || FAIL_IN(parser, id, "limit_req needs zone=");
}

/* The value of a directive's name=value, or empty. */
static struct text value_of(const struct config_parser *parser, directive_id id, const char *name)
{
    for (uint32_t i = 1; i < parser->directives[id].word_count; i++) {
        struct text word = parser_word(parser, id, i);
        if (cursor_take_keyword(&word, name) && cursor_take(&word, '='))
            return word;
    }
    return TEXT("");
}

static bool read_zone(struct config_parser *parser, struct limit *limit)
{
    for (directive_id id = NO_DIRECTIVE + 1; id < parser->end; id++) {
        struct text name;
        struct text size;
        if (!parser_word_is(parser, id, 0, "limit_req_zone"))
            continue;
        text_cut(value_of(parser, id, "zone"), ':', &name, &size);
        if (!text_equal(name, limit->zone))
            continue;
        struct text rate = value_of(parser, id, "rate");
        limit->key = parser_word(parser, id, 1);
        limit->per_minute = text_ends_with(rate, "r/m");
        if (limit->per_minute || text_ends_with(rate, "r/s"))
            rate.length -= TEXT("r/s").length;
        limit->rate.number = 1; /* nginx's default */
        return rate.length == 0 ||
               value_read_count(parser, id, TEXT("rate"), rate, 1, 1000000000, &limit->rate);
    }
    return true;
}

static bool is_client(struct text key)
{
    return word_is_among(key,
                         "$binary_remote_addr ${binary_remote_addr} $remote_addr ${remote_addr}");
}

static bool is_constant(struct text key)
{
    return !text_contains(key, '$') ||
           word_is_among(key, "$server_name $server_addr $server_port $host $hostname");
}

static void claim_objects(struct config_parser *parser, directive_id id, bool hashes)
{
    struct config *config = parser->config;
    if (!hashes) {
        describe_key(parser, "client");
        config->key_is_for_limit = true;
    } else if (strcmp(config->key, "client") != 0) {
        parser_warn(parser, id,
                    "a request has one object, and the hash needs another key than the client, so "
                    "each key of the hash is limited instead; SET rate-limit=off lifts that");
    }
}

static void describe(struct config_parser *parser, directive_id id, const struct limit *limit,
                     int64_t balancers)
{
    char rate[sizeof(struct numeral) + sizeof "/m"];
    snprintf(rate, sizeof rate, "%s%s",
             real_text((double)limit->rate.number / (double)balancers).text,
             limit->per_minute ? "/m" : "");
    describe_word(parser, "rate-limit", rate);
    describe_count(parser, "rate-burst", limit->burst.number / balancers + 1);
    describe_word(parser, "rate-by", is_client(limit->key) ? "object" : "all");
    if (limit->undelayed.number < limit->burst.number)
        parser_warn(parser, id,
                    "the delay is left out: nginx spaces out the requests of a burst, and lbsh "
                    "lets them pass at once, as with nodelay");
    if (balancers > 1)
        parser_warn(
            parser, id,
            "the workers share this limit, but each of lbsh's %" PRId64 " balancers has its own, "
            "so each gets an equal part; near the limit, lbsh rejects other requests than nginx",
            balancers);
}

bool nginx_describe_limit(struct config_parser *parser, const struct routing *routing, bool hashes,
                          int64_t balancers)
{
    bool is_taken = false;
    for (directive_id id = routing->limit; id < routing->limit_end; id = nginx_next(parser, id)) {
        struct limit limit = {0};
        if (!parser_word_is(parser, id, 0, "limit_req"))
            continue;
        if (!read_limit(parser, id, &limit) || !read_zone(parser, &limit))
            return false;
        if (limit.key.length == 0) {
            parser_warn(parser, id,
                        "limit_req is left out: no limit_req_zone gives zone %s a key and a rate",
                        show(limit.zone).text);
        } else if (!is_client(limit.key) && !is_constant(limit.key)) {
            parser_warn(parser, id,
                        "limit_req is left out: its key, %s, is neither the client's address nor a "
                        "constant; SET rate-limit= with rate-by=object limits each object",
                        show(limit.key).text);
        } else if (is_taken) {
            parser_warn(parser, id,
                        "limit_req is left out: lbsh has one limit, and took an earlier one");
        } else {
            is_taken = true;
            describe(parser, id, &limit, balancers);
            if (is_client(limit.key))
                claim_objects(parser, id, hashes);
        }
    }
    return true;
}

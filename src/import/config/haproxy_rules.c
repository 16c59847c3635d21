/* HAProxy's rules. lbsh has no requests' contents to try them on, so they are read for two things:
 * which requests the backend gets, and what is left out that would change the answer. */
#include "base/cursor.h"
#include "import/config/haproxy.h"

/* What a condition turns on. */
struct condition {
    bool is_given;
    bool upgrade;       /* it holds only for WebSockets */
    bool load;          /* counts, rates or chance */
    bool other_backend; /* another backend's health or load */
};

struct rule_reader {

    struct config_parser *parser;
    directive_id header, end;
    struct text backend;
    bool diverts_upgrades; /* to another backend */
    bool has_allowed;      /* a rule so far has, and later ones may then be skipped */
    size_t words_left;     /* to look at in ACLs, which every rule may name */
};

static const struct {
    const char *actions;
    const char *consequence;
    /* It matters only if its condition is about load. One that goes by a path or the like only
     * divides up the site, and its requests never were the pool's. */
    bool only_by_load;
} omissions[] = {
    {"deny tarpit reject silent-drop", "no request is refused for it", true},
    {"redirect return use-service", "no request is answered by HAProxy itself", true},
    {"cache-use", "every request goes to a server", false},
    {"set-priority-class set-priority-offset", "the queue is served in order of arrival", false},
    {"set-timeout set-retries", "all requests have the backend's own", false},
    {"set-dst do-resolve", "requests go to the servers as they are listed", false},
    {"pause set-bandwidth-limit", "no request is held back", false},
};

static bool mentions_upgrade(struct text word)
{
    return text_mentions(word, "websocket") || text_is(word, "upgrade") ||
           text_ends_with(word, "(upgrade)") || text_ends_with(word, "(Upgrade)") ||
           text_mentions(word, "WebSocket");
}

static void read_fetch(const struct rule_reader *reader, struct text word,
                       struct condition *condition)
{
    struct text name;
    struct text argument;
    struct text rest;
    text_cut(word, '(', &name, &argument);
    text_cut(argument, ')', &argument, &rest);
    text_cut(argument, '/', &argument, &rest);
    const bool of_backend =
        word_is_among(name, "nbsrv queue avg_queue be_conn be_conn_free be_sess_rate connslots");
    const bool of_server =
        word_is_among(name, "srv_is_up srv_conn srv_conn_free srv_queue srv_sess_rate");
    const bool names_another =
        (of_backend ? argument : rest).length > 0 && !text_equal(argument, reader->backend);
    /* A stick table's, perhaps by way of a variable. */
    const bool is_counter = text_mentions(word, "_rate") || text_mentions(word, "rate_") ||
                            text_mentions(word, "table_") || text_mentions(name, "_gp") ||
                            text_ends_with(name, "_cur") || text_ends_with(name, "_cnt");
    condition->other_backend |= (of_backend || of_server) && names_another;
    condition->load |= of_backend || of_server ? !names_another
                                               : is_counter || word_is_among(name, "fe_conn rand");
    condition->upgrade |= mentions_upgrade(word);
}

static void read_acl(struct rule_reader *reader, struct text name, struct condition *condition)
{
    const struct config_parser *parser = reader->parser;
    for (directive_id id = reader->header; id < reader->end && reader->words_left > 0; id++) {
        reader->words_left--;
        if (parser->directives[id].skipped || !parser_word_is(parser, id, 0, "acl") ||
            !text_equal(parser_word(parser, id, 1), name))
            continue;
        for (uint32_t i = 2; i < parser->directives[id].word_count && reader->words_left > 0;
             i++, reader->words_left--)
            read_fetch(reader, parser_word(parser, id, i), condition);
    }
}

/* The index of a rule's `if` or `unless`, or past its end. */
static uint32_t index_of_condition(const struct config_parser *parser, directive_id id)
{
    uint32_t index = 1;
    while (index < parser->directives[id].word_count &&
           !word_is_among(parser_word(parser, id, index), "if unless"))
        index++;
    return index;
}

static struct condition condition_of(struct rule_reader *reader, directive_id id)
{
    const struct config_parser *parser = reader->parser;
    const uint32_t start = index_of_condition(parser, id);
    const bool unless = parser_word_is(parser, id, start, "unless");
    struct condition whole = {.is_given = start < parser->directives[id].word_count};
    bool in_braces = false;
    bool negated = false;
    for (uint32_t i = start + 1; i < parser->directives[id].word_count; i++) {
        struct text word = parser_word(parser, id, i);
        struct condition term = {0};
        negated |= !in_braces && cursor_take(&word, '!');
        if (word_is_among(word, "{ }"))
            in_braces = text_is(word, "{");
        else if (in_braces)
            read_fetch(reader, word, &term);
        else
            read_acl(reader, word, &term);
        whole.load |= term.load;
        whole.other_backend |= term.other_backend;
        whole.upgrade |= term.upgrade && negated == unless;
        negated = negated && (in_braces || word.length == 0);
    }
    return whole;
}

/* Whether the condition is just one of the usual ways to say "if it is a POST". */
static bool picks_posts(const struct config_parser *parser, directive_id id)
{
    const uint32_t start = index_of_condition(parser, id);
    const uint32_t length = parser->directives[id].word_count - start - 1;
    const bool unless = parser_word_is(parser, id, start, "unless");
    if (length == 1)
        return word_is_among(parser_word(parser, id, start + 1),
                             unless ? "METH_GET" : "METH_POST !METH_GET");
    bool names_post = false;
    for (uint32_t i = start + 3; i < start + length; i++) {
        if (parser_word_is(parser, id, i, "}"))
            return false;
        names_post |= parser_word_is(parser, id, i, "POST");
    }
    return parser_word_is(parser, id, start + 1, "{") &&
           parser_word_is(parser, id, start + 2, "method") && names_post != unless;
}

/* The index of the word that says what a rule does. */
static uint32_t index_of_action(struct text keyword)
{
    if (text_is(keyword, "tcp-request"))
        return 2;
    return text_is(keyword, "http-request") ? 1 : 0;
}

static void take_action(struct rule_reader *reader, directive_id id, uint32_t index,
                        struct rule_findings *findings)
{
    struct config_parser *parser = reader->parser;
    struct text action;
    struct text argument;
    text_cut(parser_word(parser, id, index), '(', &action, &argument);
    if (text_is(action, "allow") && parser_word_is(parser, id, 0, "http-request")) {
        reader->has_allowed = true;
        findings->may_skip_sparing |= parser_word_is(parser, reader->header, 0, "defaults");
    }
    if (text_is(action, "disable-l7-retry")) {
        findings->may_skip_sparing |= reader->has_allowed;
        if (!condition_of(reader, id).is_given)
            findings->spares_all = true;
        else if (picks_posts(parser, id))
            findings->spares_posts = true;
        else
            findings->spares_some = id;
    }
    for (size_t i = 0; i < COUNT_OF(omissions); i++)
        if (word_is_among(action, omissions[i].actions) &&
            (!omissions[i].only_by_load || condition_of(reader, id).load))
            parser_warn(parser, id, "%s is left out%s: %s", show(action).text,
                        text_equal(parser_word(parser, reader->header, 1), reader->backend) ||
                                parser_word_is(parser, reader->header, 0, "defaults")
                            ? ""
                            : " of the front end",
                        omissions[i].consequence);
}

static void take_switch(struct rule_reader *reader, directive_id id, struct rule_findings *findings)
{
    const struct condition condition = condition_of(reader, id);
    const bool leads_here = text_equal(parser_word(reader->parser, id, 1), reader->backend);
    findings->has_upgrade_rule |= leads_here && condition.upgrade;
    findings->has_other_requests |= leads_here && !condition.upgrade;
    reader->diverts_upgrades |= !leads_here && condition.upgrade;
    if (condition.load || (leads_here && condition.other_backend))
        parser_warn(reader->parser, id,
                    "this use_backend is left out: no request changes its backend for load, health "
                    "or chance");
}

void haproxy_follow_rules(struct config_parser *parser, directive_id header, directive_id end,
                          struct rule_findings *findings)
{
    enum { WORDS_A_RULE = 1000 };
    struct rule_reader reader = {parser, header, end, text_of(parser->config->backend),
                                 .words_left = WORDS_A_RULE * (size_t)(end - header)};
    bool speaks_of_upgrades = false;
    const bool is_own = !parser_word_is(parser, header, 0, "frontend") &&
                        text_equal(parser_word(parser, header, 1), reader.backend);
    for (directive_id id = header + 1; id < end; id++) {
        const struct text keyword = parser_word(parser, id, 0);
        if (parser->directives[id].skipped)
            continue;
        if (word_is_among(keyword, "use_backend default_backend"))
            take_switch(&reader, id, findings);
        else if (word_is_among(keyword, "http-request tcp-request redirect"))
            take_action(&reader, id, index_of_action(keyword), findings);
        findings->has_other_requests |= is_own && text_is(keyword, "bind");
        for (uint32_t i = 1; is_own && word_is_among(keyword, "acl http-request") &&
                             i < parser->directives[id].word_count;
             i++)
            speaks_of_upgrades |= mentions_upgrade(parser_word(parser, id, i));
    }
    findings->has_upgrade_rule |= speaks_of_upgrades && !reader.diverts_upgrades;
}

/* The sections of the file, and which of them bear on the backend. */
#include "import/config/haproxy.h"

#include "base/memory.h"
#include "import/config/description.h"
#include "input/words.h"

enum section_kind {
    SECTION_GLOBAL,
    SECTION_DEFAULTS,
    SECTION_FRONTEND,
    SECTION_BACKEND,
    SECTION_LISTEN,
    SECTION_OTHER,
};

#define NO_DEFAULTS SIZE_MAX

struct section {
    enum section_kind kind;
    directive_id header, end;
    size_t defaults; /* the section that it starts from */
    bool rules_read;
    /* With what it inherits. Of a frontend, no more than these is needed. */
    struct config_value maxconn, rate_limit;
    struct bind_limits binds;
    directive_id log_format;
};

struct outline {
    struct section *sections;
    size_t count, capacity;
    size_t defaults[CONFIG_MAX_DEFAULTS];
    size_t defaults_count;
    struct listed_pool *backends;
    size_t backend_count, backend_capacity;
};

static enum section_kind kind_of(struct text word)
{
    static const char *const names[] = {"global", "defaults", "frontend", "backend", "listen"};
    enum section_kind kind = SECTION_GLOBAL;
    while (kind < SECTION_OTHER && !text_equal(word, text_of(names[kind])))
        kind++;
    return kind;
}

static bool opens_section(struct text word)
{
    return kind_of(word) != SECTION_OTHER ||
           word_is_among(word,
                         "resolvers userlist peers mailers cache program http-errors ring "
                         "log-forward log-profile fcgi-app crt-store traces acme healthcheck");
}

/* The index of the word after a header's `from`, or 0. A defaults section need not have a name. */
static uint32_t index_of_origin(const struct config_parser *parser, directive_id header)
{
    if (parser_word_is(parser, header, 2, "from"))
        return 3;
    return parser_word_is(parser, header, 1, "from") ? 2 : 0;
}

/* A section inherits from the defaults section that its `from` names. Without one, a proxy inherits
 * from the last above it, and a defaults section from none. */
static bool find_defaults(struct config_parser *parser, const struct outline *outline,
                          struct section *section)
{
    const directive_id id = section->header;
    const uint32_t from = index_of_origin(parser, id);
    section->defaults = NO_DEFAULTS;
    if (from == 0 && section->kind == SECTION_DEFAULTS)
        return true;
    for (size_t i = outline->defaults_count; i-- > 0 && section->defaults == NO_DEFAULTS;)
        if (from == 0 ||
            text_equal(parser_word(parser, id, from),
                       parser_word(parser, outline->sections[outline->defaults[i]].header, 1)))
            section->defaults = outline->defaults[i];
    return from == 0 || section->defaults != NO_DEFAULTS ||
           FAIL_IN(parser, id, "no defaults section above is called '%s'",
                   show(parser_word(parser, id, from)).text);
}

static bool take_section(struct config_parser *parser, const struct section *section,
                         struct proxy *proxy)
{
    bool taken = true;
    for (directive_id id = section->header + 1; taken && id < section->end; id++)
        taken = section->kind == SECTION_GLOBAL ? proxy_take_global(parser, proxy, id)
                                                : proxy_take(parser, proxy, id);
    return taken;
}

/* Reads a section for its errors and its outline. */
static bool survey_proxy(struct config_parser *parser, struct outline *outline,
                         struct section *section)
{
    const struct text name = parser_word(parser, section->header, 1);
    struct proxy proxy = proxy_initial();
    if (section->kind != SECTION_DEFAULTS && name.length == 0)
        return FAIL_IN(parser, section->header, "this section needs a name");
    if (!find_defaults(parser, outline, section))
        return false;
    if (section->defaults < outline->count) {
        proxy.maxconn = outline->sections[section->defaults].maxconn;
        proxy.rate_limit = outline->sections[section->defaults].rate_limit;
        proxy.log_format = outline->sections[section->defaults].log_format;
    }
    if (!take_section(parser, section, &proxy))
        return false;
    section->maxconn = proxy.maxconn;
    section->binds = proxy.binds;
    section->rate_limit = proxy.rate_limit;
    section->log_format = proxy.log_format;
    if (section->kind >= SECTION_BACKEND) {
        if (!RESERVE(outline->backends, outline->backend_capacity, outline->backend_count + 1))
            return FAIL_MEMORY(parser->error);
        outline->backends[outline->backend_count++] = (struct listed_pool){
            name, section->header, proxy.server_count == 0 || proxy.disabled.number};
        return true;
    }
    for (directive_id id = section->header; proxy.server_count > 0 && id < section->end; id++)
        if (text_starts_with(parser_word(parser, id, 0), "server"))
            return FAIL_IN(parser, id, "a server belongs in a backend or listen section");
    if (section->kind != SECTION_DEFAULTS)
        return true;
    if (outline->defaults_count == CONFIG_MAX_DEFAULTS)
        return FAIL_IN(parser, section->header, "there can be at most %d defaults sections",
                       CONFIG_MAX_DEFAULTS);
    outline->defaults[outline->defaults_count++] = outline->count;
    return true;
}

bool haproxy_is_header(const struct config_parser *parser, directive_id id)
{
    return !parser->directives[id].skipped && opens_section(parser_word(parser, id, 0));
}

static bool survey(struct config_parser *parser, struct outline *outline)
{
    directive_id id = NO_DIRECTIVE + 1;
    for (; id < parser->end && !haproxy_is_header(parser, id); id++)
        if (!parser->directives[id].skipped)
            return FAIL_IN(parser, id, "'%s' stands before the first section",
                           show(parser_word(parser, id, 0)).text);
    while (id < parser->end) {
        struct section section = {.kind = kind_of(parser_word(parser, id, 0)), .header = id};
        id++;
        while (id < parser->end && !haproxy_is_header(parser, id))
            id++;
        section.end = id;
        if (section.kind != SECTION_GLOBAL && section.kind != SECTION_OTHER &&
            !survey_proxy(parser, outline, &section))
            return false;
        if (!RESERVE(outline->sections, outline->capacity, outline->count + 1))
            return FAIL_MEMORY(parser->error);
        outline->sections[outline->count++] = section;
    }
    return true;
}

static bool leads_to(const struct config_parser *parser, const struct section *section,
                     struct text backend)
{
    for (directive_id id = section->header; id < section->end; id++)
        if (!parser->directives[id].skipped &&
            word_is_among(parser_word(parser, id, 0), "default_backend use_backend listen") &&
            text_equal(parser_word(parser, id, 1), backend))
            return true;
    return false;
}

/* How many connections a frontend lets in; 0 for all. */
static struct config_value limit_of(const struct config_parser *parser,
                                    const struct section *frontend)
{
    enum { OLD_DEFAULT = 2000 };
    const struct config_value binds = frontend->binds.total;
    struct config_value own = frontend->maxconn;
    if (own.number == 0 && parser_is_before(parser, PROGRAM_VERSION(2, 0, 0)))
        own.number = OLD_DEFAULT;
    if (binds.number == 0 || frontend->binds.any_unlimited)
        return own;
    return own.number > 0 && own.number <= binds.number ? own : binds;
}

static void list_section(struct config_parser *parser, const struct section *section)
{
    const bool is_own =
        section->kind >= SECTION_BACKEND &&
        text_equal(parser_word(parser, section->header, 1), text_of(parser->config->backend));
    for (directive_id id = section->header + 1; id < section->end; id++)
        describe_directive(parser, id, is_own ? NO_DIRECTIVE : section->header);
}

/* A named defaults section may have rules too. Each is read once, as many sections may share it. */
static void follow_rules(struct config_parser *parser, struct section *sections, size_t index,
                         struct rule_findings *findings)
{
    for (; index != NO_DEFAULTS && !sections[index].rules_read; index = sections[index].defaults) {
        sections[index].rules_read = true;
        list_section(parser, &sections[index]);
        haproxy_follow_rules(parser, sections[index].header, sections[index].end, findings);
    }
}

/* The frontends write the log, and limit what comes in. */
static bool follow_frontends(struct config_parser *parser, const struct outline *outline,
                             const struct section *backend, struct rule_findings *findings)
{
    const struct text name = parser_word(parser, backend->header, 1);
    const struct section *first = NULL;
    bool is_limited = true;
    bool by_defaults = false; /* the latest defaults section has a default_backend for it */
    for (size_t i = 0; i < outline->count; i++) {
        const struct section *section = &outline->sections[i];
        if (section->kind == SECTION_DEFAULTS)
            by_defaults = leads_to(parser, section, name);
        if ((section->kind != SECTION_FRONTEND && section->kind != SECTION_LISTEN) ||
            !(leads_to(parser, section, name) ||
              (by_defaults && section->kind == SECTION_FRONTEND)))
            continue;
        first = first && first->log_format != NO_DIRECTIVE ? first : section;
        const struct config_value limit = limit_of(parser, section);
        is_limited = is_limited && limit.number > 0;
        findings->limit += limit.number;
        follow_rules(parser, outline->sections, i, findings);
        if (section->rate_limit.number > 0)
            parser_warn(parser, section->rate_limit.from,
                        "rate-limit is left out: no request is held back");
    }
    findings->limit = is_limited ? findings->limit : 0;
    follow_rules(parser, outline->sections, (size_t)(backend - outline->sections), findings);
    const directive_id format = (first ? first : backend)->log_format;
    if (format == NO_DIRECTIVE)
        return true;
    parser->config->log_format = memory_string(parser_word(parser, format, 1));
    return parser->config->log_format || FAIL_MEMORY(parser->error);
}

static bool take_with_defaults(struct config_parser *parser, const struct outline *outline,
                               size_t section, struct proxy *proxy)
{
    size_t chain[CONFIG_MAX_DEFAULTS + 1];
    size_t length = 0;
    for (; section != NO_DEFAULTS; section = outline->sections[section].defaults)
        chain[length++] = section;
    while (length > 0)
        if (!take_section(parser, &outline->sections[chain[--length]], proxy))
            return false;
    return true;
}

static void note_all_servers(struct config_parser *parser)
{
    struct aliases *aliases = &parser->config->aliases;
    struct text backend = TEXT("");
    for (directive_id id = NO_DIRECTIVE + 1; id < parser->end; id++) {
        if (parser->directives[id].skipped)
            continue;
        if (parser_word_is(parser, id, 0, "backend") || parser_word_is(parser, id, 0, "listen"))
            backend = parser_word(parser, id, 1);
        if (!parser_word_is(parser, id, 0, "server"))
            continue;
        const struct text name = parser_word(parser, id, 1);
        const struct text address = parser_word(parser, id, 2);
        if (backend.length <= CONFIG_MAX_NAME_BYTES)
            buffer_format(&parser->config->addresses, "%.*s/%.*s=%.*s ", TEXT_ARGS(backend),
                          TEXT_ARGS(name), TEXT_ARGS(address));
        aliases_add(aliases, name, "", ALIAS_FOREIGN, ALIAS_ELSEWHERE);
        aliases_add_address(aliases, address, ALIAS_ELSEWHERE);
    }
}

static bool read_backend(struct config_parser *parser, const struct outline *outline,
                         directive_id header)
{
    struct proxy global = {0};
    struct proxy backend = proxy_initial();
    struct rule_findings rules = {0};
    bool read = true;
    for (size_t i = 0; read && i < outline->count; i++) {
        const struct section *section = &outline->sections[i];
        if (section->kind == SECTION_GLOBAL) {
            list_section(parser, section);
            read = take_section(parser, section, &global);
        } else if (section->header == header) {
            read = take_with_defaults(parser, outline, i, &backend) &&
                   follow_frontends(parser, outline, section, &rules);
        }
    }
    read = read && haproxy_describe(parser, header, &backend, &global, &rules);
    free(backend.lines);
    note_all_servers(parser);
    return read;
}

static bool read_config(struct config_parser *parser, struct text text)
{
    struct outline outline = {0};
    struct listed_pool chosen = {0};
    parser->muted = true;
    bool read = haproxy_split(parser, text) && survey(parser, &outline) &&
                parser_choose(parser, outline.backends, outline.backend_count,
                              parser->request->backend, &chosen);
    parser->muted = false;
    parser->pool = chosen.id;
    read = read && read_backend(parser, &outline, chosen.id);
    free(outline.sections);
    free(outline.backends);
    return read;
}

static bool is_sign(struct text line)
{
    struct text word;
    return word_take(&line, &word) && opens_section(word);
}

const struct importer haproxy_importer = {
    .title = "HAProxy",
    .proxy = "haproxy",
    .pool_word = "backend",
    .example_version = "3.3",
    .most_major = 9,
    .most_minor = 9,
    .bare_time = MILLISECOND,
    .time_units = "us ms s m h d",
    .log_dialect = LOG_DIALECT_HAPROXY,
    .is_sign = is_sign,
    .read = read_config,
};

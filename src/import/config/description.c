#include "import/config/description.h"

#include "base/memory.h"
#include "core/settings/settings.h"

#include <inttypes.h>
#include <stdio.h>

static bool check_text(struct config_parser *parser, directive_id id, const char *what,
                       struct text text)
{
    if (text.length == 0 || text.length > CONFIG_MAX_NAME_BYTES)
        return FAIL_IN(parser, id, "a server's %s must have 1 to %d bytes", what,
                       CONFIG_MAX_NAME_BYTES);
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] <= ' ' || text.bytes[i] > '~' || strchr("\"'", text.bytes[i]))
            return FAIL_IN(parser, id,
                           "a server's %s must be ASCII without spaces or quotes, not '%s'", what,
                           show(text).text);
    return true;
}

static bool is_number(struct text text)
{
    int64_t ignored = 0;
    return number_scan(text, 1, &ignored) != NUMBER_MALFORMED;
}

/* Numbers, ranges and the default names mean other servers. */
bool config_name_is_reserved(struct text name)
{
    struct text from;
    struct text to;
    bool is_default = text_starts_with(name, "srv.");
    for (size_t i = TEXT("srv.").length; i < name.length; i++)
        is_default = is_default && is_letter(name.bytes[i]);
    return is_default || is_number(name) ||
           (text_cut(name, '-', &from, &to) && is_number(from) && is_number(to));
}

static char *joined(struct text first, struct text second)
{
    char *both = memory_new(first.length + second.length + 1, 1);
    if (both)
        text_copy(text_copy(both, first), second);
    return both;
}

bool describe_server(struct config_parser *parser, directive_id id, struct text name,
                     struct text address, struct config_server model)
{
    struct config *config = parser->config;
    if (!check_text(parser, id, "address", address) || !check_text(parser, id, "name", name))
        return false;
    if (config->server_count == CONFIG_MAX_SERVERS)
        return FAIL_IN(parser, id, "a backend can have at most %d servers", CONFIG_MAX_SERVERS);
    if (!RESERVE(config->servers, parser->server_capacity, config->server_count + 1))
        return FAIL_MEMORY(parser->error);
    model.name = joined(config_name_is_reserved(name) ? TEXT("server-") : TEXT(""), name);
    model.written = memory_string(name);
    model.address = memory_string(address);
    aliases_add(&config->aliases, name, "", ALIAS_NAME, config->server_count);
    aliases_add_address(&config->aliases, address, config->server_count);
    config->servers[config->server_count++] = model;
    return (model.name && model.written && model.address) || FAIL_MEMORY(parser->error);
}

struct ranked_name {
    const char *name;
    size_t server;
};

static int compare_names(const void *left, const void *right)
{
    const struct ranked_name *a = left;
    const struct ranked_name *b = right;
    const int order = strcmp(a->name, b->name);
    return order != 0 ? order : (a->server > b->server) - (a->server < b->server);
}

/* A repeat gets a tilde and its server's number. So does a name with a tilde of its own, which
 * could otherwise be the same as one of those. */
bool describe_names(struct config_parser *parser, size_t *repeated)
{
    struct config_server *servers = parser->config->servers;
    const size_t count = parser->config->server_count;
    struct ranked_name *names = memory_new(count, sizeof *names);
    bool named = names != NULL;
    *repeated = SIZE_MAX;
    for (size_t i = 0; named && i < count; i++)
        names[i] = (struct ranked_name){servers[i].name, i};
    if (named)
        qsort(names, count, sizeof *names, compare_names);
    for (size_t i = count; named && i-- > 0;) {
        struct config_server *server = &servers[names[i].server];
        const bool repeats = i > 0 && strcmp(names[i - 1].name, server->name) == 0;
        if (!repeats && !strchr(server->name, '~'))
            continue;
        if (repeats && strcmp(servers[names[i - 1].server].written, server->written) == 0)
            *repeated = LESSER(*repeated, names[i].server);
        char suffix[NUMBER_MAX_DIGITS + 2];
        snprintf(suffix, sizeof suffix, "~%zu", names[i].server);
        char *name = joined(text_of(server->name), text_of(suffix));
        free(server->name);
        server->name = name;
        named = name != NULL;
    }
    free(names);
    return named || FAIL_MEMORY(parser->error);
}

static void scale_weights(struct config *config, uint64_t from, uint64_t to)
{
    for (size_t i = 0; i < config->server_count; i++) {
        const uint64_t scaled = (config->servers[i].weight * to + from / 2) / from;
        config->servers[i].weight = (uint32_t)GREATER(scaled, 1);
    }
}

void describe_policy(struct config_parser *parser, const char *policy, bool hashes,
                     directive_id weighted)
{
    struct config *config = parser->config;
    uint32_t divisor = 0;
    uint32_t largest = 0;
    for (size_t i = 0; i < config->server_count; i++) {
        if (config->servers[i].state == CONFIG_DRAINED && config->servers[i].weight == 1)
            continue; /* its weight may be 0 */
        divisor = greatest_common_divisor(config->servers[i].weight, divisor);
        largest = GREATER(largest, config->servers[i].weight);
    }
    describe_word(parser, "proxy", config->importer->proxy);
    describe_word(parser, "policy", policy);
    describe_word(parser, "sticky", "off");
    if (divisor == 0 || largest <= CONFIG_MAX_WEIGHT)
        return;
    const bool is_exact = largest / divisor <= CONFIG_MAX_WEIGHT;
    scale_weights(config, is_exact ? divisor : largest, is_exact ? 1 : CONFIG_MAX_WEIGHT);
    if (!is_exact || hashes)
        parser_warn(parser, weighted, "weights go up to %d in lbsh, so all are scaled down%s",
                    CONFIG_MAX_WEIGHT, is_exact ? ", which moves keys" : " and rounded");
}

void describe_persistence(struct config_parser *parser, directive_id id)
{
    parser_warn(parser, id,
                "%s is left out, so each request is balanced afresh; SET sticky=on keepalive=30m "
                "keeps an object on its server",
                show(parser_word(parser, id, 0)).text);
}

void describe_key(struct config_parser *parser, const char *key)
{
    snprintf(parser->config->key, sizeof parser->config->key, "%s", key);
}

void describe_other_key(struct config_parser *parser, directive_id id)
{
    parser_warn(parser, id,
                "this key is neither the client nor the path; give REPLAY or FIT the column "
                "that has it with object=, or each request counts as a key of its own");
}

void describe_word(struct config_parser *parser, const char *key, const char *value)
{
    buffer_format(&parser->config->settings, " %s=%s", key, value);
}

void describe_count(struct config_parser *parser, const char *key, int64_t count)
{
    buffer_format(&parser->config->settings, " %s=%" PRId64, key, count);
}

void describe_time(struct config_parser *parser, const char *key, micros time)
{
    describe_word(parser, key, micros_text(time).text);
}

void describe_failures(struct config_parser *parser, const char *key, int64_t kinds)
{
    const struct parameter_text names =
        setting_text(SETTING_RETRY_ON, &(struct settings){.retry_on = (failure_set)kinds});
    describe_word(parser, key, names.text);
}

void describe_new_line(struct config_parser *parser)
{
    buffer_add_char(&parser->config->settings, '\n');
}

void describe_directive(struct config_parser *parser, directive_id id, directive_id section)
{
    struct buffer *out = &parser->config->directives;
    if (parser->directives[id].skipped)
        return;
    for (uint32_t i = 0; i < parser->directives[id].word_count; i++) {
        buffer_add_string(out, i > 0 ? " " : "");
        escape_into(out, parser_word(parser, id, i));
    }
    for (uint32_t i = 0; section != NO_DIRECTIVE && i < parser->directives[section].word_count;
         i++) {
        buffer_add_string(out, i > 0 ? " " : "  (");
        escape_into(out, parser_word(parser, section, i));
    }
    buffer_add_string(out, section != NO_DIRECTIVE ? ")\n" : "\n");
}

void describe_block(struct config_parser *parser, directive_id block)
{
    const bool is_top = block == NO_DIRECTIVE;
    bool *is_listed = is_top ? &parser->is_top_listed : &parser->directives[block].is_listed;
    const directive_id end = is_top ? parser->end : parser->directives[block].block_end;
    for (directive_id id = block + 1; !*is_listed && id < end;
         id = GREATER(id + 1, parser->directives[id].block_end))
        if (parser->directives[id].block_end == NO_DIRECTIVE)
            describe_directive(parser, id, block);
    *is_listed = true;
}

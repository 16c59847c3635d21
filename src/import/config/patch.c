#include "import/config/patch.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/cursor.h"
#include "base/escape.h"
#include "import/config/editor.h"
#include "import/config/haproxy.h"
#include "import/config/nginx.h"

struct line {
    char text[sizeof(((struct wish *)NULL)->text) * MOST_WISHES];
};

static void add_to(struct line *line, const char *first, const char *second)
{
    const size_t length = strlen(line->text);
    snprintf(line->text + length, sizeof line->text - length, "%s%s", first, second);
}

/* NULL is no comment. */
static void insert_comment(struct editor *editor, directive_id before, const char *comment)
{
    struct line line = {""};
    if (!comment)
        return;
    add_to(&line, "# ", comment);
    editor_insert(editor, before, text_of(line.text));
}

static void ask_for_servers(struct editor *editor, directive_id before, uint32_t count)
{
    char comment[96];
    snprintf(comment, sizeof comment, "TODO: add %" PRIu32 " more server%s like these", count,
             PLURAL(count));
    insert_comment(editor, before, count > 0 ? comment : NULL);
}

/* Whether a directive begins with the words of one of the rivals, even after a "no". */
static bool is_rival(const struct config_parser *parser, directive_id id, const struct wish *wish,
                     size_t prefix_length)
{
    for (struct text rest = text_of(wish->rivals), rival; rest.length > 0;) {
        uint32_t index = parser_word_is(parser, id, 0, "no");
        bool matches = true;
        text_cut(rest, '|', &rival, &rest);
        for (; rival.length > 0; index++) {
            const struct text word = parser_word(parser, id, index);
            const struct text wanted = cursor_take_word(&rival);
            matches = matches && word.length > prefix_length &&
                      text_equal(text_after(word, prefix_length), wanted);
        }
        if (matches)
            return true;
    }
    return false;
}

/* HAProxy */

struct section_span {
    directive_id first, end;
    directive_id anchor; /* new lines go before it */
};

/* The index of the word with which a directive's server options begin; 0 if it has none. */
static uint32_t first_option_of(const struct config_parser *parser, directive_id id)
{
    if (parser->directives[id].skipped)
        return 0;
    if (parser_word_is(parser, id, 0, "default-server"))
        return 1;
    if (parser_word_is(parser, id, 0, "server"))
        return 3;
    return parser_word_is(parser, id, 0, "server-template") ? 4 : 0;
}

/* New lines go before the first server, or before an earlier .if, which may hold one. */
static struct section_span span_of_backend(const struct config_parser *parser)
{
    struct section_span span = {parser->pool + 1, parser->pool + 1, NO_DIRECTIVE};
    for (; span.end < parser->end && !haproxy_is_header(parser, span.end); span.end++)
        if (span.anchor == NO_DIRECTIVE &&
            (parser->directives[span.end].skipped || first_option_of(parser, span.end) > 0))
            span.anchor = span.end;
    return span;
}

static void put_in_backend(struct editor *editor, struct section_span span, const struct wish *wish)
{
    directive_id last = NO_DIRECTIVE;
    for (directive_id id = span.first; id < span.end; id++) {
        if (editor->parser->directives[id].skipped || !is_rival(editor->parser, id, wish, 0))
            continue;
        if (last != NO_DIRECTIVE)
            editor_comment_out(editor, last);
        last = id;
    }
    insert_comment(editor, last != NO_DIRECTIVE ? last : span.anchor, wish->comment);
    if (last != NO_DIRECTIVE)
        editor_replace(editor, last, text_of(wish->text));
    else
        editor_insert(editor, span.anchor, text_of(wish->text));
}

/* Changes the option wherever the section has it. False if that leaves a server without. */
static bool put_on_servers(struct editor *editor, struct section_span span, const struct wish *wish)
{
    bool is_default = false;
    bool reaches_all = true;
    for (directive_id id = span.first; id < span.end; id++) {
        const uint32_t first = first_option_of(editor->parser, id);
        if (first == 0)
            continue;
        const bool is_first_default = first == 1 && id == span.anchor;
        const bool has_it = editor_set_option(editor, id, first, text_of(wish->text), wish->rivals,
                                              is_first_default) ||
                            is_first_default;
        is_default = is_default || (first == 1 && has_it);
        reaches_all = reaches_all && (first == 1 || has_it || is_default);
    }
    return reaches_all;
}

static directive_id first_rule_or_anchor(const struct config_parser *parser,
                                         struct section_span span)
{
    directive_id id = span.first;
    while (id < span.anchor && !parser_word_is(parser, id, 0, "http-request"))
        id++;
    return id;
}

static void patch_haproxy(struct editor *editor, const struct wishes *wishes)
{
    const struct section_span span = span_of_backend(editor->parser);
    struct line defaults = {""};
    for (const struct wish *wish = wishes->of; wish < wishes->of + wishes->count; wish++) {
        if (wish->place == WISH_IN_POOL)
            put_in_backend(editor, span, wish);
        else if (wish->place == WISH_AS_FIRST_RULE)
            editor_insert(editor, first_rule_or_anchor(editor->parser, span), text_of(wish->text));
        else if (!put_on_servers(editor, span, wish))
            add_to(&defaults, defaults.text[0] ? " " : "default-server ", wish->text);
    }
    if (defaults.text[0])
        editor_insert(editor, span.anchor, text_of(defaults.text));
    ask_for_servers(editor, span.anchor, wishes->more_servers);
}

/* nginx */

/* A block cannot have a directive twice. `prefix` is a module's, or empty. */
static void put_in_block(struct editor *editor, directive_id block, directive_id anchor,
                         struct text prefix, const struct wish *wish)
{
    const struct config_parser *parser = editor->parser;
    const directive_id end =
        block == NO_DIRECTIVE ? parser->end : parser->directives[block].block_end;
    struct line line = {""};
    snprintf(line.text, sizeof line.text, "%.*s%s", TEXT_ARGS(prefix), wish->text);
    for (directive_id id = block + 1; id < end; id = nginx_next(parser, id)) {
        const struct text keyword = parser_word(parser, id, 0);
        if (is_rival(parser, id, wish, prefix.length) &&
            text_equal((struct text){keyword.bytes, prefix.length}, prefix)) {
            editor_replace(editor, id, text_of(line.text));
            return;
        }
    }
    add_to(&line, ";", "");
    editor_insert(editor, anchor, text_of(line.text));
}

/* A block that differs from the others does so on purpose, and was not simulated. */
static void put_in_routes(struct editor *editor, directive_id first_server, const struct wish *wish,
                          struct config_patch *patch)
{
    const struct config_parser *parser = editor->parser;
    const bool is_timeout = text_starts_with(text_of(wish->text), "read_timeout");
    for (size_t i = 0; i < parser->route_count; i++) {
        const struct route *route = &parser->routes[i];
        struct text prefix = parser_word(parser, route->pass, 0);
        bool is_done = route->retries_otherwise || (is_timeout && route->waits_otherwise);
        patch->spares_routes = patch->spares_routes || is_done;
        prefix.length -= strlen("pass");
        /* The routes of one block are near each other. */
        for (size_t k = i; k > 0 && !is_done && parser->routes[k - 1].pass > route->block; k--)
            is_done = parser->routes[k - 1].block == route->block;
        if (!is_done)
            put_in_block(editor, route->block, route->anchor, prefix, wish);
    }
    struct line comment = {"TODO: add this to each block that passes requests here: proxy_"};
    add_to(&comment, wish->text, ";");
    patch->is_partial = parser->route_count == 0;
    insert_comment(editor, first_server, patch->is_partial ? comment.text : NULL);
}

static void patch_nginx(struct editor *editor, struct config_patch *patch)
{
    const struct wishes *wishes = patch->wishes;
    const struct config_parser *parser = editor->parser;
    const directive_id first = parser->pool + 1; /* a method has to come before keepalive */
    for (const struct wish *wish = wishes->of; wish < wishes->of + wishes->count; wish++) {
        if (wish->place == WISH_IN_POOL)
            put_in_block(editor, parser->pool, first, TEXT(""), wish);
        else if (wish->place == WISH_IN_ROUTES)
            put_in_routes(editor, first, wish, patch);
        for (directive_id id = first;
             wish->place == WISH_ON_SERVERS && id < parser->directives[parser->pool].block_end;
             id = nginx_next(parser, id))
            if (parser_word_is(parser, id, 0, "server"))
                editor_set_option(editor, id, 2, text_of(wish->text), wish->rivals, true);
    }
    ask_for_servers(editor, first, wishes->more_servers);
}

static bool spares_files(const struct config_parser *parser, const char *destination)
{
    struct stat target;
    struct stat file;
    for (size_t i = 0; i < parser->file_count && stat(destination, &target) == 0; i++)
        if (stat(parser->files[i], &file) == 0 && file.st_dev == target.st_dev &&
            file.st_ino == target.st_ino)
            return FAIL(parser->error,
                        "%s is the configuration itself; patch= takes a new file, such as fix.diff",
                        show(text_of(destination)).text);
    return true;
}

bool patch_write(struct config_parser *parser, struct config_patch *patch)
{
    const bool is_nginx = parser->config->importer == &nginx_importer;
    struct editor editor = {.parser = parser, .terminator = is_nginx ? ';' : '\n'};
    if (!spares_files(parser, patch->destination))
        return false;
    if (parser->is_dump)
        return FAIL_IN(parser, NO_DIRECTIVE,
                       "the output of nginx -T cannot be patched; IMPORT nginx.conf itself, or "
                       "leave out patch=");
    if (is_nginx)
        patch_nginx(&editor, patch);
    else
        patch_haproxy(&editor, patch->wishes);
    const bool written = editor_write_diff(&editor, &patch->diff, &patch->folder);
    editor_free(&editor);
    return written;
}

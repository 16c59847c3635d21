/* nginx's words, blocks and includes. */
#include "base/memory.h"
#include "import/config/nginx.h"
#include "import/config/nginx_dump.h"

#include <glob.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

struct open_file {
    struct buffer text; /* empty for the first and for a dump's, which are the caller's */
    struct text rest;
    uint32_t number;
    uint32_t line;
    const char *line_start;
    size_t outer_blocks; /* those that were open before it */
    /* The include in it that is being read. */
    directive_id include;
    struct buffer pattern;
    glob_t matches; /* unless the files are a dump's */
    size_t next_match, match_end;
};

struct splitter {
    struct config_parser *parser;
    struct open_file files[CONFIG_MAX_INCLUDE_DEPTH + 1];
    size_t depth;
    directive_id blocks[CONFIG_MAX_NESTING];
    size_t block_count;
    size_t includes;
    struct nginx_dump dump;
};

static char take_char(struct open_file *file)
{
    const char c = file->rest.bytes[0];
    file->rest = text_after(file->rest, 1);
    file->line += c == '\n';
    file->line_start = c == '\n' ? file->rest.bytes : file->line_start;
    return c;
}

static void skip_past(struct open_file *file, const char *end)
{
    while (file->rest.length > 0 && !text_starts_with(file->rest, end))
        take_char(file);
    for (; *end != '\0' && file->rest.length > 0; end++)
        take_char(file);
}

/* Returns whether there is more. */
static bool skip_space(struct open_file *file)
{
    while (file->rest.length > 0) {
        if (file->rest.bytes[0] == '#' || file->rest.bytes[0] == '\n')
            skip_past(file, "\n");
        else if (text_space_length(file->rest) > 0)
            file->rest = text_after(file->rest, text_space_length(file->rest));
        else
            return true;
    }
    return false;
}

static char take_letter(struct open_file *file)
{
    static const char escapes[] = "\"'\\trn";
    static const char meanings[] = "\"'\\\t\r\n";
    const char c = take_char(file);
    const char *found =
        c == '\\' && file->rest.length > 0 ? strchr(escapes, file->rest.bytes[0]) : NULL;
    if (!found)
        return c;
    take_char(file);
    return meanings[found - escapes];
}

static bool take_quoted(struct config_parser *parser, struct open_file *file)
{
    const uint32_t line = file->line;
    const char quote = take_char(file);
    while (file->rest.length > 0 && file->rest.bytes[0] != quote)
        buffer_add_char(&parser->letters, take_letter(file));
    if (file->rest.length > 0)
        take_char(file);
    if (file->rest.length == 0 ||
        (!text_space_length(file->rest) && !strchr("\n;{)", file->rest.bytes[0])))
        return FAIL_ON_LINE(parser, file->number, line,
                            "the quote %c is not closed, or a space is missing after it", quote);
    return parser_end_word(parser);
}

/* A brace after $ opens a variable's name, and no character ends the word after a backslash. */
static bool take_bare(struct config_parser *parser, struct open_file *file)
{
    for (char last = '\0'; file->rest.length > 0;) {
        const char c = file->rest.bytes[0];
        const size_t before = file->rest.length;
        if (last != '\\' &&
            (c == '\n' || c == ';' || (c == '{' && last != '$') || text_space_length(file->rest)))
            break;
        buffer_add_char(&parser->letters, take_letter(file));
        last = (char)(before - file->rest.length == 1 ? c : '\0');
    }
    return parser_end_word(parser);
}

/* Lua has its own strings and comments, in which braces do not count. */
static bool skip_lua(struct config_parser *parser, struct open_file *file, directive_id id)
{
    for (size_t open = 1; file->rest.length > 0;) {
        if (text_starts_with(file->rest, "[[") || text_starts_with(file->rest, "--[[")) {
            skip_past(file, "]]");
        } else if (text_starts_with(file->rest, "--")) {
            skip_past(file, "\n");
        } else if (strchr("\"'", file->rest.bytes[0])) {
            const char quote = take_char(file);
            while (file->rest.length > 0 && file->rest.bytes[0] != quote)
                take_letter(file);
            skip_past(file, (const char[]){quote, '\0'});
        } else {
            const char c = take_char(file);
            open = open + (c == '{') - (c == '}');
            if (open == 0)
                return true;
        }
    }
    return FAIL_IN(parser, id, "this block has no closing }");
}

static bool count_includes(struct splitter *splitter, directive_id id, size_t more)
{
    splitter->includes += more;
    return splitter->includes <= CONFIG_MAX_INCLUDES ||
           FAIL_IN(splitter->parser, id, "there can be at most %d includes and included files",
                   CONFIG_MAX_INCLUDES);
}

/* A configuration is often read on another machine, where its includes are missing. That is an
 * error only within an upstream. */
static bool miss_include(struct splitter *splitter, directive_id id, bool is_pattern)
{
    struct config_parser *parser = splitter->parser;
    const struct text name = parser_word(parser, id, 1);
    const bool in_upstream =
        splitter->block_count > 0 &&
        parser_word_is(parser, splitter->blocks[splitter->block_count - 1], 0, "upstream");
    if (text_ends_with(name, "mime.types") || text_ends_with(name, "_params") ||
        text_ends_with(name, "fastcgi.conf"))
        return true; /* nginx's own, which say nothing of balancing */
    if (in_upstream && !is_pattern)
        return FAIL_IN(parser, id, "cannot find %s, which is part of an upstream", show(name).text);
    parser->unread_include = id;
    if (in_upstream || !is_pattern)
        parser_warn(parser, id, "cannot find %s; whatever it sets is left out", show(name).text);
    return true;
}

static size_t parts_with_wildcards(struct text name)
{
    size_t count = 0;
    for (struct text part; name.length > 0;) {
        text_cut(name, '/', &part, &name);
        count += text_contains(part, '*') || text_contains(part, '?') || text_contains(part, '[');
    }
    return count;
}

/* A relative name starts from the first file's folder, whose own name is no pattern. */
static void write_pattern(struct buffer *pattern, const char *first_file, struct text name)
{
    const char *slash = text_starts_with(name, "/") ? NULL : strrchr(first_file, '/');
    for (const char *c = first_file; slash && c <= slash; c++)
        buffer_format(pattern, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    buffer_add(pattern, name);
}

static bool find_on_disk(struct splitter *splitter, struct open_file *file, directive_id id)
{
    struct config_parser *parser = splitter->parser;
    struct config_guard *guard = parser->request->guard;
    const int status = glob(buffer_string(&file->pattern), 0, NULL, &file->matches);
    if (status == GLOB_NOSPACE)
        return FAIL_MEMORY(parser->error);
    /* The refusal is the same whether or not there is such a file, and names none. */
    bool allowed = !guard || status == 0;
    for (size_t i = 0; guard && allowed && i < file->matches.gl_pathc; i++)
        allowed = guard->allows(guard, file->matches.gl_pathv[i]);
    file->match_end = status == 0 ? file->matches.gl_pathc : 0;
    return allowed ||
           FAIL_IN(parser, id, "--safe refuses to read %s, as the command line does not name it",
                   show(parser_word(parser, id, 1)).text);
}

static bool begin_include(struct splitter *splitter, struct open_file *file, directive_id id)
{
    enum { MOST_WILD_PARTS = 2 };
    struct config_parser *parser = splitter->parser;
    const struct nginx_dump *dump = &splitter->dump;
    const struct text name = parser_word(parser, id, 1);
    const size_t wild_parts = parts_with_wildcards(name);
    if (parser->directives[id].word_count != 2 || name.length == 0 || name.length >= PATH_MAX)
        return FAIL_IN(parser, id, "include needs one file name, and then a ;");
    if (wild_parts > MOST_WILD_PARTS && dump->count == 0)
        return FAIL_IN(parser, id, "an include can have wildcards in at most %d parts of its path",
                       MOST_WILD_PARTS);
    if (!count_includes(splitter, id, 1))
        return false;
    file->include = id;
    write_pattern(&file->pattern, dump->count > 0 ? dump->files[0].path : parser->files[0], name);
    if (file->pattern.failed)
        return FAIL_MEMORY(parser->error);
    if (dump->count > 0) {
        file->next_match = nginx_dump_find(dump, buffer_string(&file->pattern), 1);
        file->match_end = dump->count;
    } else if (!find_on_disk(splitter, file, id)) {
        return false;
    }
    return file->next_match < file->match_end || miss_include(splitter, id, wild_parts > 0);
}

static void end_include(struct open_file *file)
{
    if (file->matches.gl_pathv)
        globfree(&file->matches);
    buffer_free(&file->pattern);
    file->matches = (glob_t){0};
    file->next_match = file->match_end = 0;
    file->include = NO_DIRECTIVE;
}

static bool load_match(struct config_parser *parser, struct open_file *outer,
                       struct open_file *file)
{
    const char *path = outer->matches.gl_pathv[outer->next_match++];
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || access(path, R_OK) != 0)
        return FAIL_IN(parser, outer->include, "%s is no plain file that can be read",
                       show(text_of(path)).text);
    file->number = (uint32_t)parser->file_count;
    if (!parser_load(parser, path, (struct text){0}, &file->text))
        return false;
    file->rest = buffer_text(&file->text);
    return true;
}

/* The lines of a dump's files are counted as the dump's own. */
static bool open_next_match(struct splitter *splitter, struct open_file *outer)
{
    struct config_parser *parser = splitter->parser;
    if (splitter->depth == CONFIG_MAX_INCLUDE_DEPTH)
        return FAIL_IN(parser, outer->include,
                       "includes can be nested at most %d deep; does a file include itself?",
                       CONFIG_MAX_INCLUDE_DEPTH);
    if (!count_includes(splitter, outer->include, 1))
        return false;
    struct open_file *file = &splitter->files[++splitter->depth];
    *file = (struct open_file){.line = 1, .outer_blocks = splitter->block_count};
    if (splitter->dump.count == 0)
        return load_match(parser, outer, file);
    const struct dumped_file *dumped = &splitter->dump.files[outer->next_match];
    outer->next_match =
        nginx_dump_find(&splitter->dump, buffer_string(&outer->pattern), outer->next_match + 1);
    file->rest = dumped->text;
    file->line = dumped->line;
    return parser_count_bytes(parser, 0, outer->line, dumped->text.length);
}

static bool open_block(struct splitter *splitter, struct open_file *file, directive_id id)
{
    struct config_parser *parser = splitter->parser;
    if (text_ends_with(parser_word(parser, id, 0), "_by_lua_block"))
        return skip_lua(parser, file, id);
    if (splitter->block_count == CONFIG_MAX_NESTING)
        return FAIL_IN(parser, id, "blocks can be nested at most %d deep", CONFIG_MAX_NESTING);
    splitter->blocks[splitter->block_count++] = id;
    return true;
}

static bool take_directive(struct splitter *splitter, struct open_file *file)
{
    struct config_parser *parser = splitter->parser;
    const directive_id id = parser->end;
    if (!parser_begin_directive(parser, file->number, file->line,
                                (size_t)(file->rest.bytes - file->line_start)))
        return false;
    do {
        const bool is_quoted = strchr("\"'", file->rest.bytes[0]) != NULL;
        if (!(is_quoted ? take_quoted(parser, file) : take_bare(parser, file)))
            return false;
        if (!skip_space(file) || file->rest.bytes[0] == '}')
            return FAIL_IN(parser, id, "a ; is missing after %s",
                           show(parser_word(parser, id, 0)).text);
    } while (!strchr(";{", file->rest.bytes[0]));
    if (take_char(file) == '{')
        return open_block(splitter, file, id);
    return !parser_word_is(parser, id, 0, "include") || begin_include(splitter, file, id);
}

static bool take_next(struct splitter *splitter, struct open_file *file)
{
    struct config_parser *parser = splitter->parser;
    const char c = file->rest.bytes[0];
    if (splitter->dump.count > 0 && nginx_dump_is_message(file->rest)) {
        skip_past(file, "\n");
        return true;
    }
    if (!strchr(";{}", c))
        return take_directive(splitter, file);
    if (c != '}' || splitter->block_count == file->outer_blocks)
        return FAIL_ON_LINE(parser, file->number, file->line, "this %c %s", c,
                            c == '}' ? "closes no block" : "follows no directive");
    take_char(file);
    parser->directives[splitter->blocks[--splitter->block_count]].block_end = parser->end;
    return true;
}

static bool split_all(struct splitter *splitter)
{
    for (;;) {
        struct open_file *file = &splitter->files[splitter->depth];
        if (file->next_match < file->match_end) {
            if (!open_next_match(splitter, file))
                return false;
            continue;
        }
        end_include(file);
        file->line_start = file->line_start ? file->line_start : file->rest.bytes;
        if (skip_space(file)) {
            if (!take_next(splitter, file))
                return false;
        } else if (splitter->block_count > file->outer_blocks) {
            return FAIL_IN(splitter->parser, splitter->blocks[splitter->block_count - 1],
                           "this block has no closing }");
        } else if (splitter->depth == 0) {
            return true;
        } else {
            buffer_free(&file->text);
            splitter->depth--;
        }
    }
}

bool nginx_split(struct config_parser *parser, struct text text)
{
    struct splitter splitter = {.parser = parser, .files = {{.rest = text, .line = 1}}};
    bool whole = nginx_dump_read(parser, text, &splitter.dump);
    parser->is_dump = splitter.dump.count > 0;
    if (parser->is_dump) {
        splitter.files[0].rest = splitter.dump.files[0].text;
        splitter.files[0].line = splitter.dump.files[0].line;
        /* The other files count as they are included. */
        parser->bytes_read = splitter.files[0].rest.length;
    }
    whole = whole && split_all(&splitter);
    nginx_dump_free(&splitter.dump);
    for (size_t i = 0; i <= splitter.depth; i++) {
        end_include(&splitter.files[i]);
        buffer_free(&splitter.files[i].text);
    }
    return whole;
}

#include "import/config/parser.h"

#include "base/memory.h"
#include "base/suggest.h"
#include "input/lines.h"

#include <inttypes.h>
#include <stdio.h>

/* Those of Jinja, Go and ERB, and a variable of envsubst's that stands for whole directives. */
static bool has_template_mark(struct text line)
{
    line = text_trim_start(line);
    if (text_starts_with(line, "${") || text_starts_with(line, "{#"))
        return true;
    struct text comment;
    text_cut(line, '#', &line, &comment);
    if (text_mentions(line, "{%"))
        return text_mentions(line, "%}") && !text_mentions(line, "log-format");
    if (text_mentions(line, "{{"))
        return text_mentions(line, "}}");
    return text_mentions(line, "<%") && text_mentions(line, "%>");
}

bool parser_count_bytes(struct config_parser *parser, uint32_t file, uint32_t line, size_t bytes)
{
    parser->bytes_read += bytes;
    return parser->bytes_read <= CONFIG_MAX_BYTES ||
           FAIL_ON_LINE(parser, file, line,
                        "a configuration can have at most %d MiB, with all that it includes",
                        CONFIG_MAX_BYTES >> 20);
}

static bool take_lines(struct config_parser *parser, struct lines *lines, struct buffer *text)
{
    const uint32_t file = (uint32_t)parser->file_count - 1;
    enum line_status status = LINE_READ;
    for (struct text line; (status = lines_next(lines, &line, parser->error)) == LINE_READ;) {
        if (!parser_count_bytes(parser, file, (uint32_t)lines->number, line.length + 1))
            return false;
        if (parser->template_line == 0 && has_template_mark(line)) {
            parser->template_file = file;
            parser->template_line = (uint32_t)lines->number;
        }
        buffer_add(text, (struct text){line.bytes, line.length + 1});
    }
    if (status == LINE_END)
        return !text->failed || FAIL_MEMORY(parser->error);
    const struct error cause = *parser->error;
    return cause.kind == ERROR_INPUT &&
           FAIL_ON_LINE(parser, file, (uint32_t)lines->number, "%s", cause.message);
}

bool parser_load(struct config_parser *parser, const char *path, struct text contents,
                 struct buffer *text)
{
    struct lines lines;
    if (!RESERVE(parser->files, parser->file_capacity, parser->file_count + 1))
        return FAIL_MEMORY(parser->error);
    char *name = memory_string(text_of(path));
    if (!name)
        return FAIL_MEMORY(parser->error);
    parser->files[parser->file_count++] = name;
    if (!(contents.bytes ? lines_open_memory(&lines, contents, parser->error)
                         : lines_open(&lines, path, parser->error)))
        return false;
    const bool whole = take_lines(parser, &lines, text);
    lines_close(&lines);
    return whole;
}

bool parser_begin_directive(struct config_parser *parser, uint32_t file, uint32_t line,
                            size_t column)
{
    if (!RESERVE(parser->directives, parser->directive_capacity, (size_t)parser->end + 1))
        return FAIL_MEMORY(parser->error);
    parser->directives[parser->end++] =
        (struct directive){.file = file,
                           .line = line,
                           .column = (uint32_t)column,
                           .first_word = (uint32_t)parser->word_count};
    return true;
}

bool parser_end_word(struct config_parser *parser)
{
    if (!buffer_reserve(&parser->letters, 1) ||
        !RESERVE(parser->word_ends, parser->word_capacity, parser->word_count + 1))
        return FAIL_MEMORY(parser->error);
    parser->word_ends[parser->word_count++] = (uint32_t)parser->letters.length;
    parser->directives[parser->end - 1].word_count++;
    return true;
}

void parser_free(struct config_parser *parser)
{
    for (size_t i = 0; i < parser->file_count; i++)
        free(parser->files[i]);
    free(parser->files);
    buffer_free(&parser->letters);
    free(parser->word_ends);
    free(parser->directives);
    free(parser->routes);
}

struct text parser_word(const struct config_parser *parser, directive_id id, uint32_t index)
{
    if (id == NO_DIRECTIVE || index >= parser->directives[id].word_count)
        return TEXT("");
    const uint32_t word = parser->directives[id].first_word + index;
    const uint32_t start = word > 0 ? parser->word_ends[word - 1] : 0;
    return (struct text){parser->letters.bytes + start, parser->word_ends[word] - start};
}

bool parser_word_is(const struct config_parser *parser, directive_id id, uint32_t index,
                    const char *keyword)
{
    return text_equal(parser_word(parser, id, index), text_of(keyword));
}

bool word_is_among(struct text word, const char *list)
{
    for (struct text rest = text_of(list), known; rest.length > 0;) {
        text_cut(rest, ' ', &known, &rest);
        if (text_equal(word, known))
            return true;
    }
    return false;
}

struct place_text {
    char text[sizeof(struct shown) + 16];
};

static struct place_text place_of(const struct config_parser *parser, uint32_t file, uint32_t line)
{
    struct place_text place;
    const struct shown name = show(text_of(parser->files[file]));
    if (line > 0)
        snprintf(place.text, sizeof place.text, "%s:%" PRIu32 ": ", name.text, line);
    else
        snprintf(place.text, sizeof place.text, "%s: ", name.text);
    return place;
}

__attribute__((format(printf, 4, 0))) static void blame(struct config_parser *parser, uint32_t file,
                                                        uint32_t line, const char *format,
                                                        va_list arguments)
{
    char cause[sizeof parser->error->message];
    vsnprintf(cause, sizeof cause, format, arguments);
    error_set(parser->error, ERROR_INPUT, NULL, "%s%s", place_of(parser, file, line).text, cause);
}

void parser_blame(struct config_parser *parser, directive_id id, const char *format, ...)
{
    const struct directive where =
        id != NO_DIRECTIVE ? parser->directives[id] : (struct directive){0};
    va_list arguments;
    va_start(arguments, format);
    blame(parser, where.file, where.line, format, arguments);
    va_end(arguments);
}

void parser_blame_line(struct config_parser *parser, uint32_t file, uint32_t line,
                       const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    blame(parser, file, line, format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 4, 0))) static void remark(struct config_parser *parser,
                                                         directive_id id, bool is_note,
                                                         const char *format, va_list arguments)
{
    struct config *config = parser->config;
    char text[1024];
    if (parser->muted || id == NO_DIRECTIVE)
        return;
    vsnprintf(text, sizeof text, format, arguments);
    for (size_t i = 0; i < config->remark_count; i++)
        if (strcmp(config->remarks[i].text, text) == 0)
            return;
    if (config->remark_count == CONFIG_MAX_REMARKS) {
        config->remarks_dropped++;
        return;
    }
    const struct directive *directive = &parser->directives[id];
    const struct place_text place = place_of(parser, directive->file, directive->line);
    const struct config_remark added = {memory_string(text_of(text)),
                                        memory_string(text_of(place.text)), id, is_note};
    if (!added.text || !added.place) {
        free(added.text);
        free(added.place);
        parser->out_of_memory = true;
        return;
    }
    size_t at = config->remark_count++;
    for (; at > 0 && config->remarks[at - 1].order > id; at--)
        config->remarks[at] = config->remarks[at - 1];
    config->remarks[at] = added;
}

void parser_warn(struct config_parser *parser, directive_id id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(parser, id, false, format, arguments);
    va_end(arguments);
}

void parser_note(struct config_parser *parser, directive_id id, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    remark(parser, id, true, format, arguments);
    va_end(arguments);
}

bool parser_meet_unknown(struct config_parser *parser, directive_id id, struct text word,
                         const char *known)
{
    char near[48] = "";
    size_t distance = SIZE_MAX;
    if (++parser->unknown_words > CONFIG_MAX_UNKNOWN)
        return FAIL_IN(parser, id, "unknown keyword '%s', and there are too many such to go on",
                       show(word).text);
    for (struct text rest = text_of(known), each; rest.length > 0;) {
        char spelling[sizeof near];
        struct suggestion suggestion = {.typed = word};
        text_cut(rest, ' ', &each, &rest);
        snprintf(spelling, sizeof spelling, "%.*s", TEXT_ARGS(each));
        suggestion_offer(&suggestion, spelling);
        if (suggestion.best && suggestion.distance < distance) {
            distance = suggestion.distance;
            memcpy(near, spelling, sizeof near);
        }
    }
    if (distance != SIZE_MAX)
        return FAIL_IN(parser, id, "unknown keyword '%s'; did you mean %s?", show(word).text, near);
    if (word.length == 0 || !(is_letter(word.bytes[0]) || word.bytes[0] == '$'))
        return FAIL_IN(parser, id, "expected a keyword, not '%s'", show(word).text);
    parser_warn(parser, id, "'%s' is not known, and is left out", show(word).text);
    return true;
}

static void append_names(struct error *error, const struct listed_pool *candidates, size_t count,
                         size_t in_use)
{
    enum { ROOM_FOR_A_NAME = sizeof(struct shown) + 32 };
    size_t listed = 0;
    for (size_t i = 0;
         i < count && strlen(error->message) < sizeof error->message - ROOM_FOR_A_NAME; i++)
        if (!candidates[i].is_idle)
            error_append(error, "%s%s", listed++ > 0 ? ", " : "", show(candidates[i].name).text);
    if (listed < in_use)
        error_append(error, " and %zu more", in_use - listed);
}

bool parser_choose(struct config_parser *parser, const struct listed_pool *candidates, size_t count,
                   struct text wanted, struct listed_pool *chosen)
{
    const char *kind = parser->config->importer->pool_word;
    size_t in_use = 0;
    size_t matches = 0;
    for (size_t i = 0; i < count; i++) {
        in_use += !candidates[i].is_idle;
        if (wanted.length > 0 ? !text_equal(candidates[i].name, wanted) : candidates[i].is_idle)
            continue;
        if (matches++ > 0 && text_equal(candidates[i].name, chosen->name))
            return FAIL_IN(parser, candidates[i].id, "there is another %s called %s already", kind,
                           show(candidates[i].name).text);
        *chosen = candidates[i];
    }
    /* A successor's only pool will do under any name. */
    const bool is_successor = parser->request->is_successor;
    for (size_t i = 0; is_successor && in_use == 1 && matches == 0 && i < count; i++) {
        *chosen = candidates[i];
        matches += !chosen->is_idle;
    }
    if (matches == 1) {
        parser->config->backend = memory_string(chosen->name);
        return parser->config->backend || FAIL_MEMORY(parser->error);
    }
    if (in_use == 0 && parser->unread_include != NO_DIRECTIVE)
        return FAIL_IN(parser, parser->unread_include,
                       "there is no %s with servers, and this include finds no file; import the "
                       "file that has the %s",
                       kind, kind);
    if (in_use == 0)
        return FAIL_IN(parser, count > 0 ? candidates[0].id : NO_DIRECTIVE,
                       "there is no %s with servers, so nothing is balanced here", kind);
    parser->awaits_choice = true;
    if (is_successor && wanted.length > 0)
        parser_blame(parser, NO_DIRECTIVE, "no %s is called %s, as the imported one is; there are ",
                     kind, show(wanted).text);
    else if (is_successor)
        parser_blame(
            parser, NO_DIRECTIVE,
            "there are %zu %ss; begin the scenario with an IMPORT whose backend= chooses one: ",
            in_use, kind);
    else if (wanted.length > 0)
        parser_blame(parser, NO_DIRECTIVE, "no %s is called %s; backend= can be ", kind,
                     show(wanted).text);
    else
        parser_blame(parser, NO_DIRECTIVE, "there are %zu %ss; choose one with backend=: ", in_use,
                     kind);
    append_names(parser->error, candidates, count, in_use);
    return false;
}

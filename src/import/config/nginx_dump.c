#include "import/config/nginx_dump.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "import/config/nginx.h"

#include <fnmatch.h>

bool nginx_dump_is_message(struct text text)
{
    return text_starts_with(text, "nginx: ");
}

static bool is_heading(struct text line, struct text *path)
{
    *path = text_trim(line);
    if (!cursor_take(path, '#'))
        return false;
    *path = text_trim_start(*path);
    if (!cursor_take_keyword(path, "configuration file ") || !text_ends_with(*path, ":"))
        return false;
    path->length--;
    return text_contains(*path, '/') || text_ends_with(*path, ".conf"); /* and so no prose */
}

static int compare_paths(const void *left, const void *right)
{
    return strcmp(((const struct dumped_file *)left)->path,
                  ((const struct dumped_file *)right)->path);
}

static bool add_file(struct config_parser *parser, struct nginx_dump *dump, struct text path,
                     struct dumped_file file)
{
    if (dump->count == CONFIG_MAX_INCLUDES)
        return FAIL_ON_LINE(parser, 0, file.line - 1,
                            "there can be at most %d includes and included files",
                            CONFIG_MAX_INCLUDES);
    if (!RESERVE(dump->files, dump->capacity, dump->count + 1) ||
        !(file.path = memory_string(path)))
        return FAIL_MEMORY(parser->error);
    dump->files[dump->count++] = file;
    return true;
}

/* A prompt and messages may come before the first heading, but no directive. */
bool nginx_dump_read(struct config_parser *parser, struct text text, struct nginx_dump *dump)
{
    bool has_preface = false;
    uint32_t number = 0;
    for (struct text line, path, comment; text_cut(text, '\n', &line, &text);) {
        number++;
        if (is_heading(line, &path)) {
            if (!add_file(parser, dump, path,
                          (struct dumped_file){NULL, {text.bytes, 0}, number + 1}))
                return false;
        } else if (dump->count > 0) {
            dump->files[dump->count - 1].text.length += line.length + 1;
            has_preface |= nginx_dump_is_message(line);
        } else {
            text_cut(line, '#', &line, &comment);
            line = text_trim(line);
            has_preface |= line.length > 0;
            if (nginx_importer.is_sign(line))
                return true;
        }
    }
    /* A lone heading may have been copied along with its file, which is then no dump. */
    if (dump->count == 1 && !has_preface)
        nginx_dump_free(dump);
    if (dump->count > 1)
        qsort(dump->files + 1, dump->count - 1, sizeof *dump->files, compare_paths);
    return true;
}

void nginx_dump_free(struct nginx_dump *dump)
{
    for (size_t i = 0; i < dump->count; i++)
        free(dump->files[i].path);
    free(dump->files);
    *dump = (struct nginx_dump){0};
}

size_t nginx_dump_find(const struct nginx_dump *dump, const char *pattern, size_t from)
{
    const size_t plain = strcspn(pattern, "*?[\\");
    while (from < dump->count &&
           (strncmp(pattern, dump->files[from].path, plain) != 0 ||
            fnmatch(pattern, dump->files[from].path, FNM_PATHNAME | FNM_PERIOD) != 0))
        from++;
    return from;
}

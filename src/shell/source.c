#include "shell/source.h"

#include "base/memory.h"
#include "core/lookahead.h"
#include "input/read_ahead.h"
#include "shell/forerunner.h"
#include "shell/paging.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

static bool intern_name(struct file_names *files, const char *name, uint32_t *file)
{
    for (*file = (uint32_t)files->count - 1; *file > 0; (*file)--)
        if (strcmp(files->names[*file], name) == 0)
            return true;
    char *copy = RESERVE(files->names, files->capacity, files->count + 1)
                     ? memory_string(text_of(name))
                     : NULL;
    if (!copy)
        return false;
    *file = (uint32_t)files->count;
    files->names[files->count++] = copy;
    return true;
}

struct source *source_push(struct shell *shell, enum source_kind kind, const char *name,
                           struct text label, struct error *error)
{
    struct source *parent = shell->source;
    const bool outermost = !parent && (kind == SOURCE_PROMPT || kind == SOURCE_ARGUMENT);
    uint32_t depth = 0;
    uint32_t file = 0;
    for (const struct source *above = parent; above && above->parent; above = above->parent)
        depth++;
    if (depth >= SOURCE_MAX_DEPTH) {
        (void)FAIL(error, "scripts are nested more than the limit of %d deep", SOURCE_MAX_DEPTH);
        return NULL;
    }
    struct source *source =
        !name || intern_name(&shell->files, name, &file) ? memory_new(1, sizeof *source) : NULL;
    if (!source) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    source->kind = kind;
    source->parent = parent;
    source->file = file;
    source->listed_before = shell->host->page ? shell->host->page->script_count : 0;
    source->goes_on = kind == SOURCE_PROMPT || shell->keep_going;
    source->level = (uint8_t)(outermost ? 0 : parent ? parent->level + 1 : 1);
    source->marked = outermost;
    source->label = show(text_trim(label));
    shell->source = source;
    return source;
}

static bool is_running(const struct source *source, const struct stat *file)
{
    for (; source; source = source->parent)
        if (source->inode != 0 && source->inode == file->st_ino && source->device == file->st_dev)
            return true;
    return false;
}

struct source *source_push_file(struct shell *shell, enum source_kind kind, const char *path,
                                struct text label, struct error *error)
{
    struct lines lines;
    struct stat file = {0};
    output_flush(&shell->host->out); /* opening a named pipe waits */
    if (!lines_open(&lines, path, error))
        return NULL;
    struct source *source = NULL;
    if (fstat(lines.descriptor, &file) == 0 && is_running(shell->source, &file))
        (void)FAIL(error, "%s is already running; a script cannot source itself, directly or not",
                   show(text_of(path)).text);
    else
        source = source_push(shell, kind, path, label, error);
    if (!source) {
        lines_close(&lines);
        return NULL;
    }
    source->lines = lines;
    source->device = file.st_dev;
    source->inode = file.st_ino;
    return source;
}

struct source *source_push_text(struct shell *shell, enum source_kind kind, const char *name,
                                struct buffer *text, struct text label, struct error *error)
{
    struct source *source =
        !text->failed || FAIL_MEMORY(error) ? source_push(shell, kind, name, label, error) : NULL;
    if (!source) {
        buffer_free(text);
        return NULL;
    }
    source->text = *text;
    *text = (struct buffer){0};
    if (lines_open_memory(&source->lines, buffer_text(&source->text), error))
        return source;
    source_pop(shell);
    return NULL;
}

void source_close_lines(struct source *source)
{
    forerunner_stop(source->forerunner);
    source->forerunner = NULL;
    lines_close(&source->lines);
}

void source_pop(struct shell *shell)
{
    struct source *source = shell->source;
    /* What it undid is not its caller's to redo. */
    if (source->level > 0 && source->marked && source->kind != SOURCE_STEPPED)
        shell->journal.redo_end = shell->journal.end;
    paging_leave_source(shell, source);
    shell->source = source->parent;
    source_close_lines(source);
    buffer_free(&source->text);
    buffer_free(&source->listing);
    problem_reader_free(&source->reader);
    free(source);
}

bool source_ends_in_request(const struct source *source)
{
    char tail[512];
    const size_t length = (size_t)LESSER(source->lines.size, (uint64_t)sizeof tail);
    const int descriptor = source->lines.descriptor >= 0 ? source->lines.descriptor : STDIN_FILENO;
    if (length == 0 || source->kind != SOURCE_SCRIPT ||
        pread(descriptor, tail, length, (off_t)(source->lines.size - length)) != (ssize_t)length)
        return false;
    struct text last = TEXT("");
    for (struct text rest = {tail, length}, line; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        last = text_trim(line).length > 1 ? text_trim(line) : last;
    }
    return starts_with_request(last);
}

RARE static void keep_sample(struct source *source)
{
    for (uint32_t i = 0; i < source->ahead_count; i++) {
        const struct text line = source->ahead[i].line;
        if (line.length >= SAMPLE_BYTES - source->sample_length)
            return;
        *text_copy(source->sample + source->sample_length, line) = '\n';
        source->sample_length += line.length + 1;
    }
}

/* What the lines' requests will touch is fetched into the cache first, a link of the chain in
 * each round, so that their misses overlap instead of following one another. */
static void fetch_ahead(const struct core *core, const struct source *source)
{
    struct lookahead lookaheads[LINES_AHEAD];
    for (uint32_t i = 0; i < source->ahead_count; i++) {
        const struct prepared *line = &source->ahead[i];
        lookaheads[i] = (struct lookahead){.hash = line->keys[line->words.count > 2].hash,
                                           .of_object = line->words.count > 2};
    }
    lookahead_fetch(core, lookaheads, source->ahead_count);
}

/* Counts the line that has just been prepared, and starts to fetch the slots of its ids. True while
 * there is room for another. */
static bool count_prepared(const struct core *core, struct source *source)
{
    const struct key *keys = source->ahead[source->ahead_count++].keys;
    lookahead_fetch_slots(core, &keys[0], &keys[1]);
    return source->ahead_count < LINES_AHEAD;
}

static enum line_status prepare_alone(struct shell *shell, struct source *source,
                                      struct error *error)
{
    struct text line;
    if (!lines_next_ready(&source->lines, &line)) {
        output_flush(&shell->host->out);
        source->line = source->running = TEXT("");
        const enum line_status status =
            source->lines.decoder ? lines_next(&source->lines, &line, error) : LINE_END;
        if (status != LINE_READ)
            return status;
    }
    do
        prepare_line(&source->ahead[source->ahead_count], line, &shell->line_tools);
    while (count_prepared(shell_core(shell), source) && lines_next_ready(&source->lines, &line));
    if (source->line_number == 0 && source->kind == SOURCE_SCRIPT)
        keep_sample(source);
    if (shell->host->page)
        paging_keep_lines(shell, source);
    return LINE_READ;
}

static enum line_status prepare_with_help(struct shell *shell, struct source *source,
                                          struct error *error)
{
    source->line = source->running = TEXT("");
    const enum line_status status = forerunner_refill(source->forerunner, &shell->host->out, error);
    while (forerunner_take(source->forerunner, &shell->line_tools,
                           &source->ahead[source->ahead_count]) &&
           count_prepared(shell_core(shell), source))
        continue;
    return status;
}

APART HOT_PATH static enum line_status prepare_more(struct shell *shell, struct source *source,
                                                    struct error *error)
{
    if (source->line_number >= LINES_WORTH_A_THREAD && !source->has_sought_forerunner) {
        source->has_sought_forerunner = true;
        if (source->kind == SOURCE_SCRIPT && source->lines.decoder && !shell->host->page)
            source->forerunner = forerunner_start(&source->lines, &shell->line_tools);
    }
    source->ahead_next = source->ahead_count = 0;
    const enum line_status status = source->forerunner ? prepare_with_help(shell, source, error)
                                                       : prepare_alone(shell, source, error);
    if (lookahead_pays(shell_core(shell)))
        fetch_ahead(shell_core(shell), source);
    return status;
}

const struct prepared *source_peek(struct shell *shell, struct source *source,
                                   enum line_status *status, struct error *error)
{
    if (source->ahead_next >= source->ahead_count)
        *status = prepare_more(shell, source, error);
    return source->ahead_next < source->ahead_count ? &source->ahead[source->ahead_next] : NULL;
}

struct text source_find_upcoming(const struct shell *shell,
                                 bool (*fits)(const struct prepared *line))
{
    const struct source *source = shell->source;
    for (uint32_t next = source->ahead_next; next < source->ahead_count; next++)
        if (fits(&source->ahead[next]))
            return text_trim(source->ahead[next].line);
    struct lines later = source->forerunner ? (struct lines){0} : source->lines;
    struct prepared prepared;
    for (struct text line; lines_next_ready(&later, &line);) {
        prepare_line(&prepared, line, &(struct line_tools){0});
        if (fits(&prepared))
            return text_trim(line);
    }
    return TEXT("");
}

bool source_read_whole(const char *path, size_t most, struct buffer *text, struct error *error)
{
    struct lines lines;
    if (!lines_open(&lines, path, error))
        return false;
    enum line_status status = LINE_READ;
    for (struct text line; !text->failed && text->length <= most &&
                           (status = lines_next(&lines, &line, error)) == LINE_READ;)
        buffer_add(text, (struct text){line.bytes, line.length + 1});
    if (status == LINE_FAILED && error->kind == ERROR_INPUT) {
        const struct error cause = *error;
        error_set(error, ERROR_INPUT, NULL, "%s:%" PRIu64 ": %s", show(text_of(path)).text,
                  lines.number, cause.message);
    }
    lines_close(&lines);
    if (text->length > most)
        error_set(error, ERROR_INPUT, NULL, "%s is longer than the limit of %zu bytes",
                  show(text_of(path)).text, most);
    const bool whole = status == LINE_END || (text->failed && FAIL_MEMORY(error));
    if (!whole)
        buffer_free(text);
    return whole;
}

#include "import/config/editor.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "base/paths.h"
#include "import/config/diff.h"

struct edited_file {
    char *bytes; /* NULL until it is needed */
    size_t length;
    size_t *line_starts;
    size_t lines;
    struct buffer full_name;
};

struct edit {
    const struct edited_file *file;
    size_t from, until;
    struct buffer text; /* what is put before the directive, and then the directive */
    size_t inserted;
};

void editor_free(struct editor *editor)
{
    for (size_t i = 0; editor->files && i < editor->parser->file_count; i++) {
        free(editor->files[i].bytes);
        free(editor->files[i].line_starts);
        buffer_free(&editor->files[i].full_name);
    }
    for (size_t i = 0; i < editor->count; i++)
        buffer_free(&editor->edits[i].text);
    free(editor->files);
    free(editor->edits);
    free(editor->edit_of);
}

/* The bytes as they are, which the parser has not kept. */
static bool read_bytes(struct editor *editor, directive_id id, struct edited_file *file)
{
    const uint32_t number = editor->parser->directives[id].file;
    const struct text contents = editor->parser->request->contents;
    if (number == 0 && contents.bytes) {
        file->bytes = memory_string(contents);
        file->length = contents.length;
        return file->bytes || FAIL_MEMORY(editor->parser->error);
    }
    FILE *stream = fopen(editor->parser->files[number], "rb");
    const long size = stream && fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
    const bool has_size =
        size >= 0 && size <= 2 * (long)CONFIG_MAX_BYTES && fseek(stream, 0, SEEK_SET) == 0;
    if (has_size && RESIZE(file->bytes, (size_t)size + 1))
        file->length = fread(file->bytes, 1, (size_t)size, stream);
    if (stream)
        fclose(stream);
    if (!has_size)
        return FAIL_IN(editor->parser, id, "only a plain file can be patched");
    return file->bytes || FAIL_MEMORY(editor->parser->error);
}

static bool load(struct editor *editor, directive_id id)
{
    const uint32_t number = editor->parser->directives[id].file;
    struct edited_file *file = &editor->files[number];
    size_t lines = 1;
    if (file->bytes)
        return true;
    if (!read_bytes(editor, id, file))
        return false;
    for (size_t i = 0; i < file->length; i++)
        lines += file->bytes[i] == '\n';
    path_write_full(&file->full_name, editor->parser->files[number]);
    if (file->full_name.failed || !RESIZE(file->line_starts, lines))
        return FAIL_MEMORY(editor->parser->error);
    const struct text mark = TEXT("\xEF\xBB\xBF");
    file->line_starts[file->lines++] =
        text_starts_with((struct text){file->bytes, file->length}, mark.bytes) ? mark.length : 0;
    for (size_t i = 0; i < file->length; i++)
        if (file->bytes[i] == '\n')
            file->line_starts[file->lines++] = i + 1;
    return true;
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\n';
}

/* Takes a word with its quotes, after any blanks and comments; none at the directive's end. */
static struct text take_word(struct text *rest, char terminator)
{
    for (bool in_comment = false; rest->length > 0; *rest = text_after(*rest, 1)) {
        const char c = rest->bytes[0];
        in_comment = c == '#' || (in_comment && c != '\n');
        if (!in_comment && (c == terminator || !is_blank(c)))
            break;
    }
    size_t length = 0;
    for (char quote = '\0'; length < rest->length; length++) {
        const char c = rest->bytes[length];
        if (!quote &&
            (is_blank(c) || c == terminator || (terminator == '\n' ? c == '#' : c == '{')))
            break;
        if (c == '\\' && length + 1 < rest->length)
            length++;
        else if (quote ? c == quote : c == '"' || c == '\'')
            quote = (char)(quote ? '\0' : c);
    }
    return cursor_take_bytes(rest, length);
}

static bool locate(struct editor *editor, directive_id id, struct edit *edit)
{
    const struct directive *directive = &editor->parser->directives[id];
    const struct edited_file *file = edit->file = &editor->files[directive->file];
    edit->from = directive->line <= file->lines
                     ? file->line_starts[directive->line - 1] + directive->column
                     : file->length;
    edit->until = edit->from = LESSER(edit->from, file->length);
    struct text rest = {file->bytes + edit->from, file->length - edit->from};
    const struct text keyword = parser_word(editor->parser, id, 0);
    if (rest.length < keyword.length || memcmp(rest.bytes, keyword.bytes, keyword.length) != 0)
        return FAIL_IN(
            editor->parser, id,
            "this line cannot be patched; save the file as plain UTF-8, and IMPORT it again");
    for (struct text word; (word = take_word(&rest, editor->terminator)).length > 0;)
        edit->until = (size_t)(text_end(word) - file->bytes);
    return true;
}

static bool begin_edit(struct editor *editor, directive_id id)
{
    if (!editor->files) {
        editor->files = memory_new(editor->parser->file_count, sizeof *editor->files);
        editor->edit_of = memory_new(editor->parser->end, sizeof *editor->edit_of);
    }
    if (!editor->files || !editor->edit_of ||
        !RESERVE(editor->edits, editor->capacity, editor->count + 1))
        return FAIL_MEMORY(editor->parser->error);
    if (editor->edit_of[id] > 0)
        return true;
    struct edit *edit = &editor->edits[editor->count];
    *edit = (struct edit){0};
    if (!load(editor, id) || !locate(editor, id, edit))
        return false;
    buffer_add(&edit->text,
               (struct text){edit->file->bytes + edit->from, edit->until - edit->from});
    editor->edit_of[id] = (uint32_t)++editor->count;
    return !edit->text.failed || FAIL_MEMORY(editor->parser->error);
}

/* NULL once anything has failed. */
static struct edit *edit_for(struct editor *editor, directive_id id)
{
    editor->failed = editor->failed || !begin_edit(editor, id);
    return editor->failed ? NULL : &editor->edits[editor->edit_of[id] - 1];
}

static void check_memory(struct editor *editor, const struct buffer *buffer)
{
    if (buffer->failed) {
        (void)FAIL_MEMORY(editor->parser->error);
        editor->failed = true;
    }
}

static void splice(struct editor *editor, struct edit *edit, size_t from, size_t until,
                   struct text text)
{
    struct buffer spliced = {0};
    buffer_add(&spliced, (struct text){edit->text.bytes, from});
    buffer_add(&spliced, text);
    buffer_add(&spliced, text_after(buffer_text(&edit->text), until));
    buffer_free(&edit->text);
    edit->text = spliced;
    check_memory(editor, &spliced);
}

void editor_insert(struct editor *editor, directive_id before, struct text line)
{
    struct edit *edit = edit_for(editor, before);
    if (!edit)
        return;
    const struct edited_file *file = edit->file;
    const struct text indent =
        text_between(file->bytes + file->line_starts[editor->parser->directives[before].line - 1],
                     file->bytes + edit->from);
    const bool has_returns = file->lines > 1 && file->line_starts[1] > 1 &&
                             file->bytes[file->line_starts[1] - 2] == '\r';
    const bool begins_line = text_trim(indent).length == 0;
    struct buffer lead = {0};
    if (begins_line)
        buffer_format(&lead, "%.*s%s%.*s", TEXT_ARGS(line), has_returns ? "\r\n" : "\n",
                      TEXT_ARGS(indent));
    else if (!cursor_at(line, '#'))
        buffer_format(&lead, "%.*s ", TEXT_ARGS(line));
    splice(editor, edit, edit->inserted, edit->inserted, buffer_text(&lead));
    edit->inserted += lead.length;
    check_memory(editor, &lead);
    buffer_free(&lead);
}

void editor_replace(struct editor *editor, directive_id id, struct text text)
{
    struct edit *edit = edit_for(editor, id);
    if (edit)
        splice(editor, edit, edit->inserted, edit->text.length, text);
}

void editor_comment_out(struct editor *editor, directive_id id)
{
    struct edit *edit = edit_for(editor, id);
    if (edit)
        splice(editor, edit, edit->inserted, edit->inserted, TEXT("# "));
}

bool editor_set_option(struct editor *editor, directive_id id, uint32_t first, struct text option,
                       const char *rival, bool may_add)
{
    struct edit *edit = edit_for(editor, id);
    if (!edit)
        return true;
    struct text key;
    struct text value;
    const bool has_own_value = text_cut(option, ' ', &key, &value);
    text_cut(key, '=', &key, &value);
    struct text rest = text_after(buffer_text(&edit->text), edit->inserted);
    struct text last = TEXT(""); /* of several, the program heeds the last */
    uint32_t index = 0;
    for (struct text word; (word = take_word(&rest, editor->terminator)).length > 0; index++) {
        struct text name;
        text_cut(word, '=', &name, &value);
        if (index >= first && (text_equal(name, key) || text_equal(word, text_of(rival))))
            last = has_own_value
                       ? text_between(word.bytes, text_end(take_word(&rest, editor->terminator)))
                       : word;
    }
    if (last.length > 0) {
        const size_t from = (size_t)(last.bytes - edit->text.bytes);
        splice(editor, edit, from, from + last.length, option);
        return true;
    }
    if (may_add) {
        buffer_format(&edit->text, " %.*s", TEXT_ARGS(option));
        check_memory(editor, &edit->text);
    }
    return false;
}

/* A file that is included twice has two numbers, so files go by their names. */
static int compare_edits(const void *left, const void *right)
{
    const struct edit *a = left;
    const struct edit *b = right;
    const int order =
        text_compare(buffer_text(&a->file->full_name), buffer_text(&b->file->full_name));
    return order != 0 ? order : (a->from > b->from) - (a->from < b->from);
}

static bool is_within(struct text name, struct text folder)
{
    return name.length > folder.length &&
           text_equal((struct text){name.bytes, folder.length}, folder);
}

/* The folder that editor_write_diff describes, with a slash at its end. */
static void find_folder(const struct editor *editor, struct buffer *folder)
{
    struct path here;
    if (path_find_folder("file", &here))
        buffer_format(folder, "%s%s", here.text, strcmp(here.text, "/") == 0 ? "" : "/");
    bool holds_all = folder->length > 0;
    for (size_t i = 0; i < editor->count; i++)
        holds_all = holds_all &&
                    is_within(buffer_text(&editor->edits[i].file->full_name), buffer_text(folder));
    if (holds_all || editor->count == 0)
        return;
    folder->length = 0;
    buffer_add(folder, buffer_text(&editor->edits[0].file->full_name));
    for (size_t i = 0; i < editor->count; i++)
        while (folder->length > 0 &&
               (folder->bytes[folder->length - 1] != '/' ||
                !is_within(buffer_text(&editor->edits[i].file->full_name), buffer_text(folder))))
            folder->length--;
}

bool editor_write_diff(struct editor *editor, struct buffer *diff, struct buffer *folder)
{
    if (editor->failed)
        return false;
    size_t kept = 0;
    for (size_t i = 0; i < editor->count; i++) {
        struct edit *edit = &editor->edits[i];
        if (text_equal(buffer_text(&edit->text),
                       (struct text){edit->file->bytes + edit->from, edit->until - edit->from}))
            buffer_free(&edit->text);
        else
            editor->edits[kept++] = *edit;
    }
    editor->count = kept;
    struct replacement *replacements = memory_new(kept, sizeof *replacements);
    if (!replacements)
        return FAIL_MEMORY(editor->parser->error);
    if (kept > 0)
        qsort(editor->edits, kept, sizeof *editor->edits, compare_edits);
    find_folder(editor, folder);
    for (size_t i = 0; i < kept && !folder->failed;) {
        const struct edited_file *file = editor->edits[i].file;
        size_t count = 0;
        for (; i < kept && text_equal(buffer_text(&editor->edits[i].file->full_name),
                                      buffer_text(&file->full_name));
             i++)
            if (count == 0 || editor->edits[i].from >= replacements[count - 1].until)
                replacements[count++] =
                    (struct replacement){editor->edits[i].from, editor->edits[i].until,
                                         buffer_text(&editor->edits[i].text)};
        diff_write(diff, text_after(buffer_text(&file->full_name), folder->length),
                   (struct text){file->bytes, file->length}, replacements, count);
    }
    free(replacements);
    return !(diff->failed || folder->failed) || FAIL_MEMORY(editor->parser->error);
}

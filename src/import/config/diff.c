#include "import/config/diff.h"

#include "base/macros.h"

enum { CONTEXT_LINES = 3 };

/* The hunk that is being put together. */
struct hunk {
    struct text old;
    struct buffer body;
    size_t done;               /* the offset up to which the old lines have been dealt with */
    size_t old_line, new_line; /* of its first, from 1 */
    size_t old_count, new_count;
};

static size_t line_start(struct text text, size_t offset)
{
    while (offset > 0 && text.bytes[offset - 1] != '\n')
        offset--;
    return offset;
}

static size_t line_end(struct text text, size_t offset)
{
    const char *end =
        offset < text.length ? memchr(text.bytes + offset, '\n', text.length - offset) : NULL;
    return end ? (size_t)(end - text.bytes) + 1 : text.length;
}

static struct text part(struct text text, size_t from, size_t until)
{
    return (struct text){text.bytes + from, until - from};
}

static void add_lines(struct hunk *hunk, char sign, struct text lines)
{
    for (size_t from = 0; from < lines.length; from = line_end(lines, from)) {
        const struct text line = part(lines, from, line_end(lines, from));
        buffer_add_char(&hunk->body, sign);
        buffer_add(&hunk->body, line);
        buffer_add_string(&hunk->body,
                          text_ends_with(line, "\n") ? "" : "\n\\ No newline at end of file\n");
        hunk->old_count += sign != '+';
        hunk->new_count += sign != '-';
    }
}

static size_t lines_on(struct text text, size_t offset, size_t count)
{
    for (; count > 0; count--)
        offset = line_end(text, offset);
    return offset;
}

static void close_hunk(struct hunk *hunk, struct buffer *out)
{
    if (hunk->body.length == 0)
        return;
    const size_t end = lines_on(hunk->old, hunk->done, CONTEXT_LINES);
    add_lines(hunk, ' ', part(hunk->old, hunk->done, end));
    buffer_format(out, "@@ -%zu,%zu +%zu,%zu @@\n", hunk->old_line, hunk->old_count, hunk->new_line,
                  hunk->new_count);
    buffer_add(out, buffer_text(&hunk->body));
    hunk->done = end;
    hunk->old_line += hunk->old_count;
    hunk->new_line += hunk->new_count;
    hunk->old_count = hunk->new_count = hunk->body.length = 0;
}

/* Adds the unchanged lines up to `offset`. If those are many, it starts a new hunk on the way. */
static void approach(struct hunk *hunk, size_t offset, struct buffer *out)
{
    if (lines_on(hunk->old, hunk->done, 2 * (size_t)CONTEXT_LINES) < offset)
        close_hunk(hunk, out);
    while (hunk->body.length == 0 && lines_on(hunk->old, hunk->done, CONTEXT_LINES) < offset) {
        hunk->done = line_end(hunk->old, hunk->done);
        hunk->old_line++;
        hunk->new_line++;
    }
    add_lines(hunk, ' ', part(hunk->old, hunk->done, offset));
    hunk->done = offset;
}

/* Lines that are only put before an old one leave that as it is. */
static void replace_lines(struct hunk *hunk, struct text old, struct text fresh)
{
    const size_t added = fresh.length - LESSER(old.length, fresh.length);
    const bool keeps_old =
        text_equal(text_after(fresh, added), old) && (added == 0 || fresh.bytes[added - 1] == '\n');
    if (!keeps_old) {
        add_lines(hunk, '-', old);
        hunk->done += old.length;
    }
    add_lines(hunk, '+', part(fresh, 0, keeps_old ? added : fresh.length));
}

void diff_write(struct buffer *out, struct text name, struct text old,
                const struct replacement *replacements, size_t count)
{
    /* A tab tells patch where a name with spaces ends. */
    const char *const tab = text_contains(name, ' ') ? "\t" : "";
    struct hunk hunk = {.old = old, .old_line = 1, .new_line = 1};
    struct buffer fresh = {0};
    buffer_format(out, "--- %.*s%s\n+++ %.*s%s\n", TEXT_ARGS(name), tab, TEXT_ARGS(name), tab);
    for (size_t i = 0; i < count;) {
        const size_t from = line_start(old, replacements[i].from);
        size_t copied = from;
        size_t until = from;
        fresh.length = 0;
        do { /* all the replacements that touch the same lines */
            buffer_add(&fresh, part(old, copied, replacements[i].from));
            buffer_add(&fresh, replacements[i].text);
            copied = replacements[i++].until;
            until = copied < until ? until : line_end(old, copied);
        } while (i < count && replacements[i].from < until);
        buffer_add(&fresh, part(old, copied, until));
        approach(&hunk, from, out);
        replace_lines(&hunk, part(old, from, until), buffer_text(&fresh));
    }
    close_hunk(&hunk, out);
    out->failed = out->failed || fresh.failed || hunk.body.failed;
    buffer_free(&fresh);
    buffer_free(&hunk.body);
}

#include "input/lines.h"

#include "base/escape.h"
#include "base/memory.h"
#include "input/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 1 << 17 };

bool lines_open_memory(struct lines *lines, struct text memory, struct error *error)
{
    *lines =
        (struct lines){.decoder = decoder_new(-1, memory), .descriptor = -1, .size = memory.length};
    return lines->decoder || FAIL_MEMORY(error);
}

bool lines_open_descriptor(struct lines *lines, int descriptor, struct error *error)
{
    struct stat status;
    *lines = (struct lines){.decoder = decoder_new(descriptor, TEXT("")), .descriptor = -1};
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        lines->size = (uint64_t)status.st_size;
    return lines->decoder || FAIL_MEMORY(error);
}

bool lines_open(struct lines *lines, const char *path, struct error *error)
{
    struct stat status;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 && errno == EINTR)
        return FAIL_INTERRUPTED(error);
    if (descriptor < 0)
        return FAIL(error, "cannot open %s: %s", show(text_of(path)).text, strerror(errno));
    const bool opened =
        fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)
            ? FAIL(error, "cannot read %s: it is a directory", show(text_of(path)).text)
            : lines_open_descriptor(lines, descriptor, error);
    if (opened)
        lines->descriptor = descriptor;
    else
        close(descriptor);
    return opened;
}

void lines_close(struct lines *lines)
{
    if (lines->decoder && lines->descriptor >= 0)
        close(lines->descriptor);
    decoder_free(lines->decoder);
    free(lines->bytes);
    *lines = (struct lines){0};
}

/* Turns CRLF and CR into LF, in place. A CR ends its line at once, as a pipe's writer may wait. */
static size_t unify_line_ends(struct lines *lines, char *bytes, size_t length)
{
    if (!lines->after_cr && !memchr(bytes, '\r', length))
        return length;
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        const char c = bytes[i];
        if (c != '\n' || !lines->after_cr)
            bytes[kept++] = (char)(c == '\r' ? '\n' : c);
        lines->after_cr = c == '\r';
    }
    return kept;
}

/* Reads more after the unfinished line, which is moved to the buffer's start. */
static bool fill(struct lines *lines, struct error *error)
{
    if (lines->start > 0) {
        memmove(lines->bytes, lines->bytes + lines->start, lines->end - lines->start);
        lines->end -= lines->start;
        lines->searched -= lines->start;
        lines->start = lines->complete = 0;
    }
    if (!RESERVE(lines->bytes, lines->capacity, lines->end + READ_BYTES + LINE_PADDING))
        return FAIL_MEMORY(error);
    char *fresh = lines->bytes + lines->end;
    size_t length = 0;
    if (!decoder_read(lines->decoder, fresh, READ_BYTES, &length, error))
        return false;
    lines->ended = length == 0;
    lines->end += unify_line_ends(lines, fresh, length);
    if (lines->ended && lines->end > 0)
        lines->bytes[lines->end++] = '\n';
    memset(lines->bytes + lines->end, 0, LINE_PADDING);
    return true;
}

/* Moves `complete` past the lines that are whole and come before any NUL. Fails only if the very
 * next line is at fault, so that the lines before a fault are still given. */
static bool find_complete(struct lines *lines, struct error *error)
{
    if (lines->searched == lines->end)
        return true;
    const char *line = lines->bytes + lines->start;
    const char *fresh = lines->bytes + lines->searched;
    const char *nul = memchr(fresh, '\0', lines->end - lines->searched);
    const char *stop = nul ? nul : lines->bytes + lines->end;
    const char *first_end = memchr(fresh, '\n', (size_t)(stop - fresh));
    if ((first_end ? first_end : stop) - line > LINE_MAX_BYTES)
        return FAIL(error, "the line is longer than the limit of %d MiB", LINE_MAX_BYTES >> 20);
    if (nul && !first_end) {
        lines->column = (size_t)(nul - line) + 1;
        return FAIL(error,
                    "a NUL byte: this is a binary file, or UTF-16 without a byte order mark");
    }
    lines->searched = (size_t)(stop - lines->bytes);
    if (first_end) {
        while (stop[-1] != '\n')
            stop--;
        lines->complete = (size_t)(stop - lines->bytes);
    }
    return true;
}

bool lines_next_ready(struct lines *lines, struct text *line)
{
    if (lines->start == lines->complete)
        return false;
    const char *first = lines->bytes + lines->start;
    *line = text_between(first, memchr(first, '\n', lines->complete - lines->start));
    lines->start += line->length + 1;
    lines->number++;
    return true;
}

APART enum line_status lines_next(struct lines *lines, struct text *line, struct error *error)
{
    while (!lines_next_ready(lines, line)) {
        const bool all_searched = lines->searched == lines->end;
        if (all_searched && lines->ended)
            return LINE_END;
        if ((all_searched && !fill(lines, error)) || !find_complete(lines, error)) {
            lines->number += error->kind != ERROR_INTERRUPTED;
            return LINE_FAILED;
        }
    }
    return LINE_READ;
}

double lines_share_read(const struct lines *lines)
{
    return lines->size > 0 ? (double)decoder_consumed(lines->decoder) / (double)lines->size : -1;
}

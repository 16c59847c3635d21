/* The lines of a file, a pipe or a block of memory, in any form that decoder.h reads. A line ends
 * with LF, CRLF, CR or the end of the input; it is given without that, and holds no NUL. */
#ifndef LBSH_INPUT_LINES_H
#define LBSH_INPUT_LINES_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

enum {
    LINE_MAX_BYTES = 64 << 20,
    LINE_PADDING = 96, /* this many bytes past a line's end may be read, to scan it in blocks */
};

struct lines {
    struct decoder *decoder;
    int descriptor; /* to close, or -1 */
    uint64_t size;  /* of the file or memory; 0 for a pipe */
    char *bytes;
    size_t capacity;
    size_t start;    /* of the next line */
    size_t complete; /* just past the last line end that may be handed out */
    size_t searched; /* from `complete` to here there is no line end or NUL */
    size_t end;
    bool after_cr;
    bool ended;
    uint64_t number; /* of the line given last, or of the line that failed; from 1 */
    size_t column;   /* after a failure: of the byte at fault, from 1, or 0 */
};

enum line_status { LINE_READ, LINE_END, LINE_FAILED };

/* The error of lines_open names the file. A descriptor or memory stays the caller's. After a
 * failure there is nothing to close. */
bool lines_open(struct lines *lines, const char *path, struct error *error);
bool lines_open_descriptor(struct lines *lines, int descriptor, struct error *error);
bool lines_open_memory(struct lines *lines, struct text memory, struct error *error);
void lines_close(struct lines *lines);

/* The next line; it may wait for input. Lines given earlier are no longer valid. The error names
 * no place: see `number` and `column`. Only after ERROR_INTERRUPTED can reading go on. */
enum line_status lines_next(struct lines *lines, struct text *line, struct error *error);

/* The next line if it has been read already. It never waits, and earlier lines stay valid: they
 * lie back to back, each followed by LF. On a copy of the struct it looks ahead without harm. */
bool lines_next_ready(struct lines *lines, struct text *line);

/* The share of the file read so far, or -1 for a pipe. */
double lines_share_read(const struct lines *lines);

#endif

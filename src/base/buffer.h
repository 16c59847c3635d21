/* Text that grows. A zeroed buffer is empty. When memory runs out, `failed` is set and stays set
 * and further additions are dropped, so a writer checks once, at the end. */
#ifndef LBSH_BASE_BUFFER_H
#define LBSH_BASE_BUFFER_H

#include "base/macros.h"
#include "base/text.h"

#include <stdarg.h>

struct buffer {
    char *bytes;
    size_t length;
    size_t capacity;
    bool failed;
};

void buffer_free(struct buffer *buffer);

/* Empties the buffer, keeps its memory and forgets a failure. */
void buffer_clear(struct buffer *buffer);

/* Makes room for `extra` more bytes and a NUL. */
bool buffer_reserve(struct buffer *buffer, size_t extra);

void buffer_add(struct buffer *buffer, struct text text);
void buffer_add_string(struct buffer *buffer, const char *string);
void buffer_add_char(struct buffer *buffer, char c);
void buffer_repeat(struct buffer *buffer, const char *string, size_t times);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_format_list(struct buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));

/* The contents, valid until the next addition. The string ends in NUL. */
struct text buffer_text(const struct buffer *buffer);
const char *buffer_string(struct buffer *buffer);

#endif

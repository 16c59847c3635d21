/* Users' text stays text: nothing in it may steer a terminal or break the file it is written to. */
#ifndef LBSH_BASE_ESCAPE_H
#define LBSH_BASE_ESCAPE_H

#include "base/buffer.h"
#include "base/text.h"

#include <stdint.h>

/* Reads one UTF-8 character from a text that is not empty. Returns its length, or 0 if the bytes
 * are not valid UTF-8. */
size_t utf8_decode(struct text text, uint32_t *character);

/* Writes 1 to 4 bytes and returns how many. */
size_t utf8_encode(uint32_t character, char *bytes);

/* Appends `text`, with \xNN for each byte of a control character, of a character that reorders
 * text, and of anything that is not UTF-8. The result is valid in XML and JSON strings as far as
 * characters go; quotes and the like are left to those writers. */
void escape_into(struct buffer *buffer, struct text text);

/* Users' text made fit for a message: escaped, and cut short with "..." when it is long. Use it
 * within one expression, as in FAIL(error, "no server %s", show(name).text). */
struct shown {
    char text[256];
};
APART struct shown show(struct text text);

/* The terminal columns that escaped text takes, whatever the locale. */
size_t display_width(struct text escaped);

/* The longest start of escaped text that fits in `columns`. */
struct text display_prefix(struct text escaped, size_t columns);

#endif

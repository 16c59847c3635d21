/* Jansson refuses a whole line for a Latin-1 byte or a 64-bit number, and reads decimals through a
 * double. So a line is rewritten before Jansson sees it. */
#ifndef LBSH_INPUT_TRACE_JSON_REPAIR_H
#define LBSH_INPUT_TRACE_JSON_REPAIR_H

#include "base/buffer.h"

/* Appends the line with every number and bare word made a string of its own spelling. Within
 * strings, bytes that JSON does not allow, raw or as nginx's \xNN, become private characters. */
void json_repair(struct buffer *out, struct text line);

/* Appends a string of a repaired line, with those bytes as they were. */
void json_restore(struct buffer *out, struct text string);

#endif

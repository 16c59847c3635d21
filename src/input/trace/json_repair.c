#include "input/trace/json_repair.h"

#include "base/escape.h"
#include "input/trace/cursor.h"

/* A byte's stand-in is this character plus the byte. */
enum { FIRST_STAND_IN = 0x10FE00, STAND_IN_BYTES = 4 };

static bool is_stand_in(uint32_t character)
{
    return character >= FIRST_STAND_IN && character <= FIRST_STAND_IN + UINT8_MAX;
}

static void add_stand_in(struct buffer *out, uint8_t byte)
{
    char bytes[STAND_IN_BYTES];
    buffer_add(out, (struct text){bytes, utf8_encode(FIRST_STAND_IN + (uint32_t)byte, bytes)});
}

/* The number that `digits` hexadecimal digits after `prefix` spell, or -1. */
static int32_t escaped_value(struct text text, const char *prefix, size_t digits)
{
    if (!cursor_take_keyword(&text, prefix) || text.length < digits)
        return -1;
    int32_t value = 0;
    for (size_t i = 0; i < digits; i++) {
        const char c = to_lower(text.bytes[i]);
        if (!is_digit(c) && (c < 'a' || c > 'f'))
            return -1;
        value = value * 16 + (is_digit(c) ? c - '0' : c - 'a' + 10);
    }
    return value;
}

static void repair_escape(struct buffer *out, struct text *text)
{
    enum { BYTE_ESCAPE = 4, UNIT_ESCAPE = 6, HALF = 0xFC00, HIGH = 0xD800, LOW = 0xDC00 };
    const int32_t byte = escaped_value(*text, "\\x", 2);
    const int32_t unit = escaped_value(*text, "\\u", 4);
    if (byte >= 0) {
        add_stand_in(out, (uint8_t)byte);
        *text = text_after(*text, BYTE_ESCAPE);
    } else if ((unit & HALF) == HIGH &&
               (escaped_value(text_after(*text, UNIT_ESCAPE), "\\u", 4) & HALF) == LOW) {
        buffer_add(out, cursor_take_bytes(text, 2 * (size_t)UNIT_ESCAPE));
    } else if (unit == 0) {
        add_stand_in(out, 0);
        *text = text_after(*text, UNIT_ESCAPE);
    } else if (unit > 0 ? (unit & HALF) != HIGH && (unit & HALF) != LOW
                        : text->length > 1 && text_contains(TEXT("\"\\/bfnrt"), text->bytes[1])) {
        buffer_add(out, cursor_take_bytes(text, 2));
    } else {
        /* Half a surrogate pair, or no escape at all, stays as it is spelled. */
        add_stand_in(out, '\\');
        *text = text_after(*text, 1);
    }
}

static bool is_plain(char c)
{
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

/* From just after the opening quote. */
static void repair_string(struct buffer *out, struct text *text)
{
    while (text->length > 0) {
        size_t plain = 0;
        while (plain < text->length && is_plain(text->bytes[plain]))
            plain++;
        const bool closed = cursor_at(text_after(*text, plain), '"');
        buffer_add(out, cursor_take_bytes(text, plain + closed));
        if (closed || text->length == 0)
            return;
        uint32_t character = 0;
        const size_t length = utf8_decode(*text, &character);
        if (cursor_at(*text, '\\'))
            repair_escape(out, text);
        else if (length > 1 && !is_stand_in(character))
            buffer_add(out, cursor_take_bytes(text, length));
        else
            add_stand_in(out, (uint8_t)cursor_take_bytes(text, 1).bytes[0]);
    }
}

static bool is_bare(char c)
{
    return is_letter(c) || is_digit(c) || c == '-' || c == '+' || c == '.' || c == '_';
}

void json_repair(struct buffer *out, struct text line)
{
    while (line.length > 0) {
        size_t length = 0;
        while (length < line.length && is_bare(line.bytes[length]))
            length++;
        const struct text word = cursor_take_bytes(&line, length);
        if (text_equal(word, TEXT("null"))) {
            buffer_add(out, word);
        } else if (word.length > 0) {
            buffer_add_char(out, '"');
            buffer_add(out, word);
            buffer_add_char(out, '"');
        } else {
            const char c = cursor_take_bytes(&line, 1).bytes[0];
            const bool trailing_comma = c == ',' && cursor_at(text_trim_start(line), '}');
            if (!trailing_comma)
                buffer_add_char(out, c);
            if (c == '"')
                repair_string(out, &line);
        }
    }
}

void json_restore(struct buffer *out, struct text string)
{
    /* Every stand-in starts with this byte. */
    const char lead = '\xf4';
    while (string.length > 0) {
        const char *next = memchr(string.bytes, lead, string.length);
        buffer_add(
            out, cursor_take_bytes(&string, next ? (size_t)(next - string.bytes) : string.length));
        uint32_t character = 0;
        if (!next)
            return;
        if (utf8_decode(string, &character) == STAND_IN_BYTES && is_stand_in(character)) {
            buffer_add_char(out, (char)(character - FIRST_STAND_IN));
            string = text_after(string, STAND_IN_BYTES);
        } else {
            buffer_add(out, cursor_take_bytes(&string, 1));
        }
    }
}

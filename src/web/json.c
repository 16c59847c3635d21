#include "web/json.h"

#include "web/imports.h"

#include <math.h>

static void begin_value(struct buffer *out, const char *key)
{
    if (out->length > 0 && !strchr("{[", out->bytes[out->length - 1]))
        buffer_add_char(out, ',');
    if (key)
        buffer_format(out, "\"%s\":", key);
}

static void write_word(struct buffer *out, const char *key, const char *word)
{
    begin_value(out, key);
    buffer_add_string(out, word);
}

void json_open(struct buffer *out, const char *key, char bracket)
{
    begin_value(out, key);
    buffer_add_char(out, bracket);
}

void json_close(struct buffer *out, char bracket)
{
    buffer_add_char(out, bracket);
}

void json_text(struct buffer *out, const char *key, struct text text)
{
    write_word(out, key, "\"");
    for (size_t i = 0; i < text.length; i++) {
        const char c = text.bytes[i];
        if (c == '\n')
            buffer_add_string(out, "\\n");
        else if ((uint8_t)c < ' ' || c == '"' || c == '\\')
            buffer_format(out, "\\u%04x", (unsigned)c);
        else
            buffer_add_char(out, c);
    }
    buffer_add_char(out, '"');
}

void json_string(struct buffer *out, const char *key, const char *string)
{
    if (string)
        json_text(out, key, text_of(string));
    else
        write_word(out, key, "null");
}

void json_number(struct buffer *out, const char *key, double number)
{
    begin_value(out, key);
    if (isfinite(number))
        buffer_format(out, "%.15g", number);
    else
        buffer_add_string(out, "null");
}

void json_bool(struct buffer *out, const char *key, bool value)
{
    write_word(out, key, value ? "true" : "false");
}

void json_take(struct buffer *out, const char *key, struct buffer *from)
{
    json_text(out, key, buffer_text(from));
    out->failed = out->failed || from->failed;
    buffer_free(from);
}

const char *json_finish(struct buffer *out)
{
    const char *json = buffer_string(out);
    if (out->failed)
        page_lack_memory();
    out->length = 0;
    return json;
}

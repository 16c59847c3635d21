#include "base/text.h"

#include "base/escape.h"

int text_compare(struct text a, struct text b)
{
    const size_t shared = a.length < b.length ? a.length : b.length;
    const int order = shared > 0 ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order != 0 ? order : (a.length > b.length) - (a.length < b.length);
}

bool text_starts_with(struct text text, const char *keyword)
{
    for (size_t i = 0; keyword[i] != '\0'; i++)
        if (i == text.length || to_lower(text.bytes[i]) != to_lower(keyword[i]))
            return false;
    return true;
}

bool text_is(struct text text, const char *keyword)
{
    return text_starts_with(text, keyword) && text.length == strlen(keyword);
}

bool text_ends_with(struct text text, const char *keyword)
{
    const size_t length = strlen(keyword);
    return length <= text.length && text_is(text_after(text, text.length - length), keyword);
}

bool text_contains(struct text text, char byte)
{
    return text.length > 0 && memchr(text.bytes, byte, text.length) != NULL;
}

bool text_mentions(struct text text, const char *part)
{
    return text.length > 0 && memmem(text.bytes, text.length, part, strlen(part)) != NULL;
}

bool text_cut(struct text text, char separator, struct text *before, struct text *after)
{
    if (text.length == 0) {
        *before = *after = text;
        return false;
    }
    const char *found = memchr(text.bytes, separator, text.length);
    *before = found ? text_between(text.bytes, found) : text;
    *after = text_after(text, found ? before->length + 1 : text.length);
    return found != NULL;
}

size_t text_space_length(struct text text)
{
    if (text.length == 0)
        return 0;
    uint32_t c = (uint8_t)text.bytes[0];
    if (c < 0x80)
        return c == ' ' || (c >= '\t' && c <= '\r');
    const size_t length = utf8_decode(text, &c);
    const bool no_break = c == 0xA0 || c == 0x202F;
    const bool typographic = (c >= 0x2000 && c <= 0x200B) || c == 0x3000;
    const bool byte_order_mark = c == 0xFEFF;
    return no_break || typographic || byte_order_mark ? length : 0;
}

struct text text_trim_start(struct text text)
{
    for (size_t space; (space = text_space_length(text)) > 0;)
        text = text_after(text, space);
    return text;
}

static size_t trailing_space_length(struct text text)
{
    if (text.length > 0 && (signed char)text_end(text)[-1] > ' ')
        return 0;
    for (size_t length = 1; length <= 3 && length <= text.length; length++)
        if (text_space_length(text_after(text, text.length - length)) == length)
            return length;
    return 0;
}

struct text text_trim(struct text text)
{
    text = text_trim_start(text);
    for (size_t space; (space = trailing_space_length(text)) > 0;)
        text.length -= space;
    return text;
}

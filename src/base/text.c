#include "base/text.h"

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
    const uint8_t *byte = (const uint8_t *)text.bytes;
    if (byte[0] < 0x80)
        return byte[0] == ' ' || (byte[0] >= '\t' && byte[0] <= '\r');
    if (text.length >= 2 && byte[0] == 0xC2 && byte[1] == 0xA0)
        return 2;
    if (text.length < 3)
        return 0;
    const uint32_t utf8 = (uint32_t)byte[0] << 16 | (uint32_t)byte[1] << 8 | byte[2];
    const bool typographic = utf8 >= 0xE28080 && utf8 <= 0xE2808B; /* U+2000 to U+200B */
    const bool narrow_no_break = utf8 == 0xE280AF;
    const bool ideographic = utf8 == 0xE38080;
    const bool byte_order_mark = utf8 == 0xEFBBBF;
    return typographic || narrow_no_break || ideographic || byte_order_mark ? 3 : 0;
}

struct text text_trim_start(struct text text)
{
    for (size_t space; (space = text_space_length(text)) > 0;)
        text = text_after(text, space);
    return text;
}

static size_t trailing_space_length(struct text text)
{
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

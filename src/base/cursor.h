/* Taking things off the front of a text. A function that finds nothing leaves the text alone. */
#ifndef LBSH_BASE_CURSOR_H
#define LBSH_BASE_CURSOR_H

#include "base/text.h"

#include <stdint.h>

static inline bool cursor_at(struct text text, char c)
{
    return text.length > 0 && text.bytes[0] == c;
}

static inline bool cursor_at_digit(struct text text)
{
    return text.length > 0 && is_digit(text.bytes[0]);
}

static inline struct text cursor_take_bytes(struct text *text, size_t count)
{
    const struct text taken = {text->bytes, count};
    *text = text_after(*text, count);
    return taken;
}

static inline bool cursor_take(struct text *text, char c)
{
    const bool found = cursor_at(*text, c);
    if (found)
        *text = text_after(*text, 1);
    return found;
}

/* In any letter case. */
static inline bool cursor_take_keyword(struct text *text, const char *keyword)
{
    const bool found = text_starts_with(*text, keyword);
    if (found)
        *text = text_after(*text, strlen(keyword));
    return found;
}

static inline struct text cursor_take_digits(struct text *text)
{
    size_t count = 0;
    while (count < text->length && is_digit(text->bytes[count]))
        count++;
    return cursor_take_bytes(text, count);
}

/* Takes a sign, if there is one, and says whether it was a minus. */
static inline bool cursor_take_minus(struct text *text)
{
    return !cursor_take(text, '+') && cursor_take(text, '-');
}

/* The letters that the text starts with. */
static inline struct text text_letters(struct text text)
{
    size_t count = 0;
    while (count < text.length && is_letter(text.bytes[count]))
        count++;
    return (struct text){text.bytes, count};
}

static inline struct text cursor_take_letters(struct text *text)
{
    return cursor_take_bytes(text, text_letters(*text).length);
}

/* Takes up to the next space or tab, and the blanks after that. */
static inline struct text cursor_take_word(struct text *text)
{
    size_t count = 0;
    while (count < text->length && text->bytes[count] != ' ' && text->bytes[count] != '\t')
        count++;
    const struct text word = cursor_take_bytes(text, count);
    while (cursor_take(text, ' ') || cursor_take(text, '\t'))
        continue;
    return word;
}

/* Whether the text is, in any letter case, one of the space-separated `words`. */
static inline bool text_among(struct text text, const char *words)
{
    for (struct text rest = text_of(words); rest.length > 0;) {
        const struct text word = cursor_take_word(&rest);
        if (word.length != text.length)
            continue;
        size_t same = 0;
        while (same < word.length && word.bytes[same] == to_lower(text.bytes[same]))
            same++;
        if (same == word.length)
            return true;
    }
    return false;
}

#endif

#include "input/words.h"

#include "base/cursor.h"
#include "base/macros.h"
#include "input/lines.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

bool word_take(struct text *rest, struct text *word)
{
    *rest = text_trim_start(*rest);
    size_t length = 0;
    while (length < rest->length && text_space_length(text_after(*rest, length)) == 0)
        length++;
    *word = cursor_take_bytes(rest, length);
    return length > 0;
}

/* A bit for each of 64 bytes: is it a space, and is it anything but a space or printable ASCII? */
struct byte_classes {
    uint64_t spaces;
    uint64_t unusual;
};

/* Adds the classes of the 16 bytes from `at` on. */
static void classify(struct byte_classes *classes, const char *bytes, uint32_t at)
{
    _Static_assert(LINE_PADDING >= 64 + 16, "a line is read in blocks, as is a word at byte 63");
#ifdef __SSE2__
    const __m128i space = _mm_set1_epi8(' ');
    const __m128i block = _mm_loadu_si128((const void *)(bytes + at));
    classes->spaces |= (uint64_t)(uint32_t)_mm_movemask_epi8(_mm_cmpeq_epi8(block, space)) << at;
    classes->unusual |= (uint64_t)(uint32_t)_mm_movemask_epi8(_mm_cmplt_epi8(block, space)) << at;
#else
    for (const uint32_t end = at + 16; at < end; at++) {
        classes->spaces |= (uint64_t)(bytes[at] == ' ') << at;
        classes->unusual |= (uint64_t)((signed char)bytes[at] < ' ') << at;
    }
#endif
}

/* Finds the words of a short ASCII line from bit masks, without a branch for each byte. */
static bool split_plain(struct text line, struct words *words)
{
    if (line.length >= 64)
        return false;
    const uint64_t in_line = (UINT64_C(1) << line.length) - 1;
    struct byte_classes classes = {0};
    classify(&classes, line.bytes, 0);
    classify(&classes, line.bytes, 16);
    for (uint32_t at = 32; at < line.length; at += 16)
        classify(&classes, line.bytes, at);
    if (classes.unusual & in_line)
        return false;
    const uint64_t letters = ~classes.spaces & in_line;
    uint64_t starts = letters & ~(letters << 1);
    uint64_t ends = ~letters & letters << 1;
    const uint64_t stop = UINT64_C(1) << 63; /* gives the words that are not there length 0 */
    uint32_t count = 0;
#pragma GCC unroll 4
    for (uint32_t i = 0; i < WORDS_KEPT; i++) {
        const uint32_t start = (uint32_t)__builtin_ctzll(starts | stop);
        words->first[i] =
            (struct text){line.bytes + start, (uint32_t)__builtin_ctzll(ends | stop) - start};
        count += starts != 0;
        starts &= starts - 1;
        ends &= ends - 1;
    }
    words->count = count;
    words->more = starts != 0;
    return true;
}

APART static void split_any(struct text line, struct words *words)
{
    words->count = 0;
    for (uint32_t i = 0; i < WORDS_KEPT; i++)
        words->count += word_take(&line, &words->first[i]);
    words->more = text_trim_start(line).length > 0;
}

void words_split(struct text line, struct words *words)
{
    if (!split_plain(line, words))
        split_any(line, words);
}

static bool is_quote(char c)
{
    return c == '"' || c == '\'';
}

bool word_take_argument(struct text *rest, struct text *word)
{
    *rest = text_trim_start(*rest);
    if (text_starts_with(*rest, "#"))
        *rest = text_after(*rest, rest->length);
    size_t length = 0;
    for (char closer = '\0'; length < rest->length; length++) {
        const char c = rest->bytes[length];
        if (closer != '\0')
            closer = (char)(c == closer ? '\0' : closer);
        else if (is_quote(c) && (length == 0 || rest->bytes[length - 1] == '='))
            closer = c;
        else if (c == '(')
            closer = ')';
        else if (text_space_length(text_after(*rest, length)) > 0)
            break;
    }
    *word = text_trim(cursor_take_bytes(rest, length));
    return length > 0;
}

bool word_take_field(struct text *rest, struct text *field)
{
    struct text ahead = text_trim_start(*rest);
    while (text_starts_with(ahead, ","))
        ahead = text_trim_start(text_after(ahead, 1));
    if (ahead.length == 0)
        return false;
    text_cut(*rest, ',', field, rest);
    *field = text_trim(*field);

    struct text after = *field;
    struct text word;
    if (word_take(&after, &word) && text_starts_with(text_trim_start(after), "#")) {
        *field = word;
        *rest = text_after(*rest, rest->length);
    }
    return true;
}

bool word_unquote(struct text word, struct text *bare, struct error *error)
{
    *bare = word;
    if (word.length == 0 || !is_quote(word.bytes[0]))
        return true;
    if (word.length < 2 || word.bytes[word.length - 1] != word.bytes[0])
        return FAIL_AT(error, word, "the quote is not closed at the end of the word");
    *bare = (struct text){word.bytes + 1, word.length - 2};
    return true;
}

struct operands operands_split(struct text rest, bool commas, size_t required)
{
    struct operands operands = {0};
    struct text value;
    while (operands.count < COUNT_OF(operands.values) &&
           (commas ? word_take_field(&rest, &value) : word_take(&rest, &value)) &&
           (operands.count < required || !text_starts_with(value, "#")))
        operands.values[operands.count++] = value;
    return operands;
}

struct operands request_split(struct text request, struct text *verb)
{
    request = text_trim_start(request);
    *verb = cursor_take_letters(&request);
    const bool commas = cursor_take(&request, ',');
    return operands_split(request, commas, text_is(*verb, "CONNECT") ? 2 : 1);
}

bool starts_with_request(struct text text)
{
    return text_among(cursor_take_letters(&text), "connect disconnect shutdown request") &&
           (cursor_at(text, ',') || text_space_length(text) > 0);
}

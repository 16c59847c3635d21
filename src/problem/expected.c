#include "problem/expected.h"

#include "base/cursor.h"
#include "input/words.h"

/* A result is a server's number, after the connection's id and perhaps its user. */
enum { MOST_NAMES = 2 };

void expected_free(struct expected *expected)
{
    buffer_free(&expected->text);
    *expected = (struct expected){0};
}

void expected_add(struct expected *expected, struct text text, struct place place)
{
    if (expected->place.line == 0) {
        expected->place = place;
        expected->last_line = place.line;
    }
    for (; expected->last_line < place.line; expected->last_line++)
        buffer_add_char(&expected->text, '\n');
    buffer_add(&expected->text, text);
    buffer_add_char(&expected->text, ' ');
}

/* The bytes of the space, comma, bracket or quote at the start of `text`, or 0. */
static size_t separator_length(struct text text)
{
    static const char *const curly_quotes[] = {"“", "”", "‘", "’"};
    for (size_t i = 0; i < COUNT_OF(curly_quotes); i++)
        if (text_starts_with(text, curly_quotes[i]))
            return strlen(curly_quotes[i]);
    return text_contains(TEXT("\n,;[]{}()\"'`"), text.bytes[0]) ? 1 : text_space_length(text);
}

static bool take_word(struct text *rest, struct text *word)
{
    while (rest->length > 0 && separator_length(*rest) > 0)
        *rest = text_after(*rest, separator_length(*rest));
    size_t length = 0;
    while (length < rest->length && separator_length(text_after(*rest, length)) == 0)
        length++;
    *word = cursor_take_bytes(rest, length);
    return length > 0;
}

/* A word processor turns the minus of -1 into a dash. */
static bool take_minus(struct text *word)
{
    return cursor_take_minus(word) || cursor_take_keyword(word, "−") ||
           cursor_take_keyword(word, "–");
}

static bool is_number(struct text word)
{
    (void)take_minus(&word);
    return cursor_take_digits(&word).length > 0 && word.length == 0;
}

/* What follows the results with which the text starts. */
static struct text after_results(struct text text)
{
    uint32_t names = 0;
    for (struct text rest = text, word; names <= MOST_NAMES && take_word(&rest, &word);) {
        if (text_starts_with(word, "explanation"))
            break;
        names = is_number(word) ? 0 : names + 1;
        text = names == 0 ? rest : text;
    }
    return text;
}

bool expected_is_result(struct text line)
{
    struct text rest = after_results(line);
    struct text word;
    return !take_word(&rest, &word);
}

static bool starts_title(struct text word)
{
    return text_among(word, "problem part exercise question task");
}

bool expected_starts_results(struct text line)
{
    struct text rest = line;
    struct text first;
    struct text second;
    if (!expected_is_result(line) || !take_word(&rest, &first) || starts_title(first) ||
        starts_with_request(text_between(first.bytes, text_end(line))))
        return false;
    /* Only commas put a user between the id and the server. */
    return is_number(first) || cursor_at(rest, ',') ||
           (take_word(&rest, &second) && is_number(second));
}

bool expected_is_continued(const struct expected *expected, struct text line)
{
    struct text first;
    const struct text text = buffer_text(&expected->text);
    const char *last_end = text.length > 0 ? memrchr(text.bytes, '\n', text.length) : NULL;
    const bool is_spaced = !last_end || last_end - text.bytes < 2 || last_end[-1] == '\n';
    return is_spaced && take_word(&line, &first) && !starts_title(first);
}

bool expected_trim(struct expected *expected)
{
    const struct text all = buffer_text(&expected->text);
    struct text rest = all;
    struct text word;
    const bool is_empty_list = text_contains(all, ']') && !take_word(&rest, &word);
    expected->text.length -= after_results(all).length;
    return is_empty_list || expected->text.length > 0;
}

static bool is_same(struct text a, struct text b)
{
    return take_minus(&a) == take_minus(&b) && text_equal(a, b);
}

static uint64_t line_of(const struct expected *expected, const char *at)
{
    uint64_t line = expected->place.line;
    for (const char *byte = buffer_text(&expected->text).bytes; byte < at; byte++)
        line += *byte == '\n';
    return line;
}

/* Takes as many words as `line` has. */
static bool take_alike(struct text *rest, struct text line, struct text *taken)
{
    bool alike = true;
    *taken = (struct text){rest->bytes, 0};
    for (struct text actual, wanted; take_word(&line, &actual);) {
        if (take_word(rest, &wanted))
            *taken =
                text_between(taken->length > 0 ? taken->bytes : wanted.bytes, text_end(wanted));
        alike = alike && is_same(actual, wanted);
    }
    return alike;
}

bool expected_differs(const struct expected *expected, struct text output, struct difference *first)
{
    struct text rest = buffer_text(&expected->text);
    struct text last = TEXT("0");
    bool alike = true;
    *first = (struct difference){0};
    while (alike && output.length > 0) {
        text_cut(output, '\n', &first->actual, &output);
        first->output_line++;
        alike = take_alike(&rest, first->actual, &first->wanted);
        last = first->actual;
    }
    if (alike) {
        first->output_line++;
        first->actual = TEXT("");
        take_alike(&rest, last, &first->wanted);
    }
    first->wanted_line = line_of(expected, first->wanted.bytes);
    return !alike || first->wanted.length > 0;
}

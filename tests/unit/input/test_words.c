#include "base/buffer.h"
#include "input/lines.h"
#include "input/words.h"
#include "unit/check.h"

typedef bool taker(struct text *rest, struct text *word);

/* `expected` has a '|' after each word. */
static void check_taken(taker *take, const char *line, const char *expected)
{
    struct buffer out = {0};
    for (struct text rest = text_of(line), word; take(&rest, &word);)
        buffer_format(&out, "%.*s|", TEXT_ARGS(word));
    CHECK_TEXT(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(words, are_separated_by_any_white_space)
{
    check_taken(word_take, "", "");
    check_taken(word_take, " a\tb\u00a0é\u3000#1 'x ", "a|b|é|#1|'x|");
}

TEST(words, splitting_in_blocks_agrees_with_taking_one_by_one)
{
    static const char *const pieces[] = {" ", " ",   " ",  "a", "bc",     "#",   "0123456789",
                                         "~", "x,y", "\t", "é", "\u00a0", "\x01"};
    enum { PLAIN_PIECES = 9 };
    uint32_t state = 1;
    for (uint32_t round = 0; round < 20000; round++) {
        struct buffer bytes = {0};
        for (uint32_t count = round / 2 % 50; count > 0; count--) {
            state = state * 1664525 + 1013904223;
            buffer_add_string(
                &bytes, pieces[(state >> 16) % (round % 2 ? COUNT_OF(pieces) : PLAIN_PIECES)]);
        }
        const size_t length = bytes.length;
        buffer_repeat(&bytes, "z", LINE_PADDING);
        struct text rest = {bytes.bytes, length};
        struct text word;
        struct words words;
        words_split(rest, &words);
        bool same = true;
        for (uint32_t i = 0; i < WORDS_KEPT; i++)
            same = same && word_take(&rest, &word) == (i < words.count) &&
                   text_equal(word, words.first[i]);
        same = same && word_take(&rest, &word) == words.more;
        buffer_free(&bytes);
        REQUIRE(same);
    }
}

TEST(words, arguments_keep_quotes_and_parentheses_whole)
{
    check_taken(word_take_argument, "d=uniform(0, 30s) to=\"my file\" 'a b' # c",
                "d=uniform(0, 30s)|to=\"my file\"|'a b'|");
    check_taken(word_take_argument, "it's a#b", "it's|a#b|");
    check_taken(word_take_argument, "\"open end ", "\"open end|");
}

TEST(words, fields_are_trimmed_and_empty_ones_at_the_end_are_none)
{
    check_taken(word_take_field, " a , b,,c ,, ,", "a|b||c|");
    check_taken(word_take_field, "#1,b # c, d", "#1|b|");
}

TEST(words, a_request_has_operands_up_to_its_comment)
{
    static const struct {
        const char *request;
        const char *expected;
    } cases[] = {
        {" connect a b,c # d", "connect|a|b,c"},  {"CONNECT #1 #2 #3", "CONNECT|#1|#2"},
        {"DISCONNECT,#1,#2", "DISCONNECT|#1"},    {"CONNECT, a ,,c,,", "CONNECT|a||c"},
        {"CONNECT a b c d e", "CONNECT|a|b|c|d"}, {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text verb;
        const struct operands operands = request_split(text_of(cases[i].request), &verb);
        struct buffer joined = {0};
        buffer_add(&joined, verb);
        for (size_t j = 0; j < operands.count; j++)
            buffer_format(&joined, "|%.*s", TEXT_ARGS(operands.values[j]));
        CHECK_STRING(buffer_string(&joined), cases[i].expected);
        buffer_free(&joined);
    }
}

TEST(words, quotes_come_off_in_pairs)
{
    struct text bare;
    struct error error;
    CHECK(word_unquote(TEXT("'a b'"), &bare, &error));
    CHECK_TEXT(bare, "a b");
    CHECK(word_unquote(TEXT("a\""), &bare, &error));
    CHECK_TEXT(bare, "a\"");
    CHECK(!word_unquote(TEXT("\"a'"), &bare, &error));
    CHECK(!word_unquote(TEXT("\""), &bare, &error));
}

TEST(words, a_request_starts_with_its_whole_verb)
{
    CHECK(starts_with_request(TEXT("connect a b")));
    CHECK(starts_with_request(TEXT("SHUTDOWN,1")));
    CHECK(!starts_with_request(TEXT("requests = []")));
    CHECK(!starts_with_request(TEXT("CONNECT1 a")));
    CHECK(!starts_with_request(TEXT("")));
}

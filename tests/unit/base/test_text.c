#include "unit/check.h"

#include "base/escape.h"
#include "base/micros.h"
#include "base/suggest.h"

TEST(text, trims_every_kind_of_space_and_no_letter)
{
    CHECK_TEXT(text_trim(TEXT("\xef\xbb\xbf \t\xc2\xa0x y\xe2\x80\xaf\r")), "x y");
    CHECK_TEXT(text_trim(TEXT("voil\xc3\xa0")),
               "voil\xc3\xa0"); /* ends in the byte of a no-break space */
    CHECK(text_compare(TEXT("c10"), TEXT("c2")) < 0);
    CHECK(text_compare(TEXT("c1"), TEXT("c10")) < 0);
    CHECK(text_compare(TEXT("z"), TEXT("\xc3\xa9")) < 0);
}

TEST(text, equality_sees_every_byte_of_every_length)
{
    char a[40];
    char b[40];
    memset(a, 'x', sizeof a);
    for (size_t length = 0; length <= sizeof a; length++) {
        CHECK(text_copy(b, (struct text){a, length}) == b + length);
        CHECK(text_equal((struct text){a, length}, (struct text){b, length}));
        for (size_t i = 0; i < length; i++) {
            b[i] = 'y';
            CHECK(!text_equal((struct text){a, length}, (struct text){b, length}));
            b[i] = 'x';
        }
    }
}

TEST(escape, shows_controls_and_bad_bytes_and_keeps_letters)
{
    CHECK_STRING(show(TEXT("a\033[2J\xff\xc2\x9b\xe2\x80\xae\xc3\xa9")).text,
                 "a\\x1b[2J\\xff\\xc2\\x9b\\xe2\\x80\\xae\xc3\xa9");
    CHECK_STRING(show(TEXT("\xc0\x80\xed\xa0\x80")).text, "\\xc0\\x80\\xed\\xa0\\x80");
    CHECK_INT(display_width(TEXT("e\xcc\x81\xe6\x97\xa5")), 3);
    CHECK_TEXT(display_prefix(TEXT("a\xe6\x97\xa5"), 2), "a");
}

TEST(number, is_read_exactly_in_every_spelling)
{
    static const struct {
        const char *text;
        enum number_status status;
        int64_t value;
    } cases[] = {
        {"007", NUMBER_EXACT, 7},
        {"+3", NUMBER_EXACT, 3},
        {"2.0", NUMBER_EXACT, 2},
        {"1e9", NUMBER_EXACT, 1000000000},
        {"250e-1", NUMBER_EXACT, 25},
        {"-0", NUMBER_EXACT, 0},
        {"2.5", NUMBER_CUT, 2},
        {"1e-999", NUMBER_CUT, 0},
        {"9223372036854775807", NUMBER_EXACT, INT64_MAX},
        {"9223372036854775808", NUMBER_TOO_LARGE, -1},
        {"1e999", NUMBER_TOO_LARGE, -1},
        {"-1", NUMBER_NEGATIVE, -1},
        {"", NUMBER_MALFORMED, -1},
        {".", NUMBER_MALFORMED, -1},
        {"1e", NUMBER_MALFORMED, -1},
        {"0x10", NUMBER_MALFORMED, -1},
        {"1,000", NUMBER_MALFORMED, -1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t value = -1;
        CHECK_INT(number_scan(text_of(cases[i].text), 1, &value), cases[i].status);
        CHECK_INT(value, cases[i].value);
    }
    int64_t untouched = 0;
    CHECK_INT(number_scan((struct text){0}, 1, &untouched), NUMBER_MALFORMED);
}

TEST(number, is_written_at_every_length)
{
    char digits[NUMBER_MAX_DIGITS];
    CHECK_TEXT(text_between(digits, number_write(digits, 0)), "0");
    CHECK_TEXT(text_between(digits, number_write(digits, UINT64_MAX)), "18446744073709551615");
    for (int64_t power = 10; power < INT64_MAX / 10; power *= 10) {
        for (int64_t value = power - 1; value <= power + 1; value++) {
            int64_t read = 0;
            const struct text written = text_between(digits, number_write(digits, (uint64_t)value));
            CHECK(number_scan(written, 1, &read) == NUMBER_EXACT && read == value &&
                  written.bytes[0] != '0');
        }
    }
}

TEST(micros, are_exact_both_ways)
{
    static const struct {
        const char *typed;
        micros value;
        const char *written;
    } cases[] = {{"2.01", 2010000, "2.01s"},
                 {"90", 90 * SECOND, "90s"},
                 {"1.5h", 90 * MINUTE, "90m"},
                 {"0.25S", 250000, "250ms"},
                 {"7us", 7, "7us"},
                 {"0", 0, "0s"},
                 {"3999999999999.999999", MICROS_MAX - 1, "3999999999999.999999s"}};
    struct error error;
    micros value = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        CHECK(micros_parse(text_of(cases[i].typed), "it", &value, &error));
        CHECK_INT(value, cases[i].value);
        CHECK_STRING(micros_text(value).text, cases[i].written);
    }
    CHECK(!micros_parse(TEXT("0.5us"), "it", &value, &error));
    CHECK_CONTAINS(error.message, "finer than the clock");
    CHECK(!micros_parse(TEXT("4000000000001"), "it", &value, &error));
    CHECK_CONTAINS(error.message, "too large");
}

TEST(suggest, offers_what_is_near_and_lists_the_rest)
{
    static const char *const words[] = {"CONNECT", "SET", NULL};
    struct error error;
    size_t index = 0;
    CHECK(keyword_parse(TEXT("set"), "verb", words, &index, &error) && index == 1);
    CHECK(!keyword_parse(TEXT("conenct"), "verb", words, &index, &error));
    CHECK_STRING(error.message, "unknown verb 'conenct'; did you mean CONNECT?");
    CHECK(!keyword_parse(TEXT("test"), "verb", words, &index, &error));
    CHECK_STRING(error.message, "unknown verb 'test'; use CONNECT or SET");
}

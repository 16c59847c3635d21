#include "base/number.h"

#include "base/cursor.h"
#include "base/escape.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A number's digits, and where its decimal point stands among them. */
struct decimal {
    bool negative;
    struct text whole;
    struct text fraction;
    int64_t point;
};

static bool split_decimal(struct text text, struct decimal *decimal)
{
    enum { FAR_OUT_OF_RANGE = 400 };
    if (text.length == 0)
        return false;
    decimal->negative = cursor_take_minus(&text);
    decimal->whole = cursor_take_digits(&text);
    decimal->fraction = cursor_take(&text, '.') ? cursor_take_digits(&text) : TEXT("");
    decimal->point = (int64_t)decimal->whole.length;
    if (cursor_take_keyword(&text, "e")) {
        const bool down = cursor_take_minus(&text);
        const struct text digits = cursor_take_digits(&text);
        int64_t exponent = 0;
        for (size_t i = 0; i < digits.length && exponent < FAR_OUT_OF_RANGE; i++)
            exponent = exponent * 10 + (digits.bytes[i] - '0');
        if (digits.length == 0)
            return false;
        decimal->point += down ? -exponent : exponent;
    }
    return text.length == 0 && decimal->whole.length + decimal->fraction.length > 0;
}

static int64_t digit_at(const struct decimal *decimal, int64_t place)
{
    const size_t index = (size_t)place;
    if (place < 0 || index >= decimal->whole.length + decimal->fraction.length)
        return 0;
    if (index < decimal->whole.length)
        return decimal->whole.bytes[index] - '0';
    return decimal->fraction.bytes[index - decimal->whole.length] - '0';
}

static enum number_status scale_decimal(const struct decimal *decimal, int64_t scale,
                                        int64_t *value)
{
    bool overflow = false;
    int64_t whole = 0;
    for (int64_t place = 0; place < decimal->point && !overflow; place++)
        overflow = __builtin_mul_overflow(whole, 10, &whole) ||
                   __builtin_add_overflow(whole, digit_at(decimal, place), &whole);

    /* Long multiplication of the fraction, from its last digit: the carry is the whole part. */
    const int64_t digits = (int64_t)(decimal->whole.length + decimal->fraction.length);
    bool cut = false;
    int64_t carry = 0;
    for (int64_t place = digits - 1; place >= decimal->point; place--) {
        const int64_t product = digit_at(decimal, place) * scale + carry;
        cut = cut || product % 10 != 0;
        carry = product / 10;
    }
    overflow = overflow || __builtin_mul_overflow(whole, scale, &whole) ||
               __builtin_add_overflow(whole, carry, &whole);
    if (decimal->negative && (overflow || cut || whole > 0))
        return NUMBER_NEGATIVE;
    if (overflow)
        return NUMBER_TOO_LARGE;
    *value = whole;
    return cut ? NUMBER_CUT : NUMBER_EXACT;
}

enum number_status number_scan(struct text text, int64_t scale, int64_t *value)
{
    /* Nearly all numbers are a few plain digits. */
    struct text rest = text;
    if (text.length > 0 && text.length <= 9 && scale <= INT32_MAX &&
        cursor_take_digits(&rest).length > 0 && rest.length == 0) {
        int64_t whole = 0;
        for (size_t i = 0; i < text.length; i++)
            whole = whole * 10 + (text.bytes[i] - '0');
        *value = whole * scale;
        return NUMBER_EXACT;
    }
    struct decimal decimal;
    return split_decimal(text, &decimal) ? scale_decimal(&decimal, scale, value) : NUMBER_MALFORMED;
}

bool number_parse(struct text text, const char *what, int64_t least, int64_t most, int64_t *value,
                  struct error *error)
{
    int64_t read = 0;
    const enum number_status status = number_scan(text, 1, &read);
    if (status == NUMBER_MALFORMED || status == NUMBER_CUT)
        return FAIL_AT(error, text, "%s must be a whole number, not '%s'", what, show(text).text);
    if (status == NUMBER_NEGATIVE)
        return FAIL_AT(error, text, "%s cannot be negative (%s)", what, show(text).text);
    if (status == NUMBER_TOO_LARGE || read > most)
        return FAIL_AT(error, text, "%s can be at most %" PRId64 "; %s is too large", what, most,
                       show(text).text);
    if (read < least)
        return FAIL_AT(error, text, "%s must be at least %" PRId64 ", not %s", what, least,
                       show(text).text);
    *value = read;
    return true;
}

bool number_parse_real(struct text text, const char *what, double least, double most, double *value,
                       struct error *error)
{
    char string[64];
    struct decimal decimal;
    if (!split_decimal(text, &decimal) || text.length >= sizeof string)
        return FAIL_AT(error, text, "%s must be a number, not '%s'", what, show(text).text);
    snprintf(string, sizeof string, "%.*s", TEXT_ARGS(text));
    const double read = strtod(string, NULL);
    if (read < least || read > most)
        return FAIL_AT(error, text, "%s must be from %s to %s, not %s", what, real_text(least).text,
                       real_text(most).text, string);
    *value = fabs(read); /* no minus zero */
    return true;
}

struct numeral real_text(double value)
{
    struct numeral numeral;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(numeral.text, sizeof numeral.text, "%.*g", digits, value);
        if (strtod(numeral.text, NULL) == value)
            break;
    }
    return numeral;
}

struct numeral rounded_text(double value)
{
    struct numeral numeral;
    const double size = fabs(value);
    snprintf(numeral.text, sizeof numeral.text, size >= 1000 && size < 1e15 ? "%.0f" : "%.4g",
             value);
    return numeral;
}

/* The eight digits of a value below 10^8, a byte each, the first in the lowest byte. Each step
 * divides all of its lanes at once, by multiplying with a reciprocal. */
static uint64_t eight_digits(uint64_t value)
{
    const uint64_t fours = value / 10000 | value % 10000 << 32;
    const uint64_t hundreds = fours * 10486 >> 20 & UINT64_C(0x0000007F0000007F);
    const uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
    const uint64_t tens = twos * 103 >> 10 & UINT64_C(0x000F000F000F000F);
    return tens | (twos - 10 * tens) << 8;
}

RARE static char *write_long(char *out, uint64_t value)
{
    char digits[NUMBER_MAX_DIGITS + 1];
    snprintf(digits, sizeof digits, "%" PRIu64, value);
    return text_copy(out, text_of(digits));
}

/* Without a loop: the processor cannot predict how many digits the next server's number has. */
char *number_write(char *out, uint64_t value)
{
    if (value >= 100000000)
        return write_long(out, value);
    if (value < 100) { /* as every number of a small pool is */
        out[0] = (char)('0' + value / 10);
        out[value >= 10] = (char)('0' + value % 10);
        return out + 1 + (value >= 10);
    }
    const uint64_t digits = eight_digits(value);
    const uint32_t leading_zeros = (uint32_t)__builtin_ctzll(digits | UINT64_C(1) << 56) / 8;
    uint64_t characters = (digits | UINT64_C(0x3030303030303030)) >> 8 * leading_zeros;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    characters = __builtin_bswap64(characters);
#endif
    memcpy(out, &characters, sizeof characters);
    return out + 8 - leading_zeros;
}

bool share_parse(struct text text, double *share, struct error *error)
{
    const bool per_cent = text_ends_with(text, "%");
    text.length -= per_cent;
    if (!number_parse_real(text, per_cent ? "a share in per cent" : "a share without a % sign", 0,
                           per_cent ? 100 : 1, share, error))
        return false;
    /* Scaled as a decimal, so that 12.3% is the very double that 0.123 is. */
    int64_t billionths = 0;
    if (per_cent)
        *share = number_scan(text, 10000000, &billionths) == NUMBER_EXACT ? (double)billionths / 1e9
                                                                          : *share / 100;
    return true;
}

struct numeral share_text(double share)
{
    const double billionths = round(share * 1e9);
    if (billionths / 1e9 != share)
        return real_text(share);
    struct numeral numeral;
    snprintf(numeral.text, sizeof numeral.text, "%.38s%%", real_text(billionths / 1e7).text);
    return numeral;
}

uint32_t greatest_common_divisor(uint32_t a, uint32_t b)
{
    while (b != 0) {
        const uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

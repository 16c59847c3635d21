/* Numbers as text. Decimals are read exactly: through a double, 2.01 s would be 2009999 us. */
#ifndef LBSH_BASE_NUMBER_H
#define LBSH_BASE_NUMBER_H

#include "base/error.h"
#include "base/text.h"

#include <stdint.h>

enum number_status {
    NUMBER_EXACT,
    NUMBER_CUT, /* the value is given, with a fraction cut off */
    NUMBER_NEGATIVE,
    NUMBER_TOO_LARGE, /* above INT64_MAX */
    NUMBER_MALFORMED,
};

/* Reads 12, +3, 007, 2.50, .5 or 1e9 and multiplies it by `scale`, which is 1 to 10^17. */
enum number_status number_scan(struct text text, int64_t scale, int64_t *value);

/* A whole number from `least` to `most`. `what` names it in the error: "a capacity". */
bool number_parse(struct text text, const char *what, int64_t least, int64_t most, int64_t *value,
                  struct error *error);

/* Any number from `least` to `most`, as the nearest double; `least` is not negative. */
bool number_parse_real(struct text text, const char *what, double least, double most, double *value,
                       struct error *error);

/* A share from 0 to 1, written 12% or 0.12. */
bool share_parse(struct text text, double *share, struct error *error);

/* A number written out. Use it within one expression, as in real_text(x).text. */
struct numeral {
    char text[40];
};

/* The shortest spelling that reads back as exactly this value. */
struct numeral real_text(double value);

/* Read back exactly by share_parse: in per cent, unless that would take over seven decimals. */
struct numeral share_text(double share);

/* About four significant digits, for people: 2.658, 0.0123, 46.05, 12346. */
struct numeral rounded_text(double value);

enum { NUMBER_MAX_DIGITS = 20 };

/* Writes the digits, without a NUL, and returns their end. It may write 8 bytes even for fewer. */
char *number_write(char *out, uint64_t value);

uint32_t greatest_common_divisor(uint32_t a, uint32_t b);

#endif

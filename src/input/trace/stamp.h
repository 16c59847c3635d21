/* Dates and times of day as text. One without a zone is taken as UTC, whatever the machine's zone:
 * only the differences between a log's times matter. */
#ifndef LBSH_INPUT_TRACE_STAMP_H
#define LBSH_INPUT_TRACE_STAMP_H

#include "base/micros.h"

enum date_order { ORDER_UNKNOWN, ORDER_DMY, ORDER_MDY, ORDER_YMD };

struct stamp {
    micros time; /* since 1970, or since midnight if there is no date */
    bool has_date;
    bool has_fraction;
    /* These are set only where the order was left open, for a date such as 13/01/2024: */
    enum date_order shown; /* the only order that fits */
    bool either_order;     /* both fit, and `time` has the day first */
    micros swap;           /* what having the month first would add */
};

/* Reads a date, a time of day, or both, in ISO 8601 or one of the usual other spellings. `order`
 * is for dates of three numbers that do not start with a full year. */
bool stamp_scan(struct text text, enum date_order order, struct stamp *stamp);

/* The minute of the last date that a proxy logged, which the next nearly always shares. A zeroed
 * one holds none. */
struct logged_minute {
    char spelling[sizeof "25/Dec/2026:11:25:" - 1];
    micros time;
};

/* Takes the proxies' 25/Dec/2026:11:25:35 off the front, with a fraction and an offset if they
 * follow. It is several times as fast as stamp_scan. */
bool stamp_take_logged(struct text *text, struct logged_minute *last, struct stamp *stamp);

enum { STAMP_PATTERN_MAX_BYTES = 100 };

/* Reads by a pattern of strptime's, in which %f stands for the digits of a fraction. */
bool stamp_scan_pattern(struct text text, struct text pattern, struct stamp *stamp);

#endif

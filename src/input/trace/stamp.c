#include "input/trace/stamp.h"

#include "input/trace/amount.h"
#include "input/trace/cursor.h"

#include <stdio.h>
#include <time.h>

struct date {
    int32_t year;
    int32_t month; /* from 1 */
    int32_t day;
};

/* timegm would do, but it takes longer than all the rest of a log's line. */
static bool midnight_of(struct date date, micros *time)
{
    enum { DAYS_BEFORE_1970 = 719162 };
    static const int32_t days_before[] = {0,   31,  59,  90,  120, 151, 181,
                                          212, 243, 273, 304, 334, 365};
    if (date.year < 1 || date.year > 9999 || date.month < 1 || date.month > 12 || date.day < 1)
        return false;
    const bool leap = date.year % 4 == 0 && (date.year % 100 != 0 || date.year % 400 == 0);
    const int32_t in_year = days_before[date.month - 1] + (leap && date.month > 2) + date.day - 1;
    const int32_t past = date.year - 1;
    *time = (past * 365 + past / 4 - past / 100 + past / 400 + in_year - DAYS_BEFORE_1970) * DAY;
    return in_year < days_before[date.month] + (leap && date.month >= 2);
}

/* Takes `least` to `most` digits; `most` is at most 9. */
static inline bool take_number(struct text *text, size_t least, size_t most, int32_t *number)
{
    size_t count = 0;
    *number = 0;
    for (; count < most && count < text->length && is_digit(text->bytes[count]); count++)
        *number = *number * 10 + (text->bytes[count] - '0');
    if (count >= least)
        *text = text_after(*text, count);
    return count >= least;
}

static micros fraction_of(struct text digits)
{
    static const micros places[] = {100000, 10000, 1000, 100, 10, 1};
    micros fraction = 0;
    for (size_t i = 0; i < digits.length && i < COUNT_OF(places); i++)
        fraction += (digits.bytes[i] - '0') * places[i];
    return fraction;
}

static inline void take_fraction(struct text *text, struct stamp *stamp)
{
    struct text rest = *text;
    if ((cursor_take(&rest, '.') || cursor_take(&rest, ',')) && cursor_at_digit(rest)) {
        stamp->time += fraction_of(cursor_take_digits(&rest));
        stamp->has_fraction = true;
        *text = rest;
    }
}

/* The place, from 1, of the name that the word is or abbreviates; or 0. */
static int32_t find_name(struct text word, const char *const *names, int32_t count)
{
    for (int32_t i = 0; i < count && word.length >= 3; i++) {
        size_t same = 0;
        while (same < word.length && names[i][same] == to_lower(word.bytes[same]))
            same++;
        if (same == word.length)
            return i + 1;
    }
    return 0;
}

static bool take_month(struct text *text, int32_t *month)
{
    static const char *const months[] = {"january",   "february", "march",    "april",
                                         "may",       "june",     "july",     "august",
                                         "september", "october",  "november", "december"};
    struct text rest = *text;
    *month = find_name(cursor_take_letters(&rest), months, (int32_t)COUNT_OF(months));
    if (*month != 0)
        *text = rest;
    return *month != 0;
}

/* Skips white space and any of `marks`. */
static void skip(struct text *text, const char *marks)
{
    for (*text = text_trim_start(*text);
         text->length > 0 && text_contains(text_of(marks), text->bytes[0]);)
        *text = text_trim_start(text_after(*text, 1));
}

static void skip_weekday(struct text *text)
{
    static const char *const days[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
    struct text rest = *text;
    if (find_name(cursor_take_letters(&rest), days, (int32_t)COUNT_OF(days)) != 0) {
        skip(&rest, ",.");
        *text = rest;
    }
}

static bool add_clock(struct stamp *stamp, int32_t hour, int32_t minute, int32_t second)
{
    stamp->time += hour * HOUR + minute * MINUTE + second * SECOND;
    return (hour < 24 && minute < 60 && second <= 60) || (hour == 24 && minute + second == 0);
}

/* 9:05, 09:05:07.25, 9:05:07 PM. */
static bool take_clock(struct text *text, struct stamp *stamp)
{
    int32_t hour = 0;
    int32_t minute = 0;
    int32_t second = 0;
    if (!take_number(text, 1, 2, &hour) || !cursor_take(text, ':') ||
        !take_number(text, 2, 2, &minute))
        return false;
    if (cursor_take(text, ':')) {
        if (!take_number(text, 2, 2, &second))
            return false;
        take_fraction(text, stamp);
    }
    *text = text_trim_start(*text);
    const bool morning = cursor_take_keyword(text, "am") || cursor_take_keyword(text, "a.m.");
    if (morning || cursor_take_keyword(text, "pm") || cursor_take_keyword(text, "p.m.")) {
        if (hour > 12)
            return false;
        hour = hour % 12 + (morning ? 0 : 12);
    }
    return add_clock(stamp, hour, minute, second);
}

/* +01:00, -0530, +1. */
static bool take_offset(struct text *text, struct stamp *stamp)
{
    struct text rest = *text;
    const bool west = cursor_take(&rest, '-');
    int32_t hours = 0;
    int32_t minutes = 0;
    if ((!west && !cursor_take(&rest, '+')) || !take_number(&rest, 1, 2, &hours))
        return false;
    if ((cursor_take(&rest, ':') || cursor_at_digit(rest)) && !take_number(&rest, 2, 2, &minutes))
        return false;
    if (hours > 23 || minutes > 59)
        return false;
    stamp->time += (west ? 1 : -1) * (hours * HOUR + minutes * MINUTE);
    *text = rest;
    return true;
}

/* Some of these names have several meanings. That does no harm, as long as each zone's summer
 * time is an hour ahead of its winter time. */
static void take_zone(struct text *text, struct stamp *stamp)
{
    static const struct {
        int32_t minutes_east;
        const char *names;
    } zones[] = {{0, "z utc gmt ut wet"}, {60, "cet bst west"}, {120, "cest eet"},
                 {180, "eest msk"},       {330, "ist"},         {480, "sgt hkt"},
                 {540, "jst kst"},        {600, "aest"},        {660, "aedt"},
                 {-240, "edt"},           {-300, "est cdt"},    {-360, "cst mdt"},
                 {-420, "mst pdt"},       {-480, "pst"}};

    *text = text_trim_start(*text);
    if (take_offset(text, stamp)) {
        *text = text_trim_start(*text);
        (void)cursor_take_letters(text); /* the offset again, by name */
    } else {
        struct text rest = *text;
        const struct text name = cursor_take_letters(&rest);
        for (size_t i = 0; i < COUNT_OF(zones) && name.length > 0; i++) {
            if (text_among(name, zones[i].names)) {
                if (!take_offset(&rest, stamp))
                    stamp->time -= zones[i].minutes_east * MINUTE;
                *text = rest;
                break;
            }
        }
    }
    *text = text_trim_start(*text);
    if ((cursor_at(*text, '[') && text_ends_with(*text, "]")) ||
        (cursor_at(*text, '(') && text_ends_with(*text, ")")))
        text->length = 0; /* [Europe/Paris] */
}

static int32_t full_year(int32_t two_digits)
{
    return two_digits + (two_digits < 69 ? 2000 : 1900);
}

static bool take_year(struct text *text, int32_t *year)
{
    if (take_number(text, 4, 4, year))
        return true;
    const bool found = take_number(text, 2, 2, year);
    *year = full_year(*year);
    return found;
}

static bool add_date(struct stamp *stamp, struct date date)
{
    micros midnight = 0;
    if (!midnight_of(date, &midnight))
        return false;
    stamp->time += midnight;
    stamp->has_date = true;
    return true;
}

/* `date` has the first number as its day. */
static bool add_date_in_order(struct stamp *stamp, struct date date, enum date_order order)
{
    const struct date swapped = {date.year, date.day, date.month};
    if (order != ORDER_UNKNOWN)
        return add_date(stamp, order == ORDER_MDY ? swapped : date);
    micros day_first = 0;
    micros month_first = 0;
    const bool fits = midnight_of(date, &day_first);
    stamp->either_order = midnight_of(swapped, &month_first) && fits;
    if (stamp->either_order)
        stamp->swap = month_first - day_first;
    else
        stamp->shown = fits ? ORDER_DMY : ORDER_MDY;
    return add_date(stamp, fits ? date : swapped);
}

/* 2024-01-31, 2024/Jan/31, 31 Jan 2024, 31.01.2024, 1/31/24. */
static bool take_date(struct text *text, enum date_order order, struct stamp *stamp)
{
    struct date date = {0};
    const bool full_year_first = take_number(text, 4, 4, &date.year);
    const bool year_first = full_year_first || order == ORDER_YMD;
    if (!full_year_first &&
        !(year_first ? take_year(text, &date.year) : take_number(text, 1, 2, &date.day)))
        return false;
    const bool dotted = cursor_at(*text, '.');
    if (cursor_at_digit(*text))
        return false;
    skip(text, "-/.");
    const bool named = take_month(text, &date.month);
    if (!named && (!take_number(text, 1, 2, &date.month) || cursor_at_digit(*text)))
        return false;
    skip(text, "-/.,");
    if (!(year_first ? take_number(text, 1, 2, &date.day) : take_year(text, &date.year)) ||
        cursor_at_digit(*text))
        return false;
    /* Those who write dates with dots put the day first. */
    if (year_first || named || (dotted && order == ORDER_UNKNOWN))
        return add_date(stamp, date);
    return add_date_in_order(stamp, date, order);
}

static bool is_clock(struct text text)
{
    return cursor_take_digits(&text).length > 0 && cursor_at(text, ':');
}

/* Whatever follows a date. */
static bool scan_clock_and_zone(struct text text, struct stamp *stamp)
{
    skip(&text, "Tt:,@_-");
    if (cursor_take_keyword(&text, "at"))
        text = text_trim_start(text);
    if (text.length == 0)
        return stamp->has_date;
    if (!take_clock(&text, stamp))
        return false;
    take_zone(&text, stamp);
    return text.length == 0;
}

/* What follows the month in "Jan 31, 2024 9:05 AM" and in "Jan 31 09:05:07 UTC 2024". */
static bool scan_after_month(struct text text, struct date date, struct stamp *stamp)
{
    skip(&text, "-/.");
    if (!take_number(&text, 1, 2, &date.day) || cursor_at_digit(text))
        return false;
    skip(&text, "-/,");
    if (!is_clock(text))
        return take_year(&text, &date.year) && add_date(stamp, date) &&
               scan_clock_and_zone(text, stamp);
    if (!take_clock(&text, stamp))
        return false;
    take_zone(&text, stamp);
    return take_number(&text, 4, 4, &date.year) && text.length == 0 && add_date(stamp, date);
}

/* 20240131T090507.25Z, 20240131090507, 20240131090507250. */
static bool scan_compact(struct text text, struct stamp *stamp)
{
    struct date date = {0};
    int32_t hour = 0;
    int32_t minute = 0;
    int32_t second = 0;
    if (!take_number(&text, 4, 4, &date.year) || !take_number(&text, 2, 2, &date.month) ||
        !take_number(&text, 2, 2, &date.day) || !add_date(stamp, date))
        return false;
    skip(&text, "Tt_-");
    if (is_clock(text))
        return scan_clock_and_zone(text, stamp);
    if (!take_number(&text, 2, 2, &hour) || !take_number(&text, 2, 2, &minute))
        return false;
    if (take_number(&text, 2, 2, &second)) {
        stamp->has_fraction = cursor_at_digit(text);
        if (stamp->has_fraction)
            stamp->time += fraction_of(cursor_take_digits(&text));
        else
            take_fraction(&text, stamp);
    }
    take_zone(&text, stamp);
    return text.length == 0 && add_clock(stamp, hour, minute, second);
}

bool stamp_scan(struct text text, enum date_order order, struct stamp *stamp)
{
    enum { COMPACT_DATE_DIGITS = 8 };
    *stamp = (struct stamp){0};
    if (text_ends_with(text, "]") && cursor_take(&text, '['))
        text.length--;
    skip_weekday(&text);
    struct date date = {0};
    struct text rest = text;
    if (take_month(&rest, &date.month))
        return scan_after_month(rest, date, stamp);
    if (cursor_take_digits(&rest).length >= COMPACT_DATE_DIGITS)
        return scan_compact(text, stamp);
    return (is_clock(text) || take_date(&text, order, stamp)) && scan_clock_and_zone(text, stamp);
}

static bool take_logged_minute(struct text *text, struct logged_minute *last, struct stamp *stamp)
{
    const struct text start = *text;
    const size_t length = sizeof last->spelling;
    if (cursor_at_digit(start) && start.length >= length &&
        memcmp(start.bytes, last->spelling, length) == 0) {
        *text = text_after(start, length);
        *stamp = (struct stamp){.time = last->time, .has_date = true};
        return true;
    }
    struct date date = {0};
    int32_t hour = 0;
    int32_t minute = 0;
    *stamp = (struct stamp){0};
    if (!take_number(text, 1, 2, &date.day) || !cursor_take(text, '/') ||
        !take_month(text, &date.month) || !cursor_take(text, '/') ||
        !take_number(text, 4, 4, &date.year) || !cursor_take(text, ':') ||
        !take_number(text, 2, 2, &hour) || !cursor_take(text, ':') ||
        !take_number(text, 2, 2, &minute) || !cursor_take(text, ':') || !add_date(stamp, date) ||
        !add_clock(stamp, hour, minute, 0))
        return false;
    if (start.length - text->length == length) {
        memcpy(last->spelling, start.bytes, length);
        last->time = stamp->time;
    }
    return true;
}

bool stamp_take_logged(struct text *text, struct logged_minute *last, struct stamp *stamp)
{
    struct text rest = *text;
    int32_t second = 0;
    if (!take_logged_minute(&rest, last, stamp) || !take_number(&rest, 2, 2, &second) ||
        !add_clock(stamp, 0, 0, second))
        return false;
    take_fraction(&rest, stamp);
    *text = rest;
    if (cursor_take(&rest, ' ') && take_offset(&rest, stamp))
        *text = rest;
    return true;
}

/* strptime knows no fractions, so %f is cut out of the pattern and its digits out of the input. */
static bool cut_fraction(char *input, char *pattern, struct stamp *stamp)
{
    char *place = strstr(pattern, "%f");
    if (!place)
        return true;
    struct tm fields = {0};
    *place = '\0';
    char *digits = strptime(input, pattern, &fields);
    if (!digits)
        return false;
    struct text rest = text_of(digits);
    stamp->has_fraction = cursor_at_digit(rest);
    stamp->time = fraction_of(cursor_take_digits(&rest));
    memmove(digits, rest.bytes, rest.length + 1);
    memmove(place, place + 2, strlen(place + 2) + 1);
    return stamp->has_fraction;
}

bool stamp_scan_pattern(struct text text, struct text pattern, struct stamp *stamp)
{
    enum { NO_DAY = 0 };
    char input[STAMP_PATTERN_MAX_BYTES + 1];
    char format[STAMP_PATTERN_MAX_BYTES + 1];
    *stamp = (struct stamp){0};
    if (text.length >= sizeof input || pattern.length >= sizeof format)
        return false;
    snprintf(input, sizeof input, "%.*s", TEXT_ARGS(text));
    snprintf(format, sizeof format, "%.*s", TEXT_ARGS(pattern));
    /* A leap year, so that a pattern without a year can read any day. */
    struct tm fields = {.tm_year = 2000 - 1900, .tm_mday = NO_DAY};
    const char *end = cut_fraction(input, format, stamp) ? strptime(input, format, &fields) : NULL;
    if (!end || *end != '\0')
        return false;
    stamp->time -= fields.tm_gmtoff * SECOND;
    return add_clock(stamp, fields.tm_hour, fields.tm_min, fields.tm_sec) &&
           (fields.tm_mday == NO_DAY ||
            add_date(stamp,
                     (struct date){fields.tm_year + 1900, fields.tm_mon + 1, fields.tm_mday}));
}

#include "problem/header.h"

#include "base/cursor.h"
#include "base/escape.h"
#include "base/memory.h"

#include <inttypes.h>

const char *role_name(enum problem_role role)
{
    static const char *const names[] = {
        [ARG_NONE] = "a value",
        [ARG_SERVERS] = "the number of servers",
        [ARG_M] = "m",
        [ARG_CAPACITIES] = "the capacity",
        [ARG_Q] = "the number of requests",
        [ARG_ARRIVALS] = "the arrivals",
        [ARG_DURATIONS] = "the durations",
        [ARG_REQUESTS] = "the requests",
        [ARG_ANSWER] = "the expected output",
    };
    return names[role];
}

void header_free(struct header *header)
{
    free(header->numbers);
    free(header->rows);
    *header = (struct header){0};
}

bool header_add_row(struct header *header, uint64_t line, enum problem_role role, bool listed,
                    struct error *error)
{
    if (!RESERVE(header->rows, header->row_capacity, header->row_count + 1))
        return FAIL_MEMORY(error);
    header->rows[header->row_count++] = (struct header_row){header->count, 0, line, role, listed};
    return true;
}

static bool add(struct header *header, struct header_number number, struct error *error)
{
    if (!RESERVE(header->numbers, header->capacity, header->count + 1))
        return FAIL_MEMORY(error);
    header->numbers[header->count++] = number;
    header->rows[header->row_count - 1].count++;
    return true;
}

static uint8_t plain_digits(struct text text)
{
    const size_t digits = cursor_take_digits(&text).length;
    return text.length == 0 && digits <= 3 ? (uint8_t)digits : 0;
}

bool header_add_number(struct header *header, const struct token *token, size_t column,
                       struct error *error)
{
    const struct text text = token->text;
    micros value = 0;
    const enum number_status status = number_scan(text, SECOND, &value);
    if (status == NUMBER_MALFORMED && !micros_parse(text, "", &value, error))
        return FAIL_AT(error, text, "'%s' is not a number", show(text).text);
    if (status == NUMBER_NEGATIVE)
        return FAIL_AT(error, text, "a problem's numbers cannot be negative (%s)", show(text).text);
    if (status == NUMBER_TOO_LARGE || value > MICROS_MAX)
        return FAIL_AT(error, text, "%s is too large; HELP limits lists the limits",
                       show(text).text);
    if (status == NUMBER_CUT)
        return FAIL_AT(error, text, "%s has more than six decimals", show(text).text);
    return add(header,
               (struct header_number){value, (uint32_t)column, plain_digits(text),
                                      token->after_bare_comma, status == NUMBER_MALFORMED},
               error);
}

struct place header_place(const struct header *header, size_t number)
{
    size_t row = header->row_count - 1;
    while (header->rows[row].first > number)
        row--;
    return (struct place){header->rows[row].line,
                          number < header->count ? header->numbers[number].column : 0};
}

const struct header_row *header_find(const struct header *header, enum problem_role role)
{
    /* Only a problem of a few rows has names. The limit keeps this quick for a header that has one
     * number a line, which is searched after each of them. */
    enum { MOST_NAMED_ROWS = 8 };
    for (size_t row = 0; row < header->row_count && row < MOST_NAMED_ROWS; row++)
        if (header->rows[row].role == role)
            return &header->rows[row];
    return NULL;
}

bool header_whole(const struct header *header, size_t number, const char *what, int64_t least,
                  int64_t most, int64_t *value, struct place *place, struct error *error)
{
    const micros millionths = header->numbers[number].millionths;
    *value = millionths / SECOND;
    const bool has_unit = header->numbers[number].has_unit;
    if (!has_unit && millionths % SECOND == 0 && *value >= least && *value <= most)
        return true;
    if (has_unit)
        (void)FAIL(error, "%s must be a whole number, without a unit", what);
    else /* which fails, with the usual words for it */
        number_parse(text_of(micros_seconds_text(millionths).text), what, least, most, value,
                     error);
    error->at = NULL;
    *place = header_place(header, number);
    return false;
}

/* The length of the run of comma-joined numbers at `first`, and whether it can be one number. */
static size_t run_at(const struct header *header, size_t first, size_t end, bool *joinable)
{
    enum { MOST_GROUPS = 4 };
    const struct header_number *numbers = header->numbers;
    size_t count = 1;
    *joinable = numbers[first].digits > 0 && numbers[first].millionths > 0;
    for (; first + count < end && numbers[first + count].after_bare_comma; count++)
        *joinable = *joinable && numbers[first + count].digits == 3;
    *joinable = *joinable && count > 1 && count <= MOST_GROUPS;
    return count;
}

struct thousands header_find_thousands(const struct header *header)
{
    struct thousands found = {0};
    for (size_t index = 0; index < header->row_count; index++) {
        const struct header_row *row = &header->rows[index];
        for (size_t at = row->first, count; at < row->first + row->count; at += count) {
            bool joinable = false;
            bool leading_zero = false;
            count = run_at(header, at, row->first + row->count, &joinable);
            for (size_t i = 1; joinable && i < count; i++)
                leading_zero = leading_zero || header->numbers[at + i].millionths < 100 * SECOND;
            if (leading_zero)
                return (struct thousands){at, count, true};
            /* [100,200] and 100,200,300 are lists to any reader. */
            const bool is_whole_list = row->listed && count == row->count;
            if (joinable && count == 2 && !is_whole_list && found.count == 0)
                found = (struct thousands){at, count, false};
        }
    }
    return found;
}

bool header_fail_thousands(const struct header *header, struct thousands run, struct place *place,
                           struct error *error)
{
    uint64_t joined = header_count_at(header, run.first);
    *place = header_place(header, run.first);
    error_set(error, ERROR_INPUT, NULL, "%" PRIu64, joined);
    for (size_t i = 1; i < run.count; i++) {
        error_append(error, ",%03" PRIu64, header_count_at(header, run.first + i));
        joined = joined * 1000 + header_count_at(header, run.first + i);
    }
    error_append(error, " can be the one number %" PRIu64 " or the %zu numbers", joined, run.count);
    for (size_t i = 0; i < run.count; i++)
        error_append(error, "%s %" PRIu64, i == 0 ? "" : " and",
                     header_count_at(header, run.first + i));
    error_append(error, "; write it without commas, or with a space after each");
    return false;
}

bool header_join_thousands(const struct header *header, struct header *joined, struct error *error)
{
    for (size_t index = 0; index < header->row_count; index++) {
        const struct header_row *row = &header->rows[index];
        if (!header_add_row(joined, row->line, row->role, row->listed, error))
            return false;
        for (size_t at = row->first, count; at < row->first + row->count; at += count) {
            bool joinable = false;
            count = run_at(header, at, row->first + row->count, &joinable);
            for (size_t i = 0; i < count; i++) {
                if (joinable && i > 0) {
                    micros *sum = &joined->numbers[joined->count - 1].millionths;
                    *sum = *sum * 1000 + header->numbers[at + i].millionths;
                } else if (!add(joined, header->numbers[at + i], error)) {
                    return false;
                }
            }
        }
    }
    return true;
}

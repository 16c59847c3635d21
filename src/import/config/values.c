#include "import/config/values.h"

#include "base/cursor.h"
#include "base/memory.h"

#include <inttypes.h>

#define DAY (24 * HOUR)
#define LONGEST_TIME (3650 * DAY)

/* Whether there is a value to read in `text`: it is no variable, or one with a default. */
static bool resolve(struct config_parser *parser, directive_id id, struct text keyword,
                    struct text *text)
{
    struct text name;
    struct text fallback;
    if (!text_contains(*text, '$'))
        return true;
    const bool has_default = text_starts_with(*text, "${") && text_ends_with(*text, "}") &&
                             text_cut(*text, '-', &name, &fallback) && fallback.length > 1;
    parser_warn(parser, id, "%s is %s, and variables are not looked up; %s", show(keyword).text,
                show(*text).text, has_default ? "its default is used" : "it is left out");
    if (has_default)
        *text = (struct text){fallback.bytes, fallback.length - 1};
    return has_default;
}

static bool take_number(struct text *rest, int64_t *number)
{
    const struct text digits = cursor_take_digits(rest);
    return digits.length > 0 && number_scan(digits, 1, number) == NUMBER_EXACT;
}

bool value_read_count(struct config_parser *parser, directive_id id, struct text keyword,
                      struct text text, int64_t least, int64_t most, struct config_value *value)
{
    if (!resolve(parser, id, keyword, &text))
        return true;
    struct text rest = text;
    int64_t number = 0;
    if (!take_number(&rest, &number) || rest.length > 0 || number < least || number > most)
        return FAIL_IN(parser, id,
                       "%s needs a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                       show(keyword).text, least, most, show(text).text);
    *value = (struct config_value){number, id};
    return true;
}

/* 0 if the program has no such unit. */
static micros take_unit(struct text *rest, const struct importer *importer)
{
    static const struct {
        const char *name;
        micros length;
    } units[] = {{"us", 1},  {"ms", MILLISECOND}, {"s", SECOND},   {"m", MINUTE},   {"h", HOUR},
                 {"d", DAY}, {"w", 7 * DAY},      {"M", 30 * DAY}, {"y", 365 * DAY}};
    const struct text name = cursor_take_letters(rest);
    *rest = text_trim_start(*rest);
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (text_equal(name, text_of(units[i].name)) && word_is_among(name, importer->time_units))
            return units[i].length;
    return name.length == 0 ? importer->bare_time : 0;
}

bool value_read_time(struct config_parser *parser, directive_id id, struct text keyword,
                     struct text text, struct config_value *value)
{
    const struct importer *importer = parser->config->importer;
    if (!resolve(parser, id, keyword, &text))
        return true;
    struct text rest = text;
    micros total = 0;
    do {
        int64_t number = 0;
        const micros unit = take_number(&rest, &number) ? take_unit(&rest, importer) : 0;
        if (unit == 0 || (!importer->adds_times && rest.length > 0))
            return FAIL_IN(parser, id, "%s needs a time such as 500ms or 30s, not '%s'",
                           show(keyword).text, show(text).text);
        if (number > (LONGEST_TIME - total) / unit)
            return FAIL_IN(parser, id, "%s can be at most 10 years, not '%s'", show(keyword).text,
                           show(text).text);
        total += number * unit;
    } while (rest.length > 0);
    /* Both count in milliseconds, and HAProxy rounds up. */
    *value = (struct config_value){(total + MILLISECOND - 1) / MILLISECOND * MILLISECOND, id};
    return true;
}

program_version value_version(struct text text, const struct importer *importer)
{
    enum { MOST_PATCH = 999 };
    int64_t major = 0;
    int64_t minor = 0;
    int64_t patch = 0;
    if (!take_number(&text, &major) || !cursor_take(&text, '.') || !take_number(&text, &minor) ||
        (cursor_take(&text, '.') && !take_number(&text, &patch)) ||
        (text.length > 0 && !cursor_at(text, '-')))
        return 0;
    return major <= importer->most_major && minor <= importer->most_minor && patch <= MOST_PATCH
               ? PROGRAM_VERSION(major, minor, patch)
               : 0;
}

void ballot_add(struct config_parser *parser, struct ballot *ballot, struct config_value vote,
                directive_id voter)
{
    if (RESERVE(ballot->votes, ballot->capacity, ballot->count + 1))
        ballot->votes[ballot->count++] =
            (struct config_value){vote.number, vote.from != NO_DIRECTIVE ? vote.from : voter};
    else
        parser->out_of_memory = true;
}

static int compare_votes(const void *left, const void *right)
{
    const struct config_value *a = left;
    const struct config_value *b = right;
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

struct config_value ballot_settle(struct config_parser *parser, struct ballot *ballot,
                                  const char *what)
{
    const struct config_value *votes = ballot->votes;
    struct config_value winner = {0};
    size_t most = 0;
    if (ballot->count > 0)
        qsort(ballot->votes, ballot->count, sizeof *votes, compare_votes);
    for (size_t start = 0, end = 0; start < ballot->count; start = end) {
        while (end < ballot->count && votes[end].number == votes[start].number)
            end++;
        if (end - start > most || (end - start == most && votes[start].from < winner.from)) {
            most = end - start;
            winner = votes[start];
        }
    }
    directive_id dissent = NO_DIRECTIVE;
    for (size_t i = 0; i < ballot->count; i++)
        if (votes[i].number != winner.number &&
            (dissent == NO_DIRECTIVE || votes[i].from < dissent))
            dissent = votes[i].from;
    parser_warn(parser, dissent,
                "%s differs here, but lbsh has one for all; it takes the commonest (%zu of %zu)",
                what, most, ballot->count);
    free(ballot->votes);
    *ballot = (struct ballot){0};
    return winner;
}

#include "import/log/columns.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "import/log/kinds.h"

struct chooser {
    struct heading *headings;
    size_t count;
    const struct trace_options *options;
    size_t chosen[ROLE_COUNT];
    struct columns *columns;
    struct error *error;
};

/* The best column of one meaning, and another that is just as good. */
struct best_column {
    size_t index;
    size_t rival;
};

static const struct best_column no_candidate = {NO_COLUMN, NO_COLUMN};

static const struct log_format unknown_format = {0};

static const char nginx_durations[] = "requesttime upstreamresponsetime";

static size_t find_stem(const struct chooser *chooser, const char *stems)
{
    for (size_t i = 0; i < chooser->count; i++)
        if (heading_among(&chooser->headings[i], stems))
            return i;
    return NO_COLUMN;
}

/* By its place from 1, by its exact name, or by another spelling of that. */
static size_t find_named(const struct chooser *chooser, struct text name, bool *by_number)
{
    if (name.length == 0)
        return NO_COLUMN;
    int64_t place = 0;
    *by_number = number_scan(name, 1, &place) == NUMBER_EXACT && place >= 1 &&
                 (uint64_t)place <= chooser->count;
    if (*by_number)
        return (size_t)place - 1;
    for (size_t i = 0; i < chooser->count; i++)
        if (text_equal(chooser->headings[i].name, name))
            return i;
    const struct heading wanted = heading_of(name);
    for (size_t i = 0; i < chooser->count && wanted.length > 0; i++)
        if (chooser->headings[i].length == wanted.length &&
            memcmp(chooser->headings[i].letters, wanted.letters, wanted.length) == 0)
            return i;
    return NO_COLUMN;
}

static struct best_column find_role(const struct chooser *chooser, enum role role)
{
    struct best_column best = no_candidate;
    for (size_t i = 0; i < chooser->count; i++) {
        const struct heading *heading = &chooser->headings[i];
        if (heading->role != role || i == chooser->chosen[ROLE_START] ||
            i == chooser->chosen[ROLE_END] || i == chooser->chosen[ROLE_DURATION])
            continue;
        if (best.index == NO_COLUMN || heading->rank > chooser->headings[best.index].rank)
            best = (struct best_column){i, NO_COLUMN};
        else if (heading->rank == chooser->headings[best.index].rank && best.rival == NO_COLUMN)
            best.rival = i;
    }
    return best;
}

static bool found(struct best_column candidate)
{
    return candidate.index != NO_COLUMN;
}

static enum fitness list_columns(const struct chooser *chooser)
{
    enum { MOST_LISTED = 20, LONGEST_LISTED = 30 };
    error_append(chooser->error, "; the columns are");
    for (size_t i = 0, listed = 0; i < chooser->count && i < MOST_LISTED; i++) {
        const struct text name = chooser->headings[i].name;
        if (name.length > 0 || !chooser->columns->format->pattern)
            error_append(chooser->error, "%s '%s'", listed++ > 0 ? "," : "",
                         show((struct text){name.bytes, LESSER(name.length, LONGEST_LISTED)}).text);
    }
    if (chooser->count > MOST_LISTED)
        error_append(chooser->error, " and %zu more", chooser->count - MOST_LISTED);
    return COLUMNS_LACK;
}

static enum fitness lack_named(const struct chooser *chooser, const char *option, struct text name)
{
    (void)FAIL(chooser->error, "no column '%s' for %s=", show(name).text, option);
    return list_columns(chooser);
}

static bool settle(struct chooser *chooser, enum role role, struct best_column candidate,
                   const char *option)
{
    chooser->chosen[role] = candidate.index;
    return candidate.rival == NO_COLUMN ||
           FAIL(chooser->error,
                "the %s is ambiguous: it could be column %zu, '%s', or column %zu, '%s'; say which "
                "with %s=",
                option, candidate.index + 1, show(chooser->headings[candidate.index].name).text,
                candidate.rival + 1, show(chooser->headings[candidate.rival].name).text, option);
}

/* With a start, an end and a duration on offer, the end wins over a duration of unknown unit. A
 * burst is another matter: the end then includes waiting. */
static bool prefers_duration(const struct chooser *chooser, struct best_column duration)
{
    if (!found(duration))
        return false;
    const struct heading *heading = &chooser->headings[duration.index];
    return chooser->options->unit.length > 0 ||
           heading_among(heading, "burst bursttime cpuburst servicetime") ||
           (heading->rank >= RANK_BEST && duration.rival == NO_COLUMN && heading->unit != 0);
}

static struct best_column named_or_found(const struct chooser *chooser, enum role role)
{
    return chooser->chosen[role] != NO_COLUMN
               ? (struct best_column){chooser->chosen[role], NO_COLUMN}
               : find_role(chooser, role);
}

static enum fitness choose_times(struct chooser *chooser)
{
    struct columns *columns = chooser->columns;
    const bool end_named = chooser->chosen[ROLE_END] != NO_COLUMN;
    const bool duration_named = chooser->chosen[ROLE_DURATION] != NO_COLUMN;
    struct best_column start = named_or_found(chooser, ROLE_START);
    struct best_column end = named_or_found(chooser, ROLE_END);
    struct best_column duration = named_or_found(chooser, ROLE_DURATION);
    const struct best_column time = find_role(chooser, ROLE_TIME);
    const bool nginx_duration =
        found(duration) && heading_among(&chooser->headings[duration.index], nginx_durations);
    const bool sure_duration =
        duration_named || (found(duration) && chooser->headings[duration.index].rank != RANK_POOR);

    /* A column called service may well hold names. */
    if (!sure_duration && chooser->options->assume.length > 0)
        duration = no_candidate;
    if (!found(start) && !found(end) && columns->format->fields[ROLE_END].names) {
        end = time;
    } else if (!found(start) &&
               !(found(end) && (sure_duration || columns->format->fields[ROLE_END].names))) {
        start = time;
        columns->maybe_end = found(start) && !found(end);
        columns->maybe_nginx = columns->maybe_end && nginx_duration;
    }
    if (found(start) && found(end) && found(duration)) {
        if (end_named && duration_named)
            start = no_candidate;
        else if (duration_named || (!end_named && prefers_duration(chooser, duration)))
            end = no_candidate;
        else
            duration = no_candidate;
    }
    if (!found(start) && !found(end)) {
        (void)FAIL(chooser->error, "no column of times; name one with start= or end=");
        return list_columns(chooser);
    }
    if (found(start) + found(end) + found(duration) < 2 && chooser->options->assume.length == 0) {
        const char *advice = columns->format->for_durations;
        (void)FAIL(
            chooser->error,
            "no column of durations; %s%sname one with duration= (and its unit with unit=) or "
            "%s=, or give durations with assume=exp(200ms)",
            advice ? advice : "", advice ? ", " : "", found(start) ? "end" : "start");
        return list_columns(chooser);
    }
    return settle(chooser, ROLE_START, start, "start") && settle(chooser, ROLE_END, end, "end") &&
                   settle(chooser, ROLE_DURATION, duration, "duration")
               ? COLUMNS_FIT
               : COLUMNS_FAILED;
}

/* The column for a word such as client, and the part of it that the word means. */
static size_t choose_by_role(struct chooser *chooser, struct column *column, enum role role,
                             enum part part)
{
    const struct log_format *format = chooser->columns->format;
    size_t index = role == ROLE_METHOD ? kinds_find_method(chooser->headings, chooser->count)
                                       : chooser->chosen[role];
    if (index == NO_COLUMN && role == ROLE_METHOD && format->pattern)
        index = chooser->chosen[ROLE_PATH]; /* it has the whole request line */
    if (index == NO_COLUMN)
        return index;
    /* nginx's $uri has lost the query, which its $request still has. */
    if (part == PART_URI && format->title && heading_among(&chooser->headings[index], "uri") &&
        find_stem(chooser, "request req") != NO_COLUMN)
        index = find_stem(chooser, "request req");
    column->part = heading_among(&chooser->headings[index], "clientandport") ? PART_BEFORE_PORT
                   : format->keeps_target                                    ? part
                                          : part_without_host(part);
    return index;
}

/* For object=, where= and server=: a column's name, or a word for a role. */
static bool choose_named(struct chooser *chooser, enum role role, const char *option,
                         struct text name)
{
    if (name.length == 0)
        return true;
    size_t index = find_named(chooser, name, &(bool){false});
    if (index == NO_COLUMN && role_named(name) != ROLE_NONE)
        index = choose_by_role(chooser, &chooser->columns->of[role], role_named(name),
                               part_named(name));
    chooser->chosen[role] = index;
    if (index == NO_COLUMN)
        lack_named(chooser, option, name);
    if (index == NO_COLUMN && role == ROLE_OBJECT && chooser->chosen[ROLE_CLIENT] != NO_COLUMN &&
        chooser->chosen[ROLE_PATH] != NO_COLUMN)
        error_append(chooser->error, "; or give object=client or object=path");
    return index != NO_COLUMN;
}

/* Without such a column, a table's objects stay what they were. */
static void choose_hashed(struct chooser *chooser)
{
    const struct hashed_key key = hashed_key_of(chooser->options);
    struct columns *columns = chooser->columns;
    const size_t index =
        key.name ? choose_by_role(chooser, &columns->of[ROLE_OBJECT], key.role, key.part)
                 : NO_COLUMN;
    columns->has_hashed_key = index != NO_COLUMN;
    if (columns->has_hashed_key)
        chooser->chosen[ROLE_OBJECT] = index;
}

static bool choose_others(struct chooser *chooser)
{
    const struct trace_options *options = chooser->options;
    size_t *chosen = chooser->chosen;
    for (enum role role = ROLE_OBJECT; role < ROLE_COUNT; role++)
        chosen[role] = find_role(chooser, role).index;
    if (chosen[ROLE_BACKEND] == NO_COLUMN)
        chosen[ROLE_BACKEND] = find_stem(chooser, "upstream upstreamaddr");
    chosen[ROLE_START_DAY] = find_stem(chooser, "date startdate arrivaldate");
    chosen[ROLE_END_DAY] = find_stem(chooser, "enddate");
    if (chosen[ROLE_END_DAY] == NO_COLUMN)
        chosen[ROLE_END_DAY] = chosen[ROLE_START_DAY];
    if (chosen[ROLE_START_DAY] == chosen[ROLE_START])
        chosen[ROLE_START_DAY] = NO_COLUMN;
    if (chosen[ROLE_END_DAY] == chosen[ROLE_END])
        chosen[ROLE_END_DAY] = NO_COLUMN;
    /* A queue without a unit may well be a name or a length. */
    if (chosen[ROLE_QUEUE] != NO_COLUMN &&
        text_is(chooser->headings[chosen[ROLE_QUEUE]].name, "queue"))
        chosen[ROLE_QUEUE] = NO_COLUMN;
    bool all = choose_named(chooser, ROLE_SERVER, "server", options->server);
    all &= choose_named(chooser, ROLE_WHERE, "where", where_column(options));
    all &= choose_named(chooser, ROLE_OBJECT, "object", options->object);
    all &= choose_named(chooser, ROLE_CLASS, "class", options->class);
    all &= choose_named(chooser, ROLE_PRIORITY, "priority", options->priority);
    choose_hashed(chooser);
    if (all && chosen[ROLE_BACKEND] == NO_COLUMN && options->backend.length > 0)
        all = lack_named(chooser, "backend", TEXT("backend")) == COLUMNS_FIT;
    if (all && chosen[ROLE_STATUS] == NO_COLUMN && options->status.length > 0)
        all = lack_named(chooser, "status", TEXT("status")) == COLUMNS_FIT;
    return all;
}

static void record_choice(const struct chooser *chooser)
{
    struct columns *columns = chooser->columns;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        struct column *column = &columns->of[role];
        column->index = chooser->chosen[role];
        if (column->index != NO_COLUMN) {
            column->name = show(chooser->headings[column->index].name);
            column->unit = chooser->headings[column->index].unit;
        }
    }
    kinds_choose(columns, chooser->headings, chooser->count);
    if (!columns_have(columns, ROLE_DURATION))
        return;
    const struct heading *heading = &chooser->headings[chooser->chosen[ROLE_DURATION]];
    columns->maybe_jmeter = heading->unit == 0 && heading_among(heading, "elapsed") &&
                            find_stem(chooser, "timestamp") == chooser->chosen[ROLE_START];
    columns->often_ms = !columns->by_number &&
                        !heading_among(heading, "duration dur burst bursttime cpuburst service "
                                                "servicetime holdingtime");
}

static enum fitness choose(struct chooser *chooser)
{
    static const char *const option_names[] = {"start", "end", "duration"};
    const struct trace_options *options = chooser->options;
    const struct text named[] = {options->start, options->end, options->duration};
    for (enum role role = ROLE_START; role <= ROLE_DURATION; role++) {
        bool by_number = false;
        chooser->chosen[role] = find_named(chooser, named[role], &by_number);
        chooser->columns->likeness += chooser->chosen[role] != NO_COLUMN;
        chooser->columns->by_number |= by_number && role <= ROLE_END;
    }
    for (enum role role = ROLE_START; role <= ROLE_DURATION; role++)
        if (named[role].length > 0 && chooser->chosen[role] == NO_COLUMN)
            return lack_named(chooser, option_names[role], named[role]);
    const enum fitness choice = choose_times(chooser);
    if (choice != COLUMNS_FIT)
        return choice;
    const bool all = choose_others(chooser);
    record_choice(chooser);
    if (options->unit.length > 0 && !columns_have(chooser->columns, ROLE_DURATION)) {
        (void)FAIL(chooser->error, "unit= scales a column of durations, and none is read; name one "
                                   "with duration=, or give the times' unit with time-format=");
        return list_columns(chooser);
    }
    return all ? COLUMNS_FIT : COLUMNS_PARTIAL;
}

/* Several programs write LTSV, and each has its record. */
static bool names_program(const struct trace_options *options)
{
    return options->as.length > 0 && !text_is(options->as, "ltsv");
}

/* With as=, the format's name for a time or a duration is sign enough. */
static bool fits(const struct chooser *chooser, const struct log_format *format, struct text line)
{
    const struct trace_options *options = chooser->options;
    bool fitting = format->signs[0] != NULL;
    if (names_program(options)) {
        fitting = !format->title;
        for (enum role role = ROLE_START; role <= ROLE_DURATION; role++)
            fitting |= find_stem(chooser, format->fields[role].names) != NO_COLUMN;
        return fitting && text_among(options->as, format->names);
    }
    for (size_t i = 0; i < COUNT_OF(format->signs) && format->signs[i]; i++)
        fitting = fitting && find_stem(chooser, format->signs[i]) != NO_COLUMN;
    return fitting && (!format->mention || text_mentions(line, format->mention)) &&
           !(format->yields &&
             (options->start.length > 0 || found(find_role(chooser, ROLE_START)) ||
              found(find_role(chooser, ROLE_END))));
}

/* What the format says of a name goes before what the name usually means. */
static void apply_format(struct heading *heading, const struct log_format *format)
{
    if (heading->unit == 0 && heading_among(heading, nginx_durations))
        heading->unit = UNIT_SECOND;
    if (text_is(heading->name, "msec")) /* nginx's, which is in seconds */
        heading->unit = 0;
    if (heading->role == ROLE_SERVER && format->fields[ROLE_SERVER].names)
        heading->role = ROLE_NONE; /* nginx's server_name is the site's */
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const uint32_t place = heading_among(heading, format->fields[role].names);
        if (place == 0)
            continue;
        heading->role = role;
        heading->rank = RANK_KNOWN - place;
        if (heading->stem_length == heading->length) /* it states no unit */
            heading->unit = format->fields[role].unit;
    }
}

enum fitness columns_choose(struct columns *columns, const struct text *names, size_t count,
                            struct text line, const struct log_format *format,
                            const struct trace_options *options, struct error *error)
{
    count = LESSER(count, MOST_COLUMNS);
    *columns = (struct columns){0};
    struct chooser chooser = {
        memory_new(count, sizeof(struct heading)), count, options, {0}, columns, error};
    if (!chooser.headings) {
        (void)FAIL_MEMORY(error);
        return COLUMNS_FAILED;
    }
    for (size_t role = 0; role < ROLE_COUNT; role++)
        chooser.chosen[role] = NO_COLUMN;
    for (size_t i = 0; i < count; i++)
        chooser.headings[i] = heading_of(names[i]);
    for (const struct log_format *other = log_formats; !format && other->names; other++)
        if (!other->pattern && fits(&chooser, other, line))
            format = other;
    columns->format = format ? format : &unknown_format;
    for (size_t i = 0; i < count; i++) {
        apply_format(&chooser.headings[i], columns->format);
        columns->likeness += chooser.headings[i].role != ROLE_NONE;
    }
    const bool foreign = !format && names_program(options);
    if (foreign)
        (void)FAIL(error, "these are not the fields that as=%s stands for; leave it out",
                   show(options->as).text);
    const enum fitness choice = foreign ? list_columns(&chooser) : choose(&chooser);
    free(chooser.headings);
    return choice;
}

struct text where_column(const struct trace_options *options)
{
    struct text column;
    struct text value;
    text_cut(options->where, '=', &column, &value);
    return column;
}

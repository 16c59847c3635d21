#include "input/trace/columns.h"

#include "base/memory.h"
#include "input/trace/headings.h"

struct chooser {
    const struct heading *headings;
    size_t count;
    const struct trace_options *options;
    size_t chosen[ROLE_COUNT];
    struct columns *columns;
    struct error *error;
};

/* The best column of one meaning, and another that is just as good. */
struct candidate {
    size_t index;
    size_t rival;
};

static const struct candidate no_candidate = {NO_COLUMN, NO_COLUMN};

/* Programs whose durations are not in seconds, and names that only their logs have. */
static const struct {
    const char *writer;
    const char *duration;
    const char *companions;
    time_unit unit;
} writers[] = {

    {"Envoy", "duration", "responseflags upstreamcluster", UNIT_MILLISECOND},
    {"Traefik", "duration", "originduration downstreamstatus", UNIT_NANOSECOND},
};

static const char jmeter_companions[] = "label responsecode threadname grpthreads allthreads";
static const char nginx_durations[] = "requesttime upstreamresponsetime";
static const char nginx_companions[] =
    "remoteaddr remoteuser requesturi bodybytessent httpuseragent httpreferer httpreferrer "
    "upstreamaddr upstreamresponsetime";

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
    for (size_t i = 0; i < chooser->count; i++)
        if (heading_equal(&chooser->headings[i], &wanted))
            return i;
    return NO_COLUMN;
}

static struct candidate find_meaning(const struct chooser *chooser, enum meaning meaning)
{
    struct candidate best = no_candidate;
    for (size_t i = 0; i < chooser->count; i++) {
        const struct heading *heading = &chooser->headings[i];
        if (heading->meaning != meaning || i == chooser->chosen[ROLE_START] ||
            i == chooser->chosen[ROLE_END] || i == chooser->chosen[ROLE_DURATION])
            continue;
        if (best.index == NO_COLUMN || heading->rank > chooser->headings[best.index].rank)
            best = (struct candidate){i, NO_COLUMN};
        else if (heading->rank == chooser->headings[best.index].rank && best.rival == NO_COLUMN)
            best.rival = i;
    }
    return best;
}

static bool found(struct candidate candidate)
{
    return candidate.index != NO_COLUMN;
}

static enum choice list_columns(const struct chooser *chooser)
{
    enum { MOST_LISTED = 20, LONGEST_LISTED = 30 };
    error_append(chooser->error, "; the columns are");
    for (size_t i = 0; i < chooser->count && i < MOST_LISTED; i++) {
        const struct text name = chooser->headings[i].name;
        error_append(chooser->error, "%s '%s'", i > 0 ? "," : "",
                     show((struct text){name.bytes, LESSER(name.length, LONGEST_LISTED)}).text);
    }
    if (chooser->count > MOST_LISTED)
        error_append(chooser->error, " and %zu more", chooser->count - MOST_LISTED);
    return CHOICE_LACKING;
}

static enum choice lack_named(const struct chooser *chooser, const char *option, struct text name)
{
    (void)FAIL(chooser->error, "no column '%s' for %s=", show(name).text, option);
    return list_columns(chooser);
}

static bool settle(struct chooser *chooser, enum role role, struct candidate candidate,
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

static bool is_jmeter_duration(const struct chooser *chooser, const struct heading *heading)
{
    bool given_away = find_stem(chooser, jmeter_companions) != NO_COLUMN;
    for (size_t i = 0; i < chooser->count; i++)
        given_away |= text_equal(chooser->headings[i].name, TEXT("timeStamp"));
    return given_away && heading_among(heading, "elapsed latency connect") &&
           find_stem(chooser, "timestamp") != NO_COLUMN &&
           find_stem(chooser, "elapsed") != NO_COLUMN;
}

static time_unit duration_unit(const struct chooser *chooser, size_t index, const char **writer)
{
    const struct heading *heading = &chooser->headings[index];
    if (heading->unit != 0)
        return heading->unit;
    if (heading_among(heading, nginx_durations))
        return UNIT_SECOND;
    if (is_jmeter_duration(chooser, heading)) {
        *writer = "JMeter";
        return UNIT_MILLISECOND;
    }
    for (size_t i = 0; i < COUNT_OF(writers); i++) {
        if (heading_among(heading, writers[i].duration) &&
            find_stem(chooser, writers[i].companions) != NO_COLUMN) {
            *writer = writers[i].writer;
            return writers[i].unit;
        }
    }
    return 0;
}

/* With a start, an end and a duration on offer, the end wins over a duration of unknown unit. A
 * burst is another matter: the end then includes waiting. */
static bool prefers_duration(const struct chooser *chooser, struct candidate duration)
{
    if (!found(duration))
        return false;
    const struct heading *heading = &chooser->headings[duration.index];
    const char *writer = NULL;
    return chooser->options->unit.length > 0 ||
           heading_among(heading, "burst bursttime cpuburst servicetime") ||
           (heading->rank == RANK_BEST && duration.rival == NO_COLUMN &&
            duration_unit(chooser, duration.index, &writer) != 0);
}

static struct candidate named_or_found(const struct chooser *chooser, enum role role,
                                       enum meaning meaning)
{
    return chooser->chosen[role] != NO_COLUMN ? (struct candidate){chooser->chosen[role], NO_COLUMN}
                                              : find_meaning(chooser, meaning);
}

static enum choice choose_times(struct chooser *chooser)
{
    struct columns *columns = chooser->columns;
    const bool end_named = chooser->chosen[ROLE_END] != NO_COLUMN;
    const bool duration_named = chooser->chosen[ROLE_DURATION] != NO_COLUMN;
    struct candidate start = named_or_found(chooser, ROLE_START, MEANS_START);
    struct candidate end = named_or_found(chooser, ROLE_END, MEANS_END);
    struct candidate duration = named_or_found(chooser, ROLE_DURATION, MEANS_DURATION);
    const struct candidate time = find_meaning(chooser, MEANS_TIME);
    const bool nginx_duration =
        found(duration) && heading_among(&chooser->headings[duration.index], nginx_durations);
    const bool sure_duration =
        duration_named || (found(duration) && chooser->headings[duration.index].rank != RANK_POOR);

    /* A column called service may well hold names. */
    if (!sure_duration && chooser->options->assume.length > 0)
        duration = no_candidate;
    if (!found(start) && !found(end)) {
        end = find_meaning(chooser, MEANS_NGINX_END);
        if (!found(end) && nginx_duration && find_stem(chooser, nginx_companions) != NO_COLUMN)
            end = time;
        columns->by_nginx = found(end);
    }
    if (!found(start) && !columns->by_nginx && !(found(end) && sure_duration)) {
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
        (void)FAIL(chooser->error,
                   "no column of durations; %sname one with duration= (and its unit with unit=) or "
                   "%s=, or give durations with assume=exp(200ms)",
                   columns->by_nginx ? "add $request_time to log_format, " : "",
                   found(start) ? "end" : "start");
        return list_columns(chooser);
    }
    return settle(chooser, ROLE_START, start, "start") && settle(chooser, ROLE_END, end, "end") &&
                   settle(chooser, ROLE_DURATION, duration, "duration")
               ? CHOICE_MADE
               : CHOICE_FAILED;
}

static enum choice choose_others(struct chooser *chooser)
{
    const struct text object = chooser->options->object;
    size_t *chosen = chooser->chosen;
    if (object.length == 0) {
        chosen[ROLE_OBJECT] = find_meaning(chooser, MEANS_OBJECT).index;
    } else if (chosen[ROLE_OBJECT] == NO_COLUMN) {
        chooser->columns->object_is_path = text_is(object, "path");
        if (chooser->columns->object_is_path)
            chosen[ROLE_OBJECT] = find_meaning(chooser, MEANS_PATH).index;
        else if (text_is(object, "client"))
            chosen[ROLE_OBJECT] = find_meaning(chooser, MEANS_CLIENT).index;
        if (chosen[ROLE_OBJECT] == NO_COLUMN)
            return lack_named(chooser, "object", object);
    }
    chosen[ROLE_BACKEND] = find_meaning(chooser, MEANS_BACKEND).index;
    chosen[ROLE_STATUS] = find_meaning(chooser, MEANS_STATUS).index;
    if (chosen[ROLE_BACKEND] == NO_COLUMN && chooser->options->backend.length > 0)
        return lack_named(chooser, "backend", TEXT("backend"));
    if (chosen[ROLE_STATUS] == NO_COLUMN && chooser->options->status.length > 0)
        return lack_named(chooser, "status", TEXT("status"));
    chosen[ROLE_START_DAY] = find_stem(chooser, "date startdate arrivaldate");
    chosen[ROLE_END_DAY] = find_stem(chooser, "enddate");
    if (chosen[ROLE_END_DAY] == NO_COLUMN)
        chosen[ROLE_END_DAY] = chosen[ROLE_START_DAY];
    if (chosen[ROLE_START_DAY] == chosen[ROLE_START])
        chosen[ROLE_START_DAY] = NO_COLUMN;
    if (chosen[ROLE_END_DAY] == chosen[ROLE_END])
        chosen[ROLE_END_DAY] = NO_COLUMN;
    return CHOICE_MADE;
}

static void record_choice(const struct chooser *chooser)
{
    struct columns *columns = chooser->columns;
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        struct column *column = &columns->of[role];
        column->index = chooser->chosen[role];
        if (column->index != NO_COLUMN) {
            const struct heading *heading = &chooser->headings[column->index];
            column->name = show(heading->name);
            /* Despite its name, nginx's $msec is in seconds. */
            column->unit = heading->meaning == MEANS_NGINX_END ? 0 : heading->unit;
        }
    }
    if (columns->by_nginx)
        columns->writer = "nginx";
    if (!columns_have(columns, ROLE_DURATION))
        return;
    struct column *duration = &columns->of[ROLE_DURATION];
    const struct heading *heading = &chooser->headings[duration->index];
    duration->unit = duration_unit(chooser, duration->index, &columns->writer);
    columns->by_jmeter = is_jmeter_duration(chooser, heading);
    columns->maybe_jmeter = duration->unit == 0 && heading_among(heading, "elapsed") &&
                            find_stem(chooser, "timestamp") == chooser->chosen[ROLE_START];
    columns->maybe_end = columns->maybe_end && !columns->by_jmeter;
    columns->often_ms = !columns->by_number &&
                        !heading_among(heading, "duration dur burst bursttime cpuburst service "
                                                "servicetime holdingtime");
}

static enum choice choose(struct chooser *chooser, size_t *likeness)
{
    const struct trace_options *options = chooser->options;
    const struct {
        enum role role;
        const char *option;
        struct text name;
    } named[] = {{ROLE_START, "start", options->start},
                 {ROLE_END, "end", options->end},
                 {ROLE_DURATION, "duration", options->duration},
                 {ROLE_OBJECT, "object", options->object}};

    for (size_t i = 0; i < COUNT_OF(named); i++) {
        bool by_number = false;
        chooser->chosen[named[i].role] = find_named(chooser, named[i].name, &by_number);
        *likeness += chooser->chosen[named[i].role] != NO_COLUMN;
        chooser->columns->by_number |= by_number && named[i].role <= ROLE_END;
    }
    for (size_t i = 0; i < COUNT_OF(named); i++)
        if (named[i].role != ROLE_OBJECT && named[i].name.length > 0 &&
            chooser->chosen[named[i].role] == NO_COLUMN)
            return lack_named(chooser, named[i].option, named[i].name);
    enum choice choice = choose_times(chooser);
    if (choice == CHOICE_MADE)
        choice = choose_others(chooser);
    if (choice != CHOICE_MADE)
        return choice;
    record_choice(chooser);
    if (options->unit.length > 0 && !columns_have(chooser->columns, ROLE_DURATION)) {
        (void)FAIL(chooser->error, "unit= scales a column of durations, and none is read; name one "
                                   "with duration=, or give the times' unit with time-format=");
        return list_columns(chooser);
    }
    return CHOICE_MADE;
}

enum choice columns_choose(struct columns *columns, const struct text *names, size_t count,
                           const struct trace_options *options, size_t *likeness,
                           struct error *error)
{
    count = LESSER(count, MOST_COLUMNS);
    *columns = (struct columns){0};
    *likeness = 0;
    struct heading *headings = memory_new(count, sizeof *headings);
    if (!headings) {
        (void)FAIL_MEMORY(error);
        return CHOICE_FAILED;
    }
    for (size_t i = 0; i < count; i++) {
        headings[i] = heading_of(names[i]);
        *likeness += headings[i].meaning != MEANS_NOTHING;
    }
    struct chooser chooser = {headings, count, options, {0}, columns, error};
    for (size_t role = 0; role < ROLE_COUNT; role++)
        chooser.chosen[role] = NO_COLUMN;
    const enum choice choice = choose(&chooser, likeness);
    free(headings);
    return choice;
}

/* nginx's combined format, after any prefix and with any fields added, bare or as key=value:
 *
 *   10.0.0.1 - - [25/Dec/2026:11:26:21 +0000] "GET /a HTTP/1.1" 200 691 "-" "curl" rt=0.030
 *
 * The date, or $msec where it is logged, is when the request ended. */
#include "base/memory.h"
#include "input/trace/cursor.h"
#include "input/trace/format.h"
#include "input/trace/objects.h"

#include <inttypes.h>

static const char duration_keys[] = "rt request_time requesttime request-time req_time reqtime "
                                    "request_duration duration response_time elapsed";
static const char msec_keys[] = "msec ms ts time timestamp t end";
static const char backend_keys[] = "backend upstream upstream_name upstream_addr proxy_host";

enum { STATUS_DIGITS = 3, TIMER_DECIMALS = 3, LEAST_EPOCH_DIGITS = 9 };

struct nginx {
    struct reader reader;
    struct logged_minute minute;
    int64_t duration_place; /* from duration=N, or 0 */
    bool take_longest;      /* of several bare times, rather than the first */
    bool any_msec;
    bool any_several;
    bool any_doubtful;
    bool any_whole_duration;
    uint64_t in_whole_seconds;
};

struct field {
    struct text key; /* empty for a bare value */
    struct text value;
    bool quoted;
};

/* The times that stand bare, and so might be $request_time or one of the upstream's. */
struct bare_times {
    size_t count;
    struct text first;
    struct text longest;
    struct text longest_later; /* leaving out the first */
    struct text doubtful;      /* a last field with other decimals than nginx writes */
};

struct entry {
    struct text before_date;
    struct stamp end;
    struct text request;
    struct route route;
    struct text msec;
    struct text duration; /* that a key or a place identifies */
    struct text object;
    struct bare_times bare;
};

/* What follows an opening quote. nginx writes a quote within as \x22, or as \" under escape=json.
 * False if the line is cut off before the closing one. */
static bool take_quoted(struct text *text, struct text *value)
{
    for (size_t i = 0; i < text->length; i++) {
        if (text->bytes[i] == '"') {
            *value = cursor_take_bytes(text, i);
            *text = text_after(*text, 1);
            return true;
        }
        i += text->bytes[i] == '\\';
    }
    return false;
}

static struct text take_key(struct text *text)
{
    size_t length = 0;
    while (length < text->length && (is_letter(text->bytes[length]) || text->bytes[length] == '_' ||
                                     (length > 0 && text->bytes[length] == '-')))
        length++;
    struct text rest = text_after(*text, length);
    if (length == 0 || !(cursor_take(&rest, '=') || cursor_take(&rest, ':')))
        return TEXT("");
    const struct text key = {text->bytes, length};
    /* "rt: 0.030", but not the empty value of "user= 0.030". */
    *text = text->bytes[length] == ':' ? text_trim_start(rest) : rest;
    return key;
}

static bool take_field(struct text *text, struct field *field)
{
    *text = text_trim_start(*text);
    if (text->length == 0)
        return false;
    field->key = take_key(text);
    field->quoted = cursor_take(text, '"');
    if (field->quoted)
        return take_quoted(text, &field->value);
    field->value = cursor_take_word(text);
    /* An upstream's times come as a list when several servers were tried: 0.1, 0.2 : 0.3. */
    while (text->length > 0 && cursor_at_digit(field->value) && field->key.length > 0 &&
           (text_ends_with(field->value, ",") || text_starts_with(*text, ": "))) {
        struct text rest = *text;
        (void)cursor_take_keyword(&rest, ": ");
        if (!cursor_at_digit(rest))
            break;
        field->value = text_between(field->value.bytes, text_end(cursor_take_word(&rest)));
        *text = rest;
    }
    if (text_ends_with(field->value, ",") || text_ends_with(field->value, ";"))
        field->value.length--;
    return true;
}

/* The decimals of a number such as 0.030, with its whole digits in `digits`; 0 for all else. */
static size_t count_decimals(struct text value, size_t *digits)
{
    *digits = cursor_take_digits(&value).length;
    const size_t decimals = cursor_take(&value, '.') ? cursor_take_digits(&value).length : 0;
    return *digits > 0 && value.length == 0 ? decimals : 0;
}

/* For numbers with equally many decimals. An empty text is the least. */
static int compare_times(struct text a, struct text b)
{
    return a.length != b.length ? (a.length > b.length ? 1 : -1) : text_compare(a, b);
}

static void note_bare(struct entry *entry, const struct field *field)
{
    struct bare_times *bare = &entry->bare;
    struct text value = field->value;
    const bool bracketed = text_ends_with(value, "]") && cursor_take(&value, '[');
    value.length -= bracketed;
    size_t digits = 0;
    const size_t decimals = count_decimals(value, &digits);
    bare->doubtful = TEXT("");
    if (decimals > 0 && digits >= LEAST_EPOCH_DIGITS) {
        if (entry->msec.length == 0)
            entry->msec = value;
    } else if (decimals == TIMER_DECIMALS) {
        if (bare->count++ == 0)
            bare->first = value;
        else if (compare_times(value, bare->longest_later) > 0)
            bare->longest_later = value;
        if (compare_times(value, bare->longest) > 0)
            bare->longest = value;
    } else if (decimals > 0 && !field->quoted) {
        bare->doubtful = value;
    } else if (bracketed && bare->count > 0 && entry->route.backend.length == 0) {
        entry->route.backend = value; /* ingress-nginx's [$proxy_upstream_name] */
    }
}

static void note_keyed(struct entry *entry, const struct field *field,
                       const struct trace_options *options)
{
    size_t digits = 0;
    if (text_equal(field->key, options->object))
        entry->object = field->value;
    if (count_decimals(field->value, &digits) > 0 && digits >= LEAST_EPOCH_DIGITS) {
        if (text_is(field->key, "msec") ||
            (entry->msec.length == 0 && text_among(field->key, msec_keys)))
            entry->msec = field->value;
    } else if (options->duration.length > 0
                   ? text_equal(field->key, options->duration)
                   : text_among(field->key,
                                entry->duration.length > 0 ? "rt request_time" : duration_keys)) {
        entry->duration = field->value;
    } else if (entry->route.backend.length == 0 && text_among(field->key, backend_keys)) {
        entry->route.backend = field->value;
    }
}

static bool is_whole(struct text value)
{
    return cursor_take_digits(&value).length > 0 && value.length == 0;
}

static bool is_status(struct text value)
{
    return value.length == STATUS_DIGITS && is_whole(value);
}

/* Clients write the request, the referer and the user agent, so nothing in them is believed. */
static bool parse_fields(struct text text, const struct nginx *nginx, struct entry *entry)
{
    enum { CLIENT_FIELDS = 3 };
    size_t client_fields = 0;
    int64_t place = 0;
    for (struct field field; take_field(&text, &field);) {
        if (field.key.length > 0) {
            note_keyed(entry, &field, nginx->reader.reading->options);
        } else if (entry->route.status.length == 0 && is_status(field.value)) {
            entry->route.status = field.value;
        } else if (field.quoted && entry->route.status.length == 0) {
            if (client_fields == 0 || text_contains(field.value, ' '))
                entry->request = field.value;
            client_fields = 1;
        } else if (field.quoted && client_fields < CLIENT_FIELDS) {
            if (client_fields++ == 0)
                entry->request = field.value;
            place = 0;
            continue;
        } else {
            note_bare(entry, &field);
        }
        if (client_fields == CLIENT_FIELDS && ++place == nginx->duration_place)
            entry->duration = field.value;
    }
    return client_fields > 0 && entry->route.status.length > 0;
}

static bool take_date(struct text *text, struct logged_minute *minute, struct stamp *stamp)
{
    enum { LONGEST_DATE = 40 };
    if (stamp_take_logged(text, minute, stamp))
        return cursor_take(text, ']');
    struct text date;
    struct text rest;
    if (!text_cut((struct text){text->bytes, LESSER(text->length, LONGEST_DATE)}, ']', &date,
                  &rest) ||
        !text_contains(date, 'T') || !stamp_scan(date, ORDER_YMD, stamp) || !stamp->has_date)
        return false;
    *text = text_after(*text, date.length + 1);
    return true;
}

static bool parse(struct text line, struct nginx *nginx, struct entry *entry)
{
    *entry = (struct entry){.request = TEXT("")};
    struct text before;
    struct text fields = {0};
    struct stamp stamp;
    /* The last date before the first quote: a prefix may have one of its own. */
    for (struct text rest = line; text_cut(rest, '[', &before, &rest);) {
        if (fields.length > 0 && text_contains(before, '"'))
            break;
        if (take_date(&rest, &nginx->minute, &stamp)) {
            entry->before_date = text_between(line.bytes, text_end(before));
            entry->end = stamp;
            fields = rest;
        }
    }
    return fields.length > 0 && parse_fields(fields, nginx, entry);
}

/* The word before "- $remote_user", or else the first. */
static struct text client_of(const struct entry *entry)
{
    struct text rest = text_trim(entry->before_date);
    struct text client = cursor_take_word(&rest);
    for (struct text previous = client; rest.length > 0;) {
        const struct text word = cursor_take_word(&rest);
        if (text_is(word, "-") && !text_is(previous, "-") && rest.length > 0)
            client = previous;
        previous = word;
    }
    return client;
}

/* An upstream's time never exceeds $request_time by more than the grain of nginx's clock. */
static bool first_is_far_shorter(const struct bare_times *bare)
{
    const micros grain = 10 * MILLISECOND;
    micros first = 0;
    micros longest = 0;
    return bare->count > 1 && number_scan(bare->first, SECOND, &first) == NUMBER_EXACT &&
           number_scan(bare->longest, SECOND, &longest) == NUMBER_EXACT && longest - first > grain;
}

static struct text duration_of(struct nginx *nginx, const struct entry *entry)
{
    if (entry->duration.length > 0 || nginx->reader.reading->options->duration.length > 0)
        return entry->duration;
    nginx->any_several |= entry->bare.count > 1;
    nginx->take_longest = nginx->take_longest || first_is_far_shorter(&entry->bare);
    if (entry->bare.count > 0)
        return nginx->take_longest ? entry->bare.longest : entry->bare.first;
    nginx->any_doubtful |= entry->bare.doubtful.length > 0;
    return entry->bare.doubtful;
}

static bool add_entry(struct nginx *nginx, const struct entry *entry, struct error *error)
{
    struct reading *reading = nginx->reader.reading;
    struct logged_request logged = {entry->end.time, true, NO_DURATION, entry->object,
                                    status_is_outage(entry->route.status)};
    enum decimal_mark mark = MARK_POINT;
    const struct text duration = duration_of(nginx, entry);
    if (duration.length > 0 && !text_is(duration, "-") &&
        (amount_scan_duration(duration, reading->unit != 0 ? reading->unit : UNIT_SECOND, &mark,
                              &logged.duration) != AMOUNT_READ ||
         logged.duration < 0)) {
        reading_skip(reading, SKIP_BAD_DURATION, duration);
        return true;
    }
    nginx->any_whole_duration |= logged.duration > 0 && is_whole(duration);
    const bool has_msec = amount_scan(entry->msec, UNIT_SECOND, &mark, &logged.time) == AMOUNT_READ;
    if (text_is(reading->options->object, "client"))
        logged.object = client_of(entry);
    else if (text_is(reading->options->object, "path"))
        logged.object = object_path(entry->request);
    const size_t before = reading->requests.count;
    if (!reading_add(reading, &logged, error))
        return false;
    nginx->any_msec |= has_msec;
    if (!has_msec && !entry->end.has_fraction)
        nginx->in_whole_seconds += reading->requests.count - before;
    return true;
}

static bool read_line(struct reader *reader, struct text line, struct error *error)
{
    struct nginx *nginx = CONTAINER_OF(reader, struct nginx, reader);
    struct entry entry;
    if (!parse(line, nginx, &entry)) {
        reading_skip(reader->reading, text_trim(line).length > 0 ? SKIP_NOT_A_REQUEST : SKIP_EMPTY,
                     TEXT(""));
        return true;
    }
    if (text_is(entry.route.backend, "-"))
        entry.route.backend.length = 0;
    bool wanted = false;
    return reading_filter(reader->reading, &entry.route, &wanted, error) &&
           (!wanted || add_entry(nginx, &entry, error));
}

/* $request_time usually comes before the upstream's times and includes them, but by the clock's
 * grain it can fall short of one. So the lines already in memory vote on where it stands. */
static bool first_time_is_shorter(struct nginx *nginx, struct text line)
{
    enum { VOTERS = 500 };
    struct lines ahead = *nginx->reader.reading->lines;
    int32_t votes = 0;
    size_t voters = 0;
    do {
        struct entry entry;
        if (parse(line, nginx, &entry) && entry.bare.count > 1) {
            const int order = compare_times(entry.bare.longest_later, entry.bare.first);
            votes += (order > 0) - (order < 0);
        }
    } while (++voters < VOTERS && lines_next_ready(&ahead, &line));
    return votes > 0;
}

static bool recognise(struct reading *reading, struct text line, struct reader **reader,
                      struct error *error)
{
    static const char format[] = "nginx's logs";
    const struct trace_options *options = reading->options;
    struct nginx found = {.reader.reading = reading};
    struct entry entry;
    if (!parse(line, &found, &entry))
        return true;
    if (number_scan(options->duration, 1, &found.duration_place) != NUMBER_EXACT)
        found.duration_place = 0;
    found.take_longest = first_time_is_shorter(&found, line);
    struct nginx *nginx = memory_clone(&found, 1, 1, sizeof found);
    if (!nginx)
        return FAIL_MEMORY(error);
    *reader = &nginx->reader;
    if (options->object.length > 0 && !text_among(options->object, "client path") &&
        entry.object.length == 0)
        return FAIL(error,
                    "nginx's logs take object=client, object=path or the key of a "
                    "key=value field, not '%s'",
                    show(options->object).text);
    return reading_refuse_option(options->start, "start", format, error) &&
           reading_refuse_option(options->end, "end", format, error) &&
           reading_refuse_option(options->time_format, "time-format", format, error);
}

static void describe_duration(const struct nginx *nginx, struct reading *reading)
{
    const struct text named = reading->options->duration;
    if (named.length > 0)
        buffer_format(&reading->sources, ", duration from field %s", show(named).text);
    else
        buffer_format(&reading->sources, ", duration from $request_time%s",
                      !nginx->any_several   ? ""
                      : nginx->take_longest ? ", taken to be the longest of each line's times"
                                            : ", taken to be the first of each line's times");
    buffer_format(&reading->sources, " (%s)",
                  unit_text(reading->unit != 0 ? reading->unit : UNIT_SECOND).text);
}

static bool finish(struct reader *reader, struct error *error)
{
    const struct nginx *nginx = CONTAINER_OF(reader, struct nginx, reader);
    struct reading *reading = reader->reading;
    (void)error;
    buffer_add_string(&reading->format_name, "nginx log");
    buffer_format(&reading->sources, "end from %s",
                  nginx->any_msec ? "$msec" : "the bracketed date");
    if (reading->assumed_count < reading->requests.count)
        describe_duration(nginx, reading);
    if (reading->options->object.length > 0)
        buffer_format(&reading->sources, ", object from %s", show(reading->options->object).text);
    if (nginx->in_whole_seconds > 0)
        reading_warn(reading,
                     "the end%s of %" PRIu64 " request%s logged in whole seconds, which bunches "
                     "requests together and can more than double the peak; add $msec to log_format",
                     PLURAL(nginx->in_whole_seconds), nginx->in_whole_seconds,
                     nginx->in_whole_seconds == 1 ? " is" : "s are");
    if (nginx->any_whole_duration && reading->unit == 0)
        reading_warn(reading, "durations without decimals were read as seconds; say what they are "
                              "with unit=us, unit=ms or unit=s");
    if (nginx->any_doubtful)
        reading_warn(reading, "the last field was taken for $request_time, though it lacks the "
                              "three decimals that nginx writes; duration= names another");
    return true;
}

static void close_reader(struct reader *reader)
{
    free(CONTAINER_OF(reader, struct nginx, reader));
}

const struct trace_format nginx_format = {
    .name = "nginx",
    .duration_advice = "add 'rt=$request_time msec=$msec' to log_format, name a field with "
                       "duration= (its key, or its place after the user agent)",
    .recognise = recognise,
    .read_line = read_line,
    .finish = finish,
    .close = close_reader,
};

#include "input/trace/reading.h"

#include "base/memory.h"
#include "input/trace/cursor.h"

/* Not the shell's seed: a file and its options are always the same trace. */
enum { ASSUMED_SEED = 0x7ACE, STATUS_DIGITS = 3 };

static bool parse_assumed(struct reading *reading, struct text text, struct error *error)
{
    if (!distribution_parse(text, &reading->assumed, error))
        return false;
    reading->sampler = sampler_start(ASSUMED_SEED, 0, RANDOM_DURATIONS);
    return reading->assumed.law != LAW_FOREVER ||
           FAIL_AT(error, text,
                   "a logged request has ended; give assume= a law such as exp(200ms)");
}

bool reading_start(struct reading *reading, const struct lines *lines,
                   const struct trace_options *options, struct error *error)
{
    *reading = (struct reading){.options = options, .lines = lines};
    if (options->start.length > 0 && options->end.length > 0 && options->duration.length > 0)
        return FAIL(error, "give two of start=, end= and duration=; the third follows from them");
    if (options->where.length > 0 &&
        (where_column(options).length == 0 || !text_contains(options->where, '=')))
        return FAIL_AT(error, options->where,
                       "where= takes a column and a value, as in where=server=web1");
    return (options->unit.length == 0 || unit_parse(options->unit, &reading->unit, error)) &&
           (options->assume.length == 0 || parse_assumed(reading, options->assume, error));
}

void reading_free(struct reading *reading)
{
    free(reading->requests.items);
    free(reading->requests.queued);
    name_set_free(&reading->servers);
    name_set_free(&reading->objects);
    buffer_free(&reading->spare_key);
    name_set_free(&reading->backends);
    free(reading->backend_counts);
    buffer_free(&reading->format_name);
    buffer_free(&reading->sources);
    buffer_free(&reading->warnings);
}

bool reading_skip(struct reading *reading, enum skip_reason reason, struct text value)
{
    enum { LONGEST_VALUE = 60 };
    struct skipped *skipped = &reading->skipped[reason];
    /* Rows that were held back come after later lines. */
    if (skipped->count++ == 0 || reading->line < skipped->first_line) {
        skipped->first_line = reading->line;
        skipped->first_value =
            show((struct text){value.bytes, LESSER(value.length, LONGEST_VALUE)});
    }
    return true;
}

static bool count_backend(struct reading *reading, struct text backend)
{
    const uint32_t known = reading->backends.count;
    uint32_t number = 0;
    if (!RESERVE(reading->backend_counts, reading->backend_capacity, (size_t)known + 1) ||
        !name_set_add(&reading->backends, backend, &number))
        return false;
    reading->backend_counts[number] = number == known ? 1 : reading->backend_counts[number] + 1;
    return true;
}

/* `wanted` is a list such as 101 or 200,3xx. */
static bool status_matches(struct text status, struct text wanted)
{
    while (wanted.length > 0) {
        struct text one;
        text_cut(wanted, ',', &one, &wanted);
        const bool whole_class = one.length == STATUS_DIGITS && text_ends_with(one, "xx");
        if (whole_class ? status.length == STATUS_DIGITS && status.bytes[0] == one.bytes[0]
                        : one.length > 0 && text_equal(status, one))
            return true;
    }
    return false;
}

static bool value_matches(struct text cell, const char *value)
{
    size_t length = 0;
    if (*value != '*' && *value != *cell.bytes)
        return false;
    if (*value == '*') {
        const size_t wanted = strlen(++value);
        cell = text_after(cell, cell.length - LESSER(cell.length, wanted));
    }
    while (length < cell.length && value[length] != '\0' && cell.bytes[length] == value[length])
        length++;
    return value[length] == '*' || (value[length] == '\0' && length == cell.length);
}

enum skip_reason reading_judge(const struct log_format *format, const struct row *row)
{
    for (const struct line_rule *rule = format->rules; rule && rule->reason != SKIP_NONE; rule++) {
        const struct text cell = row->cells[rule->role];
        if (cell.length > 0 && value_matches(cell, rule->value) != rule->unless)
            return rule->reason;
    }
    return SKIP_NONE;
}

/* backend= is app, or app/web1 for one server. */
static enum skip_reason filter(const struct trace_options *options, const struct columns *columns,
                               const struct row *row)
{
    struct text before;
    struct text after;
    if (options->backend.length > 0 && !text_equal(options->backend, row->cells[ROLE_BACKEND]) &&
        !(text_cut(options->backend, '/', &before, &after) &&
          text_equal(before, row->cells[ROLE_BACKEND]) &&
          text_equal(after, object_part(row->cells[ROLE_SERVER], PART_LAST))))
        return SKIP_OTHER_BACKEND;
    if (options->status.length > 0 && !status_matches(row->cells[ROLE_STATUS], options->status))
        return SKIP_OTHER_STATUS;
    if (options->where.length > 0 && text_cut(options->where, '=', &before, &after)) {
        struct text cell = object_part(row->cells[ROLE_WHERE], columns->of[ROLE_WHERE].part);
        if (text_ends_with(after, "*")) {
            after.length--;
            cell.length = LESSER(cell.length, after.length);
        }
        if (!text_equal(after, cell))
            return SKIP_OTHER_VALUE;
    }
    return SKIP_NONE;
}

bool reading_filter(struct reading *reading, const struct columns *columns, const struct row *row,
                    enum skip_reason verdict, bool *wanted, struct error *error)
{
    const struct text backend = row->cells[ROLE_BACKEND];
    const struct text status = row->cells[ROLE_STATUS];
    const enum skip_reason reason = filter(reading->options, columns, row);
    reading->any_status |= status.length > 0;
    reading->any_without_status |= status.length == 0;
    *wanted = false;
    if (verdict == SKIP_NOT_A_REQUEST || verdict == SKIP_BAD_REQUEST || verdict == SKIP_OWN_ANSWER)
        return reading_skip(reading, verdict, TEXT(""));
    /* A redirect or a refusal by the proxy itself was never meant for a server. */
    if (verdict == SKIP_NO_SERVER &&
        (reason != SKIP_NONE || status_matches(status, TEXT("2xx,3xx,4xx"))))
        return reading_skip(reading, verdict, TEXT(""));
    if (verdict != SKIP_NO_SERVER && backend.length > 0 && !text_equal(backend, TEXT("-"))) {
        if (!count_backend(reading, backend))
            return FAIL_MEMORY(error);
        /* nginx's upstream may be a server's address. */
        if (reason == SKIP_NONE && backend.bytes != row->cells[ROLE_SERVER].bytes) {
            reading->several_backends |=
                reading->first_backend != 0 && reading->first_backend != reading->backends.last + 1;
            reading->first_backend = reading->backends.last + 1;
        }
    }
    *wanted = reason == SKIP_NONE;
    return *wanted ||
           reading_skip(reading, reason,
                        reason == SKIP_OTHER_VALUE
                            ? object_part(row->cells[ROLE_WHERE], columns->of[ROLE_WHERE].part)
                            : TEXT(""));
}

static bool has_failed(const struct log_format *format, const struct row *row)
{
    const struct text status = row->cells[ROLE_STATUS];
    if (row->cells[ROLE_FAILED].length > 0 || (format->failure && text_is(status, format->failure)))
        return true;
    if (status.length != STATUS_DIGITS)
        return text_starts_with(status, "Non HTTP response code"); /* JMeter got no answer */
    return status.bytes[0] == '5' && status_matches(status, TEXT("502,503,504"));
}

bool reading_add(struct reading *reading, const struct columns *columns, const struct row *row,
                 enum skip_reason verdict, const struct logged_request *logged, struct error *error)
{
    enum { TRIFLE = 20 }; /* a wait of less than this part of the whole, or of one tick */
    const bool unserved = verdict == SKIP_NO_SERVER;
    const bool kept = !unserved || reading->options->for_fit;
    micros duration = logged->duration;
    if (duration == NO_DURATION && !unserved) {
        if (reading->options->assume.length == 0)
            return reading_skip(reading, verdict == SKIP_UNFINISHED ? verdict : SKIP_NO_DURATION,
                                TEXT(""));
        duration = sampler_draw(&reading->sampler, &reading->assumed, 1);
        reading->assumed_count++;
    }
    reading->any_logged_duration |= logged->duration != NO_DURATION;
    duration = GREATER(LESSER(duration, AMOUNT_MAX), 0);
    const micros queued = LESSER(logged->queued, duration);
    struct trace_request request = {.start = logged->time - (logged->time_is_end ? duration : 0),
                                    .duration = duration,
                                    .object = TRACE_NO_OBJECT,
                                    .failed = unserved || has_failed(columns->format, row),
                                    .unserved = unserved,
                                    .waited = queued > MILLISECOND && queued > duration / TRIFLE,
                                    .parent = verdict == SKIP_PARENT};
    const struct text object = object_part(row->cells[ROLE_OBJECT], columns->of[ROLE_OBJECT].part);
    if (object.length > 0 && kept) {
        const struct text key = object_key(object, &reading->spare_key);
        if (reading->spare_key.failed || !name_set_add(&reading->objects, key, &request.object))
            return FAIL_MEMORY(error);
    }
    uint32_t server = TRACE_NO_SERVER;
    const struct text name = object_part(row->cells[ROLE_SERVER], PART_LAST);
    if (!unserved && name.length > 0 && reading->servers.count < TRACE_NO_SERVER &&
        !name_set_add(&reading->servers, name, &server))
        return FAIL_MEMORY(error);
    request.server = server & TRACE_NO_SERVER;
    if (!kept || request.parent)
        reading_skip(reading, verdict, TEXT(""));
    return requests_add(&reading->requests, request, reading->options->for_fit ? &queued : NULL) ||
           FAIL_MEMORY(error);
}

void reading_warn(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&reading->warnings, format, arguments);
    va_end(arguments);
    buffer_add_char(&reading->warnings, '\n');
}

void reading_near_miss(struct reading *reading, size_t score, const struct error *why)
{
    if (score > reading->near_miss_score) {
        reading->near_miss = *why;
        reading->near_miss_line = reading->line;
        reading->near_miss_score = score;
    }
}

#include "input/trace/reading.h"

#include "base/memory.h"
#include "input/trace/objects.h"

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
    return time_format_parse(options->time_format, &reading->time_format, error) &&
           (options->unit.length == 0 || unit_parse(options->unit, &reading->unit, error)) &&
           (options->assume.length == 0 || parse_assumed(reading, options->assume, error));
}

void reading_free(struct reading *reading)
{
    free(reading->requests.items);
    name_set_free(&reading->objects);
    buffer_free(&reading->spare_key);
    name_set_free(&reading->backends);
    free(reading->backend_counts);
    buffer_free(&reading->format_name);
    buffer_free(&reading->sources);
    buffer_free(&reading->warnings);
}

void reading_skip(struct reading *reading, enum skip_reason reason, struct text value)
{
    enum { LONGEST_VALUE = 60 };
    struct skipped *skipped = &reading->skipped[reason];
    /* Rows that were held back come after later lines. */
    if (skipped->count++ == 0 || reading->line < skipped->first_line) {
        skipped->first_line = reading->line;
        skipped->first_value =
            show((struct text){value.bytes, LESSER(value.length, LONGEST_VALUE)});
    }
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

static bool backend_is_wanted(const struct trace_options *options, const struct route *route)
{
    return options->backend.length == 0 || text_equal(options->backend, route->backend) ||
           text_equal(options->backend, route->backend_and_server);
}

static bool status_is_wanted(const struct trace_options *options, const struct route *route)
{
    return options->status.length == 0 || status_matches(route->status, options->status);
}

bool reading_filter(struct reading *reading, const struct route *route, bool *wanted,
                    struct error *error)
{
    const struct trace_options *options = reading->options;
    *wanted = false;
    if (route->backend.length > 0 && !count_backend(reading, route->backend))
        return FAIL_MEMORY(error);
    reading->any_status = reading->any_status || route->status.length > 0;
    if (!backend_is_wanted(options, route))
        reading_skip(reading, SKIP_OTHER_BACKEND, TEXT(""));
    else if (!status_is_wanted(options, route))
        reading_skip(reading, SKIP_OTHER_STATUS, TEXT(""));
    else
        *wanted = true;
    return true;
}

void reading_skip_serverless(struct reading *reading, const struct route *route)
{
    reading_skip(reading, SKIP_NO_SERVER, TEXT(""));
    reading->unserved += backend_is_wanted(reading->options, route) &&
                         status_is_wanted(reading->options, route) &&
                         !status_matches(route->status, TEXT("2xx,3xx"));
}

bool status_is_outage(struct text status)
{
    if (status.length != STATUS_DIGITS)
        return text_starts_with(status, "Non HTTP response code"); /* JMeter got no answer */
    return status.bytes[0] == '5' && status_matches(status, TEXT("502,503,504"));
}

bool reading_add(struct reading *reading, const struct logged_request *logged, struct error *error)
{
    struct trace_request request = {logged->time, logged->duration, TRACE_NO_OBJECT};
    if (logged->duration == NO_DURATION) {
        if (reading->options->assume.length == 0) {
            reading_skip(reading, SKIP_NO_DURATION, TEXT(""));
            return true;
        }
        const micros drawn = sampler_draw(&reading->sampler, &reading->assumed, 1);
        request.duration = LESSER(drawn, AMOUNT_MAX);
        reading->assumed_count++;
    }
    reading->failed += logged->failed;
    if (logged->time_is_end)
        request.start -= request.duration;
    if (logged->object.length == 0) {
        reading->without_object++;
    } else {
        const struct text key = object_key(logged->object, &reading->spare_key);
        if (reading->spare_key.failed || !name_set_add(&reading->objects, key, &request.object))
            return FAIL_MEMORY(error);
    }
    return requests_add(&reading->requests, request) || FAIL_MEMORY(error);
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

bool reading_refuse_option(struct text value, const char *name, const char *format,
                           struct error *error)
{
    return value.length == 0 || FAIL(error, "%s= does not apply to %s; leave it out", name, format);
}

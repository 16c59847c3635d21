#include "import/log/reading.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "import/log/kinds.h"
#include "import/log/labels.h"

/* Not the shell's seed: a file and its options are always the same trace. */
enum { ASSUMED_SEED = 0x7ACE, STATUS_DIGITS = 3, FIRST_CAPACITY = 256, LONGEST_VALUE = 60 };

static bool list_shared(struct reading *reading)
{
    size_t capacity = 0;
    for (struct text rest = text_trim(reading->options->shared); rest.length > 0;) {
        const struct text word = cursor_take_word(&rest);
        struct text foreign;
        struct text own;
        uint32_t number = 0;
        if (!text_cut(word, '=', &foreign, &own) || foreign.length == 0 || own.length == 0)
            return FAIL_AT(reading->error, word,
                           "shared= takes words such as reports/r1=web1, not '%s'",
                           show(word).text);
        if (!name_set_add(&reading->shared, foreign, &number) ||
            !RESERVE(reading->shared_servers, capacity, reading->shared.count))
            return FAIL_MEMORY(reading->error);
        reading->shared_servers[number] = own;
    }
    reading->shared_count = reading->shared.count;
    return true;
}

bool reading_start(struct reading *reading)
{
    const struct trace_options *options = reading->options;
    struct error *error = reading->error;
    reading->sampler = sampler_start(ASSUMED_SEED, 0, RANDOM_DURATIONS);
    if (options->start.length > 0 && options->end.length > 0 && options->duration.length > 0)
        return FAIL(error, "give two of start=, end= and duration=; the third follows from them");
    if (options->where.length > 0 &&
        (where_column(options).length == 0 || !text_contains(options->where, '=')))
        return FAIL_AT(error, options->where,
                       "where= takes a column and a value, as in where=server=web1");
    reading->hashed = hashed_key_of(options);
    if (options->hashed.length > 0 && options->object.length == 0 && !reading->hashed.name)
        return FAIL_AT(error, options->hashed,
                       "hashed= is for SAVE to write; name a key with object=");
    if (text_is(options->assume, "forever"))
        return FAIL_AT(error, options->assume,
                       "a logged request has ended; give assume= a law such as exp(200ms)");
    return list_shared(reading) &&
           (options->unit.length == 0 || unit_parse(options->unit, &reading->unit, error)) &&
           (options->assume.length == 0 ||
            distribution_parse(options->assume, &reading->assumed, error)) &&
           times_start(&reading->times, options->time_format, error);
}

void reading_free(struct reading *reading)
{
    trace_free(&reading->trace);
    buffer_free(&reading->spare_key);
    buffer_free(&reading->spare_part);
    name_set_free(&reading->shared);
    free(reading->shared_servers);
    name_set_free(&reading->backends);
    free(reading->backend_counts);
    buffer_free(&reading->held);
    buffer_free(&reading->label);
    keepalive_free(&reading->keepalive);
    regex_free(&reading->likeness);
    regex_free(&reading->times.calendar.spellings);
}

bool reading_skip(struct reading *reading, enum skip_reason reason, struct text value)
{
    struct skipped *skipped = &reading->skipped[reason];
    /* Rows that were held back come after later lines. */
    if (skipped->count++ == 0 || reading->line < skipped->first_line) {
        skipped->first_line = reading->line;
        skipped->first_value =
            show((struct text){value.bytes, LESSER(value.length, LONGEST_VALUE)});
    }
    return true;
}

bool reading_pass_over(struct reading *reading, struct text line)
{
    enum { LONGEST_SEARCHED = 1 << 14 };
    if (!regex_compile(&reading->likeness, text_of(request_likeness), reading->error))
        return false;
    line.length = LESSER(line.length, LONGEST_SEARCHED);
    const size_t notices = reading->trace.evidence.notice_count;
    if (reading->options->for_fit && !evidence_take_notice(reading, line))
        return false;
    if (reading->trace.evidence.notice_count > notices)
        return true;
    return reading_skip(
        reading, regex_match(&reading->likeness, line) ? SKIP_OTHER_FORMAT : SKIP_NOT_A_REQUEST,
        TEXT(""));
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

/* A * at the end of `value` stands for anything. */
static bool value_matches(struct text cell, struct text value)
{
    if (text_ends_with(value, "*")) {
        value.length--;
        cell.length = LESSER(cell.length, value.length);
    }
    return text_equal(cell, value);
}

enum skip_reason reading_judge(const struct log_format *format, const struct row *row)
{
    for (const struct line_rule *rule = format->rules; rule && rule->reason != SKIP_NONE; rule++) {
        const struct text cell = row->cells[rule->role];
        const bool matches = rule->value[0] == '*' ? text_ends_with(cell, rule->value + 1)
                                                   : cursor_at(cell, rule->value[0]) &&
                                                         value_matches(cell, text_of(rule->value));
        if (cell.length > 0 && matches != rule->unless)
            return rule->reason;
    }
    return SKIP_NONE;
}

/* backend= is app, or app/web1 for one server. */
static bool is_of_other_backend(const struct trace_options *options, const struct row *row)
{
    struct text backend;
    struct text server;
    return options->backend.length > 0 && !text_equal(options->backend, row->cells[ROLE_BACKEND]) &&
           !text_equal(options->backend, object_part(row->cells[ROLE_BACKEND], PART_LAST)) &&
           !(text_cut(options->backend, '/', &backend, &server) &&
             text_equal(backend, row->cells[ROLE_BACKEND]) &&
             text_equal(server, object_part(row->cells[ROLE_SERVER], PART_LAST)));
}

/* For a row of another backend: its server as this one may call it, or else an empty text. */
RARE static bool find_shared_server(struct reading *reading, const struct row *row,
                                    struct text *server)
{
    const struct text name = object_part(row->cells[ROLE_SERVER], PART_LAST);
    struct buffer *key = &reading->spare_key;
    uint32_t number = 0;
    *server = text_contains(name, ':') ? name : TEXT("");
    if (reading->shared_count == 0)
        return true;
    buffer_clear(key);
    buffer_add(key, row->cells[ROLE_BACKEND]);
    buffer_add_char(key, '/');
    buffer_add(key, name);
    if (key->failed || !name_set_add(&reading->shared, buffer_text(key), &number))
        return FAIL_MEMORY(reading->error);
    *server = number < reading->shared_count ? reading->shared_servers[number] : *server;
    return true;
}

static enum skip_reason filter(const struct trace_options *options, const struct row *row,
                               struct text where)
{
    struct text before;
    struct text after;
    if (is_of_other_backend(options, row))
        return SKIP_OTHER_BACKEND;
    if (options->status.length > 0 && !status_matches(row->cells[ROLE_STATUS], options->status))
        return SKIP_OTHER_STATUS;
    if (options->where.length > 0 && text_cut(options->where, '=', &before, &after) &&
        !value_matches(where, after))
        return SKIP_OTHER_VALUE;
    return SKIP_NONE;
}

bool reading_filter(struct reading *reading, const struct row *row, enum skip_reason verdict,
                    bool *wanted)
{
    const struct text backend = object_part(row->cells[ROLE_BACKEND], PART_LAST);
    const struct text status = row->cells[ROLE_STATUS];
    const struct text where =
        object_part(row->cells[ROLE_WHERE], reading->columns.of[ROLE_WHERE].part);
    const enum skip_reason reason = filter(reading->options, row, where);
    reading->any_status |= status.length > 0;
    reading->any_without_status |= status.length == 0;
    *wanted = false;
    if (verdict == SKIP_NOT_A_REQUEST || verdict == SKIP_BAD_REQUEST || verdict == SKIP_OWN_ANSWER)
        return reading_skip(reading, verdict, TEXT(""));
    /* A redirect or a refusal by the proxy itself was never meant for a server. */
    if (verdict == SKIP_NO_SERVER &&
        (reason != SKIP_NONE || status_matches(status, TEXT("2xx,3xx,4xx"))))
        return reading_skip(reading, verdict, TEXT(""));
    *wanted = reason == SKIP_NONE;
    if (verdict != SKIP_NO_SERVER && backend.length > 0) {
        if (!count_backend(reading, backend))
            return FAIL_MEMORY(reading->error);
        /* nginx's upstream may be a server's address. */
        if (*wanted && row->cells[ROLE_BACKEND].bytes != row->cells[ROLE_SERVER].bytes) {
            reading->trace.several_backends |=
                reading->first_backend != 0 && reading->first_backend != reading->backends.last + 1;
            reading->first_backend = reading->backends.last + 1;
        }
    }
    if (reason == SKIP_OTHER_BACKEND && verdict == SKIP_NONE && reading->options->keeps_foreign) {
        struct text server;
        if (!find_shared_server(reading, row, &server))
            return false;
        *wanted = server.length > 0;
    }
    return *wanted || reading_skip(reading, reason, reason == SKIP_OTHER_VALUE ? where : TEXT(""));
}

static bool append(struct reading *reading, struct trace_request request)
{
    struct trace *trace = &reading->trace;
    if (trace->count == reading->capacity) {
        /* A quarter more, not double: this array is nearly all that a large log costs. */
        const size_t capacity = trace->count + trace->count / 4 + FIRST_CAPACITY;
        if (!RESIZE(trace->requests, capacity) ||
            (reading->options->for_fit && !RESIZE(trace->evidence.of, capacity)))
            return FAIL_MEMORY(reading->error);
        reading->capacity = capacity;
    }
    trace->requests[trace->count++] = request;
    return true;
}

uint32_t reading_lead(const struct reading *reading, const struct logged_request *logged,
                      micros idle)
{
    if (logged->tail <= 0)
        return 0;
    return kinds_lead(logged->tail,
                      logged->duration - idle - (reading->options->for_fit ? logged->queued : 0));
}

static bool number_object(struct reading *reading, struct text object, uint32_t *number)
{
    if (reading->columns.has_hashed_key)
        object = hashed_key_cut(
            &reading->hashed,
            object_as_sent(object, reading->columns.of[ROLE_OBJECT].part, &reading->spare_part));
    if (reading->spare_part.failed)
        return FAIL_MEMORY(reading->error);
    const struct text key = object_key(object, &reading->spare_key);
    if (reading->spare_key.failed || !name_set_add(&reading->trace.objects, key, number))
        return FAIL_MEMORY(reading->error);
    return *number < TRACE_NO_OBJECT ||
           FAIL(reading->error, "a log can have at most %d objects; read it in parts",
                TRACE_NO_OBJECT);
}

/* Only FIT needs them all. */
bool reading_number_server(struct reading *reading, struct text name, uint32_t *number)
{
    if (reading->trace.servers.count < TRACE_NO_SERVER)
        return name_set_add(&reading->trace.servers, name, number) || FAIL_MEMORY(reading->error);
    return !reading->options->for_fit ||
           FAIL(reading->error, "the log has %d servers or more; server= names the right column",
                TRACE_NO_SERVER);
}

bool reading_add(struct reading *reading, const struct row *row, enum skip_reason verdict,
                 const struct logged_request *logged)
{
    const bool unserved =
        verdict == SKIP_NO_SERVER ||
        (reading->options->for_fit && text_is(row->cells[ROLE_SERVER], "<NOSRV>") &&
         evidence_of_failure(reading, row));
    const bool kept = !unserved || reading->options->for_fit;
    micros duration = logged->duration;
    if (duration == NO_DURATION && !unserved) {
        if (reading->options->assume.length == 0)
            return reading_skip(reading, verdict == SKIP_UNFINISHED ? verdict : SKIP_NO_DURATION,
                                TEXT(""));
        duration = sampler_draw(&reading->sampler, &reading->assumed, 1);
        reading->trace.assumed++;
    }
    reading->any_logged_duration |= logged->duration != NO_DURATION;
    duration = GREATER(LESSER(duration, AMOUNT_MAX), 0);
    const micros queued = LESSER(logged->queued, duration);
    const struct text method =
        row->cells[row->cells[ROLE_METHOD].length > 0 ? ROLE_METHOD : ROLE_PATH];
    struct trace_request request = {.start = logged->time - (logged->time_is_end ? duration : 0),
                                    .duration = duration,
                                    .failed = unserved || evidence_of_failure(reading, row),
                                    .foreign = reading->options->keeps_foreign &&
                                               is_of_other_backend(reading->options, row),
                                    .unserved = unserved,
                                    .waited = is_long_wait(queued, duration),
                                    .parent = verdict == SKIP_PARENT,
                                    .lead = reading_lead(reading, logged, 0) & TRACE_MOST_LEAD,
                                    .is_post = kinds_is_post(method),
                                    .upgraded = text_equal(row->cells[ROLE_STATUS], TEXT("101"))};
    const struct text key =
        object_part(row->cells[ROLE_OBJECT], reading->columns.of[ROLE_OBJECT].part);
    struct text name = object_part(row->cells[ROLE_SERVER], PART_LAST);
    if (request.foreign && !find_shared_server(reading, row, &name))
        return false;
    uint32_t object = TRACE_NO_OBJECT;
    uint32_t server = TRACE_NO_SERVER;
    if ((key.length > 0 && kept && !request.foreign && !number_object(reading, key, &object)) ||
        (name.length > 0 && !unserved && !reading_number_server(reading, name, &server)))
        return false;
    if (reading->options->class.length + reading->options->priority.length > 0 &&
        !labels_add(reading, row, &object))
        return false;
    request.object = object & TRACE_NO_OBJECT;
    request.server = server & TRACE_NO_SERVER;

    if (!kept || request.parent)
        reading_skip(reading, verdict, TEXT(""));
    return append(reading, request) &&
           (!reading->options->for_fit ||
            evidence_add(reading, row, &reading->trace.requests[reading->trace.count - 1], queued));
}

void reading_warn(struct reading *reading, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(reading->warnings, format, arguments);
    va_end(arguments);
    buffer_add_char(reading->warnings, '\n');
}

void reading_near_miss(struct reading *reading, size_t score)
{
    if (score > reading->near_miss_score) {
        reading->near_miss = *reading->error;
        reading->near_miss_line = reading->line;
        reading->near_miss_score = score;
    }
}

/* HAProxy's HTTP and TCP logs, after any prefix:
 *
 *   10.0.0.1:5000 [25/Dec/2026:11:25:35.338] www app/web2 0/0/0/11/11 200 1719 ... "GET /a
 * HTTP/1.1" 10.0.0.1:5000 [25/Dec/2026:11:25:44.858] www app/web1 1/0/8 2453 -- 2/2/1/0/0 0/0
 *
 * The date is the start, and the last timer is the duration in milliseconds. */
#include "base/memory.h"
#include "input/trace/cursor.h"
#include "input/trace/format.h"
#include "input/trace/objects.h"

enum { TCP_TIMERS = 3, HTTP_TIMERS = 5, MOST_TIMER_DIGITS = 12 };

struct haproxy {
    struct reader reader;
    enum { KEY_NONE, KEY_CLIENT, KEY_PATH } key;
    struct logged_minute minute;
    bool any_http;
    bool any_tcp;
    bool any_fraction;
};

struct entry {
    struct text before_date;
    struct stamp start;
    struct route route;
    struct text server;
    bool http;
    bool unfinished;
    bool unconnected; /* a server was chosen, but never reached */
    micros duration;
    struct text rest;
};

static bool take_timers(struct text *text, struct entry *entry)
{
    size_t count = 0;
    struct text digits;
    uint32_t negatives = 0; /* a bit for each timer, with the last one's lowest */
    do {
        entry->unfinished = cursor_take(text, '+');
        negatives = negatives << 1 | cursor_take(text, '-');
        digits = cursor_take_digits(text);
        if (digits.length == 0 || digits.length > MOST_TIMER_DIGITS)
            return false;
        count++;
    } while (cursor_take(text, '/'));
    int64_t milliseconds = 0;
    for (size_t i = 0; i < digits.length; i++)
        milliseconds = milliseconds * 10 + (digits.bytes[i] - '0');
    entry->duration =
        (negatives & 1) || entry->unfinished ? NO_DURATION : milliseconds * MILLISECOND;
    entry->http = count == HTTP_TIMERS;
    /* The time to connect is Tc, of TR/Tw/Tc/Tr/Ta or of Tw/Tc/Tt. */
    entry->unconnected = negatives >> (entry->http ? 2 : 1) & 1;
    /* Without a blank after it, the last timer may have been cut short. */
    return (entry->http || count == TCP_TIMERS) && text->length > 0 &&
           cursor_take_word(text).length == 0;
}

static bool parse_after_date(struct text text, struct entry *entry)
{
    if (!cursor_take(&text, ']') || cursor_take_word(&text).length > 0)
        return false;
    (void)cursor_take_word(&text); /* the frontend */
    entry->route.backend_and_server = cursor_take_word(&text);
    if (!text_cut(entry->route.backend_and_server, '/', &entry->route.backend, &entry->server) ||
        !take_timers(&text, entry))
        return false;
    entry->route.status = entry->http ? cursor_take_word(&text) : TEXT("");
    entry->rest = text;
    return true;
}

/* A prefix may have brackets of its own, around a process id or another date. */
static bool parse(struct text line, struct logged_minute *minute, struct entry *entry)
{
    struct text before;
    for (struct text rest = line; text_cut(rest, '[', &before, &rest);) {
        entry->before_date = text_between(line.bytes, text_end(before));
        if (stamp_take_logged(&rest, minute, &entry->start) && parse_after_date(rest, entry))
            return true;
    }
    return false;
}

/* The address without its port. An IPv6 address has colons of its own, and may have brackets. */
static struct text client_of(const struct entry *entry)
{
    struct text before = entry->before_date;
    while (before.length > 0 && (text_end(before)[-1] == ' ' || text_end(before)[-1] == '\t'))
        before.length--;
    const char *start = text_end(before);
    while (start > before.bytes && start[-1] != ' ' && start[-1] != '\t' && start[-1] != '>')
        start--;
    const char *port = text_end(before);
    while (port > start && is_digit(port[-1]))
        port--;
    struct text client =
        text_between(start, port > start && port[-1] == ':' ? port - 1 : text_end(before));
    if (cursor_take(&client, '['))
        client.length -= text_ends_with(client, "]");
    return client;
}

/* HAProxy encodes the quotes in captured headers, so the first one opens the request. A long line
 * is cut off before the second. */
static struct text request_of(const struct entry *entry)
{
    struct text before;
    struct text request;
    text_cut(entry->rest, '"', &before, &request);
    return request;
}

static bool read_line(struct reader *reader, struct text line, struct error *error)
{
    struct haproxy *haproxy = CONTAINER_OF(reader, struct haproxy, reader);
    struct reading *reading = reader->reading;
    struct entry entry;
    if (!parse(line, &haproxy->minute, &entry)) {
        reading_skip(reading, text_trim(line).length > 0 ? SKIP_NOT_A_REQUEST : SKIP_EMPTY,
                     TEXT(""));
        return true;
    }
    haproxy->any_http |= entry.http;
    haproxy->any_tcp |= !entry.http;
    haproxy->any_fraction |= entry.start.has_fraction;
    struct text request = request_of(&entry);
    if (cursor_at(request, '<') && text_starts_with(request, "<BADREQ>")) {
        reading_skip(reading, SKIP_BAD_REQUEST, TEXT(""));
        return true;
    }
    if (text_equal(entry.server, TEXT("<NOSRV>"))) {
        reading_skip_serverless(reading, &entry.route);
        return true;
    }
    bool wanted = false;
    if (!reading_filter(reading, &entry.route, &wanted, error))
        return false;
    if (!wanted)
        return true;
    if (entry.unfinished && reading->options->assume.length == 0) {
        reading_skip(reading, SKIP_UNFINISHED, TEXT(""));
        return true;
    }
    struct logged_request logged = {.time = entry.start.time, .duration = entry.duration};
    /* The proxy's own services, such as <STATS>, connect to nothing. */
    logged.failed = (entry.unconnected && !cursor_at(entry.server, '<')) ||
                    status_is_outage(entry.route.status);
    if (haproxy->key == KEY_CLIENT) {
        logged.object = client_of(&entry);
    } else if (haproxy->key == KEY_PATH) {
        text_cut(request, '"', &request, &entry.rest);
        logged.object = object_path(request);
    }
    return reading_add(reading, &logged, error);
}

static bool recognise(struct reading *reading, struct text line, struct reader **reader,
                      struct error *error)
{
    static const char format[] = "HAProxy's logs";
    const struct trace_options *options = reading->options;
    struct entry entry;
    if (!parse(line, &(struct logged_minute){0}, &entry))
        return true;
    struct haproxy *haproxy = memory_new(1, sizeof *haproxy);
    if (!haproxy)
        return FAIL_MEMORY(error);
    haproxy->reader.reading = reading;
    *reader = &haproxy->reader;
    haproxy->key = text_is(options->object, "client") ? KEY_CLIENT
                   : text_is(options->object, "path") ? KEY_PATH
                                                      : KEY_NONE;
    if (haproxy->key == KEY_NONE && options->object.length > 0)
        return FAIL(error, "HAProxy's logs take object=client or object=path, not '%s'",
                    show(options->object).text);
    return reading_refuse_option(options->start, "start", format, error) &&
           reading_refuse_option(options->end, "end", format, error) &&
           reading_refuse_option(options->duration, "duration", format, error) &&
           reading_refuse_option(options->unit, "unit", format, error) &&
           reading_refuse_option(options->time_format, "time-format", format, error);
}

static bool finish(struct reader *reader, struct error *error)
{
    const struct haproxy *haproxy = CONTAINER_OF(reader, struct haproxy, reader);
    struct reading *reading = reader->reading;
    (void)error;
    buffer_format(&reading->format_name, "HAProxy %s log",
                  !haproxy->any_tcp   ? "HTTP"
                  : haproxy->any_http ? "HTTP and TCP"
                                      : "TCP");
    buffer_add_string(&reading->sources, "start from the bracketed date");
    if (reading->assumed_count < reading->requests.count)
        buffer_add_string(&reading->sources, ", duration from the last timer (milliseconds)");
    if (haproxy->key != KEY_NONE)
        buffer_format(&reading->sources, ", object from the %s",
                      haproxy->key == KEY_CLIENT ? "client's address" : "path");
    if (!haproxy->any_fraction)
        reading_warn(reading, "the times are in whole seconds, which bunches requests together and "
                              "inflates the peak; log the date with %%tr or %%t");
    return true;
}

static void close_reader(struct reader *reader)
{
    free(CONTAINER_OF(reader, struct haproxy, reader));
}

const struct trace_format haproxy_format = {
    .name = "HAProxy",
    .duration_advice = "log with 'option httplog' or 'option tcplog'",
    .recognise = recognise,
    .read_line = read_line,
    .finish = finish,
    .close = close_reader,
};

/* Tells the user how a log was read, or why none of it could be. */
#include "input/trace/reading.h"

#include <inttypes.h>

enum { MOST_BACKENDS_LISTED = 8 };

static const struct {
    const char *phrase; /* follows a count */
    const char *advice; /* when it leaves no request */
} reasons[SKIP_REASON_COUNT] = {
    [SKIP_EMPTY] = {"empty", NULL},
    [SKIP_NOT_A_REQUEST] = {"not a request", NULL},
    [SKIP_TOTALS] = {"of totals", NULL},
    [SKIP_PARENT] = {"spanning other rows (a transaction, or a sample with parts)", NULL},
    [SKIP_NO_SERVER] = {"with no server", NULL},
    [SKIP_OWN_ANSWER] = {"answered by the proxy itself", NULL},
    [SKIP_BAD_REQUEST] = {"malformed (<BADREQ>)", NULL},
    [SKIP_OTHER_BACKEND] = {"for another backend", NULL},
    [SKIP_OTHER_STATUS] = {"with another status", NULL},
    [SKIP_OTHER_VALUE] = {"with another value for where=", NULL},
    [SKIP_OTHER_TIME] = {"outside since= and until=", NULL},
    [SKIP_UNFINISHED] = {"logged before the request ended (logasap)",
                         "remove 'option logasap' from HAProxy's configuration, or give durations "
                         "with assume=exp(200ms)"},
    [SKIP_NO_TIME] = {"without a time", "name the column of times with start= or end="},
    [SKIP_NO_DURATION] = {"without a duration", NULL},
    [SKIP_BAD_TIME] = {"with an unreadable time",
                       "give the times' spelling with time-format=, or another column with start= "
                       "or end="},
    [SKIP_UNLIKE_TIME] = {"with a time of another kind than the first",
                          "name columns whose times are alike with start= and end="},
    [SKIP_BAD_DURATION] = {"with an unreadable duration", "name another column with duration="},
    [SKIP_NEGATIVE] = {"ending before the start", "check the columns: start=, end=, duration="},
    [SKIP_EXTRA_CELLS] = {"with more cells than the header",
                          "put quotes around cells that hold the separator"},
    [SKIP_BAD_JSON] = {"not valid JSON", "write one whole object on each line, as jq -c does"},
};

static uint64_t count_skipped(const struct reading *reading, enum skip_reason from)
{
    uint64_t count = 0;
    for (size_t reason = from; reason < SKIP_REASON_COUNT; reason++)
        count += reading->skipped[reason].count;
    return count;
}

static void list_skipped(struct buffer *out, const struct reading *reading)
{
    const uint64_t total = count_skipped(reading, SKIP_EMPTY);
    buffer_format(out, "skipped %" PRIu64 " line%s", total, PLURAL(total));
    const char *separator = ": ";
    for (size_t reason = 0; reason < SKIP_REASON_COUNT; reason++) {
        const struct skipped *skipped = &reading->skipped[reason];
        if (skipped->count == 0)
            continue;
        buffer_format(out, "%s%" PRIu64 " %s", separator, skipped->count, reasons[reason].phrase);
        if (skipped->first_line > 0)
            buffer_format(out, ", %sat line %" PRIu64, skipped->count > 1 ? "first " : "",
                          skipped->first_line);
        if (skipped->first_value.text[0] != '\0')
            buffer_format(out, " ('%s')", skipped->first_value.text);
        separator = "; ";
    }
}

/* Whether backend `a` is listed before `b`: the busier first, and then the earlier. */
static bool comes_before(const struct reading *reading, uint32_t a, uint32_t b)
{
    const uint64_t *counts = reading->backend_counts;
    return counts[a] > counts[b] || (counts[a] == counts[b] && a < b);
}

static void list_backends(struct buffer *out, const struct reading *reading)
{
    const uint32_t count = reading->backends.count;
    uint32_t previous = 0;
    for (uint32_t listed = 0; listed < count && listed < MOST_BACKENDS_LISTED; listed++) {
        uint32_t next = count;
        for (uint32_t i = 0; i < count; i++)
            if ((listed == 0 || comes_before(reading, previous, i)) &&
                (next == count || comes_before(reading, i, next)))
                next = i;
        buffer_format(out, "%s%s (%" PRIu64 ")", listed > 0 ? ", " : "",
                      show(name_set_get(&reading->backends, next)).text,
                      reading->backend_counts[next]);
        previous = next;
    }
    if (count > MOST_BACKENDS_LISTED)
        buffer_format(out, " and %" PRIu32 " more", count - MOST_BACKENDS_LISTED);
}

static struct numeral rounded(micros time)
{
    return seconds_rounded_text(micros_to_seconds(time));
}

/* A few gateway errors are in every log, and get only a note. */
static bool many_failed(const struct reading *reading)
{
    enum { USUAL_PERCENT = 5 };
    return reading->failed * 100 > (uint64_t)reading->requests.count * USUAL_PERCENT;
}

static void tell_failed(struct buffer *out, const struct reading *reading)
{
    buffer_format(out,
                  "%" PRIu64
                  " of %zu request%s failed in the log (502, 503, 504 or no connection); "
                  "the figures take such requests as served, not as dropped\n",
                  reading->failed, reading->requests.count, PLURAL(reading->requests.count));
}

static void write_notes(struct buffer *out, const struct reading *reading, const char *name,
                        const struct request_figures *figures)
{
    const size_t count = reading->requests.count;
    buffer_format(out, "read %s as ", show(text_of(name)).text);
    buffer_add(out, buffer_text(&reading->format_name));
    buffer_add_string(out, ": ");
    buffer_add(out, buffer_text(&reading->sources));
    const uint64_t assumed = LESSER(reading->assumed_count, count);
    if (assumed > 0)
        buffer_format(out, ", %" PRIu64 " duration%s assumed to be %s", assumed, PLURAL(assumed),
                      distribution_text(&reading->assumed).text);
    buffer_format(out, "\n%zu request%s, span %s, peak concurrency %" PRIu64, count, PLURAL(count),
                  rounded(figures->span).text, figures->peak);
    if (reading->objects.count > 0)
        buffer_format(out, ", %" PRIu32 " object%s%s", reading->objects.count,
                      PLURAL(reading->objects.count),
                      reading->skipped[SKIP_OTHER_TIME].count > 0 ? " in the whole log" : "");
    if (reading->objects.count > 0 && reading->without_object > 0)
        buffer_format(out, " (%" PRIu64 " request%s without one)", reading->without_object,
                      PLURAL(reading->without_object));
    if (reading->backends.count > 0) {
        buffer_add_string(out, "\nbackends seen: ");
        list_backends(out, reading);
    }
    if (count_skipped(reading, SKIP_EMPTY) > 0) {
        buffer_add_char(out, '\n');
        list_skipped(out, reading);
    }
    buffer_add_char(out, '\n');
    if (reading->failed > 0 && !many_failed(reading) && !reading->options->for_fit)
        tell_failed(out, reading);
    if (reading->most_mean > 0)
        buffer_format(out,
                      "the servers' mean times differ, from %s to %s; REPLAY keeps each request's "
                      "time wherever it goes, and FIT learns the servers' speeds\n",
                      seconds_rounded_text(reading->least_mean).text,
                      seconds_rounded_text(reading->most_mean).text);
}

static void warn(struct reading *reading, const struct request_figures *figures, bool short_year)
{
    /* Swapping day and month, or day and year, opens a gap of at least this. */
    const micros suspect_gap = 27 * DAY;
    const struct trace_options *options = reading->options;
    const size_t count = reading->requests.count;
    const uint64_t lost = count_skipped(reading, SKIP_UNFINISHED);
    if (reading->unserved > 0 && !options->for_fit)
        reading_warn(reading,
                     "%" PRIu64 " of %" PRIu64
                     " requests reached no server; the figures leave such "
                     "requests out, so the real load and drop rate were higher; FIT counts them",
                     reading->unserved, reading->unserved + lost + count);
    if (reading->waited * 100 > count && !options->for_fit)
        reading_warn(reading,
                     "%" PRIu64 " of %zu requests waited in the balancer's queue; REPLAY takes "
                     "that wait for work, and FIT takes it off",
                     reading->waited, count);
    if (many_failed(reading) && !options->for_fit)
        tell_failed(&reading->warnings, reading);
    if (lost * 100 > count)
        reading_warn(reading,
                     "%" PRIu64 " of %" PRIu64 " requests could not be used, so the real load was "
                     "higher",
                     lost, lost + count);
    if (count > 1 && reading->any_logged_duration && reading->skipped[SKIP_OTHER_TIME].count == 0 &&
        figures->longest > figures->last_end / 2)
        reading_warn(reading,
                     "the longest request takes %s of the %s that the log spans; connections still "
                     "open at its end were never logged, so the real load may have been higher",
                     rounded(figures->longest).text, rounded(figures->last_end).text);
    if (figures->widest_gap >= suspect_gap)
        reading_warn(
            reading, "no request starts for %" PRId64 " days on end; %s", figures->widest_gap / DAY,
            short_year ? "the dates are ambiguous, as their years have two digits; if the year "
                         "comes first, add time-format=ymd"
                       : "look for a stray time, or give the times' spelling with time-format=");
    if (options->assume.length > 0 && reading->assumed_count == 0)
        reading_warn(reading, "assume= was not used, since the log has its own durations");
    if (options->server.length > 0 && reading->servers.count == 0)
        reading_warn(reading, "server=%s names no request's server: the log has no such values",
                     show(options->server).text);
    if (options->object.length > 0 && reading->objects.count == 0)
        reading_warn(reading, "object=%s gives no request a key: the log has no such values",
                     show(options->object).text);
}

bool account_write(struct trace_account *account, struct reading *reading, const char *name,
                   const struct request_figures *figures, bool short_year)
{
    write_notes(&account->notes, reading, name, figures);
    warn(reading, figures, short_year);
    buffer_add(&account->warnings, buffer_text(&reading->warnings));
    return !account->notes.failed && !account->warnings.failed && !reading->format_name.failed &&
           !reading->sources.failed && !reading->warnings.failed;
}

/* The reason most worth acting on: the commonest that lost requests, or else the last filter. */
static enum skip_reason main_reason(const struct reading *reading)
{
    size_t best = SKIP_EMPTY;
    for (size_t reason = SKIP_OTHER_BACKEND; reason < SKIP_REASON_COUNT; reason++)
        if (reading->skipped[reason].count >
            (best >= SKIP_UNFINISHED ? reading->skipped[best].count : 0))
            best = reason;
    return (enum skip_reason)best;
}

static void advise(struct buffer *out, const struct reading *reading,
                   const struct log_format *format)
{
    const enum skip_reason reason = main_reason(reading);
    if (reason == SKIP_OTHER_BACKEND && reading->backends.count == 0) {
        buffer_add_string(out, "; the log names no backends, so leave out backend=");
    } else if (reason == SKIP_OTHER_BACKEND) {
        buffer_add_string(out, "; for backend=, the log has ");
        list_backends(out, reading);
    } else if (reason == SKIP_OTHER_STATUS && !reading->any_status) {
        buffer_add_string(out, "; the log has no statuses, so leave out status=");
    } else if (reason == SKIP_OTHER_STATUS) {
        buffer_format(out, "; no request has status=%s", show(reading->options->status).text);
    } else if (reason == SKIP_OTHER_TIME) {
        buffer_format(out, "; its last request starts %s after its first",
                      rounded(reading->whole_span).text);
    } else if (reason == SKIP_NO_DURATION) {
        buffer_format(out, "; %s, or give durations with assume=exp(200ms)",
                      format->for_durations ? format->for_durations
                                            : "name another column with duration=");
    } else if (reasons[reason].advice) {
        buffer_format(out, "; %s", reasons[reason].advice);
    }
}

void account_explain_nothing(struct reading *reading, const struct log_format *format,
                             struct error *error)
{
    struct buffer why = {0};
    if (count_skipped(reading, SKIP_EMPTY) > 0)
        list_skipped(&why, reading);
    else
        buffer_add_string(&why, "there is nothing below the header");
    advise(&why, reading, format);
    if (why.failed || reading->format_name.failed)
        (void)FAIL_MEMORY(error);
    else
        (void)FAIL(error, "no usable request when read as %s: %s",
                   buffer_string(&reading->format_name), buffer_string(&why));
    buffer_free(&why);
}

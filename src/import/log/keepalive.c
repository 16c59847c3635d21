#include "import/log/keepalive.h"

#include "base/cursor.h"
#include "base/hash.h"
#include "base/memory.h"
#include "import/log/reading.h"

#include <inttypes.h>

enum { SLOTS = 1 << 14 }; /* a connection that loses its slot only gives less evidence */

#define GRAIN (3 * MILLISECOND) /* by which rounded timers may fail to add up */
#define LEAST_IDLE (10 * MILLISECOND)
#define LONGEST_HANDSHAKE (100 * MILLISECOND)
#define LONGEST_IDLE (2 * MINUTE) /* after which a port may be another connection's */

/* A client's connection, as of its last request. */
struct logged_connection {
    uint64_t key;
    micros start;
    micros end;
    micros idle;    /* its first timer */
    micros pause;   /* before it, if `linked` */
    size_t request; /* from 1 in the trace, or 0 */
    bool linked;    /* its %ms has been seen to be the end of the request before */
    bool rough;
};

struct idle_time {
    size_t request;
    micros length;
    uint32_t lead; /* these two once that is off */
    bool waited;
};

void keepalive_start(struct keepalive *keepalive, const struct columns *columns,
                     const struct trace_options *options)
{
    const struct text start = text_of(columns->of[ROLE_START].name.text);
    const struct text duration = text_of(columns->of[ROLE_DURATION].name.text);
    keepalive->follows = columns->format->pattern != NULL;
    keepalive->active =
        columns_have(columns, ROLE_IDLE) && columns_have(columns, ROLE_START) &&
        (keepalive->follows || columns->format == &own_format || text_is(duration, "tt"));
    keepalive->has_idle = text_is(options->duration, "tt");
    if (!keepalive->active || (keepalive->follows && text_is(options->duration, "ta")))
        keepalive->place = IDLE_NOWHERE;
    else if (keepalive->follows)
        keepalive->place = IDLE_UNKNOWN;
    else if (text_among(start, "tr request_date requestdate") ||
             text_is(text_of(columns->of[ROLE_IDLE].name.text), "tq_before"))
        keepalive->place = IDLE_BEFORE_DATE;
    else
        keepalive->place = IDLE_AFTER_DATE;
}

void keepalive_free(struct keepalive *keepalive)
{
    free(keepalive->connections);
    free(keepalive->idle_times);
}

void keepalive_expect(struct keepalive *keepalive, const struct row *row)
{
    /* The client is the last word of its cell. */
    const struct text cell = text_trim(row->cells[ROLE_CLIENT]);
    const char *space = cell.length > 0 ? memrchr(cell.bytes, ' ', cell.length) : NULL;
    const struct text port = row->cells[ROLE_PORT];
    keepalive->key = hash_text(space ? text_between(space + 1, text_end(cell)) : cell,
                               port.length > 0 ? hash_text(port, 0) : 0);
    if (keepalive->connections) {
        prefetch(&keepalive->connections[keepalive->key % SLOTS]);
        prefetch(&keepalive->connections[keepalive->key % SLOTS].rough);
    }
}

static micros fraction_of(micros time)
{
    return (time % SECOND + SECOND) % SECOND;
}

/* CLF has the second in which a request came, but the %ms at which the one before it ended. That
 * gives the earlier one's start. This one's is a guess until the next line: as long a pause again.
 */
static void mend_fractions(struct reading *reading, const struct logged_connection *last,
                           struct logged_connection *next, struct logged_request *logged)
{
    struct keepalive *keepalive = &reading->keepalive;
    const micros second = logged->time - fraction_of(logged->time);
    const micros miss =
        fraction_of(logged->time - (last->end - last->start)) - fraction_of(last->start);
    const micros change = llabs(miss) > GRAIN ? miss : 0;
    const micros free_at = last->end + change;
    if (logged->time < last->end - SECOND || logged->time < free_at - GRAIN)
        return; /* they overlap, as on no connection that is kept alive */
    next->linked = last->linked || (change >= 0 && change <= LONGEST_HANDSHAKE);
    next->rough = logged->time > free_at + GRAIN;
    if (!next->linked)
        return;
    if (last->request > 0) {
        reading->trace.requests[last->request - 1].start += change;
        keepalive->rough_starts -= last->rough;
    }
    const micros guess = free_at + last->pause + change;
    if (next->rough && last->linked && guess >= second && guess < second + SECOND)
        logged->time = guess;
    next->pause = logged->time - free_at;
}

/* Whether the idle time reaches back just to the end of the connection's last request. */
static void vote(struct keepalive *keepalive, const struct logged_connection *last,
                 const struct logged_request *logged)
{
    const micros pause = logged->time - last->end;
    const bool after = llabs(pause) <= GRAIN;
    const bool before = llabs(pause + last->idle - logged->idle) <= GRAIN;
    if (logged->idle < LEAST_IDLE)
        return;
    if (after || before)
        keepalive->votes[!before ? IDLE_AFTER_DATE : !after ? IDLE_BEFORE_DATE : IDLE_UNKNOWN]++;
    else if (pause > 0)
        keepalive->votes[IDLE_NOWHERE]++;
}

bool keepalive_follow(struct reading *reading, const struct row *row, struct logged_request *logged)
{
    struct keepalive *keepalive = &reading->keepalive;
    keepalive->current = NULL;
    if (!keepalive->follows || row->cells[ROLE_IDLE].length == 0 || logged->duration == NO_DURATION)
        return true;
    if (!keepalive->connections &&
        !(keepalive->connections = memory_new(SLOTS, sizeof(struct logged_connection))))
        return FAIL_MEMORY(reading->error);
    struct logged_connection *connection = keepalive->current =
        &keepalive->connections[keepalive->key % SLOTS];
    const struct logged_connection last = *connection;
    *connection = (struct logged_connection){.key = keepalive->key, .idle = logged->idle};
    if (last.key == keepalive->key && logged->time - last.end < LONGEST_IDLE) {
        vote(keepalive, &last, logged);
        if (row->cells[ROLE_MILLIS].length > 0)
            mend_fractions(reading, &last, connection, logged);
    }
    connection->start = logged->time;
    connection->end = logged->time + logged->duration;
    return true;
}

bool keepalive_keep(struct reading *reading, const struct logged_request *logged)
{
    struct keepalive *keepalive = &reading->keepalive;
    if (keepalive->current) {
        keepalive->current->request = reading->trace.count;
        keepalive->rough_starts += keepalive->current->rough;
    }
    const micros length = LESSER(logged->idle, logged->duration - logged->queued);
    if (length <= 0 || keepalive->place == IDLE_NOWHERE)
        return true;
    if (!RESERVE(keepalive->idle_times, keepalive->capacity, keepalive->count + 1))
        return FAIL_MEMORY(reading->error);
    keepalive->idle_times[keepalive->count++] =
        (struct idle_time){reading->trace.count - 1, length, reading_lead(reading, logged, length),
                           is_long_wait(logged->queued, logged->duration - length)};
    return true;
}

static enum idle_place count_votes(const struct keepalive *keepalive)
{
    const uint64_t *votes = keepalive->votes;
    const enum idle_place best =
        votes[IDLE_BEFORE_DATE] > votes[IDLE_AFTER_DATE] ? IDLE_BEFORE_DATE : IDLE_AFTER_DATE;
    if (keepalive->has_idle || votes[best] + votes[IDLE_UNKNOWN] > votes[IDLE_NOWHERE])
        return best;
    return votes[IDLE_NOWHERE] > 0 ? IDLE_NOWHERE : IDLE_UNKNOWN;
}

static void warn_of_doubt(struct reading *reading)
{
    const double large_share = 0.2;
    const struct keepalive *keepalive = &reading->keepalive;
    double idle = 0;
    double whole = 0;
    for (size_t i = 0; i < keepalive->count; i++)
        if (!reading->trace.requests[keepalive->idle_times[i].request].unserved)
            idle += (double)keepalive->idle_times[i].length;
    for (size_t i = 0; i < reading->trace.count && idle > 0; i++)
        if (!reading->trace.requests[i].unserved)
            whole += (double)reading->trace.requests[i].duration;
    if (idle > large_share * whole)
        reading_warn(
            reading,
            "the first timer is %.0f%% of the logged time, and was taken for work; if the log "
            "has %%Tq and %%Tt, it is a connection's idle time: say which the last timer is "
            "with duration=Tt or duration=Ta",
            100 * idle / whole);
}

void keepalive_finish(struct reading *reading)
{
    struct keepalive *keepalive = &reading->keepalive;
    if (keepalive->rough_starts > 0)
        reading_warn(reading,
                     "%" PRIu64
                     " start%s known only to the second: on a connection that is kept alive, "
                     "CLF's milliseconds are those of the accept date; log with 'option httplog' "
                     "without clf",
                     keepalive->rough_starts, keepalive->rough_starts == 1 ? " is" : "s are");
    if (keepalive->place == IDLE_UNKNOWN)
        keepalive->place = count_votes(keepalive);
    if (keepalive->place == IDLE_UNKNOWN)
        warn_of_doubt(reading);
    if (keepalive->place == IDLE_UNKNOWN || keepalive->place == IDLE_NOWHERE)
        keepalive->count = 0;
    for (size_t i = 0; i < keepalive->count; i++) {
        const struct idle_time *idle = &keepalive->idle_times[i];
        struct trace_request *request = &reading->trace.requests[idle->request];
        request->start += keepalive->place == IDLE_AFTER_DATE ? idle->length : 0;
        request->duration -= idle->length;
        request->waited = idle->waited;
        request->lead = idle->lead & TRACE_MOST_LEAD;
    }
}

void keepalive_describe(const struct keepalive *keepalive, struct buffer *out)
{
    if (keepalive->count > 0)
        buffer_add_string(out, " less the idle time before the request (%Tq)");
}

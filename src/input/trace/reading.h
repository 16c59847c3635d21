/* One reading of one log: what every format's reader is given, and where it puts what it finds. */
#ifndef LBSH_INPUT_TRACE_READING_H
#define LBSH_INPUT_TRACE_READING_H

#include "base/escape.h"
#include "input/trace/name_set.h"
#include "input/trace/requests.h"
#include "input/trace/times.h"

enum skip_reason {
    SKIP_EMPTY,
    SKIP_NOT_A_REQUEST,
    SKIP_TOTALS,
    SKIP_NO_SERVER,
    SKIP_BAD_REQUEST,
    SKIP_OTHER_BACKEND,
    SKIP_OTHER_STATUS,
    /* From here on, a request that belonged in the trace is lost. */
    SKIP_UNFINISHED,
    SKIP_NO_TIME,
    SKIP_NO_DURATION,
    SKIP_BAD_TIME,
    SKIP_UNLIKE_TIME,
    SKIP_BAD_DURATION,
    SKIP_NEGATIVE,
    SKIP_EXTRA_CELLS,
    SKIP_BAD_JSON,
    SKIP_REASON_COUNT,
};

struct skipped {
    uint64_t count;
    uint64_t first_line;
    struct shown first_value; /* the one at fault, if there was one */
};

struct reading {
    const struct trace_options *options;
    struct time_format time_format;
    time_unit unit; /* of unit=, or 0 */
    struct distribution assumed;
    struct sampler sampler;

    const struct lines *lines;
    uint64_t line; /* that a skip or an error is about; 0 for the whole file */

    struct requests requests;
    struct name_set objects;
    struct buffer spare_key;
    uint64_t without_object;
    uint64_t assumed_count;
    uint64_t unserved; /* wanted, but skipped since they reached no server */
    uint64_t failed;   /* among `requests`, though no server served them */

    struct name_set backends;
    uint64_t *backend_counts;
    size_t backend_capacity;
    bool any_status;

    struct skipped skipped[SKIP_REASON_COUNT];

    /* Why the line that came nearest to being recognised was not. */
    struct error near_miss;
    uint64_t near_miss_line;
    size_t near_miss_score;

    /* A reader writes these as it finishes. */
    struct buffer format_name; /* "HAProxy HTTP log" */
    struct buffer sources;     /* "start from ..., duration from ..." */
    struct buffer warnings;
};

#define NO_DURATION INT64_C(-1)

/* A request as its line gives it. Its times are within AMOUNT_MAX of 0. */
struct logged_request {
    micros time;
    bool time_is_end;
    micros duration;    /* or NO_DURATION */
    struct text object; /* may be empty */
    bool failed;        /* the log shows that no server served it */
};

/* Checks the options. The reading is to be freed whether or not that succeeds. */
bool reading_start(struct reading *reading, const struct lines *lines,
                   const struct trace_options *options, struct error *error);
void reading_free(struct reading *reading);

/* Counts the present line as skipped. `value` is what was wrong with it, and may be empty. */
void reading_skip(struct reading *reading, enum skip_reason reason, struct text value);

/* What backend= and status= choose by. Any of them may be empty. */
struct route {
    struct text backend;
    struct text backend_and_server;
    struct text status;
};

/* Counts the backend, and skips the line unless it is `wanted`. */
bool reading_filter(struct reading *reading, const struct route *route, bool *wanted,
                    struct error *error);

/* Skips a request that reached no server. It is unserved if backend= and status= choose it, unless
 * the proxy itself served it, as with a redirect. */
void reading_skip_serverless(struct reading *reading, const struct route *route);

/* Whether a status says that no server could be reached, or that none answered. */
bool status_is_outage(struct text status);

/* Adds the request. One without a duration gets it from assume=, or is skipped. */
bool reading_add(struct reading *reading, const struct logged_request *logged, struct error *error);

/* Adds a line to the warnings. */
void reading_warn(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* Keeps `why` as the error for a file in which nothing is recognised, if its score is the best. */
void reading_near_miss(struct reading *reading, size_t score, const struct error *why);

/* Fails if the option `name` has a `value`, since logs of this `format` have no use for it. */
bool reading_refuse_option(struct text value, const char *name, const char *format,
                           struct error *error);

#endif

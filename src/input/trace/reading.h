/* One reading of one log: what every format's reader is given, and where it puts what it finds. */
#ifndef LBSH_INPUT_TRACE_READING_H
#define LBSH_INPUT_TRACE_READING_H

#include "input/trace/columns.h"
#include "input/trace/requests.h"

struct skipped {
    uint64_t count;
    uint64_t first_line;
    struct shown first_value; /* the one at fault, if there was one */
};

struct reading {
    const struct trace_options *options;
    time_unit unit; /* of unit=, or 0 */
    struct distribution assumed;
    struct sampler sampler;

    const struct lines *lines;
    uint64_t line;            /* that a skip or an error is about; 0 for the whole file */
    struct text wrapper_time; /* starts with when the line was written, if a wrapper says so */

    struct requests requests;
    struct name_set objects;
    struct buffer spare_key;
    struct name_set servers;
    uint64_t assumed_count;
    bool any_logged_duration;

    /* Of the requests between since= and until=: */
    uint64_t without_object;
    uint64_t unserved;
    uint64_t failed; /* at a server */
    uint64_t waited;
    double least_mean, most_mean; /* seconds by server, if they differ by more than chance */
    micros whole_span;            /* of all the log */

    struct name_set backends;
    uint64_t *backend_counts;
    size_t backend_capacity;
    uint32_t first_backend; /* from 1, of a request that a server served */
    bool several_backends;
    bool any_status;
    bool any_without_status;

    struct skipped skipped[SKIP_REASON_COUNT];

    /* Why the line that came nearest to being recognised was not. */
    struct error near_miss;
    uint64_t near_miss_line;
    size_t near_miss_score;

    /* For the account. */
    struct buffer format_name; /* "HAProxy HTTP log" */
    struct buffer sources;     /* "start from ..., duration from ..." */
    struct buffer warnings;
};

#define NO_DURATION INT64_C(-1)

struct row {
    struct text cells[ROLE_COUNT]; /* trimmed; empty where there is none */
    bool like_totals;              /* it is left out if no request follows it */
};

/* Its times are within AMOUNT_MAX of 0. */
struct logged_request {
    micros time;
    micros duration; /* or NO_DURATION */
    micros queued;
    bool time_is_end;
};

/* Checks the options. The reading is to be freed whether or not that succeeds. */
bool reading_start(struct reading *reading, const struct lines *lines,
                   const struct trace_options *options, struct error *error);
void reading_free(struct reading *reading);

/* Counts the present line as skipped, and is true. `value` is what was wrong, and may be empty. */
bool reading_skip(struct reading *reading, enum skip_reason reason, struct text value);

/* What the format's rules make of a row. */
enum skip_reason reading_judge(const struct log_format *format, const struct row *row);

/* Counts the backend, and skips the line unless it is `wanted` by the format and the options. */
bool reading_filter(struct reading *reading, const struct columns *columns, const struct row *row,
                    enum skip_reason verdict, bool *wanted, struct error *error);

/* Adds the request. One without a duration gets it from assume=, or is skipped. */
bool reading_add(struct reading *reading, const struct columns *columns, const struct row *row,
                 enum skip_reason verdict, const struct logged_request *logged,
                 struct error *error);

/* Sets `least_mean` and `most_mean`. False if memory runs out. */
bool reading_compare_servers(struct reading *reading);

/* Adds a line to the warnings. */
void reading_warn(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* Keeps `why` as the error for a file in which nothing is recognised, if its score is the best. */
void reading_near_miss(struct reading *reading, size_t score, const struct error *why);

/* Appends to the account of a finished reading. False if memory ran out, here or earlier. */
bool account_write(struct trace_account *account, struct reading *reading, const char *name,
                   const struct request_figures *figures, bool short_year);

/* Fills in the error for a reading that has found no request. */
void account_explain_nothing(struct reading *reading, const struct log_format *format,
                             struct error *error);

#endif

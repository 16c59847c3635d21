/* One reading of one log: what every format's reader is given, and where it puts what it finds. */
#ifndef LBSH_IMPORT_LOG_READING_H
#define LBSH_IMPORT_LOG_READING_H

#include "import/log/columns.h"
#include "import/log/keepalive.h"
#include "import/log/times.h"

struct skipped {
    uint64_t count;
    uint64_t first_line;
    struct shown first_value; /* the one at fault, if there was one */
};

/* How the format writes numbers. */
enum number_habit {
    NUMBERS_POINT,        /* always with a decimal point */
    NUMBERS_LIKELY_POINT, /* as the spreadsheet's language has it */
    NUMBERS_LIKELY_COMMA,
};

/* A cell that could be read in two ways. */
struct doubt {
    uint64_t line; /* 0 if there was none */
    struct shown value;
};

struct reading {
    const struct trace_options *options;
    struct error *error; /* of whatever is given the reading, and fails */
    time_unit unit;      /* of unit=, or 0 */
    struct distribution assumed;
    struct sampler sampler;

    const struct lines *lines;
    uint64_t line;            /* that a skip or an error is about; 0 for the whole file */
    struct text wrapper_time; /* starts with when the line was written, if a wrapper says so */

    /* The rows so far. */
    const char *syntax; /* "CSV" */
    struct columns columns;
    struct times times;
    enum number_habit habit;
    enum decimal_mark marks[ROLE_DURATION + 1];
    struct doubt mark_doubts[ROLE_DURATION + 1];
    bool any_hundreds[ROLE_DURATION + 1]; /* three digits and no mark, as in 772 */
    struct doubt order_doubt;
    struct buffer held;
    bool started;
    bool order_open; /* nothing settled it, and it makes no difference */
    bool any_row;
    bool any_bare_duration; /* in no unit of its own */
    bool any_fraction;      /* of a second, in a duration */
    bool any_point;         /* in a duration, where the format has point_is_seconds */
    uint64_t totals_line;   /* of the last request, if its row was like totals */
    struct buffer label;    /* of the last request */
    uint64_t label_line;

    /* For a format in local time: */
    micros last_end;
    micros first_skew; /* how far the wrapper's clock is ahead */
    bool has_skew;
    micros shift;
    uint64_t put_back_line;

    struct keepalive keepalive;
    struct regex likeness; /* of request_likeness */

    struct trace trace; /* in the file's order, until reading_sort */
    size_t capacity;
    struct hashed_key hashed;
    struct buffer spare_key, spare_part;
    bool any_logged_duration;

    /* Of the requests between since= and until=: */
    uint64_t without_object;
    uint64_t unserved;
    uint64_t failed; /* at a server */
    uint64_t waited;

    micros span; /* from the first start to the last */
    micros latest_end;
    micros longest;
    micros widest_gap; /* between one start and the next */
    micros whole_span; /* of all the log */

    struct name_set shared; /* the first `shared_count` are the keys of that option */
    struct text *shared_servers;
    uint32_t shared_count;
    struct name_set backends;
    uint64_t *backend_counts;
    size_t backend_capacity;
    uint32_t first_backend; /* from 1, of a request that a server served */
    bool any_status;
    bool any_without_status;

    struct skipped skipped[SKIP_REASON_COUNT];

    /* Why the line that came nearest to being recognised was not. */
    struct error near_miss;
    uint64_t near_miss_line;
    size_t near_miss_score;

    /* For the account. The first two start as the format's record has them. */
    const char *time_source;
    const char *duration_source;
    struct buffer *warnings;
};

#define NO_DURATION INT64_C(-1)

struct row {
    struct text cells[ROLE_COUNT]; /* trimmed; empty where there is none */
    bool like_totals;              /* it is left out if no request follows it */
    struct text stray;             /* its line, if that is no row at all unless it can be read */
};

/* Its times are within AMOUNT_MAX of 0. */
struct logged_request {
    micros time;
    micros duration; /* or NO_DURATION */
    micros queued;
    micros idle;
    micros tail; /* what followed the first byte of its answer; 0 if that is not known */
    bool time_is_end;
};

/* More than a trifle: a twentieth of the whole, or one tick. */
static inline bool is_long_wait(micros queued, micros duration)
{
    enum { TRIFLE = 20 };
    return queued > MILLISECOND && queued > duration / TRIFLE;
}

/* Checks the options. The reading is zeroed but for `options`, `error`, `lines` and `warnings`, and
 * is to be freed whether or not that succeeds. */
bool reading_start(struct reading *reading);
void reading_free(struct reading *reading);

/* Counts the present line as skipped, and is true. `value` is what was wrong, and may be empty. */
bool reading_skip(struct reading *reading, enum skip_reason reason, struct text value);

/* Counts a line that no reader can use: as a lost request if it looks like one, else as a notice.
 */
bool reading_pass_over(struct reading *reading, struct text line);

/* What the format's rules make of a row. */
enum skip_reason reading_judge(const struct log_format *format, const struct row *row);

/* Counts the backend, and skips the line unless it is `wanted` by the format and the options. */
bool reading_filter(struct reading *reading, const struct row *row, enum skip_reason verdict,
                    bool *wanted);

/* Adds the request. One without a duration gets it from assume=, or is skipped. */
bool reading_add(struct reading *reading, const struct row *row, enum skip_reason verdict,
                 const struct logged_request *logged);

bool reading_number_server(struct reading *reading, struct text name, uint32_t *number);

/* A request's `lead`, once `idle` has come off its duration. For FIT, the queue comes off too. */
uint32_t reading_lead(const struct reading *reading, const struct logged_request *logged,
                      micros idle);

/* Adds a line to the warnings. */
void reading_warn(struct reading *reading, const char *format, ...) PRINTF_LIKE(2);

/* Keeps the error as that for a file in which nothing is recognised, if its score is the best. */
void reading_near_miss(struct reading *reading, size_t score);

void rows_start(struct reading *reading, const struct columns *columns, const char *syntax,
                enum number_habit habit);

/* Reads the row at `reading->line`. */
bool rows_add(struct reading *reading, const struct row *row);

/* Reads what is still held back. */
bool rows_finish(struct reading *reading);

/* After rows_finish: keeps the requests between since= and until= that are wanted, and counts. */
bool rows_select(struct reading *reading);

/* The unit of the durations that state none. */
time_unit rows_duration_unit(const struct reading *reading);

time_unit rows_first_byte_unit(const struct reading *reading);

/* Then sorts at least one request stably by start, makes the first start 0, and measures them. */
bool reading_sort(struct reading *reading, struct progress *progress);

/* For the account of a finished reading: what the log was taken for, which fields were read and
 * how, and what was only guessed. */
void describe_format(struct buffer *out, const struct reading *reading);
void describe_fields(struct buffer *out, const struct reading *reading);
void warn_of_guesses(struct reading *reading);

/* Appends the whole account. False if memory ran out, here or earlier. */
bool account_write(struct buffer *notes, struct reading *reading, const char *name);

/* Fills in the error for a reading that has found no request. */
void account_explain_nothing(struct reading *reading);

#endif

/* Turns the rows of a table into requests, whatever format the table is in. A row that cannot be
 * read yet, such as one with 01/02/2024 or 1,234, is held back until a later one settles it. */
#ifndef LBSH_INPUT_TRACE_ROWS_H
#define LBSH_INPUT_TRACE_ROWS_H

#include "input/trace/reading.h"
#include "input/trace/times.h"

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

/* Begins zeroed, but for `reading` and `times`. */
struct rows {
    struct reading *reading;
    const char *syntax;  /* "CSV" */
    const char *sources; /* as in the format's record */
    const char *durations;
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
    bool any_queue_time;
    bool any_bare_duration; /* in no unit of its own */
    bool any_fraction;      /* of a second, in a duration */
    uint64_t totals_line;   /* of the last request, if its row was like totals */
    struct buffer label;    /* of the last request */
    uint64_t label_line;

    /* For a format in local time: */
    micros last_end;
    micros first_skew; /* how far the wrapper's clock is ahead */
    bool has_skew;
    micros shift;
    uint64_t put_back_line;
};

void rows_start(struct rows *rows, const struct columns *columns, const char *syntax,
                enum number_habit habit);
void rows_free(struct rows *rows);

/* Reads the row at `reading->line`. */
bool rows_add(struct rows *rows, const struct row *row, struct error *error);

/* Reads what is still held back. */
bool rows_finish(struct rows *rows, struct error *error);

/* After rows_finish: keeps the requests between since= and until= that are wanted, and counts. */
bool rows_select(struct rows *rows, struct error *error);

/* The unit of the durations that state none. */
time_unit rows_duration_unit(const struct rows *rows);

/* After that: writes the reading's `format_name`, `sources` and warnings. */
void rows_describe(const struct rows *rows);

#endif

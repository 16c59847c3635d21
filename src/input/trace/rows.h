/* Turns the rows of a table into requests, whatever format the table is in. A row that cannot be
 * read yet, such as one with 01/02/2024 or 1,234, is held back until a later one settles it. */
#ifndef LBSH_INPUT_TRACE_ROWS_H
#define LBSH_INPUT_TRACE_ROWS_H

#include "input/trace/columns.h"
#include "input/trace/reading.h"

/* How the format writes numbers. */
enum number_habit {
    NUMBERS_POINT,        /* always with a decimal point */
    NUMBERS_LIKELY_POINT, /* as the spreadsheet's language has it */
    NUMBERS_LIKELY_COMMA,
};

struct row {
    struct text cells[ROLE_COUNT]; /* trimmed; empty where there is none */
    bool like_totals;              /* it is left out if no request follows it */
};

/* A cell that could be read in two ways. */
struct doubt {
    uint64_t line; /* 0 if there was none */
    struct shown value;
};

struct rows {
    struct reading *reading;
    struct columns columns;
    enum number_habit habit;
    struct times times;
    enum decimal_mark marks[ROLE_DURATION + 1];
    struct doubt mark_doubts[ROLE_DURATION + 1];
    bool any_hundreds[ROLE_DURATION + 1]; /* three digits and no mark, as in 772 */
    struct doubt order_doubt;
    bool order_open; /* nothing settled it, and it makes no difference */
    struct buffer held;
    bool any_row;
    bool any_bare_duration; /* in no unit of its own */
    bool any_fraction;      /* of a second, in a duration */
    uint64_t totals_line;   /* of the last request, if its row was like totals */
};

void rows_start(struct rows *rows, struct reading *reading, const struct columns *columns,
                enum number_habit habit);

/* Also for zeroed rows that were never started. */
void rows_free(struct rows *rows);

/* Reads the row at `reading->line`. */
bool rows_add(struct rows *rows, const struct row *row, struct error *error);

/* Reads what is still held back. */
bool rows_finish(struct rows *rows, struct error *error);

/* The unit of the durations that state none. */
time_unit rows_duration_unit(const struct rows *rows);

/* After rows_finish: adds to the reading's `format_name`, and writes its `sources` and warnings. */
void rows_describe(const struct rows *rows);

#endif

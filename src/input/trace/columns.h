/* Which of a table's columns to read, from their names and the options. */
#ifndef LBSH_INPUT_TRACE_COLUMNS_H
#define LBSH_INPUT_TRACE_COLUMNS_H

#include "base/escape.h"
#include "input/trace/amount.h"
#include "input/trace/trace.h"

enum role {
    ROLE_START,
    ROLE_END,
    ROLE_DURATION,
    ROLE_START_DAY, /* the date for a start that is only a time of day */
    ROLE_END_DAY,
    ROLE_OBJECT,
    ROLE_BACKEND,
    ROLE_STATUS,
    ROLE_COUNT,
};

#define NO_COLUMN SIZE_MAX

enum { MOST_COLUMNS = 1000 }; /* any further ones cannot be chosen */

struct column {
    size_t index; /* or NO_COLUMN */
    struct shown name;
    time_unit unit; /* that the name or the program that wrote it gives, or 0 */
};

/* A start or an end is chosen, and at most two of the start, the end and the duration. */
struct columns {
    struct column of[ROLE_COUNT];
    const char *writer; /* the program that the names give away, or NULL */
    bool by_number;     /* the times' column was given by its place, so there may be no header */
    bool by_nginx;
    bool by_jmeter;
    bool maybe_jmeter;   /* it is, if the times turn out to be epoch milliseconds */
    bool maybe_end;      /* the start's name does not say that it is one */
    bool maybe_nginx;    /* and the duration's is nginx's */
    bool often_ms;       /* the duration's name is not one that suggests seconds */
    bool object_is_path; /* its cells are URLs or request lines */
};

enum choice {
    CHOICE_MADE,
    CHOICE_LACKING, /* these names will not do, though another line's may */
    CHOICE_FAILED,
};

/* Unless the choice is made, the error says why. `likeness` is how many of the names mean
 * something or were asked for. */
enum choice columns_choose(struct columns *columns, const struct text *names, size_t count,
                           const struct trace_options *options, size_t *likeness,
                           struct error *error);

static inline bool columns_have(const struct columns *columns, enum role role)
{
    return columns->of[role].index != NO_COLUMN;
}

#endif

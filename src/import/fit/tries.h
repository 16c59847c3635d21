/* A log as its servers saw it: every try that was sent to one, whatever became of it. */
#ifndef LBSH_IMPORT_FIT_TRIES_H
#define LBSH_IMPORT_FIT_TRIES_H

#include "base/effort.h"
#include "base/timers.h"
#include "import/log/trace.h"

/* By how much a log's times, which are rounded one by one, may be out of order. */
#define LOG_GRAIN (5 * MILLISECOND)

typedef uint32_t kind_id; /* of a request, by its path; 0 is for all that are rare */

struct logged_try {
    micros sent, end;
    micros begun; /* these three as tries_measure has left them */
    micros work;
    float level; /* the estimates' own: the logarithm of the work */
    uint32_t request;
    kind_id kind;
    uint16_t status;
    uint8_t ending;       /* enum try_ending */
    bool is_last : 1;     /* of its request */
    bool is_doubtful : 1; /* it may have waited for work that the log does not show */
    bool is_in_spell : 1;
    bool was_clean : 1; /* the estimates' own, these two */
    bool met_many : 1;
};

/* One server's, in order of sending. */
struct try_list {
    struct logged_try *of;
    size_t count;
};

#define EACH_TRY(each, list)                                                                       \
    for (struct logged_try * (each) = (list).of; (each) < (list).of + (list).count; (each)++)

struct tries {
    struct logged_try *all;
    size_t count;
    struct try_list *by_server;
    struct try_list unplaced; /* the log does not name their server */
    kind_id kind_count;
    uint32_t *answers;    /* places in `all`, kind by kind */
    size_t *first_answer; /* by kind, and one more */
    micros end;           /* of the last */
    struct timers ends;   /* room to work in, for the longest list */
};

/* The trace must have an answered try. The kinds in its evidence become kind_ids. */
bool tries_list(struct tries *tries, struct trace *trace, struct effort *effort);
void tries_free(struct tries *tries);

/* Of the answers, those of one kind; or all, if it has none. */
struct answer_range {
    size_t first, count;
};

struct answer_range tries_answers_of(const struct tries *tries, kind_id kind);

/* Nobody waited for its end, so its work went on for a time that is not known. */
static inline bool try_was_abandoned(const struct logged_try *try)
{
    return try->ending == ENDING_TIMEOUT || try->ending == ENDING_CLIENT_LEFT;
}

/* It was worked on from `begun` to `end`, and no fault or unseen work was in its way. */
static inline bool try_is_clean(const struct logged_try *try)
{
    return try->ending == ENDING_ANSWER && !try->is_doubtful && !try->is_in_spell;
}

/* Keeps the `workers` latest of the ends that it is given: the first of those frees a worker. */
static inline void keep_latest(struct timers *ends, uint32_t workers, micros end)
{
    if (ends->count < workers)
        timers_set(ends, ends->count, end);
    else if (end > timers_next(ends))
        timers_postpone_first(ends, end);
}

/* Finds when each try began and how long it was worked on, if its server has so many workers, first
 * come first served; or so many cores that it `shares` among all. */
bool tries_measure(struct tries *tries, struct try_list list, uint32_t workers, bool shares,
                   struct effort *effort);

#endif

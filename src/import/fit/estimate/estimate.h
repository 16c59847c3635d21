/* The steps of fit_estimate, and what they have in common. FITTING A LOG in lbsh(7) has the method.
 * A step that fails has filled in the effort's error. */
#ifndef LBSH_IMPORT_FIT_ESTIMATE_ESTIMATE_H
#define LBSH_IMPORT_FIT_ESTIMATE_ESTIMATE_H

#include <math.h>

#include "import/fit/fit.h"

/* What is usual for one kind of request. */
struct kind_estimate {
    double level; /* the median of the logarithms of its work */
    double mean_work;
};

struct estimate {
    struct fit *fit;
    const struct trace *trace;
    const struct settings *settings;
    struct effort *effort;
    uint32_t given_workers; /* or 0 */

    /* The logarithm of the odds that evidence must have before it is taken for more than chance. */
    double surprise;

    struct kind_estimate *kinds; /* by kind_id */
    double spread;               /* the standard deviation of the residuals */

    uint32_t *own_workers; /* by server: the least that its own tries show */

    struct health_notice *notices; /* by server and time, since the first request */
    size_t notice_count;
    struct silence *silences; /* by server and time */
    size_t silence_count, silence_capacity;
    float *values; /* room for one server's series, and for the places of its tries */
    uint32_t *places;
};

/* How much more work a try was than is usual for its kind, as a logarithm. */
static inline double residual_of(const struct estimate *estimate, const struct logged_try *try)
{
    return try->level - estimate->kinds[try->kind].level;
}

/* The work may drift with the time of day, so tries are compared within stretches of some ten
 * minutes. This is the one that begins at `first`. */
static inline struct try_list stretch_from(struct try_list list, size_t first)
{
    const double least = 128;
    const double span =
        (double)GREATER(list.of[list.count - 1].sent - list.of[0].sent, 10 * MINUTE);
    const double length = fmax((double)list.count * (10 * MINUTE / span), least);
    return (struct try_list){list.of + first, LESSER(list.count - first, (size_t)length)};
}

/* levels.c */

/* Half a tick keeps a logged time of 0 within reach of the others. */
static inline float level_of(micros work)
{
    return logf((float)work + (float)MILLISECOND / 2);
}

/* Measures all tries as the fit stands, and learns from the clean ones what is usual. */
bool levels_learn(struct estimate *estimate);

/* Its kind's median work, in microseconds. */
double typical_work(const struct estimate *estimate, const struct logged_try *try);

/* workers.c */

/* Each server's least workers, by how many earlier tries one has left behind. */
bool workers_from_overtaking(struct estimate *estimate);

/* Raises them where that makes the work far steadier. */
bool workers_from_steadiness(struct estimate *estimate);

/* A server that was never busy shows too few, and would seem to differ from the others. So each
 * gets the most that any has shown, unless its own tries rule that out. If that changes any, the
 * levels are learnt again. */
bool workers_pool(struct estimate *estimate);

/* Says of each server whether its work grows with the load even so. */
bool workers_find_slowing(struct estimate *estimate);

/* Lets like servers share what is known, and finds the most workers that each may have. */
bool workers_settle(struct estimate *estimate);

/* speeds.c */

bool speeds_find(struct estimate *estimate);

/* silences.c */

/* A gap between two of a server's answers, with the evidence of trouble in it. */
struct silence {
    uint32_t server;
    micros from, until;
    const struct logged_try *next; /* the answer that ends it; NULL at the log's end */
    bool is_long;                  /* for the traffic that the pool had meanwhile */
    uint32_t refusals;             /* and cuts */
    micros first_refusal, last_refusal;
    uint32_t timeouts, unreached;
    micros last_timeout;
    uint32_t held;        /* they were answered, but only after a long stay within it */
    micros first_stuck;   /* the earliest sending of one that was held or timed out */
    bool follows_backlog; /* the answers before it had come close to the time-out */
};

bool silences_find(struct estimate *estimate);

/* Whether a server would have had many tries between these times, at its usual share. */
bool silences_is_long(const struct estimate *estimate, uint32_t server, micros from, micros until);

/* The server's first notice from `time` on, or NULL. */
const struct health_notice *notice_from(const struct estimate *estimate, uint32_t server,
                                        micros time);

/* slow_spells.c, error_spells.c and hard_spells.c add spells, and leave them in order. */

bool slow_spells_find(struct estimate *estimate);
bool hard_spells_find(struct estimate *estimate);
bool error_spells_find(struct estimate *estimate);

/* spell_ends.c */

/* The place of the first try that was sent from `time` on. */
size_t first_sent_from(struct try_list list, micros time);

/* Sets the ends of a spell that left a pile of abandoned work, which lasted through a silence. */
void spell_end_after_pile(const struct estimate *estimate, struct spell *spell,
                          const struct silence *silence);

/* Narrows the spells' ends by the health checks, and says how those fared. */
void spell_ends_by_checks(struct estimate *estimate);

#endif

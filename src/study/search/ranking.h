/* Which servers SIZE takes of a mixed pool: the fastest, and then more like the last. Among equally
 * fast ones, those with more workers, capacity and weight come first. Backups, and servers that
 * start out of service, are not counted on. */
#ifndef LBSH_STUDY_SEARCH_RANKING_H
#define LBSH_STUDY_SEARCH_RANKING_H

#include "scenario/replay.h"

enum { RANKING_MOST_LOSSES = 21 };

/* A zeroed ranking is empty. */
struct ranking {
    struct simulation opened; /* the pool as the first request finds it */
    struct lineup all;
    server_id *order;
    uint32_t counted;  /* the first so many in that order */
    server_id *losses; /* those again, in each order in which they might be the worst to lose */
    size_t loss_count;
};

/* Free it in any case. */
bool ranking_make(struct ranking *ranking, const struct replay *scenario, bool with_losses,
                  struct error *error);
void ranking_free(struct ranking *ranking);

/* The pool of `working` + `spare` servers, without the `spare` that come first in the order of
 * losses numbered `loss`. Free it in any case. */
bool ranking_lineup(const struct ranking *ranking, struct text entries, uint32_t working,
                    uint32_t spare, size_t loss, struct lineup *lineup, struct error *error);

/* Appends a sentence that says which servers a pool of this size has. */
void ranking_describe(const struct ranking *ranking, uint32_t servers, struct buffer *out);

#endif

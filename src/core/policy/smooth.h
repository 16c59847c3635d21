/* nginx's smooth weighted step. Each candidate's credit grows by its weight; the highest credit
 * wins, the lowest number on a tie, and pays the candidates' total weight. The credits are the
 * policy state's marks. It scans the servers with room, as nginx does. */
#ifndef LBSH_CORE_POLICY_SMOOTH_H
#define LBSH_CORE_POLICY_SMOOTH_H

#include "core/policy/policy.h"

/* The figures of a reason that the step fills in; a policy's own come after. */
enum { SMOOTH_PAID, SMOOTH_FIGURES };

/* Compares load / weight exactly. */
static inline int smooth_compare_loads(const struct server *a, const struct server *b)
{
    const uint64_t left = (uint64_t)a->seen * b->weight;
    const uint64_t right = (uint64_t)b->seen * a->weight;
    return (left > right) - (left < right);
}

/* The candidates are the servers with room; with `like`, only those of its load / weight. */
server_id smooth_step(const struct choice *choice, const struct server *like,
                      struct reason *reason);

/* A server's credit when the winner was picked: weights added, and the winner yet to pay. */
bool smooth_credit(const struct verdict *verdict, server_id server, int64_t *credit);

void smooth_describe(const struct verdict *verdict, struct buffer *out);

#endif

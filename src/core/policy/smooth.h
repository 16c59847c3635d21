/* nginx's smooth weighted step. Each candidate's credit grows by its weight; the highest credit
 * wins, the lowest number on a tie, and pays the candidates' total weight. The credits are the
 * policy's memory. This scans the servers with room, as nginx does; smooth_groups.h need not. */
#ifndef LBSH_CORE_POLICY_SMOOTH_H
#define LBSH_CORE_POLICY_SMOOTH_H

#include "core/policy/choice.h"

/* A server's part of the memory. */
struct smooth_account {
    int64_t credit;          /* less its group's raise */
    int64_t raise;           /* of the group that has this server's number */
    uint32_t group_plus_one; /* 0 in none */
};

static inline int64_t smooth_credit(const struct smooth_account *accounts, server_id server)
{
    const uint32_t group_plus_one = accounts[server].group_plus_one;
    return accounts[server].credit + (group_plus_one > 0 ? accounts[group_plus_one - 1].raise : 0);
}

/* The figures of a reason that the step fills in; a policy's own come after. */
enum { SMOOTH_PAID, SMOOTH_FIGURES };

/* Compares load / weight exactly. */
static inline int smooth_compare_loads(const struct belief *a, const struct belief *b)
{
    const uint64_t left = (uint64_t)a->load * b->weight;
    const uint64_t right = (uint64_t)b->load * a->weight;
    return (left > right) - (left < right);
}

/* The candidates are the servers with room; with `like`, only those of its load / weight. */
server_id smooth_step(const struct choice *choice, const struct belief *like,
                      struct reason *reason);

/* A server's credit when the winner was picked: weights added, and the winner yet to pay. */
bool smooth_figure(const struct choice *choice, const struct decision *decision, server_id server,
                   int64_t *credit);

void smooth_describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out);

#endif

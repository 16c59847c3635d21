/* nginx's least_conn: the least load / weight, and a smooth step among those that share it. A
 * lone candidate wins without one. */
#include "core/policy/smooth.h"

#include <inttypes.h>

enum { CANDIDATES = SMOOTH_FIGURES };

static server_id pick(const struct choice *choice, struct reason *reason)
{
    const struct pool *pool = choice->pool;
    const struct server *least = &pool->servers[pool_next_open(pool, 0)];
    int64_t candidates = 0;
    for (const struct server *server = least; server < pool->servers + pool->count; server++) {
        const int order = server_has_room(server) ? smooth_compare_loads(server, least) : 1;
        if (order < 0) {
            least = server;
            candidates = 0;
        }
        candidates += order <= 0;
    }
    reason->figures[CANDIDATES] = candidates;
    reason->figures[SMOOTH_PAID] = 0;
    return candidates == 1 ? (server_id)(least - pool->servers)
                           : smooth_step(choice, least, reason);
}

static void describe(const struct verdict *verdict, struct buffer *out)
{
    const struct server *chosen = &verdict->pool->servers[verdict->decision->server];
    const int64_t candidates = verdict->decision->reason.figures[CANDIDATES];
    buffer_format(out, "the least load for its weight, %" PRIu32 "/%u", chosen->seen,
                  (unsigned)chosen->weight);
    if (candidates > 1) {
        buffer_format(out, ", on which %" PRId64 " tie; ", candidates);
        smooth_describe(verdict, out);
    }
}

const struct policy nginx_least_conn_policy = {
    .name = "nginx-least-conn",
    .summary = "nginx's least_conn: least load / weight; ties take turns",
    .good_for = "uneven requests on servers of different sizes",
    .fails = "an empty server gets everything until it catches up",
    .weighted = true,
    .uses_marks = true,
    .pick = pick,
    .describe = describe,
    .figure_name = "credit",
    .figure = smooth_credit,
};

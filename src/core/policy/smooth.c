#include "core/policy/smooth.h"

#include <inttypes.h>

server_id smooth_step(const struct choice *choice, const struct server *like, struct reason *reason)
{
    const struct pool *pool = choice->pool;
    int64_t *credits = choice->state->marks;
    int64_t total = 0;
    server_id best = NO_SERVER;
    for (server_id server = 0; server < pool->count; server++) {
        const struct server *record = &pool->servers[server];
        if (!server_has_room(record) || (like && smooth_compare_loads(record, like) != 0))
            continue;
        credits[server] += record->weight;
        total += record->weight;
        if (best == NO_SERVER || credits[server] > credits[best])
            best = server;
    }
    credits[best] -= total;
    reason->figures[SMOOTH_PAID] = total;
    return best;
}

bool smooth_credit(const struct verdict *verdict, server_id server, int64_t *credit)
{
    const struct decision *decision = verdict->decision;
    *credit = verdict->state->marks[server] +
              (server == decision->server ? decision->reason.figures[SMOOTH_PAID] : 0);
    return true;
}

void smooth_describe(const struct verdict *verdict, struct buffer *out)
{
    int64_t credit = 0;
    smooth_credit(verdict, verdict->decision->server, &credit);
    buffer_format(out,
                  "with each one's weight added, its credit of %" PRId64
                  " is the first of the highest; it pays %" PRId64,
                  credit, verdict->decision->reason.figures[SMOOTH_PAID]);
}

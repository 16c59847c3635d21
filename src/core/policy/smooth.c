#include "core/policy/smooth.h"

#include <inttypes.h>

server_id smooth_step(const struct choice *choice, const struct belief *like, struct reason *reason)
{
    const struct view *view = choice->view;
    smooth_credit *credits = choice->state->memory;
    int64_t total = 0;
    server_id best = NO_SERVER;
    for (server_id server = 0; server < view->count; server++) {
        const struct belief *belief = &view->of[server];
        if (!belief_has_room(belief) || (like && smooth_compare_loads(belief, like) != 0))
            continue;
        credits[server] += belief->weight;
        total += belief->weight;
        if (best == NO_SERVER || credits[server] > credits[best])
            best = server;
    }
    credits[best] -= total;
    choice->effort->steps += view->count / SERVERS_SCANNED_IN_A_STEP;
    reason->figures[SMOOTH_PAID] = total;
    return best;
}

bool smooth_figure(const struct choice *choice, const struct decision *decision, server_id server,
                   int64_t *credit)
{
    const smooth_credit *credits = choice->state->memory;
    *credit = (credits[server] +
               (server == decision->server ? decision->reason.figures[SMOOTH_PAID] : 0)) /
              WHOLE_WEIGHT;
    return true;
}

void smooth_describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    int64_t credit = 0;
    smooth_figure(choice, decision, decision->server, &credit);
    buffer_format(out,
                  "with each one's weight added, its credit of %" PRId64
                  " is the first of the highest; it pays %" PRId64,
                  credit, decision->reason.figures[SMOOTH_PAID] / WHOLE_WEIGHT);
}

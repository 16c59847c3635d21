#include "core/policy/smooth.h"

#include <inttypes.h>

server_id smooth_step(const struct choice *choice, const struct belief *like, struct reason *reason)
{
    const struct view *view = choice->view;
    struct smooth_account *accounts = choice->state->memory;
    int64_t total = 0;
    int64_t highest = INT64_MIN;
    server_id best = NO_SERVER;
    for (server_id server = 0; server < view->count; server++) {
        const struct belief *belief = &view->of[server];
        if (!belief_has_room(belief) || (like && smooth_compare_loads(belief, like) != 0))
            continue;
        accounts[server].credit += belief->weight;
        total += belief->weight;
        if (smooth_credit(accounts, server) > highest) {
            highest = smooth_credit(accounts, server);
            best = server;
        }
    }
    accounts[best].credit -= total;
    choice->effort->steps += view->count / SERVERS_SCANNED_IN_A_STEP;
    reason->figures[SMOOTH_PAID] = total;
    return best;
}

bool smooth_figure(const struct choice *choice, const struct decision *decision, server_id server,
                   int64_t *credit)
{
    *credit = (smooth_credit(choice->state->memory, server) +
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

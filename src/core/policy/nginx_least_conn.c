/* nginx's least_conn: the least load / weight, and a smooth step among those that share it. A
 * lone candidate wins without one. */
#include "core/policy/smooth_groups.h"

#include <inttypes.h>

enum { CANDIDATES = SMOOTH_FIGURES };

static server_id scan(const struct choice *choice, struct reason *reason)
{
    const struct view *view = choice->view;
    const struct belief *least = &view->of[view_next_open(view, 0)];
    int64_t candidates = 0;
    for (const struct belief *server = least; server < view->of + view->count; server++) {
        const int order = belief_has_room(server) ? smooth_compare_loads(server, least) : 1;
        if (order < 0) {
            least = server;
            candidates = 0;
        }
        candidates += order <= 0;
    }
    choice->effort->steps += view->count / SERVERS_SCANNED_IN_A_STEP;
    reason->figures[CANDIDATES] = candidates;
    return candidates == 1 ? (server_id)(least - view->of) : smooth_step(choice, least, reason);
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    const uint32_t candidates = smooth_groups_candidates(choice);
    reason->figures[CANDIDATES] = candidates;
    reason->figures[SMOOTH_PAID] = 0;
    if (candidates == 0) /* the weights differ */
        return scan(choice, reason);
    return candidates == 1 ? levels_least(&choice->state->levels)
                           : smooth_groups_step(choice, reason);
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const struct belief *chosen = &choice->view->of[decision->server];
    const int64_t candidates = decision->reason.figures[CANDIDATES];
    buffer_format(out, "the least load for its weight, %" PRIu32 "/%s", chosen->load,
                  real_text((double)chosen->weight / WHOLE_WEIGHT).text);
    if (candidates > 1) {
        buffer_format(out, ", on which %" PRId64 " tie; ", candidates);
        smooth_describe(choice, decision, out);
    }
}

const struct policy nginx_least_conn_policy = {
    .name = "nginx-least-conn",
    .summary = "nginx's least_conn: least load / weight; ties take turns",
    .details = "The turns go by credit, as under nginx-round-robin.",
    .good_for = "uneven requests on servers of different sizes",
    .fails = "an empty server gets everything until it catches up, and stale loads make a herd",
    .weighted = true,
    .spread = SPREAD_BY_LOAD,
    .reads_loads = true,
    .scans = true,
    .bytes_per_server = sizeof(struct smooth_account),
    .pick = pick,
    .describe = describe,
    .figure_name = "credit",
    .figure = smooth_figure,
    .rebuild = smooth_groups_rebuild,
    .reserve = smooth_groups_reserve,
    .server_changed = smooth_groups_follow,
};

/* Two choices: draw `choices` servers with room, with replacement unless choices-distinct is on,
 * and take the least loaded. The first drawn wins a tie. */
#include "core/policy/choice.h"

enum { TIED };

HOT_PATH static server_id pick(const struct choice *choice, const struct identity *who,
                               struct reason *reason)
{
    (void)who;
    const struct belief *servers = choice->view->of;
    const bool distinct = choice->settings->choices_distinct;
    const uint32_t draws = distinct ? LESSER(choice->settings->choices, choice->view->open.count)
                                    : choice->settings->choices;
    uint32_t ranks[MAX_CHOICES];
    server_id best = distinct ? choice_draw_another(choice, ranks, 0)
                              : view_draw_open(choice->view, &choice->state->random);
    bool tied = false;
    reason_note(reason, best);
    for (uint32_t draw = 1; draw < draws; draw++) {
        const server_id other = distinct ? choice_draw_another(choice, ranks, draw)
                                         : view_draw_open(choice->view, &choice->state->random);
        const bool better = servers[other].load < servers[best].load;
        reason_note(reason, other);
        tied = !better && (tied || (other != best && servers[other].load == servers[best].load));
        best = better ? other : best;
    }
    reason->figures[TIED] = tied;
    return best;
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const struct reason *reason = &decision->reason;
    choice_describe_draws(choice, decision, out);
    buffer_add_string(out, reason->figures[TIED] ? "; the first drawn wins a tie"
                                                 : "; the least loaded wins");
}

const struct policy two_choices_policy = {
    .name = "two-choices",
    .summary = "the less loaded of two servers drawn at random",
    .details = "choices= sets how many are drawn. They are drawn with replacement, unless "
               "choices-distinct is on. The first drawn wins a tie.",
    .good_for = "many balancers, or stale loads: nearly least-conn's balance, without its herd",
    .fails = "with fresh loads it is a little behind least-conn, and slow to fill an empty server",
    .spread = SPREAD_BY_DRAWS,
    .reads_loads = true,
    .reads.has[SETTING_SEED] = true,
    .reads.has[SETTING_CHOICES] = true,
    .reads.has[SETTING_CHOICES_DISTINCT] = true,
    .pick = pick,
    .describe = describe,
};

/* Random: uniform among the servers with room. */
#include "core/policy/choice.h"

#include <inttypes.h>

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    (void)reason;
    return view_draw_open(choice->view, &choice->state->random);
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    (void)decision;
    buffer_format(out, "drawn at random from the %" PRIu32 " with room", choice->view->open.count);
}

const struct policy random_policy = {
    .name = "random",
    .summary = "any server with room, each as likely",
    .good_for = "many balancers that share nothing, at low load",
    .fails = "chance alone piles up queues while other servers idle",
    .spread = SPREAD_AT_RANDOM,
    .reads.has[SETTING_SEED] = true,
    .pick = pick,
    .describe = describe,
};

/* Random: uniform among the servers with room. */
#include "core/policy/policy.h"

#include <inttypes.h>

static server_id pick(const struct choice *choice, struct reason *reason)
{
    (void)reason;
    return pool_draw_open(choice->pool, &choice->state->random);
}

static void describe(const struct verdict *verdict, struct buffer *out)
{
    buffer_format(out, "drawn at random from the %" PRIu32 " with room", verdict->pool->open.count);
}

const struct policy random_policy = {
    .name = "random",
    .summary = "any server with room, each as likely",
    .good_for = "many balancers that share nothing, at low load",
    .fails = "chance alone piles up queues while other servers idle",
    .pick = pick,
    .describe = describe,
};

/* First: the lowest-numbered server with room. */
#include "core/policy/policy.h"

static server_id pick(const struct choice *choice, struct reason *reason)
{
    (void)reason;
    return pool_next_open(choice->pool, 0);
}

static void describe(const struct verdict *verdict, struct buffer *out)
{
    (void)verdict;
    buffer_add_string(out, "the lowest number with room");
}

const struct policy first_policy = {
    .name = "first",
    .summary = "the lowest number with room",
    .good_for = "packing work onto few servers, so that the rest can be switched off",
    .fails = "without capacities the first server gets everything",
    .pick = pick,
    .describe = describe,
};

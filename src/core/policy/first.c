/* First: the lowest-numbered server with room. */
#include "core/policy/choice.h"

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    (void)reason;
    return view_next_open(choice->view, 0);
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    (void)choice;
    (void)decision;
    buffer_add_string(out, "the lowest number with room");
}

const struct policy first_policy = {
    .name = "first",
    .summary = "the lowest number with room",
    .good_for = "packing work onto few servers, so that the rest can be switched off",
    .fails = "without capacities the first server gets everything",
    .spread = SPREAD_NONE,
    .pick = pick,
    .describe = describe,
};

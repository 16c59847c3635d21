/* Round robin: the next server with room after the one chosen last. */
#include "core/policy/choice.h"

#include <inttypes.h>

struct turn {
    server_id after_last; /* 0 before the first */
};

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    struct turn *turn = choice->state->memory;
    if (turn->after_last > 0)
        reason_note(reason, turn->after_last - 1);
    const server_id next = view_next_open(choice->view, turn->after_last);
    turn->after_last = (next != NO_SERVER ? next : view_next_open(choice->view, 0)) + 1;
    return turn->after_last - 1;
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const struct reason *reason = &decision->reason;
    if (reason->noted_count == 0)
        buffer_add_string(out, "the first turn goes to the lowest number with room");
    else
        buffer_format(out, "the next with room after %" PRIu32 ", which had the last turn",
                      choice_number(choice, reason->noted[0]));
}

const struct policy round_robin_policy = {
    .name = "round-robin",
    .summary = "the next server with room after the last one chosen",
    .good_for = "short, similar requests on similar servers; it needs no loads",
    .fails = "a slow or clogged server still gets its full share",
    .spread = SPREAD_IN_TURN,
    .own_bytes = sizeof(struct turn),
    .pick = pick,
    .describe = describe,
};

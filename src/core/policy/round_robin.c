/* Round robin: the next server with room after the one chosen last. */
#include "core/policy/policy.h"

#include <inttypes.h>

static server_id pick(const struct choice *choice, struct reason *reason)
{
    const server_id last = choice->state->last;
    server_id next = NO_SERVER;
    if (last != NO_SERVER) {
        reason_note(reason, last);
        next = pool_next_open(choice->pool, last + 1);
    }
    choice->state->last = next != NO_SERVER ? next : pool_next_open(choice->pool, 0);
    return choice->state->last;
}

static void describe(const struct verdict *verdict, struct buffer *out)
{
    const struct reason *reason = &verdict->decision->reason;
    if (reason->noted_count == 0)
        buffer_add_string(out, "the first turn goes to the lowest number with room");
    else
        buffer_format(out, "the next with room after %" PRIu32 ", which had the last turn",
                      verdict_number(verdict, reason->noted[0]));
}

const struct policy round_robin_policy = {
    .name = "round-robin",
    .summary = "the next server with room after the last one chosen",
    .good_for = "short, like requests on like servers; it needs no loads",
    .fails = "a slow or clogged server still gets its full share",
    .pick = pick,
    .describe = describe,
};

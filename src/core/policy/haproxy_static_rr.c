/* HAProxy's static-rr: a cursor goes round its table of servers. The cursor stays when the table is
 * built again. */
#include "core/policy/haproxy_table.h"

#include <inttypes.h>

enum { ENTRY, PASSED };

struct table_cursor {
    uint32_t next;
};

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)who;
    struct table_cursor *cursor = choice->state->memory;
    const server_id *table = choice->state->index;
    const size_t entries = haproxy_table_entries(choice);
    uint32_t entry = cursor->next < entries ? cursor->next : 0;
    for (reason->figures[PASSED] = 0; !belief_has_room(&choice->view->of[table[entry]]);
         reason->figures[PASSED]++) {
        reason_note(reason, table[entry]);
        entry = entry + 1 < entries ? entry + 1 : 0;
    }
    choice->effort->steps += (uint64_t)reason->figures[PASSED] / SERVERS_SCANNED_IN_A_STEP;
    reason->figures[ENTRY] = cursor->next = entry + 1;
    return table[entry];
}

static void pick_in_vain(const struct choice *choice)
{
    struct table_cursor *cursor = choice->state->memory;
    if (cursor->next >= haproxy_table_entries(choice))
        cursor->next = 0;
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const int64_t *figures = decision->reason.figures;
    buffer_format(out, "it has entry %" PRId64 " of the table's %zu", figures[ENTRY],
                  haproxy_table_entries(choice));
    if (figures[PASSED] > 0)
        buffer_format(out, "; passed over %" PRId64 " without room", figures[PASSED]);
}

const struct policy haproxy_static_rr_policy = {
    .name = "haproxy-static-rr",
    .summary = "HAProxy's static-rr: turns by weight, from a fixed table",
    .details = "A cursor goes round a table in which each server has as many entries as its "
               "weight. The table is built again whenever a server leaves or returns.",
    .good_for = "short requests on a pool that seldom changes",
    .fails = "it never looks at loads, and slow start cannot lower a weight",
    .weighted = true,
    .spread = SPREAD_IN_TURN,
    .has_table = true,
    .own_bytes = sizeof(struct table_cursor),
    .pick = pick,
    .pick_in_vain = pick_in_vain,
    .describe = describe,
    .rebuild = haproxy_table_rebuild,
    .server_changed = policy_table_follow,
    .check = haproxy_table_check,
};

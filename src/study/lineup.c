#include "study/lineup.h"

#include "base/escape.h"
#include "base/memory.h"
#include "study/encoding.h"
#include "study/ranges.h"

#include <inttypes.h>

void lineup_free(struct lineup *lineup)
{
    free(lineup->absences);
    buffer_free(&lineup->capacities);
    *lineup = (struct lineup){0};
}

/* After a scheduled addition, the numbers of further servers depend on the clock. */
struct lineup lineup_of(struct text entries)
{
    struct lineup lineup = {.opening = entries_opening(entries)};
    struct entry_reader reader = {.bytes = {entries.bytes, lineup.opening}};
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        const bool adds = (entry->kind == ENTRY_POOL || entry->kind == ENTRY_AT) &&
                          entry->pool.change.action == POOL_ADD;
        if ((adds && entry->kind == ENTRY_AT && entry->pool.at.time == 0) ||
            (entry->kind == ENTRY_ROLLOUT && entry->rollout->surge > 0 &&
             entry->rollout->at.time == 0))
            break;
        if (entry->kind == ENTRY_START)
            lineup.founders = entry->start->plan.count;
        else if (adds && entry->kind == ENTRY_POOL)
            lineup.founders += entry->pool.change.count;
    }
    return lineup;
}

static void list_capacities(struct lineup *lineup, struct text entries, const bool *absent)
{
    struct entry_reader reader = {.bytes = entries};
    const struct pool_plan *plan = &entry_read(&reader)->start->plan;
    for (server_id server = 0; plan->capacities.length > sizeof(uint32_t) && server < plan->count;
         server++) {
        const uint32_t capacity = pool_plan_capacity(plan, server);
        uint32_t copies = !absent[server] + (server == lineup_model(lineup) ? lineup->extra : 0);
        for (; copies > 0; copies--)
            buffer_add(&lineup->capacities,
                       (struct text){(const char *)&capacity, sizeof capacity});
    }
}

bool lineup_settle(struct lineup *lineup, struct text entries, const bool *absent, uint32_t extra,
                   struct error *error)
{
    uint32_t before = 0;
    for (server_id server = 0; server < lineup->founders; server++) {
        if (!absent[server])
            continue;
        if (server == 0 || !absent[server - 1]) {
            if (!RESERVE(lineup->absences, lineup->absence_capacity, lineup->absence_count + 1))
                return FAIL_MEMORY(error);
            lineup->absences[lineup->absence_count++] = (struct absence){{server, 0}, before};
        }
        lineup->absences[lineup->absence_count - 1].range.count++;
        before++;
    }
    if (before == lineup->founders && extra == 0)
        return FAIL(error, "that leaves no server");
    lineup->extra = extra;
    list_capacities(lineup, entries, absent);
    return !lineup->capacities.failed || FAIL_MEMORY(error);
}

static bool mark_absent(const struct lineup *lineup, const struct core *pool, struct text names,
                        bool *absent, struct error *error)
{
    for (bool more = !text_is(names, "none"); more;) {
        struct text word = names;
        struct server_range range;
        more = core_server_named(pool, names) == NO_SERVER && text_cut(names, '+', &word, &names);
        if (word.length == 0)
            return FAIL(error, "a + stands between two servers, as in 0+4-5");
        if (!range_parse(pool, word, 0, &range, error))
            return false;
        if (range.first + range.count > lineup->founders)
            return FAIL(error, "server %s is not there from the start", show(word).text);
        memset(&absent[range.first], true, range.count);
    }
    return true;
}

bool lineup_without(struct lineup *lineup, struct text entries, const struct core *pool,
                    struct text names, struct error *error)
{
    *lineup = lineup_of(entries);
    bool *absent = memory_new(lineup->founders, sizeof *absent);
    const bool settled = absent ? mark_absent(lineup, pool, names, absent, error) &&
                                      lineup_settle(lineup, entries, absent, 0, error)
                                : FAIL_MEMORY(error);
    free(absent);
    return settled;
}

/* How many servers of the new pool come before this one of the old. */
static uint32_t place_of(const struct lineup *lineup, server_id server)
{
    size_t low = 0;
    for (size_t high = lineup->absence_count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (lineup->absences[middle].range.first < server)
            low = middle + 1;
        else
            high = middle;
    }
    const struct absence *last = low > 0 ? &lineup->absences[low - 1] : NULL;
    const uint32_t absent =
        last ? last->before + LESSER(last->range.count, server - last->range.first) : 0;
    return server - absent + (server > lineup_model(lineup) ? lineup->extra : 0);
}

void lineup_write_renumbering(const struct lineup *lineup, uint32_t servers, uint32_t old_first,
                              uint32_t first, struct buffer *out)
{
    enum { MOST_TOLD = 3 };
    for (size_t i = 0; i < lineup->absence_count; i++) {
        const struct absence *absence = &lineup->absences[i];
        const server_id old = absence->range.first + absence->range.count;
        const server_id now = place_of(lineup, old);
        const uint32_t count =
            i + 1 < lineup->absence_count ? absence[1].range.first - old : servers - now;
        if (now >= servers)
            return;
        buffer_add_string(out, i > 0 ? ", " : "");
        if (i == MOST_TOLD) {
            buffer_add_string(out, "and so on");
            return;
        }
        if (count == 1)
            buffer_format(out, "%" PRIu32 " is now %" PRIu32, old + old_first, now + first);
        else
            buffer_format(out, "%" PRIu32 "-%" PRIu32 " are now %" PRIu32 "-%" PRIu32,
                          old + old_first, old + old_first + count - 1, now + first,
                          now + first + count - 1);
    }
}

void lineup_rewrite_start(const struct lineup *lineup, struct lineup_cursor *cursor,
                          struct pool_plan *plan)
{
    cursor->founded = plan->count;
    plan->count = place_of(lineup, plan->count);
    if (plan->capacities.length > sizeof(uint32_t))
        plan->capacities = buffer_text(&lineup->capacities);
    cursor->has_stand_in = plan->count == 0;
    if (cursor->has_stand_in)
        *plan = (struct pool_plan){.count = 1};
}

/* A fault strikes as many of the servers that there are. Anything else is to count as skipped. */
static void redirect(const struct lineup *lineup, struct server_range old,
                     struct pool_change *change)
{
    const uint32_t servers = place_of(lineup, lineup->founders);
    if (change->action == POOL_FAULT && old.first + old.count <= lineup->founders) {
        change->count = LESSER(old.count, servers);
        change->first = LESSER(change->first, servers - change->count);
    } else if (change->count == 0 && change->action != POOL_SERVER) {
        change->first = MAX_SERVERS;
        change->count = 1;
    }
}

bool lineup_rewrite_change(const struct lineup *lineup, struct lineup_cursor *cursor, bool shapes,
                           struct pool_change *change, struct pool_change *rest)
{
    const bool adds = change->action == POOL_ADD;
    if (adds && !(shapes && cursor->founded < lineup->founders))
        return true;
    const struct server_range old = {adds ? cursor->founded : change->first, change->count};
    const server_id end = old.first + old.count;
    const bool describes = shapes && (adds || change->action == POOL_SERVER);
    const server_id first = place_of(lineup, old.first);
    cursor->founded += adds ? old.count : 0;
    change->first = adds ? 0 : first;
    change->count = place_of(lineup, end) - first -
                    (end == lineup_model(lineup) + 1 && !describes ? lineup->extra : 0);
    if (lineup->is_sizing && !adds && (!shapes || change->action == POOL_FAULT))
        redirect(lineup, old, change);
    if (change->count == 0)
        return false;
    const bool stands_in = adds && cursor->has_stand_in;
    if (stands_in || change->name.length > 0) {
        *rest = *change;
        rest->first += !adds;
        rest->count--;
        rest->name = TEXT("");
        change->count = 1;
    }
    if (stands_in)
        change->action = POOL_SERVER;
    cursor->has_stand_in = cursor->has_stand_in && !adds;
    return true;
}

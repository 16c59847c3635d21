#include "study/search/ranking.h"

#include "base/escape.h"
#include "base/memory.h"

#include <inttypes.h>

enum mark_id { MARK_IN_SERVICE, MARK_SPEED, MARK_SLOTS, MARK_CAPACITY, MARK_WEIGHT, MARK_COUNT };

struct merit {
    double marks[MARK_COUNT];
    server_id server;
};

static int compare_merits(const void *left, const void *right)
{
    const struct merit *a = left;
    const struct merit *b = right;
    for (size_t i = 0; i < COUNT_OF(a->marks); i++)
        if (a->marks[i] != b->marks[i])
            return a->marks[i] > b->marks[i] ? -1 : 1;
    return (a->server > b->server) - (a->server < b->server);
}

static bool is_reserve(const struct core *core, server_id server)
{
    return core_server(core, server).backup || core_server(core, server).state != SERVER_UP;
}

static struct merit merit_of(const struct core *core, server_id server)
{
    const struct server_facts facts = core_server(core, server);
    return (struct merit){{!is_reserve(core, server), facts.speed,
                           LESSER(facts.workers, facts.capacity), facts.capacity, facts.weight},
                          server};
}

static bool are_alike(const struct merit *a, const struct merit *b)
{
    struct merit renamed = *b;
    renamed.server = a->server;
    return compare_merits(a, &renamed) == 0;
}

/* Adds the order with a `kind` of server first, or else by a mark; and then by throughput. */
static void add_loss(struct ranking *ranking, const struct merit *kind, enum mark_id mark,
                     struct merit *merits)
{
    for (uint32_t rank = 0; rank < ranking->counted; rank++) {
        const struct merit own = merit_of(ranking->opened.core, ranking->order[rank]);
        const double throughput = own.marks[MARK_SPEED] * own.marks[MARK_SLOTS];
        merits[rank] = (struct merit){
            {kind ? are_alike(kind, &own) : own.marks[mark], throughput, -(double)rank},
            own.server};
    }
    qsort(merits, ranking->counted, sizeof *merits, compare_merits);
    server_id *order = &ranking->losses[ranking->loss_count++ * ranking->counted];
    for (uint32_t rank = 0; rank < ranking->counted; rank++)
        order[rank] = merits[rank].server;
}

/* Which loss hurts most depends on the traffic, the policy and the bounds, so only a replay can
 * tell. The candidates are the best by each mark, and each kind of server while there is room. */
static bool list_losses(struct ranking *ranking, struct merit *scratch)
{
    ranking->losses =
        memory_new((size_t)RANKING_MOST_LOSSES * ranking->counted, sizeof *ranking->losses);
    if (!ranking->losses)
        return false;
    for (enum mark_id mark = 0; mark < MARK_COUNT; mark++)
        add_loss(ranking, NULL, mark, scratch);
    struct merit last = {0};
    for (uint32_t rank = 0; rank < ranking->counted && ranking->loss_count < RANKING_MOST_LOSSES;
         rank++) {
        const struct merit kind = merit_of(ranking->opened.core, ranking->order[rank]);
        if (!are_alike(&kind, &last))
            add_loss(ranking, &kind, MARK_IN_SERVICE, scratch);
        last = kind;
    }
    return true;
}

bool ranking_make(struct ranking *ranking, const struct replay *scenario, bool with_losses,
                  struct error *error)
{
    if (!replay_open(scenario, &ranking->opened, error))
        return false;
    ranking->all = lineup_of(scenario->entries);
    ranking->all.is_sizing = ranking->all.drops_reserves = true;
    const uint32_t count = ranking->all.founders;
    while (lineup_model(&ranking->all) > 0 &&
           is_reserve(ranking->opened.core, lineup_model(&ranking->all)))
        ranking->all.reserves++;
    struct merit *merits = memory_new(count, sizeof *merits);
    ranking->order = merits ? memory_new(count, sizeof *ranking->order) : NULL;
    if (ranking->order) {
        for (server_id server = 0; server < count; server++)
            merits[server] = merit_of(ranking->opened.core, server);
        qsort(merits, count, sizeof *merits, compare_merits);
        for (uint32_t rank = 0; rank < count; rank++)
            ranking->order[rank] = merits[rank].server;
        while (ranking->counted < count && (merits[ranking->counted].marks[MARK_IN_SERVICE] > 0 ||
                                            merits[0].marks[MARK_IN_SERVICE] == 0))
            ranking->counted++;
    }
    const bool made = ranking->order && (!with_losses || list_losses(ranking, merits));
    free(merits);
    return made || FAIL_MEMORY(error);
}

void ranking_free(struct ranking *ranking)
{
    simulation_free(&ranking->opened);
    free(ranking->order);
    free(ranking->losses);
    *ranking = (struct ranking){0};
}

/* By server; or NULL. */
static bool *find_absent(const struct ranking *ranking, uint32_t servers, uint32_t *extra)
{
    bool *absent = memory_new(ranking->all.founders, sizeof *absent);
    *extra = servers - LESSER(servers, ranking->counted);
    for (uint32_t rank = servers - *extra; absent && rank < ranking->all.founders; rank++)
        absent[ranking->order[rank]] = true;
    return absent;
}

static void lose(const struct ranking *ranking, size_t loss, uint32_t spare, bool *absent,
                 uint32_t *extra)
{
    for (uint32_t rank = 0; spare > 0 && rank < ranking->counted; rank++) {
        const server_id server = ranking->losses[loss * ranking->counted + rank];
        const uint32_t likes = server == lineup_model(&ranking->all) ? LESSER(*extra, spare) : 0;
        *extra -= likes;
        spare -= likes;
        if (spare > 0 && !absent[server]) {
            absent[server] = true;
            spare--;
        }
    }
}

bool ranking_lineup(const struct ranking *ranking, struct text entries, uint32_t working,
                    uint32_t spare, size_t loss, struct lineup *lineup, struct error *error)
{
    uint32_t extra = 0;
    bool *absent = find_absent(ranking, working + spare, &extra);
    if (absent)
        lose(ranking, loss, spare, absent, &extra);
    *lineup = ranking->all;
    const bool settled =
        absent ? lineup_settle(lineup, entries, absent, extra, error) : FAIL_MEMORY(error);
    free(absent);
    return settled;
}

static void write_server(const struct core *core, server_id server, struct buffer *out)
{
    struct default_name unused;
    if (core_server(core, server).named)
        buffer_add_string(out, show(core_server_name(core, server, &unused)).text);
    else
        buffer_format(out, "%" PRIu32, core_number(core, server));
}

static void write_servers(const struct ranking *ranking, const bool *absent, bool wanted,
                          struct buffer *out)
{
    enum { MOST_RANGES = 20 };
    const struct core *core = ranking->opened.core;
    uint32_t ranges = 0;
    for (server_id first = 0, end = 1; first < ranking->all.founders; first = end++) {
        if (absent[first] != wanted)
            continue;
        while (end < ranking->all.founders && absent[end] == wanted &&
               !core_server(core, first).named && !core_server(core, end).named)
            end++;
        if (ranges++ == MOST_RANGES) {
            buffer_add_string(out, " and more");
            return;
        }
        buffer_add_string(out, ranges > 1 ? ", " : "");
        write_server(core, first, out);
        if (end - first > 1)
            buffer_format(out, "-%" PRIu32, core_number(core, end - 1));
    }
}

void ranking_describe(const struct ranking *ranking, uint32_t servers, struct buffer *out)
{
    const uint32_t founders = ranking->all.founders;
    uint32_t extra = 0;
    bool *absent = find_absent(ranking, servers, &extra);
    out->failed = out->failed || !absent;
    if (absent && LESSER(servers, ranking->counted) < founders) {
        buffer_add_string(out, "The servers differ: the answer keeps the fastest (");
        write_servers(ranking, absent, false, out);
        buffer_add_string(out, ") and leaves out ");
        write_servers(ranking, absent, true, out);
    } else {
        buffer_format(out, "The servers differ: the answer keeps all %" PRIu32, founders);
    }
    if (extra > 0) {
        buffer_format(out, " and adds %" PRIu32 " like the last, server ", extra);
        write_server(ranking->opened.core, lineup_model(&ranking->all), out);
    }
    buffer_add_string(out, ".\n");
    if (extra > 0 &&
        core_server(ranking->opened.core, ranking->order[ranking->counted - 1]).speed <
            core_server(ranking->opened.core, lineup_model(&ranking->all)).speed / 1.25)
        buffer_add_string(out, "The added ones may only be thinning out the slowest; after RERUN "
                               "without= those, SIZE may find fewer.\n");
    free(absent);
}

#include "study/ranking.h"

#include "base/escape.h"
#include "base/memory.h"

#include <inttypes.h>

struct merit {
    double marks[5];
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

bool ranking_make(struct ranking *ranking, const struct replay *scenario, struct error *error)
{
    if (!replay_open(scenario, &ranking->opened, error))
        return false;
    ranking->all = lineup_of(scenario->entries);
    ranking->all.is_sizing = true;
    const uint32_t count = ranking->all.founders;
    while (lineup_model(&ranking->all) > 0 &&
           is_reserve(ranking->opened.core, lineup_model(&ranking->all)))
        ranking->all.reserves++;
    struct merit *merits = memory_new(count, sizeof *merits);
    ranking->order = merits ? memory_new(count, sizeof *ranking->order) : NULL;
    if (ranking->order) {
        for (server_id server = 0; server < count; server++) {
            const struct server_facts facts = core_server(ranking->opened.core, server);
            merits[server] = (struct merit){{!is_reserve(ranking->opened.core, server), facts.speed,
                                             LESSER(facts.workers, facts.capacity), facts.capacity,
                                             facts.weight},
                                            server};
        }
        qsort(merits, count, sizeof *merits, compare_merits);
        for (uint32_t rank = 0; rank < count; rank++)
            ranking->order[rank] = merits[rank].server;
        while (ranking->counted < count &&
               (merits[ranking->counted].marks[0] > 0 || merits[0].marks[0] == 0))
            ranking->counted++;
    }
    free(merits);
    return ranking->order || FAIL_MEMORY(error);
}

void ranking_free(struct ranking *ranking)
{
    simulation_free(&ranking->opened);
    free(ranking->order);
    *ranking = (struct ranking){0};
}

/* By server; or NULL. */
static bool *find_absent(const struct ranking *ranking, uint32_t working, uint32_t spare,
                         uint32_t *extra)
{
    const uint32_t founders = ranking->all.founders;
    const uint32_t servers = working + spare;
    bool *absent = memory_new(founders, sizeof *absent);
    *extra = 0;
    for (uint32_t rank = 0; absent && rank < founders; rank++) {
        const server_id server = ranking->order[rank];
        const uint32_t likes = server == lineup_model(&ranking->all) && servers > ranking->counted
                                   ? servers - ranking->counted
                                   : 0;
        const uint32_t copies = (rank < LESSER(servers, ranking->counted)) + likes;
        const uint32_t down = LESSER(copies, spare);
        spare -= down;
        absent[server] = copies == down;
        *extra += copies > down ? copies - down - 1 : 0;
    }
    return absent;
}

bool ranking_lineup(const struct ranking *ranking, struct text entries, uint32_t working,
                    uint32_t spare, struct lineup *lineup, struct error *error)
{
    uint32_t extra = 0;
    bool *absent = find_absent(ranking, working, spare, &extra);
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
    bool *absent = find_absent(ranking, servers, 0, &extra);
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

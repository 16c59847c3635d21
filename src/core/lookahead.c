#include "core/lookahead.h"

#include "core/state/state.h"

enum { MOST_AT_ONCE = 64 };

bool lookahead_pays(const struct core *core)
{
    return core->connections.used > 1 << 13;
}

void lookahead_fetch_slots(const struct core *core, const struct key *id, const struct key *object)
{
    hash_index_prefetch(&core->connections.by_id, id->hash);
    hash_index_prefetch(&core->connections.by_object, object->hash);
}

/* Index 0 stands in for "none": fetching it is cheaper than a branch that cannot be predicted. */
static uint32_t or_first(uint32_t index, uint32_t count)
{
    return index < count ? index : 0;
}

/* The record in a hash's own slot or the next, where it nearly always is; or UINT32_MAX. */
static uint32_t likely_record(const struct hash_index *index, uint32_t hash)
{
    const struct hash_slot home = index->slots[hash & (index->size - 1)];
    const struct hash_slot next = index->slots[(hash + 1) & (index->size - 1)];
    const uint32_t found = (home.record_plus_one & -(uint32_t)(home.hash == hash)) |
                           (next.record_plus_one & -(uint32_t)(next.hash == hash));
    return found - 1;
}

static void fetch_server(const struct core *core, server_id server)
{
    prefetch(&core->pool.servers[server]);
    prefetch(&core->balancers->view.of[server]);
    if (server < core->balancers->policy.levels.server_count)
        prefetch(&core->balancers->policy.levels.links[server]);
}

static void fetch_neighbours(const struct core *core, server_id server)
{
    const struct levels *levels = &core->balancers->policy.levels;
    if (server >= levels->server_count)
        return;
    prefetch(&levels->links[or_first(levels->links[server].previous, levels->server_count)]);
    prefetch(&levels->links[or_first(levels->links[server].next, levels->server_count)]);
}

void lookahead_fetch(const struct core *core, const struct lookahead *requests, uint32_t count)
{
    const struct connections *all = &core->connections;
    uint32_t leaving[MOST_AT_ONCE];
    uint32_t joined[MOST_AT_ONCE];
    uint32_t leaving_count = 0;
    uint32_t joined_count = 0;
    for (uint32_t i = 0; i < count && i < MOST_AT_ONCE; i++) {
        const bool of_object = requests[i].of_object;
        const uint32_t record =
            likely_record(of_object ? &all->by_object : &all->by_id, requests[i].hash);
        leaving[leaving_count] = joined[joined_count] = record;
        leaving_count += !of_object & (record < all->used);
        joined_count += of_object & (record < all->objects_used);
    }
    for (uint32_t i = 0; i < leaving_count; i++) {
        prefetch(&all->records[leaving[i]]);
        prefetch(&all->records[leaving[i]].generated);
    }
    for (uint32_t i = 0; i < joined_count; i++)
        prefetch(&all->objects[joined[i]]);

    for (uint32_t i = 0; i < leaving_count; i++) {
        const struct connection *record = &all->records[leaving[i]];
        prefetch(names_text(&all->names, &record->id).bytes);
        prefetch(&all->objects[or_first(record->object, all->objects_used)]);
        prefetch(&all->records[or_first(record->previous, all->used)].next);
        prefetch(&all->records[or_first(record->next, all->used)].previous);
        fetch_server(core, or_first(record->server, core->pool.count));
    }
    for (uint32_t i = 0; i < joined_count; i++) {
        prefetch(names_text(&all->names, &all->objects[joined[i]].name).bytes);
        fetch_server(core, or_first(all->objects[joined[i]].server, core->pool.count));
    }

    for (uint32_t i = 0; i < leaving_count; i++) {
        const struct connection *record = &all->records[leaving[i]];
        if (record->object != NO_OBJECT)
            hash_index_prefetch(&all->by_object, all->objects[record->object].hash);
        fetch_neighbours(core, or_first(record->server, core->pool.count));
    }
    for (uint32_t i = 0; i < joined_count; i++) {
        const server_id server = or_first(all->objects[joined[i]].server, core->pool.count);
        prefetch(&all->records[or_first(core->pool.servers[server].last, all->used)].next);
        fetch_neighbours(core, server);
    }
}

#include "core/state/levels.h"

#include "base/macros.h"
#include "base/memory.h"

/* An index costs a bit for every server of the pool, which thousands of small levels could not
 * afford. The gap between the two sizes keeps a list from making and dropping one in turn. */
enum { INDEX_ABOVE = 32, DROP_INDEX_AT = 8, WORD_BITS = 64 };

bool levels_init(struct levels *levels, uint32_t server_count)
{
    *levels = (struct levels){.minimum = NO_LEVEL, .server_count = server_count};
    if (!RESIZE(levels->links, server_count))
        return false;
    for (server_id server = 0; server < server_count; server++)
        levels->links[server] = (struct level_link){NO_SERVER, NO_SERVER, NO_LEVEL};
    return true;
}

void levels_free(struct levels *levels)
{
    for (size_t i = 0; i < levels->index_count; i++)
        bitset_free(&levels->indexes[i].members);
    free(levels->indexes);
    free(levels->links);
    free(levels->by_load);
    bitset_free(&levels->occupied);
    *levels = (struct levels){0};
}

bool levels_reserve(struct levels *levels, uint32_t highest)
{
    return highest < levels->occupied.size || (RESIZE(levels->by_load, (size_t)highest + 1) &&
                                               bitset_grow(&levels->occupied, highest + 1));
}

static struct bitset *members_of(const struct levels *levels, const struct level *level)
{
    return &levels->indexes[level->index_plus_one - 1].members;
}

static bool add_spare_index(struct levels *levels)
{
    struct level_index fresh = {0};
    if (!RESERVE(levels->indexes, levels->index_capacity, levels->index_count + 1) ||
        !bitset_grow(&fresh.members, levels->server_count))
        return false;
    levels->indexes[levels->index_count++] = fresh;
    levels->spare_index_plus_one = (uint32_t)levels->index_count;
    return true;
}

RARE static void make_index(struct levels *levels, struct level *level)
{
    if (levels->spare_index_plus_one == 0 && !add_spare_index(levels))
        return;
    level->index_plus_one = levels->spare_index_plus_one;
    levels->spare_index_plus_one = levels->indexes[level->index_plus_one - 1].next_spare_plus_one;
    for (server_id member = level->head; member != NO_SERVER; member = levels->links[member].next)
        bitset_add(members_of(levels, level), member);
}

RARE static void drop_index(struct levels *levels, struct level *level)
{
    for (server_id member = level->head; member != NO_SERVER; member = levels->links[member].next)
        bitset_remove(members_of(levels, level), member);
    levels->indexes[level->index_plus_one - 1].next_spare_plus_one = levels->spare_index_plus_one;
    levels->spare_index_plus_one = level->index_plus_one;
    level->index_plus_one = 0;
}

static uint64_t bit_of(server_id server)
{
    return UINT64_C(1) << server % WORD_BITS;
}

/* The link that points forward from a member, or from the list's start; and backward. */
static server_id *link_after(struct levels *levels, struct level *level, server_id member)
{
    return member == NO_SERVER ? &level->head : &levels->links[member].next;
}

static server_id *link_before(struct levels *levels, struct level *level, server_id member)
{
    return member == NO_SERVER ? &level->tail : &levels->links[member].previous;
}

/* The member that `server` goes after, or NO_SERVER if it goes first. */
static server_id find_predecessor(struct levels *levels, struct level *level, server_id server)
{
    if (levels->server_count <= WORD_BITS) {
        const uint64_t earlier = level->word & (bit_of(server) - 1);
        return (server_id)(63 - __builtin_clzll(earlier | 1) - (earlier == 0));
    }
    if (level->index_plus_one == 0) {
        if (level->count == 0 || server < level->head)
            return NO_SERVER;
        if (server > level->tail)
            return level->tail;
        if (level->count > INDEX_ABOVE)
            make_index(levels, level);
    }
    if (level->index_plus_one != 0)
        return bitset_previous(members_of(levels, level), server);
    server_id member = level->head;
    while (levels->links[member].next < server)
        member = levels->links[member].next;
    return member;
}

static void link_server(struct levels *levels, server_id server, uint32_t load)
{
    while (levels->reached <= load)
        levels->by_load[levels->reached++] = (struct level){.head = NO_SERVER, .tail = NO_SERVER};
    struct level *level = &levels->by_load[load];
    const server_id previous = find_predecessor(levels, level, server);
    server_id *forward = link_after(levels, level, previous);
    const server_id next = *forward;
    *forward = server;
    *link_before(levels, level, next) = server;
    level->word ^= bit_of(server);
    levels->links[server] = (struct level_link){previous, next, load};

    if (level->index_plus_one != 0)
        bitset_add(members_of(levels, level), server);
    if (level->count++ == 0)
        bitset_add(&levels->occupied, load);
    levels->minimum = LESSER(levels->minimum, load);
}

static void unlink_server(struct levels *levels, server_id server)
{
    const struct level_link link = levels->links[server];
    struct level *level = &levels->by_load[link.level];
    *link_after(levels, level, link.previous) = link.next;
    *link_before(levels, level, link.next) = link.previous;
    level->word ^= bit_of(server);
    levels->links[server].level = NO_LEVEL;

    level->count--;
    if (level->index_plus_one != 0) {
        bitset_remove(members_of(levels, level), server);
        if (level->count <= DROP_INDEX_AT)
            drop_index(levels, level);
    }
    if (level->count == 0) {
        bitset_remove(&levels->occupied, link.level);
        if (levels->minimum == link.level)
            levels->minimum = bitset_next(&levels->occupied, link.level);
    }
}

void levels_move(struct levels *levels, server_id server, uint32_t load)
{
    const uint32_t from = levels->links[server].level;
    if (from == load)
        return;
    if (from != NO_LEVEL)
        unlink_server(levels, server);
    if (load != NO_LEVEL)
        link_server(levels, server, load);
}

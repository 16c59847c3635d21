#include "base/hash_index.h"

#include "base/memory.h"

enum { FIRST_SIZE = 64, CACHED_SIZE = 1 << 15 };

/* A probe that meets a full slot costs a mispredicted branch. While the table fits in the cache,
 * empty slots are cheaper than that. */
static uint32_t most_records(uint32_t size)
{
    return size < CACHED_SIZE ? size / 8 : size / 2;
}

RARE static bool grow(struct hash_index *index)
{
    if (index->size > UINT32_MAX / 2)
        return false;
    struct hash_index grown = {.size = index->size > 0 ? index->size * 2 : FIRST_SIZE};
    grown.room = most_records(grown.size);
    grown.slots = memory_new(grown.size, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (uint32_t i = 0; i < index->size; i++)
        if (index->slots[i].record_plus_one != 0)
            hash_index_add(&grown, index->slots[i].hash, index->slots[i].record_plus_one - 1);
    free(index->slots);
    *index = grown;
    return true;
}

bool hash_index_reserve(struct hash_index *index)
{
    return index->count < index->room || grow(index);
}

bool hash_index_copy(struct hash_index *copy, const struct hash_index *index)
{
    *copy = *index;
    return CLONE(copy->slots, index->slots, index->size, index->size);
}

void hash_index_free(struct hash_index *index)
{
    free(index->slots);
    *index = (struct hash_index){0};
}

void hash_index_add(struct hash_index *index, uint32_t hash, uint32_t record)
{
    const uint32_t mask = index->size - 1;
    uint32_t at = hash & mask;
    while (index->slots[at].record_plus_one != 0)
        at = (at + 1) & mask;
    index->slots[at] = (struct hash_slot){hash, record + 1};
    index->count++;
}

/* Later slots of the run move back into the hole, so there are no tombstones to slow look-ups. */
void hash_index_remove(struct hash_index *index, uint32_t hash, uint32_t record)
{
    struct hash_slot *slots = index->slots;
    const uint32_t mask = index->size - 1;
    uint32_t hole = hash & mask;
    while (slots[hole].record_plus_one != record + 1)
        hole = (hole + 1) & mask;
    for (uint32_t at = (hole + 1) & mask; slots[at].record_plus_one != 0; at = (at + 1) & mask) {
        const uint32_t from_home = (at - slots[at].hash) & mask;
        if (from_home >= ((at - hole) & mask)) {
            slots[hole] = slots[at];
            hole = at;
        }
    }
    slots[hole].record_plus_one = 0;
    index->count--;
}

/* An open-addressing hash table from 32-bit hashes to the numbers of records kept elsewhere. It
 * holds no keys: the owner compares those, for each record that has the right hash. A zeroed
 * index is empty. */
#ifndef LBSH_BASE_HASH_INDEX_H
#define LBSH_BASE_HASH_INDEX_H

#include "base/macros.h"

#include <stdbool.h>
#include <stdint.h>

struct hash_slot {
    uint32_t hash;
    uint32_t record_plus_one; /* 0 in an empty slot */
};

struct hash_index {
    struct hash_slot *slots;
    uint32_t size; /* 0 or a power of two */
    uint32_t count;
    uint32_t room; /* the count at which it has to grow */
};

/* Makes room for one more record. */
bool hash_index_reserve(struct hash_index *index);
bool hash_index_copy(struct hash_index *copy, const struct hash_index *index);
void hash_index_free(struct hash_index *index);

void hash_index_add(struct hash_index *index, uint32_t hash, uint32_t record);

/* The record is in the index, under this hash. */
void hash_index_remove(struct hash_index *index, uint32_t hash, uint32_t record);

/* Gives the records that have `hash`, one a call. `probe` starts equal to `hash`. */
static inline bool hash_index_next(const struct hash_index *index, uint32_t hash, uint32_t *probe,
                                   uint32_t *record)
{
    if (index->count == 0)
        return false;
    for (;;) {
        const struct hash_slot slot = index->slots[(*probe)++ & (index->size - 1)];
        if (slot.record_plus_one == 0)
            return false;
        if (slot.hash == hash) {
            *record = slot.record_plus_one - 1;
            return true;
        }
    }
}

/* Starts to bring the slot into the cache, for a look-up soon. */
static inline void hash_index_prefetch(const struct hash_index *index, uint32_t hash)
{
    if (index->size > 0)
        prefetch(&index->slots[hash & (index->size - 1)]);
}

#endif

/* A bitset that also finds its k-th member, by counting the members under each of its words.
 * A zeroed set is empty and has size 0. */
#ifndef LBSH_BASE_RANK_SET_H
#define LBSH_BASE_RANK_SET_H

#include "base/bitset.h"

struct rank_set {
    struct bitset bits;
    uint32_t *counts; /* one for each of bits.words */
    uint32_t count;
};

bool rank_set_grow(struct rank_set *set, uint32_t size);
bool rank_set_copy(struct rank_set *copy, const struct rank_set *set);
void rank_set_free(struct rank_set *set);

/* Adds `number`, or removes it if it is a member. */
void rank_set_flip(struct rank_set *set, uint32_t number);

static inline void rank_set_put(struct rank_set *set, uint32_t number, bool member)
{
    if (bitset_has(&set->bits, number) != member)
        rank_set_flip(set, number);
}

/* The member that has `rank` members below it; rank < count. */
uint32_t rank_set_select(const struct rank_set *set, uint32_t rank);

#endif

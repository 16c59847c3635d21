/* A set of numbers that finds a member's neighbours in a few word reads. Above the tier of one bit
 * a number stand tiers of one bit a word, each 64 times smaller, set where that word is not 0.
 * A zeroed bitset is empty and has size 0. */
#ifndef LBSH_BASE_BITSET_H
#define LBSH_BASE_BITSET_H

#include <stdbool.h>
#include <stdint.h>

#define BITSET_NONE UINT32_MAX

enum { BITSET_MAX_TIERS = 6 };

struct bitset {
    uint64_t *words;
    uint32_t size; /* members are below this */
    uint32_t tiers;
    uint32_t tier_start[BITSET_MAX_TIERS + 1]; /* into words; the last is their count */
};

/* Grows to at least `size` and keeps the members. */
bool bitset_grow(struct bitset *set, uint32_t size);
bool bitset_copy(struct bitset *copy, const struct bitset *set);
void bitset_free(struct bitset *set);

static inline bool bitset_has(const struct bitset *set, uint32_t number)
{
    return set->words[number / 64] >> (number % 64) & 1;
}

void bitset_add(struct bitset *set, uint32_t number);
void bitset_remove(struct bitset *set, uint32_t number);

/* The lowest member from `number` on, or BITSET_NONE. */
uint32_t bitset_next(const struct bitset *set, uint32_t number);

/* The highest member below `number`, which is below the size; or BITSET_NONE. */
uint32_t bitset_previous(const struct bitset *set, uint32_t number);

#endif

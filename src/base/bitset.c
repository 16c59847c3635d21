#include "base/bitset.h"

#include "base/memory.h"

static uint64_t bit(uint32_t number)
{
    return UINT64_C(1) << (number % 64);
}

static uint32_t lowest_bit(uint64_t word)
{
    return (uint32_t)__builtin_ctzll(word);
}

static uint32_t highest_bit(uint64_t word)
{
    return 63 - (uint32_t)__builtin_clzll(word);
}

bool bitset_grow(struct bitset *set, uint32_t size)
{
    if (size <= set->size)
        return true;
    struct bitset grown = {.size = size};
    uint32_t words = size;
    do {
        words = (words - 1) / 64 + 1;
        grown.tier_start[grown.tiers + 1] = grown.tier_start[grown.tiers] + words;
        grown.tiers++;
    } while (words > 1);
    grown.words = memory_new(grown.tier_start[grown.tiers], sizeof *grown.words);
    if (!grown.words)
        return false;
    for (uint32_t n = bitset_next(set, 0); n != BITSET_NONE; n = bitset_next(set, n + 1))
        bitset_add(&grown, n);
    free(set->words);
    *set = grown;
    return true;
}

bool bitset_copy(struct bitset *copy, const struct bitset *set)
{
    const uint32_t words = set->tier_start[set->tiers];
    *copy = *set;
    return CLONE(copy->words, set->words, words, words);
}

void bitset_free(struct bitset *set)
{
    free(set->words);
    *set = (struct bitset){0};
}

void bitset_add(struct bitset *set, uint32_t number)
{
    uint64_t *word = &set->words[number / 64];
    for (uint32_t tier = 1; *word == 0 && tier < set->tiers; tier++) {
        *word = bit(number);
        number /= 64;
        word = &set->words[set->tier_start[tier] + number / 64];
    }
    *word |= bit(number);
}

void bitset_remove(struct bitset *set, uint32_t number)
{
    uint64_t *word = &set->words[number / 64];
    for (uint32_t tier = 1; (*word &= ~bit(number)) == 0 && tier < set->tiers; tier++) {
        number /= 64;
        word = &set->words[set->tier_start[tier] + number / 64];
    }
}

uint32_t bitset_next(const struct bitset *set, uint32_t number)
{
    for (uint32_t tier = 0; tier < set->tiers; tier++, number = number / 64 + 1) {
        const uint32_t index = set->tier_start[tier] + number / 64;
        if (index >= set->tier_start[tier + 1])
            break;
        const uint64_t later = set->words[index] & ~(bit(number) - 1);
        if (later == 0)
            continue;
        number = number / 64 * 64 + lowest_bit(later);
        while (tier-- > 0)
            number = number * 64 + lowest_bit(set->words[set->tier_start[tier] + number]);
        return number;
    }
    return BITSET_NONE;
}

uint32_t bitset_previous(const struct bitset *set, uint32_t number)
{
    for (uint32_t tier = 0; tier < set->tiers; tier++, number /= 64) {
        const uint64_t earlier =
            set->words[set->tier_start[tier] + number / 64] & (bit(number) - 1);
        if (earlier == 0)
            continue;
        number = number / 64 * 64 + highest_bit(earlier);
        while (tier-- > 0)
            number = number * 64 + highest_bit(set->words[set->tier_start[tier] + number]);
        return number;
    }
    return BITSET_NONE;
}

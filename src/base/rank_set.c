#include "base/rank_set.h"

#include "base/memory.h"

bool rank_set_grow(struct rank_set *set, uint32_t size)
{
    if (size <= set->bits.size)
        return true;
    struct rank_set grown = {0};
    if (bitset_grow(&grown.bits, size))
        grown.counts = memory_new(grown.bits.tier_start[grown.bits.tiers], sizeof *grown.counts);
    if (!grown.counts) {
        rank_set_free(&grown);
        return false;
    }
    for (uint32_t n = bitset_next(&set->bits, 0); n != BITSET_NONE;
         n = bitset_next(&set->bits, n + 1))
        rank_set_put(&grown, n, true);
    rank_set_free(set);
    *set = grown;
    return true;
}

bool rank_set_copy(struct rank_set *copy, const struct rank_set *set)
{
    const uint32_t words = set->bits.tier_start[set->bits.tiers];
    *copy = (struct rank_set){.count = set->count};
    return bitset_copy(&copy->bits, &set->bits) && CLONE(copy->counts, set->counts, words, words);
}

void rank_set_free(struct rank_set *set)
{
    bitset_free(&set->bits);
    free(set->counts);
    *set = (struct rank_set){0};
}

void rank_set_flip(struct rank_set *set, uint32_t number)
{
    const bool member = !bitset_has(&set->bits, number);
    if (member)
        bitset_add(&set->bits, number);
    else
        bitset_remove(&set->bits, number);
    const uint32_t change = member ? 1 : UINT32_MAX; /* unsigned sums wrap, so this is -1 */
    set->count += change;
    for (uint32_t tier = 0; tier < set->bits.tiers; tier++, number /= 64)
        set->counts[set->bits.tier_start[tier] + number / 64] += change;
}

uint32_t rank_set_select(const struct rank_set *set, uint32_t rank)
{
    uint32_t index = 0;
    for (uint32_t tier = set->bits.tiers - 1; tier > 0; tier--) {
        const uint32_t *below = set->counts + set->bits.tier_start[tier - 1];
        for (index *= 64; rank >= below[index]; index++)
            rank -= below[index];
    }
    uint64_t word = set->bits.words[index];
    for (; rank > 0; rank--)
        word &= word - 1;
    return index * 64 + (uint32_t)__builtin_ctzll(word);
}

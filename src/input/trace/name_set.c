#include "input/trace/name_set.h"

#include "base/hash.h"
#include "base/memory.h"

void name_set_free(struct name_set *names)
{
    buffer_free(&names->bytes);
    free(names->ends);
    free(names->slots);
    *names = (struct name_set){0};
}

struct text name_set_get(const struct name_set *names, uint32_t number)
{
    const size_t start = number > 0 ? names->ends[number - 1] : 0;
    return (struct text){names->bytes.bytes + start, names->ends[number] - start};
}

/* The name's slot, or the empty one where it belongs. */
static uint32_t *find_slot(const struct name_set *names, struct text name)
{
    const size_t mask = names->slot_count - 1;
    size_t place = (size_t)hash_text(name, names->seed) & mask;
    while (names->slots[place] != 0 &&
           !text_equal(name_set_get(names, names->slots[place] - 1), name))
        place = (place + 1) & mask;
    return &names->slots[place];
}

static bool grow(struct name_set *names)
{
    const size_t slot_count = memory_grown(names->slot_count, 0);
    uint32_t *slots = memory_new(slot_count, sizeof *slots);
    if (!slots)
        return false;
    free(names->slots);
    names->slots = slots;
    names->slot_count = slot_count;
    names->seed = hash_fresh_seed();
    for (uint32_t number = 0; number < names->count; number++)
        *find_slot(names, name_set_get(names, number)) = number + 1;
    return true;
}

bool name_set_add(struct name_set *names, struct text name, uint32_t *number)
{
    *number = names->last;
    if (names->count > 0 && text_equal(name_set_get(names, names->last), name))
        return true;
    if (names->count >= names->slot_count / 2 && !grow(names))
        return false;
    uint32_t *slot = find_slot(names, name);
    if (*slot == 0) {
        if (names->count == UINT32_MAX ||
            !RESERVE(names->ends, names->ends_capacity, (size_t)names->count + 1) ||
            !buffer_reserve(&names->bytes, name.length))
            return false;
        buffer_add(&names->bytes, name);
        names->ends[names->count] = names->bytes.length;
        *slot = ++names->count;
    }
    *number = names->last = *slot - 1;
    return true;
}

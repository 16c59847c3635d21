#include "base/name_set.h"

#include "base/hash.h"
#include "base/memory.h"

void name_set_free(struct name_set *names)
{
    buffer_free(&names->bytes);
    free(names->ends);
    hash_index_free(&names->index);
    *names = (struct name_set){0};
}

struct text name_set_get(const struct name_set *names, uint32_t number)
{
    const size_t start = number > 0 ? names->ends[number - 1] : 0;
    return (struct text){names->bytes.bytes + start, names->ends[number] - start};
}

static bool find(const struct name_set *names, struct text name, uint32_t hash, uint32_t *number)
{
    for (uint32_t probe = hash; hash_index_next(&names->index, hash, &probe, number);)
        if (text_equal(name_set_get(names, *number), name))
            return true;
    return false;
}

bool name_set_add(struct name_set *names, struct text name, uint32_t *number)
{
    *number = names->last;
    if (names->count == 0)
        names->seed = hash_fresh_seed();
    else if (text_equal(name_set_get(names, names->last), name))
        return true;
    const uint32_t hash = (uint32_t)hash_text(name, names->seed);
    if (!find(names, name, hash, number)) {
        if (!hash_index_reserve(&names->index) ||
            !RESERVE(names->ends, names->ends_capacity, (size_t)names->count + 1) ||
            !buffer_reserve(&names->bytes, name.length))
            return false;
        *number = names->count++;
        buffer_add(&names->bytes, name);
        names->ends[*number] = names->bytes.length;
        hash_index_add(&names->index, hash, *number);
    }
    names->last = *number;
    return true;
}

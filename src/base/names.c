#include "base/names.h"

#include "base/memory.h"

struct stored_name {
    uint32_t block;
    uint32_t length;
};

static uint32_t blocks_for(size_t length)
{
    return (uint32_t)((length + NAME_BLOCK_BYTES - 1) / NAME_BLOCK_BYTES);
}

static char *block_at(const struct name_store *store, uint32_t block)
{
    return store->bytes + (size_t)block * NAME_BLOCK_BYTES;
}

static struct stored_name stored(const struct name *name)
{
    struct stored_name place;
    memcpy(&place, name->bytes, sizeof place);
    return place;
}

bool names_reserve(struct name_store *store, size_t bytes)
{
    const size_t needed = store->used + bytes + 3 * NAME_BLOCK_BYTES;
    return needed / NAME_BLOCK_BYTES < UINT32_MAX && RESERVE(store->bytes, store->capacity, needed);
}

bool names_copy(struct name_store *copy, const struct name_store *store)
{
    *copy = *store;
    return CLONE(copy->bytes, store->bytes, store->used, store->capacity);
}

void names_free(struct name_store *store)
{
    free(store->bytes);
    *store = (struct name_store){0};
}

static uint32_t take_blocks(struct name_store *store, uint32_t count)
{
    uint32_t *link = &store->freed[count];
    if (*link == 0) {
        store->used += (size_t)count * NAME_BLOCK_BYTES;
        return (uint32_t)(store->used / NAME_BLOCK_BYTES) - count;
    }
    const uint32_t block = *link - 1;
    memcpy(link, block_at(store, block), sizeof *link);
    return block;
}

void names_add(struct name_store *store, struct name *name, struct text text)
{
    if (text.length <= NAME_INLINE_BYTES) {
        *name = name_of(text);
        return;
    }
    const struct stored_name place = {take_blocks(store, blocks_for(text.length)),
                                      (uint32_t)text.length};
    text_copy(block_at(store, place.block), text);
    memcpy(name->bytes, &place, sizeof place);
    name->length = NAME_IS_STORED;
}

void names_remove(struct name_store *store, const struct name *name)
{
    if (name->length <= NAME_INLINE_BYTES)
        return;
    const struct stored_name place = stored(name);
    uint32_t *link = &store->freed[blocks_for(place.length)];
    memcpy(block_at(store, place.block), link, sizeof *link);
    *link = place.block + 1;
}

struct text names_text(const struct name_store *store, const struct name *name)
{
    if (name->length <= NAME_INLINE_BYTES)
        return (struct text){name->bytes, name->length};
    const struct stored_name place = stored(name);
    return (struct text){block_at(store, place.block), place.length};
}

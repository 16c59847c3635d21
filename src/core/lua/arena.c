#include "core/lua/arena.h"

#include "base/memory.h"

/* Small sizes go in steps, and larger ones in powers of two. */
enum { STEP = 16, SMALL_BITS = 9, SMALL = 1 << SMALL_BITS };

struct arena *arena_new(void)
{
    struct arena *arena = memory_resize(NULL, ARENA_BYTES, 1);
    if (arena)
        arena_clear(arena);
    return arena;
}

void arena_clear(struct arena *arena)
{
    *arena = (struct arena){.used = sizeof *arena};
}

/* Above SMALL, 64 less the leading zeros is the power of two that the size rounds up to. */
static uint32_t class_of(size_t size)
{
    return size <= SMALL ? (uint32_t)((size + STEP - 1) / STEP)
                         : SMALL / STEP + 64 - SMALL_BITS - (uint32_t)__builtin_clzll(size - 1);
}

static size_t bytes_of(uint32_t kind)
{
    return kind <= SMALL / STEP ? (size_t)kind * STEP : (size_t)SMALL << (kind - SMALL / STEP);
}

static char *take(struct arena *arena, size_t size)
{
    if (size > ARENA_BYTES)
        return NULL;
    const uint32_t kind = class_of(size);
    char *block = (char *)arena + arena->freed[kind];
    if (arena->freed[kind] != 0) {
        memcpy(&arena->freed[kind], block, sizeof *arena->freed);
        return block;
    }
    if (bytes_of(kind) > ARENA_BYTES - arena->used)
        return NULL;
    block = (char *)arena + arena->used;
    arena->used += bytes_of(kind);
    return block;
}

static void give_back(struct arena *arena, char *block, size_t size)
{
    uint32_t *first = &arena->freed[class_of(size)];
    memcpy(block, first, sizeof *first);
    *first = (uint32_t)(block - (char *)arena);
}

void *arena_resize(struct arena *arena, void *block, size_t old_size, size_t size)
{
    if (!block)
        return size > 0 ? take(arena, size) : NULL;
    if (size == 0) {
        give_back(arena, block, old_size);
        return NULL;
    }
    if (size <= ARENA_BYTES && class_of(size) == class_of(old_size))
        return block;
    char *moved = take(arena, size);
    if (!moved)
        return size < old_size ? block : NULL;
    memcpy(moved, block, LESSER(size, old_size));
    give_back(arena, block, old_size);
    return moved;
}

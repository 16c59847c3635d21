/* All the memory of one Lua state, as one block: it has a limit, and its used part can be saved and
 * put back in place, which is the only way to copy such a state. */
#ifndef LBSH_CORE_LUA_ARENA_H
#define LBSH_CORE_LUA_ARENA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ARENA_BYTES = 160 << 20, ARENA_CLASSES = 64 };

struct arena {
    size_t used;                   /* with this header */
    uint32_t freed[ARENA_CLASSES]; /* for each size, the offset of a free block, or 0 */
    max_align_t blocks[];
};

/* NULL without memory. Release with free(). Only what is used of it takes memory. */
struct arena *arena_new(void);
void arena_clear(struct arena *arena);

/* As realloc, for a caller that knows the old size; a size of 0 frees. Shrinking cannot fail. */
void *arena_resize(struct arena *arena, void *block, size_t old_size, size_t size);

#endif

/* Owned copies of short texts, without an allocation each. A name of up to 15 bytes lies within
 * its own struct, so reading it costs no further cache miss. A longer one takes 16-byte blocks
 * from a store, which hands freed runs out again. A zeroed name is empty; so is a zeroed store. */
#ifndef LBSH_BASE_NAMES_H
#define LBSH_BASE_NAMES_H

#include "base/text.h"

#include <stdint.h>

enum {
    NAME_MAX_BYTES = 1024,
    NAME_BLOCK_BYTES = 16,
    NAME_INLINE_BYTES = 15,
    NAME_IS_STORED = UINT8_MAX
};

struct name {
    char bytes[NAME_INLINE_BYTES]; /* the text and then zeros, or a struct stored_name */
    uint8_t length;                /* or NAME_IS_STORED */
};

struct name_store {
    char *bytes;
    size_t used;
    size_t capacity;
    /* By length in blocks: 1 + the first block of a freed run, which holds the next such link. */
    uint32_t freed[NAME_MAX_BYTES / NAME_BLOCK_BYTES + 1];
};

/* A short text as its name, which is compared, copied and hashed as one block. Of a long text it
 * only says that it is long. */
static inline struct name name_of(struct text text)
{
    struct name name = {.length = NAME_IS_STORED};
    if (text.length <= NAME_INLINE_BYTES) {
        text_copy(name.bytes, text);
        name.length = (uint8_t)text.length;
    }
    return name;
}

/* The same in a few instructions, where 16 bytes can be read from the text's start. */
static inline struct name name_of_padded(struct text text)
{
    /* Read from the right place, this is a mask of the text's bytes. */
    static const uint8_t ones_then_zeros[2 * sizeof(struct name)] = {
        255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    const uint32_t last_byte = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 0 : 56;
    uint64_t words[2] = {0, (uint64_t)NAME_IS_STORED << last_byte};
    if (text.length <= NAME_INLINE_BYTES) {
        const char *mask = (const char *)ones_then_zeros + NAME_INLINE_BYTES - text.length;
        words[0] = eight_bytes(text.bytes) & eight_bytes(mask);
        words[1] = (eight_bytes(text.bytes + 8) & eight_bytes(mask + 8)) | (uint64_t)text.length
                                                                               << last_byte;
    }
    struct name name;
    memcpy(&name, &words[0], 8);
    memcpy((char *)&name + 8, &words[1], 8);
    return name;
}

/* Makes sure that up to three names, of `bytes` together, can be added. */
bool names_reserve(struct name_store *store, size_t bytes);
bool names_copy(struct name_store *copy, const struct name_store *store);
void names_free(struct name_store *store);

/* Fills in `name`. Room has been reserved, and the text is at most NAME_MAX_BYTES long. */
void names_add(struct name_store *store, struct name *name, struct text text);
void names_remove(struct name_store *store, const struct name *name);

/* Valid while the name and the store's memory stay where they are. */
struct text names_text(const struct name_store *store, const struct name *name);

#endif

/* Owned copies of short texts, without an allocation each. A name of up to 15 bytes lies within
 * its own struct, so reading it costs no further cache miss. A longer one takes 16-byte blocks
 * from a store, which hands freed runs out again. A zeroed name is empty; so is a zeroed store. */
#ifndef LBSH_BASE_NAMES_H
#define LBSH_BASE_NAMES_H

#include "base/text.h"

#include <stdint.h>

enum { NAME_MAX_BYTES = 1024, NAME_BLOCK_BYTES = 16, NAME_INLINE_BYTES = 15 };

struct name {
    char bytes[NAME_INLINE_BYTES]; /* the text, or else a struct stored_name */
    uint8_t length;                /* above NAME_INLINE_BYTES when the text is in the store */
};

struct name_store {
    char *bytes;
    size_t used;
    size_t capacity;
    /* By length in blocks: 1 + the first block of a freed run, which holds the next such link. */
    uint32_t freed[NAME_MAX_BYTES / NAME_BLOCK_BYTES + 1];
};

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

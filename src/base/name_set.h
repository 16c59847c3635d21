/* A set of texts, numbered from 0 in the order in which they first came: the keys of a hash index.
 * A zeroed set is empty. */
#ifndef LBSH_BASE_NAME_SET_H
#define LBSH_BASE_NAME_SET_H

#include "base/buffer.h"
#include "base/hash_index.h"

struct name_set {
    struct buffer bytes; /* the names, back to back */
    size_t *ends;
    size_t ends_capacity;
    uint32_t count;
    struct hash_index index;
    uint64_t seed;
    uint32_t last; /* the number given last, which is often asked for again */
};

void name_set_free(struct name_set *names);

/* Finds or adds a name that is not empty. False if memory runs out. */
bool name_set_add(struct name_set *names, struct text name, uint32_t *number);

struct text name_set_get(const struct name_set *names, uint32_t number);

#endif

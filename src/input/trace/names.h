/* A set of texts, numbered from 0 in the order in which they first came. A zeroed set is empty. */
#ifndef LBSH_INPUT_TRACE_NAMES_H
#define LBSH_INPUT_TRACE_NAMES_H

#include "base/buffer.h"

#include <stdint.h>

struct names {
    struct buffer bytes; /* the names, back to back */
    size_t *ends;
    size_t ends_capacity;
    uint32_t count;
    uint32_t *slots; /* open addressing: a name's number plus 1, or 0 */
    size_t slot_count;
    uint64_t seed;
    uint32_t last; /* the number given last, which is often asked for again */
};

void names_free(struct names *names);

/* Finds or adds a name that is not empty. False if memory runs out. */
bool names_add(struct names *names, struct text name, uint32_t *number);

struct text names_get(const struct names *names, uint32_t number);

#endif

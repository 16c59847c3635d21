/* A name with its hash, which can be worked out, and its slot fetched, ahead of time. */
#ifndef LBSH_CORE_KEY_H
#define LBSH_CORE_KEY_H

#include "base/names.h"

struct key {
    struct text text;   /* empty for none */
    struct name packed; /* name_of(text) */
    uint32_t hash;
};

#endif

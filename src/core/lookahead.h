/* Brings into the cache what coming requests will touch. In a large scenario each of them follows a
 * chain of five links through memory, and would wait for each in turn. These are only hints: they
 * change nothing, and may be wrong. */
#ifndef LBSH_CORE_LOOKAHEAD_H
#define LBSH_CORE_LOOKAHEAD_H

#include "core/core.h"

struct lookahead {
    uint32_t hash;  /* its slot is on its way already */
    bool of_object; /* a CONNECT's object; otherwise a DISCONNECT's id */
};

void lookahead_fetch(const struct core *core, const struct lookahead *requests, uint32_t count);

#endif

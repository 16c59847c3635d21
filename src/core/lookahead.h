/* Brings into the cache what coming requests will touch. In a large scenario each of them follows a
 * chain of five links through memory, and would wait for each in turn. These are only hints: they
 * change nothing, and may be wrong. */
#ifndef LBSH_CORE_LOOKAHEAD_H
#define LBSH_CORE_LOOKAHEAD_H

#include "core/events.h"

/* Whether the connections have outgrown the nearest caches, so that the rest of these pay. */
bool lookahead_pays(const struct core *core);

void lookahead_fetch_slots(const struct core *core, const struct key *id, const struct key *object);

struct lookahead {
    uint32_t hash;  /* its slot is on its way already */
    bool of_object; /* a CONNECT's object; otherwise a DISCONNECT's id */
};

void lookahead_fetch(const struct core *core, const struct lookahead *requests, uint32_t count);

#endif

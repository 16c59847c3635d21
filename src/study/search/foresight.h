/* Sees, part of the way through a replay, that its bounds are missed whatever follows. That takes
 * knowing how many requests there will be. */
#ifndef LBSH_STUDY_SEARCH_FORESIGHT_H
#define LBSH_STUDY_SEARCH_FORESIGHT_H

#include "study/search/bounds.h"

/* For variants that differ from the live scenario only in the pool and in what is `held`. It knows
 * nothing where those could change the number of requests. */
struct foresight foresight_of(const struct core *live, struct text entries,
                              const struct setting_change *held);

/* Once every figure that has a bound is sure to end above it, the misses so far, as bounds_misses
 * gives them. Until then 0. */
uint64_t foresight_sure_misses(const struct bounds *bounds, const struct core *core);

#endif

/* What must hold of the core's structures between ops. Each reports what does not, and returns
 * whether all did. */
#ifndef LBSH_TESTS_UNIT_CORE_INVARIANTS_H
#define LBSH_TESTS_UNIT_CORE_INVARIANTS_H

#include "core/core.h"

/* `expected` gives each server's level, or NO_LEVEL. */
bool levels_hold(const struct levels *levels, const uint32_t *expected, uint32_t servers);

bool core_holds(const struct core *core);

#endif

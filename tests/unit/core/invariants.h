/* What must hold of the core's structures between ops. Each reports what does not, and returns
 * whether all did. */
#ifndef LBSH_TESTS_UNIT_CORE_INVARIANTS_H
#define LBSH_TESTS_UNIT_CORE_INVARIANTS_H

#include "core/core.h"
#include "unit/check.h"

/* Counts only failures, or the millions of checks would drown CUnit's totals. */
#define HOLDS(condition)                                                                           \
    do {                                                                                           \
        if (!(condition))                                                                          \
            return check_true(false, #condition, __FILE__, __LINE__);                              \
    } while (0)

/* `expected` gives each server's level, or NO_LEVEL. */
bool levels_hold(const struct levels *levels, const uint32_t *expected, uint32_t servers);

bool core_holds(const struct core *core);

/* A part of that: the lanes, rings and leaders, and that nobody waits in vain. Needs the path. */
bool queues_hold(const struct core *core);

#endif

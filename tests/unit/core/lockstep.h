/* One random scenario, run by the product and by the model side by side. */
#ifndef LBSH_TESTS_UNIT_CORE_LOCKSTEP_H
#define LBSH_TESTS_UNIT_CORE_LOCKSTEP_H

#include "unit/core/dice.h"

/* Whether they agree after every step: on each decision, the loads and the figures. If not, it
 * prints the scenario as a script, and how they differ at its end. */
bool lockstep_agrees(const struct outset *outset, const struct mix *mix, struct dice *dice);

#endif

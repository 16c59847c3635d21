/* Maglev's table, apart from the policy so that small ones can be checked against Envoy's. */
#ifndef LBSH_CORE_POLICY_MAGLEV_H
#define LBSH_CORE_POLICY_MAGLEV_H

#include "core/policy/choice.h"

/* Deals `size` slots, a prime number of them, to the servers in service; NO_SERVER if there is
 * none. */
bool maglev_fill(const struct choice *choice, server_id *table, uint32_t size);

#endif

/* Changes to the pool and to the settings. If one returns false it has failed the op and changed
 * nothing; it may also fail the op on the way, and return true. */
#ifndef LBSH_CORE_CHANGES_H
#define LBSH_CORE_CHANGES_H

#include "core/state.h"

bool changes_to_pool(struct core *core, const struct pool_change *change);
bool changes_to_settings(struct core *core, const struct setting_change *change);

/* The error for a server that does not exist, `typed` as the user gave it. Returns false. */
bool changes_no_such_server(const struct core *core, struct text typed, struct error *error);

#endif

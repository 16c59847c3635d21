/* A policy written in Lua. Each balancer runs the script's text once for itself, so its globals and
 * top-level locals are its own, as `self` is. */
#ifndef LBSH_CORE_LUA_SCRIPT_H
#define LBSH_CORE_LUA_SCRIPT_H

#include "base/progress.h"
#include "core/lua/limits.h"
#include "core/policy/policy.h"

/* Fails, saying why, in a build that has no Lua. */
bool script_is_supported(struct error *error);

/* Copies both texts, and tries the script's top level. The name is made fit to print and to write
 * in a command. NULL on failure. The policy must outlive every core and entry that has it. */
const struct policy *script_policy_new(struct text name, struct text text,
                                       struct progress *progress, struct error *error);
void script_policy_free(const struct policy *policy);

#endif

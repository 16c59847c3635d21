/* The part of Lua's own library that a policy gets. None of it reaches outside the state, depends
 * on an address or on the seed of Lua's string hashes, or runs long without counting its steps. */
#ifndef LBSH_CORE_LUA_SANDBOX_H
#define LBSH_CORE_LUA_SANDBOX_H

#include "core/lua/api.h"

/* Pushes a table of the globals. */
void sandbox_open(lua_State *state);

/* Replaces a value on the stack by its text, as `tostring` does here. */
const char *sandbox_to_text(lua_State *state, int index, size_t *length);

#endif

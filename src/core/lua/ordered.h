/* `pairs`, `next` and `table.sort` with one order on every run. Keys go by type (booleans, numbers,
 * strings) and then by value, and the sort is stable. */
#ifndef LBSH_CORE_LUA_ORDERED_H
#define LBSH_CORE_LUA_ORDERED_H

#include "core/lua/api.h"

int ordered_pairs(lua_State *state);
int ordered_next(lua_State *state);
int ordered_sort(lua_State *state);

#endif

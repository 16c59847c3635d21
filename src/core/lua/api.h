/* Lua's headers, which Debian keeps in a folder of their own. */
#ifndef LBSH_CORE_LUA_API_H
#define LBSH_CORE_LUA_API_H

#ifdef HAVE_LUA5_4_LUA_H
#include <lua5.4/lauxlib.h>
#include <lua5.4/lualib.h>
#else
#include <lauxlib.h>
#include <lualib.h>
#endif

#endif

#include "core/lua/sandbox.h"

#include "core/lua/machine.h"
#include "core/lua/ordered.h"

const char *sandbox_to_text(lua_State *state, int index, size_t *length)
{
    const int type = lua_type(state, index);
    const int top = lua_gettop(state);
    const bool has_own_text =
        type == LUA_TTABLE && luaL_getmetafield(state, index, "__tostring") != LUA_TNIL;
    lua_settop(state, top);
    if (has_own_text || type == LUA_TNIL || type == LUA_TBOOLEAN || type == LUA_TNUMBER ||
        type == LUA_TSTRING)
        luaL_tolstring(state, index, NULL);
    else
        lua_pushstring(state, lua_typename(state, type));
    lua_replace(state, index);
    return lua_tolstring(state, index, length);
}

static int to_text(lua_State *state)
{
    luaL_checkany(state, 1);
    lua_settop(state, 1);
    sandbox_to_text(state, 1, NULL);
    return 1;
}

/* Each of the guards below ends by calling Lua's own function, which is its upvalue. */
static int pass_on(lua_State *state)
{
    return lua_tocfunction(state, lua_upvalueindex(1))(state);
}

static int guard_format(lua_State *state)
{
    size_t length = 0;
    const char *format = luaL_checklstring(state, 1, &length);
    for (size_t at = 0; at < length; at++) {
        if (format[at] != '%')
            continue;
        at += 1 + strspn(format + at + 1, "-+ #0123456789.");
        if (at < length && format[at] == 'p')
            return luaL_error(state, "%%p gives an address, which differs from run to run");
    }
    for (int argument = 2; argument <= lua_gettop(state); argument++)
        if (lua_type(state, argument) > LUA_TSTRING)
            sandbox_to_text(state, argument, NULL);
    return pass_on(state);
}

static int guard_metatable(lua_State *state)
{
    for (const char *const *name = (const char *const[]){"__gc", "__mode", NULL};
         *name && lua_istable(state, 2); name++) {
        lua_pushstring(state, *name);
        if (lua_rawget(state, 2) != LUA_TNIL)
            return luaL_error(
                state, "%s depends on when garbage is collected, which may differ from run to run",
                *name);
        lua_pop(state, 1);
    }
    return pass_on(state);
}

static uint64_t distance(lua_Integer from, lua_Integer to)
{
    return to > from ? (uint64_t)to - (uint64_t)from : 0;
}

static lua_Integer length_of_list(lua_State *state)
{
    luaL_checktype(state, 1, LUA_TTABLE);
    if (luaL_getmetafield(state, 1, "__len") != LUA_TNIL)
        luaL_error(state, "the functions of `table` take no table with __len here");
    return (lua_Integer)lua_rawlen(state, 1);
}

static int guard_insert(lua_State *state)
{
    const lua_Integer length = length_of_list(state);
    machine_spend(state, lua_gettop(state) > 2 ? distance(luaL_checkinteger(state, 2), length) : 0);
    return pass_on(state);
}

static int guard_remove(lua_State *state)
{
    const lua_Integer length = length_of_list(state);
    machine_spend(state, distance(luaL_optinteger(state, 2, length), length));
    return pass_on(state);
}

static int guard_range(lua_State *state, int first)
{
    const lua_Integer length = length_of_list(state);
    machine_spend(state, distance(luaL_optinteger(state, first, 1),
                                  luaL_optinteger(state, first + 1, length)));
    return pass_on(state);
}

static int guard_move_or_unpack(lua_State *state)
{
    return guard_range(state, 2);
}

static int guard_concat(lua_State *state)
{
    return guard_range(state, 3);
}

static int guard_repeat(lua_State *state)
{
    machine_spend(state, distance(0, luaL_checkinteger(state, 2)));
    return pass_on(state);
}

/* Replaces the library on top of the stack by a table of the listed functions, guarded where they
 * have one. */
static void keep_only(lua_State *state, const luaL_Reg *kept)
{
    lua_newtable(state);
    for (; kept->name; kept++) {
        lua_getfield(state, -2, kept->name);
        if (kept->func)
            lua_pushcclosure(state, kept->func, 1);
        lua_setfield(state, -2, kept->name);
    }
    lua_remove(state, -2);
}

static void open_library(lua_State *state, lua_CFunction open)
{
    lua_pushcfunction(state, open);
    lua_call(state, 0, 1);
}

/* Without pcall, no script can catch the error that stops it. Patterns are left out, as one match
 * can take years. */
void sandbox_open(lua_State *state)
{
    static const luaL_Reg base[] = {
        {"assert", NULL},   {"error", NULL},        {"getmetatable", NULL},
        {"ipairs", NULL},   {"next", ordered_next}, {"pairs", ordered_pairs},
        {"rawequal", NULL}, {"rawget", NULL},       {"rawlen", NULL},
        {"rawset", NULL},   {"select", NULL},       {"setmetatable", guard_metatable},
        {"tonumber", NULL}, {"tostring", to_text},  {"type", NULL},
        {NULL, NULL}};
    static const luaL_Reg table[] = {{"concat", guard_concat},         {"insert", guard_insert},
                                     {"move", guard_move_or_unpack},   {"pack", NULL},
                                     {"remove", guard_remove},         {"sort", ordered_sort},
                                     {"unpack", guard_move_or_unpack}, {NULL, NULL}};
    static const luaL_Reg string[] = {{"byte", NULL},    {"char", NULL},  {"format", guard_format},
                                      {"len", NULL},     {"lower", NULL}, {"rep", guard_repeat},
                                      {"reverse", NULL}, {"sub", NULL},   {"upper", NULL},
                                      {NULL, NULL}};
    open_library(state, luaopen_base);
    keep_only(state, base);
    open_library(state, luaopen_math);
    lua_setfield(state, -2, "math");
    open_library(state, luaopen_table);
    keep_only(state, table);
    lua_setfield(state, -2, "table");
    open_library(state, luaopen_string);
    keep_only(state, string);

    /* The methods of strings are that library too. */
    lua_pushliteral(state, "");
    lua_getmetatable(state, -1);
    lua_pushvalue(state, -3);
    lua_setfield(state, -2, "__index");
    lua_pop(state, 2);
    lua_setfield(state, -2, "string");
}

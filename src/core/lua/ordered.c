#include "core/lua/ordered.h"

#include "core/lua/machine.h"

static void check_key(lua_State *state, int index)
{
    const int type = lua_type(state, index);
    if (type != LUA_TBOOLEAN && type != LUA_TNUMBER && type != LUA_TSTRING)
        luaL_error(state,
                   "a key that is a %s has no place in an order that is the same on every run; use "
                   "numbers or strings as keys",
                   lua_typename(state, type));
}

/* Of the two on top of the stack, which it pops. lbsh never sets the locale's collation. */
static bool key_is_less(lua_State *state)
{
    const int type = lua_type(state, -2);
    bool less = type < lua_type(state, -1);
    if (type == lua_type(state, -1))
        less = type == LUA_TBOOLEAN ? lua_toboolean(state, -2) < lua_toboolean(state, -1)
                                    : lua_compare(state, -2, -1, LUA_OPLT);
    lua_pop(state, 2);
    return less;
}

/* The same for table.sort, whose second argument may be a function. */
static bool value_is_less(lua_State *state)
{
    if (lua_isnil(state, 2)) {
        const bool less = lua_compare(state, -2, -1, LUA_OPLT);
        lua_pop(state, 2);
        return less;
    }
    lua_pushvalue(state, 2);
    lua_insert(state, -3);
    lua_call(state, 2, 1);
    const bool less = lua_toboolean(state, -1);
    lua_pop(state, 1);
    return less;
}

/* Replaces the list on top of the stack by a sorted one. */
static void merge_sort(lua_State *state, lua_Integer count, bool (*is_less)(lua_State *))
{
    const int from = lua_gettop(state);
    lua_newtable(state);
    for (lua_Integer width = 1; width < count; width *= 2) {
        machine_spend(state, 4 * (uint64_t)count);
        for (lua_Integer out = 1, left = 1, right = 1, middle = 1, end = 1; out <= count; out++) {
            if (out == end) {
                left = out;
                right = middle = LESSER(out + width, count + 1);
                end = LESSER(middle + width, count + 1);
            }
            bool takes_right = left == middle;
            if (!takes_right && right < end) {
                lua_rawgeti(state, from, right);
                lua_rawgeti(state, from, left);
                takes_right = is_less(state);
            }
            lua_rawgeti(state, from, takes_right ? right++ : left++);
            lua_rawseti(state, from + 1, out);
        }
        lua_insert(state, from);
    }
    lua_pop(state, 1);
}

int ordered_sort(lua_State *state)
{
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_settop(state, 2);
    const lua_Integer count = luaL_len(state, 1);
    machine_spend(state, count > 0 ? (uint64_t)count : 0);
    lua_newtable(state);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_geti(state, 1, i);
        lua_rawseti(state, -2, i);
    }
    merge_sort(state, count, value_is_less);
    for (lua_Integer i = 1; i <= count; i++) {
        lua_rawgeti(state, -1, i);
        lua_seti(state, 1, i);
    }
    return 0;
}

/* Its upvalues are the sorted keys and how many of them have been given. */
static int step_through_keys(lua_State *state)
{
    luaL_checktype(state, 1, LUA_TTABLE);
    for (lua_Integer given = lua_tointeger(state, lua_upvalueindex(2));
         lua_rawgeti(state, lua_upvalueindex(1), ++given) != LUA_TNIL; lua_pop(state, 2)) {
        lua_pushvalue(state, -1);
        if (lua_rawget(state, 1) != LUA_TNIL) {
            lua_pushinteger(state, given);
            lua_replace(state, lua_upvalueindex(2));
            return 2;
        }
    }
    return 1;
}

int ordered_pairs(lua_State *state)
{
    if (luaL_getmetafield(state, 1, "__pairs") != LUA_TNIL) {
        lua_pushvalue(state, 1);
        lua_call(state, 1, 3);
        return 3;
    }
    luaL_checktype(state, 1, LUA_TTABLE);
    lua_settop(state, 1);
    lua_newtable(state);
    lua_Integer count = 0;
    lua_pushnil(state);
    while (lua_next(state, 1)) {
        check_key(state, -2);
        lua_copy(state, -2, -1); /* the key, in place of its value */
        lua_rawseti(state, 2, ++count);
    }
    merge_sort(state, count, key_is_less);
    lua_pushinteger(state, 0);
    lua_pushcclosure(state, step_through_keys, 2);
    lua_insert(state, 1);
    return 2;
}

static bool keys_are_in_order(lua_State *state, int first, int second)
{
    lua_pushvalue(state, first);
    lua_pushvalue(state, second);
    return key_is_less(state);
}

/* A scan for the least key after the given one. */
int ordered_next(lua_State *state)
{
    enum { TABLE = 1, AFTER, BEST, KEY };
    uint64_t count = 0;
    luaL_checktype(state, TABLE, LUA_TTABLE);
    lua_settop(state, AFTER);
    lua_settop(state, KEY);
    for (; lua_next(state, TABLE); count++) {
        lua_pop(state, 1);
        check_key(state, KEY);
        if ((lua_isnil(state, AFTER) || keys_are_in_order(state, AFTER, KEY)) &&
            (lua_isnil(state, BEST) || keys_are_in_order(state, KEY, BEST)))
            lua_copy(state, KEY, BEST);
    }
    machine_spend(state, 4 * count);
    lua_pushvalue(state, BEST);
    return lua_rawget(state, TABLE) == LUA_TNIL ? 1 : 2;
}

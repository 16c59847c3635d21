/* What a policy in Lua sees of the simulation: `pool`, `request`, and lbsh's own globals. */
#ifndef LBSH_CORE_LUA_BINDINGS_H
#define LBSH_CORE_LUA_BINDINGS_H

#include "core/lua/api.h"
#include "core/lua/machine.h"
#include "core/policy/choice.h"

enum script_hook { HOOK_LOAD, HOOK_PICK, HOOK_OWNER, HOOK_FINISHED };

/* One call of a script's hook. */
struct script_call {
    struct machine_call common;
    enum script_hook kind; /* for HOOK_OWNER, all servers in service have room and no load */
    const struct choice *choice;
    const struct identity *who;
    server_id server; /* that was picked, or on which a try has ended */
    micros time;
    bool succeeded;
};

static inline struct script_call *bindings_call(lua_State *state)
{
    return CONTAINER_OF(machine_current_call(state), struct script_call, common);
}

/* Adds to the table of globals that is on top of the stack. */
void bindings_add_globals(lua_State *state);

/* Each pushes one value. */
void bindings_push_pool(lua_State *state);
void bindings_push_request_type(lua_State *state);
void bindings_push_request(lua_State *state, int type_index);

/* The server that a value on the stack stands for; raises an error, which starts with `what`, if
 * none. */
server_id bindings_server(lua_State *state, int index, const char *what);

bool bindings_has_room(const struct script_call *call, server_id server);

#endif

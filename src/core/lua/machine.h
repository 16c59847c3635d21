/* A Lua state that can be copied, and that nothing can keep busy for long.
 *
 * A copy shares the arena with its original. Whichever is to run has its own bytes put there first,
 * and the other's are kept aside. So globals, upvalues and all else are simply part of the
 * simulation. Copies of one machine stay on one thread. */
#ifndef LBSH_CORE_LUA_MACHINE_H
#define LBSH_CORE_LUA_MACHINE_H

#include "base/effort.h"
#include "core/lua/limits.h"

/* The name to load a script under. Lua would cut a long one short, so messages get the file's
 * later. */
#define MACHINE_CHUNK "policy"

struct machine;
struct lua_State;

/* One call into Lua. */
struct machine_call {
    const char *file; /* the script's name, for messages */
    struct effort *effort;
    /* For a new state; returns the function that answers calls. */
    int (*set_up)(struct lua_State *state);

    /* The machine's own. */
    uint64_t steps;
    uint64_t next_look;
    double deadline;
};

/* Both return NULL without memory. */
struct machine *machine_new(void);
struct machine *machine_copy(const struct machine *machine);
void machine_free(struct machine *machine);

/* Calls the function that `set_up` gave. If that fails the effort has failed, and the state is
 * lost. `said` is its result if that is a string, and is valid until any copy runs again. */
bool machine_run(struct machine *machine, struct machine_call *call, struct text *said);

/* For the C functions that Lua calls. */

struct machine_call *machine_current_call(struct lua_State *state);

/* Counts work that Lua's own instructions do not show, and raises an error if there has been too
 * much. */
void machine_spend(struct lua_State *state, uint64_t steps);

#endif

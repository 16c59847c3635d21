#include "core/lua/machine.h"

#include "base/escape.h"
#include "base/memory.h"
#include "core/lua/api.h"
#include "core/lua/arena.h"

#include <time.h>

enum { STEPS_A_HOOK = 1000, STEPS_A_LOOK = 20000, LUA_STEPS_IN_A_STEP = 4 };

/* The bottom of a state's stack. */
enum { AT_HANDLER = 1, AT_FUNCTION };

enum excess { EXCESS_NONE, EXCESS_OF_MEMORY, EXCESS_OF_STRING };

/* What a machine and its copies share. */
struct shared_arena {
    struct arena *arena;
    struct machine *occupant; /* whose bytes are in the arena, or NULL */
    uint32_t users;
    struct machine_call *call;
    enum excess excess;
};

struct machine {
    struct shared_arena *shared;
    lua_State *state; /* NULL until it is set up, and after a failure */
    char *saved;      /* the arena's used part, while another is the occupant */
    size_t saved_bytes;
};

struct machine *machine_new(void)
{
    struct machine *machine = memory_new(1, sizeof *machine);
    struct shared_arena *shared = memory_new(1, sizeof *shared);
    struct arena *arena = arena_new();
    if (machine && shared && arena) {
        *shared = (struct shared_arena){.arena = arena, .users = 1};
        machine->shared = shared;
        return machine;
    }
    free(machine);
    free(shared);
    free(arena);
    return NULL;
}

static bool save(struct machine *to, const struct machine *from)
{
    const struct shared_arena *shared = from->shared;
    const bool occupies = shared->occupant == from;
    const size_t bytes = occupies ? shared->arena->used : from->saved_bytes;
    to->saved_bytes = bytes;
    to->saved = from->state ? memory_clone(occupies ? (const char *)shared->arena : from->saved,
                                           bytes, bytes, 1)
                            : NULL;
    return to->saved || !from->state;
}

struct machine *machine_copy(const struct machine *machine)
{
    struct machine *copy = memory_clone(machine, 1, 1, sizeof *machine);
    if (!copy || !save(copy, machine)) {
        free(copy);
        return NULL;
    }
    copy->shared->users++;
    return copy;
}

void machine_free(struct machine *machine)
{
    if (!machine)
        return;
    struct shared_arena *shared = machine->shared;
    if (shared->occupant == machine)
        shared->occupant = NULL;
    if (--shared->users == 0) {
        free(shared->arena);
        free(shared);
    }
    free(machine->saved);
    free(machine);
}

static bool occupy(struct machine *machine)
{
    struct shared_arena *shared = machine->shared;
    if (shared->occupant == machine)
        return true;
    if (shared->occupant && !save(shared->occupant, shared->occupant))
        return false;
    if (machine->saved)
        memcpy(shared->arena, machine->saved, machine->saved_bytes);
    free(machine->saved);
    machine->saved = NULL;
    shared->occupant = machine;
    return true;
}

static struct shared_arena *shared_of(lua_State *state)
{
    return *(struct shared_arena **)lua_getextraspace(state);
}

struct machine_call *machine_current_call(lua_State *state)
{
    return shared_of(state)->call;
}

static double processor_seconds(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* The count of steps gives the same verdict on every run; the clock is there for steps that are
 * slow. */
void machine_spend(lua_State *state, uint64_t steps)
{
    struct machine_call *call = machine_current_call(state);
    steps = LESSER(steps, (uint64_t)MACHINE_MAX_STEPS + 1);
    call->steps += steps;
    if (!effort_spend(call->effort, steps / LUA_STEPS_IN_A_STEP))
        luaL_error(state, "stopped");
    if (call->steps < call->next_look)
        return;
    call->next_look = call->steps + STEPS_A_LOOK;
    const double now = processor_seconds();
    if (call->deadline == 0)
        call->deadline = now + MACHINE_MAX_SECONDS;
    if (call->steps > MACHINE_MAX_STEPS || now > call->deadline)
        luaL_error(state,
                   "this seems to be an endless loop: one call may take %d steps, or %d seconds",
                   MACHINE_MAX_STEPS, MACHINE_MAX_SECONDS);
}

static void on_count(lua_State *state, lua_Debug *where)
{
    (void)where;
    const enum excess excess = shared_of(state)->excess;
    if (excess == EXCESS_OF_MEMORY)
        luaL_error(state, "a policy may use %d MiB of memory, and this one has run over",
                   MACHINE_MAX_MIB);
    if (excess == EXCESS_OF_STRING)
        luaL_error(state, "a string may take %d bytes of memory, and this one has run over",
                   MACHINE_MAX_STRING);
    machine_spend(state, STEPS_A_HOOK);
}

/* Past a limit the memory is still given, and the next instruction fails: so the error has its
 * line. */
static void *allocate(void *context, void *block, size_t old_size, size_t size)
{
    struct shared_arena *shared = context;
    void *moved = arena_resize(shared->arena, block, old_size, size);
    const bool is_long_string = !block && old_size == LUA_TSTRING && size > MACHINE_MAX_STRING;
    if ((is_long_string || shared->arena->used > (size_t)MACHINE_MAX_MIB << 20) &&
        shared->excess == EXCESS_NONE) {
        shared->excess = is_long_string ? EXCESS_OF_STRING : EXCESS_OF_MEMORY;
        lua_sethook(shared->occupant->state, on_count, LUA_MASKCOUNT, 1);
    }
    return moved;
}

/* Makes sure that a message starts with a place in the script. */
static int place_error(lua_State *state)
{
    const char *message =
        lua_isstring(state, 1) ? lua_tostring(state, 1) : "an error that is no string";
    lua_Debug where;
    for (int level = 1; lua_getstack(state, level, &where); level++) {
        lua_getinfo(state, "Sl", &where);
        if (where.currentline <= 0)
            continue;
        if (strncmp(message, MACHINE_CHUNK ":", strlen(MACHINE_CHUNK ":")) != 0)
            message = lua_pushfstring(state, MACHINE_CHUNK ":%d: %s", where.currentline, message);
        break;
    }
    lua_pushstring(state, message);
    return 1;
}

static int begin(struct machine *machine)
{
    struct shared_arena *shared = machine->shared;
    arena_clear(shared->arena);
    machine->state = lua_newstate(allocate, shared); /* an empty arena has room for that */
    *(struct shared_arena **)lua_getextraspace(machine->state) = shared;
    lua_sethook(machine->state, on_count, LUA_MASKCOUNT, STEPS_A_HOOK);
    lua_pushcfunction(machine->state, place_error);
    lua_pushcfunction(machine->state, shared->call->set_up);
    return lua_pcall(machine->state, 0, 1, AT_HANDLER);
}

static bool fail(struct machine *machine, const struct machine_call *call, int status)
{
    struct text message =
        text_of(status == LUA_ERRMEM ? "it has run over the memory that a policy may use"
                                     : lua_tostring(machine->state, -1));
    const bool has_line = text_starts_with(message, MACHINE_CHUNK ":");
    message = text_after(message, has_line ? strlen(MACHINE_CHUNK ":") : 0);
    if (!call->effort->failed)
        error_set(call->effort->error, ERROR_HALTED, NULL, "%s:%s%s", call->file,
                  has_line ? "" : " ", show(message).text);
    machine->state = NULL;
    return effort_fail(call->effort);
}

bool machine_run(struct machine *machine, struct machine_call *call, struct text *said)
{
    if (!occupy(machine)) {
        (void)FAIL_MEMORY(call->effort->error);
        return effort_fail(call->effort);
    }
    machine->shared->call = call;
    machine->shared->excess = EXCESS_NONE;
    call->next_look = STEPS_A_LOOK;
    int status = machine->state ? LUA_OK : begin(machine);
    if (status == LUA_OK) {
        lua_settop(machine->state, AT_FUNCTION);
        lua_pushvalue(machine->state, AT_FUNCTION);
        status = lua_pcall(machine->state, 0, 1, AT_HANDLER);
    }
    if (status != LUA_OK || machine->shared->excess != EXCESS_NONE)
        return fail(machine, call, status == LUA_OK ? LUA_ERRMEM : status);
    *said = TEXT("");
    if (lua_type(machine->state, -1) == LUA_TSTRING)
        said->bytes = lua_tolstring(machine->state, -1, &said->length);
    return true;
}

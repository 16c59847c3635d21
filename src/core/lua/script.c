#include "core/lua/script.h"

#include "base/escape.h"
#include "base/memory.h"
#include "core/lua/bindings.h"
#include "core/lua/sandbox.h"

#include <inttypes.h>
#include <stdio.h>

/* With this on its first line, each run of the script is given its own globals. */
#define PROLOGUE "local _ENV = ...; "

enum { NAME_BYTES = 200, STEPS_A_CALL = 8 };

struct scripted_policy {
    struct policy policy;
    char name[NAME_BYTES + 1];
    size_t length;
    char program[]; /* the prologue, and then the script */
};

/* The upvalues of `answer_call`. */
enum {
    UP_PROGRAM = 1,
    UP_LIBRARY,
    UP_POOL,
    UP_REQUEST_TYPE,
    UP_GLOBALS,
    UP_SELVES,
    UP_COUNT = UP_SELVES
};

/* Its stack. */
enum { AT_GLOBALS = 1, AT_SELF };

static const struct scripted_policy *script_of(const struct choice *choice)
{
    return CONTAINER_OF(choice->settings->policy, const struct scripted_policy, policy);
}

/* Pushes the script's function of that name and then `self`; false if it has none. */
static bool push_hook(lua_State *state, const char *name)
{
    if (lua_getfield(state, AT_GLOBALS, name) == LUA_TNIL)
        return false;
    if (!lua_isfunction(state, -1))
        luaL_error(state,
                   "%s must be a function; if it is a variable of yours, give it another name",
                   name);
    lua_pushvalue(state, AT_SELF);
    return true;
}

static void begin_balancer(lua_State *state, const struct script_call *call)
{
    lua_settop(state, 0);
    lua_newtable(state);
    lua_newtable(state);
    lua_pushnil(state);
    while (lua_next(state, lua_upvalueindex(UP_LIBRARY))) { /* copies it to the globals */
        lua_pushvalue(state, -2);
        lua_insert(state, -2);
        lua_rawset(state, AT_GLOBALS);
    }
    lua_pushvalue(state, AT_GLOBALS);
    lua_setfield(state, AT_GLOBALS, "_G");
    lua_pushvalue(state, lua_upvalueindex(UP_PROGRAM));
    lua_pushvalue(state, AT_GLOBALS);
    lua_call(state, 1, 0);
    if (lua_getfield(state, AT_GLOBALS, "pick") != LUA_TFUNCTION)
        luaL_error(state, "there is no function pick(self, pool, request); it must be global, so "
                          "write no 'local' before it");
    if (call->kind != HOOK_LOAD && push_hook(state, "start")) {
        lua_pushvalue(state, lua_upvalueindex(UP_POOL));
        lua_call(state, 2, 0);
    }
    lua_settop(state, AT_SELF);
    lua_pushvalue(state, AT_GLOBALS);
    lua_rawseti(state, lua_upvalueindex(UP_GLOBALS), call->choice->balancer + 1);
    lua_pushvalue(state, AT_SELF);
    lua_rawseti(state, lua_upvalueindex(UP_SELVES), call->choice->balancer + 1);
}

/* A wrong answer is blamed on the line where pick begins. */
static const char *blame_pick(lua_State *state, int pick)
{
    lua_Debug where;
    lua_pushvalue(state, pick);
    lua_getinfo(state, ">S", &where);
    return lua_pushfstring(state, MACHINE_CHUNK ":%d: pick returned", where.linedefined);
}

/* Leaves the reason on top of the stack. */
static void call_pick(lua_State *state, struct script_call *call)
{
    enum { AT_PICK = AT_SELF + 1, AT_SERVER, AT_REASON };
    if (lua_getfield(state, AT_GLOBALS, "pick") != LUA_TFUNCTION)
        luaL_error(state, "pick is no function any more; if it is also a variable of yours, write "
                          "'local' before that");
    lua_pushvalue(state, AT_PICK);
    lua_pushvalue(state, AT_SELF);
    lua_pushvalue(state, lua_upvalueindex(UP_POOL));
    bindings_push_request(state, lua_upvalueindex(UP_REQUEST_TYPE));
    lua_call(state, 3, 2);
    if (lua_isnil(state, AT_SERVER))
        return;
    const uint64_t index =
        (uint64_t)lua_tointeger(state, AT_SERVER) - call->choice->settings->first_server;
    if (lua_isinteger(state, AT_SERVER) && index < call->choice->view->count &&
        bindings_has_room(call, (server_id)index)) {
        call->server = (server_id)index;
        return;
    }
    const char *blame = blame_pick(state, AT_PICK);
    call->server = bindings_server(state, AT_SERVER, blame);
    if (!bindings_has_room(call, call->server))
        luaL_error(state,
                   "%s server %I, which is %s; choose among pool:open(), or return nil to reject",
                   blame, lua_tointeger(state, AT_SERVER),
                   belief_obstacle(&call->choice->view->of[call->server]));
    lua_settop(state, AT_REASON);
}

static int answer_call(lua_State *state)
{
    struct script_call *call = bindings_call(state);
    lua_rawgeti(state, lua_upvalueindex(UP_GLOBALS), call->choice->balancer + 1);
    if (lua_rawgeti(state, lua_upvalueindex(UP_SELVES), call->choice->balancer + 1) == LUA_TNIL)
        begin_balancer(state, call);
    if (call->kind == HOOK_PICK || call->kind == HOOK_OWNER) {
        call_pick(state, call);
        return 1;
    }
    if (call->kind == HOOK_FINISHED && push_hook(state, "finished")) {
        lua_pushinteger(state, choice_number(call->choice, call->server));
        lua_pushnumber(state, micros_to_seconds(call->time));
        lua_pushboolean(state, call->succeeded);
        lua_call(state, 4, 0);
    }
    return 0;
}

static int set_up(lua_State *state)
{
    const struct scripted_policy *script = script_of(bindings_call(state)->choice);
    if (luaL_loadbufferx(state, script->program, script->length, "=" MACHINE_CHUNK, "t") != LUA_OK)
        return lua_error(state);
    sandbox_open(state);
    bindings_add_globals(state);
    bindings_push_pool(state);
    bindings_push_request_type(state);
    lua_newtable(state);
    lua_newtable(state);
    lua_pushcclosure(state, answer_call, UP_COUNT);
    return 1;
}

static void append_advice(struct error *error)
{
    static const char *const missing[] = {"os",   "io",      "require", "dofile",    "loadfile",
                                          "load", "package", "debug",   "coroutine", "pcall",
                                          "find", "match",   "gmatch",  "gsub"};
    for (size_t i = 0; i < COUNT_OF(missing); i++) {
        char quoted[16];
        snprintf(quoted, sizeof quoted, " '%s')", missing[i]);
        if (strstr(error->message, "nil value") && strstr(error->message, quoted))
            error_append(error, "; a policy has no %s, and HELP LUA says what it has", missing[i]);
    }
}

static void append_occasion(const struct script_call *call, struct error *error)
{
    if (call->kind == HOOK_FINISHED)
        error_append(error, " (as a try ended on server %" PRIu32 ", at %s)",
                     choice_number(call->choice, call->server),
                     micros_text(*call->choice->now).text);
    else if (call->kind == HOOK_OWNER)
        error_append(error, " (while placing the key %s)", show(call->who->object).text);
    else if (call->kind == HOOK_PICK && call->who->id.length > 0)
        error_append(error, " (while placing %s)", show(call->who->id).text);
    else if (call->kind == HOOK_PICK)
        error_append(error, " (while placing request:%" PRIu64 ")", call->who->serial);
}

static bool run(struct script_call *call)
{
    const struct choice *choice = call->choice;
    struct policy_commons *commons = choice->commons;
    struct effort *effort = choice->effort;
    if (effort->failed)
        return false;
    if (!commons->machine && !(commons->machine = machine_new())) {
        (void)FAIL_MEMORY(effort->error);
        return effort_fail(effort);
    }
    call->common = (struct machine_call){
        .file = choice->settings->policy->name, .effort = effort, .set_up = set_up};
    effort->steps += STEPS_A_CALL;
    if (machine_run(commons->machine, &call->common, &commons->said))
        return true;
    if (effort->error->kind == ERROR_HALTED) {
        append_advice(effort->error);
        append_occasion(call, effort->error);
    }
    return false;
}

static server_id pick(const struct choice *choice, const struct identity *who,
                      struct reason *reason)
{
    (void)reason;
    struct script_call call = {
        .kind = HOOK_PICK, .choice = choice, .who = who, .server = NO_SERVER};
    return run(&call) ? call.server : NO_SERVER;
}

static server_id owner(const struct choice *choice, struct text key)
{
    struct script_call call = {.kind = HOOK_OWNER,
                               .choice = choice,
                               .who = &(struct identity){.object = key},
                               .server = NO_SERVER};
    return choice->view->in_service.count > 0 && run(&call) ? call.server : NO_SERVER;
}

static void finished(const struct choice *choice, server_id server, micros time, bool succeeded)
{
    run(&(struct script_call){.kind = HOOK_FINISHED,
                              .choice = choice,
                              .server = server,
                              .time = time,
                              .succeeded = succeeded});
}

static void describe(const struct choice *choice, const struct decision *decision,
                     struct buffer *out)
{
    const struct text said = choice->commons->said;
    const char *silence =
        decision->server == NO_SERVER ? "pick returned nil" : "pick gave no reason";
    buffer_add_string(out, said.length > 0 ? show(said).text : silence);
}

/* A long name keeps its end. */
static void write_name(char *out, struct text name)
{
    name = text_after(name, name.length - LESSER(name.length, (size_t)NAME_BYTES));
    const bool is_printable = text_equal(text_of(show(name).text), name);
    for (size_t i = 0; i < name.length; i++) {
        const char byte = name.bytes[i];
        const bool is_plain = (byte >= ' ' && byte <= '~') || is_printable;
        out[i] = is_plain && !strchr("\"'", byte) ? byte : '_';
    }
}

static bool try_top_level(const struct policy *policy, struct progress *progress,
                          struct error *error)
{
    const struct settings settings = {.policy = policy};
    struct sink *const deaf = &(struct sink){0};
    struct policy_commons commons = {.sink = &deaf};
    struct policy_state state = {.random = random_start(1, 0, RANDOM_POLICY)};
    struct effort effort = {0};
    const struct choice choice = {.settings = &settings,
                                  .state = &state,
                                  .effort = &effort,
                                  .now = &(micros){0},
                                  .commons = &commons};
    effort_begin(&effort, progress, error);
    const bool ran = run(&(struct script_call){.kind = HOOK_LOAD, .choice = &choice});
    machine_free(commons.machine);
    return ran;
}

bool script_is_supported(struct error *error)
{
    (void)error;
    return true;
}

const struct policy *script_policy_new(struct text name, struct text text,
                                       struct progress *progress, struct error *error)
{
    struct scripted_policy *script = memory_new(sizeof *script + strlen(PROLOGUE) + text.length, 1);
    if (!script) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    char *start = text_copy(script->program, TEXT(PROLOGUE));
    script->length = (size_t)(text_copy(start, text) - script->program);
    if (text_ends_with(text, "\n"))
        script->length--; /* or an error at its end would be one line past it */
    if (text_starts_with(text, "#!"))
        start[0] = start[1] = '-'; /* makes that line a comment */
    write_name(script->name, name);
    script->policy = (struct policy){
        .name = script->name,
        .summary = "a policy in Lua",
        .spread = SPREAD_NONE,
        .weighted = true,
        .reads_loads = true,
        .declines = true,
        .reads.has[SETTING_SEED] = true,
        .script = {start, text.length},
        .pick = pick,
        .describe = describe,
        .finished = finished,
        .owner = owner,
    };
    if (try_top_level(&script->policy, progress, error))
        return &script->policy;
    free(script);
    return NULL;
}

void script_policy_free(const struct policy *policy)
{
    free(CONTAINER_OF(policy, struct scripted_policy, policy));
}

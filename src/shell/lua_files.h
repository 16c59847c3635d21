/* The policies in Lua that a shell has loaded. They are kept until it ends, as the journal points
 * to them; the same name and text are kept once. */
#ifndef LBSH_SHELL_LUA_FILES_H
#define LBSH_SHELL_LUA_FILES_H

#include "core/orders.h"
#include "core/policy/policy.h"

struct shell;

struct lua_files {
    struct policy_loader loader;
    const struct policy **policies;
    size_t count;
    size_t capacity;
    struct buffer given;          /* by LUA, to stand for the next file that is named */
    struct origin given_at;       /* the first of those lines, in the last file that gave any */
    const struct policy *spelled; /* the last that was given so, or NULL */
};

void lua_files_init(struct lua_files *files);

/* Whether LUA lines stand for this name: new ones, or the last ones if no such file can be read. */
bool lua_files_stand_for(struct shell *shell, struct text file);

/* Drops the LUA lines of a file that has ended without using them. Returns the number of the first
 * of them, or 0 if there were none. */
uint32_t lua_files_drop_unused(struct lua_files *files, uint32_t file);

void lua_files_free(struct lua_files *files);

#endif

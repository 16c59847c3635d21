/* LUA: the text of a policy, within a script. */
#include "core/lua/script.h"
#include "shell/shell.h"

static bool run_lua(struct shell *shell, const struct call *call, struct error *error)
{
    struct buffer *given = &shell->lua_files.given;
    struct text line = text_trim_start(call->remainder);
    if (line.length == 0)
        return call_fail_missing(call, "the line of Lua", error);
    line = text_after(line, text_starts_with(line, "|"));
    if (given->length + line.length >= SCRIPT_MAX_BYTES)
        return FAIL(error, "a policy can have at most %d bytes", SCRIPT_MAX_BYTES);
    if (!buffer_reserve(given, line.length + 1)) {
        given->failed = false;
        return FAIL_MEMORY(error);
    }
    if (given->length == 0 || shell->lua_files.given_at.file != shell->source->file)
        shell->lua_files.given_at = shell_origin(shell);
    buffer_add(given, line);
    buffer_add_char(given, '\n');
    return true;
}

const struct command lua_command = {
    .name = NAME("LUA"),
    .group = GROUP_SET_UP,
    .usage = "[|]line",
    .summary = "give a policy's text, line by line",
    .help =
        "SAVE uses LUA lines to carry a policy's text in a script. Each gives one line of the "
        "text, and a | keeps the spaces after it. The next policy= that names a .lua file takes "
        "those lines, and does not read the file. The last such name goes on working while there "
        "is no file of that name. LUA lines that are unused when their file ends are an error.\n"
        "SET policy=mine.lua loads a policy of your own, and STARTER lua prints one to start from. "
        "A policy defines pick(self, pool, request), which returns a server with room, or nil to "
        "reject. It may also define start(self, pool) and finished(self, server, time, ok). self "
        "is a table for its state. pool has size, first, open(), draw(), has_room(s), load(s), "
        "weight(s), name(s) and probe(s). request has id, object, key, serial and try. There are "
        "also now(), hash(text, seed), print, math, table, and string without patterns.",
    .page = "lbsh-lua(7)",
    .example = "LUA function pick(self, pool) return pool:draw(), 'by luck' end\n"
               "SET policy=luck.lua\nCONNECT c1 o1\nWHY",
    .remainder = REMAINDER_TEXT,
    .run = run_lua,
};

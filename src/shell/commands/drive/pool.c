/* The commands that change the pool. */
#include "shell/commands/drive/pool.h"

#include "scenario/options.h"
#include "scenario/ranges.h"
#include "shell/apply.h"
#include "shell/commands/drive/fault.h"
#include "shell/commands/drive/orders.h"
#include "study/explain/story.h"

#include <inttypes.h>

extern const struct command shutdown_command, down_command, up_command, drain_command, add_command,
    server_command, fault_command;

static const struct command *const command_for[] = {
    [POOL_SHUTDOWN] = &shutdown_command,
    [POOL_DOWN] = &down_command,
    [POOL_UP] = &up_command,
    [POOL_DRAIN] = &drain_command,
    [POOL_ADD] = &add_command,
    [POOL_SERVER] = &server_command,
    [POOL_FAULT] = &fault_command,
};

static size_t action_of(const struct command *command)
{
    size_t action = 0;
    while (action < COUNT_OF(command_for) && command_for[action] != command)
        action++;
    return action;
}

bool server_parse(const struct core *core, struct text word, server_id *server, struct error *error)
{
    return range_parse_server(core, word, 0, server, error);
}

static bool check_name(const struct pool_change *change, struct text name, struct error *error)
{
    if (name.length == 0)
        return true;
    struct text rest = name;
    struct text word;
    if (range_is_numeric(name))
        return FAIL_AT(error, name, "a name cannot look like a number or a range, as '%s' does",
                       show(name).text);
    word_take(&rest, &word);
    if (word.length != name.length || text_contains(name, '"') || text_contains(name, '\''))
        return FAIL_AT(error, name, "a name cannot hold white space or quotes");
    if (name.length > MAX_ID_BYTES)
        return FAIL_AT(error, name, "a name can have at most %d bytes", MAX_ID_BYTES);
    return change->count == 1 || FAIL_AT(error, name, "one name cannot go to several servers");
}

static bool parse_servers(const struct core *core, const struct call *call,
                          struct pool_change *change, struct error *error)
{
    const uint64_t to_come = call->at ? core_census(core).servers_to_come : 0;
    int64_t added = 1;
    struct server_range range = {0};
    if (change->action == POOL_ADD
            ? !call_count(call, "the number of servers", MAX_SERVERS, &added, error)
            : !range_parse(core, call->operands[0], to_come, &range, error))
        return false;
    change->first = range.first;
    change->count = change->action == POOL_ADD ? (uint32_t)added : range.count;
    return true;
}

static bool parse_options(const struct call *call, struct entry *entry, struct error *error)
{
    const struct pool_change *change = &entry->change;
    if (change->action == POOL_FAULT)
        return fault_parse(call, entry, error);
    if (change->action == POOL_SERVER && call->option_count == 0)
        return call_fail_missing(call, "what to change", error);
    return order_read(call, entry, error) && check_name(change, change->attributes.name, error) &&
           check_name(change, change->attributes.logged_as, error) &&
           (!call->at || change->attributes.logged_as.length == 0 ||
            FAIL_AT(error, change->attributes.logged_as,
                    "logged-as= cannot be scheduled; give it before the log"));
}

static bool check_ends(const struct call *call, const struct entry *entry, struct error *error)
{
    struct text value;
    if (change_check(entry, error))
        return true;
    if (call_option(call, "at-least", &value) || call_option(call, "most-workers", &value))
        error->at = value.bytes;
    return false;
}

bool pool_run_change(struct shell *shell, const struct call *call, struct error *error)
{
    struct entry entry = order_entry(call, ENTRY_POOL);
    entry.change.action = (enum pool_action)action_of(call->command);
    return parse_servers(shell_core(shell), call, &entry.change, error) &&
           parse_options(call, &entry, error) && check_ends(call, &entry, error) &&
           apply_entry(shell, &entry, error);
}

static bool run_shutdown(struct shell *shell, const struct call *call, struct error *error)
{
    const struct settings *settings = core_settings(shell_core(shell));
    if (!pool_run_change(shell, call, error))
        return false;
    if (!call->at && shell->host->style.interactive && !shell->told.of_rules &&
        shell->source->kind != SOURCE_LESSON) {
        shell->told.of_rules = true;
        shell_note(shell,
                   "the rule sets differ on SHUTDOWN. Here it reroutes in order of %s, and %s; "
                   "RULES shows which are yours.",
                   settings->reroute_order == REROUTE_OLDEST
                       ? "first connection"
                       : setting_text(SETTING_REROUTE_ORDER, settings).text,
                   settings->reroute_to_self && settings->shutdown == SHUTDOWN_TEMPORARY
                       ? "the server can take its own back"
                       : "only to other servers");
    }
    return true;
}

static bool run_up(struct shell *shell, const struct call *call, struct error *error)
{
    struct server_range range = {0};
    if (call->at)
        return pool_run_change(shell, call, error);
    if (!range_parse(shell_core(shell), call->operands[0], 0, &range, error) ||
        !pool_run_change(shell, call, error))
        return false;
    const struct core *core = shell_core(shell);
    for (server_id server = range.first; server < range.first + range.count; server++) {
        const enum fault_kind fault = core_server(core, server).fault.kind;
        if (fault != FAULT_OFF) {
            shell_note(shell,
                       "UP repairs nothing, so server %" PRIu32
                       " is still %s; FAULT %s off ends the fault",
                       core_number(core, server), story_fault_word(fault),
                       show(call->operands[0]).text);
            break;
        }
    }
    return true;
}

const struct command shutdown_command = {
    .name = NAME("SHUTDOWN"),
    .group = GROUP_REQUESTS,
    .usage = "server",
    .summary = "evict its connections and reroute them",
    .help =
        "Evicts all of the server's connections, then places them again one by one and prints each "
        "placement; one that finds no room is lost. The server is back at once, unless it was down "
        "or draining. The rule sets differ here: see RULES. For a real outage, use DOWN.",
    .example = "CONNECT c1 o1\nSHUTDOWN 0",
    .required = 1,
    .is_request = true,
    .completes = {COMPLETE_SERVER},
    .run = run_shutdown,
    .can_be_scheduled = true,
};

const struct command down_command = {
    .name = NAME("DOWN"),
    .group = GROUP_POOL,
    .usage = "server",
    .summary = "take a server out",
    .help = "Evicts the connections of a server, or of a range such as 0-3, and reroutes them. It "
            "stays out until UP.",
    .example = "CONNECT c1 o1\nDOWN 0",
    .required = 1,
    .completes = {COMPLETE_SERVER},
    .run = pool_run_change,
    .can_be_scheduled = true,
};

const struct command up_command = {
    .name = NAME("UP"),
    .group = GROUP_POOL,
    .usage = "server",
    .summary = "bring a server back",
    .help = "Brings back a server, or a range, that is down or draining. No connection moves to "
            "it, and UP ends no FAULT.",
    .example = "DOWN 0\nUP 0",
    .required = 1,
    .completes = {COMPLETE_SERVER},
    .run = run_up,
    .can_be_scheduled = true,
};

const struct command drain_command = {
    .name = NAME("DRAIN"),
    .group = GROUP_POOL,
    .usage = "server",
    .summary = "let a server run empty",
    .help = "Stops new connections to a server, or a range, until UP. It keeps those that it has, "
            "and still takes those that are pinned to it. One that is down stays down.",
    .example = "DRAIN 0\nCONNECT c1 o1",
    .required = 1,
    .completes = {COMPLETE_SERVER},
    .run = pool_run_change,
    .can_be_scheduled = true,
};

const struct command add_command = {
    .name = NAME("ADD"),
    .group = GROUP_POOL,
    .usage = "[n] [capacity=] [weight=] [speed=] [workers=] [backup=] [name=]",
    .summary = "add servers",
    .help = "Adds one server, or n, with the next numbers. The options are those of SERVER.",
    .example = "ADD 2 capacity=10",
    .optional = 1,

    .run = pool_run_change,
    .can_be_scheduled = true,
};

const struct command server_command = {
    .name = NAME("SERVER"),
    .group = GROUP_POOL,
    .usage = "server [capacity=] [weight=] [speed=] [workers=] [backup=] [name=]",
    .summary = "change a server",
    .help = "Changes one server, or a range such as 0-3. A server above its new capacity keeps "
            "what it has. Weights run from 1 to 256, and count for the nginx, HAProxy and ring "
            "policies. A new speed holds for the work that the server starts from then on.",
    .details = "A name cannot look like a number or a range. The default names are srv.a, srv.b "
               "and so on, whatever first-server is.",
    .example = "SERVER 0 name=big capacity=10 weight=3\nSERVER 1-2 speed=0.5",
    .required = 1,

    .completes = {COMPLETE_SERVER},
    .run = pool_run_change,
    .can_be_scheduled = true,
};

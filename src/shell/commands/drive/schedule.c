/* The commands that schedule things. */
#include "scenario/script.h"
#include "shell/apply.h"
#include "shell/commands/drive/orders.h"
#include "shell/shell.h"

#include <inttypes.h>
#include <stdlib.h>

static bool list_pending(struct shell *shell, struct error *error)
{
    struct report report = {.table.progress = &shell->host->progress};
    struct buffer command = {0};
    const bool shortened = shell_shows_text(shell) && shell_style(shell)->interactive;
    const uint32_t total = core_census(shell_core(shell)).scheduled;
    const uint32_t rows =
        shortened ? LESSER(total, GREATER(shell_style(shell)->rows, 5U) - 4) : total;
    struct scheduled *pending = core_list_scheduled(shell_core(shell), rows);
    report.table.failed = !pending;
    table_column(&report.table, "time", COLUMN_PLAIN);
    table_column(&report.table, "command", COLUMN_PLAIN);
    for (uint32_t row = 0; pending && !report.table.failed && row < rows; row++) {
        const struct scheduled next = pending[row];
        command.length = 0;
        script_write_order(&command, &next.order, core_settings(shell_core(shell)));
        table_add(&report.table, cell_time(next.due));
        table_add(&report.table, cell_text(buffer_text(&command)));
    }
    if (rows < total)
        buffer_format(&report.after, "%" PRIu32 " more follow; to=FILE.csv lists all.\n",
                      total - rows);
    if (table_rows(&report.table) == 0 && shell_shows_text(shell)) {
        report.table.headless = true;
        buffer_add_string(&report.after, "Nothing is scheduled.\n");
    }
    report.table.failed = report.table.failed || command.failed;
    buffer_free(&command);
    free(pending);
    return shell_add_report(shell, &report, error);
}

static bool run_at(struct shell *shell, const struct call *call, struct error *error)
{
    struct moment at;
    struct text rest = call->remainder;
    struct text verb;
    struct call inner;
    if (call->count == 0)
        return list_pending(shell, error);
    if (!moment_parse(call->operands[0], &at, error))
        return false;
    if (!word_take_argument(&rest, &verb))
        return call_fail_missing(call, "the command", error);
    const struct command *command = command_find(verb);
    if (!command || !command->can_be_scheduled)
        return FAIL_AT(error, verb,
                       "'%s' is not among the commands that can be scheduled, such as DOWN, FAULT "
                       "and SET; HELP AT lists them",
                       show(verb).text);
    if (!at.from_now && at.time < core_now(shell_core(shell)) && shell->simulation.has_generated)
        return FAIL_AT(
            error, call->operands[0],
            "time cannot go back: the clock is at %s, past %s; to strike the traffic that has run, "
            "UNDO it, and run it again after this AT",
            micros_text(core_now(shell_core(shell))).text, micros_text(at.time).text);
    const bool bound =
        call_bind_text(&inner, command, verb, text_between(verb.bytes, text_end(rest)), error);
    inner.at = &at;
    return (bound && command->run(shell, &inner, error)) ||
           call_advise(&inner, text_between(call->line.bytes, verb.bytes), error);
}

const struct command at_command = {
    .name = NAME("AT"),
    .group = GROUP_POOL,
    .usage = "[time command]",
    .summary = "schedule a change, or traffic",
    .help = "Schedules DOWN, UP, DRAIN, SHUTDOWN, ADD, SERVER, FAULT, AUTOSCALE, SET or TRAFFIC "
            "for a time on the clock. A time such as +10m counts from now. The command fires when "
            "anything moves the clock that far, also in the middle of TRAFFIC or REPLAY. Scheduled "
            "traffic runs beside any other, with random numbers of its own. Bare AT lists what is "
            "pending.",
    .details = "A server that a pending ADD will create can be named by its number only. A "
               "scheduled SET fires under COMPARE too, and does not outlive the scenario. seed, "
               "balancers and first-server cannot be scheduled.",
    .example = "AT 10m DOWN 1\nAT +15m UP 1\nAT",
    .optional = 1,
    .remainder = REMAINDER_WORDS,
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_NOTHING, COMPLETE_SCHEDULED},
    .run = run_at,
};

/* The turn, counted from 0, that takes out the last server in service. Those that are out now stay
 * out until their turn; of a later rollout nothing is known. */
static uint32_t last_turn(const struct core *core, const struct rollout *rollout)
{
    const bool starts_now = rollout->at.time == (rollout->at.from_now ? 0 : core_now(core));
    server_id last = core_servers(core) - 1;
    while (starts_now && last > 0 && core_server(core, last).state != SERVER_UP)
        last--;
    return last / rollout->batch;
}

/* For a rollout whose first turn takes out all that are in service. */
static const char *remedy_for(const struct rollout *rollout, uint32_t servers)
{
    if (servers == 1)
        return "ADD a server first";
    return rollout->batch >= servers ? "give a smaller batch=" : "bring the others UP first";
}

static void warn_of_outage(struct shell *shell, const struct rollout *rollout, uint32_t turn)
{
    const char *const fault = rollout->boot > 0
                                  ? "this rollout has all servers down, draining or booting at once"
                                  : "this rollout has all servers down or draining at once";

    const micros out = rollout->drain + rollout->down + rollout->boot;
    if (turn > 0 && turn * rollout->every < out)
        shell_warn(shell, NULL, "%s, for %s; with every=%s each batch is back before the next goes",
                   fault, micros_text(out - turn * rollout->every).text, micros_text(out).text);
    else if (turn == 0)
        shell_warn(shell, NULL, "%s; %s", fault,
                   remedy_for(rollout, core_servers(shell_core(shell))));
}

static bool run_rollout(struct shell *shell, const struct call *call, struct error *error)
{
    struct entry entry = order_entry(call, ENTRY_ROLLOUT);
    if (!call_has_option(call, "down"))
        return call_fail_missing(call, "down=", error);
    if (!call_has_option(call, "every"))
        return call_fail_missing(call, "every=", error);
    if (!order_read(call, &entry, error))
        return false;
    const struct rollout rollout = entry.rollout;
    const uint32_t turn = last_turn(shell_core(shell), &rollout);
    if (!apply_entry(shell, &entry, error))
        return false;
    if (rollout.surge == 0 && !shell_in_lesson(shell))
        warn_of_outage(shell, &rollout, turn);
    return true;
}

const struct command rollout_command = {
    .name = NAME("ROLLOUT"),
    .group = GROUP_POOL,
    .usage = "down=time every=time [batch=n] [drain=time] [at=time] [surge=n] [boot=time]",
    .summary = "restart every server in turn",
    .help = "Schedules a restart of every server, in order of number. In its turn a server is "
            "first drained, and then down. The first turn begins now, unless at= is given. The "
            "clock must move for the rest to happen, so follow with TRAFFIC or WAIT.",
    .details = "The spare servers of surge= are like the last server. They are added before the "
               "first turn, and drained once the last server is back. Later rollouts leave them "
               "out. During boot= a server refuses as with FAULT crash, and that replaces any "
               "fault that it had. See ROLLING RESTARTS in lbsh(7).",
    .example = "ROLLOUT down=1m every=5m\nWAIT 15m",

    .run = run_rollout,
};

#include "shell/commands/why.h"

#include "shell/files.h"
#include "study/reason.h"

#include <inttypes.h>

bool why_show(struct shell *shell, const struct call *call, struct text id, uint64_t serial,
              struct error *error)
{
    const struct why_question question = {id, serial, &shell->files};
    struct why_answer answer = {0};
    struct destination destination;
    struct replay scenario;
    if (!shell_scenario(shell, &scenario, error) ||
        !destination_of(shell, call, false, &destination, error))
        return false;
    if (!why_ask(&scenario, &question, &answer, error) ||
        !(answer.found ||
          FAIL_AT(error, id, "no connection %s has arrived in this scenario", show(id).text))) {
        why_answer_free(&answer);
        return false;
    }
    struct report report = {answer.before, answer.scene, answer.after};
    return report_send(shell, &destination, &report, error);
}

static bool run_why(struct shell *shell, const struct call *call, struct error *error)
{
    const struct core *core = shell_core(shell);
    struct text id;
    if (!call_option(call, "id", &id) && call->count > 0)
        id = call->operands[0];
    /* WHY #1 has a comment, by the language's rules; but if #1 has arrived, it is surely meant. */
    struct text rest = call->remainder;
    struct text comment;
    if (id.length == 0 && word_take(&rest, &comment) && comment.length > 1 &&
        comment.bytes[0] == '#' && why_show(shell, call, comment, 0, error))
        return true;
    if (id.length == 0)
        return core_census(core).requests > 0
                   ? why_show(shell, call, id, core_census(core).last_decided, error)
                   : FAIL(error,
                          "nothing has been decided in this scenario yet; try CONNECT c1 o1");

    uint64_t serial = 0;
    if (!identity_is_serial(core, id, &serial))
        return why_show(shell, call, id, 0, error);
    if (serial >= core_census(core).requests)
        return FAIL_AT(error, id, "no %s; this scenario has had %" PRIu64 ", counted from 0",
                       show(id).text, core_census(core).requests);
    return why_show(shell, call, TEXT(""), serial, error);
}

const struct command why_command = {
    .name = NAME("WHY"),
    .group = GROUP_LOOK,
    .usage = "[id|request:N]",
    .summary = "explain a decision",
    .help = "Explains the last decision, or a connection's with its history, also if it was "
            "rejected, lost or has ended. It shows the loads as they were then and names the rule "
            "that decided. request:N counts all of the scenario's requests from 0. For an id that "
            "starts with #, write id=#1.",
    .example = "CONNECT c1 o1\nCONNECT c2 o2\nWHY c2",
    .optional = 1,
    .options = (const struct command_option[]){{"id", COMPLETE_CONNECTION, NULL}, {0}},
    .writes = true,
    .completes = {COMPLETE_CONNECTION},
    .run = run_why,
};

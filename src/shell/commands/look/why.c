#include "shell/commands/look/why.h"

#include "shell/files.h"
#include "study/explain/reason.h"

#include <inttypes.h>

static bool fail_unknown(const struct core *core, struct text id, struct error *error)
{
    const uint64_t requests = core_census(core).requests;
    int64_t number = 0;
    error_set(error, ERROR_INPUT, id.bytes, "no connection %s has arrived in this scenario",
              show(id).text);
    if (requests > 0 && number_scan(id, 1, &number) == NUMBER_EXACT)
        error_append(error, "; to ask by number, counted from 0, write WHY request:%" PRIu64,
                     LESSER((uint64_t)number, requests - 1));
    return false;
}

/* With `found`, an id that is unknown is no error. */
static bool explain(struct shell *shell, struct text id, uint64_t serial, bool *found,
                    struct error *error)
{
    const struct why_question question = {id, serial, &shell->files, shell->simulation.waypoints};
    struct why_answer answer = {0};
    struct replay scenario;
    if (!shell_scenario(shell, &scenario, error))
        return false;
    const bool asked = why_ask(&scenario, &question, &answer, error);
    if (found)
        *found = answer.found;
    if (!asked || !answer.found) {
        why_answer_free(&answer);
        return asked && (found || fail_unknown(shell_core(shell), id, error));
    }
    struct report report = {answer.before, answer.scene, answer.after};
    return shell_add_report(shell, &report, error);
}

bool why_show(struct shell *shell, struct text id, uint64_t serial, struct error *error)
{
    return explain(shell, id, serial, NULL, error);
}

/* Those worth asking about, among the requests that have ended since the last STATS clear. */
enum notable { NOTABLE_FAILED, NOTABLE_SLOWEST };
static const char *const notable_names[] = {"failed", "slowest", NULL};

/* In a hang, the requests of interest have not ended. */
static void note_slower_under_way(struct shell *shell)
{
    const struct core *core = shell_core(shell);
    const struct tally *tally = core_tally(core);
    struct connection_facts oldest = {.arrived = core_now(core)};
    for (connection_id at = core_live_from(core, 0); at != NO_CONNECTION;
         at = core_live_from(core, at + 1)) {
        const struct connection_facts facts = core_connection(core, at);
        if (!facts.endless && facts.arrived < oldest.arrived)
            oldest = facts;
    }
    const micros age = core_now(core) - oldest.arrived;
    if (age > (tally->slowest_plus_one > 0 ? tally->timed->longest : 0))
        shell_note(shell, "one request is still under way after %s; see WHY request:%" PRIu64,
                   micros_rounded_text(age).text, oldest.who.serial);
}

/* A connection with that very id comes first. */
static bool explain_notable(struct shell *shell, struct text id, enum notable which,
                            struct error *error)
{
    const struct tally *tally = core_tally(shell_core(shell));
    const bool exists = which == NOTABLE_FAILED ? tally->failed > 0 : tally->slowest_plus_one > 0;
    bool found = false;
    if (!explain(shell, id, 0, &found, error))
        return false;
    if (found)
        return true;
    if (which == NOTABLE_SLOWEST || !exists)
        note_slower_under_way(shell);
    if (!exists)
        return FAIL(error, "no %s since the scenario began or its counts were cleared",
                    which == NOTABLE_FAILED ? "request has failed" : "timed request has succeeded");
    return why_show(shell, TEXT(""),
                    which == NOTABLE_FAILED ? tally->last_failed : tally->slowest_plus_one - 1,
                    error);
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
        comment.bytes[0] == '#' && why_show(shell, comment, 0, error))
        return true;
    if (id.length == 0)
        return core_census(core).requests > 0
                   ? why_show(shell, id, core_census(core).last_decided, error)
                   : FAIL(error,
                          "nothing has been decided in this scenario yet; try CONNECT c1 o1");

    for (enum notable which = 0; notable_names[which]; which++)
        if (text_is(id, notable_names[which]))
            return explain_notable(shell, id, which, error);
    uint64_t serial = 0;
    if (!identity_is_serial(core, id, &serial))
        return why_show(shell, id, 0, error);
    if (serial >= core_census(core).requests)
        return FAIL_AT(error, id, "no %s; this scenario has had %" PRIu64 ", counted from 0",
                       show(id).text, core_census(core).requests);
    return why_show(shell, TEXT(""), serial, error);
}

const struct command why_command = {
    .name = NAME("WHY"),
    .group = GROUP_LOOK,
    .usage = "[id|request:N|failed|slowest]",
    .summary = "explain a decision",
    .help =
        "Explains the last decision. Given a request, it tells that request's whole life: each "
        "wait, try, eviction and back-off. The request may have been rejected or lost, or have "
        "ended. WHY shows the servers as they were and as the balancer believed them to be, and "
        "names the rule that decided.\n"
        "request:N counts all of the scenario's requests from 0. failed is the last request to "
        "fail, and slowest is the slowest to succeed. For an id that starts with #, write id=#1.",
    .details =
        "failed and slowest choose among the requests that have ended since the last STATS clear. "
        "If a connection has one of these words as its id, WHY explains that connection instead.",
    .example = "CONNECT c1 o1\nCONNECT c2 o2\nWHY c2",
    .optional = 1,
    .options = (const struct command_option[]){{.name = "id", .value = COMPLETE_CONNECTION}, {0}},
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_CONNECTION},
    .keywords = notable_names,
    .is_onlooker = true,
    .run = run_why,
};

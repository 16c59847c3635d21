#include "shell/commands/drive/fault.h"

#include "scenario/options.h"
#include "scenario/script.h"
#include "shell/commands/drive/orders.h"
#include "shell/commands/drive/pool.h"

static bool parse_kind(const struct call *call, struct fault *fault, struct error *error)
{
    struct text slow;
    struct text errors;
    size_t kind = FAULT_OFF;
    const uint32_t given = (uint32_t)call_option(call, "slow", &slow) +
                           call_option(call, "errors", &errors) + (call->count > 1);
    if (given == 0)
        return call_fail_missing(call, "the kind of fault", error);
    if (given > 1)
        return FAIL_AT(error, errors.length > 0 ? errors : slow,
                       "a server has one fault at a time, and a new one replaces the last");
    if (call->count == 1) {
        fault->kind = slow.length > 0 ? FAULT_SLOW : FAULT_ERRORS;
        return true;
    }
    if (!keyword_parse(call->operands[1], "fault", fault_names, &kind, error))
        return false;
    fault->kind = (enum fault_kind)kind;
    return kind < FAULT_SLOW || FAIL_AT(error, call->operands[1], "say how much, as in %s",
                                        kind == FAULT_SLOW ? "slow=3" : "errors=50%");
}

bool fault_parse(const struct call *call, struct entry *entry, struct error *error)
{
    struct fault *fault = &entry->change.fault;
    struct text value;
    *fault = (struct fault){.span = FOREVER};
    if (!parse_kind(call, fault, error))
        return false;
    if (fault->kind != FAULT_ERRORS && call_option(call, "after", &value))
        return FAIL_AT(
            error, value,
            "after= is the time that an error takes, so it needs errors=; AT starts a fault later");
    if (fault->kind != FAULT_ERRORS && call_option(call, "status", &value))
        return FAIL_AT(error, value, "status= is that of an error, so it needs errors=");
    if (fault->kind != FAULT_HANG && call_option(call, "unreachable", &value))
        return FAIL_AT(error, value, "unreachable= is a kind of hang, as in hang unreachable=on");
    static const char *const of_faults[] = {"for", "at-least", "passes-checks", "logged"};
    for (size_t i = 0; fault->kind == FAULT_OFF && i < COUNT_OF(of_faults); i++)
        if (call_option(call, of_faults[i], &value))
            return FAIL_AT(error, value, "off takes no %s=; schedule the next fault with AT",
                           of_faults[i]);
    if (!order_read(call, entry, error))
        return false;
    if (fault->passes_checks && !option_fits(option_with_key("fault.passes-checks"), entry) &&
        call_option(call, "passes-checks", &value))
        return FAIL_AT(error, value,
                       "a server that accepts no connection passes no check; passes-checks= goes "
                       "with hang, slow= and errors=");
    return true;
}

const struct command fault_command = {
    .name = NAME("FAULT"),
    .group = GROUP_POOL,
    .usage = "server crash|hang|stop|slow=n|errors=share|off [option=value...]",
    .summary = "break a server, and tell nobody",
    .help = "Breaks a server, or a range, without telling the balancer. The balancer finds out by "
            "health= or eject=, and a client by timeout=.\n"
            "With crash, the server fails what it has, as errors, and refuses what comes. With "
            "hang, it accepts, and all its work stands still. With stop, it refuses what comes and "
            "finishes what it has. slow= applies to work in progress too. An error needs no "
            "worker, and comes at once unless after= is given.\n"
            "A fault lasts until for= is over, or until the server's next fault. off makes the "
            "server well again. DOWN and UP do not.",
    .details = "A real program tells more faults apart; see lbsh-proxies(7). There a crash resets "
               "its connections, an error has a status, and a hung server may be unreachable.",
    .example = "SET health=2s\nFAULT 0 hang for=30s\nWAIT 7s\nSTATUS",
    .required = 1,
    .optional = 1,

    .common_word = true,
    .completes = {COMPLETE_SERVER, COMPLETE_KEYWORD},
    .keywords = (const char *const[]){"crash", "hang", "stop", "off", "slow=", "errors=", NULL},
    .run = pool_run_change,
    .can_be_scheduled = true,
};

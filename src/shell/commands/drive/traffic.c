#include "shell/commands/drive/traffic.h"

#include "shell/apply.h"
#include "shell/commands/drive/orders.h"
#include "shell/commands/drive/traffic_advice.h"
#include "shell/commands/import/rates_intake.h"
#include "shell/telling.h"

#include <inttypes.h>
#include <stdio.h>

/* Plain hashing keeps an object on one server by itself, so there a pin overrules nothing. */
static void warn_of_pins(struct shell *shell, const struct entry *entry, uint64_t pinned,
                         uint64_t requests)
{
    const struct policy *policy = core_settings(shell_core(shell))->policy;
    if (pinned <= requests / 2 || (policy->spread == SPREAD_BY_KEY && !policy->reads_loads) ||
        core_servers(shell_core(shell)) == 1 || shell_in_lesson(shell))
        return;
    tell(shell, FINDING_PINS_DECIDE,
         "pins decided %s%% of these requests, so %s had little say; to let it place them all, "
         "SET sticky=off first, or leave out %s=",
         rounded_text(100 * (double)pinned / (double)requests).text, policy->name,
         entry->kind == ENTRY_TRACE ? "object" : "objects");
}

static void add_count(char *out, size_t size, uint64_t count, const char *what)
{
    if (count > 0)
        snprintf(out + strlen(out), size - strlen(out), ", %" PRIu64 " %s", count, what);
}

bool traffic_apply(struct shell *shell, struct entry *entry, struct error *error)
{
    const struct tally before = *core_tally(shell_core(shell));
    const struct census earlier = core_census(shell_core(shell));
    const micros start = core_now(shell_core(shell));
    struct log *log = &shell->log;
    const uint64_t pinned_before = log->generated_pinned;
    if (!apply_entry(shell, entry, error))
        return false;
    const struct core *core = shell_core(shell);
    const struct tally *tally = core_tally(core);
    const struct census census = core_census(core);
    const uint64_t requests = census.requests - earlier.requests;
    char ends[160] = "";
    char left[80] = "";
    if (log->generated_rerouted + log->generated_lost > 0)
        snprintf(ends, sizeof ends, ", %" PRIu64 " rerouted, %" PRIu64 " lost",
                 log->generated_rerouted, log->generated_lost);
    log->generated_rerouted = log->generated_lost = 0;
    if (tally->failed - before.failed >
        tally->rejected - before.rejected + tally->lost - before.lost)
        add_count(ends, sizeof ends, tally->failed - before.failed, "failed");
    add_count(left, sizeof left, census.queued, "queued");
    shell_note(shell,
               "%" PRIu64 " request%s in %s: %" PRIu64 " placed, %" PRIu64 " rejected%s; %" PRIu32
               " active%s",
               requests, PLURAL(requests),
               seconds_rounded_text(micros_to_seconds(core_now(core) - start)).text,
               tally->placed - before.placed, tally->rejected - before.rejected, ends,
               census.active, left);
    if (census.stalls > earlier.stalls)
        tell(shell, FINDING_STALLED,
             "the traffic stopped early, as all its clients wait for requests that can never "
             "end; SET timeout= lets them give up");
    warn_of_pins(shell, entry, log->generated_pinned - pinned_before, requests);
    return true;
}

/* Fails for the first of these options that is given. */
static bool check_none_of(const struct call *call, const char *const *options, const char *why,
                          struct error *error)
{
    struct text value;
    for (; *options; options++)
        if (call_option(call, *options, &value))
            return FAIL_AT(error, value, "%s= %s", *options, why);
    return true;
}

static bool check_loop(const struct call *call, struct error *error)
{
    return check_none_of(
               call, (const char *const[]){"rate", "final-rate", "gap", "pace", "objects", NULL},
               "does not go with clients=: each sends when it has thought, and is an "
               "object of its own",
               error) &&
           (call_has_option(call, "think") || call_fail_missing(call, "think=", error));
}

static bool check_ramp(const struct call *call, struct text final_rate, struct error *error)
{
    if (call->count > 0)
        return FAIL_AT(
            error, final_rate,
            "final-rate= needs for=, the time in which the rate gets there, in place of a count");
    return check_none_of(call, (const char *const[]){"gap", "pace", NULL},
                         "does not go with final-rate=; give rate=", error) &&
           (call_has_option(call, "rate") || call_fail_missing(call, "rate=", error));
}

static bool check_table(const struct call *call, struct error *error)
{
    if (call->count > 0)
        return FAIL_AT(error, call->operands[0],
                       "a count does not go with rates=; for= cuts the table short");
    return check_none_of(
        call, (const char *const[]){"rate", "final-rate", "gap", "clients", "think", NULL},
        "does not go with rates=, whose table says when requests come; pace= scales it", error);
}

/* Whether the options that are given go together. */
static bool check_options(const struct call *call, struct error *error)
{
    struct text value;
    const bool has_table = call_has_option(call, "rates");
    if (!has_table &&
        !check_none_of(call, (const char *const[]){"column", "time-format", "checksum", NULL},
                       "needs rates=", error))
        return false;
    if (!has_table && call_option(call, "for", &value) == (call->count > 0))
        return call->count > 0 ? FAIL_AT(error, value, "give a count or for=, not both")
                               : call_fail_missing(call, "the count, or for=,", error);
    if (call_option(call, "skew", &value) && !call_has_option(call, "objects"))
        return FAIL_AT(error, value, "skew= needs objects=");
    if (!call_has_option(call, "duration"))
        return call_fail_missing(call, "duration=", error);
    if (has_table)
        return check_table(call, error);
    if (call_has_option(call, "clients"))
        return check_loop(call, error);
    if (call_option(call, "think", &value))
        return FAIL_AT(error, value, "think= needs clients=");
    if (call_option(call, "final-rate", &value))
        return check_ramp(call, value, error);
    if (call_option(call, "gap", &value))
        return !call_has_option(call, "rate") ||
               FAIL_AT(error, value, "give rate= or gap=, not both");
    return !call_option(call, "pace", &value) ||
           FAIL_AT(error, value, "pace= needs gap= or rates=");
}

/* Only a ramp may start from nothing, which is the same as giving it no rate. */
static struct call without_zero_rate(const struct call *call)
{
    struct call rest = *call;
    for (uint32_t i = 0; call_has_option(call, "final-rate") && i < rest.option_count; i++)
        if (strcmp(rest.options[i].name, "rate") == 0 && text_is(rest.options[i].value, "0"))
            rest.options[i].value.length = 0;
    return rest;
}

bool traffic_read(struct shell *shell, const struct call *call, struct entry *entry,
                  struct error *error)
{
    const struct call rest = without_zero_rate(call);
    struct traffic *traffic = &entry->traffic;
    struct text gap;
    int64_t count = 0;
    if (!call_count(call, "the count", INT64_C(1000000000000), &count, error) ||
        !check_options(call, error) || !order_read(&rest, entry, error))
        return false;
    traffic->count = (uint64_t)count;
    if (call_has_option(call, "rates"))
        return !shell || rates_take_in(shell, call, traffic, error);
    if (call_option(call, "gap", &gap) || call_option(call, "think", &gap)) {
        const bool good = traffic_check(entry, error);
        error->at = gap.bytes;
        return good;
    }
    if (call_has_option(call, "rate"))
        return true;
    traffic->rate = 1; /* of requests that never end, only the order matters */
    return (traffic->duration.law == LAW_FOREVER && traffic->count > 0) ||
           call_fail_missing(call, "rate=", error);
}

static bool run_traffic(struct shell *shell, const struct call *call, struct error *error)
{
    struct entry entry = order_entry(call, ENTRY_TRAFFIC);
    const bool ran =
        traffic_read(shell, call, &entry, error) &&
        (call->at ? apply_entry(shell, &entry, error) : traffic_apply(shell, &entry, error));
    if (call_has_option(call, "rates"))
        apply_release_traces(shell);
    return ran;
}

const struct command_option rates_options[] = {
    {.name = "rates",
     .value = COMPLETE_FILE,
     .summary = "a table of times and requests a second, to follow",
     .details = "See TABLES OF RATES in lbsh-import(7)."},
    {.name = "column", .summary = "the table's column of rates, by name or by number from 1"},
    {.name = "time-format", .summary = "how the table's times are written, as for REPLAY"},
    {0},
};

const struct command traffic_command = {
    .name = NAME("TRAFFIC"),
    .group = GROUP_LOAD,
    .usage = "count|for=time rate=R|gap=D|clients=n duration=D [option=value...]",
    .summary = "generate requests",
    .help = "Generates requests from the present time on. It prints one note for all, "
            "and no log. The clock stays at the last arrival, with work in flight. A rate R is so "
            "many a second, or is written as in 5400/m or 3/h. A distribution D is const(t), "
            "exp(mean), uniform(a,b), lognormal(mean,sigma), pareto(mean,shape), "
            "percentiles(p50,p99) or forever. With rates=file, a table of times and rates takes "
            "the place of the count and the rate.",
    .details = "final-rate= is reached at the end of for=. The objects are called o1, o2 and so "
               "on, and are drawn evenly unless skew= is above 0. A request without an object "
               "hashes by its serial number.\n"
               "percentiles(p50,p99) is the log-normal distribution with that median and that 99th "
               "percentile.\n"
               "In a closed loop each client is an object of its own, called client1 and so on. "
               "With for=, the clock then goes to the end of that time.",
    .example = "SERVERS 100\nSET workers=1\nTRAFFIC 20000 rate=90 duration=exp(1)",
    .optional = 1,
    .options = rates_options,
    .other_options = (const struct command_option[]){{.name = "checksum"}, {0}},

    .run = run_traffic,
    .advise = traffic_advise,
    .can_be_scheduled = true,
};

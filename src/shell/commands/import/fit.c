/* FIT: learns the pool from a log, replays the log's work on it, and says how well that matches. */
#include "scenario/scenario.h"
#include "shell/apply.h"
#include "shell/commands/import/fit_match.h"
#include "shell/commands/import/fit_pool.h"
#include "shell/commands/import/fit_story.h"
#include "shell/commands/import/log_intake.h"
#include "shell/files.h"
#include "shell/telling.h"

#include <inttypes.h>
#include <stdio.h>

enum { FEW_REQUESTS = 30, MOST_NAMED = 3 };

static const char *basis_of(const struct server_fit *logged, bool are_given)
{
    if (!logged || logged->served == 0)
        return "assumed";
    return are_given                                       ? "given"
           : logged->workers.most == logged->workers.least ? "found"
                                                           : "at least";
}

static bool show_servers(struct shell *shell, const struct fitted_pool *pool, const struct fit *fit,
                         bool are_given, struct error *error)
{
    static const char *const columns[] = {"server", "name",    "requests",
                                          "speed",  "workers", "basis"};
    const struct core *core = shell_core(shell);
    struct report report = {0};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        table_column(&report.table, columns[i], COLUMN_PLAIN);
    table_column(&report.table, "used", COLUMN_DATA_ONLY);
    table_column(&report.table, "most_workers", COLUMN_PLAIN);
    for (server_id id = 0; id < pool->count; id++) {
        const struct server_fit *logged = pool->servers[id];
        const struct server_facts facts = core_server(core, id);
        const struct worker_range range = logged ? logged->workers : fit->usual_workers;
        struct default_name spare;
        table_add(&report.table, cell_count(core_number(core, id)));
        table_add(&report.table, cell_text(core_server_name(core, id, &spare)));
        table_add(&report.table, cell_count(logged ? logged->requests : 0));
        table_add(&report.table, cell_number(CELL_REAL, facts.speed));
        table_add(&report.table, cell_capacity(facts.workers));
        table_add(&report.table, cell_string(basis_of(logged, are_given)));
        table_add(&report.table, cell_capacity(facts.workers));
        table_add(&report.table,
                  cell_capacity(facts.workers == range.least ? range.most : facts.workers));
    }
    return shell_add_report(shell, &report, error);
}

static void add_name(char *list, size_t size, const char *name)
{
    const size_t length = strlen(list);
    snprintf(list + length, size - length, "%s%s", length > 0 ? ", " : "", name);
}

enum server_flaw {
    FLAW_ADDED,
    FLAW_UNSEEN,
    FLAW_OUT,

    FLAW_SLOWS,
    FLAW_WORKERS,
    FLAW_COUNT
};

static const char *const flaw_texts[] = {
    [FLAW_ADDED] =
        "in the log but not in the pool, and so added with no weight or limit; to leave another "
        "pool's out, UNDO, and FIT with skip= and the names that the log has for them",
    [FLAW_UNSEEN] = "no answer in the log, so speed and workers are assumed; DOWN one that was "
                    "out of service, and FIT again",
    [FLAW_OUT] = "at work in the log, but out of service from the start here; if that is not "
                 "meant, UP and FIT again",

    [FLAW_SLOWS] = "the work grows with the load in a way that waiting for a worker does not "
                   "explain, so answers about a higher load may be too kind",
    [FLAW_WORKERS] = "the log shows more at work at once than workers= gives; leave it out",
};

static bool has_flaw(const struct core *core, const struct fitted_pool *pool, server_id id,
                     enum server_flaw flaw)
{
    const struct server_fit *logged = pool->servers[id];
    const struct server_facts facts = core_server(core, id);
    if (flaw == FLAW_ADDED)
        return pool->source == POOL_MATCHED && id >= pool->count - pool->added;
    if (!logged || logged->served == 0)
        return flaw == FLAW_UNSEEN && !logged && facts.tries > 0;
    return (flaw == FLAW_OUT && facts.state != SERVER_UP && facts.tries == 0) ||
           (flaw == FLAW_SLOWS && logged->slows) || (flaw == FLAW_WORKERS && logged->overtakes);
}

static void warn_of_servers(struct shell *shell, const struct fitted_pool *pool,
                            enum server_flaw flaw)
{
    const struct core *core = shell_core(shell);
    char names[MOST_NAMED * (sizeof(struct shown) + 2)] = "";
    uint32_t count = 0;
    for (server_id id = 0; id < pool->count; id++) {
        struct default_name spare;
        if (has_flaw(core, pool, id, flaw) && count++ < MOST_NAMED)
            add_name(names, sizeof names, show(core_server_name(core, id, &spare)).text);
    }
    if (count > MOST_NAMED)
        tell(shell, FINDING_UNSURE_SERVER, "%s and %" PRIu32 " more: %s", names, count - MOST_NAMED,
             flaw_texts[flaw]);
    else if (count > 0)
        tell(shell, FINDING_UNSURE_SERVER, "%s: %s", names, flaw_texts[flaw]);
}

/* FIT's own options. */
struct fit_request {
    uint32_t workers;
    bool keeps_faults;
};

static uint32_t count_uncompared(const struct fit *fit)
{
    uint32_t serving = 0;
    uint32_t count = 0;
    for (const struct server_fit *server = fit->servers; server < fit->servers + fit->count;
         server++) {
        serving += server->served > 0;
        count += server->served > FEW_REQUESTS && !server->is_compared;
    }
    return serving > 1 ? count : 0;
}

static void tell_of_requests(struct shell *shell, const struct held_trace *held,
                             struct fit_request request)
{
    const struct fit *fit = held->fit;
    if (fit->unserved > 0)
        shell_note(shell,
                   "%" PRIu64 " request%s failed without reaching a server; each is demand too, "
                   "with work drawn from its kind",
                   fit->unserved, PLURAL(fit->unserved));
    if (fit->scattered > 0)
        shell_note(shell,
                   "%" PRIu64 " failure%s in no spell of fault; such a request fails on any server",
                   fit->scattered, fit->scattered == 1 ? " lies" : "s lie");
    if (fit->cut_off > 0)
        shell_note(shell,
                   "the time-out cut off %" PRIu64
                   " long request%s, whose work beyond that is a guess",
                   fit->cut_off, PLURAL(fit->cut_off));
    if (count_uncompared(fit) > 0)
        shell_note(shell,
                   "%" PRIu32 " of the servers had kinds of request that no other had, as under "
                   "hashing, so speed 1 is assumed",
                   count_uncompared(fit));
    if (fit->elsewhere > 0)
        shell_note(shell, "left out %" PRIu64 " request%s that needed no server", fit->elsewhere,
                   PLURAL(fit->elsewhere));
    if (held->trace.foreign > 0)
        shell_note(shell,
                   "other backends sent %zu request%s to the same servers; they take up workers, "
                   "but are in no figure",
                   held->trace.foreign, PLURAL(held->trace.foreign));
    if (fit->shares)
        shell_note(shell, "each server shares its cores among all that it holds, so "
                          "discipline=sharing, and its workers are those cores");
    if (fit->checks_wait)
        shell_note(
            shell,
            "health checks timed out on servers that were only busy, so health-uses-worker=on");
    if (fit->spell_count > 0 && !request.keeps_faults)
        shell_note(shell, "the scenario leaves the faults out; the log is compared with a "
                          "simulation that has them");
}

static void warn_of_losses(struct shell *shell, const struct fitted_pool *pool,
                           const struct census *before, bool was_disturbed)
{
    if (pool->source == POOL_MADE &&
        (before->named > 0 || before->had_capacities || before->scheduled > 0))
        shell_warn(
            shell, NULL,
            "none of the log's servers is in the pool, so this is a new one, without the old "
            "one's weights, limits and schedule; SERVER 0 name=%s before FIT would match one",
            pool->servers[0]->name);
    if (was_disturbed && before->requests > 0)
        shell_warn(
            shell, NULL,
            "the faults and the schedule ended with the old scenario; for them to strike this "
            "log, give them between IMPORT, or RESET, and FIT");
}

static bool fit_and_replay(struct shell *shell, const struct call *call, struct fit_request request,
                           const struct entry *log, struct fitted_pool *pool, struct error *error)
{
    struct held_trace *held = log->trace.held;
    const struct census before = core_census(shell_core(shell));
    const bool was_disturbed = core_is_disturbed(shell_core(shell));
    struct buffer entries = {0};
    struct fit_match match;
    if (!fitted_pool_match(shell, held, pool, error) ||
        !fit_match_measure(shell, pool, *log, &match, error))
        return false;
    held->fit_error = match.error;
    fitted_pool_write(shell, held->fit, pool, true, &entries);
    if (request.keeps_faults)
        fitted_pool_write_spells(held->fit, pool, log->trace.faster, &entries);
    scenario_add(&entries, log);
    if (!apply_scenario(shell, text_trim(call->line), &entries, NULL, error))
        return false;
    shell->source->requests.in_problem = false;

    tell_of_requests(shell, held, request);
    if (before.requests > 0)
        shell_note(shell, "this is a new scenario, without the earlier requests");
    if (!show_servers(shell, pool, held->fit, request.workers > 0, error) ||
        !fit_match_show(shell, &match, error) || !fit_story_show(shell, held, pool, error)) {
        error_append(error, "; the command ran, but its report is not complete");
        return false;
    }
    warn_of_losses(shell, pool, &before, was_disturbed);
    for (enum server_flaw flaw = 0; flaw < FLAW_COUNT; flaw++)
        warn_of_servers(shell, pool, flaw);
    fit_match_tell(shell, &match);
    return true;
}

static bool run_fit(struct shell *shell, const struct call *call, struct error *error)
{
    struct fitted_pool pool = {0};
    struct entry log;
    int64_t workers = 0;
    bool keeps_faults = true;
    if (!call_option_number(call, "workers", 1, MAX_CAPACITY, &workers, error) ||
        !call_option_switch(call, "faults", &keeps_faults, error))
        return false;
    const struct fit_request request = {(uint32_t)workers, keeps_faults};
    const bool ran =
        logs_read(shell, call, (struct log_use){LOG_TO_FIT, request.workers}, &log, error) &&
        fit_and_replay(shell, call, request, &log, &pool, error);
    fitted_pool_free(&pool);
    apply_release_traces(shell);
    return ran;
}

const struct command fit_command = {
    .name = NAME("FIT"),
    .group = GROUP_LOAD,
    .usage = "file [workers=k] [faults=off] [option=value...]",
    .summary = "learn the pool and its faults from a log, and replay them",
    .help = "Builds a scenario from a log, so that COMPARE, SIZE and MAX can ask what another "
            "configuration or pool would have done. The log must name the servers. FIT learns each "
            "server's speed and workers, and when it had faults. It replays each request's work, "
            "which is its logged time without the waiting. IMPORT the configuration first.\n"
            "FIT shows the log's figures beside the simulation's, and tells what happened. If few "
            "requests had to wait, the log shows only the least number of workers that a server "
            "has. An answer that depends on their number is then a range, unless workers= gives "
            "it. faults=off leaves the faults out of the scenario, and keeps the true work. The "
            "other options are those of REPLAY.",
    .page = "lbsh-import(7)",
    .example = "FIT access.log",
    .required = 1,
    .optional = 1, /* only to be refused with advice */
    .options =
        (const struct command_option[]){
            {.name = "workers"},
            {.name = "faults", .value = COMPLETE_KEYWORD, .keywords = switch_keywords},
            {.name = "faster"},
            {.name = "stream"},
            {0}},
    .other_options = log_options,
    .completes = {COMPLETE_FILE},
    .run = run_fit,
};

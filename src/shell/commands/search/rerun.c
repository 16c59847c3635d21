/* RERUN. */
#include "shell/apply.h"
#include "shell/commands/import/held_file.h"
#include "shell/commands/search/compare.h"
#include "shell/commands/search/configs.h"
#include "shell/telling.h"
#include "study/search/placements.h"

#include <inttypes.h>
#include <stdio.h>

/* Passes each decision on to the log, and holds it against the old scenario's. */
struct marker {
    struct sink sink;
    struct shell *shell;
    struct placements old;
    struct digest digest;
    uint32_t old_first_server;
    bool compares; /* the requests and the servers' numbers are those of the old scenario */
};

static bool marks_changes(const struct shell *shell)
{
    return shell->host->style.interactive && shell->log.format == FORMAT_TEXT && !shell->log.quiet;
}

static void mark(struct marker *marker, const struct decision *decision,
                 const struct placement *old)
{
    struct log *log = &marker->shell->log;
    const struct style *style = &log->host->style;
    const bool arrives = decision->from == NO_SERVER;
    struct buffer line = {0};

    buffer_format(&line, "  %s^ changed: ", style_code(style, COLOUR_YELLOW));
    if (!old)
        buffer_add_string(&line, arrives ? "did not arrive before" : "was not evicted before");
    else if (old->server == NO_SERVER)
        buffer_add_string(&line, arrives ? "was rejected" : "was lost");
    else
        buffer_format(&line, "was server %" PRIu32, old->server + marker->old_first_server);
    buffer_format(&line, "%s\n", style_code(style, COLOUR_NONE));
    log_add(log, ITEM_PRINT, &line);
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct marker *marker = CONTAINER_OF(sink, struct marker, sink);
    struct sink *log = &marker->shell->log.sink;
    marker->shell->log.is_chatty = marks_changes(marker->shell) && !shell_in_lesson(marker->shell);
    log->decided(log, core, decision);
    marker->shell->log.is_chatty = false;
    marker->digest.sink.decided(&marker->digest.sink, core, decision);
    if (decision->who.generated || !marker->compares || !marks_changes(marker->shell))
        return;
    const struct placement *old = placements_take(&marker->old, core, decision);
    if (!old || old->server != decision->server)
        mark(marker, decision, old);
}

/* Generated requests have no lines in the log, so they get one note, as after TRAFFIC. */
static void sum_up(struct shell *shell)
{
    const struct tally *tally = core_tally(shell_core(shell));
    const uint64_t requests = tally->placed + tally->rejected;
    char moved[80] = "";
    if (tally->rerouted + tally->lost > 0)
        snprintf(moved, sizeof moved, ", %" PRIu64 " rerouted, %" PRIu64 " lost", tally->rerouted,
                 tally->lost);
    shell->log.generated_rerouted = shell->log.generated_lost = 0;
    shell_note(shell,
               "%" PRIu64 " request%s%s: %" PRIu64 " placed, %" PRIu64 " rejected%s; %" PRIu32
               " active",
               requests, PLURAL(requests), tally->first_serial > 0 ? " since STATS clear" : "",
               tally->placed, tally->rejected, moved, core_census(shell_core(shell)).active);
}

static void tell_outcome(struct shell *shell, const struct marker *marker,
                         const struct rewriting *rewriting)
{
    const uint64_t skipped = simulation_skipped(&shell->simulation);
    if (shell->simulation.has_generated)
        sum_up(shell);
    if (marker->compares && marker->digest.sum == marker->old.digest.sum)
        shell_note(shell, "every request went to the same server as before");
    if (rewriting->left_out > 0)
        tell(shell, FINDING_SKIPPED,
             "left out %" PRIu64 " command%s that cannot be applied now%s %s", rewriting->left_out,
             PLURAL(rewriting->left_out), rewriting->left_out > 1 ? ", the first being" : ":",
             show(buffer_text(&rewriting->first_left_out)).text);

    if (skipped > 0)
        tell(shell, FINDING_SKIPPED,
             "skipped %" PRIu64 " scheduled change%s that the pool could not take", skipped,
             PLURAL(skipped));
}

static void tell_of_numbers(struct shell *shell, const struct lineup *lineup, uint32_t old_first)
{
    const struct core *core = shell_core(shell);
    struct buffer numbers = {0};
    lineup_write_renumbering(lineup, core_servers(core), old_first,
                             core_settings(core)->first_server, &numbers);
    if (numbers.length > 0 || numbers.failed)
        shell_note(shell, "the remaining servers are renumbered: %s",
                   numbers.failed ? "out of memory to say how" : buffer_string(&numbers));
    buffer_free(&numbers);
}

static bool rerun(struct shell *shell, const struct call *call, const struct replay *scenario,
                  struct comparison *comparison, struct error *error)
{
    struct variant variant;
    struct replay trial = comparison_replay(comparison, 0, scenario, &variant);
    const uint64_t old_position = shell->journal.scenario;
    struct rewriting rewriting = {0};
    struct marker marker = {.sink = {.decided = on_decided},
                            .shell = shell,
                            .digest = digest_start(),
                            .compares = (!variant.lineup || variant.servers > 0) &&
                                        !sweep_has(&comparison->sweep, SWEEP_SCENARIO) &&
                                        !sweep_has(&comparison->sweep, SWEEP_CONFIG),
                            .old_first_server = core_settings(shell_core(shell))->first_server};
    shell->log.has_heading = shell->log.has_heading && !variant.held.given.has[SETTING_DIALECT] &&
                             !sweep_has(&comparison->sweep, SWEEP_SCENARIO);
    trial.rewriting = &rewriting;
    const bool ran =
        replay_listen(&trial, error) && (!rewriting.first_left_out.failed || FAIL_MEMORY(error)) &&
        (!marker.compares || placements_record(&marker.old, scenario, error)) &&
        apply_scenario(shell, text_trim(call->line), &rewriting.entries, &marker.sink, error);
    if (ran) {
        for (size_t key = 0; key < comparison->sweep.key_count; key++)
            held_files_adopt(shell, &comparison->sweep.keys[key].values[0].traces);
        tell_outcome(shell, &marker, &rewriting);
    }
    if (ran && variant.lineup)
        tell_of_numbers(shell, variant.lineup,
                        sweep_has(&comparison->sweep, SWEEP_SCENARIO)
                            ? core_settings(shell_core(shell))->first_server
                            : marker.old_first_server);
    if (ran && shell->journal.first > old_position)
        shell_warn(shell, NULL,
                   "the journal has no room for both scenarios, so UNDO cannot come back");
    placements_free(&marker.old);
    buffer_free(&rewriting.entries);
    buffer_free(&rewriting.first_left_out);
    return ran;
}

/* Its log and its summary are answers too, though of the scenario as it stands. */
static bool tell_what_it_rests_on(struct shell *shell, struct error *error)
{
    if (shell->simulation.doubts && !shell->loading && !shell_find_all(shell, error)) {
        error_append(error, "; the command ran, but its findings are not complete");
        return false;
    }
    if (simulation_has_ranges(&shell->simulation))
        tell_of_one_end(shell,
                        shell_findings(shell) &
                            (findings_of_doubts(DOUBT_BOTH) | finding_bit(FINDING_POOR_FIT)),
                        FOR_TABLE);
    return true;
}

static bool run_rerun(struct shell *shell, const struct call *call, struct error *error)
{
    struct comparison comparison = {0};
    struct replay scenario;
    struct imported *imported = NULL;
    const bool ran =
        compare_read_keys(shell, call, true, &comparison.sweep, error) &&
        (comparison.sweep.key_count > 0 || call_fail_missing(call, "what to change", error)) &&
        compare_scenario(shell, &comparison.sweep, "run again", &scenario, error) &&
        configs_load(shell, &comparison.sweep, &scenario, &imported, error) &&
        comparison_prepare(&comparison, shell_core(shell), &scenario, error) &&
        rerun(shell, call, &scenario, &comparison, error);
    if (ran && imported)
        imported_keep(shell, imported);
    else
        imported_free(imported);
    comparison_free(&comparison);
    return ran && tell_what_it_rests_on(shell, error);
}

const struct command rerun_command = {
    .name = NAME("RERUN"),
    .group = GROUP_LOAD,
    .usage = "key=value...",
    .summary = "go on with the scenario under other settings",
    .help = "Runs the scenario again under any of COMPARE's keys, with one value each, and prints "
            "its log. A terminal marks the placements that changed. The result becomes the live "
            "scenario, for WHY, STATUS, SAVE and all that follows. A command that cannot be "
            "applied is left out, with a warning. One UNDO brings the old scenario back. After "
            "config=, that file is the imported configuration.",
    .example = "SET policy=round-robin\nREQUEST 0 5\nREQUEST 0 1\nRERUN policy=first\nWHY",
    .remainder = REMAINDER_WORDS,
    .completes = {COMPLETE_SWEEP},
    .run = run_rerun,
};

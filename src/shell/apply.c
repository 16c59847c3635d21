#include "shell/apply.h"

#include "base/memory.h"
#include "scenario/scenario.h"
#include "shell/telling.h"

#include <inttypes.h>

/* Enough for the marks of every source on the stack, and one more. */
enum { MARKS_BYTES = (SOURCE_MAX_DEPTH + 4) * (sizeof(struct mark) + sizeof(struct shown) + 32) };

static void write_mark(struct shell *shell, struct text label, struct stepped stepped,
                       uint8_t opens)
{
    const struct mark mark = {label, stepped};
    journal_add(&shell->journal,
                &(struct entry){.kind = ENTRY_MARK, .opens = opens, .mark = &mark});
}

static uint8_t take_opens(struct source *source)
{
    const uint8_t opens = source ? source->opens : 0;
    if (source)
        source->opens = ENTRY_CONTINUES;
    return opens;
}

/* Marks each source that has no entry yet, the outermost first. */
static void write_marks(struct shell *shell)
{
    while (shell->source && !shell->source->marked) {
        struct source *source = shell->source;
        while (source->parent && !source->parent->marked)
            source = source->parent;
        const uint8_t opens = take_opens(source->parent);
        const bool stepped = source->kind == SOURCE_STEPPED; /* each of its lines is a step */
        source->stepped.to_line = source->line_number;
        write_mark(shell, text_of(source->label.text), source->stepped,
                   stepped ? (uint8_t)(source->level - 1) : opens);
        source->marked = true;
        source->floor = stepped ? source->floor : shell->journal.end;
    }
}

RARE static void give_up_journal(struct shell *shell)
{
    checkpoint_drop(&shell->checkpoint);
    if (shell->journal.state == JOURNAL_OUTGROWN)
        shell_warn(
            shell, NULL,
            "the scenario has outgrown the journal's %d MiB. It goes on, but WHY, UNDO, SAVE, "
            "COMPARE, SIZE and PLOT over time will not work until the next SERVERS or RESET",
            JOURNAL_MAX_BYTES >> 20);
}

static void record(struct shell *shell, struct entry *entry)
{
    write_marks(shell);
    entry->opens = take_opens(shell->source);
    const bool was_recording = shell->journal.state == JOURNAL_RECORDING;
    journal_add(&shell->journal, entry);
    if (was_recording && shell->journal.state != JOURNAL_RECORDING)
        give_up_journal(shell);
}

static void note_change(struct shell *shell)
{
    shell->changed = true;
    shell->measured.extent = MEASURED_NOTHING;
}

static void install(struct shell *shell, const struct simulation *simulation)
{
    simulation_free(&shell->simulation);
    shell->simulation = *simulation;
    shell->simulation.takes_waypoints = true;
    core_listen(shell_core(shell), &shell->log.sink);
    checkpoint_drop(&shell->checkpoint);
    note_change(shell);
}

/* Installs another scenario, or another moment of this one. */
static void switch_to(struct shell *shell, const struct simulation *simulation)
{
    if (shell_core(shell))
        loose_ends_end_scenario(shell);
    install(shell, simulation);
    loose_ends_follow(shell, NULL);
}

/* Takes back an entry that stopped half done. If even that fails, the state is sound but the
 * journal no longer leads to it. */
RARE static void take_back(struct shell *shell, struct error *error)
{
    struct simulation restored;
    const bool changed = shell->changed;
    if (checkpoint_go_back(&shell->checkpoint, &shell->journal, shell->hash_seed, &restored)) {
        install(shell, &restored);
        shell->changed = changed;
        error->midway = false;
        return;
    }
    note_change(shell);
    if (shell->journal.state == JOURNAL_RECORDING)
        journal_stop(&shell->journal, JOURNAL_OUTGROWN);
    error_append(error,
                 "; the command is half done and cannot be taken back, and the clock is at %s",
                 micros_text(core_now(shell_core(shell))).text);
}

static bool run_entry(struct shell *shell, const struct entry *entry, struct error *error)
{
    if (simulation_run(&shell->simulation, entry, &shell->host->progress, error))
        return true;
    if (error->midway)
        take_back(shell, error);
    return false;
}

APART static bool run_with_time(struct shell *shell, struct entry *entry, struct error *error)
{
    struct simulation *simulation = &shell->simulation;
    const uint64_t skipped_before = simulation_skipped(simulation);
    entry->origin = shell_origin(shell);
    const bool ran = (!simulation_may_be_long(simulation, entry) ||
                      checkpoint_renew(&shell->checkpoint, simulation, &shell->journal, error)) &&
                     run_entry(shell, entry, error);
    if (shell->journal.state != JOURNAL_RECORDING)
        checkpoint_drop(&shell->checkpoint);
    if (!ran)
        return false;
    if (loose_ends_concern(entry))
        loose_ends_follow(shell, entry);
    const uint64_t skipped = simulation_skipped(simulation) - skipped_before;
    if (skipped > 0)
        tell(shell, FINDING_SKIPPED,
             "skipped %" PRIu64 " scheduled change%s that the pool could not take", skipped,
             PLURAL(skipped));
    return true;
}

bool apply_entry(struct shell *shell, struct entry *entry, struct error *error)
{
    const bool recording = shell->journal.state == JOURNAL_RECORDING;
    if (recording && !journal_reserve(&shell->journal, MARKS_BYTES + encoding_bound(entry)))
        return FAIL_MEMORY(error);
    const bool is_instant = entry->kind == ENTRY_CONNECT || entry->kind == ENTRY_DISCONNECT;
    if (!(is_instant ? run_entry(shell, entry, error) : run_with_time(shell, entry, error)))
        return false;
    if (recording) {
        entry->origin = shell_origin(shell);
        record(shell, entry);
    }
    note_change(shell);
    return true;
}

static bool run_scenario(struct shell *shell, struct text label, struct text entries,
                         struct sink *sink, struct error *error)
{
    /* In the journal, each entry also says where it was typed. */
    const struct replay replay = {.entries = entries,
                                  .sink = sink,
                                  .progress = &shell->host->progress,
                                  .live = shell_core(shell),
                                  .hash_seed = shell->hash_seed,
                                  .origin = shell_origin(shell),
                                  .takes_waypoints = true};
    struct simulation fresh;
    if (!journal_reserve(&shell->journal, MARKS_BYTES + 3 * entries.length))
        return FAIL_MEMORY(error);
    if (!replay_run(&replay, &fresh, error))
        return false;
    switch_to(shell, &fresh);
    if (label.length > 0) {
        write_marks(shell);
        write_mark(shell, text_of(show(label).text), (struct stepped){0},
                   take_opens(shell->source));
    }
    struct entry_reader reader = {.bytes = entries};
    for (struct entry *entry; (entry = entry_read(&reader));) {
        if (entry->origin.line == 0) /* those of RERUN know where they were typed */
            entry->origin = shell_origin(shell);
        record(shell, entry);
    }
    return true;
}

bool apply_scenario(struct shell *shell, struct text label, struct buffer *entries,
                    struct sink *sink, struct error *error)
{
    const bool ran = entries->failed
                         ? FAIL_MEMORY(error)
                         : run_scenario(shell, label, buffer_text(entries), sink, error);
    buffer_free(entries);
    return ran;
}

bool apply_start(struct shell *shell, const struct settings *borrowed, struct pool_plan plan,
                 struct error *error)
{
    struct preferences own = shell->simulation.own;
    struct buffer entries = {0};
    own.borrowed = borrowed != NULL;
    scenario_add_start(&entries, borrowed ? borrowed : &own.settings, &own, plan);
    return apply_scenario(shell, TEXT(""), &entries, NULL, error);
}

bool apply_position(struct shell *shell, uint64_t position, struct error *error)
{
    struct journal *journal = &shell->journal;
    const uint64_t scenario = journal_scenario_at(journal, position);
    const struct replay replay = {.entries = journal_between(journal, scenario, position),
                                  .progress = &shell->host->progress,
                                  .live = shell_core(shell),
                                  .hash_seed = shell->hash_seed,
                                  .takes_waypoints = true};
    struct simulation fresh;
    if (!replay_run(&replay, &fresh, error))
        return false;
    switch_to(shell, &fresh);
    journal->scenario = scenario;
    journal->end = position;
    return true;
}

bool apply_mark(struct shell *shell, struct error *error)
{
    struct source *source = shell->source;
    if (!journal_reserve(&shell->journal, MARKS_BYTES))
        return FAIL_MEMORY(error);
    write_marks(shell);
    if (source->stepped.to_line != source->line_number) {
        source->stepped.to_line = source->line_number; /* the step went on over more lines */
        write_mark(shell, TEXT(""), source->stepped, ENTRY_CONTINUES);
    }
    return true;
}

void apply_release_traces(struct shell *shell)
{
    const struct journal *journal = &shell->journal;
    if (shell->traces && journal->bytes) {
        struct entry_reader reader = {
            .bytes = journal_between(journal, journal->first, journal->redo_end)};
        for (const struct entry *entry; (entry = entry_read(&reader));)
            if (entry->kind == ENTRY_TRACE)
                entry->trace.held->in_use = true;
            else if (entry->kind == ENTRY_TRAFFIC && entry->traffic.rates)
                held_trace_of(entry->traffic.rates)->in_use = true;
    }
    for (struct held_trace **link = &shell->traces, *held; (held = *link);) {
        /* Scheduled traffic reads its table later, even if the journal has stopped. */
        if (held->in_use ||
            (held->rates.steps && journal->bytes && journal->state != JOURNAL_RECORDING)) {
            held->in_use = false;
            link = &held->next;
        } else {
            *link = held->next;
            held_trace_free(held);
        }
    }
}

/* UNDO and REDO. */
#include "scenario/script.h"
#include "shell/apply.h"

#include <inttypes.h>

enum { NAMED_STEPS = 5 };

/* `settings` are those from before the entries. */
static void name_steps(struct shell *shell, const char *verb, struct text entries,
                       struct settings settings, uint64_t steps, uint64_t wanted)
{
    struct entry_reader reader = {.bytes = entries};
    struct buffer command = {0};
    uint64_t named = 0;
    for (const struct entry *entry;
         named < (steps <= NAMED_STEPS ? steps : 1) && (entry = entry_read(&reader));) {
        if (entry->opens == shell->source->level) {
            named++;
            buffer_clear(&command);
            script_write_entry(&command, entry, &settings);
            const struct shown name =
                show(command.failed ? TEXT("a command (out of memory to name it)")
                                    : buffer_text(&command));
            if (steps <= NAMED_STEPS)
                shell_say(shell, &(struct message){LEVEL_NOTE, "", verb, name.text, NULL});
            else
                shell_note(shell, "%s%" PRIu64 " commands, from %s on", verb, steps, name.text);
        }
        script_follow(&settings, entry);
    }
    buffer_free(&command);
    if (steps < wanted)
        shell_note(shell, "there %s only %" PRIu64, steps == 1 ? "was" : "were", steps);
}

static bool travel(struct shell *shell, const struct call *call, bool back, struct error *error)
{
    const struct journal *journal = &shell->journal;
    struct source *source = shell->source;
    const bool reaches = source->marked || source->kind == SOURCE_STEPPED;
    struct text scenario;
    int64_t wanted = 1;
    uint64_t steps = 0;
    uint64_t position = journal->end;
    if (!call_count(call, "the count", INT64_MAX, &wanted, error) ||
        !journal_scenario(journal, &scenario, error))
        return false;
    if (reaches)
        position = back ? journal_steps_back(journal, source->level, source->floor,
                                             (uint64_t)wanted, &steps)
                        : journal_steps_ahead(journal, source->level, (uint64_t)wanted, &steps);
    if (steps == 0 && !back)
        return FAIL(error, "nothing to redo");
    if (steps == 0 && journal->first > source->floor)
        return FAIL(error, "nothing to undo; the journal no longer has what came before");
    if (steps == 0)
        return FAIL(error, "nothing to undo%s",
                    source->level > 0 ? " here; in a script, UNDO reaches only that script's lines"
                                      : "");

    const struct text entries =
        journal_between(journal, LESSER(position, journal->end), GREATER(position, journal->end));
    const struct settings before = *core_settings(shell_core(shell));
    if (!apply_position(shell, position, error))
        return false;
    source->has_undone = true;
    stepping_follow(&shell->opened, entries, back);
    name_steps(shell, back ? "undid " : "redid ", entries,
               back ? *core_settings(shell_core(shell)) : before, steps, (uint64_t)wanted);
    return true;
}

static bool run_undo(struct shell *shell, const struct call *call, struct error *error)
{
    return travel(shell, call, true, error);
}

const struct command undo_command = {
    .name = NAME("UNDO"),
    .group = GROUP_SCRIPTS,
    .usage = "[n]",
    .summary = "take commands back",
    .help = "Takes back the last command that changed the simulation, or the last n. A SOURCE, "
            "RESET or SERVERS is one command, and so is each line of the OPEN file. In a script it "
            "reaches only that script's lines.",
    .details = "See also THE JOURNAL.",
    .example = "CONNECT c1 o1\nUNDO",
    .optional = 1,
    .run = run_undo,
};

static bool run_redo(struct shell *shell, const struct call *call, struct error *error)
{
    return travel(shell, call, false, error);
}

const struct command redo_command = {
    .name = NAME("REDO"),
    .group = GROUP_SCRIPTS,
    .usage = "[n]",
    .summary = "bring them back",
    .help = "Brings back what UNDO took, as it was stored: no file is read again, and no log is "
            "printed. After any other change, there is nothing to redo.",
    .example = "CONNECT c1 o1\nUNDO\nREDO",
    .optional = 1,
    .run = run_redo,
};

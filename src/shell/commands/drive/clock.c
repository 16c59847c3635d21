/* The commands that only move the clock. */
#include "shell/commands/drive/narration.h"

static bool run_wait(struct shell *shell, const struct call *call, struct error *error)
{
    struct entry entry = {.kind = ENTRY_WAIT};
    return micros_parse(call->operands[0], "the wait", &entry.wait, error) &&
           narration_apply_if_watched(shell, &entry, error);
}

const struct command wait_command = {
    .name = NAME("WAIT"),
    .group = GROUP_LOAD,
    .usage = "time",
    .summary = "move the clock",
    .help = "Moves the clock on. Work ends, scheduled changes fire and evicted connections come "
            "back as their times pass. At a terminal, WAIT and REQUEST report the first few events "
            "on the way.",
    .example = "CONNECT c1 o1 for=30s\nWAIT 5m",
    .required = 1,
    .run = run_wait,
};

enum { MOST_STEPS = 1000000, LINES_FOR_A_STEP = 10 };

/* Steps through a copy. The live scenario then gets one WAIT, which happens whole or not at all. */
static bool find_instant(struct shell *shell, int64_t steps, micros *instant, struct error *error)
{
    *instant = core_next_due(shell_core(shell));
    if (steps == 1 || *instant == FOREVER)
        return true;
    struct core *copy = core_copy(shell_core(shell), error);
    bool found = copy != NULL;
    for (int64_t step = 1; found && step < steps; step++) {
        found = core_advance(copy, *instant, &shell->host->progress, error) &&
                progress_report(&shell->host->progress, (double)step / (double)steps, error);
        if (core_next_due(copy) == FOREVER)
            break;
        *instant = core_next_due(copy);
    }
    core_free(copy);
    error->midway = false;
    return found;
}

static bool run_next(struct shell *shell, const struct call *call, struct error *error)
{
    int64_t steps = 1;
    micros instant = FOREVER;
    if (!call_count(call, "the number of steps", MOST_STEPS, &steps, error) ||
        !find_instant(shell, steps, &instant, error))
        return false;
    if (instant == FOREVER) {
        shell_note(shell, "nothing is due, so the clock stays at %s",
                   micros_text(core_now(shell_core(shell))).text);
        return true;
    }
    struct entry entry = {.kind = ENTRY_WAIT, .wait = instant - core_now(shell_core(shell))};
    return narration_apply(shell, &entry, (uint64_t)steps * LINES_FOR_A_STEP, error);
}

const struct command next_command = {
    .name = NAME("NEXT"),
    .group = GROUP_LOAD,
    .usage = "[n]",
    .summary = "move the clock to the next thing due",
    .help = "Moves the clock to the next instant at which something is due, or the n-th, and says "
            "what happened. It is a WAIT of just that length, and UNDO takes it back.",
    .example = "SET workers=1\nREQUEST 0 5\nREQUEST 0 1\nNEXT\nNEXT",
    .optional = 1,
    .common_word = true,
    .run = run_next,
};

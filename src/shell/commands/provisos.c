#include "shell/commands/provisos.h"

#include "study/fit.h"

#include <inttypes.h>

void proviso_of_idle_runs(struct shell *shell, uint32_t runs)
{
    proviso(shell, NULL,
            "runs=%" PRIu32 " has no effect here: every run came out the same, as they do when "
            "nothing is left to chance",
            runs);
}

static void warn_of_schedule(struct shell *shell, const char *command, uint32_t live,
                             uint32_t pending_in_replay)
{
    const uint32_t pending = live > 0 ? live : pending_in_replay;
    if (pending > 0)
        proviso(shell, NULL, "%" PRIu32 " scheduled change%s not fired%s, and %s leaves %s out; %s",
                pending, pending == 1 ? " has" : "s have",
                live > 0 ? "" : " by the end of a replay", command, pending == 1 ? "it" : "them",
                live > 0 ? "bare AT lists what is pending, and WAIT moves the clock past it"
                         : "WAIT longer first");
}

void proviso_of_schedule(struct shell *shell, const char *command, uint32_t pending_in_replay)
{
    warn_of_schedule(shell, command, core_census(shell_core(shell)).scheduled, pending_in_replay);
}

void proviso_of_replay(struct shell *shell, const char *command, uint32_t pending)
{
    warn_of_schedule(shell, command, 0, pending);
}

void proviso_beyond_log(struct shell *shell, const char *where)
{
    proviso(shell, NULL,
            "an extrapolation, which can be more than twice out: a server meets loads that the log "
            "never reached%s",
            where);
}

void proviso_of_fit(struct shell *shell)
{
    if (fit_is_exceeded(shell->simulation.fit, shell_core(shell)))
        proviso_beyond_log(shell, "");
}

void proviso_of_bare_one(struct shell *shell, enum cell_kind kind, struct text word, double value)
{
    if (kind == CELL_SHARE && value == 1 && !text_ends_with(word, "%"))
        proviso(shell, word.bytes,
                "a share of %s means 100%%; write 1%% for one in a hundred, or 100%% for all",
                show(word).text);
}

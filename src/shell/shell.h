/* All that a shell holds. A front end makes one, and drives it through loop.h. */
#ifndef LBSH_SHELL_SHELL_H
#define LBSH_SHELL_SHELL_H

#include "scenario/checkpoint.h"
#include "scenario/journal.h"
#include "shell/decision_log.h"
#include "shell/editing.h"
#include "shell/host.h"
#include "shell/imported.h"
#include "shell/loose_ends.h"
#include "shell/lua_files.h"
#include "shell/pause.h"
#include "shell/results.h"
#include "shell/source.h"
#include "shell/stepping.h"
#include "study/findings/findings.h"
#include "study/measure/figure_ranges.h"
#include "study/search/compare.h"

enum exit_status { EXIT_FINE = 0, EXIT_MISSED = 1, EXIT_BAD_INPUT = 2, EXIT_INTERRUPTED = 130 };

/* "Replace it?" The command that asks ends without effect, and runs again after a yes. */
struct consent {
    bool is_awaited;
    struct shown file;
    uint32_t given; /* for the command that runs again */
    uint32_t used;
};

/* The figures as they were last measured, until the simulation changes: a test may ask for
 * thousands, and each takes a pass over the pool. */
struct measured {
    enum { MEASURED_NOTHING, MEASURED_FINDINGS, MEASURED_COUNTS, MEASURED_ALL } extent;
    finding_set findings;
    struct figures figures;
    struct figures_by_class classes;
    struct figure_ranges ranges; /* where there are doubts, the figures are the cautious ends */
    struct figure_ranges class_ranges[MAX_CLASSES + 1];
};

/* What has been said, so that it is said once. */
struct told {
    uint64_t last[FINDING_COUNT]; /* a hash of each one's words and of the state; see telling.c */
    finding_set by_expect;        /* in the scenario at the following position */
    uint64_t scenario;
    uint64_t old_comparison; /* the print of the one that PLOT has passed over */
    bool of_rules;           /* from here on, for as long as the shell lives */
    bool of_windows;
    bool of_separator;
    bool of_for;
    bool of_plus;
};

/* The last dispatch problem, if its arrivals were not sorted. */
struct answer_order {
    uint32_t *serials; /* of its requests, in the order in which they are answered */
    size_t count;
    uint64_t scenario; /* its position in the journal */
};

struct shell {
    struct simulation simulation;
    struct journal journal;
    struct checkpoint checkpoint;
    uint64_t hash_seed;
    struct source *source; /* the innermost */
    struct log log;
    struct file_names files;
    struct held_trace *traces;
    struct lua_files lua_files;
    struct imported *imported;
    struct comparison comparison; /* the last, for PLOT */
    struct answer_order answer_order;
    uint32_t key_count; /* of the last KEYS, for EXPECT moved */
    struct told told;
    struct opened opened;
    struct pause pause;
    struct editing editing;
    struct loose_ends loose_ends;
    struct consent consent;
    struct viewing *viewing; /* while LIVE or PLAY is on */
    struct line_tools line_tools;
    struct host *host;
    struct loading *loading; /* if this shell only runs a file for another's scenario= */

    bool keep_going;
    bool strict;
    bool safe;
    char *const *named_files; /* those that --safe lets a script read */
    size_t named_file_count;
    bool watch;

    struct measured measured;
    bool changed; /* the command that runs has changed the simulation */
    bool quitting;
    bool stopped; /* by an error or Ctrl-C, with no prompt to go back to */

    enum exit_status status;

    struct destination destination;
    struct result result;
};

/* A shell with three servers, or NULL. `rules_named` says that the user chose the rules. */
struct shell *shell_new(struct host *host, enum rules_id rules, bool rules_named,
                        struct error *error);
void shell_free(struct shell *shell);

static inline struct core *shell_core(const struct shell *shell)
{
    return shell->simulation.core;
}

/* Where the running command was typed. */
static inline struct origin shell_origin(const struct shell *shell)
{
    const struct source *source = shell->source;
    return source ? (struct origin){source->file, (uint32_t)source->running_place.line}
                  : (struct origin){0};
}

/* Also while it is paused, and in a file that it sources. */
static inline bool shell_in_lesson(const struct shell *shell)
{
    return shell->pause.outermost_lesson != NULL;
}

/* Refuses, with an error, a command that would start a program where no person has typed it. */
bool shell_may_start_program(const struct shell *shell, const struct call *call,
                             struct error *error);

/* Raises the exit status. */
void shell_set_status(struct shell *shell, enum exit_status status);

/* "restart> ", with a star once the rules are altered. */
struct prompt_text {
    char text[sizeof(struct shown) + 32];
};
RARE struct prompt_text shell_prompt(const struct shell *shell);

/* Shows a line of a file after the prompt, as if it were typed. */
RARE bool shell_show_line(struct shell *shell, const char *prompt, struct text line,
                          struct error *error);

/* A replay of the present scenario; fails, saying why, if the journal does not have it. */
bool shell_scenario(struct shell *shell, struct replay *replay, struct error *error);

/* The live scenario's findings. Those that need its work to run out are among them only once
 * shell_measure has been called. */
finding_set shell_findings(struct shell *shell);

/* Its figures; with `all`, also those that need that. NULL on failure. Those of the classes are
 * then in `measured`, and so are the ranges: a scenario with doubts is replayed at its other end.
 */
const struct figures *shell_measure(struct shell *shell, bool all, struct error *error);

/* The figures and the ranges of a class or of the whole, as measured. False if the class has had no
 * request. */
bool shell_measured_of(const struct shell *shell, const char *class, const struct figures **figures,
                       const struct figure_ranges **ranges);

/* Completes the findings, if the work can be run out; a policy in Lua may stop that. */
bool shell_find_all(struct shell *shell, struct error *error);

#endif

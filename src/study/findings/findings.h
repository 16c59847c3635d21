/* What a result rests on, and its figures alone would not tell. Each finding is one record with a
 * stable id. Those with a test are looked for wherever a run is measured, so no two commands can
 * disagree. The others are raised by the command that meets them. */
#ifndef LBSH_STUDY_FINDINGS_FINDINGS_H
#define LBSH_STUDY_FINDINGS_FINDINGS_H

#include "scenario/doubts.h"
#include "study/findings/steadiness.h"
#include "study/measure/figures.h"

enum finding_id {
    FINDING_COLLAPSED,
    FINDING_BACKED_UP,
    FINDING_QUEUES_GROW,
    FINDING_NOT_STEADY,
    FINDING_STUCK,
    FINDING_SAME_TIES,
    FINDING_UNSURE_WORKERS,
    FINDING_UNSURE_END,
    FINDING_OTHER_FAILURES,
    FINDING_LATE_SET,
    FINDING_IDLE_SETTING,
    FINDING_UNFIRED,
    FINDING_SKIPPED,
    FINDING_PINS_DECIDE,
    FINDING_STALLED,
    FINDING_IDLE_KEY,
    FINDING_IDLE_RUNS,
    FINDING_HASH_LUCK,
    FINDING_VAIN_HEDGE,
    FINDING_HALTED,
    FINDING_THINNED_FAULT,
    FINDING_FEW_REQUESTS,
    FINDING_NO_LIMIT,
    FINDING_OLD_COMPARISON,
    FINDING_HIDDEN_TRIES,
    FINDING_POOR_FIT,
    FINDING_UNSURE_SERVER,

    FINDING_COUNT
};

/* A bit for each id. */
typedef uint64_t finding_set;

static inline finding_set finding_bit(enum finding_id id)
{
    return UINT64_C(1) << id;
}

static inline bool findings_have(finding_set set, enum finding_id id)
{
    return (set & finding_bit(id)) != 0;
}

/* The findings that say that a figure is a range for these doubts. */
static inline finding_set findings_of_doubts(doubt_set doubts)
{
    return (doubts & DOUBT_WORKERS ? finding_bit(FINDING_UNSURE_WORKERS) : 0) |
           (doubts & DOUBT_FAULT_END ? finding_bit(FINDING_UNSURE_END) : 0);
}

/* The set with those of these doubts, and of no others. */
static inline finding_set findings_with_doubts(finding_set set, doubt_set doubts)
{
    return (set & ~findings_of_doubts(DOUBT_BOTH)) | findings_of_doubts(doubts);
}

/* A fit_error above this is the finding poor-fit, whose words name it. */
#define POOR_FIT_ERROR 0.15

enum finding_level {
    FINDING_IS_NOTE,
    FINDING_SPOILS_VERDICT, /* a note, but a warning under EXPECT and for the answer of a search */
    FINDING_IS_WARNING,
};

/* How long the same words are not said again. */
enum finding_memory { ONCE_A_STATE, ONCE_A_SCENARIO };

/* A run as it stands, with its work still in flight. */
struct run_facts {
    const struct simulation *simulation;
    enum steadiness steadiness;
    enum recovery_state recovery;
};

struct finding {
    const char *id;
    const char *words;            /* a clause; the case that it holds in may follow */
    const char *sequel;           /* for one with a test: what follows that, with its punctuation */
    const char *sequel_for_files; /* in its place under scenario=, if the advice differs there */
    const char *key;              /* with its value, if one of COMPARE's cures it */
    const char *help;
    enum finding_level level;
    enum finding_memory memory;

    bool is_general;      /* it is about what the scenario rests on, so it names no row or case */
    bool needs_most_runs; /* of several runs; otherwise one is enough */
    /* Its test, if it has one: of the run as it stands, or of the figures after the run-out. */
    bool (*holds)(const struct run_facts *run);
    bool (*shows_in)(const struct figures *figures);
};

extern const struct finding finding_table[FINDING_COUNT];

/* By its id, in any case; or NULL. */
const struct finding *finding_named(struct text id);

/* Those whose test holds of a run, before its work runs out; and of its figures, after that. */
finding_set findings_of_run(const struct simulation *simulation);
finding_set findings_of_figures(const struct figures *figures);

/* In how many of several runs each was found. Zeroed, there are no runs. */
struct finding_votes {
    uint32_t runs;
    uint32_t with[FINDING_COUNT];
};

void findings_vote(struct finding_votes *votes, finding_set set);
finding_set findings_elected(const struct finding_votes *votes);

/* Of a scenario that has been run at both ends. */
finding_set findings_of_either(finding_set one, finding_set other);

/* The ids, with spaces between them. */
struct finding_ids {
    char text[FINDING_COUNT * 16];
};
struct finding_ids findings_ids(finding_set set);

/* Adds them to a table, as the cell of its column `findings`. */
void findings_add_cell(struct table *table, finding_set set);

#endif

/* One exercise put to the program, and the verdict on it. */
#ifndef LBSH_TEACH_CHECK_TRIAL_H
#define LBSH_TEACH_CHECK_TRIAL_H

#include "teach/check/answer.h"
#include "teach/check/child.h"

/* A zeroed trial is empty. */
struct trial {
    struct exercise exercise;
    struct buffer input;
    struct right_answer answer;
    struct child_run run;
    struct buffer printed; /* in the normal form */
    enum check_verdict verdict;
};

/* What lasts from one trial to the next. It must stay where judge_start made it. */
struct judge {
    const struct check_request *request;
    struct oracle oracle;
    struct progress steady; /* passes `share` on to `outer`, whatever a single step reports */
    struct progress *outer;
    double share;
    uint32_t runs;
    uint32_t cut_off; /* of those runs */
    micros slowest;   /* of the others, in work and waiting together */
    micros spent;     /* likewise, by all runs */
};

void judge_start(struct judge *judge, const struct check_request *request,
                 struct progress *progress);

/* The time for a run that cannot change the verdict any more: ten times the slowest so far, at
 * least a second, and at most the limit. */
micros judge_patience(const struct judge *judge);

/* Fills in the input and the right answer for the trial's exercise, which may have `failed`. */
bool trial_prepare(struct trial *trial, const struct oracle *oracle, struct error *error);

/* Runs the program on a prepared trial. Fails if the first run of all could not be started. */
bool trial_run(struct trial *trial, struct judge *judge, micros time_limit, struct error *error);

/* Whether the program exited with status 0. */
bool trial_ended_well(const struct trial *trial);

/* Whether the program ended well and printed this normal form. */
bool trial_printed(const struct trial *trial, const struct buffer *log);

void trial_free(struct trial *trial);

#endif

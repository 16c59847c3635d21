/* What the core says about an exercise, and how a program's output is set beside that. */
#ifndef LBSH_TEACH_CHECK_ANSWER_H
#define LBSH_TEACH_CHECK_ANSWER_H

#include "study/explain/why.h"
#include "teach/check/exercise.h"

/* All that a replay needs beside the exercise. */
struct oracle {
    const struct settings *settings;
    uint64_t hash_seed;
    struct progress *progress;
};

/* A zeroed answer is empty. */
struct right_answer {
    struct buffer log; /* in the normal form */
    bool valid;
    size_t first_invalid; /* if not, the first request that is an error under the settings */
    enum check_part part; /* the last one whose feature came into play */
};

/* Free the answer's log in any case. */
bool answer_find(const struct oracle *oracle, const struct exercise *exercise,
                 struct right_answer *answer, struct error *error);

/* Appends the normal form of a program's output: each line ends in LF with no white space before
 * it, and the last is not empty. A dispatch list becomes one answer a line. */
void answer_normalise(enum form form, struct text output, struct buffer *normal);

/* Where two normal forms part. A text that has ended there has a NULL line. */
struct first_difference {
    size_t line; /* from 0 */
    struct text expected;
    struct text printed;
};

struct first_difference answer_compare(struct text expected, struct text printed);

/* Sets `count` to how many requests are served until a difference shows; to 0 if no decision is
 * behind it. */
bool answer_locate(const struct oracle *oracle, const struct exercise *exercise,
                   const struct first_difference *difference, size_t *count, struct error *error);

/* Asks WHY about the decision behind a difference, as things stood just after it. `why->found` is
 * false if there is none, as for a stray line at the end. Free `why` in any case. */
bool answer_explain(const struct oracle *oracle, const struct exercise *exercise,
                    const struct first_difference *difference, struct why_answer *why,
                    struct error *error);

#endif

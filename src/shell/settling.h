/* What to type to settle a doubt of the live scenario. */
#ifndef LBSH_SHELL_SETTLING_H
#define LBSH_SHELL_SETTLING_H

#include "study/findings/findings.h"
#include "study/search/sweep.h"

struct shell;

struct settling_text {
    char text[200];
};

/* A clause with its punctuation, to follow the finding's words; empty for a finding of no doubt. */
struct settling_text settling_advice(struct shell *shell, enum finding_id id);

/* In a scenario with ranges, the key workers leaves alone a server whose own number is certain.
 * Says so if the sweep has that key, and there is such a server. */
void settling_mind_workers(struct shell *shell, const struct sweep *sweep);

#endif

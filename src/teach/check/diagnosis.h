/* What a failing program does instead: it follows another rule set, or one known wrong rule. */
#ifndef LBSH_TEACH_CHECK_DIAGNOSIS_H
#define LBSH_TEACH_CHECK_DIAGNOSIS_H

#include "teach/check/trial.h"

struct mistake {
    const char *name;
    const char *explanation; /* a sentence about the program */
};

/* Sets `mistake` if exactly one reproduces the program on all of these trials that it has a say
 * on, a failed one among them; else to NULL. One that is described exactly goes before one that
 * covers many programs, as any wrong order does. It runs nothing. */
bool diagnose_mistake(const struct trial *trials, size_t count, const struct settings *settings,
                      const struct mistake **mistake, struct error *error);

/* Sets `rules` to another rule set whose small cases the program passes, or to RULES_COUNT. It
 * runs the program only on inputs that are not among the trials. */
bool diagnose_rules(struct judge *judge, const struct trial *trials, size_t count,
                    enum rules_id *rules, struct error *error);

#endif

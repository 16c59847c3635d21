/* The pictures and reports that were made since the scenario last changed, for a link to repeat. */
#ifndef LBSH_WEB_REPORTS_H
#define LBSH_WEB_REPORTS_H

#include "shell/call.h"
#include "shell/shell.h"

/* It starts zeroed. */
struct reports {
    struct buffer commands; /* each ends with a line end */
    uint64_t scenario;      /* the hash of the one that they are about */
};

/* Notes a call that has just run, if it can run from a link. It is noted without its to= and the
 * like, so that it shows what it wrote. */
void reports_add(struct reports *reports, const struct shell *shell, const struct call *call);

/* Drops those that are about another scenario than the present one. */
void reports_drop_stale(struct reports *reports, const struct shell *shell);

#endif

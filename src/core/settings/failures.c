#include "core/settings/failures.h"

#include <stdlib.h>

enum { RESET = OUTCOME_TIMEOUT + 1 };

const char *const failure_names[] = {"rejection", "refusal", "error", "timeout", "reset", "401",
                                     "403",       "404",     "408",   "421",     "425",   "429",
                                     "500",       "501",     "502",   "503",     "504",   NULL};

failure_set failure_kinds(enum try_outcome outcome, http_status status)
{
    if (outcome != OUTCOME_ERROR)
        return outcome == OUTCOME_SUCCESS ? 0 : 1U << outcome;
    uint32_t kind = RESET; /* "reset" reads as 0, which is the status of a reset */
    while (failure_names[kind] && strtoul(failure_names[kind], NULL, 10) != status)
        kind++;
    return 1U << OUTCOME_ERROR | (failure_names[kind] ? 1U << kind : 0);
}

failure_set failures_named(struct text names)
{
    failure_set kinds = 0;
    for (struct text name; names.length > 0;) {
        text_cut(names, ' ', &name, &names);
        for (uint32_t kind = 0; failure_names[kind]; kind++)
            kinds |= text_is(name, failure_names[kind]) ? 1U << kind : 0;
    }
    return kinds;
}

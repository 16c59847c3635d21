/* All that a shell asks of its front end. The front end fills this in, and keeps it for as long as
 * the shell lives. */
#ifndef LBSH_SHELL_HOST_H
#define LBSH_SHELL_HOST_H

#include "report/html/page.h"
#include "report/output.h"
#include "report/result.h"
#include "teach/check/child.h"

#include <stdatomic.h>

struct call;

struct host {
    struct style style;         /* of where the log and the results go */
    struct style message_style; /* of where the messages go */
    bool has_stage;             /* on which LIVE and PLAY can be shown; see viewing.h */
    bool is_graphical;          /* it shows SVG, results beside its stage, and what files are new */
    bool has_person;            /* so a question can be asked */

    /* Renders one item of a result, after all that `out` holds. A message never fails. */
    bool (*show)(struct host *host, const struct item *item, enum format format,
                 struct error *error);

    /* Shows a line of a file as if it were typed. If NULL, that is an item as any other. */
    void (*show_line)(struct host *host, const char *prompt, struct text line);

    /* Hears of each command with a report that has run and changed nothing. May be NULL. */
    void (*hear_report)(struct host *host, const struct call *call);

    /* The wish to stop. It may be set at any time; whoever acts on it clears it. */
    atomic_bool cancelled;
    struct progress progress; /* of long work, which it stops once that is set */
    bool is_working;          /* the front end wants to hear when the command ends */
    void (*end_work)(struct host *host);

    /* Each is NULL where no program can be started. */
    child_runner *run_child;
    bool (*edit)(struct host *host, const char *path, struct error *error);

    /* NULL unless the run is gathered in a page. The front end adds what it is shown and the log,
     * and the shell adds the rest; see paging.h. */
    struct page *page;

    struct output out; /* the log, line by line as it is decided */
};

static inline void host_end_work(struct host *host)
{
    if (host->is_working)
        host->end_work(host);
}

/* The error for a text or table that has failed: by Ctrl-C, or else for lack of memory. */
static inline bool host_fail_unfinished(struct host *host, struct error *error)
{
    return progress_report(&host->progress, -1, error) && FAIL_MEMORY(error);
}

#endif

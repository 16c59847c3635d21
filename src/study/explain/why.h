/* Explains a connection's last decision, by replaying the scenario and looking on. */
#ifndef LBSH_STUDY_EXPLAIN_WHY_H
#define LBSH_STUDY_EXPLAIN_WHY_H

#include "report/table.h"
#include "scenario/replay.h"

/* The names of the files that origins point to; names[0], the prompt's, is NULL. */
struct file_names {
    char **names;
    size_t count;
    size_t capacity;
};

/* Appends " (demo.lb:9)", or nothing for the prompt. `files` may be NULL. */
void origin_write(struct buffer *out, const struct file_names *files, struct origin origin);

struct why_question {
    struct text id; /* the last connection that had it; or empty, and then `serial` */
    uint64_t serial;
    const struct file_names *files;
    const struct waypoints *waypoints; /* of the scenario; or NULL */
};

/* The prose is whole lines, escaped and not wrapped. A zeroed answer is empty. */
struct why_answer {
    bool found;
    struct buffer before;
    struct table scene;
    struct buffer after;
};

/* Only the replay's entries, progress and hash seed are used. Free the answer in any case. */
bool why_ask(const struct replay *replay, const struct why_question *question,
             struct why_answer *answer, struct error *error);
void why_answer_free(struct why_answer *answer);

#endif

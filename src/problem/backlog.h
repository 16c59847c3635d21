/* A queue of texts that are held back until a later line gives them a meaning. A zeroed backlog is
 * empty. */
#ifndef LBSH_PROBLEM_BACKLOG_H
#define LBSH_PROBLEM_BACKLOG_H

#include "base/buffer.h"
#include "problem/header.h"

struct backlog {
    struct buffer records;
    size_t taken; /* bytes of the records */
    size_t count; /* of the texts not yet taken */
};

void backlog_free(struct backlog *backlog);

/* Copies the text. After a failure the backlog can only be freed. */
bool backlog_add(struct backlog *backlog, struct text text, struct place place,
                 struct error *error);

/* The oldest text, padded like a line, and valid until the next addition. There must be one. */
struct text backlog_take(struct backlog *backlog, struct place *place);

/* Likewise, but the text stays in the backlog. */
struct text backlog_peek(const struct backlog *backlog, struct place *place);

#endif

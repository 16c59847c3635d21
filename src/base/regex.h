/* A regular expression of PCRE2's, over bytes, with its last match. */
#ifndef LBSH_BASE_REGEX_H
#define LBSH_BASE_REGEX_H

#include "base/error.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A zeroed one can be freed. */
struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
    const PCRE2_SIZE *spans;
    const char *subject;
    int status; /* PCRE2's; below PCRE2_ERROR_NOMATCH if it gave up */
    uint32_t uses;
    bool native;
};

/* Does nothing if it is compiled already. */
bool regex_compile(struct regex *regex, struct text pattern, struct error *error);
void regex_free(struct regex *regex);

/* For another thread. Free the copy in any case. */
bool regex_copy(struct regex *copy, const struct regex *regex);

bool regex_match(struct regex *regex, struct text text);

/* What a group, numbered from 1, has matched; empty if it took no part. */
static inline struct text regex_group(const struct regex *regex, size_t group)
{
    const PCRE2_SIZE *span = regex->spans + 2 * group;
    return group < (size_t)regex->status && span[0] != PCRE2_UNSET
               ? (struct text){regex->subject + span[0], span[1] - span[0]}
               : TEXT("");
}

/* Gives the names of up to `room` groups in their order, and returns how many. */
size_t regex_names(const struct regex *regex, struct text *names, size_t room);

#endif

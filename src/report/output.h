/* Buffered writing. The first failure is kept and all later output dropped, so
 * writers need not check. Unlike stdio, it lets the log be written in place. */
#ifndef LBSH_REPORT_OUTPUT_H
#define LBSH_REPORT_OUTPUT_H

#include "base/macros.h"
#include "base/text.h"

enum { OUTPUT_BYTES = 1 << 16 };

struct output {
    /* Takes all of the text. Returns 0 or an errno value. */
    int (*drain)(struct output *output, struct text text);
    int failure; /* an errno value, or 0 */
    size_t used;
    char bytes[OUTPUT_BYTES];
};

RARE void output_flush(struct output *output);
void output_write(struct output *output, struct text text);

/* To write in place, claim room for up to OUTPUT_BYTES, and then commit where the writing ended. */
static inline char *output_claim(struct output *output, size_t bytes)
{
    if (OUTPUT_BYTES - output->used < bytes)
        output_flush(output);
    return output->bytes + output->used;
}

static inline void output_commit(struct output *output, const char *end)
{
    output->used = (size_t)(end - output->bytes);
}

/* Writes all of `text` at once. Returns 0 or an errno value. */
int output_write_now(int descriptor, struct text text);

#endif

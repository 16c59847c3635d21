/* A second thread that reads a long input, and prepares its lines, while the first acts on those
 * before them.
 *
 * The thread never waits for input. Where a pipe has nothing to give it goes to sleep, and the
 * caller does the waiting. So a signal interrupts the caller as it would without the thread, and
 * the thread can be stopped at any time. */
#ifndef LBSH_INPUT_READ_AHEAD_H
#define LBSH_INPUT_READ_AHEAD_H

#include "base/buffer.h"
#include "input/lines.h"

enum {
    BATCH_LINES = 512,
    BATCH_SLOTS = 16,
    LINES_WORTH_A_THREAD = 1 << 14, /* an input that has had so many is likely to go on */
};

/* At least one line. They lie back to back, each followed by LF, and are padded as in lines.h. */
struct batch {
    struct buffer bytes;
    uint32_t slot; /* below BATCH_SLOTS, and no other batch that is in use has it */
    uint32_t count;
    uint64_t first_number;
    double share_read;
    struct text lines[BATCH_LINES];
};

struct preparer {
    /* Called for each batch in turn, on either thread. It keeps its results by the slot. */
    void (*prepare)(struct preparer *preparer, const struct batch *batch);
};

struct read_ahead;

/* NULL if there is no second core, or no memory or thread to be had; `lines` then gives the same
 * lines by itself. Otherwise `lines` and the preparer are the thread's until it is stopped, except
 * that the place of a failure can be read. */
struct read_ahead *read_ahead_start(struct lines *lines, struct preparer *preparer);

/* Drops what has been read and not taken. `ahead` may be NULL. */
void read_ahead_stop(struct read_ahead *ahead);

/* As lines_next, for a whole batch. The one before is no longer valid. */
enum line_status read_ahead_next(struct read_ahead *ahead, const struct batch **batch,
                                 struct error *error);

/* Whether that would return without waiting. */
bool read_ahead_is_ready(struct read_ahead *ahead);

#endif

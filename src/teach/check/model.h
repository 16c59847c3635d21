/* A naive simulator that can be told to break rules. It serves only to recognise mistakes: right
 * answers come from the core. It takes quadratic time, so it is for small cases. */
#ifndef LBSH_TEACH_CHECK_MODEL_H
#define LBSH_TEACH_CHECK_MODEL_H

#include "teach/check/exercise.h"

enum slip {
    SLIP_PIN_BEATS_CAPACITY = 1 << 0,
    SLIP_ZERO_UNLIMITED = 1 << 1,
    SLIP_TIE_HIGHEST = 1 << 2,

    /* DISCONNECT leaves its pin. Programs that do so differ in what SHUTDOWN does to pins, */
    SLIP_PIN_KEPT = 1 << 3,
    SLIP_EVICTION_KEEPS_PIN = 1 << 4,
    SLIP_EVICTION_CLEARS_OBJECT = 1 << 5,
    SLIP_EVICTION_CLEARS_SERVER = 1 << 6,
    /* and in what they make of a pin to a server that is out, other than a rejection. */
    SLIP_PIN_BEATS_SHUTDOWN = 1 << 7,
    SLIP_PIN_YIELDS_TO_SHUTDOWN = 1 << 8,

    SLIP_ORDER_SWAPPED = 1 << 9, /* arrival for id, or id for any other */
    SLIP_ORDER_NUMERIC = 1 << 10,
    SLIP_ORDER_OF_CONNECT = 1 << 11, /* arrival for oldest, or oldest for any other */
    SLIP_ORDER_REVERSED = 1 << 12,
    SLIP_TARGET_SWAPPED = 1 << 13, /* reroute-to-self the other way */

    SLIP_EARLIEST_FREED = 1 << 14,
    SLIP_UNUSED_LAST = 1 << 15,   /* rather than free since the start */
    SLIP_FREED_AS_SEEN = 1 << 16, /* a server counts as freed at the next arrival */
    SLIP_FREED_LATE = 1 << 17,

    SLIP_PRINTS_OFF_BY_ONE = 1 << 18,
    SLIP_READS_OFF_BY_ONE = 1 << 19,

    SLIP_DISCONNECT_UNPINS = 1 << 20,
    SLIP_PIN_YIELDS_WHEN_FULL = 1 << 21,
    SLIP_PIN_STAYS = 1 << 22, /* rather than follow the object's latest connection */
};

enum model_status {
    MODEL_ANSWERED,
    MODEL_SILENT, /* these rules do not say what happens in this case, or it is too large */
    MODEL_NO_MEMORY,
};

/* Appends the log, in the normal form. `slips` is a mask of enum slip. */
enum model_status model_run(const struct exercise *exercise, const struct settings *settings,
                            uint32_t slips, struct buffer *log);

#endif

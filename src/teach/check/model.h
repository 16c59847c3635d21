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

    SLIP_ORDER_AS_PRINTED = 1 << 9, /* whichever the program took */
    SLIP_ORDER_NUMERIC = 1 << 10,
    SLIP_EVICTS_IN_TURN = 1 << 11, /* each only when it is rerouted */
    SLIP_LOAD_KEPT = 1 << 12,      /* by DISCONNECT */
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

    SLIP_EVICTION_KEEPS_LOAD = 1 << 23,
    SLIP_EVICTION_CLEARS_LOAD = 1 << 24,
};

enum model_status {
    MODEL_ANSWERED,
    MODEL_SILENT, /* these rules do not say what happens in this case, or it is too large */
    MODEL_NO_MEMORY,
};

/* Appends the log, in the normal form. `slips` is a mask of enum slip, and `printed` is the
 * program's own log. */
enum model_status model_run(const struct exercise *exercise, const struct settings *settings,
                            uint32_t slips, struct text printed, struct buffer *log);

#endif

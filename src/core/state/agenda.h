/* All that is due: a queue of timers for each kind of event. A zeroed agenda is empty. */
#ifndef LBSH_CORE_STATE_AGENDA_H
#define LBSH_CORE_STATE_AGENDA_H

#include "base/timers.h"

/* In the order in which they happen within an instant, which lbsh(7) promises. */
enum due {
    DUE_END,       /* of a try's work, or of the wait for its error */
    DUE_FAULT_END, /* by server */
    DUE_TIMEOUT,   /* of a try */
    DUE_QUEUE_TIMEOUT,
    DUE_REFRESH,     /* of stale loads; it has no timer, as one refresh can stand for many */
    DUE_CHECK,       /* these three are by server and balancer: a check starts or times out */
    DUE_READMISSION, /* of an ejected server */
    DUE_WARMING,     /* a step of slow start */
    DUE_AGE,         /* a connection reaches its max-age */
    DUE_LAPSE,       /* of a pin that was kept alive, by object */
    DUE_RETURN,      /* an evicted connection comes back */
    DUE_RETRY,
    DUE_HEDGE,
    DUE_BOOT,    /* by server: one that the autoscaler has started is ready */
    DUE_SCALING, /* it looks at the pool */
    DUE_CHANGE,  /* whatever was scheduled */
    DUE_ARRIVAL, /* a source's next */
    DUE_KINDS
};

#define DUE_BIT(kind) (UINT32_C(1) << (kind))

struct agenda {
    struct timers of[DUE_KINDS];
    uint32_t kinds_used; /* a bit for each that has ever had a timer, so the others cost nothing */
};

struct appointment {
    micros time; /* FOREVER if nothing is due */
    enum due kind;
    uint32_t id;
};

bool agenda_copy(struct agenda *copy, const struct agenda *agenda);
void agenda_free(struct agenda *agenda);

/* Room for the id has been reserved in that kind's timers, and it has none of them. */
static inline void agenda_set(struct agenda *agenda, enum due kind, uint32_t id, micros time)
{
    agenda->kinds_used |= DUE_BIT(kind);
    timers_set(&agenda->of[kind], id, time);
}

/* For a kind whose order within an instant must not depend on when its timers were set. */
static inline void agenda_set_by_id(struct agenda *agenda, enum due kind, uint32_t id, micros time)
{
    agenda->kinds_used |= DUE_BIT(kind);
    timers_set_by_id(&agenda->of[kind], id, time);
}

static inline void agenda_cancel(struct agenda *agenda, enum due kind, uint32_t id)
{
    timers_cancel(&agenda->of[kind], id);
}

static inline void agenda_cancel_all(struct agenda *agenda, enum due kind)
{
    timers_cancel_all(&agenda->of[kind]);
}

/* Whether any of these kinds, a DUE_BIT each, has a timer. */
bool agenda_has_any(const struct agenda *agenda, uint32_t kinds);

/* The first thing due. It stays on the agenda until whoever acts on it cancels it. */
struct appointment agenda_next(const struct agenda *agenda);

#endif

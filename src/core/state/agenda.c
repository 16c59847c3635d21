#include "core/state/agenda.h"

bool agenda_copy(struct agenda *copy, const struct agenda *agenda)
{
    *copy = (struct agenda){.kinds_used = agenda->kinds_used};
    for (enum due kind = 0; kind < DUE_KINDS; kind++)
        if (!timers_copy(&copy->of[kind], &agenda->of[kind]))
            return false;
    return true;
}

void agenda_free(struct agenda *agenda)
{
    for (enum due kind = 0; kind < DUE_KINDS; kind++)
        timers_free(&agenda->of[kind]);
}

struct appointment agenda_next(const struct agenda *agenda)
{
    struct appointment next = {.time = FOREVER};
    for (uint32_t kinds = agenda->kinds_used; kinds != 0; kinds &= kinds - 1) {
        const enum due kind = (enum due)__builtin_ctz(kinds);
        const struct timers *timers = &agenda->of[kind];
        if (timers_next(timers) < next.time)
            next = (struct appointment){timers_first(timers).due, kind, timers_first(timers).id};
    }
    return next;
}

bool agenda_has_any(const struct agenda *agenda, uint32_t kinds)
{
    for (kinds &= agenda->kinds_used; kinds != 0; kinds &= kinds - 1)
        if (agenda->of[__builtin_ctz(kinds)].count > 0)
            return true;
    return false;
}

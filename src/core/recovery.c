#include "core/recovery.h"

void recovery_fault_begins(struct recovery *recovery, uint64_t succeeded, uint64_t failed)
{
    if (!recovery->had_fault)
        recovery->share_before = failed == 0 ? 1 : (double)succeeded / (double)(succeeded + failed);
    recovery->had_fault = true;
    recovery->faulty++;
}

void recovery_fault_ends(struct recovery *recovery, micros now)
{
    *recovery = (struct recovery){.had_fault = true,
                                  .faulty = recovery->faulty - 1,
                                  .share_before = recovery->share_before,
                                  .faults_ended = now,
                                  .second = (now + SECOND - 1) / SECOND};
}

/* Judges the second that is being counted, if it is over. */
static void move_to(struct recovery *recovery, micros now)
{
    const uint64_t ended = recovery->succeeded + recovery->failed;
    if (recovery->recovered || now / SECOND <= recovery->second)
        return;
    recovery->recovered =
        ended > 0 && 10 * (double)recovery->succeeded >= 9 * recovery->share_before * (double)ended;
    recovery->succeeded = recovery->failed = 0;
    if (recovery->recovered)
        return;
    recovery->bad_seconds += ended > 0;
    recovery->second = now / SECOND;
}

void recovery_request_ends(struct recovery *recovery, micros now, bool succeeded)
{
    if (!recovery->had_fault || recovery->faulty > 0)
        return;
    move_to(recovery, now);
    if (now / SECOND >= recovery->second)
        ++*(succeeded ? &recovery->succeeded : &recovery->failed);
}

struct recovery_facts recovery_at(struct recovery recovery, micros now)
{
    enum { FEW_FAILURES = 10 };
    struct recovery_facts facts = {.state = recovery.had_fault ? RECOVERY_FAULT_LASTS
                                                               : RECOVERY_NO_FAULT,
                                   .share_before = recovery.had_fault ? recovery.share_before : 1};
    if (!recovery.had_fault || recovery.faulty > 0)
        return facts;
    move_to(&recovery, now);
    facts.state = recovery.recovered         ? RECOVERY_DONE
                  : recovery.bad_seconds > 0 ? RECOVERY_COLLAPSED
                                             : RECOVERY_UNTRIED;
    facts.time = (recovery.recovered ? recovery.second * SECOND : now) - recovery.faults_ended;
    facts.relapsed =
        recovery.recovered && recovery.failed > FEW_FAILURES &&
        (double)recovery.succeeded <
            0.8 * recovery.share_before * (double)(recovery.succeeded + recovery.failed);
    return facts;
}

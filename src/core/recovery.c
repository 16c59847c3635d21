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
    if (recovery->recovered)
        return;
    recovery->bad_seconds += ended > 0;
    recovery->second = now / SECOND;
    recovery->succeeded = recovery->failed = 0;
}

void recovery_request_ends(struct recovery *recovery, micros now, bool succeeded)
{
    if (!recovery->had_fault || recovery->faulty > 0 || recovery->recovered)
        return;
    move_to(recovery, now);
    if (now / SECOND == recovery->second)
        ++*(succeeded ? &recovery->succeeded : &recovery->failed);
}

struct recovery_facts recovery_at(struct recovery recovery, micros now)
{
    if (!recovery.had_fault || recovery.faulty > 0)
        return (struct recovery_facts){
            recovery.had_fault ? RECOVERY_FAULT_LASTS : RECOVERY_NO_FAULT, 0};
    move_to(&recovery, now);
    if (recovery.recovered)
        return (struct recovery_facts){RECOVERY_DONE,
                                       recovery.second * SECOND - recovery.faults_ended};
    return (struct recovery_facts){recovery.bad_seconds > 0 ? RECOVERY_COLLAPSED : RECOVERY_UNTRIED,
                                   now - recovery.faults_ended};
}

/* Watches for the pool's recovery after its faults: the first whole second in which the share of
 * requests that succeed is 90% of what it was before the first fault. Zeroed, there was no fault.
 */
#ifndef LBSH_CORE_RECOVERY_H
#define LBSH_CORE_RECOVERY_H

#include "base/micros.h"

struct recovery {
    bool had_fault;
    uint32_t faulty; /* servers, now */
    double share_before;
    micros faults_ended;

    /* Since then. */
    bool recovered;
    uint64_t bad_seconds;
    int64_t second;     /* that is being counted; or in which it recovered */
    uint64_t succeeded; /* in that second, and once it has recovered, in all after it */
    uint64_t failed;
};

/* The counts are of the requests that have ended so far. */
void recovery_fault_begins(struct recovery *recovery, uint64_t succeeded, uint64_t failed);
void recovery_fault_ends(struct recovery *recovery, micros now);
void recovery_request_ends(struct recovery *recovery, micros now, bool succeeded);

enum recovery_state {
    RECOVERY_NO_FAULT,
    RECOVERY_FAULT_LASTS,
    RECOVERY_UNTRIED, /* no request has ended in a whole second since */
    RECOVERY_COLLAPSED,
    RECOVERY_DONE,
};

struct recovery_facts {
    enum recovery_state state;
    micros time; /* from the end of the faults: to the recovery, or else to now */
    double share_before;
    bool relapsed; /* it has recovered, and has done clearly worse since */
};

struct recovery_facts recovery_at(struct recovery recovery, micros now);

#endif

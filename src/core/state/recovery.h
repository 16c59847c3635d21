/* Watches for the pool's recovery after its faults. It has recovered from the first whole second
 * in which the share of requests that succeed is 90% of what it was before the first fault, and the
 * backlog comes back near its level of that time; but only if both stay so. */
#ifndef LBSH_CORE_STATE_RECOVERY_H
#define LBSH_CORE_STATE_RECOVERY_H

#include "base/micros.h"

struct request_ends {
    uint64_t succeeded;
    uint64_t failed;
};

/* Zeroed, there was no fault. */
struct recovery {
    bool had_fault;
    uint32_t faulty; /* servers, now */
    double share_before;
    double backlog_before;
    micros faults_ended;

    /* The second that is being counted. */
    int64_t second;
    struct request_ends in_second;
    uint32_t backlog; /* the least that any of them left */

    /* The seconds before it. */
    enum { SECOND_NONE, SECOND_GOOD, SECOND_BAD } last_verdict; /* on the share alone */
    uint64_t failed_before;                                     /* it recovered */
    bool recovered;
    int64_t recovered_at;
    struct request_ends since;
    double excess; /* the most failures beyond a good share in any stretch that ends now */
};

/* `before` are the requests that have ended so far, and `backlog` the number that usually wait. */
void recovery_fault_begins(struct recovery *recovery, struct request_ends before, double backlog);
void recovery_fault_ends(struct recovery *recovery, micros now);

static inline bool recovery_is_watched(const struct recovery *recovery)
{
    return recovery->had_fault && recovery->faulty == 0;
}

/* Only while it is watched. */
void recovery_request_ends(struct recovery *recovery, micros now, bool succeeded, uint32_t backlog);

enum recovery_state {
    RECOVERY_NO_FAULT,
    RECOVERY_FAULT_LASTS,
    RECOVERY_UNTRIED,   /* no request has ended in a whole second since */
    RECOVERY_COLLAPSED, /* too many requests still fail */
    RECOVERY_BACKED_UP, /* enough succeed, but too many still wait */
    RECOVERY_DONE,
};

struct recovery_facts {
    enum recovery_state state;
    micros time; /* from the end of the faults: to the recovery, or else to now */
    double share_before;
};
struct recovery_facts recovery_at(struct recovery recovery, micros now);

#endif

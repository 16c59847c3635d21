#include "core/state/recovery.h"

#include <math.h>

/* So few requests prove nothing, for or against. */
enum { FEW = 10 };

void recovery_fault_begins(struct recovery *recovery, struct request_ends before, double backlog)
{
    if (!recovery->had_fault) {
        const double ended = (double)(before.succeeded + before.failed);
        recovery->share_before = before.failed == 0 ? 1 : (double)before.succeeded / ended;
        recovery->backlog_before = backlog;
    }
    recovery->had_fault = true;
    recovery->faulty++;
}

void recovery_fault_ends(struct recovery *recovery, micros now)
{
    *recovery = (struct recovery){.had_fault = true,
                                  .faulty = recovery->faulty - 1,
                                  .share_before = recovery->share_before,
                                  .backlog_before = recovery->backlog_before,
                                  .faults_ended = now,
                                  .second = (now + SECOND - 1) / SECOND};
}

/* How many more have failed than a good share allows. */
static double excess_of(const struct recovery *recovery, struct request_ends ends)
{
    const double ended = (double)(ends.succeeded + ends.failed);
    return (9 * recovery->share_before * ended - 10 * (double)ends.succeeded) / 10;
}

static double near_backlog(const struct recovery *recovery)
{
    return 1.1 * recovery->backlog_before + 3 * sqrt(recovery->backlog_before) + 1;
}

/* Chance gives bad seconds too, the more so where requests failed before the fault, and it takes
 * a queue up and down. But it goes little further than the square root of the requests that pass.
 */
static bool has_relapsed(const struct recovery *recovery)
{
    const double chance = sqrt((double)(recovery->since.succeeded + recovery->since.failed));
    return recovery->excess > FEW + 200 * (1 - recovery->share_before) + 2 * chance ||
           recovery->backlog > 2 * near_backlog(recovery) + 4 * chance;
}

static void judge_second(struct recovery *recovery)
{
    const struct request_ends ends = recovery->in_second;
    const double excess = excess_of(recovery, ends);
    recovery->last_verdict = excess > 0 ? SECOND_BAD : SECOND_GOOD;
    if (!recovery->recovered && excess <= 0 && recovery->backlog <= near_backlog(recovery)) {
        recovery->recovered = true;
        recovery->recovered_at = recovery->second;
    }
    recovery->since.succeeded += ends.succeeded;
    recovery->since.failed += ends.failed;
    recovery->excess = fmax(recovery->excess + excess, 0);
    recovery->recovered = recovery->recovered && !has_relapsed(recovery);
    if (!recovery->recovered) {
        recovery->failed_before += recovery->since.failed;
        recovery->since = (struct request_ends){0};
        recovery->excess = 0;
    }
}

/* Judges the second that is being counted, if it is over. */
static void move_to(struct recovery *recovery, micros now)
{
    if (now / SECOND <= recovery->second)
        return;
    if (recovery->in_second.succeeded + recovery->in_second.failed > 0)
        judge_second(recovery);
    recovery->in_second = (struct request_ends){0};
    recovery->second = now / SECOND;
}

void recovery_request_ends(struct recovery *recovery, micros now, bool succeeded, uint32_t backlog)
{
    struct request_ends *ends = &recovery->in_second;
    move_to(recovery, now);
    if (now / SECOND < recovery->second)
        return;
    if (ends->succeeded + ends->failed == 0 || backlog < recovery->backlog)
        recovery->backlog = backlog;
    ends->succeeded += succeeded;
    ends->failed += !succeeded;
}

static enum recovery_state state_of(const struct recovery *recovery)
{
    if (recovery->last_verdict == SECOND_NONE)
        return RECOVERY_UNTRIED;
    if (!recovery->recovered)
        return recovery->last_verdict == SECOND_BAD ? RECOVERY_COLLAPSED : RECOVERY_BACKED_UP;
    /* After many failures, a lucky second at the very end is no recovery. */
    const bool is_proved =
        recovery->failed_before <= FEW ||
        (recovery->since.succeeded > FEW && excess_of(recovery, recovery->since) <= 0);
    return is_proved ? RECOVERY_DONE : RECOVERY_COLLAPSED;
}

struct recovery_facts recovery_at(struct recovery recovery, micros now)
{
    if (!recovery.had_fault)
        return (struct recovery_facts){.state = RECOVERY_NO_FAULT, .share_before = 1};
    struct recovery_facts facts = {RECOVERY_FAULT_LASTS, 0, recovery.share_before};
    if (recovery.faulty > 0)
        return facts;
    move_to(&recovery, now);
    facts.state = state_of(&recovery);
    facts.time = (facts.state == RECOVERY_DONE ? recovery.recovered_at * SECOND : now) -
                 recovery.faults_ended;
    return facts;
}

/* When a spell ended. A server that is out of service, or still works off what was abandoned, looks
 * no different from one that is at fault, so the answer is a bracket. */
#include <math.h>

#include "core/settings/failures.h"
#include "import/fit/estimate/estimate.h"

size_t first_sent_from(struct try_list list, micros time)
{
    size_t low = 0;
    for (size_t high = list.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (list.of[middle].sent < time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* When the spell must have ended, for `pile` of work on each worker to be done just at `done`. */
static micros end_for(const struct spell *spell, double pile, micros done)
{
    const double pace = spell->fault.kind == FAULT_SLOW ? 1 / spell->fault.degree : 0;
    const double span = (double)(done - spell->from);
    return spell->from + micros_round(fmax(fmin((span - pile) / (1 - pace), span), 0));
}

void spell_end_after_pile(const struct estimate *estimate, struct spell *spell,
                          const struct silence *silence)
{
    const struct try_list list = estimate->fit->tries.by_server[spell->server];
    const struct logged_try *next = silence->next;
    const double workers = estimate->fit->servers[spell->server].workers.least;
    double work = 0;
    for (size_t i = first_sent_from(list, spell->from);
         i < list.count && list.of[i].sent < (next ? next->sent : silence->until); i++)
        if (list.of[i].ending == ENDING_ANSWER || try_was_abandoned(&list.of[i]))
            work += estimate->kinds[list.of[i].kind].mean_work;
    spell->outlasts_log = !next;
    if (next && (double)(next->end - next->sent) > 4 * typical_work(estimate, next)) {
        /* It waited behind the pile, which went faster if there are more workers than the least. */
        const double own = typical_work(estimate, next);
        spell->earliest_end = end_for(spell, work / workers + own, next->end);
        spell->latest_end = end_for(spell, work / (workers + 1), next->end);
    } else {
        spell->earliest_end =
            end_for(spell, work / workers, GREATER(silence->last_timeout, spell->from));
        spell->latest_end = GREATER(spell->earliest_end, next ? next->sent : silence->until);
    }
}

/* Whether the server went without tries for as long as checks would have kept it out. */
static bool was_left_alone(const struct estimate *estimate, const struct spell *spell,
                           micros returning)
{
    const struct try_list list = estimate->fit->tries.by_server[spell->server];
    micros last = spell->from;
    for (size_t i = first_sent_from(list, spell->from); last < spell->latest_end; i++) {
        const micros next = i < list.count ? list.of[i].sent : estimate->fit->tries.end;
        if (next - last >= GREATER(returning, estimate->settings->health / 2) &&
            silences_is_long(estimate, spell->server, last, next))
            return true;
        if (i == list.count)
            break;
        last = next;
    }
    return false;
}

/* Checks would have ended the redispatches from a crashed server. If they went on for longer, it
 * was answers of 5xx that HAProxy retried. */
static bool was_errors_not_crash(const struct settings *settings, const struct spell *spell)
{
    return spell->fault.kind == FAULT_CRASH && spell->noticed == FOREVER &&
           settings->proxy == PROXY_HAPROXY && (settings->retry_on & failures_named(TEXT("500"))) &&
           (double)(spell->earliest_end - spell->from) >
               (double)settings->health * (settings->health_fall + 1.0);
}

/* Whether it lasted so long that checks which met the fault would have taken the server out. */
static bool outlasted_checks(const struct settings *settings, const struct spell *spell)
{
    const micros timeout =
        settings->health_timeout > 0 ? settings->health_timeout : settings->health;
    const micros one_check = settings->health + (spell->fault.kind == FAULT_HANG ? timeout : 0);
    const double failing = spell->fault.kind == FAULT_ERRORS ? spell->fault.degree : 1;
    return (double)(spell->earliest_end - spell->from) * pow(failing, settings->health_fall) >
           (double)one_check * (settings->health_fall + 1.0);
}

/* The first good check comes within an interval of the end, and the server is back in service
 * `returning` after that. */
static void end_by_return(const struct estimate *estimate, struct spell *spell, micros returning)
{
    const struct settings *settings = estimate->settings;
    const micros interval = settings->health_down > 0 ? settings->health_down : settings->health;
    const struct health_notice *up = notice_from(estimate, spell->server, spell->earliest_end);
    while (up && up->ending != ENDING_ANSWER)
        up = notice_from(estimate, spell->server, up->time + 1);
    const bool is_told = up && up->time <= spell->latest_end + SECOND;
    const micros first_good = (is_told ? up->time : spell->latest_end) - returning;
    if (first_good < spell->earliest_end)
        return;
    spell->earliest_end = GREATER(spell->earliest_end, first_good - interval);
    spell->outlasts_log = spell->outlasts_log && !is_told;
    if (!spell->outlasts_log)
        spell->latest_end = LESSER(spell->latest_end, first_good);
}

static void narrow(const struct estimate *estimate, struct spell *spell)
{
    const struct settings *settings = estimate->settings;
    const enum fault_kind kind = spell->fault.kind;
    const struct health_notice *down = notice_from(estimate, spell->server, spell->from);
    if (down && down->ending != ENDING_ANSWER && down->time <= spell->latest_end)
        spell->noticed = down->time;
    if (kind == FAULT_SLOW || settings->health == 0)
        return;
    const bool checks_ask = settings->health_kind == HEALTH_HTTP;
    if (was_errors_not_crash(settings, spell)) {
        spell->fault =
            (struct fault){.kind = FAULT_ERRORS, .degree = 1, .passes_checks = checks_ask};
        return;
    }
    if (spell->noticed != FOREVER && !estimate->fit->checks_wait)
        spell->earliest_end = GREATER(spell->earliest_end, spell->noticed);

    const micros rising = settings->health_fast > 0 ? settings->health_fast : settings->health;
    const micros returning = micros_round((double)rising * (settings->health_rise - 1.0));
    const bool is_sure_to_fail = kind != FAULT_ERRORS || spell->fault.degree > 0.9;
    if (spell->noticed == FOREVER && !was_left_alone(estimate, spell, returning))
        spell->fault.passes_checks =
            kind != FAULT_CRASH && checks_ask && outlasted_checks(settings, spell);
    else if (is_sure_to_fail && (kind == FAULT_CRASH || checks_ask))
        end_by_return(estimate, spell, returning);
}

static bool is_in_spell(const struct fit *fit, size_t *next, const struct health_notice *notice)
{
    while (*next < fit->spell_count && (fit->spells[*next].server < notice->server ||
                                        (fit->spells[*next].server == notice->server &&
                                         fit->spells[*next].latest_end < notice->time)))
        ++*next;
    return *next < fit->spell_count && fit->spells[*next].server == notice->server &&
           fit->spells[*next].from <= notice->time && fit->spells[*next].fault.kind != FAULT_SLOW;
}

/* Whether checks timed out while tries were waiting for a worker, and nothing else was wrong. */
static bool checks_wait(const struct estimate *estimate)
{
    size_t next = 0;
    for (size_t i = 0; i < estimate->notice_count; i++) {
        const struct health_notice *notice = &estimate->notices[i];
        const struct try_list list = estimate->fit->tries.by_server[notice->server];
        const size_t after = first_sent_from(list, notice->time);
        if (notice->ending == ENDING_TIMEOUT && !is_in_spell(estimate->fit, &next, notice) &&
            after > 0 && list.of[after - 1].begun > list.of[after - 1].sent)
            return true;
    }
    return false;
}

void spell_ends_by_checks(struct estimate *estimate)
{
    estimate->fit->checks_wait = estimate->settings->health > 0 && checks_wait(estimate);
    for (size_t i = 0; i < estimate->fit->spell_count; i++)
        narrow(estimate, &estimate->fit->spells[i]);
}

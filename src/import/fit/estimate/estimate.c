#include "import/fit/estimate/estimate.h"

#include <math.h>
#include <stdlib.h>

#include "base/memory.h"
#include "import/fit/work.h"

static int compare_notices(const void *left, const void *right)
{
    const struct health_notice *a = left;
    const struct health_notice *b = right;
    if (a->server != b->server)
        return a->server < b->server ? -1 : 1;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : b->ending - a->ending;
}

static bool prepare(struct estimate *estimate)
{
    const struct log_evidence *evidence = &estimate->trace->evidence;
    const struct tries *tries = &estimate->fit->tries;
    /* One log in a thousand may then show a spell that is chance. */
    estimate->surprise = log(1000 * (double)tries->count);
    estimate->kinds = memory_new(tries->kind_count, sizeof *estimate->kinds);
    if (!estimate->kinds || !RESIZE(estimate->own_workers, estimate->fit->count) ||
        !RESIZE(estimate->values, tries->ends.capacity) ||
        !RESIZE(estimate->places, tries->ends.capacity) ||
        !RESIZE(estimate->notices, evidence->notice_count + 1))
        return FAIL_MEMORY(estimate->effort->error);
    for (size_t i = 0; i < evidence->notice_count; i++) {
        struct health_notice notice = evidence->notices[i];
        notice.time -= estimate->trace->clock.first;
        if (notice.time >= 0 && notice.time <= tries->end)
            estimate->notices[estimate->notice_count++] = notice;
    }
    qsort(estimate->notices, estimate->notice_count, sizeof *estimate->notices, compare_notices);
    return true;
}

static bool start_over(struct estimate *estimate, bool shares)
{
    struct fit *fit = estimate->fit;
    fit->shares = shares;
    fit->spell_count = estimate->silence_count = 0;
    for (uint32_t i = 0; i < fit->count; i++)
        fit->servers[i].speed = 1;
    return workers_from_overtaking(estimate) && levels_learn(estimate) &&
           workers_from_steadiness(estimate) && workers_pool(estimate);
}

/* The slow spells come first, as a silence may be no more than part of one. */
static bool find_spells(struct estimate *estimate)
{
    return work_measure(estimate->fit, estimate->effort) && silences_find(estimate) &&
           slow_spells_find(estimate) && hard_spells_find(estimate) &&
           error_spells_find(estimate) &&
           (estimate->fit->spell_count == 0 || (levels_learn(estimate) && workers_pool(estimate)));
}

static bool most_servers_slow(const struct fit *fit)
{
    uint64_t slowing = 0;
    uint64_t all = 0;
    for (uint32_t i = 0; i < fit->count; i++) {
        slowing += fit->servers[i].slows ? fit->servers[i].served : 0;
        all += fit->servers[i].served;
    }
    return 2 * slowing > all;
}

/* Work that grows with the load is a sign of shared cores, but also of a slow spell on all servers.
 * The account that leaves the work less spread is taken. */
static bool choose_discipline(struct estimate *estimate)
{
    const bool is_said = estimate->settings->discipline == DISCIPLINE_SHARING;
    if (!start_over(estimate, is_said) || !workers_find_slowing(estimate))
        return false;
    const bool may_share =
        !is_said && estimate->given_workers == 0 && most_servers_slow(estimate->fit);
    if (!find_spells(estimate))
        return false;
    if (!may_share)
        return true;
    const double spread_in_turn = estimate->spread;
    if (!start_over(estimate, true) || !find_spells(estimate))
        return false;
    if (estimate->spread < spread_in_turn)
        return true;
    return start_over(estimate, false) && find_spells(estimate);
}

/* A saved script has these very numbers, and a log has no finer ones. */
static void round_off(struct fit *fit)
{
    for (uint32_t i = 0; i < fit->count; i++)
        fit->servers[i].speed = fit_round(fmin(fmax(fit->servers[i].speed, 1e-3), 1e3));
    for (size_t i = 0; i < fit->spell_count; i++) {
        struct spell *spell = &fit->spells[i];
        if (spell->fault.degree > 0)
            spell->fault.degree = fit_round(fmin(spell->fault.degree, 1e6));
        spell->from = GREATER(spell->from, 0) / MILLISECOND * MILLISECOND;
        spell->earliest_end =
            GREATER(spell->earliest_end, spell->from) / MILLISECOND * MILLISECOND + MILLISECOND;
        spell->latest_end = GREATER(spell->latest_end / MILLISECOND * MILLISECOND + MILLISECOND,
                                    spell->earliest_end);
    }
    fit_order_spells(fit);
}

bool fit_estimate(struct fit *fit, const struct trace *trace, uint32_t workers,
                  const struct settings *settings, struct effort *effort)
{
    struct estimate estimate = {.fit = fit,
                                .trace = trace,
                                .settings = settings,
                                .effort = effort,
                                .given_workers = workers};
    const bool estimated = prepare(&estimate) && choose_discipline(&estimate) &&
                           speeds_find(&estimate) && workers_settle(&estimate) &&
                           workers_find_slowing(&estimate);
    if (estimated) {
        fit->timeout = settings->timeout;
        spell_ends_by_checks(&estimate);
        round_off(fit);
    }
    free(estimate.kinds);
    free(estimate.own_workers);
    free(estimate.notices);
    free(estimate.silences);
    free(estimate.values);
    free(estimate.places);
    return estimated;
}

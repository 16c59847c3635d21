#include "study/search/foresight.h"

#include "scenario/encoding.h"

#include <math.h>

struct foresight foresight_of(const struct core *live, struct text entries,
                              const struct setting_change *held)
{
    struct entry_reader reader = {.bytes = entries};
    bool is_fixed = !held->given.has[SETTING_SEED] && !held->given.has[SETTING_DEMAND];
    /* An id is no new request while it is active, and a client waits for its answer. */
    for (const struct entry *entry; is_fixed && (entry = entry_read(&reader));)
        is_fixed = entry->kind != ENTRY_CONNECT &&
                   !(entry->kind == ENTRY_TRAFFIC && entry->traffic.clients > 0);
    return (struct foresight){is_fixed ? core_census(live).requests : 0,
                              core_tally(live)->clearings};
}

static double least_quantile(const struct histogram *so_far, uint64_t requests, uint32_t permille)
{
    const double for_rounding = 0.98; /* a later value can move a quantile within its bucket */
    return for_rounding *
           micros_to_seconds(histogram_quantile(so_far, requests - so_far->count, permille));
}

/* The figure if all requests that have not ended were to succeed in no time; 0 if that is not
 * known. */
static double least_value(enum figure_id id, const struct tally *tally, uint64_t requests)
{
    const struct histogram *times = &tally->timed->times;
    const struct histogram *waits = &tally->timed->waits;
    const double all = (double)requests;
    if (figure_table[id].permille > 0)
        return least_quantile(times, requests, figure_table[id].permille);
    switch (id) {
    case FIGURE_REJECTED:
        return (double)tally->rejected;
    case FIGURE_LOST:
        return (double)tally->lost;
    case FIGURE_FAILED:
        return (double)tally->failed;
    case FIGURE_TIMEOUTS:
        return (double)tally->timeouts;
    case FIGURE_DROP_RATE:
    case FIGURE_FAIL_RATE:
        return (double)(tally->failed - tally->failed_earlier) / all;
    case FIGURE_MEAN_TIME:
        return times->sum / all / (double)SECOND;
    case FIGURE_MAX_TIME:
        return micros_to_seconds(times->most);
    case FIGURE_MEAN_WAIT:
        return waits->sum / all / (double)SECOND;
    case FIGURE_P99_WAIT:
        return least_quantile(waits, requests, 990);
    case FIGURE_WAIT_RATE:
        return (double)waits->count / all;
    default:
        return 0;
    }
}

uint64_t foresight_sure_misses(const struct bounds *bounds, const struct core *core)
{
    const struct foresight *known = &bounds->foresight;
    const struct tally *tally = core_tally(core);
    if (known->requests == 0 || bounds->listed.count > 0 || !tally->timed ||
        tally->clearings != known->clearings)
        return 0;
    struct assessment at_best = {0};
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        at_best.figures.values[id] = least_value(id, tally, known->requests);
        if (at_best.figures.values[id] <= bounds->values[id])
            return 0;
    }
    return bounds_misses(bounds, &at_best);
}

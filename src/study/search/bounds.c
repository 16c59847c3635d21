#include "study/search/bounds.h"

#include <math.h>
#include <stdio.h>

figure_set bounds_figures(const struct bounds *bounds)
{
    figure_set figures = figure_bit(FIGURE_FAIL_RATE);
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++)
        figures |= isnan(bounds->values[id]) ? 0 : figure_bit(id);
    return figures;
}

/* Whether `base` is bounded for the class of `id`, or for the whole. */
static bool is_bounded(const struct bounds *bounds, enum figure_id id, enum figure_id base)
{
    const struct named_figure figure = figure_beside(&bounds->listed, id, base);
    return !isnan(bounds->values[base]) ||
           (id >= FIGURE_COUNT && class_figures_find(&bounds->listed, &figure) != FIGURE_SLOTS);
}

static bool covers_all_drops(const struct bounds *bounds, enum figure_id id)
{
    return is_bounded(bounds, id, FIGURE_DROP_RATE) || is_bounded(bounds, id, FIGURE_FAIL_RATE) ||
           is_bounded(bounds, id, FIGURE_FAILED);
}

/* A pool that was failing before its fault is soon back to that, which is no recovery. */
static bool never_recovers(const struct bounds *bounds, const struct assessment *assessment)
{
    return assessment->recovery != RECOVERY_NO_FAULT &&
           (assessment->recovery != RECOVERY_DONE ||
            (assessment->ails && !covers_all_drops(bounds, FIGURE_RECOVERY)));
}

/* Of the class of `id`, or of the whole. */
static struct drops drops_for(const struct assessment *assessment, enum figure_id id)
{
    const double *values = assessment->figures.values;
    return id >= FIGURE_COUNT
               ? assessment->drops[id - FIGURE_COUNT]
               : (struct drops){values[FIGURE_REJECTED], values[FIGURE_LOST],
                                figures_drops(&assessment->figures), values[FIGURE_FAIL_RATE]};
}

static double judged(const struct bounds *bounds, const struct assessment *assessment,
                     enum figure_id id)
{
    const enum figure_id base = figure_base(&bounds->listed, id);
    const double value = assessment->figures.values[id];
    if (id == FIGURE_RECOVERY && never_recovers(bounds, assessment))
        return INFINITY;
    if (id >= FIGURE_COUNT && isnan(value))
        return value;
    if (base == FIGURE_DROP_RATE)
        return drops_for(assessment, id).share;
    return base == FIGURE_FAILED ? drops_for(assessment, id).all : value;
}

static bool is_first_of_class(const struct class_figures *listed, size_t index)
{
    size_t first = 0;
    while (strcmp(listed->of[first].class, listed->of[index].class) != 0)
        first++;
    return first == index;
}

/* The drops that are judged with `id`: those of its class, or of the classes that no bound names.
 */
static struct drops drops_judged(const struct bounds *bounds, const struct assessment *assessment,
                                 enum figure_id id)
{
    struct drops drops = drops_for(assessment, id);
    bool bounds_whole = false;
    if (id >= FIGURE_COUNT)
        return drops;
    for (enum figure_id each = 0; each < FIGURE_COUNT; each++)
        bounds_whole = bounds_whole || !isnan(bounds->values[each]);
    for (size_t i = 0; i < bounds->listed.count; i++) {
        if (!is_first_of_class(&bounds->listed, i))
            continue;
        drops.rejected -= assessment->drops[i].rejected;
        drops.lost -= assessment->drops[i].lost;
        drops.all -= assessment->drops[i].all;
    }
    return bounds_whole ? drops : (struct drops){0};
}

/* Whether some of those fail as `kind` says, which is rejected, lost, or failed for any other way,
 * and no bound covers that. */
static bool fails_uncovered(const struct bounds *bounds, const struct assessment *assessment,
                            enum figure_id id, enum figure_id kind)
{
    if (covers_all_drops(bounds, id) || is_bounded(bounds, id, kind) ||
        (!isnan(bounds->values[FIGURE_RECOVERY]) && assessment->recovery != RECOVERY_NO_FAULT))
        return false;
    const struct drops drops = drops_judged(bounds, assessment, id);
    const double count = kind == FIGURE_REJECTED ? drops.rejected
                         : kind == FIGURE_LOST   ? drops.lost
                                                 : drops.all - drops.rejected - drops.lost;
    return count > 1e-12 * figures_drops(&assessment->figures); /* means may differ by a rounding */
}

/* An undefined figure is over no bound. */
static bool is_over(const struct bounds *bounds, const struct assessment *assessment,
                    enum figure_id id)
{
    return judged(bounds, assessment, id) > bounds->values[id];
}

/* A figure of a class also misses for its class's uncovered drops. */
static bool misses(const struct bounds *bounds, const struct assessment *assessment,
                   enum figure_id id)
{
    if (is_over(bounds, assessment, id))
        return true;
    if (id < FIGURE_COUNT)
        return (id == FIGURE_REJECTED || id == FIGURE_LOST) &&
               fails_uncovered(bounds, assessment, id, id);
    return fails_uncovered(bounds, assessment, id, FIGURE_REJECTED) ||
           fails_uncovered(bounds, assessment, id, FIGURE_LOST) ||
           fails_uncovered(bounds, assessment, id, FIGURE_FAILED);
}

enum figure_id bounds_first_miss(const struct bounds *bounds, const struct assessment *assessment)
{
    for (enum figure_id id = 0; id < class_figures_end(&bounds->listed); id++)
        if (misses(bounds, assessment, id))
            return id;
    return fails_uncovered(bounds, assessment, FIGURE_FAILED, FIGURE_FAILED) ? FIGURE_FAILED
                                                                             : FIGURE_SLOTS;
}

enum figure_id bounds_kind_missed(const struct bounds *bounds, const struct assessment *assessment)
{
    const enum figure_id missed = bounds_first_miss(bounds, assessment);
    if (missed < FIGURE_COUNT || missed == FIGURE_SLOTS)
        return missed;
    return is_over(bounds, assessment, missed) ? figure_base(&bounds->listed, missed)
                                               : FIGURE_FAILED;
}

uint64_t bounds_misses(const struct bounds *bounds, const struct assessment *assessment)
{
    _Static_assert(FIGURE_SLOTS < 64, "a bit for each figure, and one for a halt");
    if (assessment->halted)
        return assessment->sure_misses ? assessment->sure_misses : UINT64_MAX;
    uint64_t bits = (uint64_t)fails_uncovered(bounds, assessment, FIGURE_FAILED, FIGURE_FAILED)
                    << FIGURE_FAILED;
    for (enum figure_id id = 0; id < class_figures_end(&bounds->listed); id++)
        bits |= (uint64_t)misses(bounds, assessment, id) << id;
    return bits;
}

/* The largest share of its bound that any figure takes. */
static double strain(const struct bounds *bounds, const struct assessment *assessment)
{
    double most = 0;
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++)
        if (!isnan(bounds->values[id]))
            most = fmax(most, judged(bounds, assessment, id) / fmax(bounds->values[id], 1e-12));
    return most;
}

bool bounds_is_worse(const struct bounds *bounds, const struct assessment *one,
                     const struct assessment *other)
{
    const double marks[][2] = {
        {one->halted, other->halted},
        {!bounds_are_met(bounds, one), !bounds_are_met(bounds, other)},
        {assessment_grows(one), assessment_grows(other)},
        {strain(bounds, one), strain(bounds, other)},
        {figures_drops(&one->figures), figures_drops(&other->figures)},
        {one->figures.values[FIGURE_MEAN_TIME], other->figures.values[FIGURE_MEAN_TIME]}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (marks[i][0] != marks[i][1])
            return marks[i][0] > marks[i][1];
    return false;
}

static const char *why_no_recovery(const struct assessment *assessment)
{
    switch (assessment->recovery) {
    case RECOVERY_FAULT_LASTS:
        return "a fault outlasts the scenario, so there is no recovery";
    case RECOVERY_UNTRIED:
        return "the requests end before a recovery can be seen";
    case RECOVERY_COLLAPSED:
        return "the recovery has not come when the scenario ends";
    case RECOVERY_BACKED_UP:
        return "the backlog has not cleared when the scenario ends, so there is no recovery";
    default:
        return "over a tenth of the requests fail before the fault, so there is no health to "
               "recover";
    }
}

/* A share is in per cent, without the sign. */
static struct numeral value_text(enum cell_kind kind, double value)
{
    if (kind == CELL_SECONDS)
        return seconds_rounded_text(value);
    if (kind == CELL_SHARE)
        return rounded_text(100 * value);
    return value == floor(value) ? real_text(value) : rounded_text(value);
}

struct miss_text bounds_describe_miss(const struct bounds *bounds,
                                      const struct assessment *assessment)
{
    struct miss_text miss;
    if (assessment->halted) {
        snprintf(miss.text, sizeof miss.text, "the replay stops: %.700s", assessment->halt.message);
        return miss;
    }
    const enum figure_id missed = bounds_first_miss(bounds, assessment);
    const struct class_figures *listed = &bounds->listed;
    const struct drops drops = drops_for(assessment, missed);
    const bool is_uncovered = !is_over(bounds, assessment, missed);
    const bool of_class = missed >= FIGURE_COUNT;
    const double value = is_uncovered && of_class ? drops.all : judged(bounds, assessment, missed);
    const double own = assessment->figures.values[missed];
    const enum figure_id base = bounds_kind_missed(bounds, assessment);
    const bool fails_beyond = base == FIGURE_DROP_RATE && drops.share > own * (1 + 1e-9);
    const struct named_figure figure =
        figure_beside(listed, missed, fails_beyond ? FIGURE_FAIL_RATE : base);
    const enum cell_kind kind = figure_table[base].kind;
    char advice[sizeof figure.name + 40] = "";
    if (is_uncovered)
        snprintf(advice, sizeof advice, " (no bound allows any; %s= would)",
                 figure_beside(listed, missed, FIGURE_FAIL_RATE).name);
    if (base == FIGURE_RECOVERY && isinf(value))
        snprintf(miss.text, sizeof miss.text, "%s", why_no_recovery(assessment));
    else
        snprintf(miss.text, sizeof miss.text, "%s is %s%s%s%s", figure.name,
                 value_text(kind, value).text, kind == CELL_SHARE ? "%" : "",
                 value == own || fails_beyond || (is_uncovered && of_class)
                     ? ""
                     : " with all that failed",
                 advice);
    return miss;
}

bool bounds_check_defined(const struct bounds *bounds, const struct assessment *assessment,
                          bool may_all_fail, struct error *error)
{
    for (enum figure_id id = 0; id < class_figures_end(&bounds->listed) && !assessment->halted;
         id++) {
        const enum figure_id base = figure_base(&bounds->listed, id);
        const bool of_time = figure_is_of_times(base);
        if (!isnan(bounds->values[id]) && isnan(judged(bounds, assessment, id)) &&
            (of_time || id >= FIGURE_COUNT || figure_is(base, FIGURE_COUNTS_DROPS)) &&
            !(may_all_fail && drops_for(assessment, id).all > 0))
            return FAIL(error, "%s is undefined here: no request%s has been counted",
                        figure_name(&bounds->listed, id), of_time ? " with a duration" : "");
    }
    return true;
}

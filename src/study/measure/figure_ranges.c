#include "study/measure/figure_ranges.h"

#include <math.h>

_Static_assert(FIGURE_SLOTS <= 64, "a set has a bit for each");

/* Two ends agree if they are no further apart than `slack` and this share of the lesser. */
struct margin {
    double share;
    double slack;
};

/* The margins of means, tails and failures are about as close as FIT's predictions come to real
 * runs. A wait matters only beside the time that it is part of. `whole` is NULL for a figure of a
 * class, which gets no slack that depends on other figures. */
static struct margin margin_of(enum figure_id base, const struct figures *whole)
{
    static const double OF_MEANS = MARGIN_OF_MEANS;
    static const double OF_TAILS = 0.2;
    static const struct margin OF_FAILURES = {0.3, 5};
    switch (base) {
    case FIGURE_MEAN_TIME:
    case FIGURE_P50:
    case FIGURE_SERVERS:
    case FIGURE_READY:
    case FIGURE_PEAK_READY:
    case FIGURE_SERVER_TIME:
    case FIGURE_REQUESTS:
    case FIGURE_PLACED:
    case FIGURE_SUCCEEDED:
    case FIGURE_GOODPUT:
    case FIGURE_TRIES:
    case FIGURE_AMPLIFICATION:
        return (struct margin){OF_MEANS, 0};
    case FIGURE_MEAN_WAIT:
        return (struct margin){OF_MEANS, whole ? OF_MEANS * whole->values[FIGURE_MEAN_TIME] : 0};
    case FIGURE_P99_WAIT:
        return (struct margin){OF_TAILS, whole ? OF_TAILS * whole->values[FIGURE_P99] : 0};
    case FIGURE_RECOVERY:
        return (struct margin){OF_TAILS, 1};
    case FIGURE_DROP_RATE:
    case FIGURE_FAIL_RATE:
        return (struct margin){
            OF_FAILURES.share,
            whole ? figure_ratio(OF_FAILURES.slack, whole->values[FIGURE_REQUESTS]) : 0};
    default:
        break;
    }
    if (figure_table[base].kind == CELL_SECONDS)
        return (struct margin){OF_TAILS, 0};
    if (figure_table[base].kind == CELL_SHARE)
        return (struct margin){OF_MEANS, 0.02};
    /* What is left counts mishaps, or else is a load or a peak. */
    return figure_windowed(base) == WINDOWED_COUNT || base == FIGURE_STUCK
               ? OF_FAILURES
               : (struct margin){OF_TAILS, 2};
}

static enum figure_id base_of(const struct class_figures *listed, enum figure_id id)
{
    return listed ? figure_base(listed, id) : id;
}

static enum figure_id end_of(const struct class_figures *listed)
{
    return listed ? class_figures_end(listed) : FIGURE_COUNT;
}

/* A recovery that is undefined has not come. Any other such figure has nothing to say. */
static bool agree(const struct class_figures *listed, enum figure_id id, const struct figures *one,
                  const struct figures *other)
{
    const double a = one->values[id];
    const double b = other->values[id];
    if (isnan(a) || isnan(b))
        return id != FIGURE_RECOVERY || (isnan(a) && isnan(b));
    const struct margin margin =
        margin_of(base_of(listed, id), listed && id < FIGURE_COUNT ? other : NULL);
    return fabs(a - b) <= fmax(margin.slack, 0) + margin.share * fmin(a, b);
}

static bool is_worse(enum figure_id base, double value, double than)
{
    if (isnan(value) || isnan(than))
        return base == FIGURE_RECOVERY ? isnan(value) : isnan(than);
    return figure_is(base, FIGURE_IS_GOOD) ? value < than : value > than;
}

struct figure_ranges ranges_join(const struct class_figures *listed, doubt_set doubts,
                                 struct figures *figures, struct figures *margins,
                                 const struct figures *hopeful,
                                 const struct figures *hopeful_margins)
{
    struct figure_ranges ranges = {0};
    for (enum figure_id id = 0; id < end_of(listed); id++) {
        const double own = figures->values[id];
        const bool swaps = is_worse(base_of(listed, id), hopeful->values[id], own);
        if (!agree(listed, id, figures, hopeful)) {
            ranges.causes[id] = doubts;
            ranges.better.values[id] = swaps ? own : hopeful->values[id];
        }
        if (swaps)
            figures->values[id] = hopeful->values[id];
        if (swaps && margins)
            margins->values[id] = hopeful_margins->values[id];
    }
    return ranges;
}

doubt_set ranges_causes(const struct figure_ranges *ranges, figure_set figures)
{
    doubt_set causes = 0;
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++)
        if (figures & figure_bit(id))
            causes |= ranges->causes[id];
    return causes;
}

bool ranges_need_blame(const struct figure_ranges *ranges, figure_set figures)
{
    return ranges_causes(ranges, figures) == DOUBT_BOTH;
}

void ranges_blame(struct figure_ranges *ranges, const struct class_figures *listed,
                  const struct figures *as_it_stands, const struct figures *between,
                  const struct figures *hopeful)
{
    for (enum figure_id id = 0; id < end_of(listed); id++) {
        const bool ends_matter = !agree(listed, id, as_it_stands, between);
        const bool workers_matter = !agree(listed, id, between, hopeful);
        if (ranges->causes[id] && ends_matter != workers_matter)
            ranges->causes[id] = ends_matter ? DOUBT_FAULT_END : DOUBT_WORKERS;
    }
}

struct figure_range ranges_of(const struct figure_ranges *ranges, const struct figures *figures,
                              enum figure_id id)
{
    const double cautious = figures->values[id];
    const double better = ranges->causes[id] ? ranges->better.values[id] : cautious;
    return better > cautious ? (struct figure_range){cautious, better}
                             : (struct figure_range){better, cautious};
}

#include "study/search/bisection.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <stdatomic.h>

enum { MOST_PROBES = 15, UNDECIDED = -1, FAILED = -2 };

/* A point, and the findings under which it comes next. */
struct probe {
    struct bracket bracket;
    int64_t point;
    const struct probe *parent;
    enum side parent_side;
    atomic_int side;
    struct assessment assessment;
    struct error error;
};

struct round {
    struct jobs jobs;
    const struct bisection *bisection;
    struct probe probes[MOST_PROBES];
};

static bool may_be_needed(const struct probe *probe)
{
    for (; probe->parent; probe = probe->parent) {
        const int side = probe->parent->side;
        if (side != UNDECIDED && side != (int)probe->parent_side)
            return false;
    }
    return true;
}

/* Passes on that work goes on, with no share, as nobody knows how many rounds there will be. */
struct relay {
    struct progress progress;
    struct progress *outer;
    const struct probe *probe; /* or NULL */
};

static bool relay_progress(struct progress *progress, double share)
{
    (void)share;
    const struct relay *relay = CONTAINER_OF(progress, struct relay, progress);
    return (!relay->outer || relay->outer->report(relay->outer, -1)) &&
           (!relay->probe || may_be_needed(relay->probe));
}

/* A failure is kept, and counts only if the search gets to it. */
static bool run_probe(struct jobs *jobs, size_t index, struct progress *progress,
                      struct error *error)
{
    (void)error;
    struct round *round = CONTAINER_OF(jobs, struct round, jobs);
    const struct bisection *bisection = round->bisection;
    struct probe *probe = &round->probes[index];
    struct relay relay = {{relay_progress}, progress, probe};
    probe->side = bisection->assess(bisection, probe->point, &relay.progress, &probe->assessment,
                                    &probe->error)
                      ? (int)bisection->side(bisection, probe->bracket, &probe->assessment)
                      : FAILED;
    return true;
}

static struct bracket narrowed(const struct probe *probe, enum side side)
{
    struct bracket bracket = probe->bracket;
    *(side == SIDE_ABOVE ? &bracket.above : &bracket.below) = probe->point;
    return bracket;
}

static void add_probe(struct round *round, struct bracket bracket, const struct probe *parent,
                      enum side parent_side)
{
    struct probe *probe = &round->probes[round->jobs.count];
    probe->bracket = bracket;
    probe->point = round->bisection->next(round->bisection, bracket);
    probe->parent = parent;
    probe->parent_side = parent_side;
    probe->side = UNDECIDED;
    round->jobs.count += probe->point != NO_POINT;
}

/* While one side is unknown, the search most likely goes on the way that it came. */
static void plan(struct round *round, size_t width)
{
    const struct bracket bracket = round->bisection->bracket;
    const enum side likely =
        bracket.below == NO_POINT || round->bisection->below_is_quick ? SIDE_ABOVE : SIDE_BELOW;
    const enum side sides[] = {likely, likely == SIDE_ABOVE ? SIDE_BELOW : SIDE_ABOVE};
    round->jobs.count = 0;
    add_probe(round, bracket, NULL, likely);
    for (size_t i = 0; i < 2 * round->jobs.count && round->jobs.count < width; i++)
        add_probe(round, narrowed(&round->probes[i / 2], sides[i % 2]), &round->probes[i / 2],
                  sides[i % 2]);
}

static void leave_footprint(struct bisection *bisection, int64_t point,
                            const struct assessment *assessment)
{
    struct footprint *trail = bisection->trail;
    size_t place = 0;
    while (place < bisection->trail_length && trail[place].point < point)
        place++;
    if (bisection->trail_length == TRAIL_MOST ||
        (place < bisection->trail_length && trail[place].point == point))
        return;
    memmove(&trail[place + 1], &trail[place], (bisection->trail_length++ - place) * sizeof *trail);
    trail[place] = (struct footprint){point, bounds_misses(bisection->bounds, assessment)};
}

static bool follow(struct bisection *bisection, const struct round *round, bool *over,
                   struct error *error)
{
    for (const struct probe *probe = round->probes; probe < round->probes + round->jobs.count;
         probe++) {
        if (!may_be_needed(probe))
            continue;
        if (probe->side == FAILED) {
            *error = probe->error;
            return false;
        }
        const enum side side = (enum side)probe->side;
        leave_footprint(bisection, probe->point, &probe->assessment);
        bisection->bracket = narrowed(probe, side);
        *(side == SIDE_ABOVE ? &bisection->above : &bisection->below) = probe->assessment;
        *over = side == SIDE_BELOW_AND_LAST;
    }
    return true;
}

bool bisection_run(struct bisection *bisection, struct progress *progress, struct error *error)
{
    const size_t width = LESSER(parallel_cores() / bisection->runs, (size_t)MOST_PROBES);
    struct relay relay = {{relay_progress}, progress, NULL};
    struct round *round = memory_new(1, sizeof *round);
    if (!round)
        return FAIL_MEMORY(error);
    round->jobs.run = run_probe;
    round->bisection = bisection;
    bool going = true;
    for (bool over = false; going && !over;) {
        plan(round, width);
        if (round->jobs.count == 0)
            break;
        going = parallel_run(&round->jobs, &relay.progress, error) &&
                follow(bisection, round, &over, error);
    }
    free(round);
    return going;
}

/* The stretch between two neighbouring points. `far` is nearer the end that misses. */
struct gap {
    struct footprint near;
    struct footprint far;
    int halvings; /* that it is worth, unless its ends miss no bound in common */
};

enum { MOST_LOOKS = 100, GAP_HALVINGS = 3, GAPS_AROUND = 2 };

struct lookout {
    struct gap gaps[TRAIL_MOST + 2 * MOST_LOOKS]; /* a queue, so that wide ones come first */
    size_t count;
    struct gap best; /* begins with the farthest point that keeps the bounds, if it has a point */
    bool upwards;
};

static bool turns(const struct gap *gap)
{
    return gap->near.misses != UINT64_MAX && (gap->near.misses & ~gap->far.misses) != 0;
}

/* Counts from the end that misses. */
static struct gap gap_at(const struct bisection *bisection, bool upwards, size_t index)
{
    const struct footprint *far =
        &bisection->trail[upwards ? bisection->trail_length - 1 - index : index];
    return (struct gap){upwards ? far[-1] : far[1], *far, 0};
}

/* Lists the gaps beyond all points that keep the bounds, if they are near one that turns. */
static void list_gaps(const struct bisection *bisection, struct lookout *lookout)
{
    size_t open = 0;
    while (open + 1 < bisection->trail_length &&
           gap_at(bisection, lookout->upwards, open).far.misses != 0)
        open++;
    for (size_t i = 0; i < open; i++) {
        struct gap gap = gap_at(bisection, lookout->upwards, i);
        for (size_t j = i > GAPS_AROUND ? i - GAPS_AROUND : 0; j < open && j <= i + GAPS_AROUND;
             j++) {
            const struct gap other = gap_at(bisection, lookout->upwards, j);
            gap.halvings = turns(&other) ? GAP_HALVINGS : gap.halvings;
        }
        if (gap.halvings > 0)
            lookout->gaps[lookout->count++] = gap;
    }
}

static bool is_worth_a_look(const struct lookout *lookout, const struct gap *gap)
{
    const int64_t best = lookout->best.near.point;
    const bool is_beyond =
        best == NO_POINT || (lookout->upwards ? gap->near.point >= best : gap->near.point <= best);
    return is_beyond && llabs(gap->far.point - gap->near.point) > 1 &&
           (gap->halvings > 0 || (gap->near.misses & gap->far.misses) == 0);
}

static bool look(const struct bisection *bisection, struct lookout *lookout,
                 struct progress *progress, struct error *error)
{
    for (size_t next = 0, looks = 0; next < lookout->count && looks < MOST_LOOKS; next++) {
        const struct gap gap = lookout->gaps[next];
        struct footprint middle = {.point = (gap.near.point + gap.far.point) / 2};
        struct assessment assessment;
        if (!is_worth_a_look(lookout, &gap))
            continue;
        if (!bisection->assess(bisection, middle.point, progress, &assessment, error))
            return false;
        looks++;
        middle.misses = bounds_misses(bisection->bounds, &assessment);
        const struct gap beyond = {middle, gap.far, gap.halvings - 1};
        lookout->gaps[lookout->count++] = beyond;
        lookout->gaps[lookout->count++] = (struct gap){gap.near, middle, gap.halvings - 1};
        if (middle.misses == 0)
            lookout->best = beyond;
        else if (gap.near.point == lookout->best.near.point)
            lookout->best.far = middle;
    }
    return true;
}

bool bisection_look_between(struct bisection *bisection, enum side missing,
                            struct progress *progress, struct error *error)
{
    struct relay relay = {{relay_progress}, progress, NULL};
    struct lookout lookout = {.best.near.point = NO_POINT, .upwards = missing == SIDE_ABOVE};
    list_gaps(bisection, &lookout);
    if (!look(bisection, &lookout, &relay.progress, error))
        return false;
    const struct gap best = lookout.best;
    if (best.near.point == NO_POINT)
        return true;
    const struct bracket found = {LESSER(best.near.point, best.far.point),
                                  GREATER(best.near.point, best.far.point)};
    bisection->bracket = found;
    return bisection->assess(bisection, found.below, &relay.progress, &bisection->below, error) &&
           bisection->assess(bisection, found.above, &relay.progress, &bisection->above, error) &&
           bisection_run(bisection, progress, error);
}

#include "study/bisection.h"

#include "base/memory.h"
#include "study/parallel.h"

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
    const enum side likely = bracket.below == NO_POINT ? SIDE_ABOVE : SIDE_BELOW;
    const enum side sides[] = {likely, likely == SIDE_ABOVE ? SIDE_BELOW : SIDE_ABOVE};
    round->jobs.count = 0;
    add_probe(round, bracket, NULL, likely);
    for (size_t i = 0; i < 2 * round->jobs.count && round->jobs.count < width; i++)
        add_probe(round, narrowed(&round->probes[i / 2], sides[i % 2]), &round->probes[i / 2],
                  sides[i % 2]);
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

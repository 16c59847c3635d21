/* Narrows down where, among numbered points, assessments change from one side to the other. Idle
 * cores try the points that may be needed next, but only those that one core would have tried
 * count: so the answer does not depend on how many there are. */
#ifndef LBSH_STUDY_SEARCH_BISECTION_H
#define LBSH_STUDY_SEARCH_BISECTION_H

#include "study/search/bounds.h"

#define NO_POINT INT64_C(-1)

/* The nearest points known on each side. */
struct bracket {
    int64_t below;
    int64_t above;
};

enum side { SIDE_BELOW, SIDE_ABOVE, SIDE_BELOW_AND_LAST /* it is not worth going on */ };

/* A point that was tried. */
struct footprint {
    int64_t point;
    uint64_t misses; /* as bounds_misses gives them */
};

enum { TRAIL_MOST = 256 };

/* The functions are called from several threads. */
struct bisection {
    /* NO_POINT when the search is over. */
    int64_t (*next)(const struct bisection *bisection, struct bracket bracket);
    bool (*assess)(const struct bisection *bisection, int64_t point, struct progress *progress,
                   struct assessment *assessment, struct error *error);
    enum side (*side)(const struct bisection *bisection, struct bracket bracket,
                      const struct assessment *assessment);
    uint32_t runs;       /* of an assessment, each of which takes a core */
    bool below_is_quick; /* to find, so an idle core gains more by counting on the other side */

    struct bracket bracket;
    struct assessment below; /* each is left alone until a point is found on its side */
    struct assessment above;

    const struct bounds *bounds;
    struct footprint trail[TRAIL_MOST]; /* by point */
    size_t trail_length;
};

bool bisection_run(struct bisection *bisection, struct progress *progress, struct error *error);

/* Halving takes it that a bound which is missed stays missed all the way to one end: `missing`,
 * which is SIDE_ABOVE or SIDE_BELOW. Where the trail shows otherwise, this looks between and around
 * those points for one nearer that end that keeps the bounds, and narrows down from there. If it
 * finds none, the bracket stays. */
bool bisection_look_between(struct bisection *bisection, enum side missing,
                            struct progress *progress, struct error *error);

#endif

/* A circle that is shared out among owners. Places run from 0 to 1, clockwise from the top. */
#ifndef LBSH_REPORT_CHART_CIRCLE_H
#define LBSH_REPORT_CHART_CIRCLE_H

#include "report/chart/data.h"

enum {
    CIRCLE_SLICES = 1440,
    CIRCLE_MAX_OWNERS = CHART_HUES, /* in the legend; further ones are drawn alike, in grey */
    CIRCLE_MAX_POINTS = 64,
    CIRCLE_MAX_OBJECTS = 200,
    CIRCLE_MAX_NAMED = 12, /* more objects than these go without names */
};

enum { CIRCLE_OTHERS = CIRCLE_MAX_OWNERS, CIRCLE_NOBODY };

struct circle_slice {
    uint8_t owner; /* at its middle; or one of the two above */
    bool has_moved;
};

struct circle_owner {
    char name[48];
    char sign; /* that stands for it in a terminal */
    double share;
};

struct circle_spot {
    double place;
    uint8_t owner;
    char name[48]; /* of an object */
};

struct circle {
    struct circle_slice slices[CIRCLE_SLICES];
    struct circle_owner owners[CIRCLE_MAX_OWNERS + 1];
    size_t owner_count; /* with CIRCLE_OTHERS, if that is in use */
    struct circle_spot points[CIRCLE_MAX_POINTS];
    size_t point_count;
    struct circle_spot objects[CIRCLE_MAX_OBJECTS];
    size_t object_count;
    char objects_label[48];
    char moved_label[64]; /* empty if nothing is known to have changed */
};

#define CIRCLE_TURN 6.283185307179586

#endif

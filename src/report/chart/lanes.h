/* A picture of who was where: lanes that share the x axis, with a bar for each stay in one. */
#ifndef LBSH_REPORT_CHART_LANES_H
#define LBSH_REPORT_CHART_LANES_H

#include "report/chart/data.h"

enum phase { PHASE_WAITING, PHASE_WORK, PHASE_ABANDONED, PHASE_COUNT };

enum sign {
    SIGN_NONE,
    SIGN_GOES_ON, /* beyond the picture */
    SIGN_REJECTED,
    SIGN_REFUSED,
    SIGN_ERROR,
    SIGN_TIMED_OUT,
    SIGN_EVICTED,
    SIGN_DROPPED,
    SIGN_COUNT
};

/* Its start and end lie within the picture's range. */
struct lane_bar {
    double start;
    double served;    /* it waits until then, which may be INFINITY */
    double abandoned; /* likewise; its work from then on is for nobody */
    double end;
    enum sign parting; /* where it is abandoned */
    enum sign ending;
    char name[64];
    char short_name[48];
};

struct lane {
    char name[48];
    const struct lane_bar *bars; /* in order of start */
    size_t bar_count;
    const struct chart_band *bands;
    size_t band_count;
};

struct lanes {
    struct range range;
    const struct lane *each;
    size_t count;
    const char *key; /* how to read the short names, or NULL */
};

extern const char *const phase_words[PHASE_COUNT];
extern const char *const sign_words[SIGN_COUNT];
extern const char *const sign_letters[SIGN_COUNT];

/* Empty, with high <= low, if the bar has no such phase. */
struct range bar_phase(const struct lane_bar *bar, enum phase phase);

/* What a legend has to explain. */
struct lanes_usage {
    bool phases[PHASE_COUNT];
    bool signs[SIGN_COUNT];
};

struct lanes_usage lanes_usage(const struct lanes *lanes);

/* The columns that the widest lane's name takes, up to `most`. */
int32_t lanes_name_width(const struct lanes *lanes, int32_t most, bool unicode);

enum { LANE_MOST_ROWS = 100 };

/* Stacks a lane's bars in rows. A zeroed one is empty. */
struct stacking {
    double free_from[LANE_MOST_ROWS];
    int32_t rows;
};

/* The first row that is free from `extent.low` on, or else the last that there can be. */
int32_t stacking_place(struct stacking *stacking, struct range extent);

#endif

/* The figures of each window of time since the counts were cleared. A window holds its start but
 * not its end, and the last stops at the present. What is counted belongs to the window in which it
 * happened, so the counts add up to those of STATS. A request's time belongs to the window in which
 * the request ended. */
#ifndef LBSH_STUDY_MEASURE_WINDOWS_H
#define LBSH_STUDY_MEASURE_WINDOWS_H

#include "study/measure/class_figures.h"
#include "study/measure/incidents.h"

enum { WINDOWS_MAX = 10000, WINDOWS_MAX_READINGS = 500000000 /* windows times servers */ };

struct window {
    micros start;
    micros length; /* 0 for a last one that is only the present instant */
    struct figures figures;
    struct server_times times; /* of all servers, from the clearing to its end */
};

/* Zeroed, there are none. */
struct windows {
    struct window *each;
    size_t count;
    size_t capacity;
    struct incidents incidents;
};

/* Fails if that many windows are beyond the limits, and names a width that is not. */
bool windows_check(micros span, micros width, uint32_t servers, struct error *error);

/* A round width for a picture of that much time. */
micros windows_usual_width(micros span, uint64_t requests);

/* `width` is above 0. A class's counts are 0 before its first request. Free the windows in any
 * case. */
bool windows_record(struct windows *windows, const struct replay *scenario,
                    const struct class_figures *listed, micros width, struct error *error);
void windows_free(struct windows *windows);

#endif

/* Real time, for what waits on a program or a person. No simulation depends on it. */
#ifndef LBSH_BASE_STOPWATCH_H
#define LBSH_BASE_STOPWATCH_H

#include "base/micros.h"

#include <time.h>

/* Never goes back, and is above 0. */
static inline micros stopwatch_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000 + 1;
}

#endif

/* What queueing theory says of a scenario, where it says anything exactly. */
#ifndef LBSH_STUDY_THEORY_H
#define LBSH_STUDY_THEORY_H

#include "study/figures.h"

struct theory {
    const char *model; /* NULL if none applies */
    struct figures figures;
};

struct theory theory_of(const struct simulation *simulation);

/* The share that `slots` slots drop of Poisson arrivals at this offered load. */
double erlang_b(uint64_t slots, double load);

/* The fewest slots that drop no more than `share`, which is above 0. */
uint64_t erlang_b_slots(double load, double share);

/* The offered load in erlangs: the work that has arrived, over the time in which it did. */
double offered_load(const struct simulation *simulation);

/* The load that the last TRAFFIC's recipe offers; NAN without one, or if it came all at once. */
double stream_load(const struct simulation *simulation);

#endif

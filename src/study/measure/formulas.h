/* The exact results of queueing theory, each for a steady state. They know nothing of a scenario:
 * theory.c decides which applies. Times are in seconds, and loads in erlangs. Each fills in the
 * figures that it solves, and leaves the rest. */
#ifndef LBSH_STUDY_MEASURE_FORMULAS_H
#define LBSH_STUDY_MEASURE_FORMULAS_H

#include "study/measure/figures.h"

/* The share that `slots` slots drop of Poisson arrivals at this offered load. */
double erlang_b(uint64_t slots, double load);

/* The fewest slots that drop no more than `share`, which is above 0. */
uint64_t erlang_b_slots(double load, double share);

/* Like slots with one queue in front. */
struct station {
    uint64_t slots;
    double load;
    double service; /* the mean time in a slot */
};

/* Poisson arrivals, a queue without end, and a load below the slots. `variability` is the mean
 * square of the service time over twice its squared mean: 1 if it is exponential, as it must be for
 * several slots. */
void formula_waiting(struct station station, double variability, struct figures *figures);

/* The same station's quantiles, if service is exponential and first come first served. */
void formula_quantiles(struct station station, struct figures *figures);

/* M/M/c/K: at most `room` wait. */
void formula_bounded_queue(struct station station, uint32_t room, struct figures *figures);

/* M/M/c+D: whoever has waited for `patience` leaves. */
void formula_impatience(struct station station, double patience, struct figures *figures);

/* The machine repairman model, with this mean time to think. `load` is not read. */
void formula_closed_loop(struct station station, uint32_t clients, double think,
                         struct figures *figures);

/* Each try fails with this chance, whatever the others did. */
void formula_retries(double chance, uint32_t retries, struct figures *figures);

/* Exponential tries that do not wait, and a second after `delay`. */
void formula_hedge(double service, double delay, struct figures *figures);

#endif

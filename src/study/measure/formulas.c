#include "study/measure/formulas.h"

#include <math.h>

/* B(n) from B(n - 1). */
static double erlang_b_step(double previous, uint64_t slots, double load)
{
    return load * previous / ((double)slots + load * previous);
}

/* 1 / B is the sum over k of slots! / (slots - k)! / load^k. Its terms rise to a peak and then die
 * out within a few times the root of the load, so the cost does not follow the slots. */
double erlang_b(uint64_t slots, double load)
{
    double sum = 1;
    double term = 1;
    for (uint64_t left = slots;
         left > 0 && sum < 1e300 && (term > sum * 1e-18 || (double)left > load); left--) {
        term *= (double)left / load;
        sum += term;
    }
    return sum < 1e300 ? 1 / sum : 0;
}

uint64_t erlang_b_slots(double load, double share)
{
    uint64_t slots = 0;
    double dropped = 1;
    while (dropped > share)
        dropped = erlang_b_step(dropped, ++slots, load);
    return slots;
}

static double erlang_c(struct station station)
{
    const double blocked = erlang_b(station.slots, station.load);
    return blocked / (1 - station.load / (double)station.slots * (1 - blocked));
}

/* How fast the chance of a wait falls with its length. */
static double spare_rate(struct station station)
{
    return ((double)station.slots - station.load) / station.service;
}

void formula_waiting(struct station station, double variability, struct figures *figures)
{
    double *values = figures->values;
    values[FIGURE_WAIT_RATE] = erlang_c(station);
    values[FIGURE_MEAN_WAIT] = values[FIGURE_WAIT_RATE] * station.service /
                               ((double)station.slots - station.load) * variability;
    values[FIGURE_MEAN_TIME] = values[FIGURE_MEAN_WAIT] + station.service;
}

/* Of a figure that is a quantile of the times: its value for an exponential time of mean 1. */
static double exponential_quantile(enum figure_id id)
{
    return log(1000.0 / (1000 - figure_table[id].permille));
}

void formula_quantiles(struct station station, struct figures *figures)
{
    figures->values[FIGURE_P99_WAIT] = fmax(log(100 * erlang_c(station)), 0) / spare_rate(station);
    if (station.slots != 1)
        return;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_table[id].permille > 0)
            figures->values[id] = exponential_quantile(id) * figures->values[FIGURE_MEAN_TIME];
}

/* Adds the queue's places one at a time. The three sums are kept as means over the states
 * so far, so that none overflows. */
void formula_bounded_queue(struct station station, uint32_t room, struct figures *figures)
{
    const double utilisation = station.load / (double)station.slots;
    double full = erlang_b(station.slots, station.load);
    double all_busy = full;
    double waiting = 0;
    for (uint32_t place = 1; place <= room && full > 1e-300; place++) {
        const double more = full * utilisation;
        full = more / (1 + more);
        all_busy = (all_busy + more) / (1 + more);
        waiting = (waiting + more * place) / (1 + more);
    }
    double *values = figures->values;
    values[FIGURE_DROP_RATE] = values[FIGURE_FAIL_RATE] = full > 1e-300 ? full : 0;
    values[FIGURE_WAIT_RATE] = (all_busy - full) / (1 - full);
    values[FIGURE_MEAN_WAIT] = waiting * station.service / (station.load * (1 - full));
    values[FIGURE_MEAN_TIME] = values[FIGURE_MEAN_WAIT] + station.service;
}

/* The wait that an arrival is offered has a density in proportion to exp(-spare * x) up to the
 * patience, and falls at the rate of all the slots after it. Under overload all is scaled down. */
void formula_impatience(struct station station, double patience, struct figures *figures)
{
    const double spare = spare_rate(station);
    const double arrivals = station.load / station.service;
    const double at_once =
        exp(fmin(spare, 0) * patience) / erlang_b(station.slots - 1, station.load);
    const double in_time =
        arrivals * (spare == 0 ? patience : -expm1(-fabs(spare) * patience) / fabs(spare));
    const double too_late = exp(-fmax(spare, 0) * patience) * station.load / (double)station.slots;
    figures->values[FIGURE_FAIL_RATE] = too_late / (at_once + in_time + too_late);
    figures->values[FIGURE_WAIT_RATE] = in_time / (at_once + in_time);
}

/* Goes through the possible numbers of clients at the station. The sums are kept as means over the
 * states so far, so that none overflows; `log_last` is the log of the last state's probability. */
void formula_closed_loop(struct station station, uint32_t clients, double think,
                         struct figures *figures)
{
    double log_last = 0;
    double present = 0;
    double served = 0;
    for (uint32_t count = 1; count <= clients; count++) {
        const double busy = fmin(count, (double)station.slots);
        const double log_more =
            log_last + log((clients - count + 1) * station.service / (think * busy));
        log_last = fmin(log_more, 0) - log1p(exp(-fabs(log_more)));
        present += (count - present) * exp(log_last);
        served += (busy - served) * exp(log_last);
    }
    figures->values[FIGURE_GOODPUT] = served / station.service;
    figures->values[FIGURE_MEAN_TIME] = present / served * station.service;
    figures->values[FIGURE_MEAN_WAIT] = (present - served) / served * station.service;
}

void formula_retries(double chance, uint32_t retries, struct figures *figures)
{
    const double all_fail = pow(chance, retries + 1);
    figures->values[FIGURE_FAIL_RATE] = all_fail;
    if (retries > 0)
        figures->values[FIGURE_AMPLIFICATION] =
            chance < 1 ? (1 - all_fail) / (1 - chance) : retries + 1;
}

void formula_hedge(double service, double delay, struct figures *figures)
{
    const double hedged = exp(-delay / service);
    figures->values[FIGURE_AMPLIFICATION] = 1 + hedged;
    figures->values[FIGURE_MEAN_TIME] = service * (1 - hedged / 2);
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        const double alone = exponential_quantile(id) * service;
        if (figure_table[id].permille > 0)
            figures->values[id] = fmin(alone, (alone + delay) / 2);
    }
}

/* Streams of random numbers: GSL's taus2 generator, held by value so that a copy of a stream
 * goes on exactly as the original does. Saved scripts depend on these numbers never changing. */
#ifndef LBSH_BASE_RANDOM_H
#define LBSH_BASE_RANDOM_H

#define HAVE_INLINE /* GSL then gives its small functions inline */
#include <gsl/gsl_rng.h>
#include <stdint.h>

/* Each purpose has a stream of its own, so that drawing more for one does not disturb another.
 * Add new ones at the end. */
enum random_purpose {
    RANDOM_POLICY,
    RANDOM_RECONNECT,
    RANDOM_GAPS,
    RANDOM_DURATIONS,
    RANDOM_OBJECTS,
    RANDOM_CASES, /* quiz questions and the checker's problems */
};

struct random {
    unsigned long state[3];
};

struct random random_start(uint64_t seed, uint32_t run, enum random_purpose purpose);

/* Uniform from 0 to count - 1; count is 1 to 2^32 - 1. */
uint32_t random_below(struct random *random, uint32_t count);

/* Uniform in [0, 1). */
double random_unit(struct random *random);

/* The stream as GSL's functions take it; valid while `random` stays where it is. */
gsl_rng random_as_gsl(struct random *random);

#endif

/* Laws for durations and gaps: const(t), exp(mean), uniform(a,b), lognormal(mean,sigma),
 * pareto(mean,shape), percentiles(p50,p99) and forever. A zeroed distribution is const(0). */
#ifndef LBSH_BASE_DISTRIBUTION_H
#define LBSH_BASE_DISTRIBUTION_H

#include "base/error.h"
#include "base/micros.h"
#include "base/random.h"

enum law {
    LAW_CONST,
    LAW_EXP,
    LAW_UNIFORM,
    LAW_LOGNORMAL,
    LAW_PARETO,
    LAW_PERCENTILES,
    LAW_FOREVER
};

struct distribution {
    enum law law;
    micros time;  /* the mean; uniform's lower end; the median of percentiles */
    micros upper; /* uniform's upper end; the 99th percentile */
    double shape; /* sigma of lognormal and of percentiles, pareto's shape */
};

/* A bare time stands for const(time). */
bool distribution_parse(struct text text, struct distribution *distribution, struct error *error);

/* Read back exactly by distribution_parse. */
struct distribution_text {
    char text[100];
};
struct distribution_text distribution_text(const struct distribution *distribution);

bool distribution_equal(const struct distribution *a, const struct distribution *b);

/* In microseconds, and their square; infinite where the law has no such moment. */
double distribution_mean(const struct distribution *distribution);
double distribution_mean_square(const struct distribution *distribution);

/* Draws whole microseconds without bias: what rounding takes from one draw is carried to the
 * next. Plain rounding would turn a rate of a million a second into 4% more. */
struct sampler {
    struct random random;
    int64_t carried; /* in 2^-20 microseconds */
};

struct sampler sampler_start(uint64_t seed, uint32_t run, enum random_purpose purpose);

/* A draw times `scale`, at most MICROS_MAX; or FOREVER. */
micros sampler_draw(struct sampler *sampler, const struct distribution *distribution, double scale);

/* A sampler's next draws, made some dozens at a time. The processor then overlaps their
 * logarithms, where it would wait for each in turn. The values are those of sampler_draw. Zeroed,
 * it has none. */
enum { DRAWS_AT_ONCE = 32 };
struct draws {
    struct sampler before; /* the first of them */
    uint32_t left;
    micros values[DRAWS_AT_ONCE];
};

/* The other arguments stay the same from call to call, until draws_give_back. */
micros draws_take(struct draws *draws, struct sampler *sampler,
                  const struct distribution *distribution, double scale);

/* Leaves the sampler as if only those that were taken had been drawn. */
void draws_give_back(struct draws *draws, struct sampler *sampler,
                     const struct distribution *distribution, double scale);

#endif

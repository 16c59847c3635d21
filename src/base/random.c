#include "base/random.h"

#include "base/hash.h"

#include <assert.h>

gsl_rng random_as_gsl(struct random *random)
{
    return (gsl_rng){.type = gsl_rng_taus2, .state = random->state};
}

struct random random_start(uint64_t seed, uint32_t run, enum random_purpose purpose)
{
    /* GSL cuts a seed to 32 bits and gives 0 the stream of another, so all parts are hashed. */
    const char parts[] = {(char)run, (char)(run >> 8), (char)(run >> 16), (char)(run >> 24),
                          (char)purpose};
    struct random random = {{0}};
    const gsl_rng generator = random_as_gsl(&random);
    assert(generator.type->size <= sizeof random.state);
    gsl_rng_set(&generator, (uint32_t)hash_text((struct text){parts, sizeof parts}, seed));
    return random;
}

uint32_t random_below(struct random *random, uint32_t count)
{
    const gsl_rng generator = random_as_gsl(random);
    return (uint32_t)gsl_rng_uniform_int(&generator, count);
}

double random_unit(struct random *random)
{
    const gsl_rng generator = random_as_gsl(random);
    return gsl_rng_uniform(&generator);
}

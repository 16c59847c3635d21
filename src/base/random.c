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

static uint32_t advance(unsigned long *part, uint32_t kept, uint32_t up, uint32_t tap,
                        uint32_t down)
{
    const uint32_t bits = (uint32_t)*part;
    return (uint32_t)(*part = (bits & kept) << up ^ (bits << tap ^ bits) >> down);
}

/* One step of taus2, with L'Ecuyer's constants. GSL gives the same numbers, but behind a function
 * pointer that cost a twentieth of TRAFFIC's instructions. */
static uint32_t next_bits(struct random *random)
{
    return advance(&random->state[0], ~1U, 12, 13, 19) ^ advance(&random->state[1], ~7U, 4, 2, 25) ^
           advance(&random->state[2], ~15U, 17, 3, 11);
}

uint32_t random_below(struct random *random, uint32_t count)
{
    const uint32_t width = UINT32_MAX / count;
    uint32_t drawn = 0;
    do
        drawn = next_bits(random) / width;
    while (drawn >= count);
    return drawn;
}

double random_unit(struct random *random)
{
    return next_bits(random) / 4294967296.0;
}

#include "unit/check.h"

#include "base/distribution.h"
#include "base/hash.h"

#include <gsl/gsl_randist.h>
#include <math.h>
#include <zlib.h>

static struct distribution law(const char *text)
{
    struct distribution distribution = {0};
    struct error error;
    CHECK(distribution_parse(text_of(text), &distribution, &error));
    return distribution;
}

/* Saved scripts replay these numbers, so they must never change. */
TEST(random, generators_and_hashes_are_pinned)
{
    static const struct {
        const char *law;
        micros first;
    } draws[] = {{"exp(1)", 876484},
                 {"uniform(1,2)", 1583756},
                 {"lognormal(1,1)", 1027429},
                 {"pareto(1,2.5)", 744146}};
    struct random random = random_start(1, 0, RANDOM_POLICY);
    CHECK_INT(random_below(&random, 1000000), 315681);
    for (size_t i = 0; i < COUNT_OF(draws); i++) {
        struct sampler sampler = sampler_start(1, 0, RANDOM_DURATIONS);
        const struct distribution distribution = law(draws[i].law);
        CHECK_INT(sampler_draw(&sampler, &distribution, 1), draws[i].first);
    }
    CHECK_INT(hash_crc32(0, TEXT("o17")), 3257595826);
    CHECK_INT((uint32_t)hash_text(TEXT("o17"), 0), 3835308079);
}

TEST(random, seeds_runs_and_purposes_all_give_other_streams)
{
    struct random streams[] = {random_start(0, 0, RANDOM_GAPS), random_start(1, 0, RANDOM_GAPS),
                               random_start(UINT64_C(1) << 32, 0, RANDOM_GAPS),
                               random_start(0, 1, RANDOM_GAPS), random_start(0, 0, RANDOM_POLICY)};
    for (size_t i = 0; i < COUNT_OF(streams); i++)
        for (size_t j = 0; j < i; j++)
            CHECK(memcmp(&streams[i], &streams[j], sizeof streams[i]) != 0);
}

TEST(distribution, draws_have_the_stated_mean_even_near_one_microsecond)
{
    enum { DRAWS = 100000 };
    static const char *const laws[] = {"const(2s)",      "exp(1us)",          "exp(5m)",
                                       "uniform(1s,3s)", "lognormal(2s,0.5)", "pareto(1s,5)"};
    for (size_t i = 0; i < COUNT_OF(laws); i++) {
        const struct distribution distribution = law(laws[i]);
        const double mean = distribution_mean(&distribution);
        struct sampler sampler = sampler_start(3, 0, RANDOM_GAPS);
        double sum = 0;
        for (int draw = 0; draw < DRAWS; draw++)
            sum += (double)sampler_draw(&sampler, &distribution, 1);
        CHECK_NEAR(sum / DRAWS, mean,
                   5 * sqrt((distribution_mean_square(&distribution) - mean * mean) / DRAWS));
        CHECK_STRING(distribution_text(&distribution).text, laws[i]);
    }
}

TEST(distribution, refuses_what_has_no_meaning)
{
    static const char *const cases[][2] = {{"exp(0)", "above 0"},
                                           {"exp(1", "')' is missing"},
                                           {"uniform(2,1)", "a <= b"},
                                           {"pareto(1,1)", "above 1"},
                                           {"exp(1,2)", "number of values"},
                                           {"normal(1)", "no distribution"},
                                           {"exp(-1)", "negative"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct distribution distribution;
        struct error error = {0};
        CHECK(!distribution_parse(text_of(cases[i][0]), &distribution, &error));
        CHECK_CONTAINS(error.message, cases[i][1]);
    }
}

/* Saved scripts were made with GSL's numbers. */
static gsl_rng *gsl_twin(uint64_t seed)
{
    gsl_rng *twin = gsl_rng_alloc(gsl_rng_taus2);
    gsl_rng_set(twin, (uint32_t)hash_text((struct text){"\0\0\0\0\0", 5}, seed));
    return twin;
}

TEST(random, the_generator_is_gsls)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct random own = random_start(seed, 0, RANDOM_POLICY);
        gsl_rng *twin = gsl_twin(seed);
        bool is_same = true;
        for (uint32_t count = 1; is_same && count < UINT32_MAX / 2; count += count / 50 + 1)
            is_same = random_below(&own, count) == gsl_rng_uniform_int(twin, count) &&
                      random_unit(&own) == gsl_rng_uniform(twin);
        gsl_rng_free(twin);
        REQUIRE(is_same);
    }
}

static double gsl_draw(gsl_rng *twin, const struct distribution *distribution)
{
    const double time = (double)distribution->time;
    const double shape = distribution->shape;
    if (distribution->law == LAW_UNIFORM)
        return gsl_ran_flat(twin, time, (double)distribution->upper);
    if (distribution->law == LAW_PARETO)
        return gsl_ran_pareto(twin, shape, time * (shape - 1) / shape);
    return gsl_ran_lognormal(
        twin, log(time) - (distribution->law == LAW_LOGNORMAL ? shape * shape / 2 : 0), shape);
}

/* Each draw is scaled to 48 bits, and the fraction that is carried shows the rest. */
TEST(distribution, draws_are_gsls_to_the_last_bit)
{
    static const char *const laws[] = {"uniform(3ms,7s)", "lognormal(70ms,1.3)",
                                       "percentiles(20ms,3s)", "pareto(90ms,1.7)"};
    for (size_t i = 0; i < COUNT_OF(laws); i++) {
        const struct distribution distribution = law(laws[i]);
        struct sampler sampler = sampler_start(i, 0, RANDOM_POLICY);
        gsl_rng *twin = gsl_twin(i);
        bool is_same = true;
        for (int draw = 0; is_same && draw < 100000; draw++) {
            const double wanted = gsl_draw(twin, &distribution);
            const double scale = ldexp(1, 47 - ilogb(wanted));
            sampler.carried = 0;
            const micros whole = sampler_draw(&sampler, &distribution, scale);
            is_same = (double)whole + ldexp((double)sampler.carried, -20) == wanted * scale;
        }
        gsl_rng_free(twin);
        CHECK(is_same);
    }
}

TEST(random, the_crc_is_zlibs)
{
    struct random random = random_start(1, 0, RANDOM_POLICY);
    char bytes[64];
    uint32_t crc = 0;
    for (size_t round = 0; round < 20000; round++) {
        const struct text text = {bytes + round % 7, round % 57};
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (char)random_below(&random, 256);
        const uLong wanted = crc32_z(crc, (const Bytef *)text.bytes, text.length);
        crc = hash_crc32(crc, text);
        REQUIRE(crc == wanted);
    }
}

TEST(random, draws_in_batches_leave_the_sampler_as_single_ones_do)
{
    const struct distribution law = {.law = LAW_LOGNORMAL, .time = 7, .shape = 1};
    struct sampler single = sampler_start(5, 0, RANDOM_GAPS);
    struct sampler batched = single;
    struct draws draws = {0};
    for (uint32_t count = 0; count <= 2 * DRAWS_AT_ONCE + 1; count++) {
        const double scale = 1 + count;
        for (uint32_t i = 0; i < count; i++)
            CHECK_INT(draws_take(&draws, &batched, &law, scale),
                      sampler_draw(&single, &law, scale));
        draws_give_back(&draws, &batched, &law, scale);
    }
}

#include "unit/check.h"

#include "base/distribution.h"
#include "base/hash.h"

#include <math.h>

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

TEST(random, the_inlined_generator_is_gsls)
{
    struct random own = random_start(7, 0, RANDOM_POLICY);
    struct random twin = own;
    const gsl_rng generator = random_as_gsl(&twin);
    for (uint32_t count = 1; count < UINT32_MAX / 2; count += count / 50 + 1) {
        REQUIRE(random_below(&own, count) == gsl_rng_uniform_int(&generator, count));
        REQUIRE(random_unit(&own) == gsl_rng_uniform(&generator));
    }
}

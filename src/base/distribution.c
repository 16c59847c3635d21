#include "base/distribution.h"

#include "base/escape.h"

#include <math.h>
#include <stdio.h>

static const struct {
    const char *name;
    const char *usage;
    bool has_second;
} laws[] = {
    [LAW_CONST] = {"const", "const(t)", false},
    [LAW_EXP] = {"exp", "exp(mean)", false},
    [LAW_UNIFORM] = {"uniform", "uniform(a,b)", true},
    [LAW_LOGNORMAL] = {"lognormal", "lognormal(mean,sigma)", true},
    [LAW_PARETO] = {"pareto", "pareto(mean,shape)", true},
    [LAW_PERCENTILES] = {"percentiles", "percentiles(p50,p99)", true},
};

static bool parse_p99(struct text text, struct distribution *read, struct error *error)
{
    const double normal_p99 = 2.3263478740408408;
    if (!micros_parse(text, "p99", &read->upper, error))
        return false;
    read->shape = log((double)read->upper / (double)read->time) / normal_p99;
    return read->upper >= read->time ||
           FAIL_AT(error, text, "percentiles(p50,p99) needs p50 <= p99, but %s is above %s",
                   micros_text(read->time).text, micros_text(read->upper).text);
}

static bool parse_second(struct text text, struct distribution *read, struct error *error)
{
    if (read->law == LAW_PERCENTILES)
        return parse_p99(text, read, error);
    if (read->law == LAW_LOGNORMAL)
        return number_parse_real(text, "sigma", 0, 10, &read->shape, error);
    if (read->law == LAW_PARETO) {
        if (!number_parse_real(text, "the shape", 0, 1000, &read->shape, error))
            return false;
        return read->shape > 1 ||
               FAIL_AT(error, text, "the shape must be above 1, or there is no mean");
    }
    if (!micros_parse(text, "the upper end", &read->upper, error))
        return false;
    return read->upper >= read->time ||
           FAIL_AT(error, text, "uniform(a,b) needs a <= b, but %s is above %s",
                   micros_text(read->time).text, micros_text(read->upper).text);
}

/* `inside` follows the opening parenthesis. */
static bool parse_parameters(struct text inside, struct distribution *read, struct error *error)
{
    struct text first;
    struct text second;
    if (!text_ends_with(inside, ")"))
        return FAIL_AT(error, inside, "a ')' is missing; write %s", laws[read->law].usage);
    inside.length--;
    if (text_cut(inside, ',', &first, &second) != laws[read->law].has_second ||
        text_contains(second, ','))
        return FAIL_AT(error, inside, "wrong number of values; write %s", laws[read->law].usage);
    const bool may_be_0 = read->law == LAW_CONST || read->law == LAW_UNIFORM;
    const char *what = may_be_0 ? "the value" : read->law == LAW_PERCENTILES ? "p50" : "the mean";
    if (!micros_parse(text_trim(first), what, &read->time, error))
        return false;
    if (!may_be_0 && read->time == 0)
        return FAIL_AT(error, first, "%s must be above 0", what);
    return !laws[read->law].has_second || parse_second(text_trim(second), read, error);
}

static bool parse(struct text text, struct distribution *read, struct error *error)
{
    struct text name;
    struct text inside;
    const bool has_parameters = text_cut(text, '(', &name, &inside);
    if (!has_parameters && text.length > 0 && !is_letter(text.bytes[0]))
        return micros_parse(text, "the value", &read->time, error);
    if (text_is(text, "forever")) {
        read->law = LAW_FOREVER;
        return true;
    }
    for (size_t law = 0; has_parameters && law < COUNT_OF(laws); law++) {
        if (text_is(name, laws[law].name)) {
            read->law = (enum law)law;
            return parse_parameters(inside, read, error);
        }
    }
    return FAIL_AT(
        error, text,
        "'%s' is no distribution; use exp(mean), const(t) or another that HELP TRAFFIC lists",
        show(text).text);
}

bool distribution_parse(struct text text, struct distribution *distribution, struct error *error)
{
    struct distribution read = {.law = LAW_CONST};
    if (!parse(text, &read, error))
        return false;
    *distribution = read;
    return true;
}

struct distribution_text distribution_text(const struct distribution *distribution)
{
    struct distribution_text written = {"forever"};
    if (distribution->law == LAW_FOREVER)
        return written;
    const bool has_second = laws[distribution->law].has_second;
    const struct numeral second =
        distribution->law == LAW_UNIFORM || distribution->law == LAW_PERCENTILES
            ? micros_text(distribution->upper)
            : real_text(distribution->shape);
    snprintf(written.text, sizeof written.text, "%s(%s%s%s)", laws[distribution->law].name,
             micros_text(distribution->time).text, has_second ? "," : "",
             has_second ? second.text : "");
    return written;
}

bool distribution_equal(const struct distribution *a, const struct distribution *b)
{
    return a->law == b->law && a->time == b->time && a->upper == b->upper && a->shape == b->shape;
}

double distribution_mean(const struct distribution *distribution)
{
    if (distribution->law == LAW_FOREVER)
        return INFINITY;
    if (distribution->law == LAW_UNIFORM)
        return (double)(distribution->time + distribution->upper) / 2;
    if (distribution->law == LAW_PERCENTILES)
        return (double)distribution->time * exp(distribution->shape * distribution->shape / 2);
    return (double)distribution->time;
}

double distribution_mean_square(const struct distribution *distribution)
{
    const double mean = distribution_mean(distribution);
    const double shape = distribution->shape;
    const double width = (double)(distribution->upper - distribution->time);
    switch (distribution->law) {
    case LAW_EXP:
        return 2 * mean * mean;
    case LAW_UNIFORM:
        return mean * mean + width * width / 12;
    case LAW_LOGNORMAL:
    case LAW_PERCENTILES:
        return mean * mean * exp(shape * shape);
    case LAW_PARETO:
        return shape > 2 ? mean * mean * (1 + 1 / (shape * (shape - 2))) : INFINITY;
    case LAW_CONST:
    case LAW_FOREVER:
        break;
    }
    return mean * mean;
}

struct sampler sampler_start(uint64_t seed, uint32_t run, enum random_purpose purpose)
{
    return (struct sampler){.random = random_start(seed, run, purpose)};
}

/* Saved scripts depend on every rounding here. */
static double draw(struct random *random, const struct distribution *distribution)
{
    const double time = (double)distribution->time;
    /* log1p took an eighth of TRAFFIC's time. The draw has 32 bits, so the subtraction is exact. */
    if (distribution->law == LAW_EXP)
        return -time * log(1 - random_unit(random));
    const double shape = distribution->shape;
    double unit = 0;
    switch (distribution->law) {
    case LAW_UNIFORM:
        unit = random_unit(random);
        return time * (1 - unit) + (double)distribution->upper * unit;
    case LAW_LOGNORMAL:
        return exp(shape * random_normal(random) + (log(time) - shape * shape / 2));
    case LAW_PERCENTILES:
        return shape > 0 ? exp(shape * random_normal(random) + log(time)) : time;
    case LAW_PARETO:
        while (unit == 0)
            unit = random_unit(random);
        return time * (shape - 1) / shape * pow(unit, -1 / shape);
    default:
        return time;
    }
}

micros sampler_draw(struct sampler *sampler, const struct distribution *distribution, double scale)
{
    enum { FRACTION_BITS = 20, ONE = 1 << FRACTION_BITS };
    if (distribution->law == LAW_FOREVER)
        return FOREVER;
    if (distribution->law == LAW_CONST && scale == 1)
        return distribution->time;
    const double value = draw(&sampler->random, distribution) * scale;
    if (value >= (double)MICROS_MAX)
        return MICROS_MAX;
    const micros whole = (micros)value;
    const int64_t fraction = sampler->carried + (int64_t)((value - (double)whole) * ONE + 0.5);
    sampler->carried = fraction & (ONE - 1);
    return whole + (fraction >> FRACTION_BITS);
}

APART HOT_PATH static void draw_batch(struct draws *draws, struct sampler *sampler,
                                      struct distribution distribution, double scale,
                                      uint32_t count)
{
    struct sampler own = draws->before = *sampler;
    for (uint32_t i = 0; i < count; i++)
        draws->values[i] = sampler_draw(&own, &distribution, scale);
    *sampler = own;
}

micros draws_take(struct draws *draws, struct sampler *sampler,
                  const struct distribution *distribution, double scale)
{
    if (draws->left == 0) {
        draw_batch(draws, sampler, *distribution, scale, DRAWS_AT_ONCE);
        draws->left = DRAWS_AT_ONCE;
    }
    return draws->values[DRAWS_AT_ONCE - draws->left--];
}

void draws_give_back(struct draws *draws, struct sampler *sampler,
                     const struct distribution *distribution, double scale)
{
    if (draws->left == 0)
        return;
    *sampler = draws->before;
    draw_batch(draws, sampler, *distribution, scale, DRAWS_AT_ONCE - draws->left);
    draws->left = 0;
}

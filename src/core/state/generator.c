#include "core/state/generator.h"

#include "base/memory.h"

#include <math.h>

struct traffic_streams traffic_streams_start(uint64_t seed, uint32_t run)
{
    return (struct traffic_streams){
        .gaps = sampler_start(seed, run, RANDOM_GAPS),
        .durations = sampler_start(seed, run, RANDOM_DURATIONS),
        .objects = random_start(seed, run, RANDOM_OBJECTS),
        .posts = random_start(seed, run, RANDOM_POSTS),
    };
}

bool generator_start(struct generator *generator, const struct traffic *traffic,
                     const struct traffic_streams *streams)
{
    *generator = (struct generator){.traffic = *traffic,
                                    .streams = *streams,
                                    .gap = traffic->gap,
                                    .gap_scale = 1,
                                    .object = "o"};
    if (traffic->rate > 0 && !traffic->ramps) {
        generator->gap = (struct distribution){.law = LAW_EXP, .time = SECOND};
        generator->gap_scale = 1 / traffic_rate(traffic);
    } else if (traffic->imposed_rate > 0 && isfinite(traffic_rate(traffic))) {
        generator->gap_scale =
            (double)SECOND / distribution_mean(&traffic->gap) / traffic->imposed_rate;
    }
    generator->own_scale = generator->gap_scale;
    generator->demand = 1;
    if (traffic->objects == 0 || traffic->skew == 0)
        return true;
    if (!RESIZE(generator->popularity, traffic->objects))
        return false;
    double sum = 0;
    for (uint32_t rank = 0; rank < traffic->objects; rank++) {
        sum += pow(rank + 1, -traffic->skew); /* Zipf's law */
        generator->popularity[rank] = sum;
    }
    return true;
}

bool generator_copy(struct generator *copy, const struct generator *generator)
{
    const uint32_t objects = generator->traffic.objects;
    *copy = *generator;
    return CLONE(copy->popularity, generator->popularity, objects, objects);
}

void generator_free(struct generator *generator)
{
    free(generator->popularity);
    generator->popularity = NULL;
}

struct traffic_streams generator_streams(struct generator *generator)
{
    struct traffic_streams *streams = &generator->streams;
    draws_give_back(&generator->gaps, &streams->gaps, &generator->gap, generator->gap_scale);
    draws_give_back(&generator->durations, &streams->durations, &generator->traffic.duration, 1);
    return *streams;
}

void generator_set_demand(struct generator *generator, double demand)
{
    draws_give_back(&generator->gaps, &generator->streams.gaps, &generator->gap,
                    generator->gap_scale);
    generator->demand = demand;
    generator->gap_scale = generator->own_scale / demand;
}

/* The next arrival comes when the area under the rate has grown by an exponential draw. */
APART static micros ramp_gap(struct generator *generator)
{
    const struct traffic *ramp = &generator->traffic;
    const double slope =
        (ramp->final_rate - ramp->rate) / micros_to_seconds(GREATER(ramp->span, 1));
    const double rate = ramp->rate + slope * generator->elapsed;
    const double area = -log1p(-random_unit(&generator->streams.gaps.random)) / generator->demand;
    const double square = rate * rate + 2 * slope * area;
    if (square <= 0)
        return FOREVER;
    const micros last = micros_round(generator->elapsed * (double)SECOND);
    generator->elapsed += 2 * area / (fmax(rate, 0) + sqrt(square));
    return micros_round(generator->elapsed * (double)SECOND) - last;
}

static micros step_start(const struct generator *generator)
{
    return generator->step > 0 ? generator->traffic.rates->steps[generator->step - 1].end : 0;
}

static micros table_time(const struct generator *generator)
{
    return step_start(generator) + micros_round(generator->elapsed * (double)SECOND);
}

void generator_rewind(struct generator *generator, micros time)
{
    while (step_start(generator) > time)
        generator->step--;
    generator->elapsed = micros_to_seconds(time - step_start(generator));
}

/* As for a ramp. */
APART static micros table_gap(struct generator *generator)
{
    const struct rate_table *table = generator->traffic.rates;
    const double scale = generator->demand * traffic_table_rate(&generator->traffic) / table->mean;
    const micros last = table_time(generator);
    double area = -log1p(-random_unit(&generator->streams.gaps.random)) / scale;
    for (; generator->step < table->count; generator->step++) {
        const struct rate_step *step = &table->steps[generator->step];
        const double length = micros_to_seconds(step->end - step_start(generator));
        const double left = step->rate * fmax(length - generator->elapsed, 0);
        if (area < left) {
            generator->elapsed += area / step->rate;
            return GREATER(table_time(generator) - last, 0);
        }
        area -= left;
        generator->elapsed = 0;
    }
    return FOREVER;
}

micros generator_gap(struct generator *generator)
{
    if (generator->traffic.ramps)
        return ramp_gap(generator);
    if (generator->traffic.rates)
        return table_gap(generator);
    return draws_take(&generator->gaps, &generator->streams.gaps, &generator->gap,
                      generator->gap_scale);
}

micros generator_duration(struct generator *generator)
{
    return draws_take(&generator->durations, &generator->streams.durations,
                      &generator->traffic.duration, 1);
}

bool generator_is_post(struct generator *generator)
{
    const double share = generator->traffic.posts;
    return share > 0 && random_unit(&generator->streams.posts) < share;
}

static uint32_t draw_rank(struct generator *generator)
{
    const uint32_t count = generator->traffic.objects;
    if (!generator->popularity)
        return random_below(&generator->streams.objects, count);
    const double target =
        random_unit(&generator->streams.objects) * generator->popularity[count - 1];
    uint32_t rank = 0;
    for (uint32_t span = count; span > 1; span -= span / 2)
        rank += generator->popularity[rank + span / 2 - 1] <= target ? span / 2 : 0;
    return rank;
}

struct text generator_object(struct generator *generator)
{
    if (generator->traffic.objects == 0)
        return TEXT("");
    return text_between(generator->object,
                        number_write(generator->object + 1, draw_rank(generator) + 1));
}

struct text generator_client(struct generator *generator, uint32_t branch, uint32_t client)
{
    char *out = text_copy(generator->object, TEXT("client"));
    if (branch > 0)
        out = text_copy(number_write(out, branch), TEXT("."));
    return text_between(generator->object, number_write(out, client + 1));
}

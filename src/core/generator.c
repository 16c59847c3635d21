#include "core/generator.h"

#include "base/memory.h"

#include <math.h>

struct traffic_streams traffic_streams_start(uint64_t seed, uint32_t run)
{
    return (struct traffic_streams){
        .gaps = sampler_start(seed, run, RANDOM_GAPS),
        .durations = sampler_start(seed, run, RANDOM_DURATIONS),
        .objects = random_start(seed, run, RANDOM_OBJECTS),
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
    if (traffic->rate > 0) {
        generator->gap = (struct distribution){.law = LAW_EXP, .time = SECOND};
        generator->gap_scale = 1 / traffic_rate(traffic);
    } else if (traffic->imposed_rate > 0 && isfinite(traffic_rate(traffic))) {
        generator->gap_scale =
            (double)SECOND / distribution_mean(&traffic->gap) / traffic->imposed_rate;
    }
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

void generator_free(struct generator *generator)
{
    free(generator->popularity);
    generator->popularity = NULL;
}

micros generator_gap(struct generator *generator)
{
    return sampler_draw(&generator->streams.gaps, &generator->gap, generator->gap_scale);
}

micros generator_duration(struct generator *generator)
{
    return sampler_draw(&generator->streams.durations, &generator->traffic.duration, 1);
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

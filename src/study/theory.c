#include "study/theory.h"

#include <math.h>

/* B(n) from B(n - 1). */
static double erlang_b_step(double previous, uint64_t slots, double load)
{
    return load * previous / ((double)slots + load * previous);
}

double erlang_b(uint64_t slots, double load)
{
    double share = 1;
    for (uint64_t n = 1; n <= slots && share > 1e-300; n++)
        share = erlang_b_step(share, n, load);
    return share > 1e-300 ? share : 0;
}

uint64_t erlang_b_slots(double load, double share)
{
    uint64_t slots = 0;
    double dropped = 1;
    while (dropped > share)
        dropped = erlang_b_step(dropped, ++slots, load);
    return slots;
}

double stream_load(const struct simulation *simulation)
{
    const struct traffic *stream = &simulation->stream;
    const double rate = simulation->rate > 0 ? simulation->rate : traffic_rate(stream);
    return isfinite(traffic_rate(stream))
               ? rate * distribution_mean(&stream->duration) / (double)SECOND
               : NAN;
}

double offered_load(const struct simulation *simulation)
{
    const struct offered *offered = &simulation->offered;
    if (simulation->purity == PURITY_ONE_STREAM)
        return stream_load(simulation);
    return offered->last_arrival > offered->first_arrival
               ? offered->work / (double)(offered->last_arrival - offered->first_arrival)
               : NAN;
}

/* The servers that are up, as far as theory cares. */
struct survey {
    uint32_t count;
    uint64_t slots; /* of those with a capacity */
    uint32_t unlimited;
    uint32_t largest;
    double speed; /* NAN if they differ */
};

static struct survey survey_pool(const struct pool *pool)
{
    struct survey survey = {0};
    for (server_id server = 0; server < pool->count; server++) {
        const struct server *record = &pool->servers[server];
        if (!server_in_service(record) || record->capacity == 0)
            continue;
        const double speed = pool_speed(pool, server);
        survey.speed = survey.count++ == 0 || speed == survey.speed ? speed : NAN;
        survey.unlimited += record->capacity == UNLIMITED;
        survey.slots += record->capacity == UNLIMITED ? 0 : record->capacity;
        survey.largest = GREATER(survey.largest, record->capacity);
    }
    return survey;
}

/* One server with its queue, fed with Poisson arrivals at `load`; `service` is the mean time. */
static void solve_queue(const struct distribution *duration, uint32_t workers, double load,
                        double service, struct theory *theory)
{
    double *values = theory->figures.values;
    const double mean = distribution_mean(duration);
    const double variability =
        distribution_mean_square(duration) / (mean * mean) / 2; /* 1 for exp */
    const bool exponential = duration->law == LAW_EXP;
    if (load >= workers || (workers > 1 && !exponential) || !isfinite(variability))
        return;
    const double blocked = erlang_b(workers, load);
    theory->model = workers > 1 ? "Erlang C" : exponential ? "M/M/1" : "M/G/1";
    values[FIGURE_WAIT_RATE] = blocked / (1 - load / workers * (1 - blocked));
    values[FIGURE_MEAN_WAIT] = values[FIGURE_WAIT_RATE] * service / (workers - load) * variability;
    values[FIGURE_MEAN_TIME] = values[FIGURE_MEAN_WAIT] + service;
    if (workers == 1 && exponential) {
        values[FIGURE_P50] = log(2) * values[FIGURE_MEAN_TIME];
        values[FIGURE_P99] = log(100) * values[FIGURE_MEAN_TIME];
    }
}

struct theory theory_of(const struct simulation *simulation)
{
    const struct settings *settings = &simulation->core.settings;
    const struct traffic *stream = &simulation->stream;
    struct theory theory = {0};
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        theory.figures.values[id] = NAN;
    if (simulation->purity != PURITY_ONE_STREAM ||
        (stream->rate == 0 && stream->gap.law != LAW_EXP) || settings->max_age > 0)
        return theory;
    const struct survey pool = survey_pool(&simulation->core.pool);
    const double load = offered_load(simulation) / pool.speed;
    const bool alone = simulation->core.pool.in_service.count == 1;
    if (pool.count == 0 || !isfinite(load) || load == 0 ||
        (stream->objects > 0 && settings->sticky && !alone))
        return theory;

    /* A loss system needs a policy that takes any free slot, and nothing that waits. */
    if (pool.unlimited == 0 && settings->workers >= pool.largest &&
        (alone || settings->policy != policy_find(TEXT("modulo")))) {
        theory.model = "Erlang B";
        theory.figures.values[FIGURE_DROP_RATE] = erlang_b(pool.slots, load);
    }
    /* Random splitting leaves each server a Poisson stream of its own. */
    const bool splits =
        settings->policy == policy_find(TEXT("random")) ||
        (settings->policy == policy_find(TEXT("two-choices")) && settings->choices == 1);
    if (pool.unlimited == pool.count && settings->workers != UNLIMITED && (alone || splits))
        solve_queue(&stream->duration, settings->workers, load / pool.count,
                    distribution_mean(&stream->duration) / pool.speed / (double)SECOND, &theory);
    return theory;
}

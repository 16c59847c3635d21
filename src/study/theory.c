#include "study/theory.h"

#include "core/rules.h"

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
    const double rate = traffic_rate(stream);
    return isfinite(rate) ? rate * distribution_mean(&stream->duration) / (double)SECOND : NAN;
}

double offered_load(const struct simulation *simulation)
{
    const struct offered *offered = &core_tally(simulation->core)->offered;
    if (simulation_is_one_stream(simulation))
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

static struct survey survey_pool(const struct core *core)
{
    struct survey survey = {0};
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        if (facts.state != SERVER_UP || facts.capacity == 0)
            continue;
        const double speed = facts.speed;
        survey.speed = survey.count++ == 0 || speed == survey.speed ? speed : NAN;
        survey.unlimited += facts.capacity == UNLIMITED;
        survey.slots += facts.capacity == UNLIMITED ? 0 : facts.capacity;
        survey.largest = GREATER(survey.largest, facts.capacity);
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

/* The settings that the formulas below take account of, or that cannot disturb them. Any other
 * must be at its default, so a new setting silences theory until it is listed here. */
static bool knows_settings(const struct settings *settings)
{
    const struct setting_set known = {{
        [SETTING_POLICY] = true,
        [SETTING_REROUTE_ORDER] = true,
        [SETTING_REROUTE_TO_SELF] = true,
        [SETTING_FIRST_SERVER] = true,
        [SETTING_CAPACITY] = true,
        [SETTING_STICKY] = true,
        [SETTING_DIALECT] = true,
        [SETTING_DUPLICATE_ID] = true,
        [SETTING_SHUTDOWN] = true,
        [SETTING_SEED] = true,
        [SETTING_CHOICES] = true,
        [SETTING_POINTS] = true,
        [SETTING_BOUND] = true,
        [SETTING_WORKERS] = true,
        [SETTING_STALE] = true,
        [SETTING_RECONNECT] = true,
    }};
    return !settings_any(settings_without(settings_unusual(settings), known));
}

struct theory theory_of(const struct simulation *simulation)
{
    const struct settings *settings = core_settings(simulation->core);
    const struct traffic *stream = &simulation->stream;
    struct theory theory = {.figures = figures_undefined()};
    if (!simulation_is_one_stream(simulation) ||
        (stream->rate == 0 && stream->gap.law != LAW_EXP) || !knows_settings(settings))
        return theory;
    const struct survey pool = survey_pool(simulation->core);
    const double load = offered_load(simulation) / pool.speed;
    const bool alone = core_balancer(simulation->core, 0).in_service == 1;
    if (pool.count == 0 || !isfinite(load) || load == 0 ||
        (stream->objects > 0 && settings->sticky && !alone))
        return theory;

    /* A loss system needs a policy that takes any free slot, and nothing that waits. */
    if (pool.unlimited == 0 && settings->workers >= pool.largest &&
        (alone || !settings->policy->declines)) {
        theory.model = "Erlang B";
        theory.figures.values[FIGURE_DROP_RATE] = erlang_b(pool.slots, load);
    }
    /* Random splitting leaves each server a Poisson stream of its own. */
    const bool splits = policy_spread(settings) == SPREAD_AT_RANDOM;
    if (pool.unlimited == pool.count && settings->workers != UNLIMITED && (alone || splits))
        solve_queue(&stream->duration, settings->workers, load / pool.count,
                    distribution_mean(&stream->duration) / pool.speed / (double)SECOND, &theory);
    return theory;
}

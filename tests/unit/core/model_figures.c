#include "unit/core/model_figures.h"

#include <math.h>

static const double rounding = 1e-12;

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

struct expectations model_counts(const struct model *model)
{
    const struct model_counts *counts = &model->counts;
    const uint32_t requests = counts->placed + counts->rejected;
    const uint32_t active = model_active(model);
    uint32_t not_down = 0;
    double highest = 0;
    double lowest = NAN;
    double busy = 0;
    for (uint32_t server = 0; server < model->server_count; server++) {
        busy += model->servers[server].busy;
        if (model->servers[server].state != MODEL_DOWN) {
            const double load = model_load(model, server);
            not_down++;
            highest = fmax(highest, load);
            lowest = fmin(lowest, load);
        }
    }
    return (struct expectations){{
        {"servers", model->server_count, 0},
        {"requests", requests, 0},
        {"placed", counts->placed, 0},
        {"rejected", counts->rejected, 0},
        {"drop_rate", ratio(counts->rejected, requests), rounding},
        {"rerouted", counts->rerouted, 0},
        {"lost", counts->lost, 0},
        {"active", active, 0},
        {"peak_active", counts->peak_active, 0},
        {"max_load", highest, 0},
        {"min_load", lowest, 0},
        {"imbalance", ratio(highest, ratio(active, not_down)), rounding},
        {"evicted", counts->evicted, 0},
        {"evicted_twice", counts->evicted_twice, 0},
        {"most_evictions", counts->most_evictions, 0},
        {"away", model->connection_count - active, 0},
        {"peak_rate", counts->peak_rate, 0},
        {"busy", ratio(busy / model->server_count, (double)(model->now - counts->since)), rounding},
    }};
}

/* The time that `percent` in 100 do not exceed. */
static double percentile(const struct model_counts *counts, uint32_t percent)
{
    for (uint32_t i = 0; i < counts->ended; i++)
        if ((i + 1) * 100 >= counts->ended * percent)
            return micros_to_seconds(counts->times[i]);
    return NAN;
}

struct expectations model_times(const struct model *model)
{
    const struct model_counts *counts = &model->counts;
    micros total = 0;
    for (uint32_t i = 0; i < counts->ended; i++)
        total += counts->times[i];
    return (struct expectations){{
        {"mean_time", ratio(micros_to_seconds(total), counts->ended), rounding},
        {"p50", percentile(counts, 50), 0.01},
        {"p99", percentile(counts, 99), 0.01},
        {"max_time", percentile(counts, 100), rounding},
        {"mean_wait", ratio(micros_to_seconds(counts->waited), counts->ended), rounding},
        {"wait_rate", ratio(counts->waiters, counts->ended), rounding},
    }};
}

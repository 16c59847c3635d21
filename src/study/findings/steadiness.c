/* Arithmetic decides where it can, since chance and a slow start both look like growth for a
 * while. Where it cannot, the history of the active connections does. */
#include "study/findings/steadiness.h"

#include "study/measure/theory.h"

#include <math.h>

enum { BATCHES = 16 };

/* The share by which the empty start may lower a mean: as worked out, and as seen. */
static const double expected_bias = 0.05;
static const double visible_bias = 0.1;

/* What the servers in service can do. */
struct supply {
    uint32_t servers;
    uint32_t unlimited; /* those whose queue has no end */
    uint32_t limited;   /* those with a capacity */
    double work;        /* erlangs that all can carry */
    double slowest;     /* speed */
    double weakest;     /* the least that one can carry */
    uint32_t workers;   /* the most that one has */
    bool alike;         /* in speed and weight */
};

/* Whether what a server cannot do at once piles up without limit, there or at the balancers. */
static bool has_endless_queue(const struct settings *settings, uint32_t capacity)
{
    const struct proxy_terms terms = proxy_of(settings)->terms(settings);
    if (terms.front_limit != UNLIMITED)
        return true;
    if (capacity != UNLIMITED && settings->queue == UNLIMITED)
        return terms.queue_timeout == 0 && terms.try_timeout == 0;
    return capacity == UNLIMITED && settings->server_queue == UNLIMITED &&
           (settings->timeout == 0 || settings->abandoned == ABANDONED_FINISH);
}

static struct supply supply_of(const struct core *core)
{
    struct supply supply = {.slowest = INFINITY, .weakest = INFINITY, .alike = true};
    uint32_t weight = 0;
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        const double speed = facts.speed;
        if (facts.state != SERVER_UP || facts.capacity == 0)
            continue;
        if (supply.servers++ > 0 && (speed != supply.slowest || facts.weight != weight ||
                                     facts.workers != supply.workers || facts.backup))
            supply.alike = false;
        weight = facts.weight;
        const double can =
            speed * fmin(facts.workers, (double)facts.capacity * core_settings(core)->balancers);
        supply.unlimited += has_endless_queue(core_settings(core), facts.capacity);
        supply.limited += facts.capacity != UNLIMITED;
        supply.work += can;
        supply.weakest = fmin(supply.weakest, can);
        supply.workers = GREATER(supply.workers, facts.workers);
        supply.slowest = fmin(supply.slowest, speed);
    }
    return supply;
}

/* The mean number active in equal stretches of the time in which requests came. */
struct history {
    double batches[BATCHES];
};

static bool recall_history(const struct simulation *simulation, struct history *history)
{
    const struct tally *tally = core_tally(simulation->core);
    const struct time_tally *timed = tally->timed;
    if (timed->step == 0)
        return false;
    const micros first = (tally->offered.first_arrival - tally->since) / timed->step;
    const micros last = LESSER((tally->offered.last_arrival - tally->since) / timed->step,
                               (micros)timed->checkpoint_count);
    if (last - first < BATCHES)
        return false;
    for (micros batch = 0; batch < BATCHES; batch++) {
        const micros from = first + (last - first) * batch / BATCHES;
        const micros to = first + (last - first) * (batch + 1) / BATCHES;
        history->batches[batch] =
            (timed->checkpoints[to - 1] - (from > 0 ? timed->checkpoints[from - 1] : 0)) /
            (double)((to - from) * timed->step);
    }
    return true;
}

/* The mean of one of `parts` equal parts of the history. */
static double part_mean(const struct history *history, uint32_t part, uint32_t parts)
{
    const uint32_t length = BATCHES / parts;
    double sum = 0;
    for (uint32_t i = 0; i < length; i++)
        sum += history->batches[part * length + i];
    return sum / length;
}

/* A backlog that rises in a straight line, far beyond the square root of the requests, which is
 * as far as chance takes a queue. */
static bool climbs(const struct simulation *simulation)
{
    const struct offered *offered = &core_tally(simulation->core)->offered;
    struct history history;
    if (!recall_history(simulation, &history))
        return false;
    const double rise = part_mean(&history, 3, 4) - part_mean(&history, 0, 4);
    const double span = (double)(offered->last_arrival - offered->first_arrival);
    for (uint32_t quarter = 1; quarter < 4; quarter++)
        if (part_mean(&history, quarter, 4) - part_mean(&history, quarter - 1, 4) < rise / 4)
            return false;
    return rise > 4 * sqrt((double)offered->count) &&
           span > 30 * offered->work / (double)offered->count;
}

/* Hashing can give one server too much, which the total hides among many others. It must
 * have been sent more than it can do by so many standard errors, and still have the backlog. */
static bool overloads_one(const struct simulation *simulation, double errors)
{
    const struct core *core = simulation->core;
    const double mean = distribution_mean(&simulation->stream.duration);
    const double span = (double)(core_now(core) - core_tally(core)->since);
    if (!simulation_is_one_stream(simulation) || span < 30 * mean)
        return false;
    for (server_id server = 0; server < core_servers(core); server++) {
        const struct server_facts facts = core_server(core, server);
        const double can = span * facts.speed * facts.workers / mean;
        if (facts.capacity == UNLIMITED && (double)facts.placed > can + errors * sqrt(can) &&
            facts.load > 2 * sqrt(can))
            return true;
    }
    return false;
}

/* The two halves of the run differ by much, and by more than the second half's own scatter. */
static bool drifts(const struct simulation *simulation)
{
    struct history history;
    if (!recall_history(simulation, &history))
        return false;
    const double late = part_mean(&history, 1, 2);
    const double change = fabs(late - part_mean(&history, 0, 2));
    double squares = 0;
    for (uint32_t batch = BATCHES / 2; batch < BATCHES; batch++)
        squares += pow(history.batches[batch] - late, 2);
    const double scatter = sqrt(squares / (0.5 * BATCHES - 1));
    return change > 2 * visible_bias * late && change > 2.5 * scatter && change > sqrt(late + 1);
}

static bool overloads(const struct simulation *simulation, const struct supply *supply, double load)
{
    const struct core *core = simulation->core;
    if (supply->work >= UNLIMITED || supply->unlimited == 0)
        return false;
    const struct settings *settings = core_settings(core);
    const enum spread spread = policy_spread(settings);
    const bool endless = supply->unlimited == supply->servers;
    if (endless && load >= supply->work)
        return true;
    /* Equal shares overload the slowest server first. */
    if (endless && core_census(core).pinned == 0 && supply->limited == 0 &&
        core_census(core).backups == 0 &&
        (spread == SPREAD_AT_RANDOM || spread == SPREAD_IN_TURN) && !settings->policy->weighted)
        return load >= supply->weakest * supply->servers;
    const bool spreads = endless && supply->alike && core_census(core).pinned == 0 &&
                         spread != SPREAD_BY_KEY && spread != SPREAD_NONE;
    return !(spreads && load < supply->work) &&
           (overloads_one(simulation, 5) || climbs(simulation));
}

/* How long the pool takes to forget that it began empty: a duration, and for a queue a time that
 * goes with 1 / (1 - utilisation)^2. Servers that share their work forget sooner. */
static double memory_of(const struct simulation *simulation, const struct supply *supply,
                        double load)
{
    const struct core *core = simulation->core;
    const double service = distribution_mean(&simulation->stream.duration) / supply->slowest;
    const double utilisation = load / supply->work;
    if (supply->work >= UNLIMITED || supply->unlimited < supply->servers || utilisation >= 1)
        return service;
    const double sharing =
        policy_spread(core_settings(core)) == SPREAD_AT_RANDOM ? 1 : supply->servers;
    return service * (1 + utilisation / (sharing * supply->weakest / supply->slowest) /
                              ((1 - utilisation) * (1 - utilisation)));
}

static bool feels_the_start(const struct simulation *simulation, double memory)
{
    const struct tally *tally = core_tally(simulation->core);
    const double from = (double)tally->offered.first_arrival;
    const double span = (double)tally->offered.last_arrival - from;
    const double warm_up = tally->first_serial > 0 ? from : 0;
    return exp(-warm_up / memory) * -expm1(-span / memory) * memory > expected_bias * span;
}

enum steadiness steadiness_of(const struct simulation *simulation)
{
    const struct offered *offered = &core_tally(simulation->core)->offered;
    if (!simulation->has_generated || !core_uses_time(simulation->core) ||
        offered->last_arrival == offered->first_arrival || isinf(offered->work))
        return STEADY;
    const struct supply supply = supply_of(simulation->core);
    const double load = stream_load(simulation);
    /* A fault, a burst or a ramp is not meant to be steady, and a closed loop limits itself. */
    if (core_recovery(simulation->core).state != RECOVERY_NO_FAULT || simulation->stream.ramps ||
        simulation->has_scheduled_traffic || simulation->stream.clients > 0)
        return supply.unlimited > 0 && simulation->stream.clients == 0 && climbs(simulation)
                   ? GROWING_WITHOUT_BOUND
                   : STEADY;
    if (isnan(load)) {
        /* A log's load is only measured, and one burst can make a short log look overloaded. */
        const double least_load = offered_load(simulation) / (1 + 4 / sqrt((double)offered->count));
        return overloads(simulation, &supply, least_load) ? GROWING_WITHOUT_BOUND : STEADY;
    }
    if (overloads(simulation, &supply, load))
        return GROWING_WITHOUT_BOUND;
    if (supply.servers == 0 || load == 0)
        return STEADY;
    const bool settling = feels_the_start(simulation, memory_of(simulation, &supply, load)) ||
                          drifts(simulation) ||
                          (policy_spread(core_settings(simulation->core)) == SPREAD_BY_KEY &&
                           overloads_one(simulation, 3));
    return settling ? STILL_SETTLING : STEADY;
}

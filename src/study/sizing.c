#include "study/sizing.h"

#include "study/reason.h"
#include "study/steadiness.h"
#include "study/theory.h"

#include <inttypes.h>
#include <math.h>

/* What a trial ran into that more servers would not mend. */
struct obstacles {
    struct shown pinned_object;
    bool pin_rejected;
    bool pin_waited;
    bool none_in_service;
    bool crowded; /* a request that no pin decided found no empty server */
};

struct search {
    struct sink sink; /* notes the obstacles */
    const struct replay *scenario;
    const struct settings *settings;
    struct figures bounds;
    struct variant variant;
    uint32_t spare;
    uint32_t most; /* working servers that are worth a try */
    enum pool_future future;
    bool has_faults;
    bool has_path; /* then nothing simple can be said of what a pool can do at best */
    struct obstacles obstacles;
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct obstacles *obstacles = &CONTAINER_OF(sink, struct search, sink)->obstacles;
    if (decision->cause == CAUSE_REPEAT)
        return;
    if (decision->reason.rule != RULE_PIN && decision->reason.rule != RULE_PIN_FULL &&
        !obstacles->crowded)
        obstacles->crowded =
            decision->server == NO_SERVER || core_server(core, decision->server).load > 0;
    if (decision->who.serial < core_tally(core)->first_serial)
        return;
    if (decision->server == NO_SERVER && core_balancer(core, decision->balancer).in_service == 0)
        obstacles->none_in_service = true;
    if (decision->reason.rule == RULE_PIN_FULL && !obstacles->pin_rejected) {
        obstacles->pin_rejected = true;
        obstacles->pinned_object = show(decision->who.object);
    }
    if (decision->reason.rule == RULE_PIN &&
        core_server(core, decision->server).load >= core_server(core, decision->server).workers)
        obstacles->pin_waited = true;
}

/* Work that can never end is as good as failed. */
static double drops_of(const struct figures *figures)
{
    return figures->values[FIGURE_FAILED] + figures->values[FIGURE_STUCK];
}

double size_drop_share(const struct figures *figures)
{
    return figures->values[FIGURE_REQUESTS] > 0
               ? drops_of(figures) / figures->values[FIGURE_REQUESTS]
               : NAN;
}

static double judged(const struct figures *figures, enum figure_id id)
{
    const double drops = drops_of(figures);
    if (id == FIGURE_FAIL_RATE && drops > 0)
        return drops / (drops + figures->values[FIGURE_SUCCEEDED]);
    return id == FIGURE_DROP_RATE ? size_drop_share(figures)
           : id == FIGURE_FAILED  ? drops
                                  : figures->values[id];
}

static bool covers_all_drops(const struct figures *bounds)
{
    return !isnan(bounds->values[FIGURE_DROP_RATE]) || !isnan(bounds->values[FIGURE_FAIL_RATE]) ||
           !isnan(bounds->values[FIGURE_FAILED]);
}

/* The first figure over its bound, or FIGURE_COUNT. An undefined one is over none. */
static enum figure_id first_miss(const struct figures *bounds, const struct figures *figures)
{
    enum figure_id id = 0;
    while (id < FIGURE_COUNT && !(judged(figures, id) > bounds->values[id]))
        id++;
    const bool fails_otherwise =
        drops_of(figures) > figures->values[FIGURE_REJECTED] + figures->values[FIGURE_LOST];
    return id == FIGURE_COUNT && fails_otherwise && !covers_all_drops(bounds) ? FIGURE_FAILED : id;
}

/* A client that is away when the scenario ends may yet be lost. */
static bool measure(struct core *core, struct figures *figures, struct progress *progress,
                    struct error *error)
{
    if (!figures_finish(core, figures, progress, error))
        return false;
    const struct figures at_last = figures_of_counts(core);
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_is(id, FIGURE_COUNTS_DROPS) || id == FIGURE_SUCCEEDED)
            figures->values[id] = at_last.values[id];
    return true;
}

static bool try_variant(struct search *search, const struct variant *variant,
                        struct size_trial *trial, struct error *error)
{
    struct replay replay = *search->scenario;
    struct simulation simulation;
    replay.variant = variant;
    replay.sink = &search->sink;
    search->obstacles = (struct obstacles){0};
    if (!progress_report(replay.progress, -1, error) || !replay_run(&replay, &simulation, error))
        return false;
    trial->skipped = simulation_skipped(&simulation);
    trial->pending = core_census(simulation.core).scheduled;
    trial->grows = steadiness_of(&simulation) == GROWING_WITHOUT_BOUND;
    const bool measured = measure(simulation.core, &trial->figures, replay.progress, error);
    simulation_free(&simulation);
    trial->servers = variant->servers + search->spare;
    trial->meets = measured && first_miss(&search->bounds, &trial->figures) == FIGURE_COUNT;
    return measured;
}

static bool try_servers(struct search *search, uint32_t working, struct size_trial *trial,
                        struct error *error)
{
    struct variant variant = search->variant;
    variant.servers = working;
    return try_variant(search, &variant, trial, error);
}

static void append_cause(const struct search *search, enum figure_id missed,
                         const struct size_trial *trial, struct error *error)
{
    const bool of_time =
        figure_is(missed, FIGURE_RUNS_OUT) && !figure_is(missed, FIGURE_COUNTS_DROPS);
    const bool of_drops = figure_is(missed, FIGURE_COUNTS_DROPS);
    const struct obstacles *obstacles = &search->obstacles;
    if (of_drops && obstacles->pin_rejected)
        error_append(error,
                     ", because %s is pinned to a server that has reached its capacity; raise "
                     "the capacity or SET sticky=off",
                     obstacles->pinned_object.text);
    else if (of_time && trial->figures.values[FIGURE_MEAN_WAIT] == 0)
        error_append(error, ", because the durations themselves are that long");
    else if (of_time && obstacles->pin_waited)
        error_append(error, ", because an object's requests are pinned to one server and wait "
                            "there; add workers or SET sticky=off");
    else if (of_drops && search->has_faults)
        error_append(
            error,
            "; more servers do not stop a faulty one from failing what it gets, but retries= can");
    else if (of_drops && obstacles->none_in_service)
        error_append(error, ", because at times no server is in service");
    else if ((of_time || of_drops) && obstacles->crowded)
        error_append(error, ", because %s%s sends requests to a busy server while others are idle",
                     search->settings->policy->name,
                     search->settings->stale > 0 ? ", with stale loads," : "");
}

/* Ends an error that has named a pool with what that pool missed, and why. Returns false. */
static bool append_miss(const struct search *search, const struct size_trial *trial,
                        struct error *error)
{
    const enum figure_id id = first_miss(&search->bounds, &trial->figures);
    const double value = judged(&trial->figures, id);
    struct buffer text = {0};
    cell_write_text(figure_cell(id, value), &plain_style, &text);
    error_append(error, ", %s is %s%s", figure_table[id].name, buffer_string(&text),
                 value == trial->figures.values[id] ? "" : " with all that failed");
    buffer_free(&text);
    append_cause(search, id, trial, error);
    return false;
}

static bool fail_proved(const struct search *search, const struct size_trial *trial,
                        struct error *error)
{
    error_set(error, ERROR_INPUT, NULL,
              "no number of servers will do: even with a server for each connection");
    return append_miss(search, trial, error);
}

/* A better server may come later, and a pool that may drop requests may drop the hard ones. */
static bool ideal_is_best(const struct search *search)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_is(id, FIGURE_COUNTS_DROPS) && search->bounds.values[id] > 0)
            return false;
    return search->future != POOL_IS_RESHAPED && !search->has_path;
}

/* Hashing and chance need more servers than there are connections, but not without end. */
static uint32_t most_to_try(const struct search *search, uint64_t wanted)
{
    const uint64_t weight = search->variant.like.description.weight;
    uint64_t most = LESSER(wanted, (uint64_t)MAX_SERVERS - search->spare);
    struct error too_large;
    most = LESSER(most, MAX_BELIEFS / search->settings->balancers);
    while (most > 1 && !policy_check(search->settings, most * weight, &too_large))
        most -= (most + 15) / 16;
    return (uint32_t)most;
}

/* One server without limits shows how many connections there are at once, and how long they are. */
static struct variant boundless_of(struct variant ideal)
{
    ideal.servers = 1;
    ideal.like.description.workers = 0;
    ideal.held.given.has[SETTING_CAPACITY] = ideal.held.given.has[SETTING_WORKERS] = true;
    ideal.held.resizes_pool = true;
    ideal.held.values.capacity = ideal.held.values.workers = UNLIMITED;
    return ideal;
}

/* Tries the best that servers can do: one for each connection, never down, with fresh loads. Where
 * that misses and yet proves nothing, the search is kept short. */
static bool check_possible(struct search *search, uint32_t live_servers, struct error *error)
{
    struct variant ideal = search->variant;
    struct size_trial trial;
    ideal.fixed_pool = true;
    ideal.held.given.has[SETTING_POLICY] = ideal.held.given.has[SETTING_STALE] = true;
    ideal.held.values.policy = policy_find(TEXT("least-conn"));
    ideal.held.values.stale = 0;
    ideal.held.given.has[SETTING_BALANCERS] = true;
    ideal.held.values.balancers = 1;
    const struct variant boundless = boundless_of(ideal);
    if (!try_variant(search, &boundless, &trial, error))
        return false;
    ideal.servers = (uint32_t)LESSER(trial.figures.values[FIGURE_PEAK_ACTIVE] + 1, MAX_SERVERS);
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        const bool of_time = figure_is(id, FIGURE_RUNS_OUT);
        if (!isnan(search->bounds.values[id]) && isnan(trial.figures.values[id]) &&
            (of_time || figure_is(id, FIGURE_COUNTS_DROPS)) &&
            !(search->has_path && trial.figures.values[FIGURE_FAILED] > 0))
            return FAIL(error, "%s is undefined here: no request%s has been counted",
                        figure_table[id].name, of_time ? " with a duration" : "");
        if (!of_time)
            trial.figures.values[id] = NAN; /* only its times say anything of a real pool */
    }
    if (first_miss(&search->bounds, &trial.figures) < FIGURE_COUNT && ideal_is_best(search))
        return fail_proved(search, &trial, error);
    if (!try_variant(search, &ideal, &trial, error))
        return false;
    const enum figure_id miss = first_miss(&search->bounds, &trial.figures);
    const bool hopeless =
        !trial.meets && !search->obstacles.crowded &&
        (figure_is(miss, FIGURE_COUNTS_DROPS) || figure_is(miss, FIGURE_RUNS_OUT));
    search->most = most_to_try(search, GREATER((uint64_t)ideal.servers * (hopeless ? 2 : 1024),
                                               (uint64_t)live_servers * 2));
    return !hopeless || !ideal_is_best(search) || fail_proved(search, &trial, error);
}

/* As the first request finds it; without one then, as SET has given it since. */
static uint32_t capacity_of(const struct search *search)
{
    const uint32_t at_first = search->variant.like.description.capacity;
    return at_first == UNLIMITED ? search->settings->capacity : at_first;
}

static bool check_question(const struct core *live, struct search *search, struct error *error)
{
    const uint32_t capacity = capacity_of(search);
    bool of_time = false;
    bool needs_limit =
        search->future == POOL_STAYS && !search->has_path; /* or no number of servers can miss */
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        if (isnan(search->bounds.values[id]))
            continue;
        of_time = of_time || figure_is(id, FIGURE_RUNS_OUT);
        needs_limit = needs_limit && (figure_is(id, FIGURE_RUNS_OUT) || id == FIGURE_REJECTED ||
                                      id == FIGURE_DROP_RATE);
    }
    if (core_census(live).requests == 0)
        return FAIL(error,
                    "there are no requests to size for; give some first, with TRAFFIC or REPLAY");
    if (capacity == 0 && search->future != POOL_IS_RESHAPED)
        return FAIL(error, "no number of servers will do: each has capacity 0");
    if (capacity == UNLIMITED && needs_limit &&
        (!of_time || core_server(live, 0).workers == UNLIMITED))
        return FAIL(error,
                    "the servers have no capacity limit, so nothing is ever dropped%s; SET "
                    "capacity=%s first",
                    of_time ? ", and no limit of workers, so nothing waits" : "",
                    of_time ? " or workers=" : "");
    return true;
}

/* Or dropping everything would be fast, and light on the servers. */
static struct figures without_unbounded_drops(struct figures bounds)
{
    if (!covers_all_drops(&bounds)) {
        bounds.values[FIGURE_REJECTED] = fmax(bounds.values[FIGURE_REJECTED], 0);
        bounds.values[FIGURE_LOST] = fmax(bounds.values[FIGURE_LOST], 0);
    }
    return bounds;
}

/* Searches above `too_few` working servers. `good` is left alone if none will do, and then `bad`
 * is the largest pool. */
static bool bisect(struct search *search, uint32_t too_few, bool must_keep_up,
                   struct size_trial *good, struct size_trial *bad, struct error *error)
{
    for (uint32_t enough = 0; enough == 0 ? too_few < search->most : enough - too_few > 1;) {
        const uint32_t next =
            enough == 0 ? LESSER(GREATER(2 * too_few, 1U), search->most) : (too_few + enough) / 2;
        struct size_trial trial;
        if (!try_servers(search, next, &trial, error))
            return false;
        const bool will_do = trial.meets && !(must_keep_up && trial.grows);
        *(will_do ? good : bad) = trial;
        *(will_do ? &enough : &too_few) = next;
    }
    return true;
}

static bool find_fewest(struct search *search, struct size_answer *answer, struct error *error)
{
    struct size_trial behind;
    answer->most_tried = search->most + search->spare;
    if (!bisect(search, 0, false, &answer->fewest, &answer->one_fewer, error))
        return false;
    if (answer->fewest.servers == 0) {
        error_set(error, ERROR_INPUT, NULL,
                  "none up to %" PRIu32 " servers will do: with that many", answer->most_tried);
        return append_miss(search, &answer->one_fewer, error);
    }
    return !answer->fewest.grows || bisect(search, answer->fewest.servers - search->spare, true,
                                           &answer->keeps_up, &behind, error);
}

static bool try_erlang(const struct simulation *live, struct search *search,
                       struct size_answer *answer, struct error *error)
{
    const double share = search->bounds.values[FIGURE_DROP_RATE];
    const uint64_t capacity = capacity_of(search);
    answer->offered_load = offered_load(live) / core_server(live->core, 0).speed;
    if (!(share > 0) || search->has_path || capacity == 0 || capacity == UNLIMITED ||
        !(answer->offered_load < 1e8))
        return true;
    const uint64_t slots = erlang_b_slots(answer->offered_load, share);
    const uint64_t servers = GREATER((slots + capacity - 1) / capacity, 1);
    answer->erlang_drop_rate = erlang_b(servers * capacity, answer->offered_load);
    return servers > MAX_SERVERS || try_servers(search, (uint32_t)servers, &answer->erlang, error);
}

bool size_search(const struct simulation *live, const struct replay *scenario,
                 const struct size_question *question, struct size_answer *answer,
                 struct error *error)
{
    struct search search = {.sink = {.decided = on_decided},
                            .scenario = scenario,
                            .settings = core_settings(live->core),
                            .bounds = question->bounds,
                            .variant = {.held = replay_closing_settings(scenario)},
                            .spare = question->spare,
                            .has_faults = core_recovery(live->core).state != RECOVERY_NO_FAULT,
                            .has_path = core_uses_path(live->core),
                            .future = replay_pool_future(scenario)};
    *answer = (struct size_answer){0};
    struct replay opening = *scenario;
    opening.variant = &search.variant;
    if (!replay_find_like_servers(&opening, &search.variant.like, error) ||
        !check_question(live->core, &search, error))
        return false;
    search.bounds = without_unbounded_drops(search.bounds);
    return check_possible(&search, core_servers(live->core), error) &&
           find_fewest(&search, answer, error) && try_erlang(live, &search, answer, error);
}

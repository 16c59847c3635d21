#include "study/sizing.h"

#include "study/reason.h"
#include "study/theory.h"

#include <inttypes.h>
#include <math.h>

/* What a trial ran into that more servers would not mend. */
struct obstacles {
    struct shown pinned_object;
    bool pin_rejected;
    bool pin_waited;
};

struct search {
    struct sink sink; /* notes the obstacles */
    const struct replay *scenario;
    const struct settings *settings;
    struct figures bounds;
    struct variant variant;
    uint32_t spare;
    struct obstacles obstacles;
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct obstacles *obstacles = &CONTAINER_OF(sink, struct search, sink)->obstacles;
    if (decision->cause == CAUSE_REPEAT || decision->who.serial < core_tally(core)->first_serial)
        return;
    if (decision->reason.rule == RULE_PIN_FULL && !obstacles->pin_rejected) {
        obstacles->pin_rejected = true;
        obstacles->pinned_object = show(decision->who.object);
    }
    if (decision->reason.rule == RULE_PIN &&
        core_server(core, decision->server).load >= core_settings(core)->workers)
        obstacles->pin_waited = true;
}

/* The first figure over its bound, or FIGURE_COUNT. An undefined one is over none. */
static enum figure_id first_miss(const struct figures *bounds, const struct figures *figures)
{
    enum figure_id id = 0;
    while (id < FIGURE_COUNT && !(figures->values[id] > bounds->values[id]))
        id++;
    return id;
}

static bool try_variant(struct search *search, const struct variant *variant,
                        struct size_trial *trial, struct error *error)
{
    struct replay replay = *search->scenario;
    struct simulation simulation;
    replay.variant = variant;
    replay.sink = &search->sink;
    search->obstacles.pin_rejected = search->obstacles.pin_waited = false;
    if (!progress_report(replay.progress, -1, error) || !replay_run(&replay, &simulation, error))
        return false;
    trial->skipped = simulation_skipped(&simulation);
    const bool measured = figures_finish(simulation.core, &trial->figures, replay.progress, error);
    simulation_free(&simulation);
    trial->servers = variant->servers + search->spare;
    trial->meets = first_miss(&search->bounds, &trial->figures) == FIGURE_COUNT;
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
    const bool of_time = missed >= FIGURE_MEAN_TIME;
    const bool of_drops = missed >= FIGURE_REJECTED && missed <= FIGURE_LOST;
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
    else if (of_time || of_drops)
        error_append(error, ", because %s%s sends requests to a busy server while others are idle",
                     search->settings->policy->name,
                     search->settings->stale > 0 ? ", with stale loads," : "");
}

static bool fail_hopeless(const struct search *search, const struct size_trial *trial,
                          const char *pool, struct error *error)
{
    const enum figure_id id = first_miss(&search->bounds, &trial->figures);
    struct buffer value = {0};
    cell_write_text(figure_cell(id, trial->figures.values[id]), &plain_style, &value);
    error_set(error, ERROR_INPUT, NULL, "no number of servers will do: even with %s, %s is %s",
              pool, figure_table[id].name, buffer_string(&value));
    buffer_free(&value);
    append_cause(search, id, trial, error);
    return false;
}

/* Tries the best that servers can do: one for each connection, never down, with fresh loads. One
 * server without limits shows first how many connections that is, and how long they are. */
static bool check_possible(struct search *search, uint32_t *peak, struct error *error)
{
    static const char pool[] = "a server for each connection";
    struct variant ideal = search->variant;
    struct size_trial trial;
    ideal.fixed_pool = true;
    ideal.held.given.has[SETTING_POLICY] = ideal.held.given.has[SETTING_STALE] = true;
    ideal.held.values.policy = policy_find(TEXT("least-conn"));
    ideal.held.values.stale = 0;
    struct variant boundless = ideal;
    boundless.servers = 1;
    boundless.held.given.has[SETTING_CAPACITY] = boundless.held.given.has[SETTING_WORKERS] = true;
    boundless.held.resizes_pool = true;
    boundless.held.values.capacity = boundless.held.values.workers = UNLIMITED;
    if (!try_variant(search, &boundless, &trial, error))
        return false;
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (!isnan(search->bounds.values[id]) && isnan(trial.figures.values[id]) &&
            (id == FIGURE_DROP_RATE || id >= FIGURE_MEAN_TIME))
            return FAIL(error, "%s is undefined here: no request%s has been counted",
                        figure_table[id].name, id == FIGURE_DROP_RATE ? "" : " with a duration");
    *peak = (uint32_t)LESSER(trial.figures.values[FIGURE_PEAK_ACTIVE] + 1, MAX_SERVERS);
    for (enum figure_id id = 0; id < FIGURE_MEAN_TIME; id++)
        trial.figures.values[id] = NAN; /* only its times say anything of a real pool */
    if (first_miss(&search->bounds, &trial.figures) < FIGURE_COUNT)
        return fail_hopeless(search, &trial, pool, error);
    ideal.servers = *peak;
    if (!try_variant(search, &ideal, &trial, error))
        return false;
    const enum figure_id miss = first_miss(&search->bounds, &trial.figures);
    const bool settles_it =
        miss == FIGURE_REJECTED || miss == FIGURE_DROP_RATE || miss >= FIGURE_MEAN_TIME;
    return trial.meets || !settles_it || fail_hopeless(search, &trial, pool, error);
}

static bool bounded(const struct figures *bounds, enum figure_id from, enum figure_id to)
{
    for (enum figure_id id = from; id <= to; id++)
        if (!isnan(bounds->values[id]))
            return true;
    return false;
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
    const bool of_time = bounded(&search->bounds, FIGURE_MEAN_TIME, FIGURE_COUNT - 1);
    const bool of_drops = bounded(&search->bounds, FIGURE_REJECTED, FIGURE_DROP_RATE);
    const bool of_load = bounded(&search->bounds, FIGURE_REROUTED, FIGURE_BUSY);
    if (core_census(live).requests == 0)
        return FAIL(error,
                    "there are no requests to size for; give some first, with TRAFFIC or REPLAY");
    if (capacity == 0)
        return FAIL(error, "no number of servers will do: each has capacity 0");
    if (capacity == UNLIMITED && !of_load &&
        (!of_time || core_settings(live)->workers == UNLIMITED))
        return FAIL(error,
                    "the servers have no capacity limit, so nothing is ever dropped%s; SET "
                    "capacity=%s first",
                    of_time ? ", and no limit of workers, so nothing waits" : "",
                    of_time ? " or workers=" : "");
    if (of_time && !of_drops)
        search->bounds.values[FIGURE_REJECTED] = 0; /* or dropping everything would be fast */
    return true;
}

/* Hashing and chance need more servers than there are connections, but not without end. A ring
 * is built anew for each trial and has a limit, so its search ends sooner. */
static uint32_t most_to_try(const struct search *search, uint32_t peak)
{
    const uint64_t weight = search->variant.like.description.weight;
    uint64_t most = (uint64_t)peak * 1024;
    if (search->settings->policy->has_ring)
        most = LESSER(most, GREATER((uint64_t)peak * 16, 4096 / weight));
    most = LESSER(most, (uint64_t)MAX_SERVERS - search->spare);
    struct error too_large;
    while (most > 1 && !policy_check(search->settings, most * weight, &too_large))
        most -= (most + 15) / 16;
    return (uint32_t)most;
}

static bool find_fewest(struct search *search, uint32_t peak, struct size_answer *answer,
                        struct error *error)
{
    const uint32_t most = most_to_try(search, peak);
    uint32_t too_few = 0;
    uint32_t enough = 0;
    for (uint32_t next = 1; enough == 0 || enough - too_few > 1;
         next = enough == 0 ? LESSER(2 * next, most) : (too_few + enough) / 2) {
        struct size_trial trial;
        if (!try_servers(search, next, &trial, error))
            return false;
        *(trial.meets ? &answer->fewest : &answer->one_fewer) = trial;
        *(trial.meets ? &enough : &too_few) = next;
        if (too_few == most) {
            struct numeral pool;
            *text_copy(number_write(pool.text, most), TEXT(" of them")) = '\0';
            return fail_hopeless(search, &trial, pool.text, error);
        }
    }
    return true;
}

static bool try_erlang(const struct simulation *live, struct search *search,
                       struct size_answer *answer, struct error *error)
{
    const double share = search->bounds.values[FIGURE_DROP_RATE];
    const uint64_t capacity = capacity_of(search);
    answer->offered_load = offered_load(live) / core_server(live->core, 0).speed;
    if (!(share > 0) || capacity == UNLIMITED || !(answer->offered_load < 1e8))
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
                            .spare = question->spare};
    uint32_t peak = 0;
    *answer = (struct size_answer){0};
    struct replay opening = *scenario;
    opening.variant = &search.variant;
    return replay_find_like_servers(&opening, &search.variant.like, error) &&
           check_question(live->core, &search, error) && check_possible(&search, &peak, error) &&
           find_fewest(&search, peak, answer, error) && try_erlang(live, &search, answer, error);
}

#include "study/sizing.h"

#include "study/reason.h"
#include "study/theory.h"

#include <inttypes.h>
#include <math.h>

struct search {
    struct sink sink; /* notes the first connection that a pin shuts out */
    const struct replay *scenario;
    struct figures bounds;
    struct variant variant;
    uint32_t spare;
    struct shown pinned_object;
    bool pin_rejected;
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct search *search = CONTAINER_OF(sink, struct search, sink);
    if (decision->reason.rule == RULE_PIN_FULL && decision->cause != CAUSE_REPEAT &&
        !search->pin_rejected && decision->who.serial >= core->tally.first_serial) {
        search->pin_rejected = true;
        search->pinned_object = show(decision->who.object);
    }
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
    search->pin_rejected = false;
    if (!progress_report(replay.progress, -1, error) || !replay_run(&replay, &simulation, error))
        return false;
    const bool measured = figures_finish(&simulation.core, &trial->figures, replay.progress, error);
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

static bool fail_hopeless(const struct search *search, const struct size_trial *trial,
                          const char *pool, struct error *error)
{
    const enum figure_id id = first_miss(&search->bounds, &trial->figures);
    struct buffer value = {0};
    cell_write_text(figure_cell(id, trial->figures.values[id]), &plain_style, &value);
    error_set(error, ERROR_INPUT, NULL, "no number of servers will do: even with %s, %s is %s",
              pool, figure_table[id].name, buffer_string(&value));
    buffer_free(&value);
    if (id < FIGURE_MEAN_TIME && search->pin_rejected)
        error_append(error,
                     ", because %s is pinned to one server and has more connections than its "
                     "capacity; raise the capacity or SET sticky=off",
                     search->pinned_object.text);
    else if (id >= FIGURE_MEAN_TIME && trial->figures.values[FIGURE_MEAN_WAIT] > 0)
        error_append(error, ", because an object's requests are pinned to one server and wait "
                            "there; add workers or SET sticky=off");
    else if (id >= FIGURE_MEAN_TIME)
        error_append(error, ", because the durations themselves are that long");
    return false;
}

/* Tries the best that servers can do: one for each connection, never down, with fresh loads. */
static bool check_possible(struct search *search, uint32_t *peak, struct error *error)
{
    struct variant ideal = search->variant;
    struct size_trial trial;
    ideal.fixed_pool = true;
    ideal.servers = 1;
    ideal.held = (struct setting_change){
        .mask = SETTING_BIT(SETTING_POLICY) | SETTING_BIT(SETTING_STALE) |
                SETTING_BIT(SETTING_CAPACITY) | SETTING_BIT(SETTING_WORKERS),
        .resizes_pool = true,
        .values = {.policy = policy_find(TEXT("least-conn")),
                   .capacity = UNLIMITED,
                   .workers = UNLIMITED},
    };
    if (!try_variant(search, &ideal, &trial, error))
        return false;
    *peak = (uint32_t)LESSER(trial.figures.values[FIGURE_PEAK_ACTIVE] + 1, MAX_SERVERS);
    ideal.servers = *peak;
    ideal.held.mask = SETTING_BIT(SETTING_POLICY) | SETTING_BIT(SETTING_STALE);
    ideal.held.resizes_pool = false;
    if (!try_variant(search, &ideal, &trial, error))
        return false;
    const enum figure_id miss = first_miss(&search->bounds, &trial.figures);
    const bool settles_it =
        miss == FIGURE_REJECTED || miss == FIGURE_DROP_RATE || miss >= FIGURE_MEAN_TIME;
    return trial.meets || !settles_it ||
           fail_hopeless(search, &trial, "a server for each connection", error);
}

static bool bounded(const struct figures *bounds, enum figure_id from, enum figure_id to)
{
    for (enum figure_id id = from; id <= to; id++)
        if (!isnan(bounds->values[id]))
            return true;
    return false;
}

static bool check_question(const struct core *live, struct search *search, struct error *error)
{
    const uint32_t capacity = live->pool.servers[0].capacity;
    const bool of_time = bounded(&search->bounds, FIGURE_MEAN_TIME, FIGURE_COUNT - 1);
    const bool of_drops = bounded(&search->bounds, FIGURE_REJECTED, FIGURE_DROP_RATE);
    const bool of_load = bounded(&search->bounds, FIGURE_REROUTED, FIGURE_BUSY);
    if (live->next_serial == 0)
        return FAIL(error,
                    "there are no requests to size for; give some first, with TRAFFIC or REPLAY");
    if (capacity == 0)
        return FAIL(error, "no number of servers will do: each has capacity 0");
    if (capacity == UNLIMITED && !of_load && (!of_time || live->settings.workers == UNLIMITED))
        return FAIL(error,
                    "the servers have no capacity limit, so nothing is ever dropped%s; SET "
                    "capacity=%s before the requests",
                    of_time ? ", and no limit of workers, so nothing waits" : "",
                    of_time ? " or workers=" : "");
    if (of_time && !of_drops)
        search->bounds.values[FIGURE_REJECTED] = 0; /* or dropping everything would be fast */
    return true;
}

static bool find_fewest(struct search *search, uint32_t peak, struct size_answer *answer,
                        struct error *error)
{
    /* Hashing and chance need more servers than there are connections, but not without end. */
    const uint32_t most =
        (uint32_t)LESSER((uint64_t)peak * 1024, (uint64_t)MAX_SERVERS - search->spare);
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
    const uint64_t capacity = live->core.pool.servers[0].capacity;
    answer->offered_load = offered_load(live) / pool_speed(&live->core.pool, 0);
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
                            .bounds = question->bounds,
                            .spare = question->spare};
    uint32_t peak = 0;
    *answer = (struct size_answer){0};
    return check_question(&live->core, &search, error) &&
           replay_find_like_servers(scenario, &search.variant.like, error) &&
           check_possible(&search, &peak, error) && find_fewest(&search, peak, answer, error) &&
           try_erlang(live, &search, answer, error);
}

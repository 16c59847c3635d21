#include "study/search/size.h"

#include "base/hash.h"
#include "study/explain/reason.h"
#include "study/measure/theory.h"
#include "study/search/bisection.h"
#include "study/search/foresight.h"
#include "study/search/ranking.h"

#include <inttypes.h>
#include <math.h>

/* What a trial ran into that more servers would not mend. */
struct obstacles {
    struct sink sink;
    struct shown pinned_object;
    bool pin_rejected;
    bool pin_waited;
    bool none_in_service;
    bool crowded; /* a request that no pin decided found no empty server */
};

struct pool_search {
    struct bisection bisection; /* of the numbers of working servers */
    const struct replay *scenario;
    const struct settings *settings;
    struct bounds bounds;
    struct bounds hasty_bounds; /* the same, with which a replay may be cut short */
    struct variant variant;
    struct like_servers like;
    uint32_t spare;
    uint32_t live_servers;
    uint32_t most;      /* working servers that are worth a try */
    bool is_most_known; /* until check_possible has run, `most` only keeps near the live pool */
    enum pool_future future;
    bool has_faults;
    bool has_path; /* then nothing simple can be said of what a pool can do at best */
    bool must_keep_up;
    struct ranking ranking; /* of a mixed pool */
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct obstacles *obstacles = CONTAINER_OF(sink, struct obstacles, sink);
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

static bool is_mixed(const struct pool_search *search)
{
    return search->like.difference != NULL;
}

/* Without `obstacles` to note, a replay is cut short once it is sure to miss. */
static bool try_variant(const struct pool_search *search, const struct variant *variant,
                        struct progress *progress, struct obstacles *obstacles,
                        struct assessment *assessment, struct error *error)
{
    struct replay replay = *search->scenario;
    replay.variant = variant;
    replay.progress = progress;
    if (obstacles) {
        *obstacles = (struct obstacles){.sink = {.decided = on_decided}};
        replay.sink = &obstacles->sink;
    }
    return assess(&replay, obstacles ? &search->bounds : &search->hasty_bounds, 1, assessment,
                  error);
}

/* Of one number of servers, this tells the pools apart. */
static uint64_t print_of(const struct lineup *lineup)
{
    return hash_text((struct text){lineup->absences ? (const char *)lineup->absences : "",
                                   lineup->absence_count * sizeof *lineup->absences},
                     0);
}

static bool is_among(uint64_t print, const uint64_t *prints, size_t count)
{
    while (count > 0 && prints[count - 1] != print)
        count--;
    return count > 0;
}

static bool line_up(const struct pool_search *search, uint32_t working, size_t loss,
                    struct lineup *lineup, struct error *error)
{
    const struct text entries = search->scenario->entries;
    return is_mixed(search) ? ranking_lineup(&search->ranking, entries, working, search->spare,
                                             loss, lineup, error)
                            : lineup_resize(lineup, entries, working, error);
}

/* Gives the worst of the ways to lose the spare servers. */
static bool try_servers(const struct pool_search *search, uint32_t working,
                        struct progress *progress, struct obstacles *obstacles,
                        struct assessment *worst, struct error *error)
{
    uint64_t prints[RANKING_MOST_LOSSES];
    struct lineup lineup = {0};
    struct variant variant = search->variant;
    variant.servers = working;
    variant.lineup = &lineup;
    bool going = true;
    for (size_t loss = 0; going && (loss == 0 || loss < search->ranking.loss_count); loss++) {
        struct obstacles met;
        struct assessment trial;
        going = line_up(search, working, loss, &lineup, error);
        prints[loss] = print_of(&lineup);
        const bool is_new = going && !is_among(prints[loss], prints, loss);
        if (is_new)
            going = try_variant(search, &variant, progress, obstacles ? &met : NULL, &trial, error);
        lineup_free(&lineup);
        if (!going || !is_new || (loss > 0 && !bounds_is_worse(&search->bounds, &trial, worst)))
            continue;
        *worst = trial;
        if (obstacles)
            *obstacles = met;
    }
    return going;
}

static struct size_trial trial_of(const struct pool_search *search, int64_t working,
                                  const struct assessment *assessment)
{
    return (struct size_trial){working > 0 ? (uint32_t)working + search->spare : 0, *assessment,
                               bounds_are_met(&search->bounds, assessment)};
}

static void append_cause(const struct pool_search *search, enum figure_id missed,
                         const struct obstacles *obstacles, const struct assessment *assessment,
                         struct error *error)
{
    const bool of_time = figure_is_of_times(missed);
    const bool of_drops = figure_is(missed, FIGURE_COUNTS_DROPS);
    if (of_drops && obstacles->pin_rejected)
        error_append(error,
                     ", because %s is pinned to a server that has reached its capacity; raise "
                     "the capacity or SET sticky=off",
                     obstacles->pinned_object.text);
    else if (of_time && assessment->figures.values[FIGURE_MEAN_WAIT] == 0 && !search->has_path)
        error_append(error, ", because the durations themselves are that long");
    else if (of_time && obstacles->pin_waited)
        error_append(error, ", because an object's requests are pinned to one server and wait "
                            "there; add workers or SET sticky=off");
    else if (of_drops && assessment->figures.values[FIGURE_STUCK] > 0)
        error_append(error, "; requests on a hung server never end, unless timeout= ends them");
    else if (of_drops && assessment->figures.values[FIGURE_TIMEOUTS] > 0 && !search->has_faults &&
             !obstacles->crowded)
        error_append(error, ", because some take longer than timeout= allows");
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
static bool append_miss(const struct pool_search *search, const struct obstacles *obstacles,
                        const struct assessment *assessment, struct error *error)
{
    error_append(error, ", %s", bounds_describe_miss(&search->bounds, assessment).text);
    if (!assessment->halted)
        append_cause(search, bounds_kind_missed(&search->bounds, assessment), obstacles, assessment,
                     error);
    return false;
}

static bool fail_proved(const struct pool_search *search, const struct obstacles *obstacles,
                        const struct assessment *assessment, struct error *error)
{
    error_set(error, ERROR_INPUT, NULL,
              "no number of servers will do: even with a server for each connection");
    return append_miss(search, obstacles, assessment, error);
}

/* A better server may come later, and a pool that may fail requests may fail the hard ones. */
static bool ideal_is_best(const struct pool_search *search)
{
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        if (figure_is(id, FIGURE_COUNTS_DROPS) && search->bounds.values[id] > 0)
            return false;
    return search->future != POOL_IS_RESHAPED && !search->has_path && !is_mixed(search);
}

/* Hashing and chance need more servers than there are connections, but not without end. */
static uint32_t most_to_try(const struct pool_search *search, uint64_t wanted)
{
    const uint64_t weight = GREATER(search->like.attributes.weight, 1U);
    uint64_t most = LESSER(wanted, (uint64_t)MAX_SERVERS - search->spare);
    struct error too_large;
    most = LESSER(most, MAX_BELIEFS / search->settings->balancers);
    while (most > 1 && !policy_check(search->settings, most * weight, &too_large))
        most -= (most + 15) / 16;
    return (uint32_t)most;
}

/* One server without limits shows how many connections there are at once, and how long they are. */
static struct variant boundless_of(struct variant ideal, struct server_attributes *like)
{
    ideal.servers = 1;
    ideal.ideal = like;
    like->workers = like->most_workers = 0;
    ideal.held.given.has[SETTING_CAPACITY] = ideal.held.given.has[SETTING_WORKERS] = true;
    ideal.held.resizes_pool = true;
    ideal.held.values.capacity = ideal.held.values.workers = UNLIMITED;
    return ideal;
}

/* Tries the best that servers can do: one for each connection, never down, with fresh loads. Where
 * that misses and yet proves nothing, the search is kept short. */
static bool check_possible(struct pool_search *search, struct error *error)
{
    if (search->is_most_known)
        return true;
    search->is_most_known = true;
    struct variant ideal = search->variant;
    struct progress *progress = search->scenario->progress;
    struct obstacles obstacles;
    struct assessment trial;
    ideal.ideal = &search->like.attributes;
    ideal.held.given.has[SETTING_POLICY] = ideal.held.given.has[SETTING_STALE] = true;
    ideal.held.values.policy = policy_find(TEXT("least-conn"));
    ideal.held.values.stale = 0;
    ideal.held.given.has[SETTING_BALANCERS] = true;
    ideal.held.values.balancers = 1;
    struct server_attributes limitless = search->like.attributes;
    const struct variant boundless = boundless_of(ideal, &limitless);
    if (!try_variant(search, &boundless, progress, &obstacles, &trial, error) ||
        !bounds_check_defined(&search->bounds, &trial, search->has_path, error))
        return false;
    if (trial.halted) {
        *error = trial.halt;
        return false;
    }
    ideal.servers = (uint32_t)LESSER(trial.figures.values[FIGURE_PEAK_ACTIVE] + 1, MAX_SERVERS);
    for (enum figure_id id = 0; id < class_figures_end(&search->bounds.listed); id++)
        if (!figure_is_of_times(figure_base(&search->bounds.listed, id)))
            trial.figures.values[id] = NAN; /* only its times say anything of a real pool */
    memset(trial.drops, 0, sizeof trial.drops);
    if (!bounds_are_met(&search->bounds, &trial) && ideal_is_best(search))
        return fail_proved(search, &obstacles, &trial, error);
    if (!try_variant(search, &ideal, progress, &obstacles, &trial, error))
        return false;
    const enum figure_id miss = bounds_kind_missed(&search->bounds, &trial);
    const bool hopeless = miss < FIGURE_COUNT && !obstacles.crowded && !is_mixed(search) &&
                          (figure_is(miss, FIGURE_COUNTS_DROPS) || figure_is_of_times(miss));
    search->most = most_to_try(search, GREATER((uint64_t)ideal.servers * (hopeless ? 2 : 1024),
                                               (uint64_t)search->live_servers * 2));
    return !hopeless || !ideal_is_best(search) || fail_proved(search, &obstacles, &trial, error);
}

/* As the first request finds it; without one then, as SET has given it since. */
static uint32_t capacity_of(const struct pool_search *search)
{
    const uint32_t at_first = search->like.attributes.capacity;
    return at_first == UNLIMITED ? search->settings->capacity : at_first;
}

static bool check_question(const struct core *live, struct pool_search *search, struct error *error)
{
    const uint32_t capacity = capacity_of(search);
    bool of_time = false;
    bool needs_limit =
        search->future == POOL_STAYS && !search->has_path; /* or no number of servers can miss */
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++) {
        if (isnan(search->bounds.values[id]))
            continue;
        of_time = of_time || figure_is_of_times(id);
        needs_limit = needs_limit &&
                      (figure_is_of_times(id) || id == FIGURE_REJECTED || id == FIGURE_DROP_RATE);
    }
    if (core_census(live).requests == 0)
        return FAIL(error,
                    "there are no requests to size for; give some first, with TRAFFIC or REPLAY");
    if (!isnan(search->bounds.values[FIGURE_RECOVERY]) && !search->has_faults)
        return FAIL(error, "recovery is undefined here: there has been no FAULT to recover from");
    if (is_mixed(search))
        return true;
    if (capacity == 0 && search->future != POOL_IS_RESHAPED)
        return FAIL(error, "no number of servers will do: each has capacity 0");
    if (capacity == UNLIMITED && needs_limit &&
        (!of_time || core_server(live, 0).workers == UNLIMITED))
        return FAIL(error,
                    "the servers have no capacity limit, so nothing is ever rejected%s; SET "
                    "capacity=%s first%s",
                    of_time ? ", and no limit of workers, so nothing waits" : "",
                    of_time ? " or workers=" : "",
                    core_server(live, 0).workers == UNLIMITED
                        ? ""
                        : ", or bound a time, as in SIZE p99=1s");
    return true;
}

/* A slower server can do harm, so the first of a mixed pool are added one by one. */
static int64_t next_size(const struct bisection *bisection, struct bracket bracket)
{
    enum { MOST_ONE_BY_ONE = 32 };
    const struct pool_search *search = CONTAINER_OF(bisection, struct pool_search, bisection);
    const int64_t too_few = bracket.below;
    if (bracket.above != NO_POINT)
        return bracket.above - too_few > 1 ? (too_few + bracket.above) / 2 : NO_POINT;
    if (too_few >= search->most)
        return NO_POINT;
    if (too_few < LESSER(search->ranking.all.founders, (uint32_t)MOST_ONE_BY_ONE))
        return too_few + 1;
    const int64_t doubled = GREATER(2 * too_few, 1);
    if (doubled <= search->most)
        return doubled;
    return search->is_most_known ? search->most : NO_POINT;
}

static bool assess_size(const struct bisection *bisection, int64_t working,
                        struct progress *progress, struct assessment *assessment,
                        struct error *error)
{
    return try_servers(CONTAINER_OF(bisection, struct pool_search, bisection), (uint32_t)working,
                       progress, NULL, assessment, error);
}

static enum side side_of_size(const struct bisection *bisection, struct bracket bracket,
                              const struct assessment *assessment)
{
    (void)bracket;
    const struct pool_search *search = CONTAINER_OF(bisection, struct pool_search, bisection);
    return bounds_are_met(&search->bounds, assessment) &&
                   (!search->must_keep_up || !assessment_grows(assessment))
               ? SIDE_ABOVE
               : SIDE_BELOW;
}

static bool fail_unfound(const struct pool_search *search, struct error *error)
{
    struct obstacles obstacles;
    struct assessment again;
    if (!try_servers(search, search->most, search->scenario->progress, &obstacles, &again, error))
        return false;
    error_set(error, ERROR_INPUT, NULL, "none up to %" PRIu32 " servers will do: with that many",
              search->most + search->spare);
    return append_miss(search, &obstacles, &again, error);
}

/* Most answers lie near the live pool. Only if none does is it worth two replays to learn how far
 * to go, or that there is no use in going on. */
static bool narrow_down(struct pool_search *search, struct error *error)
{
    struct bisection *found = &search->bisection;
    struct progress *progress = search->scenario->progress;
    struct error undefined;
    search->most = most_to_try(search, (uint64_t)search->live_servers * 2);
    if (!bisection_run(found, progress, error))
        return false;
    const bool is_settled = found->bracket.above != NO_POINT &&
                            bounds_check_defined(&search->bounds, &found->above, false, &undefined);
    return (is_settled ||
            (check_possible(search, error) && bisection_run(found, progress, error))) &&
           bisection_look_between(found, SIDE_BELOW, progress, error);
}

static bool try_to_the_end(const struct pool_search *search, int64_t working,
                           struct assessment *assessment, struct error *error)
{
    struct obstacles unused;
    return try_servers(search, (uint32_t)working, search->scenario->progress, &unused, assessment,
                       error);
}

static bool find_fewest(struct pool_search *search, struct size_answer *answer, struct error *error)
{
    struct bisection *found = &search->bisection;
    *found = (struct bisection){next_size,
                                assess_size,
                                side_of_size,
                                1,
                                .below_is_quick = search->hasty_bounds.foresight.requests > 0,
                                .bracket = {0, NO_POINT},
                                .bounds = &search->bounds};
    if (!narrow_down(search, error))
        return false;
    if (found->bracket.above == NO_POINT)
        return fail_unfound(search, error);
    if (found->below.sure_misses &&
        !try_to_the_end(search, found->bracket.below, &found->below, error))
        return false;
    answer->fewest = trial_of(search, found->bracket.above, &found->above);
    answer->one_fewer = trial_of(search, found->bracket.below, &found->below);
    if (is_mixed(search))
        ranking_describe(&search->ranking, answer->fewest.servers, &answer->which);
    if (!assessment_grows(&found->above))
        return true;

    search->must_keep_up = true;
    found->bracket = (struct bracket){found->bracket.above, NO_POINT};
    if (!check_possible(search, error) || !bisection_run(found, search->scenario->progress, error))
        return false;
    answer->most_tried = search->most + search->spare;
    answer->keeps_up = trial_of(search, found->bracket.above, &found->above);
    return true;
}

static bool try_erlang(const struct simulation *live, struct pool_search *search,
                       struct size_answer *answer, struct error *error)
{
    const double share = search->bounds.values[FIGURE_DROP_RATE];
    const uint64_t capacity = capacity_of(search);
    answer->offered_load = offered_load(live) / core_server(live->core, 0).speed;
    if (!(share > 0) || search->has_path || is_mixed(search) || capacity == 0 ||
        capacity == UNLIMITED || !(answer->offered_load < 1e8))
        return true;
    const uint64_t slots = erlang_b_slots(answer->offered_load, share);
    const uint64_t servers = GREATER((slots + capacity - 1) / capacity, 1);
    answer->erlang_drop_rate = erlang_b(servers * capacity, answer->offered_load);
    struct assessment assessment;
    if (servers > MAX_SERVERS)
        return true;
    if (!try_to_the_end(search, (int64_t)servers, &assessment, error))
        return false;
    answer->erlang = trial_of(search, (int64_t)servers, &assessment);
    return true;
}

bool size_search(const struct simulation *live, const struct replay *scenario,
                 const struct size_question *question, struct size_answer *answer,
                 struct error *error)
{
    struct pool_search search = {
        .scenario = scenario,
        .settings = core_settings(live->core),
        .bounds = question->bounds,
        .variant = {.held = replay_closing_settings(scenario), .fixes_size = true},
        .hasty_bounds = question->bounds,
        .spare = question->spare,
        .live_servers = core_servers(live->core),
        .has_faults = core_recovery(live->core).state != RECOVERY_NO_FAULT,
        .has_path = core_uses_path(live->core),
        .future = replay_pool_future(scenario)};
    search.hasty_bounds.foresight =
        foresight_of(live->core, scenario->entries, &search.variant.held);
    *answer = (struct size_answer){0};
    struct replay opening = *scenario;
    opening.variant = &search.variant;
    const bool found =
        replay_find_like_servers(&opening, &search.like, error) &&
        check_question(live->core, &search, error) &&
        (!is_mixed(&search) || ranking_make(&search.ranking, &opening, search.spare > 0, error)) &&
        find_fewest(&search, answer, error) && try_erlang(live, &search, answer, error);
    ranking_free(&search.ranking);
    return found;
}

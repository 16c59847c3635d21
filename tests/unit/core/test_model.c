/* Seeded random scenarios against a naive model: arrays and scans, written from the rules alone.
 * Where the policy is one that the model does not have, it follows the core's choice, after
 * checking that the choice is allowed. */
#include "unit/check.h"

#include "core/rules.h"
#include "unit/core/invariants.h"

#include <stdio.h>

enum { MOST_SERVERS = 6, IDS = 14, MOST_CONNECTIONS = 400, MOST_DECISIONS = 400, STEPS = 150 };

struct model_connection {
    bool alive;
    bool holds_pin;
    char id[24];      /* empty for a timed request */
    uint32_t object;  /* 0 for none */
    server_id server; /* NO_SERVER while evicted */
    uint32_t arrival;
    micros end;
};

struct trial {
    struct sink sink;
    struct core core;
    struct random random;
    uint64_t serials[MOST_DECISIONS]; /* what the core decided during this step */
    server_id servers[MOST_DECISIONS];
    size_t decided;
    size_t matched;
    bool agrees;

    struct settings settings;
    uint32_t count;
    uint32_t capacity[MOST_SERVERS];
    enum server_state state[MOST_SERVERS];
    struct model_connection connections[MOST_CONNECTIONS]; /* by serial number */
    uint32_t serial;
    uint32_t arrivals;
    server_id last_turn;
    micros now;
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    (void)core;
    struct trial *trial = CONTAINER_OF(sink, struct trial, sink);
    trial->serials[trial->decided] = decision->who.serial;
    trial->servers[trial->decided++] = decision->server;
}

static uint32_t load_of(const struct trial *trial, server_id server)
{
    uint32_t load = 0;
    for (uint32_t i = 0; i < trial->serial; i++)
        load += trial->connections[i].alive && trial->connections[i].server == server;
    return load;
}

static bool has_room(const struct trial *trial, server_id server, server_id barred)
{
    return server < trial->count && server != barred && trial->state[server] == SERVER_UP &&
           load_of(trial, server) < trial->capacity[server];
}

static bool policy_is(const struct trial *trial, const char *name)
{
    return strcmp(trial->settings.policy->name, name) == 0;
}

static server_id choose(struct trial *trial, uint32_t object, server_id barred)
{
    for (const struct model_connection *other = trial->connections;
         other < trial->connections + trial->serial; other++)
        if (other->alive && other->holds_pin && other->object == object)
            return load_of(trial, other->server) < trial->capacity[other->server] ? other->server
                                                                                  : NO_SERVER;
    server_id best = NO_SERVER;
    for (uint32_t i = 0; i < trial->count; i++) {
        const server_id server =
            policy_is(trial, "round-robin") ? (trial->last_turn + 1 + i) % trial->count : i;
        if (has_room(trial, server, barred) &&
            (best == NO_SERVER ||
             (policy_is(trial, "least-conn") && load_of(trial, server) < load_of(trial, best))))
            best = server;
    }
    if (best != NO_SERVER && policy_is(trial, "round-robin"))
        trial->last_turn = best;
    if (best == NO_SERVER || policy_is(trial, "least-conn") || policy_is(trial, "first") ||
        policy_is(trial, "round-robin"))
        return best;
    const server_id chosen = trial->servers[trial->matched];
    return has_room(trial, chosen, barred) || (chosen == NO_SERVER && policy_is(trial, "modulo"))
               ? chosen
               : best;
}

static void match(struct trial *trial, uint32_t serial, server_id server)
{
    const size_t at = trial->matched++;
    trial->agrees = trial->agrees && at < trial->decided && trial->serials[at] == serial &&
                    trial->servers[at] == server;
}

static void route(struct trial *trial, uint32_t serial, server_id barred)
{
    struct model_connection *connection = &trial->connections[serial];
    connection->server = choose(trial, connection->object, barred);
    connection->alive = connection->server != NO_SERVER;
    connection->holds_pin = trial->settings.sticky && connection->object != 0;
    connection->arrival = trial->arrivals++;
    match(trial, serial, connection->server);
}

static bool goes_before(const struct trial *trial, const struct model_connection *a,
                        const struct model_connection *b)
{
    if (trial->settings.reroute_order == REROUTE_BY_ARRIVAL)
        return a->arrival < b->arrival;
    return *a->id && *b->id ? strcmp(a->id, b->id) < 0 : *a->id || (!*b->id && a < b);
}

static void evict(struct trial *trial, server_id server, server_id barred)
{
    struct model_connection *const end = trial->connections + trial->serial;
    for (struct model_connection *connection = trial->connections; connection < end; connection++) {
        if (connection->alive && connection->server == server) {
            connection->server = NO_SERVER;
            connection->holds_pin = false;
        }
    }
    for (;;) {
        const struct model_connection *next = NULL;
        for (const struct model_connection *connection = trial->connections; connection < end;
             connection++)
            if (connection->alive && connection->server == NO_SERVER &&
                (!next || goes_before(trial, connection, next)))
                next = connection;
        if (!next)
            return;
        route(trial, (uint32_t)(next - trial->connections), barred);
    }
}

static uint32_t roll(struct trial *trial, uint32_t sides)
{
    return random_below(&trial->random, sides);
}

/* Some ids are too long to lie within their record, and some agree in their first eight bytes. */
static struct model_connection *draw_id(struct trial *trial, char *id, size_t size)
{
    const uint32_t number = roll(trial, IDS);
    snprintf(id, size, number % 3 == 0 ? "a-long-connection-%u" : "c%u", (unsigned)number);
    for (uint32_t i = 0; i < trial->serial; i++)
        if (trial->connections[i].alive && strcmp(trial->connections[i].id, id) == 0)
            return &trial->connections[i];
    return NULL;
}

static void step_connect(struct trial *trial)
{
    struct model_connection fresh = {.object = 1 + roll(trial, 6), .end = FOREVER};
    const struct model_connection *existing = draw_id(trial, fresh.id, sizeof fresh.id);
    const char object[] = {'o', (char)('0' + fresh.object), '\0'};
    const struct connections *connections = &trial->core.connections;
    const struct arrival arrival = {.id = connections_key(connections, text_of(fresh.id)),
                                    .object = connections_key(connections, text_of(object)),
                                    .duration = FOREVER};
    struct error error;
    trial->agrees = core_connect(&trial->core, &arrival, &error) ==
                    (!existing || trial->settings.duplicate_id != DUPLICATE_ERROR);
    if (!existing) {
        trial->connections[trial->serial++] = fresh;
        route(trial, trial->serial - 1, NO_SERVER);
    } else if (trial->settings.duplicate_id == DUPLICATE_REPEAT) {
        match(trial, (uint32_t)(existing - trial->connections), existing->server);
    }
}

static void step_disconnect(struct trial *trial)
{
    char id[24];
    struct model_connection *existing = draw_id(trial, id, sizeof id);
    const struct key key = connections_key(&trial->core.connections, text_of(id));
    core_disconnect(&trial->core, &key);
    if (existing)
        existing->alive = false;
}

static void step_request(struct trial *trial)
{
    struct error error;
    trial->now += roll(trial, 3);
    const struct arrival arrival = {.duration = 1 + roll(trial, 5)};
    trial->agrees = core_advance(&trial->core, trial->now, NULL, &error) &&
                    core_connect(&trial->core, &arrival, &error);
    for (uint32_t i = 0; i < trial->serial; i++)
        trial->connections[i].alive =
            trial->connections[i].alive && trial->connections[i].end > trial->now;
    trial->connections[trial->serial++] =
        (struct model_connection){.end = trial->now + arrival.duration};
    route(trial, trial->serial - 1, NO_SERVER);
}

static void step_pool(struct trial *trial, enum pool_action action)
{
    const server_id server = action == POOL_ADD ? trial->count : roll(trial, trial->count);
    const struct pool_change change = {.action = action,
                                       .first = server,
                                       .count = 1,
                                       .has_capacity = true,
                                       .capacity = roll(trial, 5),
                                       .weight = 1 + roll(trial, 3)};
    struct error error;
    if (server == MOST_SERVERS)
        return;
    trial->agrees = core_change_pool(&trial->core, &change, &error);
    trial->count += action == POOL_ADD;
    if (action == POOL_ADD || action == POOL_SERVER)
        trial->capacity[server] = change.capacity;
    else if (action == POOL_DOWN ||
             (action == POOL_SHUTDOWN && trial->settings.shutdown == SHUTDOWN_PERMANENT))
        trial->state[server] = SERVER_DOWN;
    else if (action == POOL_UP || (action == POOL_DRAIN && trial->state[server] != SERVER_DOWN))
        trial->state[server] = action == POOL_UP ? SERVER_UP : SERVER_DRAINING;
    if (action == POOL_DOWN || action == POOL_SHUTDOWN)
        evict(trial, server, trial->settings.reroute_to_self ? NO_SERVER : server);
}

static void step_settings(struct trial *trial, const struct policy *policy, bool sticky)
{
    const struct setting_change change = {
        .given.has = {[SETTING_POLICY] = true, [SETTING_STICKY] = true},
        .values = {.policy = policy, .sticky = sticky}};
    struct error error;
    trial->agrees = core_change_settings(&trial->core, &change, &error);
    trial->last_turn = policy == trial->settings.policy ? trial->last_turn : NO_SERVER;
    trial->settings.policy = policy;
    trial->settings.sticky = sticky;
    for (uint32_t i = 0; i < trial->serial && !sticky; i++)
        trial->connections[i].holds_pin = false;
}

/* Going on with a copy shows that it is whole. */
static void step_copy(struct trial *trial)
{
    struct core copy;
    struct error error;
    trial->agrees = core_copy(&copy, &trial->core, &error);
    core_free(&trial->core);
    trial->core = copy;
    trial->core.sink = &trial->sink;
}

static void step(struct trial *trial, const struct settings *start)
{
    static const enum pool_action actions[] = {
        POOL_SHUTDOWN, POOL_SHUTDOWN, POOL_SHUTDOWN, POOL_UP,  POOL_UP,
        POOL_UP,       POOL_DOWN,     POOL_DRAIN,    POOL_ADD, POOL_SERVER};
    const uint32_t kind = roll(trial, 50);
    if (kind < 22)
        step_connect(trial);
    else if (kind < 32)
        step_disconnect(trial);
    else if (kind < 38)
        step_request(trial);
    else if (kind < 48)
        step_pool(trial, actions[kind - 38]);
    else if (kind == 48)
        step_settings(trial, roll(trial, 3) == 0 ? policies[0] : start->policy,
                      start->sticky != (roll(trial, 3) == 0));
    else
        step_copy(trial);
}

static bool run_trial(const struct settings *settings, uint32_t seed)
{
    static struct trial trial;
    struct error error;
    trial = (struct trial){.sink = {.decided = on_decided},
                           .random = random_start(seed, 0, RANDOM_CASES),
                           .agrees = true,
                           .settings = *settings,
                           .last_turn = NO_SERVER};
    trial.count = 1 + roll(&trial, 4);
    for (server_id server = 0; server < trial.count; server++)
        trial.capacity[server] = roll(&trial, 5) == 0 ? UNLIMITED : roll(&trial, 6);
    const struct pool_plan plan = pool_plan_of(trial.count, trial.capacity, trial.count);
    if (!CHECK(core_init(&trial.core, settings, &plan, 0, seed, &error)))
        return false;
    trial.core.sink = &trial.sink;
    for (uint32_t i = 0; i < STEPS && trial.agrees; i++) {
        trial.decided = trial.matched = 0;
        step(&trial, settings);
        trial.agrees = trial.agrees && trial.matched == trial.decided && core_holds(&trial.core);
        for (server_id server = 0; server < trial.count; server++)
            trial.agrees =
                trial.agrees && trial.core.pool.servers[server].load == load_of(&trial, server);
    }
    core_free(&trial.core);
    return trial.agrees;
}

TEST(model, agrees_under_every_combination_of_settings)
{
    uint32_t seed = 0;
    for (const struct policy *const *policy = policies; *policy; policy++) {
        for (uint32_t bits = 0; bits < 96; bits++, seed++) {
            struct settings settings = rules_settings(RULES_RESTART);
            settings.policy = *policy;
            settings.points = 4;
            settings.reroute_order = bits & 1 ? REROUTE_BY_ID : REROUTE_BY_ARRIVAL;
            settings.reroute_to_self = bits & 2;
            settings.sticky = bits & 4;
            settings.shutdown = bits & 8 ? SHUTDOWN_PERMANENT : SHUTDOWN_TEMPORARY;
            settings.first_server = bits >> 4 & 1;
            settings.duplicate_id = (enum duplicate_id)(bits >> 5);
            const int64_t failing_seed = run_trial(&settings, seed) ? -1 : (int64_t)seed;
            if (!CHECK_INT(failing_seed, -1))
                return;
        }
    }
}

static void check_room(struct sink *sink, const struct core *core, const struct decision *decision)
{
    (void)sink;
    const struct server *server =
        decision->server == NO_SERVER ? NULL : &core->pool.servers[decision->server];
    if (server && (server->load >= server->capacity || server->state == SERVER_DOWN))
        CHECK_INT(decision->server, NO_SERVER);
}

TEST(model, queues_delays_ages_and_stale_loads_keep_every_invariant)
{
    static const char *const changes[][2] = {
        {"workers", "1"},         {"workers", "2"},
        {"workers", "unlimited"}, {"stale", "3us"},
        {"stale", "off"},         {"max-age", "7us"},
        {"max-age", "off"},       {"reconnect", "uniform(0,4us)"},
        {"reconnect", "off"},     {"capacity", "3"},
        {"sticky", "off"},        {"sticky", "on"}};
    static struct trial trial;
    for (uint32_t seed = 0; seed < 110; seed++) {
        struct settings settings = rules_settings(RULES_FAILOVER);
        struct error error;
        trial = (struct trial){.sink = {.decided = check_room},
                               .random = random_start(seed, 1, RANDOM_CASES)};
        settings.policy = policies[seed % 11];
        settings.points = 4;
        settings.duplicate_id = DUPLICATE_IGNORE;
        REQUIRE(
            core_init(&trial.core, &settings, &(struct pool_plan){.count = 4}, 0, seed, &error));
        trial.core.sink = &trial.sink;
        bool sound = true;
        for (uint32_t i = 0; i < 400 && sound; i++) {
            char id[24];
            struct core *core = &trial.core;
            const uint32_t kind = roll(&trial, 20);
            const char *const *change = changes[roll(&trial, COUNT_OF(changes))];
            struct setting_change set = {0};
            enum setting_id setting = SETTING_POLICY;
            draw_id(&trial, id, sizeof id);
            const struct key key = connections_key(&core->connections, text_of(id));
            const struct arrival arrival = {
                .id = key,
                .object =
                    connections_key(&core->connections, (struct text){text_end(key.text) - 1, 1}),
                .duration = kind == 0 ? FOREVER : roll(&trial, 30)};
            if (kind < 9)
                sound = core_connect(core, &arrival, &error);
            else if (kind < 11)
                core_disconnect(core, &key);
            else if (kind < 15)
                sound = core_advance(core, core->now + roll(&trial, 6), NULL, &error);
            else if (kind < 18)
                sound = core_change_pool(
                    core,
                    &(struct pool_change){.action = (enum pool_action)roll(&trial, POOL_ADD),
                                          .first = roll(&trial, 3),
                                          .count = 1 + roll(&trial, 2)},
                    &error);
            else if (kind == 18)
                sound = setting_find(text_of(change[0]), &setting) &&
                        setting_parse(setting, text_of(change[1]), &set, &error) &&
                        core_change_settings(core, &set, &error);
            else
                step_copy(&trial);
            sound = sound && core_holds(core);
        }
        CHECK(sound && core_drain(&trial.core, NULL, &error) && core_holds(&trial.core) &&
              trial.core.returns.count == 0);
        core_free(&trial.core);
    }
}

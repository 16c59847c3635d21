#include "unit/core/model.h"

#include "base/macros.h"

#include <stdlib.h>
#include <string.h>

static const struct appointment never = {.time = FOREVER};

static bool same(const char *a, const char *b)
{
    return strcmp(a, b) == 0;
}

static const struct model_connection *past_last(const struct model *model)
{
    return model->connections + model->connection_count;
}

static struct appointment appoint(struct model *model, micros time)
{
    return (struct appointment){time, model->turns++};
}

/* Servers */

static bool is_on(const struct model_connection *connection, uint32_t server)
{
    return connection->server == server &&
           (connection->state == MODEL_WAITING || connection->state == MODEL_WORKING);
}

uint32_t model_load(const struct model *model, uint32_t server)
{
    uint32_t load = 0;
    for (uint32_t i = 0; i < model->connection_count; i++)
        load += is_on(&model->connections[i], server);
    return load;
}

uint32_t model_active(const struct model *model)
{
    uint32_t active = 0;
    for (uint32_t server = 0; server < model->server_count; server++)
        active += model_load(model, server);
    return active;
}

static uint32_t working_on(struct model *model, uint32_t server)
{
    uint32_t working = 0;
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        working += each->server == server && each->state == MODEL_WORKING;
    return working;
}

/* Of a server's connections, the first to have come with a turn of `from` or later; or NULL. */
static struct model_connection *next_on(struct model *model, uint32_t server, uint64_t from)
{
    struct model_connection *next = NULL;
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        if (is_on(each, server) && each->turn >= from && (!next || each->turn < next->turn))
            next = each;
    return next;
}

/* To the nearest microsecond. */
static micros scale(micros time, uint32_t times, uint32_t over)
{
    return (time * times + over / 2) / over;
}

/* Gives free workers to those that wait, first come first served. */
static void serve(struct model *model, uint32_t server)
{
    uint32_t working = working_on(model, server);
    for (struct model_connection *next = next_on(model, server, 0);
         next && working < model->settings.workers; next = next_on(model, server, next->turn + 1)) {
        if (next->state == MODEL_WORKING)
            continue;
        working++;
        next->state = MODEL_WORKING;
        next->half_speeds = model->servers[server].half_speeds;
        if (next->work != FOREVER)
            next->due[EVENT_END] =
                appoint(model, model->now + scale(next->work, 2, next->half_speeds));
    }
}

static double busy_share(struct model *model, uint32_t server)
{
    const uint32_t working = working_on(model, server);
    const uint32_t slots = LESSER(model->settings.workers, model->servers[server].capacity);
    if (slots == NO_LIMIT || working >= slots)
        return working > 0 ? 1 : 0;
    return (double)working / slots;
}

/* Choosing */

static bool fits(const struct model *model, uint32_t server)
{
    return model_load(model, server) < model->servers[server].capacity;
}

static bool has_room(const struct model *model, uint32_t server)
{
    return server < model->server_count && model->servers[server].state == MODEL_UP &&
           !model->servers[server].barred && fits(model, server);
}

static uint32_t seen_load(const struct model *model, uint32_t server)
{
    return model->settings.stale > 0 ? model->servers[server].seen : model_load(model, server);
}

static void refresh(struct model *model)
{
    for (uint32_t server = 0; server < model->server_count; server++)
        model->servers[server].seen = model_load(model, server);
    model->refreshed = model->now;
}

/* Going round from `from`; or NOWHERE. */
static uint32_t next_with_room(const struct model *model, uint32_t from)
{
    for (uint32_t i = 0; i < model->server_count; i++)
        if (has_room(model, (from + i) % model->server_count))
            return (from + i) % model->server_count;
    return NOWHERE;
}

static uint32_t ask_policy(struct model *model)
{
    const char *const policy = model->settings.policy;
    uint32_t best = next_with_room(model, 0);
    if (best == NOWHERE || same(policy, "first"))
        return best;
    if (same(policy, "round-robin")) {
        if (model->last_chosen != NOWHERE)
            best = next_with_room(model, model->last_chosen + 1);
        model->last_chosen = best;
        return best;
    }
    if (same(policy, "least-conn")) {
        for (uint32_t server = best + 1; server < model->server_count; server++)
            if (has_room(model, server) && seen_load(model, server) < seen_load(model, best))
                best = server;
        return best;
    }
    const size_t at = model->decided->count;
    if (at >= LESSER(model->product->count, (size_t)MOST_DECISIONS))
        return best;
    const uint32_t chosen = model->product->items[at].server;
    return has_room(model, chosen) || (chosen == NOWHERE && same(policy, "modulo")) ? chosen : best;
}

static uint32_t choose(struct model *model, const char *object)
{
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        if (each->holds_pin && same(each->object, object))
            return fits(model, each->server) ? each->server : NOWHERE;
    return ask_policy(model);
}

/* Connections */

static struct model_connection *find(struct model *model, const char *id)
{
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        if (same(each->id, id))
            return each;
    return NULL;
}

static void forget(struct model *model, struct model_connection *connection)
{
    const struct model_connection *const last = &model->connections[--model->connection_count];
    memmove(connection, connection + 1, (size_t)(last - connection) * sizeof *connection);
}

static void start_ageing(struct model *model, struct model_connection *connection)
{
    const micros age = model->settings.max_age;
    connection->due[EVENT_AGE] =
        age > 0 ? appoint(model, GREATER(connection->placed + age, model->now)) : never;
}

static void place(struct model *model, struct model_connection *connection, uint32_t server)
{
    struct model_counts *counts = &model->counts;
    connection->state = MODEL_WAITING;
    connection->server = server;
    connection->holds_pin = model->settings.sticky && *connection->object;
    connection->turn = model->turns++;
    connection->placed = model->now;
    start_ageing(model, connection);
    serve(model, server);
    const uint32_t active = model_active(model);
    const uint32_t rate = ++model->servers[server].placed_this_second;
    counts->peak_active = GREATER(counts->peak_active, active);
    counts->peak_rate = GREATER(counts->peak_rate, rate);
}

/* Places a connection that is on no server, or is rid of it. */
static void route(struct model *model, struct model_connection *connection)
{
    struct model_counts *counts = &model->counts;
    const bool arrives = connection->occasion == ON_ARRIVAL;
    const uint32_t server = choose(model, connection->object);
    placements_add(model->decided,
                   (struct placement){model->now, connection->serial, connection->occasion,
                                      connection->server, server});
    connection->due[EVENT_RETURN] = never;
    if (server == NOWHERE) {
        ++*(arrives ? &counts->rejected : &counts->lost);
        forget(model, connection);
    } else {
        ++*(arrives ? &counts->placed : &counts->rerouted);
        place(model, connection, server);
    }
}

static void arrive(struct model *model, const struct step *step)
{
    struct model_connection *connection = &model->connections[model->connection_count++];
    *connection = (struct model_connection){.serial = model->serials++,
                                            .state = MODEL_AWAY,
                                            .counted = true,
                                            .server = NOWHERE,
                                            .occasion = ON_ARRIVAL,
                                            .arrived = model->now,
                                            .work = step->duration,
                                            .due = {never, never, never}};
    memcpy(connection->id, step->id, ID_SIZE);
    memcpy(connection->object, step->object, ID_SIZE);
    model->uses_time = model->uses_time || step->duration != FOREVER;
    route(model, connection);
}

static void count_end(struct model_counts *counts, micros time, micros waited)
{
    uint32_t at = counts->ended++;
    for (; at > 0 && counts->times[at - 1] > time; at--)
        counts->times[at] = counts->times[at - 1];
    counts->times[at] = time;
    counts->waited += waited;
    counts->waiters += waited > 0;
}

static void end(struct model *model, struct model_connection *connection)
{
    const uint32_t server = connection->server;
    if (model->uses_time && connection->counted)
        count_end(&model->counts, model->now - connection->arrived, connection->waited);
    forget(model, connection);
    serve(model, server);
}

static void evict(struct model *model, struct model_connection *connection, enum occasion occasion)
{
    struct model_counts *counts = &model->counts;
    const micros ends = connection->due[EVENT_END].time;
    if (ends != FOREVER)
        connection->work = scale(ends - model->now, connection->half_speeds, 2);
    connection->state = MODEL_EVICTED;
    connection->occasion = occasion;
    connection->holds_pin = false;
    connection->due[EVENT_END] = connection->due[EVENT_AGE] = never;
    connection->evictions++;
    counts->evicted += connection->evictions == 1;
    counts->evicted_twice += connection->evictions == 2;
    counts->most_evictions = GREATER(counts->most_evictions, connection->evictions);
}

static bool reroutes_before(const struct model *model, const struct model_connection *a,
                            const struct model_connection *b)
{
    if (!model->settings.reroute_by_id)
        return a->server != b->server ? a->server < b->server : a->turn < b->turn;
    if (*a->id && *b->id)
        return strcmp(a->id, b->id) < 0;
    return *a->id || (!*b->id && a->serial < b->serial);
}

/* Sends all that have just been evicted on their way. */
static void reroute(struct model *model)
{
    for (;;) {
        struct model_connection *next = NULL;
        for (struct model_connection *each = model->connections; each < past_last(model); each++)
            if (each->state == MODEL_EVICTED && (!next || reroutes_before(model, each, next)))
                next = each;
        if (!next)
            return;
        next->state = MODEL_AWAY;
        if (model->settings.reconnect > 0)
            next->due[EVENT_RETURN] = appoint(model, model->now + model->settings.reconnect);
        else
            route(model, next);
    }
}

/* The pool */

static uint32_t add_server(struct model *model, uint32_t capacity)
{
    model->servers[model->server_count] =
        (struct model_server){.state = MODEL_UP, .capacity = capacity, .half_speeds = 2};
    return model->server_count++;
}

static void change_server(struct model *model, uint32_t number, const struct change *change)
{
    struct model_server *server = &model->servers[number];
    const enum change_verb verb = change->verb;
    if (change->has_capacity)
        server->capacity = change->capacity;
    if (change->half_speeds > 0)
        server->half_speeds = change->half_speeds;
    if (verb == CHANGE_UP)
        server->state = MODEL_UP;
    if (verb == CHANGE_DRAIN && server->state != MODEL_DOWN)
        server->state = MODEL_DRAINING;
    if (verb == CHANGE_DOWN || (verb == CHANGE_SHUTDOWN && model->settings.shutdown_lasts))
        server->state = MODEL_DOWN;
    server->barred = verb == CHANGE_SHUTDOWN && !model->settings.reroute_to_self;
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        if ((verb == CHANGE_DOWN || verb == CHANGE_SHUTDOWN) && is_on(each, number))
            evict(model, each, verb == CHANGE_DOWN ? ON_DOWN : ON_SHUTDOWN);
}

static void change_pool(struct model *model, const struct change *change)
{
    for (uint32_t i = 0; i < change->count; i++)
        change_server(model,
                      change->verb == CHANGE_ADD ? add_server(model, model->settings.capacity)
                                                 : change->first + i,
                      change);
    reroute(model);
    for (uint32_t server = 0; server < model->server_count; server++)
        model->servers[server].barred = false;
}

/* The clock */

/* The connection whose event of this kind is due first by now; or NULL. */
static struct model_connection *first_due(struct model *model, enum model_event event)
{
    struct model_connection *first = NULL;
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        if (each->due[event].time == model->now &&
            (!first || each->due[event].turn < first->due[event].turn))
            first = each;
    return first;
}

/* Does the first thing that is due now, in the order of lbsh(7); false if there is none. */
static bool do_next(struct model *model)
{
    const micros stale = model->settings.stale;
    struct model_connection *const ending = first_due(model, EVENT_END);
    if (ending) {
        end(model, ending);
        return true;
    }
    if (stale > 0 && model->now % stale == 0 && model->refreshed < model->now) {
        refresh(model);
        return true;
    }
    struct model_connection *const aged = first_due(model, EVENT_AGE);
    if (aged) {
        evict(model, aged, ON_AGE);
        serve(model, aged->server);
        reroute(model);
        return true;
    }
    struct model_connection *const returning = first_due(model, EVENT_RETURN);
    if (returning) {
        route(model, returning);
        return true;
    }
    for (uint32_t i = 0; i < model->schedule_count; i++) {
        if (model->schedule[i].time == model->now) {
            model->schedule[i].time = FOREVER;
            model->uses_time = true;
            change_pool(model, &model->schedule[i].change);
            return true;
        }
    }
    return false;
}

/* The next instant at which a connection or the schedule has something due; or FOREVER. */
static micros next_event(struct model *model)
{
    micros next = FOREVER;
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        for (enum model_event event = 0; event < EVENT_KINDS; event++)
            next = LESSER(next, each->due[event].time);
    for (uint32_t i = 0; i < model->schedule_count; i++)
        next = LESSER(next, model->schedule[i].time);
    return next;
}

/* Nothing is due before `to`. */
static void pass_time(struct model *model, micros to)
{
    const micros span = to - model->now;
    for (struct model_connection *each = model->connections; each < past_last(model); each++)
        each->waited += each->state == MODEL_WAITING ? span : 0;
    for (uint32_t server = 0; server < model->server_count; server++) {
        model->servers[server].busy += busy_share(model, server) * (double)span;
        if (to / SECOND != model->now / SECOND)
            model->servers[server].placed_this_second = 0;
    }
    model->now = to;
}

static void run_until(struct model *model, micros until)
{
    const micros stale = model->settings.stale;
    for (;;) {
        while (do_next(model))
            continue;
        if (model->now == until)
            return;
        const micros event = next_event(model);
        const micros next_refresh = stale > 0 ? (model->now / stale + 1) * stale : FOREVER;
        pass_time(model, LESSER(LESSER(event, next_refresh), until));
    }
}

/* Settings */

static uint32_t read_limit(const char *value)
{
    return same(value, "unlimited") ? NO_LIMIT : (uint32_t)strtoul(value, NULL, 10);
}

static micros read_seconds(const char *value)
{
    return same(value, "off") ? 0 : strtol(value, NULL, 10) * SECOND;
}

/* The manual leaves open in what order those go that a new max-age makes due at one instant. As
 * released, it is by server, and then as they came to it. */
static void set_max_age(struct model *model, micros age)
{
    if (age == model->settings.max_age)
        return;
    model->settings.max_age = age;
    for (uint32_t server = 0; server < model->server_count; server++)
        for (struct model_connection *next = next_on(model, server, 0); next;
             next = next_on(model, server, next->turn + 1))
            start_ageing(model, next);
}

static void set(struct model *model, struct assignment assignment)
{
    struct model_settings *settings = &model->settings;
    const char *const name = assignment.name;
    const char *const value = assignment.value;
    if (same(name, "policy")) {
        model->last_chosen = same(value, settings->policy) ? model->last_chosen : NOWHERE;
        settings->policy = value;
    } else if (same(name, "duplicate-id")) {
        settings->duplicate_id = value;
    } else if (same(name, "reroute-order")) {
        settings->reroute_by_id = same(value, "id");
    } else if (same(name, "reroute-to-self")) {
        settings->reroute_to_self = same(value, "on");
    } else if (same(name, "shutdown")) {
        settings->shutdown_lasts = same(value, "permanent");
    } else if (same(name, "sticky")) {
        settings->sticky = same(value, "on");
        for (struct model_connection *each = model->connections; each < past_last(model); each++)
            each->holds_pin = each->holds_pin && settings->sticky;
    } else if (same(name, "capacity")) {
        settings->capacity = read_limit(value);
        for (uint32_t server = 0; server < model->server_count; server++)
            model->servers[server].capacity = settings->capacity;
    } else if (same(name, "workers")) {
        settings->workers = read_limit(value);
        for (uint32_t server = 0; server < model->server_count; server++)
            serve(model, server);
    } else if (same(name, "stale")) {
        if (read_seconds(value) != settings->stale)
            refresh(model);
        settings->stale = read_seconds(value);
    } else if (same(name, "max-age")) {
        set_max_age(model, read_seconds(value));
    } else if (same(name, "reconnect")) {
        settings->reconnect = read_seconds(value);
    } else if (!same(name, "points") && !same(name, "first-server")) {
        abort(); /* a setting that the model has yet to learn */
    }
    model->uses_time = model->uses_time || settings->workers != NO_LIMIT || settings->max_age > 0 ||
                       settings->reconnect > 0;
}

/* Steps */

void model_start(struct model *model, const struct outset *outset)
{
    *model = (struct model){.settings = {.policy = "least-conn",
                                         .duplicate_id = "error",
                                         .reroute_by_id = true,
                                         .reroute_to_self = true,
                                         .sticky = true,
                                         .capacity = NO_LIMIT,
                                         .workers = NO_LIMIT},
                            .last_chosen = NOWHERE};
    for (size_t i = 0; i < outset->setting_count; i++)
        set(model, outset->settings[i]);
    for (uint32_t server = 0; server < outset->servers; server++)
        add_server(model, outset->capacities[server]);
}

static bool meet_duplicate(struct model *model, const struct model_connection *existing)
{
    if (same(model->settings.duplicate_id, "repeat") && existing->state != MODEL_AWAY)
        placements_add(model->decided, (struct placement){model->now, existing->serial, ON_REPEAT,
                                                          NOWHERE, existing->server});
    return !same(model->settings.duplicate_id, "error");
}

static void clear_counts(struct model *model)
{
    model->counts = (struct model_counts){.since = model->now, .peak_active = model_active(model)};
    for (uint32_t server = 0; server < model->server_count; server++) {
        model->servers[server].busy = 0;
        model->servers[server].placed_this_second = 0;
    }
    for (struct model_connection *each = model->connections; each < past_last(model); each++) {
        each->counted = false;
        each->evictions = 0;
    }
}

bool model_take_step(struct model *model, const struct step *step)
{
    struct model_connection *const existing = *step->id ? find(model, step->id) : NULL;
    switch (step->kind) {
    case STEP_CONNECT:
        if (existing)
            return meet_duplicate(model, existing);
        arrive(model, step);
        break;
    case STEP_DISCONNECT:
        if (existing)
            end(model, existing);
        break;
    case STEP_REQUEST:
    case STEP_WAIT:
        model->uses_time = true;
        run_until(model, step->time);
        if (step->kind == STEP_REQUEST)
            arrive(model, step);
        break;
    case STEP_CHANGE:
        change_pool(model, &step->change);
        break;
    case STEP_AT:
        model->schedule[model->schedule_count].time = step->time;
        model->schedule[model->schedule_count++].change = step->change;
        break;
    case STEP_SET:
        set(model, step->set);
        break;
    case STEP_CLEAR:
        clear_counts(model);
        break;
    case STEP_COPY:
    case STEP_KINDS:
        break;
    }
    run_until(model, model->now);
    return true;
}

void model_run_out(struct model *model)
{
    model->schedule_count = 0;
    set_max_age(model, 0);
    for (micros next; (next = next_event(model)) != FOREVER;)
        run_until(model, next);
}

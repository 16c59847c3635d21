#include "unit/core/product.h"

#include "core/rules.h"
#include "unit/core/invariants.h"

static bool is_full_or_down(const struct core *core, server_id server)
{
    const struct server_facts facts = core_server(core, server);
    return facts.load >= facts.capacity || facts.state == SERVER_DOWN;
}

static struct key key_of(const struct core *core, const char *name)
{
    return core_key(core, text_of(name));
}

static uint32_t server_or_nowhere(server_id server)
{
    return server == NO_SERVER ? NOWHERE : server;
}

static uint32_t capacity_of(uint32_t capacity)
{
    return capacity == NO_LIMIT ? UNLIMITED : capacity;
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    static const enum occasion occasions[] = {[CAUSE_ARRIVAL] = ON_ARRIVAL,
                                              [CAUSE_SHUTDOWN] = ON_SHUTDOWN,
                                              [CAUSE_DOWN] = ON_DOWN,
                                              [CAUSE_AGE] = ON_AGE,
                                              [CAUSE_REPEAT] = ON_REPEAT};
    struct product *product = CONTAINER_OF(sink, struct product, sink);
    placements_add(&product->decided,
                   (struct placement){core_now(core), decision->who.serial,
                                      occasions[decision->cause], server_or_nowhere(decision->from),
                                      server_or_nowhere(decision->server)});
    if (decision->cause != CAUSE_REPEAT && decision->server != NO_SERVER &&
        is_full_or_down(core, decision->server))
        product->overfilled = true;
}

static bool parse_assignment(struct assignment assignment, struct setting_change *change)
{
    enum setting_id id = 0;
    struct error error;
    return setting_find(text_of(assignment.name), &id) &&
           setting_parse(id, text_of(assignment.value), change, &error);
}

static struct pool_change pool_change_of(const struct change *change)
{
    static const enum pool_action actions[] = {[CHANGE_SHUTDOWN] = POOL_SHUTDOWN,
                                               [CHANGE_DOWN] = POOL_DOWN,
                                               [CHANGE_UP] = POOL_UP,
                                               [CHANGE_DRAIN] = POOL_DRAIN,
                                               [CHANGE_ADD] = POOL_ADD,
                                               [CHANGE_SERVER] = POOL_SERVER};
    return (struct pool_change){.action = actions[change->verb],
                                .first = change->first,
                                .count = change->count,
                                .has_capacity = change->has_capacity,
                                .capacity = capacity_of(change->capacity),
                                .weight = change->weight,
                                .speed = change->half_speeds / 2.0};
}

bool product_start(struct product *product, const struct outset *outset, uint64_t hash_seed)
{
    struct setting_change change = {0};
    for (size_t i = 0; i < outset->setting_count; i++)
        if (!parse_assignment(outset->settings[i], &change))
            return false;
    uint32_t capacities[MOST_SERVERS];
    for (uint32_t server = 0; server < outset->servers; server++)
        capacities[server] = capacity_of(outset->capacities[server]);
    struct start start = {.settings = rules_settings(RULES_RESTART),
                          .plan = pool_plan_of(outset->servers, capacities, outset->servers)};
    settings_apply(&start.settings, &change);
    start.own.settings = start.settings;

    struct error error;
    *product = (struct product){.sink = {.decided = on_decided}};
    if (!simulation_start(&product->simulation, &start, 0, hash_seed, &error))
        return false;
    core_listen(product->simulation.core, &product->sink);
    return true;
}

void product_free(struct product *product)
{
    simulation_free(&product->simulation);
}

/* Going on with a copy shows that it is whole. */
static bool become_copy(struct product *product)
{
    struct simulation copy;
    struct error error;
    if (!simulation_copy(&copy, &product->simulation, &error))
        return false;
    simulation_free(&product->simulation);
    product->simulation = copy;
    core_listen(product->simulation.core, &product->sink);
    return true;
}

bool product_run(struct product *product, const struct step *step)
{
    const struct core *core = product->simulation.core;
    struct setting_change change = {0};
    struct entry entry = {0};
    product->decided.count = 0;
    switch (step->kind) {
    case STEP_CONNECT:
        entry.kind = ENTRY_CONNECT;
        entry.connect = (struct arrival){.id = key_of(core, step->id),
                                         .object = key_of(core, step->object),
                                         .duration = step->duration};
        break;
    case STEP_DISCONNECT:
        entry.kind = ENTRY_DISCONNECT;
        entry.disconnect = key_of(core, step->id);
        break;
    case STEP_REQUEST:
        entry.kind = ENTRY_REQUEST;
        entry.request.arrival = step->time;
        entry.request.duration = step->duration;
        break;
    case STEP_WAIT:
        entry.kind = ENTRY_WAIT;
        entry.wait = step->time - core_now(core);
        break;
    case STEP_CHANGE:
    case STEP_AT:
        entry.kind = step->kind == STEP_AT ? ENTRY_AT : ENTRY_POOL;
        entry.pool.change = pool_change_of(&step->change);
        entry.pool.at = (struct moment){.time = step->time};
        break;
    case STEP_SET:
        if (!parse_assignment(step->set, &change))
            return false;
        entry.kind = ENTRY_SET;
        entry.set = &change;
        break;
    case STEP_CLEAR:
        entry.kind = ENTRY_CLEAR;
        break;
    case STEP_COPY:
    case STEP_KINDS:
        return become_copy(product);
    }
    struct error error;
    return simulation_run(&product->simulation, &entry, NULL, &error);
}

/* Looking on */

static bool is_sound(const struct product *product, const struct simulation *simulation)
{
    return !product->overfilled && core_holds(simulation->core);
}

bool product_is_sound(const struct product *product)
{
    return is_sound(product, &product->simulation);
}

bool product_run_out(struct product *product, struct figures *figures)
{
    struct simulation copy;
    struct error error;
    if (!simulation_copy(&copy, &product->simulation, &error))
        return false;
    product->decided.count = 0;
    core_listen(copy.core, &product->sink);
    const bool finished = figures_finish(copy.core, figures, NULL, &error);
    const struct figures after = figures_of_counts(copy.core);
    double away = 0;
    const bool sound =
        finished && is_sound(product, &copy) && product_figure(&after, "away", &away) && away == 0;
    simulation_free(&copy);
    return sound;
}

struct figures product_counts(const struct product *product)
{
    return figures_of_counts(product->simulation.core);
}

bool product_figure(const struct figures *figures, const char *name, double *value)
{
    enum figure_id id = 0;
    struct error error;
    if (!figure_parse(text_of(name), &id, &error))
        return false;
    *value = figures->values[id];
    return true;
}

micros product_now(const struct product *product)
{
    return core_now(product->simulation.core);
}

uint32_t product_load(const struct product *product, uint32_t server)
{
    return core_server(product->simulation.core, server).load;
}

uint32_t policy_total(void)
{
    uint32_t total = 0;
    while (policies[total])
        total++;
    return total;
}

const char *policy_name_at(uint32_t index)
{
    return policies[index]->name;
}

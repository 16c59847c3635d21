#include "study/replay.h"

#include "core/rules.h"
#include "study/script.h"

enum { ENTRIES_PER_REPORT = 4096 };

static const struct variant unchanged;

static bool start(const struct replay *replay, const struct variant *variant, struct start start,
                  struct simulation *simulation, struct error *error)
{
    settings_apply(&start.settings, &variant->held);
    if (variant->servers > 0)
        start.plan = (struct pool_plan){.count = variant->servers};
    if (variant->held.resizes_pool)
        start.plan = pool_plan_of(start.plan.count, &variant->held.values.capacity, 1);
    if (!simulation_start(simulation, &start, variant->run, replay->hash_seed, error))
        return false;
    simulation->rate = variant->rate;
    simulation->held = variant->held.given;
    struct pool_change description = variant->like.description;
    description.count = variant->servers;
    description.has_capacity = description.has_capacity && !variant->held.resizes_pool;
    if (variant->servers == 0 || core_change_pool(simulation->core, &description, NULL, error))
        return true;
    simulation_free(simulation);
    return false;
}

/* Takes out of an entry what the variant holds fixed. False if nothing of it is left. */
static bool adapt(const struct variant *variant, bool opening, struct entry_reader *reader)
{
    struct entry *entry = &reader->entry;
    if (entry->kind == ENTRY_SET) {
        struct setting_change *change = &reader->large.set;
        const struct setting_change *held = &variant->held;
        /* Held rules say only what a server given no capacity has; SET capacity= gives one. */
        change->resizes_pool = change->resizes_pool && !held->resizes_pool;
        const bool reseeds = change->given.has[SETTING_SEED];
        if (held->given.has[SETTING_SEED])
            change->values.seed = held->values.seed;
        change->given = settings_without(change->given, held->given);
        change->given.has[SETTING_CAPACITY] |= change->resizes_pool;
        change->given.has[SETTING_SEED] = reseeds; /* it still restarts the streams */
        change->picks_rules = change->picks_rules && !held->picks_rules;
    }
    if (entry->kind != ENTRY_POOL && entry->kind != ENTRY_AT)
        return !variant->fixed_pool || entry->kind != ENTRY_ROLLOUT;
    struct pool_change *change = &entry->pool.change;
    change->has_capacity = change->has_capacity && !variant->held.resizes_pool;
    if (variant->servers > 0 && opening && entry->kind == ENTRY_POOL &&
        (change->action == POOL_ADD || change->action == POOL_SERVER)) {
        *change = (struct pool_change){
            .action = change->action, .first = change->first, .count = 1, .name = change->name};
        return change->action == POOL_SERVER && change->name.length > 0 &&
               change->first < variant->servers;
    }
    return !variant->fixed_pool;
}

static void hash_keys(const struct core *core, struct entry *entry)
{
    if (entry->kind == ENTRY_CONNECT) {
        entry->connect.id = core_key(core, entry->connect.id.text);
        entry->connect.object = core_key(core, entry->connect.object.text);
    } else if (entry->kind == ENTRY_DISCONNECT) {
        entry->disconnect = core_key(core, entry->disconnect.text);
    }
}

static bool run_entries(const struct replay *replay, const struct variant *variant,
                        struct entry_reader *reader, struct simulation *simulation,
                        struct error *error)
{
    uint64_t count = 0;
    uint64_t next_report = core_steps(simulation->core) + ENTRIES_PER_REPORT;
    for (struct entry *entry; (entry = entry_read(reader));) {
        const size_t read = replay->entries.length - reader->bytes.length;
        if (core_steps(simulation->core) + ++count >= next_report) {
            next_report = core_steps(simulation->core) + count + ENTRIES_PER_REPORT;
            if (!progress_report(replay->progress, (double)read / (double)replay->entries.length,
                                 error))
                return false;
        }
        if (!adapt(variant, read <= variant->like.opening, reader))
            continue;
        hash_keys(simulation->core, entry);
        core_set_origin(simulation->core, entry->origin);
        if (replay->visit)
            replay->visit(replay->sink, simulation, entry);
        const bool applied = simulation_run(simulation, entry, replay->progress, error);
        if (!applied && error->kind != ERROR_INPUT)
            return false;
        simulation->skipped_entries += !applied;
    }
    if (replay->visit)
        replay->visit(replay->sink, simulation, NULL);
    return true;
}

static bool run_listening(const struct replay *replay, struct entry_reader *reader,
                          struct simulation *simulation, struct error *error)
{
    core_listen(simulation->core, replay->sink);
    const bool ran = run_entries(replay, replay->variant ? replay->variant : &unchanged, reader,
                                 simulation, error);
    core_listen(simulation->core, NULL);
    if (!ran)
        simulation_free(simulation);
    return ran;
}

bool replay_run(const struct replay *replay, struct simulation *simulation, struct error *error)
{
    struct entry_reader reader = {.bytes = replay->entries};
    return start(replay, replay->variant ? replay->variant : &unchanged,
                 *entry_read(&reader)->start, simulation, error) &&
           run_listening(replay, &reader, simulation, error);
}

bool replay_continue(const struct replay *replay, struct simulation *simulation,
                     struct error *error)
{
    return run_listening(replay, &(struct entry_reader){.bytes = replay->entries}, simulation,
                         error);
}

bool replay_listen(const struct replay *replay, struct error *error)
{
    struct simulation simulation;
    if (!replay_run(replay, &simulation, error))
        return false;
    simulation_free(&simulation);
    return true;
}

static bool brings_requests(const struct entry *entry)
{
    return entry->kind == ENTRY_CONNECT || entry->kind == ENTRY_REQUEST ||
           entry->kind == ENTRY_TRAFFIC || entry->kind == ENTRY_TRACE;
}

struct setting_change replay_closing_settings(const struct replay *replay)
{
    struct entry_reader reader = {.bytes = replay->entries};
    struct setting_change closing = {0};
    struct settings settings = {0};
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        if (entry->kind == ENTRY_SET)
            reader.large.set = rules_resolve(entry->set, &settings, (struct setting_set){0});
        script_follow(&settings, entry);
        if (brings_requests(entry) && settings_any(closing.given))
            closing = (struct setting_change){0};
        if (entry->kind != ENTRY_SET)
            continue;
        const uint32_t capacity = closing.values.capacity;
        settings_apply(&closing.values, entry->set);
        if (closing.resizes_pool && !entry->set->resizes_pool)
            closing.values.capacity = capacity; /* RULES leaves a given capacity alone */
        closing.given = settings_either(closing.given, entry->set->given);
        closing.picks_rules = closing.picks_rules || entry->set->picks_rules;
        closing.resizes_pool = closing.resizes_pool || entry->set->resizes_pool;
    }
    return closing;
}

static size_t opening_length(struct text entries)
{
    struct entry_reader reader = {.bytes = entries};
    size_t length = 0;
    for (const struct entry *entry; (entry = entry_read(&reader));
         length = entries.length - reader.bytes.length)
        if (brings_requests(entry) || entry->kind == ENTRY_WAIT)
            break;
    return length;
}

bool replay_find_like_servers(const struct replay *replay, struct like_servers *like,
                              struct error *error)
{
    const struct replay opening = {
        .entries = {replay->entries.bytes, opening_length(replay->entries)},
        .variant = replay->variant,
        .hash_seed = replay->hash_seed};
    struct simulation simulation;
    if (!replay_run(&opening, &simulation, error))
        return false;
    const struct server_facts first = core_server(simulation.core, 0);
    const char *difference = NULL;
    for (server_id server = 1; server < core_servers(simulation.core) && !difference; server++) {
        const struct server_facts other = core_server(simulation.core, server);
        difference = other.capacity != first.capacity ? "capacity"
                     : other.weight != first.weight   ? "weight"
                     : other.speed != first.speed     ? "speed"
                                                      : NULL;
    }
    like->opening = opening.entries.length;
    like->description = (struct pool_change){.action = POOL_SERVER,
                                             .has_capacity = first.own_capacity,
                                             .capacity = first.capacity,
                                             .weight = first.weight,
                                             .speed = first.speed == 1 ? 0 : first.speed};
    simulation_free(&simulation);
    return !difference || FAIL(error,
                               "changing the number of servers needs a pool of like servers, but "
                               "these differ in %s",
                               difference);
}

#include "scenario/replay.h"

#include "core/settings/rules.h"
#include "scenario/scenario.h"
#include "scenario/script.h"

enum { ENTRIES_PER_REPORT = 4096 };

/* The core takes a change for any server and skips it when its time comes, but AT does not. */
static bool could_be_typed(const struct core *core, const struct entry *entry)
{
    const struct pool_change *change = &entry->change;
    return entry->kind != ENTRY_POOL || !entry->is_scheduled || change->action == POOL_ADD ||
           change->first + change->count <= core_servers(core) + core_census(core).servers_to_come;
}

/* A mark names a step of the old scenario, and a SERVER may have had only a capacity to give. */
static bool says_nothing(const struct entry *entry)
{
    const struct pool_change *change = &entry->change;
    return entry->kind == ENTRY_MARK ||
           (entry->kind == ENTRY_POOL && change->action == POOL_SERVER &&
            !attributes_any(&change->attributes));
}

static void keep(struct rewriting *rewriting, const struct core *core, const struct entry *entry,
                 bool applied)
{
    if (says_nothing(entry))
        return;
    if (applied)
        scenario_add(&rewriting->entries, entry);
    else if (rewriting->left_out++ == 0)
        script_write_entry(&rewriting->first_left_out, entry, core_settings(core));
}

static bool run_entry(const struct replay *replay, const struct entry *entry, bool essential,
                      struct simulation *simulation, struct error *error)
{
    const bool fits = !replay->rewriting || could_be_typed(simulation->core, entry);
    const bool applied = fits && simulation_run(simulation, entry, replay->progress, error);
    /* Half an entry can be neither kept nor left out. */
    if (fits && !applied &&
        (error->kind != ERROR_INPUT || essential || (replay->rewriting && error->midway)))
        return false;
    simulation->skipped_entries += !applied;
    if (replay->rewriting)
        keep(replay->rewriting, simulation->core, entry, applied);
    return true;
}

static bool run_entries(const struct replay *replay, struct variant_reader *reader,
                        struct simulation *simulation, struct error *error)
{
    uint64_t count = 0;
    uint64_t next_report = core_steps(simulation->core) + ENTRIES_PER_REPORT;
    for (struct entry *entry; (entry = variant_read(reader));) {
        if (core_steps(simulation->core) + ++count >= next_report) {
            const size_t read = reader->length - reader->source.bytes.length;
            next_report = core_steps(simulation->core) + count + ENTRIES_PER_REPORT;
            if (!progress_report(replay->progress, (double)read / (double)reader->length, error))
                return false;
        }
        simulation_hash_keys(simulation, entry);
        if (entry->origin.line == 0)
            entry->origin = replay->origin;
        core_set_origin(simulation->core, entry->origin);
        if (replay->visit)
            replay->visit(replay->sink, simulation, entry);
        if (!run_entry(replay, entry, reader->is_essential, simulation, error))
            return false;
    }
    if (replay->visit)
        replay->visit(replay->sink, simulation, NULL);
    return true;
}

static bool run_listening(const struct replay *replay, struct variant_reader *reader,
                          struct simulation *simulation, struct error *error)
{
    simulation->takes_waypoints = replay->takes_waypoints;
    core_listen(simulation->core, replay->sink);
    core_borrow_from(simulation->core, replay->live);
    const bool ran = run_entries(replay, reader, simulation, error);
    core_listen(simulation->core, NULL);
    core_borrow_from(simulation->core, NULL);
    if (!ran)
        simulation_free(simulation);
    return ran;
}

/* From the entry of the stream in which the waypoint is suspended. */
static struct text entries_after(struct text entries, const struct simulation *waypoint)
{
    struct entry_reader reader = {.bytes = entries};
    for (uint64_t streams = 0; streams <= waypoint->streams_run;) {
        entries = reader.bytes;
        streams += entry_is_stream(entry_read(&reader));
    }
    return entries;
}

bool replay_run(const struct replay *replay, struct simulation *simulation, struct error *error)
{
    if (replay->variant && replay->variant->failure) {
        error_set(error, ERROR_HALTED, NULL, "%s", replay->variant->failure);
        return false;
    }
    if (replay->waypoint) {
        struct variant_reader rest =
            variant_reader_of(NULL, entries_after(replay->entries, replay->waypoint));
        return simulation_copy(simulation, replay->waypoint, error) &&
               run_listening(replay, &rest, simulation, error);
    }
    struct variant_reader reader = variant_reader_of(replay->variant, replay->entries);
    const struct entry *first = variant_read(&reader);
    if (replay->rewriting)
        scenario_add(&replay->rewriting->entries, first);
    return simulation_start(simulation, first->start, replay->variant ? replay->variant->run : 0,
                            replay->hash_seed, error) &&
           run_listening(replay, &reader, simulation, error);
}

bool replay_continue(const struct replay *replay, struct simulation *simulation,
                     struct error *error)
{
    struct variant_reader reader = variant_reader_of(NULL, replay->entries);
    return run_listening(replay, &reader, simulation, error);
}

bool replay_rehearse(const struct replay *replay, struct simulation *simulation,
                     struct error *error)
{
    struct entry_reader reader = {.bytes = replay->entries};
    bool ran =
        simulation_start(simulation, entry_read(&reader)->start, 0, replay->hash_seed, error);
    for (const struct entry *entry; ran && (entry = entry_read(&reader));)
        ran = simulation_run(simulation, entry, replay->progress, error);
    error->at = NULL;
    error->midway = false;
    return ran;
}

bool replay_listen(const struct replay *replay, struct error *error)
{
    struct simulation simulation;
    if (!replay_run(replay, &simulation, error))
        return false;
    simulation_free(&simulation);
    return true;
}

struct setting_change replay_closing_settings(const struct replay *replay)
{
    struct entry_reader reader = {.bytes = replay->entries};
    struct setting_change closing = {0};
    struct settings settings = {0};
    for (const struct entry *entry; (entry = entry_read(&reader));
         script_follow(&settings, entry)) {
        if (entry_brings_requests(entry) && settings_any(closing.given))
            closing = (struct setting_change){0};
        if (!entry_acts_now(entry, ENTRY_SET))
            continue;
        const struct setting_change change = rules_resolve(entry->set, &settings);
        const uint32_t capacity = closing.values.capacity;
        settings_apply(&closing.values, &change);
        if (closing.resizes_pool && !change.resizes_pool)
            closing.values.capacity = capacity; /* RULES leaves a given capacity alone */
        closing.given = settings_either(closing.given, change.given);
        closing.picks_rules = closing.picks_rules || change.picks_rules;
        closing.resizes_pool = closing.resizes_pool || change.resizes_pool;
    }
    return closing;
}

/* Whether the mere passing of time may bring a request before the policy. */
static bool places_again(const struct settings *settings)
{
    return distribution_mean(&settings->max_age) > 0 || settings->queue > 0 ||
           settings->retries > 0 || settings->hedge > 0;
}

struct setting_change replay_unused_settings(const struct replay *replay)
{
    struct entry_reader reader = {.bytes = replay->entries};
    struct setting_change unused = {0};
    struct settings used = {0};
    bool has_requests = false;
    bool is_disturbed = false;
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        const enum entry_kind kind = entry->kind;
        script_follow(&unused.values, entry);
        has_requests = has_requests || entry_brings_requests(entry);
        is_disturbed = is_disturbed || (entry->is_scheduled && kind != ENTRY_SET) ||
                       kind == ENTRY_ROLLOUT || kind == ENTRY_AUTOSCALE ||
                       (kind == ENTRY_POOL && has_requests);
        if (!has_requests || entry_brings_requests(entry) || entry_acts_now(entry, ENTRY_POOL) ||
            kind == ENTRY_ROLLOUT ||
            (kind == ENTRY_WAIT && (is_disturbed || places_again(&unused.values))))
            used = unused.values;
    }
    used.dialect = unused.values.dialect;
    used.first_server = unused.values.first_server;
    unused.given = settings_differences(&used, &unused.values);
    return unused;
}

enum pool_future replay_pool_future(const struct replay *replay)
{
    const size_t after_opening = replay->entries.length - entries_opening(replay->entries);
    struct entry_reader reader = {.bytes = replay->entries};
    enum pool_future future = POOL_STAYS;
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        const bool changes = entry->kind == ENTRY_POOL &&
                             (entry->is_scheduled || reader.bytes.length < after_opening);
        if (changes && (entry->change.action == POOL_ADD || entry->change.action == POOL_SERVER))
            return POOL_IS_RESHAPED;
        if (changes || entry->kind == ENTRY_ROLLOUT || entry->kind == ENTRY_AUTOSCALE ||
            (entry->kind == ENTRY_SET && entry->is_scheduled))
            future = POOL_IS_DISTURBED;
    }
    return future;
}

bool replay_open(const struct replay *replay, struct simulation *simulation, struct error *error)
{
    const struct replay opening = {
        .entries = {replay->entries.bytes, entries_opening(replay->entries)},
        .variant = replay->variant,
        .progress = replay->progress,
        .hash_seed = replay->hash_seed};
    return replay_run(&opening, simulation, error);
}

/* NULL if they are alike. Here it does not matter whether a value is a server's own or SET's. */
static const char *difference_of(struct server_facts a, struct server_facts b)
{
    if (a.capacity != b.capacity)
        return "capacity";
    if (a.weight != b.weight)
        return "weight";
    if (a.speed != b.speed)
        return "speed";
    if (a.workers != b.workers)
        return "workers";
    return a.backup != b.backup ? "being backups" : NULL;
}

bool replay_find_like_servers(const struct replay *replay, struct like_servers *like,
                              struct error *error)
{
    struct simulation simulation;
    if (!replay_open(replay, &simulation, error))
        return false;
    const struct server_facts first = core_server(simulation.core, 0);
    const char *difference = NULL;
    for (server_id server = 1; server < core_servers(simulation.core) && !difference; server++)
        difference = difference_of(first, core_server(simulation.core, server));

    like->difference = difference;
    like->attributes = core_server_attributes(simulation.core, 0);
    like->attributes.name = TEXT("");
    simulation_free(&simulation);
    return true;
}

bool like_servers_check(const struct like_servers *like, struct error *error)
{
    return !like->difference ||
           FAIL(error,
                "changing the number of servers needs a pool of like servers, but "
                "these differ in %s; COMPARE's without= leaves some out",
                like->difference);
}

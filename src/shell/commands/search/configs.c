#include "shell/commands/search/configs.h"

#include "base/memory.h"
#include "base/name_set.h"
#include "import/config/succession.h"
#include "scenario/script.h"
#include "scenario/transplant.h"
#include "shell/commands/search/rekeying.h"

#include <inttypes.h>
#include <stdlib.h>

/* Those that a configuration decides, also by saying nothing. */
static const enum setting_id balancer_settings[] = {
    SETTING_PROXY,          SETTING_POLICY,      SETTING_STICKY,         SETTING_CAPACITY,
    SETTING_CHOICES,        SETTING_BOUND,       SETTING_QUEUE,          SETTING_QUEUE_TIMEOUT,
    SETTING_FRONT_MAXCONN,  SETTING_ALL_BACKUPS, SETTING_SLOW_START,     SETTING_HEALTH,
    SETTING_HEALTH_FALL,    SETTING_HEALTH_RISE, SETTING_HEALTH_TIMEOUT, SETTING_HEALTH_KIND,
    SETTING_HEALTH_FAST,    SETTING_HEALTH_DOWN, SETTING_ON_ERROR,       SETTING_EJECT,
    SETTING_EJECT_TIME,     SETTING_EJECT_ON,    SETTING_TIMEOUT,        SETTING_CONNECT_TIMEOUT,
    SETTING_STREAM_TIMEOUT, SETTING_RETRIES,     SETTING_RETRY_ON,       SETTING_RETRY_POSTS,
    SETTING_REDISPATCH,     SETTING_RATE_LIMIT,  SETTING_RATE_BURST,     SETTING_RATE_BY};

/* One scenario, on its way behind each configuration in turn. */
struct donor {
    struct shell *shell;
    const struct sweep *sweep;
    struct name_set *told; /* so that nothing is said twice */
    struct text entries;
    const struct imported *old; /* or NULL */
    struct simulation opened;
    uint32_t founders;
    struct seeker *seekers; /* these three by founder */
    struct move *moves;
    struct default_name *spares;
    bool is_imported;     /* it has servers of `old` */
    bool has_own_servers; /* a command has changed what that says of one */
};

/* Says the line in `words`, unless that has been said, and frees it. */
static bool say_once(struct donor *donor, enum message_level level, struct buffer *words,
                     struct error *error)
{
    const uint32_t known = donor->told->count;
    uint32_t number = 0;
    const bool noted = !words->failed && (words->length == 0 ||
                                          name_set_add(donor->told, buffer_text(words), &number));
    if (donor->told->count > known && level == LEVEL_WARNING)
        shell_warn(donor->shell, NULL, "%s", buffer_string(words));
    else if (donor->told->count > known)
        shell_note(donor->shell, "%s", buffer_string(words));
    buffer_free(words);
    return noted || FAIL_MEMORY(error);
}

/* Tells the configuration's remarks that are new. With `is_told`, IMPORT has told them, and they
 * are only remembered. */
static bool tell_remarks(struct donor *donor, const struct imported *imported, bool is_told,
                         struct error *error)
{
    const struct config *config = &imported->config;
    struct buffer words = {0};
    for (size_t i = 0; i < config->remark_count && !words.failed; i++) {
        const uint32_t known = donor->told->count;
        uint32_t number = 0;
        words.length = 0;
        buffer_format(&words, "%s%s", config->remarks[i].place, config->remarks[i].text);
        words.failed = words.failed || !name_set_add(donor->told, buffer_text(&words), &number);
        if (donor->told->count > known && !is_told)
            imported_tell_remark(donor->shell, &config->remarks[i]);
    }
    words.length = 0;
    if (config->remarks_dropped > 0 && !is_told)
        buffer_format(&words, "there is more to warn of in %s than these %d",
                      show(text_of(imported->path)).text, CONFIG_MAX_REMARKS);
    return say_once(donor, LEVEL_WARNING, &words, error);
}

static bool is_as_configured(struct server_facts facts, const struct config_server *server)
{
    return facts.weight == GREATER(server->weight, 1) && facts.backup == server->backup &&
           facts.unchecked == server->unchecked &&
           (!facts.own_capacity ||
            facts.capacity == (server->capacity > 0 ? server->capacity : UNLIMITED));
}

/* Gives the founders the addresses that the old configuration has for them. */
static bool recall_servers(struct donor *donor)
{
    static const enum server_state states[] = {
        [CONFIG_UP] = SERVER_UP, [CONFIG_DRAINED] = SERVER_DRAINING, [CONFIG_DOWN] = SERVER_DOWN};
    const struct core *core = donor->opened.core;
    for (server_id id = 0; id < donor->founders; id++) {
        const struct text name = core_server_name(core, id, &donor->spares[id]);
        donor->seekers[id] = (struct seeker){name, name, SIZE_MAX};
    }
    if (donor->old && !succession_match(&donor->old->config, donor->seekers, donor->founders))
        return false;
    for (server_id id = 0; donor->old && id < donor->founders; id++) {
        if (donor->seekers[id].found == SIZE_MAX)
            continue;
        const struct config_server *server = &donor->old->config.servers[donor->seekers[id].found];
        const struct server_facts facts = core_server(core, id);
        donor->seekers[id].address = text_of(server->address);
        donor->moves[id].keeps_state = facts.state != states[server->state];
        donor->is_imported = true;
        donor->has_own_servers = donor->has_own_servers || !is_as_configured(facts, server);
    }
    return true;
}

static bool donor_open(struct donor *donor, const struct replay *scenario, struct error *error)
{
    const struct replay replay = {.entries = donor->entries,
                                  .progress = scenario->progress,
                                  .hash_seed = scenario->hash_seed};
    if (!replay_open(&replay, &donor->opened, error))
        return false;
    donor->old = imported_find(donor->shell, donor->opened.own.import);
    donor->founders = LESSER(lineup_of(donor->entries).founders, core_servers(donor->opened.core));
    donor->seekers = memory_new(donor->founders, sizeof *donor->seekers);
    donor->moves = memory_new(donor->founders, sizeof *donor->moves);
    donor->spares = memory_new(donor->founders, sizeof *donor->spares);
    return ((donor->seekers && donor->moves && donor->spares && recall_servers(donor)) ||
            FAIL_MEMORY(error)) &&
           (!donor->old || tell_remarks(donor, donor->old, true, error));
}

static void donor_close(struct donor *donor)
{
    simulation_free(&donor->opened);
    free(donor->seekers);
    free(donor->moves);
    free(donor->spares);
}

/* The settings that the new configuration replaces. balancers= and streams= may describe the site
 * and not the configuration, so after an IMPORT they stay unless one of the two files sets them. */
static struct setting_set settings_of_balancer(const struct donor *donor,
                                               const struct imported *imported)
{
    struct setting_set set = {{[SETTING_BALANCERS] = true, [SETTING_STREAMS] = true}};
    if (donor->old)
        set = donor->old->settings.given;
    for (size_t i = 0; i < COUNT_OF(balancer_settings); i++)
        set.has[balancer_settings[i]] = true;
    return settings_either(set, imported->settings.given);
}

static bool tell_of_overridden(struct donor *donor, struct setting_set replaced,
                               struct error *error)
{
    struct entry_reader reader = {.bytes = donor->entries};
    struct settings settings = {0};
    struct buffer words = {0};
    if (!donor->is_imported) {
        buffer_format(&words,
                      "the pool comes of no IMPORT, so config= matches its servers %s, and "
                      "replaces all that it says of the balancer",
                      core_census(donor->opened.core).named > 0 ? "by name" : "in order");
        return say_once(donor, LEVEL_NOTE, &words, error);
    }
    for (const struct entry *entry; (entry = entry_read(&reader));)
        script_follow(&settings, entry);
    replaced =
        settings_both(replaced, settings_differences(&settings, &donor->old->settings.values));
    replaced = settings_without(replaced, sweep_variant(donor->sweep, 0).held.given);
    if (settings_any(replaced)) {
        buffer_add_string(
            &words, "config= replaces what was SET after IMPORT; to keep it, add it as a key:");
        settings_write(&words, replaced, &settings);
    }
    if (!say_once(donor, LEVEL_WARNING, &words, error))
        return false;
    if (donor->has_own_servers)
        buffer_add_string(&words,
                          "config= replaces the weights, capacities, backups and checks that were "
                          "given to servers after IMPORT; to keep them, write them in the file");
    return say_once(donor, LEVEL_WARNING, &words, error);
}

/* `count` is how many came before. */
static void list_name(struct buffer *words, struct text name, size_t count)
{
    enum { MOST_NAMED = 4 };
    if (count < MOST_NAMED)
        buffer_format(words, "%s%s", count > 0 ? ", " : "", show(name).text);
    else if (count == MOST_NAMED)
        buffer_add_string(words, " and others");
}

static bool tell_of_servers(struct donor *donor, const struct config *config, const char *label,
                            struct error *error)
{
    struct buffer words = {0};
    size_t gone = 0;
    size_t fresh = 0;
    bool *is_taken = memory_new(config->server_count, sizeof *is_taken);
    if (!is_taken)
        return FAIL_MEMORY(error);
    for (server_id id = 0; id < donor->founders; id++) {
        if (donor->moves[id].place != NO_SERVER) {
            is_taken[donor->moves[id].place] = true;
            continue;
        }
        if (gone == 0)
            buffer_format(&words, "%s leaves out ", label);
        list_name(&words, donor->seekers[id].name, gone++);
    }
    if (gone > 0)
        buffer_format(&words, ", and what befalls %s", gone > 1 ? "them" : "it");
    for (size_t i = 0; i < config->server_count; i++) {
        if (is_taken[i])
            continue;
        if (fresh == 0)
            buffer_format(&words, "%s adds ", gone > 0 ? "; it" : label);
        list_name(&words, text_of(config->servers[i].name), fresh++);
    }
    if (fresh > 0)
        buffer_add_string(&words, ", with the typical server's speed and workers");
    if (gone == donor->founders)
        buffer_add_string(&words,
                          ". No server is the same; to be so, it needs its old address or name");
    free(is_taken);
    return say_once(donor, gone == donor->founders ? LEVEL_WARNING : LEVEL_NOTE, &words, error);
}

static bool tell_of_backend(struct donor *donor, const struct config *config, const char *label,
                            struct error *error)
{
    struct buffer words = {0};
    if (donor->old && strcmp(donor->old->config.backend, config->backend) != 0)
        buffer_format(&words, "%s has no %s %s, so its only one is taken, %s", label,
                      config->importer->pool_word, show(text_of(donor->old->config.backend)).text,
                      show(text_of(config->backend)).text);
    return say_once(donor, LEVEL_NOTE, &words, error);
}

static bool find_moves(struct donor *donor, const struct config *config, struct error *error)
{
    const bool in_order = core_census(donor->opened.core).named == 0;
    if (!succession_match(config, donor->seekers, donor->founders))
        return FAIL_MEMORY(error);
    for (server_id id = 0; id < donor->founders; id++) {
        const size_t place = in_order ? id : donor->seekers[id].found;
        donor->moves[id].place = place < config->server_count ? (server_id)place : NO_SERVER;
    }
    return true;
}

static struct imported *read_successor(const struct donor *donor, const char *path,
                                       struct error *error)
{
    const struct imported *old = donor->old;
    struct config_request request = {
        .path = path, .backend = TEXT(""), .version = TEXT(""), .is_successor = true};
    if (old) {
        request.backend = text_of(old->backend[0] ? old->backend : old->config.backend);
        request.version = text_of(old->version);
        request.cores = old->cores;
        request.predecessor = old->config.importer;
    }
    return imported_read(donor->shell, request, error);
}

static bool move_behind(struct donor *donor, const struct imported *imported,
                        struct sweep_value *value, struct buffer *entries, struct error *error)
{
    const struct config *config = &imported->config;
    const struct transplant transplant = {
        .setup = buffer_text(&imported->entries),
        .settings = {.given = settings_of_balancer(donor, imported),
                     .values = imported->settings.values},
        .opened = donor->opened.core,
        .moves = donor->moves,
        .founders = donor->founders};
    if (!find_moves(donor, config, error))
        return false;
    transplant_write(&transplant, donor->entries, entries);
    return (!entries->failed || FAIL_MEMORY(error)) &&
           tell_of_overridden(donor, transplant.settings.given, error) &&
           tell_of_backend(donor, config, value->text.text, error) &&
           tell_remarks(donor, imported, false, error) &&
           tell_of_servers(donor, config, value->text.text, error) &&
           rekey_logs(donor->shell, donor->old, imported, entries, &value->traces, error);
}

static bool write_differences(const struct imported *from, const char *from_label,
                              const struct imported *to, struct sweep_value *value,
                              struct error *error)
{
    buffer_format(&value->differences, "From %s to %s:\n", from_label, value->text.text);
    succession_write_differences(&from->config, &to->config, &value->differences);
    return !value->differences.failed || FAIL_MEMORY(error);
}

/* Each file is held against the first, or if it is alone against the imported one. */
static bool load_for(struct donor *donor, struct sweep_key *key, size_t scenario,
                     struct imported **first, struct error *error)
{
    for (size_t i = 0; i < key->count; i++) {
        struct sweep_value *value = &key->values[i];
        struct imported *imported = read_successor(donor, value->names, error);
        bool loaded =
            imported && move_behind(donor, imported, value, &value->behind[scenario], error);
        if (loaded && scenario == 0 && i > 0)
            loaded = write_differences(*first, key->values[0].text.text, imported, value, error);
        else if (loaded && scenario == 0 && key->count == 1 && donor->is_imported)
            loaded = write_differences(donor->old, show(text_of(donor->old->path)).text, imported,
                                       value, error);
        if (*first)
            imported_free(imported);
        else
            *first = imported;
        if (!loaded)
            return false;
    }
    return true;
}

/* The key's number; or key_count, if there is none of that kind. */
static size_t find_key(const struct sweep *sweep, enum sweep_kind kind)
{
    size_t key = 0;
    while (key < sweep->key_count && sweep->keys[key].kind != kind)
        key++;
    return key;
}

bool configs_load(struct shell *shell, struct sweep *sweep, const struct replay *scenario,
                  struct imported **kept, struct error *error)
{
    if (!sweep_has(sweep, SWEEP_CONFIG))
        return true;
    struct sweep_key *key = &sweep->keys[find_key(sweep, SWEEP_CONFIG)];
    const size_t files = find_key(sweep, SWEEP_SCENARIO);
    const bool has_files = files < sweep->key_count;
    const size_t scenarios = has_files ? sweep->keys[files].count : 1;
    for (struct sweep_value *value = key->values; value < key->values + key->count; value++) {
        value->behind = memory_new(scenarios, sizeof *value->behind);
        if (!value->behind)
            return FAIL_MEMORY(error);
        value->behind_count = scenarios;
    }
    struct name_set told = {0};
    struct imported *first = NULL;
    bool loaded = true;
    for (size_t i = 0; loaded && i < scenarios; i++) {
        struct donor donor = {.shell = shell,
                              .sweep = sweep,
                              .told = &told,
                              .entries = has_files
                                             ? buffer_text(&sweep->keys[files].values[i].entries)
                                             : scenario->entries};
        loaded = donor_open(&donor, scenario, error) && load_for(&donor, key, i, &first, error);
        donor_close(&donor);
    }
    name_set_free(&told);
    if (kept)
        *kept = first;
    else
        imported_free(first);
    return loaded;
}

bool configs_show(struct shell *shell, const struct sweep *sweep, struct error *error)
{
    if (!sweep_has(sweep, SWEEP_CONFIG) || !shell_shows_text(shell) || shell_writes_bare(shell))
        return true;
    const struct sweep_key *key = &sweep->keys[find_key(sweep, SWEEP_CONFIG)];
    struct buffer text = {0};
    for (size_t i = 0; i < key->count; i++) {
        buffer_add_string(&text,
                          key->values[i].differences.length > 0 && text.length == 0 ? "\n" : "");
        buffer_add(&text, buffer_text(&key->values[i].differences));
    }
    return shell_add_print(shell, &text, error);
}

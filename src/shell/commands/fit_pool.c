#include "shell/commands/fit_pool.h"

#include "base/memory.h"
#include "study/scenario.h"

/* web2 comes before web10. */
static int compare_names(const void *left, const void *right)
{
    const char *a = (*(struct server_fit *const *)left)->name;
    const char *b = (*(struct server_fit *const *)right)->name;
    for (; *a && *b; a++, b++) {
        const size_t a_digits = strspn(a, "0123456789");
        const size_t b_digits = strspn(b, "0123456789");
        if (a_digits > 0 && b_digits > 0 && a_digits != b_digits)
            return a_digits < b_digits ? -1 : 1;
        if (*a != *b)
            break;
    }
    return (*a > *b) - (*a < *b);
}

/* Numbers the log's names as the trace does, and so finds those that the configuration has. */
static bool match_addresses(const struct shell *shell, struct held_trace *held,
                            struct fitted_pool *pool, bool *matched)
{
    const struct config *config = imported_config(shell);
    for (size_t index = 0; config && index < config->server_count; index++) {
        const struct config_server *server = &config->servers[index];
        const server_id id = core_server_named(shell_core(shell), text_of(server->name));
        const char *const spellings[] = {server->written, server->address};
        for (size_t i = 0; i < COUNT_OF(spellings) && id != NO_SERVER && !pool->servers[id]; i++) {
            uint32_t number = 0;
            if (!name_set_add(&held->trace.servers, text_of(spellings[i]), &number))
                return false;
            if (number >= held->fit->count || matched[number] ||
                held->fit->servers[number].requests == 0)
                continue;
            struct server_fit *logged = pool->servers[id] = &held->fit->servers[number];
            char *name = memory_string(text_of(server->name));
            if (!name)
                return false;
            free(logged->name);
            logged->name = name;
            matched[number] = true;
        }
    }
    return true;
}

bool fitted_pool_match(const struct shell *shell, struct held_trace *held, struct fitted_pool *pool,
                       struct error *error)
{
    const struct core *core = shell_core(shell);
    const struct fit *fit = held->fit;
    const uint32_t present = core_servers(core);
    uint32_t logged = 0;
    bool *matched = memory_new(fit->count, sizeof *matched);
    *pool = (struct fitted_pool){
        .servers = memory_new((size_t)present + fit->count, sizeof(struct server_fit *))};
    for (uint32_t i = 0; matched && pool->servers && i < fit->count; i++) {
        const server_id id = core_server_named(core, text_of(fit->servers[i].name));
        logged += fit->servers[i].requests > 0;
        matched[i] = id != NO_SERVER && !pool->servers[id] && fit->servers[i].requests > 0;
        if (matched[i])
            pool->servers[id] = &fit->servers[i];
    }
    if (!matched || !pool->servers || !match_addresses(shell, held, pool, matched)) {
        free(matched);
        return FAIL_MEMORY(error);
    }
    for (uint32_t i = 0; i < fit->count; i++)
        pool->added += !matched[i] && fit->servers[i].requests > 0;
    pool->source = pool->added < logged                                ? POOL_MATCHED
                   : logged == present && core_census(core).named == 0 ? POOL_ADOPTED
                                                                       : POOL_MADE;
    pool->count = pool->source == POOL_MATCHED ? present : 0;
    for (uint32_t i = 0; i < fit->count; i++)
        if (!matched[i] && fit->servers[i].requests > 0)
            pool->servers[pool->count++] = &fit->servers[i];
    qsort(pool->servers + pool->count - pool->added, pool->added, sizeof(struct server_fit *),
          compare_names);
    free(matched);
    return pool->count <= MAX_SERVERS ||
           FAIL(error, "the log has more than %d servers; server= names the right column",
                MAX_SERVERS);
}

static void write_opening(struct shell *shell, const struct fitted_pool *pool,
                          struct buffer *entries)
{
    const struct simulation *live = &shell->simulation;
    struct replay scenario;
    struct error unrecorded;
    if (pool->source == POOL_MADE) {
        scenario_add_start(entries, &live->own.settings, &live->own,
                           (struct pool_plan){.count = pool->count});
    } else if (core_census(live->core).requests > 0 ||
               !shell_scenario(shell, &scenario, &unrecorded)) {
        scenario_add_reset(entries, live);
    } else {
        struct entry_reader reader = {.bytes = scenario.entries};
        for (const struct entry *entry; (entry = entry_read(&reader));)
            if (entry->kind != ENTRY_MARK)
                scenario_add(entries, entry);
    }
}

void fitted_pool_write(struct shell *shell, const struct fit *fit, const struct fitted_pool *pool,
                       struct buffer *entries)
{
    write_opening(shell, pool, entries);
    for (server_id id = 0; id < pool->count; id++) {
        const struct server_fit *logged = pool->servers[id];
        const bool is_new = id >= pool->count - pool->added;
        struct entry entry = {.kind = ENTRY_POOL,
                              .pool.change = {.action = POOL_SERVER, .first = id, .count = 1}};
        struct pool_change *change = &entry.pool.change;
        if (logged) {
            change->action = is_new && pool->source == POOL_MATCHED ? POOL_ADD : POOL_SERVER;
            change->name = is_new ? text_of(logged->name) : TEXT("");
            change->speed = logged->speed;
            change->workers = logged->workers.count;
        } else if (core_server(shell_core(shell), id).workers == UNLIMITED) {
            change->workers = fit->usual_workers;
        } else {
            continue;
        }
        scenario_add(entries, &entry);
    }
}

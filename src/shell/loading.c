#include "shell/loading.h"

#include "base/memory.h"
#include "shell/files.h"
#include "shell/guest.h"
#include "shell/loop.h"

#include <glob.h>

/* The front end of a shell in which a file runs. It shows nothing but warnings. */
struct relay {
    struct guest guest;
    struct error failure; /* with its place */
};

static bool relay_item(struct host *host, const struct item *item, enum format format,
                       struct error *error)
{
    (void)format;
    (void)error;
    struct relay *relay = CONTAINER_OF(host, struct relay, guest.host);
    const struct message *message = &item->message;
    if (message->level == LEVEL_WARNING)
        shell_say(relay->guest.asker, message);
    else if (message->level == LEVEL_ERROR)
        error_set(&relay->failure, ERROR_INPUT, NULL, "%s%s", message->place, message->text);
    return true;
}

static bool run_file(struct loading *loading, struct relay *relay, const char *path,
                     struct error *error)
{
    struct shell *own = relay->guest.shell;
    own->loading = loading;
    own->log.quiet = true;
    guest_swap_belongings(&relay->guest);
    const bool opened = source_push_file(own, SOURCE_SCRIPT, path, text_of(path), error) != NULL;
    if (opened)
        loop_run(own);
    guest_swap_belongings(&relay->guest);
    if (own->status == EXIT_INTERRUPTED)
        return FAIL_INTERRUPTED(error);
    if (own->stopped)
        *error = relay->failure;
    return opened && !own->stopped;
}

static bool take_scenario(struct shell *own, struct sweep_value *value, struct error *error)
{
    struct text entries;
    if (!journal_scenario(&own->journal, &entries, error))
        return FAIL(error, "the scenario of %s is too large to be replayed", value->text.text);
    if (!entries_bring_requests(entries))
        return FAIL(
            error,
            "%s leaves no requests to run; a scenario is what follows its last SERVERS or RESET",
            value->text.text);
    buffer_add(&value->entries, entries);
    value->traces = own->traces;
    own->traces = NULL;
    return !value->entries.failed || FAIL_MEMORY(error);
}

static bool load_scenario(struct loading *loading, const char *path, struct sweep_value *value,
                          struct error *error)
{

    if (loading->shell->loading)
        return FAIL(error, "a file that runs as a scenario cannot ask for another; use SOURCE");
    struct relay relay = {.guest.host.show = relay_item};
    const bool loaded = guest_open(&relay.guest, loading->shell, error) &&
                        run_file(loading, &relay, path, error) &&
                        take_scenario(relay.guest.shell, value, error);
    guest_close(&relay.guest);
    return loaded;
}

/* A policy that does not load costs only its own rows: the race goes on without it. */
static bool add_file(struct loading *loading, struct sweep_key *key, struct text name,
                     struct error *error)
{
    struct path path;
    const bool is_given = key->kind == SWEEP_SETTING && lua_files_stand_for(loading->shell, name);
    struct sweep_value *value = is_given || files_find(loading->shell, name, &path, error)
                                    ? sweep_extend(key, name, error)
                                    : NULL;
    if (!value)
        return false;
    if (key->kind == SWEEP_SCENARIO)
        return load_scenario(loading, path.text, value, error);
    if (key->kind == SWEEP_CONFIG) { /* how it is read depends on the scenario */
        value->names = memory_string(text_of(path.text));
        return value->names || FAIL_MEMORY(error);
    }
    if (setting_parse_or_load(SETTING_POLICY, name, &loading->shell->lua_files.loader,
                              &value->change, error))
        return true;
    if (error->kind == ERROR_MEMORY || error->kind == ERROR_INTERRUPTED)
        return false;
    value->failure = memory_string(text_of(error->message));
    return value->failure || FAIL_MEMORY(error);
}

/* Finds no matches without failing. */
static bool find_matches(struct text folder, struct text pattern, glob_t *matches,
                         struct error *error)
{
    struct buffer whole = {0};
    for (size_t i = 0; i < folder.length; i++)
        buffer_format(&whole, "%s%c", strchr("*?[\\", folder.bytes[i]) ? "\\" : "",
                      folder.bytes[i]);
    buffer_add(&whole, pattern);
    const bool searched =
        !whole.failed && glob(buffer_string(&whole), GLOB_TILDE, NULL, matches) != GLOB_NOSPACE;
    buffer_free(&whole);
    return searched || FAIL_MEMORY(error);
}

/* Under --safe, a pattern tells nothing of the files that the command line does not name. */
static bool check_matches(struct shell *shell, struct text pattern, const glob_t *matches,
                          size_t folder, struct error *error)
{
    struct path path;
    bool allowed = matches->gl_pathc > 0;
    for (size_t i = 0; shell->safe && allowed && i < matches->gl_pathc; i++)
        allowed = files_find(shell, text_of(matches->gl_pathv[i] + folder), &path, error);
    return allowed ||
           FAIL(error,
                shell->safe ? "--safe refuses %s, unless the command line names all that it matches"
                            : "no file matches %s",
                show(pattern).text);
}

/* As for any file, the running script's folder comes first. */
static bool add_matches(struct loading *loading, struct sweep_key *key, struct text pattern,
                        struct error *error)
{
    const bool is_absolute = text_starts_with(pattern, "/") || text_starts_with(pattern, "~");
    struct text folder = is_absolute ? TEXT("") : files_script_folder(loading->shell);
    glob_t matches = {0};
    bool added = find_matches(folder, pattern, &matches, error);
    if (added && matches.gl_pathc == 0 && folder.length > 0) {
        globfree(&matches);
        folder = TEXT("");
        added = find_matches(folder, pattern, &matches, error);
    }
    added = added && check_matches(loading->shell, pattern, &matches, folder.length, error);
    for (size_t i = 0; added && i < matches.gl_pathc; i++)
        added = add_file(loading, key, text_of(matches.gl_pathv[i] + folder.length), error);
    globfree(&matches);
    return added;
}

static bool add_files(struct sweep_files *files, struct sweep_key *key, struct text word,
                      struct error *error)
{
    struct loading *loading = CONTAINER_OF(files, struct loading, files);
    const bool is_pattern = text_contains(word, '*') || text_contains(word, '?');
    const bool added =
        is_pattern ? add_matches(loading, key, word, error) : add_file(loading, key, word, error);
    error->at = word.bytes;
    return added;
}

struct loading loading_for(struct shell *shell)
{
    return (struct loading){.files = {add_files}, .shell = shell};
}

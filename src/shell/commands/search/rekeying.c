#include "shell/commands/search/rekeying.h"

#include "base/memory.h"
#include "core/policy/policy.h"
#include "import/fit/fit.h"
#include "import/log/objects.h"
#include "scenario/scenario.h"
#include "scenario/script.h"
#include "shell/guest.h"
#include "shell/loop.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A shell that reads a log, and shows nothing. */
struct reader {
    struct guest guest;
    struct error failure;
};

struct rekeying {
    struct shell *shell;
    const struct imported *imported;
    const char *key;     /* that it needs, as hashed= names it; "" for one that no log has */
    const char *old_key; /* likewise; "" also where nothing was hashed */
    struct held_trace **traces;
};

static bool keep_failure(struct host *host, const struct item *item, enum format format,
                         struct error *error)
{
    (void)format;
    (void)error;
    if (item->message.level == LEVEL_ERROR)
        error_set(&CONTAINER_OF(host, struct reader, guest.host)->failure, ERROR_INPUT, NULL, "%s",
                  item->message.text);
    return true;
}

/* The value that the log was read with; empty for none. */
static struct text option_of(const struct held_trace *held, const char *wanted)
{
    struct text rest = text_of(held->options);
    for (struct text word, name, value; word_take_argument(&rest, &word);)
        if (text_cut(word, '=', &name, &value) && text_is(name, wanted))
            return value;
    return TEXT("");
}

/* The line that SAVE would write, with another key. */
static void write_command(struct buffer *line, const struct held_trace *held, const char *key)
{
    struct text rest = text_of(held->options);
    buffer_add_string(line, "REPLAY ");
    script_write_quoted(line, text_of(held->path));
    for (struct text word; word_take_argument(&rest, &word);)
        if (!text_starts_with(word, "hashed=") && !text_starts_with(word, "object="))
            buffer_format(line, " %.*s", TEXT_ARGS(word));
    buffer_format(line, "%s%s checksum=%08" PRIx32 "\n", *key ? " hashed=" : "", key,
                  held->trace.checksum);
}

/* Takes the log out of the reader's shell. */
static struct held_trace *run_reader(struct reader *reader, struct buffer *line,
                                     struct error *error)
{
    struct shell *own = reader->guest.shell;
    own->log.quiet = true;
    if (!source_push_text(own, SOURCE_SCRIPT, "config=", line, TEXT(""), error))
        return NULL;
    loop_run(own);
    struct held_trace *held = own->stopped ? NULL : own->traces;
    if (own->status == EXIT_INTERRUPTED)
        (void)FAIL_INTERRUPTED(error);
    else if (!held)
        *error = reader->failure;
    else
        own->traces = held->next;
    return own->status == EXIT_INTERRUPTED ? NULL : held;
}

/* What FIT has added since it read the log. */
static bool inherit(struct held_trace *fresh, const struct held_trace *held)
{
    fresh->fit_error = held->fit_error;
    for (uint32_t i = 0; held->fit && i < LESSER(held->fit->count, fresh->fit->count); i++) {
        free(fresh->fit->servers[i].name);
        fresh->fit->servers[i].name = memory_string(held_server_name(held, i));
        if (!fresh->fit->servers[i].name)
            return false;
    }
    return true;
}

static bool read_again(const struct rekeying *rekeying, const struct held_trace *held,
                       struct held_trace **fresh, struct error *error)
{
    struct stat file;
    struct reader reader = {.guest.host.show = keep_failure};
    struct buffer line = {0};
    if (stat(held->path, &file) != 0 || !S_ISREG(file.st_mode))
        return FAIL(error, "it is gone, or is no plain file");
    write_command(&line, held, rekeying->key);
    (void)FAIL_MEMORY(&reader.failure); /* if even the message is lost */
    *fresh =
        (!line.failed || FAIL_MEMORY(error)) && guest_open(&reader.guest, rekeying->shell, error)
            ? run_reader(&reader, &line, error)
            : NULL;
    guest_close(&reader.guest);
    buffer_free(&line);
    if (!*fresh)
        return false;
    (*fresh)->next = *rekeying->traces;
    *rekeying->traces = *fresh;
    if ((*fresh)->trace.checksum != held->trace.checksum ||
        (*fresh)->trace.count != held->trace.count)
        return FAIL(error, "it has changed");
    return inherit(*fresh, held) || FAIL_MEMORY(error);
}

/* object= goes before the configuration's key, unless it was given for another. */
static bool has_key(const struct rekeying *rekeying, const struct held_trace *held)
{
    const struct text object = option_of(held, "object");
    const char *key = rekeying->key;
    if (object.length == 0)
        return text_equal(option_of(held, "hashed"), text_of(key));
    return *key ? strcmp(key, rekeying->old_key) == 0 || text_is(object, key)
                : part_named(object) == PART_WHOLE;
}

static bool rekey(const struct rekeying *rekeying, struct held_trace **held, struct error *error)
{
    const struct hashed_key key = hashed_key_named(text_of(rekeying->key));
    const struct shown config = show(text_of(rekeying->imported->path));
    const struct shown log = show(text_of((*held)->path));
    const char *what = key.name ? key.description : "another key";
    struct held_trace *fresh = NULL;
    if (has_key(rekeying, *held))
        return true;
    if (!read_again(rekeying, *held, &fresh, error)) {
        const struct error cause = *error;
        return cause.kind == ERROR_INPUT &&
               FAIL(error,
                    "%s goes by %s, for which %s must be read again, but that fails: %s. Put the "
                    "log in a file, and %s that",
                    config.text, what, log.text, cause.message, (*held)->fit ? "FIT" : "REPLAY");
    }
    const struct text object = option_of(*held, "object");
    const bool is_lacking = key.name && !fresh->trace.has_hashed_key;
    if (is_lacking && object.length > 0) {
        shell_note(rekeying->shell, "%s goes by %s, for which object=%s is taken to stand",
                   config.text, what, show(object).text);
        return true;
    }
    if (is_lacking)
        shell_warn(rekeying->shell, NULL,
                   "the log does not have %s, which %s goes by, so %s; object= of %s names the "
                   "column that has it",
                   what, config.text,
                   fresh->trace.objects.count > 0 ? "its objects stand in for that"
                                                  : "each request counts as a key of its own",
                   fresh->fit ? "FIT" : "REPLAY");
    *held = fresh;
    return true;
}

bool rekey_logs(struct shell *shell, const struct imported *old, const struct imported *imported,
                struct buffer *entries, struct held_trace **traces, struct error *error)
{
    const char *key = imported->config.key;
    const struct rekeying rekeying = {shell, imported, key, old ? old->config.key : "", traces};
    struct entry_reader reader = {.bytes = buffer_text(entries)};
    struct buffer rekeyed = {0};
    bool done = true;
    if (!*key && imported->settings.values.policy->spread != SPREAD_BY_KEY)
        return true;
    for (struct entry *entry; done && (entry = entry_read(&reader));) {
        done = entry->kind != ENTRY_TRACE || rekey(&rekeying, &entry->trace.held, error);
        scenario_add(&rekeyed, entry);
    }
    buffer_free(entries);
    *entries = rekeyed;
    return done && (!rekeyed.failed || FAIL_MEMORY(error));
}

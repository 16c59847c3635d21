#include "shell/commands/import/log_intake.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "import/config/log_format.h"
#include "import/fit/fit.h"
#include "import/fit/learnt.h"
#include "import/fit/unlike_servers.h"
#include "import/log/labels.h"
#include "shell/commands/drive/orders.h"
#include "shell/commands/import/held_file.h"
#include "shell/commands/import/log_kinds.h"
#include "shell/commands/import/log_skips.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

/* A log on its way in. Its options are the call's, and what the imported configuration adds. */
struct intake {
    struct shell *shell;
    const struct config *config; /* NULL if there is none to go by */
    struct held_file file;
    struct trace_options options;
    struct buffer pattern;
    struct buffer skips;
    struct buffer shared;
    struct trace_account account;
};

static struct trace_options trace_options_of(const struct call *call)
{
    struct trace_options options = {0};
    call_option(call, "as", &options.as);
    call_option(call, "pattern", &options.pattern);
    call_option(call, "server", &options.server);
    call_option(call, "where", &options.where);
    call_option(call, "since", &options.since);
    call_option(call, "until", &options.until);
    call_option(call, "start", &options.start);
    call_option(call, "end", &options.end);
    call_option(call, "duration", &options.duration);
    call_option(call, "object", &options.object);
    call_option(call, "hashed", &options.hashed);
    call_option(call, "class", &options.class);
    call_option(call, "priority", &options.priority);
    call_option(call, "unit", &options.unit);
    call_option(call, "time-format", &options.time_format);
    call_option(call, "backend", &options.backend);
    call_option(call, "status", &options.status);
    call_option(call, "assume", &options.assume);
    call_option(call, "shared", &options.shared);
    return options;
}

static void keep_learnt(struct held_file *file)
{
    struct buffer value = {0};
    learnt_write_work(file->held->fit, &value);
    held_file_add_option(file, "work", buffer_text(&value));
    value.length = 0;
    learnt_write_spells(file->held->fit, &value);
    if (value.length > 0)
        held_file_add_option(file, "spells", buffer_text(&value));
    if (file->held->fit->cut_off > 0)
        held_file_add_option(file, "cut-at", text_of(micros_text(file->held->fit->timeout).text));
    file->options.failed |= value.failed;
    buffer_free(&value);
}

/* So that a saved script finds the file, and reads it alike without an IMPORT. */
static bool keep_arguments(struct intake *intake, const struct call *call, struct log_use use,
                           struct error *error)
{
    struct held_file *file = &intake->file;

    for (uint32_t i = 0; i < call->option_count; i++)
        if (!text_among(text_of(call->options[i].name),
                        "checksum faster faults fit-error shared skip stream workers"))
            held_file_add_option(file, call->options[i].name, call->options[i].value);
    if (intake->options.pattern.length > 0 && !call_has_option(call, "pattern"))
        held_file_add_option(file, "pattern", intake->options.pattern);
    if (intake->options.backend.length > 0 && !call_has_option(call, "backend"))
        held_file_add_option(file, "backend", intake->options.backend);
    if (intake->file.held->trace.has_hashed_key && !call_has_option(call, "hashed"))
        held_file_add_option(file, "hashed", intake->options.hashed);
    if (intake->skips.length > 0)
        held_file_add_option(file, "skip", buffer_text(&intake->skips));
    if (file->held->trace.foreign > 0 && intake->options.shared.length > 0)
        held_file_add_option(file, "shared", intake->options.shared);
    if (use.kind == LOG_TO_FIT)
        keep_learnt(file);
    return held_file_keep(file, error);
}

/* Drops what an earlier reading has left. */
static bool read_file(struct intake *intake, struct error *error)
{
    struct trace *trace = &intake->file.held->trace;
    trace_free(trace);
    intake->account.notes.length = intake->account.warnings.length = 0;
    if (trace_read(trace, intake->file.path.text, &intake->options, &intake->account,
                   &intake->shell->host->progress, error))
        return true;
    *trace = (struct trace){0};
    return false;
}

/* The file need not be the configuration's own log, so one that its format does not fit is read
 * as any other. */
static bool read_as_configured(struct intake *intake, struct error *error)
{
    const struct config *config = intake->config;
    struct trace_options *options = &intake->options;
    if (!config || !config->log_format || options->as.length + options->pattern.length > 0)
        return read_file(intake, error);
    const enum log_format_use use = log_format_to_pattern(
        config->importer->log_dialect, text_of(config->log_format), &intake->pattern);
    if (intake->pattern.failed)
        return FAIL_MEMORY(error);
    struct error own = {0};
    if (use == LOG_FORMAT_PATTERN ||
        (use == LOG_FORMAT_NO_DURATION && options->assume.length > 0)) {
        options->pattern = buffer_text(&intake->pattern);
        if (read_file(intake, error)) {
            shell_note(intake->shell, "the log is in the configuration's own format");
            return true;
        }
        options->pattern = TEXT("");
        if (error->kind != ERROR_INPUT)
            return false;
        own = *error;
    }
    if (read_file(intake, error))
        return true;
    if (error->kind != ERROR_INPUT || use == LOG_FORMAT_JSON)
        return false;
    if (own.message[0] && strcmp(own.message, error->message) != 0) {
        const struct error other = *error;
        return FAIL(error, "in the configuration's log format, %s. As any other log, %s",
                    own.message, other.message);
    }
    if (use == LOG_FORMAT_NO_TIME)
        error_append(error, "; the configuration's log format has no time");
    else if (!own.message[0])
        error_append(
            error,
            "; the configuration's log format has no duration, which assume= can stand in for");
    return false;
}

/* A saved script has the pattern that a configuration gave, but not the configuration. */
static void advise_on_format(const struct intake *intake, struct error *error)
{
    const struct trace_options *options = &intake->options;
    if (error->kind != ERROR_INPUT || intake->config ||
        options->as.length + options->pattern.length > 0 ||
        access(intake->file.path.text, R_OK) != 0)
        return;
    const struct held_trace *earlier = intake->file.held->next;
    if (earlier && earlier->options && strstr(earlier->options, " pattern=")) {
        const struct error cause = *error;
        error_set(error, ERROR_INPUT, NULL,
                  "if this log is like the last one, give the same pattern= again, or first IMPORT "
                  "the configuration that has its format. Without those, %s",
                  cause.message);
    } else if (options->for_fit) {
        error_append(error, ". If its format is a configuration's own, IMPORT that first");
    }
}

/* The other backends' servers that have the address of one of this backend's. */
static bool find_shared(struct intake *intake, struct error *error)
{
    const struct config *config = intake->config;
    for (struct text rest = buffer_text(&config->addresses); rest.length > 0;) {
        struct text name;
        struct text address;
        struct text backend;
        text_cut(cursor_take_word(&rest), '=', &name, &address);
        text_cut(name, '/', &backend, &(struct text){0});
        const size_t owner = aliases_owner(&config->aliases, address);
        if (owner < config->server_count && !text_equal(backend, text_of(config->backend)) &&
            !text_contains(name, '"') && !text_contains(name, '\''))
            buffer_format(&intake->shared, "%s%.*s=%s", intake->shared.length > 0 ? " " : "",
                          TEXT_ARGS(name), config->servers[owner].written);
    }
    intake->options.shared = buffer_text(&intake->shared);
    return !intake->shared.failed || FAIL_MEMORY(error);
}

/* It takes a second reading, which a pipe does not allow. The log need not have that backend. */
static bool keep_to_backend(struct intake *intake, struct error *error)
{
    struct stat file;
    if (!intake->file.held->trace.several_backends || stat(intake->file.path.text, &file) != 0 ||
        !S_ISREG(file.st_mode))
        return true;
    intake->options.backend = text_of(intake->config->backend);
    if (read_file(intake, error)) {
        buffer_format(&intake->account.notes, "kept to the imported backend, %s%s\n",
                      show(intake->options.backend).text,
                      intake->options.for_fit ? "" : "; skip=none keeps all");
        return true;
    }
    intake->options.backend = TEXT("");
    return error->kind == ERROR_INPUT && read_file(intake, error);
}

/* Leaves out what the call skips, and what the configuration shows to be another pool's. */
static bool keep_to_pool(struct intake *intake, const struct call *call, struct error *error)
{
    struct trace *trace = &intake->file.held->trace;
    struct text given = TEXT("");
    if (call_option(call, "skip", &given) && text_is(given, "none"))
        return true;
    buffer_add(&intake->skips, given);
    if (intake->config && intake->options.backend.length == 0) {
        if (!keep_to_backend(intake, error))
            return false;
        log_skips_find(trace, intake->config, &intake->skips);
    }
    if (intake->skips.failed)
        return FAIL_MEMORY(error);
    if (intake->skips.length == 0)
        return true;
    if (!log_skips_apply(trace, buffer_text(&intake->skips), &intake->account, error))
        return false;
    if (intake->skips.length > given.length)
        buffer_add_string(
            &intake->account.notes,
            "the configuration has such servers in another pool; skip=none keeps them\n");
    return true;
}

/* Where no server is left to try, nginx logs the upstream's name in place of one. */
static void find_unserved(struct intake *intake, const struct call *call)
{
    struct trace *trace = &intake->file.held->trace;
    const struct config *config = intake->config;
    struct text pool = TEXT("");
    const bool is_given = call_option(call, "no-server", &pool);
    if (!is_given)
        pool = config && config->importer->logs_pool_for_no_server ? text_of(config->backend)
                                                                   : TEXT("");
    bool is_met = false;
    for (size_t i = 0; pool.length > 0 && i < trace->count; i++) {
        struct trace_request *request = &trace->requests[i];
        if (request->failed && request->server != TRACE_NO_SERVER &&
            text_equal(name_set_get(&trace->servers, request->server), pool))
            is_met = request->unserved = true;
    }
    if (is_met && !is_given)
        held_file_add_option(&intake->file, "no-server", pool);
}

static bool learn(struct intake *intake, const struct call *call, struct log_use use,
                  struct effort *effort)
{
    struct held_trace *held = intake->file.held;
    struct text work = TEXT("");
    struct text spells = TEXT("");
    call_option(call, "spells", &spells);
    if (call_option(call, "work", &work))
        return call_option_time(call, "cut-at", &held->fit->timeout, effort->error) &&
               learnt_read(held->fit, work, spells, effort->error);
    return fit_estimate(held->fit, &held->trace, use.workers,
                        core_settings(shell_core(intake->shell)), effort) &&
           (use.kind != LOG_FITTED_BY_0_2 ||
            learnt_migrate(held->fit, shell_core(intake->shell), use.workers > 0, effort));
}

static bool fit_log(struct intake *intake, const struct call *call, struct log_use use,
                    struct error *error)
{
    struct held_trace *held = intake->file.held;
    if (held->trace.several_backends)
        return FAIL(error, "the log has several backends, and FIT learns one pool; backend= picks "
                           "one of those that REPLAY lists");
    if (held->trace.servers.count == 0)
        return FAIL(error,
                    "the log does not say which server took each request; server= names the "
                    "column that does, nginx logs it as $upstream_addr, and REPLAY needs none");
    find_unserved(intake, call);
    struct effort effort = {0};
    effort_begin(&effort, &intake->shell->host->progress, error);
    held->fit = fit_new(&held->trace, &effort);
    return held->fit && learn(intake, call, use, &effort) &&
           fit_finish(held->fit, &held->trace, &effort);
}

static bool note_unlike_servers(struct intake *intake, struct error *error)
{
    const struct trace *trace = &intake->file.held->trace;
    struct unlike_servers unlike = {0};
    if (!trace->several_backends && trace->assumed == 0 && !unlike_servers_find(trace, &unlike))
        return FAIL_MEMORY(error);
    if (unlike.most > 0)
        buffer_format(&intake->account.notes,
                      "the servers' mean times differ, from %s to %s; REPLAY keeps each request's "
                      "time wherever it goes, and FIT learns the servers' speeds\n",
                      seconds_rounded_text(unlike.least).text,
                      seconds_rounded_text(unlike.most).text);
    return !intake->account.notes.failed || FAIL_MEMORY(error);
}

static bool take_in(struct intake *intake, const struct call *call, struct log_use use,
                    struct error *error)
{
    const struct text backend = intake->options.backend;
    if (use.kind == LOG_TO_FIT && intake->config &&
        (backend.length == 0 || text_equal(backend, text_of(intake->config->backend))) &&
        !find_shared(intake, error))
        return false;
    if (!read_as_configured(intake, error)) {
        advise_on_format(intake, error);
        return false;
    }
    if (!keep_to_pool(intake, call, error) ||
        !labels_check(&intake->file.held->trace, &intake->options, &intake->account, error))
        return false;
    if (intake->config)
        log_kinds_tell_key(&intake->file.held->trace, &intake->options,
                           intake->config->key_is_for_limit, &intake->account);
    struct text stream;
    log_kinds_tell(&intake->file.held->trace, core_settings(shell_core(intake->shell)),
                   call_option(call, "stream", &stream) && !text_is(stream, "usual"),
                   &intake->account.notes);
    if (intake->account.notes.failed || intake->account.warnings.failed)
        return FAIL_MEMORY(error);
    return (use.kind == LOG_AS_IT_IS ? note_unlike_servers(intake, error)
                                     : fit_log(intake, call, use, error)) &&
           keep_arguments(intake, call, use, error);
}

/* A second file is most likely a rotated log. */
static bool advise_on_joining(struct text word, struct error *error)
{
    if (!text_contains(word, '='))
        error_append(error, "; a name with spaces goes in quotes, and several logs are joined "
                            "first: zcat -f a.log.gz b.log > all.log");
    return false;
}

bool logs_read(struct shell *shell, const struct call *call, struct log_use use,
               struct entry *entry, struct error *error)
{
    struct intake intake = {.shell = shell, .options = trace_options_of(call)};

    /* A line that SAVE wrote says all, and means the same whatever has been imported. */
    intake.config = call_has_option(call, "checksum") ? NULL : imported_config(shell);
    intake.options.for_fit = use.kind != LOG_AS_IT_IS;
    intake.options.keeps_foreign = use.kind == LOG_TO_FIT || use.kind == LOG_AS_LEARNT;
    if (intake.config && intake.options.hashed.length == 0)
        intake.options.hashed = text_of(intake.config->key);
    if (call->count > 1)
        return call_fail_extra(call, call->operands[1], error) ||
               advise_on_joining(call->operands[1], error);
    *entry = order_entry(call, ENTRY_TRACE);
    if (!held_file_open(&intake.file, shell, call->operands[0], error) ||
        !order_read(call, entry, error))
        return false;
    const bool read = take_in(&intake, call, use, error);
    held_file_tell(shell, &intake.account, read);
    buffer_free(&intake.pattern);
    buffer_free(&intake.skips);
    buffer_free(&intake.shared);
    buffer_free(&intake.file.options);
    if (!read)
        return false;
    entry->trace.held = held_file_settle(&intake.file, shell, call);
    return true;
}

/* REPLAY. */
#include "base/memory.h"
#include "shell/apply.h"
#include "shell/commands/orders.h"
#include "shell/commands/traffic.h"
#include "shell/files.h"
#include "study/script.h"

#include <inttypes.h>
#include <stdio.h>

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
    call_option(call, "unit", &options.unit);
    call_option(call, "time-format", &options.time_format);
    call_option(call, "backend", &options.backend);
    call_option(call, "status", &options.status);
    call_option(call, "assume", &options.assume);
    return options;
}

/* With the file's full name, so that a saved script finds it from anywhere. */
static bool keep_arguments(struct held_trace *held, const struct call *call,
                           const struct path *path, struct error *error)
{
    struct path full;
    struct buffer text = {0};
    bool quotable = script_write_quoted(
        &text, text_of(realpath(path->text, full.text) ? full.text : path->text));
    for (uint32_t i = 0; i < call->option_count; i++) {
        if (strcmp(call->options[i].option->name, "checksum") == 0 ||
            strcmp(call->options[i].option->name, "faster") == 0)
            continue;
        buffer_format(&text, " %s=", call->options[i].option->name);
        quotable = script_write_quoted(&text, call->options[i].value) && quotable;
    }
    held->arguments = text.failed ? NULL : memory_string(buffer_text(&text));
    buffer_free(&text);
    if (!quotable)
        return FAIL(
            error,
            "a name with a line end or both kinds of quote in it could not be saved; rename it");
    return held->arguments || FAIL_MEMORY(error);
}

static void tell_lines(struct shell *shell, struct buffer *lines, bool are_warnings)
{
    for (struct text rest = buffer_text(lines), line; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        if (are_warnings)
            shell_warn(shell, NULL, "%.*s", TEXT_ARGS(line));
        else
            console_note(&shell->console, "%.*s", TEXT_ARGS(line));
    }
    buffer_free(lines);
}

static bool read_trace(struct shell *shell, const struct call *call, const struct path *path,
                       struct held_trace *held, struct error *error)
{
    const struct trace_options options = trace_options_of(call);
    struct trace_account account = {0};
    struct text saved;
    char checksum[16];
    const bool read =
        trace_read(&held->trace, path->text, &options, &account, &shell->console.progress, error);
    if (!read) {
        held->trace = (struct trace){0};
        account.notes.length = account.warnings.length = 0;
    }
    tell_lines(shell, &account.notes, false);
    tell_lines(shell, &account.warnings, true);
    snprintf(checksum, sizeof checksum, "%08" PRIx32, held->trace.checksum);
    if (read && call_option(call, "checksum", &saved) && !text_is(saved, checksum))
        shell_warn(shell, saved.bytes,
                   "%s has changed since this was saved: its checksum is now %s",
                   show(text_of(path->text)).text, checksum);
    return read;
}

static bool run_replay(struct shell *shell, const struct call *call, struct error *error)
{
    union order order = {.faster = 1};
    struct path path;
    if (!files_find(shell, call->operands[0], &path, error) ||
        !order_read(call, ORDER_REPLAY, &order, error))
        return false;
    struct entry entry = {.kind = ENTRY_TRACE, .trace.faster = order.faster};
    struct held_trace *held = memory_new(1, sizeof *held);
    if (!held)
        return FAIL_MEMORY(error);
    held->next = shell->traces;
    shell->traces = entry.trace.held = held;
    const bool ran = keep_arguments(held, call, &path, error) &&
                     read_trace(shell, call, &path, held, error) &&
                     traffic_apply(shell, &entry, error);
    apply_release_traces(shell);
    return ran;
}

const struct command replay_command = {
    .name = NAME("REPLAY"),
    .group = GROUP_LOAD,
    .usage = "file [option=value...]",
    .summary = "feed in a real log",
    .help = "Feeds a log's requests in from the present time on, with their logged times, and says "
            "how it read them. It "
            "recognises the formats that HELP formats lists, plain or gzipped; as= chooses one, "
            "and pattern= reads any other by a "
            "regular expression with named groups. start=, end=, duration=, server= and object= "
            "name the columns; unit= scales the duration; time-format= "
            "settles how times are written; assume=exp(200ms) stands in for missing durations. "
            "object=client or object=path gives a key. backend=, status= and where=column=value "
            "pick out requests, and since= and until= a part of the log: 10m after its first "
            "request, or at 14:30. faster=2 makes the arrivals twice as fast. SAVE adds checksum=.",
    .example = "REPLAY access.log.gz object=client",
    .required = 1,
    .options =
        (const struct command_option[]){
            {"as", COMPLETE_KEYWORD,
             (const char *const[]){"haproxy", "nginx", "envoy", "istio", "traefik", "caddy",
                                   "apache", "alb", "jmeter", "k6", "gatling", "vegeta", "mooncake",
                                   "csv", "json", NULL}},
            {.name = "pattern"},
            {.name = "start"},
            {.name = "end"},
            {.name = "duration"},
            {"object", COMPLETE_KEYWORD, (const char *const[]){"client", "path", NULL}},
            {"unit", COMPLETE_KEYWORD,
             (const char *const[]){"ns", "us", "ms", "s", "m", "h", NULL}},
            {"time-format", COMPLETE_KEYWORD,
             (const char *const[]){"dmy", "mdy", "ymd", "ns", "us", "ms", "s", "days", NULL}},
            {.name = "backend"},
            {.name = "status"},
            {.name = "server"},
            {.name = "where"},
            {.name = "since"},
            {.name = "until"},
            {"assume", COMPLETE_DISTRIBUTION, NULL},
            {.name = "faster"},
            {.name = "checksum"},
            {0}},
    .completes = {COMPLETE_FILE},
    .run = run_replay,
};

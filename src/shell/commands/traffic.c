/* TRAFFIC and REPLAY: requests by the thousand, with one note for all. */
#include "base/memory.h"
#include "shell/apply.h"
#include "shell/files.h"
#include "study/script.h"

#include <inttypes.h>
#include <stdio.h>

/* Plain hashing keeps an object on one server by itself, so there a pin overrules nothing. */
static void warn_of_pins(struct shell *shell, const struct entry *entry, uint64_t pinned,
                         uint64_t requests)
{
    const struct policy *policy = core_settings(shell_core(shell))->policy;
    if (pinned <= requests / 2 || (policy->spread == SPREAD_BY_KEY && !policy->reads_loads) ||
        core_servers(shell_core(shell)) == 1 || shell->caveats.told_of_pins ||
        shell_in_lesson(shell))
        return;
    shell->caveats.told_of_pins = true;
    shell_warn(
        shell, NULL,
        "pins decided %s%% of these requests, so %s had little say; to let it place them all, "
        "SET sticky=off first, or leave out %s=",
        rounded_text(100 * (double)pinned / (double)requests).text, policy->name,
        entry->kind == ENTRY_TRACE ? "object" : "objects");
}

static bool apply_and_sum_up(struct shell *shell, struct entry *entry, struct error *error)
{
    const struct core *core = shell_core(shell);
    const struct tally before = *core_tally(core);
    const micros start = core_now(core);
    const uint64_t pinned_before = shell->log.generated_pinned;
    if (!apply_entry(shell, entry, error))
        return false;
    const uint64_t placed = core_tally(core)->placed - before.placed;
    const uint64_t rejected = core_tally(core)->rejected - before.rejected;
    struct log *log = &shell->log;
    char evictions[80] = "";
    if (log->generated_rerouted + log->generated_lost > 0)
        snprintf(evictions, sizeof evictions, ", %" PRIu64 " rerouted, %" PRIu64 " lost",
                 log->generated_rerouted, log->generated_lost);
    log->generated_rerouted = log->generated_lost = 0;
    shell_aside(shell,
                "%" PRIu64 " request%s in %s: %" PRIu64 " placed, %" PRIu64 " rejected%s; %" PRIu32
                " active",
                placed + rejected, PLURAL(placed + rejected),
                seconds_rounded_text(micros_to_seconds(core_now(core) - start)).text, placed,
                rejected, evictions, core_census(core).active);
    warn_of_pins(shell, entry, log->generated_pinned - pinned_before, placed + rejected);
    return true;
}

static bool read_arrivals(const struct call *call, struct traffic *traffic, struct error *error)
{
    struct text rate;
    struct text gap;
    const bool has_rate = call_option(call, "rate", &rate);
    const bool has_gap = call_option(call, "gap", &gap);
    if (has_rate && has_gap)
        return FAIL_AT(error, gap, "give rate= or gap=, not both");
    struct text pace;
    if (call_option(call, "pace", &pace) &&
        !(has_gap ? rate_parse(pace, &traffic->imposed_rate, error)
                  : FAIL_AT(error, pace, "pace= needs gap=")))
        return false;
    if (has_rate)
        return rate_parse(rate, &traffic->rate, error);
    if (!has_gap) {
        traffic->rate = 1; /* of requests that never end, only the order matters */
        return (traffic->duration.law == LAW_FOREVER && traffic->count > 0) ||
               call_fail_missing(call, "rate=", error);
    }
    if (!distribution_parse(gap, &traffic->gap, error))
        return false;
    if (traffic->gap.law == LAW_FOREVER)
        return FAIL_AT(error, gap, "a gap cannot be forever");
    return traffic->count > 0 || distribution_mean(&traffic->gap) > 0 ||
           FAIL_AT(error, gap,
                   "with gaps of 0 the time never passes; give a count in place of for=");
}

static bool run_traffic(struct shell *shell, const struct call *call, struct error *error)
{
    struct traffic traffic = {0};
    struct text value;
    int64_t count = 0;
    int64_t objects = 0;
    if (call_option(call, "for", &value) == (call->count > 0))
        return call->count > 0 ? FAIL_AT(error, value, "give a count or for=, not both")
                               : call_fail_missing(call, "the count, or for=,", error);
    if (!call_count(call, "the count", INT64_C(1000000000000), &count, error) ||
        !call_option_time(call, "for", &traffic.span, error) ||
        !call_option_number(call, "objects", 1, TRAFFIC_MAX_OBJECTS, &objects, error))
        return false;
    traffic.count = (uint64_t)count;
    traffic.objects = (uint32_t)objects;
    if (call_option(call, "skew", &value) &&
        !(objects > 0 ? number_parse_real(value, "skew", 0, 100, &traffic.skew, error)
                      : FAIL_AT(error, value, "skew= needs objects=")))
        return false;
    if (!call_option(call, "duration", &value))
        return call_fail_missing(call, "duration=", error);
    return distribution_parse(value, &traffic.duration, error) &&
           read_arrivals(call, &traffic, error) &&
           apply_and_sum_up(shell, &(struct entry){.kind = ENTRY_TRAFFIC, .traffic = &traffic},
                            error);
}

const struct command traffic_command = {
    .name = NAME("TRAFFIC"),
    .group = GROUP_LOAD,
    .usage = "count|for=time rate=R|gap=D duration=D [objects=n] [skew=s]",
    .summary = "generate requests",
    .help = "Generates requests from the present time on: Poisson arrivals at R a second, or with "
            "gaps drawn from D, which pace=R stretches to R a second. D is const(t), exp(mean), "
            "uniform(a,b), lognormal(mean,sigma), "
            "pareto(mean,shape) or forever. objects= draws each request's object from o1 to oN by "
            "a Zipf law of that skew (0, all alike, unless given). The clock stays at the last "
            "arrival, with work in flight.",
    .example = "SERVERS 100\nSET workers=1\nTRAFFIC 20000 rate=90 duration=exp(1)",
    .optional = 1,
    .options = (const struct command_option[]){{.name = "for"},
                                               {.name = "rate"},
                                               {"gap", COMPLETE_DISTRIBUTION, NULL},
                                               {.name = "pace"},
                                               {"duration", COMPLETE_DISTRIBUTION, NULL},
                                               {.name = "objects"},
                                               {.name = "skew"},
                                               {0}},
    .run = run_traffic,
};

static struct trace_options trace_options_of(const struct call *call)
{
    struct trace_options options;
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
    struct entry entry = {.kind = ENTRY_TRACE, .trace.faster = 1};
    struct path path;
    struct text value;
    if (!files_find(shell, call->operands[0], &path, error) ||
        (call_option(call, "faster", &value) &&
         !number_parse_real(value, "faster", 0.000001, 1000000, &entry.trace.faster, error)))
        return false;
    struct held_trace *held = memory_new(1, sizeof *held);
    if (!held)
        return FAIL_MEMORY(error);
    held->next = shell->traces;
    shell->traces = entry.trace.held = held;
    const bool ran = keep_arguments(held, call, &path, error) &&
                     read_trace(shell, call, &path, held, error) &&
                     apply_and_sum_up(shell, &entry, error);
    apply_release_traces(shell);
    return ran;
}

const struct command replay_command = {
    .name = NAME("REPLAY"),
    .group = GROUP_LOAD,
    .usage = "file [option=value...]",
    .summary = "feed in a real log",
    .help = "Feeds a log's requests in from the present time on, and says how it read them. It "
            "recognises HAProxy and nginx logs, CSV, TSV and JSON Lines, plain or gzipped. start=, "
            "end=, duration= and object= name the columns; unit= scales the duration; time-format= "
            "settles how times are written; assume=exp(200ms) stands in for missing durations. For "
            "the proxies' logs, object=client or object=path gives a key, and backend= and status= "
            "pick out requests. faster=2 makes the arrivals twice as fast. SAVE adds checksum=.",
    .example = "REPLAY access.log.gz object=client",
    .required = 1,
    .options =
        (const struct command_option[]){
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
            {"assume", COMPLETE_DISTRIBUTION, NULL},
            {.name = "faster"},
            {.name = "checksum"},
            {0}},
    .completes = {COMPLETE_FILE},
    .run = run_replay,
};

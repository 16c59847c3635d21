#include "scenario/script.h"

#include "base/effort.h"
#include "base/paths.h"
#include "core/settings/rules.h"
#include "scenario/encoding.h"
#include "scenario/options.h"

#include <inttypes.h>
#include <math.h>

bool script_write_quoted(struct buffer *out, struct text text)
{
    bool plain = text.length > 0;
    for (size_t i = 0; i < text.length; i++)
        plain = plain && (is_letter(text.bytes[i]) || is_digit(text.bytes[i]) ||
                          strchr("/._-+%:,@", text.bytes[i]));
    const char *mark = text_contains(text, '"') ? "'" : "\"";
    const char *quote = plain ? "" : mark;
    buffer_format(out, "%s%.*s%s", quote, TEXT_ARGS(text), quote);
    return !(text_contains(text, '"') && text_contains(text, '\'')) && !text_contains(text, '\n') &&
           !text_contains(text, '\r');
}

const char *const fault_names[] = {"off", "crash", "hang", "stop", "slow", "errors", NULL};

const char *const scope_names[] = {"now", "next", "scenario", NULL};

static void write_options(struct buffer *out, const struct entry *entry)
{
    if (entry_verb(entry) == VERB_OTHER) /* as millions of requests are */
        return;
    for (const struct order_option *option = order_options; option->key; option++) {
        const struct parameter *parameter = &option->parameter;
        if (!option_is_given(option, entry))
            continue;
        buffer_add_char(out, ' ');
        if (!option->is_operand)
            buffer_format(out, "%s=", parameter->name);
        if (parameter->type == PARAMETER_TEXT)
            script_write_quoted(out, parameter_get(parameter, entry).text);
        else
            buffer_add_string(out, option_text(option, entry).text);
    }
}

static void write_change(struct buffer *out, const struct pool_change *change,
                         const struct settings *settings)
{
    static const char *const verbs[] = {
        [POOL_SHUTDOWN] = "SHUTDOWN", [POOL_DOWN] = "DOWN", [POOL_UP] = "UP",
        [POOL_DRAIN] = "DRAIN",       [POOL_ADD] = "ADD",   [POOL_SERVER] = "SERVER",
        [POOL_FAULT] = "FAULT"};
    const uint32_t first = change->first + settings->first_server;
    buffer_format(out, "%s %" PRIu32, verbs[change->action],
                  change->action == POOL_ADD ? change->count : first);
    if (change->action != POOL_ADD && change->count > 1)
        buffer_format(out, "-%" PRIu32, first + change->count - 1);
    /* slow= and errors= are written as options. */
    if (change->action == POOL_FAULT && change->fault.kind < FAULT_SLOW)
        buffer_format(out, " %s", fault_names[change->fault.kind]);
}

static void write_connect(struct buffer *out, const struct arrival *arrival)
{
    const struct text fields[] = {arrival->id.text, arrival->user, arrival->object.text};
    bool commas = arrival->user.length > 0;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        commas = commas && !text_contains(fields[i], ',');
    const char separator = commas ? ',' : ' ';
    buffer_add_string(out, "CONNECT");
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (fields[i].length > 0)
            buffer_format(out, "%c%.*s", separator, TEXT_ARGS(fields[i]));
    if (arrival->duration != FOREVER)
        buffer_format(out, "%cfor=%s", separator, micros_text(arrival->duration).text);
    if (arrival->class_name.length > 0)
        buffer_format(out, "%cclass=%.*s", separator, TEXT_ARGS(arrival->class_name));
    if (arrival->priority != 0)
        buffer_format(out, "%cpriority=%" PRId32, separator, arrival->priority);
}

static void write_set(struct buffer *out, const struct entry *entry)
{
    const struct setting_change *change = entry->set;
    if (change->picks_rules) {
        buffer_format(out, "RULES %s%s", rules_names[change->values.rules],
                      entry->auto_rules ? " auto=on" : "");
        settings_write(out, rules_alterations(&change->values), &change->values);
    } else {
        buffer_add_string(out, change->from_defaults ? "SET defaults" : "SET");
        settings_write(out, change->given, &change->values);
    }
    if (entry->scope != SCOPE_BOTH)
        buffer_format(out, " scope=%s", scope_names[entry->scope]);
}

static void write_servers(struct buffer *out, const struct pool_plan *plan)
{
    buffer_format(out, "SERVERS %" PRIu32, plan->count);
    for (server_id server = 0; server < plan->capacities.length / sizeof(uint32_t); server++)
        buffer_format(out, " %s", capacity_text(pool_plan_capacity(plan, server)).text);
}

/* The file is named as seen from `folder`; if that is NULL, by its full name. */
static void write_held(struct buffer *out, const char *before, const struct held_trace *held,
                       const char *folder)
{
    struct buffer name = {0};
    path_write_relative(&name, held->path, folder);
    buffer_add_string(out, before);
    script_write_quoted(out, buffer_text(&name));
    buffer_format(out, "%s checksum=%08" PRIx32, held->options, held->trace.checksum);

    out->failed = out->failed || name.failed;
    buffer_free(&name);
}

static void write_entry(struct buffer *out, const struct entry *entry,
                        const struct settings *settings, const char *folder)
{
    if (entry->is_scheduled)
        buffer_format(out, "AT %s ", moment_text(entry->at).text);
    switch (entry->kind) {
    case ENTRY_CONNECT:
        write_connect(out, &entry->connect);
        break;
    case ENTRY_DISCONNECT:
        buffer_format(out, "DISCONNECT %.*s", TEXT_ARGS(entry->disconnect.text));
        break;
    case ENTRY_REQUEST:
        buffer_format(out, "REQUEST %s %s", micros_seconds_text(entry->request.arrival).text,
                      micros_seconds_text(entry->request.duration).text);
        break;
    case ENTRY_POOL:
        write_change(out, &entry->change, settings);
        break;
    case ENTRY_WAIT:
        buffer_format(out, "WAIT %s", micros_text(entry->wait).text);
        break;
    case ENTRY_ROLLOUT:
        buffer_add_string(out, "ROLLOUT");
        break;
    case ENTRY_AUTOSCALE:
        buffer_add_string(out, entry->autoscale.target > 0 ? "AUTOSCALE" : "AUTOSCALE off");
        break;
    case ENTRY_SET:
        write_set(out, entry);
        break;
    case ENTRY_TRAFFIC:
        buffer_add_string(out, "TRAFFIC");
        if (entry->traffic.rates)
            write_held(out, " rates=", held_trace_of(entry->traffic.rates), folder);
        break;
    case ENTRY_TRACE:
        write_held(out, "REPLAY ", entry->trace.held, folder);
        if (!isnan(entry->trace.held->fit_error))
            buffer_format(out, " fit-error=%s", real_text(entry->trace.held->fit_error).text);
        break;
    case ENTRY_CLEAR:
        buffer_add_string(out, "STATS clear");
        break;
    case ENTRY_START:
        write_servers(out, &entry->start->plan);
        break;
    case ENTRY_MARK:
        buffer_add(out, entry->mark->label);
        break;
    }
    write_options(out, entry);
}

void script_write_entry(struct buffer *out, const struct entry *entry,
                        const struct settings *settings)
{
    write_entry(out, entry, settings, NULL);
}

void script_write_order(struct buffer *out, const struct order *order,
                        const struct settings *settings)
{
    struct entry entry = {.kind = ENTRY_POOL};
    if (order->kind == ORDER_SET)
        entry = (struct entry){.kind = ENTRY_SET, .set = order->set};
    else if (order->kind == ORDER_TRAFFIC)
        entry = (struct entry){.kind = ENTRY_TRAFFIC, .traffic = *order->traffic};
    else if (order->kind == ORDER_AUTOSCALE)
        entry = (struct entry){.kind = ENTRY_AUTOSCALE, .autoscale = order->autoscale};
    else
        entry.change = order->change;
    script_write_entry(out, &entry, settings);
}

void script_follow(struct settings *settings, const struct entry *entry)
{
    if (entry->kind == ENTRY_START)
        *settings = entry->start->settings;
    else if (entry_acts_now(entry, ENTRY_SET))
        rules_apply(settings, entry->set);
}

void script_carry_policy(struct buffer *out, const struct setting_change *change)
{
    const struct text script =
        change->given.has[SETTING_POLICY] ? change->values.policy->script : TEXT("");
    for (struct text rest = script, line; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        buffer_add_string(out, "LUA |");
        buffer_add(out, line);
        buffer_add_char(out, '\n');
    }
}

/* The lines that lead from the settings `from` to those `wanted`. */
static void write_way(struct buffer *out, enum scope scope, struct settings from,
                      const struct settings *wanted, bool rules_named)
{
    const struct setting_change rules = rules_change(wanted->rules);
    settings_apply(&from, &rules);
    const struct setting_change rest = {.given = settings_differences(&from, wanted),
                                        .values = *wanted};
    write_set(out,
              &(struct entry){
                  .kind = ENTRY_SET, .scope = scope, .set = &rules, .auto_rules = !rules_named});
    buffer_add_char(out, '\n');
    if (settings_any(rest.given)) {
        script_carry_policy(out, &rest);
        write_set(out, &(struct entry){.kind = ENTRY_SET, .scope = scope, .set = &rest});
        buffer_add_char(out, '\n');
    }
}

/* SERVERS 1 comes first where the pool of the shell that reads this could be too large for a ring.
 */
static void write_opening(struct buffer *out, const struct settings *settings, bool rules_named)
{
    buffer_format(out, "SET defaults\n%s", settings->policy->has_table ? "SERVERS 1\n" : "");
    write_way(out, SCOPE_BOTH, rules_settings(settings->rules), settings, rules_named);
}

static bool is_assigned(const struct start *start)
{
    return start->own.borrowed && start->settings.rules == RULES_DISPATCH &&
           start->plan.capacities.length == 0 && !settings_any(settings_unusual(&start->settings));
}

/* Writes the requests that came with the start as one list, and returns the entries after them. */
static struct text write_assigned(struct buffer *out, struct text entries, bool durations)
{
    enum { MOST_ON_A_LINE = 1000000 };
    struct entry_reader reader = {.bytes = entries};
    buffer_add_string(out, " [");
    for (uint32_t count = 0; count < MOST_ON_A_LINE; count++, entries = reader.bytes) {
        const struct entry *entry = entry_read(&reader);
        if (!entry || entry->kind != ENTRY_REQUEST || entry->opens != ENTRY_CONTINUES)
            break;
        buffer_format(
            out, "%s%s", count > 0 ? ", " : "",
            micros_seconds_text(durations ? entry->request.duration : entry->request.arrival).text);
    }
    buffer_add_char(out, ']');
    return entries;
}

/* Returns the entries that are left to write. */
static struct text write_start(struct buffer *out, const struct start *start, struct text entries)
{
    const struct preferences *own = &start->own;
    if (is_assigned(start)) { /* ASSIGN borrows its rules by itself */
        write_opening(out, &own->settings, own->rules_named);
        buffer_format(out, "ASSIGN %" PRIu32, start->plan.count);
        write_assigned(out, entries, false);
        entries = write_assigned(out, entries, true);
        buffer_add_char(out, '\n');
        return entries;
    }
    const bool borrowed = own->settings.rules != start->settings.rules ||
                          settings_any(settings_differences(&own->settings, &start->settings));
    write_opening(out, &start->settings, borrowed || own->rules_named);
    write_servers(out, &start->plan);
    buffer_add_char(out, '\n');
    if (borrowed)
        write_way(out, SCOPE_NEXT, start->settings, &own->settings, own->rules_named);
    return entries;
}

bool script_write_scenario(struct buffer *out, struct text entries, const char *folder,
                           struct progress *progress, struct error *error)
{
    enum { STEPS_A_LINE = 8 };
    struct entry_reader reader = {.bytes = entries};
    struct settings settings = {0};
    struct effort effort = {0};
    effort_begin(&effort, progress, error);
    for (const struct entry *entry;
         effort_spend(&effort, STEPS_A_LINE) && (entry = entry_read(&reader));) {
        if (entry->kind == ENTRY_TRACE && entry->trace.count > 0) {
            buffer_free(out);
            return FAIL(error, "a script cannot stop in the middle of a log; leave PLAY first");
        }
        if (entry->kind == ENTRY_START) {
            reader.bytes = write_start(out, entry->start, reader.bytes);
        } else if (entry->kind != ENTRY_MARK) {
            if (entry->kind == ENTRY_SET)
                script_carry_policy(out, entry->set);
            write_entry(out, entry, &settings, folder);
            buffer_add_char(out, '\n');
        }
        script_follow(&settings, entry);
    }
    if (!effort.failed && (!out->failed || FAIL_MEMORY(error)))
        return true;
    buffer_free(out);
    return false;
}

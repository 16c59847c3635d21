#include "shell/expected_output.h"

#include "base/memory.h"
#include "core/settings/rules.h"
#include "scenario/scenario.h"
#include "shell/telling.h"

#include <inttypes.h>

/* The output of a replay. */
struct transcript {
    struct sink sink;
    struct buffer lines;
    int64_t *answers; /* of the timed requests, by serial number, where those are out of order */
    size_t answer_count;
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct transcript *transcript = CONTAINER_OF(sink, struct transcript, sink);
    const struct identity *who = &decision->who;
    const bool is_timed = who->id.length == 0;
    const int64_t server =
        decision->server == NO_SERVER ? -1 : (int64_t)core_number(core, decision->server);
    if (who->generated || (is_timed ? decision->cause != CAUSE_ARRIVAL : server < 0))
        return;
    if (is_timed && who->serial < transcript->answer_count)
        transcript->answers[who->serial] = server;
    else if (is_timed)
        buffer_format(&transcript->lines, "%" PRId64 "\n", server);
    else if (core_settings(core)->dialect == DIALECT_JUPYTER)
        buffer_format(&transcript->lines, "%.*s,%.*s,%" PRId64 "\n", TEXT_ARGS(who->id),
                      TEXT_ARGS(who->user), server);
    else
        buffer_format(&transcript->lines, "%.*s %" PRId64 "\n", TEXT_ARGS(who->id), server);
}

/* Fills `output`, which is the caller's to free in any case. */
static bool transcribe(const struct shell *shell, struct replay replay, struct buffer *output,
                       struct error *error)
{
    const struct answer_order *order = &shell->answer_order;
    const size_t count =
        order->serials && order->scenario == shell->journal.scenario ? order->count : 0;
    struct transcript transcript = {.sink.decided = on_decided,
                                    .answers = memory_new(count, sizeof(int64_t)),
                                    .answer_count = count};
    replay.sink = &transcript.sink;
    const bool ran = transcript.answers ? replay_listen(&replay, error) : FAIL_MEMORY(error);
    for (size_t i = 0; ran && i < count; i++)
        buffer_format(&transcript.lines, "%" PRId64 "\n", transcript.answers[order->serials[i]]);
    free(transcript.answers);
    *output = transcript.lines;
    return ran && (!output->failed || FAIL_MEMORY(error));
}

/* The entries that the same text would have given under other settings. False if it would have been
 * refused, as a server's number then means none. */
static bool reread(struct text entries, const struct settings *settings, struct buffer *out)
{
    struct entry_reader reader = {.bytes = entries};
    const struct start start = *entry_read(&reader)->start;
    scenario_add_start(out, settings, NULL, start.plan);
    for (struct entry *entry; (entry = entry_read(&reader)); scenario_add(out, entry)) {
        if (entry_acts_now(entry, ENTRY_POOL)) {
            entry->change.first += start.settings.first_server - settings->first_server;
            if (entry->change.first >= start.plan.count)
                return false;
        } else if (entry->kind == ENTRY_CONNECT && settings->dialect != start.settings.dialect) {
            entry->connect.user = entry->connect.object.text;
            entry->connect.object.text = TEXT("");
        }
    }
    return true;
}

struct trial {
    struct shell *shell;
    struct replay scenario;
    const struct expected *expected;
    struct settings settings; /* that were tried last */
    bool matches;
};

static bool try_settings(struct trial *trial, struct error *error)
{
    struct buffer entries = {0};
    struct buffer output = {0};
    struct replay replay = trial->scenario;
    struct difference first;
    const bool is_readable = reread(replay.entries, &trial->settings, &entries);
    replay.entries = buffer_text(&entries);
    const bool tried = entries.failed
                           ? FAIL_MEMORY(error)
                           : !is_readable || transcribe(trial->shell, replay, &output, error);
    trial->matches =
        tried && is_readable && !expected_differs(trial->expected, buffer_text(&output), &first);
    buffer_free(&entries);
    buffer_free(&output);
    return tried;
}

/* What the versions of the problems disagree on, each with its two readings. */
static const struct {
    enum setting_id id;
    const char *values[2];
} disputes[] = {
    {SETTING_FIRST_SERVER, {"0", "1"}},       {SETTING_REROUTE_ORDER, {"id", "arrival"}},
    {SETTING_REROUTE_TO_SELF, {"on", "off"}}, {SETTING_SHUTDOWN, {"temporary", "permanent"}},
    {SETTING_STICKY, {"on", "off"}},          {SETTING_POLICY, {"round-robin", "least-conn"}},
};

/* The rule set, with the other reading of each dispute whose bit is set. */
static struct settings altered(enum rules_id rules, uint32_t bits)
{
    struct setting_change change = {.values = rules_settings(rules)};
    struct error never;
    for (size_t i = 0; i < COUNT_OF(disputes); i++) {
        const bool has_first = text_is(text_of(setting_text(disputes[i].id, &change.values).text),
                                       disputes[i].values[0]);
        if (bits >> i & 1)
            setting_parse(disputes[i].id, text_of(disputes[i].values[has_first]), &change, &never);
    }
    return change.values;
}

/* The form of a dispatch or a jupyter problem allows no other rule set. */
static bool could_be_meant(enum rules_id rules, const struct settings *present)
{
    if (present->rules == RULES_DISPATCH || rules == RULES_DISPATCH)
        return rules == present->rules;
    return present->dialect != DIALECT_JUPYTER || rules == RULES_JUPYTER;
}

/* Tries the rule set with each choice of so many alterations, until one matches. */
static bool try_alterations(struct trial *trial, enum rules_id rules, int count,
                            struct error *error)
{
    for (uint32_t bits = 0; bits < 1U << COUNT_OF(disputes) && !trial->matches; bits++) {
        if (__builtin_popcount(bits) != count)
            continue;
        trial->settings = altered(rules, bits);
        if (!try_settings(trial, error))
            return false;
    }
    return true;
}

/* Tries the plain rule sets, and then ever more alterations. Each round begins with the present
 * rule set. */
static bool find_rules(struct trial *trial, const struct settings *present, struct error *error)
{
    enum { MOST_ALTERATIONS = 2 };
    for (int count = 0; count <= MOST_ALTERATIONS; count++) {
        for (uint32_t i = 0; i < RULES_COUNT; i++) {
            const enum rules_id rules = (present->rules + i) % RULES_COUNT;
            if (could_be_meant(rules, present) && !try_alterations(trial, rules, count, error))
                return false;
        }
    }
    return true;
}

static void write_difference(struct buffer *out, const struct difference *first, const char *unit)
{
    buffer_format(out, "the output is not as expected: its %s %" PRIu64, unit, first->output_line);
    if (first->actual.length > 0)
        buffer_format(out, " is '%s', where ", show(first->actual).text);
    else
        buffer_add_string(out, " is missing, where ");
    if (first->wanted.length > 0)
        buffer_format(out, "'%s' was expected. ", show(first->wanted).text);
    else
        buffer_add_string(out, "no more was expected. ");
}

static void write_advice(struct buffer *out, const struct trial *trial)
{
    const struct settings *found = &trial->settings;
    const bool has_others = settings_any(settings_without(
        settings_unusual(&trial->shell->simulation.own.settings), settings_of(SETTINGS_OF_RULES)));
    if (!trial->matches) {
        buffer_add_string(out, "No other rule set gives it either; WHY explains each placement");
        return;
    }
    buffer_format(out, "It matches if the problem follows %sRULES %s%s",
                  has_others ? "SET defaults and " : "", rules_names[found->rules],
                  settings_list_of(rules_alterations(found), found).text);
}

static bool report(struct trial *trial, const struct difference *first, struct error *error)
{
    struct shell *shell = trial->shell;
    struct buffer text = {0};
    const struct settings *present = core_settings(shell_core(shell));
    if (!find_rules(trial, present, error))
        return false;
    write_difference(&text, first, present->rules == RULES_DISPATCH ? "answer" : "line");
    write_advice(&text, trial);
    const bool written = !text.failed || FAIL_MEMORY(error);
    if (written)
        shell_complain(shell, NULL, (struct place){first->wanted_line, 1}, "",
                       buffer_string(&text));
    shell_set_status(shell, EXIT_MISSED);
    buffer_free(&text);
    return written;
}

static bool compare(struct shell *shell, const struct expected *expected, struct error *error)
{
    struct trial trial = {.shell = shell, .expected = expected};
    struct buffer output = {0};
    struct difference first;
    bool compared = shell_scenario(shell, &trial.scenario, error) &&
                    transcribe(shell, trial.scenario, &output, error);
    if (compared && expected_differs(expected, buffer_text(&output), &first))
        compared = report(&trial, &first, error);
    else if (compared)
        shell_note(shell, "the output is as expected");
    buffer_free(&output);
    return compared;
}

bool expected_output_compare(struct shell *shell, struct expected *expected, struct error *error)
{
    struct request_count *problem = &shell->source->requests;
    const bool has_run = problem->header_line > 0 || core_census(shell_core(shell)).requests > 0;
    bool compared = !expected->text.failed || FAIL_MEMORY(error);
    if (compared && has_run && expected_trim(expected))
        compared = compare(shell, expected, error);
    else if (compared)
        shell_warn_at(shell, expected->place,
                      has_run ? "skipped the expected output, as it holds no results"
                              : "skipped the expected output, as no problem stands above it");
    problem->has_output = true;

    return compared;
}

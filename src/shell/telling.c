#include "shell/telling.h"

#include "base/hash.h"
#include "core/policy/policy.h"
#include "shell/settling.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { WORDS_BYTES = 2048 };

/* Remembers that the finding is being told. False if it has been told already: in this scenario, or
 * for most findings in these words and of this state. */
static bool is_news(struct shell *shell, enum finding_id id, const struct message *message)
{
    const struct core *core = shell_core(shell);
    const uint64_t state[] = {shell->journal.end, (uint64_t)core_now(core),
                              core_census(core).requests, message->level};
    const uint64_t print =
        finding_table[id].memory == ONCE_A_SCENARIO
            ? shell->journal.scenario + 1
            : hash_text(text_of(message->text),
                        hash_text((struct text){(const char *)state, sizeof state}, 0));
    const bool news = shell->told.last[id] != print;
    shell->told.last[id] = print;
    return news;
}

static void say(struct shell *shell, enum finding_id id, bool is_warning, const char *place,
                const char *text)
{
    const struct message message = {
        is_warning ? LEVEL_WARNING : LEVEL_NOTE, is_warning ? place : "",
        is_warning ? "warning: " : "note: ", text, finding_table[id].id};
    if (is_news(shell, id, &message))
        shell_say(shell, &message);
}

static bool is_in_lesson(const struct shell *shell)
{
    return shell->source && shell->source->kind == SOURCE_LESSON;
}

void tell(struct shell *shell, enum finding_id id, const char *format, ...)
{
    char text[WORDS_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const struct place_text place = shell_place(shell, NULL, (struct place){0});
    if (!is_in_lesson(shell))
        say(shell, id, finding_table[id].level == FINDING_IS_WARNING, place.text, text);
}

void tell_from(struct shell *shell, enum finding_id id, struct origin origin, const char *text)
{
    const struct place_text place = shell_place_of(shell, origin);
    say(shell, id, finding_table[id].level == FINDING_IS_WARNING, place.text, text);
}

static void tell_finding(struct shell *shell, enum finding_id id, enum occasion occasion,
                         const char *where, const char *sequel, const char *more,
                         const char *advice)
{
    const struct finding *finding = &finding_table[id];
    if (is_in_lesson(shell))
        return;
    char text[WORDS_BYTES];
    char cure[80] = "";
    /* A SET would come after the requests, and would not reach the files of scenario= at all. */
    if (finding->key)
        snprintf(cure, sizeof cure, "; give COMPARE or RERUN the key %s", finding->key);
    snprintf(text, sizeof text, "%s%s%s%s%s%s", finding->words, finding->is_general ? "" : where,
             sequel, more, advice, cure);
    say(shell, id,
        finding->level >= (occasion == FOR_VERDICT ? FINDING_SPOILS_VERDICT : FINDING_IS_WARNING),
        shell_place(shell, NULL, (struct place){0}).text, text);
}

void tell_findings(struct shell *shell, finding_set set, enum occasion occasion, const char *where,
                   const char *more)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++)
        if (findings_have(set, id))
            tell_finding(shell, id, occasion, where, finding_table[id].sequel, more,
                         settling_advice(shell, id).text);
}

void tell_rows(struct shell *shell, const struct comparison *comparison, finding_set wanted,
               enum occasion occasion)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct finding *finding = &finding_table[id];
        struct buffer rows = {0};
        if (findings_have(wanted, id) && finding->sequel &&
            comparison_name_rows(comparison, id, &rows)) {
            const char *where =
                rows.failed ? " in some rows; out of memory to say which" : buffer_string(&rows);
            if (finding->sequel_for_files && sweep_has(&comparison->sweep, SWEEP_SCENARIO))
                tell_finding(shell, id, occasion, where, finding->sequel_for_files, "", "");
            else
                tell_findings(shell, finding_bit(id), occasion, where, "");
        }
        buffer_free(&rows);
    }
}

static size_t count_entrants(const struct comparison *comparison, const struct standings *standings,
                             enum finding_id id)
{
    size_t count = 0;
    for (size_t place = 0; place < standings->count; place++) {
        finding_set found = 0;
        for (size_t scenario = 0; scenario < standings->scenarios; scenario++)
            found |= comparison->rows[standings_row(standings, place, scenario)].findings;
        count += findings_have(found, id);
    }
    return count;
}

void tell_ranked_rows(struct shell *shell, const struct comparison *comparison,
                      const struct standings *standings, finding_set wanted)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++) {
        const struct finding *finding = &finding_table[id];
        const size_t count = count_entrants(comparison, standings, id);
        if (finding->is_general || id == FINDING_OTHER_FAILURES) {
            tell_rows(shell, comparison, wanted & finding_bit(id), FOR_TABLE);
        } else if (findings_have(wanted, id) && finding->sequel && count > 0) {
            char where[64];
            snprintf(where, sizeof where, " in %zu of %zu row%s", count, standings->count,
                     PLURAL(standings->count));
            tell_finding(shell, id, FOR_TABLE, where, "", "", "");
        }
    }
}

void tell_of_one_end(struct shell *shell, finding_set set, enum occasion occasion)
{
    const finding_set ranged = findings_of_doubts(DOUBT_BOTH);
    tell_findings(shell, set & ~ranged, occasion, "", "");
    tell_findings(shell, set & ranged, occasion, "", " (this shows only one end of the range)");
}

void tell_of_picture(struct shell *shell, const struct comparison *rows, finding_set set,
                     bool has_ranges)
{
    const finding_set ranged = set & findings_of_doubts(DOUBT_BOTH);
    if (rows)
        tell_rows(shell, rows, set & ~ranged, FOR_TABLE);
    if (has_ranges)
        tell_findings(shell, ranged, FOR_TABLE, "", "");
    else
        tell_of_one_end(shell, rows ? ranged : set, FOR_TABLE);
}

void tell_afresh(struct shell *shell)
{
    for (enum finding_id id = 0; id < FINDING_COUNT; id++)
        if (finding_table[id].memory == ONCE_A_STATE)
            shell->told.last[id] = 0;
}

struct settings_list settings_list_of(struct setting_set set, const struct settings *settings)
{
    struct settings_list list = {""};
    size_t length = 0;
    for (enum setting_id id = 0; id < SETTING_COUNT && length < sizeof list.text; id++)
        if (set.has[id])
            length += (size_t)snprintf(list.text + length, sizeof list.text - length, "%s",
                                       setting_option(id, settings).text);
    return list;
}

void tell_of_idle_runs(struct shell *shell, uint32_t runs)
{
    tell(shell, FINDING_IDLE_RUNS,
         "runs=%" PRIu32 " has no effect here: every run came out the same, as they do when "
         "nothing is left to chance",
         runs);
}

void tell_of_late_set(struct shell *shell, const struct setting_change *late, const char *verb,
                      const char *idle_key)
{
    const struct settings_list list = settings_list_of(late->given, &late->values);
    if (settings_any(late->given))
        tell(shell, FINDING_LATE_SET,
             "%s%sSET%s came after the requests; to have it from the start, give it before "
             "them, or %s with%s",
             idle_key ? idle_key : "", idle_key ? " has no effect here: " : "", list.text, verb,
             list.text);
}

/* Typed requests are followed one by one, and nobody expects a SET to go back over them. */
void tell_of_live_late_set(struct shell *shell)
{
    struct replay scenario;
    struct error unrecorded;
    if (!shell->simulation.has_generated || !shell_scenario(shell, &scenario, &unrecorded))
        return;
    const struct setting_change late = replay_unused_settings(&scenario);
    tell_of_late_set(shell, &late, "RERUN", NULL);
}

void tell_of_hashes(struct shell *shell, const struct policy *policy)
{
    if (policy && policy->spread == SPREAD_BY_KEY)
        tell(shell, FINDING_HASH_LUCK,
             "%s hashes alike in every run and for every seed, so these figures leave out "
             "the luck of the hash%s",
             policy->name, policy->has_table ? "; servers with other names get other shares" : "");
}

static void warn_of_schedule(struct shell *shell, const char *command, uint32_t pending,
                             const char *when, const char *advice)
{
    if (pending > 0)
        tell(shell, FINDING_UNFIRED,
             "%" PRIu32 " scheduled change%s not fired%s, and %s leaves %s out; %s", pending,
             pending == 1 ? " has" : "s have", when, command, pending == 1 ? "it" : "them", advice);
}

void tell_of_schedule(struct shell *shell, const char *command, uint32_t pending_in_replay)
{
    const uint32_t live = core_census(shell_core(shell)).scheduled;
    if (live > 0)
        warn_of_schedule(shell, command, live, "",
                         "bare AT lists what is pending, and WAIT moves the clock past it");
    else
        tell_of_replay_schedule(shell, command, pending_in_replay);
}

void tell_of_replay_schedule(struct shell *shell, const char *command, uint32_t pending)
{
    warn_of_schedule(shell, command, pending, " by the end of a replay", "WAIT longer first");
}

void tell_of_file_schedule(struct shell *shell, const char *command, uint32_t pending)
{
    warn_of_schedule(shell, command, pending, " by the end of a replay",
                     "end the scenario's file with a longer WAIT");
}

void warn_of_bare_one(struct shell *shell, enum cell_kind kind, struct text word, double value)
{
    if (kind == CELL_SHARE && value == 1 && !text_ends_with(word, "%"))
        shell_warn(shell, word.bytes,
                   "a share of %s means 100%%; write 1%% for one in a hundred, or 100%% for all",
                   show(word).text);
}

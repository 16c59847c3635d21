#include "shell/commands/search/compare_warnings.h"

#include "scenario/encoding.h"
#include "shell/telling.h"

/* The policy that the user most likely meant, if only policies that never decided read the key. */
static const struct policy *missing_reader(const struct comparison *comparison,
                                           const struct sweep_key *key,
                                           const struct policy *present)
{
    if (key->kind != SWEEP_SETTING || comparison->read.has[key->setting])
        return NULL;
    if (present->reads.has[key->setting])
        return present;
    const struct policy *const *policy = policies;
    while (*policy && !(*policy)->reads.has[key->setting])
        policy++;
    return *policy;
}

static needy_id needy_of(const struct sweep_key *key)
{
    if (key->option == option_with_key("server.weight") ||
        key->option == option_with_key("add.weight"))
        return NEEDY_WEIGHT;
    return key->kind == SWEEP_SETTING ? key->setting : SETTING_POLICY; /* which needs nothing */
}

static const char *help_topic_of(const struct sweep_key *key)
{
    if (key->kind == SWEEP_SETTING)
        return key->name;
    return key->option ? order_verbs[key->option->verb] : "COMPARE";
}

/* `late` is what was SET after the requests. If that is the likely cause, it is told here and then
 * cleared, so that the caller does not tell it again. */
static void warn_of_idle_key(struct shell *shell, const struct comparison *comparison,
                             const struct sweep_key *key, struct setting_change *late)
{
    const struct policy *reader = missing_reader(comparison, key, comparison->settings.policy);
    const bool is_met = comparison->met[needy_of(key)];
    if (reader ? late->given.has[SETTING_POLICY] && late->values.policy == reader
               : is_met && settings_any(late->given)) {
        tell_of_late_set(shell, late, "COMPARE", key->name);
        *late = (struct setting_change){0};
    } else if (reader) {
        tell(shell, FINDING_IDLE_KEY,
             "%s has no effect here: no policy in force reads it; compare with policy=%s, "
             "which does",
             key->name, reader->name);
    } else if (!is_met) {
        tell(shell, FINDING_IDLE_KEY, "%s, before the requests%s; or compare with that key too",
             need_explain(needy_of(key), &comparison->settings).text,
             sweep_has(&comparison->sweep, SWEEP_SCENARIO) ? " in the scenario's file" : "");
    } else {
        tell(shell, FINDING_IDLE_KEY,
             "the values of %s tie: changing it among them has no effect on any decision "
             "or figure here; try others, and see HELP %s",
             key->name, help_topic_of(key));
    }
}

/* A key sets the value at the start, and a scheduled SET then replaces it in every row. */
static bool warn_of_replaced_key(struct shell *shell, const struct replay *scenario,
                                 const struct sweep_key *key, bool of_files)
{
    struct entry_reader reader = {.bytes = scenario->entries};
    for (const struct entry *entry; key->kind == SWEEP_SETTING && (entry = entry_read(&reader));) {
        if (entry->kind != ENTRY_SET || !entry->is_scheduled ||
            !entry->set->given.has[key->setting])
            continue;
        tell(shell, FINDING_IDLE_KEY,
             "the values of %s tie, and a scheduled SET%s replaces each of them when it fires; %s",
             key->name, setting_option(key->setting, &entry->set->values).text,
             of_files ? "it is in the scenario's file" : "LIST shows it");
        return true;
    }
    return false;
}

void compare_warn_of_keys(struct shell *shell, const struct comparison *comparison,
                          const struct replay *scenario)
{
    struct variant first;
    const struct replay replay = comparison_replay(comparison, 0, scenario, &first);
    struct setting_change late = replay_unused_settings(&replay);
    late.given = settings_without(late.given, first.held.given);
    for (size_t key = 0; key < comparison->sweep.key_count; key++) {
        const struct sweep_key *swept = &comparison->sweep.keys[key];
        const bool is_idle = comparison_key_is_idle(comparison, key);
        if (is_idle && !warn_of_replaced_key(shell, &replay, swept,
                                             sweep_has(&comparison->sweep, SWEEP_SCENARIO)))
            warn_of_idle_key(shell, comparison, swept, &late);
        else if (!is_idle && comparison_hedges_in_vain(comparison, key))
            tell(shell, FINDING_VAIN_HEDGE,
                 "a hedge has the same work as the first try, so here it cannot end "
                 "sooner; with retry-resample=on it draws its own");
    }
    tell_of_late_set(shell, &late, "COMPARE", NULL);
    if (comparison_runs_are_idle(comparison))
        tell_of_idle_runs(shell, comparison->runs);
    if (comparison->runs > 1 || first.held.given.has[SETTING_SEED])
        tell_of_hashes(shell, comparison->hasher);
}

bool compare_tell_of_errors(struct shell *shell, const struct comparison *comparison, bool briefly,
                            struct error *error)
{
    const size_t most_told = briefly ? 1 : 20;
    const size_t rows = sweep_rows(&comparison->sweep);
    struct buffer keys = {0};
    size_t untold = comparison_errors(comparison);
    for (size_t row = 0, told = 0; row < rows && told < most_told && !keys.failed; row++) {
        if (!comparison->rows[row].error || comparison->rows[row].first_alike != row)
            continue;
        size_t others = 0;
        for (size_t later = row + 1; later < rows; later++)
            others += comparison->rows[later].error && comparison->rows[later].first_alike == row;
        keys.length = 0;
        sweep_write_row(&keys, &comparison->sweep, row, SIZE_MAX);
        if (others > 0)
            buffer_format(&keys, " and %zu more row%s", others, PLURAL(others));
        if (!keys.failed)
            tell(shell, FINDING_HALTED, "no figures%s%s: %s", keys.length > 0 ? " for " : "",
                 buffer_string(&keys), comparison->rows[row].error);
        untold -= 1 + others;
        told++;
    }
    const bool written = !keys.failed || FAIL_MEMORY(error);
    if (written && untold > 0)
        tell(shell, FINDING_HALTED, "%zu more halted; to=file.csv has the causes", untold);
    buffer_free(&keys);
    return written;
}

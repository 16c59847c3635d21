#include "study/search/compare.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/name_set.h"
#include "study/search/trials.h"

#include <inttypes.h>
#include <math.h>

static void free_rows(struct comparison *comparison)
{
    for (size_t row = 0; comparison->rows && row < sweep_rows(&comparison->sweep); row++)
        free(comparison->rows[row].error);
    free(comparison->rows);
}

void comparison_free(struct comparison *comparison)
{
    free_rows(comparison);
    for (size_t row = 0; comparison->pools && row < sweep_rows(&comparison->sweep); row++)
        lineup_free(&comparison->pools[row]);
    sweep_free(&comparison->sweep);
    free(comparison->pools);
    *comparison = (struct comparison){0};
}

struct scenario_print scenario_print_of(struct text entries, uint64_t position)
{
    struct scenario_print print = {.position = position};
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; (entry = entry_read(&reader)); entries = reader.bytes) {
        if (entry->kind != ENTRY_MARK)
            print.all = hash_text(text_between(entries.bytes, reader.bytes.bytes), print.all);
        if (entry->kind == ENTRY_START)
            print.start = print.all;
    }
    return print;
}

/* An earlier row that differs only in keys that have no say in the pool, or else the row itself. */
static size_t first_of_pool(const struct sweep *sweep, size_t row)
{
    size_t first = row;
    for (size_t key = 0; key < sweep->key_count; key++)
        if (sweep->keys[key].kind < SWEEP_WITHOUT)
            first -= sweep_value_index(sweep, row, key) * sweep_stride(sweep, key);
    return first;
}

struct variant comparison_variant(const struct comparison *comparison, size_t row)
{
    struct variant variant = sweep_variant(&comparison->sweep, row);
    const struct lineup *pool = comparison->pools ? &comparison->pools[row] : NULL;
    variant.lineup = pool && (pool->absence_count > 0 || pool->extra > 0) ? pool : NULL;
    return variant;
}

struct replay comparison_replay(const struct comparison *comparison, size_t row,
                                const struct replay *scenario, struct variant *variant)
{
    *variant = comparison_variant(comparison, row);
    return (struct replay){.entries = sweep_entries(&comparison->sweep, row, scenario->entries),
                           .variant = variant,
                           .progress = scenario->progress,
                           .hash_seed = scenario->hash_seed};
}

/* A compared capacity goes to every server, so their own may differ. */
static bool check_alike(struct replay replay, struct error *error)
{
    struct like_servers like;
    struct variant plain = *replay.variant;
    plain.failure = NULL;
    if (!plain.held.resizes_pool)
        plain.held = (struct setting_change){0};
    replay.variant = &plain;
    return replay_find_like_servers(&replay, &like, error) && like_servers_check(&like, error);
}

/* A scenario from a file has no `live` state, so its servers go by what they are called at first.
 */
static bool find_lineup(struct lineup *lineup, struct text names, const struct core *live,
                        struct replay replay, struct error *error)
{
    struct simulation opened;
    if (live)
        return lineup_without(lineup, replay.entries, live, names, error);
    replay.variant = NULL;
    if (!replay_open(&replay, &opened, error))
        return false;
    const bool found = lineup_without(lineup, replay.entries, opened.core, names, error);
    simulation_free(&opened);
    return found;
}

static bool check_rate(struct text entries, struct error *error)
{
    struct entry_reader reader = {.bytes = entries};
    for (const struct entry *entry; (entry = entry_read(&reader));)
        if (entry->kind == ENTRY_TRAFFIC || entry->kind == ENTRY_TRACE)
            return true;
    return FAIL(error, "rate= needs TRAFFIC or REPLAY in the scenario");
}

/* Puts the key and value at fault before an error. Returns false. */
static bool blame(const struct sweep *sweep, size_t row, enum sweep_kind kind, struct error *error)
{
    const struct sweep_value *value = sweep_value_of(sweep, row, kind);
    const struct error cause = *error;
    if (value && error->kind == ERROR_INPUT)
        error_set(error, ERROR_INPUT, NULL, "with %s=%s: %s", sweep_other_keys[kind - SWEEP_RULES],
                  value->text.text, cause.message);
    return false;
}

static bool prepare_row(struct comparison *comparison, size_t row, const struct core *live,
                        const struct replay *scenario, struct error *error)
{
    const struct sweep *sweep = &comparison->sweep;
    const struct sweep_value *without = sweep_value_of(sweep, row, SWEEP_WITHOUT);
    const size_t first = first_of_pool(sweep, row);
    struct variant variant;
    const struct replay replay = comparison_replay(comparison, row, scenario, &variant);
    if (!progress_report(scenario->progress, -1, error))
        return false;
    if (first == row && (!variant_check(&variant, replay.entries, error) ||
                         (variant.rate > 0 && !check_rate(replay.entries, error)) ||
                         (variant.servers > 0 && !check_alike(replay, error))))
        return false;
    if (without)
        return find_lineup(
                   &comparison->pools[row], text_of(without->names),
                   sweep_has(sweep, SWEEP_SCENARIO) || sweep_has(sweep, SWEEP_CONFIG) ? NULL : live,
                   replay, error) ||
               blame(sweep, row, SWEEP_WITHOUT, error);
    return !comparison->pools ||
           lineup_resize(&comparison->pools[row], replay.entries, variant.servers, error);
}

bool comparison_prepare(struct comparison *comparison, const struct core *live,
                        const struct replay *scenario, struct error *error)
{
    const struct sweep *sweep = &comparison->sweep;
    if ((sweep_has(sweep, SWEEP_SERVERS) || sweep_has(sweep, SWEEP_WITHOUT)) &&
        !(comparison->pools = memory_new(sweep_rows(sweep), sizeof *comparison->pools)))
        return FAIL_MEMORY(error);
    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        if (!prepare_row(comparison, row, live, scenario, error)) {
            blame(sweep, row, SWEEP_CONFIG, error);
            return blame(sweep, row, SWEEP_SCENARIO, error);
        }
    }
    return true;
}

/* An error without what follows it in brackets, which names the request or the run. */
static struct text cause_of(const char *error)
{
    const char *details = strstr(error, " (while ");
    details = details ? details : strstr(error, " (in run ");
    details = details ? details : strstr(error, " (with most-workers=");
    return details ? text_between(error, details) : text_of(error);
}

static bool match_errors(struct comparison *comparison, struct error *error)
{
    struct name_set causes = {0};
    size_t *firsts = memory_new(comparison_errors(comparison), sizeof *firsts);
    bool matched = firsts != NULL;
    for (size_t row = 0; matched && row < sweep_rows(&comparison->sweep); row++) {
        const uint32_t known = causes.count;
        uint32_t cause = 0;
        if (!comparison->rows[row].error)
            continue;
        matched = name_set_add(&causes, cause_of(comparison->rows[row].error), &cause);
        if (matched && cause == known)
            firsts[cause] = row;
        comparison->rows[row].first_alike = firsts[cause];
    }
    name_set_free(&causes);
    free(firsts);
    return matched || FAIL_MEMORY(error);
}

static bool run_rows(struct comparison *comparison, const struct replay *scenario,
                     struct error *error)
{
    comparison->rows = memory_new(sweep_rows(&comparison->sweep), sizeof *comparison->rows);
    return (comparison->rows || FAIL_MEMORY(error)) && trials_run(comparison, scenario, error) &&
           match_errors(comparison, error);
}

bool comparison_run(struct comparison *comparison, const struct core *live,
                    const struct replay *scenario, struct error *error)
{
    if (sweep_rows(&comparison->sweep) * comparison->runs > COMPARE_MAX_REPLAYS)
        return FAIL(error, "that makes more than the limit of %d replays; use fewer values or runs",
                    COMPARE_MAX_REPLAYS);
    return comparison_prepare(comparison, live, scenario, error) &&
           run_rows(comparison, scenario, error);
}

bool comparison_relist(struct comparison *comparison, const struct class_figures *listed,
                       const struct replay *scenario, struct error *error)
{
    struct comparison again = *comparison;
    again.listed = *listed;

    const bool ran = run_rows(&again, scenario, error);
    free_rows(ran ? comparison : &again);
    if (ran)
        *comparison = again;
    return ran;
}

size_t comparison_errors(const struct comparison *comparison)
{
    size_t errors = 0;
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        errors += comparison->rows[row].error != NULL;
    return errors;
}

doubt_set comparison_causes(const struct comparison *comparison, figure_set figures)
{
    doubt_set causes = 0;
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        causes |= ranges_causes(&comparison->rows[row].ranges, figures);
    return causes;
}

void comparison_judge_by(struct comparison *comparison, figure_set figures)
{
    for (struct compared *row = comparison->rows;
         row < comparison->rows + sweep_rows(&comparison->sweep); row++)
        row->findings = findings_with_doubts(row->findings, ranges_causes(&row->ranges, figures));
}

bool comparison_name_rows(const struct comparison *comparison, enum finding_id id,
                          struct buffer *out)
{
    enum { MOST_NAMED = 4 };
    const size_t rows = sweep_rows(&comparison->sweep);
    const size_t start = out->length;
    size_t found = 0;
    for (size_t row = 0; row < rows; row++) {
        const struct compared *compared = &comparison->rows[row];
        const bool has = id == FINDING_OTHER_FAILURES ? figures_fail_beyond_drops(&compared->means)
                                                      : findings_have(compared->findings, id);
        if (!has || found++ >= MOST_NAMED)
            continue;
        buffer_add_string(out, found > 1 ? "; " : comparison->sweep.key_count > 0 ? " with " : "");
        sweep_write_row(out, &comparison->sweep, row, SIZE_MAX);
        if (id == FINDING_COLLAPSED && comparison->runs > 1)
            buffer_format(out, " (in %" PRIu32 " of %" PRIu32 " runs)", compared->collapses,
                          comparison->runs);
    }
    if (finding_table[id].is_general) {
        out->length = start;
    } else if (found > MOST_NAMED && found == rows) {
        out->length = start;
        buffer_add_string(out, " in every row");
    } else if (found > MOST_NAMED) {
        buffer_format(out, "; and in %zu more row%s", found - MOST_NAMED,
                      PLURAL(found - MOST_NAMED));
    }
    return found > 0;
}

bool comparison_runs_are_idle(const struct comparison *comparison)
{
    for (size_t row = 0; row < sweep_rows(&comparison->sweep); row++)
        if (!comparison->rows[row].error && !comparison->rows[row].repeats)
            return false;
    return comparison_errors(comparison) < sweep_rows(&comparison->sweep);
}

static bool rows_agree(const struct compared *a, const struct compared *b)
{
    for (enum figure_id id = 0; id < FIGURE_SLOTS; id++)
        if ((a->means.values[id] != b->means.values[id] &&
             !(isnan(a->means.values[id]) && isnan(b->means.values[id]))) ||
            a->ranges.better.values[id] != b->ranges.better.values[id])
            return false;
    return !a->error && !b->error && a->digest == b->digest && a->skipped == b->skipped;
}

/* The row that differs from this one at most in having the key's first value. */
static size_t first_of_key(const struct sweep *sweep, size_t row, size_t key)
{
    return row - sweep_value_index(sweep, row, key) * sweep_stride(sweep, key);
}

bool comparison_key_is_idle(const struct comparison *comparison, size_t key)
{
    const struct sweep *sweep = &comparison->sweep;
    bool varies = false;
    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        const size_t first = first_of_key(sweep, row, key);
        if (!rows_agree(&comparison->rows[first], &comparison->rows[row]))
            return false;
        varies = varies || strcmp(sweep_value(sweep, first, key)->text.text,
                                  sweep_value(sweep, row, key)->text.text) != 0;
    }
    return varies;
}

bool comparison_hedges_in_vain(const struct comparison *comparison, size_t key)
{
    const struct sweep *sweep = &comparison->sweep;
    if (!comparison->repeats_work || sweep->keys[key].setting != SETTING_HEDGE ||
        sweep->keys[key].count == 1)
        return false;
    for (size_t row = 0; row < sweep_rows(sweep); row++)
        if (comparison->rows[row].means.values[FIGURE_P99] !=
            comparison->rows[first_of_key(sweep, row, key)].means.values[FIGURE_P99])
            return false;
    return true;
}

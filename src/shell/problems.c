#include "shell/problems.h"

#include "base/memory.h"
#include "core/settings/rules.h"
#include "scenario/arrivals.h"
#include "scenario/scenario.h"
#include "shell/apply.h"
#include "shell/telling.h"

#include <inttypes.h>

_Static_assert((int)PROBLEM_MAX_SERVERS == (int)MAX_SERVERS &&
                   (int)PROBLEM_MAX_CAPACITY == (int)MAX_CAPACITY,
               "the reader refuses what the core would");

struct answers {
    struct sink sink;
    struct log *log;
    server_id *by_serial;
};

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    const struct answers *answers = CONTAINER_OF(sink, struct answers, sink);
    if (decision->cause == CAUSE_ARRIVAL)
        answers->by_serial[decision->who.serial] = decision->server;
    log_explain(answers->log, core, decision);
}

/* Adds the requests in stable order of time, and notes each one's serial number. */
static bool add_requests(struct buffer *entries, const struct problem *problem, uint32_t *serials,
                         bool *sorted)
{
    struct listed_arrival *order = memory_new(problem->count, sizeof *order);
    if (!order)
        return false;
    for (uint32_t i = 0; i < problem->count; i++)
        order[i] = (struct listed_arrival){problem->arrivals[i], i};
    *sorted = !arrivals_sort(order, problem->count);
    for (uint32_t serial = 0; serial < problem->count; serial++) {
        serials[order[serial].index] = serial;
        scenario_add(entries,
                     &(struct entry){
                         .kind = ENTRY_REQUEST,
                         .request = {order[serial].time, problem->durations[order[serial].index]}});
    }
    free(order);
    return true;
}

bool problem_dispatch(struct shell *shell, const struct problem *problem,
                      const struct settings *settings, struct text label, struct error *error)
{
    for (size_t i = 0; i < problem->count; i++)
        if (problem->durations[i] > MICROS_MAX - problem->arrivals[i])
            return FAIL(error,
                        "request %zu would end after the clock's limit of %" PRId64 " seconds",
                        i + 1, MICROS_MAX / SECOND);
    struct preferences own = shell->simulation.own;
    struct buffer entries = {0};
    own.borrowed = settings != NULL;
    scenario_add_start(&entries, settings ? settings : &own.settings, &own,
                       (struct pool_plan){.count = problem->servers});

    struct answers answers = {
        {.decided = on_decided}, &shell->log, memory_new(problem->count, sizeof(server_id))};
    uint32_t *serials = memory_new(problem->count, sizeof *serials);
    bool sorted = true;
    if (!answers.by_serial || !serials || !add_requests(&entries, problem, serials, &sorted))
        entries.failed = true;
    const bool ran = apply_scenario(shell, label, &entries, &answers.sink, error);
    if (ran && !sorted)
        shell_note(shell,
                   "the arrivals are not sorted; they were served in order of time, which is how "
                   "WHY request:N counts, and are answered in input order");
    if (ran)
        log_answers(&shell->log, shell_core(shell), answers.by_serial, serials, problem->count,
                    problem->as_list);
    free(answers.by_serial);
    if (ran) {
        free(shell->answer_order.serials);
        shell->answer_order =
            (struct answer_order){sorted ? NULL : serials, problem->count, shell->journal.scenario};
    }
    if (!ran || sorted)
        free(serials);
    return ran;
}

static bool start_connections(struct shell *shell, const struct problem *problem,
                              struct error *error)
{
    const struct preferences own = shell->simulation.own;
    const struct pool_plan plan =
        pool_plan_of(problem->servers, problem->capacities, problem->capacity_count);
    const bool implied = problem->jupyter == JUPYTER_SURELY ||
                         (problem->jupyter == JUPYTER_LIKELY && !own.rules_named);
    if (!implied || own.settings.dialect == DIALECT_JUPYTER)
        return apply_start(shell, NULL, plan, error);
    if (own.rules_named && own.settings.rules != RULES_JUPYTER)
        return FAIL(error,
                    "this problem is written for the jupyter rules, not for %s; use --rules "
                    "jupyter or RULES jupyter",
                    rules_names[own.settings.rules]);
    struct settings jupyter = rules_settings(RULES_JUPYTER);
    jupyter.duplicate_id = own.settings.duplicate_id; /* these two exist for its variants */
    jupyter.shutdown = own.settings.shutdown;
    if (!apply_start(shell, &jupyter, plan, error))
        return false;
    shell_note(shell, "this problem's form implies the jupyter rules, which hold until "
                      "the next SERVERS or problem");
    return true;
}

void problem_note_alterations(struct shell *shell)
{
    const struct settings *settings = simulation_problem_settings(&shell->simulation);
    struct setting_set altered = settings_unusual(settings);
    altered.has[SETTING_SEED] = false;
    if (!settings_any(altered) || shell_in_lesson(shell))
        return;
    shell_note(shell, "the %s rules are altered by%s; SET defaults puts them back",
               rules_names[settings->rules], settings_list_of(altered, settings).text);
    shell->loose_ends.carried = (struct setting_set){0};
}

/* Recording costs a large problem a good share of its time, and is of no use if no command follows.
 * We cannot see what follows on a pipe, so there the limit is above the largest problem that the
 * exercises allow. */
static void limit_recording(struct shell *shell, const struct problem *problem)
{
    enum { SMALL_BYTES = 256 << 10, PIPE_BYTES = 8 << 20, LEAST_BYTES_A_REQUEST = 8 };
    const struct source *source = shell->source;
    const bool is_pipe = source->lines.size == 0;
    const int64_t most = is_pipe ? PIPE_BYTES : SMALL_BYTES;
    if (!source->is_last_input || problem->kind == PROBLEM_DISPATCH ||
        !(is_pipe || source_ends_in_request(source)))
        return;
    shell->journal.last_wanted =
        shell->journal.end +
        (problem->declared > most / LEAST_BYTES_A_REQUEST ? 0 : (uint64_t)most);
}

bool problem_run(struct shell *shell, const struct problem *problem, struct error *error)
{
    struct source *source = shell->source;
    if (problem->kind == PROBLEM_DISPATCH) {
        const struct settings plain = rules_settings(RULES_DISPATCH);
        if (!problem_dispatch(shell, problem,
                              shell->simulation.own.settings.rules == RULES_DISPATCH ? NULL
                                                                                     : &plain,
                              TEXT("the dispatch problem"), error))
            return false;
    } else if (!start_connections(shell, problem, error)) {
        return false;
    }
    source->requests = (struct request_count){.has_q = problem->declared >= 0,
                                              .declared = (uint64_t)problem->declared,
                                              .header_line = problem->place.line,
                                              .in_problem = problem->kind != PROBLEM_DISPATCH};
    source->mid_script = false;
    if (!source->told_of_alterations)
        problem_note_alterations(shell);
    source->told_of_alterations = source->kind != SOURCE_PROMPT;
    limit_recording(shell, problem);
    return true;
}

bool problem_finish(struct shell *shell, struct place *place, struct error *error)
{
    const struct request_count count = shell->source->requests;
    shell->source->requests.has_q = false;
    if (!count.has_q || count.seen == count.declared || shell->source->kind == SOURCE_PROMPT)
        return true;
    *place = (struct place){shell->source->line_number, 1};
    error_set(error, ERROR_INPUT, NULL,
              "the problem at line %" PRIu64 " announces %" PRIu64 " request%s, but has %s%" PRIu64,
              count.header_line, count.declared, PLURAL(count.declared),
              count.seen < count.declared ? "only " : "", count.seen);
    if (count.seen > count.declared)
        shell_warn_at(shell, *place, error->message);
    return count.seen > count.declared;
}

#include "teach/check/diagnosis.h"

#include "core/settings/rules.h"
#include "teach/check/cases.h"
#include "teach/check/model.h"

enum { MOST_WAYS = 4, MOST_DETAILS = 2 };

enum mistake_scope {
    FOR_BY_ID = 1 << 0,   /* connections that are rerouted in order of id */
    FOR_BY_TIME = 1 << 1, /* and in any other */
    FOR_DISPATCH = 1 << 2,
    FOR_CONNECTIONS = FOR_BY_ID | FOR_BY_TIME,
    FOR_ALL = FOR_CONNECTIONS | FOR_DISPATCH,
};

/* One mistake can be written in several ways; each is tried alone and with each detail. */
struct wrong_rule {
    struct mistake mistake;
    enum mistake_scope scope;
    uint32_t ways[MOST_WAYS]; /* masks of slips, up to the first 0 */
    uint32_t details[MOST_DETAILS];
    bool yields; /* to a rule above it */
};

static const struct wrong_rule wrong_rules[] = {
    {{"capacity-ignored-for-pins",
      "It ignores capacity for pinned objects. A connection whose object is on a full server "
      "must be rejected."},
     FOR_CONNECTIONS,
     .ways = {SLIP_PIN_BEATS_CAPACITY}},
    {{"capacity-0-unlimited", "It takes capacity 0 as unlimited. Such a server takes nothing."},
     FOR_CONNECTIONS,
     .ways = {SLIP_ZERO_UNLIMITED}},
    {{"ties-to-wrong-side",
      "Among servers that are equally good it takes the highest number. The lowest must win."},
     FOR_ALL,
     .ways = {SLIP_TIE_HIGHEST}},
    {{"load-never-lowered", "It does not lower a server's load on DISCONNECT. The load counts only "
                            "the connections that are active."},
     FOR_CONNECTIONS,
     .ways = {SLIP_LOAD_KEPT},
     .details = {SLIP_EVICTION_KEEPS_LOAD, SLIP_EVICTION_CLEARS_LOAD}},
    {{"pins-never-released",
      "It never releases a pin. An object is pinned only while it has an active connection."},
     FOR_CONNECTIONS,
     .ways = {SLIP_PIN_KEPT, SLIP_PIN_KEPT | SLIP_EVICTION_KEEPS_PIN,
              SLIP_PIN_KEPT | SLIP_EVICTION_CLEARS_OBJECT,
              SLIP_PIN_KEPT | SLIP_EVICTION_CLEARS_SERVER},
     .details = {SLIP_PIN_BEATS_SHUTDOWN, SLIP_PIN_YIELDS_TO_SHUTDOWN}},
    {{"pins-released-early",
      "It releases a pin at the first DISCONNECT. An object stays pinned until its last "
      "connection has gone, so count them."},
     FOR_CONNECTIONS,
     .ways = {SLIP_DISCONNECT_UNPINS, SLIP_DISCONNECT_UNPINS | SLIP_EVICTION_KEEPS_PIN,
              SLIP_DISCONNECT_UNPINS | SLIP_EVICTION_CLEARS_OBJECT},
     .details = {SLIP_PIN_BEATS_SHUTDOWN, SLIP_PIN_YIELDS_TO_SHUTDOWN}},
    {{"full-pin-falls-back",
      "It falls back to another server when the pinned one is full. Such a connection must be "
      "rejected, even if other servers have room."},
     FOR_CONNECTIONS,
     .ways = {SLIP_PIN_YIELDS_WHEN_FULL, SLIP_PIN_YIELDS_WHEN_FULL | SLIP_PIN_STAYS,
              SLIP_PIN_YIELDS_WHEN_FULL | SLIP_EVICTION_CLEARS_OBJECT,
              SLIP_PIN_YIELDS_WHEN_FULL | SLIP_PIN_STAYS | SLIP_EVICTION_CLEARS_OBJECT},
     .details = {SLIP_PIN_YIELDS_TO_SHUTDOWN}},
    {{"ids-as-numbers", "It orders evicted ids as numbers. They must be compared as text, so that "
                        "c10 comes before c2."},
     FOR_BY_ID,
     .ways = {SLIP_ORDER_NUMERIC}},
    {{"evicts-one-at-a-time",
      "It reroutes each connection as it evicts it, while the others still hold their pins and "
      "their places. SHUTDOWN must evict them all first."},
     FOR_CONNECTIONS,
     .ways = {SLIP_EVICTS_IN_TURN, SLIP_EVICTS_IN_TURN | SLIP_EVICTION_CLEARS_OBJECT},
     .details = {SLIP_PIN_BEATS_SHUTDOWN, SLIP_PIN_YIELDS_TO_SHUTDOWN}},
    {{"reroute-order",
      "It reroutes in the wrong order; a hash set, for one, keeps none. WHY, below, gives the "
      "right one. If your version differs, see HELP reroute-order."},
     FOR_CONNECTIONS,
     .ways = {SLIP_ORDER_AS_PRINTED, SLIP_ORDER_NUMERIC},
     .yields = true},
    {{"reroute-target", "It is wrong about whether the server that was shut down may take its own "
                        "connections back; see HELP reroute-to-self."},
     FOR_CONNECTIONS,
     .ways = {SLIP_TARGET_SWAPPED}},
    {{"earliest-freed",
      "It takes the server that was freed earliest. It must take the free one with the lowest "
      "number."},
     FOR_DISPATCH,
     .ways = {SLIP_EARLIEST_FREED, SLIP_EARLIEST_FREED | SLIP_FREED_AS_SEEN,
              SLIP_EARLIEST_FREED | SLIP_FREED_AS_SEEN | SLIP_UNUSED_LAST}},
    /* No input tells these two apart: the one server that is freed is taken again at once. The
     * name is the one that scripts know from 0.1. */
    {{"earliest-freed",
      "Two mistakes give these same answers. Either it frees only one finished server at each "
      "arrival (an if where a while belongs), or it takes the server that was freed earliest. It "
      "must free all that have finished, and take the lowest number."},
     FOR_DISPATCH,
     .ways = {SLIP_EARLIEST_FREED | SLIP_UNUSED_LAST}},
    {{"not-freed-at-completion", "It keeps a server busy at the moment its work ends. A request "
                                 "that arrives exactly then can have it."},
     FOR_DISPATCH,
     .ways = {SLIP_FREED_LATE}},
    {{"numbering-off-by-one", "Its server numbers are off by one; see HELP first-server."},
     FOR_ALL,
     .ways = {SLIP_PRINTS_OFF_BY_ONE, SLIP_READS_OFF_BY_ONE,
              SLIP_PRINTS_OFF_BY_ONE | SLIP_READS_OFF_BY_ONE}},
};

static const struct mistake extra_output = {
    "extra-output", "It prints more than the answer, such as a prompt or lines for debugging. "
                    "Remove them, or send them to standard error."};

struct evidence {
    const struct trial *trials;
    size_t count;
    const struct settings *settings;
    struct buffer log;
    bool failed;
};

static bool slips_reproduce(struct evidence *evidence, uint32_t slips)
{
    bool explains_a_failure = false;
    for (size_t i = 0; i < evidence->count && !evidence->failed; i++) {
        const struct trial *trial = &evidence->trials[i];
        buffer_clear(&evidence->log);
        const enum model_status status = model_run(&trial->exercise, evidence->settings, slips,
                                                   buffer_text(&trial->printed), &evidence->log);
        evidence->failed = status == MODEL_NO_MEMORY;
        if (status != MODEL_ANSWERED)
            continue;
        if (!trial_printed(trial, &evidence->log))
            return false;
        explains_a_failure = explains_a_failure || trial->verdict != VERDICT_PASS;
    }
    return explains_a_failure;
}

static bool rule_reproduces(struct evidence *evidence, const struct wrong_rule *rule)
{
    for (size_t way = 0; way < MOST_WAYS && rule->ways[way] != 0; way++) {
        if (slips_reproduce(evidence, rule->ways[way]))
            return true;
        for (size_t detail = 0; detail < MOST_DETAILS && rule->details[detail] != 0; detail++)
            if (slips_reproduce(evidence, rule->ways[way] | rule->details[detail]))
                return true;
    }
    return false;
}

/* Whether a line has the shape of an answer, be it right or wrong. */
static bool is_like_answer(enum form form, struct text line)
{
    struct text field;
    int64_t server = 0;
    if (form != FORM_DISPATCH)
        text_cut(line, form == FORM_JUPYTER ? ',' : ' ', &field, &line);
    if (form == FORM_JUPYTER)
        text_cut(line, ',', &field, &line);
    return number_scan(text_after(line, text_starts_with(line, "-")), 1, &server) == NUMBER_EXACT;
}

/* Whether the whole answer is there, among text that is none. A prompt shares a line with it. */
static bool is_cluttered(const struct trial *trial)
{
    struct text expected = buffer_text(&trial->answer.log);
    bool has_clutter = false;
    for (struct text rest = buffer_text(&trial->printed), line, next, later; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        text_cut(expected, '\n', &next, &later);
        if (!is_like_answer(trial->exercise.form, line)) {
            has_clutter = true;
            line = text_after(line, line.length - LESSER(next.length, line.length));
        }
        if (text_equal(line, next))
            expected = later;
    }
    return has_clutter && expected.length == 0 && trial_ended_well(trial);
}

/* A run whose clutter grew to a flood has no say. */
static bool only_clutter_fails(const struct trial *trials, size_t count)
{
    bool explains_a_failure = false;
    for (size_t i = 0; i < count; i++) {
        if (trials[i].verdict == VERDICT_PASS || trials[i].run.end == CHILD_FLOODED_OUTPUT)
            continue;
        if (!is_cluttered(&trials[i]))
            return false;
        explains_a_failure = true;
    }
    return explains_a_failure;
}

static enum mistake_scope scope_of(const struct settings *settings)
{
    if (form_of(settings) == FORM_DISPATCH)
        return FOR_DISPATCH;
    return settings->reroute_order == REROUTE_BY_ID ? FOR_BY_ID : FOR_BY_TIME;
}

bool diagnose_mistake(const struct trial *trials, size_t count, const struct settings *settings,
                      const struct mistake **mistake, struct error *error)
{
    struct evidence evidence = {.trials = trials, .count = count, .settings = settings};
    size_t matches = 0;
    for (size_t i = 0; i < COUNT_OF(wrong_rules); i++) {
        const struct wrong_rule *rule = &wrong_rules[i];
        if ((rule->scope & scope_of(settings)) && !(rule->yields && matches > 0) &&
            rule_reproduces(&evidence, rule)) {
            *mistake = &rule->mistake;
            matches++;
        }
    }
    if (matches != 1)
        *mistake = only_clutter_fails(trials, count) ? &extra_output : NULL;
    buffer_free(&evidence.log);
    return !evidence.failed || FAIL_MEMORY(error);
}

static const struct trial *find_input(const struct trial *trials, size_t count,
                                      const struct buffer *input)
{
    for (size_t i = 0; i < count; i++)
        if (text_equal(buffer_text(&trials[i].input), buffer_text(input)))
            return &trials[i];
    return NULL;
}

static bool passes_under(struct judge *judge, const struct settings *settings,
                         const struct trial *trials, size_t count, bool *passes,
                         struct error *error)
{
    struct oracle oracle = judge->oracle;
    oracle.settings = settings;
    bool going = true;
    *passes = true;
    for (size_t i = 0; going && *passes && i < small_case_count(settings); i++) {
        struct trial trial = {0};
        small_case_make(settings, judge->request->seed, i, &trial.exercise);
        going = trial_prepare(&trial, &oracle, error);
        const struct trial *known = find_input(trials, count, &trial.input);
        going = going && (known || trial_run(&trial, judge, judge_patience(judge), error));
        *passes = going && trial_printed(known ? known : &trial, &trial.answer.log);
        trial_free(&trial);
    }
    return going;
}

bool diagnose_rules(struct judge *judge, const struct trial *trials, size_t count,
                    enum rules_id *rules, struct error *error)
{
    const struct settings *present = &judge->request->settings;
    for (*rules = 0; *rules < RULES_COUNT; (*rules)++) {
        const struct settings other = rules_settings(*rules);
        if (form_of(&other) == form_of(present) &&
            !settings_any(settings_both(settings_differences(&other, present),
                                        settings_of(SETTINGS_OF_RULES))))
            continue;
        bool passes = false;
        if (!passes_under(judge, &other, trials, count, &passes, error))
            return false;
        if (passes)
            break;
    }
    return true;
}

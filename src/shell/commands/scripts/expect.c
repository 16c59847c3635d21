/* EXPECT and ECHO. */
#include "shell/call.h"
#include "shell/commands/scripts/subject.h"
#include "shell/paging.h"
#include "shell/telling.h"
#include "study/measure/class_figures.h"
#include "study/measure/range_cells.h"

#include <inttypes.h>
#include <math.h>

enum relation { EQUAL, UNEQUAL, BELOW, AT_MOST, ABOVE, AT_LEAST };

struct expectation {
    struct subject subject;
    enum relation relation;
    struct subject_value expected;
    double tolerance;
};

static bool take_relation(struct text *rest, enum relation *relation, struct error *error)
{
    /* The longer signs come first, as the others are their beginnings. */
    static const struct {
        const char *text;
        enum relation relation;
    } signs[] = {{"<=", AT_MOST}, {">=", AT_LEAST}, {"!=", UNEQUAL}, {"==", EQUAL},
                 {"=", EQUAL},    {"<", BELOW},     {">", ABOVE}};
    *rest = text_trim_start(*rest);
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (text_starts_with(*rest, signs[i].text)) {
            *rest = text_after(*rest, strlen(signs[i].text));
            *relation = signs[i].relation;
            return true;
        }
    }
    return FAIL_AT(error, *rest, "expected one of = != < <= > >= here, as in EXPECT server c1 = 0");
}

/* A bound need not be a value that the setting could have: timeout > 0. */
static bool read_expected(struct shell *shell, struct text word, struct expectation *expectation,
                          struct error *error)
{
    const struct subject *subject = &expectation->subject;
    struct subject_value *expected = &expectation->expected;
    const bool orders = expectation->relation != EQUAL && expectation->relation != UNEQUAL;
    const bool is_bound = orders && subject->type == SUBJECT_SETTING &&
                          subject->kind != CELL_TEXT && is_digit(word.bytes[0]);
    const bool read = is_bound
                          ? figure_parse_value(subject->kind, word, &expected->number, error)
                          : subject_parse_value(shell_core(shell), subject, word, expected, error);
    if (!read)
        return false;
    if (orders && isnan(expected->number))
        return FAIL_AT(error, word, "%s can be compared only by = and !=",
                       expected->word[0] ? show(word).text : "none");
    if (orders)
        warn_of_bare_one(shell, subject->kind, word, expected->number);
    return true;
}

static bool read_tolerance(struct shell *shell, struct text *rest, struct expectation *expectation,
                           struct error *error)
{
    const enum cell_kind kind = expectation->subject.kind;
    const struct subject_value *expected = &expectation->expected;
    struct text margin = *rest;
    if (!tolerance_take_sign(&margin))
        return true;
    if (expected->word[0] && !isfinite(expected->number))
        return FAIL_AT(error, text_trim_start(*rest), "%s is no number, so it takes no tolerance",
                       show(text_of(expected->word)).text);
    if (!tolerance_take(rest, kind, expected->number, &expectation->tolerance, error))
        return false;
    warn_of_bare_one(shell, kind, subject_take_word(&margin, ""), expectation->tolerance);
    return true;
}

static bool read_expectation(struct shell *shell, const struct call *call,
                             struct expectation *expectation, struct text *claim,
                             struct error *error)
{
    const struct subject *subject = &expectation->subject;
    struct text rest = text_trim_start(call->remainder);
    if (rest.length == 0 || rest.bytes[0] == '#')
        return call_fail_missing(call, "what to expect", error);
    if (!subject_take(shell, &rest, true, &expectation->subject, error) ||
        !take_relation(&rest, &expectation->relation, error))
        return false;
    /* A number ends where a tolerance begins: at +, or at the first byte of ±. */
    const bool may_hold_plus = subject->type == SUBJECT_CONNECTION || subject->kind == CELL_TEXT;
    struct text word = subject_take_word(&rest, may_hold_plus ? "" : "+\xc2");
    if (word.length == 0)
        return call_fail_missing(call, "the value", error);
    if (!read_expected(shell, word, expectation, error) ||
        !read_tolerance(shell, &rest, expectation, error))
        return false;
    *claim = text_trim(text_between(call->remainder.bytes, rest.bytes));
    return !word_take_argument(&rest, &word) || call_fail_extra(call, word, error);
}

static bool is_equal(const struct expectation *expectation, const struct subject_value *actual)
{
    const struct subject_value *expected = &expectation->expected;
    if (expected->word[0] && expectation->tolerance == 0)
        return strcmp(actual->word, expected->word) == 0;
    if (isnan(expected->number))
        return isnan(actual->number);
    /* The slack keeps 0.13 within 0.12 +- 0.01, which doubles alone would not. */
    const double slack = expectation->subject.kind == CELL_INT ? 0 : 1e-12 * expected->number;
    return fabs(actual->number - expected->number) <= expectation->tolerance + slack;
}

static bool holds(const struct expectation *expectation, const struct subject_value *actual)
{
    const double value = actual->number;
    const double expected = expectation->expected.number;
    const bool equal = is_equal(expectation, actual);
    switch (expectation->relation) {
    case UNEQUAL:
        return !equal;
    case AT_MOST:
        return equal || value < expected;
    case AT_LEAST:
        return equal || value > expected;
    case BELOW:
        return !equal && value < expected;
    case ABOVE:
        return !equal && value > expected;
    default:
        return equal;
    }
}

/* Of `found`, those that no EXPECT of this scenario has told: a test may look after each change. */
static finding_set take_news(struct shell *shell, finding_set found)
{
    struct told *told = &shell->told;
    const finding_set earlier = told->scenario == shell->journal.scenario ? told->by_expect : 0;
    told->scenario = shell->journal.scenario;
    told->by_expect = earlier | found;
    return found & ~earlier;
}

/* Of a figure that has been measured at both ends; zeroed for any other subject. */
struct subject_ends {
    doubt_set causes;
    enum figure_id id;
    const struct figures *figures;
    const struct figure_ranges *ranges;
};

static struct subject_ends ends_of(const struct shell *shell, const struct subject *subject)
{
    struct named_figure figure;
    struct subject_ends ends = {0};
    if (!shell->simulation.doubts || subject->type != SUBJECT_FIGURE ||
        !named_figure_parse(subject->words, &figure, &(struct error){0}) ||
        !shell_measured_of(shell, figure.class, &ends.figures, &ends.ranges))
        return (struct subject_ends){0};
    ends.id = figure.base;
    ends.causes = ends.ranges->causes[figure.base];
    return ends;
}

static bool tell_what_it_rests_on(struct shell *shell, const struct subject *subject, bool held,
                                  struct error *error)
{
    const struct census census = core_census(shell_core(shell));
    struct named_figure figure;
    if (census.scheduled > 0 && take_news(shell, finding_bit(FINDING_UNFIRED)))
        tell_of_schedule(shell, "EXPECT", 0);
    if (subject->type != SUBJECT_FIGURE ||
        !named_figure_parse(subject->words, &figure, &(struct error){0}))
        return true;
    finding_set found = 0;
    if (figure.base == FIGURE_DROP_RATE && held) {
        const struct figures *figures = shell_measure(shell, true, error);
        if (!figures)
            return false;
        if (figure.class[0])
            figures = figures_of_class(&shell->measured.classes, figure.class);
        found =
            figures && figures_fail_beyond_drops(figures) ? finding_bit(FINDING_OTHER_FAILURES) : 0;
    }
    found = findings_with_doubts(found | shell_findings(shell), ends_of(shell, subject).causes);
    tell_findings(shell, take_news(shell, found), FOR_VERDICT, "", "");
    if (census.requests > 0 && census.requests == shell->loose_ends.requests_at_set &&
        take_news(shell, finding_bit(FINDING_LATE_SET)))
        tell_of_live_late_set(shell);
    return true;
}

static void tell_miss(struct shell *shell, const struct subject *subject, struct text claim,
                      const struct subject_value *actual, server_id server)
{
    struct buffer message = {0};
    buffer_format(&message, "expected %s, but it is ", show(claim).text);
    const struct subject_ends ends = ends_of(shell, subject);
    if (ends.causes)
        range_write_figure(&message, ends.id, ends.figures, ends.ranges);
    else
        cell_write_text(actual->word[0] ? cell_string(actual->word) : subject_cell(subject, actual),
                        &plain_style, &message);
    if (subject->first != subject->last)
        buffer_format(&message, " on server %" PRIu32, core_number(shell_core(shell), server));
    shell_complain(shell, NULL, (struct place){0}, "EXPECT failed: ", buffer_string(&message));
    buffer_free(&message);
    shell_set_status(shell, EXIT_MISSED);
}

static void add_ends(struct table *row, const struct shell *shell, const struct subject *subject)
{
    const struct subject_ends ends = ends_of(shell, subject);
    struct figure_range range = {subject->value.number, subject->value.number};
    if (ends.causes)
        range = ranges_of(ends.ranges, ends.figures, ends.id);
    table_field(row, "actual_low", cell_number(subject->kind, range.low));
    table_field(row, "actual_high", cell_number(subject->kind, range.high));
}

static bool run_expect(struct shell *shell, const struct call *call, struct error *error)
{
    struct expectation expectation = {0};
    struct text claim = TEXT("");

    if (!read_expectation(shell, call, &expectation, &claim, error))
        return false;

    const struct subject *subject = &expectation.subject;
    struct subject_value actual = subject->value;
    server_id server = subject->first;
    while (server < subject->last && holds(&expectation, &actual))
        actual = subject_of_server(shell_core(shell), subject->fact, ++server);
    const bool held = holds(&expectation, &actual);
    if (!held)
        tell_miss(shell, subject, claim, &actual, server);
    if (!tell_what_it_rests_on(shell, subject, held, error))
        return false;
    if (shell->log.format == FORMAT_JSON) {
        struct table row = {0};
        table_field(&row, "expect", cell_text(claim));
        table_field(&row, "expected", subject_cell(subject, &expectation.expected));
        table_field(&row, "actual", subject_cell(subject, &actual));
        table_field(&row, "ok", cell_bool(held));
        if (subject->type == SUBJECT_FIGURE && simulation_has_ranges(&shell->simulation))
            add_ends(&row, shell, subject);
        return shell_add_record(shell, &row, error);
    }
    const struct item done = {.kind = ITEM_MESSAGE, .message = {LEVEL_DONE, "", "ok", "", NULL}};
    if (held && shell->source->kind == SOURCE_PROMPT)
        shell_say(shell, &done.message);
    else if (held && shell->source->kind != SOURCE_LESSON)
        paging_add(shell, &done);
    return true;
}

const struct command expect_command = {
    .name = NAME("EXPECT"),
    .group = GROUP_SCRIPTS,
    .usage = "subject relation value [+- tolerance]",
    .summary = "test a figure or a setting",
    .help = "Makes a script a test. The subject is a figure of STATS, a setting, or moved (see "
            "KEYS). It can also be the word server and an id, whose value is none if that "
            "connection is on no server. The relation is =, !=, <, <=, > or >=. A miss prints both "
            "values and makes the exit status 1, but the script goes on.\n"
            "To test one server, put it after the subject. A range such as 0-9 tests each of them. "
            "These subjects are load, waiting, peak_load, placed, tries, failed, busy, capacity, "
            "weight, speed, workers, backup, name, state and fault. unlimited is above every "
            "number, and off is neither above nor below any.",
    .details = "For a share, a tolerance in per cent is percentage points. For anything else, it "
               "is relative to the value.",
    .example = "CONNECT c1 o1\nEXPECT server c1 = 0\nEXPECT load 2 <= 1\n"
               "EXPECT drop_rate = 0% +- 1%\nEXPECT speed 0-2 = 1\nEXPECT timeout = off",
    .remainder = REMAINDER_TEXT,
    .narrates = true,
    .completes = {COMPLETE_FIGURE, COMPLETE_SUBJECT},
    .keywords = subject_keywords,
    .is_onlooker = true,
    .run = run_expect,
};

static bool run_echo(struct shell *shell, const struct call *call, struct error *error)
{
    struct text text = text_after(call->remainder, text_space_length(call->remainder));
    struct buffer prose = {0};
    text.length = text_trim(text).length > 0 ? (size_t)(text_end(text_trim(text)) - text.bytes) : 0;
    if (shell->log.format == FORMAT_JSON) {
        struct table row = {0};
        table_field(&row, "echo", cell_text(text));
        return shell_add_record(shell, &row, error);
    }
    escape_into(&prose, text);
    buffer_add_char(&prose, '\n');
    return shell_add_story(shell, &prose, error);
}

const struct command echo_command = {
    .name = NAME("ECHO"),
    .group = GROUP_SCRIPTS,
    .usage = "[text]",
    .summary = "narrate",
    .help = "Prints the rest of the line as it stands, wrapped to fit a terminal.",
    .example = "ECHO Now server 0 restarts.",
    .remainder = REMAINDER_TEXT,
    .narrates = true,
    .is_onlooker = true,
    .run = run_echo,
};

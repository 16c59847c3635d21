/* EXPECT and ECHO. */
#include "shell/commands/expect.h"

#include "shell/commands/pool.h"
#include "shell/commands/provisos.h"
#include "study/keys.h"
#include "study/reason.h"

#include <math.h>

const char *const subject_keywords[] = {"server", "load", "moved", NULL};

bool subject_starts(struct text word)
{
    struct error ignored;
    size_t keyword = 0;
    enum figure_id id = FIGURE_SERVERS;
    return keyword_parse(word, "", subject_keywords, &keyword, &ignored) ||
           figure_parse(word, &id, &ignored);
}

/* Takes the next word, which ends early at any of `stops`, so that rejected=0 needs no spaces. */
static struct text take_until(struct text *rest, const char *stops)
{
    struct text after = *rest;
    struct text word;
    word_take_argument(&after, &word);
    for (size_t i = 1; i < word.length; i++)
        if (strchr(stops, word.bytes[i]) &&
            to_lower(word.bytes[i - 1]) != (word.bytes[i] == '+' ? 'e' : '\0'))
            word.length = i;
    *rest = word.length > 0 ? text_between(text_end(word), text_end(*rest)) : after;
    return word;
}

static double server_of(const struct core *core, struct text id)
{
    const server_id server = identity_server(core, id);
    return server == NO_SERVER ? NAN : (double)core_number(core, server);
}

static bool measure_moved(struct shell *shell, double *value, struct error *error)
{
    struct replay scenario;
    struct key_shares shares = {0};
    const bool sampled =
        shell_scenario(shell, &scenario, error) &&
        keys_sample(&shell->simulation, &scenario, shell->key_count, &shares, error);
    free(shares.counts);
    *value = shares.moved;
    return sampled;
}

static bool measure_figure(struct shell *shell, struct text name, struct subject *subject,
                           struct error *error)
{
    enum figure_id id = FIGURE_SERVERS;
    if (!figure_parse(name, &id, error))
        return false;
    struct figures figures = figures_of_counts(shell_core(shell));
    if (figure_is(id, FIGURE_RUNS_OUT) &&
        !figures_measure(shell_core(shell), &figures, &shell->console.progress, error))
        return false;
    subject->kind = figure_table[id].kind;
    subject->value = figures.values[id];
    return true;
}

bool subject_take(struct shell *shell, struct text *rest, struct subject *subject,
                  struct error *error)
{
    const struct core *core = shell_core(shell);
    const struct text name = take_until(rest, "<>=!");
    struct text of;
    server_id server = NO_SERVER;
    *subject =
        (struct subject){.words = name, .kind = CELL_INT, .is_server = text_is(name, "server")};
    if (text_is(name, "moved")) {
        subject->kind = CELL_SHARE;
        return measure_moved(shell, &subject->value, error);
    }
    if (!subject->is_server && !text_is(name, "load"))
        return measure_figure(shell, name, subject, error);
    if (subject->is_server)
        word_take(rest, &of);
    else
        of = take_until(rest, "<>=!");
    if (of.length == 0)
        return FAIL_AT(error, *rest, "%s is missing",
                       subject->is_server ? "the connection's id" : "the server");
    subject->words = text_between(name.bytes, text_end(of));
    if (!subject->is_server && !server_parse(core, of, &server, error))
        return false;
    subject->value = subject->is_server ? server_of(core, of) : core_server(core, server).load;
    return true;
}

/* Takes the longest of `signs` that comes next, and returns its index; or their count. */
static size_t take_sign(struct text *rest, const char *const *signs, size_t count)
{
    size_t index = 0;
    *rest = text_trim_start(*rest);
    while (index < count && !text_starts_with(*rest, signs[index]))
        index++;
    if (index < count)
        *rest = text_after(*rest, strlen(signs[index]));
    return index;
}

static const char *const tolerance_signs[] = {"+-", "+/-", "±"};

bool tolerance_take(struct text *rest, enum cell_kind kind, double expected, double *tolerance,
                    struct error *error)
{
    if (take_sign(rest, tolerance_signs, COUNT_OF(tolerance_signs)) == COUNT_OF(tolerance_signs))
        return true;
    const struct text word = take_until(rest, "");
    const bool relative = kind != CELL_SHARE && text_ends_with(word, "%");
    if (!figure_parse_value(relative ? CELL_SHARE : kind, word, tolerance, error))
        return false;
    *tolerance *= relative ? expected : 1;
    return true;
}

enum relation { AT_MOST, AT_LEAST, UNEQUAL, EQUAL_TWICE, EQUAL, BELOW, ABOVE, RELATION_COUNT };

struct expectation {
    struct subject subject;
    enum relation relation;
    double expected; /* NAN for none */
    double tolerance;
};

static bool read_expected(const struct core *core, struct text word,
                          struct expectation *expectation, struct error *error)
{
    const struct subject *subject = &expectation->subject;
    int64_t number = 0;
    server_id server = NO_SERVER;
    expectation->expected = NAN;
    if (text_is(word, "none") || text_is(word, "null") ||
        (subject->is_server && text_is(word, "-1")))
        return expectation->relation == EQUAL || expectation->relation == UNEQUAL ||
               FAIL_AT(error, word, "none can be compared only by = and !=");
    if (!subject->is_server || number_scan(word, 1, &number) == NUMBER_EXACT)
        return figure_parse_value(subject->kind, word, &expectation->expected, error);
    if (!server_parse(core, word, &server, error))
        return false;
    expectation->expected = core_number(core, server);
    return true;
}

static bool read_expectation(struct shell *shell, const struct call *call,
                             struct expectation *expectation, struct text *claim,
                             struct error *error)
{
    static const char *const signs[] = {"<=", ">=", "!=", "==", "=", "<", ">"};
    struct text rest = text_trim_start(call->remainder);
    struct text word;
    if (rest.length == 0 || rest.bytes[0] == '#')
        return call_fail_missing(call, "what to expect", error);
    if (!subject_take(shell, &rest, &expectation->subject, error))
        return false;
    const size_t sign = take_sign(&rest, signs, RELATION_COUNT);
    if (sign == RELATION_COUNT)
        return FAIL_AT(error, rest,
                       "expected one of = != < <= > >= here, as in EXPECT server c1 = 0");
    expectation->relation = sign == EQUAL_TWICE ? EQUAL : (enum relation)sign;
    word = take_until(&rest, expectation->subject.is_server ? "" : "+\xc2");
    if (word.length == 0)
        return call_fail_missing(call, "the value", error);
    const enum cell_kind kind = expectation->subject.kind;
    if (!read_expected(shell_core(shell), word, expectation, error))
        return false;
    if (expectation->relation != EQUAL && expectation->relation != UNEQUAL)
        proviso_of_bare_one(shell, kind, word, expectation->expected);
    struct text margin = rest;
    if (!tolerance_take(&rest, kind, expectation->expected, &expectation->tolerance, error))
        return false;
    take_sign(&margin, tolerance_signs, COUNT_OF(tolerance_signs));
    proviso_of_bare_one(shell, kind, take_until(&margin, ""), expectation->tolerance);
    *claim = text_trim(text_between(call->remainder.bytes, rest.bytes));
    return !word_take_argument(&rest, &word) || call_fail_extra(call, word, error);
}

static bool holds(const struct expectation *expectation)
{
    const double value = expectation->subject.value;
    const double expected = expectation->expected;
    /* The slack keeps 0.13 within 0.12 +- 0.01, which doubles alone would not. */
    const double tolerance = expectation->tolerance +
                             (expectation->subject.kind == CELL_INT ? 0 : 1e-12 * fabs(expected));
    const bool equal = isnan(expected) ? isnan(value) : fabs(value - expected) <= tolerance;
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

/* Once a scenario: a test may well look at the pool before and after each change. */
static void mind_the_schedule(struct shell *shell)
{
    const uint64_t scenario = shell->journal.scenario + 1;
    if (core_census(shell_core(shell)).scheduled == 0 || shell->expected_early_in == scenario)
        return;
    shell->expected_early_in = scenario;
    proviso_of_schedule(shell, "EXPECT", 0);
}

static bool run_expect(struct shell *shell, const struct call *call, struct error *error)
{
    struct expectation expectation = {0};
    struct text claim = TEXT("");
    if (!read_expectation(shell, call, &expectation, &claim, error))
        return false;
    mind_the_schedule(shell);
    const struct subject *subject = &expectation.subject;
    const bool held = holds(&expectation);
    const struct cell actual = isnan(subject->value)
                                   ? cell_null(subject->is_server ? "none" : "undefined")
                                   : cell_number(subject->kind, subject->value);
    if (!held) {
        struct buffer message = {0};
        buffer_format(&message, "expected %s, but it is ", show(claim).text);
        cell_write_text(actual, &plain_style, &message);
        shell_message(shell, NULL, (struct place){0}, COLOUR_RED,
                      "EXPECT failed: ", buffer_string(&message));
        buffer_free(&message);
        shell_set_status(shell, EXIT_MISSED);
    }
    if (shell->console.format == FORMAT_JSON) {
        struct table row = {0};
        table_field(&row, "expect", cell_text(claim));
        table_field(&row, "expected", cell_number(subject->kind, expectation.expected));
        table_field(&row, "actual", actual);
        table_field(&row, "ok", cell_bool(held));
        return console_object(&shell->console, &row, error);
    }
    if (held && shell->source->kind == SOURCE_PROMPT)
        console_message(&shell->console, "", COLOUR_GREEN, "ok", "");
    return true;
}

const struct command expect_command = {
    .name = NAME("EXPECT"),
    .group = GROUP_SCRIPTS,
    .usage = "subject relation value [+- tolerance]",
    .summary = "test a figure",
    .help = "Makes a script a test. The subject is 'server id' (none if it is on no server), 'load "
            "s', moved, or a figure of STATS; the relation is = != < <= > or >=. A miss prints "
            "both values, the script goes on, and the exit status is 1.",
    .example =
        "CONNECT c1 o1\nEXPECT server c1 = 0\nEXPECT load 2 <= 1\nEXPECT drop_rate = 0% +- 1%",
    .remainder = REMAINDER_TEXT,
    .narrates = true,
    .completes = {COMPLETE_FIGURE, COMPLETE_SUBJECT},
    .keywords = subject_keywords,
    .run = run_expect,
};

static bool run_echo(struct shell *shell, const struct call *call, struct error *error)
{
    struct text text = text_after(call->remainder, text_space_length(call->remainder));
    struct buffer prose = {0};
    text.length = text_trim(text).length > 0 ? (size_t)(text_end(text_trim(text)) - text.bytes) : 0;
    if (shell->console.format == FORMAT_JSON) {
        struct table row = {0};
        table_field(&row, "echo", cell_text(text));
        return console_object(&shell->console, &row, error);
    }
    escape_into(&prose, text);
    buffer_add_char(&prose, '\n');
    return console_prose(&shell->console, &prose, error);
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
    .run = run_echo,
};

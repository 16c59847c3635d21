#include "teach/check/account.h"

#include "base/escape.h"
#include "core/settings/rules.h"
#include "teach/check/shrink.h"

#include <inttypes.h>

enum {
    INDENT = 2,
    LINE_BYTES = 200, /* of a line that is quoted */
    CELL_BYTES = 100,
    INPUT_HEAD = 12, /* lines shown of a long text's start and end */
    INPUT_TAIL = 18,
    ERRORS_HEAD = 5,
    ERRORS_TAIL = 10,
    LINES_BEFORE = 8, /* the first difference */
    LINES_AFTER = 4,
};

struct account_writer {
    const struct judge *judge;
    const struct style *style;
    struct buffer *out;
    struct buffer piece; /* the paragraph or cell being put together */
};

static void drop_piece(struct account_writer *writer)
{
    writer->out->failed = writer->out->failed || writer->piece.failed;
    buffer_clear(&writer->piece);
}

static void end_paragraph(struct account_writer *writer)
{
    style_wrap(writer->style, writer->out, buffer_text(&writer->piece), 0);
    drop_piece(writer);
}

PRINTF_LIKE(2) static void say(struct account_writer *writer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&writer->piece, format, arguments);
    va_end(arguments);
    end_paragraph(writer);
}

/* Wraps each line of escaped prose, keeping its indentation. */
static void say_lines(struct account_writer *writer, struct text prose, uint32_t indent)
{
    for (struct text line; prose.length > 0;) {
        text_cut(prose, '\n', &line, &prose);
        const struct text words = text_trim_start(line);
        const uint32_t column = indent + (uint32_t)(line.length - words.length);
        buffer_repeat(writer->out, " ", column);
        style_wrap(writer->style, writer->out, words, column);
    }
}

static void start_section(struct account_writer *writer, const char *heading)
{
    buffer_add_char(writer->out, '\n');
    style_paint(writer->style, writer->out, COLOUR_BOLD, text_of(heading));
}

/* The start of a text, cut between characters. */
static struct text start_of(struct text text, size_t bytes)
{
    if (text.length <= bytes)
        return text;
    for (int backed = 0; backed < 3 && ((unsigned char)text.bytes[bytes] & 0xC0) == 0x80; backed++)
        bytes--;
    return (struct text){text.bytes, bytes};
}

static size_t count_lines(struct text text)
{
    size_t count = 0;
    for (struct text line; text.length > 0; count++)
        text_cut(text, '\n', &line, &text);
    return count;
}

static void quote_line(struct account_writer *writer, struct text line)
{
    struct text shown = start_of(line, LINE_BYTES);
    const bool cut = shown.length < line.length;
    shown.length -= text_ends_with(shown, "\r");
    for (; text_starts_with(shown, "\t"); shown = text_after(shown, 1))
        buffer_add_string(writer->out, "    ");
    escape_into(writer->out, shown);
    buffer_add_string(writer->out, cut ? "...\n" : "\n");
}

static void quote(struct account_writer *writer, struct text text, size_t head, size_t tail,
                  bool numbered)
{
    const size_t count = count_lines(text);
    const size_t hidden = count > head + tail + 1 ? count - head - tail : 0;
    char digits[NUMBER_MAX_DIGITS];
    const int width = (int)(number_write(digits, count) - digits);
    for (size_t i = 0; i < count; i++) {
        struct text line;
        text_cut(text, '\n', &line, &text);
        if (hidden > 0 && i == head)
            buffer_format(writer->out, "%*s(%zu more lines)\n", INDENT, "", hidden);
        if (i >= head && i < head + hidden)
            continue;
        buffer_repeat(writer->out, " ", INDENT);
        if (numbered)
            buffer_format(writer->out, "%s%*zu%s  ", style_code(writer->style, COLOUR_DIM), width,
                          i + 1, style_code(writer->style, COLOUR_NONE));
        quote_line(writer, line);
    }
}

/* The verdict and what lies behind it. */

static void write_headline(struct account_writer *writer, const struct check_result *result)
{
    const struct check_request *request = writer->judge->request;
    const struct settings *settings = &request->settings;

    style_paint(writer->style, writer->out, COLOUR_BOLD,
                text_of(show(text_of(request->program)).text));
    buffer_add_string(writer->out, ": ");
    style_paint(writer->style, writer->out,
                result->verdict == VERDICT_PASS ? COLOUR_GREEN : COLOUR_RED,
                text_of(verdict_names[result->verdict]));
    buffer_format(writer->out, " under the %s rules\n", rules_names[settings->rules]);
    if (rules_altered(settings)) {
        buffer_add_string(&writer->piece, "Altered by");
        settings_write(&writer->piece, rules_alterations(settings), settings);
        say(writer, ".");
    }
}

static void write_scores(struct account_writer *writer, const struct check_result *result)
{
    struct check_score scores[PART_COUNT];
    memcpy(scores, result->scores, sizeof scores);
    /* Nothing disconnects in a dispatch problem; that work ends is basic to it. */
    if (form_of(&writer->judge->request->settings) == FORM_DISPATCH) {
        scores[PART_BASIC].passed += scores[PART_DISCONNECT].passed;
        scores[PART_BASIC].tried += scores[PART_DISCONNECT].tried;
        scores[PART_DISCONNECT].tried = 0;
    }
    struct table table = {.indent = INDENT};
    for (enum check_part part = 0; part < PART_COUNT; part++) {
        const struct check_score *score = &scores[part];
        if (score->tried == 0)
            continue;
        buffer_format(&writer->piece, "%" PRIu32 "/%" PRIu32, score->passed, score->tried);
        table_field(&table, part_names[part],
                    cell_coloured(cell_text(buffer_text(&writer->piece)),
                                  score->passed == score->tried ? COLOUR_GREEN : COLOUR_RED));
        drop_piece(writer);
    }
    table_write_text(&table, writer->style, writer->out);
    table_free(&table);
}

static const char *heed_text(const struct check_findings *findings)
{
    if (findings->heed == HEEDS_INPUT)
        return "The program passes no basic case.";
    if (findings->heed == HEEDS_NOTHING)
        return "The program never read its input.";
    return findings->failure->printed.length == 0
               ? "The program prints nothing, whatever its input."
               : "The program prints the same, whatever its input.";
}

/* For a program that may have been written for another problem, or lacks its driver. */
static void write_task(struct account_writer *writer, const struct check_findings *findings)
{
    static const struct {
        const char *input;
        const char *output;
    } tasks[] = {
        [FORM_PLAIN] = {"N, the capacities, Q and the requests",
                        "a line such as 'c1 0' for each placement"},
        [FORM_JUPYTER] = {"N, the capacity and the requests",
                          "a line such as 'c1,u1,1' for each placement"},
        [FORM_DISPATCH] = {"n, m, the arrivals and the durations", "each request's server or -1"},
    };
    const enum form form = findings->failure->exercise.form;
    buffer_add_char(writer->out, '\n');
    say(writer,
        "%s It must read %s from standard input, and print %s. If that is not your problem, RULES "
        "tells which rules are yours.%s",
        heed_text(findings), tasks[form].input, tasks[form].output,
        findings->heed == HEEDS_INPUT ? ""
                                      : " If you have written only the function, STARTER python, "
                                        "java, cpp or c prints a driver to put it in.");
}

static void write_diagnosis(struct account_writer *writer, const struct check_findings *findings,
                            const struct check_result *result)
{
    if (findings->right_under != RULES_COUNT) {
        const char *name = rules_names[findings->right_under];
        buffer_add_char(writer->out, '\n');
        say(writer,
            "It is right under the %s%s rules, on all small cases: %s If those are yours, use "
            "--rules %s or RULES %s.",
            findings->right_under == writer->judge->request->settings.rules ? "unaltered " : "",
            name, rules_difference(findings->right_under), name, name);
    }
    if (findings->mistake) {
        start_section(writer, "Mistake");
        buffer_format(writer->out, ": %s\n", findings->mistake->name);
        say(writer, "%s", findings->mistake->explanation);
    }
    const bool is_explained = findings->mistake || findings->right_under != RULES_COUNT;
    if (findings->heed != HEEDS_INPUT || (result->scores[PART_BASIC].passed == 0 && !is_explained))
        write_task(writer, findings);
}

static void write_growth(struct account_writer *writer, const struct growth *growth)
{
    say(writer,
        "Its answer is right, but its processor time grows with the servers times the requests: "
        "%s for this case, against %s with 1/%d of the servers and %s with 1/%d of the requests.",
        seconds_rounded_text(micros_to_seconds(growth->whole)).text,
        seconds_rounded_text(micros_to_seconds(growth->few_servers)).text, GROWTH_DIVISOR,
        seconds_rounded_text(micros_to_seconds(growth->few_requests)).text, GROWTH_DIVISOR);
}

static void write_ending(struct account_writer *writer, const struct check_findings *findings)
{
    const struct trial *failure = findings->failure;
    const struct child_run *run = &failure->run;
    if (run->end == CHILD_EXITED && failure->verdict == VERDICT_WRONG)
        return;
    buffer_add_char(writer->out, '\n');
    if (findings->growth.whole > 0)
        write_growth(writer, &findings->growth);
    else if (run->end == CHILD_EXITED)
        say(writer, "It ended with exit status %d.", run->status);
    else if (run->end == CHILD_SIGNALLED)
        say(writer, "It was killed by signal %d (%s).", run->status, strsignal(run->status));
    else if (run->end == CHILD_TIMED_OUT)
        say(writer, "It did not end in time, %s; the limit is %s a case.",
            run->cost.waited > run->cost.work ? "but slept or waited until it was cut off"
                                              : "and used up its processor time",
            micros_text(writer->judge->request->time_limit).text);
    else
        say(writer, "It flooded its standard %s, and was cut off.",
            run->end == CHILD_FLOODED_OUTPUT ? "output" : "error");
    if (failure->verdict == VERDICT_SLOW && failure->exercise.source == CASE_LARGE)
        say(writer, "Look for a loop over all servers or all connections that runs for each "
                    "request; a heap, an ordered set or a map can take its place.");
}

/* The case. */

static void write_input(struct account_writer *writer, const struct check_findings *findings)
{
    static const char *const sources[] = {[CASE_OWN] = "your own case",
                                          [CASE_EDGE] = "an edge case",
                                          [CASE_RANDOM] = "a random case",
                                          [CASE_LARGE] = "the large case"};
    const struct exercise *exercise = &findings->failure->exercise;
    start_section(writer, "Input");
    buffer_format(writer->out, " (%s", sources[exercise->source]);
    if (exercise->source == CASE_RANDOM || exercise->source == CASE_LARGE)
        buffer_format(writer->out, " of seed=%" PRIu64, writer->judge->request->seed);
    if (exercise->count < findings->unshrunk_count)
        buffer_format(writer->out, ", shrunk from %zu requests", findings->unshrunk_count);
    buffer_add_string(writer->out, "):\n");
    const bool only_size_matters =
        findings->failure->verdict == VERDICT_SLOW && exercise->source == CASE_LARGE;
    quote(writer, buffer_text(&findings->failure->input), only_size_matters ? 5 : INPUT_HEAD,
          only_size_matters ? 0 : INPUT_TAIL, true);
    if (findings->shrinking_cut_short)
        say(writer,
            "Shrinking was cut short at its limit of %s or %d runs; a smaller case may fail too.",
            micros_text(shrink_most_time(writer->judge->request)).text, SHRINK_MOST_RUNS);
}

/* Takes the next line off an output, as a cell. */
static void add_output_cell(struct account_writer *writer, struct table *table, struct text *output,
                            enum colour colour)
{
    if (output->length == 0) {
        table_add(table, cell_coloured(cell_null(colour ? "(nothing)" : ""), colour));
        return;
    }
    struct text line;
    text_cut(*output, '\n', &line, output);
    buffer_add(&writer->piece, line.length > 0 ? start_of(line, CELL_BYTES) : TEXT("(empty line)"));
    buffer_add_string(&writer->piece, line.length > CELL_BYTES ? "..." : "");
    table_add(table, cell_coloured(cell_text(buffer_text(&writer->piece)), colour));
    drop_piece(writer);
}

/* `differing` is the line to mark, or SIZE_MAX. */
static void write_outputs(struct account_writer *writer, const struct trial *trial,
                          size_t differing)
{
    struct text expected = buffer_text(&trial->answer.log);
    struct text printed = buffer_text(&trial->printed);
    const size_t expected_lines = count_lines(expected);
    const size_t printed_lines = count_lines(printed);
    const size_t lines = GREATER(expected_lines, printed_lines);
    const size_t focus = differing == SIZE_MAX ? 0 : differing;
    const size_t first = focus - LESSER(focus, (size_t)LINES_BEFORE);
    const size_t end = LESSER(lines, focus + 1 + LINES_AFTER);
    start_section(writer, "Output");
    if (first > 0 || end < lines)
        buffer_format(writer->out, " (%zu line%s expected, %zu printed)", expected_lines,
                      PLURAL(expected_lines), printed_lines);
    buffer_add_string(writer->out, lines > 0 ? ":\n" : ": none expected, and none printed.\n");
    if (lines == 0)
        return;

    struct table table = {.indent = INDENT};
    const bool by_request = trial->exercise.form == FORM_DISPATCH; /* from 0, as WHY counts */
    table_column(&table, by_request ? "request" : "line", COLUMN_PLAIN);
    table_column(&table, "expected", COLUMN_PLAIN);
    table_column(&table, "printed", COLUMN_PLAIN);
    table_column(&table, "", COLUMN_TEXT_ONLY);
    for (size_t i = 0; i < first; i++) {
        struct text line;
        text_cut(expected, '\n', &line, &expected);
        text_cut(printed, '\n', &line, &printed);
    }
    for (size_t i = first; i < end; i++) {
        table_add(&table, cell_count(by_request ? i : i + 1));
        add_output_cell(writer, &table, &expected, i == differing ? COLOUR_GREEN : COLOUR_NONE);
        add_output_cell(writer, &table, &printed, i == differing ? COLOUR_RED : COLOUR_NONE);
        table_add(&table, cell_string(i == differing ? "<- the first difference" : ""));
    }
    table_write_text(&table, writer->style, writer->out);
    table_free(&table);
}

static void write_errors(struct account_writer *writer, const struct child_run *run)
{
    if (run->error_bytes == 0)
        return;
    start_section(writer, "Standard error");
    if (run->error_bytes > run->errors.length)
        buffer_format(writer->out, " (the end of %" PRIu64 " bytes)", run->error_bytes);
    buffer_add_string(writer->out, ":\n");
    quote(writer, buffer_text(&run->errors), ERRORS_HEAD, ERRORS_TAIL, false);
}

/* WHY tells where a connection went, but not why it was its turn. */
static void write_turn(struct account_writer *writer)
{
    static const char *const orders[] = {
        [REROUTE_BY_ID] = "in ascending order of id, as text",
        [REROUTE_BY_ARRIVAL] = "in the order they came to it, where a reroute is a new arrival",
        [REROUTE_OLDEST] = "in the order they first connected",
    };
    buffer_format(&writer->piece,
                  "SHUTDOWN evicts all of a server's connections, and then reroutes them %s.",
                  orders[writer->judge->request->settings.reroute_order]);
    say_lines(writer, buffer_text(&writer->piece), INDENT);
    drop_piece(writer);
}

static bool write_why(struct account_writer *writer, const struct trial *trial,
                      const struct first_difference *difference, struct error *error)
{
    const struct oracle *oracle = &writer->judge->oracle;
    const struct exercise *exercise = &trial->exercise;
    struct why_answer why = {0};
    size_t served = 0;
    const bool asked = answer_locate(oracle, exercise, difference, &served, error) &&
                       answer_explain(oracle, exercise, difference, &why, error);
    start_section(writer, "WHY");
    if (exercise->form == FORM_DISPATCH)
        buffer_add_string(writer->out, ", for the first difference:\n");
    else
        buffer_format(writer->out, ", for line %zu:\n", difference->line + 1);
    if (served > 0 && exercise->requests[served - 1].verb == VERB_SHUTDOWN)
        write_turn(writer);
    if (asked && why.found) {
        say_lines(writer, buffer_text(&why.before), INDENT);
        why.scene.indent += INDENT;
        table_write_text(&why.scene, writer->style, writer->out);
        say_lines(writer, buffer_text(&why.after), INDENT);
    } else if (asked) {
        say_lines(writer, TEXT("Nothing is left to place, so the output must end before it."),
                  INDENT);
    }
    why_answer_free(&why);
    return asked;
}

static bool write_case(struct account_writer *writer, const struct check_findings *findings,
                       struct error *error)
{
    const struct trial *trial = findings->failure;
    const struct first_difference difference =
        answer_compare(buffer_text(&trial->answer.log), buffer_text(&trial->printed));
    const bool differs = difference.expected.bytes || difference.printed.bytes;
    write_input(writer, findings);
    if (trial->verdict != VERDICT_SLOW)
        write_outputs(writer, trial, differs ? difference.line : SIZE_MAX);
    write_errors(writer, &trial->run);
    /* Where a program merely broke off, the rules are not what is wrong. */
    const bool rules_matter = trial->verdict == VERDICT_WRONG ||
                              (trial->verdict == VERDICT_CRASH && difference.printed.bytes);
    return !differs || !rules_matter || write_why(writer, trial, &difference, error);
}

bool findings_write(const struct judge *judge, const struct check_findings *findings,
                    const struct style *style, struct check_result *result, struct error *error)
{
    struct account_writer writer = {.judge = judge, .style = style, .out = &result->account};
    bool written = true;
    write_headline(&writer, result);
    write_scores(&writer, result);
    if (findings->stopped_early)
        say(&writer, "It had to be cut off too often, so some cases were not tried.");
    else if (result->scores[PART_LARGE].tried == 0)
        say(&writer, "The large case is tried once all others pass.");
    say_lines(&writer, buffer_text(&findings->notes), 0);
    if (findings->failure) {
        write_diagnosis(&writer, findings, result);
        write_ending(&writer, findings);
        written = write_case(&writer, findings, error);
    }
    buffer_free(&writer.piece);
    return written && (!(result->account.failed || findings->notes.failed) || FAIL_MEMORY(error));
}

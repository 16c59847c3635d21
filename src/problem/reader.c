#include "problem/reader.h"

#include "base/cursor.h"
#include "base/escape.h"
#include "input/words.h"
#include "problem/reader_steps.h"
#include "problem/reader_within.h"

/* More lines than this are no title, but a file of some other kind. */
enum { MOST_TITLE_LINES = 20 };

void problem_reader_free(struct problem_reader *reader)
{
    problem_reader_abandon(reader);
    buffer_free(&reader->unescaped);
}

void problem_offer(struct problem_reader *reader, struct text line, uint64_t number,
                   enum line_class class)
{
    reader->was_paused = reader->class == LINE_IS_PAUSE;
    reader->answer_is_early = reader->answer_is_early && class != LINE_IS_END;
    reader->line = reader->rest = line;
    reader->line_number = number;
    reader->class = class == LINE_IS_OTHER && vocabulary_is_filler(line) ? LINE_IS_BLANK : class;
    reader->busy = true;
    reader->scanning = false;
}

static bool is_text(const struct problem_reader *reader)
{
    return reader->class == LINE_IS_OTHER || reader->class == LINE_IS_MISTYPED;
}

/* "Input:" or "Example 2:" with the problem after it. */
static bool labels_problem(struct problem_heading heading)
{
    return heading.kind == HEADING_INPUT ||
           (heading.kind == HEADING_EXAMPLE && vocabulary_opening(heading.rest) != OPENING_NONE);
}

static enum problem_step start_problem(struct problem_reader *reader, struct text text)
{
    reader->state = READER_HEADER;
    reader->start = reader->place;
    reader->rest = text;
    reader->scanning = true;
    return STEP_DONE;
}

static bool is_answer_allowed(const struct problem_context *context)
{
    return context->between_problems || context->at_prompt;
}

/* "Output:", "expected = [", or an "Explanation", which is passed over in the same way. */
static enum problem_step start_answer(struct problem_reader *reader, struct problem_heading heading)
{
    const bool has_text = text_trim(heading.rest).length > 0;
    reader->state = READER_ANSWER;
    reader->answer = has_text ? ANSWER_LINES : ANSWER_AWAITED;
    reader->answer_is_typed = false;
    reader_done(reader);
    if (text_mentions(heading.text, "xplanation") || text_mentions(heading.text, "XPLANATION"))
        return WARN(reader->error, "skipped '%s' and the text under it", show(heading.text).text);
    expected_free(&reader->expected);
    expected_add(&reader->expected, heading.rest, reader->place);
    reader->answer_is_early = heading.assigns && !reader->context->awaits_output;
    return STEP_DONE;
}

/* A word as short as the "A" of "A first try" is close to some command by chance. An assignment is
 * meant to have an effect, whatever its name. */
static bool looks_mistyped(const struct problem_reader *reader)
{
    struct text rest = reader->line;
    struct text verb;
    if (text_contains(reader->line, '='))
        return true;
    return reader->class == LINE_IS_MISTYPED && word_take(&rest, &verb) && verb.length > 2 &&
           !vocabulary_is_prose(reader->line);
}

static enum problem_step hold_title(struct problem_reader *reader)
{
    const struct text line = text_trim(reader->line);
    reader->state = READER_TITLE;
    reader->place = reader_place_of(reader, line);
    return backlog_add(&reader->held, line, reader->place, reader->error)
               ? reader_done(reader)
               : reader_give_up(reader, STEP_FAILED);
}

/* Output that was pasted below a problem without a label. Its lines are added next. */
static enum problem_step start_unlabelled_answer(struct problem_reader *reader)
{
    reader->state = READER_ANSWER;
    reader->answer = ANSWER_LINES;
    reader->answer_is_typed = reader->answer_is_early = false;
    expected_free(&reader->expected);
    expected_add(&reader->expected, TEXT(""), reader->place);
    return WARN(reader->error,
                "took this for the expected output; a line 'Output:' above it would say so");
}

/* No problem starts with a list of results. */
static bool starts_listed_answer(const struct problem_reader *reader)
{
    return reader->context->awaits_output && is_answer_allowed(reader->context) &&
           cursor_at(text_trim_start(reader->line), '[') && expected_starts_results(reader->line);
}

/* No problem has followed the held lines, so they were no title. Results below a problem are its
 * expected output, and anything else is run as a command. */
static enum problem_step end_title(struct problem_reader *reader)
{
    struct backlog *held = &reader->held;
    const struct text first = backlog_peek(held, &reader->place);
    if (!reader->context->awaits_output || !expected_starts_results(first) ||
        vocabulary_heading(first).kind != HEADING_NONE)
        return reader_release(reader);
    const enum problem_step step = start_unlabelled_answer(reader);
    for (struct place place; held->count > 0 && expected_is_result(backlog_peek(held, &place));) {
        const struct text line = backlog_take(held, &place);
        expected_add(&reader->expected, line, place);
    }
    reader->releasing = held->count > 0;
    if (!is_text(reader) || !expected_is_result(reader->line))
        reader->state = READER_IDLE;
    return step;
}

static enum problem_step meet_when_idle(struct problem_reader *reader)
{
    if (!is_text(reader))
        return reader->class == LINE_IS_COMMAND ? reader_pass_line(reader) : reader_done(reader);
    const struct problem_heading heading = vocabulary_heading(reader->line);
    reader->place = reader_place_of(reader, text_trim_start(reader->line));
    if (labels_problem(heading)) {
        start_problem(reader, heading.rest);
        return WARN(reader->error, "skipped the label '%s'", show(heading.text).text);
    }
    if (starts_listed_answer(reader))
        return start_unlabelled_answer(reader);
    if (vocabulary_opening(reader->line) != OPENING_NONE)
        return start_problem(reader, reader->line);
    if (heading.kind == HEADING_ANSWER && is_answer_allowed(reader->context))
        return start_answer(reader, heading);
    return looks_mistyped(reader) || !reader->context->between_problems ? reader_pass_line(reader)
                                                                        : hold_title(reader);
}

static enum problem_step meet_after_title(struct problem_reader *reader)
{
    if (reader->class == LINE_IS_BLANK)
        return reader_done(reader);
    if (is_text(reader) && (vocabulary_opening(reader->line) != OPENING_NONE ||
                            labels_problem(vocabulary_heading(reader->line)))) {
        const struct text title = backlog_take(&reader->held, &reader->place);
        reader->state = reader->held.count > 0 ? READER_TITLE : READER_IDLE;
        return WARN(reader->error, "skipped the title '%s' above the problem", show(title).text);
    }
    if (reader->held.count < MOST_TITLE_LINES && is_text(reader) && !looks_mistyped(reader))
        return hold_title(reader);
    return end_title(reader);
}

static enum problem_step meet_in_remains(struct problem_reader *reader)
{
    if (is_text(reader) && vocabulary_opening(reader->line) == OPENING_BARE)
        return reader_done(reader);
    reader->state = READER_IDLE;
    return STEP_DONE;
}

/* The expected output lasts to a blank line, unless it is double-spaced. Prose may follow it. */
static enum problem_step meet_in_answer(struct problem_reader *reader)
{
    if (reader->class == LINE_IS_BLANK) {
        reader->answer = reader->answer == ANSWER_AWAITED ? ANSWER_AWAITED : ANSWER_AFTERWORD;
        return reader_done(reader);
    }
    if (reader->class == LINE_IS_PAUSE && !reader->was_paused &&
        (reader->answer == ANSWER_AWAITED || reader->answer_is_typed)) {
        reader->answer_is_typed = true;
        return reader_done(reader);
    }
    const enum opening opening = vocabulary_opening(reader->line);
    const bool is_result = expected_is_result(reader->line);
    const bool goes_on = reader->answer != ANSWER_AFTERWORD || vocabulary_is_prose(reader->line) ||
                         (is_result && opening == OPENING_NONE &&
                          expected_is_continued(&reader->expected, reader->line));
    if (!is_text(reader) || opening == OPENING_NAMED || !goes_on ||
        vocabulary_heading(reader->line).kind != HEADING_NONE) {
        reader->state = READER_IDLE;
        return STEP_DONE;
    }
    if (is_result && reader->expected.place.line > 0)
        expected_add(&reader->expected, reader->line, reader_place_of(reader, reader->line));
    reader->answer = GREATER(reader->answer, ANSWER_LINES);
    return reader_done(reader);
}

static bool has_whole_answer(const struct problem_reader *reader)
{
    return reader->expected.place.line > 0 && reader->state == READER_IDLE && !reader->releasing &&
           !reader->answer_is_early;
}

static enum problem_step advance(struct problem_reader *reader)
{
    if (reader->releasing)
        return reader_release(reader);
    if (reader->scanning)
        return reader_scan(reader);
    switch (reader->state) {
    case READER_IDLE:
        return meet_when_idle(reader);
    case READER_TITLE:
        return meet_after_title(reader);
    case READER_REMAINS:
        return meet_in_remains(reader);
    case READER_ANSWER:
        return meet_in_answer(reader);
    case READER_HEADER:
    case READER_REQUESTS:
        break;
    }
    return reader_meet_in_problem(reader);
}

/* A step that has nothing to tell gives STEP_DONE, but leaves the reader busy. */
enum problem_step problem_next(struct problem_reader *reader, const struct problem_context *context,
                               struct error *error)
{
    enum problem_step step = STEP_DONE;
    reader->context = context;
    reader->error = error;
    if (reader->answer_is_given)
        expected_free(&reader->expected);
    while (step == STEP_DONE && reader->busy && !has_whole_answer(reader))
        step = advance(reader);
    reader->answer_is_given = step == STEP_DONE && has_whole_answer(reader);
    return reader->answer_is_given ? STEP_EXPECTED : step;
}

#include "problem/reader_within.h"

#include "base/escape.h"
#include "input/lines.h"
#include "input/words.h"
#include "problem/reader_steps.h"

static enum problem_step read_header(struct problem_reader *reader, struct text request)
{
    struct place ignored;
    if (reader->held.count > 0)
        request = backlog_peek(&reader->held, &ignored);
    reader->place = reader->start;
    if (!verdict_read(&reader->draft, reader->context, request, &reader->problem, &reader->place,
                      reader->error))
        return reader_give_up(reader, STEP_FAILED);
    if (reader->draft.has_requests || reader->problem.kind == PROBLEM_DISPATCH)
        reader->answer_is_early = false;
    draft_end_header(&reader->draft);
    reader->state = READER_REQUESTS;
    return STEP_PROBLEM;
}

/* Ends a problem whose requests, if it has any, were held back or follow as lines of their own. */
static enum problem_step conclude(struct problem_reader *reader, struct text request)
{
    const struct draft *draft = &reader->draft;
    if (draft->header.count == 0 && draft->has_requests && draft->function == FUNCTION_NONE) {
        reader->state = READER_REQUESTS; /* for the pool that there is */
        return reader_release(reader);
    }
    if (draft->header.count == 0 && draft->unset && !draft->has_requests) {
        reader->place = reader->start;
        return reader_give_up(
            reader, WARN(reader->error, "skipped the call, which has only variables in it"));
    }
    const enum problem_step step = read_header(reader, request);
    reader->releasing = step == STEP_PROBLEM;
    return step;
}

static enum problem_step end_line(struct problem_reader *reader)
{
    struct draft *draft = &reader->draft;
    draft_end_line(draft);
    if (draft->nesting.depth > 0)
        return reader_done(reader);
    const bool is_empty_list = draft->has_requests && !draft->named && draft->header.count == 0 &&
                               draft->function == FUNCTION_NONE;
    if (draft->header_over || is_empty_list) {
        reader_end_problem(reader);
        return STEP_DONE;
    }
    if (!verdict_is_final(draft, reader->context) && (draft->named || !draft->has_requests))
        return reader_done(reader);
    reader->scanning = false;
    reader->class = LINE_IS_BLANK; /* nothing is left of it */
    return conclude(reader, TEXT(""));
}

/* Leaves the request in `command`. */
static bool read_request(struct problem_reader *reader, const struct token *token)
{
    struct buffer *text = &reader->unescaped;
    buffer_clear(text);
    if (token->kind == TOKEN_REQUEST)
        buffer_add(text, token->text);
    else if (!token_unescape(token->text, text, reader->error))
        return false;
    if (!buffer_reserve(text, LINE_PADDING))
        return FAIL_MEMORY(reader->error);
    memset(text->bytes + text->length, 0, LINE_PADDING);
    reader->command = buffer_text(text);
    return true;
}

/* `before` is the rest of the line from the token on. */
static enum problem_step take_request(struct problem_reader *reader, const struct token *token,
                                      struct text before)
{
    struct draft *draft = &reader->draft;
    if (!read_request(reader, token))
        return reader_give_up(reader, STEP_FAILED);
    /* A test may set `requests` first, and give the pool in the lines or the call that follow. */
    if (draft->role == ARG_REQUESTS && draft->header.count < 2 && draft->nesting.depth > 0) {
        draft->has_requests = true;
        return backlog_add(&reader->held, reader->command, reader->place, reader->error)
                   ? STEP_DONE
                   : reader_give_up(reader, STEP_FAILED);
    }
    if (reader->held.count > 0) {
        (void)FAIL_AT(reader->error, token->text, "the problem gives %s twice",
                      role_name(ARG_REQUESTS));
        return reader_give_up(reader, STEP_FAILED);
    }
    if (draft->header.count > 0 || draft->function != FUNCTION_NONE) {
        reader->rest = before;
        draft->has_requests = true;
        return read_header(reader, reader->command);
    }
    if (!draft->header_over)
        draft_end_header(draft);
    reader->state = READER_REQUESTS;
    return STEP_COMMAND;
}

/* A plain header's other lines are numbers too, and must not start a problem of their own. */
static enum problem_step fail_token(struct problem_reader *reader)
{
    const struct draft *draft = &reader->draft;
    const bool is_plain = !draft->named && !draft->header_over && draft->function == FUNCTION_NONE;
    problem_reader_abandon(reader);
    reader->state = is_plain ? READER_REMAINS : READER_IDLE;
    return STEP_FAILED;
}

/* A token after `==` or the like. A variable there stands for a list that was given before. */
static bool keep_expected(struct problem_reader *reader, const struct token *token)
{
    struct buffer *text = &reader->unescaped;
    buffer_clear(text);
    if (token->kind != TOKEN_STRING && vocabulary_name(token->text).role == ARG_ANSWER)
        return true;
    if (token->kind == TOKEN_LIST)
        buffer_add_char(text, '[');
    else if (token->kind != TOKEN_STRING)
        buffer_add(text, token->text);
    else if (!token_unescape(token->text, text, reader->error))
        return false;
    expected_add(&reader->expected, buffer_text(text), reader->place);
    return !text->failed || FAIL_MEMORY(reader->error);
}

enum problem_step reader_scan(struct problem_reader *reader)
{
    struct draft *draft = &reader->draft;
    for (struct token token;;) {
        const struct text before = reader->rest;
        const bool was_in_answer = draft->nesting.in_answer;
        reader->place = reader_place_of(reader, before);
        if (!token_take(&reader->rest, &token, reader->error))
            return reader_give_up(reader, STEP_FAILED);
        if (token.kind == TOKEN_END)
            return end_line(reader);
        reader->place = reader_place_of(reader, token.text);
        if (draft_is_request(draft, &token))
            return take_request(reader, &token, before);
        if (!draft_take(draft, &token, reader->rest, &reader->place, reader->error))
            return fail_token(reader);
        if (was_in_answer && !keep_expected(reader, &token))
            return reader_give_up(reader, STEP_FAILED);
    }
}

/* A command, or the end of the input, has come where the problem could have gone on. */
static enum problem_step interrupt(struct problem_reader *reader)
{
    const struct draft *draft = &reader->draft;
    const struct text line = text_trim_start(reader->line);
    const bool is_request = reader->class == LINE_IS_COMMAND && starts_with_request(line);
    const bool in_brackets = draft->nesting.depth > 0;
    reader->place = in_brackets ? draft->nesting.opened : reader->start;
    if (!in_brackets && draft->header.count == 0 && !draft->has_requests &&
        reader->class == LINE_IS_COMMAND)
        return reader_give_up(reader, STEP_DONE); /* there was only a label */
    if (reader->context->at_prompt &&
        (in_brackets || !verdict_is_enough(draft, reader->context, is_request)))
        return reader_give_up(reader, WARN(reader->error, "abandoned the unfinished problem"));
    if (in_brackets) {
        (void)FAIL(reader->error, "this bracket is never closed");
        return reader_give_up(reader, STEP_FAILED);
    }
    return conclude(reader, is_request ? line : TEXT(""));
}

/* Whether a line of text outside all brackets is no part of the problem above it. */
static bool starts_something_else(const struct problem_reader *reader)
{
    const struct draft *draft = &reader->draft;
    const struct problem_heading heading = vocabulary_heading(reader->line);
    if (heading.kind != HEADING_NONE)
        return !heading.assigns && (draft->header.count > 0 || draft->has_requests);
    if (!draft->has_requests)
        return !draft->named && layout_dispatch_fit(&draft->header) != DISPATCH_NOT_YET &&
               vocabulary_starts_call(reader->line);
    const enum problem_role role = vocabulary_first_role(reader->line);
    return role != ARG_NONE ? draft_has(draft, role)
                            : vocabulary_opening(reader->line) != OPENING_NAMED;
}

enum problem_step reader_meet_in_problem(struct problem_reader *reader)
{
    const struct draft *draft = &reader->draft;
    const bool in_brackets = draft->nesting.depth > 0;
    switch (reader->class) {
    case LINE_IS_BLANK:
        return reader_done(reader);
    case LINE_IS_PAUSE:
        return !in_brackets && (draft->has_requests ||
                                layout_dispatch_fit(&draft->header) != DISPATCH_NOT_YET)
                   ? conclude(reader, TEXT(""))
                   : reader_done(reader);
    case LINE_IS_END:
        return interrupt(reader);
    case LINE_IS_COMMAND:
        if (!in_brackets || draft->row_open || !starts_with_request(text_trim_start(reader->line)))
            return interrupt(reader);
        break;
    case LINE_IS_MISTYPED:
    case LINE_IS_OTHER:
        if (!in_brackets && starts_something_else(reader))
            return interrupt(reader);
        /* A mistyped first request gets its own error, with a suggestion. */
        if (!in_brackets && reader->class == LINE_IS_MISTYPED &&
            !text_contains(reader->line, '=') && !text_contains(reader->line, ':'))
            return reader_pass_line(reader);
        break;
    }
    reader->scanning = true;
    return STEP_DONE;
}

#include "input/problem.h"

#include "base/escape.h"
#include "input/lines.h"
#include "input/words.h"

#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *name;
    enum role role;
    bool jupyter;
} names[] = {
    {"n", ROLE_SERVERS, false},
    {"numservers", ROLE_SERVERS, false},
    {"numtargets", ROLE_SERVERS, true},
    {"m", ROLE_M, false},
    {"cap", ROLE_CAPACITIES, false},
    {"caps", ROLE_CAPACITIES, false},
    {"capacity", ROLE_CAPACITIES, false},
    {"capacities", ROLE_CAPACITIES, false},
    {"maxconnections", ROLE_CAPACITIES, false},
    {"maxconnectionspertarget", ROLE_CAPACITIES, true},
    {"q", ROLE_Q, false},
    {"arrival", ROLE_ARRIVALS, false},
    {"arrivals", ROLE_ARRIVALS, false},
    {"arrivaltime", ROLE_ARRIVALS, false},
    {"arrivaltimes", ROLE_ARRIVALS, false},
    {"burst", ROLE_DURATIONS, false},
    {"bursttime", ROLE_DURATIONS, false},
    {"bursttimes", ROLE_DURATIONS, false},
    {"duration", ROLE_DURATIONS, false},
    {"durations", ROLE_DURATIONS, false},
    {"requests", ROLE_REQUESTS, false},
};

static enum role role_of(struct text name, bool *jupyter)
{
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (token_is_named(name, names[i].name)) {
            *jupyter = names[i].jupyter;
            return names[i].role;
        }
    }
    return ROLE_NONE;
}

/* Whether a call is of that function, as in solution.assign_requests(. */
static bool calls(struct text name, const char *function)
{
    for (struct text object, method; text_cut(name, '.', &object, &method);)
        name = method;
    return token_is_named(name, function);
}

static bool starts_problem(struct text line)
{
    struct token token;
    struct error ignored;
    bool jupyter = false;
    if (!token_take(&line, &token, &ignored))
        return false;
    if (token.kind == TOKEN_NAME) {
        const enum role role = role_of(token.text, &jupyter);
        return jupyter || (role != ROLE_NONE && role != ROLE_CAPACITIES); /* capacity=2 wants SET */
    }
    if (token.kind == TOKEN_CALL)
        return calls(token.text, "assignrequests") || calls(token.text, "routerequests");
    if (token.kind == TOKEN_STRING)
        return starts_with_request(text_trim_start(token.text));
    return token.kind == TOKEN_NUMBER || token.kind == TOKEN_LIST || token.kind == TOKEN_GROUP;
}

static void forget_header(struct problem_reader *reader)
{
    header_free(&reader->header);
    reader->role = ROLE_NONE;
    reader->row_open = reader->list_open = false;
    reader->dispatch_named = reader->jupyter_named = reader->named = false;
}

void problem_reader_abandon(struct problem_reader *reader)
{
    forget_header(reader);
    reader->state = READER_IDLE;
    reader->depth = 0;
    reader->busy = reader->scanning = false;
}

void problem_reader_free(struct problem_reader *reader)
{
    problem_reader_abandon(reader);
    buffer_free(&reader->scratch);
}

void problem_offer(struct problem_reader *reader, struct text line, uint64_t number,
                   enum line_class class)
{
    reader->line = reader->rest = line;
    reader->line_number = number;
    reader->class = class;
    reader->busy = true;
    reader->scanning = false;
}

static struct place place_of(const struct problem_reader *reader, struct text text)
{
    return (struct place){reader->line_number, (size_t)(text.bytes - reader->line.bytes) + 1};
}

static enum problem_step done(struct problem_reader *reader)
{
    reader->busy = reader->scanning = false;
    return STEP_DONE;
}

/* A command that showed up the fault is still run, where the shell goes on after errors. */
static enum problem_step give_up(struct problem_reader *reader, enum problem_step step)
{
    const bool command_waits = !reader->scanning && reader->class == LINE_IS_COMMAND;
    problem_reader_abandon(reader);
    reader->busy = command_waits;
    return step;
}

static enum problem_step pass_line(struct problem_reader *reader)
{
    reader->command = reader->line;
    reader->place = place_of(reader, reader->line);
    done(reader);
    return STEP_COMMAND;
}

/* Ending the header. */

static bool fail_two_readings(struct problem_reader *reader, struct thousands run,
                              struct error *error)
{
    char written[64] = "";
    char listed[64] = "";
    int64_t joined = 0;
    for (size_t i = 0; i < run.count; i++) {
        const int64_t group = reader->header.numbers[run.first + i].millionths / SECOND;
        snprintf(written + strlen(written), 8, i == 0 ? "%d" : ",%03d", (int)group);
        snprintf(listed + strlen(listed), 12, i == 0 ? "%d" : " and %d", (int)group);
        joined = joined * 1000 + group;
    }
    reader->place = header_place(&reader->header, run.first);
    return FAIL(error,
                "%s can be the one number %" PRId64
                " or the %zu numbers %s; write it without commas, or with a space after each",
                written, joined, run.count, listed);
}

static bool read_header(struct problem_reader *reader, enum problem_kind kind, bool jupyter,
                        struct error *error)
{
    const bool as_list =
        layout_read(&reader->header, kind, jupyter, &reader->problem, &reader->place, error);
    const struct thousands run = header_find_thousands(&reader->header);
    if (run.count == 0 || (!as_list && error->kind == ERROR_MEMORY))
        return as_list;

    struct header joined = {0};
    struct problem other;
    struct place other_place;
    struct error other_error;
    const bool as_number = header_join_thousands(&reader->header, &joined, &other_error) &&
                           layout_read(&joined, kind, jupyter, &other, &other_place, &other_error);
    header_free(&joined);
    const bool no_memory = !as_number && other_error.kind == ERROR_MEMORY;
    if (!as_number && !no_memory && !(as_list && run.has_leading_zero))
        return as_list;
    if (as_number && !as_list && run.has_leading_zero) {
        reader->problem = other;
        return true;
    }
    if (as_number)
        problem_free(&other);
    problem_free(&reader->problem);
    return no_memory ? FAIL_MEMORY(error) : fail_two_readings(reader, run, error);
}

static enum jupyter_sign jupyter_sign(const struct problem_reader *reader, struct text request)
{
    struct text fields = text_trim_start(request);
    struct text field;
    struct text verb;
    if (reader->jupyter_named)
        return JUPYTER_SURELY;
    if (!text_cut(fields, ',', &verb, &fields) || text_contains(verb, ' ') ||
        text_contains(verb, '\t'))
        return JUPYTER_NO;
    uint32_t count = 0;
    while (word_take_field(&fields, &field) && !text_starts_with(field, "for="))
        count++;
    if (count == 3)
        return JUPYTER_SURELY;
    return reader->header.row_count == 1 && reader->header.count == 2 ? JUPYTER_LIKELY : JUPYTER_NO;
}

static bool is_dispatch(const struct problem_reader *reader, const struct problem_context *context,
                        bool request_follows)
{
    const struct header *header = &reader->header;
    if (reader->dispatch_named || layout_means_dispatch(header))
        return true;
    if (request_follows || layout_is_statement(header))
        return false;
    /* n m and two rows have no other reading, even when their lengths are wrong. */
    const bool two_rows = header->row_count == 3 && header->rows[0].count == 2 &&
                          header->rows[2].count > 1 &&
                          (micros)(header->count - 2) * SECOND != header->numbers[0].millionths;
    return context->dispatch_rules || two_rows || layout_dispatch_fit(header) != DISPATCH_NOT_YET;
}

/* `request` is the first one, or empty if none follows. */
static enum problem_step end_header(struct problem_reader *reader,
                                    const struct problem_context *context, struct text request,
                                    struct error *error)
{
    const enum problem_kind kind =
        is_dispatch(reader, context, request.length > 0) ? PROBLEM_DISPATCH : PROBLEM_CONNECTIONS;
    const enum jupyter_sign sign = jupyter_sign(reader, request);
    if (!read_header(reader, kind, context->jupyter_dialect || sign == JUPYTER_SURELY, error))
        return give_up(reader, STEP_FAILED);
    reader->problem.jupyter = sign;
    reader->problem.as_list = reader->problem.as_list || reader->dispatch_named;
    reader->place = reader->problem.place;
    forget_header(reader);
    reader->state = reader->depth > 0 ? READER_REQUESTS : READER_IDLE;
    return STEP_PROBLEM;
}

static bool header_is_whole(const struct problem_reader *reader,
                            const struct problem_context *context)
{
    const struct header *header = &reader->header;
    const enum dispatch_fit fit = layout_dispatch_fit(header);
    const bool rows_are_in =
        header->row_count == 3 && header->rows[0].count == 2 && context->dispatch_rules &&
        (micros)header->rows[1].count * SECOND >= header->numbers[1].millionths &&
        context->at_prompt;
    const bool lists_are_in =
        header_find(header, ROLE_ARRIVALS)
            ? header_find(header, ROLE_DURATIONS) && header_find(header, ROLE_SERVERS)
            : layout_means_dispatch(header) && !header_find(header, ROLE_DURATIONS);
    return reader->dispatch_named || lists_are_in || rows_are_in || fit == DISPATCH_SURELY ||
           (fit == DISPATCH_FITS && context->dispatch_rules) ||
           (layout_is_statement(header) && !reader->named);
}

/* Reading tokens. */

static bool start_row(struct problem_reader *reader, bool listed, struct error *error)
{
    if (reader->role != ROLE_NONE && header_find(&reader->header, reader->role))
        return FAIL(error, "the problem gives the same value twice");
    reader->row_open =
        header_add_row(&reader->header, reader->line_number, reader->role, listed, error);
    reader->role = ROLE_NONE;
    return reader->row_open;
}

static bool take_number(struct problem_reader *reader, const struct token *token,
                        struct error *error)
{
    struct header *header = &reader->header;
    if (reader->role == ROLE_REQUESTS)
        return FAIL_AT(error, token->text, "expected a quoted request, not %s",
                       show(token->text).text);
    if ((!reader->row_open && !start_row(reader, reader->list_open, error)) ||
        !header_add_number(header, token, place_of(reader, token->text).column, error))
        return false;
    if (header->count > 1 ||
        (header->rows[0].role != ROLE_NONE && header->rows[0].role != ROLE_SERVERS))
        return true;
    if (header->rows[0].listed)
        return FAIL_AT(error, token->text,
                       "a problem starts with the number of servers, not with a list");
    int64_t servers = 0;
    return header_whole(header, 0, "the number of servers", 1, PROBLEM_MAX_SERVERS, &servers,
                        &reader->place, error);
}

static bool take_name(struct problem_reader *reader, struct text name, struct error *error)
{
    bool jupyter = false;
    reader->role = role_of(name, &jupyter);
    reader->jupyter_named = reader->jupyter_named || jupyter;
    reader->named = true;
    reader->row_open = reader->list_open = false;
    return reader->role != ROLE_NONE ||
           FAIL_AT(error, name, "a problem has no value called '%s'", show(name).text);
}

static bool take_bracket(struct problem_reader *reader, const struct token *token,
                         struct error *error)
{
    if (token->kind == TOKEN_CLOSE) {
        if (reader->depth == 0)
            return FAIL_AT(error, token->text, "this '%c' closes nothing", token->text.bytes[0]);
        reader->depth--;
        if (reader->state == READER_HEADER && reader->list_open && !reader->row_open &&
            !start_row(reader, true, error))
            return false;
    } else if (reader->depth++ == 0) {
        reader->opened = place_of(reader, token->text);
    }
    reader->dispatch_named = reader->dispatch_named ||
                             (token->kind == TOKEN_CALL && calls(token->text, "assignrequests"));
    reader->jupyter_named =
        reader->jupyter_named || (token->kind == TOKEN_CALL && calls(token->text, "routerequests"));
    reader->list_open = token->kind == TOKEN_LIST;
    reader->row_open = false;
    return true;
}

static bool take_header_token(struct problem_reader *reader, const struct token *token,
                              struct error *error)
{
    if (token->kind == TOKEN_OTHER || token->kind == TOKEN_STRING || token->kind == TOKEN_REQUEST)
        return FAIL_AT(error, token->text, "expected %s, not '%s'",
                       reader->state == READER_REQUESTS ? "a quoted request" : "a number",
                       show(token->text).text);
    if (token->kind != TOKEN_NUMBER && token->kind != TOKEN_NAME)
        return take_bracket(reader, token, error);
    if (reader->state == READER_REQUESTS)
        return FAIL_AT(error, token->text, "'%s' comes after the requests; they must come last",
                       show(token->text).text);
    return token->kind == TOKEN_NUMBER ? take_number(reader, token, error)
                                       : take_name(reader, token->text, error);
}

static enum problem_step pass_request(struct problem_reader *reader, const struct token *token,
                                      struct error *error)
{
    struct buffer *scratch = &reader->scratch;
    buffer_clear(scratch);
    if (token->kind == TOKEN_REQUEST)
        buffer_add(scratch, token->text);
    else if (!token_unescape(token->text, scratch, error))
        return give_up(reader, STEP_FAILED);
    if (!buffer_reserve(scratch, LINE_PADDING)) {
        (void)FAIL_MEMORY(error);
        return give_up(reader, STEP_FAILED);
    }
    memset(scratch->bytes + scratch->length, 0, LINE_PADDING);
    reader->command = buffer_text(scratch);
    reader->place = place_of(reader, token->text);
    return STEP_COMMAND;
}

/* An empty list of requests leaves an empty last row. */
static bool drop_empty_requests(struct problem_reader *reader)
{
    struct header *header = &reader->header;
    const bool found = header->row_count > 0 && header->rows[header->row_count - 1].count == 0 &&
                       !reader->dispatch_named && !layout_means_dispatch(header);
    header->row_count -= found;
    return found;
}

static enum problem_step end_line(struct problem_reader *reader,
                                  const struct problem_context *context, struct error *error)
{
    reader->row_open = reader->row_open && reader->list_open;
    if (reader->depth > 0)
        return done(reader);
    const bool no_requests = reader->state == READER_HEADER && drop_empty_requests(reader);
    if (reader->state == READER_REQUESTS || (no_requests && reader->header.row_count == 0))
        problem_reader_abandon(reader);
    else if (no_requests || header_is_whole(reader, context)) {
        const enum problem_step step = end_header(reader, context, TEXT(""), error);
        done(reader);
        return step;
    }
    return done(reader);
}

static enum problem_step scan(struct problem_reader *reader, const struct problem_context *context,
                              struct error *error)
{
    for (struct token token;;) {
        const struct text before = reader->rest;
        reader->place = (struct place){reader->line_number, 0};
        if (!token_take(&reader->rest, &token, error))
            return give_up(reader, STEP_FAILED);
        if (token.kind == TOKEN_END)
            return end_line(reader, context, error);
        const bool is_request =
            (token.kind == TOKEN_STRING || token.kind == TOKEN_REQUEST) && !reader->dispatch_named;
        if (is_request && reader->header.count > 0) {
            reader->rest = before;
            const enum problem_step step = end_header(reader, context, token.text, error);
            reader->state = step == STEP_PROBLEM ? READER_REQUESTS : reader->state;
            return step;
        }
        if (is_request) {
            reader->state = READER_REQUESTS;
            return pass_request(reader, &token, error);
        }
        if (!take_header_token(reader, &token, error))
            return give_up(reader, STEP_FAILED);
    }
}

/* What a line means in each state. */

static enum problem_step meet_when_idle(struct problem_reader *reader,
                                        const struct problem_context *context, struct error *error)
{
    const struct text line = text_trim(reader->line);
    struct text label;
    struct text after;
    if (reader->class == LINE_IS_COMMAND)
        return pass_line(reader);
    if (reader->class != LINE_IS_MISTYPED && reader->class != LINE_IS_OTHER)
        return done(reader);
    reader->place = place_of(reader, line);
    const bool has_label = text_cut(line, ':', &label, &after);
    const bool labelled_input = has_label && text_ends_with(label, "input");
    if (labelled_input || starts_problem(line)) {
        reader->state = READER_HEADER;
        reader->scanning = true;
        reader->rest = labelled_input ? after : line;
        if (!labelled_input)
            return scan(reader, context, error);
        error_set(error, ERROR_INPUT, NULL, "skipped '%s:'", show(label).text);
        return STEP_WARNING;
    }
    if (reader->class == LINE_IS_MISTYPED || !context->between_problems)
        return pass_line(reader);
    if (text_ends_with(label, "output") || text_is(label, "explanation")) {
        reader->state = READER_ANSWER;
        reader->answer_seen = after.length > 0;
        error_set(error, ERROR_INPUT, NULL, "skipped '%s', up to the next blank line or command",
                  show(label).text);
        done(reader);
        return STEP_WARNING;
    }
    reader->state = READER_TITLE;
    reader->opened = reader->place;
    snprintf(reader->title, sizeof reader->title, "%.*s",
             (int)LESSER(line.length, sizeof reader->title), line.bytes);
    return done(reader);
}

static enum problem_step meet_after_title(struct problem_reader *reader, struct error *error)
{
    struct text title = text_of(reader->title);
    struct text word;
    const bool is_text = reader->class == LINE_IS_OTHER || reader->class == LINE_IS_MISTYPED;
    const bool problem_follows = is_text && (starts_problem(reader->line) ||
                                             text_starts_with(text_trim(reader->line), "input"));
    if (reader->class == LINE_IS_BLANK || (reader->class == LINE_IS_OTHER && !problem_follows))
        return done(reader);
    reader->state = READER_IDLE;
    reader->place = reader->opened;
    if (problem_follows) {
        error_set(error, ERROR_INPUT, NULL, "skipped the title '%s' above the problem",
                  show(title).text);
        return STEP_WARNING;
    }
    word_take(&title, &word);
    error_set(error, ERROR_INPUT, NULL, "unknown command '%s'; HELP lists the commands",
              show(word).text);
    return STEP_FAILED;
}

static enum problem_step meet_in_answer(struct problem_reader *reader,
                                        const struct problem_context *context, struct error *error)
{
    const bool is_text = reader->class == LINE_IS_OTHER || reader->class == LINE_IS_MISTYPED;
    if (is_text && !text_starts_with(text_trim(reader->line), "input")) {
        reader->answer_seen = true;
        return done(reader);
    }
    if (reader->class == LINE_IS_BLANK && !reader->answer_seen)
        return done(reader);
    reader->state = READER_IDLE;
    return meet_when_idle(reader, context, error);
}

/* A command, or the end of the input, has come where the problem could have gone on. */
static enum problem_step interrupt(struct problem_reader *reader,
                                   const struct problem_context *context, struct error *error)
{
    const struct header *header = &reader->header;
    const struct text line = text_trim_start(reader->line);
    const bool is_request = reader->class == LINE_IS_COMMAND && starts_with_request(line);
    const bool whole = reader->depth == 0 &&
                       ((is_request && header->count > 1 && !context->dispatch_rules) ||
                        layout_dispatch_fit(header) != DISPATCH_NOT_YET ||
                        (header->count == 3 && header->row_count > 1 && !context->dispatch_rules));
    reader->place =
        reader->depth > 0 || header->count == 0 ? reader->opened : header_place(header, 0);
    if (context->at_prompt && !whole) {
        error_set(error, ERROR_INPUT, NULL, "abandoned the unfinished problem");
        return give_up(reader, STEP_WARNING);
    }
    if (reader->depth > 0) {
        error_set(error, ERROR_INPUT, NULL, "this bracket is never closed");
        return give_up(reader, STEP_FAILED);
    }
    if (header->count == 0 && reader->class == LINE_IS_COMMAND) {
        give_up(reader, STEP_DONE);
        return pass_line(reader);
    }
    if (!is_request && !is_dispatch(reader, context, false) &&
        (header->count < 2 || reader->named)) {
        error_set(error, ERROR_INPUT, NULL, "the problem ends early: its %s missing",
                  header->count < 2 ? "capacities and requests are" : "requests are");
        return give_up(reader, STEP_FAILED);
    }
    return end_header(reader, context, is_request ? line : TEXT(""), error);
}

static enum problem_step meet_in_problem(struct problem_reader *reader,
                                         const struct problem_context *context, struct error *error)
{
    const bool listed_request = reader->depth > 0 && !reader->row_open &&
                                starts_with_request(text_trim_start(reader->line));
    const bool answer_follows = text_starts_with(text_trim_start(reader->line), "output");
    if (reader->class == LINE_IS_PAUSE && reader->depth == 0 &&
        layout_dispatch_fit(&reader->header) != DISPATCH_NOT_YET)
        return end_header(reader, context, TEXT(""), error);
    if (reader->class == LINE_IS_BLANK || reader->class == LINE_IS_PAUSE)
        return done(reader);
    if (reader->class == LINE_IS_END || (reader->class == LINE_IS_COMMAND && !listed_request) ||
        answer_follows)
        return interrupt(reader, context, error);
    /* A mistyped first request gets its own error, with a suggestion. */
    if (reader->class == LINE_IS_MISTYPED && reader->depth == 0 &&
        !text_contains(reader->line, '=') && !text_contains(reader->line, ':'))
        return pass_line(reader);
    reader->scanning = true;
    return scan(reader, context, error);
}

enum problem_step problem_next(struct problem_reader *reader, const struct problem_context *context,
                               struct error *error)
{
    if (reader->scanning)
        return scan(reader, context, error);
    switch (reader->state) {
    case READER_IDLE:
        return meet_when_idle(reader, context, error);
    case READER_TITLE:
        return meet_after_title(reader, error);
    case READER_ANSWER:
        return meet_in_answer(reader, context, error);
    case READER_HEADER:
    case READER_REQUESTS:
        break;
    }
    return meet_in_problem(reader, context, error);
}

bool problem_read_call(struct text arguments, struct problem *problem, struct error *error)
{
    const struct problem_context context = {.dispatch_rules = true};
    struct problem_reader reader = {.state = READER_HEADER, .dispatch_named = true};
    problem_offer(&reader, arguments, 1, LINE_IS_OTHER);
    reader.scanning = true;
    enum problem_step step = problem_next(&reader, &context, error);
    if (step == STEP_DONE) {
        problem_offer(&reader, arguments, 1, LINE_IS_END);
        step = problem_next(&reader, &context, error);
    }
    if (step != STEP_PROBLEM && !error->at && reader.place.column > 0)
        error->at = arguments.bytes + reader.place.column - 1;
    *problem = reader.problem;
    problem_reader_free(&reader);
    return step == STEP_PROBLEM;
}

/* Reads the student's own case: one problem and its requests, with no other commands. */
#include "teach/check/cases.h"

#include "base/escape.h"
#include "core/settings/rules.h"
#include "input/lines.h"
#include "input/words.h"
#include "problem/reader.h"

#include <inttypes.h>

enum { MOST_NOTES = 5 };

struct case_reading {
    const char *path;
    const struct settings *settings;
    struct exercise *exercise;
    struct buffer *notes;
    uint32_t note_count;
    struct problem_reader reader;
    int64_t declared;
    uint64_t line; /* of a fault, or 0 */
};

static void add_note(struct case_reading *reading, const char *note)
{
    if (reading->note_count++ < MOST_NOTES)
        buffer_format(reading->notes, "%s: %s\n", show(text_of(reading->path)).text, note);
}

static bool fail_foreign(struct error *error)
{
    return FAIL(error, "a case holds one problem and nothing else: its numbers, then CONNECT, "
                       "DISCONNECT and SHUTDOWN requests");
}

static bool fail_other_rules(const struct case_reading *reading, const char *kind,
                             enum rules_id wanted, struct error *error)
{
    return FAIL(error, "this is a %s problem, but the rules are %s; try --rules %s or RULES %s",
                kind, rules_names[reading->settings->rules], rules_names[wanted],
                rules_names[wanted]);
}

static bool take_problem(struct case_reading *reading, const struct problem *problem,
                         struct error *error)
{
    const struct settings *settings = reading->settings;
    struct exercise *exercise = reading->exercise;
    const bool dispatch = problem->kind == PROBLEM_DISPATCH;
    if (exercise->servers > 0)
        return FAIL(error, "a second problem starts here, but a case holds only one");
    if (dispatch && exercise->form != FORM_DISPATCH)
        return fail_other_rules(reading, "dispatch", RULES_DISPATCH, error);
    if (problem->jupyter == JUPYTER_SURELY && !dispatch && exercise->form != FORM_JUPYTER)
        return fail_other_rules(reading, "jupyter", RULES_JUPYTER, error);
    if (!dispatch && exercise->form == FORM_DISPATCH)
        return fail_other_rules(reading, "connection", RULES_RESTART, error);

    const uint32_t unstated =
        settings->capacity == UNLIMITED ? constraints_of(settings).capacity : settings->capacity;
    for (server_id server = 0; server < problem->servers; server++) {
        const uint32_t capacity = problem->capacity_count == 0
                                      ? unstated
                                      : problem->capacities[server % problem->capacity_count];
        if (exercise->form == FORM_JUPYTER && problem->capacity_count > 0 &&
            capacity != problem->capacities[0])
            return FAIL(error, "a jupyter problem has one capacity for all servers");
        exercise_add_server(exercise, capacity);
    }
    for (size_t i = 0; dispatch && i < problem->count; i++)
        exercise_add(exercise, (struct case_request){.verb = VERB_REQUEST,
                                                     .arrival = problem->arrivals[i],
                                                     .duration = problem->durations[i],
                                                     .line = problem->place.line});
    bool sorted = true;
    for (size_t i = 1; dispatch && i < problem->count; i++)
        sorted = sorted && problem->arrivals[i - 1] <= problem->arrivals[i];
    if (!sorted)
        add_note(reading, "the arrivals are not sorted, and WHY counts requests in order of time");
    reading->declared = problem->declared;
    return !exercise->failed || FAIL_MEMORY(error);
}

static bool take_shutdown(struct case_reading *reading, const struct operands *operands,
                          struct error *error)
{
    const int64_t first = reading->settings->first_server;
    int64_t number = 0;
    if (operands->count != 1)
        return FAIL(error, "expected SHUTDOWN and one server");
    if (!number_parse(operands->values[0], "the server", first,
                      first + reading->exercise->servers - 1, &number, error))
        return false;
    exercise_add(reading->exercise, (struct case_request){.verb = VERB_SHUTDOWN,
                                                          .server = (server_id)(number - first),
                                                          .line = reading->line});
    return true;
}

static bool check_id(struct text id, bool jupyter, struct error *error)
{
    struct text rest = id;
    struct text word;
    if (id.length > MAX_ID_BYTES)
        return FAIL(error, "an id has at most %d bytes", MAX_ID_BYTES);
    if (!word_take(&rest, &word) || rest.length > 0 || (jupyter && text_contains(id, ',')))
        return FAIL(error, "'%s' cannot be an id in this problem's input", show(id).text);
    return true;
}

static const char *usage_of(bool connects, bool jupyter)
{
    if (jupyter)
        return connects ? "CONNECT,id,user[,object]" : "DISCONNECT,id[,user,object]";
    return connects ? "CONNECT id object" : "DISCONNECT id";
}

static bool take_request(struct case_reading *reading, struct text command, struct error *error)
{
    struct exercise *exercise = reading->exercise;
    struct text verb;
    const struct operands operands = request_split(command, &verb);
    const bool jupyter = exercise->form == FORM_JUPYTER;
    const bool connects = text_is(verb, "CONNECT");
    if (verb.length == 0 && operands.count == 0)
        return true;
    if (exercise->servers == 0 || exercise->form == FORM_DISPATCH)
        return fail_foreign(error);
    if (text_is(verb, "SHUTDOWN"))
        return take_shutdown(reading, &operands, error);
    if (!connects && !text_is(verb, "DISCONNECT"))
        return fail_foreign(error);

    const size_t least = connects ? 2 : 1;
    if (operands.count < least || operands.count > (jupyter ? MOST_OPERANDS : least))
        return FAIL(error, "expected %s", usage_of(connects, jupyter));
    struct word words[MOST_OPERANDS] = {0};
    for (size_t i = 0; i < operands.count; i++) {
        if (!check_id(operands.values[i], jupyter, error))
            return false;
        words[i] = exercise_keep(exercise, operands.values[i]);
    }
    exercise_add(exercise, (struct case_request){.verb = connects ? VERB_CONNECT : VERB_DISCONNECT,
                                                 .id = words[0],
                                                 .user = jupyter ? words[1] : (struct word){0},
                                                 .object = words[jupyter ? 2 : 1],
                                                 .line = reading->line});
    return true;
}

static enum line_class class_of(struct text line)
{
    line = text_trim(line);
    if (line.length == 0 || line.bytes[0] == '#')
        return LINE_IS_BLANK;
    return starts_with_request(line) ? LINE_IS_COMMAND : LINE_IS_OTHER;
}

static bool take_line(struct case_reading *reading, struct text line, uint64_t number,
                      enum line_class class, struct error *error)
{
    const struct exercise *exercise = reading->exercise;
    struct problem_reader *reader = &reading->reader;
    problem_offer(reader, line, number, class);
    bool taken = true;
    while (taken && reader->busy) {
        const struct problem_context context = {
            .dispatch_rules = exercise->form == FORM_DISPATCH,
            .jupyter_dialect = exercise->form == FORM_JUPYTER,
            .between_problems = exercise->servers == 0 || exercise->form == FORM_DISPATCH ||
                                (int64_t)exercise->count >= reading->declared,
            .awaits_output = exercise->servers > 0};
        const enum problem_step step = problem_next(reader, &context, error);
        reading->line = reader->place.line;
        if (step == STEP_PROBLEM) {
            taken = take_problem(reading, &reader->problem, error);
            problem_free(&reader->problem);
        } else if (step == STEP_COMMAND) {
            taken = take_request(reading, reader->command, error);
        } else if (step == STEP_WARNING) {
            add_note(reading, error->message);
        } else if (step == STEP_FAILED) {
            taken = false;
        }
    }
    return taken;
}

static bool take_lines(struct case_reading *reading, struct lines *lines, struct error *error)
{
    for (struct text line;;) {
        const enum line_status status = lines_next(lines, &line, error);
        reading->line = lines->number;
        if (status == LINE_FAILED)
            return false;
        if (status == LINE_END)
            return take_line(reading, TEXT(""), lines->number, LINE_IS_END, error);
        if (!take_line(reading, line, lines->number, class_of(line), error))
            return false;
    }
}

static bool check_whole(struct case_reading *reading, struct error *error)
{
    const struct exercise *exercise = reading->exercise;
    reading->line = 0;
    if (exercise->failed)
        return FAIL_MEMORY(error);
    if (exercise->servers == 0)
        return FAIL(error, "there is no problem in this file");
    if (reading->declared > (int64_t)exercise->count)
        return FAIL(error, "the problem announces %" PRId64 " request%s but has %zu",
                    reading->declared, PLURAL(reading->declared), exercise->count);
    if (reading->declared >= 0 && reading->declared < (int64_t)exercise->count)
        add_note(reading, "it has more requests than it announces; the program gets them all");
    return true;
}

static void add_place(const struct case_reading *reading, struct error *error)
{
    const struct error bare = *error;
    error_set(error, ERROR_INPUT, NULL, "%s", show(text_of(reading->path)).text);
    if (reading->line > 0)
        error_append(error, ":%" PRIu64, reading->line);
    error_append(error, ": %s", bare.message);
}

bool own_case_read(const char *path, const struct settings *settings, struct exercise *exercise,
                   struct buffer *notes, struct error *error)
{
    *exercise = (struct exercise){.form = form_of(settings), .source = CASE_OWN};
    struct lines lines;
    if (!lines_open(&lines, path, error))
        return false;
    struct case_reading reading = {
        .path = path, .settings = settings, .exercise = exercise, .notes = notes, .declared = -1};
    const bool read = take_lines(&reading, &lines, error) && check_whole(&reading, error);
    if (!read && error->kind == ERROR_INPUT)
        add_place(&reading, error);
    problem_reader_free(&reading.reader);
    lines_close(&lines);
    return read;
}

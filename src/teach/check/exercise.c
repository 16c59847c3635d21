#include "teach/check/exercise.h"

#include "base/memory.h"
#include "core/policy/policy.h"

enum form form_of(const struct settings *settings)
{
    if (settings->rules == RULES_DISPATCH)
        return FORM_DISPATCH;
    return settings->dialect == DIALECT_JUPYTER ? FORM_JUPYTER : FORM_PLAIN;
}

enum choosing choosing_of(const struct settings *settings)
{
    static const char *const names[] = {
        [CHOOSE_FEWEST] = "least-conn", [CHOOSE_FIRST] = "first", [CHOOSE_IN_TURN] = "round-robin"};
    enum choosing choosing = 0;
    while (choosing < CHOOSE_OTHERWISE && strcmp(settings->policy->name, names[choosing]) != 0)
        choosing++;
    return choosing;
}

struct constraints constraints_of(const struct settings *settings)
{
    /* The jupyter exercise has no statement; it gets the lesser of the other two's limits. */
    static const struct constraints stated[RULES_COUNT] = {
        [RULES_RESTART] = {.servers = 200000, .requests = 200000, .capacity = 200000},
        [RULES_FAILOVER] = {.servers = 100000, .requests = 200000, .capacity = 1000000000},
        [RULES_DISPATCH] = {.servers = 100000, .requests = 100000, .seconds = 1000000000},
        [RULES_JUPYTER] = {.servers = 100000, .requests = 200000, .capacity = 200000},
    };
    return stated[settings->rules];
}

void exercise_free(struct exercise *exercise)
{
    free(exercise->capacities);
    free(exercise->requests);
    buffer_free(&exercise->words);
    *exercise = (struct exercise){0};
}

void exercise_copy(struct exercise *copy, const struct exercise *exercise)
{
    *copy = (struct exercise){
        .form = exercise->form, .source = exercise->source, .part = exercise->part};
    exercise_keep(copy, buffer_text(&exercise->words));
    for (server_id server = 0; server < exercise->servers; server++)
        exercise_add_server(copy, exercise->capacities[server]);
    for (size_t i = 0; i < exercise->count; i++)
        exercise_add(copy, exercise->requests[i]);
}

void exercise_add_server(struct exercise *exercise, uint32_t capacity)
{
    exercise->failed = exercise->failed || !RESERVE(exercise->capacities, exercise->server_room,
                                                    (size_t)exercise->servers + 1);
    if (exercise->failed)
        return;
    const bool shares = exercise->form == FORM_JUPYTER && exercise->servers > 0;
    exercise->capacities[exercise->servers++] = shares ? exercise->capacities[0] : capacity;
}

void exercise_add(struct exercise *exercise, struct case_request request)
{
    exercise->failed = exercise->failed ||
                       !RESERVE(exercise->requests, exercise->request_room, exercise->count + 1);
    if (!exercise->failed)
        exercise->requests[exercise->count++] = request;
}

struct word exercise_keep(struct exercise *exercise, struct text text)
{
    const size_t start = exercise->words.length;
    buffer_add(&exercise->words, text);
    exercise->failed = exercise->failed || exercise->words.failed;
    return (struct word){start, exercise->words.length - start};
}

static struct case_request request_of(struct exercise *exercise, enum case_verb verb,
                                      struct text id, struct text object)
{
    struct case_request request = {.verb = verb};
    request.id = exercise_keep(exercise, id);
    request.object = exercise_keep(exercise, object);
    if (exercise->form == FORM_JUPYTER) {
        /* Few users, so that a program that pins by user is found out. */
        const char user[] = {'u', (char)('1' + (unsigned char)id.bytes[id.length - 1] % 3)};
        request.user = exercise_keep(exercise, (struct text){user, sizeof user});
    }
    return request;
}

void exercise_add_connect(struct exercise *exercise, struct text id, struct text object)
{
    exercise_add(exercise, request_of(exercise, VERB_CONNECT, id, object));
}

void exercise_add_ending(struct exercise *exercise, size_t connect)
{
    if (exercise->failed)
        return;
    struct case_request request = exercise->requests[connect];
    request.verb = VERB_DISCONNECT;
    exercise_add(exercise, request);
}

void exercise_add_disconnect(struct exercise *exercise, struct text id)
{
    for (size_t i = exercise->count; i-- > 0;) {
        if (text_equal(exercise_text(exercise, exercise->requests[i].id), id)) {
            exercise_add_ending(exercise, i);
            return;
        }
    }
    exercise_add(exercise, request_of(exercise, VERB_DISCONNECT, id, TEXT("o0")));
}

struct text exercise_text(const struct exercise *exercise, struct word word)
{
    return (struct text){buffer_text(&exercise->words).bytes + word.start, word.length};
}

static void write_number(struct buffer *out, uint64_t value, char after)
{
    char digits[NUMBER_MAX_DIGITS];
    buffer_add(out, text_between(digits, number_write(digits, value)));
    buffer_add_char(out, after);
}

static void write_times(const struct exercise *exercise, bool durations, struct buffer *out)
{
    for (size_t i = 0; i < exercise->count; i++) {
        const struct case_request *request = &exercise->requests[i];
        buffer_add_string(out, i > 0 ? " " : "");
        buffer_add_string(
            out, micros_seconds_text(durations ? request->duration : request->arrival).text);
    }
    buffer_add_char(out, '\n');
}

static void write_request(const struct exercise *exercise, const struct case_request *request,
                          uint32_t first_server, struct buffer *out)
{
    static const char *const verbs[] = {"CONNECT", "DISCONNECT", "SHUTDOWN"};
    const bool jupyter = exercise->form == FORM_JUPYTER;
    const char separator = jupyter ? ',' : ' ';
    buffer_add_string(out, verbs[request->verb]);
    buffer_add_char(out, separator);
    if (request->verb == VERB_SHUTDOWN) {
        write_number(out, request->server + first_server, '\n');
        return;
    }
    buffer_add(out, exercise_text(exercise, request->id));
    /* A DISCONNECT has both of these, or neither. */
    const bool in_full = request->verb == VERB_CONNECT || (jupyter && request->object.length > 0);
    const struct word more[] = {request->user, request->object};
    for (size_t i = 0; in_full && i < COUNT_OF(more); i++) {
        if (more[i].length > 0) {
            buffer_add_char(out, separator);
            buffer_add(out, exercise_text(exercise, more[i]));
        }
    }
    buffer_add_char(out, '\n');
}

void exercise_write(const struct exercise *exercise, const struct settings *settings,
                    struct buffer *out)
{
    write_number(out, exercise->servers, exercise->form == FORM_PLAIN ? '\n' : ' ');
    switch (exercise->form) {
    case FORM_PLAIN:
        for (server_id server = 0; server < exercise->servers; server++)
            write_number(out, exercise->capacities[server],
                         server + 1 < exercise->servers ? ' ' : '\n');
        write_number(out, exercise->count, '\n');
        break;
    case FORM_JUPYTER:
        write_number(out, exercise->capacities[0], '\n');
        break;
    case FORM_DISPATCH:
        write_number(out, exercise->count, '\n');
        write_times(exercise, false, out);
        write_times(exercise, true, out);
        return;
    }
    for (size_t i = 0; i < exercise->count; i++)
        write_request(exercise, &exercise->requests[i], settings->first_server, out);
}

size_t exercise_line_of(const struct exercise *exercise, size_t request)
{
    return request + (exercise->form == FORM_JUPYTER ? 2 : 4);
}

bool exercise_line_is_about(struct text line, struct text id)
{
    return line.length > id.length && text_equal((struct text){line.bytes, id.length}, id) &&
           (line.bytes[id.length] == ' ' || line.bytes[id.length] == ',');
}

void exercise_log(enum form form, struct text id, struct text user, uint32_t number,
                  struct buffer *log)
{
    if (form != FORM_DISPATCH) {
        buffer_add(log, id);
        buffer_add_char(log, form == FORM_JUPYTER ? ',' : ' ');
    }
    if (form == FORM_JUPYTER) {
        buffer_add(log, user);
        buffer_add_char(log, ',');
    }
    write_number(log, number, '\n');
}

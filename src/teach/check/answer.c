#include "teach/check/answer.h"

#include "base/memory.h"
#include "scenario/arrivals.h"
#include "scenario/scenario.h"

struct listener {
    struct sink sink;
    const struct exercise *exercise;
    struct listed_arrival *turns;
    size_t begun; /* the turns that have been, the present one included */
    struct right_answer *answer;
    server_id *servers; /* dispatch: by request */

    /* While looking for the decision behind a difference. */
    const struct first_difference *difference;
    size_t lines;
    uint64_t serial;
    size_t turns_needed; /* 0 until it is found */
};

/* Only an own case may be out of order. */
static struct listed_arrival *turns_of(const struct exercise *exercise)
{
    struct listed_arrival *turns = memory_new(exercise->count, sizeof *turns);
    for (size_t i = 0; turns && i < exercise->count; i++)
        turns[i] = (struct listed_arrival){exercise->requests[i].arrival, i};
    if (turns)
        arrivals_sort(turns, exercise->count);
    return turns;
}

static struct entry entry_of(const struct exercise *exercise, size_t index)
{
    const struct case_request *request = &exercise->requests[index];
    const struct key id = {.text = exercise_text(exercise, request->id)};
    const struct origin origin = {1, (uint32_t)exercise_line_of(exercise, index)};
    switch (request->verb) {
    case VERB_CONNECT:
        return (struct entry){.kind = ENTRY_CONNECT,
                              .origin = origin,
                              .connect = {.id = id,
                                          .user = exercise_text(exercise, request->user),
                                          .object.text = exercise_text(exercise, request->object),
                                          .duration = FOREVER}};
    case VERB_DISCONNECT:
        return (struct entry){.kind = ENTRY_DISCONNECT, .origin = origin, .disconnect = id};
    case VERB_SHUTDOWN:
        return (struct entry){
            .kind = ENTRY_POOL,
            .origin = origin,
            .change = {.action = POOL_SHUTDOWN, .first = request->server, .count = 1}};
    case VERB_REQUEST:
        break;
    }
    return (struct entry){.kind = ENTRY_REQUEST, .request = {request->arrival, request->duration}};
}

static void encode(const struct oracle *oracle, const struct listener *listener, size_t turns,
                   struct buffer *entries)
{
    const struct exercise *exercise = listener->exercise;
    const size_t listed = exercise->form == FORM_DISPATCH ? 0 : exercise->servers;
    scenario_add_start(entries, oracle->settings, NULL,
                       pool_plan_of(exercise->servers, exercise->capacities, listed));
    for (size_t i = 0; i < turns; i++) {
        const struct entry entry = entry_of(exercise, listener->turns[i].index);
        scenario_add(entries, &entry);
    }
}

static void on_entry(struct sink *sink, const struct simulation *simulation,
                     const struct entry *entry)
{
    struct listener *listener = CONTAINER_OF(sink, struct listener, sink);
    struct right_answer *answer = listener->answer;
    if (answer && answer->valid && simulation_skipped(simulation) > 0) {
        answer->valid = false;
        answer->first_invalid = listener->turns[listener->begun - 1].index;
    }
    listener->begun += entry != NULL;
}

/* Replays the whole exercise to the listener, whose turns the caller frees. */
static bool replay_to(const struct oracle *oracle, struct listener *listener, struct error *error)
{
    listener->turns = turns_of(listener->exercise);
    if (!listener->turns)
        return FAIL_MEMORY(error);
    struct buffer entries = {0};
    encode(oracle, listener, listener->exercise->count, &entries);
    const struct replay replay = {.entries = buffer_text(&entries),
                                  .sink = &listener->sink,
                                  .progress = oracle->progress,
                                  .visit = on_entry,
                                  .hash_seed = oracle->hash_seed};
    const bool ran = entries.failed ? FAIL_MEMORY(error) : replay_listen(&replay, error);
    buffer_free(&entries);
    return ran;
}

/* The right answer. */

static enum check_part part_of(const struct decision *decision)
{
    if (decision->cause == CAUSE_SHUTDOWN)
        return PART_SHUTDOWN;
    if (decision->server == NO_SERVER)
        return PART_CAPACITY;
    return decision->reason.rule == RULE_PIN ? PART_STICKY : PART_BASIC;
}

static void log_decision(struct sink *sink, const struct core *core,
                         const struct decision *decision)
{
    struct listener *listener = CONTAINER_OF(sink, struct listener, sink);
    struct right_answer *answer = listener->answer;
    const bool placed = decision->server != NO_SERVER;
    const enum check_part part = part_of(decision);
    if (decision->cause != CAUSE_REPEAT)
        answer->part = GREATER(answer->part, part);
    if (listener->servers)
        listener->servers[listener->turns[listener->begun - 1].index] = decision->server;
    else if (placed)
        exercise_log(listener->exercise->form, decision->who.id, decision->who.user,
                     core_number(core, decision->server), &answer->log);
}

static void note_leaving(struct sink *sink, const struct core *core, connection_id connection,
                         enum departure departure)
{
    (void)core;
    (void)connection;
    (void)departure;
    struct right_answer *answer = CONTAINER_OF(sink, struct listener, sink)->answer;
    answer->part = GREATER(answer->part, PART_DISCONNECT);
}

bool answer_find(const struct oracle *oracle, const struct exercise *exercise,
                 struct right_answer *answer, struct error *error)
{
    *answer = (struct right_answer){.valid = true};
    struct listener listener = {.sink = {.decided = log_decision, .leaving = note_leaving},
                                .exercise = exercise,
                                .answer = answer};
    if (exercise->form == FORM_DISPATCH) {
        listener.servers = memory_new(exercise->count, sizeof *listener.servers);
        if (!listener.servers)
            return FAIL_MEMORY(error);
    }
    const bool ran = replay_to(oracle, &listener, error);
    for (size_t i = 0; ran && listener.servers && i < exercise->count; i++) {
        if (listener.servers[i] == NO_SERVER)
            buffer_add_string(&answer->log, "-1\n");
        else
            exercise_log(FORM_DISPATCH, TEXT(""), TEXT(""),
                         listener.servers[i] + oracle->settings->first_server, &answer->log);
    }
    free(listener.servers);
    free(listener.turns);
    return ran && (!answer->log.failed || FAIL_MEMORY(error));
}

/* The program's answer. */

static bool is_blank(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static struct text without_trailing_blanks(struct text text)
{
    while (text.length > 0 && is_blank(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static void normalise_list(struct text output, struct buffer *normal)
{
    size_t start = 0;
    for (size_t at = 0; at <= output.length; at++) {
        if (at < output.length && !is_blank(output.bytes[at]) &&
            !text_contains(TEXT(",[](){}"), output.bytes[at]))
            continue;
        if (at > start) {
            buffer_add(normal, (struct text){output.bytes + start, at - start});
            buffer_add_char(normal, '\n');
        }
        start = at + 1;
    }
}

void answer_normalise(enum form form, struct text output, struct buffer *normal)
{
    if (form == FORM_DISPATCH) {
        normalise_list(output, normal);
        return;
    }
    for (struct text line, rest = without_trailing_blanks(output); rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        buffer_add(normal, without_trailing_blanks(line));
        buffer_add_char(normal, '\n');
    }
}

struct first_difference answer_compare(struct text expected, struct text printed)
{
    for (size_t line = 0;; line++) {
        struct first_difference here = {.line = line};
        if (expected.length > 0)
            text_cut(expected, '\n', &here.expected, &expected);
        if (printed.length > 0)
            text_cut(printed, '\n', &here.printed, &printed);
        if (!here.expected.bytes || !here.printed.bytes || !text_equal(here.expected, here.printed))
            return here;
    }
}

/* The decision behind a difference. */

/* A rejection has no line of its own, but is what matters if the program logged it here. */
static void match_decision(struct sink *sink, const struct core *core,
                           const struct decision *decision)
{
    (void)core;
    struct listener *listener = CONTAINER_OF(sink, struct listener, sink);
    const struct first_difference *difference = listener->difference;
    const bool placed = decision->server != NO_SERVER;
    const bool is_its_answer = listener->turns[listener->begun - 1].index == difference->line;
    const bool is_its_line =
        listener->lines == difference->line &&
        (placed || exercise_line_is_about(difference->printed, decision->who.id));
    const bool matches = listener->exercise->form == FORM_DISPATCH ? is_its_answer : is_its_line;
    listener->lines += placed;
    if (matches && listener->turns_needed == 0) {
        listener->serial = decision->who.serial;
        listener->turns_needed = listener->begun;
    }
}

bool answer_locate(const struct oracle *oracle, const struct exercise *exercise,
                   const struct first_difference *difference, size_t *count, struct error *error)
{
    struct listener listener = {
        .sink = {.decided = match_decision}, .exercise = exercise, .difference = difference};
    const bool ran = replay_to(oracle, &listener, error);
    free(listener.turns);
    *count = listener.turns_needed;
    return ran;
}

bool answer_explain(const struct oracle *oracle, const struct exercise *exercise,
                    const struct first_difference *difference, struct why_answer *why,
                    struct error *error)
{
    struct listener listener = {
        .sink = {.decided = match_decision}, .exercise = exercise, .difference = difference};
    bool explained = replay_to(oracle, &listener, error);
    if (explained && listener.turns_needed > 0) {
        char *names[] = {NULL, "input"};
        const struct file_names files = {.names = names, .count = COUNT_OF(names)};
        const struct why_question question = {.serial = listener.serial, .files = &files};
        struct buffer entries = {0};
        encode(oracle, &listener, listener.turns_needed, &entries);
        const struct replay replay = {.entries = buffer_text(&entries),
                                      .progress = oracle->progress,
                                      .hash_seed = oracle->hash_seed};
        explained = entries.failed ? FAIL_MEMORY(error) : why_ask(&replay, &question, why, error);
        buffer_free(&entries);
    }
    free(listener.turns);
    return explained;
}

/* For each question a few candidates are tried on copies of the core, and the one is taken whose
 * kind of case has come up least, but not just before. */
#include "teach/quiz_round.h"

#include "scenario/simulation.h"
#include "study/explain/reason.h"
#include "teach/quiz_paper.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SERVERS = 3,
    CANDIDATES = 12,
    MOST_GIVEN = 3, /* requests before a round's first question */
    /* Some ids have two digits, which sort in a way that surprises. */
    IDS = QUIZ_ROUND_QUESTIONS + MOST_GIVEN,
    NAME_BYTES = 16,

};

enum case_kind {
    KIND_JUST_FREED,
    KIND_NO_ROOM,
    KIND_PIN_FULL,
    KIND_REROUTE,
    KIND_PIN,
    KIND_TIE,
    KIND_PIN_RELEASED,
    KIND_PAST_FULL,
    KIND_FREED_EARLIER, /* the lowest free server is not the one that has been free longest */
    KIND_OTHER,
    KIND_COUNT
};

/* A question's request, perhaps with a DISCONNECT before it. */
struct candidate_question {
    struct entry entries[2];
    size_t count;
    char leaving[NAME_BYTES];
    char id[NAME_BYTES];
    char user[NAME_BYTES];
    char object[NAME_BYTES];
    bool object_is_new;
};

struct question_outcome {
    uint32_t decisions;
    enum case_kind kind;
    uint32_t choices; /* the placements that no pin made */
    bool pool_was_empty;
    server_id server;
    struct shown last_rerouted;
};

/* One draft of a round. */
struct maker {
    struct sink sink;
    const struct quiz *quiz;
    struct table *table; /* or NULL */
    struct simulation simulation;
    struct random random;
    uint32_t ids[IDS]; /* shuffled, so that the order of ids is not that of arrival */
    uint32_t connects;
    uint32_t objects;
    uint32_t asked[KIND_COUNT];
    enum case_kind previous;
    uint32_t flaws;
    micros busy_until[SERVERS];

    /* Of the candidate that runs, or ran last. */
    const struct candidate_question *candidate;
    struct question_outcome outcome;
    struct buffer answers; /* a line for each decision */
};

static enum case_kind kind_of_timed(const struct maker *maker, const struct core *core,
                                    server_id chosen)
{
    const micros *freed_at = maker->busy_until;
    if (freed_at[chosen] == core_now(core))
        return KIND_JUST_FREED;
    for (server_id server = 0; server < SERVERS; server++)
        if (!core_belief(core, 0, server).obstacle && freed_at[server] < freed_at[chosen])
            return KIND_FREED_EARLIER;
    return KIND_OTHER;
}

static enum case_kind kind_of(const struct maker *maker, const struct core *core,
                              const struct decision *decision)
{

    const enum rule rule = decision->reason.rule;
    if (decision->cause != CAUSE_ARRIVAL)
        return KIND_REROUTE;
    if (decision->server == NO_SERVER)
        return rule == RULE_PIN_FULL ? KIND_PIN_FULL : KIND_NO_ROOM;
    if (decision->who.id.length == 0)
        return kind_of_timed(maker, core, decision->server);
    if (rule == RULE_PIN)
        return KIND_PIN;
    if (!maker->candidate->object_is_new)
        return KIND_PIN_RELEASED;
    if (rule == RULE_TIE)
        return KIND_TIE;
    for (server_id server = 0; server < SERVERS; server++)
        if (core_belief(core, 0, server).obstacle &&
            core_server(core, server).load <= core_server(core, decision->server).load)
            return KIND_PAST_FULL;
    return KIND_OTHER;
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct maker *maker = CONTAINER_OF(sink, struct maker, sink);
    const enum rule rule = decision->reason.rule;
    if (maker->outcome.decisions++ == 0) {
        maker->outcome.kind = kind_of(maker, core, decision);
        maker->outcome.pool_was_empty = core_census(core).active == 0;
        maker->outcome.server = decision->server;
    }
    maker->outcome.choices += rule != RULE_PIN && decision->server != NO_SERVER;
    if (decision->cause != CAUSE_ARRIVAL) {
        maker->outcome.last_rerouted = identity_shown(&decision->who);
        buffer_format(&maker->answers, "%s to ", maker->outcome.last_rerouted.text);
    }
    if (decision->server == NO_SERVER)
        buffer_add_string(&maker->answers, "none: ");
    else
        buffer_format(&maker->answers, "%" PRIu32 ": ", core_number(core, decision->server));
    reason_write(&maker->answers, core, decision);
    buffer_add_string(&maker->answers,
                      maker->outcome.kind == KIND_JUST_FREED ? "; freed just now\n" : "\n");
}

/* Inventing questions. */

static struct key name(const struct maker *maker, char text[NAME_BYTES], char letter,
                       uint32_t number)
{
    snprintf(text, NAME_BYTES, "%c%" PRIu32, letter, number);
    return core_key(maker->simulation.core, text_of(text));
}

static void invent_request(struct maker *maker, struct candidate_question *candidate)
{
    struct entry *entry = &candidate->entries[candidate->count++];
    const uint32_t longest_gap = random_below(&maker->random, 2) == 0 ? 2 : 6;
    const micros gap = (1 + random_below(&maker->random, longest_gap)) * SECOND;
    *entry = (struct entry){.kind = ENTRY_REQUEST,
                            .request.arrival = core_now(maker->simulation.core) + gap};
    entry->request.duration = (2 + random_below(&maker->random, 8)) * SECOND;
}

static void invent_connect(struct maker *maker, struct candidate_question *candidate)
{
    struct entry *entry = &candidate->entries[candidate->count++];
    const uint32_t number = maker->ids[maker->connects];
    candidate->object_is_new = maker->objects == 0 || random_below(&maker->random, 2) == 0;
    const uint32_t object =
        candidate->object_is_new ? maker->objects : random_below(&maker->random, maker->objects);
    *entry = (struct entry){
        .kind = ENTRY_CONNECT,
        .connect = {.id = name(maker, candidate->id, 'c', number), .duration = FOREVER}};
    entry->connect.object = name(maker, candidate->object, 'o', object + 1);
    entry->connect.user = core_settings(maker->simulation.core)->dialect == DIALECT_JUPYTER
                              ? name(maker, candidate->user, 'u', number).text
                              : TEXT("");
}

static void invent(struct maker *maker, struct candidate_question *candidate)
{
    const struct core *core = maker->simulation.core;
    const uint32_t roll = random_below(&maker->random, 10);
    const server_id server = random_below(&maker->random, SERVERS);
    const connection_id there = core_first_on(core, server);
    *candidate = (struct candidate_question){0};
    if (core_settings(core)->rules == RULES_DISPATCH) {
        invent_request(maker, candidate);
        return;
    }
    if (roll < 2 && there != NO_CONNECTION && core_balancer(core, 0).in_service == SERVERS) {
        candidate->entries[candidate->count++] = (struct entry){
            .kind = ENTRY_POOL, .change = {.action = POOL_SHUTDOWN, .first = server, .count = 1}};
        return;
    }
    if (there != NO_CONNECTION &&
        (roll < 4 || (core_balancer(core, 0).with_room == 0 && roll < 8))) {
        snprintf(candidate->leaving, NAME_BYTES, "%.*s",
                 TEXT_ARGS(core_connection(core, there).who.id));
        candidate->entries[candidate->count++] = (struct entry){
            .kind = ENTRY_DISCONNECT, .disconnect = core_key(core, text_of(candidate->leaving))};
    }
    invent_connect(maker, candidate);
}

static bool run(struct maker *maker, struct simulation *simulation,
                const struct candidate_question *candidate, struct error *error)
{
    maker->candidate = candidate;
    maker->outcome = (struct question_outcome){0};
    maker->answers.length = 0;
    core_listen(simulation->core, &maker->sink);
    for (size_t i = 0; i < candidate->count; i++)
        if (!simulation_run(simulation, &candidate->entries[i], NULL, error))
            return false;
    return true;
}

/* A reroute teaches most when there is an order to get right, and an empty pool teaches least. */
static uint32_t flaws_of(const struct maker *maker)
{
    const struct question_outcome *outcome = &maker->outcome;
    if (outcome->kind == KIND_REROUTE && outcome->choices == 0)
        return QUIZ_CASE_MISSING; /* all are lost, so nothing is rerouted */
    if (outcome->kind == maker->previous)
        return QUIZ_ROUND_QUESTIONS;
    if (outcome->kind == KIND_REROUTE)
        return (uint32_t)(outcome->decisions < 2) + (uint32_t)(outcome->choices < 2);
    return outcome->pool_was_empty ? 2 : 0;
}

static bool choose(struct maker *maker, struct candidate_question *candidates, size_t *best,
                   struct error *error)
{
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < CANDIDATES; i++) {
        struct simulation trial;
        invent(maker, &candidates[i]);
        if (!simulation_copy(&trial, &maker->simulation, error))
            return false;
        const bool ran = run(maker, &trial, &candidates[i], error);
        simulation_free(&trial);
        if (!ran)
            return false;
        const uint32_t dullness = flaws_of(maker) + maker->asked[maker->outcome.kind];
        if (dullness < least) {
            least = dullness;
            *best = i;
        }
    }
    return true;
}

/* Writing. */

/* What STATUS does not tell: the order of arrival, and when work ends. */
static void write_situation(const struct maker *maker, struct buffer *out)
{
    const struct core *core = maker->simulation.core;

    for (server_id id = 0; id < SERVERS; id++) {
        const struct server_facts server = core_server(core, id);
        buffer_format(out, "ECHO   server %" PRIu32, core_number(core, id));
        if (server.state == SERVER_DOWN)
            buffer_add_string(out, " is down");
        else if (core_settings(core)->rules != RULES_DISPATCH)
            buffer_format(out, " has %" PRIu32 " of %" PRIu32, server.load, server.capacity);
        else if (server.load == 0)
            buffer_add_string(out, " is free");
        else
            buffer_format(out, " is busy until %s",
                          micros_seconds_text(maker->busy_until[id]).text);
        for (connection_id there = core_first_on(core, id);
             there != NO_CONNECTION && core_settings(core)->rules != RULES_DISPATCH;
             there = core_next_on(core, there))
            buffer_format(out, "%s%.*s (%.*s)", there == core_first_on(core, id) ? ": " : ", then ",
                          TEXT_ARGS(core_connection(core, there).who.id),
                          TEXT_ARGS(core_connection(core, there).who.object));
        buffer_add_char(out, '\n');
    }
}

static void write_asking(const struct maker *maker, uint32_t number, const struct entry *asked,
                         struct buffer *out)
{
    const struct quiz *quiz = maker->quiz;
    const char *subject = maker->outcome.last_rerouted.text; /* it depends on all before it */
    buffer_add_string(out, "ASK ");
    if (maker->outcome.kind == KIND_REROUTE)
        buffer_format(out, "server %s ", subject);
    buffer_format(out, "%" PRIu32 " of %" PRIu32 ". Where does %s go?\n", number, quiz->questions,
                  maker->outcome.kind == KIND_REROUTE ? subject : "it");
    quiz_write_line(quiz, asked, out);
}

static void write_question(const struct maker *maker, uint32_t number,
                           const struct candidate_question *candidate, struct buffer *out)
{
    const struct quiz *quiz = maker->quiz;
    const struct entry *asked = &candidate->entries[candidate->count - 1];
    if (candidate->count > 1)
        quiz_write_line(quiz, &candidate->entries[0], out);
    if (quiz->form != QUIZ_LESSON)
        quiz_write_on_paper(quiz, maker->table, number, asked, "", buffer_text(&maker->answers),
                            out);
    else
        write_asking(maker, number, asked, out);
}

/* Rounds. */

static bool start_round(struct maker *maker, struct buffer *out, struct error *error)
{
    uint32_t capacities[SERVERS] = {1, 1, 1};
    if (maker->quiz->settings.rules != RULES_DISPATCH) {
        capacities[0] = capacities[1] = capacities[2] = 2;
        capacities[random_below(&maker->random, SERVERS)] = 3;
        capacities[random_below(&maker->random, SERVERS)] = 1 + random_below(&maker->random, 2);
    }
    for (uint32_t i = 0; i < IDS; i++) {
        const uint32_t other = random_below(&maker->random, i + 1);
        maker->ids[i] = maker->ids[other];
        maker->ids[other] = i + 1;
    }
    const struct start start = {.settings = maker->quiz->settings,
                                .plan = pool_plan_of(SERVERS, capacities, SERVERS)};
    quiz_write_line(maker->quiz, &(struct entry){.kind = ENTRY_START, .start = &start}, out);
    return simulation_start(&maker->simulation, &start, 0, 0, error);
}

static void remember(struct maker *maker, const struct candidate_question *candidate)
{
    const struct entry *entry = candidate->entries;
    if (entry->kind == ENTRY_REQUEST && maker->outcome.server != NO_SERVER)
        maker->busy_until[maker->outcome.server] = entry->request.arrival + entry->request.duration;
    maker->candidate = NULL;
    maker->connects += maker->outcome.kind != KIND_REROUTE;
    maker->objects += candidate->object_is_new;
}

/* An empty pool would give every round the same first answer. */
static bool give_opening(struct maker *maker, struct buffer *out, struct error *error)
{
    for (uint32_t left = 1 + random_below(&maker->random, MOST_GIVEN); left > 0; left--) {
        struct candidate_question given = {0};
        if (maker->quiz->settings.rules == RULES_DISPATCH)
            invent_request(maker, &given);
        else
            invent_connect(maker, &given);
        if (!run(maker, &maker->simulation, &given, error))
            return false;
        quiz_write_line(maker->quiz, given.entries, out);
        remember(maker, &given);
    }
    return true;
}

static bool add_question(struct maker *maker, uint32_t number, struct buffer *out,
                         struct error *error)
{
    struct candidate_question candidates[CANDIDATES];
    size_t best = 0;
    if (maker->quiz->form == QUIZ_LESSON)
        write_situation(maker, out);
    if (!choose(maker, candidates, &best, error) ||
        !run(maker, &maker->simulation, &candidates[best], error))
        return false;
    write_question(maker, number, &candidates[best], out);
    remember(maker, &candidates[best]);
    maker->flaws += flaws_of(maker);
    maker->previous = maker->outcome.kind;
    maker->asked[maker->outcome.kind]++;
    return true;
}

static bool is_essential(const struct settings *settings, enum case_kind kind)
{
    if (settings->rules == RULES_DISPATCH)
        return kind == KIND_JUST_FREED || kind == KIND_NO_ROOM;
    return kind == KIND_NO_ROOM || kind == KIND_REROUTE ||
           (settings->sticky && (kind == KIND_PIN || kind == KIND_PIN_FULL));
}

bool quiz_write_round(const struct quiz *quiz, uint32_t done, uint32_t end, uint32_t draft,
                      struct buffer *out, struct table *table, uint32_t *dullness,
                      struct error *error)
{
    struct maker maker = {
        .sink = {.decided = on_decided},
        .quiz = quiz,
        .table = table,
        .random = random_start(quiz->seed, draft, RANDOM_CASES),
        .previous = KIND_COUNT,
    };
    if (!start_round(&maker, out, error))
        return false;
    bool going = give_opening(&maker, out, error);
    for (uint32_t i = done; going && i < LESSER(done + QUIZ_ROUND_QUESTIONS, end); i++)
        going = add_question(&maker, i + 1, out, error);
    *dullness = maker.flaws;
    for (enum case_kind kind = 0; kind < KIND_OTHER; kind++)
        if (maker.asked[kind] == 0)
            *dullness += is_essential(&quiz->settings, kind) ? QUIZ_CASE_MISSING : 1;
    going = going && (!(out->failed || maker.answers.failed) || FAIL_MEMORY(error));
    buffer_free(&maker.answers);
    simulation_free(&maker.simulation);
    return going;
}

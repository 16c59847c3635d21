/* For each question a few candidates are tried on copies of the core, and the one is taken whose
 * kind of case has come up least so far. */
#include "teach/quiz.h"

#include "core/rules.h"
#include "report/style.h"
#include "study/reason.h"
#include "study/script.h"
#include "study/simulation.h"

#include <inttypes.h>
#include <stdio.h>

enum { SERVERS = 3, CANDIDATES = 12, OBJECTS_AT_HAND = 4, ANSWER_COLUMN = 34 };

enum kind {
    KIND_TIE,
    KIND_PIN,
    KIND_PIN_FULL,
    KIND_REROUTE,
    KIND_JUST_FREED,
    KIND_NO_ROOM,
    KIND_OTHER,
    KIND_COUNT
};

/* A question's request, perhaps with a DISCONNECT before it. */
struct candidate {
    struct entry entries[2];
    size_t count;
    char names[4][16];
};

struct maker {
    struct sink sink;
    const struct quiz *quiz;
    struct simulation simulation;
    struct random random;
    uint32_t connects;
    uint32_t asked[KIND_COUNT];

    /* Of the candidate that ran last. */
    uint32_t decisions;
    enum kind kind;
    server_id just_freed;
    struct buffer answer;
};

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    if (departure == DEPARTURE_FINISHED)
        CONTAINER_OF(sink, struct maker, sink)->just_freed =
            core->connections.records[connection].server;
}

static void on_clock_moving(struct sink *sink, const struct core *core, micros to)
{
    (void)core;
    (void)to;
    CONTAINER_OF(sink, struct maker, sink)->just_freed = NO_SERVER;
}

static enum kind kind_of(const struct maker *maker, const struct decision *decision)
{
    const enum rule rule = decision->reason.rule;
    if (decision->cause != CAUSE_ARRIVAL)
        return KIND_REROUTE;
    if (decision->server != NO_SERVER && decision->server == maker->just_freed)
        return KIND_JUST_FREED;
    return rule == RULE_TIE        ? KIND_TIE
           : rule == RULE_PIN      ? KIND_PIN
           : rule == RULE_PIN_FULL ? KIND_PIN_FULL
           : rule == RULE_NO_ROOM  ? KIND_NO_ROOM
                                   : KIND_OTHER;
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct maker *maker = CONTAINER_OF(sink, struct maker, sink);
    if (maker->decisions++ == 0)
        maker->kind = kind_of(maker, decision);
    else
        buffer_format(&maker->answer, "\n%*s", ANSWER_COLUMN, "then ");
    if (decision->cause != CAUSE_ARRIVAL)
        buffer_format(&maker->answer, "%s to ", identity_shown(&decision->who).text);
    if (decision->server == NO_SERVER)
        buffer_add_string(&maker->answer, "none: ");
    else
        buffer_format(&maker->answer, "%" PRIu32 ": ", core_number(core, decision->server));
    reason_write(&maker->answer, core, decision);
}

static struct key name(struct maker *maker, char *text, char letter, uint32_t number)
{
    snprintf(text, 16, "%c%" PRIu32, letter, number);
    return connections_key(&maker->simulation.core.connections, text_of(text));
}

static void invent(struct maker *maker, struct candidate *candidate)
{
    const struct core *core = &maker->simulation.core;
    const uint32_t roll = random_below(&maker->random, 10);
    const server_id server = random_below(&maker->random, SERVERS);
    const connection_id there = core->pool.servers[server].first;
    struct entry *entry = candidate->entries;
    if (core->settings.rules == RULES_DISPATCH) {
        *entry =
            (struct entry){.kind = ENTRY_REQUEST,
                           .request.arrival = core->now + random_below(&maker->random, 3) * SECOND};
        entry->request.duration = (2 + random_below(&maker->random, 6)) * SECOND;
    } else if (roll < 2 && there != NO_CONNECTION && core->pool.in_service.count > 2) {
        *entry =
            (struct entry){.kind = ENTRY_POOL,
                           .pool.change = {.action = POOL_SHUTDOWN, .first = server, .count = 1}};
    } else {
        if (there != NO_CONNECTION && (roll < 4 || (core->pool.open.count == 0 && roll < 8))) {
            snprintf(candidate->names[0], 16, "%.*s",
                     TEXT_ARGS(connection_id_text(&core->connections, there)));
            *entry++ = (struct entry){
                .kind = ENTRY_DISCONNECT,
                .disconnect = connections_key(&core->connections, text_of(candidate->names[0]))};
        }
        const uint32_t number = maker->connects + 1;
        const uint32_t back =
            random_below(&maker->random, 2) *
            random_below(&maker->random, LESSER(number, (uint32_t)OBJECTS_AT_HAND));
        *entry = (struct entry){
            .kind = ENTRY_CONNECT,
            .connect = {.id = name(maker, candidate->names[1], 'c', number), .duration = FOREVER}};
        entry->connect.object = name(maker, candidate->names[2], 'o', number - back);
        entry->connect.user = core->settings.dialect == DIALECT_JUPYTER
                                  ? name(maker, candidate->names[3], 'u', number).text
                                  : TEXT("");
    }
    candidate->count = (size_t)(entry - candidate->entries) + 1;
}

static bool run(struct maker *maker, struct simulation *simulation,
                const struct candidate *candidate, struct error *error)
{
    maker->decisions = 0;
    maker->just_freed = NO_SERVER;
    maker->answer.length = 0;
    simulation->core.sink = &maker->sink;
    for (size_t i = 0; i < candidate->count; i++)
        if (!simulation_run(simulation, &candidate->entries[i], NULL, error))
            return false;
    return true;
}

static bool choose(struct maker *maker, struct candidate *candidates, size_t *best,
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
        /* A reroute teaches most when there is an order to get right, so it waits for some load. */
        const bool early = maker->kind == KIND_REROUTE &&
                           (maker->decisions < 2 || maker->simulation.core.active < SERVERS);
        const uint32_t score = (maker->asked[maker->kind] + early) * KIND_COUNT + maker->kind;
        if (maker->decisions > 0 && score < least) {
            least = score;
            *best = i;
        }
    }
    return true;
}

static void write_question(struct maker *maker, uint32_t number, const struct candidate *candidate,
                           struct buffer *out)
{
    const struct quiz *quiz = maker->quiz;
    for (size_t i = 0; i < candidate->count; i++) {
        const bool asked = i + 1 == candidate->count;
        const size_t start = out->length;
        if (quiz->form == QUIZ_LESSON && asked)
            buffer_format(
                out, "ASK %" PRIu32 " of %" PRIu32 ". Where does %s go?\n", number, quiz->questions,
                maker->kind == KIND_REROUTE ? "the first connection to be rerouted" : "it");
        else if (asked)
            buffer_format(out, "%3" PRIu32 ". ", number);
        else if (quiz->form != QUIZ_LESSON)
            buffer_add_string(out, "     ");
        script_write_entry(out, &candidate->entries[i], &quiz->settings);
        if (quiz->form != QUIZ_LESSON && asked) {
            buffer_repeat(out, " ",
                          ANSWER_COLUMN - LESSER(out->length - start, (size_t)ANSWER_COLUMN - 1));
            buffer_add_string(out, quiz->form == QUIZ_KEY ? buffer_string(&maker->answer)
                                                          : "________________");
        }
        buffer_add_char(out, '\n');
    }
}

static void write_opening(const struct quiz *quiz, const struct start *start, struct buffer *out)
{
    const struct settings *settings = &quiz->settings;
    const struct settings plain = rules_settings(settings->rules);
    const struct setting_change altered = {.mask = settings_differences(settings, &plain),
                                           .values = *settings};
    const bool lesson = quiz->form == QUIZ_LESSON;
    buffer_format(out, "%s, seed %" PRIu64 ": %" PRIu32 " question%s under the %s rules%s.\n",
                  lesson                   ? "ECHO Quiz"
                  : quiz->form == QUIZ_KEY ? "Answers to the quiz"
                                           : "Quiz",
                  quiz->seed, quiz->questions, PLURAL(quiz->questions),
                  rules_names[settings->rules],
                  altered.mask && lesson ? ", as you have set them" : "");
    if (!lesson) {
        style_wrap(&plain_style, out, text_of(rules_difference(settings->rules)), 0);
        buffer_format(
            out,
            "The servers are numbered from %" PRIu32 ", and SERVERS gives their capacities.\n"
            "Write where each request goes, or none; for a SHUTDOWN, each reroute in order.\n\n",
            settings->first_server);
    }
    /* The present scenario's settings may be borrowed, and SERVERS would give them back. */
    buffer_format(out, "%sRULES %s\n", lesson ? "" : "     ", rules_names[settings->rules]);
    for (int line = altered.mask ? 0 : 1; line < 2; line++) {
        buffer_add_string(out, lesson ? "" : "     ");
        script_write_entry(out,
                           line == 0 ? &(struct entry){.kind = ENTRY_SET, .set = &altered}
                                     : &(struct entry){.kind = ENTRY_START, .start = start},
                           settings);
        buffer_add_char(out, '\n');
    }
}

bool quiz_write(const struct quiz *quiz, struct buffer *out, struct error *error)
{
    struct maker maker = {
        .sink = {.decided = on_decided, .leaving = on_leaving, .clock_moving = on_clock_moving},
        .quiz = quiz,
        .random = random_start(quiz->seed, 0, RANDOM_CASES),
    };
    if (distribution_mean(&quiz->settings.reconnect) > 0)
        return FAIL(error, "a quiz needs reroutes that happen at once; SET reconnect=off");
    uint32_t capacities[SERVERS] = {2, 2, 2};
    capacities[random_below(&maker.random, SERVERS)] = 3;
    capacities[random_below(&maker.random, SERVERS)] = 1 + random_below(&maker.random, 2);
    const struct start start = {
        .settings = quiz->settings,
        .plan = pool_plan_of(SERVERS, capacities,
                             quiz->settings.rules == RULES_DISPATCH ? 0 : SERVERS)};
    if (!simulation_start(&maker.simulation, &start, 0, 0, error))
        return false;
    write_opening(quiz, &start, out);
    bool going = true;
    for (uint32_t number = 1; going && number <= quiz->questions; number++) {
        struct candidate candidates[CANDIDATES];
        size_t best = 0;
        going = choose(&maker, candidates, &best, error) &&
                run(&maker, &maker.simulation, &candidates[best], error);
        if (!going)
            break;
        maker.asked[maker.kind]++;
        maker.connects += maker.kind != KIND_REROUTE;
        write_question(&maker, number, &candidates[best], out);
    }
    out->failed = out->failed || maker.answer.failed;
    buffer_free(&maker.answer);
    simulation_free(&maker.simulation);
    return going;
}

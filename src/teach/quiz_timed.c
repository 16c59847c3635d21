#include "teach/quiz_timed.h"

#include "core/settings/rules.h"
#include "scenario/script.h"
#include "scenario/simulation.h"
#include "teach/quiz_paper.h"
#include "teach/quiz_round.h"
#include "teach/quiz_rules.h"

#include <inttypes.h>

enum { SERVERS = 2, MOST_REQUESTS = 5, CANDIDATES = 24, CHOICES = 4, MOST_COUNTED = 2 };

enum fate { FATE_SUCCEEDS, FATE_TIMES_OUT, FATE_FAILS, FATE_REJECTED, FATE_NEVER_ENDS, FATES };

static const char *const fate_names[FATES] = {"success", "time-out", "failure", "rejection",
                                              "no end"};

/* The question is about the last request. */
struct scene {
    struct entry entries[MOST_REQUESTS + 1];
    size_t count;
    uint64_t asked; /* its serial number */
};

/* Follows that request through a scene. */
struct witness {
    struct sink sink;
    uint64_t serial;
    enum fate fate;
    micros end;
    struct buffer story; /* what follows "it" */
    const char *joint;   /* before the story's next clause */
};

struct examiner {
    struct quiz quiz; /* with the settings that the scenes run under */
    uint32_t capacities[SERVERS];
    micros unit; /* of all times, so that they are easy to add up, and come near the time-outs */
    struct random random;
    struct witness witness;
    uint32_t met[FATES];
};

struct setting_set quiz_timed_settings(const struct settings *settings)
{
    const struct setting_set followed = {
        .has = {[SETTING_WORKERS] = true,
                [SETTING_DISCIPLINE] = settings->discipline != DISCIPLINE_SHARING,
                [SETTING_QUEUE] = true,
                [SETTING_QUEUE_TIMEOUT] = true,
                [SETTING_TIMEOUT] = true,
                [SETTING_ABANDONED] = true,
                [SETTING_RETRIES] = true,
                [SETTING_RETRY_ON] = true,
                [SETTING_RETRY_ELSEWHERE] = true}};
    return settings_both(followed, settings_unusual(settings));
}

uint32_t quiz_timed_questions(const struct quiz *quiz)
{
    return quiz->has_faults || settings_any(quiz_timed_settings(&quiz->settings))
               ? quiz->questions / 2
               : 0;
}

/* The story. */

/* Returns the story, ready for one more clause. */
static struct buffer *story_goes_on(struct witness *witness)
{
    buffer_add_string(&witness->story, witness->joint);
    witness->joint = ", ";
    return &witness->story;
}

static void witness_end(struct witness *witness, const struct core *core, enum fate fate)
{
    witness->fate = fate;
    witness->end = core_now(core);
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct witness *witness = CONTAINER_OF(sink, struct witness, sink);
    if (decision->who.serial != witness->serial)
        return;
    if (decision->server == NO_SERVER) {
        if (!core_uses_path(core)) /* where on_failed is not called */
            buffer_add_string(story_goes_on(witness), "finds no room");
        witness_end(witness, core, FATE_REJECTED);
        return;
    }
    buffer_format(story_goes_on(witness), "goes to server %" PRIu32 " at %s",
                  core_number(core, decision->server), micros_seconds_text(core_now(core)).text);
    witness->fate = FATE_NEVER_ENDS;
}

static void on_queued(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct witness *witness = CONTAINER_OF(sink, struct witness, sink);
    (void)core;
    if (decision->who.serial == witness->serial)
        buffer_add_string(story_goes_on(witness), "waits at the balancer");
}

static bool is_followed(const struct witness *witness, const struct core *core,
                        connection_id connection)
{
    const struct connection_facts facts = core_connection(core, connection);
    return !facts.abandoned && facts.who.serial == witness->serial;
}

static void on_started(struct sink *sink, const struct core *core, connection_id connection)
{
    struct witness *witness = CONTAINER_OF(sink, struct witness, sink);
    if (is_followed(witness, core, connection))
        buffer_format(story_goes_on(witness), "gets the worker at %s",
                      micros_seconds_text(core_now(core)).text);
}

static void on_failed(struct sink *sink, const struct core *core, const struct failure *failure)
{
    static const struct {
        enum fate fate;
        const char *words;
    } by_outcome[] = {[OUTCOME_REJECTION] = {FATE_REJECTED, "is rejected"},
                      [OUTCOME_REFUSAL] = {FATE_FAILS, "is refused"},
                      [OUTCOME_ERROR] = {FATE_FAILS, "gets an error"},
                      [OUTCOME_TIMEOUT] = {FATE_TIMES_OUT, "times out"}};
    struct witness *witness = CONTAINER_OF(sink, struct witness, sink);
    if (failure->who.serial != witness->serial)
        return;
    buffer_format(story_goes_on(witness), "%s at %s", by_outcome[failure->outcome].words,
                  micros_seconds_text(core_now(core)).text);
    witness->joint = "; a retry ";
    witness_end(witness, core,
                failure_is_final(failure) ? by_outcome[failure->outcome].fate : FATE_NEVER_ENDS);
}

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    struct witness *witness = CONTAINER_OF(sink, struct witness, sink);
    if (departure != DEPARTURE_FINISHED || !is_followed(witness, core, connection))
        return;
    buffer_format(story_goes_on(witness), "is done at %s",
                  micros_seconds_text(core_now(core)).text);
    witness_end(witness, core, FATE_SUCCEEDS);
}

/* Scenes. */

static struct start start_of(const struct examiner *examiner)
{
    return (struct start){.settings = examiner->quiz.settings,
                          .plan = pool_plan_of(SERVERS, examiner->capacities, SERVERS)};
}

static struct entry invent_fault(struct examiner *examiner)
{
    static const struct fault faults[] = {{.kind = FAULT_CRASH, .span = FOREVER},
                                          {.kind = FAULT_SLOW, .degree = 2, .span = FOREVER},
                                          {.kind = FAULT_HANG, .span = FOREVER}};
    const uint32_t kinds = (uint32_t)COUNT_OF(faults) - (examiner->quiz.settings.timeout == 0);
    struct entry entry = {.kind = ENTRY_POOL, .change = {.action = POOL_FAULT, .count = 1}};
    entry.change.first = random_below(&examiner->random, SERVERS);
    entry.change.fault = faults[random_below(&examiner->random, kinds)];
    return entry;
}

static struct scene invent(struct examiner *examiner)
{
    struct scene scene = {.asked = 1 + random_below(&examiner->random, MOST_REQUESTS - 1)};
    micros arrival = 0;
    if (examiner->quiz.has_faults)
        scene.entries[scene.count++] = invent_fault(examiner);
    for (uint64_t serial = 0; serial <= scene.asked; serial++) {
        const micros duration = (1 + random_below(&examiner->random, 5)) * examiner->unit;
        scene.entries[scene.count++] =
            (struct entry){.kind = ENTRY_REQUEST, .request = {arrival, duration}};
        arrival += random_below(&examiner->random, 2) * examiner->unit;
    }
    return scene;
}

static bool play(struct examiner *examiner, const struct scene *scene, struct error *error)
{
    const struct start start = start_of(examiner);
    struct witness *witness = &examiner->witness;
    struct simulation simulation;
    witness->serial = scene->asked;
    witness->fate = FATE_NEVER_ENDS;
    witness->story.length = 0;
    witness->joint = "";
    if (!simulation_start(&simulation, &start, 0, 0, error))
        return false;
    core_listen(simulation.core, &witness->sink);
    bool played = true;
    for (size_t i = 0; played && i < scene->count; i++)
        played = simulation_run(&simulation, &scene->entries[i], NULL, error);
    played = played && core_run_out(simulation.core, NULL, error);
    simulation_free(&simulation);
    return played && (!witness->story.failed || FAIL_MEMORY(error));
}

/* The fate that has come up least is best, and an end that is not just arrival plus duration. */
static uint32_t dullness_of(const struct examiner *examiner, const struct scene *scene,
                            bool asks_when)
{
    const struct witness *witness = &examiner->witness;
    const struct entry *asked = &scene->entries[scene->count - 1];
    if (witness->fate == FATE_NEVER_ENDS)
        return QUIZ_CASE_MISSING;
    if (asks_when && witness->end == asked->request.arrival)
        return QUIZ_CASE_MISSING - 1;
    return 2 * examiner->met[witness->fate] +
           (witness->end == asked->request.arrival + asked->request.duration);
}

/* The witness is left with the story of the scene that is chosen. */
static bool choose(struct examiner *examiner, bool asks_when, struct scene *best,
                   struct error *error)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t i = 0; i < CANDIDATES; i++) {
        const struct scene scene = invent(examiner);
        if (!play(examiner, &scene, error))
            return false;
        if (dullness_of(examiner, &scene, asks_when) < least) {
            least = dullness_of(examiner, &scene, asks_when);
            *best = scene;
        }
    }
    return play(examiner, best, error);
}

/* Writing. */

static void write_choices(struct examiner *examiner, const struct entry *asked, bool asks_when,
                          struct buffer *out)
{
    const struct witness *witness = &examiner->witness;
    if (!asks_when) {
        const enum fate last = GREATER(witness->fate, FATE_REJECTED);
        for (enum fate fate = 0; fate <= last; fate++)
            buffer_format(out, "%s%s", fate > 0 ? "|" : "\"", fate_names[fate]);
        buffer_format(out, "\" answer=\"%s\"", fate_names[witness->fate]);
        return;
    }
    const micros room = (witness->end - asked->request.arrival) / examiner->unit;
    const micros earlier = random_below(&examiner->random, (uint32_t)LESSER(room + 1, CHOICES));
    for (micros i = 0; i < CHOICES; i++)
        buffer_format(out, "%s%s", i > 0 ? "|" : "",
                      micros_seconds_text(witness->end + (i - earlier) * examiner->unit).text);
    buffer_format(out, " answer=%s", micros_seconds_text(witness->end).text);
}

/* The log of a few failed tries can push the start of a scene off the screen. */
static void write_recap(const struct quiz *quiz, const struct scene *scene, struct buffer *out)
{
    if (scene->asked < 2)
        return;
    for (size_t i = 0; i + 1 < scene->count; i++) {
        buffer_add_string(out, i == 0 ? "ECHO So far: " : ", ");
        script_write_entry(out, &scene->entries[i], &quiz->settings);
    }
    buffer_add_string(out, ".\n");
}

static void write_question(struct examiner *examiner, uint32_t number, const struct scene *scene,
                           bool asks_when, struct buffer *out, struct table *table)
{
    const struct quiz *quiz = &examiner->quiz;
    const struct witness *witness = &examiner->witness;
    const struct entry *asked = &scene->entries[scene->count - 1];
    const struct text story = buffer_text(&witness->story);
    const struct start start = start_of(examiner);
    buffer_add_string(out, quiz->form == QUIZ_LESSON || table ? "" : "\n");
    quiz_write_line(quiz, &(struct entry){.kind = ENTRY_START, .start = &start}, out);
    for (const struct entry *entry = scene->entries; entry < asked; entry++)
        quiz_write_line(quiz, entry, out);
    if (quiz->form != QUIZ_LESSON) {
        struct buffer answer = {0};
        buffer_format(&answer, "%s: it %.*s\n",
                      asks_when ? micros_seconds_text(witness->end).text
                                : fate_names[witness->fate],
                      TEXT_ARGS(story));
        quiz_write_on_paper(quiz, table, number, asked,
                            asks_when ? " # when does it end?" : " # what becomes of it?",
                            buffer_text(&answer), out);
        out->failed = out->failed || answer.failed;
        buffer_free(&answer);
        return;
    }
    write_recap(quiz, scene, out);
    buffer_add_string(out, "ASK choice ");
    write_choices(examiner, asked, asks_when, out);
    buffer_format(out, " %" PRIu32 " of %" PRIu32 ". The last is REQUEST %s %s. %s\n", number,
                  quiz->questions, micros_seconds_text(asked->request.arrival).text,
                  micros_seconds_text(asked->request.duration).text,
                  asks_when ? "When does it end?" : "What becomes of it?");
    quiz_write_line(quiz, asked, out);
    /* The picture may fill the screen, so the verdict gets a pause of its own. */
    buffer_format(out, "ECHO It %.*s.\nASK pause\nPLOT timeline\nASK pause\n", TEXT_ARGS(story));
}

static void write_preface(const struct examiner *examiner, struct setting_set given,
                          struct buffer *out, bool has_prose)
{
    const struct quiz *quiz = &examiner->quiz;
    /* On a screen the rules need a page of their own. */
    const char *gap = quiz->form == QUIZ_LESSON ? "ASK pause\n" : "\n";
    if (has_prose) {
        struct buffer prose = {0};
        quiz_rules_of_time(quiz, &prose);
        buffer_add_string(out, gap);
        quiz_write_prose(quiz, &prose, out);
        buffer_add_string(out, quiz->form == QUIZ_LESSON ? gap : "");
    }
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        struct setting_change change = {.values = quiz->settings};
        change.given.has[id] = true;
        if (given.has[id])
            quiz_write_line(quiz, &(struct entry){.kind = ENTRY_SET, .set = &change}, out);
    }
}

/* Counts are cut down to what a handful of requests can reach. */
static struct setting_change small_change(const struct settings *settings)
{
    struct setting_change change = {.given = quiz_timed_settings(settings), .values = *settings};
    change.given.has[SETTING_WORKERS] = true;
    change.values.workers = 1;
    change.values.retries = LESSER(settings->retries, (uint32_t)MOST_COUNTED);
    change.values.queue = LESSER(settings->queue, (uint32_t)MOST_COUNTED);
    return change;
}

static micros unit_for(const struct settings *settings)
{
    const micros limit = settings->timeout > 0 ? settings->timeout : settings->queue_timeout;
    /* No sum of units is then exactly the limit, where an order of events would decide. */
    return limit > 0 ? GREATER(limit * 3 / 10, 1) : SECOND;
}

bool quiz_write_timed(const struct quiz *quiz, const struct quiz *timeless, struct buffer *out,
                      struct table *table, struct progress *progress, struct error *error)
{
    const struct setting_change change = small_change(&quiz->settings);
    const uint32_t first = quiz->questions - quiz_timed_questions(quiz) + 1;
    const uint32_t capacity = change.values.queue > 0 ? 1 : 2;
    struct examiner examiner = {.quiz = *timeless,
                                .capacities = {capacity, capacity},
                                .unit = unit_for(&quiz->settings),
                                .random = random_start(quiz->seed, UINT32_MAX, RANDOM_CASES),
                                .witness.sink = {.decided = on_decided,
                                                 .queued = on_queued,
                                                 .started = on_started,
                                                 .failed = on_failed,
                                                 .leaving = on_leaving}};
    settings_apply(&examiner.quiz.settings, &change);
    write_preface(&examiner, change.given, out, !table);
    bool going = true;
    for (uint32_t number = first; going && number <= quiz->questions; number++) {
        struct scene scene = {0};
        const bool wants_when = (number - first) % 2 == 0;
        going = progress_report(progress, (double)number / quiz->questions, error) &&
                choose(&examiner, wants_when, &scene, error);
        if (going)
            write_question(&examiner, number, &scene,
                           wants_when && examiner.witness.fate != FATE_NEVER_ENDS, out, table);
        examiner.met[examiner.witness.fate]++;
    }
    buffer_free(&examiner.witness.story);
    return going && (!out->failed || FAIL_MEMORY(error));
}

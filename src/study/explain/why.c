#include "study/explain/why.h"

#include "scenario/encoding.h"
#include "scenario/waypoints.h"
#include "study/explain/reason.h"
#include "study/explain/scene.h"
#include "study/explain/story.h"

#include <inttypes.h>

/* A request with retries has more to tell than a connection that is only moved about. */
enum { PLAIN_HISTORY_LINES = 10, HISTORY_LINES = 40 };

/* Of a long life, the moves between this many first and last ones are only counted. */
enum { MOVES_TOLD = 2 * HISTORY_LINES };

struct observer {
    struct sink sink;
    struct progress progress;
    struct progress *outer;
    const struct core *core; /* once the request is found */
    uint64_t next_look;      /* the step at which to see whether it is still there */
    bool has_heard_all;
    const struct why_question *question;
    struct why_answer *answer;
    uint64_t serial; /* of the connection being followed, once the answer is `found` */
    struct shown name;
    struct buffer state;                  /* where it is now: "is on server 2" */
    struct buffer eviction;               /* its last: "server 0 by SHUTDOWN 0 (demo.lb:9)" */
    struct buffer ruling;                 /* the line above the table */
    struct buffer history[HISTORY_LINES]; /* the first line, and the last ones in a ring */
    uint64_t events;
    uint64_t moves;      /* its placements so far */
    uint64_t told_again; /* from this move on; known only once the replay has been heard */
    bool on_path;
    bool has_timeout; /* there was one when a try that may still be under way was sent */
    uint32_t tries;
    bool failed;
};

void origin_write(struct buffer *out, const struct file_names *files, struct origin origin)
{
    if (files && origin.file > 0)
        buffer_format(out, " (%s:%" PRIu32 ")", show(text_of(files->names[origin.file])).text,
                      origin.line);
}

static struct buffer *history_line(struct observer *observer, uint64_t event)
{
    return &observer->history[event == 0 ? 0 : 1 + (event - 1) % (HISTORY_LINES - 1)];
}

static struct buffer *restart(struct observer *observer, struct buffer *buffer)
{
    observer->failed = observer->failed || buffer->failed;
    buffer_clear(buffer);
    return buffer;
}

static struct buffer *add_event(struct observer *observer, const struct core *core)
{
    struct buffer *line = restart(observer, history_line(observer, observer->events++));
    if (core_uses_time(core))
        buffer_format(line, "at %s, ", micros_text(core_now(core)).text);
    return line;
}

/* Where a request may have several tries, an event says whose it is. */
static struct buffer *add_try_event(struct observer *observer, const struct core *core,
                                    const struct identity *who)
{
    struct buffer *line = add_event(observer, core);
    if (core_settings(core)->retries > 0 || core_settings(core)->hedge > 0 || observer->tries > 1)
        buffer_format(line, "try %" PRIu32 " ", who->earlier_tries + 1);
    return line;
}

static bool is_followed(const struct observer *observer, const struct identity *who)
{
    return observer->answer->found && who->serial == observer->serial;
}

static bool is_passed_over(struct observer *observer, const struct identity *who)
{
    const bool passed = is_followed(observer, who) && observer->moves > MOVES_TOLD &&
                        observer->moves < observer->told_again;
    observer->events += passed;
    return passed;
}

static void write_here(struct buffer *out, const struct observer *observer, const struct core *core)
{
    origin_write(out, observer->question->files, core_origin(core));
}

static void record_placement(struct observer *observer, const struct core *core,
                             const struct decision *decision)
{
    static const char *const ways[] = {
        [CAUSE_ARRIVAL] = "on arrival", [CAUSE_RETRY] = "as a retry", [CAUSE_HEDGE] = "as a hedge"};
    const uint32_t number = core_number(core, decision->server);
    const bool rerouted = decision->from != NO_SERVER;
    const bool waited = decision->reason.rule == RULE_QUEUE;
    struct buffer *state = restart(observer, &observer->state);
    struct buffer *event = add_try_event(observer, core, &decision->who);
    buffer_format(event, "%s server %" PRIu32 "%s", rerouted ? "rerouted to" : "placed on", number,
                  decision->cause == CAUSE_HEDGE ? ", as a hedge" : "");
    if (waited)
        buffer_format(event, ", after %s in the queue",
                      story_time(decision->reason.figures[0]).text);
    buffer_format(state, "is on server %" PRIu32, number);
    if (rerouted) {
        buffer_format(state, ", rerouted from %s", buffer_string(&observer->eviction));
        return;
    }
    buffer_format(state, ", placed %s", waited ? "from the queue" : ways[decision->cause]);
    if (core_uses_time(core))
        buffer_format(state, " at %s", micros_text(core_now(core)).text);
    if (decision->cause == CAUSE_ARRIVAL && !waited) {
        write_here(state, observer, core);
        write_here(event, observer, core);
    }
}

static void record_rejection(struct observer *observer, const struct core *core,
                             const struct decision *decision)
{
    struct buffer *state = restart(observer, &observer->state);
    if (decision->from != NO_SERVER) {
        buffer_format(state, "was lost: no server took it after it was evicted from %s",
                      buffer_string(&observer->eviction));
        if (!observer->on_path)
            buffer_add_string(add_event(observer, core), "rejected, and lost");
        return;
    }
    buffer_add_string(state, "was rejected");
    if (core_uses_time(core))
        buffer_format(state, " at %s", micros_text(core_now(core)).text);
    write_here(state, observer, core);
}

/* Takes up the request that was asked for, and keeps the scene of each of its decisions. */
static bool follow(struct observer *observer, const struct core *core,
                   const struct decision *decision)
{
    const struct why_question *question = observer->question;
    struct why_answer *answer = observer->answer;
    const struct identity *who = &decision->who;
    if (decision->cause == CAUSE_ARRIVAL && !is_followed(observer, who) &&
        (question->id.length > 0 ? text_equal(who->id, question->id)
                                 : who->serial == question->serial)) {
        answer->found = true;
        observer->core = core;
        observer->serial = who->serial;
        observer->name = identity_shown(who);
        observer->events = observer->moves = observer->tries = 0;
    }
    if (!is_followed(observer, who) || decision->cause == CAUSE_REPEAT)
        return false;
    observer->on_path = core_uses_path(core);
    if (decision->cause != CAUSE_HEDGE && who->earlier_tries >= observer->tries)
        observer->has_timeout = false;
    observer->has_timeout = observer->has_timeout || core_settings(core)->timeout > 0;
    observer->tries = GREATER(observer->tries, who->earlier_tries + 1);
    scene_write_ruling(restart(observer, &observer->ruling), core, decision);
    table_free(&answer->scene);
    const uint32_t left_out = scene_tabulate(&answer->scene, core, decision);
    scene_write_footnotes(restart(observer, &answer->after), core, decision, left_out);
    return true;
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    if (decision->server != NO_SERVER && decision->cause != CAUSE_REPEAT &&
        is_followed(observer, &decision->who)) {
        observer->moves++;
        if (is_passed_over(observer, &decision->who))
            return;
    }
    if (!follow(observer, core, decision))
        return;
    if (decision->server != NO_SERVER)
        record_placement(observer, core, decision);
    else
        record_rejection(observer, core, decision);
}

static void on_queued(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    if (!follow(observer, core, decision))
        return;
    const struct balancer_facts balancer = core_balancer(core, decision->balancer);
    struct buffer *event = add_try_event(observer, core, &decision->who);
    const bool outside = decision->reason.rule == RULE_OUTSIDE;
    buffer_format(restart(observer, &observer->state), "has been waiting %s since %s",
                  outside ? "outside" : "in the queue", micros_text(core_now(core)).text);
    if (outside)
        buffer_format(event, "waited outside the front end, behind %" PRIu32, balancer.outside);
    else if (decision->wanted != NO_SERVER)
        buffer_format(event, "joined the queue of server %" PRIu32,
                      core_number(core, decision->wanted));
    else if (core_census(core).had_priorities)
        buffer_format(event, "joined a queue of %" PRIu32 ", with priority %" PRId32,
                      balancer.queued - balancer.outside, decision->priority);
    else
        buffer_format(event, "joined the queue, behind %" PRIu32,
                      balancer.queued - balancer.outside);
}

static void on_started(struct sink *sink, const struct core *core, connection_id connection)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    const struct connection_facts facts = core_connection(core, connection);
    if (is_followed(observer, &facts.who))
        buffer_format(add_try_event(observer, core, &facts.who), "got a worker%s",
                      facts.abandoned ? ", though nobody waited for it" : "");
}

static void on_failed(struct sink *sink, const struct core *core, const struct failure *failure)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    if (!is_followed(observer, &failure->who))
        return;
    story_write_failure(add_try_event(observer, core, &failure->who), core, failure);
    const bool was_told = failure->outcome == OUTCOME_REJECTION &&
                          failure->sequel == SEQUEL_GIVES_UP && observer->tries == 1;
    if (was_told)
        return;
    struct buffer *state = restart(observer, &observer->state);
    if (failure->sequel == SEQUEL_RETRIES) {
        buffer_format(state, "is backing off until %s",
                      micros_text(core_now(core) + failure->backoff).text);
    } else if (failure->sequel == SEQUEL_WAITS_ON) {
        buffer_add_string(state, "is waiting for the one try that it has left");
    } else {
        buffer_format(state, "failed at %s", micros_text(core_now(core)).text);
        if (observer->tries > 1)
            buffer_format(state, ", after %" PRIu32 " tries", observer->tries);
        buffer_add_string(state, observer->tries > 1 ? ": the last " : ": it ");
        story_write_failure(state, core, failure);
    }
}

static void on_noticed(struct sink *sink, const struct core *core, const struct notice *notice)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    if (notice->kind != NOTICE_NO_HEDGE)
        return;
    const struct connection_facts facts = core_connection(core, notice->connection);
    if (is_followed(observer, &facts.who))
        buffer_add_string(add_event(observer, core), "the budget allowed no hedge");
}

static void record_eviction(struct observer *observer, const struct core *core,
                            const struct connection_facts *record)
{
    struct buffer *eviction = restart(observer, &observer->eviction);
    const uint32_t number = core_number(core, record->server);
    buffer_format(eviction, "server %" PRIu32 " by ", number);
    if (record->cause == CAUSE_AGE) {
        buffer_format(eviction, "max-age=%s",
                      setting_text(SETTING_MAX_AGE, core_settings(core)).text);
    } else {
        buffer_format(eviction, "%s%s %" PRIu32, core_is_on_schedule(core) ? "the scheduled " : "",
                      record->cause == CAUSE_DOWN ? "DOWN" : "SHUTDOWN", number);
        write_here(eviction, observer, core);
    }
    buffer_format(add_try_event(observer, core, &record->who), "evicted from %s",
                  buffer_string(eviction));
    buffer_format(restart(observer, &observer->state), "is waiting to reconnect, evicted from %s",
                  buffer_string(eviction));
}

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    const struct connection_facts facts = core_connection(core, connection);
    if (!is_followed(observer, &facts.who) || departure == DEPARTURE_FAILED)
        return;
    if (departure == DEPARTURE_UNWANTED) {
        buffer_format(add_try_event(observer, core, &facts.who),
                      "%s on server %" PRIu32 ", with nobody waiting for it",
                      facts.abandoned && facts.end == core_now(core) ? "ended" : "was dropped",
                      core_number(core, facts.server));
        return;
    }
    if (departure == DEPARTURE_EVICTED) {
        if (!is_passed_over(observer, &facts.who))
            record_eviction(observer, core, &facts);
        return;
    }
    struct buffer *state = restart(observer, &observer->state);
    struct buffer *event = add_try_event(observer, core, &facts.who);
    buffer_format(state, "was on server %" PRIu32 ", and has ended",
                  core_number(core, facts.server));
    if (observer->on_path)
        buffer_format(state, " well, after %s", story_time(core_now(core) - facts.arrived).text);
    buffer_add_string(event,
                      departure == DEPARTURE_FINISHED ? "finished its work" : "disconnected");
    if (departure == DEPARTURE_DISCONNECTED)
        write_here(event, observer, core);
}

/* No event tells of a try that stands still, so this looks at how the scenario ends. */
static void on_entry(struct sink *sink, const struct simulation *simulation,
                     const struct entry *entry)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    const struct core *core = simulation->core;
    if (entry || !core_uses_path(core))
        return;
    for (connection_id at = core_live_from(core, 0); at != NO_CONNECTION;
         at = core_live_from(core, at + 1)) {
        const struct connection_facts facts = core_connection(core, at);
        if (!is_followed(observer, &facts.who) || facts.abandoned ||
            !connection_is_on_server(facts.state) ||
            core_server(core, facts.server).fault.kind != FAULT_HANG)
            continue;
        buffer_format(
            &observer->state, ". At %s it still waits, as server %" PRIu32 " is hung%s",
            story_time(core_now(core)).text, core_number(core, facts.server),
            observer->has_timeout ? "" : "; it has no time-out, as none was set when it was sent");
        return;
    }
}

static void write_history(struct observer *observer, struct buffer *out)
{
    const uint64_t most = observer->on_path ? HISTORY_LINES : PLAIN_HISTORY_LINES;
    if (observer->events < 2)
        return;
    buffer_add_string(out, "History:\n");
    for (uint64_t event = 0; event < observer->events; event++) {
        if (event == 1 && observer->events > most) {
            buffer_format(out, "  (%" PRIu64 " more events)\n", observer->events - most);
            event += observer->events - most;
        }
        buffer_format(out, "  %s\n", buffer_string(history_line(observer, event)));
    }
}

static void release(struct observer *observer, struct buffer *buffer)
{
    buffer_free(restart(observer, buffer));
}

/* A try that was abandoned counts too, as the history tells what its server did with it. */
static bool has_a_try_left(const struct observer *observer)
{
    const struct core *core = observer->core;
    for (connection_id at = core_try_from(core, 0); at != NO_CONNECTION;
         at = core_try_from(core, at + 1))
        if (core_connection(core, at).who.serial == observer->serial)
            return true;
    return false;
}

/* Ends the replay once no try of the request is left. An id, though, may come again. */
static bool keep_listening(struct progress *progress, double share)
{
    enum { STEPS_FOR_EACH_LOOKED_AT = 16 };
    struct observer *observer = CONTAINER_OF(progress, struct observer, progress);
    const struct core *core = observer->core;
    if (core && observer->question->id.length == 0 && core_steps(core) >= observer->next_look) {
        observer->next_look = core_steps(core) + STEPS_FOR_EACH_LOOKED_AT * core_copy_steps(core);
        observer->has_heard_all = !has_a_try_left(observer);
    }
    return !observer->has_heard_all &&
           (!observer->outer || observer->outer->report(observer->outer, share));
}

static bool hear_out(struct observer *observer, const struct replay *replay, struct error *error)
{
    observer->answer->found = observer->has_heard_all = false;
    observer->core = NULL;
    observer->next_look = 0;
    return replay_listen(replay, error) || observer->has_heard_all;
}

/* How many streams come before the first CONNECT with this id. False if there is none. */
static bool find_first_connect(struct text entries, struct text id, uint64_t *streams)
{
    struct entry_reader reader = {.bytes = entries};
    *streams = 0;
    for (const struct entry *entry; (entry = entry_read(&reader));) {
        if (entry->kind == ENTRY_CONNECT && text_equal(entry->connect.id.text, id))
            return true;
        *streams += entry_is_stream(entry);
    }
    return false;
}

bool why_ask(const struct replay *replay, const struct why_question *question,
             struct why_answer *answer, struct error *error)
{
    struct observer observer = {.sink = {.decided = on_decided,
                                         .queued = on_queued,
                                         .started = on_started,
                                         .failed = on_failed,
                                         .noticed = on_noticed,
                                         .leaving = on_leaving},
                                .progress = {keep_listening},
                                .outer = replay->progress,
                                .question = question,
                                .answer = answer,
                                .told_again = UINT64_MAX};
    const bool is_by_id = question->id.length > 0;
    uint64_t streams = UINT64_MAX;
    if (is_by_id && !find_first_connect(replay->entries, question->id, &streams))
        return true;
    const struct replay observed = {
        .entries = replay->entries,
        .waypoint =
            waypoints_find(question->waypoints, is_by_id ? UINT64_MAX : question->serial, streams),
        .sink = &observer.sink,
        .visit = on_entry,
        .progress = &observer.progress,
        .hash_seed = replay->hash_seed};
    bool replayed = hear_out(&observer, &observed, error);
    if (replayed && observer.moves > MOVES_TOLD) {
        observer.told_again = observer.moves - MOVES_TOLD;
        replayed = hear_out(&observer, &observed, error);
    }
    if (replayed && answer->found) {
        buffer_format(&answer->before, "%s %s.\n%s", observer.name.text,
                      buffer_string(&observer.state), buffer_string(&observer.ruling));
        write_history(&observer, &answer->after);
    }
    release(&observer, &observer.state);
    release(&observer, &observer.eviction);
    release(&observer, &observer.ruling);
    for (size_t i = 0; i < HISTORY_LINES; i++)
        release(&observer, &observer.history[i]);
    return replayed && (!(observer.failed || answer->before.failed || answer->after.failed ||
                          answer->scene.failed) ||
                        FAIL_MEMORY(error));
}

void why_answer_free(struct why_answer *answer)
{
    buffer_free(&answer->before);
    table_free(&answer->scene);
    buffer_free(&answer->after);
}

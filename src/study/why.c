#include "study/why.h"

#include "study/reason.h"
#include "study/scene.h"

#include <inttypes.h>

enum { HISTORY_LINES = 10 };

struct observer {
    struct sink sink;
    const struct why_question *question;
    struct why_answer *answer;
    uint64_t serial; /* of the connection being followed, once the answer is `found` */
    struct shown name;
    struct buffer state;                  /* where it is now: "is on server 2" */
    struct buffer eviction;               /* its last: "server 0 by SHUTDOWN 0 (demo.lb:9)" */
    struct buffer ruling;                 /* the line above the table */
    struct buffer history[HISTORY_LINES]; /* the first line, and the last ones in a ring */
    uint64_t events;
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

static void write_here(struct buffer *out, const struct observer *observer, const struct core *core)
{
    origin_write(out, observer->question->files, core_origin(core));
}

static void write_ruling(struct buffer *out, const struct core *core,
                         const struct decision *decision)
{
    const struct identity *who = &decision->who;
    const enum rule rule = decision->reason.rule;
    const char *policy = core_settings(core)->policy->name;
    if (rule == RULE_PIN || rule == RULE_PIN_FULL || rule == RULE_NO_ROOM) {
        buffer_add_string(out, rule == RULE_NO_ROOM ? "There was nowhere to go, as "
                                                    : "The pin decided, as ");
        reason_write(out, core, decision);
    } else if (who->object.length > 0 && core_settings(core)->sticky) {
        buffer_format(out, "%s had no other connection, so %s chose", show(who->object).text,
                      policy);
    } else {
        buffer_format(out, "%s, so %s chose",
                      who->object.length > 0 ? "Nothing is pinned with sticky=off"
                                             : "It has no object to pin it",
                      policy);
    }
    buffer_add_string(out, ":\n");
}

static void write_footnotes(struct buffer *out, const struct core *core,
                            const struct decision *decision, uint32_t left_out)
{
    if (left_out > 0)
        buffer_format(
            out, "%" PRIu32 " more server%s not shown; of all %" PRIu32 ", %" PRIu32 " had room.\n",
            left_out, left_out == 1 ? " is" : "s are", core_servers(core),
            core_balancer(core, decision->balancer).with_room);
    if (decision->reason.rule == RULE_POLICY) {
        buffer_format(out, "%s: ", core_settings(core)->policy->name);
        reason_write(out, core, decision);
        buffer_add_string(out, ".\n");
    }
    if (core_settings(core)->stale > 0)
        buffer_format(out, "The policy went by the loads seen at the last refresh (stale=%s).\n",
                      micros_text(core_settings(core)->stale).text);
}

static void record_outcome(struct observer *observer, const struct core *core,
                           const struct decision *decision)
{
    struct buffer *state = restart(observer, &observer->state);
    struct buffer *event = add_event(observer, core);
    const bool placed = decision->server != NO_SERVER;
    if (placed) {
        buffer_format(state, "is on server %" PRIu32, core_number(core, decision->server));
        buffer_format(event, "%s server %" PRIu32,
                      decision->cause == CAUSE_ARRIVAL ? "placed on" : "rerouted to",
                      core_number(core, decision->server));
    }
    if (decision->cause != CAUSE_ARRIVAL) {
        buffer_format(state, "%s from %s",
                      placed ? ", rerouted" : "was lost: no server took it after it was evicted",
                      buffer_string(&observer->eviction));
        buffer_add_string(event, placed ? "" : "refused, and lost");
        return;
    }
    if (!placed)
        buffer_add_string(state, decision->who.id.length > 0 ? "was rejected" : "was dropped");
    else
        buffer_add_string(state, ", placed on arrival");
    if (core_uses_time(core))
        buffer_format(state, " at %s", micros_text(core_now(core)).text);
    write_here(state, observer, core);
    write_here(event, observer, core);
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    const struct why_question *question = observer->question;
    struct why_answer *answer = observer->answer;
    const struct identity *who = &decision->who;
    if (decision->cause == CAUSE_ARRIVAL &&
        (question->id.length > 0 ? text_equal(who->id, question->id)
                                 : who->serial == question->serial)) {
        answer->found = true;
        observer->serial = who->serial;
        observer->name = identity_shown(who);
        observer->events = 0;
    }
    if (!answer->found || who->serial != observer->serial || decision->cause == CAUSE_REPEAT)
        return;
    record_outcome(observer, core, decision);
    write_ruling(restart(observer, &observer->ruling), core, decision);
    table_free(&answer->scene);
    const uint32_t left_out = scene_tabulate(&answer->scene, core, decision);
    write_footnotes(restart(observer, &answer->after), core, decision, left_out);
}

static void record_eviction(struct observer *observer, const struct core *core,
                            const struct connection_facts *record)
{
    struct buffer *eviction = restart(observer, &observer->eviction);
    const uint32_t number = core_number(core, record->server);
    buffer_format(eviction, "server %" PRIu32 " by ", number);
    if (record->cause == CAUSE_AGE) {
        buffer_format(eviction, "max-age=%s", micros_text(core_settings(core)->max_age).text);
    } else {
        buffer_format(eviction, "%s%s %" PRIu32, core_is_on_schedule(core) ? "the scheduled " : "",
                      record->cause == CAUSE_DOWN ? "DOWN" : "SHUTDOWN", number);
        write_here(eviction, observer, core);
    }
    buffer_format(add_event(observer, core), "evicted from %s", buffer_string(eviction));
    buffer_format(restart(observer, &observer->state), "is waiting to reconnect, evicted from %s",
                  buffer_string(eviction));
}

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    struct observer *observer = CONTAINER_OF(sink, struct observer, sink);
    const struct connection_facts facts = core_connection(core, connection);
    if (!observer->answer->found || facts.who.serial != observer->serial)
        return;
    if (departure == DEPARTURE_EVICTED) {
        record_eviction(observer, core, &facts);
        return;
    }
    struct buffer *state = restart(observer, &observer->state);
    struct buffer *event = add_event(observer, core);
    buffer_format(state, "was on server %" PRIu32 ", and has ended",
                  core_number(core, facts.server));
    buffer_add_string(event,
                      departure == DEPARTURE_FINISHED ? "finished its work" : "disconnected");
    if (departure == DEPARTURE_DISCONNECTED)
        write_here(event, observer, core);
}

static void write_history(struct observer *observer, struct buffer *out)
{
    if (observer->events < 2)
        return;
    buffer_add_string(out, "History:\n");
    for (uint64_t event = 0; event < observer->events; event++) {
        if (event == 1 && observer->events > HISTORY_LINES) {
            buffer_format(out, "  (%" PRIu64 " more events)\n", observer->events - HISTORY_LINES);
            event += observer->events - HISTORY_LINES;
        }
        buffer_format(out, "  %s\n", buffer_string(history_line(observer, event)));
    }
}

static void release(struct observer *observer, struct buffer *buffer)
{
    buffer_free(restart(observer, buffer));
}

bool why_ask(const struct replay *replay, const struct why_question *question,
             struct why_answer *answer, struct error *error)
{
    struct observer observer = {.sink = {.decided = on_decided, .leaving = on_leaving},
                                .question = question,
                                .answer = answer};
    const struct replay observed = {.entries = replay->entries,
                                    .sink = &observer.sink,
                                    .progress = replay->progress,
                                    .hash_seed = replay->hash_seed};
    const bool replayed = replay_listen(&observed, error);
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

#include "live/recorder.h"

#include "core/inspect.h"
#include "scenario/script.h"
#include "study/explain/reason.h"
#include "study/explain/story.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { FLIGHTS_OF_A_KIND = 12, DENSE_FLIGHTS_OF_A_KIND = 40, NO_BUDGET = OUTCOME_SUCCESS };

/* Long before any scenario. */
#define NEVER (-MICROS_MAX)

/* A kind of failure is news after this long without it. */
#define QUIET_TIME (10 * SECOND)

static struct recorder *recorder_of(struct sink *sink)
{
    return CONTAINER_OF(sink, struct recorder, sink);
}

static void end_second(struct recorder *recorder, int64_t second)
{
    recorder->present.p99 = recorder->times.count > 0
                                ? micros_to_seconds(histogram_quantile(&recorder->times, 0, 990))
                                : NAN;
    recorder->seconds[second % FRAME_SECONDS] = recorder->present;
    recorder->present = (struct frame_second){0};
    if (recorder->times.count > 0)
        recorder->times = (struct histogram){0};
}

void recorder_move_to(struct recorder *recorder, micros now)
{
    const int64_t first = recorder->now / SECOND;
    for (int64_t second = first; second < LESSER(now / SECOND, first + FRAME_SECONDS + 1); second++)
        end_second(recorder, second);
    recorder->now = GREATER(recorder->now, now);
}

static void take_off(struct recorder *recorder, enum flight_kind kind, server_id server)
{
    const micros most = recorder->is_dense ? DENSE_FLIGHTS_OF_A_KIND : FLIGHTS_OF_A_KIND;
    if (recorder->now - recorder->last_take_off[kind] < recorder->flight_time / most &&
        !recorder->tells_all)
        return;
    recorder->last_take_off[kind] = recorder->now;
    recorder->flights[recorder->flight_count++ % FRAME_FLIGHTS] =
        (struct take_off){recorder->now, server, kind};
}

/* Frees the words. Without memory for them, the event is left out. */
static void add_event(struct recorder *recorder, enum event_tone tone, struct buffer *words)
{
    struct frame_event event = {recorder->now, tone, ""};
    snprintf(event.text, sizeof event.text, "%.*s",
             TEXT_ARGS(display_prefix(buffer_text(words), sizeof event.text / 4)));
    if (!words->failed)
        recorder->events[recorder->event_count++ % FRAME_EVENTS] = event;
    buffer_free(words);
}

static void on_clock_moving(struct sink *sink, const struct core *core, micros to)
{
    (void)core;
    recorder_move_to(recorder_of(sink), to);
}

/* False if it is not worth a line. */
static bool is_news(struct recorder *recorder, uint32_t kind)
{
    const bool was_quiet = recorder->now - recorder->last_failure[kind] > QUIET_TIME;
    recorder->last_failure[kind] = recorder->now;
    return was_quiet || recorder->tells_all;
}

/* A request that comes from the queue was counted when it joined that. */
static void send(struct recorder *recorder, const struct decision *decision, server_id server)
{
    recorder->present.arrived +=
        decision->cause == CAUSE_ARRIVAL && decision->reason.rule != RULE_QUEUE;
    take_off(recorder, decision->cause == CAUSE_ARRIVAL ? FLIGHT_REQUEST : FLIGHT_RETRY, server);
}

static void on_decided(struct sink *sink, const struct core *core, const struct decision *decision)
{
    struct recorder *recorder = recorder_of(sink);
    const bool is_rejected = decision->server == NO_SERVER;
    struct buffer words = {0};
    send(recorder, decision, decision->server);
    if (is_rejected && core_uses_path(core)) /* then it is told as a failure */
        return;
    if (is_rejected) {
        recorder->present.failed++;
        take_off(recorder, FLIGHT_FAILURE, NO_SERVER);
    }
    if (is_rejected ? !is_news(recorder, OUTCOME_REJECTION) : !recorder->tells_all)
        return;
    story_write_decision(&words, core, decision);
    add_event(recorder, is_rejected ? EVENT_BAD : EVENT_PLAIN, &words);
}

static void on_queued(struct sink *sink, const struct core *core, const struct decision *decision)
{
    (void)core;
    struct recorder *recorder = recorder_of(sink);
    struct buffer words = {0};
    send(recorder, decision, NO_SERVER);
    if (!recorder->tells_all)
        return;
    buffer_format(&words, "%s joined the queue", identity_shown(&decision->who).text);
    add_event(recorder, EVENT_PLAIN, &words);
}

static void on_started(struct sink *sink, const struct core *core, connection_id connection)
{
    struct buffer words = {0};
    if (!recorder_of(sink)->tells_all)
        return;
    story_write_start(&words, core, connection);
    add_event(recorder_of(sink), EVENT_PLAIN, &words);
}

static void on_leaving(struct sink *sink, const struct core *core, connection_id connection,
                       enum departure departure)
{
    struct recorder *recorder = recorder_of(sink);
    struct buffer words = {0};
    if (departure_is_success(departure)) {
        const struct connection_facts facts = core_connection(core, connection);
        recorder->present.succeeded++;
        if (core_uses_time(core))
            histogram_add(&recorder->times, core_now(core) - facts.arrived);
        take_off(recorder, FLIGHT_SUCCESS, facts.server);
    }
    if (!recorder->tells_all || departure == DEPARTURE_FAILED)
        return;
    story_write_departure(&words, core, connection, departure);
    add_event(recorder, EVENT_PLAIN, &words);
}

static void on_failed(struct sink *sink, const struct core *core, const struct failure *failure)
{
    struct recorder *recorder = recorder_of(sink);
    struct buffer words = {0};
    recorder->present.failed += failure_is_final(failure);
    take_off(recorder, FLIGHT_FAILURE, failure->server);
    if (!is_news(recorder, failure->sequel == SEQUEL_NO_BUDGET ? NO_BUDGET : failure->outcome))
        return;
    buffer_format(&words, "%s ", identity_shown(&failure->who).text);
    story_write_failure(&words, core, failure);
    add_event(recorder, EVENT_BAD, &words);
}

static void on_noticed(struct sink *sink, const struct core *core, const struct notice *notice)
{
    static const enum event_tone tones[NOTICE_KINDS] = {
        [NOTICE_FAULT_OVER] = EVENT_GOOD,  [NOTICE_BELIEVED_DOWN] = EVENT_BAD,
        [NOTICE_BELIEVED_UP] = EVENT_GOOD, [NOTICE_EJECTED] = EVENT_BAD,
        [NOTICE_READMITTED] = EVENT_GOOD,  [NOTICE_PANIC] = EVENT_BAD,
        [NOTICE_CALM] = EVENT_GOOD};
    struct recorder *recorder = recorder_of(sink);
    const struct settings *settings = core_settings(core);
    const bool is_down = notice->kind == NOTICE_BELIEVED_DOWN;
    const uint32_t checks = is_down ? settings->health_fall : settings->health_rise;
    struct buffer words = {0};

    const bool scales = notice->kind == NOTICE_BOOTED ||
                        (notice->kind == NOTICE_SCALING && scaling_is_news(core_scaling(core)));
    if (!recorder->tells_all && !scales &&
        (tones[notice->kind] == EVENT_PLAIN ||
         (notice->kind != NOTICE_FAULT_OVER && notice->balancer > 0)))
        return;
    if (is_down || notice->kind == NOTICE_BELIEVED_UP) {
        buffer_format(&words, "server %" PRIu32 " believed %s after %" PRIu32 " check%s",
                      core_number(core, notice->server), is_down ? "down" : "up", checks,
                      PLURAL(checks));
    } else if (notice->kind == NOTICE_SCALING) {
        buffer_add_string(&words, "the autoscaler ");
        story_write_scaling_briefly(&words, core);
    } else {
        story_write_notice(&words, core, notice);
    }
    add_event(recorder, tones[notice->kind], &words);
}

static const char *deed_of(const struct pool_change *change)
{
    static const char *const deeds[] = {
        [POOL_SHUTDOWN] = "restarts", [POOL_DOWN] = "is taken down", [POOL_UP] = "is brought back",
        [POOL_DRAIN] = "is drained",  [POOL_ADD] = "is added",       [POOL_SERVER] = "is changed"};
    static const char *const faults[] = {
        [FAULT_OFF] = "is mended",   [FAULT_CRASH] = "crashes",
        [FAULT_HANG] = "hangs",      [FAULT_STOP] = "stops",
        [FAULT_SLOW] = "slows down", [FAULT_ERRORS] = "starts to give errors"};
    return change->action == POOL_FAULT ? faults[change->fault.kind] : deeds[change->action];
}

/* With the command, so that the keys teach the language. */
static void add_order(struct recorder *recorder, const struct core *core, const struct order *order,
                      enum event_tone tone, struct buffer *words)
{
    const bool has_words = words->length > 0;
    struct buffer command = {0};
    script_write_order(&command, order, core_settings(core));
    buffer_format(words, has_words ? " (%s)" : "%s", show(buffer_text(&command)).text);
    words->failed = words->failed || command.failed;
    buffer_free(&command);
    add_event(recorder, tone, words);
}

static void on_pool_changing(struct sink *sink, const struct core *core,
                             const struct pool_change *change)
{
    const bool is_fault = change->action == POOL_FAULT;
    struct buffer words = {0};
    if (change->is_automatic)
        return;
    if (core_census(core).requests == 0 && !is_fault &&
        !core_is_on_schedule(core)) /* it only sets the pool up */
        return;
    if (change->count == 1)
        buffer_format(
            &words, "server %" PRIu32 " %s",
            core_number(core, change->action == POOL_ADD ? core_servers(core) : change->first),
            deed_of(change));
    add_order(recorder_of(sink), core, &(struct order){.kind = ORDER_POOL, .change = *change},
              !is_fault                         ? EVENT_PLAIN
              : change->fault.kind == FAULT_OFF ? EVENT_GOOD
                                                : EVENT_BAD,
              &words);
}

static void on_firing(struct sink *sink, const struct core *core, const struct scheduled *scheduled)
{
    const struct order *order = &scheduled->order;
    struct buffer words = {0};
    if (order->kind == ORDER_SET && order->set->given.has[SETTING_DEMAND])
        buffer_format(&words, "traffic is at %.0f%%", 100 * order->set->values.demand);
    if (order->kind != ORDER_POOL)
        add_order(recorder_of(sink), core, order, EVENT_PLAIN, &words);
}

void recorder_init(struct recorder *recorder)
{
    *recorder = (struct recorder){.sink = {.decided = on_decided,
                                           .queued = on_queued,
                                           .started = on_started,
                                           .failed = on_failed,
                                           .noticed = on_noticed,
                                           .firing = on_firing,
                                           .leaving = on_leaving,
                                           .pool_changing = on_pool_changing,
                                           .clock_moving = on_clock_moving}};
    for (size_t i = 0; i < FRAME_SECONDS; i++)
        recorder->seconds[i] = (struct frame_second){NAN, NAN, NAN, NAN};
    for (size_t i = 0; i < COUNT_OF(recorder->last_take_off); i++)
        recorder->last_take_off[i] = NEVER;
    for (size_t i = 0; i < COUNT_OF(recorder->last_failure); i++)
        recorder->last_failure[i] = NEVER;
}

void recorder_fill(const struct recorder *recorder, struct frame *frame)
{
    for (int64_t i = 0; i < FRAME_SECONDS; i++)
        frame->seconds[i] = recorder->seconds[(recorder->now / SECOND + i) % FRAME_SECONDS];
    frame->flight_count = 0;
    for (uint64_t i =
             recorder->flight_count - LESSER(recorder->flight_count, (uint64_t)FRAME_FLIGHTS);
         i < recorder->flight_count; i++) {
        const struct take_off *flight = &recorder->flights[i % FRAME_FLIGHTS];
        const double share = (double)(recorder->now - flight->time) / (double)recorder->flight_time;
        if (share < 1)
            frame->flights[frame->flight_count++] =
                (struct flight){flight->kind, flight->server, share};
    }
    frame->event_count = (uint32_t)LESSER(recorder->event_count, (uint64_t)FRAME_EVENTS);
    for (uint32_t i = 0; i < frame->event_count; i++)
        frame->events[i] =
            recorder->events[(recorder->event_count - frame->event_count + i) % FRAME_EVENTS];
}

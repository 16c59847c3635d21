#include "study/timeline.h"

#include "base/memory.h"
#include "study/script.h"

#include <stdio.h>

struct recorder {
    struct sink sink;
    struct timeline *timeline;
    int64_t start; /* in microseconds, or in requests */
    int64_t end;
    uint32_t steps;
    int64_t requests; /* so far */
    bool failed;
};

static int64_t position_of(const struct recorder *recorder, size_t step)
{
    const int64_t span = recorder->end - recorder->start;
    return recorder->start + span / recorder->steps * (int64_t)step +
           span % recorder->steps * (int64_t)step / recorder->steps;
}

static double x_of(const struct recorder *recorder, int64_t position)
{
    return recorder->timeline->timed ? micros_to_seconds(position) : (double)position;
}

static struct sample sample_of(const struct core *core)
{
    struct sample sample = {
        .active = core->active, .servers = core->pool.count, .lowest = UINT32_MAX};
    for (server_id server = 0; server < core->pool.count; server++) {
        const struct server *record = &core->pool.servers[server];
        if (server < TIMELINE_SERVERS) {
            sample.loads[server] = record->load;
            sample.states[server] = record->state;
        }
        if (record->state != SERVER_DOWN) {
            sample.not_down++;
            sample.highest = GREATER(sample.highest, record->load);
            sample.lowest = LESSER(sample.lowest, record->load);
        }
    }
    return sample;
}

/* The core stays as it is until `position`, so it is what every step before that sees. */
static void sample_before(struct recorder *recorder, const struct core *core, int64_t position)
{
    struct timeline *timeline = recorder->timeline;
    for (const size_t first = timeline->count;
         timeline->count <= recorder->steps && position_of(recorder, timeline->count) < position;
         timeline->count++) {
        struct sample *sample = &timeline->samples[timeline->count];
        *sample = timeline->count == first ? sample_of(core) : sample[-1];
        sample->x = x_of(recorder, position_of(recorder, timeline->count));
    }
}

static void on_clock_moving(struct sink *sink, const struct core *core, micros to)
{
    sample_before(CONTAINER_OF(sink, struct recorder, sink), core, to);
}

static void on_pool_changing(struct sink *sink, const struct core *core,
                             const struct pool_change *change)
{
    struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
    struct timeline *timeline = recorder->timeline;
    const int64_t position = timeline->timed ? core->now : recorder->requests;
    if (core->next_serial == 0 || position < recorder->start ||
        timeline->mark_count == TIMELINE_MAX_MARKS)
        return;
    struct buffer label = {0};
    script_write_change(&label,
                        &(struct pool_change){.action = change->action,
                                              .first = change->first,
                                              .count = change->count},
                        &core->settings);
    struct timeline_mark *mark = &timeline->marks[timeline->mark_count++];
    mark->x = x_of(recorder, position);
    snprintf(mark->label, sizeof mark->label, "%s", buffer_string(&label));
    recorder->failed = recorder->failed || label.failed;
    buffer_free(&label);
}

static bool is_request(const struct entry *entry)
{
    return entry->kind == ENTRY_CONNECT || entry->kind == ENTRY_DISCONNECT ||
           entry->kind == ENTRY_REQUEST || entry->kind == ENTRY_TRAFFIC ||
           entry->kind == ENTRY_TRACE ||
           (entry->kind == ENTRY_POOL && entry->pool.change.action <= POOL_DOWN);
}

static void visit(struct sink *sink, const struct simulation *simulation, const struct entry *entry)
{
    struct recorder *recorder = CONTAINER_OF(sink, struct recorder, sink);
    if (!entry)
        sample_before(recorder, &simulation->core, INT64_MAX);
    else if (!recorder->timeline->timed && is_request(entry))
        sample_before(recorder, &simulation->core, ++recorder->requests);
}

static int64_t count_requests(struct text entries)
{
    struct entry_reader reader = {.bytes = entries};
    int64_t count = 0;
    for (const struct entry *entry; (entry = entry_read(&reader));)
        count += is_request(entry);
    return count;
}

bool timeline_record(struct timeline *timeline, const struct core *live,
                     const struct replay *scenario, uint32_t steps, struct error *error)
{
    *timeline = (struct timeline){.timed = live->now > 0};
    struct recorder recorder = {
        .sink = {.pool_changing = on_pool_changing, .clock_moving = on_clock_moving},
        .timeline = timeline};
    if (live->next_serial == 0)
        return FAIL(error, "there is nothing to show yet; give some requests first");
    recorder.start = live->now > live->tally.since ? live->tally.since : 0;
    recorder.end = timeline->timed ? live->now : count_requests(scenario->entries);
    recorder.steps = (uint32_t)LESSER((int64_t)steps, recorder.end - recorder.start);
    timeline->samples = memory_new(recorder.steps + 1, sizeof *timeline->samples);
    timeline->marks = memory_new(TIMELINE_MAX_MARKS, sizeof *timeline->marks);
    if (!timeline->samples || !timeline->marks)
        return FAIL_MEMORY(error);
    struct replay replay = *scenario;
    replay.sink = &recorder.sink;
    replay.visit = visit;
    return replay_listen(&replay, error) && (!recorder.failed || FAIL_MEMORY(error));
}

void timeline_free(struct timeline *timeline)
{
    free(timeline->samples);
    free(timeline->marks);
    *timeline = (struct timeline){0};
}

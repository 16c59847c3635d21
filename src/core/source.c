#include "core/source.h"

#include "core/client.h"
#include "core/room.h"

#include <inttypes.h>

bool source_check_time(struct core *core, micros time, micros duration)
{
    if (time < core->now)
        return OP_FAIL(core,
                       "time cannot go back: the clock is at %s, past %s; RESET starts it over",
                       micros_text(core->now).text, micros_text(time).text);
    return (time <= MICROS_MAX && (duration == FOREVER || duration <= MICROS_MAX - time)) ||
           OP_FAIL(core, "that is past the clock's limit of %" PRId64 " seconds",
                   MICROS_MAX / SECOND);
}

/* FOREVER if there is none. With a span, the gap that overshoots it is drawn and never used. */
static micros next_time(const struct core *core, struct arrival_source *source)
{
    if (source->count > 0 && source->made == source->count)
        return FOREVER;
    if (source->feed) {
        source->next_recorded = source->feed->request(source->feed, source->made);
        return source->start + source->next_recorded.offset;
    }
    const micros time = core->now + generator_gap(&source->generator);
    return source->count > 0 || time <= source->start + source->generator.traffic.span ? time
                                                                                       : FOREVER;
}

void source_detach(struct core *core)
{
    struct arrival_source *source = &core->source;
    if (source->attached && !source->feed)
        core->streams = source->generator.streams;
    generator_free(&source->generator);
    agenda_cancel_all(&core->agenda, DUE_ARRIVAL);
    source->attached = false;
}

static bool attach(struct core *core, const struct feed *feed, uint64_t count)
{
    struct arrival_source *source = &core->source;
    if (!timers_reserve(&core->agenda.of[DUE_ARRIVAL], 1))
        return OP_FAIL_MEMORY(core);
    source->feed = feed;
    source->start = core->now;
    source->count = count;
    source->made = 0;
    const micros time = next_time(core, source);
    if (time != FOREVER && !(source_check_time(core, time, 0) && room_for_time(core)))
        return false;
    source->attached = true;
    if (time == FOREVER)
        source_detach(core);
    else
        agenda_set(&core->agenda, DUE_ARRIVAL, 0, time);
    return true;
}

bool source_attach_traffic(struct core *core, const struct traffic *traffic)
{
    return source_check_time(core, core->now + traffic->span, 0) &&
           (generator_start(&core->source.generator, traffic, &core->streams) ||
            OP_FAIL_MEMORY(core)) &&
           attach(core, NULL, traffic->count);
}

bool source_attach_feed(struct core *core, const struct feed *feed)
{
    return attach(core, feed, feed->count);
}

bool source_send(struct core *core)
{
    struct arrival_source *source = &core->source;
    struct arrival arrival = {.duration = source->feed ? source->next_recorded.duration
                                                       : generator_duration(&source->generator),
                              .generated = true};
    const struct text object =
        source->feed ? source->next_recorded.object : generator_object(&source->generator);
    if (object.length > 0)
        arrival.object = connections_key(&core->connections, object);
    if (!source_check_time(core, core->now, arrival.duration) || !client_prepare(core, &arrival))
        return false;
    client_arrive(core, &arrival);
    source->made++;
    const micros time = next_time(core, source);
    if (time == FOREVER)
        source_detach(core);
    else if (source_check_time(core, time, 0))
        timers_postpone_first(&core->agenda.of[DUE_ARRIVAL], time);
    return !core->effort.failed;
}

double source_share(const struct core *core)
{
    const struct arrival_source *source = &core->source;
    return source->count > 0
               ? (double)source->made / (double)source->count
               : (double)(core->now - source->start) / (double)(source->generator.traffic.span + 1);
}

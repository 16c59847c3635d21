#include "core/source.h"

#include "base/memory.h"
#include "core/state/allocation.h"

#include <inttypes.h>
#include <math.h>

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

static bool is_closed(const struct arrival_source *source)
{
    return source->generator.traffic.clients > 0;
}

static micros end_of(const struct arrival_source *source)
{
    return source->count > 0 ? FOREVER : source->start + source->generator.traffic.span;
}

static micros scaled(micros span, double factor)
{
    return factor == 1 ? span : micros_round((double)span * factor);
}

static micros feed_time(const struct core *core, const struct arrival_source *source)
{
    const micros offset = GREATER(source->next_recorded.offset - source->feed_passed, 0);
    const double demand = core->settings.demand;
    return source->start + (demand == 1 ? offset : scaled(offset, 1 / demand));
}

/* Of an open source; FOREVER if there is none. The gap that overshoots a span is drawn and never
 * used. */
static micros next_time(const struct core *core, struct arrival_source *source)
{
    if (source->count > 0 && source->made == source->count)
        return FOREVER;
    if (source->feed) {
        source->feed->read(source->feed, source->made, &source->next_recorded);
        return feed_time(core, source);
    }
    const micros gap = generator_gap(&source->generator);
    return gap != FOREVER && core->now + gap <= end_of(source) ? core->now + gap : FOREVER;
}

static void set_timer(struct core *core, uint32_t id, micros time)
{
    if (core->sources[id].on_agenda)
        agenda_cancel(&core->agenda, DUE_ARRIVAL, id);
    core->sources[id].on_agenda = time != FOREVER;
    if (time != FOREVER)
        agenda_set(&core->agenda, DUE_ARRIVAL, id, time);
}

/* A closed loop is due when a client has thought, or else at its end, as any request may end by
 * then. */
static void plan_loop(struct core *core, uint32_t id)
{
    const struct arrival_source *source = &core->sources[id];
    const micros time = LESSER(timers_next(&source->thinking), end_of(source));
    if (time == FOREVER || source_check_time(core, time, 0))
        set_timer(core, id, time);
}

static void release(struct arrival_source *source)
{
    generator_free(&source->generator);
    timers_free(&source->thinking);
}

void source_detach(struct core *core, uint32_t id)
{
    struct arrival_source *source = &core->sources[id];
    if (id == OWN_SOURCE && source->attached && !source->feed)
        core->streams.traffic = generator_streams(&source->generator);
    set_timer(core, id, FOREVER);
    release(source);
    *source = (struct arrival_source){.next_free = core->first_free_source};
    if (id != OWN_SOURCE)
        core->first_free_source = id;
}

static bool begin_loop(struct core *core, uint32_t id)
{
    struct arrival_source *source = &core->sources[id];
    const uint32_t clients = source->generator.traffic.clients;
    if (!timers_reserve(&source->thinking, clients))
        return OP_FAIL_MEMORY(core);
    for (uint32_t client = 0; client < clients; client++)
        timers_set(&source->thinking, client, core->now + generator_gap(&source->generator));
    if (!source_check_time(core, LESSER(timers_next(&source->thinking), end_of(source)), 0) ||
        !room_for_path(core))
        return false;
    source->attached = true;
    source->first_serial = core->next_serial;
    plan_loop(core, id);
    return true;
}

static bool attach(struct core *core, uint32_t id, uint64_t count)
{
    struct arrival_source *source = &core->sources[id];
    if (!timers_reserve(&core->agenda.of[DUE_ARRIVAL], (uint32_t)core->source_capacity))
        return OP_FAIL_MEMORY(core);
    source->start = core->now;
    source->count = count;
    source->law = NO_LAW;
    generator_set_demand(&source->generator, core->settings.demand);
    core->had_demand = core->had_demand || core->settings.demand != 1;
    if (is_closed(source))
        return begin_loop(core, id);
    const micros time = next_time(core, source);
    if (time != FOREVER && !(source_check_time(core, time, 0) && room_for_time(core)))
        return false;
    source->attached = true;
    if (time == FOREVER)
        source_detach(core, id);
    else
        set_timer(core, id, time);
    return true;
}

static bool attach_traffic(struct core *core, uint32_t id, const struct traffic *traffic,
                           const struct traffic_streams *streams)
{
    return source_check_time(core, core->now + traffic->span, 0) &&
           (generator_start(&core->sources[id].generator, traffic, streams) ||
            OP_FAIL_MEMORY(core)) &&
           attach(core, id, traffic->count);
}

bool source_attach_traffic(struct core *core, const struct traffic *traffic)
{
    return attach_traffic(core, OWN_SOURCE, traffic, &core->streams.traffic);
}

bool source_attach_feed(struct core *core, const struct feed *feed)
{
    core->sources[OWN_SOURCE].feed = feed;
    if (!attach(core, OWN_SOURCE, feed->count))
        return false;
    core->fit_error = fmax(core->fit_error, feed->fit_error);
    return true;
}

bool source_attach_scheduled(struct core *core, const struct traffic *traffic)
{
    uint32_t id = core->first_free_source;
    if (id != OWN_SOURCE)
        core->first_free_source = core->sources[id].next_free;
    else if (RESERVE(core->sources, core->source_capacity, core->source_count + 1))
        id = core->source_count++;
    else
        return OP_FAIL_MEMORY(core);
    core->sources[id] = (struct arrival_source){.branch = ++core->branches};
    const struct traffic_streams streams =
        traffic_streams_start(random_branch(core->settings.seed, core->branches), core->run);
    if (attach_traffic(core, id, traffic, &streams))
        return true;
    source_detach(core, id);
    return false;
}

/* Chance can keep clients in one instant for a while, but not for this long. */
static bool check_instant(struct core *core, struct arrival_source *source)
{
    if (source->last_instant != core->now)
        source->made_before_it = source->made;
    source->last_instant = core->now;
    return source->made - source->made_before_it <
               1000000 + UINT64_C(20) * source->generator.traffic.clients ||
           OP_HALT(core,
                   "the clients loop within one instant, at %s: their requests end at once, and "
                   "they do not think; give think= a time above 0",
                   micros_text(core->now).text);
}

APART static bool take_client(struct core *core, uint32_t id, struct provenance *from)
{
    struct arrival_source *source = &core->sources[id];
    if (timers_next(&source->thinking) > core->now) {
        source_detach(core, id);
        return false;
    }
    if (!check_instant(core, source))
        return false;
    from->source = id;
    from->client = timers_first(&source->thinking).id;
    timers_cancel(&source->thinking, from->client);
    return true;
}

static bool take_recorded(struct core *core, const struct recorded_request *recorded,
                          struct arrival *arrival, struct provenance *from)
{
    from->foreign_server = recorded->foreign_server;
    from->kind = recorded->kind;
    arrival->duration = recorded->duration;
    arrival->class_name = recorded->class_name;
    arrival->priority = recorded->priority;
    arrival->object.text = recorded->object;
    return (recorded->foreign_server.length == 0 && recorded->kind.status == 0) ||
           room_for_path(core);
}

static bool take_generated(struct core *core, struct arrival_source *source,
                           struct arrival *arrival, struct provenance *from)
{
    struct generator *generator = &source->generator;
    const struct traffic *traffic = &generator->traffic;
    if (core->path && source->law == NO_LAW &&
        !path_keep_law(core->path, &traffic->duration, &source->law))
        return OP_FAIL_MEMORY(core);
    from->foreign_server = TEXT("");
    from->kind = (struct request_kind){.stream = (uint8_t)traffic->stream,
                                       .is_post = generator_is_post(generator)};
    arrival->duration = generator_duration(generator);
    arrival->class_name =
        traffic->class_name.text[0] ? text_of(traffic->class_name.text) : TEXT("");
    arrival->priority = traffic->priority;
    arrival->object.text = is_closed(source)
                               ? generator_client(generator, source->branch, from->client)
                               : generator_object(generator);
    return true;
}

bool source_take(struct core *core, uint32_t id, struct arrival *arrival, struct provenance *from)
{
    struct arrival_source *source = &core->sources[id];
    from->source = NO_SOURCE;
    from->client = 0;
    if (is_closed(source) && !take_client(core, id, from))
        return false;
    if (!(source->feed ? take_recorded(core, &source->next_recorded, arrival, from)
                       : take_generated(core, source, arrival, from)))
        return false;
    from->law = source->law;
    arrival->id.text = TEXT("");
    arrival->user = TEXT("");
    arrival->generated = true;
    if (arrival->object.text.length > 0)
        arrival->object = connections_key(&core->connections, arrival->object.text);
    return source_check_time(core, core->now, arrival->duration);
}

void source_go_on(struct core *core, uint32_t id)
{
    struct arrival_source *source = &core->sources[id];
    source->made++;
    if (is_closed(source) && source->made != source->count) {
        plan_loop(core, id);
        return;
    }
    const micros time = next_time(core, source);
    if (time == FOREVER)
        source_detach(core, id);
    else if (source_check_time(core, time, 0))
        timers_postpone_first(&core->agenda.of[DUE_ARRIVAL], time);
}

void source_hear_of_end(struct core *core, const struct request_record *request, uint64_t serial)
{
    struct arrival_source *source = &core->sources[request->source];
    if (!is_closed(source) || serial < source->first_serial) /* its own is over */
        return;
    const micros thinks = generator_gap(&source->generator);
    if (thinks == 0) /* retries count towards check_instant, or they would put it off for hours */
        source->made_before_it -= request->retries;
    timers_set(&source->thinking, request->client, core->now + thinks);
    plan_loop(core, request->source);
}

/* When the arrival that is on the agenda comes, now that the demand is no longer `before`. */
static micros retimed(const struct core *core, uint32_t id, double before)
{
    struct arrival_source *source = &core->sources[id];
    if (source->feed) {
        source->feed_passed += scaled(core->now - source->start, before);
        source->start = core->now;
        return feed_time(core, source);
    }
    /* A table's pauses must not shrink, and Poisson arrivals can be drawn afresh at any time. */
    if (source->generator.traffic.rates) {
        generator_rewind(&source->generator, core->now - source->start);
        return next_time(core, source);
    }
    const micros left = timers_due(&core->agenda.of[DUE_ARRIVAL], id) - core->now;
    return core->now + scaled(left, before / core->settings.demand);
}

void sources_follow_demand(struct core *core, double before)
{
    core->had_demand = true;
    for (uint32_t id = 0; id < core->source_count; id++) {
        struct arrival_source *source = &core->sources[id];
        generator_set_demand(&source->generator, core->settings.demand);
        if (!source->on_agenda || is_closed(source))
            continue;
        const micros time = retimed(core, id, before);
        if (time > LESSER(end_of(source), MICROS_MAX))
            source_detach(core, id);
        else
            set_timer(core, id, time);
    }
}

double source_share(const struct core *core)
{
    const struct arrival_source *source = &core->sources[OWN_SOURCE];
    return source->count > 0
               ? (double)source->made / (double)source->count
               : (double)(core->now - source->start) / (double)(source->generator.traffic.span + 1);
}

bool sources_copy(struct core *copy, const struct core *core)
{
    if (!CLONE(copy->sources, core->sources, 0, core->source_capacity))
        return false;
    for (const struct arrival_source *source = core->sources;
         source < core->sources + core->source_count; source++) {
        struct arrival_source *twin = &copy->sources[copy->source_count++];
        *twin = *source;
        twin->thinking = (struct timers){0};
        if (!generator_copy(&twin->generator, &source->generator) ||
            !timers_copy(&twin->thinking, &source->thinking))
            return false;
    }
    return true;
}

void sources_free(struct core *core)
{
    for (uint32_t id = 0; id < core->source_count; id++)
        release(&core->sources[id]);
    free(core->sources);
}

#include "teach/check/model.h"

#include "base/memory.h"

enum { MOST_SERVERS = 1000, MOST_REQUESTS = 1000 };

struct host {
    uint32_t load;
    bool out;
    bool used;
    micros freed;
};

/* One for each request. An object's pin is kept with the first request that names it. */
struct link {
    bool active;
    bool evicted;
    server_id server;
    uint64_t placed; /* counts placements */
    size_t object;
    uint32_t pins;
    server_id pinned;
};

struct model {
    const struct exercise *exercise;
    const struct settings *settings;
    uint32_t slips;
    enum choosing choosing;
    struct host *hosts;
    struct link *links;
    size_t done; /* requests */
    uint64_t placements;
    server_id next_turn;
    bool silent;
    struct text printed;
    struct buffer *log;
};

static bool has(const struct model *model, enum slip slip)
{
    return (model->slips & (uint32_t)slip) != 0;
}

static struct text id_of(const struct model *model, size_t request)
{
    return exercise_text(model->exercise, model->exercise->requests[request].id);
}

/* Placing. */

static bool has_room(const struct model *model, server_id server)
{
    const struct exercise *exercise = model->exercise;
    const uint32_t capacity =
        exercise->form == FORM_DISPATCH ? model->settings->capacity : exercise->capacities[server];
    return model->hosts[server].load < capacity ||
           (capacity == 0 && has(model, SLIP_ZERO_UNLIMITED));
}

/* The lowest is chosen. */
static int64_t rank_of(const struct model *model, server_id server)
{
    const struct host *host = &model->hosts[server];
    const micros never_used = has(model, SLIP_UNUSED_LAST) ? INT64_MAX : -1;
    if (has(model, SLIP_EARLIEST_FREED))
        return host->used ? host->freed : never_used;
    if (model->choosing == CHOOSE_IN_TURN)
        return (server + model->exercise->servers - model->next_turn) % model->exercise->servers;
    return model->choosing == CHOOSE_FEWEST ? host->load : 0;
}

static server_id choose(struct model *model)
{
    server_id best = NO_SERVER;
    for (server_id server = 0; server < model->exercise->servers; server++) {
        if (model->hosts[server].out || !has_room(model, server))
            continue;
        if (best == NO_SERVER || rank_of(model, server) < rank_of(model, best) ||
            (rank_of(model, server) == rank_of(model, best) && has(model, SLIP_TIE_HIGHEST)))
            best = server;
    }
    if (best != NO_SERVER)
        model->next_turn = (best + 1) % model->exercise->servers;
    return best;
}

static server_id decide(struct model *model, const struct link *object)
{
    if (!model->settings->sticky || object->pins == 0)
        return choose(model);
    if (model->hosts[object->pinned].out && !has(model, SLIP_PIN_BEATS_SHUTDOWN))
        return has(model, SLIP_PIN_YIELDS_TO_SHUTDOWN) ? choose(model) : NO_SERVER;
    const bool fits = has_room(model, object->pinned) || has(model, SLIP_PIN_BEATS_CAPACITY);
    if (fits)
        return object->pinned;
    return has(model, SLIP_PIN_YIELDS_WHEN_FULL) ? choose(model) : NO_SERVER;
}

static void log_placement(const struct model *model, size_t request)
{
    const struct exercise *exercise = model->exercise;
    const uint32_t right = model->settings->first_server; /* 0 or 1 */
    const uint32_t first = has(model, SLIP_PRINTS_OFF_BY_ONE) ? 1 - right : right;
    exercise_log(exercise->form, id_of(model, request),
                 exercise_text(exercise, exercise->requests[request].user),
                 model->links[request].server + first, model->log);
}

static bool place(struct model *model, size_t request)
{
    struct link *link = &model->links[request];
    struct link *object = &model->links[link->object];
    link->server = decide(model, object);
    link->active = link->server != NO_SERVER;
    if (!link->active)
        return false;
    link->placed = model->placements++;
    if (object->pins++ == 0 || !has(model, SLIP_PIN_STAYS))
        object->pinned = link->server;
    model->hosts[link->server].load++;
    model->hosts[link->server].used = true;
    log_placement(model, request);
    return true;
}

static void take_off(struct model *model, struct link *link, bool keeps_pin, bool keeps_load)
{
    struct link *object = &model->links[link->object];
    link->active = false;
    if (!keeps_load)
        model->hosts[link->server].load--;
    if (!keeps_pin && object->pins > 0)
        object->pins--;
}

/* Connections. */

/* The active connection that has the present request's id; else the present request. */
static size_t find_active(const struct model *model)
{
    size_t other = 0;
    while (other < model->done && !(model->links[other].active &&
                                    text_equal(id_of(model, other), id_of(model, model->done))))
        other++;
    return other;
}

static size_t find_object(const struct model *model)
{
    const struct exercise *exercise = model->exercise;
    const struct text object = exercise_text(exercise, exercise->requests[model->done].object);
    for (size_t other = 0; object.length > 0 && other < model->done; other++)
        if (text_equal(exercise_text(exercise, exercise->requests[other].object), object))
            return other;
    return model->done;
}

static void run_connect(struct model *model)
{
    const size_t active = find_active(model);
    if (active == model->done) {
        model->links[model->done].object = find_object(model);
        place(model, model->done);
    } else if (model->settings->duplicate_id == DUPLICATE_REPEAT) {
        log_placement(model, active);
    } else if (model->settings->duplicate_id == DUPLICATE_ERROR) {
        model->silent = true;
    }
}

static void run_disconnect(struct model *model)
{
    const size_t active = find_active(model);
    if (active == model->done)
        return;
    take_off(model, &model->links[active], has(model, SLIP_PIN_KEPT), has(model, SLIP_LOAD_KEPT));
    if (has(model, SLIP_DISCONNECT_UNPINS))
        model->links[model->links[active].object].pins = 0;
}

/* Splits an id such as c10 into its letters and its number; false if it is not of that kind. */
static bool split_id(struct text id, struct text *stem, int64_t *number)
{
    *stem = (struct text){id.bytes, 0};
    while (stem->length < id.length && !is_digit(id.bytes[stem->length]))
        stem->length++;
    return number_scan(text_after(id, stem->length), 1, number) == NUMBER_EXACT;
}

static bool is_printed_next(const struct model *model, size_t request)
{
    const size_t logged = LESSER(model->log->length, model->printed.length);
    return exercise_line_is_about(text_after(model->printed, logged), id_of(model, request));
}

static bool goes_before(struct model *model, size_t a, size_t b)
{
    /* The lost are not printed, and come last: room only shrinks, so they are lost there too. */
    if (has(model, SLIP_ORDER_AS_PRINTED))
        return is_printed_next(model, a);
    if (has(model, SLIP_ORDER_NUMERIC)) {
        struct text stems[2];
        int64_t numbers[2] = {0};
        if (!split_id(id_of(model, a), &stems[0], &numbers[0]) ||
            !split_id(id_of(model, b), &stems[1], &numbers[1]) || !text_equal(stems[0], stems[1]))
            model->silent = true;
        return numbers[0] < numbers[1];
    }
    const enum reroute_order order = model->settings->reroute_order;
    if (order == REROUTE_BY_ID)
        return text_compare(id_of(model, a), id_of(model, b)) < 0;
    return order == REROUTE_OLDEST ? a < b : model->links[a].placed < model->links[b].placed;
}

static void evict_one(struct model *model, struct link *link)
{
    take_off(model, link, has(model, SLIP_EVICTION_KEEPS_PIN),
             has(model, SLIP_EVICTION_KEEPS_LOAD));
    if (has(model, SLIP_EVICTION_CLEARS_OBJECT))
        model->links[link->object].pins = 0;
}

static void evict(struct model *model, server_id server)
{
    for (size_t i = 0; i < model->done; i++) {
        struct link *link = &model->links[i];
        link->evicted = link->active && link->server == server;
        if (link->evicted && !has(model, SLIP_EVICTS_IN_TURN))
            evict_one(model, link);
        if (link->pinned == server && has(model, SLIP_EVICTION_CLEARS_SERVER))
            link->pins = 0;
    }
    if (has(model, SLIP_EVICTION_CLEARS_LOAD))
        model->hosts[server].load = 0;
}

static bool reroute_next(struct model *model)
{
    size_t next = model->done;
    for (size_t i = 0; i < model->done; i++)
        if (model->links[i].evicted && (next == model->done || goes_before(model, i, next)))
            next = i;
    if (next == model->done)
        return false;
    model->links[next].evicted = false;
    if (has(model, SLIP_EVICTS_IN_TURN))
        evict_one(model, &model->links[next]);
    place(model, next);
    return true;
}

static void run_shutdown(struct model *model, server_id server)
{
    const struct settings *settings = model->settings;
    if (has(model, SLIP_READS_OFF_BY_ONE))
        server = settings->first_server == 0 ? server - 1 : server + 1;
    if (server >= model->exercise->servers) {
        model->silent = true;
        return;
    }
    const bool permanent = settings->shutdown == SHUTDOWN_PERMANENT;
    const bool takes_back =
        has(model, SLIP_TARGET_SWAPPED) ? !settings->reroute_to_self : settings->reroute_to_self;
    evict(model, server);
    model->hosts[server].out = permanent || !takes_back;
    while (reroute_next(model))
        continue;
    model->hosts[server].out = permanent;
}

/* Timed requests. */

static void run_timed(struct model *model)
{
    const struct case_request *requests = model->exercise->requests;
    const micros now = requests[model->done].arrival;
    if (model->done > 0 && now < requests[model->done - 1].arrival)
        model->silent = true;
    for (size_t i = 0; i < model->done; i++) {
        struct link *link = &model->links[i];
        const micros end = requests[i].arrival + requests[i].duration;
        if (link->active && (end < now || (end == now && !has(model, SLIP_FREED_LATE)))) {
            take_off(model, link, false, false);
            model->hosts[link->server].freed = has(model, SLIP_FREED_AS_SEEN) ? now : end;
        }
    }
    model->links[model->done].object = model->done;
    if (!place(model, model->done))
        buffer_add_string(model->log, "-1\n");
}

enum model_status model_run(const struct exercise *exercise, const struct settings *settings,
                            uint32_t slips, struct text printed, struct buffer *log)
{
    struct model model = {.exercise = exercise,
                          .settings = settings,
                          .slips = slips,
                          .choosing = choosing_of(settings),
                          .printed = printed,
                          .log = log};
    if (exercise->servers > MOST_SERVERS || exercise->count > MOST_REQUESTS ||
        model.choosing == CHOOSE_OTHERWISE)
        return MODEL_SILENT;
    model.hosts = memory_new(exercise->servers, sizeof *model.hosts);
    model.links = memory_new(exercise->count, sizeof *model.links);
    const bool ready = model.hosts && model.links;
    for (; ready && !model.silent && model.done < exercise->count; model.done++) {
        const struct case_request *request = &exercise->requests[model.done];
        switch (request->verb) {
        case VERB_CONNECT:
            run_connect(&model);
            break;
        case VERB_DISCONNECT:
            run_disconnect(&model);
            break;
        case VERB_SHUTDOWN:
            run_shutdown(&model, request->server);
            break;
        case VERB_REQUEST:
            run_timed(&model);
            break;
        }
    }
    free(model.hosts);
    free(model.links);
    if (!ready || log->failed)
        return MODEL_NO_MEMORY;
    return model.silent ? MODEL_SILENT : MODEL_ANSWERED;
}

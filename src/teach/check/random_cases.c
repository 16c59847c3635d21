/* The cases that follow from the seed: small ones of many shapes, and the large one. */
#include "teach/check/cases.h"

#include "base/memory.h"
#include "base/random.h"

enum {
    AMPLE = 2000,   /* a capacity that no small case reaches */
    ID_RANGE = 997, /* a prime, so that any stride visits every id */
    SMALL_POOL = 100,
};

struct connection_shape {
    enum check_part part;
    uint32_t servers;
    uint32_t requests; /* at most ID_RANGE */
    uint32_t least_capacity;
    uint32_t most_capacity;
    uint32_t objects;     /* 0: a new one each time */
    uint32_t disconnects; /* per cent of the requests */
    uint32_t shutdowns;
};

/* Loads and numbers above 127 catch Java's == on boxed integers. */
static const struct connection_shape connection_shapes[] = {
    {PART_BASIC, 4, 20, AMPLE, 3 * AMPLE, 0, 0, 0},
    {PART_BASIC, 2, 300, AMPLE, 3 * AMPLE, 0, 0, 0},
    {PART_BASIC, 150, 400, AMPLE, 3 * AMPLE, 0, 0, 0},
    {PART_DISCONNECT, 3, 25, AMPLE, AMPLE, 0, 40, 0},
    {PART_DISCONNECT, 5, 120, AMPLE, AMPLE, 0, 50, 0},
    {PART_DISCONNECT, 13, 400, AMPLE, AMPLE, 0, 35, 0},
    {PART_STICKY, 3, 25, AMPLE, AMPLE, 4, 0, 0},
    {PART_STICKY, 2, 40, AMPLE, AMPLE, 3, 50, 0},
    {PART_STICKY, 4, 150, AMPLE, AMPLE, 8, 50, 0},
    {PART_STICKY, 12, 500, AMPLE, AMPLE, 60, 45, 0},
    {PART_CAPACITY, 5, 25, 1, 5, 0, 0, 0},
    {PART_CAPACITY, 4, 80, 1, 3, 0, 40, 0},
    {PART_CAPACITY, 3, 60, 1, 3, 4, 40, 0},
    {PART_CAPACITY, 6, 200, 0, 4, 10, 45, 0},
    {PART_CAPACITY, 2, 500, 130, 160, 40, 10, 0},
    {PART_CAPACITY, 14, 500, 0, 6, 40, 40, 0},
    {PART_SHUTDOWN, 3, 25, AMPLE, AMPLE, 0, 0, 15},
    {PART_SHUTDOWN, 4, 80, AMPLE, AMPLE, 0, 30, 12},
    {PART_SHUTDOWN, 3, 80, AMPLE, AMPLE, 6, 35, 12},
    {PART_SHUTDOWN, 2, 60, 2, 4, 4, 25, 15},
    {PART_SHUTDOWN, 3, 200, 1, 5, 6, 30, 12},
    {PART_SHUTDOWN, 5, 300, 0, 6, 12, 35, 10},
    {PART_SHUTDOWN, 13, 600, 0, 8, 40, 30, 8},
    {PART_SHUTDOWN, 140, 900, 1, 4, 300, 20, 10},
};

struct dispatch_shape {
    enum check_part part;
    uint32_t servers;
    uint32_t requests;
    uint32_t most_gap;
    uint32_t least_duration;
    uint32_t most_duration;
};

/* Nothing ends in the first part, and nothing is rejected in the second. */
static const struct dispatch_shape dispatch_shapes[] = {
    {PART_BASIC, 9, 8, 2, 50, 90},
    {PART_BASIC, 40, 40, 1, 50, 900},
    {PART_BASIC, 300, 200, 3, 700, 9000},
    {PART_DISCONNECT, 12, 12, 2, 1, 5},
    {PART_DISCONNECT, 40, 40, 1, 1, 6},
    {PART_DISCONNECT, 100, 100, 3, 1, 40},
    {PART_DISCONNECT, 200, 200, 1000, 1, 20000},
    {PART_DISCONNECT, 800, 800, 1, 1, 300},
    {PART_CAPACITY, 1, 20, 2, 1, 4},
    {PART_CAPACITY, 2, 30, 2, 1, 6},
    {PART_CAPACITY, 3, 60, 1, 1, 4},
    {PART_CAPACITY, 5, 150, 2, 1, 12},
    {PART_CAPACITY, 12, 400, 1, 1, 14},
    {PART_CAPACITY, 8, 300, 3000000, 1, 30000000},
    {PART_CAPACITY, 140, 900, 1, 1, 170},
};

struct case_maker {
    struct exercise *exercise;
    struct random random;
    /* The CONNECTs that no DISCONNECT has followed yet. Only such an end frees an id for another
     * use, so that a case is valid under every rule set, whatever was rejected or lost. */
    size_t *open;
    uint32_t open_count;
};

static uint32_t draw(struct case_maker *maker, uint32_t least, uint32_t most)
{
    return least + random_below(&maker->random, most - least + 1);
}

static bool chance(struct case_maker *maker, uint32_t per_cent)
{
    return random_below(&maker->random, 100) < per_cent;
}

/* False if memory ran out; otherwise the caller frees `open`. */
static bool maker_start(struct case_maker *maker, struct exercise *exercise, uint64_t seed,
                        uint32_t stream, uint32_t requests)
{
    *maker = (struct case_maker){.exercise = exercise,
                                 .random = random_start(seed, stream, RANDOM_CASES),
                                 .open = memory_new(requests, sizeof *maker->open)};
    exercise->failed = !maker->open;
    return !exercise->failed;
}

static struct text numbered(char letter, uint32_t number, struct numeral *spare)
{
    spare->text[0] = letter;
    return text_between(spare->text, number_write(spare->text + 1, number));
}

static void add_connect(struct case_maker *maker, uint32_t id, uint32_t object)
{
    struct numeral spare[2];
    maker->open[maker->open_count++] = maker->exercise->count;
    exercise_add_connect(maker->exercise, numbered('c', id, &spare[0]),
                         numbered('o', object, &spare[1]));
}

/* Ends an open connection, of which there is one, and returns its place in the requests. */
static size_t add_ending(struct case_maker *maker)
{
    size_t *chosen = &maker->open[draw(maker, 0, maker->open_count - 1)];
    const size_t request = *chosen;
    *chosen = maker->open[--maker->open_count];
    exercise_add_ending(maker->exercise, request);
    return request;
}

static void add_shutdown(struct case_maker *maker, server_id server)
{
    exercise_add(maker->exercise, (struct case_request){.verb = VERB_SHUTDOWN, .server = server});
}

static void add_timed(struct case_maker *maker, uint32_t arrival, uint32_t duration)
{
    exercise_add(maker->exercise, (struct case_request){.verb = VERB_REQUEST,
                                                        .arrival = arrival * SECOND,
                                                        .duration = duration * SECOND});
}

/* Small cases. */

static void make_connections(struct case_maker *maker, const struct connection_shape *shape,
                             bool duplicates)
{
    struct exercise *exercise = maker->exercise;
    /* One shared capacity of 0 would waste the case. */
    const uint32_t least = GREATER(shape->least_capacity, (uint32_t)(exercise->form != FORM_PLAIN));
    for (server_id server = 0; server < shape->servers; server++)
        exercise_add_server(exercise, draw(maker, least, shape->most_capacity));

    /* Ids come in no order, so that id, number and arrival each sort them differently. */
    const uint32_t stride = draw(maker, ID_RANGE / 5, ID_RANGE / 2);
    uint32_t ids[ID_RANGE] = {0}; /* by request */
    uint32_t ended = 0;           /* an id that is free again, or 0 */
    for (uint32_t i = 0; i < shape->requests && !exercise->failed; i++) {
        const uint32_t fresh = 1 + (i + 1) * stride % ID_RANGE;
        const uint32_t object = shape->objects > 0 ? draw(maker, 1, shape->objects) : i + 1;
        const uint32_t roll = draw(maker, 0, 99);
        struct numeral spare;
        if (roll < shape->shutdowns) {
            add_shutdown(maker, draw(maker, 0, shape->servers - 1));
        } else if (roll < shape->shutdowns + shape->disconnects) {
            if (maker->open_count > 0 && chance(maker, 90))
                ended = ids[add_ending(maker)];
            else
                exercise_add_disconnect(exercise, numbered('c', ended > 0 ? ended : fresh, &spare));
        } else if (duplicates && maker->open_count > 0 && chance(maker, 10)) {
            ids[i] = ids[maker->open[draw(maker, 0, maker->open_count - 1)]];
            add_connect(maker, ids[i], object);
        } else {
            ids[i] = ended > 0 && chance(maker, 30) ? ended : fresh;
            ended = ids[i] == ended ? 0 : ended;
            add_connect(maker, ids[i], object);
        }
    }
}

static void make_dispatch(struct case_maker *maker, const struct dispatch_shape *shape)
{
    for (server_id server = 0; server < shape->servers; server++)
        exercise_add_server(maker->exercise, 1);
    uint32_t now = 0;
    for (uint32_t i = 0; i < shape->requests; i++) {
        now += draw(maker, 0, shape->most_gap);
        add_timed(maker, now, draw(maker, shape->least_duration, shape->most_duration));
    }
}

size_t small_case_count(const struct settings *settings)
{
    const enum form form = form_of(settings);
    return edge_case_count(form) +
           (form == FORM_DISPATCH ? COUNT_OF(dispatch_shapes) : COUNT_OF(connection_shapes));
}

void small_case_make(const struct settings *settings, uint64_t seed, size_t index,
                     struct exercise *exercise)
{
    const enum form form = form_of(settings);
    if (index < edge_case_count(form)) {
        edge_case_make(settings, index, exercise);
        return;
    }
    index -= edge_case_count(form);
    *exercise = (struct exercise){.form = form, .source = CASE_RANDOM};
    struct case_maker maker;
    if (!maker_start(&maker, exercise, seed, (uint32_t)index + 1, ID_RANGE))
        return;
    if (form == FORM_DISPATCH) {
        exercise->part = dispatch_shapes[index].part;
        make_dispatch(&maker, &dispatch_shapes[index]);
    } else {
        exercise->part = connection_shapes[index].part;
        make_connections(&maker, &connection_shapes[index],
                         settings->duplicate_id != DUPLICATE_ERROR && exercise->part != PART_BASIC);
    }
    free(maker.open);
}

/* The large case. */

uint32_t large_case_servers(const struct settings *settings)
{
    return choosing_of(settings) == CHOOSE_OTHERWISE ? SMALL_POOL
                                                     : constraints_of(settings).servers;
}

/* Most requests need a fresh choice. One object crowds the first server, for those who search a
 * server's list; that server is shut down only once, at the end, which keeps the answer short. */
static void make_large_connections(struct case_maker *maker, const struct settings *settings,
                                   uint32_t servers, uint32_t requests)
{
    struct exercise *exercise = maker->exercise;
    const uint32_t density = GREATER(requests / servers / 2, 1U);
    const bool may_crowd = exercise->form == FORM_PLAIN || choosing_of(settings) == CHOOSE_FEWEST;
    exercise_add_server(exercise, may_crowd ? requests / 10 : 3 * density);
    for (server_id server = 1; server < servers; server++)
        exercise_add_server(exercise, chance(maker, 2) ? 0 : draw(maker, density, 4 * density));

    add_connect(maker, 0, 0);
    for (uint32_t i = 1; i + 1 < requests && !exercise->failed; i++) {
        const uint32_t roll = draw(maker, 0, 99);
        if (roll < 10 && draw(maker, 1, density) == 1)
            add_shutdown(maker, draw(maker, 1, LESSER(i / 2 + 1, servers - 1)));
        else if (roll < 25 && i > requests / 4 && maker->open_count > 0)
            add_ending(maker);
        else if (roll >= 92)
            add_connect(maker, i, 0);
        else
            add_connect(maker, i, roll >= 88 ? draw(maker, 1, i) : i);
    }
    add_shutdown(maker, 0);
}

/* Most work lasts until the pool is nearly full, so the lowest free server is far up. */
static void make_large_dispatch(struct case_maker *maker, uint32_t seconds, uint32_t servers,
                                uint32_t requests)
{
    const uint32_t gap = seconds / GREATER(requests, servers);
    const uint32_t longest = gap * servers;
    for (server_id server = 0; server < servers; server++)
        exercise_add_server(maker->exercise, 1);
    for (uint32_t i = 0; i < requests; i++) {
        const uint32_t least = chance(maker, 5) ? 1 : longest - longest / 20;
        const uint32_t arrival = i * gap + draw(maker, 0, gap);
        add_timed(maker, arrival, draw(maker, least, longest));
    }
}

void large_case_make(const struct settings *settings, uint64_t seed, uint32_t servers,
                     uint32_t requests, struct exercise *exercise)
{
    *exercise =
        (struct exercise){.form = form_of(settings), .source = CASE_LARGE, .part = PART_LARGE};
    struct case_maker maker;
    if (!maker_start(&maker, exercise, seed, 0, requests))
        return;
    if (exercise->form == FORM_DISPATCH)
        make_large_dispatch(&maker, constraints_of(settings).seconds, servers, requests);
    else
        make_large_connections(&maker, settings, servers, requests);
    free(maker.open);
}

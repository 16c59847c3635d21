#include "study/plot/plot_ring.h"

#include "base/escape.h"
#include "study/measure/keys.h"
#include "study/plot/plot_parts.h"

#include <inttypes.h>
#include <stdio.h>

#define PLACES 4294967296.0

/* One way round the ring. */
struct survey {
    struct circle *circle;
    struct table *table;
    struct core *now;
    struct core *before; /* the last change to the pool; or NULL */
    uint64_t moved;      /* places */
    uint64_t arc_start;  /* of the row that is under way */
    uint64_t arc_moved;
    server_id arc_server;
};

static uint8_t owner_of(server_id server)
{
    return server == NO_SERVER ? CIRCLE_NOBODY : (uint8_t)LESSER(server, (server_id)CIRCLE_OTHERS);
}

/* Slice i has its middle at (i + 1/2) / CIRCLE_SLICES. */
static size_t slices_before(uint64_t place)
{
    return (size_t)((place * CIRCLE_SLICES + (UINT64_C(1) << 31) - 1) >> 32);
}

static void end_row(struct survey *survey, uint64_t end)
{
    struct table *table = survey->table;
    if (table && end > survey->arc_start) {
        table_add(table, survey->arc_server == NO_SERVER
                             ? cell_null("none")
                             : cell_int(core_number(survey->now, survey->arc_server)));
        table_add(table, cell_number(CELL_SHARE, (double)survey->arc_start / PLACES));
        table_add(table, cell_number(CELL_SHARE, (double)end / PLACES));
        table_add(table, cell_number(CELL_SHARE,
                                     survey->before ? (double)survey->arc_moved / PLACES : NAN));
    }
    survey->arc_start = end;
    survey->arc_moved = 0;
}

static void take_stretch(struct survey *survey, uint64_t start, uint64_t end, server_id server,
                         bool has_moved)
{
    if (server != survey->arc_server)
        end_row(survey, start);
    survey->arc_server = server;
    survey->arc_moved += has_moved ? end - start : 0;
    survey->moved += has_moved ? end - start : 0;
    if (server != NO_SERVER)
        survey->circle->owners[owner_of(server)].share += (double)(end - start) / PLACES;
    for (size_t i = slices_before(start); i < slices_before(end); i++)
        survey->circle->slices[i] = (struct circle_slice){owner_of(server), has_moved};
}

static bool go_round(struct survey *survey, struct progress *progress, struct error *error)
{
    enum { ARCS_PER_REPORT = 1 << 14 };
    struct ring_arc now = {0};
    struct ring_arc before = {.last = UINT32_MAX};
    for (uint64_t place = 0, arcs = 1; place <= UINT32_MAX; arcs++) {
        if (((place == 0 || place > now.last) &&
             !core_ring_arc(survey->now, (uint32_t)place, &now, progress, error)) ||
            (survey->before && (place == 0 || place > before.last) &&
             !core_ring_arc(survey->before, (uint32_t)place, &before, progress, error)) ||
            (arcs % ARCS_PER_REPORT == 0 &&
             !progress_report(progress, (double)place / PLACES, error)))
            return false;
        const uint64_t end = (uint64_t)LESSER(now.last, before.last) + 1;
        take_stretch(survey, place, end, now.server, survey->before && before.server != now.server);
        place = end;
    }
    end_row(survey, UINT64_C(1) << 32);
    return true;
}

static void name_owners(struct circle *circle, const struct core *core)
{
    circle->owner_count = LESSER(core_servers(core), (uint32_t)CIRCLE_OTHERS + 1);
    for (server_id server = 0; server < circle->owner_count; server++) {
        struct circle_owner *owner = &circle->owners[server];
        owner->sign = "0123456789abcdefghijklmnopqrstuvwxyz"[core_number(core, server) % 36];
        if (server == CIRCLE_OTHERS) {
            owner->sign = '#';
            snprintf(owner->name, sizeof owner->name, "%" PRIu32 " more",
                     core_servers(core) - server);
        } else {
            snprintf(owner->name, sizeof owner->name, "%.47s",
                     plot_server_name(core, server, "server ").text);
        }
    }
}

static void mark_points(struct ring_plot *plot, const struct core *core)
{
    size_t count = 0;
    const struct ring_point *points = core_ring_points(core, &count);
    plot->circle.point_count = count <= CIRCLE_MAX_POINTS ? count : 0;
    for (size_t i = 0; i < plot->circle.point_count; i++)
        plot->circle.points[i] = (struct circle_spot){.place = points[i].hash / PLACES,
                                                      .owner = owner_of(points[i].server)};
    snprintf(plot->subtitle, sizeof plot->subtitle, "%" PRIu32 " server%s, %zu point%s, %s",
             core_servers(core), PLURAL(core_servers(core)), count, PLURAL(count),
             core_settings(core)->policy->name);
}

static bool mark_objects(struct circle *circle, struct core *core, struct progress *progress,
                         struct error *error)
{
    uint32_t live = 0;
    struct text name;
    for (object_id from = 0; core_next_object(core, &from, &name); live++) {
        server_id server = NO_SERVER;
        if (live >= CIRCLE_MAX_OBJECTS)
            continue;
        if (!core_key_owner(core, name, &server, progress, error))
            return false;
        struct circle_spot *object = &circle->objects[circle->object_count++];
        object->place = core_settings(core)->policy->ring->place(name) / PLACES;
        object->owner = owner_of(server);
        snprintf(object->name, sizeof object->name, "%.47s", show(name).text);
    }
    if (live > CIRCLE_MAX_OBJECTS)
        snprintf(circle->objects_label, sizeof circle->objects_label, "%d of %" PRIu32 " objects",
                 CIRCLE_MAX_OBJECTS, live);
    else
        snprintf(circle->objects_label, sizeof circle->objects_label, "an object");
    return true;
}

bool plot_ring(struct ring_plot *plot, struct table *table, struct core *core,
               const struct replay *scenario, struct progress *progress, struct error *error)
{
    static const char *const columns[] = {"server", "start", "end", "moved"};
    const struct policy *policy = core_settings(core)->policy;
    struct survey survey = {.circle = &plot->circle, .table = table, .now = core};
    if (!policy->ring)
        return FAIL(error, "%s has no ring; SET policy=ring, bounded-ring or haproxy-ring first",
                    policy->name);
    for (size_t i = 0; table && i < COUNT_OF(columns); i++)
        table_column(table, columns[i], COLUMN_PLAIN);
    const bool surveyed = keys_recall_pool(core, scenario, &survey.before, error) &&
                          go_round(&survey, progress, error) &&
                          mark_objects(&plot->circle, core, progress, error);
    if (survey.before)
        snprintf(plot->circle.moved_label, sizeof plot->circle.moved_label,
                 "last change moved %.1f%%", 100 * (double)survey.moved / PLACES);
    core_free(survey.before);
    if (!surveyed)
        return false;
    name_owners(&plot->circle, core);
    mark_points(plot, core);
    plot->chart = (struct chart){.title = "The ring, clockwise from the top",
                                 .subtitle = plot->subtitle,
                                 .kind = CHART_CIRCLE,
                                 .circle = &plot->circle};
    return true;
}

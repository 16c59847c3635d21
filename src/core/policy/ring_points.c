#include "core/policy/ring_points.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/sort.h"
#include "core/server_names.h"

#include <inttypes.h>

bool ring_check(const struct settings *settings, uint64_t total_weight, struct error *error)
{
    const uint64_t points = total_weight * settings->points * settings->balancers;
    return points <= RING_MAX_POINTS ||
           FAIL(error,
                "the ring%s would have %" PRIu64
                " points, above the limit of %d; use fewer servers, lower weights or SET points=",
                settings->balancers > 1 ? "s of all the balancers" : "", points, RING_MAX_POINTS);
}

/* The CRC of host, a zero byte and port. As in nginx, only digits at the end make a port. */
static uint32_t hash_name(struct text name)
{
    struct text host = name;
    struct text port = TEXT("");
    size_t start = name.length;
    while (start > 0 && is_digit(name.bytes[start - 1]))
        start--;
    if (text_starts_with(name, "unix:")) {
        host = text_after(name, TEXT("unix:").length);
    } else if (start > 0 && name.bytes[start - 1] == ':') {
        host.length = start - 1;
        port = text_after(name, start);
    }
    return hash_crc32(hash_crc32(hash_crc32(0, host), TEXT("\0")), port);
}

static int compare_points(const void *left, const void *right)
{
    const struct ring_point *a = left;
    const struct ring_point *b = right;
    if (a->hash != b->hash)
        return a->hash < b->hash ? -1 : 1;
    return (a->server > b->server) - (a->server < b->server);
}

/* The pool's points in no order; false if the effort fails. */
static bool make_points(const struct choice *choice, struct ring_point *points)
{
    const struct pool *pool = choice->pool;
    for (server_id server = 0; server < pool->count; server++) {
        struct default_name spare;
        const uint32_t base = hash_name(server_name(pool, server, &spare));
        uint32_t hash = 0;
        for (uint32_t i = 0; i < pool->servers[server].weight * choice->settings->points; i++) {
            const char previous[] = {(char)hash, (char)(hash >> 8), (char)(hash >> 16),
                                     (char)(hash >> 24)};
            hash = hash_crc32(base, (struct text){previous, sizeof previous});
            *points++ = (struct ring_point){hash, server};
            if (!effort_spend(choice->effort, 1))
                return false;
        }
    }
    return true;
}

bool ring_rebuild(const struct choice *choice, uint32_t highest)
{
    (void)highest;
    const size_t count = (size_t)choice->pool->total_weight * choice->settings->points;
    struct ring_point *points = memory_new(count, sizeof *points);
    struct ring_point *spare = memory_new(count, sizeof *spare);
    const bool sorted =
        points && spare && make_points(choice, points) &&
        sort_items(points, spare, count, sizeof *points, compare_points, choice->effort);
    free(spare);
    choice->state->index = points;
    size_t distinct = 1; /* of equal points, the lowest-numbered server's stays */
    for (size_t i = 1; sorted && i < count; i++)
        if (points[i].hash != points[distinct - 1].hash)
            points[distinct++] = points[i];
    choice->state->index_bytes = distinct * sizeof *points;
    return sorted;
}

struct ring_walk ring_walk_from(const struct policy_state *state, struct text key)
{
    struct ring_walk walk = {.points = state->index,
                             .count = state->index_bytes / sizeof *walk.points,
                             .key_hash = hash_crc32(0, key)};
    for (size_t span = walk.count; span > 1; span -= span / 2)
        walk.at += walk.points[walk.at + span / 2 - 1].hash < walk.key_hash ? span / 2 : 0;
    if (walk.points[walk.at].hash < walk.key_hash)
        walk.at = 0; /* beyond the last point */
    return walk;
}

server_id ring_owner(const struct choice *choice, struct text key)
{
    const struct view *view = choice->view;
    if (view->in_service.count == 0)
        return NO_SERVER;
    for (struct ring_walk walk = ring_walk_from(choice->state, key); walk.passed < walk.count;
         ring_walk_on(&walk))
        if (belief_in_service(&view->of[ring_walk_server(&walk)]))
            return ring_walk_server(&walk);
    return NO_SERVER;
}

void ring_describe_start(const struct choice *choice, const struct decision *decision,
                         struct buffer *out)
{
    struct numeral spare;
    const struct ring_walk walk = ring_walk_from(choice->state, choice_key(&decision->who, &spare));
    choice_describe_key(&decision->who, out);
    buffer_format(
        out, " %" PRIu32 ", and the next point on the ring, %" PRIu32 ", is server %" PRIu32 "'s",
        walk.key_hash, walk.points[walk.at].hash, choice_number(choice, ring_walk_server(&walk)));
}

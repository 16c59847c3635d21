#include "core/policy/haproxy_hash.h"

#include <inttypes.h>

enum { POINTS_A_WEIGHT = 16, SDBM_FACTOR = 65599 };

uint32_t haproxy_hash_key(struct text key)
{
    uint8_t address[IPV6_BYTES];
    const size_t length = choice_key_address(key, address);
    uint32_t hash = 0;
    if (length > 0) {
        for (size_t i = 0; i < length; i++) /* its big-endian words, folded */
            hash ^= (uint32_t)address[i] << (24 - i % 4 * 8);
    } else {
        for (size_t i = 0; i < key.length; i++)
            hash = hash * SDBM_FACTOR + (uint8_t)key.bytes[i];
    }
    return hash;
}

/* Bob Jenkins's six-shift integer hash, and then a large prime. */
static uint32_t avalanche(uint32_t a)
{
    a += 0x7ed55d16 + (a << 12);
    a ^= 0xc761c23c ^ (a >> 19);
    a += 0x165667b1 + (a << 5);
    a = (a + 0xd3a2646c) ^ (a << 9);
    a += 0xfd7046c5 + (a << 3);
    a ^= 0xb55a4f09 ^ (a >> 16);
    return a * 3221225473U;
}

uint32_t haproxy_ring_place(struct text key)
{
    return avalanche(haproxy_hash_key(key));
}

/* A server's points come from its id, which counts from 1, and not from its name. */
static void place_points(const struct choice *choice, server_id server, struct ring_point *points,
                         uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        points[i] =
            (struct ring_point){avalanche((server + 1) * MAX_WEIGHT * POINTS_A_WEIGHT + i), server};
    effort_spend(choice->effort, count);
}

bool haproxy_ring_check(const struct settings *settings, uint64_t total_weight, struct error *error)
{
    /* Beyond a million servers the ids would wrap round, and a server could be left without a
     * point. */
    enum { MOST_WEIGHT = 1000000 };
    return total_weight * settings->balancers <= MOST_WEIGHT ||
           FAIL(error,
                "the weights of all servers at all balancers add up to more than %s's limit "
                "of %d; use fewer servers or lower weights",
                settings->policy->name, MOST_WEIGHT);
}

bool haproxy_ring_rebuild(const struct choice *choice, uint32_t highest)
{
    (void)highest;
    return ring_build(choice, (struct ring_design){POINTS_A_WEIGHT, 1, place_points});
}

static bool is_on_ring(const struct choice *choice, const struct ring_walk *walk)
{
    choice->effort->steps++;
    return belief_is_member(&choice->view->of[ring_walk_server(walk)]);
}

struct ring_walk haproxy_ring_nearest(const struct choice *choice, uint32_t place)
{
    struct ring_walk next = ring_walk_at(choice->state, place);
    struct ring_walk previous = next;
    while (!is_on_ring(choice, &next))
        ring_walk_on(&next);
    do
        previous.at = (previous.at > 0 ? previous.at : previous.count) - 1;
    while (!is_on_ring(choice, &previous));
    next.passed = 0;
    return place - previous.points[previous.at].hash <= next.points[next.at].hash - place ? previous
                                                                                          : next;
}

server_id haproxy_ring_server(const struct choice *choice, uint32_t place)
{
    struct ring_walk walk = haproxy_ring_nearest(choice, place);
    while (!belief_in_service(&choice->view->of[ring_walk_server(&walk)]))
        ring_walk_on(&walk);
    choice->effort->steps += walk.passed;
    return ring_walk_server(&walk);
}

/* A point has the places up to half way to the next. */
static struct ring_arc arc_from(const struct choice *choice, uint32_t place)
{
    if (choice->view->in_service.count == 0)
        return (struct ring_arc){NO_SERVER, UINT32_MAX};
    struct ring_walk walk = haproxy_ring_nearest(choice, place);
    const uint32_t point = walk.points[walk.at].hash;
    do
        ring_walk_on(&walk);
    while (!is_on_ring(choice, &walk));
    const uint32_t gap = walk.points[walk.at].hash - point;
    const uint32_t last = point + gap / 2;
    return (struct ring_arc){haproxy_ring_server(choice, place),
                             gap > 0 && last >= place ? last : UINT32_MAX};
}

const struct ring_geometry haproxy_ring_geometry = {haproxy_ring_place, arc_from};

server_id haproxy_ring_owner(const struct choice *choice, struct text key)
{
    return choice->view->in_service.count > 0 ? haproxy_ring_server(choice, haproxy_ring_place(key))
                                              : NO_SERVER;
}

void haproxy_ring_describe(const struct choice *choice, const struct decision *decision,
                           struct buffer *out)
{
    struct numeral spare;
    const struct ring_walk walk =
        haproxy_ring_nearest(choice, haproxy_ring_place(choice_key(&decision->who, &spare)));
    const server_id nearest = ring_walk_server(&walk);
    choice_describe_key(&decision->who, out);
    buffer_format(out,
                  " %" PRIu32 ", and the nearest point on the ring, %" PRIu32 ", is server %" PRIu32
                  "'s%s",
                  walk.key_hash, walk.points[walk.at].hash, choice_number(choice, nearest),
                  belief_in_service(&choice->view->of[nearest]) ? "" : ", which is avoided");
}

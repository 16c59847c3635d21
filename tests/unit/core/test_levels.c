#include "unit/check.h"

#include "base/memory.h"
#include "unit/core/invariants.h"

enum { SERVERS = 300 };

/* Few levels make long lists, which need an index; many make short ones, which drop it. */
static void churn(bool with_memory)
{
    uint32_t expected[SERVERS];
    struct levels levels;
    struct random random = random_start(4, 0, RANDOM_CASES);
    memset(expected, 0xFF, sizeof expected);
    REQUIRE(levels_init(&levels, SERVERS) && levels_reserve(&levels, 5000));
    CHECK_INT(levels_least(&levels), NO_SERVER);
    for (uint32_t step = 0; step < 6000; step++) {
        const server_id server = random_below(&random, SERVERS);
        const uint32_t spread = step / 1500 % 2 == 0 ? 3 : 200;
        expected[server] =
            random_below(&random, 10) == 0 ? NO_LEVEL : random_below(&random, spread);
        memory_fail_after(with_memory ? 0 : 1);
        levels_move(&levels, server, expected[server]);
        memory_fail_after(0);
        if (!levels_hold(&levels, expected, SERVERS))
            break;
    }
    CHECK_INT(levels.index_count, with_memory ? 3 : 0);
    levels_free(&levels);
}

TEST(levels, stay_in_order_as_lists_grow_and_shrink)
{
    churn(true);
}

TEST(levels, need_no_memory_to_move_a_server)
{
    churn(false);
}

TEST(levels, the_minimum_jumps_a_gap)
{
    struct levels levels;
    REQUIRE(levels_init(&levels, 2) && levels_reserve(&levels, 1000000));
    levels_move(&levels, 1, 1000000);
    levels_move(&levels, 0, 0);
    CHECK_INT(levels_least(&levels), 0);
    levels_move(&levels, 0, NO_LEVEL);
    CHECK_INT(levels.minimum, 1000000);
    CHECK_INT(levels_least(&levels), 1);
    levels_free(&levels);
}

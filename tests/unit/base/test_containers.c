#include "unit/check.h"

#include "base/hash_index.h"
#include "base/histogram.h"
#include "base/memory.h"
#include "base/names.h"
#include "base/random.h"
#include "base/rank_set.h"
#include "base/timers.h"

TEST(rank_set, agrees_with_an_array_of_flags_across_three_tiers)
{
    enum { SIZE = 9000 };
    static bool member[SIZE];
    struct rank_set set = {0};
    struct random random = random_start(1, 0, RANDOM_CASES);
    REQUIRE(rank_set_grow(&set, 10));
    rank_set_put(&set, 7, member[7] = true);
    REQUIRE(rank_set_grow(&set, SIZE));
    for (uint32_t round = 0; round < 600; round++) {
        const uint32_t changed = round % 3 == 2 && set.count > 0 ? rank_set_select(&set, 0)
                                                                 : random_below(&random, SIZE);
        member[changed] = !member[changed];
        rank_set_put(&set, changed, member[changed]);
        const uint32_t probe = random_below(&random, SIZE);
        uint32_t below = BITSET_NONE;
        uint32_t rank = 0;
        uint32_t next = probe;
        for (uint32_t n = 0; n < probe; n++) {
            below = member[n] ? n : below;
            rank += member[n];
        }
        while (next < SIZE && !member[next])
            next++;
        CHECK_INT(bitset_previous(&set.bits, probe), below);
        CHECK_INT(bitset_next(&set.bits, probe), next < SIZE ? next : BITSET_NONE);
        if (next < SIZE)
            CHECK_INT(rank_set_select(&set, rank), next);
    }
    CHECK_INT(bitset_next(&set.bits, SIZE), BITSET_NONE);
    rank_set_free(&set);
}

static bool has(const struct hash_index *index, uint32_t hash, uint32_t wanted)
{
    uint32_t record = 0;
    for (uint32_t probe = hash; hash_index_next(index, hash, &probe, &record);)
        if (record == wanted)
            return true;
    return false;
}

TEST(hash_index, finds_what_is_left_of_a_run_that_wraps_round)
{
    enum { COUNT = 200 };
    struct hash_index index = {0};
    CHECK(!has(&index, 0, 0));
    for (uint32_t record = 0; record < COUNT; record++) {
        REQUIRE(hash_index_reserve(&index));
        hash_index_add(&index, UINT32_MAX - record % 5, record);
    }
    for (uint32_t record = 0; record < COUNT; record += 3)
        hash_index_remove(&index, UINT32_MAX - record % 5, record);
    for (uint32_t record = 0; record < COUNT; record++)
        CHECK_INT(has(&index, UINT32_MAX - record % 5, record), record % 3 != 0);
    hash_index_free(&index);
}

TEST(names, of_every_length_come_back_and_reuse_their_blocks)
{
    static char bytes[NAME_MAX_BYTES];
    struct name_store store = {0};
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (char)(i * 7 + 1);
    for (size_t length = 0; length <= sizeof bytes; length++) {
        struct name name;
        REQUIRE(names_reserve(&store, length));
        names_add(&store, &name, (struct text){bytes, length});
        CHECK(text_equal(names_text(&store, &name), (struct text){bytes, length}));
        names_remove(&store, &name);
    }
    CHECK_INT(store.used, 64 * 65 / 2 * NAME_BLOCK_BYTES); /* one run of each size */
    names_free(&store);
}

TEST(timers, fire_by_time_then_in_the_order_set_and_can_be_cancelled)
{
    enum { COUNT = 500 };
    struct timers timers = {.next_order = UINT32_MAX - 100}; /* the order wraps on the way */
    struct random random = random_start(2, 0, RANDOM_CASES);
    REQUIRE(timers_reserve(&timers, COUNT));
    for (uint32_t id = 0; id < COUNT; id++)
        timers_set(&timers, id, random_below(&random, 20));
    for (uint32_t id = 0; id < COUNT; id += 5)
        timers_cancel(&timers, id);
    CHECK_INT(timers.count, 400);
    CHECK(timers_many_due(&timers, 19) && !timers_many_due(&timers, 5));
    for (struct timer last = {.due = -1}; timers.count > 0; timers_cancel(&timers, last.id)) {
        const struct timer first = timers_first(&timers);
        CHECK(first.id % 5 != 0 &&
              (first.due > last.due || (first.due == last.due && first.id > last.id)));
        last = first;
    }
    CHECK_INT(timers_next(&timers), FOREVER);
    timers_free(&timers);
}

enum { TIMER_IDS = 700 };

/* Compares with a scan of `plain`, which has a timer for each id, due FOREVER if it is not set. */
static bool agrees_with_scan(const struct timers *timers, const struct timer *plain, micros until)
{
    struct timer first = {.due = FOREVER};
    uint32_t due = 0;
    for (const struct timer *timer = plain; timer < plain + TIMER_IDS; timer++) {
        if (timer->due == FOREVER)
            continue;
        if (timers_due(timers, timer->id) != timer->due)
            return false;
        due += timer->due <= until;
        if (timer->due < first.due || (timer->due == first.due && timer->order < first.order))
            first = *timer;
    }
    return timers_next(timers) == first.due &&
           (first.due == FOREVER || timers_first(timers).id == first.id) &&
           timers_many_due(timers, until) == (due > TIMERS_FEW);
}

TEST(timers, agree_with_a_scan_through_growth_copies_and_emptying)
{
    struct timers timers = {0};
    struct timer plain[TIMER_IDS];
    struct random random = random_start(3, 0, RANDOM_CASES);
    for (uint32_t step = 0; step < 12000; step++) {
        uint32_t id = random_below(&random, TIMER_IDS);
        const micros due = random_below(&random, 40);
        if (step % 4000 == 0) {
            timers_cancel_all(&timers);
            for (uint32_t each = 0; each < TIMER_IDS; each++)
                plain[each].due = FOREVER;
        } else if (step % 97 == 0) {
            struct timers copy;
            REQUIRE(timers_copy(&copy, &timers));
            timers_free(&timers);
            timers = copy;
        } else if (plain[id].due == FOREVER) {
            REQUIRE(timers_reserve(&timers, id + 1));
            timers_set(&timers, id, due);
            plain[id] = (struct timer){due, step, id};
        } else if (step % 2 == 0) {
            timers_cancel(&timers, id);
            plain[id].due = FOREVER;
        } else {
            id = timers_first(&timers).id;
            timers_postpone_first(&timers, due);
            plain[id] = (struct timer){due, step, id};
        }
        REQUIRE(agrees_with_scan(&timers, plain, step % 10 == 0 ? FOREVER : due));
    }
    timers_free(&timers);
}

TEST(histogram, percentiles_are_within_one_per_cent_at_every_size)
{
    static struct histogram histogram;
    for (micros unit = 1; unit < MICROS_MAX / 10000; unit *= 7) {
        memset(&histogram, 0, sizeof histogram);
        for (micros i = 1; i <= 1000; i++)
            histogram_add(&histogram, i * unit);
        CHECK_NEAR((double)histogram_quantile(&histogram, 0, 500), 500 * (double)unit,
                   5 * (double)unit);
        CHECK_NEAR((double)histogram_quantile(&histogram, 0, 990), 990 * (double)unit,
                   9.9 * (double)unit);
    }
    memset(&histogram, 0, sizeof histogram);
    for (int i = 0; i < 3; i++)
        histogram_add(&histogram, 1234567);
    CHECK_INT(histogram_quantile(&histogram, 0, 500), 1234567);
}

TEST(memory, a_failed_growth_leaves_the_array_as_it_was)
{
    uint32_t *numbers = NULL;
    size_t capacity = 0;
    REQUIRE(RESERVE(numbers, capacity, 1) && numbers);
    numbers[0] = 42;
    memory_fail_after(1);
    CHECK(!RESERVE(numbers, capacity, 1000));
    CHECK_INT(capacity, 16);
    CHECK_INT(numbers[0], 42);
    CHECK(!RESIZE(numbers, SIZE_MAX / 2));
    free(numbers);
}

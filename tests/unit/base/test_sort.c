#include "base/random.h"
#include "base/sort.h"
#include "unit/check.h"

enum { MOST_ITEMS = 100000 };

/* Of a size that is no power of two. */
struct item {
    uint32_t key;
    uint32_t place;
    uint32_t check;
};

static struct item items[MOST_ITEMS];
static struct item spare[MOST_ITEMS];

static int by_key(const void *left, const void *right)
{
    const struct item *a = left;
    const struct item *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

enum shape { SHUFFLED, FEW_KEYS, RISING, FALLING, NEARLY_RISING, SHAPES };

static void fill(uint32_t count, enum shape shape)
{
    struct random random = random_start(count, shape, RANDOM_CASES);
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t draw = random_below(&random, MOST_ITEMS);
        const uint32_t keys[SHAPES] = {draw, draw % 3, i, (count - i) / 2, i + draw % 8};
        items[i] = (struct item){keys[shape], i, keys[shape] ^ i};
    }
}

static bool are_all_there(uint32_t count)
{
    static bool seen[MOST_ITEMS];
    memset(seen, 0, count * sizeof *seen);
    for (const struct item *item = items; item < items + count; item++) {
        if (item->place >= count || seen[item->place] || item->check != (item->key ^ item->place))
            return false;
        seen[item->place] = true;
    }
    return true;
}

static bool are_in_stable_order(uint32_t count)
{
    for (const struct item *item = items + 1; item < items + count; item++)
        if (item[-1].key > item->key || (item[-1].key == item->key && item[-1].place > item->place))
            return false;
    return true;
}

static bool sort(uint32_t count, struct progress *progress, struct error *error)
{
    struct effort effort = {0};
    effort_begin(&effort, progress, error);
    return sort_items(items, spare, count, sizeof *items, by_key, &effort);
}

TEST(sort, any_number_in_any_shape_comes_out_in_stable_order)
{
    struct error error;
    for (uint32_t count = 0; count < MOST_ITEMS; count = count < 70 ? count + 1 : count * 3) {
        for (enum shape shape = 0; shape < SHAPES; shape++) {
            fill(count, shape);
            REQUIRE(sort(count, NULL, &error) && are_all_there(count) &&
                    are_in_stable_order(count));
        }
    }
}

static bool refuse(struct progress *progress, double share)
{
    (void)progress;
    (void)share;
    return false;
}

TEST(sort, an_interruption_loses_no_item)
{
    struct error error;
    fill(MOST_ITEMS, SHUFFLED);
    CHECK(!sort(MOST_ITEMS, &(struct progress){.report = refuse}, &error));
    CHECK(!are_in_stable_order(MOST_ITEMS));
    CHECK(are_all_there(MOST_ITEMS));
}

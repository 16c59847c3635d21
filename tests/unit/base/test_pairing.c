#include "base/pairing.h"
#include "base/random.h"
#include "unit/check.h"

enum { NODES = 60, HEAPS = 3, OUTSIDE = HEAPS };

struct heaps {
    struct pairing_node nodes[NODES];
    uint32_t roots[HEAPS];
    uint32_t heap_of[NODES];
    uint32_t added_at[NODES];
};

static uint32_t least_by_scan(const struct heaps *heaps, uint32_t heap)
{
    uint32_t least = PAIRING_EMPTY;
    for (uint32_t id = 0; id < NODES; id++)
        if (heaps->heap_of[id] == heap &&
            (least == PAIRING_EMPTY || heaps->nodes[id].key < heaps->nodes[least].key ||
             (heaps->nodes[id].key == heaps->nodes[least].key &&
              heaps->added_at[id] < heaps->added_at[least])))
            least = id;
    return least;
}

TEST(pairing, each_root_is_the_least_and_earliest_of_its_heap_while_the_turns_wrap)
{
    enum { STEPS = 20000 };
    struct heaps heaps = {.roots = {PAIRING_EMPTY, PAIRING_EMPTY, PAIRING_EMPTY}};
    struct random random = random_start(1, 0, RANDOM_CASES);
    for (uint32_t id = 0; id < NODES; id++)
        heaps.heap_of[id] = OUTSIDE;
    uint32_t step = 0;
    for (bool agrees = true; agrees && step < STEPS; step += agrees) {
        const uint32_t heap = random_below(&random, HEAPS);
        const bool takes_root = step % 4 == 0 && heaps.roots[heap] != PAIRING_EMPTY;
        const uint32_t id = takes_root ? heaps.roots[heap] : random_below(&random, NODES);
        if (heaps.heap_of[id] == OUTSIDE) {
            heaps.nodes[id].key = random_below(&random, 5);
            heaps.nodes[id].turn = UINT32_MAX - STEPS / 2 + step;
            heaps.added_at[id] = step;
            heaps.heap_of[id] = heap;
            pairing_add(heaps.nodes, &heaps.roots[heap], id);
        } else {
            pairing_remove(heaps.nodes, &heaps.roots[heaps.heap_of[id]], id);
            heaps.heap_of[id] = OUTSIDE;
        }
        for (uint32_t each = 0; each < HEAPS; each++)
            agrees = agrees && heaps.roots[each] == least_by_scan(&heaps, each);
    }
    CHECK_INT(step, STEPS);
}

TEST(pairing, a_root_with_a_million_children_needs_no_deep_stack)
{
    enum { MANY = 1000000 };
    static struct pairing_node nodes[MANY];
    uint32_t root = PAIRING_EMPTY;
    for (uint32_t id = 0; id < MANY; id++) {
        nodes[id].key = id;
        pairing_add(nodes, &root, id);
    }
    uint32_t taken = 0;
    for (; root == taken; taken++)
        pairing_remove(nodes, &root, root);
    CHECK_INT(taken, MANY);
    CHECK_INT(root, PAIRING_EMPTY);
}

#include "base/sort.h"

struct sorting {
    size_t size;
    int (*compare)(const void *, const void *);
    char *spare;
};

/* Merges the runs [start, right) and [right, end), moving only the stretch in which they overlap.
 */
static void merge(const struct sorting *sorting, const char *start, char *right, const char *end)
{
    const size_t size = sorting->size;
    char *out = right;
    for (size_t stride = size; out > start && sorting->compare(out - size, right) > 0; stride *= 2)
        out -= LESSER(stride, (size_t)(out - start));
    const char *left = sorting->spare;
    const char *const left_end = text_copy(sorting->spare, text_between(out, right));
    while (left < left_end && right < end) {
        const bool from_right = sorting->compare(right, left) < 0;
        out = text_copy(out, (struct text){from_right ? right : left, size});
        right += from_right ? size : 0;
        left += from_right ? 0 : size;
    }
    text_copy(out, text_between(left, left_end));
}

bool sort_items(void *items, void *spare, size_t count, size_t size,
                int (*compare)(const void *, const void *), struct effort *effort)
{
    const struct sorting sorting = {size, compare, spare};
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t first = 0; first + run < count; first += 2 * run) {
            char *start = (char *)items + first * size;
            merge(&sorting, start, start + run * size,
                  start + LESSER(count - first, 2 * run) * size);
            if (!effort_spend(effort, 1 + run / 8))
                return false;
        }
    }
    return true;
}

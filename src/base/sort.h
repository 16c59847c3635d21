/* A merge sort for what qsort does not promise: it is stable, Ctrl-C can stop it, and it cannot run
 * out of memory. Items that are nearly in order, as a log's are, leave most of `spare` untouched.

 * It is inline so that a caller's size and order are compiled in. */
#ifndef LBSH_BASE_SORT_H
#define LBSH_BASE_SORT_H

#include "base/effort.h"

#include <string.h>

typedef int sort_order(const void *left, const void *right);

/* Merges the runs [start, right) and [right, end), moving only the stretch in which they overlap.
 */
ALWAYS_INLINE void sort_merge(const char *start, char *right, const char *end, char *spare,
                              size_t size, sort_order *compare)
{
    char *out = right;
    for (size_t stride = size; out > start && compare(out - size, right) > 0; stride *= 2)
        out -= LESSER(stride, (size_t)(out - start));
    if (out == right)
        return;
    const char *left = memcpy(spare, out, (size_t)(right - out));
    const char *const left_end = left + (right - out);
    for (; left < left_end && right < end; out += size) {
        const bool from_right = compare(right, left) < 0;
        memcpy(out, from_right ? right : left, size);
        right += from_right ? size : 0;
        left += from_right ? 0 : size;
    }
    memcpy(out, left, (size_t)(left_end - left));
}

/* `spare` has room for as many items. If the effort fails, the items are left in some order. */
ALWAYS_INLINE bool sort_items(void *items, void *spare, size_t count, size_t size,
                              sort_order *compare, struct effort *effort)
{
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t first = 0; first + run < count; first += 2 * run) {
            char *start = (char *)items + first * size;
            sort_merge(start, start + run * size, start + LESSER(count - first, 2 * run) * size,
                       spare, size, compare);
            if (!effort_spend(effort, 1 + run / 8))
                return false;
        }
    }
    return true;
}

#endif

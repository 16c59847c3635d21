/* A merge sort for what qsort does not promise: it is stable, Ctrl-C can stop it, and it cannot run
 * out of memory. Items that are nearly in order, as a log's are, leave most of `spare` untouched.
 */
#ifndef LBSH_BASE_SORT_H
#define LBSH_BASE_SORT_H

#include "base/effort.h"

/* `spare` has room for as many items. If the effort fails, the items are left in some order. */
bool sort_items(void *items, void *spare, size_t count, size_t size,
                int (*compare)(const void *, const void *), struct effort *effort);

#endif

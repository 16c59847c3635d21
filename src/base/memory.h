/* All of lbsh's own allocations go through here, so that tests can make each one fail in turn.
 * A failure returns NULL or false and leaves the old block as it was. Release with free(). */
#ifndef LBSH_BASE_MEMORY_H
#define LBSH_BASE_MEMORY_H

#include "base/macros.h"
#include "base/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

/* Sets the allocator up for large arrays; once, at the start. */
void memory_tune(void);

/* A zeroed array. Never NULL on success, also for a count of 0. */
APART void *memory_new(size_t count, size_t size);

/* realloc for arrays; what is added is not initialised. */
void *memory_resize(void *block, size_t count, size_t size);

/* A new array of `room` elements whose first `used` are copied from `block`. */
void *memory_clone(const void *block, size_t used, size_t room, size_t size);

/* A copy that ends in NUL. */
char *memory_string(struct text text);

/* The capacity to grow to when `needed` no longer fits: at least double, so growth is linear. */
size_t memory_grown(size_t capacity, size_t needed);

/* Resizes the array that `array` (a pointer variable) holds; true on success. */
#define RESIZE(array, count) memory_resize_at(&(array), (count), sizeof *(array))

/* Makes room for `needed` elements; `capacity` is a size_t variable. True on success. */
#define RESERVE(array, capacity, needed)                                                           \
    ((needed) <= (capacity) || memory_reserve_at(&(array), &(capacity), (needed), sizeof *(array)))

/* The same, and what it adds is zeroed. */
#define RESERVE_ZEROED(array, capacity, needed)                                                    \
    ((needed) <= (capacity) ||                                                                     \
     memory_reserve_zeroed_at(&(array), &(capacity), (needed), sizeof *(array)))

/* Sets `copy` to a clone of `array`, or to NULL if that is NULL. True on success. */
#define CLONE(copy, array, used, room)                                                             \
    (((copy) = (array) ? memory_clone((array), (used), (room), sizeof *(array)) : NULL) || !(array))

/* The macros' workers: `pointer` is the address of a pointer of any type. */
APART bool memory_resize_at(void *pointer, size_t count, size_t size);
RARE bool memory_reserve_at(void *pointer, size_t *capacity, size_t needed, size_t size);
RARE bool memory_reserve_zeroed_at(void *pointer, size_t *capacity, size_t needed, size_t size);

/* Asked before each allocation, and always false. The tests define their own, to fail each in turn.
 */
bool memory_must_fail(void);

#endif

/* The few things that C leaves to macros. */
#ifndef LBSH_BASE_MACROS_H
#define LBSH_BASE_MACROS_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Both evaluate their arguments twice. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))

/* The struct around a member: how a callback finds its state without a void pointer. */
#define CONTAINER_OF(pointer, type, member)                                                        \
    ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* "" or "s", for a noun that follows `count`. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

#endif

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

/* A request passes through a dozen small functions. HOT_PATH compiles all that a function calls
 * into it, across files where there is link-time optimisation; RARE keeps a function out of that.
 * Whatever always leads to or from a RARE call is compiled for size, not speed. */
#define HOT_PATH __attribute__((flatten, hot))
#define RARE __attribute__((cold, noinline))

/* Keeps out of a hot path what is not rare, but is large or has a hot path of its own. */
#define APART __attribute__((noinline))

/* For a function whose arguments are to be compiled in, wherever it is called. */
#define ALWAYS_INLINE __attribute__((always_inline)) static inline

/* Starts to bring an address into the cache. The empty statement is an effect: GCC drops the call
 * of a function that does nothing but prefetch. */
static inline void prefetch(const void *address)
{
    __builtin_prefetch(address);
    __asm__ volatile("");
}

/* "" or "s", for a noun that follows `count`. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

#endif

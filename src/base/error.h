/* Why something failed. A function that can fail returns false and fills in the caller's error.
 * Filling one in never allocates. A message says what is wrong and what to do about it, in lower
 * case and without a full stop; whoever reports it adds the file, line and column. */
#ifndef LBSH_BASE_ERROR_H
#define LBSH_BASE_ERROR_H

#include "base/macros.h"
#include "base/text.h"

enum error_kind {
    ERROR_INPUT,
    ERROR_MEMORY,
    ERROR_INTERRUPTED,
    ERROR_HALTED, /* the input was taken, but a simulation of it cannot go on */
};

struct error {
    enum error_kind kind;
    bool midway;    /* something had changed by then; only a contract that says so sets this */
    const char *at; /* the offending byte of the line being read, or NULL */
    char message[1024];
};

RARE void error_set(struct error *error, enum error_kind kind, const char *at, const char *format,
                    ...) PRINTF_LIKE(4);

/* Adds to the end of the message. */
RARE void error_append(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Each is false, as in `return FAIL(error, "no such thing");`. `place` is a struct text. */
#define FAIL(error, ...) (error_set(error, ERROR_INPUT, NULL, __VA_ARGS__), false)
#define FAIL_AT(error, place, ...)                                                                 \
    (error_set(error, ERROR_INPUT, (place).bytes, __VA_ARGS__), false)
#define FAIL_MEMORY(error) (error_set(error, ERROR_MEMORY, NULL, "out of memory"), false)
#define FAIL_INTERRUPTED(error) (error_set(error, ERROR_INTERRUPTED, NULL, "interrupted"), false)

#endif

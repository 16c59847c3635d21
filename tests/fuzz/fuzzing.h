/* What the fuzz targets of the shell and its readers share. */
#ifndef LBSH_TESTS_FUZZ_FUZZING_H
#define LBSH_TESTS_FUZZ_FUZZING_H

#include "base/escape.h"

#include <stdint.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void insist(bool condition)
{
    if (!condition)
        abort();
}

/* A message is not empty, and lets none of the input's control bytes through. */
static inline void insist_on_message(const char *message)
{
    insist(*message != '\0');
    for (; *message != '\0'; message++)
        insist((uint8_t)*message >= ' ' && *message != '\x7f');
}

#endif

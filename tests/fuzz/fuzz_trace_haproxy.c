#include "fuzz/trace_fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_trace("a:1 [25/Dec/2026:11:25:44.858] www app/web1 1/0/8 2453 --\n", data, size);
    return 0;
}

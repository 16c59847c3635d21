#include "fuzz/trace_fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_trace("a - - [25/Dec/2026:11:26:12 +0000] \"GET / HTTP/1.1\" 200 1 0.014\n", data, size);
    return 0;
}

#include "fuzz/trace_fuzzing.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_trace("{\"start\":0,\"duration\":1,\"object\":\"a\"}\n", data, size);
    return 0;
}

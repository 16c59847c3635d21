#include "base/histogram.h"

enum { STEP_BITS = 6 };

static uint32_t bucket_of(micros value)
{
    const uint32_t top_bit = 63 - (uint32_t)__builtin_clzll((uint64_t)value | HISTOGRAM_STEPS);
    const uint32_t shift = top_bit - STEP_BITS;
    return shift * HISTOGRAM_STEPS + (uint32_t)(value >> shift);
}

micros histogram_bucket_start(uint32_t bucket)
{
    if (bucket < HISTOGRAM_STEPS)
        return bucket;
    return (micros)(HISTOGRAM_STEPS + bucket % HISTOGRAM_STEPS) << (bucket / HISTOGRAM_STEPS - 1);
}

void histogram_add(struct histogram *histogram, micros value)
{
    histogram->least = histogram->count == 0 ? value : LESSER(histogram->least, value);
    histogram->most = GREATER(histogram->most, value);
    histogram->count++;
    histogram->sum += (double)value;
    histogram->buckets[bucket_of(value)]++;
}

micros histogram_quantile(const struct histogram *histogram, uint64_t zeros, uint32_t permille)
{
    uint64_t rank = ((histogram->count + zeros) * permille + 999) / 1000;
    if (zeros > 0 && rank <= zeros)
        return 0;
    rank -= zeros;
    if (rank >= histogram->count)
        return histogram->most;
    uint32_t bucket = bucket_of(histogram->least);
    for (uint64_t seen = histogram->buckets[bucket]; seen < rank;
         seen += histogram->buckets[bucket])
        bucket++;
    const micros start = histogram_bucket_start(bucket);
    const micros middle = start + (histogram_bucket_start(bucket + 1) - start) / 2;
    return GREATER(histogram->least, LESSER(middle, histogram->most));
}

/* Quantiles of durations within 1%, in constant memory: each doubling is cut into 64 buckets, so
 * a bucket's middle is within 1/128 of all that it holds. A zeroed histogram is empty. */
#ifndef LBSH_BASE_HISTOGRAM_H
#define LBSH_BASE_HISTOGRAM_H

#include "base/micros.h"

enum { HISTOGRAM_STEPS = 64, HISTOGRAM_BUCKETS = 58 * HISTOGRAM_STEPS };

struct histogram {
    uint64_t count;
    double sum;
    micros least;
    micros most;
    uint64_t buckets[HISTOGRAM_BUCKETS];
};

void histogram_add(struct histogram *histogram, micros value);

/* The least value that `permille` thousandths of all are at or below, where `zeros` more values of
 * 0 count as well; there is at least one value. */
micros histogram_quantile(const struct histogram *histogram, uint64_t zeros, uint32_t permille);

/* A bucket holds the values from its own start to just before the next one's. */
micros histogram_bucket_start(uint32_t bucket);

#endif

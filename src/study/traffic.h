/* Generated requests: a recipe, and the streams of random numbers that it draws from. They are
 * apart from the policy's, so that every policy meets the same requests. */
#ifndef LBSH_STUDY_TRAFFIC_H
#define LBSH_STUDY_TRAFFIC_H

#include "base/distribution.h"
#include "base/error.h"

enum { TRAFFIC_MAX_OBJECTS = 10000000 };

struct traffic {
    uint64_t count; /* or 0, and then `span` */
    micros span;
    double rate; /* Poisson arrivals a second; or 0, and then `gap` */
    struct distribution gap;
    struct distribution duration;
    uint32_t objects; /* 0 for requests without one */
    double skew;
};

struct traffic_streams {
    struct sampler gaps;
    struct sampler durations;
    struct random objects;
};

struct traffic_streams traffic_streams_start(uint64_t seed, uint32_t run);

/* The mean number of arrivals a second. */
double traffic_rate(const struct traffic *traffic);

struct generator {
    struct traffic_streams *streams;
    const struct traffic *traffic;
    struct distribution gap;
    double gap_scale;
    double *popularity; /* cumulative, by rank; NULL when all objects are as likely */
    char object[24];
};

/* `rate` replaces the recipe's, unless it is 0. */
bool generator_start(struct generator *generator, const struct traffic *traffic, double rate,
                     struct traffic_streams *streams, struct error *error);
void generator_free(struct generator *generator);

micros generator_gap(struct generator *generator);
micros generator_duration(struct generator *generator);

/* o1 is the most popular; empty without objects. Valid until the next call. */
struct text generator_object(struct generator *generator);

#endif

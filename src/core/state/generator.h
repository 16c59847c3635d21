/* Draws requests by a recipe. Its streams of random numbers are apart from the policy's, so that
 * every policy meets the same requests. */
#ifndef LBSH_CORE_STATE_GENERATOR_H
#define LBSH_CORE_STATE_GENERATOR_H

#include "core/orders.h"

struct traffic_streams {
    struct sampler gaps;
    struct sampler durations;
    struct random objects;
    struct random posts;
};

struct traffic_streams traffic_streams_start(uint64_t seed, uint32_t run);

struct generator {
    struct traffic traffic;
    struct traffic_streams streams; /* they run ahead by these draws */
    struct draws gaps;
    struct draws durations;
    struct distribution gap;
    double own_scale; /* of the gaps, at a demand of 1 */
    double demand;
    double gap_scale;
    double *popularity; /* cumulative, by rank; NULL when all objects are as likely */
    double elapsed;     /* of a ramp, or of a table's step, in seconds and not rounded */
    size_t step;
    char object[40];
};

/* Goes on from where `streams` stand. After a failure there is nothing to free. */
bool generator_start(struct generator *generator, const struct traffic *traffic,
                     const struct traffic_streams *streams);
bool generator_copy(struct generator *copy, const struct generator *generator);
void generator_free(struct generator *generator);

/* Where the streams stand after the requests so far, for later traffic to go on from. */
struct traffic_streams generator_streams(struct generator *generator);

/* From now on, requests come that many times as fast; it starts at 1. */
void generator_set_demand(struct generator *generator, double demand);

/* Takes a table back to that time since its start, so that the next gap counts from there. */
void generator_rewind(struct generator *generator, micros time);

/* To the next arrival, or of a client's thinking; FOREVER once a ramp or a table has run dry. */
micros generator_gap(struct generator *generator);
micros generator_duration(struct generator *generator);
bool generator_is_post(struct generator *generator);

/* o1 is the most popular; empty without objects. Valid until the next call. */
struct text generator_object(struct generator *generator);

/* A client's own object, likewise: client7, or client2.7 in the second scheduled traffic. */
struct text generator_client(struct generator *generator, uint32_t branch, uint32_t client);

#endif

/* Hashes of text. */
#ifndef LBSH_BASE_HASH_H
#define LBSH_BASE_HASH_H

#include "base/text.h"

#include <stdint.h>

/* XXH3: the same on every machine for the same seed. */
uint64_t hash_text(struct text text, uint64_t seed);

/* The older XXH64, which Envoy uses. */
uint64_t hash_xxh64(struct text text, uint64_t seed);

/* For tables only: a hash of exactly 16 bytes under a secret key. It takes half of the
 * instructions that XXH3 does, and a request needs two. */
struct hash_key {
    uint64_t halves[2];
};

struct hash_key hash_key_of(uint64_t seed);
uint32_t hash_16_bytes(const char *bytes, const struct hash_key *key);

/* The usual CRC-32, continued from `crc`; start with 0. */
uint32_t hash_crc32(uint32_t crc, struct text text);

/* A seed that differs from run to run, so that no input can be made to collide in a table. */
uint64_t hash_fresh_seed(void);

#endif

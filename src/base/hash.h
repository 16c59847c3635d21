/* Hashes of text. */
#ifndef LBSH_BASE_HASH_H
#define LBSH_BASE_HASH_H

#include "base/text.h"

#include <stdint.h>

/* XXH3: the same on every machine for the same seed. */
uint64_t hash_text(struct text text, uint64_t seed);

/* The same for exactly 16 bytes, which takes no branch. */
uint64_t hash_16_bytes(const char *bytes, uint64_t seed);

/* The usual CRC-32, continued from `crc`; start with 0. */
uint32_t hash_crc32(uint32_t crc, struct text text);

/* A seed that differs from run to run, so that no input can be made to collide in a table. */
uint64_t hash_fresh_seed(void);

#endif

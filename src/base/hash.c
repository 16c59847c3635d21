#include "base/hash.h"

#include "base/macros.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <time.h>
#include <unistd.h>
#include <zlib.h>

APART uint64_t hash_text(struct text text, uint64_t seed)
{
    return XXH3_64bits_withSeed(text.bytes, text.length, seed);
}

HOT_PATH uint64_t hash_16_bytes(const char *bytes, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, 16, seed);
}

uint32_t hash_crc32(uint32_t crc, struct text text)
{
    /* Given a null pointer, zlib starts over. */
    return text.length > 0 ? (uint32_t)crc32_z(crc, (const Bytef *)text.bytes, text.length) : crc;
}

uint64_t hash_fresh_seed(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    const uint64_t sources[] = {(uint64_t)now.tv_sec, (uint64_t)now.tv_nsec, (uint64_t)getpid(),
                                (uintptr_t)&now};
    return XXH3_64bits(sources, sizeof sources);
}

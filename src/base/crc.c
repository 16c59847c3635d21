/* CRC-32 for keys and other short texts. The page for a browser has no zlib. */
#include "base/hash.h"

/* The remainder of a byte is the exclusive or of those of its bits, which are given lowest first.
 */
#define OF_1(x, a) (x), (x) ^ (a)
#define OF_2(x, a, b) OF_1(x, a), OF_1((x) ^ (b), a)
#define OF_3(x, a, b, c) OF_2(x, a, b), OF_2((x) ^ (c), a, b)
#define OF_4(a, b, c, d) OF_3(0U, a, b, c), OF_3(d, a, b, c)

/* Of the low and the high half of a byte. The polynomial is 0xEDB88320. */
static const uint32_t of_low[] = {OF_4(0x77073096, 0xEE0E612C, 0x076DC419, 0x0EDB8832)};
static const uint32_t of_high[] = {OF_4(0x1DB71064, 0x3B6E20C8, 0x76DC4190, 0xEDB88320)};

uint32_t hash_crc32(uint32_t crc, struct text text)
{
    crc = ~crc;
    for (size_t i = 0; i < text.length; i++) {
        crc ^= (uint8_t)text.bytes[i];
        crc = of_low[crc & 0xF] ^ of_high[crc >> 4 & 0xF] ^ crc >> 8;
    }
    return ~crc;
}

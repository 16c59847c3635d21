/* Three stages, each reading from the one before: raw, unzipped, decoded. A stage that has nothing
 * to do hands the caller's buffer straight down, so plain text is never copied. */
#include "input/decoder.h"

#include "base/memory.h"
#include "input/gzip.h"

#include <errno.h>
#include <iconv.h>
#include <poll.h>
#include <unistd.h>

enum { STAGE_BYTES = 1 << 16 };

/* Bytes that a stage has fetched from the one before and not yet used. */
struct held {
    size_t start;
    size_t end;
    char bytes[STAGE_BYTES];
};

enum packing { PACKING_UNKNOWN, PACKING_NONE, PACKING_GZIP };
enum encoding { ENCODING_UNKNOWN, ENCODING_BYTES, ENCODING_UTF16 };

struct decoder {
    int descriptor;
    struct text memory;
    uint64_t consumed;
    bool raw_ended; /* a terminal would give more after its end of file */
    bool never_waits;
    enum packing packing;
    enum encoding encoding;
    struct gzip *gzip;
    iconv_t converter;
    struct held raw;
    struct held unzipped;
};

typedef bool stage_reader(struct decoder *decoder, char *out, size_t room, size_t *length,
                          struct error *error);

static size_t take_held(struct held *held, char *out, size_t room)
{
    const size_t length = LESSER(held->end - held->start, room);
    memcpy(out, held->bytes + held->start, length);
    held->start += length;
    return length;
}

/* Fetches until `count` bytes are held, or the input ends. */
static bool hold(struct decoder *decoder, struct held *held, stage_reader *fetch, size_t count,
                 struct error *error)
{
    for (size_t length = 1; length > 0 && held->end - held->start < count; held->end += length) {
        memmove(held->bytes, held->bytes + held->start, held->end - held->start);
        held->end -= held->start;
        held->start = 0;
        if (!fetch(decoder, held->bytes + held->end, STAGE_BYTES - held->end, &length, error))
            return false;
    }
    return true;
}

/* Whether the input starts with `mark`. It waits for a byte only while those before it match. */
static bool starts_with(struct decoder *decoder, struct held *held, stage_reader *fetch,
                        struct text mark, bool *found, struct error *error)
{
    *found = true;
    for (size_t i = 0; i < mark.length && *found; i++) {
        if (!hold(decoder, held, fetch, i + 1, error))
            return false;
        *found = held->end - held->start > i && held->bytes[held->start + i] == mark.bytes[i];
    }
    return true;
}

static bool read_raw(struct decoder *decoder, char *out, size_t room, size_t *length,
                     struct error *error)
{
    *length = 0;
    if (decoder->raw_ended)
        return true;
    if (decoder->descriptor >= 0) {
        if (decoder->never_waits &&
            poll(&(struct pollfd){.fd = decoder->descriptor, .events = POLLIN}, 1, 0) <= 0)
            return FAIL_INTERRUPTED(error);
        const ssize_t got = read(decoder->descriptor, out, room);
        if (got < 0)
            return errno == EINTR ? FAIL_INTERRUPTED(error)
                                  : FAIL(error, "cannot read: %s", strerror(errno));
        *length = (size_t)got;
    } else if (decoder->memory.length > 0) {
        *length = LESSER(room, decoder->memory.length);
        memcpy(out, decoder->memory.bytes, *length);
        decoder->memory = text_after(decoder->memory, *length);
    }
    decoder->consumed += *length;
    decoder->raw_ended = *length == 0;
    return true;
}

static bool read_gzip(struct decoder *decoder, char *out, size_t room, size_t *length,
                      struct error *error)
{
    struct held *raw = &decoder->raw;
    for (;;) {
        struct text packed = {raw->bytes + raw->start, raw->end - raw->start};
        const bool unpacked = gzip_unpack(decoder->gzip, &packed, out, room, length, error);
        raw->start = raw->end - packed.length;
        if (!unpacked || *length > 0)
            return unpacked;
        if (!hold(decoder, raw, read_raw, 1, error))
            return false;
        if (raw->start == raw->end)
            return gzip_end(decoder->gzip, error);
    }
}

static bool read_unzipped(struct decoder *decoder, char *out, size_t room, size_t *length,
                          struct error *error)
{
    if (decoder->packing == PACKING_UNKNOWN) {
        bool zipped = false;
        if (!starts_with(decoder, &decoder->raw, read_raw, TEXT("\x1f\x8b"), &zipped, error))
            return false;
        if (zipped && !(decoder->gzip = gzip_new(error)))
            return false;
        decoder->packing = zipped ? PACKING_GZIP : PACKING_NONE;
    }
    if (decoder->packing == PACKING_GZIP)
        return read_gzip(decoder, out, room, length, error);
    *length = take_held(&decoder->raw, out, room);
    return *length > 0 || read_raw(decoder, out, room, length, error);
}

static bool read_utf16(struct decoder *decoder, char *out, size_t room, size_t *length,
                       struct error *error)
{
    struct held *held = &decoder->unzipped;
    for (size_t needed = 2;; needed += 2) { /* a character is one pair of bytes, or two */
        if (!hold(decoder, held, read_unzipped, needed, error))
            return false;
        char *from = held->bytes + held->start;
        char *to = out;
        size_t left = held->end - held->start;
        (void)iconv(decoder->converter, &from, &left, &to, &room);
        held->start = held->end - left;
        *length = (size_t)(to - out);
        if (*length > 0 || left == 0)
            return true;
        if (needed > 2)
            return FAIL(error, "the UTF-16 text is damaged or cut off; save it again as UTF-8");
    }
}

static bool detect_encoding(struct decoder *decoder, struct error *error)
{
    static const struct {
        const char *bytes;
        const char *encoding;
    } marks[] = {
        {"\xff\xfe", "UTF-16LE"}, {"\xfe\xff", "UTF-16BE"}, {"\xef\xbb\xbf", NULL}, {"", NULL}};

    size_t next = 0;
    for (bool found = false; !found; next++)
        if (!starts_with(decoder, &decoder->unzipped, read_unzipped, text_of(marks[next].bytes),
                         &found, error))
            return false;
    const char *encoding = marks[next - 1].encoding;
    if (encoding && (intptr_t)(decoder->converter = iconv_open("UTF-8", encoding)) == -1)
        return FAIL(error, "this system cannot convert UTF-16; save the file as UTF-8");
    decoder->unzipped.start += strlen(marks[next - 1].bytes);
    decoder->encoding = encoding ? ENCODING_UTF16 : ENCODING_BYTES;
    return true;
}

bool decoder_read(struct decoder *decoder, char *out, size_t room, size_t *length,
                  struct error *error)
{
    if (decoder->encoding == ENCODING_UNKNOWN && !detect_encoding(decoder, error))
        return false;
    if (decoder->encoding != ENCODING_BYTES)
        return read_utf16(decoder, out, room, length, error);
    *length = take_held(&decoder->unzipped, out, room);
    return *length > 0 || read_unzipped(decoder, out, room, length, error);
}

struct decoder *decoder_new(int descriptor, struct text memory)
{
    struct decoder *decoder = memory_new(1, sizeof *decoder);
    if (decoder) {
        decoder->descriptor = descriptor;
        decoder->memory = memory;
    }
    return decoder;
}

void decoder_free(struct decoder *decoder)
{
    if (decoder)
        gzip_free(decoder->gzip);
    if (decoder && decoder->encoding == ENCODING_UTF16)
        iconv_close(decoder->converter);
    free(decoder);
}

uint64_t decoder_consumed(const struct decoder *decoder)
{
    return decoder->consumed;
}

void decoder_allow_waiting(struct decoder *decoder, bool is_allowed)
{
    decoder->never_waits = !is_allowed;
}

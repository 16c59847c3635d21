/* Bytes to lines to words. The first byte says whether the rest is also read gzipped, which must
 * give the same lines. */
#include "base/buffer.h"
#include "fuzz/fuzzing.h"
#include "input/lines.h"
#include "input/words.h"

#define ZLIB_CONST
#include <zlib.h>

static void split_every_way(struct text line)
{
    struct words words;
    struct text word;
    struct text rest = line;
    struct error error;
    words_split(line, &words);
    for (uint32_t i = 0; i < words.count; i++)
        insist(word_take(&rest, &word) && text_equal(word, words.first[i]));
    insist(word_take(&rest, &word) == words.more);
    for (rest = line; word_take_argument(&rest, &word);)
        if (!word_unquote(word, &word, &error))
            insist_on_message(error.message);
    for (rest = line; word_take_field(&rest, &word);)
        insist(!text_contains(word, ','));
}

/* Returns whether the input was read to its end. */
static bool read_all(struct text input, struct buffer *all)
{
    struct lines lines;
    struct error error;
    enum line_status status = LINE_READ;
    insist(lines_open_memory(&lines, input, &error));
    for (struct text line; (status = lines_next(&lines, &line, &error)) == LINE_READ;) {
        insist(!text_contains(line, '\0') && !text_contains(line, '\r'));
        insist(!text_contains(line, '\n') && *text_end(line) == '\n');
        split_every_way(line);
        buffer_add(all, (struct text){line.bytes, line.length + 1});
    }
    if (status == LINE_FAILED)
        insist_on_message(error.message);
    lines_close(&lines);
    return status == LINE_END;
}

static void add_gzip_member(struct buffer *out, struct text text)
{
    z_stream zip = {.next_in = (const Bytef *)text.bytes, .avail_in = (uInt)text.length};
    insist(deflateInit2(&zip, 1, Z_DEFLATED, 9 + 16, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    zip.avail_out = (uInt)deflateBound(&zip, text.length);
    insist(buffer_reserve(out, zip.avail_out));
    zip.next_out = (Bytef *)out->bytes + out->length;
    insist(deflate(&zip, Z_FINISH) == Z_STREAM_END);
    out->length += zip.total_out;
    deflateEnd(&zip);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size == 0)
        return 0;
    const struct text input = {(const char *)data + 1, size - 1};
    struct buffer plain = {0};
    const bool whole = read_all(input, &plain);
    if (data[0] % 2 == 1 && !text_starts_with(input, "\x1f\x8b")) {
        /* Two members, so that a read ends at any byte: within a CRLF, a mark or a character. */
        const size_t cut = LESSER((size_t)data[0] / 2, input.length);
        struct buffer zipped = {0};
        struct buffer unzipped = {0};
        add_gzip_member(&zipped, (struct text){input.bytes, cut});
        add_gzip_member(&zipped, text_after(input, cut));
        insist(read_all(buffer_text(&zipped), &unzipped) == whole);
        insist(text_equal(buffer_text(&plain), buffer_text(&unzipped)));
        buffer_free(&zipped);
        buffer_free(&unzipped);
    }
    buffer_free(&plain);
    return 0;
}

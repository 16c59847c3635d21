#include "base/buffer.h"
#include "input/lines.h"
#include "unit/check.h"

#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

/* The lines, each followed by '|', and then any failure as line:column: message. */
static void read_all(struct text input, struct buffer *out)
{
    struct lines lines;
    struct error error;
    enum line_status status = LINE_READ;
    buffer_clear(out);
    REQUIRE(lines_open_memory(&lines, input, &error));
    for (struct text line; (status = lines_next(&lines, &line, &error)) == LINE_READ;)
        buffer_format(out, "%.*s|", TEXT_ARGS(line));
    if (status == LINE_FAILED)
        buffer_format(out, "%u:%zu: %s", (unsigned)lines.number, lines.column, error.message);
    lines_close(&lines);
}

static void check_lines(struct text input, const char *expected)
{
    struct buffer out = {0};
    read_all(input, &out);
    CHECK_TEXT(buffer_text(&out), expected);
    buffer_free(&out);
}

static void check_fails(struct text input, const char *part)
{
    struct buffer out = {0};
    read_all(input, &out);
    CHECK_CONTAINS(buffer_string(&out), part);
    buffer_free(&out);
}

static void add_gzip_member(struct buffer *out, struct text text)
{
    z_stream zip = {.next_in = (const Bytef *)text.bytes, .avail_in = (uInt)text.length};
    REQUIRE(deflateInit2(&zip, 1, Z_DEFLATED, 15 + 16, 8, Z_DEFAULT_STRATEGY) == Z_OK);
    zip.avail_out = (uInt)deflateBound(&zip, text.length);
    REQUIRE(buffer_reserve(out, zip.avail_out));
    zip.next_out = (Bytef *)out->bytes + out->length;
    CHECK_INT(deflate(&zip, Z_FINISH), Z_STREAM_END);
    out->length += zip.total_out;
    deflateEnd(&zip);
}

TEST(lines, end_in_any_way)
{
    check_lines(TEXT(""), "");
    check_lines(TEXT("\n"), "|");
    check_lines(TEXT("a\nb\r\nc\rd"), "a|b|c|d|");
    check_lines(TEXT("a\r\r\n\n\r"), "a||||");
}

TEST(lines, a_byte_order_mark_picks_the_encoding)
{
    check_lines(TEXT("\xef\xbb\xbfx\n"), "x|");
    check_lines(TEXT("\xff\xfex\0\xe9\0\r\0\n\0\x34\xd8\x1e\xdd"), "xé|𝄞|");
    check_lines(TEXT("\xfe\xff\0x\0\n\x67\x71"), "x|東|");
    check_lines(TEXT("\xff\xfe"), "");
}

TEST(lines, the_start_of_a_mark_is_text)
{
    check_lines(TEXT("\xef\xbb"), "\xef\xbb|");
    check_lines(TEXT("\xffx"), "\xffx|");
    check_lines(TEXT("\x1f"), "\x1f|");
}

TEST(lines, those_before_a_fault_are_given)
{
    check_fails(TEXT("a\nbc\0d\n"), "a|2:3: a NUL byte");
    check_fails(TEXT("\xff\xfex\0\n\0y"), "x|2:0: the UTF-16 text is damaged");
    check_fails(TEXT("\xff\xfex\0\n\0\x1e\xddy\0"), "x|2:0: the UTF-16 text is damaged");
}

/* Each gzip member is a read of its own. */
TEST(lines, a_read_can_end_at_any_byte)
{
    const struct text input = TEXT("\xff\xfex\0\r\0\n\0\x34\xd8\x1e\xdd\r\0y\0");
    for (size_t cut = 0; cut <= input.length; cut++) {
        struct buffer zipped = {0};
        add_gzip_member(&zipped, (struct text){input.bytes, cut});
        add_gzip_member(&zipped, text_after(input, cut));
        check_lines(buffer_text(&zipped), "x|𝄞|y|");
        buffer_free(&zipped);
    }
}

TEST(lines, gzip_that_is_cut_off_anywhere_fails)
{
    struct buffer zipped = {0};
    add_gzip_member(&zipped, TEXT("one\ntwo\n"));
    for (size_t length = 2; length < zipped.length; length++)
        check_fails((struct text){zipped.bytes, length}, "cut off");
    buffer_free(&zipped);
}

TEST(lines, can_be_longer_than_a_read)
{
    struct buffer input = {0};
    struct buffer expected = {0};
    for (size_t length = 1; length < 1000000; length *= 3) {
        buffer_repeat(&input, "x", length);
        buffer_add_string(&input, "\r\n");
        buffer_repeat(&expected, "x", length);
        buffer_add_char(&expected, '|');
    }
    check_lines(buffer_text(&input), buffer_string(&expected));
    buffer_free(&input);
    buffer_free(&expected);
}

TEST(lines, only_whole_ones_are_ready)
{
    int ends[2];
    struct lines lines;
    struct error error;
    struct text line;
    REQUIRE(pipe(ends) == 0 && write(ends[1], "a\nb\rc", 5) == 5);
    REQUIRE(lines_open_descriptor(&lines, ends[0], &error));
    CHECK(!lines_next_ready(&lines, &line));
    CHECK_INT(lines_next(&lines, &line, &error), LINE_READ);
    CHECK(lines_next_ready(&lines, &line));
    CHECK_TEXT(line, "b");
    CHECK(!lines_next_ready(&lines, &line));
    CHECK(lines_share_read(&lines) < 0);
    close(ends[1]);
    CHECK_INT(lines_next(&lines, &line, &error), LINE_READ);
    CHECK_TEXT(line, "c");
    CHECK_INT(lines.number, 3);
    CHECK_INT(lines_next(&lines, &line, &error), LINE_END);
    lines_close(&lines);
    close(ends[0]);
}

TEST(lines, a_directory_cannot_be_opened)
{
    struct lines lines;
    struct error error;
    REQUIRE(!lines_open(&lines, ".", &error));
    CHECK_CONTAINS(error.message, "it is a directory");
}

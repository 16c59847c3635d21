#include "import/log/objects.h"

#include "base/cursor.h"
#include "base/hash.h"
#include "base/number.h"
#include "import/log/trace.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static const struct hashed_key hashed_keys[] = {
    {"client", "the client's address", ROLE_CLIENT, .part = PART_ADDRESS},
    {"path", "the path", ROLE_PATH, .part = PART_PATH},
    {"uri", "the path with its query", ROLE_PATH, .part = PART_URI},
    {"decoded-path", "the path", ROLE_PATH, .part = PART_DECODED_PATH},
    {"target", "the path", ROLE_PATH, .part = PART_TARGET},
    {"whole-target", "the path with its query", ROLE_PATH, .part = PART_WHOLE_TARGET}};

static bool scan_limit(struct text digits, uint32_t *limit)
{
    int64_t value = 0;
    const bool is_read = number_scan(digits, 1, &value) == NUMBER_EXACT && value <= INT32_MAX;
    *limit = (uint32_t)value;
    return is_read;
}

struct hashed_key hashed_key_named(struct text word)
{
    struct hashed_key key = {0};
    struct text limits;
    struct text bytes;
    const bool has_limits = text_cut(word, '/', &word, &limits);
    for (size_t i = 0; i < COUNT_OF(hashed_keys); i++)
        if (text_is(word, hashed_keys[i].name))
            key = hashed_keys[i];
    if (!has_limits)
        return key;
    key.description = "the beginning of the path";
    return key.role == ROLE_PATH && text_cut(limits, '/', &bytes, &limits) &&
                   scan_limit(bytes, &key.most_bytes) && scan_limit(limits, &key.most_folders)
               ? key
               : (struct hashed_key){0};
}

struct hashed_key hashed_key_of(const struct trace_options *options)
{
    return hashed_key_named(options->object.length == 0 ? options->hashed : TEXT(""));
}

/* HAProxy counts slashes, so those of a scheme count too. */
struct text hashed_key_cut(const struct hashed_key *key, struct text value)
{
    if (key->most_bytes > 0)
        value.length = LESSER(value.length, key->most_bytes);
    uint32_t slashes = 0;
    for (size_t i = 0; key->most_folders > 0 && i < value.length; i++)
        if (value.bytes[i] == '/' && slashes++ == key->most_folders)
            value.length = i;
    return value;
}

enum part part_named(struct text word)
{
    return text_is(word, "client")   ? PART_ADDRESS
           : text_is(word, "path")   ? PART_PATH
           : text_is(word, "uri")    ? PART_URI
           : text_is(word, "server") ? PART_LAST
           : text_is(word, "method") ? PART_METHOD
                                     : PART_WHOLE;
}

enum part part_without_host(enum part part)
{
    return part == PART_TARGET ? PART_PATH : part == PART_WHOLE_TARGET ? PART_URI : part;
}

/* HAProxy's is the first field that opens with a quote; a cookie may have quotes within. */
struct text object_request_line(struct text cell)
{
    for (struct text rest = cell; rest.length > 0;) {
        const char *quote = memchr(rest.bytes, '"', rest.length);
        if (!quote)
            break;
        rest = text_between(quote + 1, text_end(cell));
        if (quote > cell.bytes && quote[-1] == ' ')
            return rest;
    }
    return cell;
}

static struct text path_of(struct text cell, enum part part)
{
    struct text request = object_request_line(cell);
    struct text after;
    if (request.length < cell.length)
        text_cut(request, '"', &request, &after);
    struct text target = cursor_take_word(&request);
    if (request.length > 0 && !cursor_at(target, '/'))
        target = cursor_take_word(&request);
    if (part != PART_URI && part != PART_WHOLE_TARGET)
        text_cut(target, '?', &target, &after);
    struct text rest = target;
    if (cursor_take_letters(&rest).length == 0 || !cursor_take_keyword(&rest, "://"))
        return cursor_at(target, '/') || text_is(target, "*") ? target : TEXT("");
    if (part != part_without_host(part))
        return target;
    while (rest.length > 0 && !cursor_at(rest, '/') && !cursor_at(rest, '?'))
        rest = text_after(rest, 1);
    return rest.length > 0 ? rest : TEXT("/");
}

struct text object_part(struct text cell, enum part part)
{
    if (part == PART_METHOD)
        return text_letters(object_request_line(cell));
    if (part == PART_WHOLE || cell.length == 0)
        return cell;
    if (part <= PART_WHOLE_TARGET)
        return path_of(cell, part);
    for (size_t i = cell.length; part == PART_LAST && i > 1; i--)
        if (cell.bytes[i - 1] == ' ' && (cell.bytes[i - 2] == ',' || cell.bytes[i - 2] == ':'))
            return text_after(cell, i);
    if (part == PART_LAST)
        return text_equal(cell, TEXT("-")) ? TEXT("") : cell;
    cell = text_trim(cell);
    const char *start = part == PART_ADDRESS ? cell.bytes : text_end(cell);
    while (start > cell.bytes && start[-1] != ' ' && start[-1] != '\t' && start[-1] != '>')
        start--;
    const char *port = text_end(cell);
    while (port > start && is_digit(port[-1]))
        port--;
    struct text address = text_between(start, port > start ? port - 1 : port);
    if (port == start || port[-1] != ':' ||
        (part == PART_ADDRESS && *start != '[' && text_contains(address, ':')))
        address = text_between(start, text_end(cell));
    if (cursor_take(&address, '['))
        address.length -= text_ends_with(address, "]");
    return text_is(address, "-") ? TEXT("") : address;
}

/* Takes one byte, which may be written as `sign` and two hexadecimal digits. */
static bool take_escaped(struct text *text, const char *sign, char *byte)
{
    struct text rest = *text;
    if (!cursor_take_keyword(&rest, sign) || rest.length < 2 || !isxdigit((uint8_t)rest.bytes[0]) ||
        !isxdigit((uint8_t)rest.bytes[1]))
        return false;
    *byte = (char)strtol((char[]){rest.bytes[0], rest.bytes[1], '\0'}, NULL, 16);
    *text = text_after(rest, 2);
    return true;
}

/* The path ends in a whole segment. nginx drops an empty one and a dot, and two dots take the one
 * before them along. False if it stays. */
static bool drop_segment(struct buffer *path)
{
    const struct text text = buffer_text(path);
    const size_t dots = text_ends_with(text, "/..") ? 2 : text_ends_with(text, "/.");
    path->length -= dots;
    if (dots == 2 && path->length > 1)
        for (path->length--; path->length > 1 && path->bytes[path->length - 1] != '/';)
            path->length--;
    return text_ends_with(buffer_text(path), "/");
}

struct text object_as_sent(struct text value, enum part part, struct buffer *spare)
{
    const bool decodes = part == PART_DECODED_PATH;
    if (!decodes && !text_contains(value, '\\') && !text_contains(value, '#'))
        return value;
    buffer_clear(spare);
    for (char byte = 0; value.length > 0;) {
        if (!take_escaped(&value, "\\x", &byte) &&
            !take_escaped(&value, decodes ? "%" : "#", &byte))
            byte = cursor_take_bytes(&value, 1).bytes[0];
        if (!decodes || byte != '/' || !drop_segment(spare))
            buffer_add_char(spare, byte);
    }
    if (decodes)
        drop_segment(spare);
    return buffer_text(spare);
}

/* The bytes at the start of `text` that a key cannot hold. */
static size_t unfit_length(struct text text)
{
    return cursor_at(text, '\0') ? 1 : text_space_length(text);
}

struct text object_key(struct text value, struct buffer *spare)
{
    enum { HASH_BYTES = 17 };
    size_t fit = 0;
    while (fit < value.length &&
           ((signed char)value.bytes[fit] > ' ' || unfit_length(text_after(value, fit)) == 0))
        fit++;
    if (fit == value.length && fit <= TRACE_OBJECT_MAX_BYTES)
        return value;

    buffer_clear(spare);
    struct text rest = value;
    while (rest.length > 0 && spare->length <= TRACE_OBJECT_MAX_BYTES && !spare->failed) {
        const struct text unfit = cursor_take_bytes(&rest, unfit_length(rest));
        for (size_t i = 0; i < unfit.length; i++)
            buffer_format(spare, "%%%02X", (unsigned)(uint8_t)unfit.bytes[i]);
        if (unfit.length == 0)
            buffer_add(spare, cursor_take_bytes(&rest, 1));
    }
    if (spare->length > TRACE_OBJECT_MAX_BYTES) {
        spare->length = TRACE_OBJECT_MAX_BYTES - HASH_BYTES;
        buffer_format(spare, "~%016" PRIx64, hash_text(value, 0));
    }
    return buffer_text(spare);
}

#include "input/tokens.h"

#include "base/escape.h"
#include "input/words.h"

#include <stdlib.h>

static bool is_one_of(char c, const char *set)
{
    return c != '\0' && strchr(set, c) != NULL;
}

bool token_is_named(struct text name, const char *known)
{
    for (size_t i = 0; i < name.length; i++)
        if (name.bytes[i] != '_' && (*known == '\0' || to_lower(name.bytes[i]) != *known++))
            return false;
    return *known == '\0';
}

static struct text take(struct text *rest, size_t length)
{
    const struct text taken = {rest->bytes, length};
    *rest = text_after(*rest, length);
    return taken;
}

/* Takes one of `marks` if it comes next, white space aside. */
static bool take_mark(struct text *rest, const char *marks)
{
    const struct text ahead = text_trim_start(*rest);
    if (ahead.length == 0 || !is_one_of(ahead.bytes[0], marks))
        return false;
    *rest = text_after(ahead, 1);
    return true;
}

static struct text take_atom(struct text *rest)
{
    size_t length = 1;
    while (length < rest->length &&
           (is_digit(rest->bytes[length]) || (text_space_length(text_after(*rest, length)) == 0 &&
                                              !is_one_of(rest->bytes[length], ",;=:()[]{}\"'"))))
        length++;
    return take(rest, length);
}

/* Word processors and web pages turn quotes into curly ones. */
static const char *closing_quote(struct text text, size_t *length)
{
    static const char *const pairs[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        *length = strlen(pairs[i][0]);
        if (text_starts_with(text, pairs[i][0]))
            return pairs[i][1];
    }
    return NULL;
}

static bool take_string(struct text *rest, const char *closer, size_t quote_length,
                        struct token *token, struct error *error)
{
    for (size_t at = quote_length; at < rest->length; at += rest->bytes[at] == '\\' ? 2 : 1) {
        if (rest->bytes[at] == closer[0] && text_starts_with(text_after(*rest, at), closer)) {
            token->text = text_between(rest->bytes + quote_length, rest->bytes + at);
            take(rest, at + quote_length);
            token->kind = take_mark(rest, ":") ? TOKEN_NAME : TOKEN_STRING;
            return true;
        }
    }
    return FAIL_AT(error, *rest, "the quote is not closed on its line");
}

static bool starts_expected_output(struct text text)
{
    return text_starts_with(text, "Output ") || text_starts_with(text, "Output:") ||
           text_starts_with(text, "Expected ") || text_starts_with(text, "Expected:");
}

/* Its own fields may be separated by commas too, so it ends only where the next request starts.
 * Where a mere space parts the two, it first gets the fields that it needs: an id may be a verb. */
static struct text take_bare_request(struct text *rest)
{
    const char initial = to_lower(rest->bytes[0]);
    const size_t needed = initial == 'c' || initial == 'r' ? 2 : 1; /* CONNECT, REQUEST */
    bool in_comment = false;
    for (size_t at = 0, fields = 0; at < rest->length;) {
        const struct text here = text_after(*rest, at);
        struct text next = here;
        const bool marked = take_mark(&next, ",;");
        next = text_trim_start(next);
        if (next.bytes == here.bytes) {
            at++;
            continue;
        }
        const bool may_end = !marked && !in_comment && fields++ >= needed;
        in_comment = in_comment || (may_end && text_starts_with(next, "#"));
        if (((marked || may_end) && starts_with_request(next)) ||
            (may_end && starts_expected_output(next)))
            return take(rest, at);
        fields += marked;
        at = rest->length - next.length;
    }
    struct text request = text_trim(*rest);
    if (text_ends_with(request, "]);"))
        request.length -= 3;
    else if (text_ends_with(request, "])") || text_ends_with(request, "];"))
        request.length -= 2;
    else if (is_one_of(request.bytes[request.length - 1], "],;"))
        request.length--;
    return take(rest, request.length);
}

static bool is_noise(struct text word)
{
    static const char *const words[] = {"new", "int",   "long",  "string", "var",
                                        "let", "const", "final", "auto",   "assert"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is(word, words[i]))
            return true;
    return text_ends_with(word, ">"); /* List<Integer> */
}

/* False for a keyword or a type's name, which is no token. */
static bool take_word(struct text *rest, struct token *token)
{
    token->text = take_atom(rest);
    token->kind = TOKEN_OTHER;
    if (is_noise(token->text)) {
        if (text_starts_with(*rest, "[]"))
            take(rest, 2);
        return false;
    }
    if (text_starts_with(text_trim_start(*rest), "=="))
        return true;
    if (take_mark(rest, "=:"))
        token->kind = TOKEN_NAME;
    else if (take_mark(rest, "("))
        token->kind = text_is(token->text, "List.of") || text_is(token->text, "Arrays.asList")
                          ? TOKEN_LIST
                          : TOKEN_CALL;
    return true;
}

static size_t yields_length(struct text text)
{
    static const char *const marks[] = {"==", "=>", "->", "→"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (text_starts_with(text, marks[i]))
            return strlen(marks[i]);
    return 0;
}

static bool starts_number(struct text text)
{
    const size_t sign = text.length > 1 && (text.bytes[0] == '+' || text.bytes[0] == '-');
    return is_digit(text.bytes[sign]) ||
           (text.bytes[sign] == '.' && text.length > sign + 1 && is_digit(text.bytes[sign + 1]));
}

bool token_take(struct text *rest, struct token *token, struct error *error)
{
    const struct text start = *rest;
    for (;;) {
        *rest = text_trim_start(*rest);
        *token = (struct token){.kind = TOKEN_END, .text = {rest->bytes, 0}};
        if (rest->length == 0)
            return true;
        const char c = rest->bytes[0];
        if (starts_number(*rest)) {
            token->kind = TOKEN_NUMBER;
            token->after_bare_comma = rest->bytes == start.bytes + 1 && start.bytes[0] == ',';
            token->text = take_atom(rest);
            return true;
        }
        size_t quote_length = 0;
        const char *closer = closing_quote(*rest, &quote_length);
        if (c == ',' || c == ';') {
            take(rest, 1);
        } else if (c == '#' || text_starts_with(*rest, "//")) {
            take(rest, rest->length);
        } else if (is_one_of(c, "[{(]})")) {
            token->kind = c == '(' ? TOKEN_GROUP : c == '[' || c == '{' ? TOKEN_LIST : TOKEN_CLOSE;
            token->text = take(rest, 1);
            return true;
        } else if (closer) {
            return take_string(rest, closer, quote_length, token, error);
        } else if (yields_length(*rest) > 0) {
            token->kind = TOKEN_YIELDS;
            token->text = take(rest, yields_length(*rest));
            return true;
        } else if (starts_with_request(*rest)) {
            token->kind = TOKEN_REQUEST;
            token->text = take_bare_request(rest);
            return true;
        } else if (take_word(rest, token)) {
            return true;
        }
    }
}

static bool take_hex(struct text *rest, size_t digits, uint32_t *value)
{
    char hex[9] = "";
    if (rest->length < digits)
        return false;
    memcpy(hex, take(rest, digits).bytes, digits);
    *value = (uint32_t)strtoul(hex, NULL, 16);
    return strspn(hex, "0123456789abcdefABCDEF") == digits;
}

/* `rest` follows a backslash. */
static bool take_escape(struct text *rest, uint32_t *character)
{
    const char c = take(rest, 1).bytes[0];
    if (c != 'u' && c != 'U' && c != 'x') {
        *character = is_one_of(c, "tnr") ? ' ' : (uint8_t)c;
        return is_one_of(c, "tnr\\/\"'");
    }
    if (!take_hex(rest, c == 'x' ? 2 : c == 'u' ? 4 : 8, character))
        return false;
    if ((*character & ~0x3FFU) == 0xD800 && text_starts_with(*rest, "\\u")) {
        uint32_t low = 0;
        take(rest, 2);
        if (!take_hex(rest, 4, &low) || (low & ~0x3FFU) != 0xDC00)
            return false;
        *character = 0x10000 + ((*character & 0x3FF) << 10 | (low & 0x3FF));
    }
    return *character != 0 && *character != '\n' && *character != '\r' && *character <= 0x10FFFF &&
           (*character & ~0x7FFU) != 0xD800;
}

bool token_unescape(struct text string, struct buffer *out, struct error *error)
{
    struct text plain;
    while (text_cut(string, '\\', &plain, &string) && string.length > 0) {
        const struct text escape = {text_end(plain), 2};
        uint32_t character = 0;
        char bytes[4];
        if (!take_escape(&string, &character))
            return FAIL_AT(error, escape, "cannot read the escape that starts with %s",
                           show(escape).text);
        buffer_add(out, plain);
        buffer_add(out, (struct text){bytes, utf8_encode(character, bytes)});
    }
    buffer_add(out, plain);
    return true;
}

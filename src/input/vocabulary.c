#include "input/vocabulary.h"

#include "input/words.h"

static const struct {
    const char *name;
    struct meaning meaning;
} names[] = {
    {"n", {ROLE_SERVERS, false}},
    {"numservers", {ROLE_SERVERS, false}},
    {"numtargets", {ROLE_SERVERS, true}},
    {"targets", {ROLE_SERVERS, true}},
    {"m", {ROLE_M, false}},
    {"cap", {ROLE_CAPACITIES, false}},
    {"caps", {ROLE_CAPACITIES, false}},
    {"capacity", {ROLE_CAPACITIES, false}},
    {"capacities", {ROLE_CAPACITIES, false}},
    {"maxconnections", {ROLE_CAPACITIES, false}},
    {"maxconnectionspertarget", {ROLE_CAPACITIES, true}},
    {"q", {ROLE_Q, false}},
    {"arrival", {ROLE_ARRIVALS, false}},
    {"arrivals", {ROLE_ARRIVALS, false}},
    {"arrivaltime", {ROLE_ARRIVALS, false}},
    {"arrivaltimes", {ROLE_ARRIVALS, false}},
    {"burst", {ROLE_DURATIONS, false}},
    {"bursttime", {ROLE_DURATIONS, false}},
    {"bursttimes", {ROLE_DURATIONS, false}},
    {"duration", {ROLE_DURATIONS, false}},
    {"durations", {ROLE_DURATIONS, false}},
    {"requests", {ROLE_REQUESTS, false}},
    {"expected", {ROLE_ANSWER, false}},
    {"expectedoutput", {ROLE_ANSWER, false}},
    {"output", {ROLE_ANSWER, false}},
};

struct meaning vocabulary_name(struct text name)
{
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (token_is_named(name, names[i].name))
            return names[i].meaning;
    return (struct meaning){ROLE_NONE, false};
}

enum function vocabulary_function(const struct token *token)
{
    if (token->kind != TOKEN_CALL)
        return FUNCTION_NONE;
    struct text name = token->text;
    for (struct text object, method; text_cut(name, '.', &object, &method);)
        name = method;
    if (token_is_named(name, "routerequests") || token_is_named(name, "routerequest"))
        return FUNCTION_ROUTE;
    return token_is_named(name, "assignrequests") ? FUNCTION_ASSIGN : FUNCTION_NONE;
}

static struct token next_token(struct text *rest)
{
    struct token token;
    struct error ignored;
    if (!token_take(rest, &token, &ignored))
        token.kind = TOKEN_END;
    return token;
}

bool vocabulary_starts_call(struct text text)
{
    const struct token first = next_token(&text);
    if (first.kind != TOKEN_CALL || vocabulary_function(&first) != FUNCTION_NONE)
        return first.kind == TOKEN_CALL;
    const struct token second = next_token(&text);
    return vocabulary_function(&second) != FUNCTION_NONE;
}

enum opening vocabulary_opening(struct text line)
{
    if (vocabulary_starts_call(line))
        return OPENING_NAMED;
    const struct token token = next_token(&line);
    if (token.kind == TOKEN_NAME) {
        const struct meaning meaning = vocabulary_name(token.text);
        struct text value = line;
        const bool is_setting = /* which wants a SET before it */
            token_is_named(token.text, "capacity") && next_token(&value).kind != TOKEN_LIST;
        const bool is_value = meaning.role != ROLE_NONE && meaning.role != ROLE_ANSWER;
        return (is_value && !is_setting) || vocabulary_starts_call(line) ? OPENING_NAMED
                                                                         : OPENING_NONE;
    }
    if (token.kind == TOKEN_STRING)
        return starts_with_request(text_trim_start(token.text)) ? OPENING_BARE : OPENING_NONE;
    return token.kind == TOKEN_NUMBER || token.kind == TOKEN_LIST || token.kind == TOKEN_GROUP
               ? OPENING_BARE
               : OPENING_NONE;
}

enum problem_role vocabulary_first_role(struct text line)
{
    const struct token token = next_token(&line);
    return token.kind == TOKEN_NAME ? vocabulary_name(token.text).role : ROLE_NONE;
}

static enum heading_kind heading_word(struct text word)
{
    static const struct {
        const char *word;
        enum heading_kind kind;
    } words[] = {
        {"example", HEADING_EXAMPLE}, {"sample", HEADING_EXAMPLE},     {"test", HEADING_EXAMPLE},
        {"case", HEADING_EXAMPLE},    {"input", HEADING_INPUT},        {"output", HEADING_ANSWER},
        {"expected", HEADING_ANSWER}, {"explanation", HEADING_ANSWER},
    };
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (text_is(word, words[i].word))
            return words[i].kind;
    return HEADING_NONE;
}

struct problem_heading vocabulary_heading(struct text line)
{
    struct problem_heading heading = {.text = text_trim(line), .rest = {text_end(line), 0}};
    const char *words_end = heading.text.bytes;
    for (struct text rest = heading.text; rest.length > 0;) {
        size_t length = 0;
        while (length < rest.length && is_letter(rest.bytes[length]))
            length++;
        const char c = rest.bytes[0];
        if (c == ':' || c == '=') {
            heading.text = text_trim(text_between(heading.text.bytes, rest.bytes));
            heading.rest = text_between(rest.bytes + 1, text_end(line));
            heading.assigns = c == '=';
            break;
        }
        if (heading.kind == HEADING_INPUT && starts_with_request(rest)) { /* all on one line */
            heading.text = text_between(heading.text.bytes, words_end);
            heading.rest = text_between(words_end, text_end(line));
            break;
        }
        const enum heading_kind kind = heading_word((struct text){rest.bytes, length});
        const bool is_numbering = heading.kind != HEADING_NONE && (is_digit(c) || c == '#');
        if (kind == HEADING_NONE && !is_numbering && c != '_' && c != '*')
            return (struct problem_heading){.kind = HEADING_NONE};
        heading.kind = GREATER(heading.kind, kind);
        words_end = kind != HEADING_NONE ? rest.bytes + length : words_end;
        rest = text_trim_start(text_after(rest, GREATER(length, 1)));
    }
    if (text_starts_with(heading.rest, "**")) /* the end of Markdown's bold type */
        heading.rest = text_after(heading.rest, 2);
    return heading;
}

bool vocabulary_is_filler(struct text line)
{
    line = text_trim(line);
    if (text_starts_with(line, "```")) {
        line = text_after(line, 3);
        while (line.length > 0 && is_letter(line.bytes[0]))
            line = text_after(line, 1);
    }
    const bool is_rule = text_starts_with(line, "---") || text_starts_with(line, "===");
    while (line.length > 0 && strchr(is_rule ? "-=" : ",;", line.bytes[0]))
        line = text_trim_start(text_after(line, 1));
    return line.length == 0;
}

bool vocabulary_is_prose(struct text line)
{
    enum { LEAST_WORDS = 8 };
    uint32_t count = 0;
    for (struct text word; count < LEAST_WORDS && word_take(&line, &word);)
        count += is_letter(word.bytes[0]) && !text_contains(word, '=');
    return count == LEAST_WORDS;
}

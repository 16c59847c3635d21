/* It starts from a line that works, and takes in each typed word that leaves it working. */
#include "shell/commands/drive/traffic_advice.h"

#include "base/escape.h"
#include "shell/commands/drive/traffic.h"

#include <stdio.h>

enum part { PART_AMOUNT, PART_PACE, PART_THINK, PART_DURATION, PART_OTHERS, PARTS };
enum { PART_BYTES = 160, MOST_WORDS = 24 };

/* Each part that is not empty starts with a space. */
struct sketch {
    char parts[PARTS][PART_BYTES];
    bool is_typed[PARTS];
};

struct line {
    char text[PARTS * PART_BYTES + 16];
};

static struct line line_of(const struct sketch *sketch)
{
    struct line line;
    char *end = text_copy(line.text, traffic_command.name);
    for (enum part part = 0; part < PARTS; part++)
        end = text_copy(end, text_of(sketch->parts[part]));
    *end = '\0';
    return line;
}

static bool bind_line(struct call *call, struct text line)
{
    struct error ignored;
    return call_bind_text(call, &traffic_command,
                          (struct text){line.bytes, traffic_command.name.length}, line, &ignored);
}

static bool works(struct text line)
{
    struct call call;
    struct entry entry = {.kind = ENTRY_TRAFFIC};
    struct error ignored;
    return bind_line(&call, line) && traffic_read(NULL, &call, &entry, &ignored);
}

static enum part part_of(const char *option)
{
    const struct text name = text_of(option);
    if (name.length == 0 || text_is(name, "for"))
        return PART_AMOUNT;
    if (text_is(name, "rate") || text_is(name, "gap") || text_is(name, "clients") ||
        text_is(name, "rates"))
        return PART_PACE;
    if (text_is(name, "think"))
        return PART_THINK;
    return text_is(name, "duration") ? PART_DURATION : PART_OTHERS;
}

/* Puts the option into the sketch, if the line still works with it. The count is the option "". */
static bool take(struct sketch *sketch, const char *option, struct text value)
{
    const enum part part = part_of(option);
    struct sketch next = *sketch;
    if (sketch->is_typed[part] && part != PART_OTHERS)
        return false;
    const int length = snprintf(next.parts[part], PART_BYTES, "%s %s%s%s",
                                part == PART_OTHERS ? sketch->parts[part] : "", option,
                                *option ? "=" : "", show(value).text);
    next.is_typed[part] = true;
    if (strcmp(option, "clients") == 0)
        snprintf(next.parts[PART_THINK], PART_BYTES, " think=1s");
    if (strcmp(option, "rates") == 0 && !strchr(next.parts[PART_AMOUNT], '='))
        next.parts[PART_AMOUNT][0] = '\0'; /* the table says how many come */
    if (length >= PART_BYTES || !works(text_of(line_of(&next).text)))
        return false;
    *sketch = next;
    return true;
}

/* NULL if there is none. */
static const char *option_meant(struct text key)
{
    static const char *const others[][2] = {
        {"count", ""},        {"n", ""},           {"requests", ""},        {"rps", "rate"},
        {"qps", "rate"},      {"time", "for"},     {"service", "duration"}, {"latency", "duration"},
        {"work", "duration"}, {"users", "clients"}};
    struct suggestion suggestion = {.typed = key};
    const struct option_names names = command_option_names(&traffic_command, true);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_is(key, others[i][0]))
            return others[i][1];
    for (const char *const *name = names.of; *name; name++)
        if (strcmp(*name, "rates") != 0 || text_is(key, "rates"))
            suggestion_offer(&suggestion, *name);
    return suggestion.best;
}

/* A bare word becomes the count, the rate, the duration or for=: the first of these that has not
 * been typed, and that accepts it. */
static void take_bare(struct sketch *sketch, struct text word)
{
    static const char *const options[] = {"", "rate", "duration", "for"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (take(sketch, options[i], word))
            return;
}

void traffic_advise(struct text before, struct text line, struct error *error)
{
    struct sketch sketch = {.parts = {[PART_AMOUNT] = " 1000",
                                      [PART_PACE] = " rate=10",
                                      [PART_DURATION] = " duration=exp(200ms)"}};
    struct text typed = text_after(line, traffic_command.name.length);
    struct text after_count = typed;
    struct text count;
    if (works(line))
        return;
    if (word_take_argument(&after_count, &count) && !text_contains(count, '=') &&
        take(&sketch, "", count))
        typed = after_count;
    /* The second round is for the bare words, and for options that need a later one. */
    for (uint32_t round = 0; round < 2; round++) {
        struct text rest = typed;
        struct text word;
        for (uint32_t i = 0; i < MOST_WORDS && word_take_argument(&rest, &word); i++) {
            struct text key;
            struct text value;
            if (text_cut(word, '=', &key, &value) && option_meant(key))
                take(&sketch, option_meant(key), value);
            else if (round > 0)
                take_bare(&sketch, word);
        }
    }
    error_append(error, "; try %s%s", show(before).text, line_of(&sketch).text);
}

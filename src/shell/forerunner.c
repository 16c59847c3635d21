#include "shell/forerunner.h"

#include "base/memory.h"
#include "input/read_ahead.h"
#include "shell/commands/drive/requests.h"

/* All that it takes to prepare a plain CONNECT or DISCONNECT. A whole `struct prepared` is ten
 * times as large, and would take longer to pass between the cores than to make. */
struct outline {
    uint32_t hashes[2];
    uint8_t starts[WORDS_KEPT];
    uint8_t lengths[WORDS_KEPT];
    uint8_t line_length; /* 0 for any other line */
    bool is_connect;
};

struct forerunner {
    /* The caller's: */
    struct read_ahead *thread;
    struct text rest; /* of the batch */
    const struct outline *next;

    struct outline outlines[BATCH_SLOTS][BATCH_LINES];

    /* The thread's, far from those, so that they share no line of the cache: */
    struct preparer preparer;
    struct line_tools tools;
};

static void draw_outline(struct outline *outline, struct text line, struct line_tools *tools)
{
    struct prepared prepared;
    prepare_line(&prepared, line, tools);
    const struct words *words = &prepared.words;
    const bool is_connect = prepared.command == &connect_command;
    const bool is_plain = (is_connect | (prepared.command == &disconnect_command)) &&
                          words->count == 2U + is_connect && !words->more && !prepared.commas &&
                          line.length <= UINT8_MAX;
    outline->hashes[0] = prepared.keys[0].hash;
    outline->hashes[1] = prepared.keys[1].hash;
    outline->line_length = is_plain ? (uint8_t)line.length : 0;
    outline->is_connect = is_connect;
#pragma GCC unroll 3
    for (uint32_t i = 0; i < WORDS_KEPT; i++) {
        outline->starts[i] = (uint8_t)(words->first[i].bytes - line.bytes);
        outline->lengths[i] = (uint8_t)words->first[i].length;
    }
}

HOT_PATH static void outline_batch(struct preparer *preparer, const struct batch *batch)
{
    struct forerunner *forerunner = CONTAINER_OF(preparer, struct forerunner, preparer);
    for (uint32_t i = 0; i < batch->count; i++)
        draw_outline(&forerunner->outlines[batch->slot][i], batch->lines[i], &forerunner->tools);
}

RARE struct forerunner *forerunner_start(struct lines *lines, const struct line_tools *tools)
{
    struct forerunner *forerunner = memory_new(1, sizeof *forerunner);
    if (!forerunner)
        return NULL;
    forerunner->preparer.prepare = outline_batch;
    forerunner->tools = *tools;
    forerunner->thread = read_ahead_start(lines, &forerunner->preparer);
    if (forerunner->thread)
        return forerunner;
    free(forerunner);
    return NULL;
}

void forerunner_stop(struct forerunner *forerunner)
{
    if (forerunner)
        read_ahead_stop(forerunner->thread);
    free(forerunner);
}

APART enum line_status forerunner_refill(struct forerunner *forerunner, struct output *out,
                                         struct error *error)
{
    const struct batch *batch = NULL;
    if (forerunner->rest.length > 0)
        return LINE_READ;
    if (!read_ahead_is_ready(forerunner->thread))
        output_flush(out);
    const enum line_status status = read_ahead_next(forerunner->thread, &batch, error);
    if (status != LINE_READ)
        return status;
    if (batch->slot == 0) /* for input that never pauses, and has few answers */
        output_flush(out);
    forerunner->rest = buffer_text(&batch->bytes);
    forerunner->next = forerunner->outlines[batch->slot];
    return LINE_READ;
}

APART static void take_other(struct text *rest, struct line_tools *tools, struct prepared *prepared)
{
    struct text line;
    text_cut(*rest, '\n', &line, rest);
    prepare_line(prepared, line, tools);
}

bool forerunner_take(struct forerunner *forerunner, struct line_tools *tools,
                     struct prepared *prepared)
{
    enum { BYTES_AHEAD = 1024 };
    const struct text rest = forerunner->rest;
    if (rest.length == 0)
        return false;
    const struct outline outline = *forerunner->next++;
    if (outline.line_length == 0) {
        take_other(&forerunner->rest, tools, prepared);
        return true;
    }
    prefetch(rest.bytes + LESSER(rest.length, (size_t)BYTES_AHEAD));
    forerunner->rest = text_after(rest, outline.line_length + 1U);

    static const struct command *const verbs[] = {&disconnect_command, &connect_command};
    prepared->line = (struct text){rest.bytes, outline.line_length};
    prepared->command = verbs[outline.is_connect];
    prepared->commas = prepared->words.more = false;
    prepared->words.count = 2U + outline.is_connect;
    prepared->words.first[0] = (struct text){rest.bytes + outline.starts[0], outline.lengths[0]};
#pragma GCC unroll 2
    for (uint32_t i = 1; i < WORDS_KEPT; i++) {
        const struct text word = {rest.bytes + outline.starts[i], outline.lengths[i]};
        struct key *key = &prepared->keys[i - 1];
        prepared->words.first[i] = word;
        key->text = word;
        key->packed = name_of_padded(word);
        key->hash = outline.hashes[i - 1];
    }
    return true;
}

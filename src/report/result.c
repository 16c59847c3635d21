#include "report/result.h"

const char *const message_level_names[] = {
    [LEVEL_PLAIN] = "plain", [LEVEL_DONE] = "done",       [LEVEL_NOTE] = "note",
    [LEVEL_EVENT] = "event", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};

void result_clear(struct result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        buffer_free(&result->texts[i]);
        if (result->items[i].table)
            table_free(&result->tables[i]);
    }
    result->count = result->message_bytes = 0;
}

struct item *result_add_table(struct result *result, enum item_kind kind, struct table *table)
{
    const size_t at = result->count++;
    result->tables[at] = *table;
    *table = (struct table){0};
    result->items[at] = (struct item){.kind = kind, .table = &result->tables[at]};
    return &result->items[at];
}

struct item *result_add_text(struct result *result, enum item_kind kind, struct buffer *text)
{
    const size_t at = result->count++;
    result->texts[at] = *text;
    *text = (struct buffer){0};
    result->items[at] = (struct item){.kind = kind, .text = buffer_text(&result->texts[at])};
    return &result->items[at];
}

static const char *keep(struct result *result, const char *string)
{
    char *copy = result->messages + result->message_bytes;
    result->message_bytes += strlen(string) + 1;
    return memcpy(copy, string, strlen(string) + 1);
}

bool result_add_message(struct result *result, const struct message *message)
{
    const size_t bytes =
        strlen(message->place) + strlen(message->label) + strlen(message->text) + 3;
    if (result->count == RESULT_MAX_ITEMS || bytes > RESULT_MESSAGE_BYTES - result->message_bytes)
        return false;
    struct item *item = &result->items[result->count++];
    *item = (struct item){.kind = ITEM_MESSAGE, .message = *message};
    item->message.place = keep(result, message->place);
    item->message.label = keep(result, message->label);
    item->message.text = keep(result, message->text);
    return true;
}

/* Each line keeps its indent. Only a person's screen has a right margin. */
static void write_prose(struct text prose, struct style style, struct buffer *out)
{
    style.columns = style.interactive ? style.columns : UINT32_MAX;
    for (struct text line; prose.length > 0;) {
        text_cut(prose, '\n', &line, &prose);
        const struct text words = text_trim_start(line);
        buffer_add(out, text_between(line.bytes, words.bytes));
        style_wrap(&style, out, words, (uint32_t)(words.bytes - line.bytes));
    }
}

/* JSON output stays JSON Lines, whatever is printed. */
static void write_file_as_json(struct text contents, struct buffer *out)
{
    struct table row = {0};
    table_field(&row, "text", cell_lines(contents));
    table_write_json(&row, true, out);
    table_free(&row);
}

void message_write(const struct message *message, struct buffer *out)
{
    buffer_format(out, "%s%s", message->place, message->label);
    if (message->finding)
        buffer_format(out, "[%s] ", message->finding);
    buffer_add_string(out, message->text);
}

void item_write(const struct item *item, enum format format, const struct style *style,
                struct buffer *out)
{
    if (item->kind == ITEM_TABLE)
        table_write(item->table, format, style, out);
    else if (item->kind == ITEM_RECORD)
        table_write_json(item->table, true, out);
    else if (item->kind == ITEM_PROSE)
        write_prose(item->text, *style, out);
    else if (item->kind == ITEM_CHART)
        chart_draw_terminal(item->chart, style, out);
    else if (item->kind == ITEM_FILE && format == FORMAT_JSON)
        write_file_as_json(item->text, out);
    else
        buffer_add(out, item->text);
}

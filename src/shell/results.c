#include "shell/results.h"

#include "shell/files.h"
#include "shell/paging.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MESSAGE_BYTES = 4096 };

bool shell_shows_text(const struct shell *shell)
{
    return (shell->destination.to_file ? shell->destination.format : shell->log.format) ==
           FORMAT_TEXT;
}

bool shell_writes_bare(const struct shell *shell)
{
    return shell->destination.to_file && !shell->destination.html;
}

bool shell_draws_svg(const struct shell *shell)
{
    return shell->destination.to_file || shell->host->page || shell->host->is_graphical;
}

const struct style *shell_style(const struct shell *shell)
{
    return shell->destination.html ? &page_style : &shell->host->style;
}

struct style shell_prose_style(const struct shell *shell)
{
    struct style style =
        shell->log.format == FORMAT_TEXT ? shell->host->style : shell->host->message_style;
    style.columns = style.interactive ? style.columns : UINT32_MAX;
    return style;
}

void report_free(struct report *report)
{
    buffer_free(&report->before);
    table_free(&report->table);
    buffer_free(&report->after);
}

static bool write_to_file(struct shell *shell, const struct item *item, struct error *error)
{
    struct buffer contents = {0};
    if (item->kind == ITEM_CHART)
        chart_draw_svg(item->chart, &contents);
    else
        item_write(item, item->table ? shell->destination.format : FORMAT_TEXT, &plain_style,
                   &contents);
    return files_write(shell, &shell->destination.path, &contents, error);
}

static bool is_report(const struct item *item)
{
    return item->kind == ITEM_TABLE || item->kind == ITEM_CHART || item->kind == ITEM_FILE;
}

/* The page of a whole run shows a picture even if that also goes to a file. A message always
 * reaches the front end, whatever page has it too. */
static bool deliver_one(struct shell *shell, const struct item *item, struct error *error)
{
    struct destination *destination = &shell->destination;
    if ((destination->html && !page_add_item(&destination->page, item)) ||
        (destination->to_file && item->kind == ITEM_CHART && !paging_add(shell, item)))
        return host_fail_unfinished(shell->host, error);
    if (destination->html && item->kind != ITEM_MESSAGE) {
        destination->has_report = destination->has_report || is_report(item);
        return true;
    }
    if (destination->to_file && is_report(item))
        return write_to_file(shell, item, error);
    shell->log.has_heading = shell->log.has_heading && item->kind != ITEM_TABLE;
    return shell->host->show(shell->host, item, shell->log.format, error);
}

/* The messages still hold after an item that could not be shown. */
bool shell_deliver(struct shell *shell, struct error *error)
{
    bool delivered = true;
    for (const struct item *item = shell->result.items;
         item < shell->result.items + shell->result.count; item++)
        if (delivered || item->kind == ITEM_MESSAGE)
            delivered = deliver_one(shell, item, error) && delivered;
    result_clear(&shell->result);
    return delivered;
}

bool shell_deliver_item(struct shell *shell, const struct item *item, struct error *error)
{
    return shell_deliver(shell, error) && deliver_one(shell, item, error);
}

static bool make_room(struct shell *shell, bool has_failed, struct error *error)
{
    if (has_failed)
        return host_fail_unfinished(shell->host, error);
    return shell->result.count < RESULT_MAX_ITEMS || shell_deliver(shell, error);
}

static bool add_table(struct shell *shell, enum item_kind kind, struct table *table,
                      struct error *error)
{
    const bool has_room = make_room(shell, table->failed, error);
    table->progress = &shell->host->progress;
    if (has_room)
        result_add_table(&shell->result, kind, table);
    table_free(table);
    return has_room;
}

static bool add_text(struct shell *shell, enum item_kind kind, struct buffer *text,
                     struct error *error)
{
    const bool has_room = make_room(shell, text->failed, error);
    if (has_room && (text->length > 0 || kind == ITEM_FILE))
        result_add_text(&shell->result, kind, text);
    buffer_free(text);
    return has_room;
}

bool shell_add_report(struct shell *shell, struct report *report, struct error *error)
{
    const bool is_bare = shell_writes_bare(shell);
    const bool added = (is_bare || shell_add_prose(shell, &report->before, error)) &&
                       shell_add_table(shell, &report->table, error) &&
                       (is_bare || shell_add_prose(shell, &report->after, error));
    report_free(report);
    return added;
}

bool shell_add_table(struct shell *shell, struct table *table, struct error *error)
{
    return add_table(shell, ITEM_TABLE, table, error);
}

bool shell_add_record(struct shell *shell, struct table *row, struct error *error)
{
    return add_table(shell, ITEM_RECORD, row, error);
}

bool shell_add_prose(struct shell *shell, struct buffer *text, struct error *error)
{
    return add_text(shell, ITEM_PROSE, text, error);
}

bool shell_add_story(struct shell *shell, struct buffer *line, struct error *error)
{
    const bool added = shell_add_prose(shell, line, error);
    if (added)
        shell->result.items[shell->result.count - 1].is_story = true;
    return added;
}

bool shell_add_text(struct shell *shell, struct buffer *text, struct error *error)
{
    return add_text(shell, ITEM_TEXT, text, error);
}

bool shell_add_print(struct shell *shell, struct buffer *text, struct error *error)
{
    return add_text(shell, ITEM_PRINT, text, error);
}

bool shell_add_file(struct shell *shell, struct buffer *text, struct error *error)
{
    return add_text(shell, ITEM_FILE, text, error);
}

void shell_say(struct shell *shell, const struct message *message)
{
    struct error never;
    if (shell->strict && message->level == LEVEL_WARNING)
        shell_set_status(shell, EXIT_MISSED);
    if (shell->result.count == 0 || !result_add_message(&shell->result, message))
        deliver_one(shell, &(struct item){.kind = ITEM_MESSAGE, .message = *message}, &never);
}

static bool points_into(const char *at, struct text text)
{
    return at && (uintptr_t)at >= (uintptr_t)text.bytes &&
           (uintptr_t)at <= (uintptr_t)text_end(text);
}

/* Editors count characters, not bytes. */
static size_t characters_before(struct text line, size_t column)
{
    size_t count = column;
    for (size_t i = 0; i + 1 < column && i < line.length; i++)
        count -= (line.bytes[i] & 0xC0) == 0x80;
    return count;
}

static struct place place_in_command(const struct source *source, const char *at)
{
    const struct place start = source->running_place;
    return (struct place){
        start.line,
        start.column + (source->running.length > 0 ? (size_t)(at - source->running.bytes) : 0)};
}

static struct place_text place_text(const struct shell *shell, uint32_t file, struct place place)
{
    struct place_text where;
    snprintf(where.text, sizeof where.text,
             "%s:%" PRIu64 ":%zu: ", show(text_of(shell->files.names[file])).text,
             GREATER(place.line, 1), GREATER(place.column, 1));
    return where;
}

struct place_text shell_place(const struct shell *shell, const char *at, struct place place)
{
    const struct source *source = shell->source;
    if (!source || source->kind == SOURCE_PROMPT)
        return source ? (struct place_text){""} : (struct place_text){"lbsh: "};
    if (points_into(at, source->running))
        place = place_in_command(source, at);
    else if (points_into(at, source->line))
        place = (struct place){source->line_number, 1 + (size_t)(at - source->line.bytes)};
    else if (place.line == 0)
        place = place_in_command(source, text_trim_start(source->running).bytes);
    if (place.line == source->line_number)
        place.column = characters_before(source->line, place.column);
    return place_text(shell, source->file, place);
}

struct place_text shell_place_of(const struct shell *shell, struct origin origin)
{
    return origin.file == 0 ? (struct place_text){""}
                            : place_text(shell, origin.file, (struct place){origin.line, 1});
}

void shell_note_always(struct shell *shell, const char *text)
{
    shell_say(shell, &(struct message){LEVEL_NOTE, "", "note: ", text, NULL});
}

void shell_note(struct shell *shell, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    if (!shell->source || shell->source->kind != SOURCE_LESSON)
        shell_note_always(shell, text);
}

void shell_warn(struct shell *shell, const char *at, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    const struct place_text place = shell_place(shell, at, (struct place){0});
    shell_say(shell, &(struct message){LEVEL_WARNING, place.text, "warning: ", text, NULL});
}

void shell_warn_at(struct shell *shell, struct place place, const char *text)
{
    const struct place_text where = shell_place(shell, NULL, place);
    shell_say(shell, &(struct message){LEVEL_WARNING, where.text, "warning: ", text, NULL});
}

void shell_complain(struct shell *shell, const char *at, struct place place, const char *label,
                    const char *text)
{
    const struct place_text where = shell_place(shell, at, place);
    shell_say(shell, &(struct message){LEVEL_ERROR, where.text,
                                       *label || *where.text ? label : "error: ", text, NULL});
}

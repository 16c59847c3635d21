#include "report/html/fragment.h"

#include "base/escape.h"

static bool is_printable_ascii(char c)
{
    return (c >= ' ' && c <= '~') || c == '\n' || c == '\t';
}

static const char *entity_of(char c)
{
    return c == '<' ? "&lt;" : c == '>' ? "&gt;" : c == '&' ? "&amp;" : NULL;
}

void html_write_text(struct text text, struct buffer *out)
{
    while (text.length > 0) {
        const bool is_ascii = is_printable_ascii(text.bytes[0]);
        struct text run = {text.bytes, 0};
        while (run.length < text.length && is_printable_ascii(text.bytes[run.length]) == is_ascii &&
               !entity_of(text.bytes[run.length]))
            run.length++;
        if (run.length == 0)
            buffer_add_string(out, entity_of(text.bytes[run.length++]));
        else if (is_ascii)
            buffer_add(out, run);
        else
            escape_into(out, run);
        text = text_after(text, run.length);
    }
}

/* The element for a line of a diff, or NULL. Outside a unified one, "-1" is no such line. */
static const char *change_of(struct text line, bool is_unified)
{
    const struct text start = is_unified ? line : text_trim_start(line);
    if (text_starts_with(start, is_unified ? "+" : "+ "))
        return text_starts_with(start, "+++ ") ? NULL : "ins";
    if (text_starts_with(start, is_unified ? "-" : "- "))
        return text_starts_with(start, "--- ") ? NULL : "del";
    return NULL;
}

/* Whole lines for the inside of a <pre>, with those of a diff marked. */
static void write_lines(struct text lines, struct buffer *out)
{
    bool is_unified = false;
    for (struct text line; lines.length > 0;) {
        text_cut(lines, '\n', &line, &lines);
        is_unified = is_unified || text_starts_with(line, "@@ ");
        const char *change = change_of(line, is_unified);
        if (change)
            buffer_format(out, "<%s>", change);
        html_write_text(line, out);
        if (change)
            buffer_format(out, "</%s>", change);
        buffer_add_char(out, '\n');
    }
}

bool html_keeps_line(struct text line)
{
    for (size_t i = 2; i < line.length; i++) /* some put two spaces after a sentence */
        if (line.bytes[i] == ' ' && line.bytes[i - 1] == ' ' && !strchr(".?!", line.bytes[i - 2]))
            return true;
    return line.length > 0 && strchr(" \t+-@", line.bytes[0]) != NULL;
}

/* A browser drops the line end that follows the tag, and so never one of the text's. */
static void write_block(const char *class, struct text lines, struct buffer *out)
{
    buffer_format(out, "<pre class='%s'>\n", class);
    write_lines(lines, out);
    buffer_add_string(out, "</pre>\n");
}

/* A line is a paragraph, and lines that are laid out stay together. */
static void write_prose(struct text prose, struct buffer *out)
{
    while (prose.length > 0) {
        struct text kept = {prose.bytes, 0};
        struct text line;
        text_cut(prose, '\n', &line, &prose);
        while (html_keeps_line(line)) {
            kept = text_between(kept.bytes, prose.bytes);
            text_cut(prose, '\n', &line, &prose);
        }
        if (kept.length > 0)
            write_block("kept", kept, out);
        if (line.length > 0) {
            buffer_add_string(out, "<p>");
            html_write_text(line, out);
            buffer_add_string(out, "</p>\n");
        }
    }
}

static void write_part(const char *tag, const char *string, struct buffer *out)
{
    const struct text text = text_trim(text_of(string ? string : ""));
    if (text.length == 0)
        return;
    buffer_format(out, "<%s>", tag);
    html_write_text(text, out);
    buffer_format(out, "</%s> ", tag);
}

static void write_message(const struct message *message, struct buffer *out)
{
    const bool lacks_label = message->level == LEVEL_ERROR && !*message->label;
    buffer_format(out, "<p class='message %s'>", message_level_names[message->level]);
    write_part(message->level == LEVEL_NOTE && !message->finding ? "span" : "b",
               lacks_label ? "error:" : message->label, out);
    html_write_text(text_of(message->text), out);
    buffer_add_char(out, ' ');
    write_part("code", message->finding, out);
    struct text place = text_trim(text_of(message->place));
    place.length -= text_ends_with(place, ":");
    if (place.length > 0) {
        buffer_add_string(out, "<small>");
        html_write_text(place, out);
        buffer_add_string(out, "</small>");
    }
    buffer_add_string(out, "</p>\n");
}

void html_write_item(const struct item *item, struct buffer *out)
{
    switch (item->kind) {
    case ITEM_TABLE:
    case ITEM_RECORD:
        html_write_table(item->table, out);
        break;
    case ITEM_PROSE:
    case ITEM_TEXT:
    case ITEM_PRINT:
        write_prose(item->text, out);
        break;
    case ITEM_FILE:
        write_block("file", item->text, out);
        break;
    case ITEM_CHART:
        buffer_add_string(out, "<figure>");
        chart_draw_svg_element(item->chart, out);
        buffer_add_string(out, "</figure>\n");
        break;
    case ITEM_MESSAGE:
        write_message(&item->message, out);
        break;
    }
}

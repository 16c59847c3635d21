#include "shell/console.h"

#include "base/stopwatch.h"

#include <stdio.h>

enum { REDRAWS_A_SECOND = 10, MESSAGE_BYTES = 4096 };

volatile sig_atomic_t console_interrupted;

static bool report_progress(struct progress *progress, double share)
{
    struct console *console = CONTAINER_OF(progress, struct console, progress);
    if (!console->message_style.terminal)
        return !console_interrupted;
    const micros now = stopwatch_now();
    if (console->work_began == 0)
        console->work_began = now;
    if (now - console->work_began >= SECOND &&
        now - console->progress_drawn >= SECOND / REDRAWS_A_SECOND) {
        char line[64];
        if (share >= 0)
            snprintf(line, sizeof line, "\rworking: %3d%% (Ctrl-C stops)",
                     (int)(100 * LESSER(share, 1)));
        else
            snprintf(line, sizeof line, "\rworking: %3ds (Ctrl-C stops)",
                     (int)((now - console->work_began) / SECOND));
        output_flush(&console->out);
        output_write_now(console->messages, text_of(line));
        console->progress_drawn = now;
    }
    return !console_interrupted;
}

void console_init(struct console *console, int output, int messages)
{
    console->out.descriptor = output;
    console->messages = messages;
    console->progress.report = report_progress;
    console_detect(console);
}

void console_detect(struct console *console)
{
    console->style = style_detect(console->out.descriptor);
    console->message_style = style_detect(console->messages);
}

static void erase_progress(struct console *console)
{
    if (console->progress_drawn != 0)
        output_write_now(console->messages, TEXT("\r                                \r"));
    console->progress_drawn = 0;
}

void console_end_work(struct console *console)
{
    erase_progress(console);
    console->work_began = 0;
}

bool console_fail_unfinished(struct console *console, struct error *error)
{
    return progress_report(&console->progress, -1, error) && FAIL_MEMORY(error);
}

/* Stops at a line's end, if there is one near. */
static bool write_in_parts(struct console *console, struct text text, struct error *error)
{
    while (text.length > OUTPUT_BYTES) {
        size_t length = OUTPUT_BYTES;
        while (length > OUTPUT_BYTES / 2 && text.bytes[length - 1] != '\n')
            length--;
        output_write(&console->out, (struct text){text.bytes, length});
        text = text_after(text, length);
        if (console_interrupted)
            return FAIL_INTERRUPTED(error);
    }
    output_write(&console->out, text);
    return true;
}

bool console_print(struct console *console, struct buffer *text, struct error *error)
{
    erase_progress(console);
    const bool printed = text->failed ? console_fail_unfinished(console, error)
                                      : write_in_parts(console, buffer_text(text), error);
    buffer_free(text);
    return printed;
}

bool console_text(struct console *console, struct buffer *text, struct error *error)
{
    if (console->format != FORMAT_TEXT && !text->failed && text->length > 0) {
        erase_progress(console);
        output_flush(&console->out);
        output_write_now(console->messages, buffer_text(text));
        text->length = 0;
    }
    return console_print(console, text, error);
}

struct style console_prose_style(const struct console *console)
{
    struct style style = console->format == FORMAT_TEXT ? console->style : console->message_style;
    style.columns = style.terminal ? style.columns : UINT32_MAX;
    return style;
}

bool console_prose(struct console *console, struct buffer *prose, struct error *error)
{
    struct buffer laid_out = {.failed = prose->failed};
    const struct style style = console_prose_style(console);
    for (struct text rest = buffer_text(prose), line; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        const struct text words = text_trim_start(line);
        buffer_add(&laid_out, text_between(line.bytes, words.bytes));
        style_wrap(&style, &laid_out, words, (uint32_t)(words.bytes - line.bytes));
    }
    buffer_free(prose);
    return console_text(console, &laid_out, error);
}

bool console_table(struct console *console, struct table *table, struct error *error)
{
    struct buffer text = {0};
    table->progress = &console->progress;
    table_write(table, console->format, &console->style, &text);
    table_free(table);
    console->log_has_heading = false;
    return console_print(console, &text, error);
}

bool console_object(struct console *console, struct table *row, struct error *error)
{
    struct buffer text = {0};
    table_write_json(row, true, &text);
    table_free(row);
    return console_print(console, &text, error);
}

/* Turns spaces into line ends where the terminal would break a word. */
static void fold(char *text, size_t column, size_t columns)
{
    for (char *space = NULL; *text != '\0'; text++) {
        column += (*text & 0xC0) != 0x80;
        space = *text == ' ' ? text : space;
        if (column >= columns && space) {
            *space = '\n';
            column = (size_t)(text - space);
            space = NULL;
        }
    }
}

void console_message(struct console *console, const char *place, enum colour colour,
                     const char *label, const char *text)
{
    const struct style *style = &console->message_style;
    char line[MESSAGE_BYTES];
    const int start =
        snprintf(line, sizeof line, "%s%s%s%s", place, *label ? style_code(style, colour) : "",
                 label, *label ? style_code(style, COLOUR_NONE) : "");
    snprintf(line + start, sizeof line - (size_t)start, "%.3000s\n", text);
    if (style->terminal)
        fold(line + start, (strlen(place) + strlen(label)) % style->columns, style->columns + 1);
    erase_progress(console);
    output_flush(&console->out);
    output_write_now(console->messages, text_of(line));
}

void console_note(struct console *console, const char *format, ...)
{
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    console_message(console, "", COLOUR_CYAN, "note: ", text);
}

#include "terminal/stage/drawing.h"

#include "base/cursor.h"
#include "base/escape.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { LEAST_COLUMNS = 40, LEAST_ROWS = 12, LANES_COLUMNS = 80 };

static const struct {
    const char *unicode;
    const char *ascii;
    enum colour colour;
    const char *meaning;
} symbols[SYMBOL_COUNT] = {
    [SYMBOL_BUSY] = {"█", "#", COLOUR_GREEN, "a worker at work"},
    [SYMBOL_IDLE] = {"·", ".", COLOUR_DIM, "an idle worker"},
    [SYMBOL_WAITS] = {"▮", "=", COLOUR_YELLOW, "waiting"},
    [SYMBOL_ABANDONED] = {"░", "%", COLOUR_MAGENTA, "abandoned: nobody waits for it"},
    [SYMBOL_CHOSEN] = {"▶", ">", COLOUR_BOLD, "the chosen server"},
    [SYMBOL_FLIGHT + FLIGHT_REQUEST] = {"●", "o", COLOUR_CYAN, "a request"},
    [SYMBOL_FLIGHT + FLIGHT_RETRY] = {"◆", "r", COLOUR_YELLOW, "a retry"},
    [SYMBOL_FLIGHT + FLIGHT_SUCCESS] = {"•", "*", COLOUR_GREEN, "an answer"},
    [SYMBOL_FLIGHT + FLIGHT_FAILURE] = {"×", "x", COLOUR_RED, "a failure"},
};

int32_t draw_symbols(struct drawing *drawing, int32_t row, int32_t column, enum symbol symbol,
                     int32_t count)
{
    for (int32_t i = 0; i < count; i++)
        column = canvas_write(&drawing->canvas, row, column, symbols[symbol].colour,
                              glyph(drawing, symbols[symbol].unicode, symbols[symbol].ascii));
    return column;
}

int32_t draw_text(struct drawing *drawing, int32_t row, int32_t column, enum colour colour,
                  const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return canvas_write(&drawing->canvas, row, column, colour, text);
}

void draw_whole_row(struct drawing *drawing, int32_t row, enum colour colour, struct text text)
{
    int32_t column = draw_text(drawing, row, 0, colour, "%.*s", TEXT_ARGS(text));
    for (; column < drawing->canvas.columns; column++)
        canvas_write(&drawing->canvas, row, column, COLOUR_NONE, " ");
}

/* As many as fit, which may be none. */
static struct text whole_words(struct text all, int32_t columns)
{
    struct text shown = display_prefix(all, (size_t)GREATER(columns, 0));
    while (shown.length > 0 && shown.length < all.length && all.bytes[shown.length] != ' ')
        shown.length--;
    return shown;
}

/* A word that is longer than a row is cut. */
static struct text take_row(struct text *rest, int32_t columns)
{
    const struct text words = whole_words(*rest, columns);
    const struct text row = words.length > 0 ? words : display_prefix(*rest, (size_t)columns);
    *rest = text_trim_start(text_after(*rest, row.length));
    return row;
}

int32_t draw_at_foot(struct drawing *drawing, struct rows rows, enum colour colour,
                     struct text text)
{
    int32_t count = 0;
    for (struct text rest = text; rest.length > 0 && count < rows.count; count++)
        take_row(&rest, drawing->canvas.columns);
    for (int32_t row = rows.count - count; row < rows.count; row++)
        draw_whole_row(drawing, rows.top + row, colour, take_row(&text, drawing->canvas.columns));
    return count;
}

enum colour truth_colour(const struct frame_server *server)
{
    return server->fault != FAULT_OFF ? COLOUR_RED : COLOUR_DIM;
}

enum colour belief_colour(const struct frame_server *server)
{
    if (frame_is_deceived(server))
        return COLOUR_YELLOW;
    return server->believed_down || server->ejected || server->state != SERVER_UP ? COLOUR_NONE
                                                                                  : COLOUR_DIM;
}

static int32_t draw_clock(struct drawing *drawing, int32_t column)
{
    const struct frame *frame = drawing->frame;
    if (frame->counts_steps)
        return draw_text(drawing, 0, column, COLOUR_BOLD, "command %" PRId64 " of %" PRId64,
                         frame->now / SECOND, frame->end / SECOND);
    column = draw_text(drawing, 0, column, COLOUR_BOLD, "%6s", frame_clock(frame->now).text);
    return frame->end > frame->now || !frame->is_live
               ? draw_text(drawing, 0, column, COLOUR_DIM, " of %s", frame_clock(frame->end).text)
               : column;
}

static void draw_heading(struct drawing *drawing)
{
    const struct frame *frame = drawing->frame;
    int32_t column = draw_text(drawing, 0, 0, COLOUR_CYAN, "%s", frame->is_live ? "LIVE" : "PLAY");
    column = draw_clock(drawing, column + 1) + 2;
    if (frame->is_paused)
        column = draw_text(drawing, 0, column, COLOUR_YELLOW, "paused");
    else if (frame->lagging_speed > 0)
        column = draw_text(drawing, 0, column, COLOUR_YELLOW, "cannot keep up: slowed to %.2gx",
                           frame->lagging_speed);
    else
        column = draw_text(drawing, 0, column, COLOUR_NONE, "%sx", rounded_text(frame->speed).text);
    if (frame->verdict)
        column = draw_text(drawing, 0, column + 2, COLOUR_RED, "%s", frame->verdict);

    const struct text shown =
        whole_words(text_of(frame->settings), drawing->canvas.columns - column - 2);
    draw_text(drawing, 0, drawing->canvas.columns - (int32_t)display_width(shown), COLOUR_DIM,
              "%.*s", TEXT_ARGS(shown));
}

/* The newest is last, and a notice takes its place. */
static void draw_events(struct drawing *drawing, struct rows rows)
{
    static const enum colour tones[] = {
        [EVENT_PLAIN] = COLOUR_NONE, [EVENT_BAD] = COLOUR_RED, [EVENT_GOOD] = COLOUR_GREEN};
    const struct frame *frame = drawing->frame;
    const uint32_t room =
        (uint32_t)(rows.count - draw_at_foot(drawing, rows, COLOUR_CYAN, text_of(frame->notice)));
    int32_t row = rows.top;
    for (uint32_t i = frame->event_count - LESSER(room, frame->event_count); i < frame->event_count;
         i++, row++) {
        const struct frame_event *event = &frame->events[i];
        const int32_t column =
            frame->counts_steps
                ? draw_text(drawing, row, 0, COLOUR_DIM, "%7" PRId64, event->time / SECOND)
                : draw_text(drawing, row, 0, COLOUR_DIM, "%7s", frame_clock(event->time).text);
        draw_text(drawing, row, column + 2, tones[event->tone], "%s", event->text);
    }
}

/* Where there is no room for all, those in the middle are left out. */
static void draw_keys(struct drawing *drawing)
{
    const char *const keys[][2] = {{"Space", drawing->frame->is_paused ? "go on" : "pause"},
                                   {glyph(drawing, "←→", "Arrows"), glyph(drawing, "time", "move")},
                                   {glyph(drawing, "↑↓", ""), glyph(drawing, "server", "")},
                                   {"c h s e", "break"},
                                   {"+-", "load"},
                                   {":", "type"},
                                   {"?", "help"},
                                   {"q", "quit"}};
    enum { LAST_TWO_COLUMNS = 16 };
    const int32_t row = drawing->canvas.rows - 1;
    int32_t column = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const int32_t width =
            (int32_t)(display_width(text_of(keys[i][0])) + 1 + strlen(keys[i][1]));
        if (*keys[i][0] == '\0' ||
            (i + 2 < COUNT_OF(keys) && column + width + LAST_TWO_COLUMNS > drawing->canvas.columns))
            continue;
        column = draw_text(drawing, row, column, COLOUR_BOLD, "%s", keys[i][0]);
        column = draw_text(drawing, row, column + 1, COLOUR_DIM, "%s", keys[i][1]) + 2;
    }
}

void draw_frame(struct drawing *drawing)
{
    const int32_t height = drawing->canvas.rows;
    draw_heading(drawing);
    draw_keys(drawing);
    if (height < LEAST_ROWS || drawing->canvas.columns < LEAST_COLUMNS) {
        draw_text(drawing, height / 2, 0, COLOUR_YELLOW, "needs %d by %d", LEAST_COLUMNS,
                  LEAST_ROWS);
        return;
    }
    const int32_t chart_rows = LESSER(height / 6, 9);
    const int32_t event_rows = LESSER(height / 8, FRAME_EVENTS);
    const struct rows events = {height - 1 - event_rows, event_rows};
    const struct rows charts = {events.top - chart_rows, chart_rows};
    const struct rows pool = {1, charts.top - 1};
    /* Lanes need a row for their headings, and one below. */
    if (drawing->canvas.columns >= LANES_COLUMNS && pool.count >= 8 &&
        drawing->frame->server_count <= (uint32_t)pool.count - 2)
        draw_pool(drawing, (struct rows){pool.top, pool.count - 1});
    else
        draw_heat_map(drawing, pool);
    if (!drawing->frame->counts_steps)
        draw_charts(drawing, charts);
    draw_events(drawing, events);
}

void draw_help(struct drawing *drawing)
{
    static const char *const keys[][2] = {
        {"Space", "pause, or go on"},
        {".", "move on by one event"},
        {"Left Right", "five seconds back or on; acting in the past drops your later keys"},
        {"< >", "slower, faster"},
        {"Up Down", "choose a server"},
        {"c h s e", "crash, hang, slow or errors on it; the same key mends it"},
        {"a d", "add a server; drain the chosen one, or bring it back"},
        {"+ -", "a quarter more or less traffic"},
        {"p", "the next policy"},
        {":", "type any command, such as WHY failed or SET retry-budget=10%"},
        {"q", "back to the prompt, where all that happened can be explored"},
    };
    enum { MEANING_COLUMN = 13, SECOND_COLUMN = 40 };
    int32_t row = 0;
    for (size_t i = 0; i < COUNT_OF(keys); i++, row++) {
        draw_text(drawing, row, 1, COLOUR_BOLD, "%s", keys[i][0]);
        draw_text(drawing, row, MEANING_COLUMN, COLOUR_NONE, "%s", keys[i][1]);
    }
    for (enum symbol symbol = 0; symbol < SYMBOL_COUNT; symbol++) {
        const int32_t at = row + 1 + (int32_t)(symbol % SYMBOL_FLIGHT);
        const int32_t column =
            draw_symbols(drawing, at, symbol < SYMBOL_FLIGHT ? 1 : SECOND_COLUMN, symbol, 1);
        draw_text(drawing, at, column + 2, COLOUR_NONE, "%s", symbols[symbol].meaning);
    }
    row += 2 + SYMBOL_FLIGHT;
    draw_text(drawing, row, 1, COLOUR_NONE,
              "The moving marks are a sample. In a long queue, each mark is twice the last.");
    draw_text(drawing, row + 1, 1, COLOUR_NONE,
              "\"up, 2/3\" means that two of the three checks that it takes have failed.");
    draw_text(drawing, row + 2, 1, COLOUR_NONE, "A large pool has a cell for each server:");
    draw_heat_legend(drawing, row + 3, 1);
}

/* Takes a code of style_code's. */
static bool take_colour(struct text *rest, enum colour *colour)
{
    for (enum colour each = COLOUR_NONE; each <= COLOUR_CYAN; each++)
        if (cursor_take_keyword(rest, style_code(&(struct style){.colour = true}, each))) {
            *colour = each;
            return true;
        }
    return false;
}

int32_t draw_lines(struct drawing *drawing, struct rows rows, struct text lines, int32_t first)
{
    enum colour colour = COLOUR_NONE;
    int32_t count = 0;
    for (struct text line; text_cut(lines, '\n', &line, &lines); count++) {
        const bool is_shown = count >= first && count - first < rows.count;
        for (int32_t column = 0; line.length > 0;) {
            if (take_colour(&line, &colour))
                continue;
            const char *code = memchr(line.bytes + 1, '\033', line.length - 1);
            const struct text run =
                cursor_take_bytes(&line, code ? (size_t)(code - line.bytes) : line.length);
            if (is_shown)
                column = draw_text(drawing, rows.top + count - first, column, colour, "%.*s",
                                   TEXT_ARGS(run));
        }
    }
    return count;
}

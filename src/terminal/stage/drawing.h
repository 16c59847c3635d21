/* Draws a frame on a grid of cells. It knows nothing of curses. */
#ifndef LBSH_TERMINAL_STAGE_DRAWING_H
#define LBSH_TERMINAL_STAGE_DRAWING_H

#include "live/frame.h"
#include "report/chart/canvas.h"

struct drawing {
    struct canvas canvas;
    const struct frame *frame;
    bool unicode;
};

/* Some whole rows of the canvas. */
struct rows {
    int32_t top;
    int32_t count;
};

/* The whole screen, on a blank canvas. Its last row has the keys. */
void draw_frame(struct drawing *drawing);

/* What the keys and the marks mean. */
void draw_help(struct drawing *drawing);

/* Lines that may have colour codes, from the `first` on. Returns how many there are. */
int32_t draw_lines(struct drawing *drawing, struct rows rows, struct text lines, int32_t first);

/* The rest is for the files that draw. */

void draw_pool(struct drawing *drawing, struct rows rows);
void draw_heat_map(struct drawing *drawing, struct rows rows);
void draw_heat_legend(struct drawing *drawing, int32_t row, int32_t column);

void draw_charts(struct drawing *drawing, struct rows rows);

enum symbol {
    SYMBOL_BUSY,
    SYMBOL_IDLE,
    SYMBOL_WAITS,
    SYMBOL_ABANDONED,
    SYMBOL_CHOSEN,
    SYMBOL_FLIGHT, /* the first of FLIGHT_KINDS */
    SYMBOL_COUNT = SYMBOL_FLIGHT + FLIGHT_KINDS
};

/* Each returns the column after what it has drawn. */
int32_t draw_symbols(struct drawing *drawing, int32_t row, int32_t column, enum symbol symbol,
                     int32_t count);
int32_t draw_text(struct drawing *drawing, int32_t row, int32_t column, enum colour colour,
                  const char *format, ...) PRINTF_LIKE(5);

/* Over whatever the row had. */
void draw_whole_row(struct drawing *drawing, int32_t row, enum colour colour, struct text text);

/* Broken at spaces, on as few of the last rows as it takes. Returns how many those are. */
int32_t draw_at_foot(struct drawing *drawing, struct rows rows, enum colour colour,
                     struct text text);

static inline const char *glyph(const struct drawing *drawing, const char *unicode,
                                const char *ascii)
{
    return drawing->unicode ? unicode : ascii;
}

/* Red for a fault; yellow for a belief that is wrong. */
enum colour truth_colour(const struct frame_server *server);
enum colour belief_colour(const struct frame_server *server);

#endif

/* A grid of terminal cells, drawn on in any order and printed at the end. Row 0 is the top.
 * Drawing outside it does nothing, so a picture cannot outgrow its terminal. */
#ifndef LBSH_REPORT_CHART_CANVAS_H
#define LBSH_REPORT_CHART_CANVAS_H

#include "report/style.h"

/* A braille character divides its cell into this many dots. */
enum { DOTS_ACROSS = 2, DOTS_DOWN = 4 };

struct canvas_cell {
    char glyph[12]; /* a character and its accents; it hides the dots */
    uint8_t dots;
    bool covered; /* by the right half of a wide character */
    enum colour colour;
};

struct canvas {
    struct canvas_cell *cells;
    int32_t rows;
    int32_t columns;
};

/* Blank. False if memory runs out. */
bool canvas_init(struct canvas *canvas, int32_t rows, int32_t columns);
void canvas_free(struct canvas *canvas);

/* NULL outside the canvas. */
struct canvas_cell *canvas_cell(struct canvas *canvas, int32_t row, int32_t column);

bool canvas_is_blank(struct canvas *canvas, int32_t row, int32_t column);

/* Writes escaped text and returns the column after it. */
int32_t canvas_write(struct canvas *canvas, int32_t row, int32_t column, enum colour colour,
                     const char *escaped);

/* Sets one dot; both coordinates count dots, and are not negative. */
void canvas_dot(struct canvas *canvas, int32_t down, int32_t across);

/* Appends the rows as far as the last one in use, without trailing spaces. */
void canvas_print(const struct canvas *canvas, const struct style *style, struct buffer *out);

#endif

#include "report/chart/canvas.h"

#include "base/escape.h"
#include "base/memory.h"

bool canvas_init(struct canvas *canvas, int32_t rows, int32_t columns)
{
    struct canvas_cell *cells = memory_new((size_t)rows * (size_t)columns, sizeof *cells);
    *canvas = (struct canvas){cells, rows, columns};
    return cells != NULL;
}

void canvas_free(struct canvas *canvas)
{
    free(canvas->cells);
    *canvas = (struct canvas){0};
}

struct canvas_cell *canvas_cell(struct canvas *canvas, int32_t row, int32_t column)
{
    const bool inside = row >= 0 && row < canvas->rows && column >= 0 && column < canvas->columns;
    return inside ? &canvas->cells[row * canvas->columns + column] : NULL;
}

static bool is_blank(const struct canvas_cell *cell)
{
    return cell->glyph[0] == '\0' && cell->dots == 0 && !cell->covered;
}

bool canvas_is_blank(struct canvas *canvas, int32_t row, int32_t column)
{
    const struct canvas_cell *cell = canvas_cell(canvas, row, column);
    return cell && is_blank(cell);
}

int32_t canvas_write(struct canvas *canvas, int32_t row, int32_t column, enum colour colour,
                     const char *escaped)
{
    struct canvas_cell *cell = NULL;
    for (struct text rest = text_of(escaped); rest.length > 0;) {
        uint32_t character = 0;
        const size_t length = utf8_decode(rest, &character);
        const struct text piece = {rest.bytes, GREATER(length, 1)};
        const int32_t width = (int32_t)display_width(piece);
        rest = text_after(rest, piece.length);
        if (width > 0) {
            cell = column + width <= canvas->columns ? canvas_cell(canvas, row, column) : NULL;
            for (int32_t i = 0; cell && i < width; i++)
                cell[i] = (struct canvas_cell){.colour = colour, .covered = i > 0};
            column += width;
        }
        /* A character without width, such as an accent, joins the one before it. */
        if (cell && character != ' ' && strlen(cell->glyph) + piece.length < sizeof cell->glyph)
            strncat(cell->glyph, piece.bytes, piece.length);
    }
    return column;
}

void canvas_dot(struct canvas *canvas, int32_t down, int32_t across)
{
    static const uint8_t bits[DOTS_DOWN][DOTS_ACROSS] = {{1, 8}, {2, 16}, {4, 32}, {64, 128}};
    struct canvas_cell *cell = canvas_cell(canvas, down / DOTS_DOWN, across / DOTS_ACROSS);
    if (cell)
        cell->dots |= bits[down % DOTS_DOWN][across % DOTS_ACROSS];
}

static void print_cell(const struct canvas_cell *cell, struct buffer *out)
{
    enum { BRAILLE = 0x2800 };
    char bytes[4];
    if (cell->glyph[0] != '\0')
        buffer_add_string(out, cell->glyph);
    else if (cell->dots != 0)
        buffer_add(out, (struct text){bytes, utf8_encode(BRAILLE + (uint32_t)cell->dots, bytes)});
    else if (!cell->covered)
        buffer_add_char(out, ' ');
}

static void print_row(const struct canvas_cell *cells, int32_t count, const struct style *style,
                      struct buffer *out)
{
    enum colour colour = COLOUR_NONE;
    while (count > 0 && is_blank(&cells[count - 1]))
        count--;
    for (int32_t i = 0; i < count; i++) {
        if (!is_blank(&cells[i]) && cells[i].colour != colour) {
            /* Bold and dim would outlast a change of colour. */
            if (colour != COLOUR_NONE)
                buffer_add_string(out, style_code(style, COLOUR_NONE));
            colour = cells[i].colour;
            if (colour != COLOUR_NONE)
                buffer_add_string(out, style_code(style, colour));
        }
        print_cell(&cells[i], out);
    }
    if (colour != COLOUR_NONE)
        buffer_add_string(out, style_code(style, COLOUR_NONE));
    buffer_add_char(out, '\n');
}

void canvas_print(const struct canvas *canvas, const struct style *style, struct buffer *out)
{
    int32_t used = canvas->rows * canvas->columns;
    while (used > 0 && is_blank(&canvas->cells[used - 1]))
        used--;
    for (int32_t start = 0; start < used; start += canvas->columns)
        print_row(&canvas->cells[start], canvas->columns, style, out);
}

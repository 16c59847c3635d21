#include "input/trace/cells.h"

#include "base/memory.h"
#include "input/trace/cursor.h"

/* libcsv grows its buffer by a fixed step, and its own is tiny. */
enum { GROWTH_BYTES = 1 << 16 };

static void *resize_for_libcsv(void *block, size_t bytes)
{
    return memory_resize(block, bytes, 1);
}

void cells_start(struct cells *cells, char separator)
{
    *cells = (struct cells){0};
    (void)csv_init(&cells->parser, CSV_STRICT); /* it fails only for a null pointer */
    csv_set_delim(&cells->parser, (unsigned char)separator);
    csv_set_realloc_func(&cells->parser, resize_for_libcsv);
    csv_set_blk_size(&cells->parser, GROWTH_BYTES);
}

void cells_free(struct cells *cells)
{
    csv_free(&cells->parser);
    buffer_free(&cells->bytes);
    free(cells->items);
}

/* The buffer may yet move, so only the length is kept for now. */
static void end_cell(void *bytes, size_t length, void *state)
{
    struct cells *cells = state;
    if (!RESERVE(cells->items, cells->capacity, cells->count + 1)) {
        cells->failed = true;
        return;
    }
    buffer_add(&cells->bytes, (struct text){bytes, length});
    cells->items[cells->count++] = (struct text){NULL, length};
}

static void end_row(int terminator, void *state)
{
    struct cells *cells = state;
    (void)terminator;
    cells->open = false;
}

/* Returns what libcsv would not take. */
static struct text feed(struct cells *cells, struct text text, unsigned char options)
{
    /* This makes it end a row even at an empty line. */
    (void)csv_set_opts(&cells->parser, options | CSV_REPALL_NL);
    const size_t taken =
        csv_parse(&cells->parser, text.bytes, text.length, end_cell, end_row, cells);
    if (taken < text.length && csv_error(&cells->parser) != CSV_EPARSE)
        cells->failed = true;
    return text_after(text, taken);
}

/* Strict parsing refuses 5" disk, and lenient parsing lets a quote that was never closed swallow
 * the rows up to the next one. So a stray quote is let pass only in a row of one line. */
enum cells_status cells_add_line(struct cells *cells, struct text line)
{
    const bool continued = cells->open;
    if (!continued) {
        buffer_clear(&cells->bytes);
        cells->count = 0;
    }
    cells->open = true;
    const struct text refused = feed(cells, line, CSV_STRICT);
    if (refused.length > 0 && !cells->failed)
        (void)feed(cells, refused, 0);
    if (!cells->failed)
        (void)feed(cells, TEXT("\n"), 0);
    if (cells->failed || cells->bytes.failed)
        return CELLS_NO_MEMORY;
    if (refused.length > 0 && (continued || cells->open))
        return CELLS_UNCLOSED;
    if (cells->open)
        return CELLS_OPEN;
    struct text rest = buffer_text(&cells->bytes);
    for (size_t i = 0; i < cells->count; i++)
        cells->items[i] = text_trim(cursor_take_bytes(&rest, cells->items[i].length));
    return CELLS_WHOLE;
}

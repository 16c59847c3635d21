/* Splits lines into cells with libcsv. A quoted cell may go on over several lines. */
#ifndef LBSH_INPUT_TRACE_CELLS_H
#define LBSH_INPUT_TRACE_CELLS_H

#include "base/buffer.h"

#include <csv.h>

struct cells {
    struct csv_parser parser;
    struct buffer bytes;
    struct text *items; /* trimmed; valid once a row is whole, until the next line */
    size_t count;
    size_t capacity;
    bool open;   /* the last line ended within quotes */
    bool failed; /* for lack of memory */
};

enum cells_status {
    CELLS_WHOLE,
    CELLS_OPEN,     /* the row goes on in the next line */
    CELLS_UNCLOSED, /* a quote was left open, and what follows cannot be the rest of its cell */
    CELLS_NO_MEMORY,
};

void cells_start(struct cells *cells, char separator);
void cells_free(struct cells *cells);

/* After CELLS_UNCLOSED or CELLS_NO_MEMORY the cells can only be freed. */
enum cells_status cells_add_line(struct cells *cells, struct text line);

#endif

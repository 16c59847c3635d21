/* CSV and its kin, as programs and spreadsheets write them. The header is the first line whose
 * names, split at one of the separators, give a time and a duration. */
#include "base/memory.h"
#include "input/trace/cells.h"
#include "input/trace/cursor.h"
#include "input/trace/format.h"
#include "input/trace/rows.h"

enum { LAST_HEADER_LINE = 100 };

static const struct separator {
    const char *format_name;
    char byte;
    enum number_habit habit;
} separators[] = {
    {"TSV", '\t', NUMBERS_LIKELY_POINT},
    {"CSV with semicolons", ';', NUMBERS_LIKELY_COMMA},
    {"CSV", ',', NUMBERS_LIKELY_POINT},
    {"table with bars", '|', NUMBERS_LIKELY_POINT},
};

struct delimited {
    struct reader reader;
    const struct separator *separator;
    struct cells cells;
    struct rows rows;
    size_t width;
    uint64_t header_line; /* 0 if there is no header */
    uint64_t row_line;    /* where the present row began */
    size_t row_bytes;
};

static size_t count_filled(const struct cells *cells)
{
    size_t count = cells->count;
    while (count > 0 && cells->items[count - 1].length == 0)
        count--;
    return count;
}

static bool is_like_totals(const struct cells *cells)
{
    size_t first = 0;
    while (cells->items[first].length == 0)
        first++;
    struct text label = cells->items[first];
    if (cursor_take_keyword(&label, "grand "))
        label = text_trim(label);
    label.length -= text_ends_with(label, ":");
    return !cursor_at_digit(label) && text_among(label, "total totals sum average mean");
}

static bool read_row(struct delimited *delimited, struct error *error)
{
    const struct cells *cells = &delimited->cells;
    const size_t filled = count_filled(cells);
    if (filled == 0 || filled > delimited->width) {
        reading_skip(delimited->reader.reading, filled == 0 ? SKIP_EMPTY : SKIP_EXTRA_CELLS,
                     TEXT(""));
        return true;
    }
    /* A comment, or the end of a code fence. */
    if (filled == 1 && delimited->width > 1 &&
        (cursor_at(cells->items[0], '#') || cursor_at(cells->items[0], '`'))) {
        reading_skip(delimited->reader.reading, SKIP_NOT_A_REQUEST, TEXT(""));
        return true;
    }
    struct row row = {.like_totals = is_like_totals(cells)};
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        const size_t index = delimited->rows.columns.of[role].index;
        row.cells[role] = index < filled ? cells->items[index] : TEXT("");
    }
    return rows_add(&delimited->rows, &row, error);
}

static bool fail_unclosed(const struct delimited *delimited, struct error *error)
{
    delimited->reader.reading->line = delimited->row_line;
    return FAIL(error, "an unclosed quote: a quoted cell in this row does not end properly; close "
                       "it, and double any quote within it");
}

static bool read_line(struct reader *reader, struct text line, struct error *error)
{
    struct delimited *delimited = CONTAINER_OF(reader, struct delimited, reader);
    if (reader->reading->line == delimited->header_line)
        return true;
    if (!delimited->cells.open) {
        delimited->row_line = reader->reading->line;
        delimited->row_bytes = 0;
    }
    switch (cells_add_line(&delimited->cells, line)) {
    case CELLS_NO_MEMORY:
        return FAIL_MEMORY(error);
    case CELLS_UNCLOSED:
        return fail_unclosed(delimited, error);
    case CELLS_OPEN:
        delimited->row_bytes += line.length + 1;
        return delimited->row_bytes <= LINE_MAX_BYTES || fail_unclosed(delimited, error);
    case CELLS_WHOLE:
        break;
    }
    reader->reading->line = delimited->row_line;
    return read_row(delimited, error);
}

static void close_reader(struct reader *reader)
{
    struct delimited *delimited = CONTAINER_OF(reader, struct delimited, reader);
    cells_free(&delimited->cells);
    rows_free(&delimited->rows);
    free(delimited);
}

/* Takes over `cells`, which hold the first line. */
static bool open_reader(struct reading *reading, const struct separator *separator,
                        const struct cells *cells, const struct columns *columns,
                        struct reader **reader)
{
    struct delimited *delimited = memory_new(1, sizeof *delimited);
    if (!delimited)
        return false;
    const size_t time =
        columns->of[columns_have(columns, ROLE_START) ? ROLE_START : ROLE_END].index;
    const bool headless = columns->by_number && cursor_at_digit(cells->items[time]);
    delimited->reader.reading = reading;
    delimited->separator = separator;
    delimited->cells = *cells;
    delimited->width = cells->count;
    delimited->header_line = headless ? 0 : reading->line;
    rows_start(&delimited->rows, reading, columns, separator->habit);
    *reader = &delimited->reader;
    return true;
}

/* "Date,2024-01-31" above a table is no header, even where a time is all that is needed. */
static bool is_detail(const struct cells *cells)
{
    return count_filled(cells) == 2 && cursor_at_digit(cells->items[1]) &&
           !cursor_at_digit(cells->items[0]);
}

static bool try_separator(struct reading *reading, struct text line,
                          const struct separator *separator, struct reader **reader,
                          struct error *error)
{
    struct cells cells;
    cells_start(&cells, separator->byte);
    const enum cells_status status = cells_add_line(&cells, line);
    bool going_on = status != CELLS_NO_MEMORY || FAIL_MEMORY(error);
    if (status == CELLS_WHOLE) {
        struct columns columns;
        size_t likeness = 0;
        const enum choice choice =
            columns_choose(&columns, cells.items, cells.count, reading->options, &likeness, error);
        if (choice == CHOICE_LACKING && !is_detail(&cells))
            reading_near_miss(reading, likeness * (1 + LESSER(cells.count, 3)), error);
        else if (choice == CHOICE_FAILED)
            going_on = false;
        else if (choice == CHOICE_MADE && (columns.by_number || !is_detail(&cells)))
            going_on =
                open_reader(reading, separator, &cells, &columns, reader) || FAIL_MEMORY(error);
    }
    if (!*reader)
        cells_free(&cells);
    return going_on;
}

static bool recognise(struct reading *reading, struct text line, struct reader **reader,
                      struct error *error)
{
    if (reading->line > LAST_HEADER_LINE)
        return true;
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(separators) && !*reader; i++) {
        const bool present = text_contains(line, separators[i].byte);
        const bool one_column = !any && separators[i].byte == ',' && !text_contains(line, '|');
        any = any || present;
        if ((present || one_column) && !try_separator(reading, line, &separators[i], reader, error))
            return false;
    }
    return true;
}

static bool finish(struct reader *reader, struct error *error)
{
    struct delimited *delimited = CONTAINER_OF(reader, struct delimited, reader);
    if (delimited->cells.open)
        return fail_unclosed(delimited, error);
    if (!rows_finish(&delimited->rows, error))
        return false;
    buffer_add_string(&reader->reading->format_name, delimited->separator->format_name);
    rows_describe(&delimited->rows);
    return true;
}

const struct trace_format delimited_format = {
    .name = "CSV or TSV",
    .duration_advice = "name another column with duration=",
    .recognise = recognise,
    .read_line = read_line,
    .finish = finish,
    .close = close_reader,
};

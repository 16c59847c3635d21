/* CSV and its kin, as programs and spreadsheets write them. The header is the first line whose
 * names, split at one of the separators, give a time and a duration. */
#include "base/cursor.h"
#include "base/memory.h"
#include "input/trace/readers.h"

enum { LAST_HEADER_LINE = 100, GROWTH_BYTES = 1 << 16 /* libcsv's own step is tiny */ };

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

static void *resize_for_libcsv(void *block, size_t bytes)
{
    return memory_resize(block, bytes, 1);
}

/* The buffer may yet move, so only the length is kept for now. */
static void end_cell(void *bytes, size_t length, void *state)
{
    struct table_reader *table = state;
    buffer_add(&table->bytes, (struct text){bytes, length});
    if (RESERVE(table->cells, table->capacity, table->count + 1))
        table->cells[table->count++] = (struct text){NULL, length};
    else
        table->bytes.failed = true;
}

static void end_row(int terminator, void *state)
{
    struct table_reader *table = state;
    (void)terminator;
    table->open = false;
}

/* Returns what libcsv would not take. */
static struct text feed(struct table_reader *table, struct text text, unsigned char options)
{
    (void)csv_set_opts(&table->parser, options | CSV_REPALL_NL); /* an empty line is a row too */
    const size_t taken =
        csv_parse(&table->parser, text.bytes, text.length, end_cell, end_row, table);
    table->bytes.failed |= taken < text.length && csv_error(&table->parser) != CSV_EPARSE;
    return text_after(text, taken);
}

/* False for a quote that is never closed. Strict parsing refuses 5" disk, and lenient parsing lets
 * such a quote swallow the rows up to the next. So a stray one passes only in a row of one line. */
static bool split(struct table_reader *table, struct text line)
{
    const bool continued = table->open;
    if (!continued)
        table->bytes.length = table->count = 0;
    table->open = true;
    const struct text refused = feed(table, line, CSV_STRICT);
    if (refused.length > 0)
        (void)feed(table, refused, 0);
    (void)feed(table, TEXT("\n"), 0);
    struct text rest = buffer_text(&table->bytes);
    for (size_t i = 0; i < table->count && !table->open && !table->bytes.failed; i++)
        table->cells[i] = text_trim(cursor_take_bytes(&rest, table->cells[i].length));
    table->open |= refused.length > 0 && continued;
    return !table->open ||
           (refused.length == 0 && table->bytes.length + table->parser.entry_pos <= LINE_MAX_BYTES);
}

static size_t count_filled(const struct table_reader *table)
{
    size_t count = table->count;
    while (count > 0 && table->cells[count - 1].length == 0)
        count--;
    return count;
}

static bool is_like_totals(const struct text *cells)
{
    while (cells->length == 0)
        cells++;
    struct text label = *cells;
    if (cursor_at_digit(label))
        return false;
    if (cursor_take_keyword(&label, "grand "))
        label = text_trim(label);
    label.length -= text_ends_with(label, ":");
    return text_among(label, "total totals sum average mean");
}

static bool read_row(const struct table_reader *table, struct reading *reading)
{
    const size_t filled = count_filled(table);
    if (filled == 0 || filled > table->width)
        return reading_skip(reading, filled == 0 ? SKIP_EMPTY : SKIP_EXTRA_CELLS, TEXT(""));
    /* A comment, or the end of a code fence. */
    if (filled == 1 && table->width > 1 &&
        (cursor_at(table->cells[0], '#') || cursor_at(table->cells[0], '`')))
        return reading_skip(reading, SKIP_NOT_A_REQUEST, TEXT(""));
    struct row row;
    row.like_totals = is_like_totals(table->cells);
    for (size_t role = 0; role < ROLE_COUNT; role++) {
        const size_t index = reading->columns.of[role].index;
        row.cells[role] = index < filled ? table->cells[index] : TEXT("");
    }
    return rows_add(reading, &row);
}

static bool try_header(struct table_reader *table, struct reading *reading, struct text line,
                       const struct separator *separator)
{
    table_reader_free(table);
    (void)csv_init(&table->parser, CSV_STRICT); /* it fails only for a null pointer */
    csv_set_delim(&table->parser, (unsigned char)separator->byte);
    csv_set_realloc_func(&table->parser, resize_for_libcsv);
    csv_set_blk_size(&table->parser, GROWTH_BYTES);
    (void)split(table, line);
    if (table->bytes.failed || table->open)
        return !table->bytes.failed || FAIL_MEMORY(reading->error);
    /* "Date,2024-01-31" above a table is no header, even where a time is all that is needed. */
    const bool detail = count_filled(table) == 2 && cursor_at_digit(table->cells[1]) &&
                        !cursor_at_digit(table->cells[0]);
    struct columns columns;
    const enum fitness choice = columns_choose(&columns, table->cells, table->count, line, NULL,
                                               reading->options, reading->error);
    if (choice != COLUMNS_FIT && !detail)
        reading_near_miss(reading, columns.likeness * (1 + LESSER(table->count, 3)));
    if (choice != COLUMNS_FIT || (detail && !columns.by_number))
        return choice != COLUMNS_FAILED;
    table->width = table->count;
    rows_start(reading, &columns, separator->format_name, separator->habit);
    const size_t time =
        columns.of[columns_have(&columns, ROLE_START) ? ROLE_START : ROLE_END].index;
    const bool headless = columns.by_number && cursor_at_digit(table->cells[time]);
    return !headless || read_row(table, reading);
}

static enum fate recognise(struct table_reader *table, struct reading *reading, struct text line)
{
    bool any = false;
    if (reading->line > LAST_HEADER_LINE || (cursor_at(line, '{') && text_contains(line, '"')))
        return FATE_FOREIGN;
    for (size_t i = 0; i < COUNT_OF(separators) && !reading->started; i++) {
        const bool present = text_contains(line, separators[i].byte);
        const bool one_column = !any && separators[i].byte == ',' && !text_contains(line, '|');
        any = any || present;
        if ((present || one_column) && !try_header(table, reading, line, &separators[i]))
            return FATE_ERROR;
    }
    return reading->started ? FATE_TAKEN : FATE_FOREIGN;
}

enum fate table_reader_read(struct table_reader *table, struct reading *reading, struct text line)
{
    if (!reading->started)
        return recognise(table, reading, line);
    if (!table->open)
        table->row_line = reading->line;
    const bool sound = split(table, line);
    reading->line = table->row_line;
    const bool read = table->bytes.failed ? FAIL_MEMORY(reading->error)
                      : table->open       ? sound || table_reader_finish(table, reading)
                                          : read_row(table, reading);
    return read ? FATE_TAKEN : FATE_ERROR;
}

bool table_reader_finish(const struct table_reader *table, struct reading *reading)
{
    if (table->width == 0 || !table->open)
        return true;
    reading->line = table->row_line;
    return FAIL(reading->error,
                "an unclosed quote: a quoted cell in this row does not end properly; close "
                "it, and double any quote within it");
}

void table_reader_free(struct table_reader *table)
{
    csv_free(&table->parser);
    buffer_free(&table->bytes);
    free(table->cells);
    *table = (struct table_reader){0};
}

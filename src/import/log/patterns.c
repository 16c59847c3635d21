/* Lines of text, split by a format's pattern or by pattern=. The groups are the columns. */
#include "base/cursor.h"
#include "import/log/readers.h"

static bool refuse_options(const struct trace_options *options, const struct log_format *format,
                           bool has_extras, struct error *error)
{
    const char *const names[] = {"start", "end", "time-format", "duration", "unit"};
    const struct text values[] = {options->start, options->end, options->time_format,
                                  options->duration, options->unit};
    for (size_t i = 0; i < COUNT_OF(names) - (has_extras ? 2 : 0); i++) /* they take the last two */
        if (values[i].length > 0)
            return FAIL(error, "%s= does not apply to %s's logs; leave it out", names[i],
                        format->title);
    return true;
}

/* The regex has just matched. */
RARE static enum fate start(struct pattern_reader *reader, struct reading *reading,
                            struct regex *regex, const struct log_format *format)
{
    enum { MOST_GROUPS = 100 };
    struct text names[MOST_GROUPS];
    const size_t count = regex_names(regex, names, MOST_GROUPS);
    const bool has_extras = format != &own_format && text_is(names[count - 1], "extras");
    struct trace_options options = *reading->options;
    struct columns columns;
    if (has_extras) {
        if (!extras_fit(&reader->extras, regex, count, format, reading))
            return FATE_FOREIGN;
        options = (struct trace_options){.assume = TEXT("-")}; /* the extras answer to them */
    }
    const bool names_timer =
        format->pattern && format->fields[ROLE_IDLE].names && text_among(options.duration, "ta tt");
    if (names_timer)
        options.duration = TEXT(""); /* it is for keepalive.c */
    if ((format != &own_format && !refuse_options(has_extras ? reading->options : &options, format,
                                                  has_extras, reading->error)) ||
        columns_choose(&columns, names, count, TEXT(""), format, &options, reading->error) !=
            COLUMNS_FIT)
        return FATE_ERROR;
    /* pattern= may have matched the prefix in place of the line. */
    struct times trial = reading->times;
    enum decimal_mark mark = MARK_POINT;
    const size_t group =
        columns.of[columns_have(&columns, ROLE_START) ? ROLE_START : ROLE_END].index + 1;
    const struct time_cell cell = {.text = text_trim(regex_group(regex, group)), .mark = &mark};
    if (reader->has_prefix && times_scan(&trial, &cell, &(micros){0}) == TIME_MALFORMED)
        return FATE_FOREIGN;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (columns_have(&columns, role))
            reader->grouping.cells[reader->grouping.count++] =
                (struct grouped_cell){role, (uint32_t)columns.of[role].index + 1};
    reader->chosen = regex;
    reader->grouping.extras = has_extras ? count : 0;
    if (has_extras)
        extras_start(&reader->extras, &columns);
    rows_start(reading, &columns, "text", NUMBERS_POINT);
    return FATE_TAKEN;
}

RARE static enum fate recognise(struct pattern_reader *reader, struct reading *reading,
                                struct text line)
{
    const struct trace_options *options = reading->options;
    enum fate fate = FATE_FOREIGN;
    for (size_t i = 0; i < MOST_FORMATS && log_formats[i].names && fate == FATE_FOREIGN; i++) {
        const struct log_format *format = &log_formats[i];
        struct regex *regex = &reader->candidates[i];
        const bool passed_over =
            format->only_by_name ||
            (format->yields && options->start.length + options->end.length > 0);
        if (!format->pattern ||
            (options->as.length > 0 ? !text_among(options->as, format->names) : passed_over))
            continue;
        if (!regex_compile(regex, text_of(format->pattern), reading->error))
            return FATE_ERROR;
        if (regex_match(regex, line))
            fate = start(reader, reading, regex, format);
    }
    return fate;
}

/* Matches the line, and chooses the pattern by it if none is chosen yet. */
static enum fate match(struct pattern_reader *reader, struct reading *reading, struct text line)
{
    struct regex *regex = reader->own.code ? &reader->own : reader->chosen;
    if (regex && !regex_match(regex, line)) {
        if (regex != &reader->own || regex->status == PCRE2_ERROR_NOMATCH)
            return FATE_FOREIGN;
        (void)FAIL(reading->error,
                   "pattern= tries too many ways to match this line; anchor it with ^, and "
                   "say more exactly what each part holds, as with \\S+ for .*");
        return FATE_ERROR;
    }
    if (reader->chosen)
        return FATE_TAKEN;
    return regex ? start(reader, reading, regex, &own_format) : recognise(reader, reading, line);
}

static struct span span_of(const struct regex *regex, size_t group)
{
    const struct text found = regex_group(regex, group);
    return (struct span){(uint16_t)(found.bytes - regex->subject), (uint16_t)found.length};
}

void line_match_find(struct line_match *match, struct regex *regex, const struct grouping *grouping,
                     struct text line)
{
    match->is_found = line.length <= UINT16_MAX && regex_match(regex, line);
    if (!match->is_found)
        return;
    match->extras = span_of(regex, grouping->extras);
    for (uint32_t i = 0; i < grouping->count; i++)
        match->cells[i] = span_of(regex, grouping->cells[i].group);
}

/* These two fill in the row's cells, and return the extras. */
static struct text take_foreseen(struct pattern_reader *reader, struct text line)
{
    const struct line_match *found = reader->foreseen;
    for (uint32_t i = 0, count = reader->grouping.count; i < count; i++)
        reader->row.cells[reader->grouping.cells[i].role] =
            (struct text){line.bytes + found->cells[i].start, found->cells[i].length};
    return (struct text){line.bytes + found->extras.start, found->extras.length};
}

static struct text take_matched(struct pattern_reader *reader)
{
    const struct regex found =
        *reader->chosen; /* which storing a cell then cannot seem to change */
    for (const struct grouped_cell *cell = reader->grouping.cells,
                                   *end = cell + reader->grouping.count;
         cell < end; cell++)
        reader->row.cells[cell->role] = regex_group(&found, cell->group);
    return regex_group(&found, reader->grouping.extras);
}

HOT_PATH enum fate pattern_reader_read(struct pattern_reader *reader, struct reading *reading,
                                       struct text line)
{
    const bool is_foreseen = reader->foreseen_line == line.bytes && reader->foreseen->is_found;
    const enum fate fate = is_foreseen ? FATE_TAKEN : match(reader, reading, line);
    if (fate != FATE_TAKEN)
        return fate;

    struct row *row = &reader->row;
    if (reader->grouping.extras > 0)
        *row = (struct row){0};
    const struct text extras = is_foreseen ? take_foreseen(reader, line) : take_matched(reader);
    for (enum role role = 0; reader->chosen == &reader->own && role < ROLE_COUNT; role++)
        row->cells[role] = text_trim(row->cells[role]);
    if (reading->columns.format->client_is_before) {
        row->cells[ROLE_CLIENT] = text_between(line.bytes, row->cells[ROLE_CLIENT].bytes - 1);
        for (enum role role = ROLE_OBJECT; role <= ROLE_WHERE; role++)
            if (reading->columns.of[role].index == 0)
                row->cells[role] = row->cells[ROLE_CLIENT];
    }
    if (reader->grouping.extras > 0 && !extras_split(&reader->extras, extras, row))
        return FATE_FOREIGN;
    return rows_add(reading, row) ? FATE_TAKEN : FATE_ERROR;
}

void pattern_reader_free(struct pattern_reader *reader)
{
    for (size_t i = 0; i < MOST_FORMATS; i++)
        regex_free(&reader->candidates[i]);
    regex_free(&reader->own);
}

/* Lines of text, split by a format's pattern or by pattern=. The groups are the columns. */
#include "input/trace/cursor.h"
#include "input/trace/readers.h"

static bool refuse_options(const struct trace_options *options, const struct log_format *format,
                           bool has_extras, struct error *error)
{
    const char *given = options->start.length > 0         ? "start"
                        : options->end.length > 0         ? "end"
                        : options->time_format.length > 0 ? "time-format"
                        : has_extras                      ? NULL
                        : options->duration.length > 0    ? "duration"
                        : options->unit.length > 0        ? "unit"
                                                          : NULL;
    return !given ||
           FAIL(error, "%s= does not apply to %s's logs; leave it out", given, format->title);
}

/* The regex has just matched. */
RARE static enum fate start(struct pattern_reader *reader, struct rows *rows, struct regex *regex,
                            const struct log_format *format, struct error *error)
{
    enum { MOST_GROUPS = 100 };
    struct text names[MOST_GROUPS];
    const size_t count = regex_names(regex, names, MOST_GROUPS);
    const bool has_extras = format != &own_format && text_is(names[count - 1], "extras");
    struct trace_options options = *rows->reading->options;
    struct columns columns;
    if (has_extras) {
        if (!extras_fit(&reader->extras, regex, count, format, rows->reading))
            return FATE_FOREIGN;
        options = (struct trace_options){.assume = TEXT("-")}; /* the extras answer to them */
    }
    if ((format != &own_format &&
         !refuse_options(rows->reading->options, format, has_extras, error)) ||
        columns_choose(&columns, names, count, TEXT(""), format, &options, error) != CHOICE_MADE)
        return FATE_ERROR;
    /* pattern= may have matched the prefix in place of the line. */
    struct times trial = rows->times;
    enum decimal_mark mark = MARK_POINT;
    const size_t group =
        columns.of[columns_have(&columns, ROLE_START) ? ROLE_START : ROLE_END].index + 1;
    const struct time_cell cell = {.text = text_trim(regex_group(regex, group)), .mark = &mark};
    if (reader->has_prefix && times_scan(&trial, &cell, &(micros){0}) == TIME_MALFORMED)
        return FATE_FOREIGN;
    enum role *next = reader->roles;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (columns_have(&columns, role))
            *next++ = role;
    *next = ROLE_NONE;
    reader->chosen = regex;
    reader->extras_group = has_extras ? count : 0;
    if (has_extras)
        extras_start(&reader->extras, &columns);
    rows_start(rows, &columns, "text", NUMBERS_POINT);
    return FATE_TAKEN;
}

RARE static enum fate recognise(struct pattern_reader *reader, struct rows *rows, struct text line,
                                struct error *error)
{
    const struct trace_options *options = rows->reading->options;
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
        if (!regex_compile(regex, text_of(format->pattern), error))
            return FATE_ERROR;
        if (regex_match(regex, line))
            fate = start(reader, rows, regex, format, error);
    }
    return fate;
}

HOT_PATH enum fate pattern_reader_read(struct pattern_reader *reader, struct rows *rows,
                                       struct text line, struct error *error)
{
    struct regex *regex = reader->own.code ? &reader->own : reader->chosen;
    if (regex && !regex_match(regex, line)) {
        if (regex != &reader->own || regex->status == PCRE2_ERROR_NOMATCH)
            return FATE_FOREIGN;
        (void)FAIL(error, "pattern= tries too many ways to match this line; anchor it with ^, and "
                          "say more exactly what each part holds, as with \\S+ for .*");
        return FATE_ERROR;
    }
    if (!reader->chosen) {
        const enum fate fate = regex ? start(reader, rows, regex, &own_format, error)
                                     : recognise(reader, rows, line, error);
        if (fate != FATE_TAKEN)
            return fate;
        regex = reader->chosen;
    }
    struct row *row = &reader->row;
    if (reader->extras_group > 0)
        *row = (struct row){0};
    for (const enum role *role = reader->roles; *role != ROLE_NONE; role++) {
        const struct text cell = regex_group(regex, rows->columns.of[*role].index + 1);
        row->cells[*role] = regex == &reader->own ? text_trim(cell) : cell;
        if (rows->columns.format->client_is_before && rows->columns.of[*role].index == 0)
            row->cells[*role] = text_between(line.bytes, cell.bytes - 1);
    }
    if (reader->extras_group > 0 &&
        !extras_split(&reader->extras, regex_group(regex, reader->extras_group), row))
        return FATE_FOREIGN;
    return rows_add(rows, row, error) ? FATE_TAKEN : FATE_ERROR;
}

void pattern_reader_free(struct pattern_reader *reader)
{
    for (size_t i = 0; i < MOST_FORMATS; i++)
        regex_free(&reader->candidates[i]);
    regex_free(&reader->own);
}

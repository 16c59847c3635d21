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

/* A group that took no part is empty, and lies where the whole match ends. */
static struct span span_of(const struct regex *regex, size_t group)
{
    const PCRE2_SIZE *span = regex->spans + 2 * group;
    return group < (size_t)regex->status && span[0] != PCRE2_UNSET
               ? (struct span){(uint32_t)span[0], (uint32_t)(span[1] - span[0])}
               : (struct span){(uint32_t)regex->spans[1], 0};
}

void line_match_take(struct line_match *match, const struct regex *regex,
                     const struct grouping *grouping)
{
    const struct regex found = *regex; /* which storing a span then cannot seem to change */
    match->line = found.subject;
    match->extras = span_of(&found, grouping->extras);
    for (uint32_t i = 0, count = grouping->count; i < count; i++)
        match->cells[i] = span_of(&found, grouping->cells[i].group);
}

/* Matches the line, and chooses the pattern by it if none is chosen yet. */
APART static enum fate match_here(struct pattern_reader *reader, struct reading *reading,
                                  struct text line, struct line_match *match)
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
    if (!reader->chosen) {
        const enum fate fate =
            regex ? start(reader, reading, regex, &own_format) : recognise(reader, reading, line);
        if (fate != FATE_TAKEN)
            return fate;
    }
    line_match_take(match, reader->chosen, &reader->grouping);
    return FATE_TAKEN;
}

static struct text text_at(struct text line, struct span span)
{
    return (struct text){line.bytes + span.start, span.length};
}

HOT_PATH enum fate pattern_reader_read(struct pattern_reader *reader, struct reading *reading,
                                       struct text line)
{
    const struct grouping *grouping = &reader->grouping;
    const struct line_match *match = reader->foreseen;
    struct line_match own;
    if (!match || match->line != line.bytes) {
        const enum fate fate = match_here(reader, reading, line, &own);
        if (fate != FATE_TAKEN)
            return fate;
        match = &own;
    }

    struct row *row = &reader->row;
    if (grouping->extras > 0)
        *row = (struct row){0};
    for (uint32_t i = 0, count = grouping->count; i < count; i++)
        row->cells[grouping->cells[i].role] = text_at(line, match->cells[i]);
    for (enum role role = 0; reader->chosen == &reader->own && role < ROLE_COUNT; role++)
        row->cells[role] = text_trim(row->cells[role]);
    if (reading->columns.format->client_is_before) {
        row->cells[ROLE_CLIENT] = text_between(line.bytes, row->cells[ROLE_CLIENT].bytes - 1);
        for (enum role role = ROLE_OBJECT; role <= ROLE_WHERE; role++)
            if (reading->columns.of[role].index == 0)
                row->cells[role] = row->cells[ROLE_CLIENT];
    }
    if (grouping->extras > 0 && !extras_split(&reader->extras, text_at(line, match->extras), row))
        return FATE_FOREIGN;
    return rows_add(reading, row) ? FATE_TAKEN : FATE_ERROR;
}

void pattern_reader_free(struct pattern_reader *reader)
{
    for (size_t i = 0; i < MOST_FORMATS; i++)
        regex_free(&reader->candidates[i]);
    regex_free(&reader->own);
}

#include "import/log/trace.h"

#include "base/cursor.h"
#include "base/memory.h"
#include "import/log/wrappers.h"
#include "input/read_ahead.h"

#include <inttypes.h>
#include <zlib.h>

/* In the order in which they are offered a line. */
enum syntax { SYNTAX_JSON, SYNTAX_PATTERN, SYNTAX_LTSV, SYNTAX_W3C, SYNTAX_TABLE, SYNTAX_COUNT };

/* The values of as= that name a syntax rather than a program. */
static const char *const syntax_names[SYNTAX_COUNT] = {"json", "", "ltsv", "w3c", "csv"};

/* One pass over a file. */
struct pass {
    struct reading reading;
    struct wrappers wrappers;
    struct json_reader json;
    struct pattern_reader patterns;
    struct w3c_reader w3c;
    struct table_reader table;
    enum syntax first, last; /* those that it may yet be */
    bool prefixed;           /* a table's header, or the first line for pattern=, had a prefix */
    struct shown first_line; /* that is not blank */
};

static enum fate offer(struct pass *pass, enum syntax syntax, struct text line)
{
    if (syntax == SYNTAX_JSON)
        return json_reader_read(&pass->json, &pass->reading, line);
    if (syntax == SYNTAX_LTSV)
        return json_reader_read_ltsv(&pass->json, &pass->reading, line);
    if (syntax == SYNTAX_W3C)
        return w3c_reader_read(&pass->w3c, &pass->reading, line);
    return syntax == SYNTAX_PATTERN ? pattern_reader_read(&pass->patterns, &pass->reading, line)
                                    : table_reader_read(&pass->table, &pass->reading, line);
}

/* A reader gets the line as it is, and then without what may be a prefix. */
static enum fate offer_both(struct pass *pass, enum syntax syntax, struct text line)
{
    const bool started = pass->reading.started;
    if (started) {
        const enum fate fate = offer(pass, syntax, line);
        if (fate != FATE_FOREIGN)
            return fate;
    }
    const struct text bare = wrappers_strip(&pass->wrappers, line);
    const bool has_prefix = bare.length < line.length;
    /* A prefix would pass for part of the first column's name, and "id | " for a prefix. */
    const bool prefixed_header =
        has_prefix && syntax == SYNTAX_TABLE && !text_contains(bare, '|') &&
        (text_contains(bare, ',') || text_contains(bare, ';') || text_contains(bare, '\t'));
    pass->patterns.has_prefix = has_prefix && pass->patterns.own.code;
    enum fate fate = started || prefixed_header ? FATE_FOREIGN : offer(pass, syntax, line);
    if (fate == FATE_FOREIGN && has_prefix) {
        pass->patterns.has_prefix = false;
        fate = offer(pass, syntax, bare);
        pass->prefixed |=
            !started && fate == FATE_TAKEN && (pass->patterns.own.code || syntax >= SYNTAX_W3C);
    }
    return fate;
}

static bool read_line(struct pass *pass, struct text line)
{
    enum { LONGEST_SHOWN = 100 };
    if (!wrappers_open(&pass->wrappers, &pass->json, &line, &pass->reading.wrapper_time,
                       pass->reading.error))
        return false;
    if (pass->wrappers.partial)
        return true;
    if (pass->prefixed)
        line = wrappers_strip(&pass->wrappers, line);
    if (!pass->table.width && !cursor_at_digit(line) && text_trim_start(line).length == 0)
        return reading_skip(&pass->reading, SKIP_EMPTY, TEXT(""));
    for (enum syntax syntax = pass->first; syntax <= pass->last; syntax++) {
        const enum fate fate = offer_both(pass, syntax, line);
        if (pass->reading.started)
            pass->first = pass->last = syntax;
        if (fate != FATE_FOREIGN)
            return fate == FATE_TAKEN;
    }
    if (pass->first_line.text[0] == '\0')
        pass->first_line = show((struct text){line.bytes, LESSER(line.length, LONGEST_SHOWN)});
    return reading_pass_over(&pass->reading, line);
}

static uint32_t checksum_with(uint32_t checksum, struct text lines)
{
    return (uint32_t)crc32_z(checksum, (const Bytef *)lines.bytes, lines.length);
}

/* Reads `line` and those that are ready after it. They lie back to back, each with an LF after it,
 * and one checksum of them all is much cheaper than one for each. */
APART static bool read_ready_lines(struct pass *pass, struct lines *lines, struct text line)
{
    const char *first = line.bytes;
    const char *end = NULL;
    do {
        end = text_end(line) + 1;
        pass->reading.line = lines->number;
        if (!read_line(pass, line))
            return false;
    } while (lines_next_ready(lines, &line));
    pass->reading.trace.checksum =
        checksum_with(pass->reading.trace.checksum, text_between(first, end));
    return true;
}

/* On another core, sums up the lines of a long log and matches them, if it has a pattern. */
struct forerunner {
    struct preparer preparer;
    uint32_t checksum;
    struct regex pattern;
    struct grouping grouping;
    struct line_match matches[BATCH_SLOTS][BATCH_LINES];
};

HOT_PATH static void prepare_batch(struct preparer *preparer, const struct batch *batch)
{
    struct forerunner *forerunner = CONTAINER_OF(preparer, struct forerunner, preparer);
    forerunner->checksum = checksum_with(forerunner->checksum, buffer_text(&batch->bytes));
    for (uint32_t i = 0; forerunner->pattern.code && i < batch->count; i++)
        line_match_find(&forerunner->matches[batch->slot][i], &forerunner->pattern,
                        &forerunner->grouping, batch->lines[i]);
}

/* It is in the other core's cache. */
static void fetch_line(const struct forerunner *forerunner, const struct batch *batch, uint32_t i)
{
    enum { CACHE_LINE_BYTES = 64 };
    prefetch(&forerunner->matches[batch->slot][i]);
    prefetch(&forerunner->matches[batch->slot][i].cells[ROLE_COUNT / 2]);
    prefetch(batch->lines[i].bytes);
    prefetch(batch->lines[i].bytes + CACHE_LINE_BYTES);
}

static enum line_status read_batches(struct pass *pass, struct read_ahead *ahead,
                                     const struct forerunner *forerunner, struct progress *progress)
{
    struct error *error = pass->reading.error;
    const struct batch *batch = NULL;
    enum line_status status;
    while ((status = read_ahead_next(ahead, &batch, error)) == LINE_READ) {
        for (uint32_t i = 0; i < batch->count; i++) {
            fetch_line(forerunner, batch, LESSER(i + 4, batch->count - 1));
            pass->reading.line = batch->first_number + i;
            pass->patterns.foreseen_line = batch->lines[i].bytes;
            pass->patterns.foreseen = &forerunner->matches[batch->slot][i];
            if (!read_line(pass, batch->lines[i]))
                return LINE_FAILED;
        }
        if (!progress_report(progress, batch->share_read, error))
            return LINE_FAILED;
    }
    pass->reading.line = status == LINE_END ? 0 : pass->reading.lines->number;
    return status;
}

/* Reads to the end with a second core. LINE_READ if that is not to be had, and nothing is read. */
static enum line_status read_rest_ahead(struct pass *pass, struct lines *lines,
                                        struct progress *progress)
{
    struct forerunner *forerunner = memory_new(1, sizeof *forerunner);
    if (!forerunner)
        return LINE_READ;
    forerunner->preparer.prepare = prepare_batch;
    forerunner->checksum = pass->reading.trace.checksum;
    forerunner->grouping = pass->patterns.grouping;
    struct read_ahead *ahead =
        !pass->patterns.chosen || regex_copy(&forerunner->pattern, pass->patterns.chosen)
            ? read_ahead_start(lines, &forerunner->preparer)
            : NULL;
    const enum line_status status =
        ahead ? read_batches(pass, ahead, forerunner, progress) : LINE_READ;
    read_ahead_stop(ahead);
    pass->patterns.foreseen_line = NULL;
    pass->reading.trace.checksum = forerunner->checksum;
    regex_free(&forerunner->pattern);
    free(forerunner);
    return status;
}

static bool read_all_lines(struct pass *pass, struct lines *lines, struct progress *progress)
{
    struct error *error = pass->reading.error;
    enum line_status status = LINE_READ;
    for (bool has_sought_help = false; status == LINE_READ;) {
        struct text line;
        if (!has_sought_help && pass->reading.started && lines->number >= LINES_WORTH_A_THREAD) {
            has_sought_help = true;
            status = read_rest_ahead(pass, lines, progress);
            continue;
        }
        status = lines_next(lines, &line, error);
        pass->reading.line = status == LINE_END ? 0 : lines->number;
        if (status == LINE_READ && !(read_ready_lines(pass, lines, line) &&
                                     progress_report(progress, lines_share_read(lines), error)))
            return false;
    }
    return status == LINE_END;
}

static bool start(struct pass *pass, const struct trace_options *options, struct error *error)
{
    const bool own = options->pattern.length > 0;
    pass->first = own ? SYNTAX_PATTERN : SYNTAX_JSON;
    pass->last = own ? SYNTAX_PATTERN : SYNTAX_TABLE;
    for (enum syntax syntax = 0; syntax < SYNTAX_COUNT; syntax++)
        if (text_among(options->as, syntax_names[syntax]))
            pass->first = pass->last = syntax;
    if (options->as.length > 0 && own)
        return FAIL(error, "give as= or pattern=, not both");
    if (options->as.length > 0 && !log_format_named(options->as)->names)
        return FAIL_AT(
            error, options->as,
            "unknown format '%s'; as= takes haproxy, nginx, csv or another that HELP formats lists",
            show(options->as).text);
    return reading_start(&pass->reading) &&
           (!own || regex_compile(&pass->patterns.own, options->pattern, error));
}

static bool fail_unrecognised(const struct pass *pass, struct error *error)
{
    const struct trace_options *options = pass->reading.options;
    if (pass->first_line.text[0] == '\0')
        return FAIL(error, "no usable request: the file is empty");
    if (options->pattern.length > 0) {
        (void)FAIL(error, "no usable request: no line matches pattern=");
    } else if (options->as.length > 0) {
        (void)FAIL(
            error,
            "no usable request: no line is as as=%s has it; leave that out, or give pattern=",
            show(options->as).text);
    } else {
        (void)FAIL(error, "no usable request: no line is in a known format (see HELP formats)");
        error_append(error,
                     "; if this is a table, give its columns' names or numbers with start= and "
                     "duration=, and otherwise a regular expression, as in pattern='(?<start>\\S+) "
                     "(?<duration_ms>\\d+)'");
    }
    error_append(error, "; it begins '%s'", pass->first_line.text);
    return false;
}

static bool finish(struct pass *pass, struct error *error)
{
    struct reading *reading = &pass->reading;
    if (reading->started
            ? (pass->first == SYNTAX_JSON || pass->first == SYNTAX_LTSV) && !pass->json.complete
            : reading->near_miss_score > 0) {
        *error = reading->near_miss;
        reading->line = reading->near_miss_line;
        return false;
    }
    if (!reading->started)
        return fail_unrecognised(pass, error);
    if (!table_reader_finish(&pass->table, reading) || !rows_finish(reading) ||
        !rows_select(reading) ||
        (pass->patterns.grouping.extras > 0 && !extras_finish(&pass->patterns.extras, reading)))
        return false;
    if (reading->trace.count == 0)
        account_explain_nothing(reading);
    return reading->trace.count > 0;
}

void trace_name_place(struct error *error, const char *name, uint64_t line)
{
    if (error->kind != ERROR_INPUT)
        return;
    const struct error bare = *error;
    (void)FAIL(error, "%s", show(text_of(name)).text);
    if (line > 0)
        error_append(error, ":%" PRIu64, line);
    error_append(error, ": %s", bare.message);
}

bool trace_read_lines(struct trace *trace, struct lines *lines, const char *name,
                      const struct trace_options *options, struct trace_account *account,
                      struct progress *progress, struct error *error)
{
    struct pass pass = {
        .reading = {
            .options = options, .error = error, .lines = lines, .warnings = &account->warnings}};
    *trace = (struct trace){0};
    bool read = start(&pass, options, error);
    if (read && !(read_all_lines(&pass, lines, progress) && finish(&pass, error))) {
        trace_name_place(error, name, pass.reading.line);
        read = false;
    }
    json_reader_free(&pass.json);
    pattern_reader_free(&pass.patterns);
    table_reader_free(&pass.table);
    wrappers_free(&pass.wrappers);
    read = read && reading_sort(&pass.reading, progress) &&
           (account_write(&account->notes, &pass.reading, name) || FAIL_MEMORY(error));
    if (read) {
        *trace = pass.reading.trace;
        trace->has_hashed_key = pass.reading.columns.has_hashed_key && trace->objects.count > 0;
        pass.reading.trace = (struct trace){0};
    }
    reading_free(&pass.reading);
    return read;
}

bool trace_read(struct trace *trace, const char *path, const struct trace_options *options,
                struct trace_account *account, struct progress *progress, struct error *error)
{
    struct lines lines;
    *trace = (struct trace){0};
    if (!lines_open(&lines, path, error))
        return false;
    const bool read = trace_read_lines(trace, &lines, path, options, account, progress, error);
    lines_close(&lines);
    return read;
}

void trace_free(struct trace *trace)
{
    free(trace->requests);
    evidence_free(&trace->evidence);
    free(trace->logged);
    name_set_free(&trace->objects);
    name_set_free(&trace->classes);
    name_set_free(&trace->labels);
    name_set_free(&trace->servers);
    *trace = (struct trace){0};
}

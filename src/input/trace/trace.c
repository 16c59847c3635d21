#include "input/trace/trace.h"

#include "base/hash.h"
#include "base/memory.h"
#include "input/trace/account.h"
#include "input/trace/format.h"

#include <inttypes.h>

#define LIST_TRACE_FORMAT(record) &(record),
static const struct trace_format *const formats[] = {TRACE_FORMATS(LIST_TRACE_FORMAT)};

/* One pass over a file. */
struct pass {
    struct reading reading;
    const struct trace_format *format; /* set with `reader`, once a line is recognised */
    struct reader *reader;
    struct shown first_line; /* that is not blank */
    uint32_t checksum;
};

static bool recognise(struct pass *pass, struct text line, struct error *error)
{
    enum { LONGEST_SHOWN = 100 };
    if (pass->first_line.text[0] == '\0')
        pass->first_line = show((struct text){line.bytes, LESSER(line.length, LONGEST_SHOWN)});
    for (size_t i = 0; i < COUNT_OF(formats) && !pass->reader; i++) {
        pass->format = formats[i];
        if (!pass->format->recognise(&pass->reading, line, &pass->reader, error))
            return false;
    }
    return true;
}

static bool read_line(struct pass *pass, struct text line, struct error *error)
{
    if (!pass->reader) {
        const bool blank = text_trim_start(line).length == 0;
        if (!blank && !recognise(pass, line, error))
            return false;
        if (!pass->reader) {
            reading_skip(&pass->reading, blank ? SKIP_EMPTY : SKIP_NOT_A_REQUEST, TEXT(""));
            return true;
        }
    }
    return pass->format->read_line(pass->reader, line, error);
}

/* Reads `line` and those that are ready after it. They lie back to back, each with an LF after it,
 * and one checksum of them all is much cheaper than one for each. */
static bool read_ready_lines(struct pass *pass, struct lines *lines, struct text line,
                             struct error *error)
{
    const char *first = line.bytes;
    const char *end = NULL;
    do {
        end = text_end(line) + 1;
        pass->reading.line = lines->number;
        if (!read_line(pass, line, error))
            return false;
    } while (lines_next_ready(lines, &line));
    pass->checksum = hash_crc32(pass->checksum, text_between(first, end));
    return true;
}

static bool read_all_lines(struct pass *pass, struct lines *lines, struct progress *progress,
                           struct error *error)
{
    for (;;) {
        struct text line;
        const enum line_status status = lines_next(lines, &line, error);
        pass->reading.line = status == LINE_END ? 0 : lines->number;
        if (status != LINE_READ)
            return status == LINE_END;
        if (!read_ready_lines(pass, lines, line, error) ||
            !progress_report(progress, lines_share_read(lines), error))
            return false;
    }
}

static bool fail_unrecognised(struct pass *pass, struct error *error)
{
    if (pass->reading.near_miss_score > 0) {
        *error = pass->reading.near_miss;
        pass->reading.line = pass->reading.near_miss_line;
        return false;
    }
    if (pass->first_line.text[0] == '\0')
        return FAIL(error, "no usable request: the file is empty");
    (void)FAIL(error, "no usable request: no line is in a known format (");
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        error_append(error, "%s%s", i > 0 ? ", " : "", formats[i]->name);
    error_append(error,
                 "); if this is a table, give its columns' names or numbers with start= and "
                 "duration=; it begins '%s'",
                 pass->first_line.text);
    return false;
}

static bool finish_format(struct pass *pass, struct error *error)
{
    if (!pass->reader)
        return fail_unrecognised(pass, error);
    if (!pass->format->finish(pass->reader, error))
        return false;
    pass->reading.line = 0;
    if (pass->reading.requests.count == 0)
        account_explain_nothing(&pass->reading, pass->format->duration_advice, error);
    return pass->reading.requests.count > 0;
}

static void name_place(struct error *error, const char *name, uint64_t line)
{
    if (error->kind != ERROR_INPUT)
        return;
    const struct error bare = *error;
    (void)FAIL(error, "%s", show(text_of(name)).text);
    if (line > 0)
        error_append(error, ":%" PRIu64, line);
    error_append(error, ": %s", bare.message);
}

static bool make_trace(struct trace *trace, struct pass *pass, const char *name,
                       struct trace_account *account, struct progress *progress,
                       struct error *error)
{
    struct reading *reading = &pass->reading;
    struct request_figures figures;
    if (!requests_finish(&reading->requests, &figures, progress, error))
        return false;
    if (!account_write(account, reading, name, &figures))
        return FAIL_MEMORY(error);
    *trace = (struct trace){.requests = reading->requests.items,
                            .count = reading->requests.count,
                            .checksum = pass->checksum,
                            .peak = figures.peak,
                            .object_names = reading->objects.bytes,
                            .object_ends = reading->objects.ends};
    reading->requests.items = NULL;
    reading->objects.bytes = (struct buffer){0};
    reading->objects.ends = NULL;
    return true;
}

bool trace_read_lines(struct trace *trace, struct lines *lines, const char *name,
                      const struct trace_options *options, struct trace_account *account,
                      struct progress *progress, struct error *error)
{
    struct pass pass = {0};
    *trace = (struct trace){0};
    bool read = reading_start(&pass.reading, lines, options, error);
    if (read && !(read_all_lines(&pass, lines, progress, error) && finish_format(&pass, error))) {
        name_place(error, name, pass.reading.line);
        read = false;
    }
    if (pass.reader)
        pass.format->close(pass.reader);
    read = read && make_trace(trace, &pass, name, account, progress, error);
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
    buffer_free(&trace->object_names);
    free(trace->object_ends);
    *trace = (struct trace){0};
}

struct text trace_object(const struct trace *trace, uint32_t object)
{
    const struct name_set names = {.bytes = trace->object_names, .ends = trace->object_ends};
    return name_set_get(&names, object);
}

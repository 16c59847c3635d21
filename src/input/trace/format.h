/* The formats of logs. To add one, define its record in a file of its own and name it below. */
#ifndef LBSH_INPUT_TRACE_FORMAT_H
#define LBSH_INPUT_TRACE_FORMAT_H

#include "input/trace/reading.h"

/* A format keeps its state in a struct around this, and finds it with CONTAINER_OF. */
struct reader {
    struct reading *reading;
};

/* Errors need name no file or line: they are put in from `reading->line`. */
struct trace_format {
    const char *name;            /* in the list of formats that a message gives */
    const char *duration_advice; /* for a log in which no request has a duration */

    /* Is offered each line that is not blank until some format knows one. If this one does, it sets
     * `reader`, which is then closed even if the call fails. False is for an error alone. */
    bool (*recognise)(struct reading *reading, struct text line, struct reader **reader,
                      struct error *error);

    /* Is given every line from the recognised one on, and adds a request or skips the line. */
    bool (*read_line)(struct reader *reader, struct text line, struct error *error);

    /* After the last line: writes the reading's `format_name` and `sources`, and any warnings. */
    bool (*finish)(struct reader *reader, struct error *error);

    void (*close)(struct reader *reader);
};

/* In the order in which they are offered a line. */
#define TRACE_FORMATS(FORMAT)                                                                      \
    FORMAT(json_lines_format)                                                                      \
    FORMAT(haproxy_format)                                                                         \
    FORMAT(nginx_format)                                                                           \
    FORMAT(delimited_format)

#define DECLARE_TRACE_FORMAT(record) extern const struct trace_format record;
TRACE_FORMATS(DECLARE_TRACE_FORMAT)

#endif

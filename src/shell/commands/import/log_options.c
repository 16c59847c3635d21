/* The options that REPLAY and FIT have in common. */
#include "shell/commands/import/log_intake.h"

static const char *const log_objects[] = {"client", "path", "uri", NULL};
static const char *const log_classes[] = {"path", "method", "status", "backend", "server", NULL};
static const char *const log_units[] = {"ns", "us", "ms", "s", "m", "h", NULL};
static const char *const log_time_formats[] = {"dmy", "mdy", "ymd",  "ns", "us",
                                               "ms",  "s",   "days", NULL};

const struct command_option log_options[] = {
    {.name = "as",
     .value = COMPLETE_LOG_FORMAT,
     .summary = "the format, where it is not recognised"},
    {.name = "pattern",
     .summary = "a regular expression with named groups, for any other text",
     .details =
         "The syntax is that of pcre2pattern(3). The groups are the columns, and are named like a "
         "table's: start or end, duration_ms, server, backend, status, queue_ms, client, request, "
         "method, first_byte_ms. A group tq is idle time in milliseconds, from the start to the "
         "request, and comes off the duration. tq_before is the same where it precedes the start."},
    {.name = "start", .summary = "the column of the start, by name or by number from 1"},
    {.name = "end", .summary = "the column of the end"},
    {.name = "duration", .summary = "the column of the duration"},
    {.name = "object",
     .value = COMPLETE_KEYWORD,
     .keywords = log_objects,
     .summary = "the key for pins and hashing: a column, client, path or uri",
     .details = "In a proxy's log, client is the address without the port. path is without the "
                "query, and uri is with it. A JSON list is one key. After IMPORT the key is what "
                "the configuration hashes, unless this option is given."},
    {.name = "class",
     .value = COMPLETE_KEYWORD,
     .keywords = log_classes,
     .summary = "each request's class: a column, path, method or status",
     .details =
         "It takes the same words as where=. A request with no value there has no class. "
         "A log with more classes than a scenario can have is refused before anything runs."},
    {.name = "priority",
     .summary = "the column of each request's priority",
     .details = "It holds whole numbers, and a higher one goes first. An empty cell is 0."},
    {.name = "unit",
     .value = COMPLETE_KEYWORD,
     .keywords = log_units,
     .summary = "what 1 in the duration column means, as in ms or 30ms"},
    {.name = "time-format",
     .value = COMPLETE_KEYWORD,
     .keywords = log_time_formats,
     .summary = "how times are written",
     .details = "It is dmy, mdy, ymd or iso for dates, and ns, us, ms, s, m, h or days for "
                "numbers. It can also be a strptime(3) pattern, in which %f is a fraction."},
    {.name = "backend",
     .summary = "keeps one service, as in app, or one server, as in app/web1",
     .details = "If nginx tried several servers, the last counts."},
    {.name = "status", .summary = "keeps these statuses, as in 101 or 200,3xx"},
    {.name = "server", .summary = "the column that names each request's server"},
    {.name = "where",
     .summary = "keeps the requests that match, as in where=path=/api*",
     .details = "It takes column=value. The value must match exactly, or if it ends in *, the "
                "beginning must. The column may also be client, path, uri, method, server, backend "
                "or status."},
    {.name = "since",
     .summary = "keeps the requests from this time on, as in 10m or 14:30",
     .details =
         "A length of time counts from the log's first request. A time of day or a date goes by "
         "the log's own clock (UTC, for epochs), unless it has a zone. An epoch works too."},
    {.name = "until", .summary = "keeps those that start before this time, written likewise"},
    {.name = "assume",
     .value = COMPLETE_DISTRIBUTION,
     .summary = "a distribution for the durations that the log lacks",
     .details = "They are drawn from a fixed seed."},
    {.name = "skip",
     .summary = "leaves out the requests of these servers, as in web1,web2",
     .details = "Name them as the log does. After IMPORT, the log is kept to the imported backend, "
                "and servers that the configuration has only elsewhere are skipped. backend= or "
                "skip=none turns that off. A server that is in two pools counts as this one's, "
                "unless the log names the backend."},
    {0},
};

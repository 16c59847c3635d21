/* A table's part of the account: which columns were read and how, and what was only guessed. */
#include "input/trace/rows.h"

#include <inttypes.h>

static void name_column(const struct rows *rows, enum role role, const char *what)
{
    struct buffer *out = &rows->reading->sources;
    const struct column *column = &rows->columns.of[role];
    buffer_format(out, "%s%s from ", out->length > 0 ? ", " : "", what);
    if (rows->columns.by_number)
        buffer_format(out, "column %zu", column->index + 1);
    else
        buffer_format(out, "'%s'", column->name.text);
}

static void describe_time(const struct rows *rows, enum role role, const char *what)
{
    struct buffer *out = &rows->reading->sources;
    struct times times = rows->times;
    if (rows->order_open)
        times.order = ORDER_UNKNOWN;
    if (times.format.unit == 0 && rows->columns.of[role].unit != 0)
        times.unit = rows->columns.of[role].unit;
    name_column(rows, role, what);
    buffer_add_string(out, " (");
    times_describe(&times, out);
    if (rows->order_open)
        buffer_add_string(out, "; day and month are ambiguous, but on one date time-format= would "
                               "change nothing");
    if (rows->columns.maybe_end && !rows->columns.maybe_nginx)
        buffer_add_string(out, "; if these are ends, use end=");
    buffer_add_char(out, ')');
}

static void warn_of_units(const struct rows *rows)
{
    struct reading *reading = rows->reading;
    const struct columns *columns = &rows->columns;
    const struct times *times = &rows->times;
    const time_unit unit = rows_duration_unit(rows);
    const bool unit_guessed =
        reading->unit == 0 && columns->of[ROLE_DURATION].unit == 0 && unit == UNIT_SECOND;
    /* Beside plain seconds, a whole number is seconds too. Beside anything else it need not be. */
    const bool plain_seconds = times->form == FORM_NUMBER && times->unit == UNIT_SECOND;
    if (rows->any_bare_duration && unit_guessed &&
        (columns->often_ms || (!plain_seconds && !rows->any_fraction)))
        reading_warn(reading,
                     "the unit of '%s' is not stated, so it was read as seconds; say which it is "
                     "with unit=ms or unit=s",
                     columns->of[ROLE_DURATION].name.text);
    const bool fine_durations = unit == UNIT_MILLISECOND || unit <= UNIT_MICROSECOND;
    if (times->unit_guessed && times->unit == UNIT_SECOND && !times->any_fraction && fine_durations)
        reading_warn(reading,
                     "the times were read as seconds, though the durations are in %s; say which "
                     "they are with time-format=ms or time-format=s",
                     unit_text(unit).text);
    if (times_may_be_days(times))
        reading_warn(reading, "the times were read as seconds; if they are a spreadsheet's serial "
                              "dates, add time-format=days");
}

static void warn_of_times(const struct rows *rows)
{
    struct reading *reading = rows->reading;
    const struct columns *columns = &rows->columns;
    if (columns->maybe_nginx)
        reading_warn(
            reading,
            "'%s' was read as the start of each request; if nginx wrote it, it is the end, "
            "so name it with end=",
            columns->of[ROLE_START].name.text);
    if (rows->put_back_line != 0)
        reading_warn(reading,
                     "the times go back by up to an hour at line %" PRIu64
                     ", as when summer time ends, so requests may overlap that did not; keep to "
                     "one side of that hour with since= or until=",
                     rows->put_back_line);
    if (rows->times.any_fraction || reading->requests.count < 2)
        return;
    if (columns->format->for_fractions)
        reading_warn(reading,
                     "the times are logged in whole seconds, which bunches requests together and "
                     "can more than double the peak; %s",
                     columns->format->for_fractions);
    else if (rows->times.form != FORM_NUMBER && (rows->any_fraction || reading->assumed_count > 0))
        reading_warn(reading, "the times are in whole seconds, which bunches requests together and "
                              "inflates the peak; use finer ones if there are any");
}

static void describe_columns(const struct rows *rows)
{
    const struct columns *columns = &rows->columns;
    if (columns_have(columns, ROLE_START))
        describe_time(rows, ROLE_START, "start");
    if (columns_have(columns, ROLE_END))
        describe_time(rows, ROLE_END, "end");
    if (columns_have(columns, ROLE_DURATION)) {
        name_column(rows, ROLE_DURATION, "duration");
        buffer_format(&rows->reading->sources, " (%s%s)",
                      rows->any_bare_duration ? unit_text(rows_duration_unit(rows)).text
                                              : "with units",
                      rows->marks[ROLE_DURATION] == MARK_COMMA ? ", decimal commas" : "");
    }
    if (columns_have(columns, ROLE_OBJECT))
        name_column(rows, ROLE_OBJECT,
                    columns->of[ROLE_OBJECT].part == PART_PATH ? "object (the path)" : "object");
}

void rows_describe(const struct rows *rows)
{
    struct reading *reading = rows->reading;
    const struct trace_options *options = reading->options;
    const struct log_format *format = rows->columns.format;
    if (!format->pattern) {
        buffer_format(&reading->format_name, "%s%s%s", rows->syntax, format->title ? " from " : "",
                      format->title ? format->title : "");
        describe_columns(rows);
    } else {
        buffer_format(&reading->format_name, "%s %slog", format->title,
                      !format->http_or_tcp          ? ""
                      : !reading->any_status        ? "TCP "
                      : reading->any_without_status ? "HTTP and TCP "
                                                    : "HTTP ");
        buffer_add_string(&reading->sources, rows->sources);
        if (rows->durations && reading->any_logged_duration)
            buffer_format(&reading->sources, ", duration from %s%s (%s)",
                          options->duration.length > 0 ? "field " : rows->durations,
                          show(options->duration).text, unit_text(rows_duration_unit(rows)).text);
        if (options->object.length > 0)
            buffer_format(&reading->sources, ", object from the %s", show(options->object).text);
    }
    warn_of_units(rows);
    warn_of_times(rows);
}

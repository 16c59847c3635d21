#include "shell/commands/import/rates_intake.h"

#include "import/log/rates.h"
#include "shell/commands/import/held_file.h"

const struct command_option rates_options[] = {
    {.name = "rates",
     .value = COMPLETE_FILE,
     .summary = "a table of times and requests a second, to follow",
     .details = "See TABLES OF RATES in lbsh-import(7)."},
    {.name = "column", .summary = "the table's column of rates, by name or by number from 1"},
    {.name = "time-format", .summary = "how the table's times are written, as for REPLAY"},
    {0},
};

static bool read_table(struct shell *shell, const struct call *call, const char *path,
                       struct held_trace *held, struct error *error)
{
    struct rates_request request = {.name = path};
    struct trace_account account = {0};
    struct lines lines;
    call_option(call, "column", &request.column);
    call_option(call, "time-format", &request.time_format);
    if (!lines_open(&lines, path, error))
        return false;
    const bool read =
        rates_read(&held->rates, &held->trace.checksum, &lines, &request, &account, error);
    lines_close(&lines);
    held_file_tell(shell, &account, read);
    return read;
}

bool rates_take_in(struct shell *shell, const struct call *call, struct traffic *traffic,
                   struct error *error)
{
    static const char *const kept[] = {"column", "time-format"};
    struct held_file file = {0};
    struct text value;
    call_option(call, "rates", &value);
    if (!held_file_open(&file, shell, value, error) ||
        !read_table(shell, call, file.path.text, file.held, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (call_option(call, kept[i], &value))
            held_file_add_option(&file, kept[i], value);
    if (!held_file_keep(&file, error))
        return false;
    traffic->rates = &held_file_settle(&file, shell, call)->rates;
    if (!call_has_option(call, "for") || traffic->span > rate_table_span(traffic->rates))
        traffic->span = rate_table_span(traffic->rates);
    return true;
}

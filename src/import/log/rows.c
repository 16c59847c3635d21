/* Turns the rows of a table into requests, whatever format the table is in. A row that cannot be
 * read yet, such as one with 01/02/2024 or 1,234, is held back until a later one settles it. */
#include "base/cursor.h"
#include "import/log/reading.h"

/* What a row's times and duration come to. */
struct scanned_row {
    enum { ROW_READ, ROW_SKIPPED, ROW_DOUBTFUL, ROW_AGAINST_ORDER } kind;
    enum skip_reason reason;
    enum skip_reason verdict; /* of the format's rules */
    struct text value;        /* at fault */
    struct logged_request logged;
};

/* In `held`, each of these is followed by the bytes of its cells. */
struct held_row {
    uint64_t line;
    uint32_t lengths[ROLE_COUNT];
    bool like_totals;
};

void rows_start(struct reading *reading, const struct columns *columns, const char *syntax,
                enum number_habit habit)
{
    reading->started = true;
    reading->columns = *columns;
    reading->syntax = syntax;
    reading->time_source = columns->format->sources;
    reading->duration_source = columns->format->durations;
    reading->habit = habit;
    reading->times.small_unit = columns->format->small_times;
    keepalive_start(&reading->keepalive, columns, reading->options);
    for (size_t role = 0; role < COUNT_OF(reading->marks) && habit == NUMBERS_POINT; role++)
        reading->marks[role] = MARK_POINT;
}

time_unit rows_duration_unit(const struct reading *reading)
{
    if (reading->unit != 0)
        return reading->unit;
    if (reading->columns.of[ROLE_DURATION].unit != 0)
        return reading->columns.of[ROLE_DURATION].unit;
    return reading->columns.maybe_jmeter && reading->times.form == FORM_EPOCH &&
                   reading->times.unit == UNIT_MILLISECOND
               ? UNIT_MILLISECOND
               : UNIT_SECOND;
}

time_unit rows_first_byte_unit(const struct reading *reading)
{
    const time_unit own = reading->columns.of[ROLE_FIRST_BYTE].unit;
    const time_unit unit = own != 0 ? own : rows_duration_unit(reading);
    /* unit=30ms turns tokens into time, and says nothing of a column that is a time already. */
    return own != 0 || unit == UNIT_MILLISECOND || unit <= UNIT_MICROSECOND ? unit : UNIT_SECOND;
}

static bool is_missing(struct text cell)
{
    return cell.length == 0 || (!is_digit(cell.bytes[0]) && text_among(cell, "- null na n/a nan"));
}

static void note_skip(struct scanned_row *scanned, enum skip_reason reason, struct text value)
{
    if (scanned->kind == ROW_READ)
        *scanned = (struct scanned_row){
            .kind = ROW_SKIPPED, .reason = reason, .verdict = scanned->verdict, .value = value};
}

static void note_doubt(const struct reading *reading, struct scanned_row *scanned,
                       struct doubt *doubt, struct text value)
{
    if (doubt->line == 0)
        *doubt = (struct doubt){reading->line, show(value)};
    if (scanned->kind != ROW_AGAINST_ORDER)
        scanned->kind = ROW_DOUBTFUL;
}

/* Returns whether the cell was a time of day. */
static bool scan_time(struct reading *reading, const struct row *row, enum role role, micros *time,
                      struct scanned_row *scanned)
{
    const struct column *columns = reading->columns.of;
    const enum role other = role == ROLE_START ? ROLE_END : ROLE_START;
    const struct time_cell cell = {
        .text = row->cells[role],
        .day = row->cells[role == ROLE_START ? ROLE_START_DAY : ROLE_END_DAY],
        .unit = columns[role].unit != 0 ? columns[role].unit : columns[other].unit,
        .mark = &reading->marks[role]};
    if (is_missing(cell.text)) {
        note_skip(scanned, SKIP_NO_TIME, cell.text);
        return false;
    }
    const enum time_status status = times_scan(&reading->times, &cell, time);
    const struct text date = cell.day.length > 0 ? cell.day : cell.text;
    if (status == TIME_MALFORMED || status == TIME_UNLIKE_FIRST)
        note_skip(scanned, status == TIME_MALFORMED ? SKIP_BAD_TIME : SKIP_UNLIKE_TIME, cell.text);
    else if (status == TIME_NEEDS_MARK)
        note_doubt(reading, scanned, &reading->mark_doubts[role], cell.text);
    else if (status == TIME_NEEDS_ORDER)
        note_doubt(reading, scanned, &reading->order_doubt, date);
    else if (status == TIME_AGAINST_ORDER)
        *scanned = (struct scanned_row){.kind = ROW_AGAINST_ORDER, .value = date};
    return status == TIME_OF_DAY;
}

static void scan_duration(struct reading *reading, struct text cell, struct scanned_row *scanned)
{
    micros duration = 0;
    const time_unit unit = rows_duration_unit(reading);
    enum amount_status status =
        amount_scan_duration(cell, unit, &reading->marks[ROLE_DURATION], &duration);
    if (status == AMOUNT_MALFORMED &&
        (reading->columns.format->title || reading->columns.maybe_nginx) &&
        amount_scan_list(cell, unit, &duration))
        status = AMOUNT_READ;
    if (status == AMOUNT_AMBIGUOUS) {
        note_doubt(reading, scanned, &reading->mark_doubts[ROLE_DURATION], cell);
    } else if (status == AMOUNT_MALFORMED || duration < 0) {
        note_skip(scanned, status == AMOUNT_MALFORMED ? SKIP_BAD_DURATION : SKIP_NEGATIVE, cell);
    } else {
        scanned->logged.duration = duration;
        reading->any_point |= reading->columns.format->point_is_seconds && text_contains(cell, '.');
        reading->any_bare_duration |= is_digit(text_end(cell)[-1]) && !text_contains(cell, ':');
    }
}

/* A cell that is missing or negative counts as 0. */
static micros scan_timer(const struct reading *reading, const struct row *row, enum role role,
                         time_unit unit)
{
    const struct text cell = row->cells[role];
    enum decimal_mark mark = reading->habit == NUMBERS_LIKELY_COMMA ? MARK_COMMA : MARK_POINT;
    micros value = 0;
    return cursor_at_digit(cell) &&
                   (amount_scan_duration(cell, unit, &mark, &value) == AMOUNT_READ ||
                    amount_scan_list(cell, unit, &value))
               ? value
               : 0;
}

/* What follows the first byte of the answer. */
static micros scan_tail(const struct reading *reading, const struct row *row,
                        const struct logged_request *logged)
{
    const struct columns *columns = &reading->columns;
    const struct text cell = row->cells[ROLE_FIRST_BYTE];
    const time_unit unit = columns->of[ROLE_FIRST_BYTE].unit;
    const bool has_number = cursor_at_digit(cell) || text_contains(cell, ' '); /* or -, 0.2 */
    if (!has_number ||
        (unit == columns->of[ROLE_DURATION].unit && text_equal(cell, row->cells[ROLE_DURATION])))
        return 0;
    enum decimal_mark mark = reading->marks[ROLE_DURATION] != MARK_UNKNOWN
                                 ? reading->marks[ROLE_DURATION]
                             : reading->habit == NUMBERS_LIKELY_COMMA ? MARK_COMMA
                                                                      : MARK_POINT;
    micros first = 0;
    if (amount_scan_duration(cell, rows_first_byte_unit(reading), &mark, &first) != AMOUNT_READ &&
        !(is_digit(text_end(cell)[-1]) &&
          amount_scan_list(cell, rows_first_byte_unit(reading), &first)))
        return 0;
    if (columns->first_byte_follows_connect &&
        is_long_wait(logged->duration - first, logged->duration))
        first += logged->idle + logged->queued +
                 scan_timer(reading, row, ROLE_CONNECT, columns->of[ROLE_CONNECT].unit);
    return first >= 0 ? logged->duration - first : 0;
}

static void scan_row(struct reading *reading, const struct row *row, struct scanned_row *scanned)
{
    const bool has_start = columns_have(&reading->columns, ROLE_START);
    *scanned = (struct scanned_row){.verdict = reading_judge(reading->columns.format, row),
                                    .logged = {.time_is_end = !has_start, .duration = NO_DURATION}};
    for (size_t role = 0; role < COUNT_OF(reading->any_hundreds) && reading->habit != NUMBERS_POINT;
         role++) {
        struct text cell = row->cells[role];
        reading->any_hundreds[role] |= cell.length == 3 && cursor_take_digits(&cell).length == 3;
    }
    micros time = 0;
    (void)scan_time(reading, row, has_start ? ROLE_START : ROLE_END, &time, scanned);
    scanned->logged.time = time;
    if (row->cells[ROLE_MILLIS].length > 0 && time % SECOND == 0) {
        scanned->logged.time += scan_timer(reading, row, ROLE_MILLIS, UNIT_MILLISECOND) % SECOND;
        reading->times.any_fraction = true;
    }
    reading->trace.has_queue_times |= row->cells[ROLE_QUEUE].length > 0;
    const time_unit queue_unit = reading->columns.of[ROLE_QUEUE].unit;
    scanned->logged.queued = scan_timer(reading, row, ROLE_QUEUE,
                                        queue_unit != 0 ? queue_unit : rows_duration_unit(reading));
    if (reading->keepalive.active && !text_equal(row->cells[ROLE_IDLE], TEXT("0")))
        scanned->logged.idle = scan_timer(reading, row, ROLE_IDLE, UNIT_MILLISECOND);
    if (scanned->verdict == SKIP_UNFINISHED || scanned->verdict == SKIP_NO_DURATION)
        return;
    if (!is_missing(row->cells[ROLE_DURATION])) {
        scan_duration(reading, row->cells[ROLE_DURATION], scanned);
    } else if (has_start && !is_missing(row->cells[ROLE_END])) {
        micros end = 0;
        const bool time_of_day = scan_time(reading, row, ROLE_END, &end, scanned);
        if (time_of_day && end < time - DAY / 2)
            end += DAY;
        if (end < time || end - time > AMOUNT_MAX)
            note_skip(scanned, end < time ? SKIP_NEGATIVE : SKIP_BAD_TIME, row->cells[ROLE_END]);
        scanned->logged.duration = end - time;
    }
    if (row->cells[ROLE_FIRST_BYTE].length > 0 && scanned->kind == ROW_READ)
        scanned->logged.tail = scan_tail(reading, row, &scanned->logged);
}

/* Local time jumps by an hour twice a year, and the wrapper's time, which has a zone, does not. */
static void follow_summer_time(struct reading *reading, struct logged_request *logged)
{
    const micros end = logged->time + GREATER(logged->duration, 0);
    const micros jump = end - reading->last_end;
    reading->last_end = end;
    if (llabs(jump) > MINUTE) {
        struct text words = reading->wrapper_time;
        struct text word = cursor_take_word(&words);
        struct stamp written;
        word = cursor_at(word, '<') || cursor_at(word, '[') ? cursor_take_word(&words) : word;
        if (stamp_scan(&reading->times.calendar, word, &written) && written.has_date &&
            written.zone != ZONE_NONE) {
            reading->first_skew = reading->has_skew ? reading->first_skew : written.time - end;
            reading->has_skew = true;
            const micros change = written.time - end - reading->first_skew;
            reading->shift = llabs(llabs(change) - HOUR) > MINUTE ? 0 : change < 0 ? -HOUR : HOUR;
        } else if (jump < -HOUR / 2 && jump > -HOUR - MINUTE && reading->put_back_line == 0) {
            reading->put_back_line = reading->line;
        }
    }
    logged->time += reading->shift;
}

/* JMeter writes a sample that has parts, and then the parts: home, home-0, home-1. */
static bool note_label(struct reading *reading, struct text label)
{
    struct trace_request *last = &reading->trace.requests[reading->trace.count - 1];
    const uint64_t line = reading->line;
    if (reading->label.length > 0 && text_ends_with(label, "-0") && !last[-1].parent &&
        last->start >= last[-1].start && last->start <= last[-1].start + last[-1].duration &&
        text_equal((struct text){label.bytes, label.length - 2}, buffer_text(&reading->label))) {
        last[-1].parent = true;
        reading->line = reading->label_line;
        reading_skip(reading, SKIP_PARENT, TEXT(""));
    }
    reading->label_line = reading->line = line;
    reading->label.length = 0;
    buffer_add(&reading->label, label);
    return !reading->label.failed;
}

static bool use_row(struct reading *reading, const struct row *row, struct scanned_row *scanned)
{
    if (scanned->kind == ROW_AGAINST_ORDER)
        return FAIL(reading->error,
                    "'%s' has the %s first, unlike an earlier date; correct the file, or say which "
                    "is right with time-format=dmy or time-format=mdy",
                    show(scanned->value).text, reading->times.order == ORDER_DMY ? "month" : "day");
    if (scanned->kind != ROW_READ)
        return row->like_totals ? reading_skip(reading, SKIP_TOTALS, TEXT(""))
                                : reading_skip(reading, scanned->reason, scanned->value);
    if (reading->columns.format->local_time)
        follow_summer_time(reading, &scanned->logged);
    reading->any_fraction |= scanned->logged.duration > 0 && scanned->logged.duration % SECOND != 0;
    const size_t before = reading->trace.count;
    if (!reading_add(reading, row, scanned->verdict, &scanned->logged))
        return false;
    if (reading->trace.count == before)
        return true;
    if (reading->keepalive.active && !keepalive_keep(reading, &scanned->logged))
        return false;
    reading->totals_line = row->like_totals && scanned->verdict == SKIP_NONE ? reading->line : 0;
    return !columns_have(&reading->columns, ROLE_LABEL) ||
           note_label(reading, row->cells[ROLE_LABEL]) || FAIL_MEMORY(reading->error);
}

static bool hold(struct reading *reading, const struct row *row)
{
    struct held_row header = {.line = reading->line, .like_totals = row->like_totals};
    for (size_t role = 0; role < ROLE_COUNT; role++)
        header.lengths[role] = (uint32_t)row->cells[role].length;
    buffer_add(&reading->held, (struct text){(const char *)&header, sizeof header});
    for (size_t role = 0; role < ROLE_COUNT; role++)
        buffer_add(&reading->held, row->cells[role]);
    return !reading->held.failed;
}

/* Every doubt has been settled. */
RARE static bool release(struct reading *reading)
{
    for (struct text rest = buffer_text(&reading->held); rest.length > 0;) {
        struct held_row header;
        memcpy(&header, cursor_take_bytes(&rest, sizeof header).bytes, sizeof header);
        struct row row = {.like_totals = header.like_totals};
        for (size_t role = 0; role < ROLE_COUNT; role++)
            row.cells[role] = cursor_take_bytes(&rest, header.lengths[role]);
        reading->line = header.line;
        struct scanned_row scanned;
        scan_row(reading, &row, &scanned);
        if (!use_row(reading, &row, &scanned))
            return false;
    }
    buffer_free(&reading->held);
    return true;
}

static bool mark_in_doubt(const struct reading *reading, size_t role)
{
    return reading->mark_doubts[role].line != 0 && reading->marks[role] == MARK_UNKNOWN;
}

static bool order_in_doubt(const struct reading *reading)
{
    return reading->order_doubt.line != 0 && reading->times.order == ORDER_UNKNOWN;
}

/* A row of units may stand below the names. */
static bool take_units(struct reading *reading, const struct row *row)
{
    bool any = false;
    for (size_t role = ROLE_START; role <= ROLE_DURATION; role++) {
        const time_unit unit = unit_named(row->cells[role]);
        if (unit != 0)
            reading->columns.of[role].unit = unit;
        any = any || unit != 0;
    }
    return any;
}

APART HOT_PATH bool rows_add(struct reading *reading, const struct row *row)
{
    const bool first = !reading->any_row;
    reading->any_row = true;
    if (first && take_units(reading, row))
        return reading_skip(reading, SKIP_NOT_A_REQUEST, TEXT(""));
    if (reading->keepalive.active)
        keepalive_expect(&reading->keepalive, row);

    /* Even a row that is not wanted can settle a doubt. */
    struct scanned_row scanned;
    scan_row(reading, row, &scanned);
    if (scanned.kind == ROW_SKIPPED && row->stray.length > 0)
        return reading_pass_over(reading, row->stray);
    if (reading->keepalive.active && scanned.kind == ROW_READ &&
        !keepalive_follow(reading, row, &scanned.logged))
        return false;
    bool wanted = false;
    if (!reading_filter(reading, row, scanned.verdict, &wanted))
        return false;
    if (!wanted)
        return true;
    if (scanned.kind == ROW_AGAINST_ORDER ||
        (reading->held.length == 0 && scanned.kind != ROW_DOUBTFUL))
        return use_row(reading, row, &scanned);
    if (!hold(reading, row))
        return FAIL_MEMORY(reading->error);
    return order_in_doubt(reading) || mark_in_doubt(reading, ROLE_START) ||
           mark_in_doubt(reading, ROLE_END) || mark_in_doubt(reading, ROLE_DURATION) ||
           release(reading);
}

/* No number of the column has shown its mark, so the others and the separator decide. */
static void guess_mark(struct reading *reading, size_t role)
{
    const struct doubt *doubt = &reading->mark_doubts[role];
    const bool has_comma = text_contains(text_of(doubt->value.text), ',');
    const enum decimal_mark written = has_comma ? MARK_COMMA : MARK_POINT;
    const enum decimal_mark usual =
        reading->habit == NUMBERS_LIKELY_COMMA ? MARK_COMMA : MARK_POINT;
    bool supported = written == usual;
    for (size_t other = 0; other < COUNT_OF(reading->marks); other++)
        supported |= reading->marks[other] == written && reading->mark_doubts[other].line == 0;
    /* 1.172 among numbers such as 772 is likelier to be a thousand and more than one and a bit. */
    const bool thousands = !supported && (has_comma || reading->any_hundreds[role]);
    reading->marks[role] = has_comma != thousands ? MARK_COMMA : MARK_POINT;
    if (!supported)
        reading_warn(reading,
                     "'%s' in column '%s' is ambiguous, and was read as having a %s; if that is "
                     "wrong, save the file without thousands separators and with decimal %s",
                     doubt->value.text, reading->columns.of[role].name.text,
                     thousands ? "thousands separator" : "decimal point",
                     has_comma ? "points" : "commas");
}

/* Times of day that stop short before midnight and go on after it belong to two days. */
static void pass_midnight(struct reading *reading)
{
    struct trace *trace = &reading->trace;
    const micros first = trace->requests[0].start;
    size_t after_midnight = 0;
    for (size_t i = 0; i < trace->count; i++) {
        const micros earlier_by = first - trace->requests[i].start;
        if (earlier_by > HOUR && earlier_by <= DAY / 2)
            return;
        after_midnight += earlier_by > DAY / 2;
    }
    for (size_t i = 0; i < trace->count; i++)
        if (first - trace->requests[i].start > DAY / 2)
            trace->requests[i].start += DAY;
    if (after_midnight > 0)
        reading_warn(reading,
                     "the times have no dates; %zu that seem%s to follow midnight %s put on the "
                     "next day",
                     after_midnight, after_midnight == 1 ? "s" : "",
                     after_midnight == 1 ? "was" : "were");
}

bool rows_finish(struct reading *reading)
{
    enum { CLOCK_DECIMALS = 6 };
    if (order_in_doubt(reading)) {
        reading->line = reading->order_doubt.line;
        if (reading->times.order_matters)
            return FAIL(
                reading->error,
                "the order of day and month in '%s' is ambiguous, and no other date settles "
                "it; add time-format=dmy or time-format=mdy%s",
                reading->order_doubt.value.text,
                reading->times.short_year ? ", or time-format=ymd if the year is first" : "");
        reading->times.order = ORDER_DMY;
        reading->order_open = true;
    }
    for (size_t role = 0; role < COUNT_OF(reading->marks); role++)
        if (mark_in_doubt(reading, role))
            guess_mark(reading, role);
    if (!release(reading))
        return false;
    keepalive_finish(reading);
    if (reading->totals_line != 0 && reading->trace.count > 1) {
        reading->line = reading->totals_line;
        reading->trace.count--;
        reading_skip(reading, SKIP_TOTALS, TEXT(""));
    }
    reading->line = 0;
    if (times_may_be_days(&reading->times) && reading->times.most_decimals > CLOCK_DECIMALS)
        return FAIL(reading->error,
                    "the times are ambiguous: they could be a spreadsheet's serial dates or "
                    "seconds; add time-format=days or time-format=s");
    const struct times *times = &reading->times;
    if (times->unit_guessed && !times->unlike_dates)
        return FAIL(reading->error,
                    "the times are ambiguous: they could be dates such as 20260314, or "
                    "seconds; add time-format=ymd or time-format=s");
    if (times->unit != 0 && !times->any_unrounded && reading->trace.count > 1)
        return FAIL(
            reading->error,
            "a spreadsheet has rounded the times to six digits, as in 1.77348E+12, so the starts "
            "are lost; use the original file, or format the column as a number before saving");
    if (reading->times.form == FORM_CLOCK && reading->trace.count > 0)
        pass_midnight(reading);
    return true;
}

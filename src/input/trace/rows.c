#include "input/trace/rows.h"

#include "input/trace/cursor.h"

/* What a row's times and duration come to. */
struct outcome {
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

void rows_start(struct rows *rows, const struct columns *columns, const char *syntax,
                enum number_habit habit)
{
    rows->started = true;
    rows->columns = *columns;
    rows->syntax = syntax;
    rows->sources = columns->format->sources;
    rows->durations = columns->format->durations;
    rows->habit = habit;
    rows->times.small_unit = columns->format->small_times;
    for (size_t role = 0; role < COUNT_OF(rows->marks) && habit == NUMBERS_POINT; role++)
        rows->marks[role] = MARK_POINT;
}

void rows_free(struct rows *rows)
{
    buffer_free(&rows->held);
    buffer_free(&rows->label);
    regex_free(&rows->times.calendar.spellings);
}

time_unit rows_duration_unit(const struct rows *rows)
{
    if (rows->reading->unit != 0)
        return rows->reading->unit;
    if (rows->columns.of[ROLE_DURATION].unit != 0)
        return rows->columns.of[ROLE_DURATION].unit;
    return rows->columns.maybe_jmeter && rows->times.form == FORM_EPOCH &&
                   rows->times.unit == UNIT_MILLISECOND
               ? UNIT_MILLISECOND
               : UNIT_SECOND;
}

static bool is_missing(struct text cell)
{
    return cell.length == 0 || (!is_digit(cell.bytes[0]) && text_among(cell, "- null na n/a nan"));
}

static void note_skip(struct outcome *outcome, enum skip_reason reason, struct text value)
{
    if (outcome->kind == ROW_READ)
        *outcome = (struct outcome){
            .kind = ROW_SKIPPED, .reason = reason, .verdict = outcome->verdict, .value = value};
}

static void note_doubt(const struct rows *rows, struct outcome *outcome, struct doubt *doubt,
                       struct text value)
{
    if (doubt->line == 0)
        *doubt = (struct doubt){rows->reading->line, show(value)};
    if (outcome->kind != ROW_AGAINST_ORDER)
        outcome->kind = ROW_DOUBTFUL;
}

/* Returns whether the cell was a time of day. */
static bool scan_time(struct rows *rows, const struct row *row, enum role role, micros *time,
                      struct outcome *outcome)
{
    const struct column *columns = rows->columns.of;
    const enum role other = role == ROLE_START ? ROLE_END : ROLE_START;
    const struct time_cell cell = {
        .text = row->cells[role],
        .day = row->cells[role == ROLE_START ? ROLE_START_DAY : ROLE_END_DAY],
        .unit = columns[role].unit != 0 ? columns[role].unit : columns[other].unit,
        .mark = &rows->marks[role]};
    if (is_missing(cell.text)) {
        note_skip(outcome, SKIP_NO_TIME, cell.text);
        return false;
    }
    const enum time_status status = times_scan(&rows->times, &cell, time);
    const struct text date = cell.day.length > 0 ? cell.day : cell.text;
    if (status == TIME_MALFORMED || status == TIME_UNLIKE_FIRST)
        note_skip(outcome, status == TIME_MALFORMED ? SKIP_BAD_TIME : SKIP_UNLIKE_TIME, cell.text);
    else if (status == TIME_NEEDS_MARK)
        note_doubt(rows, outcome, &rows->mark_doubts[role], cell.text);
    else if (status == TIME_NEEDS_ORDER)
        note_doubt(rows, outcome, &rows->order_doubt, date);
    else if (status == TIME_AGAINST_ORDER)
        *outcome = (struct outcome){.kind = ROW_AGAINST_ORDER, .value = date};
    return status == TIME_OF_DAY;
}

static void scan_duration(struct rows *rows, struct text cell, struct outcome *outcome)
{
    micros duration = 0;
    const time_unit unit = rows_duration_unit(rows);
    enum amount_status status =
        amount_scan_duration(cell, unit, &rows->marks[ROLE_DURATION], &duration);
    if (status == AMOUNT_MALFORMED && (rows->columns.format->title || rows->columns.maybe_nginx) &&
        amount_scan_list(cell, unit, &duration))
        status = AMOUNT_READ;
    if (status == AMOUNT_AMBIGUOUS) {
        note_doubt(rows, outcome, &rows->mark_doubts[ROLE_DURATION], cell);
    } else if (status == AMOUNT_MALFORMED || duration < 0) {
        note_skip(outcome, status == AMOUNT_MALFORMED ? SKIP_BAD_DURATION : SKIP_NEGATIVE, cell);
    } else {
        outcome->logged.duration = duration;
        rows->any_bare_duration |= is_digit(text_end(cell)[-1]) && !text_contains(cell, ':');
    }
}

/* A cell that is missing or negative counts as 0. */
static micros scan_timer(const struct rows *rows, const struct row *row, enum role role,
                         time_unit unit)
{
    const struct text cell = row->cells[role];
    enum decimal_mark mark = rows->habit == NUMBERS_LIKELY_COMMA ? MARK_COMMA : MARK_POINT;
    micros value = 0;
    return cursor_at_digit(cell) &&
                   (amount_scan_duration(cell, unit, &mark, &value) == AMOUNT_READ ||
                    amount_scan_list(cell, unit, &value))
               ? value
               : 0;
}

static void scan_row(struct rows *rows, const struct row *row, struct outcome *outcome)
{
    const bool has_start = columns_have(&rows->columns, ROLE_START);
    *outcome = (struct outcome){.verdict = reading_judge(rows->columns.format, row),
                                .logged = {.time_is_end = !has_start, .duration = NO_DURATION}};
    for (size_t role = 0; role < COUNT_OF(rows->any_hundreds) && rows->habit != NUMBERS_POINT;
         role++) {
        struct text cell = row->cells[role];
        rows->any_hundreds[role] |= cell.length == 3 && cursor_take_digits(&cell).length == 3;
    }
    micros time = 0;
    (void)scan_time(rows, row, has_start ? ROLE_START : ROLE_END, &time, outcome);
    outcome->logged.time = time;
    if (row->cells[ROLE_MILLIS].length > 0 && time % SECOND == 0) {
        outcome->logged.time += scan_timer(rows, row, ROLE_MILLIS, UNIT_MILLISECOND) % SECOND;
        rows->times.any_fraction = true;
    }
    rows->any_queue_time |= row->cells[ROLE_QUEUE].length > 0;
    const time_unit queue_unit = rows->columns.of[ROLE_QUEUE].unit;
    outcome->logged.queued =
        scan_timer(rows, row, ROLE_QUEUE, queue_unit != 0 ? queue_unit : rows_duration_unit(rows));
    if (outcome->verdict == SKIP_UNFINISHED || outcome->verdict == SKIP_NO_DURATION)
        return;
    if (!is_missing(row->cells[ROLE_DURATION])) {
        scan_duration(rows, row->cells[ROLE_DURATION], outcome);
    } else if (has_start && !is_missing(row->cells[ROLE_END])) {
        micros end = 0;
        const bool time_of_day = scan_time(rows, row, ROLE_END, &end, outcome);
        if (time_of_day && end < time - DAY / 2)
            end += DAY;
        if (end < time || end - time > AMOUNT_MAX)
            note_skip(outcome, end < time ? SKIP_NEGATIVE : SKIP_BAD_TIME, row->cells[ROLE_END]);
        outcome->logged.duration = end - time;
    }
}

/* Local time jumps by an hour twice a year, and the wrapper's time, which has a zone, does not. */
static void follow_summer_time(struct rows *rows, struct logged_request *logged)
{
    const micros end = logged->time + GREATER(logged->duration, 0);
    const micros jump = end - rows->last_end;
    rows->last_end = end;
    if (llabs(jump) > MINUTE) {
        struct text words = rows->reading->wrapper_time;
        struct text word = cursor_take_word(&words);
        struct stamp written;
        word = cursor_at(word, '<') || cursor_at(word, '[') ? cursor_take_word(&words) : word;
        if (times_stamp(&rows->times, word, &written) && written.has_date &&
            written.zone != ZONE_NONE) {
            rows->first_skew = rows->has_skew ? rows->first_skew : written.time - end;
            rows->has_skew = true;
            const micros change = written.time - end - rows->first_skew;
            rows->shift = llabs(llabs(change) - HOUR) > MINUTE ? 0 : change < 0 ? -HOUR : HOUR;
        } else if (jump < -HOUR / 2 && jump > -HOUR - MINUTE && rows->put_back_line == 0) {
            rows->put_back_line = rows->reading->line;
        }
    }
    logged->time += rows->shift;
}

/* JMeter writes a sample that has parts, and then the parts: home, home-0, home-1. */
static bool note_label(struct rows *rows, struct text label)
{
    struct reading *reading = rows->reading;
    struct trace_request *last = &reading->requests.items[reading->requests.count - 1];
    const uint64_t line = reading->line;
    if (rows->label.length > 0 && text_ends_with(label, "-0") && !last[-1].parent &&
        last->start >= last[-1].start && last->start <= last[-1].start + last[-1].duration &&
        text_equal((struct text){label.bytes, label.length - 2}, buffer_text(&rows->label))) {
        last[-1].parent = true;
        reading->line = rows->label_line;
        reading_skip(reading, SKIP_PARENT, TEXT(""));
    }
    rows->label_line = reading->line = line;
    rows->label.length = 0;
    buffer_add(&rows->label, label);
    return !rows->label.failed;
}

static bool use_row(struct rows *rows, const struct row *row, struct outcome *outcome,
                    struct error *error)
{
    struct reading *reading = rows->reading;
    if (outcome->kind == ROW_AGAINST_ORDER)
        return FAIL(error,
                    "'%s' has the %s first, unlike an earlier date; correct the file, or say which "
                    "is right with time-format=dmy or time-format=mdy",
                    show(outcome->value).text, rows->times.order == ORDER_DMY ? "month" : "day");
    if (outcome->kind != ROW_READ) {
        reading_skip(reading, row->like_totals ? SKIP_TOTALS : outcome->reason,
                     row->like_totals ? TEXT("") : outcome->value);
        return true;
    }
    if (rows->columns.format->local_time)
        follow_summer_time(rows, &outcome->logged);
    rows->any_fraction |= outcome->logged.duration > 0 && outcome->logged.duration % SECOND != 0;
    const size_t before = reading->requests.count;
    if (!reading_add(reading, &rows->columns, row, outcome->verdict, &outcome->logged, error))
        return false;
    if (reading->requests.count == before)
        return true;
    rows->totals_line = row->like_totals && outcome->verdict == SKIP_NONE ? reading->line : 0;
    return !columns_have(&rows->columns, ROLE_LABEL) || note_label(rows, row->cells[ROLE_LABEL]) ||
           FAIL_MEMORY(error);
}

static bool hold(struct rows *rows, const struct row *row)
{
    struct held_row header = {.line = rows->reading->line, .like_totals = row->like_totals};
    for (size_t role = 0; role < ROLE_COUNT; role++)
        header.lengths[role] = (uint32_t)row->cells[role].length;
    buffer_add(&rows->held, (struct text){(const char *)&header, sizeof header});
    for (size_t role = 0; role < ROLE_COUNT; role++)
        buffer_add(&rows->held, row->cells[role]);
    return !rows->held.failed;
}

/* Every doubt has been settled. */
RARE static bool release(struct rows *rows, struct error *error)
{
    for (struct text rest = buffer_text(&rows->held); rest.length > 0;) {
        struct held_row header;
        memcpy(&header, cursor_take_bytes(&rest, sizeof header).bytes, sizeof header);
        struct row row = {.like_totals = header.like_totals};
        for (size_t role = 0; role < ROLE_COUNT; role++)
            row.cells[role] = cursor_take_bytes(&rest, header.lengths[role]);
        rows->reading->line = header.line;
        struct outcome outcome;
        scan_row(rows, &row, &outcome);
        if (!use_row(rows, &row, &outcome, error))
            return false;
    }
    buffer_free(&rows->held);
    return true;
}

static bool mark_in_doubt(const struct rows *rows, size_t role)
{
    return rows->mark_doubts[role].line != 0 && rows->marks[role] == MARK_UNKNOWN;
}

static bool order_in_doubt(const struct rows *rows)
{
    return rows->order_doubt.line != 0 && rows->times.order == ORDER_UNKNOWN;
}

/* A row of units may stand below the names. */
static bool take_units(struct rows *rows, const struct row *row)
{
    bool any = false;
    for (size_t role = ROLE_START; role <= ROLE_DURATION; role++) {
        const time_unit unit = unit_named(row->cells[role]);
        if (unit != 0)
            rows->columns.of[role].unit = unit;
        any = any || unit != 0;
    }
    return any;
}

APART HOT_PATH bool rows_add(struct rows *rows, const struct row *row, struct error *error)
{
    const bool first = !rows->any_row;
    rows->any_row = true;
    if (first && take_units(rows, row)) {
        reading_skip(rows->reading, SKIP_NOT_A_REQUEST, TEXT(""));
        return true;
    }
    /* Even a row that is not wanted can settle a doubt. */
    struct outcome outcome;
    scan_row(rows, row, &outcome);
    bool wanted = false;
    if (!reading_filter(rows->reading, &rows->columns, row, outcome.verdict, &wanted, error))
        return false;
    if (!wanted)
        return true;
    if (outcome.kind == ROW_AGAINST_ORDER ||
        (rows->held.length == 0 && outcome.kind != ROW_DOUBTFUL))
        return use_row(rows, row, &outcome, error);
    if (!hold(rows, row))
        return FAIL_MEMORY(error);
    return order_in_doubt(rows) || mark_in_doubt(rows, ROLE_START) ||
           mark_in_doubt(rows, ROLE_END) || mark_in_doubt(rows, ROLE_DURATION) ||
           release(rows, error);
}

/* No number of the column has shown its mark, so the others and the separator decide. */
static void guess_mark(struct rows *rows, size_t role)
{
    const struct doubt *doubt = &rows->mark_doubts[role];
    const bool has_comma = text_contains(text_of(doubt->value.text), ',');
    const enum decimal_mark written = has_comma ? MARK_COMMA : MARK_POINT;
    const enum decimal_mark usual = rows->habit == NUMBERS_LIKELY_COMMA ? MARK_COMMA : MARK_POINT;
    bool supported = written == usual;
    for (size_t other = 0; other < COUNT_OF(rows->marks); other++)
        supported |= rows->marks[other] == written && rows->mark_doubts[other].line == 0;
    /* 1.172 among numbers such as 772 is likelier to be a thousand and more than one and a bit. */
    const bool thousands = !supported && (has_comma || rows->any_hundreds[role]);
    rows->marks[role] = has_comma != thousands ? MARK_COMMA : MARK_POINT;
    if (!supported)
        reading_warn(rows->reading,
                     "'%s' in column '%s' is ambiguous, and was read as having a %s; if that is "
                     "wrong, save the file without thousands separators and with decimal %s",
                     doubt->value.text, rows->columns.of[role].name.text,
                     thousands ? "thousands separator" : "decimal point",
                     has_comma ? "points" : "commas");
}

/* Times of day that stop short before midnight and go on after it belong to two days. */
static void pass_midnight(struct rows *rows)
{
    struct requests *requests = &rows->reading->requests;
    const micros first = requests->items[0].start;
    size_t after_midnight = 0;
    for (size_t i = 0; i < requests->count; i++) {
        const micros earlier_by = first - requests->items[i].start;
        if (earlier_by > HOUR && earlier_by <= DAY / 2)
            return;
        after_midnight += earlier_by > DAY / 2;
    }
    for (size_t i = 0; i < requests->count; i++)
        if (first - requests->items[i].start > DAY / 2)
            requests->items[i].start += DAY;
    if (after_midnight > 0)
        reading_warn(rows->reading,
                     "the times have no dates; %zu that seem%s to follow midnight %s put on the "
                     "next day",
                     after_midnight, after_midnight == 1 ? "s" : "",
                     after_midnight == 1 ? "was" : "were");
}

bool rows_finish(struct rows *rows, struct error *error)
{
    enum { CLOCK_DECIMALS = 6 };
    struct reading *reading = rows->reading;
    if (order_in_doubt(rows)) {
        reading->line = rows->order_doubt.line;
        if (rows->times.order_matters)
            return FAIL(
                error,
                "the order of day and month in '%s' is ambiguous, and no other date settles "
                "it; add time-format=dmy or time-format=mdy%s",
                rows->order_doubt.value.text,
                rows->times.short_year ? ", or time-format=ymd if the year is first" : "");
        rows->times.order = ORDER_DMY;
        rows->order_open = true;
    }
    for (size_t role = 0; role < COUNT_OF(rows->marks); role++)
        if (mark_in_doubt(rows, role))
            guess_mark(rows, role);
    if (!release(rows, error))
        return false;
    if (rows->totals_line != 0 && reading->requests.count > 1) {
        reading->line = rows->totals_line;
        reading->requests.count--;
        reading_skip(reading, SKIP_TOTALS, TEXT(""));
    }
    reading->line = 0;
    if (times_may_be_days(&rows->times) && rows->times.most_decimals > CLOCK_DECIMALS)
        return FAIL(error, "the times are ambiguous: they could be a spreadsheet's serial dates or "
                           "seconds; add time-format=days or time-format=s");
    const struct times *times = &rows->times;
    if (times->unit_guessed && !times->unlike_dates)
        return FAIL(error, "the times are ambiguous: they could be dates such as 20260314, or "
                           "seconds; add time-format=ymd or time-format=s");
    if (times->unit != 0 && !times->any_unrounded && reading->requests.count > 1)
        return FAIL(
            error,
            "a spreadsheet has rounded the times to six digits, as in 1.77348E+12, so the starts "
            "are lost; use the original file, or format the column as a number before saving");
    if (rows->times.form == FORM_CLOCK && reading->requests.count > 0)
        pass_midnight(rows);
    return true;
}

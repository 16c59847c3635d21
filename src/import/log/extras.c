#include "import/log/extras.h"

#include "base/cursor.h"

enum { STATUS_DIGITS = 3, TIMER_DECIMALS = 3, LEAST_EPOCH_DIGITS = 9, CLIENT_FIELDS = 3 };

static const char *const keys[ROLE_COUNT] = {
    [ROLE_END] = "msec ms ts time timestamp t end",
    [ROLE_DURATION] = ("rt request_time requesttime request-time req_time reqtime request_duration "
                       "duration response_time elapsed"),
    [ROLE_QUEUE] = "uqt upstream_queue_time",
    [ROLE_FIRST_BYTE] = "uht upstream_header_time",
    [ROLE_BACKEND] = "backend upstream upstream_name upstream_addr proxy_host",
    [ROLE_SERVER] = "ua upstream upstream_addr upstream_address upstream_host",
    [ROLE_ENDINGS] = "us upstream_status",
    [ROLE_TRY_TIMES] = "urt upstream_response_time",
};

/* What one line's fields have shown so far. */
struct findings {
    struct text cells[ROLE_COUNT];
    size_t times; /* that stand bare, and so might be the request's or one of the upstream's */
    struct text first, longest;
    micros first_time, longest_later;
    struct text doubtful; /* a last field with other decimals than nginx writes */
};

struct field {
    struct text key; /* empty for a bare value */
    struct text value;
    bool quoted;
};

/* A regular expression for this makes the whole reading half as slow again. */
static bool take_field(struct text *text, struct field *field)
{
    size_t length = 0;
    *text = text_trim_start(*text);
    while (length < text->length && (is_letter(text->bytes[length]) || text->bytes[length] == '_' ||
                                     (length > 0 && text->bytes[length] == '-')))
        length++;
    struct text rest = text_after(*text, length);
    field->key = (struct text){
        text->bytes,
        length > 0 && (cursor_take(&rest, '=') || cursor_take(&rest, ':')) ? length : 0};
    if (field->key.length > 0) /* "rt: 0.030", but not the empty value of "user= 0.030" */
        *text = text->bytes[length] == ':' ? text_trim_start(rest) : rest;
    field->quoted = cursor_take(text, '"');
    for (length = 0; field->quoted && length < text->length && text->bytes[length] != '"'; length++)
        length += text->bytes[length] == '\\';
    if (field->quoted) {
        field->value = cursor_take_bytes(text, LESSER(length, text->length));
        return cursor_take(text, '"');
    }
    /* An upstream's values come as a list when several servers were tried: 0.1, 0.2 : 0.3. */
    for (field->value = cursor_take_word(text), rest = *text;
         cursor_at_digit(field->value) &&
         (text_end(field->value)[-1] == ',' || cursor_take_keyword(&rest, ": "));
         *text = rest) {
        const struct text next = cursor_take_word(&rest);
        if (!(cursor_at_digit(next) &&
              text_contains(next, '.') == text_contains(field->value, '.') &&
              next.length < field->value.length + TIMER_DECIMALS * 2))
            break;
        field->value = text_between(field->value.bytes, text_end(next));
    }
    field->value.length -= text_ends_with(field->value, ",") || text_ends_with(field->value, ";");
    return field->key.length + field->value.length + text->length > 0;
}

/* The decimals of a number such as 0.030, or of the first in a list; -1 for all else. */
static int32_t count_decimals(struct text value, size_t *digits)
{
    *digits = cursor_take_digits(&value).length;
    const size_t decimals = cursor_take(&value, '.') ? cursor_take_digits(&value).length : 0;
    return *digits > 0 && (value.length == 0 ||
                           (decimals > 0 && (cursor_at(value, ',') || cursor_at(value, ' '))))
               ? (int32_t)decimals
               : -1;
}

/* 10.0.0.1:80, [::1]:80 or unix:/run/app.sock. */
static bool is_address(struct text value)
{
    return text_starts_with(value, "unix:") ||
           ((cursor_at(value, '[') || (cursor_at_digit(value) && text_contains(value, '.'))) &&
            text_contains(value, ':') && !text_contains(value, 'T') && !text_contains(value, '/'));
}

static void note_bare(const struct extras *extras, struct findings *found, struct text value,
                      bool quoted)
{
    const struct text whole = value;
    const bool bracketed = text_ends_with(value, "]") && cursor_take(&value, '[');
    value.length -= bracketed;
    size_t digits = 0;
    micros time = 0;
    const int32_t decimals = count_decimals(value, &digits);
    found->doubtful = TEXT("");
    if (extras->whole_numbers) {
        found->first = decimals == 0 ? value : found->first;
        found->times += decimals == 0;
    } else if (decimals > 0 && digits >= LEAST_EPOCH_DIGITS) {
        if (found->cells[ROLE_END].length == 0)
            found->cells[ROLE_END] = value;
    } else if (decimals == TIMER_DECIMALS && amount_scan_list(value, UNIT_SECOND, &time)) {
        if (found->times == 0 || time > GREATER(found->first_time, found->longest_later))
            found->longest = value;
        if (text_contains(value, ' ')) /* the last list is that of the whole responses */
            found->cells[ROLE_TRY_TIMES] = value;
        if (found->times++ > 0) {
            found->longest_later = GREATER(found->longest_later, time);
        } else {
            found->first = value;
            found->first_time = time;
        }
    } else if (decimals > 0 && !quoted) {
        found->doubtful = value;
    } else if (bracketed && found->times > 0 && found->cells[ROLE_BACKEND].length == 0) {
        found->cells[ROLE_BACKEND] = value; /* ingress-nginx's [$proxy_upstream_name] */
    } else if (is_address(whole) && extras->named[ROLE_SERVER].length == 0) {
        found->cells[ROLE_SERVER] = whole;
    } else if (found->cells[ROLE_SERVER].length > 0 && digits == STATUS_DIGITS &&
               cursor_at(text_after(value, digits), ',')) {
        found->cells[ROLE_ENDINGS] = value;
    }
}

static void note_keyed(const struct extras *extras, struct findings *found, struct text key,
                       struct text value)
{
    size_t digits = 0;
    const bool epoch = count_decimals(value, &digits) > 0 && digits >= LEAST_EPOCH_DIGITS;
    const enum role last = extras->options->for_fit ? ROLE_TRY_TIMES : ROLE_SERVER;
    for (enum role role = ROLE_END; role <= last; role++) {
        if (extras->named[role].length == 0 && (!keys[role] || epoch != (role == ROLE_END)))
            continue;
        const char *usual = found->cells[role].length > 0 ? "" : keys[role];
        if (role <= ROLE_DURATION && found->cells[role].length > 0)
            usual = role == ROLE_END ? "msec" : "rt request_time";
        if (extras->named[role].length > 0
                ? text_equal(key, extras->named[role])
                : (role != ROLE_SERVER || is_address(value)) && text_among(key, usual))
            found->cells[role] = value;
    }
}

/* Clients write the request, the referer and the user agent, so nothing in them is believed. */
static bool find(const struct extras *extras, struct text text, struct findings *found)
{
    struct text *status = &found->cells[ROLE_STATUS];
    size_t client_fields = 0;
    int64_t place = 0;
    *found = (struct findings){0};
    for (struct field field; take_field(&text, &field);) {
        const struct text key = field.key;
        const struct text value = field.value;
        const bool quoted = field.quoted;
        size_t digits = 0;
        if (key.length > 0) {
            note_keyed(extras, found, key, value);
        } else if (status->length == 0 && count_decimals(value, &digits) == 0 &&
                   digits == STATUS_DIGITS) {
            *status = value;
        } else if (quoted && (status->length == 0 || client_fields < CLIENT_FIELDS)) {
            if (client_fields == 0 || (status->length == 0 && text_contains(value, ' ')))
                found->cells[ROLE_PATH] = value;
            client_fields = status->length == 0 ? 1 : client_fields + 1;
            continue;
        } else if (!extras->whole_numbers ||
                   (status->length > 0 && value.bytes > text_end(*status) + 1)) { /* not %b */
            note_bare(extras, found, value, quoted);
        }
        if (client_fields == CLIENT_FIELDS && ++place == extras->duration_place)
            found->cells[ROLE_DURATION] = value;
    }
    return client_fields > 0 && status->length > 0;
}

bool extras_split(struct extras *extras, struct text text, struct row *row)
{
    /* An upstream's time never exceeds $request_time by more than the grain of nginx's clock. */
    const micros grain = 10 * MILLISECOND;
    struct findings found;
    size_t digits = 0;
    if (!find(extras, text, &found))
        return false;
    struct text *duration = &found.cells[ROLE_DURATION];
    if (duration->length == 0 && extras->options->duration.length == 0) {
        extras->take_longest |= found.longest_later - found.first_time > grain;
        extras->any_several |= found.times > 1;
        extras->any_doubtful |= found.times == 0 && found.doubtful.length > 0;
        *duration = found.times == 0       ? found.doubtful
                    : extras->take_longest ? found.longest
                                           : found.first;
    }
    extras->any_whole_duration |=
        duration->length > 0 && count_decimals(*duration, &digits) == 0 && !text_is(*duration, "0");
    extras->any_msec |= found.cells[ROLE_END].length > 0;
    for (enum role role = ROLE_END; role < ROLE_COUNT; role++)
        if (found.cells[role].length > 0 && (role != ROLE_END || !extras->whole_numbers))
            row->cells[role] = found.cells[role];
    for (enum role role = ROLE_OBJECT; role <= ROLE_WHERE; role++)
        if (extras->stand_ins[role] != ROLE_NONE && row->cells[role].length == 0)
            row->cells[role] =
                object_part(row->cells[extras->stand_ins[role]],
                            text_is(extras->named[role], "uri") ? PART_URI : PART_WHOLE);
    return true;
}

/* $request_time usually comes before the upstream's times and includes them, but by the clock's
 * grain it can fall short of one. So the lines already in memory vote on where it stands. */
bool extras_fit(struct extras *extras, struct regex *line, size_t group,
                const struct log_format *format, const struct reading *reading)
{
    enum { VOTERS = 500 };
    const struct trace_options *options = extras->options = reading->options;
    const struct text first = text_between(line->subject, text_end(regex_group(line, group)));
    struct findings found;
    extras->whole_numbers = format->fields[ROLE_DURATION].unit != UNIT_SECOND;
    extras->named[ROLE_DURATION] = options->duration;
    extras->named[ROLE_OBJECT] = options->object;
    extras->named[ROLE_CLASS] = options->class;
    extras->named[ROLE_PRIORITY] = options->priority;
    extras->named[ROLE_WHERE] = where_column(options);
    extras->named[ROLE_SERVER] = options->server;
    if (number_scan(options->duration, 1, &extras->duration_place) != NUMBER_EXACT)
        extras->duration_place = 0;
    if (!find(extras, regex_group(line, group), &found))
        return false;
    struct lines ahead = *reading->lines;
    struct text next = first;
    int32_t votes = 0;
    for (size_t voters = 0; voters == 0 || (voters < VOTERS && lines_next_ready(&ahead, &next));
         voters++)
        if (regex_match(line, next) && find(extras, regex_group(line, group), &found) &&
            found.times > 1)
            votes +=
                (found.longest_later > found.first_time) - (found.longest_later < found.first_time);
    extras->take_longest = votes > 0;
    return regex_match(line, first);
}

void extras_start(struct extras *extras, struct columns *columns)
{
    const struct hashed_key key = hashed_key_of(extras->options);
    columns->of[ROLE_DURATION].unit = columns->format->fields[ROLE_DURATION].unit;
    columns->of[ROLE_QUEUE].unit = columns->of[ROLE_FIRST_BYTE].unit = UNIT_SECOND;
    for (enum role role = ROLE_OBJECT; role <= ROLE_WHERE; role++) {
        const enum role meant = role_named(extras->named[role]);
        extras->stand_ins[role] = meant == ROLE_METHOD ? ROLE_PATH : meant; /* the request line */
        /* A field uri=value is taken whole, so extras_split cuts the request line itself. */
        columns->of[role].part = text_among(extras->named[role], "client uri")
                                     ? PART_WHOLE
                                     : part_named(extras->named[role]);
    }
    columns->has_hashed_key = key.name != NULL;
    if (key.name) {
        extras->stand_ins[ROLE_OBJECT] = key.role;
        columns->of[ROLE_OBJECT].part = part_without_host(key.part);
    }
}

bool extras_finish(const struct extras *extras, struct reading *reading)
{
    if (extras->any_msec && !extras->whole_numbers)
        reading->time_source = "end from $msec";
    if (extras->any_several && !extras->whole_numbers)
        reading->duration_source =
            extras->take_longest ? "$request_time, taken to be the longest of each line's times"
                                 : "$request_time, taken to be the first of each line's times";
    if (extras->any_several && extras->whole_numbers)
        reading_warn(reading, "the last of several numbers was taken for %%D; duration= names "
                              "another by its place after the user agent");
    if (extras->any_whole_duration && !extras->whole_numbers && reading->unit == 0)
        reading_warn(reading, "durations without decimals were read as seconds; say what they are "
                              "with unit=us, unit=ms or unit=s");
    if (extras->any_doubtful)
        reading_warn(reading, "the last field was taken for $request_time, though it lacks the "
                              "three decimals that nginx writes; duration= names another");
    const struct text object = extras->named[ROLE_OBJECT];
    return object.length == 0 || role_named(object) != ROLE_NONE ||
           reading->trace.objects.count > 0 || reading->trace.count == 0 ||
           FAIL(reading->error,
                "%s's logs take object=client, object=path, object=uri or the key of a key=value "
                "field, not "
                "'%s'",
                reading->columns.format->title, show(object).text);
}

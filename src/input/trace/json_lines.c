/* JSON Lines: an object on each line. The members of the first object that has a time and a
 * duration are the columns, and those of an object within it are named as in request.uri. */
#include "base/memory.h"
#include "input/trace/cursor.h"
#include "input/trace/format.h"
#include "input/trace/json_repair.h"
#include "input/trace/rows.h"

#include <jansson.h>

enum { DEEPEST_MEMBER = 4, MOST_TRIES = 1000 };

/* The way to a member, by keys of the object that the columns were chosen from. */
struct member {
    const char *keys[DEEPEST_MEMBER];
    size_t depth;
};

struct json_lines {
    struct reader reader;
    struct buffer repaired;
    struct buffer values;
    json_t *model;        /* the object that the columns were chosen from; NULL until then */
    json_t *object_model; /* the same for object=, whose member the first requests may lack */
    size_t tries;
    struct member members[ROLE_COUNT];
    struct rows rows;
};

/* The members of one object, as columns. */
struct survey {
    struct member members[MOST_COLUMNS];
    struct text names[MOST_COLUMNS];
    size_t count;
    struct buffer bytes;
};

/* The line from its first object on, or nothing. Before that may come the bracket of an array, or
 * the prefix of a syslog line. */
static struct text from_first_object(struct text line)
{
    line = text_trim(line);
    struct text rest = line;
    if (cursor_take(&rest, '[') || cursor_take(&rest, ','))
        rest = text_trim_start(rest);
    if (cursor_at(rest, '{'))
        return rest;
    struct text prefix;
    if (text_ends_with(line, "}") && text_cut(line, '{', &prefix, &rest) &&
        text_ends_with(prefix, ": ") && cursor_at(text_trim_start(rest), '"'))
        return text_after(line, prefix.length);
    return TEXT("");
}

static void survey_object(struct survey *survey, json_t *object, struct member member)
{
    const char *key = NULL;
    json_t *value = NULL;
    member.depth++;
    json_object_foreach(object, key, value)
    {
        member.keys[member.depth - 1] = key;
        if (json_is_object(value) && member.depth < DEEPEST_MEMBER) {
            survey_object(survey, value, member);
        } else if ((json_is_string(value) || json_is_null(value)) && survey->count < MOST_COLUMNS) {
            const size_t start = survey->bytes.length;
            for (size_t i = 0; i < member.depth; i++) {
                buffer_add_string(&survey->bytes, i > 0 ? "." : "");
                json_restore(&survey->bytes, text_of(member.keys[i]));
            }
            survey->members[survey->count] = member;
            survey->names[survey->count++].length = survey->bytes.length - start;
        }
    }
}

static void take_model(struct json_lines *json, json_t *object, const struct survey *survey,
                       const struct columns *columns)
{
    json->model = json_incref(object);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        if (columns_have(columns, (enum role)role))
            json->members[role] = survey->members[columns->of[role].index];
    rows_start(&json->rows, json->reader.reading, columns, NUMBERS_POINT);
}

static void take_object_model(struct json_lines *json, json_t *object, const struct survey *survey,
                              const struct columns *columns)
{
    json->object_model = json_incref(object);
    if (columns_have(columns, ROLE_OBJECT))
        json->members[ROLE_OBJECT] = survey->members[columns->of[ROLE_OBJECT].index];
    json->rows.columns.of[ROLE_OBJECT] = columns->of[ROLE_OBJECT];
    json->rows.columns.object_is_path = columns->object_is_path;
}

static bool choose_from(struct json_lines *json, json_t *object, struct survey *survey,
                        struct error *error)
{
    struct reading *reading = json->reader.reading;
    struct text bytes = buffer_text(&survey->bytes);
    for (size_t i = 0; i < survey->count; i++)
        survey->names[i] = cursor_take_bytes(&bytes, survey->names[i].length);
    struct trace_options options = *reading->options;
    struct columns columns;
    size_t likeness = 0;
    enum choice choice =
        columns_choose(&columns, survey->names, survey->count, &options, &likeness, error);
    const bool complete = choice == CHOICE_MADE;
    if (choice == CHOICE_LACKING)
        reading_near_miss(reading, likeness + 1, error);
    if (choice == CHOICE_LACKING && !json->model && options.object.length > 0) {
        options.object.length = 0;
        choice = columns_choose(&columns, survey->names, survey->count, &options, &likeness, error);
        columns.of[ROLE_OBJECT].index = NO_COLUMN;
    }
    if (choice == CHOICE_MADE && !json->model)
        take_model(json, object, survey, &columns);
    if (complete)
        take_object_model(json, object, survey, &columns);
    return choice != CHOICE_FAILED;
}

/* Sets whichever models this object will do for. */
static bool try_model(struct json_lines *json, json_t *object, struct error *error)
{
    struct survey *survey = memory_resize(NULL, 1, sizeof *survey);
    if (!survey)
        return FAIL_MEMORY(error);
    survey->count = 0;
    survey->bytes = (struct buffer){0};
    survey_object(survey, object, (struct member){0});
    const bool going_on =
        survey->bytes.failed ? FAIL_MEMORY(error) : choose_from(json, object, survey, error);
    buffer_free(&survey->bytes);
    free(survey);
    return going_on;
}

static bool read_object(struct json_lines *json, json_t *object, struct error *error)
{
    if (!json->object_model && json->tries++ < MOST_TRIES && !try_model(json, object, error))
        return false;
    struct row row = {0};
    bool any_member = false;
    buffer_clear(&json->values);
    for (size_t role = 0; role < ROLE_COUNT && json->model; role++) {
        const struct member *member = &json->members[role];
        const json_t *value = member->depth > 0 ? object : NULL;
        for (size_t i = 0; i < member->depth; i++)
            value = json_object_get(value, member->keys[i]);
        any_member = any_member || (value && role <= ROLE_DURATION);
        const size_t start = json->values.length;
        if (json_is_string(value))
            json_restore(&json->values,
                         (struct text){json_string_value(value), json_string_length(value)});
        row.cells[role].length = json->values.length - start;
    }
    if (json->values.failed)
        return FAIL_MEMORY(error);
    if (!any_member) {
        reading_skip(json->reader.reading, SKIP_NOT_A_REQUEST, TEXT(""));
        return true;
    }
    struct text values = buffer_text(&json->values);
    for (size_t role = 0; role < ROLE_COUNT; role++)
        row.cells[role] = text_trim(cursor_take_bytes(&values, row.cells[role].length));
    return rows_add(&json->rows, &row, error);
}

/* A line may hold several objects, as when it is a whole array. */
static bool read_objects(struct json_lines *json, struct text text, struct error *error)
{
    while (text.length > 0) {
        json_error_t why;
        json_t *object = json_loadb(text.bytes, text.length, JSON_DISABLE_EOF_CHECK, &why);
        /* Jansson gives no reason for most of its failures to allocate. */
        if (!object && (why.text[0] == '\0' || json_error_code(&why) == json_error_out_of_memory))
            return FAIL_MEMORY(error);
        if (!object) {
            reading_skip(json->reader.reading, SKIP_BAD_JSON, TEXT(""));
            return true;
        }
        const bool read = read_object(json, object, error);
        json_decref(object);
        if (!read)
            return false;
        text = text_trim_start(text_after(text, (size_t)why.position));
        while (cursor_take(&text, ',') || cursor_take(&text, ']'))
            text = text_trim_start(text);
    }
    return true;
}

static bool read_line(struct reader *reader, struct text line, struct error *error)
{
    struct json_lines *json = CONTAINER_OF(reader, struct json_lines, reader);
    const struct text objects = from_first_object(line);
    if (objects.length == 0) {
        reading_skip(reader->reading, text_trim(line).length > 0 ? SKIP_NOT_A_REQUEST : SKIP_EMPTY,
                     TEXT(""));
        return true;
    }
    buffer_clear(&json->repaired);
    json_repair(&json->repaired, objects);
    return json->repaired.failed ? FAIL_MEMORY(error)
                                 : read_objects(json, buffer_text(&json->repaired), error);
}

static bool recognise(struct reading *reading, struct text line, struct reader **reader,
                      struct error *error)
{
    struct text inside = from_first_object(line);
    if (!cursor_take(&inside, '{') || (inside.length > 0 && !text_contains(inside, '"')))
        return true;
    /* After a prefix, it may be a passing message in another kind of log. */
    const struct text prefix = text_between(line.bytes, inside.bytes);
    if (text_contains(prefix, ':') && reading->skipped[SKIP_NOT_A_REQUEST].count > 0)
        return true;
    struct json_lines *json = memory_new(1, sizeof *json);
    if (!json)
        return FAIL_MEMORY(error);
    json->reader.reading = reading;
    *reader = &json->reader;
    return true;
}

static bool finish(struct reader *reader, struct error *error)
{
    struct json_lines *json = CONTAINER_OF(reader, struct json_lines, reader);
    struct reading *reading = reader->reading;
    buffer_add_string(&reading->format_name, "JSON Lines");
    /* Among lines that are not JSON, a whole object may be a piece of a larger one. */
    if (!json->object_model && json->tries > reading->skipped[SKIP_BAD_JSON].count) {
        *error = reading->near_miss;
        reading->line = reading->near_miss_line;
        return false;
    }
    if (!json->model)
        return true;
    if (!rows_finish(&json->rows, error))
        return false;
    rows_describe(&json->rows);
    return true;
}

static void close_reader(struct reader *reader)
{
    struct json_lines *json = CONTAINER_OF(reader, struct json_lines, reader);
    buffer_free(&json->repaired);
    buffer_free(&json->values);
    json_decref(json->model);
    json_decref(json->object_model);
    rows_free(&json->rows);
    free(json);
}

const struct trace_format json_lines_format = {
    .name = "JSON Lines",
    .duration_advice = "name another member with duration=",
    .recognise = recognise,
    .read_line = read_line,
    .finish = finish,
    .close = close_reader,
};

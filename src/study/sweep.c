#include "study/sweep.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "core/rules.h"

#include <math.h>
#include <stdio.h>

static const char *const other_keys[] = {
    [SWEEP_RULES] = "rules", [SWEEP_SERVERS] = "servers", [SWEEP_RATE] = "rate"};

void sweep_free(struct sweep *sweep)
{
    for (size_t i = 0; i < SWEEP_MAX_KEYS; i++)
        free(sweep->keys[i].values);
    *sweep = (struct sweep){0};
}

bool rate_parse(struct text text, double *rate, struct error *error)
{
    const double seconds = text_ends_with(text, "/h") ? 3600 : text_ends_with(text, "/m") ? 60 : 1;
    if (seconds > 1 || text_ends_with(text, "/s"))
        text.length -= 2;
    if (!number_parse_real(text, "the rate", 1e-9, 1e9, rate, error))
        return false;
    *rate = GREATER(*rate / seconds, 1e-9);
    return true;
}

static bool find_key(struct text name, struct sweep_key *key, struct error *error)
{
    const char *names[SETTING_COUNT + COUNT_OF(other_keys)] = {NULL};
    for (size_t i = 0; i < SETTING_COUNT; i++)
        names[i] = setting_table[i].name;
    for (size_t kind = SWEEP_RULES; kind <= SWEEP_RATE; kind++)
        names[SETTING_COUNT + kind - SWEEP_RULES] = other_keys[kind];
    size_t index = 0;
    if (!keyword_parse(name, "key", names, &index, error))
        return false;
    key->name = names[index];
    key->kind = index < SETTING_COUNT ? SWEEP_SETTING
                                      : (enum sweep_kind)(index - SETTING_COUNT + SWEEP_RULES);
    key->setting = index < SETTING_COUNT ? (enum setting_id)index : SETTING_POLICY;
    key->is_time = setting_table[key->setting].type == SETTING_IS_PERIOD;
    return true;
}

bool sweep_is_key(struct text name)
{
    struct sweep_key key;
    struct error unknown;
    return find_key(name, &key, &unknown);
}

/* Puts one value into a variant, and says how it is written. */
static bool apply(const struct sweep_key *key, struct text text, struct variant *variant,
                  struct sweep_value *value, struct error *error)
{
    int64_t servers = 0;
    enum rules_id rules = RULES_RESTART;
    if (key->kind == SWEEP_SETTING) {
        if (!setting_parse(key->setting, text, &variant->held, error))
            return false;
        value->text = setting_text(key->setting, &variant->held.values);
    } else if (key->kind == SWEEP_RULES) {
        if (!rules_parse(text, &rules, error))
            return false;
        struct setting_change bundle = rules_change(rules);
        settings_apply(&bundle.values,
                       &variant->held); /* a compared setting holds over the rules */
        variant->held.values = bundle.values;
        variant->held.given = settings_either(variant->held.given, bundle.given);
        variant->held.picks_rules = true;
        snprintf(value->text.text, sizeof value->text.text, "%s", rules_names[rules]);
    } else if (key->kind == SWEEP_SERVERS
                   ? number_parse(text, "the number of servers", 1, MAX_SERVERS, &servers, error)
                   : rate_parse(text, &variant->rate, error)) {
        variant->servers = key->kind == SWEEP_SERVERS ? (uint32_t)servers : variant->servers;
        snprintf(value->text.text, sizeof value->text.text, "%s",
                 real_text(key->kind == SWEEP_SERVERS ? (double)servers : variant->rate).text);
    } else {
        return false;
    }
    return true;
}

static double number_of(const struct sweep_key *key, struct text text)
{
    struct error ignored;
    micros time = 0;
    double number = NAN;
    if (key->is_time)
        return text_is(text, "off") || micros_parse(text, "", &time, &ignored)
                   ? micros_to_seconds(time)
                   : NAN;
    return number_parse_real(text, "", 0, 1e15, &number, &ignored) ? number : NAN;
}

static bool add_value(struct sweep_key *key, struct text text, struct error *error)
{
    struct variant scratch = {0};
    struct sweep_value value;
    if (!apply(key, text, &scratch, &value, error))
        return false;
    value.number = number_of(key, text_of(value.text.text));
    if (!RESERVE(key->values, key->capacity, key->count + 1))
        return FAIL_MEMORY(error);
    key->values[key->count++] = value;
    return true;
}

static bool cut_at_dots(struct text text, struct text *before, struct text *after)
{
    for (size_t i = 0; i + 1 < text.length; i++) {
        if (text.bytes[i] == '.' && text.bytes[i + 1] == '.') {
            *before = (struct text){text.bytes, i};
            *after = text_after(text, i + 2);
            return true;
        }
    }
    return false;
}

static bool has_letters(struct text text)
{
    for (size_t i = 0; i < text.length; i++)
        if (is_letter(text.bytes[i]))
            return true;
    return false;
}

/* The ends and the step are read as times, which makes them exact millionths. */
static bool add_range(struct sweep_key *key, struct text range, struct text from, struct text to,
                      struct error *error)
{
    struct text step = TEXT("1");
    micros first = 0;
    micros last = 0;
    micros stride = 0;
    cut_at_dots(to, &to, &step);
    const bool of_times = key->is_time || key->setting == SETTING_RECONNECT;
    if ((!of_times && has_letters(range)) || !micros_parse(from, "", &first, error) ||
        !micros_parse(to, "", &last, error) || !micros_parse(step, "", &stride, error) ||
        last < first || stride == 0)
        return FAIL_AT(
            error, range,
            "'%s' is no range; write one upwards, as 8..16, or with a step, as 10..90..20",
            show(range).text);
    if ((last - first) / stride >= SWEEP_MAX_ROWS)
        return FAIL_AT(error, range, "the range has more than the limit of %d values",
                       SWEEP_MAX_ROWS);
    for (micros value = first; value <= last; value += stride) {
        const struct numeral written = micros_seconds_text(value);
        if (!add_value(key, text_of(written.text), error)) {
            error->at = range.bytes;
            return false;
        }
    }
    return true;
}

/* Commas within parentheses belong to the value. */
static struct text take_value(struct text *values)
{
    size_t length = 0;
    for (bool inside = false; length < values->length && (inside || values->bytes[length] != ',');
         length++)
        inside = values->bytes[length] == '(' || (inside && values->bytes[length] != ')');
    const struct text value = {values->bytes, length};
    *values = text_after(*values, LESSER(length + 1, values->length));
    return value;
}

bool sweep_add(struct sweep *sweep, struct text name, struct text values, struct error *error)
{
    if (sweep->key_count == SWEEP_MAX_KEYS)
        return FAIL_AT(error, name, "at most %d keys can be compared at once", SWEEP_MAX_KEYS);
    struct sweep_key *key = &sweep->keys[sweep->key_count];
    if (!find_key(name, key, error))
        return false;
    for (size_t i = 0; i < sweep->key_count; i++)
        if (sweep->keys[i].name == key->name)
            return FAIL_AT(error, name, "%s is given twice; list its values with commas",
                           key->name);
    if (values.length == 0 || text_ends_with(values, ","))
        return FAIL_AT(error, name, "%s needs values, separated by commas and no spaces",
                       key->name);
    while (values.length > 0) {
        const struct text value = take_value(&values);
        struct text from;
        struct text to;
        if (!(cut_at_dots(value, &from, &to) ? add_range(key, value, from, to, error)
                                             : add_value(key, value, error)))
            return false;
        if (sweep_rows(sweep) * key->count > SWEEP_MAX_ROWS)
            return FAIL_AT(error, value, "that makes more than the limit of %d combinations",
                           SWEEP_MAX_ROWS);
    }
    sweep->key_count++;
    return true;
}

bool sweep_has(const struct sweep *sweep, enum sweep_kind kind)
{
    for (size_t key = 0; key < sweep->key_count; key++)
        if (sweep->keys[key].kind == kind)
            return true;
    return false;
}

size_t sweep_rows(const struct sweep *sweep)
{
    size_t rows = 1;
    for (size_t key = 0; key < sweep->key_count; key++)
        rows *= sweep->keys[key].count;
    return rows;
}

size_t sweep_stride(const struct sweep *sweep, size_t key)
{
    size_t stride = 1;
    for (size_t later = key + 1; later < sweep->key_count; later++)
        stride *= sweep->keys[later].count;
    return stride;
}

size_t sweep_value_index(const struct sweep *sweep, size_t row, size_t key)
{
    return row / sweep_stride(sweep, key) % sweep->keys[key].count;
}

const struct sweep_value *sweep_value(const struct sweep *sweep, size_t row, size_t key)
{
    return &sweep->keys[key].values[sweep_value_index(sweep, row, key)];
}

struct variant sweep_variant(const struct sweep *sweep, size_t row)
{
    struct variant variant = {0};
    for (size_t key = 0; key < sweep->key_count; key++) {
        struct sweep_value again;
        struct error none; /* the value has been read once already */
        apply(&sweep->keys[key], text_of(sweep_value(sweep, row, key)->text.text), &variant, &again,
              &none);
    }
    return variant;
}

struct cell sweep_cell(const struct sweep *sweep, size_t row, size_t key, bool for_people)
{
    const struct sweep_value *value = sweep_value(sweep, row, key);
    const bool as_written =
        for_people && (sweep->keys[key].is_time || value->number != floor(value->number));
    if (as_written || isnan(value->number))
        return cell_string(value->text.text);
    return sweep->keys[key].is_time ? cell_time(micros_round(value->number * (double)SECOND))
                                    : cell_number(CELL_INT, value->number);
}

void sweep_write_row(struct buffer *out, const struct sweep *sweep, size_t row, size_t skip)
{
    const char *separator = "";
    for (size_t key = 0; key < sweep->key_count; key++) {
        if (key == skip)
            continue;
        buffer_format(out, "%s%s=%s", separator, sweep->keys[key].name,
                      sweep_value(sweep, row, key)->text.text);
        separator = " ";
    }
}

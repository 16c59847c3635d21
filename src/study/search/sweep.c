#include "study/search/sweep.h"

#include "base/escape.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "core/settings/rules.h"
#include "input/words.h"

#include <math.h>
#include <stdio.h>

const char *const sweep_other_keys[] = {"rules",    "servers", "rate", "without",
                                        "scenario", "config",  NULL};

enum { OTHER_KEYS = COUNT_OF(sweep_other_keys) - 1 };

static void free_value(struct sweep_value *value)
{
    free(value->names);
    free(value->failure);
    buffer_free(&value->entries);
    for (size_t i = 0; i < value->behind_count; i++)
        buffer_free(&value->behind[i]);
    free(value->behind);
    buffer_free(&value->differences);
    for (struct held_trace *held; (held = value->traces); held_trace_free(held))
        value->traces = held->next;
}

void sweep_free(struct sweep *sweep)
{
    for (struct sweep_key *key = sweep->keys; key < sweep->keys + SWEEP_MAX_KEYS; key++) {
        for (size_t i = 0; i < key->count; i++)
            free_value(&key->values[i]);
        free(key->values);
    }
    *sweep = (struct sweep){0};
}

static bool is_of_type(const struct sweep_key *key, enum parameter_type type)
{
    return key->parameter && key->parameter->type == type;
}

static void set_parameter(struct sweep_key *key, const struct parameter *parameter)
{
    key->parameter = parameter;
    key->is_time = is_of_type(key, PARAMETER_TIME) || is_of_type(key, PARAMETER_MOMENT) ||
                   is_of_type(key, PARAMETER_LIFETIME);
}

/* A dot asks for an option, and then only the keys of its command are worth listing. */
static bool find_option(struct text name, struct text verb, struct sweep_key *key,
                        struct error *error)
{
    const struct order_option *options[VERB_MAX_OPTIONS] = {NULL};
    const char *names[VERB_MAX_OPTIONS + 1] = {NULL};
    size_t wanted = 0;
    size_t index = 0;
    if (text_is(verb, "fit")) { /* which ends in a REPLAY */
        options[0] = option_with_key("replay.faster");
        names[0] = SWEEP_FIT_FASTER;
    } else {
        if (!keyword_parse(verb, "command in a key", order_verbs, &wanted, error))
            return false;
        for (const struct order_option *option = order_options; option->key; option++) {
            if (option->verb == wanted && option_is_key(option)) {
                options[index] = option;
                names[index++] = option->key;
            }
        }
    }
    if (!keyword_parse(name, "key", names, &index, error))
        return false;
    *key = (struct sweep_key){.name = names[index], .kind = SWEEP_OPTION, .option = options[index]};
    set_parameter(key, &key->option->parameter);
    return true;
}

bool sweep_find_key(struct text name, struct sweep_key *key, struct error *error)
{
    const char *names[SETTING_COUNT + OTHER_KEYS + 1] = {NULL};
    struct text verb;
    struct text option;
    size_t index = 0;
    if (text_cut(name, '.', &verb, &option))
        return find_option(name, verb, key, error);
    for (size_t i = 0; i < SETTING_COUNT + OTHER_KEYS; i++)
        names[i] = i < SETTING_COUNT ? setting_table[i].name : sweep_other_keys[i - SETTING_COUNT];
    if (!keyword_parse(name, "key", names, &index, error))
        return false;
    *key = (struct sweep_key){.name = names[index]};
    key->kind = index < SETTING_COUNT ? SWEEP_SETTING
                                      : (enum sweep_kind)(index - SETTING_COUNT + SWEEP_RULES);
    key->setting = index < SETTING_COUNT ? (enum setting_id)index : SETTING_POLICY;
    set_parameter(key, index < SETTING_COUNT ? &setting_table[index] : NULL);
    return true;
}

double sweep_number(const struct sweep_key *key, struct text text)
{
    struct error ignored;
    micros time = 0;
    double number = NAN;
    if (key->is_time)
        return text_is(text, "off") || micros_parse(text, "", &time, &ignored)
                   ? micros_to_seconds(time)
                   : NAN;
    if (text_ends_with(text, "%"))
        return share_parse(text, &number, &ignored) ? number : NAN;
    return number_parse_real(text, "", 0, 1e15, &number, &ignored) ? number : NAN;
}

void sweep_label(struct sweep_value *value, struct text label)
{
    enum { PIECE = 32 }; /* which show() never cuts short */
    char *text = value->text.text;
    size_t length = 0;
    *text = '\0';
    for (uint32_t character = 0; label.length > 0;) {
        const struct text next = {label.bytes, GREATER(utf8_decode(label, &character), 1U)};
        const bool fits = length + PIECE < sizeof value->text.text;
        length += (size_t)snprintf(text + length, sizeof value->text.text - length, "%.16s",
                                   fits ? show(next).text : "...");
        label = text_after(label, fits ? next.length : label.length);
    }
}

bool sweep_parse_value(const struct sweep_key *key, struct text text, struct sweep_value *value,
                       struct error *error)
{
    int64_t servers = 0;
    enum rules_id rules = RULES_RESTART;
    *value = (struct sweep_value){0};
    if (key->kind == SWEEP_SETTING) {
        if (!setting_parse(key->setting, text, &value->change, error))
            return false;
        sweep_label(value, text_of(setting_text(key->setting, &value->change.values).text));
    } else if (key->kind == SWEEP_OPTION) {
        if (!parameter_parse(key->parameter, text, &value->option, error))
            return false;
        sweep_label(value, text_of(parameter_text(key->parameter, value->option).text));
    } else if (key->kind == SWEEP_RULES) {
        if (!rules_parse(text, &rules, error))
            return false;
        value->change = rules_change(rules);
        sweep_label(value, text_of(rules_names[rules]));
    } else if (key->kind == SWEEP_SERVERS) {
        if (!number_parse(text, "the number of servers", 1, MAX_SERVERS, &servers, error))
            return false;
        value->option.count = (uint32_t)servers;
        sweep_label(value, text_of(real_text((double)servers).text));
    } else {
        if (!rate_parse(text, &value->option.real, error))
            return false;
        sweep_label(value, text_of(real_text(value->option.real).text));
    }
    value->number = sweep_number(key, text_of(value->text.text));
    value->is_word = is_letter(value->text.text[0]) && text.length > 0 && is_letter(text.bytes[0]);
    return true;
}

void sweep_apply(const struct sweep_key *key, const struct sweep_value *value,
                 struct variant *variant)
{
    struct setting_change *held = &variant->held;
    variant->failure = variant->failure ? variant->failure : value->failure;
    if (key->kind == SWEEP_SETTING) {
        settings_apply(&held->values, &value->change);
        held->resizes_pool = held->resizes_pool || value->change.resizes_pool;
        if (key->setting == SETTING_WORKERS)
            variant->workers = value->change.values.workers;
    } else if (key->kind == SWEEP_RULES) {
        struct settings bundle = value->change.values;
        settings_apply(&bundle, held); /* a compared setting holds over the rules */
        held->values = bundle;
        held->picks_rules = true;
    } else if (key->kind == SWEEP_OPTION) {
        variant_amend(variant, (struct amendment){key->option, value->option});
    } else if (key->kind == SWEEP_SERVERS) {
        variant->servers = value->option.count;
    } else if (key->kind == SWEEP_RATE) {
        variant->rate = value->option.real;
    }
    held->given = settings_either(held->given, value->change.given);
}

struct sweep_value *sweep_extend(struct sweep_key *key, struct text label, struct error *error)
{
    if (!RESERVE(key->values, key->capacity, key->count + 1)) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    struct sweep_value *value = &key->values[key->count++];
    *value = (struct sweep_value){.number = NAN};
    sweep_label(value, label);
    return value;
}

static bool add_value(struct sweep_key *key, struct text text, struct error *error)
{
    struct sweep_value *value = sweep_extend(key, text, error);
    if (!value || key->kind != SWEEP_WITHOUT)
        return value && sweep_parse_value(key, text, value, error);
    value->names = memory_string(text); /* what they name depends on the scenario */
    return value->names || FAIL_MEMORY(error);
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

static bool takes_times(const struct sweep_key *key)
{
    return key->is_time || is_of_type(key, PARAMETER_DISTRIBUTION);
}

/* An end or the step of a range, in millionths. */
static bool parse_mark(const struct sweep_key *key, struct text text, micros *mark,
                       struct error *error)
{
    if (is_of_type(key, PARAMETER_SHARE) && text_ends_with(text, "%"))
        return number_scan((struct text){text.bytes, text.length - 1}, SECOND / 100, mark) ==
               NUMBER_EXACT;
    return micros_parse(text, "", mark, error);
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
    struct text step = text_ends_with(to, "%") ? TEXT("1%") : TEXT("1");
    micros first = 0;
    micros last = 0;
    micros stride = 0;
    cut_at_dots(to, &to, &step);
    if ((!takes_times(key) && has_letters(range)) || !parse_mark(key, from, &first, error) ||
        !parse_mark(key, to, &last, error) || !parse_mark(key, step, &stride, error) ||
        last < first || stride == 0)
        return FAIL_AT(
            error, range,
            "'%s' is no range; write one upwards, as 8..16, or with a step, as 10..90..20",
            show(range).text);
    if ((last - first) / stride >= SWEEP_MAX_ROWS)
        return FAIL_AT(error, range, "the range has more than the limit of %d values",
                       SWEEP_MAX_ROWS);
    for (micros value = first; value <= last; value += stride) {
        char written[sizeof(struct numeral) + 1];
        snprintf(written, sizeof written, "%s%s", text_starts_with(from, "+") ? "+" : "",
                 micros_seconds_text(value).text);
        if (!add_value(key, text_of(written), error)) {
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

static bool add_word(struct sweep_key *key, struct text word, struct sweep_files *files,
                     struct error *error)
{
    struct text from;
    struct text to;
    if (files && (key->kind == SWEEP_SCENARIO || key->kind == SWEEP_CONFIG ||
                  (key->kind == SWEEP_SETTING && key->setting == SETTING_POLICY &&
                   text_ends_with(word, ".lua"))))
        return files->add(files, key, word, error);
    const bool may_range = key->kind != SWEEP_WITHOUT || !has_letters(word);
    return may_range && cut_at_dots(word, &from, &to) ? add_range(key, word, from, to, error)
                                                      : add_value(key, word, error);
}

bool sweep_add(struct sweep *sweep, struct text name, struct text values, struct sweep_files *files,
               struct error *error)
{
    if (sweep->key_count == SWEEP_MAX_KEYS)
        return FAIL_AT(error, name, "at most %d keys can be compared at once", SWEEP_MAX_KEYS);
    struct sweep_key *key = &sweep->keys[sweep->key_count];
    if (!sweep_find_key(name, key, error) || !word_unquote(values, &values, error))
        return false;
    if ((key->kind == SWEEP_WITHOUT && sweep_has(sweep, SWEEP_SERVERS)) ||
        (key->kind == SWEEP_SERVERS && sweep_has(sweep, SWEEP_WITHOUT)))
        return FAIL_AT(error, name, "give servers= or without=, not both");
    for (size_t i = 0; i < sweep->key_count; i++)
        if (sweep->keys[i].name == key->name ||
            (key->option && sweep->keys[i].option == key->option))
            return FAIL_AT(error, name, "%s is given twice; list its values with commas",
                           key->name);
    if (values.length == 0 || text_ends_with(values, ","))
        return FAIL_AT(error, name, "%s needs values, separated by commas and no spaces",
                       key->name);
    while (values.length > 0) {
        const struct text value = take_value(&values);
        if (!add_word(key, value, files, error))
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

const struct sweep_value *sweep_value_of(const struct sweep *sweep, size_t row,
                                         enum sweep_kind kind)
{
    for (size_t key = 0; key < sweep->key_count; key++)
        if (sweep->keys[key].kind == kind)
            return sweep_value(sweep, row, key);
    return NULL;
}

struct text sweep_entries(const struct sweep *sweep, size_t row, struct text live)
{
    const struct sweep_value *config = sweep_value_of(sweep, row, SWEEP_CONFIG);
    size_t scenario = 0;
    for (size_t key = 0; key < sweep->key_count; key++) {
        if (sweep->keys[key].kind == SWEEP_SCENARIO) {
            scenario = sweep_value_index(sweep, row, key);
            live = buffer_text(&sweep->keys[key].values[scenario].entries);
        }
    }
    return config ? buffer_text(&config->behind[scenario]) : live;
}

struct variant sweep_variant(const struct sweep *sweep, size_t row)
{
    struct variant variant = {0};
    for (size_t key = 0; key < sweep->key_count; key++)
        sweep_apply(&sweep->keys[key], sweep_value(sweep, row, key), &variant);
    return variant;
}

struct cell sweep_value_cell(const struct sweep_key *key, const struct sweep_value *value,
                             bool for_people)
{
    const bool as_written = for_people && (key->is_time || is_of_type(key, PARAMETER_SHARE) ||
                                           value->number != floor(value->number));
    if (as_written || isnan(value->number) || value->is_word)
        return cell_string(value->text.text);
    return key->is_time ? cell_time(micros_round(value->number * (double)SECOND))
                        : cell_number(CELL_INT, value->number);
}

struct cell sweep_cell(const struct sweep *sweep, size_t row, size_t key, bool for_people)
{
    return sweep_value_cell(&sweep->keys[key], sweep_value(sweep, row, key), for_people);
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

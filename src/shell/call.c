#include "shell/call.h"

#include "base/escape.h"

/* Only a request's verb can be followed by a comma. */
RARE static void find_verb_before_comma(struct prepared *prepared)
{
    struct text verb;
    struct text rest;
    if (!text_cut(prepared->words.first[0], ',', &verb, &rest))
        return;
    const struct command *command = command_find(verb);
    prepared->commas = command && command->is_request;
    if (prepared->commas) {
        prepared->command = command;
        prepared->words.first[0] = verb;
    }
}

/* No branch here depends on the verb, which the processor could not predict. */
void prepare_line(struct prepared *prepared, struct text line, struct line_tools *tools)
{
    const struct words *words = &prepared->words;
    prepared->line = line;
    prepared->commas = false;
    words_split(line, &prepared->words);
    prepared->command = command_find_padded(&tools->verbs, words->first[0]);
    if (!prepared->command)
        find_verb_before_comma(prepared);
    key_make_padded(&tools->secret, words->first[1], &prepared->keys[0]);
    key_make_padded(&tools->secret, words->first[2], &prepared->keys[1]);
}

static void append_usage(const struct command *command, struct error *error)
{
    if (!command->advise)
        error_append(error, "; write %s%s%s", command->name.bytes, *command->usage ? " " : "",
                     command->usage);
}

bool call_advise(const struct call *call, struct text before, struct error *error)
{
    if (call->command->advise && error->kind == ERROR_INPUT)
        call->command->advise(before, call->line, error);
    return false;
}

bool call_fail_missing(const struct call *call, const char *what, struct error *error)
{
    error_set(error, ERROR_INPUT, text_end(text_trim(call->line)), "%s is missing", what);
    append_usage(call->command, error);
    return false;
}

static bool fail_unknown_option(const struct call *call, struct text key, struct error *error)
{
    struct suggestion suggestion = {.typed = key};
    const struct option_names names = command_option_names(call->command, true);
    for (const char *const *name = names.of; *name; name++)
        suggestion_offer(&suggestion, *name);
    error_set(error, ERROR_INPUT, key.bytes, "%s has no option '%s'", call->command->name.bytes,
              show(key).text);
    enum setting_id setting = SETTING_POLICY;
    if (setting_find(key, &setting))
        error_append(error, "; it is a setting, so write SET %s=... first",
                     setting_table[setting].name);
    else if (!suggestion_append(&suggestion, error))
        append_usage(call->command, error);
    return false;
}

bool call_fail_extra(const struct call *call, struct text word, struct error *error)
{
    struct text key;
    struct text value;
    if (text_cut(word, '=', &key, &value) && key.length > 0)
        return fail_unknown_option(call, key, error);
    error_set(error, ERROR_INPUT, word.bytes, "'%s' is one argument too many", show(word).text);
    append_usage(call->command, error);
    return false;
}

static const char *option_in(const struct command *command, struct text word, struct text *value)
{
    struct text key;
    return text_cut(word, '=', &key, value) ? command_option(command, key) : NULL;
}

static bool add_option(struct call *call, const char *option, struct text word, struct text value,
                       struct error *error)
{
    struct text earlier;
    if (call_option(call, option, &earlier))
        return FAIL_AT(error, word, "%s= is given twice", option);
    if (!word_unquote(value, &value, error))
        return false;
    if (value.length == 0)
        return FAIL_AT(error, word, "%s= needs a value, with no space after the '='", option);
    call->options[call->option_count].name = option;
    call->options[call->option_count++].value = value;
    return true;
}

/* Ids are any bytes but white space, so only other operands can be quoted. */
static bool take_operand(const struct call *call, bool commas, struct text *rest, struct text *word)
{
    const struct command *command = call->command;
    if (commas)
        return word_take_field(rest, word);
    const struct text ahead = text_trim_start(*rest);
    const bool required = call->count < command->required;
    const enum completion kind = command->completes[0];
    const bool quoted_file =
        kind == COMPLETE_FILE && (text_starts_with(ahead, "\"") || text_starts_with(ahead, "'"));
    const bool optional_id = (command->is_request || kind == COMPLETE_CONNECTION) &&
                             !text_starts_with(ahead, "#") && !text_starts_with(ahead, "to=");
    return (required || optional_id) && !quoted_file ? word_take(rest, word)
                                                     : word_take_argument(rest, word);
}

static bool check_field(const struct call *call, struct text field, struct error *error)
{
    struct text rest = field;
    struct text word;
    if (field.length == 0 && call->count < call->command->required)
        return FAIL_AT(error, field, "this field is empty");
    word_take(&rest, &word);
    return rest.length == 0 ||
           FAIL_AT(error, field, "'%s' has white space in it; separate the fields by commas only",
                   show(field).text);
}

APART static bool bind(struct call *call, struct text rest, bool commas, struct error *error)
{
    const struct command *command = call->command;
    call->count = 0;
    call->remainder = rest;
    if (command->remainder == REMAINDER_TEXT)
        return true;
    for (struct text word, value; take_operand(call, commas, &rest, &word);) {
        const char *option =
            call->count < command->required ? NULL : option_in(command, word, &value);
        if (commas && !check_field(call, word, error))
            return false;
        if (option) {
            if (!add_option(call, option, word, value, error))
                return false;
        } else if (call->count < command->required + command->optional) {
            const bool stray_option =
                call->count >= command->required && !command->is_request &&
                text_contains(word, '=') && command->completes[0] != COMPLETE_CONNECTION &&
                command->completes[0] != COMPLETE_SERVER && command->completes[0] != COMPLETE_FILE;
            if (stray_option)
                return call_fail_extra(call, word, error);
            call->operands[call->count++] = word;
            call->remainder = rest;
        } else if (command->remainder == REMAINDER_NONE) {
            return call_fail_extra(call, word, error);
        }
    }
    return call->count + command->last_may_lack >= command->required ||
           call_fail_missing(call, "an argument", error);
}

bool call_bind_text(struct call *call, const struct command *command, struct text verb,
                    struct text text, struct error *error)
{
    call->command = command;
    call->at = NULL;
    call->line = text;
    call->option_count = 0;
    return bind(call, text_after(text, verb.length), false, error);
}

bool call_bind(struct call *call, const struct prepared *prepared, struct error *error)
{
    const struct command *command = prepared->command;
    const struct words *words = &prepared->words;
    call->command = command;
    call->at = NULL;
    call->line = text_between(words->first[0].bytes, text_end(prepared->line));
    call->option_count = 0;
    if (!command->is_request || prepared->commas || words->more ||
        words->count != command->required + 1U)
        return bind(call, text_after(call->line, words->first[0].length + prepared->commas),
                    prepared->commas, error);
    /* The usual request: its words are its operands, and nothing follows. */
    call->operands[0] = words->first[1];
    call->operands[1] = words->first[2];
    call->count = command->required;
    return true;
}

bool call_take_word(const struct call *call, struct text *remainder, struct text *word)
{
    struct text value;
    while (word_take_argument(remainder, word))
        if (!option_in(call->command, *word, &value))
            return true;
    return false;
}

bool call_option(const struct call *call, const char *name, struct text *value)
{
    *value = TEXT("");
    for (uint32_t i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i].name, name) == 0)
            *value = call->options[i].value;
    return value->length > 0;
}

bool call_option_number(const struct call *call, const char *name, int64_t least, int64_t most,
                        int64_t *value, struct error *error)
{
    struct text text;
    return !call_option(call, name, &text) || number_parse(text, name, least, most, value, error);
}

bool call_option_time(const struct call *call, const char *name, micros *value, struct error *error)
{
    struct text text;
    return !call_option(call, name, &text) || micros_parse(text, name, value, error);
}

bool call_option_switch(const struct call *call, const char *name, bool *value, struct error *error)
{
    struct text text;
    size_t index = *value;
    if (call_option(call, name, &text) &&
        !keyword_parse(text, "value", switch_keywords, &index, error))
        return false;
    *value = index == 1;
    return true;
}

bool call_count(const struct call *call, const char *what, int64_t most, int64_t *value,
                struct error *error)
{
    return call->count == 0 || number_parse(call->operands[0], what, 1, most, value, error);
}

#include "shell/complete.h"

#include "core/settings/rules.h"
#include "import/log/formats.h"
#include "shell/commands/drive/settings.h"
#include "shell/commands/scripts/subject.h"
#include "shell/commands/teach/help.h"
#include "shell/offers.h"
#include "teach/lessons.h"

static bool is_given(struct text arguments, const char *option)
{
    struct text key;
    struct text value;
    for (struct text word; word_take_argument(&arguments, &word);)
        if (text_cut(word, '=', &key, &value) && text_is(key, option))
            return true;
    return false;
}

static void offer_number(struct completions *completions, uint32_t number)
{
    struct numeral digits;
    offer_exact(completions, text_between(digits.text, number_write(digits.text, number)));
}

static void offer_settings(struct completions *completions, bool of_shell, const char *suffix)
{
    for (size_t id = 0; id < SETTING_COUNT; id++)
        offer(completions, setting_table[id].name, suffix);
    for (size_t id = 0; of_shell && id < SHELL_SETTING_COUNT; id++)
        offer(completions, shell_settings[id].name, suffix);
}

/* What MAX can search over. */
static void offer_quantities(struct completions *completions)
{
    for (size_t id = 0; id < SETTING_COUNT; id++)
        if (parameter_is_quantity(&setting_table[id]))
            offer(completions, setting_table[id].name, "");
    offer(completions, "servers", "");
    offer(completions, "rate", "");
    offer(completions, SWEEP_FIT_FASTER, "");
    for (const struct order_option *option = order_options; option->key; option++)
        if (parameter_is_quantity(&option->parameter))
            offer(completions, option->key, "");
}

/* COMPARE's keys that are no settings. */
static void offer_other_keys(struct completions *completions)
{
    offer_all(completions, sweep_other_keys, "=");
    offer(completions, SWEEP_FIT_FASTER, "=");
    for (const struct order_option *option = order_options; option->key; option++)
        if (option_is_key(option))
            offer(completions, option->key, "=");
}

static void offer_policies(struct completions *completions)
{
    for (const struct policy *const *policy = policies; *policy; policy++)
        offer(completions, (*policy)->name, "");
}

static void offer_log_formats(struct completions *completions)
{
    for (const struct log_format *format = log_formats; format->names; format++)
        if (format->summary)
            offer(completions, format->names, "");
}

static void offer_servers(struct completions *completions, const struct core *core)
{
    for (server_id server = 0; server < core_servers(core); server++) {
        struct default_name spare;
        offer_number(completions, core_number(core, server));
        if (core_server(core, server).named ||
            (completions->word.length > 0 && completions->word.bytes[0] == 's'))
            offer_exact(completions, core_server_name(core, server, &spare));
    }
}

static void offer_kind(struct completions *completions, const struct core *core,
                       enum completion kind, const char *const *keywords)
{
    static const char *const laws[] = {"const(",  "exp(",         "uniform(", "lognormal(",
                                       "pareto(", "percentiles(", "forever",  NULL};
    object_id object = 0;
    switch (kind) {
    case COMPLETE_CONNECTION:
        for (connection_id connection = core_live_from(core, 0); connection != NO_CONNECTION;
             connection = core_live_from(core, connection + 1))
            offer_exact(completions, core_connection(core, connection).who.id);
        offer_all(completions, core_uses_path(core) ? keywords : NULL, "");
        break;
    case COMPLETE_OBJECT:
        for (struct text name; core_next_object(core, &object, &name);)
            offer_exact(completions, name);
        break;
    case COMPLETE_SERVER:
        offer_servers(completions, core);
        break;
    case COMPLETE_FILE:
        completions->files = true;
        break;
    case COMPLETE_SETTING:
    case COMPLETE_SWEEP:
        if (keywords == rules_names) {
            for (size_t id = 0; id < SETTING_COUNT; id++)
                if (setting_table[id].group == SETTINGS_OF_RULES)
                    offer(completions, setting_table[id].name, "=");
            break;
        }
        offer_settings(completions, kind == COMPLETE_SETTING, "=");
        if (kind == COMPLETE_SWEEP)
            offer_other_keys(completions);
        else
            offer_all(completions, keywords, "");
        break;
    case COMPLETE_QUANTITY:
        offer_quantities(completions);
        break;
    case COMPLETE_BOUND:
    case COMPLETE_FIGURE:
        for (size_t id = 0; id < FIGURE_COUNT; id++)
            offer(completions, figure_table[id].name, kind == COMPLETE_BOUND ? "=" : "");
        offer_class_figures(completions, core, kind == COMPLETE_BOUND ? "=" : "");
        offer_all(completions, keywords, "");
        break;
    case COMPLETE_TOPIC:
    case COMPLETE_SCHEDULED:
        for (const struct command *const *command = commands; *command; command++)
            if (kind == COMPLETE_TOPIC || (*command)->can_be_scheduled)
                offer(completions, (*command)->name.bytes, "");
        if (kind == COMPLETE_TOPIC) {
            offer_settings(completions, true, "");
            offer_policies(completions);
            offer_all(completions, help_topics, "");
        }
        break;
    case COMPLETE_LOG_FORMAT:
        offer_log_formats(completions);
        break;
    case COMPLETE_DISTRIBUTION:
        offer_all(completions, laws, "");
        break;
    case COMPLETE_KEYWORD:
        offer_all(completions, keywords, "");
        break;
    case COMPLETE_SUBJECT:
    case COMPLETE_NOTHING:
        break;
    }
}

static void offer_values(struct completions *completions, const struct core *core,
                         const struct parameter *parameter)
{
    if (parameter == &setting_table[SETTING_POLICY])
        offer_policies(completions);
    else if (parameter->type == PARAMETER_DISTRIBUTION || parameter->type == PARAMETER_LIFETIME)
        offer_kind(completions, core, COMPLETE_DISTRIBUTION, NULL);
    offer_all(completions, parameter->keywords, "");
}

/* The values of SET's or COMPARE's key; false if there is no such key. */
static bool offer_setting_values(struct completions *completions, const struct core *core,
                                 struct text key)
{
    const struct parameter *setting = setting_named(key);
    if (setting)
        offer_values(completions, core, setting);
    else if (text_is(key, "rules"))
        offer_all(completions, rules_names, "");
    return setting != NULL;
}

static void keep_after_last(struct text *word, char separator)
{
    for (struct text before, after; text_cut(*word, separator, &before, &after);)
        *word = after;
}

/* The values of COMPARE's keys that are no settings. */
static void offer_key_values(struct completions *completions, const struct core *core,
                             struct text name)
{
    struct sweep_key key;
    struct error unknown;
    if (!sweep_find_key(name, &key, &unknown))
        return;
    if (key.kind == SWEEP_SCENARIO || key.kind == SWEEP_CONFIG) {
        completions->files = true;
    } else if (key.kind == SWEEP_WITHOUT) {
        const size_t length = completions->word.length;
        keep_after_last(&completions->word, '+');
        if (completions->word.length == length)
            offer(completions, "none", "");
        offer_servers(completions, core);
    } else if (key.kind == SWEEP_OPTION) {
        offer_values(completions, core, key.parameter);
    }
}

/* The place in a command's arguments that the word stands at. */
struct slot {
    const struct command *command; /* after AT's time, the one that is scheduled */
    uint32_t position;             /* among the operands */
    struct text previous;
};

/* Takes the next word. An id is taken as it stands, as it may hold quotes, brackets or a #. */
static bool take_word_at(const struct command *command, uint32_t position, struct text *rest,
                         struct text *word)
{
    const bool is_id = (command->is_request && position < command->required) ||
                       (position == 1 && command->completes[1] == COMPLETE_SUBJECT);
    return is_id ? word_take(rest, word) : word_take_argument(rest, word);
}

static void move_past(struct slot *slot, struct text word)
{
    const struct command *command = slot->command;
    const struct command *inner = slot->position == 1 && command->completes[1] == COMPLETE_SCHEDULED
                                      ? command_find(word)
                                      : NULL;
    struct text key;
    struct text value;
    if (inner && inner->can_be_scheduled)
        *slot = (struct slot){.command = inner};
    else if (slot->position < command->required || !text_cut(word, '=', &key, &value) ||
             !command_option(command, key))
        slot->position++;
    slot->previous = text_is(word, "=") ? slot->previous : word;
}

/* Finds the last word, which may be empty, and its slot. False within a comment. */
static bool find_slot(struct text rest, struct slot *slot, struct text *word)
{
    const char *end = text_end(rest);
    while (text_trim_start(rest).length > 0) {
        if (!take_word_at(slot->command, slot->position, &rest, word))
            return false;
        if (rest.length == 0) {
            *word = text_between(word->bytes, end); /* with any space that a quote holds */
            return true;
        }
        move_past(slot, *word);
    }
    *word = text_between(end, end);
    return true;
}

static bool is_expect(const struct command *command)
{
    return command->keywords == subject_keywords;
}

/* What follows the first word of EXPECT or ASK. */
static enum completion kind_after_subject(const struct command *command, struct text subject)
{
    if (text_is(subject, "server"))
        return COMPLETE_CONNECTION;
    if (is_expect(command))
        return subject_is_fact(subject) ? COMPLETE_SERVER : COMPLETE_NOTHING;
    if (text_is(subject, "best"))
        return COMPLETE_FIGURE;
    return text_is(subject, "load") ? COMPLETE_SERVER : COMPLETE_NOTHING;
}

static enum completion kind_at(const struct core *core, struct slot slot)
{
    const struct command *command = slot.command;
    if (command->remainder == REMAINDER_WORDS && command->completes[1] == COMPLETE_NOTHING)
        return command->completes[0];
    if (command->completes[0] == COMPLETE_QUANTITY && slot.position > 0)
        return command->completes[1];
    if (slot.position >= MAX_OPERANDS || (command->remainder == REMAINDER_NONE &&
                                          slot.position >= command->required + command->optional))
        return COMPLETE_NOTHING;
    const enum completion kind = command->completes[slot.position];
    if (kind == COMPLETE_SUBJECT)
        return kind_after_subject(command, slot.previous);
    if (kind == COMPLETE_OBJECT &&
        (slot.position == 2) != (core_settings(core)->dialect == DIALECT_JUPYTER))
        return COMPLETE_NOTHING;
    return kind;
}

/* Completes after key=; false if the word has no such key. */
static bool complete_value(const struct core *core, const struct command *command,
                           enum completion kind, struct completions *completions)
{
    struct text key;
    struct text value;
    if (!text_cut(completions->word, '=', &key, &value))
        return false;
    const struct command_option *option = command_own_option(command, key);
    const struct parameter *parameter = command_parameter(command, key);
    if (!option && !parameter && kind != COMPLETE_SETTING && kind != COMPLETE_SWEEP &&
        !is_expect(command))
        return false;
    completions->word = value;
    if (!option || option->value != COMPLETE_FILE) {
        keep_after_last(&value, ')');
        if (text_contains(value, '('))
            return true; /* among a distribution's numbers */
        keep_after_last(&completions->word, ',');
    }
    if (option)
        offer_kind(completions, core, option->value, option->keywords);
    else if (parameter)
        offer_values(completions, core, parameter);
    else if (!offer_setting_values(completions, core, key) && kind == COMPLETE_SWEEP)
        offer_key_values(completions, core, key);
    return true;
}

static void offer_lessons(struct completions *completions, const struct shell *shell)
{
    for (uint32_t number = 1; number <= lesson_count(); number++)
        offer_number(completions, number);
    if (shell->pause.prompt)
        offer(completions, "stop", "");
    completions->files = completions->word.length > 0;
}

static void complete_arguments(struct shell *shell, const struct command *command,
                               struct text arguments, struct completions *completions)
{
    const struct core *core = shell_core(shell);
    struct slot slot = {.command = command, .previous = TEXT("")};
    if (!find_slot(arguments, &slot, &completions->word))
        return;
    command = slot.command;
    const struct text word = completions->word;
    const struct text before = text_between(arguments.bytes, word.bytes);
    const enum completion kind = kind_at(core, slot);
    const bool takes_options = slot.position >= command->required;
    if (takes_options && complete_value(core, command, kind, completions))
        return;
    if (kind == COMPLETE_SETTING && offer_setting_values(completions, core, slot.previous))
        return; /* SET policy first */
    if (is_expect(command) && slot.position == 0)
        offer_settings(completions, false, "");
    if (is_expect(command) && slot.position == 2)
        offer_setting_values(completions, core, slot.previous); /* EXPECT policy = first */
    offer_kind(completions, core, kind,
               kind == COMPLETE_FIGURE && slot.position > 0 ? NULL : command->keywords);
    if (kind == COMPLETE_FILE) {
        if (text_is(command->name, "LESSON"))
            offer_lessons(completions, shell);
        if (text_is(command->name, "CHECK") && text_contains(word, ' ')) {
            keep_after_last(&completions->word, ' ');
            completions->within_command = true;
        }
        return;
    }
    /* Options would crowd out the operands, so they come only when nothing else does. */
    if (!takes_options || (word.length == 0 && (command->is_request || completions->count > 0)))
        return;
    const struct option_names names =
        command_option_names(command, kind != COMPLETE_SETTING || slot.position == 0);
    for (const char *const *name = names.of; *name; name++)
        if (!is_given(before, *name))
            offer(completions, *name, "=");
}

/* CONNECT,c1,u1,o1 */
static void complete_fields(const struct core *core, const struct command *command,
                            struct text fields, struct completions *completions)
{
    struct slot slot = {.command = command, .previous = TEXT("")};
    for (struct text field, rest; text_cut(fields, ',', &field, &rest); fields = rest)
        slot.position++;
    completions->word = text_trim_start(fields);
    offer_kind(completions, core, kind_at(core, slot), NULL);
}

static void offer_verbs(struct completions *completions)
{
    for (const struct command *const *command = commands; *command; command++) {
        offer(completions, (*command)->name.bytes, "");
        if ((*command)->alias && is_letter((*command)->alias[0]))
            offer(completions, (*command)->alias, "");
    }
}

void complete(struct shell *shell, struct text line, struct completions *completions)
{
    keep_after_last(&line, '\n');
    line = text_trim_start(line);
    *completions = (struct completions){.word = line};
    struct text verb;
    struct text rest;
    const struct command *command = text_cut(line, ',', &verb, &rest) ? command_find(verb) : NULL;
    if (command && command->is_request) {
        completions->in_fields = true;
        complete_fields(shell_core(shell), command, rest, completions);
        return;
    }
    rest = line;
    if (!word_take(&rest, &verb) || rest.length == 0)
        offer_verbs(completions);
    else if ((command = command_find(verb)))
        complete_arguments(shell, command, rest, completions);
}

#include "shell/complete.h"

#include "core/rules.h"
#include "core/server_names.h"
#include "shell/commands/help.h"
#include "shell/commands/pool.h"
#include "shell/commands/settings.h"

enum { MOST_CANDIDATES = 100000 };

/* Ids are offered only if they can be shown as they are. */
static void offer_exact(struct completions *completions, struct text candidate)
{
    const struct text word = completions->word;
    if (candidate.length == 0 || candidate.length < word.length ||
        !text_equal(word, (struct text){candidate.bytes, word.length}) ||
        completions->count == MOST_CANDIDATES ||
        !text_equal(candidate, text_of(show(candidate).text)))
        return;
    buffer_add(&completions->found, candidate);
    buffer_add_char(&completions->found, '\0');
    completions->count++;
}

/* A keyword matches in any case, and goes on in the case of the last letter typed. */
static void offer(struct completions *completions, const char *keyword, const char *suffix)
{
    const struct text word = completions->word;
    if (word.length > strlen(keyword))
        return;
    bool upper = is_letter(keyword[0]) && keyword[0] != to_lower(keyword[0]);
    for (size_t i = 0; i < word.length; i++) {
        if (to_lower(word.bytes[i]) != to_lower(keyword[i]))
            return;
        upper = is_letter(word.bytes[i]) ? word.bytes[i] != to_lower(word.bytes[i]) : upper;
    }
    buffer_add(&completions->found, word);
    for (const char *c = keyword + word.length; *c; c++)
        buffer_add_char(&completions->found,
                        (char)(upper && is_letter(*c) ? to_lower(*c) - 'a' + 'A' : to_lower(*c)));
    buffer_add(&completions->found, (struct text){suffix, strlen(suffix) + 1});
    completions->count++;
}

static void offer_all(struct completions *completions, const char *const *keywords,
                      const char *suffix)
{
    for (; keywords && *keywords; keywords++)
        offer(completions, *keywords, suffix);
}

static void offer_options(struct completions *completions, const struct command_option *option)
{
    for (; option && option->name; option++)
        offer(completions, option->name, "=");
}

static void offer_settings(struct completions *completions, bool of_shell, const char *suffix)
{
    for (size_t id = 0; id < SETTING_COUNT; id++)
        offer(completions, setting_table[id].name, suffix);
    for (size_t id = 0; of_shell && id < SHELL_SETTING_COUNT; id++)
        offer(completions, shell_settings[id].name, suffix);
}

static void offer_policies(struct completions *completions)
{
    for (const struct policy *const *policy = policies; *policy; policy++)
        offer(completions, (*policy)->name, "");
}

static void offer_servers(struct completions *completions, const struct core *core)
{
    for (server_id server = 0; server < core->pool.count; server++) {
        struct numeral number;
        struct default_name spare;
        offer_exact(
            completions,
            text_between(number.text, number_write(number.text, core_number(core, server))));
        if (server_is_named(&core->pool, server) ||
            (completions->word.length > 0 && completions->word.bytes[0] == 's'))
            offer_exact(completions, server_name(&core->pool, server, &spare));
    }
}

static void offer_kind(struct completions *completions, const struct core *core,
                       enum completion kind, const char *const *keywords)
{
    static const char *const laws[] = {"const(",  "exp(",    "uniform(", "lognormal(",
                                       "pareto(", "forever", NULL};
    static const char *const sweep_keys[] = {"rules", "servers", "rate", NULL};
    const struct connections *connections = &core->connections;
    switch (kind) {
    case COMPLETE_CONNECTION:
        for (connection_id connection = 0; connection < connections->used; connection++)
            if (connections->records[connection].state != CONNECTION_FREE)
                offer_exact(completions, connection_id_text(connections, connection));
        break;
    case COMPLETE_OBJECT:
        for (object_id object = 0; object < connections->objects_used; object++)
            if (connections->objects[object].connections > 0)
                offer_exact(completions, object_name(connections, object));
        break;
    case COMPLETE_SERVER:
        offer_servers(completions, core);
        break;
    case COMPLETE_FILE:
        completions->files = true;
        break;
    case COMPLETE_SETTING:
    case COMPLETE_SWEEP:
        offer_settings(completions, kind == COMPLETE_SETTING, "=");
        offer_all(completions, kind == COMPLETE_SWEEP ? sweep_keys : NULL, "=");
        break;
    case COMPLETE_BOUND:
    case COMPLETE_FIGURE:
        for (size_t id = 0; id < FIGURE_COUNT; id++)
            offer(completions, figure_table[id].name, kind == COMPLETE_BOUND ? "=" : "");
        offer_all(completions, keywords, "");
        break;
    case COMPLETE_TOPIC:
    case COMPLETE_SCHEDULED:
        for (const struct command *const *command = commands; *command; command++)
            if (kind == COMPLETE_TOPIC || command_changes_pool(*command))
                offer(completions, (*command)->name.bytes, "");
        if (kind == COMPLETE_TOPIC) {
            offer_settings(completions, true, "");
            offer_policies(completions);
            offer_all(completions, help_topics, "");
        }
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

/* The values of SET's or COMPARE's key; false if there is no such key. */
static bool offer_setting_values(struct completions *completions, const struct core *core,
                                 struct text key)
{
    const struct setting *setting = setting_named(key);
    if (setting && setting->type == SETTING_IS_POLICY)
        offer_policies(completions);
    else if (setting && setting->type == SETTING_IS_DELAY)
        offer_kind(completions, core, COMPLETE_DISTRIBUTION, NULL);
    offer_all(completions,
              setting                 ? setting->keywords
              : text_is(key, "rules") ? rules_names
                                      : NULL,
              "");
    return setting != NULL;
}

static void keep_after_last(struct text *word, char separator)
{
    for (struct text before, after; text_cut(*word, separator, &before, &after);)
        *word = after;
}

static void complete_arguments(const struct core *core, const struct command *command,
                               struct text before, struct completions *completions)
{
    uint32_t position = 0;
    struct text word;
    struct text key;
    struct text value;
    struct text previous = TEXT("");
    for (; word_take(&before, &word); previous = text_is(word, "=") ? previous : word) {
        const struct command *inner = position == 1 && command->completes[1] == COMPLETE_SCHEDULED
                                          ? command_find(word)
                                          : NULL;
        if (inner && command_changes_pool(inner)) {
            command = inner;
            position = 0;
        } else if (position < command->required || !text_cut(word, '=', &key, &value) ||
                   !command_option(command, key)) {
            position++;
        }
    }
    const bool repeats =
        command->remainder == REMAINDER_WORDS && command->completes[1] == COMPLETE_NOTHING;
    const bool has_operand =
        command->remainder != REMAINDER_NONE || position < command->required + command->optional;
    enum completion kind = repeats                                  ? command->completes[0]
                           : has_operand && position < MAX_OPERANDS ? command->completes[position]
                                                                    : COMPLETE_NOTHING;
    if (kind == COMPLETE_SUBJECT)
        kind = text_is(previous, "server") ? COMPLETE_CONNECTION
               : text_is(previous, "load") ? COMPLETE_SERVER
                                           : COMPLETE_NOTHING;
    if (kind == COMPLETE_OBJECT && (position == 2) != (core->settings.dialect == DIALECT_JUPYTER))
        kind = COMPLETE_NOTHING;

    const bool takes_settings = kind == COMPLETE_SETTING || kind == COMPLETE_SWEEP;
    if (position >= command->required && text_cut(completions->word, '=', &key, &value)) {
        const struct command_option *option = command_option(command, key);
        if (option || takes_settings) {
            completions->word = value;
            if (!option || option->value != COMPLETE_FILE)
                keep_after_last(&completions->word, ',');
            if (option)
                offer_kind(completions, core, option->value, option->keywords);
            else
                offer_setting_values(completions, core, key);
            return;
        }
    }
    if (kind == COMPLETE_SETTING && offer_setting_values(completions, core, previous))
        return; /* SET policy first */
    offer_kind(completions, core, kind, command->keywords);
    /* Options would crowd out the operands, so they come only when nothing else does. */
    if (position >= command->required && !command->is_request &&
        (completions->count == 0 || completions->word.length > 0)) {
        offer_options(completions, command->options);
        offer_options(completions, command->writes ? writing_options : NULL);
    } else if (position >= command->required && completions->word.length > 0) {
        offer_options(completions, command->options);
    }
}

/* The word starts after the last white space that is not within quotes. */
static struct text last_word(struct text line)
{
    struct text word = text_after(line, line.length);
    for (struct text rest = line, taken; word_take_argument(&rest, &taken);)
        if (rest.length == 0)
            word = text_between(taken.bytes, text_end(line));
    return word;
}

void complete(struct shell *shell, struct text line, struct completions *completions)
{
    keep_after_last(&line, '\n');
    *completions = (struct completions){.word = last_word(line)};
    struct text before = text_between(line.bytes, completions->word.bytes);
    struct text verb;
    if (word_take(&before, &verb)) {
        if (command_find(verb))
            complete_arguments(shell_core(shell), command_find(verb), before, completions);
        return;
    }
    for (const struct command *const *command = commands; *command; command++) {
        offer(completions, (*command)->name.bytes, "");
        if ((*command)->alias && is_letter((*command)->alias[0]))
            offer(completions, (*command)->alias, "");
    }
}

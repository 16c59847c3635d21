/* SET and RULES. */
#include "shell/commands/drive/settings.h"

#include "core/settings/rules.h"
#include "scenario/script.h"
#include "shell/apply.h"
#include "shell/commands/drive/orders.h"
#include "shell/telling.h"

#include <inttypes.h>
#include <stdio.h>

extern const struct command set_command;

enum { WIDEST_VALUE = 24 };

struct shell_values {
    enum format format;
    bool explain;
    bool watch;
};

const struct parameter shell_settings[SHELL_SETTING_COUNT] = {
    [SHELL_FORMAT] =
        {
            PARAMETER("format", KEYWORD, struct shell_values, format),
            .summary = "of the log and the reports",
            .help = "The format of the log and of every report. json is JSON Lines: an object for "
                    "a log entry, an array of rows for a report. In csv and json, rates are "
                    "fractions, times are seconds, and prose goes to standard error. For HTML, "
                    "start lbsh with --format html.",

            .example = "json",
            .keywords = format_names,
            .noun = "value",
        },
    [SHELL_EXPLAIN] =
        {
            PARAMETER("explain", KEYWORD, struct shell_values, explain),
            .summary = "a reason with every decision",
            .help = "Gives a one-line reason with every decision, rejections included.",
            .example = "on",
            .keywords = switch_keywords,
            .noun = "value",
        },
    [SHELL_WATCH] =
        {
            PARAMETER("watch", KEYWORD, struct shell_values, watch),
            .summary = "STATUS after every change",
            .help = "Shows STATUS after every command that changes the simulation.",
            .example = "on",
            .keywords = switch_keywords,
            .noun = "value",
        },
};

const struct parameter *setting_named(struct text name)
{
    enum setting_id id = SETTING_POLICY;
    if (setting_find(name, &id))
        return &setting_table[id];
    for (size_t i = 0; i < SHELL_SETTING_COUNT; i++)
        if (text_is(name, shell_settings[i].name))
            return &shell_settings[i];
    return NULL;
}

static struct shell_values values_of(const struct shell *shell)
{
    return (struct shell_values){shell->log.format, shell->log.explain, shell->watch};
}

static void add_setting_row(struct table *table, const struct parameter *setting, const char *value,
                            bool altered)
{
    table_add(table, cell_string(setting->name));
    table_add(table, cell_coloured(cell_string(value), altered ? COLOUR_YELLOW : COLOUR_NONE));
    table_add(table, cell_coloured(cell_string(setting->summary), COLOUR_DIM));
}

/* One long value would widen its column, and so cut every meaning short. It therefore stands in the
 * column of the meanings. */
static void add_long_row(struct table *table, const struct parameter *setting, const char *value,
                         bool altered)
{
    table_add(table, cell_string(setting->name));
    table_add(table, cell_string(""));
    table_add(table, cell_coloured(cell_string(value), altered ? COLOUR_YELLOW : COLOUR_NONE));
}

static void add_heading(struct table *table, const char *group)
{
    char heading[32];
    snprintf(heading, sizeof heading, "[%s]", group);
    table_add(table, cell_coloured(cell_string(heading), COLOUR_BOLD));
    table_add(table, cell_string(""));
    table_add(table, cell_string(""));
}

/* For people, a group that has not come into play is only named. The first two always have. */
static void add_group(struct report *report, enum setting_group group,
                      const struct settings *settings, bool for_people)
{
    const struct setting_set unusual = settings_unusual(settings);
    if (for_people && group > SETTINGS_OF_CHOICE &&
        !settings_any(settings_both(unusual, settings_of(group)))) {
        const char *separator = group == SETTINGS_OF_PROXIES ? ",\n" : ", "; /* to fit a line */
        buffer_format(&report->after, "%s%s",
                      report->after.length > 0 ? separator : "All off; see HELP for each group: ",
                      setting_group_names[group]);
        return;
    }
    if (for_people)
        add_heading(&report->table, setting_group_names[group]);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct parameter_text value = setting_text(id, settings);
        if (setting_table[id].group != group || (group == SETTINGS_OF_PROXIES && !unusual.has[id] &&
                                                 !proxy_heeds(proxy_of(settings), id)))
            continue;
        if (for_people && strlen(value.text) > WIDEST_VALUE)
            add_long_row(&report->table, &setting_table[id], value.text, unusual.has[id]);
        else
            add_setting_row(&report->table, &setting_table[id], value.text, unusual.has[id]);
    }
}

static void add_shell_settings(struct table *table, struct shell_values values)
{
    for (const struct parameter *setting = shell_settings;
         setting < shell_settings + SHELL_SETTING_COUNT; setting++)
        add_setting_row(table, setting,
                        parameter_text(setting, parameter_get(setting, &values)).text, false);
}

static bool list_settings(struct shell *shell, struct error *error)
{
    const struct settings *settings = core_settings(shell_core(shell));
    struct report report = {0};
    table_column(&report.table, "setting", COLUMN_PLAIN);
    table_column(&report.table, "value", COLUMN_PLAIN);
    table_column(&report.table, "meaning", COLUMN_ELASTIC);
    const bool for_people = shell_shows_text(shell);
    for (enum setting_group group = 0; setting_group_names[group]; group++) {
        add_group(&report, group, settings, for_people);
        if (!for_people && group == SETTINGS_OF_TIME) /* programs count on the rows' order */
            add_shell_settings(&report.table, values_of(shell));
    }
    if (for_people) {
        add_heading(&report.table, "shell");
        add_shell_settings(&report.table, values_of(shell));
    }
    buffer_add_string(&report.after, report.after.length > 0 ? ".\n" : "");
    return shell_add_report(shell, &report, error);
}

bool setting_append_option_advice(const struct shell *shell, struct text key, struct error *error)
{
    const struct command *server = command_find(TEXT("SERVER"));
    const char *option = command_option(server, key);
    const char *lead = "; it is an option of ";
    if (option) {
        error_append(error, "%sSERVER, as in SERVER %" PRIu32 " %s=%s", lead,
                     core_number(shell_core(shell), 0), option, text_is(key, "name") ? "web" : "2");
        return true;
    }
    for (const struct command *const *command = commands; *command; command++) {
        if (command_option(*command, key) && !command_option(&set_command, key)) {
            error_append(error, "%s%s", option ? ", " : lead, (*command)->name.bytes);
            option = command_option(*command, key);
        }
    }
    return option != NULL;
}

static bool fail_unknown_setting(const struct shell *shell, struct text key, struct error *error)
{
    struct suggestion suggestion = {.typed = key};
    if (text_is(key, "rules") || text_is(key, "servers"))
        return FAIL_AT(error, key, "%s is no setting; use the command %s", show(key).text,
                       text_is(key, "rules") ? "RULES" : "SERVERS");
    for (size_t id = 0; id < SETTING_COUNT; id++)
        suggestion_offer(&suggestion, setting_table[id].name);
    for (size_t id = 0; id < SHELL_SETTING_COUNT; id++)
        suggestion_offer(&suggestion, shell_settings[id].name);
    suggestion_offer(&suggestion, "defaults");
    if (text_is(key, "defaults"))
        return FAIL_AT(error, key, "defaults takes no value; write SET defaults");
    error_set(error, ERROR_INPUT, key.bytes, "unknown setting '%s'", show(key).text);
    if (!setting_append_option_advice(shell, key, error) && !suggestion_append(&suggestion, error))
        error_append(error, "; bare SET lists them");
    return false;
}

/* Reads key=value, with or without spaces round the '=', or with a space in its place. */
static bool take_value(const struct shell *shell, struct text word, struct text *rest,
                       struct text *key, struct text *value, struct error *error)
{
    const bool had_sign = text_cut(word, '=', key, value);
    if (!setting_named(*key))
        return fail_unknown_setting(shell, key->length > 0 ? *key : word, error);
    if (!had_sign && text_starts_with(text_trim_start(*rest), "="))
        *rest = text_after(text_trim_start(*rest), 1);
    if (value->length == 0 && !word_take_argument(rest, value))
        return FAIL_AT(error, *key, "%s needs a value, as in SET %s=%s", show(*key).text,
                       setting_named(*key)->name, setting_named(*key)->example);
    return word_unquote(*value, value, error);
}

/* Reads the options of a SET or RULES that changes something into its entry. */
static bool read_scope(const struct call *call, struct entry *entry, struct error *error)
{
    struct text value;
    size_t scope = SCOPE_BOTH;
    for (const struct command_option *option = writing_options; option->name; option++)
        if (call_option(call, option->name, &value))
            return FAIL_AT(error, value, "only bare %s takes %s=", call->command->name.bytes,
                           option->name);
    if (call_option(call, "scope", &value) &&
        !keyword_parse(value, "scope", scope_names, &scope, error))
        return false;
    entry->scope = (enum scope)scope;
    return call_option_switch(call, "auto", &entry->auto_rules, error);
}

/* Bare SET and RULES only list, so with scope= or auto= the user has left `what` out. */
static bool check_bare(const struct call *call, const char *what, struct error *error)
{
    return !(call_has_option(call, "scope") || call_has_option(call, "auto")) ||
           call_fail_missing(call, what, error);
}

/* Whether the entry, as it is scheduled or scoped, can change this setting. */
static bool check_reach(const struct entry *entry, struct text key, struct error *error)
{
    enum setting_id id = SETTING_POLICY;
    const bool of_shell = !setting_find(key, &id);
    const char *name = setting_named(key)->name;
    if (entry->is_scheduled && (of_shell || setting_shapes_scenario(id)))
        return FAIL_AT(error, key, "%s cannot be scheduled, as it %s; SET it beforehand", name,
                       of_shell ? "belongs to the shell" : "shapes the whole scenario");
    return !of_shell || entry->scope == SCOPE_BOTH ||
           FAIL_AT(error, key,
                   "%s belongs to the shell, not to a scenario; leave out scope=", name);
}

static bool read_changes(struct shell *shell, const struct call *call, const struct entry *entry,
                         struct setting_change *change, struct shell_values *values,
                         struct error *error)
{
    for (struct text rest = call->remainder, word, key, value;
         call_take_word(call, &rest, &word);) {
        enum setting_id id = SETTING_POLICY;
        if (text_is(word, "defaults")) {
            if (entry->is_scheduled)
                return FAIL_AT(error, word, "SET defaults cannot be scheduled; name the settings");
            change->from_defaults = true;
            continue;
        }
        if (!take_value(shell, word, &rest, &key, &value, error) || !check_reach(entry, key, error))
            return false;
        if (text_is(key, "format") && text_is(value, "html")) {
            if (!shell->host->page)
                return FAIL_AT(error, value,
                               "a page holds a whole run, so it cannot begin here; start lbsh with "
                               "--format html, or give a report to=FILE.html");
            value = TEXT("text"); /* which is what a page is made from */
        }
        if (setting_find(key, &id)
                ? !setting_parse_or_load(id, value, &shell->lua_files.loader, change, error)
                : !parameter_read(setting_named(key), value, values, error))
            return false;
    }
    return true;
}

static bool run_set(struct shell *shell, const struct call *call, struct error *error)
{
    struct setting_change change = {0};
    struct entry entry = order_entry(call, ENTRY_SET);
    struct shell_values values = values_of(shell);
    const enum dialect dialect = core_settings(shell_core(shell))->dialect;
    struct text rest = call->remainder;
    struct text word;
    entry.set = &change;
    if (call->at && call->option_count > 0)
        return FAIL_AT(error, call->options[0].value,
                       "a scheduled SET takes no %s=", call->options[0].name);
    if (!call_take_word(call, &rest, &word))
        return call->at ? call_fail_missing(call, "what to change", error)
                        : check_bare(call, "what to change", error) && list_settings(shell, error);
    if (!read_scope(call, &entry, error) ||
        !read_changes(shell, call, &entry, &change, &values, error))
        return false;
    if ((change.from_defaults || settings_any(change.given)) && !apply_entry(shell, &entry, error))
        return false;
    if (call->at)
        return true;
    if (values.format != shell->log.format || values.explain != shell->log.explain ||
        change.given.has[SETTING_DIALECT] || dialect != core_settings(shell_core(shell))->dialect)
        shell->log.has_heading = false;
    shell->log.format = values.format;
    shell->log.explain = values.explain;
    shell->watch = values.watch;
    return true;
}

const struct command set_command = {
    .name = NAME("SET"),
    .group = GROUP_SET_UP,
    .usage = "[defaults] [key=value...] [scope=next|scenario]",
    .summary = "change or list the settings",
    .help = "Changes settings, and drops no connection. If one value is bad, none changes. Bare "
            "SET lists them, and HELP explains each by its name. A star in the prompt says that "
            "the rule set has been altered.\n"
            "Settings outlive SERVERS, RESET and RULES. SET defaults puts those of the simulation "
            "back to the rule set's value or the default. Servers keep the capacities that they "
            "were given. With scope=next, a change waits for the next SERVERS, problem or CHECK. "
            "With scope=scenario, it lasts only until then.",
    .details = "You may put spaces round the =, or in its place. For each setting, see SETTINGS.",
    .example = "SET policy=round-robin capacity=2\nSET\nSET defaults",
    .options =
        (const struct command_option[]){
            {.name = "scope", .value = COMPLETE_KEYWORD, .keywords = scope_names}, {0}},
    .remainder = REMAINDER_WORDS,
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_SETTING},
    .keywords = (const char *const[]){"defaults", NULL},
    .run = run_set,
    .can_be_scheduled = true,
};

static bool list_rules(struct shell *shell, struct error *error)
{
    const struct settings *settings = core_settings(shell_core(shell));

    struct report report = {0};
    table_column(&report.table, "rules", COLUMN_PLAIN);
    table_column(&report.table, "current", COLUMN_DATA_ONLY);
    table_column(&report.table, "difference", COLUMN_REMARK);
    report.table.headless = shell_shows_text(shell);
    report.table.indent = 2;
    for (enum rules_id rules = 0; rules < RULES_COUNT; rules++) {
        table_add(&report.table,
                  cell_coloured(cell_string(rules_names[rules]),
                                rules == settings->rules ? COLOUR_GREEN : COLOUR_BOLD));
        table_add(&report.table, cell_bool(rules == settings->rules));
        table_add(&report.table, cell_string(rules_difference(rules)));
    }
    buffer_add_string(&report.before, "Which is yours? Compare these with your problem's text:\n");
    buffer_format(&report.after, "You are using %s%s", rules_names[settings->rules],
                  rules_altered(settings) ? ", with" : "");
    settings_write(&report.after, rules_alterations(settings), settings);
    buffer_add_string(&report.after, ". RULES name picks another.\n");
    return shell_add_report(shell, &report, error);
}

/* Names the alterations that the user had made `before`, and that RULES has undone. Those that were
 * `typed` with RULES are no news. */
static void note_undone(struct shell *shell, const struct settings *before,
                        struct setting_set typed)
{
    const struct setting_set changed =
        settings_differences(before, &shell->simulation.own.settings);
    const struct setting_set undone =
        settings_without(settings_both(rules_alterations(before), changed), typed);

    if (settings_any(undone))
        shell_note(shell, "RULES undid SET%s%s; give it after RULES to keep it",
                   settings_list_of(undone, before).text,
                   undone.has[SETTING_CAPACITY] ? " (the present servers keep their capacity)"
                                                : "");
}

static bool run_rules(struct shell *shell, const struct call *call, struct error *error)
{
    enum rules_id rules = RULES_RESTART;
    if (call->count == 0)
        return check_bare(call, "the rule set", error) && list_rules(shell, error);
    if (!rules_parse(call->operands[0], &rules, error))
        return false;
    struct setting_change change = rules_change(rules);
    struct setting_set typed = {0};
    struct text rest = call->remainder;
    for (struct text word, key, value; call_take_word(call, &rest, &word);) {
        enum setting_id id = SETTING_POLICY;
        if (!text_cut(word, '=', &key, &value) || !setting_find(key, &id))
            return call_fail_extra(call, word, error);
        if (!change.given.has[id])
            return FAIL_AT(error, key, "%s is no part of a rule set; give it with SET",
                           setting_table[id].name);
        if (!setting_parse_or_load(id, value, &shell->lua_files.loader, &change, error))
            return false;
        typed.has[id] = true;
    }
    const struct settings before = shell->simulation.own.settings;
    struct entry entry = {.kind = ENTRY_SET, .set = &change};
    if (!read_scope(call, &entry, error) || !apply_entry(shell, &entry, error))
        return false;
    note_undone(shell, &before, typed);
    return true;
}

const struct command rules_command = {
    .name = NAME("RULES"),
    .group = GROUP_SET_UP,
    .usage = "[restart|failover|dispatch|jupyter] [key=value...] [auto=on] [scope=next|scenario]",
    .summary = "pick or compare the rule sets",
    .help = "Picks a rule set, which is the bundle of settings for one version of the exercise. It "
            "drops no connection. key=value alters one of its settings in the same step. Bare "
            "RULES says how to tell which version is yours. With auto=on, as in a new shell, a "
            "problem that is plainly of another version still runs under that version's rules. "
            "scope= is as for SET.",
    .details = "A rule set has the nine settings from policy to shutdown, and leaves seed and the "
               "later ones alone. RULES says which of your settings it has undone. A server that "
               "was given a capacity keeps it. See RULE SETS in lbsh(7).",
    .example = "RULES\nRULES failover",
    .optional = 1,
    .options =
        (const struct command_option[]){
            {.name = "auto", .value = COMPLETE_KEYWORD, .keywords = switch_keywords},
            {.name = "scope", .value = COMPLETE_KEYWORD, .keywords = scope_names},
            {0}},
    .remainder = REMAINDER_WORDS,
    .writes = WRITES_TABLE,
    .completes = {COMPLETE_KEYWORD, COMPLETE_SETTING},
    .keywords = rules_names,
    .run = run_rules,
};

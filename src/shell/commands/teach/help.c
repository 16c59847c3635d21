/* HELP. All that it says comes from the records of commands, settings, policies and figures. */
#include "shell/commands/teach/help.h"

#include "core/settings/rules.h"
#include "import/log/formats.h"
#include "shell/commands/drive/settings.h"
#include "shell/commands/teach/help_synonyms.h"
#include "shell/reference.h"
#include "shell/shell.h"

#include <stdio.h>

const char *const help_topics[] = {"figures", "findings", "formats", "limits", "problems", NULL};

/* Help is wrapped also in a pipe. */
struct help_page {
    struct buffer text;
    struct style style;
};

static void paragraph(struct help_page *page, const char *prose, uint32_t indent)
{
    buffer_repeat(&page->text, " ", indent);
    style_wrap(&page->style, &page->text, text_of(prose), indent);
}

static void add_pair(struct table *table, const char *term, const char *meaning)
{
    if (table->column_count == 0) {
        table_column(table, "term", COLUMN_PLAIN);
        table_column(table, "meaning", COLUMN_REMARK);
        table->headless = true;
        table->indent = 2;
    }
    table_add(table, cell_coloured(cell_string(term), COLOUR_BOLD));
    table_add(table, cell_string(meaning));
}

static void end_pairs(struct help_page *page, struct table *table)
{
    table_write_text(table, &page->style, &page->text);
    table_free(table);
}

static void write_overview(struct help_page *page)
{

    struct table table = {0};
    struct buffer line = {0};
    buffer_add_string(&page->text, "The problems' commands (a pasted problem works too):\n");
    for (const struct command *const *command = commands; (*command)->group == GROUP_REQUESTS;
         command++) {
        line.length = 0;
        buffer_format(&line, "%s %s", (*command)->name.bytes, (*command)->usage);
        add_pair(&table, buffer_string(&line), (*command)->summary);
    }
    end_pairs(page, &table);
    buffer_add_string(&page->text, "\nThe other commands:\n");
    for (enum group group = GROUP_SET_UP; group < GROUP_COUNT; group++) {
        line.length = 0;
        for (const struct command *const *command = commands; *command; command++)
            if ((*command)->group == group)
                buffer_format(&line, "%s%s", line.length > 0 ? " " : "", (*command)->name.bytes);
        add_pair(&table, group_titles[group], buffer_string(&line));
    }
    end_pairs(page, &table);
    page->text.failed = page->text.failed || line.failed;
    buffer_free(&line);
    buffer_add_char(&page->text, '\n');
    paragraph(page,
              "HELP followed by a command, a setting or a policy explains it, with an example; "
              "there are also HELP problems, figures, findings, formats and limits. "
              "Tab completes. New here? Try LESSON 1.",
              0);
}

static void write_heading(struct help_page *page, struct text name, const char *rest)
{
    style_paint(&page->style, &page->text, COLOUR_BOLD, name);
    buffer_format(&page->text, "%s%s\n", *rest ? " " : "", rest);
}

static void write_options(struct help_page *page, const struct command *command)
{
    const struct explained_options options = options_explained(command);
    struct table table = {0};
    for (size_t i = 0; i < options.count; i++) {
        char term[80];
        snprintf(term, sizeof term, "%s=", options.of[i].name);
        add_pair(&table, term, options.of[i].summary);
    }
    if (options.count > 0)
        end_pairs(page, &table);
}

static void write_command(struct help_page *page, const struct command *command)
{
    write_heading(page, command->name, command->usage);
    for (struct text rest = text_of(command->help), part; rest.length > 0;) {
        text_cut(rest, '\n', &part, &rest);
        buffer_add_string(&page->text, "  ");
        style_wrap(&page->style, &page->text, part, 2);
    }
    write_options(page, command);
    if (command->writes && !strstr(command->usage, "to="))
        paragraph(page,
                  "to=FILE.html, .csv or .json writes it to a file; overwrite=on replaces one.", 2);
    if (command->page || command->details)
        buffer_format(&page->text, "  The manual has more, in %s.\n",
                      command->page ? command->page : "lbsh(1)");
    buffer_add_string(&page->text, "Example:\n");
    for (struct text rest = text_of(command->example), line; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        buffer_format(&page->text, "  %.*s\n", TEXT_ARGS(line));
    }
}

static void write_merits(struct help_page *page, const struct policy *policy)
{
    struct buffer prose = {0};
    buffer_format(&prose, "Good for %s. Fails: %s.", policy->good_for, policy->fails);
    style_paint(&page->style, &page->text, COLOUR_BOLD, text_of(policy->name));
    buffer_format(&page->text, ": %s\n", policy->summary);
    paragraph(page, buffer_string(&prose), 2);
    page->text.failed = page->text.failed || prose.failed;
    buffer_free(&prose);
}

static void write_setting(struct help_page *page, const struct parameter *setting)
{
    const bool all_keywords = setting->type == PARAMETER_KEYWORD;
    buffer_add_string(&page->text, "SET ");
    style_paint(&page->style, &page->text, COLOUR_BOLD, text_of(setting->name));
    buffer_add_string(&page->text, all_keywords ? "=" : "=value");
    for (const char *const *keyword = setting->keywords; keyword && *keyword; keyword++)
        buffer_format(&page->text, "%s%s", all_keywords && keyword == setting->keywords ? "" : "|",
                      *keyword);
    buffer_add_char(&page->text, '\n');
    paragraph(page, setting->help, 2);
    for (const struct policy *const *policy = policies;
         setting->type == PARAMETER_OPAQUE && *policy; policy++)
        write_merits(page, *policy);
    buffer_format(&page->text, "Example:\n  SET %s=%s\n", setting->name, setting->example);
}

static void write_group(struct help_page *page, enum setting_group group)
{
    struct table table = {0};
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        char term[80];
        snprintf(term, sizeof term, "%s=%s", setting_table[id].name, setting_table[id].example);
        if (setting_table[id].group == group)
            add_pair(&table, term, setting_table[id].summary);
    }
    buffer_add_string(&page->text, "These settings belong together; HELP explains each:\n");
    end_pairs(page, &table);
}

static void write_rules(struct help_page *page, enum rules_id rules)
{
    write_heading(page, text_of(rules_names[rules]), "is a rule set; RULES compares them all.");
    paragraph(page, rules_difference(rules), 2);
    buffer_format(&page->text, "Example:\n  RULES %s\n", rules_names[rules]);
}

static void write_figures(struct help_page *page)
{
    struct table table = {0};
    for (enum figure_id id = 0; id < FIGURE_COUNT; id++)
        add_pair(&table, figure_table[id].name, figure_definition(id));
    end_pairs(page, &table);
    paragraph(page,
              "A request is what a client asks, and takes one or more tries. The balancer may "
              "reject a try, and a server may refuse it; a request fails if no try succeeds.",
              0);
    paragraph(page,
              "name.figure, such as checkout.p99, is the figure of one class; see STATS classes.",
              0);
}

static void write_figure(struct help_page *page, enum figure_id id)
{
    struct table table = {0};
    add_pair(&table, figure_table[id].name, figure_definition(id));
    end_pairs(page, &table);
    paragraph(page, "That is a figure of STATS; HELP figures lists them all.", 0);
}

static void write_findings(struct help_page *page)
{
    struct table table = {0};
    paragraph(
        page,
        "A finding says what a result rests on. Its id stands in brackets before its message, "
        "and HELP explains each:",
        0);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++)
        add_pair(&table, finding_table[id].id, finding_table[id].words);
    end_pairs(page, &table);
}

static void write_finding(struct help_page *page, const struct finding *finding)
{
    static const char *const levels[] = {
        [FINDING_IS_NOTE] = "This finding is a note.",
        [FINDING_SPOILS_VERDICT] =
            "This finding is a note, but a warning under EXPECT, SIZE and MAX.",
        [FINDING_IS_WARNING] = "This finding is a warning."};
    style_paint(&page->style, &page->text, COLOUR_BOLD, text_of(finding->id));
    buffer_format(&page->text, ": %s\n", finding->words);
    paragraph(page, finding->help, 2);
    paragraph(page, levels[finding->level], 2);
}

static void write_formats(struct help_page *page)
{
    struct table table = {0};
    paragraph(page,
              "REPLAY recognises these logs, also within syslog's, journald's, Docker's and "
              "Kubernetes' lines; as= chooses one:",
              0);
    for (const struct log_format *format = log_formats; format->names; format++)
        if (format->summary)
            add_pair(&table, format->names, format->summary);
    end_pairs(page, &table);
    paragraph(page,
              "For any other, name the groups of a regular expression as you would columns:", 0);
    buffer_add_string(
        &page->text,
        "  REPLAY app.log pattern='(?<start>\\S+) (?<server>\\S+) (?<duration_ms>\\d+)'\n");
    paragraph(page, "The manual has more, in lbsh-import(7).", 0);
}

static void write_limits(struct help_page *page)
{
    struct table table = {0};
    struct buffer words = {0};
    for (const struct limit *limit = limit_table; limit->what; limit++) {
        words.length = 0;
        limit_write(limit, &words);
        add_pair(&table, limit->what, buffer_string(&words));
    }
    end_pairs(page, &table);
    page->text.failed = page->text.failed || words.failed;
    buffer_free(&words);
}

static void write_problems(struct help_page *page)
{
    struct table table = {0};
    paragraph(page,
              "A line that starts with a number begins a problem, in a file, on a pipe or "
              "pasted here. A slash stands for a line end:",
              0);
    add_pair(&table, "restart, failover", "3 / 2 1 2 / 2 / CONNECT c1 o1 / DISCONNECT c1");
    add_pair(&table, "dispatch", "2 3 / 0 1 2 / 5 4 1");
    add_pair(&table, "", "assignRequests(n = 2, arrival = [0], burstTime = [5])");
    add_pair(&table, "jupyter", "3 2 / CONNECT,c1,u1,o1 / SHUTDOWN,1");
    add_pair(&table, "", "routeRequests(3, 2, [\"CONNECT,c1,u1,o1\"])");
    end_pairs(page, &table);
}

/* By help_topics. */
static void (*const topic_writers[])(struct help_page *page) = {
    write_figures, write_findings, write_formats, write_limits, write_problems};

static bool fail_unknown_topic(struct text word, struct error *error)
{
    struct suggestion suggestion = command_suggest(word);
    for (size_t id = 0; id < SETTING_COUNT; id++)
        suggestion_offer(&suggestion, setting_table[id].name);
    for (const struct policy *const *policy = policies; *policy; policy++)
        suggestion_offer(&suggestion, (*policy)->name);
    for (enum finding_id id = 0; id < FINDING_COUNT; id++)
        suggestion_offer(&suggestion, finding_table[id].id);
    error_set(error, ERROR_INPUT, word.bytes, "no help on '%s'", show(word).text);
    if (!suggestion_append(&suggestion, error))
        error_append(error, "; bare HELP lists the commands, and bare SET the settings");
    return false;
}

static bool is_written(const struct help_page *page)
{
    return page->text.length > 0 || page->text.failed;
}

/* shutdown is both a command and a setting, and gets both. */
static bool write_named(struct help_page *page, struct text word)
{
    const struct command *command = command_find(word);
    const struct parameter *setting = setting_named(word);
    const struct policy *policy = policy_find(word);
    const struct finding *finding = finding_named(word);
    size_t topic = 0;
    enum figure_id figure = FIGURE_SERVERS;
    enum rules_id rules = RULES_RESTART;
    struct error unknown;
    if (rules_parse(word, &rules, &unknown))
        write_rules(page, rules);
    if (command)
        write_command(page, command);
    if (setting)
        write_setting(page, setting);
    if (policy) {
        write_merits(page, policy);
        buffer_format(&page->text, "Example:\n  SET policy=%s\n", policy->name);
    }
    if (!is_written(page) && keyword_parse(word, "", help_topics, &topic, &unknown))
        topic_writers[topic](page);
    if (!is_written(page) && figure_parse(word, &figure, &unknown))
        write_figure(page, figure);
    if (finding)
        write_finding(page, finding);
    if (!is_written(page) && keyword_parse(word, "", setting_group_names, &topic, &unknown))
        write_group(page, (enum setting_group)topic);
    return is_written(page);
}

static bool write_synonyms(struct help_page *page, struct text phrase)
{
    const char *names = help_names_for(phrase);
    if (!names)
        return false;
    for (struct text rest = text_of(names), name; word_take(&rest, &name);)
        write_named(page, name);
    return true;
}

static bool mentions(const char *prose, struct text word)
{
    for (const char *start = prose; *start != '\0'; start++) {
        size_t length = 0;
        while (length < word.length && to_lower(start[length]) == to_lower(word.bytes[length]))
            length++;
        if (length == word.length && !is_letter(start[length]) &&
            (start == prose || !is_letter(start[-1])))
            return true;
    }
    return false;
}

static bool write_mentions(struct help_page *page, struct text word)
{
    struct table table = {0};
    for (const struct command *const *command = commands; *command; command++)
        if (command_option(*command, word) || mentions((*command)->help, word))
            add_pair(&table, (*command)->name.bytes, (*command)->summary);
    for (size_t id = 0; id < SETTING_COUNT + SHELL_SETTING_COUNT; id++) {
        const struct parameter *setting =
            id < SETTING_COUNT ? &setting_table[id] : &shell_settings[id - SETTING_COUNT];
        if (mentions(setting->help, word))
            add_pair(&table, setting->name, setting->summary);
    }
    for (const struct policy *const *policy = policies; *policy; policy++)
        if (mentions((*policy)->name, word) || mentions((*policy)->summary, word))
            add_pair(&table, (*policy)->name, (*policy)->summary);
    if (table.column_count == 0)
        return false;
    buffer_format(&page->text, "'%s' comes up in these; HELP explains each:\n", show(word).text);
    end_pairs(page, &table);
    return true;
}

static bool write_help(struct help_page *page, struct text word, struct error *error)
{
    enum { LEAST_SEARCHED = 3 };
    const bool is_plural = text_ends_with(word, "s");
    const struct text singular = {word.bytes, word.length - is_plural};
    if (text_is(singular, "command")) {
        write_overview(page);
        return true;
    }
    if (text_is(word, "*") || text_is(word, "star") || text_is(word, "prompt")) {
        paragraph(
            page,
            "The prompt names the rule set. A star after the name means that one of its settings "
            "has been altered; RULES says which, and RULES with that name puts them back.",
            0);
        return true;
    }
    if (write_named(page, word) || write_synonyms(page, word))
        return true;
    if (is_plural && (write_synonyms(page, singular) || write_named(page, singular)))
        return true;
    if (singular.length >= LEAST_SEARCHED &&
        (write_mentions(page, word) || (is_plural && write_mentions(page, singular))))
        return true;
    return fail_unknown_topic(word, error);
}

static bool run_help(struct shell *shell, const struct call *call, struct error *error)
{
    struct help_page page = {.style = shell->log.format == FORMAT_TEXT ? shell->host->style
                                                                       : plain_style};
    page.style.columns = LESSER(page.style.columns, 100U);
    struct text phrase = call->count > 0 ? call->operands[0] : TEXT("");
    for (struct text rest = call->remainder, word; call_take_word(call, &rest, &word);)
        phrase = text_between(phrase.bytes, text_end(word));
    if (call->count == 0)
        write_overview(&page);
    else if (!word_unquote(phrase, &phrase, error) || !write_help(&page, phrase, error))
        return false;
    return shell_add_text(shell, &page.text, error);
}

const struct command help_command = {
    .name = NAME("HELP"),
    .alias = "?",
    .group = GROUP_LEARN,
    .usage = "[command|setting|policy|topic]",
    .summary = "explain",
    .help = "Lists the commands, or explains a command, a setting or a policy, with an example. It "
            "also explains a figure, and a finding by its id. The topics are problems, figures, "
            "findings, formats, limits and the groups of settings, such as clients. It knows the "
            "rule sets, and the field's words, such as circuit breaker. It searches for any other "
            "word. ? is short for HELP.",
    .example = "HELP SHUTDOWN\nHELP policy",
    .optional = 1,
    .remainder = REMAINDER_WORDS,
    .completes = {COMPLETE_TOPIC},
    .is_onlooker = true,
    .run = run_help,
};

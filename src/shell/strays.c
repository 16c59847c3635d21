#include "shell/strays.h"

#include "core/settings/rules.h"
#include "input/words.h"
#include "scenario/script.h"
#include "shell/commands/drive/settings.h"

#define IF_A_STATEMENT                                                                             \
    "if this is a problem's statement, paste only its example input, as HELP problems shows. "     \
    "RULES tells which rules it has"

struct text stray_verb(struct text word)
{
    struct text rest;
    text_cut(word, ',', &word, &rest);
    text_cut(word, ';', &word, &rest);
    return word;
}

/* No command has so many plain words, but ECHO and ASK. */
static bool is_prose(struct text line)
{
    enum { FEWEST_WORDS = 6 };
    uint32_t plain = 0;
    for (struct text word; word_take(&line, &word);)
        plain += is_letter(word.bytes[0]) && is_letter(word.bytes[word.length - 1]) &&
                 !text_contains(word, '=');
    return plain >= FEWEST_WORDS;
}

static bool is_mistyped_narration(struct text word)
{
    const char *meant = command_suggest(word).best;
    return meant && command_find(text_of(meant))->narrates;
}

bool stray_fail(const struct shell *shell, struct text word, struct error *error)
{
    struct text key;
    struct text verb;
    struct text rest;
    enum setting_id setting = SETTING_POLICY;
    enum rules_id rules = RULES_RESTART;
    struct error not_rules;
    const bool assigns = text_cut(word, '=', &key, &rest);
    if (is_prose(shell->source->running) && !is_mistyped_narration(word))
        return FAIL_AT(error, word, "unknown command '%s'; " IF_A_STATEMENT, show(word).text);
    if (setting_find(key, &setting))
        return FAIL_AT(error, word,
                       "unknown command '%s'; to change that setting, write SET %s=...",
                       show(word).text, setting_table[setting].name);
    if (rules_parse(word, &rules, &not_rules))
        return FAIL_AT(error, word, "unknown command '%s'; did you mean RULES %s?", show(word).text,
                       rules_names[rules]);
    if (text_cut(word, ';', &verb, &rest) && command_find(verb))
        return FAIL_AT(error, text_after(word, verb.length),
                       "separate the fields by commas or spaces, not by semicolons");
    verb = stray_verb(word);
    const struct suggestion suggestion = command_suggest(verb);
    error_set(error, ERROR_INPUT, word.bytes, "unknown command '%s'",
              show(suggestion.best && suggestion.distance > 0 ? verb : word).text);
    if (!(assigns && setting_append_option_advice(shell, key, error)) &&
        !suggestion_append(&suggestion, error))
        error_append(error, "; HELP lists the commands");
    return false;
}

void stray_point_from_statement(const struct source *source, struct error *error)
{
    if (source->requests.header_line == 0 && is_prose(source->line) &&
        !text_contains(source->line, '[') && !text_contains(source->line, '"'))
        error_append(error, "; " IF_A_STATEMENT);
}

void stray_note_comment(struct shell *shell)
{
    enum { LONGEST_USUAL_COMMENT = 1000 };
    const struct text line = shell->source->line;
    if (line.length > LONGEST_USUAL_COMMENT && text_starts_with(line, "##"))
        shell_note(shell, "that line starts with #, so it is a comment; " IF_A_STATEMENT);
}

void stray_note_semicolon(struct shell *shell)
{
    struct text rest = shell->source->running;
    for (struct text word; rest.length > 0 && word_take_argument(&rest, &word);) {
        struct text before;
        struct text verb;
        struct text after = rest;
        if (!text_cut(word, ';', &before, &verb) ||
            (verb.length == 0 && !word_take(&after, &verb)) || !command_find(stray_verb(verb)))
            continue;
        shell_note(shell, "a ; does not end a command; give each %s of its own",
                   shell->source->kind == SOURCE_ARGUMENT ? "a -c" : "a line");
        return;
    }
}

static bool reads_as_log(struct text sample, struct text assume)
{
    struct lines lines;
    struct trace trace;
    struct trace_account account = {0};
    struct error error;
    if (!lines_open_memory(&lines, sample, &error))
        return false;
    const bool read = trace_read_lines(
        &trace, &lines, "", &(struct trace_options){.assume = assume}, &account, NULL, &error);
    if (read)
        trace_free(&trace);
    buffer_free(&account.notes);
    buffer_free(&account.warnings);
    lines_close(&lines);
    return read;
}

void stray_note_log(struct shell *shell)
{
    struct source *source = shell->source;
    const struct text sample = {source->sample, source->sample_length};
    const struct text assumed = TEXT("200ms");
    source->sample_length = 0;
    if (sample.length == 0 || source->mid_script || source->requests.header_line > 0)
        return;
    const bool has_durations = reads_as_log(sample, TEXT(""));
    if (!has_durations && !reads_as_log(sample, assumed))
        return;
    struct buffer command = {0};
    buffer_add_string(&command, "REPLAY ");
    script_write_quoted(&command,
                        text_of(source->inode != 0 ? shell->files.names[source->file] : "FILE"));
    if (!has_durations)
        buffer_format(&command, " assume=%.*s", TEXT_ARGS(assumed));
    shell_note(shell, "this looks like a log, not a script; to feed it in, use %s%s%s",
               source->parent ? "" : "lbsh -c '",
               command.failed ? "REPLAY" : show(buffer_text(&command)).text,
               source->parent ? "" : "' -c STATS");
    buffer_free(&command);
}

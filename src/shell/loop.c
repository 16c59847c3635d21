#include "shell/loop.h"

#include "core/rules.h"
#include "shell/commands/status.h"
#include "shell/problems.h"

#include <inttypes.h>

RARE static void leave_source(struct shell *shell)
{
    if (shell->source->kind == SOURCE_STEPPED)
        stepping_leave(shell);
    pause_leave_source(shell);
    source_pop(shell);
}

static bool has_prompt(const struct source *source)
{
    while (source && source->kind != SOURCE_PROMPT)
        source = source->parent;
    return source != NULL;
}

/* Drops the rest of a paste, and a problem that is half typed. */
static void forget_typing(struct source *prompt)
{
    lines_close(&prompt->lines);
    prompt->ahead_count = 0;
    problem_reader_abandon(&prompt->reader);
}

RARE static void report_failure(struct shell *shell, struct place place, const struct error *error)
{
    const bool interrupted = error->kind == ERROR_INTERRUPTED;
    console_end_work(&shell->console);
    shell->log.generated_rerouted = shell->log.generated_lost = 0;
    if (interrupted && shell->console.message_style.terminal)
        console_message(&shell->console, "", COLOUR_NONE, "", ""); /* past the ^C */
    shell_message(shell, error->at, place, COLOUR_RED, "", error->message);
    if (!has_prompt(shell->source))
        shell_set_status(shell, interrupted ? EXIT_INTERRUPTED : EXIT_BAD_INPUT);
    while (shell->source &&
           !(interrupted ? shell->source->kind == SOURCE_PROMPT : shell->source->goes_on))
        leave_source(shell);
    shell->stopped = !shell->source;
    if (interrupted) {
        console_interrupted = false;
        if (shell->source)
            forget_typing(shell->source);
    }
}

void loop_fail(struct shell *shell, const struct error *error)
{
    report_failure(shell, (struct place){0}, error);
    shell->stopped = !shell->keep_going || error->kind == ERROR_INTERRUPTED;
}

RARE static bool tidy_up(struct shell *shell, bool changed, struct error *error)
{
    struct log *log = &shell->log;
    log->has_news = false;
    if (log->generated_rerouted + log->generated_lost > 0) {
        shell_aside(shell, "generated requests: %" PRIu64 " rerouted, %" PRIu64 " lost",
                    log->generated_rerouted, log->generated_lost);
        log->generated_rerouted = log->generated_lost = 0;
    }
    if (shell->console.work_began != 0)
        console_end_work(&shell->console);
    if (log->failed) {
        log->failed = false;
        return FAIL(error, "out of memory; the command ran, but its log is not complete");
    }
    if ((log->seen && !pause_judge(shell, error)) ||
        (shell->watch && changed && !status_show(shell, error)))
        return false;
    if (shell->console.style.terminal)
        output_flush(&shell->console.out);
    return true;
}

/* What follows any command that has run. */
static bool follow_up(struct shell *shell, struct error *error)
{
    const bool changed = shell->changed;
    shell->changed = false;
    return !(shell->log.has_news | shell->watch | shell->console.style.terminal |
             (shell->console.work_began != 0)) ||
           tidy_up(shell, changed, error);
}

/* What would be the verb, in a word such as CONECT,c1,o1. */
static struct text verb_in(struct text word)
{
    struct text rest;
    text_cut(word, ',', &word, &rest);
    text_cut(word, ';', &word, &rest);
    return word;
}

RARE static bool fail_unknown(struct text word, struct error *error)
{
    struct text verb;
    struct text rest;
    enum setting_id setting = SETTING_POLICY;
    enum rules_id rules = RULES_RESTART;
    struct error not_rules;
    text_cut(word, '=', &verb, &rest);
    if (setting_find(verb, &setting))
        return FAIL_AT(error, word,
                       "unknown command '%s'; to change that setting, write SET %s=...",
                       show(word).text, setting_table[setting].name);
    if (rules_parse(word, &rules, &not_rules))
        return FAIL_AT(error, word, "unknown command '%s'; did you mean RULES %s?", show(word).text,
                       rules_names[rules]);
    if (text_cut(word, ';', &verb, &rest) && command_find(verb))
        return FAIL_AT(error, text_after(word, verb.length),
                       "separate the fields by commas or spaces, not by semicolons");
    verb = verb_in(word);
    const struct suggestion suggestion = command_suggest(verb);
    error_set(error, ERROR_INPUT, word.bytes, "unknown command '%s'",
              show(suggestion.best && suggestion.distance > 0 ? verb : word).text);
    if (!suggestion_append(&suggestion, error))
        error_append(error, "; HELP lists the commands");
    return false;
}

static bool run_prepared(struct shell *shell, struct source *source,
                         const struct prepared *prepared, struct error *error)
{
    const struct command *command = prepared->command;
    struct call call;
    if (!command)
        return prepared->words.count == 0 || fail_unknown(prepared->words.first[0], error);
    source->opens = source->level;
    source->requests.seen += command->is_request;
    source->mid_script = true;
    if (source->kind == SOURCE_LESSON && !command->narrates &&
        !shell_show_line(shell, shell_prompt(shell).text, prepared->line, error))
        return false;
    return call_bind(&call, prepared, error) && command->run(shell, &call, error) &&
           follow_up(shell, error);
}

static bool run_listed(struct shell *shell, struct source *source, struct error *error)
{
    struct prepared prepared;
    source->running = source->reader.command;
    source->running_place = source->reader.place;
    prepare_line(&prepared, source->running, shell_core(shell));
    if (source->reader.state == READER_REQUESTS && prepared.command &&
        !prepared.command->is_request)
        return FAIL(error, "a list can hold only requests, not %s", prepared.command->name.bytes);
    return run_prepared(shell, source, &prepared, error);
}

static bool run_problem(struct shell *shell, struct source *source, struct place *place,
                        struct error *error)
{
    struct problem *problem = &source->reader.problem;
    bool ran = problem_finish(shell, place, error);
    source->opens = source->level;
    if (ran && !(ran = problem_run(shell, problem, error) && follow_up(shell, error)))
        *place = problem->place;
    if (!ran)
        problem_reader_abandon(&source->reader);
    problem_free(problem);
    return ran;
}

RARE static bool ask_reader(struct shell *shell, struct source *source, struct place *place,
                            struct error *error)
{
    const struct settings *own = &shell->simulation.own.settings;
    const struct request_count *requests = &source->requests;
    const bool at_prompt = source->kind == SOURCE_PROMPT;
    const bool more_pasted = source->ahead_next < source->ahead_count;
    const bool problem_over =
        requests->header_line > 0 && (!requests->has_q || requests->seen >= requests->declared);
    const struct problem_context context = {
        .dispatch_rules = own->rules == RULES_DISPATCH,
        .jupyter_dialect = own->dialect == DIALECT_JUPYTER,
        .at_prompt = at_prompt,
        .between_problems = at_prompt ? more_pasted : !source->mid_script || problem_over,
    };
    switch (problem_next(&source->reader, &context, error)) {
    case STEP_COMMAND:
        return run_listed(shell, source, error);
    case STEP_PROBLEM:
        return run_problem(shell, source, place, error);
    case STEP_WARNING:
        shell_message(shell, NULL, source->reader.place, COLOUR_MAGENTA,
                      "warning: ", error->message);
        break;
    case STEP_FAILED:
        *place = source->reader.place;
        return false;
    case STEP_DONE:
        break;
    }
    return true;
}

RARE static enum line_class classify(const struct prepared *prepared)
{
    struct text verb;
    struct text rest;
    enum setting_id setting = SETTING_POLICY;
    if (prepared->command)
        return LINE_IS_COMMAND;
    if (prepared_is_blank(prepared))
        return LINE_IS_BLANK;
    if (!is_letter(prepared->words.first[0].bytes[0]))
        return LINE_IS_OTHER;
    verb = verb_in(prepared->words.first[0]);
    if (command_suggest(verb).best)
        return LINE_IS_MISTYPED;
    return text_cut(verb, '=', &verb, &rest) && setting_find(verb, &setting) ? LINE_IS_MISTYPED
                                                                             : LINE_IS_OTHER;
}

static bool read_from_person(struct shell *shell, struct source *source, struct error *error)
{
    const bool in_problem =
        source->reader.state == READER_HEADER || source->reader.state == READER_REQUESTS;
    const struct prompt_text prompt =
        in_problem ? (struct prompt_text){"... "} : pause_prompt(shell);
    lines_close(&source->lines);
    buffer_clear(&source->text);
    if (!shell->person->ask(shell->person, prompt.text, true, &source->text)) {
        pause_abandon(shell);
        leave_source(shell);
        return true;
    }
    console_detect(&shell->console);
    if (console_interrupted) {
        console_interrupted = false;
        forget_typing(source);
        return true;
    }
    if (!in_problem && pause_is_answer(shell, buffer_text(&source->text)))
        return pause_resume(shell, error);
    if (!in_problem && shell->opened.repeats && text_trim(buffer_text(&source->text)).length == 0)
        buffer_add_string(&source->text, "STEP");
    shell->opened.repeats = false;
    source->ended = false;
    return source->text.failed
               ? FAIL_MEMORY(error)
               : lines_open_memory(&source->lines, buffer_text(&source->text), error);
}

/* The reader hears of the end first, as it may hold a problem that only the end completes. */
RARE static bool meet_end(struct shell *shell, struct source *source, struct place *place,
                          struct error *error)
{
    if (!source->ended) {
        source->ended = true;
        problem_offer(&source->reader, TEXT(""), source->line_number,
                      source->kind == SOURCE_PROMPT ? LINE_IS_PAUSE : LINE_IS_END);
        return true;
    }
    if (source->kind == SOURCE_PROMPT)
        return read_from_person(shell, source, error);
    if (!problem_finish(shell, place, error))
        return false;
    leave_source(shell);
    return true;
}

static bool take_line(struct shell *shell, struct source *source, struct place *place,
                      struct error *error)
{
    enum line_status status = LINE_READ;
    if (source->kind == SOURCE_STEPPED) {
        bool goes_on = true;
        if (!stepping_before_line(shell, &goes_on, error))
            return false;
        if (!goes_on) {
            leave_source(shell);
            return true;
        }
    }
    const struct prepared *prepared = source_peek(shell, source, &status, error);
    if (status == LINE_END)
        return meet_end(shell, source, place, error);
    if (!prepared) {
        if (error->kind == ERROR_INTERRUPTED && !console_interrupted)
            return true; /* some other signal */
        *place = (struct place){source->line_number + 1, source->lines.column};
        lines_close(&source->lines);
        problem_reader_abandon(&source->reader);
        source->requests.has_q = false;
        return false;
    }
    source->ahead_next++;
    source->line_number++;
    source->line = source->running = prepared->line;
    source->running_place = (struct place){source->line_number, 1};
    if (prepared->command && source->reader.state == READER_IDLE)
        return run_prepared(shell, source, prepared, error);
    problem_offer(&source->reader, prepared->line, source->line_number, classify(prepared));
    return true;
}

HOT_PATH void loop_run(struct shell *shell)
{
    struct error error;
    for (struct source *source; (source = shell->source);) {
        struct place place = {0};
        bool fine = true;
        if (source->abandoned || shell->quitting || shell->console.out.failure != 0) {
            leave_source(shell);
        } else if (console_interrupted) {
            fine = FAIL_INTERRUPTED(&error);
        } else if (source->reader.busy) {
            fine = ask_reader(shell, source, &place, &error);
        } else {
            fine = take_line(shell, source, &place, &error);
        }
        if (!fine)
            report_failure(shell, place, &error);
    }
    output_flush(&shell->console.out);
}

void loop_run_text(struct shell *shell, struct text text, bool is_last_input)
{
    struct buffer copy = {0};
    struct error error;
    buffer_add(&copy, text);
    struct source *source = source_push_text(shell, SOURCE_ARGUMENT, "-c", &copy, TEXT(""), &error);
    if (!source) {
        loop_fail(shell, &error);
        return;
    }
    source->is_last_input = is_last_input;
    loop_run(shell);
}

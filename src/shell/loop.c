#include "shell/loop.h"

#include <stdio.h>

#include "shell/apply.h"
#include "shell/commands/drive/requests.h"
#include "shell/ending.h"
#include "shell/expected_output.h"
#include "shell/files.h"
#include "shell/paging.h"
#include "shell/problems.h"
#include "shell/strays.h"
#include "shell/viewing.h"

void loop_fail(struct shell *shell, const struct error *error)
{
    ending_report_failure(shell, (struct place){0}, error);
    shell->stopped = !shell->keep_going || error->kind == ERROR_INTERRUPTED;
}

/* What follows any command that has run. */
static bool follow_up(struct shell *shell, struct error *error)
{
    const bool changed = shell->changed;
    shell->changed = false;
    return !(shell->log.has_news | shell->watch | shell->host->style.interactive |
             shell->host->is_working | (shell->result.count > 0) | shell->destination.to_file) ||
           ending_tidy_up(shell, changed, error) || ending_tell_effect(shell, changed, error);
}

static bool run_call(struct shell *shell, const struct call *call, struct error *error)
{
    const struct command *command = call->command;
    if (shell->loading)
        return command->is_onlooker || command->run(shell, call, error);
    return (!command->writes || files_claim_destination(shell, call, error)) &&
           command->run(shell, call, error);
}

static bool run_prepared(struct shell *shell, struct source *source,
                         const struct prepared *prepared, struct error *error)
{
    const struct command *command = prepared->command;
    struct call call;
    if (shell->host->page && prepared->words.count > 0)
        paging_begin(shell, prepared);
    if (!command)
        return prepared->words.count == 0 || stray_fail(shell, prepared->words.first[0], error);
    source->opens = source->level;
    source->requests.seen += command->is_request;
    source->mid_script = true;
    if (source->kind == SOURCE_LESSON && !command->narrates &&
        !text_ends_with(text_trim(prepared->line), "# unseen") &&
        !shell_show_line(shell, shell_prompt(shell).text, prepared->line, error))
        return false;
    if (!call_bind(&call, prepared, error) || !run_call(shell, &call, error))
        return call_advise(&call, TEXT(""), error) || ending_tell_effect(shell, false, error);
    if (command->completes[0] == COMPLETE_SWEEP)
        loose_ends_follow_sweep(shell, &call);
    return follow_up(shell, error);
}

static bool run_listed(struct shell *shell, struct source *source, struct error *error)
{
    struct prepared prepared;
    source->running = source->reader.command;
    source->running_place = source->reader.place;
    prepare_line(&prepared, source->running, &shell->line_tools);
    if (source->reader.state == READER_REQUESTS && prepared.command &&
        !prepared.command->is_request)
        return FAIL(error, "a list can hold only requests, not %s", prepared.command->name.bytes);
    return run_prepared(shell, source, &prepared, error);
}

static bool run_problem(struct shell *shell, struct source *source, struct place *place,
                        struct error *error)
{
    struct problem *problem = &source->reader.problem;
    paging_begin(shell, NULL);
    bool ran = problem_finish(shell, place, error);
    source->opens = source->level;
    if (ran) {
        *place = problem->place;
        ran = problem_run(shell, problem, error) ? follow_up(shell, error)
                                                 : ending_tell_effect(shell, false, error);
    }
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
        .awaits_output = requests->header_line > 0 && !requests->has_output,
    };
    switch (problem_next(&source->reader, &context, error)) {
    case STEP_COMMAND: /* unless STEP has only shown the line, to end a header */
        return source->reader.place.line > source->line_number || run_listed(shell, source, error);
    case STEP_PROBLEM:
        return run_problem(shell, source, place, error);
    case STEP_EXPECTED:
        paging_begin(shell, NULL);
        *place = source->reader.expected.place;
        return expected_output_compare(shell, &source->reader.expected, error);
    case STEP_WARNING:
        paging_begin(shell, NULL);
        shell_warn_at(shell, source->reader.place, error->message);
        break;
    case STEP_FAILED:
        *place = source->reader.place;
        stray_point_from_statement(source, error);
        return false;
    case STEP_DONE:
        break;
    }
    return true;
}

/* "List of requests" and "list = [...]" belong to a problem; LIST to=file, next 3 and fault web
 * crash are commands. */
static bool is_command(const struct prepared *prepared)
{
    const struct text next = prepared->words.first[1];
    if (!prepared->command || !prepared->command->common_word || prepared->words.count == 1)
        return prepared->command != NULL;
    if (prepared->command->completes[1] == COMPLETE_BOUND) /* "Max load = 3" is no MAX */
        return text_equal(prepared->words.first[0], prepared->command->name) ||
               (prepared->words.count > 2 && is_letter(prepared->words.first[2].bytes[0]) &&
                text_contains(prepared->words.first[2], '='));
    for (const char *const *keyword = prepared->command->keywords; keyword && *keyword; keyword++)
        if (prepared->words.count > 2 && text_starts_with(prepared->words.first[2], *keyword))
            return true;
    return next.bytes[0] == '#' || (is_letter(next.bytes[0]) && text_contains(next, '=')) ||
           (prepared->command->optional > 0 &&
            (is_digit(next.bytes[0]) ||
             text_equal(prepared->words.first[0], prepared->command->name)));
}

RARE static enum line_class classify(const struct prepared *prepared)
{
    struct text verb;
    struct text rest;
    enum setting_id setting = SETTING_POLICY;
    if (prepared->command)
        return is_command(prepared) ? LINE_IS_COMMAND : LINE_IS_OTHER;
    if (prepared_is_blank(prepared))
        return LINE_IS_BLANK;
    if (!is_letter(prepared->words.first[0].bytes[0]))
        return LINE_IS_OTHER;
    verb = stray_verb(prepared->words.first[0]);
    if (command_suggest(verb).best)
        return LINE_IS_MISTYPED;
    return text_cut(verb, '=', &verb, &rest) && setting_find(verb, &setting) ? LINE_IS_MISTYPED
                                                                             : LINE_IS_OTHER;
}

static bool is_in_problem(const struct source *source)
{
    const enum reader_state state = source->reader.state;
    return state == READER_HEADER || state == READER_REQUESTS || state == READER_ANSWER;
}

bool loop_is_in_problem(const struct shell *shell)
{
    return is_in_problem(shell->source);
}

/* What was typed has run out. */
static void start_waiting(struct shell *shell, struct source *source)
{
    struct request_count *requests = &source->requests;
    requests->in_problem =
        requests->in_problem && requests->has_q && requests->seen < requests->declared;
    loose_ends_tell(shell);
    if (source->reader.state == READER_HEADER && source->reader.start.line == source->line_number)
        shell_note(shell, "that starts a problem: type the rest of it (see HELP problems), or "
                          "press Ctrl-C to drop it");
    source_close_lines(source);
    source->waits = true;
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
    if (source->kind == SOURCE_PROMPT) {
        start_waiting(shell, source);
        return true;
    }
    return problem_finish(shell, place, error) && ending_end_source(shell, place, error);
}

static void begin_line(struct source *source, const struct prepared *prepared)
{
    source->ahead_next++;
    source->line_number++;
    source->line = prepared->line;
    source->running = prepared->line;
    source->running_place = (struct place){source->line_number, 1};
}

/* Runs the usual requests among the lines that have been read ahead. They change nothing that the
 * loop looks at between two lines, and a problem has millions. */
APART HOT_PATH static bool run_usual_requests(struct shell *shell, struct source *source,
                                              struct error *error)
{
    const struct prepared *end = source->ahead + source->ahead_count;
    struct entry entry;
    for (const struct prepared *next = source->ahead + source->ahead_next;
         next < end && request_read_usual(shell_core(shell), next, &entry); next++) {
        begin_line(source, next);
        source->opens = source->level;
        source->requests.seen++;
        if (!apply_entry(shell, &entry, error))
            return ending_tell_effect(shell, false, error);
        if (!follow_up(shell, error))
            return false;
    }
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
            ending_leave_source(shell, false);
            return true;
        }
        if (source->reader.busy)
            return true;
    }
    const struct prepared *prepared = source_peek(shell, source, &status, error);
    if (status == LINE_END)
        return meet_end(shell, source, place, error);
    if (!prepared) {
        if (error->kind == ERROR_INTERRUPTED && !shell->host->cancelled)
            return true; /* some other signal */
        *place = (struct place){source->line_number + 1, source->lines.column};
        source_close_lines(source);
        problem_reader_abandon(&source->reader);
        source->requests.has_q = false;
        return false;
    }
    begin_line(source, prepared);
    if (is_command(prepared) && source->reader.state == READER_IDLE) {
        const bool may_be_many = prepared->command->is_request && source->kind == SOURCE_SCRIPT &&
                                 !shell->log.watching && !shell->host->page;
        return run_prepared(shell, source, prepared, error) &&
               (!may_be_many || shell->source != source ||
                run_usual_requests(shell, source, error));
    }
    if (prepared_is_blank(prepared))
        stray_note_comment(shell);
    problem_offer(&source->reader, prepared->line, source->line_number, classify(prepared));
    return true;
}

HOT_PATH void loop_run(struct shell *shell)
{
    struct error error;
    for (struct source *source; (source = shell->source) && !source->waits &&
                                !shell->consent.is_awaited && !shell->viewing;) {
        struct place place = {0};
        bool fine = true;
        if (source->abandoned || shell->quitting || shell->host->out.failure != 0) {
            fine = ending_end_source(shell, &place, &error);
        } else if (shell->host->cancelled) {
            fine = ending_meet_interrupt(shell, source, &error);
        } else if (source->reader.busy) {
            fine = ask_reader(shell, source, &place, &error);
        } else {
            fine = take_line(shell, source, &place, &error);
        }
        if (!fine || (shell->result.count > 0 && !ending_deliver(shell, &error)))
            ending_report_failure(shell, place, &error);
    }
    output_flush(&shell->host->out);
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

struct prompt_text loop_prompt(const struct shell *shell)
{
    struct prompt_text prompt = {"... "};
    if (shell->consent.is_awaited)
        snprintf(prompt.text, sizeof prompt.text, "Replace %s? [y/N] ", shell->consent.file.text);
    else if (!is_in_problem(shell->source))
        prompt = pause_prompt(shell);
    return prompt;
}

static bool take_consent(struct shell *shell, struct text answer, struct error *error)
{
    struct consent *consent = &shell->consent;
    struct prepared prepared;
    const bool agrees = !shell->host->cancelled && (text_is(answer, "y") || text_is(answer, "yes"));
    shell->host->cancelled = consent->is_awaited = false;
    consent->given++;
    consent->used = 0;
    prepare_line(&prepared, shell->source->running, &shell->line_tools);
    const bool ran = agrees ? run_prepared(shell, shell->source, &prepared, error)
                            : FAIL(error, "%s was left as it is", consent->file.text);
    consent->given = consent->is_awaited ? consent->given : 0;
    consent->used = 0;
    return ran;
}

static bool take_typing(struct shell *shell, struct source *source, struct text typed,
                        struct error *error)
{
    source->waits = false;
    if (shell->host->cancelled) {
        shell->host->cancelled = false;
        ending_forget_typing(source);
        return true;
    }
    buffer_clear(&source->text);
    buffer_add(&source->text, typed);
    if (!is_in_problem(source) && pause_is_answer(shell, typed))
        return pause_resume(shell, error);
    if (!is_in_problem(source) && shell->opened.repeats && text_trim(typed).length == 0)
        buffer_add_string(&source->text, "STEP");
    shell->opened.repeats = false;
    source->ended = false;
    return source->text.failed
               ? FAIL_MEMORY(error)
               : lines_open_memory(&source->lines, buffer_text(&source->text), error);
}

void loop_feed(struct shell *shell, struct text typed)
{
    struct error error;
    const bool taken = shell->consent.is_awaited ? take_consent(shell, text_trim(typed), &error)
                                                 : take_typing(shell, shell->source, typed, &error);
    if (!taken || !ending_deliver(shell, &error))
        ending_report_failure(shell, (struct place){0}, &error);
    loop_run(shell);
}

void loop_feed_end(struct shell *shell)
{
    if (shell->consent.is_awaited) {
        loop_feed(shell, TEXT(""));
        return;
    }
    pause_abandon(shell);
    shell->source->abandoned = true;
    shell->source->waits = false;
    loop_run(shell);
}

void loop_open_prompt(struct shell *shell)
{
    struct error error;
    if (source_push(shell, SOURCE_PROMPT, NULL, TEXT(""), &error))
        loop_run(shell);
    else
        loop_fail(shell, &error);
}

/* At the prompt, Ctrl-C is just another way to stop watching. */
void loop_close_view(struct shell *shell, const struct error *failure)
{
    struct error error;
    const bool stops_script = shell->host->cancelled && shell->source->kind != SOURCE_PROMPT;
    shell->host->cancelled = false;
    if (!viewing_close(shell, &error) || !follow_up(shell, &error))
        ending_report_failure(shell, (struct place){0}, &error);
    else if (failure)
        ending_report_failure(shell, (struct place){0}, failure);
    else
        shell->host->cancelled = stops_script;
    loop_run(shell);
}

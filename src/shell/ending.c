#include "shell/ending.h"

#include "shell/commands/look/status.h"
#include "shell/paging.h"
#include "shell/strays.h"

#include <inttypes.h>

static bool is_file(const struct source *source)
{
    return source->kind != SOURCE_PROMPT && source->kind != SOURCE_ARGUMENT;
}

void ending_leave_source(struct shell *shell, bool failed)
{
    const struct source *source = shell->source;
    const bool edited = source == shell->editing.source;
    const bool ran_any = source->marked;
    const bool asked_for =
        source->kind == SOURCE_SCRIPT && source->parent && source->parent->kind == SOURCE_PROMPT;
    if (source->kind == SOURCE_STEPPED)
        stepping_leave(shell);
    else if (is_file(source))
        lua_files_drop_unused(&shell->lua_files, source->file);
    pause_leave_source(shell);
    if (source->kind == SOURCE_LESSON)
        loose_ends_end_lesson(shell);
    source_pop(shell);
    if (edited)
        editing_end(shell, failed);
    if (asked_for && !failed)
        loose_ends_end_script(shell);
    else if (asked_for && !ran_any)
        shell->loose_ends.carried = (struct setting_set){0};
}

bool ending_end_source(struct shell *shell, struct place *place, struct error *error)
{
    const struct source *source = shell->source;
    const uint32_t unused =
        is_file(source) ? lua_files_drop_unused(&shell->lua_files, source->file) : 0;
    if (unused == 0 || (source->abandoned && source->kind == SOURCE_LESSON)) {
        ending_leave_source(shell, false);
        return true;
    }
    *place = (struct place){unused, 1};
    return FAIL(error, "the file ends, and its LUA lines have not been used; follow them with SET "
                       "policy=name.lua");
}

static bool has_prompt(const struct source *source)
{
    while (source && source->kind != SOURCE_PROMPT)
        source = source->parent;
    return source != NULL;
}

void ending_forget_typing(struct source *prompt)
{
    lines_close(&prompt->lines);
    prompt->ahead_count = prompt->ahead_fetched = 0;
    problem_reader_abandon(&prompt->reader);
}

bool ending_deliver(struct shell *shell, struct error *error)
{
    bool delivered = shell_deliver(shell, error);
    if (shell->destination.html) {
        shell->destination.has_report &= delivered;
        delivered = paging_close_file(shell, error) && delivered;
    }
    shell->destination.to_file = false;
    return delivered;
}

static void move_past_ctrl_c(struct shell *shell)
{
    if (shell->host->message_style.interactive)
        shell_say(shell, &(struct message){LEVEL_PLAIN, "", "", "", NULL});
}

void ending_report_failure(struct shell *shell, struct place place, const struct error *error)
{
    const bool interrupted = error->kind == ERROR_INTERRUPTED;
    struct error second;
    host_end_work(shell->host);
    ending_deliver(shell, &second); /* what the command had finished by then */
    if (shell->consent.is_awaited)
        return;
    shell->log.generated_rerouted = shell->log.generated_lost = 0;
    if (place.line > 0) /* the fault is not the last command's */
        paging_begin(shell, NULL);
    if (interrupted)
        move_past_ctrl_c(shell);
    shell_complain(shell, error->at, place, "", error->message);
    if (error->kind == ERROR_INPUT && shell->source) {
        if (place.line == 0) /* else the fault is in a problem or in reading, not in a command */
            stray_note_semicolon(shell);
        stray_note_log(shell);
    }
    if (interrupted)
        shell->host->cancelled = false;
    if (!has_prompt(shell->source))
        shell_set_status(shell, interrupted ? EXIT_INTERRUPTED : EXIT_BAD_INPUT);
    while (shell->source &&
           !(interrupted ? shell->source->kind == SOURCE_PROMPT : shell->source->goes_on))
        ending_leave_source(shell, true);
    shell->stopped = !shell->source;
    if (interrupted && shell->source)
        ending_forget_typing(shell->source);
}

bool ending_meet_interrupt(struct shell *shell, struct source *source, struct error *error)
{
    if (source->kind != SOURCE_PROMPT) {
        (void)FAIL_INTERRUPTED(error);
        error_append(error, "%s",
                     source->reader.busy || source->line.length == 0
                         ? "; what has run so far stays in effect"
                         : " after this line, which ran to its end");
        return false;
    }
    const bool more = source->reader.busy || source->ahead_next < source->ahead_count;
    shell->host->cancelled = false;
    move_past_ctrl_c(shell);
    shell_note(shell, "Ctrl-C came too late: the last command ran to its end%s",
               more ? ". The rest of the paste was dropped" : "");
    ending_forget_typing(source);
    return true;
}

bool ending_tell_effect(struct shell *shell, bool ran, struct error *error)
{
    const bool half_done = shell->changed; /* which its error says already */
    shell->changed = false;
    if (error->kind == ERROR_INTERRUPTED && !half_done)
        error_append(error,
                     ran ? "; %s took effect, but its report was cut short" : "; %s had no effect",
                     shell->source->kind == SOURCE_PROMPT ? "the command" : "this line");
    return false;
}

bool ending_tidy_up(struct shell *shell, bool changed, struct error *error)
{
    struct log *log = &shell->log;
    log->has_news = false;
    if (!ending_deliver(shell, error)) {
        if (changed && error->kind == ERROR_MEMORY)
            error_append(error, "; the command ran, but its report is not complete");
        return false;
    }
    if (log->generated_rerouted + log->generated_lost > 0) {
        shell_note(shell, "generated requests: %" PRIu64 " rerouted, %" PRIu64 " lost",
                   log->generated_rerouted, log->generated_lost);
        log->generated_rerouted = log->generated_lost = 0;
    }
    host_end_work(shell->host);
    if (log->failed) {
        log->failed = false;
        return FAIL(error, "out of memory; the command ran, but its log is not complete");
    }
    if ((log->seen && !pause_judge(shell, error)) ||
        (shell->watch && changed && !status_show(shell, error)) || !ending_deliver(shell, error))
        return false;
    if (shell->host->style.interactive)
        output_flush(&shell->host->out);
    return true;
}

#include "terminal/prompt.h"

#include "shell/complete.h"
#include "shell/loop.h"
#include "terminal/history.h"
#include "terminal/signals.h"
#include "terminal/stage/stage.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <errno.h>
#include <fcntl.h>
#include <readline/readline.h>

static struct {
    struct console *console;
    struct shell *shell;
    struct history_file history;
    bool started;
    bool wants_command; /* not a yes or no */
    bool line_ended;
    char *line; /* NULL at the end of input */
    struct completions completions;
    size_t next_candidate; /* its offset in completions.found */
    int files_offered;
} prompt;

/* Completion. readline splits at white space and quotes, and where it fits at '=' and ','. */

static char *choose_word_breaks(void)
{
    static char breaks[] = " \t\n\"'=,";
    struct completions *completions = &prompt.completions;
    buffer_free(&completions->found);
    *completions = (struct completions){.word = {rl_line_buffer, 0}};
    if (prompt.wants_command)
        complete(prompt.shell, (struct text){rl_line_buffer, (size_t)rl_point}, completions);
    const char before =
        (char)(completions->word.bytes > rl_line_buffer ? completions->word.bytes[-1] : ' ');
    const bool quotes = completions->files && !completions->within_command;
    snprintf(breaks, sizeof breaks, " \t\n%s%c", quotes ? "\"'" : "",
             before == '=' || before == ',' ? before : ' ');
    rl_completer_quote_characters = quotes ? "\"'" : NULL;
    return breaks;
}

static char *next_candidate(const char *word, int calls)
{
    const struct buffer *found = &prompt.completions.found;
    if (calls == 0) {
        prompt.next_candidate = 0;
        prompt.files_offered = 0;
    }
    if (found->failed || prompt.next_candidate == found->length)
        return prompt.completions.files
                   ? rl_filename_completion_function(word, prompt.files_offered++)
                   : NULL;
    const char *candidate = found->bytes + prompt.next_candidate;
    prompt.next_candidate += strlen(candidate) + 1;
    return strdup(candidate); /* readline frees it */
}

static char **attempt_completion(const char *word, int start, int end)
{
    (void)start;
    (void)end;
    rl_attempted_completion_over = 1;
    char **matches = rl_completion_matches(word, next_candidate);
    const struct text match = text_of(matches ? matches[0] : "");
    rl_completion_suppress_append =
        prompt.completions.in_fields || prompt.completions.within_command ||
        (!prompt.completions.files && (text_ends_with(match, "=") || text_ends_with(match, "(")));
    return matches;
}

/* Through its callback interface readline cannot ask or page, and would print 100,000 ids. */
static void list_candidates(char **matches, int count, int longest)
{
    int rows = 0;
    int columns = 0;
    rl_get_screen_size(&rows, &columns);
    const int fitting = GREATER(rows - 3, 1) * GREATER((columns - 1) / (longest + 2), 1);
    const int shown = LESSER(count, fitting);
    char *first_hidden = matches[shown + 1];
    matches[shown + 1] = NULL;
    rl_display_match_list(matches, shown, longest);
    matches[shown + 1] = first_hidden;
    if (shown < count)
        fputs("... and more; type on to narrow them down\n", rl_outstream);
    rl_forced_update_display();
}

/* Reading. */

/* Gives the terminal back first. After Ctrl-Z and fg, the line is shown again as it was. */
static void pass_on_signal(void)
{
    rl_cleanup_after_signal();
    signals_pass_on();
    rl_reset_after_signal();
    rl_reset_screen_size();
    rl_forced_update_display();
}

enum key_wait { KEY_READY, KEY_INTERRUPTED, KEY_NEVER };

static enum key_wait wait_for_key(void)
{
    for (;;) {
        fflush(rl_outstream);
        const enum wake wake = signals_wait(STDIN_FILENO, FOREVER);
        if (wake == WAKE_RESIZED)
            rl_resize_terminal();
        else if (wake == WAKE_ENDING)
            pass_on_signal();
        else
            return wake == WAKE_INPUT       ? KEY_READY
                   : wake == WAKE_CANCELLED ? KEY_INTERRUPTED
                                            : KEY_NEVER;
    }
}

/* Ctrl-C empties the terminal's input, so a key that was ready may be gone. A read that waited for
 * it would not hear of the signal, which is blocked. */
static bool take_ready_key(FILE *stream, int *key)
{
    const int flags = fcntl(STDIN_FILENO, F_GETFL);
    uint8_t byte = 0;
    fcntl(STDIN_FILENO, F_SETFL, flags | O_NONBLOCK);
    const ssize_t count = read(STDIN_FILENO, &byte, 1);
    const bool is_gone = count < 0 && errno == EAGAIN;
    fcntl(STDIN_FILENO, F_SETFL, flags);
    if (!is_gone)
        *key = count == 1 ? byte : rl_getc(stream); /* which meets the same end or error */
    return !is_gone;
}

/* readline reads all of a paste in one call, and would wait for its end with signals blocked. So
 * it is given that end; at EOF it would read past its buffer. Elsewhere, EOF ends a command that
 * wants more keys, and Ctrl-C becomes readline's abort. */
static int read_key(FILE *stream)
{
    static const char paste_end[] = "\033[201~";
    static size_t given;
    enum key_wait wait;
    for (int key = 0; (wait = wait_for_key()) == KEY_READY && given == 0;)
        if (take_ready_key(stream, &key))
            return key;
    const bool wants_more = RL_ISSTATE(RL_STATE_MOREINPUT) != 0;
    if (wants_more && text_equal((struct text){rl_executing_keyseq, (size_t)rl_key_sequence_length},
                                 TEXT("\033[200~"))) {
        const char byte = paste_end[given];
        given = (given + 1) % (sizeof paste_end - 1);
        return byte;
    }
    return wait == KEY_NEVER || wants_more ? EOF : ABORT_CHAR;
}

static void end_line(char *line)
{
    prompt.line = line;
    prompt.line_ended = true;
    rl_callback_handler_remove();
}

static void cancel_line(void)
{
    rl_free_line_state();
    rl_callback_sigcleanup();
    rl_point = rl_end;
    rl_redisplay();
    rl_replace_line("", 1);
    fputs("^C\n", rl_outstream); /* first: giving the terminal back moves the cursor */
    rl_callback_handler_remove();
}

/* From 8.2 on, readline ends the line at Ctrl-D if it brackets pastes, and goes on to end every
 * later line twice unless it is told to forget. */
static void finish_end_of_input(void)
{
#if RL_READLINE_VERSION >= 0x0802
    rl_eof_found = 0;
    RL_UNSETSTATE((unsigned long)RL_STATE_EOF);
    const char *brackets = rl_variable_value("enable-bracketed-paste");
    if (brackets && strcmp(brackets, "on") == 0)
        return;
#endif
    fputc('\n', rl_outstream);
}

static void read_line(const char *text)
{
    signals_catch(&prompt.console->host);
    prompt.line_ended = false;
    prompt.line = NULL;
    rl_reset_screen_size();
    rl_callback_handler_install(text, end_line);
    for (enum key_wait wait; !prompt.line_ended && (wait = wait_for_key()) != KEY_INTERRUPTED;) {
        if (wait == KEY_READY)
            rl_callback_read_char();
        else
            end_line(NULL);
    }
    if (!prompt.line_ended)
        cancel_line();
    else if (!prompt.line)
        finish_end_of_input();
    fflush(rl_outstream);
    signals_release();
}

static void start_readline(void)
{
    rl_readline_name = "lbsh";
    rl_outstream = prompt.console->host.style.interactive ? stdout : stderr;
    rl_getc_function = read_key;
    rl_catch_signals = 0;
    rl_catch_sigwinch = 0;
    rl_change_environment = 0;
    rl_completion_word_break_hook = choose_word_breaks;
    rl_attempted_completion_function = attempt_completion;
    rl_completion_display_matches_hook = list_candidates;
    rl_filename_quote_characters = " \t'#(";
    rl_initialize();
    history_file_open(&prompt.history, &prompt.console->host, !prompt.shell->safe);
    prompt.started = true;
}

static void ask(struct shell *shell)
{
    const struct host *host = shell->host;
    const struct style *style = host->style.interactive ? &host->style : &host->message_style;
    const struct prompt_text text = loop_prompt(shell);
    char coloured[sizeof text.text + 32];
    /* readline must be told which bytes take no room. */
    snprintf(coloured, sizeof coloured, "\001%s\002%s\001%s\002", style_code(style, COLOUR_CYAN),
             text.text, style_code(style, COLOUR_NONE));
    prompt.wants_command = !shell->consent.is_awaited;
    read_line(style->colour ? coloured : text.text);
    buffer_free(&prompt.completions.found);
}

void prompt_converse(struct shell *shell, struct console *console)
{
    prompt.shell = shell;
    prompt.console = console;
    while (loop_waits(shell)) {
        if (shell->viewing) {
            stage_run(shell, console);
            continue;
        }
        if (!prompt.started)
            start_readline();
        ask(shell);
        console_detect(console);
        char *line = prompt.line;
        if (line && prompt.wants_command && !pause_is_answer(shell, text_of(line)))
            history_file_add(&prompt.history, text_of(line));
        if (line || !prompt.line_ended)
            loop_feed(shell, text_of(line ? line : ""));
        else
            loop_feed_end(shell);
        free(line);
    }
}

#include "shell/shell.h"

#include "base/hash.h"
#include "base/memory.h"
#include "core/settings/rules.h"
#include "scenario/scenario.h"
#include "shell/apply.h"
#include "shell/loading.h"
#include "shell/viewing.h"
#include "study/measure/keys.h"

#include <stdio.h>

enum { FIRST_SERVERS = 3 };

struct shell *shell_new(struct host *host, enum rules_id rules, bool rules_named,
                        struct error *error)
{
    struct shell *shell = memory_new(1, sizeof *shell);
    if (!shell) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    shell->hash_seed = hash_fresh_seed();
    shell->line_tools.secret = hash_key_of(shell->hash_seed);
    shell->key_count = KEYS_DEFAULT;
    shell->host = host;
    log_init(&shell->log, host);
    lua_files_init(&shell->lua_files);

    const struct preferences own = {.settings = rules_settings(rules), .rules_named = rules_named};
    struct buffer entries = {0};
    scenario_add_start(&entries, &own.settings, &own, (struct pool_plan){.count = FIRST_SERVERS});
    entries.failed = entries.failed || !RESERVE(shell->files.names, shell->files.capacity, 1);
    if (!apply_scenario(shell, TEXT(""), &entries, NULL, error)) {
        shell_free(shell);
        return NULL;
    }
    shell->files.names[shell->files.count++] = NULL;
    shell->changed = false;
    return shell;
}

void shell_free(struct shell *shell)
{
    viewing_free(shell);
    while (shell->source)
        source_pop(shell);
    simulation_free(&shell->simulation);
    checkpoint_drop(&shell->checkpoint);
    journal_free(&shell->journal);
    apply_release_traces(shell);
    for (size_t i = 0; i < shell->files.count; i++)
        free(shell->files.names[i]);
    free(shell->files.names);
    free(shell->answer_order.serials);
    imported_free(shell->imported);
    comparison_free(&shell->comparison);
    lua_files_free(&shell->lua_files);
    stepping_close(&shell->opened);
    result_clear(&shell->result);
    free(shell);
}

bool shell_may_start_program(const struct shell *shell, const struct call *call,
                             struct error *error)
{
    const char *verb = call->command->name.bytes;
    if (shell->safe)
        return FAIL(error, "--safe refuses %s, as it starts a program", verb);
    if (!shell->host->run_child)
        return FAIL(error, "%s starts a program, so it needs the prompt of the installed lbsh",
                    verb);
    return shell->source->kind == SOURCE_PROMPT || shell->source->kind == SOURCE_ARGUMENT ||
           FAIL(error,
                "%s is refused in files and on piped input, so that no script can start a program; "
                "use %s-c or the prompt",
                verb, text_is(call->command->name, "CHECK") ? "--check, " : "");
}

void shell_set_status(struct shell *shell, enum exit_status status)
{
    shell->status = GREATER(shell->status, status);
}

struct prompt_text shell_prompt(const struct shell *shell)
{
    const struct settings *settings = core_settings(shell->simulation.core);
    struct prompt_text prompt;
    snprintf(prompt.text, sizeof prompt.text, "%s%s> ", rules_names[settings->rules],
             rules_altered(settings) ? "*" : "");
    return prompt;
}

bool shell_show_line(struct shell *shell, const char *prompt, struct text line, struct error *error)
{
    struct buffer shown = {0};
    if (shell->host->page) /* it shows every command */
        return true;
    if (shell->host->show_line) {
        shell->host->show_line(shell->host, prompt, text_trim(line));
        return true;
    }
    if (shell->log.format != FORMAT_TEXT) {
        shell_say(shell,
                  &(struct message){LEVEL_PLAIN, "", prompt, show(text_trim(line)).text, NULL});
        return true;
    }
    style_paint(&shell->host->style, &shown, COLOUR_DIM, text_of(prompt));
    style_paint(&shell->host->style, &shown, COLOUR_BOLD, text_of(show(text_trim(line)).text));
    buffer_add_char(&shown, '\n');
    return shell_add_print(shell, &shown, error) && shell_deliver(shell, error);
}

bool shell_scenario(struct shell *shell, struct replay *replay, struct error *error)
{
    *replay = (struct replay){.progress = &shell->host->progress,
                              .live = shell_core(shell),
                              .hash_seed = shell->hash_seed};
    return journal_scenario(&shell->journal, &replay->entries, error);
}

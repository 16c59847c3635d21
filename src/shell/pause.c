#include "shell/pause.h"

#include "core/server_names.h"
#include "shell/apply.h"
#include "shell/commands/why.h"

#include <inttypes.h>
#include <math.h>

static void write_verdict(struct shell *shell, struct buffer *out, bool right)
{
    struct pause *pause = &shell->pause;
    pause->right += pause->answered && right;
    if (pause->answered)
        style_paint(&shell->console.style, out, right ? COLOUR_GREEN : COLOUR_YELLOW,
                    right ? TEXT("Right. ") : TEXT("Not quite. "));
}

static bool reveal_figure(struct shell *shell, struct error *error)
{
    const struct pause *pause = &shell->pause;
    const struct question *question = &pause->question;
    struct buffer prose = {0};
    write_verdict(shell, &prose,
                  fabs(pause->answer - question->value) <= question->tolerance * (1 + 1e-9));
    buffer_format(&prose, "%s is ", question->name.text);
    cell_write_text(cell_number(question->kind, question->value), &plain_style, &prose);
    buffer_add_string(&prose, ".\n\n");
    return console_prose(&shell->console, &prose, error);
}

static bool go_on(struct shell *shell, struct error *error)
{
    shell->log.watching = !shell->pause.question.is_figure;
    return !shell->pause.question.is_figure || reveal_figure(shell, error);
}

bool pause_ask(struct shell *shell, const struct question *question, struct error *error)
{
    struct pause *pause = &shell->pause;
    pause->question = *question;
    pause->answered = false;
    if (!shell->person)
        return go_on(shell, error);
    struct source *lesson = shell->source;
    pause->prompt = source_push(shell, SOURCE_PROMPT, NULL, TEXT("what was tried"), error);
    if (!pause->prompt)
        return false;
    if (!pause->lesson) {
        pause->lesson = lesson;
        pause->asked = pause->right = 0;
        console_note(&shell->console, "type your answer, or any command to look around first; "
                                      "Enter alone shows the answer, and Ctrl-D leaves");
    }
    pause->position = shell->journal.end;
    return true;
}

struct prompt_text pause_prompt(const struct shell *shell)
{
    return shell->source == shell->pause.prompt ? (struct prompt_text){"answer> "}
                                                : shell_prompt(shell);
}

static bool read_server(const struct core *core, struct text typed, double *number)
{
    static const char *const nowhere[] = {"none", "-1",   "rejected", "reject", "dropped",
                                          "drop", "lost", "no",       "nowhere"};
    int64_t value = -1;
    for (size_t i = 0; i < COUNT_OF(nowhere); i++) {
        if (text_is(typed, nowhere[i])) {
            *number = -1;
            return true;
        }
    }
    if (text_starts_with(typed, "server "))
        typed = text_trim(text_after(typed, TEXT("server ").length));
    const server_id named = server_named(&core->pool, typed);
    if (named == NO_SERVER && number_scan(typed, 1, &value) != NUMBER_EXACT)
        return false;
    *number = named != NO_SERVER ? core_number(core, named) : (double)value;
    return true;
}

static bool read_figure(enum cell_kind kind, struct text typed, double *value)
{
    struct error ignored;
    if (figure_parse_value(kind, typed, value, &ignored))
        return true;
    const bool per_cent =
        kind == CELL_SHARE && number_parse_real(typed, "", 0, 100, value, &ignored);
    *value /= 100;
    return per_cent;
}

bool pause_take_answer(struct shell *shell, struct text typed)
{
    struct pause *pause = &shell->pause;
    if (shell->source != pause->prompt)
        return false;
    typed = text_trim(typed);
    pause->answered = pause->question.is_figure
                          ? read_figure(pause->question.kind, typed, &pause->answer)
                          : read_server(shell_core(shell), typed, &pause->answer);
    return pause->answered || typed.length == 0;
}

bool pause_resume(struct shell *shell, struct error *error)
{
    struct pause *pause = &shell->pause;
    const struct journal *journal = &shell->journal;
    if (pause->prompt->marked && journal->state == JOURNAL_RECORDING &&
        pause->position > journal->first) {
        const bool changed = journal->end > pause->prompt->floor;
        /* Not before the lesson's own mark, which may have been written during the pause. */
        if (!apply_position(shell, GREATER(pause->position, pause->prompt->parent->floor), error))
            return false;
        if (changed)
            console_note(
                &shell->console,
                "took back what you tried, so that the lesson goes on from where it stood");
        shell->changed = false;
    }
    source_pop(shell);
    pause->prompt = NULL;
    pause->asked++;
    return go_on(shell, error);
}

bool pause_judge(struct shell *shell, struct error *error)
{
    const struct pause *pause = &shell->pause;
    const server_id server = shell->log.seen_server;
    const bool right = pause->answer ==
                       (server == NO_SERVER ? -1 : (double)core_number(shell_core(shell), server));
    struct buffer prose = {0};
    shell->log.seen = false;
    if (!shell->person)
        return true;
    write_verdict(shell, &prose, right);
    buffer_add_string(&prose, pause->answered ? "\n" : "");
    if (!console_prose(&shell->console, &prose, error) ||
        (!(pause->answered && right) &&
         !why_show(shell, NULL, TEXT(""), shell->log.seen_serial, error)))
        return false;
    buffer_add_char(&prose, '\n');
    return console_prose(&shell->console, &prose, error);
}

bool pause_abandon(struct shell *shell)
{
    struct pause *pause = &shell->pause;
    if (!pause->prompt)
        return false;
    for (struct source *source = shell->source; source != pause->lesson->parent;
         source = source->parent)
        source->abandoned = true;
    return true;
}

void pause_leave_source(struct shell *shell)
{
    struct pause *pause = &shell->pause;
    const struct source *source = shell->source;
    if (source == pause->prompt)
        pause->prompt = NULL;
    if (source == pause->lesson) {
        struct buffer prose = {0};
        struct error ignored;
        if (pause->asked > 0)
            buffer_format(&prose, "Score: %" PRIu32 " of %" PRIu32 ".\n", pause->right,
                          pause->asked);
        console_prose(&shell->console, &prose, &ignored);
        pause->lesson = NULL;
    }
    if (source->kind != SOURCE_LESSON)
        return;
    shell->log.watching = false;
    if (source->marked && source->parent && source->parent->kind == SOURCE_PROMPT &&
        !shell->quitting)
        console_note(&shell->console,
                     "this scenario is yours to explore; UNDO brings back your own");
}

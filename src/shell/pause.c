#include "shell/pause.h"

#include "shell/apply.h"
#include "shell/commands/why.h"
#include "study/reason.h"

#include <inttypes.h>
#include <math.h>

enum { NOWHERE = -1 };

/* With the output in a file or a pager, only one who has typed at a prompt expects questions. */
bool pause_is_attended(const struct shell *shell)
{
    const struct source *source = shell->source;
    while (source && source->kind != SOURCE_PROMPT)
        source = source->parent;
    return shell->person && (shell->console.style.terminal || source);
}

static void take_up(struct shell *shell, struct habits habits)
{
    if (habits.format != shell->console.format || habits.explain != shell->log.explain)
        shell->console.log_has_heading = false;
    shell->console.format = habits.format;
    shell->log.explain = habits.explain;
    shell->log.quiet = habits.quiet;
    shell->watch = habits.watch;
    shell->key_count = habits.key_count;
}

void pause_begin_lesson(struct shell *shell)
{
    struct pause *pause = &shell->pause;
    if (pause->outermost_lesson)
        return;
    pause->outermost_lesson = shell->source;
    pause->habits = (struct habits){.format = shell->console.format,
                                    .explain = shell->log.explain,
                                    .watch = shell->watch,
                                    .quiet = shell->log.quiet,
                                    .key_count = shell->key_count};
    if (shell->person && shell->console.style.terminal)
        take_up(shell, (struct habits){.format = FORMAT_TEXT, .key_count = shell->key_count});
}

/* Asking. */

static void write_verdict(struct shell *shell, struct buffer *out, bool right)
{
    struct pause *pause = &shell->pause;
    if (!pause->answered)
        return;
    pause->right += right;
    style_paint(shell->console.format == FORMAT_TEXT ? &shell->console.style : &plain_style, out,
                right ? COLOUR_GREEN : COLOUR_YELLOW, right ? TEXT("Right.") : TEXT("Not quite."));
}

static bool reveal_figure(struct shell *shell, struct error *error)
{
    const struct pause *pause = &shell->pause;
    const struct question *question = &pause->question;
    struct buffer prose = {0};
    write_verdict(shell, &prose,
                  fabs(pause->answer - question->value) <= question->tolerance * (1 + 1e-9));
    buffer_format(&prose, "%s%s is ", pause->answered ? " " : "", question->name.text);
    cell_write_text(isnan(question->value) ? cell_null("undefined")
                                           : cell_number(question->figure_kind, question->value),
                    &plain_style, &prose);
    buffer_add_string(&prose, ".\n\n");
    return console_prose(&shell->console, &prose, error);
}

static bool go_on(struct shell *shell, struct error *error)
{
    const enum question_kind kind = shell->pause.question.kind;
    shell->log.watching = kind == QUESTION_DECISION || kind == QUESTION_CONNECTION;
    return kind != QUESTION_FIGURE || reveal_figure(shell, error);
}

/* A file that a lesson sources is part of that lesson. */
static struct source *whole_of(struct source *source)
{
    while (source->kind == SOURCE_SCRIPT && source->parent &&
           (source->parent->kind == SOURCE_SCRIPT || source->parent->kind == SOURCE_LESSON))
        source = source->parent;
    return source;
}

bool pause_ask(struct shell *shell, const struct question *question, struct error *error)
{
    struct pause *pause = &shell->pause;
    struct source *asker = shell->source;
    pause->question = *question;
    pause->answered = false;
    shell->log.watching = false;
    if (!pause_is_attended(shell))
        return go_on(shell, error);
    /* The step's mark must come before what is tried, or it would be taken back with that. */
    if (asker->kind == SOURCE_STEPPED && !apply_mark(shell, error))
        return false;
    pause->prompt = source_push(shell, SOURCE_PROMPT, NULL, TEXT("what was tried"), error);
    if (!pause->prompt)
        return false;
    if (!pause->scored) {
        pause->scored = whole_of(asker);
        pause->asked = pause->right = 0;
    }
    if (pause->asked == 0 && question->kind != QUESTION_NONE)
        console_note(&shell->console,
                     "any command works before you answer. Enter alone skips; Ctrl-D leaves.");
    pause->position = shell->journal.end;
    pause->key_count = shell->key_count;
    return true;
}

struct prompt_text pause_prompt(const struct shell *shell)
{
    if (shell->source != shell->pause.prompt)
        return shell_prompt(shell);
    return shell->pause.question.kind == QUESTION_NONE ? (struct prompt_text){"Enter goes on> "}
                                                       : (struct prompt_text){"answer> "};
}

/* Reading the answer. */

static bool scan_server(const struct core *core, struct text typed, double *number)
{
    static const char *const nowhere[] = {"none", "-1",   "rejected", "reject", "dropped",
                                          "drop", "lost", "no",       "nowhere"};
    int64_t value = 0;
    *number = NOWHERE;
    for (size_t i = 0; i < COUNT_OF(nowhere); i++)
        if (text_is(typed, nowhere[i]))
            return true;
    struct text rest = typed;
    struct text first;
    if (word_take(&rest, &first) && text_is(first, "server"))
        typed = text_trim(rest);
    const server_id named = core_server_named(core, typed);
    if (named == NO_SERVER && number_scan(typed, 1, &value) != NUMBER_EXACT)
        return false;
    *number = named != NO_SERVER ? core_number(core, named) : (double)value;
    return true;
}

/* A share without a % sign is a fraction or per cent, whichever comes closer. */
static bool scan_figure(const struct question *question, struct text typed, double *value)
{
    struct error ignored;
    double per_cent = 0;
    const bool read = figure_parse_value(question->figure_kind, typed, value, &ignored);
    if (question->figure_kind != CELL_SHARE ||
        !number_parse_real(typed, "", 0, 100, &per_cent, &ignored))
        return read;
    if (!read || fabs(per_cent / 100 - question->value) < fabs(*value - question->value))
        *value = per_cent / 100;
    return true;
}

bool pause_is_answer(struct shell *shell, struct text typed)
{
    const struct pause *pause = &shell->pause;
    struct text rest = typed = text_trim(typed);
    struct text verb;
    double number = 0;
    if (shell->source != pause->prompt || text_contains(typed, '\n'))
        return false;
    if (!word_take(&rest, &verb) ||
        (pause->question.kind != QUESTION_FIGURE && scan_server(shell_core(shell), typed, &number)))
        return true;
    text_cut(verb, ',', &verb, &rest);
    return verb.length == 0 || !(verb.bytes[0] == '#' || command_find(verb) ||
                                 (is_letter(verb.bytes[0]) && command_suggest(verb).best));
}

static bool read_answer(struct shell *shell, struct text typed, struct error *error)
{
    struct pause *pause = &shell->pause;
    const struct core *core = shell_core(shell);
    const struct question *question = &pause->question;
    pause->answered = typed.length > 0 && question->kind != QUESTION_NONE;
    if (!pause->answered ||
        (question->kind == QUESTION_FIGURE ? scan_figure(question, typed, &pause->answer)
                                           : scan_server(core, typed, &pause->answer)))
        return true;
    return FAIL(error, "'%s' is no command and no answer; type %s, or Enter alone to skip",
                show(typed).text,
                question->kind != QUESTION_FIGURE       ? "a server's number or none"
                : question->figure_kind == CELL_SHARE   ? "a share such as 25%"
                : question->figure_kind == CELL_SECONDS ? "a time such as 1.5s"
                                                        : "a number");
}

static bool take_back_what_was_tried(struct shell *shell, struct error *error)
{
    struct pause *pause = &shell->pause;
    const struct journal *journal = &shell->journal;
    shell->key_count = pause->key_count;
    shell->opened.repeats = shell->opened.repeats && shell->opened.running;
    if (!pause->prompt->marked)
        return true;
    if (journal->state != JOURNAL_RECORDING || pause->position <= journal->first) {
        pause_abandon(shell);
        return FAIL(error, "what you tried is too large to take back, so the lesson ends here");
    }
    const bool changed = journal->end > pause->prompt->floor;
    /* Not before the lesson's own mark, which may have been written during the pause. */
    const uint64_t position = GREATER(pause->position, pause->prompt->parent->floor);
    const struct text tried = journal_between(journal, position, journal->end);
    if (!apply_position(shell, position, error))
        return false;
    stepping_follow(&shell->opened, tried, true);
    shell->changed = false;
    if (changed)
        console_note(&shell->console, "took back what you tried, to go on from where this stood");
    return true;
}

bool pause_resume(struct shell *shell, struct error *error)
{
    struct pause *pause = &shell->pause;
    if (!read_answer(shell, text_trim(buffer_text(&pause->prompt->text)), error) ||
        !take_back_what_was_tried(shell, error))
        return false;
    source_pop(shell);
    pause->prompt = NULL;
    pause->asked += pause->question.kind != QUESTION_NONE;
    return go_on(shell, error);
}

/* Judging and leaving. */

bool pause_judge(struct shell *shell, struct error *error)
{
    const struct pause *pause = &shell->pause;
    const struct core *core = shell_core(shell);
    const struct text id = text_of(pause->question.connection);
    const server_id server = id.length > 0 ? identity_server(core, id) : shell->log.seen_server;
    const bool right =
        pause->answered &&
        pause->answer == (server == NO_SERVER ? (double)NOWHERE : core_number(core, server));
    struct buffer prose = {0};
    shell->log.seen = false;
    if (!pause_is_attended(shell))
        return true;
    write_verdict(shell, &prose, right);
    if (!console_prose(&shell->console, &prose, error) ||
        (!right && !why_show(shell, NULL, id, shell->log.seen_serial, error)))
        return false;
    buffer_add_char(&prose, '\n');
    return console_prose(&shell->console, &prose, error);
}

bool pause_abandon(struct shell *shell)
{
    struct pause *pause = &shell->pause;
    if (!pause->prompt)
        return false;
    for (struct source *source = shell->source; source != pause->scored->parent;
         source = source->parent)
        source->abandoned = true;
    return true;
}

static void tell_score(struct shell *shell)
{
    const struct pause *pause = &shell->pause;
    struct buffer prose = {0};
    struct error ignored;
    if (pause->asked > 0)
        buffer_format(&prose, "Score: %" PRIu32 " of %" PRIu32 "%s.\n", pause->right, pause->asked,
                      pause->scored->abandoned ? " so far" : "");
    console_prose(&shell->console, &prose, &ignored);
}

void pause_leave_source(struct shell *shell)
{
    struct pause *pause = &shell->pause;
    const struct source *source = shell->source;
    if (source == pause->prompt)
        pause->prompt = NULL;
    /* In the OPEN file the question is one step and its decision the next, so there is no score. */
    if (source->kind == SOURCE_LESSON ||
        (source == pause->scored && source->kind != SOURCE_STEPPED))
        shell->log.watching = false;
    if (source == pause->scored) {
        if (source->kind != SOURCE_STEPPED)
            tell_score(shell);
        pause->scored = NULL;
    }
    if (source != pause->outermost_lesson)
        return;
    pause->outermost_lesson = NULL;
    take_up(shell, pause->habits);
    if (source->marked && source->parent && source->parent->kind == SOURCE_PROMPT &&
        !shell->quitting)
        console_note(&shell->console,
                     "this scenario is yours to explore; UNDO brings back your own");
}

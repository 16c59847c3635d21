#include "shell/pause.h"

#include "core/settings/rules.h"
#include "shell/apply.h"
#include "shell/commands/look/why.h"
#include "study/explain/reason.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* With the output in a file or a pager, only one who has typed at a prompt expects questions. */
bool pause_is_attended(const struct shell *shell)
{
    const struct source *source = shell->source;
    while (source && source->kind != SOURCE_PROMPT)
        source = source->parent;
    return shell->host->has_person && (shell->host->style.interactive || source);
}

static void take_up(struct shell *shell, struct habits habits)
{
    if (habits.format != shell->log.format || habits.explain != shell->log.explain)
        shell->log.has_heading = false;
    shell->log.format = habits.format;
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
    pause->own = shell->simulation.own;
    pause->habits = (struct habits){.format = shell->log.format,
                                    .explain = shell->log.explain,
                                    .watch = shell->watch,
                                    .quiet = shell->log.quiet,
                                    .key_count = shell->key_count};
    if (shell->host->has_person && shell->host->style.interactive)
        take_up(shell, (struct habits){.format = FORMAT_TEXT, .key_count = shell->key_count});
}

/* Verdicts. */

static void write_verdict(struct shell *shell, struct buffer *out, bool right, const char *after)
{
    struct pause *pause = &shell->pause;
    pause->open = false;
    pause->judged++;
    if (!pause->answered)
        return;
    pause->right += right;
    style_paint(shell->log.format == FORMAT_TEXT ? &shell->host->style : &plain_style, out,
                right ? COLOUR_GREEN : COLOUR_YELLOW, right ? TEXT("Right.") : TEXT("Not quite."));
    buffer_add_string(out, after);
}

static void discount(struct shell *shell, const char *why)
{
    char text[128];
    snprintf(text, sizeof text, "that question is not counted: %s", why);
    if (shell->pause.open && shell->pause.scored)
        shell_note_always(shell, text);
    shell->pause.open = false;
}

void pause_stop_waiting(struct shell *shell)
{
    shell->log.watching = false;
    discount(shell, shell->pause.question.kind == QUESTION_BEST ? "no COMPARE followed it"
                                                                : "no decision followed it");
}

static bool reveal_figure(struct shell *shell, struct error *error)
{
    const struct question *question = &shell->pause.question;
    const double miss = fabs(shell->pause.answer.number - question->value);
    struct buffer prose = {0};
    if (isnan(question->value))
        discount(shell, "the figure has no value");
    else
        write_verdict(shell, &prose, miss <= question->tolerance * (1 + 1e-9), " ");
    buffer_format(&prose, "%s is ", question->name.text);
    cell_write_text(isnan(question->value) ? cell_null("undefined")
                                           : cell_number(question->figure_kind, question->value),
                    &plain_style, &prose);
    buffer_add_string(&prose, ".\n\n");
    return shell_add_prose(shell, &prose, error);
}

static bool reveal_choice(struct shell *shell, struct error *error)
{
    const struct pause *pause = &shell->pause;
    struct buffer prose = {0};
    write_verdict(shell, &prose, pause->answer.number == pause->question.value, " ");
    buffer_format(&prose, "The answer is: %s.\n\n", pause->question.name.text);
    return shell_add_prose(shell, &prose, error);
}

/* Rows that the table shows alike are tied. */
static bool look_alike(enum figure_id id, double a, double b)
{
    const double scale = figure_table[id].kind == CELL_SHARE ? 100 : 1;
    return !isnan(a) && !isnan(b) &&
           strcmp(rounded_text(scale * a).text, rounded_text(scale * b).text) == 0;
}

bool pause_judge_comparison(struct shell *shell, struct error *error)
{
    const struct pause *pause = &shell->pause;
    if (!pause->open || pause->question.kind != QUESTION_BEST)
        return true;
    const struct sweep *sweep = &shell->comparison.sweep;
    const struct compared *rows = shell->comparison.rows;
    const struct named_figure *figure = &pause->question.contested;
    const enum figure_id id = class_figures_find(&shell->comparison.listed, figure);
    const bool highest = figure_is_best_high(figure->base);
    size_t winner = 0;
    double best = NAN;
    for (size_t row = 0; row < sweep_rows(sweep); row++) {
        const double value = rows[row].error ? NAN : rows[row].means.values[id];
        if (isnan(best) || (highest ? value > best : value < best)) {
            best = value;
            winner = row;
        }
    }
    if (isnan(best) || sweep_rows(sweep) < 2) {
        discount(shell, isnan(best) ? "no row has that figure" : "there is only one row");
        return true;
    }
    size_t tied = 0;
    for (size_t row = 0; row < sweep_rows(sweep); row++)
        tied += row != winner && look_alike(figure->base, rows[row].means.values[id], best);
    size_t named = 0;
    const bool right = pause->answered &&
                       answer_find_row(sweep, text_of(pause->answer.row), &named) &&
                       look_alike(figure->base, rows[named].means.values[id], best);
    struct buffer prose = {0};
    write_verdict(shell, &prose, right, " ");
    buffer_format(&prose, "The %s %s is ", highest ? "highest" : "lowest", figure->name);
    cell_write_text(figure_cell(figure->base, best), &plain_style, &prose);
    buffer_add_string(&prose, ", with ");
    sweep_write_row(&prose, sweep, right ? named : winner, SIZE_MAX);
    if (tied > 0)
        buffer_format(&prose, " and in %zu more row%s", tied, PLURAL(tied));
    buffer_add_string(&prose, ".\n\n");
    return shell_add_prose(shell, &prose, error);
}

/* Asking. */

static bool go_on(struct shell *shell, struct error *error)
{
    const enum question_kind kind = shell->pause.question.kind;
    shell->pause.open = kind != QUESTION_NONE;
    shell->log.watching = kind == QUESTION_DECISION || kind == QUESTION_CONNECTION;
    if (kind == QUESTION_FIGURE)
        return reveal_figure(shell, error);
    if (kind == QUESTION_CHOICE)
        return reveal_choice(shell, error);
    return true;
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
        pause->judged = pause->right = 0;
    }
    if (!pause->told_how && question->kind != QUESTION_NONE)
        shell_note(shell, "any command works before you answer. Enter alone skips; Ctrl-D leaves.");
    pause->told_how = pause->told_how || question->kind != QUESTION_NONE;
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

bool pause_is_answer(struct shell *shell, struct text typed)
{
    const struct pause *pause = &shell->pause;
    struct text rest = typed = text_trim(typed);
    struct text verb;
    struct given_answer answer;
    if (shell->source != pause->prompt || text_contains(typed, '\n'))
        return false;
    if (!word_take(&rest, &verb) ||
        answer_read(&pause->question, shell_core(shell), typed, &answer) == ANSWER_FITS)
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
    if (!pause->answered || answer_read(question, core, typed, &pause->answer) != ANSWER_UNFIT)
        return true;
    struct buffer form = {0};
    answer_write_form(question, &form);
    (void)FAIL(error, "'%s' is no command and no answer; type %s, or Enter alone to skip",
               show(typed).text, buffer_string(&form));
    buffer_free(&form);
    return false;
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
        shell_note(shell, "took back what you tried, to go on from where this stood");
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
    return go_on(shell, error);
}

/* Judging and leaving. */

bool pause_judge(struct shell *shell, struct error *error)
{
    struct pause *pause = &shell->pause;
    const struct core *core = shell_core(shell);
    const struct text id = text_of(pause->question.connection);
    const server_id server = id.length > 0 ? identity_server(core, id) : shell->log.seen_server;
    const bool right = pause->answered &&
                       pause->answer.number == (server == NO_SERVER ? (double)ANSWER_NOWHERE
                                                                    : core_number(core, server));
    struct buffer prose = {0};
    shell->log.seen = pause->open = false;
    if (!pause_is_attended(shell))
        return true;
    write_verdict(shell, &prose, right, "");
    if (!shell_add_prose(shell, &prose, error) ||
        (!right && !why_show(shell, id, shell->log.seen_serial, error)))
        return false;
    buffer_add_char(&prose, '\n');
    return shell_add_prose(shell, &prose, error);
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

bool pause_quit(struct shell *shell)
{
    if (shell->source != shell->pause.prompt || !pause_abandon(shell))
        return false;
    shell_note(shell, "this leaves only the lesson; QUIT again leaves the shell");
    return true;
}

static void tell_score(struct shell *shell)
{
    const struct pause *pause = &shell->pause;
    struct buffer prose = {0};
    struct error ignored;
    if (pause->judged > 0)
        buffer_format(&prose, "Score: %" PRIu32 " of %" PRIu32 "%s.\n", pause->right, pause->judged,
                      pause->scored->abandoned ? " so far" : "");
    if (shell_add_prose(shell, &prose, &ignored))
        shell_deliver(shell, &ignored); /* before the format changes back */
}

/* The lesson's scenario keeps its settings, but the next one starts with the user's. */
static bool give_back_settings(struct shell *shell, struct error *error)
{
    const struct preferences *wanted = &shell->pause.own;
    const struct preferences *own = &shell->simulation.own;
    const struct setting_change rules = rules_change(wanted->settings.rules);
    if ((own->settings.rules != wanted->settings.rules || own->rules_named != wanted->rules_named ||
         (own->borrowed && shell->source->marked)) &&
        !apply_entry(shell,
                     &(struct entry){.kind = ENTRY_SET,
                                     .scope = SCOPE_NEXT,
                                     .set = &rules,
                                     .auto_rules = !wanted->rules_named},
                     error))
        return false;
    const struct setting_change rest = {.given =
                                            settings_differences(&own->settings, &wanted->settings),
                                        .values = wanted->settings};
    return !settings_any(rest.given) ||
           apply_entry(shell, &(struct entry){.kind = ENTRY_SET, .scope = SCOPE_NEXT, .set = &rest},
                       error);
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
        pause_stop_waiting(shell);
    if (source == pause->scored) {
        if (source->kind != SOURCE_STEPPED)
            tell_score(shell);
        pause->scored = NULL;
    }
    if (source != pause->outermost_lesson)
        return;
    struct error error;
    if (!give_back_settings(shell, &error))
        shell_warn(shell, NULL, "%s; the lesson's settings stay until SET defaults", error.message);
    shell->changed = false;
    pause->outermost_lesson = NULL;
    take_up(shell, pause->habits);
    if (source->marked && source->parent && source->parent->kind == SOURCE_PROMPT &&
        !shell->quitting && !pause->told_of_undo) {
        shell_note_always(shell,
                          "you can go on from here, or type UNDO to get back what you had before");
        pause->told_of_undo = true;
    }
}

/* LESSON, QUIZ and ASK. */
#include "base/hash.h"
#include "core/rules.h"
#include "shell/apply.h"
#include "shell/commands/expect.h"
#include "shell/files.h"
#include "teach/lessons.h"
#include "teach/quiz.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static bool check_not_paused(const struct shell *shell, struct error *error)
{
    return !shell->pause.prompt ||
           FAIL(error, "a lesson or quiz is under way; LESSON stop, or Ctrl-D, leaves it");
}

/* `lesson` has just been pushed, or is NULL. */
static bool begin(struct shell *shell, const struct source *lesson)
{
    if (lesson)
        pause_begin_lesson(shell);
    return lesson != NULL;
}

static bool list_lessons(struct shell *shell, struct error *error)
{
    struct report report = {0};
    struct destination destination = {.format = shell->console.format};
    table_column(&report.table, "lesson", COLUMN_PLAIN);
    table_column(&report.table, "title", COLUMN_PLAIN);
    for (uint32_t number = 1; number <= lesson_count(); number++) {
        table_add(&report.table, cell_int(number));
        table_add(&report.table, cell_text(lesson_title(number)));
    }
    buffer_add_string(&report.after, "LESSON 1 starts the first. Each takes about ten minutes.\n");
    return report_send(shell, &destination, &report, error);
}

static bool run_lesson(struct shell *shell, const struct call *call, struct error *error)
{
    struct text to;
    struct buffer text = {0};
    struct path path;
    int64_t number = 0;
    const bool copies = call_option(call, "to", &to);
    if (call->count == 0)
        return copies ? call_fail_missing(call, "the lesson's number", error)
                      : list_lessons(shell, error);
    if (text_is(call->operands[0], "stop"))
        return pause_abandon(shell) || FAIL(error, "no lesson or quiz is under way");
    if (number_scan(call->operands[0], 1, &number) == NUMBER_MALFORMED) {
        if (copies)
            return FAIL_AT(error, to, "to= copies a built-in lesson; give its number");
        return check_not_paused(shell, error) &&
               files_find(shell, call->operands[0], &path, error) &&
               begin(shell, source_push_file(shell, SOURCE_LESSON, path.text, call->line, error));
    }
    if (!number_parse(call->operands[0], "the lesson's number", 1, lesson_count(), &number,
                      error) ||
        (!copies && !check_not_paused(shell, error)))
        return false;
    buffer_add(&text, lesson_text((uint32_t)number));
    if (copies)
        return files_deliver(shell, call, &text, error);
    snprintf(path.text, sizeof path.text, "lesson %" PRId64, number);
    return begin(shell,
                 source_push_text(shell, SOURCE_LESSON, path.text, &text, call->line, error));
}

const struct command lesson_command = {
    .name = NAME("LESSON"),
    .group = GROUP_LEARN,
    .usage = "[number|file|stop] [to=file]",
    .summary = "take a lesson",
    .help =
        "Lists the lessons, or starts one. At each question you can type any command before you "
        "answer; Enter alone shows the answer, and LESSON stop or Ctrl-D leaves. Afterwards UNDO "
        "brings back your own scenario. A lesson is an ordinary script: to= gives a copy to edit.",
    .example = "LESSON\nLESSON 3 to=mine.lb",
    .optional = 1,
    .writes = true,
    .completes = {COMPLETE_FILE},
    .run = run_lesson,
};

static bool run_quiz(struct shell *shell, const struct call *call, struct error *error)
{
    struct text to;
    int64_t seed = (int64_t)(hash_fresh_seed() % 10000);
    int64_t questions = 10;
    bool answers = false;
    if (!call_option_number(call, "seed", 0, INT64_MAX, &seed, error) ||
        !call_option_number(call, "questions", 1, QUIZ_MAX_QUESTIONS, &questions, error) ||
        !call_option_switch(call, "answers", &answers, error))
        return false;
    const bool on_paper = call_option(call, "to", &to) || answers;
    if (!call_option(call, "seed", &to) && (on_paper || !pause_is_attended(shell)))
        seed =
            (int64_t)core_settings(shell_core(shell))->seed; /* a handout and its key must agree */
    const struct quiz quiz = {.settings = *core_settings(shell_core(shell)),
                              .own = shell->simulation.own.settings,
                              .seed = (uint64_t)seed,
                              .questions = (uint32_t)questions,
                              .form = !on_paper ? QUIZ_LESSON
                                      : answers ? QUIZ_KEY
                                                : QUIZ_HANDOUT};
    struct buffer text = {0};
    if ((!on_paper && !check_not_paused(shell, error)) ||
        !quiz_write(&quiz, &text, &shell->console.progress, error)) {
        buffer_free(&text);
        return false;
    }
    return on_paper ? files_deliver(shell, call, &text, error)
                    : begin(shell, source_push_text(shell, SOURCE_LESSON, "quiz", &text, call->line,
                                                    error));
}

const struct command quiz_command = {
    .name = NAME("QUIZ"),
    .group = GROUP_LEARN,
    .usage = "[seed=n] [questions=n] [to=file] [answers=on]",
    .summary = "test yourself",
    .help = "Makes up a lesson under the present rules: it asks where each request goes, explains "
            "a wrong answer, and gives a score. to= writes a handout instead, and answers=on its "
            "key, the same for the same seed. workers, stale, reconnect and max-age play no part. "
            "Afterwards UNDO brings back your own scenario.",
    .example = "QUIZ seed=7 to=quiz.txt\nQUIZ seed=7 answers=on to=key.txt",
    .options = (const struct command_option[]){{.name = "seed"},
                                               {.name = "questions"},
                                               {"answers", COMPLETE_KEYWORD, switch_keywords},
                                               {0}},
    .writes = true,
    .run = run_quiz,
};

/* The next command that is not narration, looked for in the lines already read. */
static struct text upcoming_line(const struct shell *shell)
{
    const struct source *source = shell->source;
    struct lines later = source->lines;
    struct prepared prepared;
    struct text line;
    for (uint32_t next = source->ahead_next;; next++) {
        if (next < source->ahead_count)
            prepared = source->ahead[next];
        else if (lines_next_ready(&later, &line))
            prepare_line(&prepared, line, shell->simulation.core);
        else
            return TEXT("");
        if (!prepared_is_blank(&prepared) && !(prepared.command && prepared.command->narrates))
            return text_trim(prepared.line);
    }
}

static bool read_connection(struct text *rest, struct question *question, struct error *error)
{
    struct text id;
    if (!word_take(rest, &id))
        return FAIL_AT(error, *rest, "the connection's id is missing");
    if (id.length > MAX_ID_BYTES)
        return FAIL_AT(error, id, "an id has at most %d bytes", MAX_ID_BYTES);
    question->kind = QUESTION_CONNECTION;
    *text_copy(question->connection, id) = '\0';
    return true;
}

/* The first word is a subject only in lower case, so that a question can start with "Server". */
static bool read_subject(struct shell *shell, struct text *rest, struct question *question,
                         struct error *error)
{
    struct text after = *rest;
    struct text word;
    struct subject subject;
    if (!word_take(&after, &word) || word.bytes[0] != to_lower(word.bytes[0]))
        return true;
    if (text_is(word, "pause") || text_is(word, "server")) {
        *rest = after;
        question->kind = QUESTION_NONE;
        return text_is(word, "pause") || read_connection(rest, question, error);
    }
    if (!subject_starts(word))
        return true;
    if (!subject_take(shell, rest, &subject, error))
        return false;
    *question = (struct question){.kind = QUESTION_FIGURE,
                                  .name = show(subject.words),
                                  .figure_kind = subject.kind,
                                  .value = subject.value,
                                  .tolerance = subject.kind == CELL_INT ? 0 : subject.value / 10};
    return tolerance_take(rest, subject.kind, subject.value, &question->tolerance, error);
}

/* Laid out here, as wrapping it as prose would count the colour codes and split the hint. */
static bool show_question(struct shell *shell, const struct question *question, struct text text,
                          struct error *error)
{
    const struct text label = TEXT("Question: ");
    const struct text hint = TEXT("(a server, or none)");
    struct console *console = &shell->console;
    struct style style = console->format == FORMAT_TEXT ? console->style : console->message_style;
    const bool of_figure = question->kind == QUESTION_FIGURE;
    const struct text upcoming = of_figure ? TEXT("") : upcoming_line(shell);
    struct buffer words = {0};
    escape_into(&words, text);
    if (text.length == 0 && of_figure)
        buffer_format(&words, "What is %s?", question->name.text);
    else if (text.length == 0)
        buffer_format(&words, "Where does %s go?",
                      question->connection[0] ? show(text_of(question->connection)).text : "it");
    style.columns = style.terminal ? style.columns : UINT32_MAX;
    const bool hint_fits =
        label.length + display_width(buffer_text(&words)) + 1 + hint.length < style.columns;
    if (!of_figure && hint_fits)
        buffer_format(&words, " %.*s", TEXT_ARGS(hint));

    struct buffer shown = {.failed = words.failed};
    if (upcoming.length > 0) {
        buffer_add_string(&shown, "Next: ");
        style_paint(&style, &shown, COLOUR_BOLD, text_of(show(upcoming).text));
        buffer_add_char(&shown, '\n');
    }
    style_paint(&style, &shown, COLOUR_MAGENTA, label);
    style_wrap(&style, &shown, buffer_text(&words), (uint32_t)label.length);
    if (!of_figure && !hint_fits)
        buffer_format(&shown, "%*s%.*s\n", (int)label.length, "", TEXT_ARGS(hint));
    buffer_free(&words);
    return console_text(console, &shown, error);
}

/* Where nobody waits, a blank line marks the place. */
static bool show_pause(struct shell *shell, struct text text, struct error *error)
{
    struct buffer prose = {0};
    escape_into(&prose, text);
    buffer_add_string(&prose, text.length > 0 || !pause_is_attended(shell) ? "\n" : "");
    return console_prose(&shell->console, &prose, error);
}

static bool run_ask(struct shell *shell, const struct call *call, struct error *error)
{
    struct question question = {.kind = QUESTION_DECISION};
    struct text text = call->remainder;
    if (shell->pause.prompt || shell->source->kind == SOURCE_PROMPT)
        return FAIL(
            error,
            "ASK belongs in a lesson or script, before the line that it asks about; see HELP ASK");
    if (!read_subject(shell, &text, &question, error))
        return false;
    text = text_trim(text);
    return (question.kind == QUESTION_NONE ? show_pause(shell, text, error)
                                           : show_question(shell, &question, text, error)) &&
           pause_ask(shell, &question, error);
}

const struct command ask_command = {
    .name = NAME("ASK"),
    .group = GROUP_LEARN,
    .usage = "[figure [+- tolerance]|server id|pause] [question]",
    .summary = "have the student predict",
    .help =
        "In a lesson or script, has the student predict the next decision, or the present value of "
        "a figure: one of STATS, moved, or 'load s'. A count must be exact, and anything else "
        "within a tenth unless +- says otherwise. 'server id' asks where the next decisions leave "
        "that connection, and 'pause' only waits. Without a terminal it asks and goes straight on.",
    .example = "ASK Where does c1 go?\nCONNECT c1 o1\nASK max_load How high is the highest load?",
    .remainder = REMAINDER_TEXT,
    .narrates = true,
    .completes = {COMPLETE_FIGURE, COMPLETE_SUBJECT},
    .keywords = (const char *const[]){"server", "load", "moved", "pause", NULL},
    .run = run_ask,
};

/* ASK. */
#include "shell/call.h"

#include "shell/commands/scripts/subject.h"
#include <inttypes.h>
#include <stdio.h>

static bool is_compare(const struct prepared *line)
{
    return line->command && text_is(line->command->name, "COMPARE");
}

static bool does_something(const struct prepared *line)
{
    return !prepared_is_blank(line) && !(line->command && line->command->narrates);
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

/* Takes a|b|c off `rest`, and copies it without the quotes that may enclose any of the choices. */
static bool take_choices(struct text *rest, struct question *question, struct error *error)
{
    const struct text typed = *rest;
    size_t length = 0;
    char closer = '\0';
    for (bool at_start = true; rest->length > 0 && (closer || text_space_length(*rest) == 0);) {
        const char c = rest->bytes[0];
        *rest = text_after(*rest, 1);
        const bool at_end =
            rest->length == 0 || rest->bytes[0] == '|' || text_space_length(*rest) > 0;
        const bool opens = !closer && (c == '(' || (at_start && (c == '"' || c == '\'')));
        const bool closes = closer && c == closer && (at_end || c == ')');
        if (opens)
            closer = (char)(c == '(' ? ')' : c);
        else if (closes)
            closer = '\0';
        at_start = c == '|';
        if ((opens || closes) && c != '(' && c != ')')
            continue;
        if (length == MAX_ID_BYTES)
            return FAIL_AT(error, typed, "the choices can have at most %d bytes", MAX_ID_BYTES);
        question->offered[length++] = c;
    }
    return !closer || FAIL_AT(error, typed, "the closing %c is missing", closer);
}

static bool check_choices(struct text choices, struct text typed, struct error *error)
{
    struct text rest = choices;
    uint32_t index = 0;
    uint32_t first = 0;
    for (bool more = true; more; index++) {
        struct text choice;
        more = text_cut(rest, '|', &choice, &rest);
        choice = text_trim(choice);
        if (choice.length == 0)
            return FAIL_AT(error, typed,
                           "a choice is empty; write a|b|c, in quotes if there are spaces");
        if (answer_find_choice(choices, choice, &first) && first != index)
            return FAIL_AT(error, typed, "the choice %s is given twice", show(choice).text);
    }
    return true;
}

static bool read_choice(struct text *rest, struct question *question, struct error *error)
{
    const struct text typed = *rest;
    struct text word;
    uint32_t index = 0;
    *question = (struct question){.kind = QUESTION_CHOICE};
    if (!take_choices(rest, question, error))
        return false;
    const struct text choices = text_of(question->offered);
    if (!check_choices(choices, typed, error))
        return false;
    *rest = text_trim_start(*rest);
    if (!text_starts_with(*rest, "answer=") || !word_take_argument(rest, &word))
        return FAIL_AT(error, *rest, "answer= must follow the choices, as in a|b|c answer=b");
    if (!word_unquote(text_after(word, strlen("answer=")), &word, error))
        return false;
    if (!answer_find_choice(choices, word, &index))
        return FAIL_AT(error, word, "the answer '%s' is not among the choices %s", show(word).text,
                       show(choices).text);
    question->name = show(word);
    question->value = index;
    return true;
}

/* The COMPARE checks the class, as its keys or the lines before it may bring that. */
static bool read_best(const struct shell *shell, struct text figure, struct question *question,
                      struct error *error)
{
    struct text arguments = source_find_upcoming(shell, is_compare);
    struct text verb;
    *question = (struct question){.kind = QUESTION_BEST};
    if (word_take(&arguments, &verb) && arguments.length < sizeof question->offered)
        *text_copy(question->offered, arguments) = '\0';
    question->contested = moved_figure;
    return text_is(figure, moved_figure.name) ||
           named_figure_parse(figure, &question->contested, error);
}

static bool read_figure(struct shell *shell, struct text *rest, struct question *question,
                        struct error *error)
{
    struct subject subject;
    if (!subject_take(shell, rest, false, &subject, error))
        return false;
    const double value = subject.value.number;
    *question = (struct question){.kind = QUESTION_FIGURE,
                                  .name = show(subject.words),
                                  .figure_kind = subject.kind,
                                  .value = value,
                                  .tolerance = subject.kind == CELL_INT ? 0 : value / 10};
    if (subject.type == SUBJECT_FACT && subject.fact == FACT_LOAD)
        snprintf(question->name.text, sizeof question->name.text, "server %" PRIu32 "'s load",
                 core_number(shell_core(shell), subject.first));
    return tolerance_take(rest, subject.kind, value, &question->tolerance, error);
}

static bool is_subject(struct shell *shell, struct text word, struct text after)
{
    struct error ignored;
    enum figure_id id = FIGURE_SERVERS;
    after = text_trim(after);
    const bool letter = after.length > 0 && is_letter(after.bytes[0]);
    const bool capital = letter && after.bytes[0] != to_lower(after.bytes[0]);
    if (!text_is(word, "moved") && !figure_parse(word, &id, &ignored))
        return text_is(word, "load");

    if (letter && !capital)
        shell_warn(shell, word.bytes,
                   "%s is taken as the figure to ask for, and not as the question's first word; "
                   "begin the question with a capital",
                   show(word).text);
    return true;
}

/* The first word is a subject only in lower case, so that a question can start with "Server". */
static bool read_subject(struct shell *shell, struct text *rest, struct question *question,
                         struct error *error)
{
    struct text after = *rest;
    struct text word;
    struct text second;
    struct error ignored;
    enum figure_id id = FIGURE_SERVERS;
    if (!word_take(&after, &word))
        return true;
    if (figure_names_class(word))
        return read_figure(shell, rest, question, error);
    if (word.bytes[0] != to_lower(word.bytes[0]))
        return true;
    if (text_is(word, "pause") || text_is(word, "server")) {
        *rest = after;
        question->kind = QUESTION_NONE;
        return text_is(word, "pause") || read_connection(rest, question, error);
    }
    if (is_subject(shell, word, after))
        return read_figure(shell, rest, question, error);
    if (!word_take_argument(&after, &second))
        return true;
    if (text_is(word, "choice") && text_contains(second, '|')) {
        *rest = text_between(second.bytes, text_end(after));
        return read_choice(rest, question, error);
    }
    if (text_is(word, "best") &&
        (figure_parse(second, &id, &ignored) || figure_names_class(second))) {
        *rest = after;
        return read_best(shell, second, question, error);
    }
    return true;
}

/* What is asked where the author gives no words. */
static void write_plain_question(const struct question *question, struct buffer *out)
{
    if (question->kind == QUESTION_FIGURE)
        buffer_format(out, "What is %s?", question->name.text);
    else if (question->kind == QUESTION_CHOICE || question->kind == QUESTION_BEST)
        buffer_add_string(out, question->kind == QUESTION_BEST ? "Which row wins?" : "Which?");
    else
        buffer_format(out, "Where does %s go?",
                      question->connection[0] ? show(text_of(question->connection)).text : "it");
}

static void write_hint(const struct question *question, struct buffer *out)
{
    if (question->kind == QUESTION_FIGURE)
        return;
    buffer_add_char(out, '(');
    if (question->kind == QUESTION_CHOICE || question->kind == QUESTION_BEST)
        answer_write_form(question, out);
    else
        buffer_add_string(out, "a server, or none");
    if (question->kind == QUESTION_BEST)
        buffer_format(out, "; the %s %s wins",
                      figure_is_best_high(question->contested.base) ? "highest" : "lowest",
                      question->contested.name);
    buffer_add_char(out, ')');
}

/* The line that the question is about. */
static void write_upcoming(const struct shell *shell, const struct question *question,
                           const struct style *style, struct buffer *out)
{
    const bool of_rows = question->kind == QUESTION_BEST;
    if (question->kind == QUESTION_FIGURE || question->kind == QUESTION_CHOICE)
        return;
    const struct text line = source_find_upcoming(shell, of_rows ? is_compare : does_something);
    if (line.length == 0)
        return;
    buffer_add_string(out, "Next: ");
    style_paint(style, out, COLOUR_BOLD, text_of(show(line).text));
    buffer_add_char(out, '\n');
}

/* Laid out here, as wrapping it as prose would count the colour codes and split the hint. */
static bool show_question(struct shell *shell, const struct question *question, struct text text,
                          struct error *error)
{
    const struct text label = TEXT("Question: ");
    const struct style style = shell_prose_style(shell);
    struct buffer words = {0};
    struct buffer hint = {0};
    escape_into(&words, text);
    if (text.length == 0)
        write_plain_question(question, &words);
    write_hint(question, &hint);
    const size_t width = display_width(buffer_text(&words)) + 1 + display_width(buffer_text(&hint));
    const bool hint_fits = label.length + width < style.columns;
    if (hint.length > 0 && hint_fits)
        buffer_format(&words, " %.*s", TEXT_ARGS(buffer_text(&hint)));

    struct buffer shown = {.failed = words.failed || hint.failed};
    write_upcoming(shell, question, &style, &shown);
    style_paint(&style, &shown, COLOUR_MAGENTA, label);
    style_wrap(&style, &shown, buffer_text(&words), (uint32_t)label.length);
    if (hint.length > 0 && !hint_fits) {
        buffer_repeat(&shown, " ", label.length);
        style_wrap(&style, &shown, buffer_text(&hint), (uint32_t)label.length);
    }
    buffer_free(&words);
    buffer_free(&hint);
    return shell_add_text(shell, &shown, error);
}

/* Where nobody waits, a blank line marks the place. */
static bool show_pause(struct shell *shell, struct text text, struct error *error)
{
    struct buffer prose = {0};
    escape_into(&prose, text);
    buffer_add_string(&prose, text.length > 0 || !pause_is_attended(shell) ? "\n" : "");
    return shell_add_prose(shell, &prose, error);
}

static bool wants_no_server(struct text question)
{
    struct text first;
    uint32_t index = 0;
    if (!word_take(&question, &first))
        return false;
    first.length -= text_ends_with(first, "?");
    return answer_find_choice(TEXT("why|how|when|explain|is|are|do|does|will|can"), first, &index);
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
    pause_stop_waiting(shell);
    if (question.kind == QUESTION_DECISION && wants_no_server(text))
        shell_warn(shell, text.bytes,
                   "the answer to this is the next decision's server; for another, write ASK "
                   "pause, ASK choice a|b answer=b or ASK and a figure before the question");
    return (question.kind == QUESTION_NONE ? show_pause(shell, text, error)
                                           : show_question(shell, &question, text, error)) &&
           pause_ask(shell, &question, error);
}

const struct command ask_command = {
    .name = NAME("ASK"),
    .group = GROUP_LEARN,
    .usage = "[figure [+- n]|server id|choice a|b answer=b|best figure|pause] [question]",
    .summary = "have the student predict",
    .help = "In a lesson or script, has the student predict the next decision, or the present "
            "value of a figure. The figure is one of STATS, moved, or load followed by a server. A "
            "count must be exact, and anything else within a tenth unless +- says otherwise.\n"
            "ASK server id asks where the next decisions leave that connection. ASK choice a|b|c "
            "answer=b is a multiple-choice question. ASK best p99 has the student name the row "
            "that wins the next COMPARE. The lowest wins, but the highest of goodput, succeeded, "
            "placed or min_load. ASK pause only waits.\n"
            "Begin the question with a capital. Without a terminal, ASK prints it and goes "
            "straight on. A question that cannot be judged is not counted.",
    .details = "A first word that is the name of any figure, in lower case, is always the subject. "
               "If a lower-case word follows it, a warning says how the line was read. Settings "
               "are no subjects.\n"
               "A choice with spaces goes in quotes, or the whole list does. The student names a "
               "row by a value for each key that varies. Rows that the table shows alike are tied.",
    .example = "ASK Where does c1 go?\nCONNECT c1 o1\nASK max_load How high is the highest load?\n"
               "ASK choice yes|no answer=yes Is o1 pinned now?\nCONNECT c2 o2\n"
               "ASK best max_load Which spreads them?\nCOMPARE policy=first,least-conn",
    .remainder = REMAINDER_TEXT,
    .narrates = true,
    .completes = {COMPLETE_FIGURE, COMPLETE_SUBJECT},
    .keywords = (const char *const[]){"server", "load", "moved", "choice", "best", "pause", NULL},
    .is_onlooker = true,
    .run = run_ask,
};

/* LESSON and QUIZ. */
#include "shell/commands/teach/lesson.h"

#include "base/hash.h"
#include "core/lua/script.h"
#include "core/settings/rules.h"
#include "scenario/encoding.h"
#include "shell/call.h"
#include "shell/files.h"
#include "teach/lessons.h"
#include "teach/quiz.h"
#include "teach/quiz_timed.h"

#include <inttypes.h>
#include <stdio.h>

static bool has_lua(struct text script)
{
    for (struct text line; text_cut(script, '\n', &line, &script);)
        if (text_starts_with(line, "LUA "))
            return true;
    return false;
}

bool lesson_can_run(uint32_t number, struct error *error)
{
    if (!has_lua(lesson_text(number)) || script_is_supported(error))
        return true;
    error_append(error, ", and lesson %" PRIu32 " has one", number);
    return false;
}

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

    table_column(&report.table, "lesson", COLUMN_PLAIN);
    table_column(&report.table, "title", COLUMN_PLAIN);
    for (uint32_t number = 1; number <= lesson_count(); number++) {
        table_add(&report.table, cell_int(number));
        table_add(&report.table, cell_text(lesson_title(number)));
    }
    buffer_add_string(
        &report.after,
        "For the exercise, take 1 to 5. For a systems course, take 1, and then 5 to 15.\n"
        "LESSON 1 starts the first. Each takes about ten minutes.\n");
    return shell_add_report(shell, &report, error);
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
        (!copies && !(check_not_paused(shell, error) && lesson_can_run((uint32_t)number, error))))
        return false;
    buffer_add(&text, lesson_text((uint32_t)number));
    if (copies)
        return shell_add_file(shell, &text, error);
    snprintf(path.text, sizeof path.text, "lesson %" PRId64, number);
    return begin(shell,
                 source_push_text(shell, SOURCE_LESSON, path.text, &text, call->line, error));
}

const struct command lesson_command = {
    .name = NAME("LESSON"),
    .group = GROUP_LEARN,
    .usage = "[number|file|stop] [to=file]",
    .summary = "take a lesson",
    .help = "Lists the lessons, or starts one. At each question you can type any command before "
            "you answer. Enter alone shows the answer. LESSON stop, QUIT or Ctrl-D leaves the "
            "lesson. Afterwards its scenario stays to be explored, and UNDO brings back your own. "
            "A lesson is an ordinary script, and to= gives a copy to edit.",
    .details = "An answer may have its unit in words, as in 3 seconds, or be a fraction, as in "
               "5/6. After a lesson, the next SERVERS, problem, CHECK or QUIZ is under your own "
               "settings again. A lesson shows each command that it runs, unless the line ends "
               "with the comment # unseen.",
    .example = "LESSON\nLESSON 3 to=mine.lb",
    .optional = 1,
    .writes = WRITES_ANY,
    .completes = {COMPLETE_FILE},
    .is_onlooker = true,
    .takes_over = true,
    .run = run_lesson,
};

static void warn_of_guesswork(struct shell *shell, const struct policy *policy)
{
    const char *name = policy->name;
    if (policy->script.length > 0)
        shell_warn(shell, NULL,
                   "the answers are those of %s; if it hashes or draws at random, nobody can work "
                   "them out. SET defaults before QUIZ gives the rule set's own policy",
                   show(text_of(name)).text);
    else if (policy->spread == SPREAD_BY_KEY || policy->reads.has[SETTING_SEED])
        shell_warn(shell, NULL,
                   "under policy=%s the answers depend on %s, which nobody can work out; SET "
                   "defaults before QUIZ gives the rule set's own policy",
                   name, policy->spread == SPREAD_BY_KEY ? "hashes" : "random draws");
}

static bool note_left_out(struct shell *shell, const struct quiz *quiz, struct error *error)
{
    const struct settings *settings = &quiz->settings;
    struct setting_set left_out =
        settings_both(settings_unusual(settings), settings_beyond_problems());
    struct buffer list = {0};
    if (quiz_timed_questions(quiz) > 0)
        left_out = settings_without(left_out, quiz_timed_settings(settings));
    settings_write(&list, left_out, settings);
    const bool written = !list.failed;
    if (written && list.length > 0)
        shell_note(shell, "the quiz leaves out%s", buffer_string(&list));
    buffer_free(&list);
    return written || FAIL_MEMORY(error);
}

/* The quiz's pools have capacities and workers, so a queue is of use even if the user's has none.
 */
static void excuse_settings_in_use(struct shell *shell, const struct quiz *quiz)
{
    const struct setting_set used = quiz_timed_settings(&quiz->settings);
    struct settings settings = quiz->settings;
    settings.capacity = settings.workers = 1;
    for (enum setting_id id = 0; id < SETTING_COUNT && quiz_timed_questions(quiz) > 0; id++) {
        struct idle_setting *idle = &shell->loose_ends.idle[id];
        if (used.has[id] && idle->state == IDLE_SO_FAR && need_is_met(id, &settings))
            idle->state = IDLE_TOLD;
    }
}

/* Any other name gets text, but a program that opens one of these could not read that. */
static bool check_format(struct text name, struct error *error)
{
    static const char *const endings[] = {
        ".pdf",  ".ps",  ".doc", ".docx", ".odt", ".rtf",  ".epub", ".xls", ".xlsx", ".ods", ".ppt",
        ".pptx", ".odp", ".svg", ".png",  ".jpg", ".jpeg", ".htm",  ".xml", ".zip",  ".gz"};

    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_with(name, endings[i]))
            return FAIL_AT(error, name,
                           "QUIZ cannot write a %s file; use .txt, .csv, .json, or .html, which a "
                           "browser can print",
                           endings[i]);
    return true;
}

/* A page has the command for its heading, and every message too. So the heading loses seed=, and
 * the note goes straight to the front end. */
static bool keep_seed_from_students(struct shell *shell, const struct call *call, uint64_t seed,
                                    struct error *error)
{
    struct buffer *heading = &shell->destination.page.command;
    struct text rest = call->line;
    buffer_clear(heading);
    for (struct text word, name, value;
         shell->destination.html && word_take_argument(&rest, &word);)
        if (!text_cut(word, '=', &name, &value) || !text_is(name, "seed"))
            buffer_format(heading, "%s%.*s", heading->length > 0 ? " " : "", TEXT_ARGS(word));

    char text[160];
    snprintf(text, sizeof text, "the handout does not show its seed, %" PRIu64 "; %s", seed,
             call_has_option(call, "seed")
                 ? "keep that for the key"
                 : "choose a seed= that students cannot guess, or they can make the key");
    const struct item note = {.kind = ITEM_MESSAGE,
                              .message = {LEVEL_NOTE, "", "note: ", text, NULL}};
    return shell->host->show(shell->host, &note, shell->log.format, error);
}

static bool has_faults(struct shell *shell)
{
    struct replay scenario;
    struct error unrecorded;
    if (shell->simulation.own.borrowed || !shell_scenario(shell, &scenario, &unrecorded))
        return false;
    struct entry_reader reader = {.bytes = scenario.entries};
    for (const struct entry *entry; (entry = entry_read(&reader));)
        if (entry->kind == ENTRY_POOL && entry->change.action == POOL_FAULT)
            return true;
    return false;
}

static bool send_quiz_table(struct shell *shell, const struct quiz *quiz, struct error *error)
{
    struct report report = {0};
    if (quiz_tabulate(quiz, &report.table, &shell->host->progress, error))
        return shell_add_report(shell, &report, error);
    report_free(&report);
    return false;
}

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
    const bool as_table = files_format_of(to) != FORMAT_TEXT;
    if (!check_format(to, error))
        return false;
    const enum quiz_form paper = answers ? QUIZ_KEY : QUIZ_HANDOUT;
    const struct settings *settings = simulation_problem_settings(&shell->simulation);
    if (!call_has_option(call, "seed") && (on_paper || !pause_is_attended(shell)))
        seed = (int64_t)settings->seed; /* a handout and its key must agree */
    const struct quiz quiz = {.settings = *settings,
                              .own = shell->simulation.own.settings,
                              .seed = (uint64_t)seed,
                              .questions = (uint32_t)questions,
                              .form = on_paper ? paper : QUIZ_LESSON,
                              .has_faults = has_faults(shell)};
    struct buffer text = {0};
    if (quiz.form == QUIZ_HANDOUT && !as_table &&
        !keep_seed_from_students(shell, call, quiz.seed, error))
        return false;
    if ((!on_paper && !check_not_paused(shell, error)) || !note_left_out(shell, &quiz, error))
        return false;
    warn_of_guesswork(shell, quiz.settings.policy);
    excuse_settings_in_use(shell, &quiz);
    if (as_table)
        return send_quiz_table(shell, &quiz, error);
    if (!quiz_write(&quiz, &text, &shell->host->progress, error)) {
        buffer_free(&text);
        return false;
    }
    return on_paper ? shell_add_file(shell, &text, error)
                    : begin(shell, source_push_text(shell, SOURCE_LESSON, "quiz", &text, call->line,
                                                    error));
}

const struct command quiz_command = {
    .name = NAME("QUIZ"),
    .group = GROUP_LEARN,
    .usage = "[seed=n] [questions=n] [to=file] [answers=on]",
    .summary = "test yourself",
    .help = "Makes up a lesson under the present rules, with 10 questions unless questions= is "
            "given. It asks where each request goes, explains a wrong answer, and gives a score. "
            "With workers, a queue, a time-out or retries set, or a FAULT in the scenario, the "
            "second half asks when a request ends and what becomes of it. Afterwards UNDO brings "
            "back your own scenario.\n"
            "to= writes a handout instead, and answers=on writes its key. The same seed gives the "
            "same questions. A .csv or .json file gets a table with a row for each question.",
    .details =
        "A handout states the rules that its questions need. It does not show its seed, as with "
        "that anyone can make the key. A name that ends in .html gets a page. One of a format that "
        "QUIZ cannot write, such as .pdf or .docx, is refused, and any other gets text.\n"
        "The table's columns are question, before (the commands that lead up to it) and command. "
        "The key also has answer and reason. QUIZ warns if the policy hashes, draws at random or "
        "is in Lua. In the questions on time a server has one worker, and queue and retries are at "
        "most 2. A note names any settings that are set but play no part.",
    .example = "QUIZ seed=7 to=quiz.txt\nQUIZ seed=7 answers=on to=key.txt",
    .options =
        (const struct command_option[]){
            {.name = "seed"},
            {.name = "questions"},
            {.name = "answers", .value = COMPLETE_KEYWORD, .keywords = switch_keywords},
            {0}},
    .writes = WRITES_ANY,
    .is_onlooker = true,
    .takes_over = true,
    .run = run_quiz,
};

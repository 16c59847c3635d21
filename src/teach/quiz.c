/* A quiz is made in rounds, each on a fresh pool. Choosing one question at a time can lead into a
 * corner, so each round is the most varied of several drafts. */
#include "teach/quiz.h"

#include "core/settings/rules.h"
#include "scenario/script.h"
#include "teach/quiz_paper.h"
#include "teach/quiz_round.h"
#include "teach/quiz_rules.h"
#include "teach/quiz_timed.h"

#include <inttypes.h>

enum { DRAFTS = 12, MOST_DRAFTS = 400 };

/* A handout does not show its seed, with which a student could make the key. */
static void write_opening(const struct quiz *quiz, bool has_shutdown, struct buffer *out)
{
    const struct settings *settings = &quiz->settings;
    struct buffer prose = {0};
    buffer_add_string(&prose, quiz->form == QUIZ_KEY ? "Answers to the quiz" : "Quiz");
    if (quiz->form != QUIZ_HANDOUT)
        buffer_format(&prose, ", seed %" PRIu64, quiz->seed);
    buffer_format(&prose, ": %" PRIu32 " question%s under the %s rules%s.\n", quiz->questions,
                  PLURAL(quiz->questions), rules_names[settings->rules],
                  rules_altered(settings) ? ", altered as below" : "");
    quiz_rules_of_placing(quiz, has_shutdown, &prose);
    if (quiz->form != QUIZ_LESSON)
        buffer_format(&prose, "Write where each request goes, or none%s.\n",
                      has_shutdown ? "; for a SHUTDOWN, each reroute in order" : "");
    quiz_write_prose(quiz, &prose, out);
}

static void write_settings(const struct quiz *quiz, struct buffer *out)
{
    const struct settings *settings = &quiz->settings;
    const bool lesson = quiz->form == QUIZ_LESSON;
    struct setting_set altered = settings_unusual(settings);
    const struct setting_set undone = settings_without(settings_differences(settings, &quiz->own),
                                                       settings_of(SETTINGS_OF_RULES));
    if (quiz->form == QUIZ_HANDOUT)
        altered.has[SETTING_SEED] = false; /* it is the quiz's too, unless seed= is given */
    /* The present scenario's settings may be borrowed, and SERVERS would give them back. */
    buffer_format(out, "%sRULES %s\n", lesson ? "" : "     ", rules_names[settings->rules]);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        struct setting_change change = {.values = *settings};
        change.given.has[id] = true;
        if (lesson)
            script_carry_policy(out, &change);
        if (altered.has[id])
            quiz_write_line(quiz, &(struct entry){.kind = ENTRY_SET, .set = &change}, out);
        else if (lesson && undone.has[id])
            buffer_format(out, "SET%s  # unseen\n", setting_option(id, settings).text);
    }
}

static bool choose_draft(const struct quiz *quiz, uint32_t done, uint32_t end, uint32_t *best,
                         struct progress *progress, struct error *error)
{
    uint32_t least = UINT32_MAX;
    struct buffer text = {0};
    bool going = true;
    /* A few questions cannot hold every case, however many drafts are made. */
    const uint32_t most = end - done >= QUIZ_ROUND_QUESTIONS ? MOST_DRAFTS : DRAFTS;
    for (uint32_t tried = 0; going && tried < (least < QUIZ_CASE_MISSING ? DRAFTS : most);
         tried++) {
        const uint32_t draft = done * MOST_DRAFTS + tried;
        uint32_t dullness = 0;
        buffer_clear(&text);
        going = progress_report(progress, (double)done / quiz->questions, error) &&
                quiz_write_round(quiz, done, end, draft, &text, NULL, &dullness, error);
        if (going && dullness < least) {
            least = dullness;
            *best = draft;
        }
    }
    buffer_free(&text);
    return going;
}

static struct quiz without_time(const struct quiz *quiz)
{
    struct quiz timeless = *quiz;
    settings_apply(&timeless.settings,
                   &(struct setting_change){.given = settings_beyond_problems(),
                                            .values = rules_settings(quiz->settings.rules)});
    return timeless;
}

static bool write_questions(const struct quiz *quiz, struct buffer *out, struct table *table,
                            struct progress *progress, struct error *error)
{
    const struct quiz timeless = without_time(quiz);
    write_settings(&timeless, out);
    const uint32_t end = quiz->questions - quiz_timed_questions(quiz);
    bool going = true;
    for (uint32_t done = 0; going && done < end; done += QUIZ_ROUND_QUESTIONS) {
        uint32_t draft = 0;
        uint32_t dullness = 0;
        buffer_add_string(out, done > 0 && !table ? "\n" : "");
        going = choose_draft(&timeless, done, end, &draft, progress, error) &&
                quiz_write_round(&timeless, done, end, draft, out, table, &dullness, error);
    }
    going = going && (end == quiz->questions ||
                      quiz_write_timed(quiz, &timeless, out, table, progress, error));
    if (!going && error->kind == ERROR_HALTED)
        error_append(error, "; that was in making up the quiz");
    return going;
}

/* The questions are made first, as the opening explains SHUTDOWN only if they have one. */
bool quiz_write(const struct quiz *quiz, struct buffer *out, struct progress *progress,
                struct error *error)
{
    struct buffer questions = {0};
    const bool written = write_questions(quiz, &questions, NULL, progress, error);
    if (written) {
        write_opening(quiz, strstr(buffer_string(&questions), "SHUTDOWN") != NULL, out);
        buffer_add(out, buffer_text(&questions));
        out->failed = out->failed || questions.failed;
    }
    buffer_free(&questions);
    return written;
}

bool quiz_tabulate(const struct quiz *quiz, struct table *table, struct progress *progress,
                   struct error *error)
{
    static const char *const columns[] = {"question", "before", "command", "answer", "reason"};
    struct buffer before = {0};
    for (size_t i = 0; i < COUNT_OF(columns) - (quiz->form == QUIZ_KEY ? 0 : 2); i++)
        table_column(table, columns[i], COLUMN_PLAIN);
    const bool written = write_questions(quiz, &before, table, progress, error);
    buffer_free(&before);
    return written;
}

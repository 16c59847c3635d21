#include "teach/quiz_paper.h"

#include "report/style.h"
#include "scenario/script.h"

#include <inttypes.h>

enum { ANSWER_COLUMN = 32 };

void quiz_write_prose(const struct quiz *quiz, struct buffer *prose, struct buffer *out)
{
    for (struct text rest = buffer_text(prose), line; rest.length > 0;) {
        text_cut(rest, '\n', &line, &rest);
        if (quiz->form == QUIZ_LESSON)
            buffer_format(out, "ECHO %.*s\n", TEXT_ARGS(line));
        else
            style_wrap(&plain_style, out, line, 0);
    }
    buffer_add_string(out, quiz->form == QUIZ_LESSON ? "" : "\n");
    out->failed = out->failed || prose->failed;
    buffer_free(prose);
}

void quiz_write_line(const struct quiz *quiz, const struct entry *entry, struct buffer *out)
{
    buffer_add_string(out, quiz->form == QUIZ_LESSON ? "" : "     ");
    script_write_entry(out, entry, &quiz->settings);
    buffer_add_char(out, '\n');
}

enum line_part { WHOLE_LINE, BEFORE_COLON, AFTER_COLON };

/* A part of each line, joined into one cell. */
static void add_joined(struct table *table, struct text lines, enum line_part part)
{
    struct buffer joined = {0};
    for (struct text parts[3]; lines.length > 0;) {
        text_cut(lines, '\n', &parts[WHOLE_LINE], &lines);
        text_cut(parts[WHOLE_LINE], ':', &parts[BEFORE_COLON], &parts[AFTER_COLON]);
        buffer_add(&joined, text_trim(parts[part]));
        buffer_add_string(&joined, lines.length > 0 ? "; " : "");
    }
    table_add(table, cell_text(buffer_text(&joined)));
    table->failed = table->failed || joined.failed;
    buffer_free(&joined);
}

static void write_answers(struct text answers, size_t column, struct buffer *out)
{
    if (column >= ANSWER_COLUMN) {
        buffer_add_char(out, '\n');
        column = 0;
    }
    for (struct text line; answers.length > 0; column = 0) {
        text_cut(answers, '\n', &line, &answers);
        buffer_repeat(out, " ", ANSWER_COLUMN - column);
        style_wrap(&plain_style, out, line, ANSWER_COLUMN + 2);
    }
}

void quiz_write_on_paper(const struct quiz *quiz, struct table *table, uint32_t number,
                         const struct entry *entry, const char *remark, struct text answers,
                         struct buffer *out)
{
    if (table) {
        table_add(table, cell_int(number));
        add_joined(table, buffer_text(out), WHOLE_LINE);
        out->length = 0;
    }
    const size_t start = out->length;
    if (!table)
        buffer_format(out, "%3" PRIu32 ". ", number);
    script_write_entry(out, entry, &quiz->settings);
    buffer_add_string(out, remark);
    if (!table) {
        write_answers(quiz->form == QUIZ_KEY ? answers : TEXT("________________"),
                      out->length - start, out);
        return;
    }
    add_joined(table, buffer_text(out), WHOLE_LINE);
    out->length = 0;
    if (quiz->form != QUIZ_KEY)
        return;
    add_joined(table, answers, BEFORE_COLON);
    add_joined(table, answers, text_contains(text_trim(answers), '\n') ? WHOLE_LINE : AFTER_COLON);
}

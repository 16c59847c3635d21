/* The lines of a quiz, in each of its forms. */
#ifndef LBSH_TEACH_QUIZ_PAPER_H
#define LBSH_TEACH_QUIZ_PAPER_H

#include "scenario/entry.h"
#include "teach/quiz.h"

/* Appends `prose`, of which each line is a paragraph, in the quiz's form, and frees it. */
void quiz_write_prose(const struct quiz *quiz, struct buffer *prose, struct buffer *out);

/* Appends a command that is not a question, in the quiz's form. */
void quiz_write_line(const struct quiz *quiz, const struct entry *entry, struct buffer *out);

/* Appends a question of a handout or a key: its command, and `remark`. With a `table` it becomes a
 * row instead, which takes the commands that `out` holds. Each line of `answers` is an answer, a
 * colon and its reason. */
void quiz_write_on_paper(const struct quiz *quiz, struct table *table, uint32_t number,
                         const struct entry *entry, const char *remark, struct text answers,
                         struct buffer *out);

#endif

/* The rules that it takes to answer a quiz, in words. Each paragraph is one line. */
#ifndef LBSH_TEACH_QUIZ_RULES_H
#define LBSH_TEACH_QUIZ_RULES_H

#include "teach/quiz.h"

/* Those of the questions on where a request goes. */
void quiz_rules_of_placing(const struct quiz *quiz, bool has_shutdown, struct buffer *out);

/* Those that the questions on time add. The quiz has the settings that those run under. */
void quiz_rules_of_time(const struct quiz *quiz, struct buffer *out);

#endif

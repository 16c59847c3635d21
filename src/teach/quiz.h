/* Makes up a quiz: a few servers, and requests picked so that the cases that teach come up. The
 * answers come from the core. The same settings and seed always give the same quiz. */
#ifndef LBSH_TEACH_QUIZ_H
#define LBSH_TEACH_QUIZ_H

#include "base/buffer.h"
#include "core/settings.h"

enum { QUIZ_MAX_QUESTIONS = 200 };

enum quiz_form {
    QUIZ_LESSON, /* a script that asks */
    QUIZ_HANDOUT,
    QUIZ_KEY,
};

struct quiz {
    struct settings settings;
    uint64_t seed;
    uint32_t questions;
    enum quiz_form form;
};

bool quiz_write(const struct quiz *quiz, struct buffer *out, struct error *error);

#endif

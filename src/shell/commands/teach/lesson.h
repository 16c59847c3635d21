/* What a front end needs to offer the built-in lessons. */
#ifndef LBSH_SHELL_COMMANDS_TEACH_LESSON_H
#define LBSH_SHELL_COMMANDS_TEACH_LESSON_H

#include "base/error.h"

#include <stdint.h>

/* Fails, saying why, if this build cannot run that lesson to its end. */
bool lesson_can_run(uint32_t number, struct error *error);

#endif

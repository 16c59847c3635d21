/* Splits and hashes the lines of a long script or problem on another core. */
#ifndef LBSH_SHELL_FORERUNNER_H
#define LBSH_SHELL_FORERUNNER_H

#include "input/lines.h"
#include "report/output.h"
#include "shell/call.h"

struct forerunner;

/* As read_ahead_start and read_ahead_stop. */
struct forerunner *forerunner_start(struct lines *lines, const struct line_tools *tools);
void forerunner_stop(struct forerunner *forerunner);

/* As lines_next: makes sure that there is a line to take. It flushes `out` before it waits. */
enum line_status forerunner_refill(struct forerunner *forerunner, struct output *out,
                                   struct error *error);

/* As prepare_line for the next line, if there is one to take. */
bool forerunner_take(struct forerunner *forerunner, struct line_tools *tools,
                     struct prepared *prepared);

#endif

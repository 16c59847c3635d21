/* ASSIGN's arguments: a dispatch problem on one line, in any spelling that its call can have. */
#ifndef LBSH_INPUT_ASSIGN_H
#define LBSH_INPUT_ASSIGN_H

#include "input/layout.h"

/* An error points into `arguments`, and leaves nothing to free. */
bool assign_read(struct text arguments, struct problem *problem, struct error *error);

#endif

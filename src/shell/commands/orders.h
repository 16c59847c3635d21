/* Reads a command's options by the records of study/options.h. */
#ifndef LBSH_SHELL_COMMANDS_ORDERS_H
#define LBSH_SHELL_COMMANDS_ORDERS_H

#include "shell/call.h"
#include "study/options.h"

/* Puts each option that the call gives into `order`. Which go together is the caller's to check. */
bool order_read(const struct call *call, enum order_kind kind, union order *order,
                struct error *error);

#endif

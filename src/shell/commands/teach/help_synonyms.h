/* Other words for the things that HELP explains. */
#ifndef LBSH_SHELL_COMMANDS_TEACH_HELP_SYNONYMS_H
#define LBSH_SHELL_COMMANDS_TEACH_HELP_SYNONYMS_H

#include "base/text.h"

/* What lbsh calls the thing that a person may call `phrase`, as in "sticky" for "session affinity".
 * Where several things are meant, spaces separate their names. NULL if none is known. */
const char *help_names_for(struct text phrase);

#endif

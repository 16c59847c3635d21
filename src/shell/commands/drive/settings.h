/* The shell's own settings. SET lists them beside the simulation's, but the journal has none. */
#ifndef LBSH_SHELL_COMMANDS_DRIVE_SETTINGS_H
#define LBSH_SHELL_COMMANDS_DRIVE_SETTINGS_H

#include "core/settings/settings.h"

struct shell;

enum shell_setting_id { SHELL_FORMAT, SHELL_EXPLAIN, SHELL_WATCH, SHELL_SETTING_COUNT };

extern const struct parameter shell_settings[SHELL_SETTING_COUNT];

/* A setting of either kind, by its name in any case; or NULL. */
const struct parameter *setting_named(struct text name);

/* For a key that is no setting: says which commands have it as an option, if any do. */
bool setting_append_option_advice(const struct shell *shell, struct text key, struct error *error);

#endif

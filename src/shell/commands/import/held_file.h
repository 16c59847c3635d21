/* What a log and a table of rates have in common on their way in: the shell holds what was read,
 * and a saved script names the file. */
#ifndef LBSH_SHELL_COMMANDS_IMPORT_HELD_FILE_H
#define LBSH_SHELL_COMMANDS_IMPORT_HELD_FILE_H

#include "shell/files.h"

/* It starts zeroed. */
struct held_file {
    struct path path;
    struct held_trace *held;
    struct buffer options; /* for SAVE, until held_file_keep */
    bool is_unquotable;
};

/* Finds the file, as --safe allows, and gives the shell an empty holder for it. */
bool held_file_open(struct held_file *file, struct shell *shell, struct text word,
                    struct error *error);

/* Says the account if the file `was_read`, and frees it. */
void held_file_tell(struct shell *shell, struct trace_account *account, bool was_read);

/* The options that a saved script needs to read the file alike; held_file_keep must follow. */
void held_file_add_option(struct held_file *file, const char *name, struct text value);
bool held_file_keep(struct held_file *file, struct error *error);

/* Warns if the call's checksum= is not the file's. Returns the holder for an entry to point to,
 * which may be an earlier one with the same contents. */
struct held_trace *held_file_settle(const struct held_file *file, struct shell *shell,
                                    const struct call *call);

/* Moves a list of holders into the shell, whose entries point to them from now on. */
void held_files_adopt(struct shell *shell, struct held_trace **list);

#endif

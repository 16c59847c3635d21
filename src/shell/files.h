/* The files that commands read and write, and what --safe allows of that. */
#ifndef LBSH_SHELL_FILES_H
#define LBSH_SHELL_FILES_H

#include "base/paths.h"
#include "shell/shell.h"

/* Whether --safe, if it is on, lets the file be read. */
bool files_may_read(const struct shell *shell, const char *path);

/* The folder of the running script, with its last slash; empty if its name has none. */
struct text files_script_folder(const struct shell *shell);

/* A file to read: quotes off, ~/ expanded, and beside the running script if it is there. */
bool files_find(struct shell *shell, struct text word, struct path *path, struct error *error);

/* A file to write, relative to the working directory. One that exists needs overwrite=on, or a yes
 * at the prompt. To ask for that, this fails and the shell waits. */
bool files_claim(struct shell *shell, const struct call *call, struct text word, struct path *path,
                 struct error *error);

/* Writes and frees `contents`. */
bool files_write(struct shell *shell, const struct path *path, struct buffer *contents,
                 struct error *error);

/* By the name's ending; text unless that is .csv or .json. */
enum format files_format_of(struct text name);

/* Settles where the result of a command that `writes` goes, before the work is done. */
bool files_claim_destination(struct shell *shell, const struct call *call, struct error *error);

#endif

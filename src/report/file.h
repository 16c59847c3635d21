/* Writes a file whole or not at all: to a temporary file beside it, which then takes its name. */
#ifndef LBSH_REPORT_FILE_H
#define LBSH_REPORT_FILE_H

#include "base/error.h"

/* Replaces a file that exists, keeping its permissions and following a symbolic link. A device or
 * a pipe is written to as it is. */
bool file_write_whole(const char *path, struct text contents, struct error *error);

#endif

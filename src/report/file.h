/* Writes a file whole or not at all: to a temporary file beside it, which then takes its name. */
#ifndef LBSH_REPORT_FILE_H
#define LBSH_REPORT_FILE_H

#include "base/error.h"

/* Replaces a file that exists, keeping its permissions and following a symbolic link. A device or
 * a pipe is written to as it is, and the file of an open descriptor through that descriptor. */
bool file_write_whole(const char *path, struct text contents, struct error *error);

/* The descriptor, open for writing since the program began, whose file this is; or -1. */
int file_descriptor_of(const char *path);

#endif

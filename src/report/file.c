#include "report/file.h"

#include "base/escape.h"
#include "report/output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int file_descriptor_of(const char *path)
{
    enum { DESCRIPTORS_SEARCHED = 256 };
    struct stat wanted;
    struct stat held;
    if (stat(path, &wanted) != 0)
        return -1;
    /* The program's own descriptors are all closed on exec, so the others were handed to it. */
    for (int descriptor = STDOUT_FILENO; descriptor < DESCRIPTORS_SEARCHED; descriptor++)
        if (fcntl(descriptor, F_GETFD) == 0 &&
            (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY && fstat(descriptor, &held) == 0 &&
            held.st_dev == wanted.st_dev && held.st_ino == wanted.st_ino)
            return descriptor;
    return -1;
}

/* These return 0 or an errno value. */

static int write_in_place(const char *path, struct text contents)
{
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    const int failure = output_write_now(descriptor, contents);
    close(descriptor);
    return failure;
}

static int write_and_rename(const char *path, mode_t mode, struct text contents)
{
    char temporary[PATH_MAX];
    const char *slash = strrchr(path, '/');
    if (snprintf(temporary, sizeof temporary, "%.*s.lbsh-XXXXXX",
                 slash ? (int)(slash + 1 - path) : 0, path) >= PATH_MAX)
        return ENAMETOOLONG;
    const int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return errno;
    int failure = output_write_now(descriptor, contents);
    (void)fchmod(descriptor, mode); /* some file systems have no permissions */
    if (failure == 0 && fsync(descriptor) != 0)
        failure = errno;
    if (close(descriptor) != 0 && failure == 0)
        failure = errno;
    if (failure == 0 && rename(temporary, path) != 0)
        failure = errno;
    if (failure != 0)
        unlink(temporary);
    return failure;
}

static int write_whole(const char *path, struct text contents)
{
    struct stat status;
    char target[PATH_MAX];
    const int descriptor = file_descriptor_of(path);
    if (descriptor >= 0)
        return output_write_now(descriptor, contents);
    if (stat(path, &status) != 0) {
        const mode_t mask = umask(0);
        umask(mask);
        return write_and_rename(path, (mode_t)(0666 & ~mask), contents);
    }
    if (!S_ISREG(status.st_mode))
        return write_in_place(path, contents);
    if (access(path, W_OK) != 0 || !realpath(path, target))
        return errno;
    return write_and_rename(target, (mode_t)(status.st_mode & 0777), contents);
}

bool file_write_whole(const char *path, struct text contents, struct error *error)
{
    const int failure = write_whole(path, contents);
    return failure == 0 ||
           FAIL(error, "cannot write %s: %s", show(text_of(path)).text, strerror(failure));
}

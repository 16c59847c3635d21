/* Text files that are compiled in, so that they work from any directory. embed.sh writes the
 * definition. */
#ifndef LBSH_TEACH_EMBEDDED_H
#define LBSH_TEACH_EMBEDDED_H

struct embedded_file {
    const char *path; /* relative to src/teach, as in "starters/dispatch.py.in" */
    const char *text;
};

/* Ends with a NULL path. */
extern const struct embedded_file embedded_files[];

#endif

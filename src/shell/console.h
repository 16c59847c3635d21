/* What the user sees. Results go to standard output; notes, warnings and errors go to standard
 * error, after a flush, so that the two stay in order on one screen. */
#ifndef LBSH_SHELL_CONSOLE_H
#define LBSH_SHELL_CONSOLE_H

#include "base/progress.h"
#include "report/output.h"
#include "report/table.h"

#include <signal.h>

/* Set by Ctrl-C; whoever acts on it clears it. */
extern volatile sig_atomic_t console_interrupted;

struct console {
    struct output out;
    int messages; /* the descriptor of standard error */
    struct style style;
    struct style message_style;
    enum format format;
    bool log_has_heading; /* in CSV: no other table has come since the log's */

    /* Stops long work at Ctrl-C, and after a second shows on a terminal how far it is. */
    struct progress progress;
    micros work_began; /* 0 until the command first reports */
    micros progress_drawn;
};

void console_init(struct console *console, int output, int messages);

/* Looks at the terminal again, as its size may have changed. */
void console_detect(struct console *console);

/* Ends a command: takes its progress off the screen. */
RARE void console_end_work(struct console *console);

/* The error for a text or table that has failed: by Ctrl-C, or else for lack of memory. */
RARE bool console_fail_unfinished(struct console *console, struct error *error);

/* Writes and frees `text`; fails if that has failed. Ctrl-C cuts a long one short. */
bool console_print(struct console *console, struct buffer *text, struct error *error);

/* The same for what only people read: in CSV and JSON it goes to standard error. */
bool console_text(struct console *console, struct buffer *text, struct error *error);

/* The same for lines of escaped prose, which are wrapped on a terminal. */
bool console_prose(struct console *console, struct buffer *prose, struct error *error);

/* The style of where that goes; it has no right margin unless it is a terminal's. */
struct style console_prose_style(const struct console *console);

/* Writes a table in the present format, and frees it. */
bool console_table(struct console *console, struct table *table, struct error *error);

/* Writes a table of one row as a JSON object, and frees it. */
bool console_object(struct console *console, struct table *row, struct error *error);

/* One line on standard error: an optional place, a coloured label such as "note: ", and escaped
 * text. It never allocates, so it can report a lack of memory. */
void console_message(struct console *console, const char *place, enum colour colour,
                     const char *label, const char *text);

RARE void console_note(struct console *console, const char *format, ...) PRINTF_LIKE(2);

#endif
